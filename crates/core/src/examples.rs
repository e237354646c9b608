//! Input that shows something worth seeing.

use crate::Example;

/// Each example's title, target, rule and text.
const EXAMPLES: &[(&str, &str, &str, &str)] = &[
    ("A pair, twice", "sse4.1", "x86.build-vector.pair-splat", include_str!("../showcase/pair-splat.ll")),
    ("Dividing without a division", "sse2", "legalise.divide.constant", include_str!("../showcase/divide.ll")),
    ("Addresses and folded loads", "sse2", "x86.address", include_str!("../showcase/sum.ll")),
    ("An integer wider than a register", "sse2", "halve.add", include_str!("../showcase/wide.ll")),
    ("One shuffle, four ways", "avx2", "x86.shuffle.look-up", include_str!("../showcase/shuffle.ll")),
    ("Lanes that part and meet", "gfx900", "amdgpu.branch.divergent", include_str!("../showcase/divergent.ll")),
    ("A shader's 44 scalar registers", "gfx900", "amdgpu.abi.shader-sgpr", include_str!("../showcase/shader-sgprs.ll")),
    (
        "A 64-bit add whose low half is zero",
        "gfx900",
        "amdgpu.add64.const-low-zero",
        include_str!("../showcase/low-zero.ll"),
    ),
    ("Offsets that share an anchor", "gfx1010", "amdgpu.offset.promote", include_str!("../showcase/anchors.ll")),
    ("Anchors in machine IR", "gfx1010", "amdgpu.offset.promote", include_str!("../showcase/anchors.mir")),
    ("Packets and a duplex", "hexagon", "hexagon.duplex.form", include_str!("../showcase/duplex.ll")),
    ("Duplexes in assembly", "hexagon", "hexagon.duplex.form", include_str!("../showcase/duplex.s")),
];

/// The page opens on the first.
pub fn examples() -> Vec<Example> {
    let example = |&(title, target, rule, source): &(&str, &str, &str, &str)| Example {
        title: title.to_owned(),
        source: source.to_owned(),
        target: target.to_owned(),
        rule: rule.to_owned(),
    };
    EXAMPLES.iter().map(example).collect()
}
