//! Calling conventions: how values are cut into registers' worth of parts, and calls that are made of such parts.

use crate::graph::{Access, CallSite, Operands, Symbol, op};
use crate::mir::{Reg, SlotKind};
use crate::rewrite::Lowering;
use whyasm_ir::{Diagnostic, Extension};
use whyasm_rules::{NodeId, Op, Ty};

/// One register's worth of an argument or a result.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub ty: Ty,
    /// The scalar or vector that it is cut from, and its number among that value's parts.
    pub whole: Ty,
    pub index: u32,
    /// That value is a member of a struct or an array.
    pub is_member: bool,
    /// It is marked `inreg`.
    pub is_inreg: bool,
    /// It is an argument that the function never reads. Known only where the convention skips those.
    pub is_unread: bool,
    /// The size and alignment of the memory that is passed in its place.
    pub byval: Option<(u64, u64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Register(Reg),
    /// An offset in the argument area, and the alignment there.
    Stack(u32, u32),
    /// A register that is reached only through memory, with `push_result` and `pop_result`.
    Pushed,
}

#[derive(Clone, Debug, Default)]
pub struct Placement {
    pub locations: Vec<Location>,
    /// A constant that the callee expects besides its arguments.
    pub extra: Option<(Reg, Ty, i64)>,
}

/// An argument's place in a block of memory.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub offset: u64,
    pub bytes: u64,
    pub align: u64,
    /// The address space that it points into, if it is a pointer.
    pub space: Option<u32>,
}

pub trait Convention {
    /// Why a value of this type cannot be passed as `llc` would pass it, if it cannot.
    fn refusal(&self, ty: Ty) -> Option<String>;
    /// Likewise, where only a result cannot.
    fn result_refusal(&self, _ty: Ty) -> Option<String> {
        None
    }
    /// The type of each part of a value: a register's type.
    fn part_type(&self, ty: Ty) -> Ty;
    /// How far an integer that is marked `zeroext` or `signext` is extended.
    fn extended_bits(&self, ty: Ty, is_result: bool) -> u32;
    fn place_arguments(&self, parts: &[Part], variadic: bool) -> Placement;
    /// Absent if the result goes through a hidden pointer.
    fn place_results(&self, parts: &[Part]) -> Option<Vec<Location>>;
    /// A function that is given a pointer for its result returns that pointer.
    fn returns_result_address(&self) -> bool;
    /// The target's own function for an operation whose operands and result are of this type.
    fn runtime_function(&self, _op: Op, _ty: Ty) -> Option<&'static str> {
        None
    }
    /// Takes note of the parts of a function's own arguments or result, or refuses one of them, by its index.
    fn admit(&self, _cx: &mut Lowering, _parts: &[Part], _is_result: bool) -> Result<(), (usize, Diagnostic)> {
        Ok(())
    }
    /// Where the arguments arrive in one block of memory, as a kernel's do: its address, and how to read it.
    fn argument_block(&self, _cx: &mut Lowering, _fields: &[Field]) -> Option<(NodeId, Access)> {
        None
    }
    fn has_argument_block(&self) -> bool {
        false
    }
    /// Whether an argument that the function never reads takes no place.
    fn skips_unread(&self) -> bool {
        false
    }
}

/// How one scalar or vector crosses a call.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Passing {
    whole: Ty,
    part: Ty,
    extension: Option<Extension>,
    is_member: bool,
}

impl Passing {
    pub fn new(
        convention: &dyn Convention,
        whole: Ty,
        extension: Option<Extension>,
        is_result: bool,
        is_member: bool,
    ) -> Self {
        let extension = extension.filter(|_| whole.is_int() && !whole.is_vector());
        let part = convention.part_type(whole);
        let part = if extension.is_some() {
            part.with_bits(part.bits.max(convention.extended_bits(whole, is_result)))
        } else {
            part
        };
        Self { whole, part, extension, is_member }
    }

    fn parts_per_lane(self) -> u32 {
        self.whole.bits.div_ceil(self.part.bits)
    }

    pub fn count(self) -> u32 {
        self.whole.lanes().div_ceil(self.part.lanes()) * self.parts_per_lane()
    }

    pub fn parts(self) -> impl Iterator<Item = Part> {
        (0..self.count()).map(move |index| Part {
            ty: self.part,
            whole: self.whole,
            index,
            is_member: self.is_member,
            is_inreg: false,
            is_unread: false,
            byval: None,
        })
    }
}

/// The runtime's function for an operation, by its types: `f` and `d` are floats, `t` is `i128`.
const RUNTIME: [(Op, &str, &str); 26] = [
    (op::UDIV, "tt", "__udivti3"),
    (op::SDIV, "tt", "__divti3"),
    (op::UREM, "tt", "__umodti3"),
    (op::SREM, "tt", "__modti3"),
    (op::SITOFP, "tf", "__floattisf"),
    (op::SITOFP, "td", "__floattidf"),
    (op::UITOFP, "tf", "__floatuntisf"),
    (op::UITOFP, "td", "__floatuntidf"),
    (op::FPTOSI, "ft", "__fixsfti"),
    (op::FPTOSI, "dt", "__fixdfti"),
    (op::FPTOUI, "ft", "__fixunssfti"),
    (op::FPTOUI, "dt", "__fixunsdfti"),
    (op::FREM, "ff", "fmodf"),
    (op::FREM, "dd", "fmod"),
    (op::FMA, "ff", "fmaf"),
    (op::FMA, "dd", "fma"),
    (op::FLOOR, "ff", "floorf"),
    (op::FLOOR, "dd", "floor"),
    (op::CEIL, "ff", "ceilf"),
    (op::CEIL, "dd", "ceil"),
    (op::FTRUNC, "ff", "truncf"),
    (op::FTRUNC, "dd", "trunc"),
    (op::RINT, "ff", "rintf"),
    (op::RINT, "dd", "rint"),
    (op::NEARBYINT, "ff", "nearbyintf"),
    (op::NEARBYINT, "dd", "nearbyint"),
];

impl Lowering<'_> {
    /// Appends the parts of a value.
    pub(crate) fn cut(&mut self, passing: Passing, value: NodeId, parts: &mut Vec<NodeId>) {
        let Passing { whole, part, .. } = passing;
        if part.is_vector() {
            let wide = self.resize(op::ANYEXT, part.bits, value);
            return parts
                .extend((0..passing.count()).map(|index| self.slice(wide, index * part.lanes(), part.lanes())));
        }
        let extension =
            passing.extension.map_or(op::ANYEXT, |kind| if kind == Extension::Zero { op::ZEXT } else { op::SEXT });
        for lane in 0..whole.lanes() {
            let scalar = self.extract(value, lane);
            let scalar = if part.is_int() { self.cast(op::BITCAST, whole.lane().as_int(), scalar) } else { scalar };
            let wide = self.resize(extension, passing.parts_per_lane() * part.bits, scalar);
            match passing.parts_per_lane() {
                1 => parts.push(wide),
                count => parts.extend((0..count).map(|index| self.field(wide, index * part.bits, part.bits))),
            }
        }
    }

    /// Puts a value together from the first of `parts`, and moves past them.
    pub(crate) fn uncut(&mut self, passing: Passing, parts: &mut &[NodeId]) -> NodeId {
        let Passing { whole, part, .. } = passing;
        let own;
        (own, *parts) = parts.split_at(passing.count() as usize);
        if part.is_vector() {
            let joined = self.join_all(own);
            let wide = self.slice(joined, 0, whole.lanes());
            return self.resize(op::ANYEXT, whole.bits, wide);
        }
        let lane = |words: &[NodeId]| {
            let mut wide = self.pair_all(words);
            if let Some(extension) = passing.extension.filter(|_| whole.bits < part.bits) {
                let assumption = if extension == Extension::Zero { op::ASSUME_ZEXT } else { op::ASSUME_SEXT };
                wide = self.make(assumption, part, whole.bits.into(), &[wide]);
            }
            let bits = self.resize(op::ANYEXT, whole.bits, wide);
            self.cast(op::BITCAST, whole.lane(), bits)
        };
        let lanes: Operands = own.chunks(passing.parts_per_lane() as usize).map(lane).collect();
        self.assemble(whole, &lanes)
    }

    fn join_all(&mut self, vectors: &[NodeId]) -> NodeId {
        let [_, _, ..] = vectors else { return vectors[0] };
        let (low, high) = vectors.split_at(vectors.len().next_power_of_two() / 2);
        let (low, high) = (self.join_all(low), self.join_all(high));
        let high = self.slice(high, 0, self.graph[low].ty.lanes());
        self.join(low, high)
    }

    /// An integer of these words, lowest first, with undefined bits up to a power of two.
    pub fn pair_all(&mut self, words: &[NodeId]) -> NodeId {
        let [_, _, ..] = words else { return words[0] };
        let (low, high) = words.split_at(words.len().next_power_of_two() / 2);
        let (low, high) = (self.pair_all(low), self.pair_all(high));
        let bits = self.graph[low].ty.bits;
        let high = self.resize(op::ANYEXT, bits, high);
        self.make(op::PAIR, Ty::int(2 * bits), 0, &[low, high])
    }

    /// Stores the arguments that go on the stack. Returns the call's operands and its site.
    pub(crate) fn pass_arguments(
        &mut self,
        mut memory: NodeId,
        callee: NodeId,
        values: &[NodeId],
        placement: &Placement,
    ) -> (Vec<NodeId>, CallSite) {
        let (mut operands, mut site) = (vec![memory, callee], CallSite::default());
        let extra = placement.extra.map(|(reg, ty, value)| (self.int(ty, value), Location::Register(reg)));
        for (value, location) in values.iter().copied().zip(placement.locations.iter().copied()).chain(extra) {
            match location {
                Location::Register(reg) => {
                    operands.push(value);
                    site.arguments.push(reg);
                }
                // A `byval` argument has been copied already, and has no value.
                Location::Stack(offset, align) if self.graph[value].ty.is_value() => {
                    let slot =
                        self.stack_slot(SlotKind::Outgoing(offset), self.graph[value].ty.bytes().into(), align.into());
                    memory = self.store(value, self.stack_access(align.into()), memory, slot, 0);
                }
                _ => {}
            }
        }
        operands[0] = memory;
        (operands, site)
    }

    pub(crate) fn add_call(&mut self, op: Op, ty: Ty, site: CallSite, operands: &[NodeId]) -> NodeId {
        self.graph.calls.push(site);
        self.intern(op, ty, self.graph.calls.len() as i64 - 1, operands)
    }

    /// The parts of a runtime function's arguments, which have no attributes, and where they go.
    pub(crate) fn place_runtime_arguments(
        &mut self,
        convention: &dyn Convention,
        arguments: &[NodeId],
    ) -> (Vec<NodeId>, Placement) {
        let (mut parts, mut values) = (Vec::new(), Vec::new());
        for &argument in arguments {
            let passing = Passing::new(convention, self.graph[argument].ty, None, false, false);
            parts.extend(passing.parts());
            self.cut(passing, argument, &mut values);
        }
        (values, convention.place_arguments(&parts, false))
    }

    pub(crate) fn runtime_symbol(&mut self, name: &str) -> NodeId {
        let symbol = self.graph.intern_symbol(Symbol { name: name.to_owned(), is_local: false });
        self.relocation(symbol, 0)
    }

    /// A call of the runtime's function for the operation `id`. It has no effects, so it is ordered like any value.
    pub(crate) fn call_runtime(&mut self, id: NodeId) -> NodeId {
        let node = self.graph[id].clone();
        let letter = |ty: Ty| {
            [(Ty::float(32), 'f'), (Ty::float(64), 'd'), (Ty::int(128), 't')]
                .iter()
                .find(|(known, _)| *known == ty)
                .map_or('?', |found| found.1)
        };
        let types: String =
            node.operands.first().map(|&first| self.graph[first].ty).into_iter().chain([node.ty]).map(letter).collect();
        let usual = || RUNTIME.iter().find(|(op, known, _)| *op == node.op && *known == types).map(|found| found.2);
        let usual = || usual().or_else(|| crate::maths::function(node.op, node.ty));
        let convention = self.target.convention(None).filter(|_| self.habits.has_runtime);
        let Some((name, convention)) =
            convention.and_then(|own| own.runtime_function(node.op, node.ty).or_else(usual)).zip(convention)
        else {
            return self.refuse(id);
        };

        let (values, placement) = self.place_runtime_arguments(convention, &node.operands);
        let result = Passing::new(convention, node.ty, None, true, false);
        let register =
            |location: &Location| if let Location::Register(reg) = *location { Some((reg, result.part)) } else { None };
        let results = convention
            .place_results(&result.parts().collect::<Vec<_>>())
            .and_then(|places| places.iter().map(register).collect());
        let Some(results) = results.filter(|_| placement.locations.iter().all(|place| register(place).is_some()))
        else {
            return self.refuse(id);
        };

        let (none, callee) = (self.none(), self.runtime_symbol(name));
        let (operands, site) = self.pass_arguments(none, callee, &values, &placement);
        let call = self.add_call(op::CALL, Ty::NOTHING, CallSite { results, ..site }, &operands);
        let values: Vec<_> =
            (0..result.count()).map(|index| self.intern(op::RESULT, result.part, index.into(), &[call])).collect();
        self.uncut(result, &mut values.as_slice())
    }
}
