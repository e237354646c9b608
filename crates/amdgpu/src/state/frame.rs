//! The memory and the registers that a function takes.

use rustc_hash::FxHashMap;
use std::ops::Range;
use whyasm_codegen::mir::{Origin, Reg};

pub const STACK_ALIGN: u64 = 16;

#[derive(Clone, Debug)]
pub enum Callee {
    /// As the assembly spells it.
    Named(String),
    Unknown,
}

#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// The private bytes of one lane so far, from the stack pointer on.
    pub bytes: u64,
    pub local_bytes: u64,
    /// Those of the local bytes that a kernel keeps for its callees.
    pub shared_local_bytes: u64,
    pub callees: Vec<Callee>,
    /// How many of them come back, as that of a tail call does not.
    pub returning_calls: u32,
    /// Values may go in the registers that callees keep. Those that are used must be kept for the caller in turn.
    pub uses_kept_vectors: bool,
    pub uses_kept_scalars: bool,
    pub kept_vectors: Vec<Reg>,
    /// Each with the vector register and the lane that have the caller's value meanwhile.
    pub kept_scalars: Vec<(Reg, Reg, u32)>,
    /// Where the arguments of its calls lie, if any go on the stack.
    pub outgoing: Option<Range<u64>>,
    /// Where the offset field does not reach the spills: the register that does, and the offset that it stands for.
    pub spill_base: Option<(Reg, u64)>,
    /// The vector registers whose lanes hold scalar spills.
    pub spill_lanes: Vec<Reg>,
    pub spilled_scalars: u32,
    pub spilled_vectors: u64,
    /// One more than the highest scalar and vector register, and whether `vcc` is used.
    pub usage: (u16, u16, bool),
    pub offsets: Vec<u64>,
    pub variables: FxHashMap<String, u64>,
    /// The alignment of the local variables whose size is given at launch.
    pub dynamic_align: u64,
    /// The decision that found no kernel with room for the local variables that the function names.
    pub homeless: Option<Origin>,
}

impl Frame {
    pub fn makes_calls(&self) -> bool {
        self.returning_calls > 0
    }

    pub fn take(&mut self, bytes: u64, align: u64) -> u64 {
        let offset = self.bytes.next_multiple_of(align);
        self.bytes = offset + bytes;
        offset
    }
}
