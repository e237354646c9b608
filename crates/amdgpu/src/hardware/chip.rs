//! The processors, and the systems that run code on them.

use std::sync::LazyLock;
use whyasm_ir::DataLayout;

static DATA_LAYOUT: LazyLock<DataLayout> = LazyLock::new(|| {
    DataLayout::parse(concat!(
        "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256-p8:128:128-p9:192:256-i64:64-",
        "v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-A5"
    ))
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Generation {
    Gfx6,
    Gfx8,
    Gfx9,
    Gfx10,
    Gfx11,
}

/// The one processor of each generation that whyasm knows.
const PROCESSORS: [(&str, Generation); 5] = [
    ("verde", Generation::Gfx6),
    ("tonga", Generation::Gfx8),
    ("gfx900", Generation::Gfx9),
    ("gfx1010", Generation::Gfx10),
    ("gfx1100", Generation::Gfx11),
];

impl Generation {
    pub fn of_processor(name: &str) -> Option<Self> {
        PROCESSORS.iter().find(|known| known.0 == name).map(|known| known.1)
    }

    pub fn processor(self) -> &'static str {
        PROCESSORS[self as usize].0
    }

    pub fn processors() -> impl Iterator<Item = &'static str> {
        PROCESSORS.iter().map(|known| known.0)
    }
}

/// The operating system of the triple, which decides how a kernel is started and described.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Hsa,
    Pal,
    Mesa,
    Bare,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chip {
    pub generation: Generation,
    /// The lanes of a wave: 32 or 64.
    pub lanes: u32,
    pub system: System,
    /// Whether an access runs again after a page fault (XNACK). Absent if the code must be right either way.
    pub replays: Option<bool>,
    /// A work-group stays on one compute unit, rather than on a pair of them.
    pub is_cu_mode: bool,
}

impl Chip {
    /// With the generation's usual wave.
    pub fn new(generation: Generation, system: System) -> Self {
        let lanes = if generation >= Generation::Gfx10 { 32 } else { 64 };
        Self { generation, lanes, system, replays: None, is_cu_mode: false }
    }

    pub fn may_replay(self) -> bool {
        matches!(self.generation, Generation::Gfx9 | Generation::Gfx10) && self.replays != Some(false)
    }

    pub fn data_layout() -> &'static DataLayout {
        &DATA_LAYOUT
    }
}
