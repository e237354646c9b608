//! The processors whose timing whyasm knows, and which of them stands for a function's own.

use crate::features::{Feature, Features};
use whyasm_family::Flags;
use whyasm_ir::Function;
use whyasm_rules::{Kind, rule_value};

/// In the order of the columns of `costs.table`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    Skylake,
    Zen3,
    Piledriver,
}

pub const FAMILY: &str = "model";

rule_value!(Model, Kind::Word(FAMILY), |raw| Model::ALL[raw as usize % Model::ALL.len()], |model| model as i64);

struct Facts {
    /// As `-mcpu` spells it.
    name: &'static str,
    title: &'static str,
    /// How the names start of the processors that it stands for.
    kin: &'static str,
    /// The micro-operations that it takes in each cycle, and that it holds.
    width: u32,
    window: u32,
    /// A store, or a load that is folded into other work, counts as a micro-operation more.
    splits_accesses: bool,
}

const FACTS: [Facts; 3] = [
    Facts { name: "skylake", title: "Skylake", kin: "skylake", width: 6, window: 224, splits_accesses: true },
    Facts { name: "znver3", title: "Zen 3", kin: "znver", width: 6, window: 256, splits_accesses: false },
    Facts { name: "bdver2", title: "Piledriver", kin: "bdver", width: 4, window: 128, splits_accesses: false },
];

impl Model {
    pub const ALL: [Self; 3] = [Self::Skylake, Self::Zen3, Self::Piledriver];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|model| model.name() == name)
    }

    /// Only Piledriver has XOP and FMA4, and Skylake stands for every processor that has no nearer kin.
    pub fn of(flags: &Flags, function: Option<&Function>, features: Features) -> Self {
        let tuned = flags.own(function, "tune-cpu");
        let kin = |cpu: &str| Self::ALL.into_iter().find(|&model| cpu.starts_with(FACTS[model as usize].kin));
        let named = tuned.and_then(kin).or_else(|| kin(flags.cpu_of(function)?));
        if features.has(Feature::Fma4) { Self::Piledriver } else { named.unwrap_or(Self::Skylake) }
    }

    pub fn name(self) -> &'static str {
        FACTS[self as usize].name
    }

    pub fn title(self) -> &'static str {
        FACTS[self as usize].title
    }

    pub const fn width(self) -> u32 {
        FACTS[self as usize].width
    }

    pub const fn splits_accesses(self) -> bool {
        FACTS[self as usize].splits_accesses
    }

    pub const fn window(self) -> u32 {
        FACTS[self as usize].window
    }
}
