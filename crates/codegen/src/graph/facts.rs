//! What the IR says of a value, beyond how it is computed. Equal nodes merge, and so do their facts.

use whyasm_ir::Flags;

/// A later twin may weaken these at any time, while the result of rewriting a node is remembered and reused for that
/// twin. So rules do not read them: passes do, once every user that they decide for is in the graph.
#[derive(Clone, Copy, Debug, Default)]
pub struct Facts {
    /// Which of `nuw`, `nsw`, `inbounds` and `disjoint` every user may rely on. The value is poison where one is broken.
    pub promises: Flags,
    /// The number, from 1, of the first IR instruction that computes the value. It is 0 before any.
    pub position: u32,
}

/// In the payload of a float operation, beside its fast-math flags: `!fpmath` allows an error of 2.5 units or more.
pub const LOOSE: Flags = Flags(1 << 14);

impl Facts {
    /// The flags that are kept as promises.
    pub const PROMISES: Flags = Flags(Flags::NUW.0 | Flags::NSW.0 | Flags::INBOUNDS.0 | Flags::DISJOINT.0);

    pub(super) fn merge(&mut self, twin: Self) {
        self.promises.0 &= twin.promises.0;
        self.position = self.position.min(twin.position);
    }
}
