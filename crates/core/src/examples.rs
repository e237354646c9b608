//! Input that shows something worth seeing.

use crate::{Example, Request, compile, presets};

/// Each starts with a comment that holds its flags, and has a function that is named after its rule.
fn of_rules() -> impl Iterator<Item = &'static str> {
    let folders = [
        &whyasm_codegen::RULE_EXAMPLES,
        &whyasm_x86::RULE_EXAMPLES,
        &whyasm_amdgpu::RULE_EXAMPLES,
        &whyasm_hexagon::RULE_EXAMPLES,
    ];
    let texts = folders.into_iter().flat_map(|folder| folder.files()).filter_map(|file| file.contents_utf8());
    texts.flat_map(|text| text.trim_start().trim_start_matches("; -").split("\n; -"))
}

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
    "Shorter than LLVM: saturating lanes" "sse2" "expand.signed-sat" "saturate.ll";
    "A miscompile: two sums swapped" "avx2" "call.return" "swapped-sums.ll";
    "Lanes that part and meet" "gfx900" "amdgpu.branch.divergent" "divergent.ll";
    "Multiplying by a constant" "gfx900" "amdgpu.binary" "times.ll";
    "A shader's 44 scalar registers" "gfx900" "amdgpu.abi.shader-sgpr" "shader-sgprs.ll";
    "A 64-bit add whose low half is zero" "gfx900" "amdgpu.add64.const-low-zero" "low-zero.ll";
    "Shorter than LLVM: a 64-bit quotient" "gfx900" "amdgpu.divide.wide" "quotient.ll";
    "Offsets that share an anchor" "gfx1010" "amdgpu.offset.promote" "anchors.ll";
    "Anchors in machine IR" "gfx1010" "amdgpu.offset.promote" "anchors.mir";
    "Packets and a duplex" "hexagon" "hexagon.duplex.form" "duplex.ll";
    "Duplexes in assembly" "hexagon" "hexagon.duplex.form" "duplex.s";
    "Shorter than LLVM: one packet, not four" "hexagon" "hexagon.saturate" "dsp-saturate.ll";
    "A miscompile: a count not masked" "hexagon" "call.return" "funnel.ll";
};

/// What LLVM 22 makes of two of them.
const MISCOMPILED: [(&str, &str); 2] = [
    ("swapped-sums.ll", include_str!("../showcase/swapped-sums.s")),
    ("funnel.ll", include_str!("../showcase/funnel.s")),
];

/// The page opens on the first.
pub fn examples() -> Vec<Example> {
    let example = |&(title, target, rule, file, source): &Row| Example {
        title: title.to_owned(),
        source: source.to_owned(),
        target: target.to_owned(),
        rule: rule.to_owned(),
        other_assembly: MISCOMPILED.iter().find(|row| row.0 == file).map(|row| row.1.to_owned()),
    };
    EXAMPLES.iter().map(example).collect()
}

impl Example {
    pub fn request(&self) -> Request {
        Request { source: self.source.clone(), target: Some(self.target.clone()), ..Request::default() }
    }
}

pub(crate) fn in_file(name: &str) -> Option<Request> {
    EXAMPLES.iter().zip(examples()).find(|(row, _)| row.3 == name).map(|(_, example)| example.request())
}

/// A request in which a built-in rule fires. It names a preset if one is the same as its flags.
pub fn example_of(rule: &str) -> Option<Request> {
    let name = format!("@\"{rule}\"(");
    let Some((flags, source)) = of_rules().find(|text| text.contains(&name)).and_then(|text| text.split_once('\n'))
    else {
        return examples().iter().find(|example| example.rule == rule).map(Example::request);
    };
    let (flags, source) = (format!("-{}", flags.trim_end()), format!("{}\n", source.trim()));
    let words: Vec<_> = flags.split(' ').collect();
    let values = |flag| words.windows(2).filter(move |pair| pair[0] == flag).map(|pair| pair[1].to_owned());
    let for_llc: Vec<_> = words.iter().copied().filter(|word| word.contains('=')).collect();
    let written = Request {
        source: format!("; RUN: llc {}\n{source}", for_llc.join(" ")),
        target: values("--target").next(),
        opt_level: words.contains(&"-O0").then_some(0),
        enabled_rules: values("--enable-rule").collect(),
        disabled_rules: values("--disable-rule").collect(),
        ..Request::default()
    };
    let wanted = compile(&written);
    let mut plain =
        presets().into_iter().map(|preset| Request { source: source.clone(), ..written.on_target(&preset.id) });
    let is_same = |report: crate::Report| (&report.target, &report.assembly) == (&wanted.target, &wanted.assembly);
    Some(plain.find(|request| is_same(compile(request))).unwrap_or(written))
}
