//! What a function's text suggests about the inputs that will exercise it.

use crate::pointees::{Pointee, pointees};
use crate::{Class, Leaf, Shape};
use rustc_hash::FxHashSet;
use whyasm_ir::interpreter::BigUint;
use whyasm_ir::{
    Body, Call, CastOp, ConstId, ConstKind, DataLayout, Function, InstKind, Module, Symbol, Type, TypeId, Value,
};

/// So many of the functions that it calls are looked into.
const MAX_CALLEES: usize = 64;

#[derive(Default)]
pub struct Survey<'m> {
    /// Its integer and float constants, each once, with their widths.
    pub constants: Vec<(u32, BigUint)>,
    /// Those that its switches tell apart.
    pub cases: Vec<(u32, BigUint)>,
    pub mentions: Vec<&'m Symbol>,
    /// The scalars that it loads, each kind once.
    pub loaded: Vec<Leaf>,
    /// Those that its accesses claim, in rising order.
    pub alignments: Vec<u64>,
    /// Whether a null pointer would take it another way.
    pub tests_pointers: bool,
    /// By parameter.
    pub pointees: Vec<Pointee>,
    /// Whether it may do the same many times over: in a loop, in another function or on a block of memory.
    pub repeats: bool,
    pub has_floats: bool,
    /// Whether it calls a function that has a body.
    pub calls_inside: bool,
    /// Whether it, or a function that it calls, may call one that has no body.
    pub calls_outside: bool,
    /// The address spaces of the pointers that such calls return.
    pub returned_spaces: Vec<u32>,
}

impl<'m> Survey<'m> {
    pub fn of(module: &'m Module, layout: &DataLayout, function: &Function, body: &Body) -> Self {
        let (mut survey, types, mut waiting) = (Self::default(), &module.types, Vec::new());
        let type_of = |value| function.type_of(module, body, value);
        let is_pointer = |ty: TypeId| matches!(types[types.scalar(ty)], Type::Ptr { .. });
        survey.pointees = pointees(module, layout, function, body);
        survey.repeats = body.blocks.iter().enumerate().any(|(number, block)| {
            let phis = body.insts[block.insts.start as usize..].iter();
            let mut edges =
                phis.map_while(|inst| if let InstKind::Phi(edges) = &inst.kind { Some(edges) } else { None });
            let last = &body.insts[block.insts.end as usize - 1].kind;
            edges.any(|edges| edges.iter().any(|edge| edge.1.0 as usize >= number))
                || matches!(*last, InstKind::Br(to) | InstKind::CondBr(_, to, _) if to.0 as usize <= number)
        });
        survey.note_calls(module, layout, body, &mut FxHashSet::default());
        for inst in &body.insts {
            survey.has_floats |= matches!(types[types.scalar(inst.ty)], Type::Float(_));
            waiting.extend(constants_of(&inst.kind));
            match &inst.kind {
                InstKind::Load { align, .. } => {
                    survey.alignments.push(align.unwrap_or_else(|| layout.align_of(types, inst.ty)));
                    survey.note_load(Shape::of(types, layout, inst.ty));
                }
                InstKind::Store { value, align, .. } => {
                    survey.alignments.push(align.unwrap_or_else(|| layout.align_of(types, type_of(*value))));
                }
                InstKind::Atomic(atomic) if !atomic.operands.is_empty() => {
                    let ty = atomic.operands.get(1).map_or(inst.ty, |&value| type_of(value));
                    survey.alignments.push(atomic.align.unwrap_or_else(|| layout.store_size(types, ty)));
                    survey.note_load(Shape::of(types, layout, ty));
                }
                InstKind::Call(call) | InstKind::Invoke { call, .. } => {
                    let pointers = call.signature.params.iter().filter(|param| is_pointer(param.ty));
                    survey.alignments.extend(pointers.map(|param| param.align.unwrap_or(1)));
                }
                InstKind::Switch { value, cases, .. } => {
                    waiting.extend(cases.iter().map(|case| case.0));
                    let Type::Int(width) = types[type_of(*value)] else { continue };
                    survey
                        .cases
                        .extend(cases.iter().filter_map(|case| Some((width, module.uniform_integer(case.0)?.into()))));
                }
                InstKind::ICmp(_, left, _) => survey.tests_pointers |= is_pointer(type_of(*left)),
                InstKind::Cast(CastOp::AddrSpaceCast, _) => survey.tests_pointers = true,
                _ => {}
            }
        }
        let loaded_in_callees: Vec<_> = survey.pointees.iter().flat_map(|pointee| pointee.loaded.clone()).collect();
        survey.note_load(Some(Shape { leaves: loaded_in_callees, ..Shape::default() }));
        let promised = function.signature.params.iter().filter_map(|param| param.promised.range);
        waiting.splice(..0, promised.flatten());
        survey.alignments.sort_unstable();
        survey.alignments.dedup();
        survey.note_constants(module, waiting);
        survey
    }

    pub fn has_fields(&self) -> bool {
        self.pointees.iter().any(Pointee::is_struct)
    }

    fn note_calls(&mut self, module: &Module, layout: &DataLayout, body: &Body, seen: &mut FxHashSet<u32>) {
        for call in body.insts.iter().filter_map(|inst| call_of(&inst.kind)) {
            let id = module.named_symbol(call.callee);
            let (name, callee) = id.map(|id| module.symbol(id)).map_or(("", None), |it| (&it.name, it.function()));
            self.repeats |= name.trim_start_matches("llvm.").starts_with("mem");
            if let Some(body) = callee.and_then(|callee| callee.body.as_ref()) {
                (self.repeats, self.calls_inside) = (true, true);
                if seen.len() < MAX_CALLEES && id.is_some_and(|id| seen.insert(id.0)) {
                    self.note_calls(module, layout, body, seen);
                }
            } else if !name.starts_with("llvm.") {
                self.calls_outside = true;
                let leaves =
                    Shape::of(&module.types, layout, call.signature.result.ty).into_iter().flat_map(|it| it.leaves);
                self.returned_spaces.extend(leaves.filter_map(space_of));
                self.returned_spaces.sort_unstable();
                self.returned_spaces.dedup();
            }
        }
    }

    fn note_load(&mut self, shape: Option<Shape>) {
        for leaf in shape.into_iter().flat_map(|shape| shape.leaves).map(Leaf::scalar) {
            if !self.loaded.contains(&leaf) {
                self.loaded.push(leaf);
            }
        }
    }

    fn note_constants(&mut self, module: &'m Module, mut waiting: Vec<ConstId>) {
        let mut seen = FxHashSet::default();
        while let Some(id) = waiting.pop() {
            if !seen.insert(id) {
                continue;
            }
            let constant = module.constant(id);
            match &constant.kind {
                ConstKind::Bits(words) => {
                    let bits = words.iter().rev().fold(BigUint::ZERO, |high, &word| (high << 64u8) + word);
                    match module.types[constant.ty] {
                        Type::Int(width) => self.constants.push((width, bits)),
                        Type::Float(kind) => self.constants.push((kind.bits(), bits)),
                        _ => {}
                    }
                }
                ConstKind::Aggregate(members) => waiting.extend(members),
                ConstKind::Splat(lane) => waiting.push(*lane),
                ConstKind::Expression(kind) => waiting.extend(constants_of(kind)),
                ConstKind::Address(symbol) => self.mentions.push(module.symbol(*symbol)),
                _ => {}
            }
        }
    }

    pub fn loaded_spaces(&self) -> impl Iterator<Item = u32> {
        self.loaded.iter().copied().filter_map(space_of)
    }
}

pub fn space_of(leaf: Leaf) -> Option<u32> {
    if let Class::Pointer(space) = leaf.class { Some(space) } else { None }
}

fn call_of(kind: &InstKind) -> Option<&Call> {
    if let InstKind::Call(call) | InstKind::Invoke { call, .. } = kind { Some(call) } else { None }
}

fn constants_of(kind: &InstKind) -> Vec<ConstId> {
    let mut constants = Vec::new();
    kind.for_each_operand(|value| {
        if let Value::Const(id) = value {
            constants.push(id);
        }
    });
    constants
}
