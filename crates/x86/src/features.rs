//! The instruction set extensions, what each implies, and which processors have them.

use whyasm_codegen::rewrite::Lowering;
use whyasm_rules::{Attempt, Kind, rule_value};

pub(crate) const FAMILY: &str = "feature";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Feature {
    Sse2,
    Sse3,
    Ssse3,
    Sse41,
    Sse42,
    Avx,
    Avx2,
    Fma,
    Fma4,
    Xop,
    Popcnt,
    Lzcnt,
    Bmi,
    Bmi2,
    /// None of its instructions are used, but it changes how vectors are passed.
    Avx512,
}

/// Each feature with its name in `-mattr`, its name in prose, and the feature that it builds on.
const FEATURES: [(Feature, &str, &str, Option<Feature>); 15] = {
    use Feature::*;
    [
        (Sse2, "sse2", "SSE2", None),
        (Sse3, "sse3", "SSE3", Some(Sse2)),
        (Ssse3, "ssse3", "SSSE3", Some(Sse3)),
        (Sse41, "sse4.1", "SSE4.1", Some(Ssse3)),
        (Sse42, "sse4.2", "SSE4.2", Some(Sse41)),
        (Avx, "avx", "AVX", Some(Sse42)),
        (Avx2, "avx2", "AVX2", Some(Avx)),
        (Fma, "fma", "FMA", Some(Avx)),
        (Fma4, "fma4", "FMA4", Some(Avx)),
        (Xop, "xop", "XOP", Some(Fma4)),
        (Popcnt, "popcnt", "POPCNT", None),
        (Lzcnt, "lzcnt", "LZCNT", None),
        (Bmi, "bmi", "BMI", None),
        (Bmi2, "bmi2", "BMI2", None),
        (Avx512, "avx512f", "AVX-512", Some(Avx2)),
    ]
};

/// Features that whyasm does not use, by the start of their names, with those that they imply.
const IMPLYING: [(&str, &str); 6] = [
    ("avx512", "+avx512f"),
    ("avx10", "+avx512f"),
    ("avxvnni", "+avx2"),
    ("vaes", "+avx2"),
    ("f16c", "+avx"),
    ("sse4a", "+sse3"),
];

const PROCESSORS: [(&str, &str); 10] = [
    ("generic x86-64 k8 opteron athlon64", ""),
    ("nocona k8-sse3", "+sse3"),
    ("core2 atom bonnell", "+ssse3"),
    ("penryn", "+sse4.1"),
    ("x86-64-v2 nehalem corei7 westmere silvermont slm goldmont tremont", "+sse4.2,+popcnt"),
    ("sandybridge corei7-avx ivybridge core-avx-i", "+avx,+popcnt"),
    ("bdver1", "+xop,+popcnt,+lzcnt"),
    ("bdver2 bdver3", "+xop,+fma,+popcnt,+lzcnt,+bmi"),
    (
        "x86-64-v3 haswell core-avx2 broadwell skylake alderlake znver1 znver2 znver3",
        "+avx2,+fma,+popcnt,+lzcnt,+bmi,+bmi2",
    ),
    (
        "x86-64-v4 skylake-avx512 cascadelake icelake-client icelake-server tigerlake sapphirerapids znver4 znver5",
        "+avx512f,+popcnt,+lzcnt,+bmi,+bmi2",
    ),
];

rule_value!(Feature, Kind::Word(FAMILY), |raw| FEATURES[raw as usize % FEATURES.len()].0, |feature| feature as i64);

impl Feature {
    pub fn names() -> impl Iterator<Item = &'static str> {
        FEATURES.iter().map(|row| row.1)
    }

    pub fn named(name: &str) -> Option<Self> {
        FEATURES.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    pub fn title(self) -> &'static str {
        FEATURES[self as usize].2
    }

    /// Itself and all that it builds on.
    fn closure(self) -> u64 {
        1 << self as u32 | FEATURES[self as usize].3.map_or(0, Self::closure)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Features(pub(crate) u64);

impl Default for Features {
    fn default() -> Self {
        Self(Feature::Sse2.closure())
    }
}

impl Features {
    pub(crate) fn of(cx: &Lowering) -> Self {
        Self(cx.target.features())
    }

    pub fn of_processor(name: &str) -> Option<Self> {
        let found = PROCESSORS.iter().find(|(names, _)| names.split_whitespace().any(|known| known == name))?;
        Some(Self::default().changed(found.1))
    }

    /// Applies a list such as `+avx2,-fma` in order. Features that whyasm does not use are passed over.
    pub fn changed(mut self, list: &str) -> Self {
        for item in list.split(',').map(str::trim) {
            let name = item.trim_start_matches(['+', '-']);
            match (Feature::named(if item == "-sse" { "sse2" } else { name }), item.starts_with('-')) {
                (Some(Feature::Avx512), false) => self.0 |= Feature::Avx512.closure() | Feature::Fma.closure(),
                (Some(feature), false) => self.0 |= feature.closure(),
                (Some(feature), true) => {
                    FEATURES
                        .iter()
                        .filter(|row| row.0.closure() >> feature as u32 & 1 == 1)
                        .for_each(|row| self.0 &= !(1 << row.0 as u32));
                }
                (None, false) => {
                    self = IMPLYING.iter().find(|row| name.starts_with(row.0)).map_or(self, |row| self.changed(row.1))
                }
                (None, true) => {}
            }
        }
        self
    }

    /// Whether whyasm makes use of the feature with this name.
    pub fn is_known(name: &str) -> bool {
        Feature::named(name).is_some_and(|feature| feature != Feature::Avx512)
    }

    pub(crate) fn has(self, feature: Feature) -> bool {
        self.0 >> feature as u32 & 1 == 1
    }

    /// Adds the guard that `what` needs a feature.
    pub(crate) fn require(self, attempt: Attempt, feature: Feature, what: &str) -> Attempt {
        attempt.guard(format_args!("the target has {}", feature.title()), self.has(feature), || {
            format!("{what} needs {}{}", feature.title(), if self.has(feature) { ", which is there" } else { "" })
        })
    }

    /// The name and the title of each feature that there is a choice of, and whether it is there.
    pub fn switches(self) -> impl Iterator<Item = (&'static str, &'static str, bool)> {
        let is_choice = |feature| !matches!(feature, Feature::Sse2 | Feature::Avx512);
        FEATURES.iter().filter(move |row| is_choice(row.0)).map(move |row| (row.1, row.2, self.has(row.0)))
    }

    pub fn has_sse2(self) -> bool {
        self.has(Feature::Sse2)
    }

    pub(crate) fn vector_bits(self) -> u32 {
        if self.has(Feature::Avx) { 256 } else { 128 }
    }

    /// The features that no other of them implies: `AVX2 BMI`.
    pub fn describe(self) -> String {
        let present = || FEATURES.iter().filter(|row| self.has(row.0) && row.0 != Feature::Avx512);
        let titles: Vec<_> =
            present().filter(|row| present().all(|other| other.3 != Some(row.0))).map(|row| row.2).collect();
        titles.join(" ")
    }
}
