//! The payload of an `atomic` node.

use super::Access;
use whyasm_ir::{AtomicAction, Ordering};

/// Among which threads an access is atomic, narrowest first. A GPU has the three in the middle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Thread,
    Wave,
    Group,
    Device,
    System,
}

impl Scope {
    /// In the order of the enum.
    const NAMES: [(&str, Self); 5] = [
        ("singlethread", Self::Thread),
        ("wavefront", Self::Wave),
        ("workgroup", Self::Group),
        ("agent", Self::Device),
        ("", Self::System),
    ];

    /// A wider scope is always right, so one that is unknown, or only for one address space, is widened.
    pub(crate) fn named(name: &str) -> Self {
        let name = name.trim_end_matches("-one-as");
        Self::NAMES.iter().find(|(known, _)| *known == name).map_or(Self::System, |found| found.1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Atomic {
    pub action: AtomicAction,
    pub ordering: Ordering,
    pub scope: Scope,
    pub access: Access,
    /// The size of the value in memory.
    pub bytes: u32,
    /// Something reads the value that it finds there.
    pub is_read: bool,
    /// The memory is promised not to be shared with the host across a bus.
    pub is_coarse: bool,
}

impl Atomic {
    pub(crate) fn pack(self) -> i64 {
        let fields = [self.action as i64, self.ordering as i64, self.scope as i64, self.bytes.max(1).ilog2().into()];
        let above = fields
            .into_iter()
            .fold(i64::from(self.is_read) | i64::from(self.is_coarse) << 1, |word, field| word << 5 | field);
        above << Access::BITS | self.access.pack()
    }

    pub fn unpack(payload: i64) -> Self {
        let field = |index: u32| (payload >> (Access::BITS + 5 * index) & 31) as usize;
        Self {
            action: AtomicAction::WORDS[field(3)].1,
            ordering: Ordering::WORDS[field(2)].1,
            scope: Scope::NAMES[field(1)].1,
            access: Access::unpack(payload),
            bytes: 1 << field(0),
            is_read: field(4) & 1 == 1,
            is_coarse: field(4) & 2 == 2,
        }
    }
}
