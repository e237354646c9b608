//! Atomic accesses and fences.

use crate::Value;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Atomic {
    pub action: AtomicAction,
    /// The address, then the value to store or combine, or else the expected value and the new one. A fence has none.
    pub operands: Vec<Value>,
    /// For a `cmpxchg`, one that is as strong as both of its own.
    pub ordering: Ordering,
    /// Absent for the whole system.
    pub scope: Option<String>,
    pub align: Option<u64>,
    pub volatile: bool,
    /// `!amdgpu.no.fine.grained.memory`: the memory is not shared with the host across a bus.
    pub is_coarse: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicAction {
    Load,
    Store,
    Fence,
    CompareSwap,
    Swap,
    Add,
    Sub,
    And,
    Nand,
    Or,
    Xor,
    Max,
    Min,
    UMax,
    UMin,
    IncrementWrap,
    DecrementWrap,
    SubIfEnough,
    SubSaturating,
    FAdd,
    FSub,
    FMax,
    FMin,
    FMaximum,
    FMinimum,
}

impl AtomicAction {
    /// Each with its word in the IR, in the order of the enum. Those from `xchg` on follow `atomicrmw`.
    pub const WORDS: [(&str, Self); 25] = [
        ("load", Self::Load),
        ("store", Self::Store),
        ("fence", Self::Fence),
        ("cmpxchg", Self::CompareSwap),
        ("xchg", Self::Swap),
        ("add", Self::Add),
        ("sub", Self::Sub),
        ("and", Self::And),
        ("nand", Self::Nand),
        ("or", Self::Or),
        ("xor", Self::Xor),
        ("max", Self::Max),
        ("min", Self::Min),
        ("umax", Self::UMax),
        ("umin", Self::UMin),
        ("uinc_wrap", Self::IncrementWrap),
        ("udec_wrap", Self::DecrementWrap),
        ("usub_cond", Self::SubIfEnough),
        ("usub_sat", Self::SubSaturating),
        ("fadd", Self::FAdd),
        ("fsub", Self::FSub),
        ("fmax", Self::FMax),
        ("fmin", Self::FMin),
        ("fmaximum", Self::FMaximum),
        ("fminimum", Self::FMinimum),
    ];

    pub fn word(self) -> &'static str {
        Self::WORDS[self as usize].0
    }

    pub fn is_on_floats(self) -> bool {
        self as usize >= Self::FAdd as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Ordering {
    Unordered,
    Monotonic,
    Acquire,
    Release,
    AcquireRelease,
    Sequential,
}

impl Ordering {
    /// In the order of the enum.
    pub const WORDS: [(&str, Self); 6] = [
        ("unordered", Self::Unordered),
        ("monotonic", Self::Monotonic),
        ("acquire", Self::Acquire),
        ("release", Self::Release),
        ("acq_rel", Self::AcquireRelease),
        ("seq_cst", Self::Sequential),
    ];

    pub fn acquires(self) -> bool {
        self >= Self::Acquire && self != Self::Release
    }

    pub fn releases(self) -> bool {
        self >= Self::Release
    }

    /// The weakest that is as strong as both.
    pub(crate) fn and(self, other: Self) -> Self {
        let stronger = self.max(other);
        if stronger == Self::Release && self.min(other) == Self::Acquire { Self::AcquireRelease } else { stronger }
    }
}
