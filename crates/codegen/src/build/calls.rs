//! Arguments, calls and returns.

use super::memory::MAX_FRAME_BYTES;
use super::transfer::Transfer;
use super::{Built, Members, Translator};
use crate::abi::{Convention, Location, Part, Passing, Placement};
use crate::graph::{Access, CallSite, Operands, op};
use crate::mir::SlotKind;
use crate::target::Machinery;
use smallvec::SmallVec;
use whyasm_ir::{
    Call, Diagnostic, DiagnosticKind, Flags, InstKind, Param, Signature, SymbolId, Tail, Type, TypeId, Value,
};
use whyasm_rules::{NodeId, Op, Ty, pass_rules};

pass_rules! {
    CALL = required Build "call.convention" "A call puts its arguments in the registers and stack slots that the calling convention names, and finds its results likewise.";
    RETURN = required Build "call.return" "A function puts its result where the calling convention says, and returns to its caller.";
    HIDDEN = required Build "call.hidden-result" "A result that does not fit the result registers is written through a pointer that the caller passes first.";
}

type Passings = SmallVec<[Passing; 1]>;

/// Where everything in a signature goes.
pub(super) struct Plan {
    /// For each parameter, how its members are passed. One that is `byval` has none.
    params: Vec<Passings>,
    pub parts: Vec<Part>,
    pub placement: Placement,
    result: Passings,
    /// Absent if the result goes through a hidden pointer, which is then the first part.
    pub result_locations: Option<Vec<Location>>,
    pub popped_bytes: u32,
}

impl Plan {
    /// Where the arguments on the stack end.
    pub fn stack_bytes(&self) -> u32 {
        let end = |(part, location): (&Part, &Location)| match *location {
            Location::Stack(offset, _) => offset + part.byval.map_or(part.ty.bytes(), |(bytes, _)| bytes as u32),
            _ => 0,
        };
        self.parts.iter().zip(&self.placement.locations).map(end).max().unwrap_or(0)
    }
}

/// A call whose results have yet to be fetched.
pub(super) struct Pending {
    plan: Plan,
    call: NodeId,
    hidden: Option<(NodeId, Access)>,
}

fn all_parts(passings: &[Passing]) -> SmallVec<[Part; 2]> {
    passings.iter().flat_map(|passing| passing.parts()).collect()
}

impl<'a, T: Machinery> Translator<'a, '_, T> {
    pub(super) fn convention(&self, name: Option<&str>) -> Built<&'a dyn Convention> {
        self.cx
            .target
            .convention(name)
            .ok_or_else(|| Diagnostic::unsupported(format_args!("the calling convention `{}`", name.unwrap_or("ccc"))))
    }

    fn passings(&self, convention: &dyn Convention, param: &Param, is_result: bool) -> Built<Passings> {
        if let Some(attribute) = param.special {
            return Err(Diagnostic::unsupported(format_args!("the attribute `{attribute}`")).at(param.span));
        }
        let is_member = matches!(self.module.types[param.ty], Type::Struct { .. } | Type::Array { .. });
        let members = self.stated_members(param.ty).map_err(|fault| fault.at(param.span))?;
        let refusal = |ty| convention.refusal(ty).or_else(|| convention.result_refusal(ty).filter(|_| is_result));
        if let Some(reason) = members.iter().find_map(|&(ty, _)| refusal(ty)) {
            return Err(Diagnostic::unsupported(reason).at(param.span));
        }
        let passing = |&(ty, _): &(Ty, u64)| {
            let refusal = || Diagnostic::unsupported(format_args!("passing a {ty}")).at(param.span);
            let mut passing = match self.cx.is_soft(ty) {
                true => Passing::soft(convention, ty, is_result, is_member).ok_or_else(refusal)?,
                false => Passing::new(convention, ty, param.extension, is_result, is_member),
            };
            passing.is_inreg = param.inreg;
            Ok(passing)
        };
        members.iter().map(passing).collect()
    }

    fn pointer_passing(&self, convention: &dyn Convention) -> Passing {
        Passing::new(convention, self.cx.stack_pointer_type(), None, false, false)
    }

    /// `is_unread` takes the index of a parameter.
    pub(super) fn plan(&self, signature: &Signature, is_unread: impl Fn(usize) -> bool) -> Built<Plan> {
        let convention = self.convention(signature.convention.as_deref())?;
        let result = self.passings(convention, &signature.result, true)?;
        let result_locations = convention.place_results(&all_parts(&result));
        let pointer = || self.pointer_passing(convention).parts();
        let (mut params, mut parts) =
            (Vec::with_capacity(signature.params.len()), Vec::with_capacity(2 * signature.params.len()));
        parts.extend(
            pointer().filter(|_| result_locations.is_none()).map(|part| Part { is_result_address: true, ..part }),
        );
        let mut byval_bytes = 0u64;
        for (index, param) in signature.params.iter().enumerate() {
            let mut passings = self.passings(convention, param, false)?;
            if let Some(ty) = param.byval {
                let byval =
                    (self.layout.alloc_size(&self.module.types, ty), self.access(ty, param.align, false, 0).align);
                byval_bytes = byval_bytes.saturating_add(byval.0).saturating_add(byval.1);
                parts.extend(pointer().map(|part| Part { byval: Some(byval), ..part }));
                passings.clear();
            }
            let (is_unread, is_result_address) = (is_unread(index), param.sret);
            passings.iter().for_each(|passing| {
                parts.extend(passing.parts().map(|part| Part {
                    is_unread,
                    is_result_address,
                    is_unnamed: param.is_unnamed,
                    ..part
                }))
            });
            params.push(passings);
        }
        if byval_bytes > MAX_FRAME_BYTES {
            return Err(Diagnostic::new(
                DiagnosticKind::Limit,
                format!("arguments take at most {MAX_FRAME_BYTES} bytes"),
            ));
        }
        let placement = convention.place_arguments(&parts, signature.variadic);
        Ok(Plan { popped_bytes: convention.popped_bytes(&parts), params, parts, placement, result, result_locations })
    }

    pub(super) fn plan_call(&self, call: &Call) -> Built<Plan> {
        if !self.cx.habits.makes_calls {
            return Err(Diagnostic::unsupported("a call of another function, on this target,"));
        }
        self.plan(&call.signature, |_| false)
    }

    pub(super) fn receive_arguments(&mut self) -> Built<()> {
        let signature = &self.function.signature;
        let convention = self.convention(signature.convention.as_deref())?;
        if convention.has_argument_block() {
            return self.load_arguments();
        }
        let mut is_unread = vec![true; if convention.skips_unread() { signature.params.len() } else { 0 }];
        for inst in self.body.insts.iter().take_while(|_| convention.skips_unread()) {
            inst.kind.for_each_operand(|value| {
                if let Value::Param(index) = value {
                    is_unread[index as usize] = false;
                }
            });
        }
        // The named arguments of a variadic function arrive as they would be passed to it.
        let plan = self.plan(signature, |index| is_unread.get(index) == Some(&true))?;
        T::admit(self.cx, &plan.parts, false).map_err(|(index, fault)| {
            let counts = plan
                .params
                .iter()
                .map(|passings| passings.iter().map(|passing| passing.count() as usize).sum::<usize>());
            let mut owners =
                signature.params.iter().zip(counts).flat_map(|(param, count)| std::iter::repeat_n(param.span, count));
            fault.at(owners.nth(index).unwrap_or(signature.result.span))
        })?;
        T::admit(self.cx, &all_parts(&plan.result), true).map_err(|(_, fault)| fault.at(signature.result.span))?;
        (self.incoming_bytes, self.popped_bytes) = (plan.stack_bytes(), plan.popped_bytes);
        // Only a `musttail` call writes over the arguments.
        let is_forced = |kind: &InstKind| matches!(kind, InstKind::Call(call) if call.tail == Tail::Must);
        let may_change = self.incoming_bytes > 0 && self.body.insts.iter().any(|inst| is_forced(&inst.kind));
        let receive = |(part, location): (&Part, &Location)| match (*location, part.byval) {
            _ if part.is_unread => self.cx.poison(part.ty),
            (Location::Register(reg), _) => self.cx.intern(op::ARGUMENT, part.ty, reg.0.into(), &[]),
            (Location::Stack(offset, align), Some((bytes, _))) => self.incoming_slot(offset, bytes, align).0,
            (Location::Stack(offset, align), None) => {
                let (slot, access) = self.incoming_slot(offset, part.ty.bytes().into(), align);
                let memory = if may_change { self.memory } else { self.cx.none() };
                self.cx.load(part.ty, access, memory, slot, 0)
            }
            (Location::Pushed, _) => self.cx.misuse(part.ty, "way to receive a pushed argument".into()),
        };
        let values: Vec<NodeId> = plan.parts.iter().zip(&plan.placement.locations).map(receive).collect();
        let mut values = &values[..];
        if plan.result_locations.is_none() {
            self.result_address = values.split_off_first().copied();
            self.result_address
                .inspect(|&address| self.cx.name_part(address, 0, || "the hidden pointer to the result".to_owned()));
        }
        for (param, passings) in self.function.signature.params.iter().zip(&plan.params) {
            let mut members: Members = passings.iter().map(|&passing| self.receive(passing, &mut values)).collect();
            if param.byval.is_some() {
                let copy = values.split_off_first().map(|&copy| self.out_of_stack_space(copy, param.ty));
                members.extend(copy.transpose()?);
            }
            if param.sret {
                self.result_address = self.result_address.or(members.first().copied());
            }
            self.params.push(members);
        }
        self.receive_variadic((&plan.parts, &plan.placement.locations))
    }

    /// Puts an argument together from the first of `parts`, and moves past them.
    fn receive(&mut self, passing: Passing, parts: &mut &[NodeId]) -> NodeId {
        let (first_new, first) = (self.cx.graph.node_count(), parts.first().copied());
        let value = self.cx.uncut(passing, parts);
        if let Some(part) = first.filter(|&part| part != value && passing.count() == 1) {
            self.cx.name_part(part, 0, || value.to_string());
        }
        self.cx.give_purpose(value, first_new, || {
            format!("The calling convention passes {value} in another form than its own, so it is taken out of that.")
        });
        value
    }

    pub(super) fn ret(&mut self, value: Option<Value>) -> Built<()> {
        let signature = &self.function.signature;
        let convention = self.convention(signature.convention.as_deref())?;
        let mut result = self.passings(convention, &signature.result, true)?;
        let mut members = value.map(|value| self.value(value)).transpose()?.unwrap_or_default();
        if let Some(address) = self.result_address.filter(|_| convention.place_results(&all_parts(&result)).is_none()) {
            let remark = || {
                "The result does not fit the result registers, so it is written where the caller's hidden pointer says."
                    .to_owned()
            };
            _ = self.cx.decide(self.cx.attempt(&HIDDEN, None).remarking(remark));
            self.store(
                signature.result.ty,
                &members,
                self.access(signature.result.ty, None, false, self.layout.stack_space),
                address,
            )?;
            (members, result) = Default::default();
        }
        if let Some(address) = self.result_address.filter(|_| members.is_empty() && convention.returns_result_address())
        {
            members.push(address);
            result.push(self.pointer_passing(convention));
        }
        self.check_protector()?;
        let mut values = Vec::new();
        result.iter().zip(members).for_each(|(&passing, member)| self.cut(passing, member, &mut values));
        let locations = convention.place_results(&all_parts(&result)).unwrap_or_default();
        let (mut operands, mut site) =
            (Operands::from_elem(self.memory, 1), CallSite { popped: self.popped_bytes, ..CallSite::default() });
        let mut pushed = Vec::new();
        for (&value, &location) in values.iter().zip(&locations) {
            if let Location::Register(reg) = location {
                operands.push(value);
                site.arguments.push(reg);
            } else {
                let (slot, access) = self.scratch(self.type_at(value));
                let (memory, role) = (self.memory, || {
                    format!("{value} on the stack, as only a load can bring it to its result register")
                });
                self.memory = self.cx.as_part(role, |cx| cx.store(value, access, memory, slot, 0));
                pushed.push((slot, self.type_at(value)));
            }
        }
        // No call may come after a push, and any result may yet turn out to need one.
        if !pushed.is_empty() {
            operands[1..].iter().for_each(|&value| self.effect(op::KEEP, 0, &[value]));
        }
        pushed.iter().rev().for_each(|&(slot, ty)| self.effect(op::PUSH_RESULT, ty.bits.into(), &[slot]));
        operands[0] = self.memory;
        self.add_call(&RETURN, op::RET, site, &operands);
        self.leave([]);
        Ok(())
    }

    pub(super) fn incoming_slot(&mut self, offset: u32, bytes: u64, align: u32) -> (NodeId, Access) {
        let align = self.cx.habits.incoming_align.unwrap_or(u64::MAX).min(align.into());
        (self.cx.stack_slot(SlotKind::Incoming(offset), bytes, align), self.cx.stack_access(align))
    }

    fn scratch(&mut self, ty: Ty) -> (NodeId, Access) {
        let bytes = ty.bytes().into();
        (self.cx.stack_slot(SlotKind::Local, bytes, bytes), self.cx.stack_access(bytes))
    }

    fn add_call(&mut self, rule: &'static whyasm_rules::PassRule, op: Op, site: CallSite, operands: &[NodeId]) {
        let call = self.cx.fire(self.cx.attempt(rule, None), |cx| cx.add_call(op, Ty::MEMORY, site, operands));
        self.memory = call.unwrap_or(self.memory);
    }

    pub(super) fn direct_callee(&self, call: &Call) -> Option<SymbolId> {
        self.module.named_symbol(call.callee)
    }

    /// Whether a call or its callee has an attribute.
    pub(super) fn call_has(&self, call: &Call, attribute: &str) -> bool {
        let callee = self.direct_callee(call).and_then(|symbol| self.module.symbol(symbol).function());
        call.attributes.get(attribute).or_else(|| callee?.attribute(attribute)).is_some()
    }

    /// With what the call's attributes ask of it.
    pub(super) fn marked(&self, site: CallSite, call: &Call) -> CallSite {
        let [returns_twice, is_unchecked] = ["returns_twice", "nocf_check"].map(|name| self.call_has(call, name));
        CallSite { returns_twice, is_unchecked, ..site }
    }

    pub(super) fn intrinsic_name(&self, call: &Call) -> Option<String> {
        self.direct_callee(call)
            .map(|symbol| &self.module.symbol(symbol).name)
            .filter(|name| name.starts_with("llvm."))
            .cloned()
    }

    /// The callee, and the parts of the arguments. `hidden` is the address for a result that needs one.
    pub(super) fn prepare(&mut self, call: &Call, plan: &Plan, hidden: Option<NodeId>) -> Built<(NodeId, Vec<NodeId>)> {
        let callee = match self.direct_callee(call) {
            Some(symbol) => {
                let symbol = self.symbol(symbol)?;
                self.cx.relocation(symbol, 0)
            }
            None => self.single(call.callee)?,
        };
        let mut values: Vec<NodeId> = hidden.into_iter().collect();
        for (&argument, passings) in call.args.iter().zip(&plan.params) {
            let members = self.value(argument)?;
            let byval = plan
                .parts
                .get(values.len())
                .and_then(|part| part.byval)
                .filter(|_| passings.is_empty() && !members.is_empty());
            if let (Some((bytes, align)), Some(&Location::Stack(offset, slot_align))) =
                (byval, plan.placement.locations.get(values.len()))
            {
                let to = (
                    self.cx.stack_slot(SlotKind::Outgoing(offset), bytes, slot_align.into()),
                    self.cx.stack_access(slot_align.into()),
                );
                let space = self.space_of(self.type_of(argument));
                let (from, length) = (
                    (members[0], Access { space, ..self.cx.stack_access(align) }),
                    self.cx.int(self.cx.stack_pointer_type(), bytes as i64),
                );
                self.transfer(&Transfer { function: "memcpy", to, from, length, is_forced: false })?;
                values.push(self.cx.none());
            }
            passings.iter().zip(members).for_each(|(&passing, member)| self.cut(passing, member, &mut values));
        }
        Ok((callee, values))
    }

    /// Appends the parts in which a value is passed or returned.
    fn cut(&mut self, passing: Passing, value: NodeId, parts: &mut Vec<NodeId>) {
        let (first_new, first) = (self.cx.graph.node_count(), parts.len());
        self.cx.cut(passing, value, parts);
        let count = parts.len() - first;
        for (&part, number) in parts[first..].iter().zip(1..) {
            let bits = self.type_at(part).size();
            self.cx.name_part(part, first_new, || match count {
                1 => format!("{value} as {bits} bits, the form that the calling convention asks for"),
                _ => format!("piece {number} of {value}, which the calling convention passes in {count}"),
            });
        }
    }

    pub(super) fn call(&mut self, call: &Call, ty: TypeId, flags: Flags) -> Built<Members> {
        if let Some(name) = self.intrinsic_name(call) {
            return self.call_intrinsic(&name, call, ty, flags);
        }
        if let Some(assembly) = self.assembly(call) {
            return self.call_assembly(call, assembly, ty);
        }
        self.check_before_throw(call)?;
        let pending = self.start_call(call, ty)?;
        self.finish_call(pending, ty)
    }

    pub(super) fn start_call(&mut self, call: &Call, ty: TypeId) -> Built<Pending> {
        let plan = self.plan_call(call)?;
        let hidden = plan.result_locations.is_none().then(|| {
            _ = self.cx.decide(self.cx.attempt(&HIDDEN, None));
            let access = self.access(ty, None, false, self.layout.stack_space);
            (self.cx.stack_slot(SlotKind::Local, self.layout.alloc_size(&self.module.types, ty), access.align), access)
        });
        let (callee, values) = self.prepare(call, &plan, hidden.map(|(slot, _)| slot))?;
        let (operands, site) = self.cx.pass_arguments(self.memory, callee, &values, &plan.placement);
        let in_register = |(part, location): (&Part, &Location)| {
            if let Location::Register(reg) = *location { Some((reg, part.ty)) } else { None }
        };
        let locations = plan.result_locations.iter().flatten();
        let results = all_parts(&plan.result).iter().zip(locations).filter_map(in_register).collect();
        let site = self.marked(CallSite { results, popped: plan.popped_bytes, ..site }, call);
        self.cx.graph.is_reentered |= site.returns_twice;
        self.add_call(&CALL, op::CALL, site, &operands);
        Ok(Pending { plan, call: self.memory, hidden })
    }

    pub(super) fn finish_call(&mut self, Pending { plan, call, hidden }: Pending, ty: TypeId) -> Built<Members> {
        if let Some((slot, access)) = hidden {
            return self.load(ty, access, slot);
        }
        let (parts, locations, mut registers) = (all_parts(&plan.result), plan.result_locations.iter().flatten(), 0..);
        // All are popped before any is read, since what reads one may need a call.
        let pop = |(part, &location): (&Part, &Location)| {
            let scratch = (location == Location::Pushed).then(|| self.scratch(part.ty));
            (part.ty, scratch.inspect(|&(slot, _)| self.effect(op::POP_RESULT, part.ty.bits.into(), &[slot])))
        };
        let places: SmallVec<[_; 2]> = parts.iter().zip(locations).map(pop).collect();
        let receive = |(ty, scratch)| match scratch {
            Some((slot, access)) => self.cx.load(ty, access, self.memory, slot, 0),
            None => self.cx.intern(op::RESULT, ty, registers.next().unwrap_or(0), &[call]),
        };
        let values: Vec<NodeId> = places.into_iter().map(receive).collect();
        let mut values = &values[..];
        Ok(plan.result.iter().map(|&passing| self.cx.uncut(passing, &mut values)).collect())
    }

    /// Calls a function of the C library for its effect.
    pub(super) fn call_library(
        &mut self,
        name: &str,
        arguments: &[NodeId],
        remark: impl FnOnce() -> String,
    ) -> Built<()> {
        let convention = self.convention(None)?;
        let (memory, typed): (_, Vec<_>) =
            (self.memory, arguments.iter().map(|&value| (value, self.type_at(value))).collect());
        let called = self.cx.fire(self.cx.attempt(&CALL, None).remarking(remark), |cx| {
            cx.call_after(convention, memory, name, &typed, None).map_or(memory, |(call, _)| call)
        });
        let refusal = || Diagnostic::unsupported(format_args!("a call of `{name}`"));
        self.memory = called.filter(|&call| call != memory).ok_or_else(refusal)?;
        Ok(())
    }
}
