//! Calls that end a function, and become jumps.

use super::calls::Plan;
use super::{Built, Translator};
use crate::abi::Location;
use crate::graph::op;
use crate::target::Machinery;
use whyasm_ir::{Call, Diagnostic, InstId, InstKind, Tail, Value};
use whyasm_rules::{NodeId, Ty, pass_rules};

pass_rules! {
    TAIL = optional Build "call.tail" "A call whose result is returned at once becomes a jump, and the callee returns to this function's caller.";
    FORCED = required Build "call.tail.forced" "A `musttail` call is a jump, and writes its arguments over the function's own.";
}

impl<T: Machinery> Translator<'_, '_, T> {
    /// Whether the function does nothing after the instruction at `index` but return, with its result if with any.
    fn is_last(&self, index: u32) -> bool {
        let (insts, own) = (&self.body.insts, Value::Inst(InstId(index)));
        let start = match insts[index as usize + 1].kind {
            InstKind::Ret(value) => return value.is_none_or(|value| value == own),
            InstKind::Br(next) => self.body.blocks[next.0 as usize].insts.start,
            _ => return false,
        };
        let blocks = &self.body.blocks;
        let block = blocks.partition_point(|block| block.insts.end <= index) as u32;
        match (&insts[start as usize].kind, insts.get(start as usize + 1).map(|inst| &inst.kind)) {
            (InstKind::Ret(None), _) => true,
            (InstKind::Phi(entries), Some(InstKind::Ret(Some(value)))) => {
                *value == Value::Inst(InstId(start))
                    && entries.iter().any(|&(value, from)| (value, from.0) == (own, block))
            }
            _ => false,
        }
    }

    /// Whether the arguments that go on the stack are the function's own, and lie where they are wanted already.
    fn are_in_place(&self, call: &Call, plan: &Plan) -> bool {
        let own = &self.function.signature;
        let is_forwarded = |(index, (argument, param)): (usize, (&Value, &whyasm_ir::Param))| {
            let is_alike = |own: &whyasm_ir::Param| {
                (own.extension, own.inreg, own.sret, own.byval)
                    == (param.extension, param.inreg, param.sret, param.byval)
            };
            *argument == Value::Param(index as u32) && is_alike(&own.params[index]) && param.byval.is_none()
        };
        let is_planned_alike = own.convention == call.signature.convention
            && own.variadic == call.signature.variadic
            && self.result_address.is_none();
        plan.stack_bytes() == 0
            || is_planned_alike && call.args.iter().zip(&call.signature.params).enumerate().all(is_forwarded)
    }

    /// Whether the function returns nothing, or what a callee leaves in these places.
    fn returns_at(&self, places: &[Location], call: &Call) -> bool {
        let own = &self.function.signature;
        own.convention == call.signature.convention
            || self
                .plan(own, |_| false)
                .is_ok_and(|plan| plan.result_locations.is_some_and(|own| own.is_empty() || own == places))
    }

    fn calls_one_returning_twice(&self) -> bool {
        *self.returns_twice.get_or_init(|| {
            self.body.insts.iter().any(|inst| match &inst.kind {
                InstKind::Call(call) | InstKind::Invoke { call, .. } => self.call_has(call, "returns_twice"),
                _ => false,
            })
        })
    }

    /// Ends the block with a jump to the callee, if the call at `index` allows it.
    pub(super) fn tail_call(&mut self, index: u32, call: &Call) -> Built<bool> {
        let is_forced = call.tail == Tail::Must;
        if call.tail == Tail::No
            || !is_forced && !self.is_last(index)
            || self.intrinsic_name(call).is_some()
            || self.assembly(call).is_some()
        {
            return Ok(false);
        }
        let (plan, convention) = (self.plan_call(call)?, self.convention(call.signature.convention.as_deref())?);
        let own = &self.function.signature;
        let is_in_same_places = |places: &Vec<Location>| {
            own.result.ty == call.signature.result.ty && own.convention == call.signature.convention
                || !places.contains(&Location::Pushed) && self.returns_at(places, call)
        };
        let is_returned = self.is_last(index);
        let same_places = is_returned && plan.result_locations.as_ref().is_some_and(is_in_same_places);
        let owes_address = self.result_address.is_some() && !is_forced;
        let is_extended = own.result.extension.is_none() || own.result.extension == call.signature.result.extension;
        let (stack_bytes, is_in_place) = (plan.stack_bytes(), self.are_in_place(call, &plan));
        let may_write =
            is_forced && stack_bytes <= self.incoming_bytes && plan.parts.iter().all(|part| part.byval.is_none());
        let is_allowed = self.function.attribute("disable-tail-calls") != Some("true") || is_forced;
        let returns_twice = self.calls_one_returning_twice();
        let callee = self.direct_callee(call).map(|callee| self.module.symbol(callee));
        let obstacle = convention.jump_obstacle(&plan.placement.locations, callee.map(|callee| callee.dso_local));
        let attempt = (self.cx.attempt(if is_forced { &FORCED } else { &TAIL }, None))
            .guard("the function allows tail calls", is_allowed, || format!("disable-tail-calls is {}", !is_allowed))
            .guard("no call of the function returns twice", !returns_twice || is_forced, || {
                if returns_twice { "one does, and will need the frame again".into() } else { "none does".into() }
            })
            .guard("no argument needs new room on the stack", is_in_place || may_write, || {
                format!("{stack_bytes} bytes of arguments go on the stack")
            })
            .guard("the function returns straight after the call", is_returned, || {
                if is_returned { "it does".into() } else { "more follows".into() }
            })
            .guard("the callee's result comes in registers", plan.result_locations.is_some(), || {
                format!("it {} through memory", if plan.result_locations.is_some() { "does not go" } else { "goes" })
            })
            .guard("the callee leaves it where this function must", same_places, || {
                format!("the two results go in {} registers", if same_places { "the same" } else { "different" })
            })
            .guard("this function need not return the address of its own result", !owes_address, || {
                if owes_address { "its own result goes through memory".into() } else { "it need not".into() }
            })
            .guard(
                "the callee takes as much off the stack as this function must",
                plan.popped_bytes == self.popped_bytes,
                || {
                    format!(
                        "the callee takes {} bytes off the stack, and this function {}",
                        plan.popped_bytes, self.popped_bytes
                    )
                },
            )
            .guard("the callee extends the result as this function must", is_extended, || {
                if is_extended {
                    "it does".into()
                } else {
                    "this function promises an extension that the callee does not".into()
                }
            })
            .guard("a jump can reach the callee", obstacle.is_none(), || obstacle.unwrap_or("it can").into())
            .remarking(|| "Nothing is left to do afterwards, so it is a jump, and the callee returns straight to this function's caller.".to_owned());
        if is_forced && (!attempt.passed || own.variadic) {
            return Err(Diagnostic::unsupported("a `musttail` call that is variadic, or cannot be a plain jump,"));
        }
        let Some(fired) = self.cx.decide(attempt) else { return Ok(false) };
        self.check_protector()?;
        let (callee, mut values) = self.prepare(call, &plan, None)?;
        self.cx.cursor.decision = fired.decision;
        for (value, location) in values.iter_mut().zip(&plan.placement.locations) {
            let &Location::Stack(offset, align) = location else { continue };
            let part: NodeId = std::mem::replace(value, self.cx.none());
            if !is_in_place {
                let (slot, access) = self.incoming_slot(offset, self.type_at(part).bytes().into(), align);
                self.memory = self.cx.store(part, access, self.memory, slot, 0);
            }
        }
        let (operands, site) = self.cx.pass_arguments(self.memory, callee, &values, &plan.placement);
        self.memory = self.cx.add_call(op::TAIL_CALL, Ty::MEMORY, self.marked(site, call), &operands);
        self.leave([]);
        Ok(true)
    }
}
