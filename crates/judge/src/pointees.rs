//! What a function does with each of its pointer parameters, as far as its text shows.

use crate::{Class, Leaf, Shape};
use whyasm_ir::{Body, Call, CastOp, DataLayout, Function, IndexStep, IndexWalk, InstKind, Module, TypeId, Value};

/// Pointers are followed through so many calls, and so many calls in all.
const MAX_DEPTH: u32 = 3;
const MAX_CALLS: u32 = 32;
const MAX_FIELDS: usize = 64;

#[derive(Clone, Default)]
pub struct Pointee {
    /// The scalars that are loaded through it, each kind once.
    pub loaded: Vec<Leaf>,
    /// Those that are loaded at a fixed distance, which is their `offset`.
    pub fields: Vec<Leaf>,
    stored: Option<Leaf>,
    /// Whether anything is done with it but comparing and counting.
    pub is_used: bool,
    /// The least by which a loop advances it.
    pub stride: Option<u64>,
}

impl Pointee {
    /// What it points to, taken as an array. Elements are whole bytes.
    pub fn element(&self) -> Leaf {
        let byte = Leaf { offset: 0, class: Class::Integer, width: 8, count: 1, is_vector: false };
        let leaf = self.loaded.first().copied().or(self.stored).unwrap_or(byte);
        let width = leaf.width.next_power_of_two().max(8);
        if width == leaf.width { leaf } else { Leaf { width, ..byte } }
    }

    pub fn is_struct(&self) -> bool {
        self.loaded.len() > 1 || self.fields.iter().any(|field| matches!(field.class, Class::Pointer(_)))
    }

    fn note_load(&mut self, leaf: Leaf, offset: Option<u64>) {
        let kind = leaf.scalar();
        self.loaded.extend((!self.loaded.contains(&kind)).then_some(kind));
        let field = offset.map(|offset| Leaf { offset: offset.wrapping_add(leaf.offset), ..leaf });
        self.fields.extend(field.filter(|field| self.fields.len() < MAX_FIELDS && !self.fields.contains(field)));
    }
}

/// A parameter, and the distance from it if that is fixed.
type Root = Option<(usize, Option<u64>)>;

struct Walk<'m> {
    module: &'m Module,
    layout: &'m DataLayout,
    pointees: Vec<Pointee>,
    calls_left: u32,
}

/// One for each parameter.
pub fn pointees(module: &Module, layout: &DataLayout, function: &Function, body: &Body) -> Vec<Pointee> {
    let count = function.signature.params.len();
    let mut walk = Walk { module, layout, pointees: vec![Pointee::default(); count], calls_left: MAX_CALLS };
    walk.function(function, body, &(0..count).map(|param| Some((param, Some(0)))).collect::<Vec<_>>(), MAX_DEPTH);
    walk.pointees
}

fn root_of(value: Value, params: &[Root], insts: &[Root]) -> Root {
    match value {
        Value::Param(param) => *params.get(param as usize)?,
        Value::Inst(id) => insts[id.0 as usize],
        Value::Const(_) => None,
    }
}

impl Walk<'_> {
    fn leaves(&self, ty: TypeId) -> Vec<Leaf> {
        Shape::of(&self.module.types, self.layout, ty).map_or(Vec::new(), |shape| shape.leaves)
    }

    fn distance(&self, source: TypeId, indices: &[Value]) -> Option<u64> {
        let mut walk = IndexWalk::new(self.layout, &self.module.types, source);
        indices.iter().try_fold(0u64, |sum, &index| {
            let Value::Const(id) = index else { return None };
            let index = self.module.uniform_integer(id)?;
            sum.checked_add(match walk.step(|| Some(index)) {
                IndexStep::Field(start) => start,
                IndexStep::Stride(stride) => stride.checked_mul(index)?,
            })
        })
    }

    fn roots(&self, body: &Body, params: &[Root]) -> Vec<Root> {
        let mut roots = vec![None; body.insts.len()];
        // A value may be defined in a block that is written after its use.
        for (index, inst) in body.insts.iter().enumerate().chain(body.insts.iter().enumerate()) {
            let root = |value| root_of(value, params, &roots);
            let somewhere = |(param, _)| (param, None);
            roots[index] = match &inst.kind {
                InstKind::GetElementPtr { source, base, indices } => root(*base).map(|(param, offset)| {
                    (param, offset.and_then(|offset| offset.checked_add(self.distance(*source, indices)?)))
                }),
                InstKind::Cast(CastOp::AddrSpaceCast | CastOp::BitCast, value) | InstKind::Freeze(value) => {
                    root(*value)
                }
                InstKind::Phi(edges) => edges.iter().find_map(|edge| root(edge.0)).map(somewhere),
                InstKind::Select(_, first, second) => root(*first).or(root(*second)).map(somewhere),
                _ => None,
            };
        }
        roots
    }

    fn function(&mut self, function: &Function, body: &Body, params: &[Root], depth: u32) {
        let (module, roots) = (self.module, self.roots(body, params));
        let root = |value| root_of(value, params, &roots);
        for (inst, own) in body.insts.iter().zip(&roots) {
            match &inst.kind {
                InstKind::Load { address, .. } => self.load(root(*address), inst.ty),
                InstKind::Store { value, address, .. } => {
                    let stored = self.leaves(function.type_of(module, body, *value)).first().map(|leaf| leaf.scalar());
                    root(*address).into_iter().for_each(|(param, _)| {
                        self.pointees[param].stored = self.pointees[param].stored.or(stored);
                    });
                }
                InstKind::Atomic(atomic) if let [address, rest @ ..] = &atomic.operands[..] => {
                    self.load(
                        root(*address),
                        rest.first().map_or(inst.ty, |&value| function.type_of(module, body, value)),
                    );
                }
                InstKind::Call(call) | InstKind::Invoke { call, .. } => {
                    self.call(call, call.args.iter().map(|&value| root(value)).collect(), depth);
                }
                InstKind::Phi(edges) => edges.iter().for_each(|edge| self.note_stride(body, edge.0, *own)),
                _ => {}
            }
            let only_counts = own.is_some()
                || matches!(inst.kind, InstKind::ICmp(..) | InstKind::Cast(CastOp::PtrToInt, _) | InstKind::Ret(_));
            inst.kind.for_each_operand(|value| {
                root(value).into_iter().for_each(|(param, _)| self.pointees[param].is_used |= !only_counts);
            });
        }
    }

    fn load(&mut self, root: Root, ty: TypeId) {
        if let Some((param, offset)) = root {
            self.leaves(ty).into_iter().for_each(|leaf| self.pointees[param].note_load(leaf, offset));
        }
    }

    fn note_stride(&mut self, body: &Body, incoming: Value, root: Root) {
        if let (Value::Inst(id), Some((param, _))) = (incoming, root)
            && let InstKind::GetElementPtr { source, base: Value::Inst(_), indices } = &body.insts[id.0 as usize].kind
        {
            let (found, stride) = (self.distance(*source, indices), &mut self.pointees[param].stride);
            *stride = stride.iter().copied().chain(found.filter(|found| (1..1 << 12).contains(found))).min();
        }
    }

    fn call(&mut self, call: &Call, arguments: Vec<Root>, depth: u32) {
        let Some(symbol) = self.module.named_symbol(call.callee).map(|id| self.module.symbol(id)) else { return };
        match symbol.function() {
            Some(function @ Function { body: Some(body), .. })
                if depth > 0 && self.calls_left > 0 && arguments.iter().any(Option::is_some) =>
            {
                self.calls_left -= 1;
                self.function(function, body, &arguments, depth - 1);
            }
            _ if symbol.name.starts_with("llvm.masked.") => {
                let root = arguments.into_iter().flatten().next().map(|(param, _)| (param, None));
                self.load(root, call.signature.result.ty);
            }
            _ => {}
        }
    }
}
