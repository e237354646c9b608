//! Builds a function's value graph from its IR. Aggregates become their members, and pointers become integers.

mod assembly;
mod atomics;
mod calls;
mod constants;
mod context;
mod control;
mod division;
mod exceptions;
mod fixed_point;
mod floats;
mod instructions;
mod intrinsics;
mod kernel;
mod lanes;
mod masked;
mod memory;
mod protector;
mod quad;
mod reductions;
mod soft;
mod switch;
mod tail;
mod transfer;
mod varargs;

pub use memory::MAX_FRAME_BYTES;

use crate::graph::{Block, op, reverse_postorder};
use crate::rewrite::{Builder, Cursor};
use crate::target::Machinery;
use crate::target::StackGuard;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cell::OnceCell;
use whyasm_ir::{
    Body, DataLayout, Diagnostic, DiagnosticKind, FloatKind, Function, InstKind, Module, Name, Type, TypeId, Value,
};
use whyasm_rules::{DecisionId, NodeId, PassRule, Ty};

/// The most scalars and vectors in one aggregate value.
pub const MAX_MEMBERS: usize = 4096;
/// The most bits in one vector.
pub const MAX_VECTOR_BITS: u32 = 1 << 16;

/// The scalars and vectors of a value, in order.
type Members = SmallVec<[NodeId; 2]>;
type Built<T> = Result<T, Diagnostic>;

pub(crate) fn pass_rules() -> impl Iterator<Item = &'static PassRule> {
    [calls::RULES, division::RULES, memory::RULES, transfer::RULES, reductions::RULES]
        .into_iter()
        .chain([fixed_point::RULES, floats::RULES, intrinsics::RULES])
        .chain([atomics::RULES, exceptions::RULES, masked::RULES, protector::RULES, soft::RULES, varargs::RULES])
        .chain([quad::RULES, switch::RULES, tail::RULES])
        .flatten()
        .copied()
}

/// The module, with what its functions share.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub module: &'a Module,
    pub source: &'a str,
}

struct Translator<'a, 'b, T: Machinery> {
    cx: &'b mut Builder<'a, T>,
    source: &'b str,
    module: &'b Module,
    function: &'b Function,
    body: &'b Body,
    layout: &'a DataLayout,
    params: Vec<Members>,
    values: Vec<Members>,
    /// The last effect of the block being built.
    memory: NodeId,
    /// The pointer that the caller gave for the result.
    result_address: Option<NodeId>,
    /// How many bytes of its arguments lie on the stack, and how many of those it takes off as it returns.
    incoming_bytes: u32,
    popped_bytes: u32,
    /// What `va_start` stores.
    variadic_fields: Vec<NodeId>,
    /// The slot of its stack protector, where the secret comes from, and the decision to have one.
    guard: Option<(NodeId, StackGuard, Option<DecisionId>)>,
    /// How often each instruction's result is read. Few instructions ask.
    reads: OnceCell<Vec<u32>>,
    /// By instruction, the value for each block.
    long_phis: FxHashMap<u32, FxHashMap<u32, Value>>,
    /// Whether any of its calls does.
    returns_twice: OnceCell<bool>,
}

pub(crate) fn build<T: Machinery>(cx: &mut Builder<T>, input: Input, function: &Function, body: &Body) -> Built<()> {
    cx.expect(body.insts.len());
    let (memory, layout) = (cx.none(), cx.target.data_layout());
    let values = vec![Members::new(); body.insts.len()];
    let mut translator = Translator {
        cx,
        source: input.source,
        module: input.module,
        function,
        body,
        layout,
        params: Vec::new(),
        values,
        memory,
        result_address: None,
        incoming_bytes: 0,
        popped_bytes: 0,
        variadic_fields: Vec::new(),
        guard: None,
        reads: OnceCell::new(),
        long_phis: FxHashMap::default(),
        returns_twice: OnceCell::new(),
    };
    body.blocks.iter().for_each(|_| _ = translator.new_block());
    let successors = |block: u32| {
        let mut successors = SmallVec::new();
        let last = body.blocks[block as usize].insts.end - 1;
        body.insts[last as usize].kind.for_each_successor(|next| successors.push(next.0));
        successors
    };
    let order = reverse_postorder(body.blocks.len(), successors);
    for &block in &order {
        translator.declare_phis(block)?;
    }
    for (&block, runs_once) in order.iter().zip(outside_loops(body.blocks.len(), &order, successors)) {
        translator.block(block, runs_once)?;
    }
    if translator.cx.journal.settings.explain {
        translator.name_blocks();
    }
    Ok(())
}

fn spelling<'s>(name: Name, source: &'s str, digits: &'s mut itoa::Buffer) -> &'s str {
    match name {
        Name::Number(number) => digits.format(number),
        Name::Written(span) => span.text(source),
        Name::None => "",
    }
}

/// Names are kept only to explain.
fn give_name<T: Machinery>(cx: &mut Builder<T>, source: &str, name: Name, members: &[NodeId]) {
    if !cx.journal.settings.explain || matches!(name, Name::None) {
        return;
    }
    let (mut digits, mut place) = (itoa::Buffer::new(), itoa::Buffer::new());
    let text = spelling(name, source, &mut digits);
    for (index, &member) in members.iter().enumerate() {
        let pieces = ["%", text, ".", place.format(index)];
        match members {
            [_] => cx.journal.names.give(member, &pieces[..2]),
            _ => cx.journal.names.give_member(member, &pieces),
        }
        if cx.graph[member].op == op::FRAME {
            cx.journal.names.slots.entry(cx.graph[member].payload as u32).or_insert(member);
        }
    }
}

/// For each block of a reverse postorder, whether it surely runs at most once: no edge leads back past it.
fn outside_loops(count: usize, order: &[u32], successors: impl Fn(u32) -> SmallVec<[u32; 2]>) -> SmallVec<[bool; 16]> {
    let mut places = SmallVec::<[usize; 16]>::from_elem(0, count);
    order.iter().enumerate().for_each(|(place, &block)| places[block as usize] = place);
    let (mut outside, mut earliest) = (SmallVec::from_elem(true, order.len()), usize::MAX);
    for (place, &block) in order.iter().enumerate().skip(1).rev() {
        earliest = successors(block).iter().map(|&next| places[next as usize]).fold(earliest, usize::min);
        outside[place] = earliest > place;
    }
    outside
}

impl<T: Machinery> Translator<'_, '_, T> {
    fn new_block(&mut self) -> u32 {
        self.cx.graph.blocks.push(Block { params: Vec::new(), exit: self.memory, successors: SmallVec::new() });
        self.cx.graph.blocks.len() as u32 - 1
    }

    fn enter(&mut self, block: u32) {
        self.cx.cursor.block = block;
        self.memory = self.cx.intern(op::ENTRY, Ty::MEMORY, 0, &[]);
    }

    fn start_instruction(&mut self, index: u32) {
        (self.cx.cursor.origin, self.cx.cursor.position) = (Some(index), index + 1);
        self.cx.twin = None;
    }

    fn declare_phis(&mut self, block: u32) -> Built<()> {
        for index in self.body.blocks[block as usize].insts.clone() {
            let inst = &self.body.insts[index as usize];
            let (InstKind::Phi(_) | InstKind::LandingPad { .. }) = inst.kind else { break };
            self.start_instruction(index);
            let members = self.members(inst.ty).map_err(|fault| fault.at(inst.span))?;
            self.values[index as usize] = members.iter().map(|&(ty, _)| self.cx.new_param(block, ty)).collect();
            give_name(self.cx, self.source, inst.name, &self.values[index as usize]);
        }
        Ok(())
    }

    fn block(&mut self, block: u32, runs_once: bool) -> Built<()> {
        self.cx.cursor = Cursor::default();
        self.enter(block);
        if block == 0 {
            T::study(self.cx, self.module, self.body);
            self.receive_arguments()?;
            (self.body.param_names.iter().zip(&self.params))
                .for_each(|(&name, members)| give_name(self.cx, self.source, name, members));
            self.protect_stack()?;
        }
        for index in self.body.blocks[block as usize].insts.clone() {
            self.start_instruction(index);
            let inst = &self.body.insts[index as usize];
            let place = |fault: Diagnostic| fault.at(inst.span);
            match &inst.kind {
                InstKind::Phi(_) | InstKind::LandingPad { .. } => {}
                &InstKind::Invoke { ref call, normal, unwind } => {
                    self.invoke(block, index, call, normal, unwind).map_err(place)?
                }
                InstKind::Call(call) if self.tail_call(index, call).map_err(place)? => break,
                kind if kind.is_terminator() => self.terminator(block, kind).map_err(place)?,
                kind => {
                    let is_loose = self.module.stated_error(self.body, whyasm_ir::InstId(index)) >= Some(2.5);
                    let flags = whyasm_ir::Flags(inst.flags.0 | if is_loose { crate::graph::LOOSE.0 } else { 0 });
                    self.values[index as usize] = self.instruction(kind, inst.ty, flags, runs_once).map_err(place)?
                }
            }
            if self.cx.journal.settings.explain {
                self.explain_result(index);
            }
        }
        Ok(())
    }

    fn name_blocks(&mut self) {
        let label = |block: &whyasm_ir::Block| match block.name {
            Name::Number(number) => number.to_string(),
            Name::Written(span) => span.text(self.source).to_owned(),
            Name::None => "entry".to_owned(),
        };
        self.cx.journal.names.blocks = self.body.blocks.iter().map(label).collect();
    }

    /// Names an instruction's result, and says so if an earlier instruction has computed it.
    fn explain_result(&mut self, index: u32) {
        let (name, members) = (self.body.insts[index as usize].name, &self.values[index as usize]);
        give_name(self.cx, self.source, name, members);
        if !matches!(name, Name::None) {
            self.cx.journal.names.give_result(index, spelling(name, self.source, &mut itoa::Buffer::new()));
        }
        if let &[only] = &members[..] {
            self.cx.note_merge(only);
        }
    }

    /// Whether anything reads the result of the instruction being built.
    fn is_result_read(&self) -> bool {
        self.cx.cursor.position.checked_sub(1).is_none_or(|index| self.reads_of(index) > 0)
    }

    fn reads_of(&self, index: u32) -> u32 {
        let reads = self.reads.get_or_init(|| {
            let mut reads = vec![0; self.body.insts.len()];
            for inst in &self.body.insts {
                inst.kind.for_each_operand(|value| {
                    if let Value::Inst(id) = value {
                        reads[id.0 as usize] += 1;
                    }
                });
            }
            reads
        });
        reads[index as usize]
    }

    fn type_of(&self, value: Value) -> TypeId {
        self.function.type_of(self.module, self.body, value)
    }

    /// The address space of a pointer, or of a vector of them.
    fn space_of(&self, ty: TypeId) -> u32 {
        let types = &self.module.types;
        if let Type::Ptr { address_space } = types[types.scalar(ty)] { address_space } else { 0 }
    }

    /// The graph's type for a scalar or a vector.
    fn ty(&self, id: TypeId) -> Built<Ty> {
        self.stated_type(id).map(|ty| self.held(ty))
    }

    fn held(&self, ty: Ty) -> Ty {
        if self.cx.is_soft(ty) { ty.as_int() } else { ty }
    }

    /// Likewise, but a soft float is still a float.
    fn stated_type(&self, id: TypeId) -> Built<Ty> {
        let types = &self.module.types;
        let ty = match types[id] {
            Type::Int(bits) => Some(Ty::int(bits)),
            Type::Float(kind @ (FloatKind::Half | FloatKind::Float | FloatKind::Double | FloatKind::Fp128)) => {
                let has_soft =
                    |ty| self.cx.target.convention(None).and_then(|own| own.soft_part_type(ty, true)).is_some();
                Some(Ty::float(kind.bits())).filter(|&ty| !self.cx.is_soft(ty) || has_soft(ty))
            }
            Type::Ptr { address_space } if self.cx.target.supports_address_space(address_space) => {
                Some(Ty::int(self.layout.pointer_bits(address_space)))
            }
            Type::Vector { lanes, element } => Some(self.stated_type(element)?.with_lanes(lanes)),
            _ => None,
        };
        match ty {
            Some(ty) if ty.size() > MAX_VECTOR_BITS => {
                Err(Diagnostic::new(DiagnosticKind::Limit, format!("a vector has at most {MAX_VECTOR_BITS} bits")))
            }
            _ => ty.ok_or_else(|| Diagnostic::unsupported(format_args!("the type `{}`", types.display(id)))),
        }
    }

    /// The scalars and vectors in a type, each with its offset.
    fn members(&self, id: TypeId) -> Built<SmallVec<[(Ty, u64); 2]>> {
        let mut members = self.stated_members(id)?;
        members.iter_mut().for_each(|(ty, _)| *ty = self.held(*ty));
        Ok(members)
    }

    fn stated_members(&self, id: TypeId) -> Built<SmallVec<[(Ty, u64); 2]>> {
        let mut members = SmallVec::new();
        self.append_members(id, 0, &mut members, &mut (4 * MAX_MEMBERS))?;
        Ok(members)
    }

    /// `fuel` bounds the work on types that nest many empty structs.
    fn append_members(
        &self,
        id: TypeId,
        offset: u64,
        members: &mut SmallVec<[(Ty, u64); 2]>,
        fuel: &mut usize,
    ) -> Built<()> {
        let types = &self.module.types;
        if members.len() == MAX_MEMBERS || *fuel == 0 {
            return Err(Diagnostic::new(
                DiagnosticKind::Limit,
                format!("a struct or array value has at most {MAX_MEMBERS} members"),
            ));
        }
        *fuel -= 1;
        match &types[id] {
            Type::Void => {}
            Type::Struct { fields, .. } => {
                for (&field, start) in fields.iter().zip(self.layout.field_offsets(types, id)) {
                    self.append_members(field, offset.saturating_add(start), members, fuel)?;
                }
            }
            &Type::Array { length, element } => {
                let stride = self.layout.alloc_size(types, element);
                for index in 0..length {
                    self.append_members(element, offset.saturating_add(index.saturating_mul(stride)), members, fuel)?;
                }
            }
            _ => members.push((self.stated_type(id)?, offset)),
        }
        Ok(())
    }

    fn value(&mut self, value: Value) -> Built<Members> {
        match value {
            Value::Param(index) => Ok(self.params[index as usize].clone()),
            Value::Inst(id) => Ok(self.values[id.0 as usize].clone()),
            Value::Const(id) => self.constant(id),
        }
    }

    /// A value that is a scalar or a vector.
    fn single(&mut self, value: Value) -> Built<NodeId> {
        match self.value(value)?[..] {
            [only] => Ok(only),
            _ => Err(Diagnostic::new(DiagnosticKind::Invalid, "this operand must be a scalar or a vector")),
        }
    }

    fn type_at(&self, node: NodeId) -> Ty {
        self.cx.graph[node].ty
    }

    fn effect(&mut self, op: whyasm_rules::Op, payload: i64, operands: &[NodeId]) {
        self.memory =
            self.cx.make(op, Ty::MEMORY, payload, &[self.memory].iter().chain(operands).copied().collect::<Members>());
    }
}
