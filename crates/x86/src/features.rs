//! The instruction set extensions, what each implies, and which processors have them.

use whyasm_codegen::target::feature_items;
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
    Aes,
    Pclmul,
    F16c,
    Cx16,
    /// None of its instructions are used, but it changes how vectors are passed.
    Avx512,
}

/// Each feature with its name in `-mattr`, its name in prose, and the feature that it builds on.
const FEATURES: [(Feature, &str, &str, Option<Feature>); 19] = {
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
        (Aes, "aes", "AES", Some(Sse2)),
        (Pclmul, "pclmul", "PCLMUL", Some(Sse2)),
        (F16c, "f16c", "F16C", Some(Avx)),
        (Cx16, "cx16", "CX16", None),
        (Avx512, "avx512f", "AVX-512", Some(Avx2)),
    ]
};

/// Features that whyasm does not use, by the start of their names, with those that they imply.
const IMPLYING: [(&str, &str); 6] = [
    ("avx512", "+avx512f"),
    ("avx10", "+avx512f"),
    ("avxvnni", "+avx2"),
    ("vaes", "+avx2,+aes"),
    ("vpclmulqdq", "+avx,+pclmul"),
    ("sse4a", "+sse3"),
];

/// Each group of processors has the features of the one that it names first, and those that follow.
const PROCESSORS: [(&str, &str, &str); 20] = [
    ("x86-64 generic k8 opteron athlon64 athlon-fx pentium4 pentium_4 pentium4m pentium-m pentium_m", "", ""),
    ("prescott yonah", "", "+sse3"),
    ("nocona k8-sse3 opteron-sse3 athlon64-sse3", "", "+sse3,+cx16"),
    ("amdfam10 barcelona", "nocona", "+popcnt,+lzcnt"),
    ("core2 atom bonnell", "nocona", "+ssse3"),
    ("btver1", "amdfam10", "+ssse3"),
    ("penryn", "core2", "+sse4.1"),
    ("x86-64-v2 nehalem corei7", "penryn", "+sse4.2,+popcnt"),
    ("westmere silvermont slm goldmont goldmont-plus tremont", "nehalem", "+pclmul"),
    ("sandybridge corei7-avx", "westmere", "+avx"),
    ("ivybridge core-avx-i", "sandybridge", "+f16c"),
    ("btver2", "ivybridge", "+aes,+lzcnt,+bmi"),
    ("bdver1", "sandybridge", "+xop,+aes,+lzcnt"),
    ("bdver2 bdver3", "bdver1", "+fma,+f16c,+bmi"),
    ("x86-64-v3", "nehalem", "+avx2,+fma,+f16c,+lzcnt,+bmi,+bmi2"),
    ("haswell core-avx2 broadwell", "x86-64-v3", "+pclmul"),
    (
        "skylake alderlake raptorlake meteorlake arrowlake arrowlake-s lunarlake pantherlake wildcatlake gracemont \
         sierraforest grandridge clearwaterforest znver1 znver2 znver3",
        "haswell",
        "+aes",
    ),
    ("bdver4", "skylake", "+xop"),
    ("x86-64-v4", "x86-64-v3", "+avx512f"),
    (
        "skylake-avx512 skx cascadelake cooperlake cannonlake icelake-client icelake-server rocketlake tigerlake \
         sapphirerapids emeraldrapids graniterapids graniterapids-d diamondrapids novalake knl knm znver4 znver5",
        "skylake",
        "+avx512f",
    ),
];

/// Those that came before SSE2, and those of them that came before `cmov` too.
const EARLY_PROCESSORS: &str = "i686 pentiumpro pentium_pro pentium2 pentium_ii pentium3 pentium3m pentium_iii \
                                pentium_iii_no_xmm_regs athlon athlon-tbird athlon-4 athlon-xp athlon-mp c3-2";
const EARLIEST_PROCESSORS: &str = "i386 i486 i586 pentium pentium-mmx pentium_mmx lakemont k6 k6-2 k6-3 geode c3 \
                                   winchip-c6 winchip2";

/// What the triple, the flags and a function's attributes decide, rather than the processor's extensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Bits32 = 48,
    PositionIndependent,
    Darwin,
    /// A stack protector's secret is in the thread's own block, rather than in a variable.
    Linux,
    /// It lies at another offset there.
    Fuchsia,
    /// It has a secret and a handler of its own.
    OpenBsd,
    IntelSyntax,
    ShowsBytes,
    LacksCmov,
    SoftFloat,
    ProbesStack,
    /// A thread-local variable is never reached by an offset from a segment.
    NoSegmentOffsets,
}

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
    pub fn of_processor(name: &str) -> Option<Self> {
        let is_among = |names: &str| names.split_whitespace().any(|known| known == name);
        if is_among(EARLY_PROCESSORS) || is_among(EARLIEST_PROCESSORS) {
            return Some(Self(0).with(Mode::LacksCmov, is_among(EARLIEST_PROCESSORS)));
        }
        let found = PROCESSORS.iter().find(|row| is_among(row.0))?;
        Some(Self::of_processor(found.1).unwrap_or_default().changed(found.2))
    }

    pub fn with(self, mode: Mode, is_on: bool) -> Self {
        Self(self.0 & !(1 << mode as u32) | u64::from(is_on) << mode as u32)
    }

    pub fn is(self, mode: Mode) -> bool {
        self.0 >> mode as u32 & 1 == 1
    }

    /// The size of a general register.
    pub(crate) fn word_bytes(self) -> u16 {
        if self.is(Mode::Bits32) { 4 } else { 8 }
    }

    /// With no addresses relative to the instruction, a register must point at the global offset table.
    pub(crate) fn has_table_register(self) -> bool {
        self.is(Mode::Bits32) && self.is(Mode::PositionIndependent)
    }

    /// Applies a list such as `+avx2,-fma` in order. Features that whyasm does not use are passed over.
    pub fn changed(mut self, list: &str) -> Self {
        for (name, is_added) in feature_items(list) {
            match (Feature::named(if name == "sse" && !is_added { "sse2" } else { name }), !is_added) {
                (None, is_off) if name == "soft-float" => self = self.with(Mode::SoftFloat, !is_off),
                (None, false) if matches!(name, "cmov" | "sse") => self = self.with(Mode::LacksCmov, false),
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
        matches!(name, "sse" | "soft-float") || Feature::named(name).is_some_and(|feature| feature != Feature::Avx512)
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

    pub fn has_avx512(self) -> bool {
        self.has(Feature::Avx512)
    }

    pub(crate) fn vector_bits(self) -> u32 {
        if self.has(Feature::Avx) { 256 } else { 128 }
    }

    /// The main features that no other of them implies: `AVX2 BMI`.
    pub fn describe(self) -> String {
        let present = || FEATURES.iter().filter(|row| self.has(row.0) && (row.0 as u32) < Feature::Aes as u32);
        let titles: Vec<_> =
            present().filter(|row| present().all(|other| other.3 != Some(row.0))).map(|row| row.2).collect();
        titles.join(" ")
    }
}
