//! Calling conventions: how values are cut into registers' worth of parts, and calls that are made of such parts.

mod runtime;
mod variadic;

pub use variadic::{PointerList, VariadicList};

use crate::graph::{CallSite, Operands, op};
use crate::mir::{Reg, SlotKind};
use crate::rewrite::Builder;
use crate::target::Machinery;
use whyasm_ir::Extension;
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
    /// It is the address for the result, hidden or marked `sret`.
    pub is_result_address: bool,
    /// It is a variadic argument.
    pub is_unnamed: bool,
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
    /// Its arguments arrive in one block of memory, as a kernel's do.
    fn has_argument_block(&self) -> bool {
        false
    }
    /// The type of each part of a float, or a vector of them, that the runtime library computes with; absent if
    /// the target has no such floats.
    fn soft_part_type(&self, _ty: Ty, _is_result: bool) -> Option<Ty> {
        None
    }
    /// How many bytes of arguments a function takes off the stack as it returns.
    fn popped_bytes(&self, _parts: &[Part]) -> u32 {
        0
    }
    /// Whether a lane that is wider than a register is first widened to a power of two.
    fn pads_wide_lanes(&self) -> bool {
        true
    }
    /// The runtime library takes and gives a `half` as an `i16`.
    fn runtime_takes_integer_halves(&self) -> bool {
        false
    }
    /// Why a call cannot become a jump, if it cannot. `is_local` is absent for a call through a pointer.
    fn jump_obstacle(&self, _arguments: &[Location], _is_local: Option<bool>) -> Option<&'static str> {
        None
    }
    /// If runtime calls may have arguments on the stack: the register that a pushed result is brought to.
    fn runtime_result(&self) -> Option<Reg> {
        None
    }
    /// Where an exception and its selector arrive, if the target catches any.
    fn exception_registers(&self) -> Option<[Reg; 2]> {
        None
    }
    /// Whether an argument that the function never reads takes no place.
    fn skips_unread(&self) -> bool {
        false
    }
}

/// How one scalar or vector crosses a call.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Passing {
    /// A soft float is held as an integer.
    is_soft: bool,
    whole: Ty,
    part: Ty,
    extension: Option<Extension>,
    is_member: bool,
    /// Each lane takes a power of two of parts.
    is_padded: bool,
    pub is_inreg: bool,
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
        let is_padded = whole.is_vector() && convention.pads_wide_lanes();
        Self { is_soft: false, whole, part, extension, is_member, is_padded, is_inreg: false }
    }

    /// For floats that the runtime library computes with.
    pub fn soft(convention: &dyn Convention, ty: Ty, is_result: bool, is_member: bool) -> Option<Self> {
        let part = convention.soft_part_type(ty, is_result)?;
        Some(Self {
            is_soft: true,
            whole: ty.as_int(),
            part,
            extension: None,
            is_member,
            is_padded: false,
            is_inreg: false,
        })
    }

    /// Each lane is a scalar in a vector register of its own.
    fn fills_vectors(self) -> bool {
        self.part.is_vector() && (!self.whole.is_vector() || self.whole.bits > self.part.bits)
    }

    fn parts_per_lane(self) -> u32 {
        let parts = self.whole.bits.div_ceil(self.part.bits);
        if self.is_padded { parts.next_power_of_two() } else { parts }
    }

    pub fn count(self) -> u32 {
        if self.fills_vectors() {
            return self.whole.lanes();
        }
        self.whole.lanes().div_ceil(self.part.lanes()) * self.parts_per_lane()
    }

    pub fn parts(self) -> impl Iterator<Item = Part> {
        let lanes = if self.whole.is_vector() { self.whole.lanes() } else { 0 };
        (0..self.count()).map(move |index| Part {
            ty: self.part,
            whole: if self.is_soft { Ty::float(self.whole.bits).with_lanes(lanes) } else { self.whole },
            index,
            is_member: self.is_member,
            is_result_address: false,
            is_unnamed: false,
            is_inreg: self.is_inreg,
            is_unread: false,
            byval: None,
        })
    }
}

impl<T: Machinery> Builder<'_, T> {
    /// Appends the parts of a value.
    pub(crate) fn cut(&mut self, passing: Passing, value: NodeId, parts: &mut Vec<NodeId>) {
        let Passing { whole, part, .. } = passing;
        if passing.fills_vectors() {
            return parts.extend((0..whole.lanes()).map(|lane| {
                let scalar = self.extract(value, lane);
                let lanes = self.cast(op::BITCAST, part.with_lanes(whole.bits / part.bits), scalar);
                self.slice(lanes, 0, part.lanes())
            }));
        }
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
                1 => parts.push(self.cast(op::BITCAST, part, wide)),
                count => parts.extend((0..count).map(|index| self.field(wide, index * part.bits, part.bits))),
            }
        }
    }

    /// Puts a value together from the first of `parts`, and moves past them.
    pub(crate) fn uncut(&mut self, passing: Passing, parts: &mut &[NodeId]) -> NodeId {
        let Passing { whole, part, .. } = passing;
        let own;
        (own, *parts) = parts.split_at(passing.count() as usize);
        if passing.fills_vectors() {
            let scalar = |&vector: &NodeId| {
                let lanes = self.slice(vector, 0, whole.bits / part.bits);
                self.cast(op::BITCAST, whole.lane(), lanes)
            };
            let lanes: Operands = own.iter().map(scalar).collect();
            return self.assemble(whole, &lanes);
        }
        if part.is_vector() {
            let joined = self.join_all(own);
            let wide = self.slice(joined, 0, whole.lanes());
            return self.resize(op::ANYEXT, whole.bits, wide);
        }
        let lane = |words: &[NodeId]| {
            let mut wide = self.pair_all(words);
            if passing.is_soft && part.is_float() {
                wide = self.cast(op::BITCAST, part.as_int(), wide);
            }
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
                    let role = || {
                        format!(
                            "{value} at byte {offset} of the arguments on the stack, where the calling convention passes it"
                        )
                    };
                    memory = self.as_part(role, |cx| cx.store(value, cx.stack_access(align.into()), memory, slot, 0));
                }
                _ => {}
            }
        }
        (operands[0], site.counts_vectors) = (memory, extra.is_some());
        (operands, site)
    }

    pub(crate) fn add_call(&mut self, op: Op, ty: Ty, site: CallSite, operands: &[NodeId]) -> NodeId {
        self.graph.calls.push(site);
        self.intern(op, ty, self.graph.calls.len() as i64 - 1, operands)
    }
}
