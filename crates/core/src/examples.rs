//! Input that shows something worth seeing.

use crate::Example;

/// The title, the target, the rule, and the name and text of the file in `showcase/`.
type Row = (&'static str, &'static str, &'static str, &'static str, &'static str);

macro_rules! rows {
    ($($title:literal $target:literal $rule:literal $file:literal;)*) => {
        &[$(($title, $target, $rule, $file, include_str!(concat!("../showcase/", $file)))),*]
    };
}

const EXAMPLES: &[Row] = rows! {
    "A pair, twice" "sse4.1" "x86.build-vector.pair-splat" "pair-splat.ll";
    "Dividing without a division" "sse2" "legalise.divide.constant" "divide.ll";
    "Addresses and folded loads" "sse2" "x86.address" "sum.ll";
    "An integer wider than a register" "sse2" "halve.add" "wide.ll";
    "One shuffle, four ways" "avx2" "x86.shuffle.look-up" "shuffle.ll";
    "A value that outlives a call" "sse2" "allocate.spill" "spill.ll";
    "More values than registers" "sse2" "allocate.spill" "pressure.ll";
    "Lanes that part and meet" "gfx900" "amdgpu.branch.divergent" "divergent.ll";
    "A shader's 44 scalar registers" "gfx900" "amdgpu.abi.shader-sgpr" "shader-sgprs.ll";
    "A 64-bit add whose low half is zero" "gfx900" "amdgpu.add64.const-low-zero" "low-zero.ll";
    "Offsets that share an anchor" "gfx1010" "amdgpu.offset.promote" "anchors.ll";
    "Anchors in machine IR" "gfx1010" "amdgpu.offset.promote" "anchors.mir";
    "Packets and a duplex" "hexagon" "hexagon.duplex.form" "duplex.ll";
    "Duplexes in assembly" "hexagon" "hexagon.duplex.form" "duplex.s";
};

/// The page opens on the first.
pub fn examples() -> Vec<Example> {
    let example = |&(title, target, rule, _, source): &Row| Example {
        title: title.to_owned(),
        source: source.to_owned(),
        target: target.to_owned(),
        rule: rule.to_owned(),
    };
    EXAMPLES.iter().map(example).collect()
}
