//! What a function's text suggests about the inputs that will exercise it.

use crate::{Class, Leaf, Shape};
use rustc_hash::FxHashSet;
use whyasm_ir::interpreter::BigUint;
use whyasm_ir::{
    Body, CastOp, ConstId, ConstKind, DataLayout, Function, InstKind, Module, Symbol, Type, TypeId, Value,
};

#[derive(Default)]
pub struct Survey<'m> {
    /// Its integer and float constants, each once, with their widths.
    pub constants: Vec<(u32, BigUint)>,
    pub mentions: Vec<&'m Symbol>,
    /// The scalars that it loads, each kind once.
    pub loaded: Vec<Leaf>,
    /// Those that its accesses claim, in rising order.
    pub alignments: Vec<u64>,
    /// Whether a null pointer would take it another way.
    pub tests_pointers: bool,
}

impl<'m> Survey<'m> {
    pub fn of(module: &'m Module, layout: &DataLayout, function: &Function, body: &Body) -> Self {
        let (mut survey, types, mut waiting) = (Self::default(), &module.types, Vec::new());
        let type_of = |value| function.type_of(module, body, value);
        let is_pointer = |ty: TypeId| matches!(types[types.scalar(ty)], Type::Ptr { .. });
        for inst in &body.insts {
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
                InstKind::Call(call) => {
                    let pointers = call.signature.params.iter().filter(|param| is_pointer(param.ty));
                    survey.alignments.extend(pointers.map(|param| param.align.unwrap_or(1)));
                }
                InstKind::Switch { cases, .. } => waiting.extend(cases.iter().map(|case| case.0)),
                InstKind::ICmp(_, left, _) => survey.tests_pointers |= is_pointer(type_of(*left)),
                InstKind::Cast(CastOp::AddrSpaceCast, _) => survey.tests_pointers = true,
                _ => {}
            }
        }
        survey.alignments.sort_unstable();
        survey.alignments.dedup();
        survey.note_constants(module, waiting);
        survey
    }

    fn note_load(&mut self, shape: Option<Shape>) {
        for leaf in shape.into_iter().flat_map(|shape| shape.leaves) {
            let leaf = Leaf { offset: 0, count: 1, is_vector: false, ..leaf };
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
        self.loaded.iter().filter_map(|leaf| if let Class::Pointer(space) = leaf.class { Some(space) } else { None })
    }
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
