//! Input that shows something worth seeing.

use crate::families::{FAMILIES, rule_examples};
use crate::{Example, Request, compile, presets};
use whyasm_family::Showcase;

/// Each starts with a comment that holds its flags, and has a function that is named after its rule.
fn of_rules() -> impl Iterator<Item = &'static str> {
    rule_examples().flat_map(|text| text.trim_start().trim_start_matches("; -").split("\n; -"))
}

fn showcases() -> impl Iterator<Item = &'static Showcase> {
    FAMILIES.iter().flat_map(|family| family.showcases())
}

/// The page opens on the first.
pub fn examples() -> Vec<Example> {
    let example = |showcase: &Showcase| Example {
        title: showcase.title.to_owned(),
        file: showcase.file.to_owned(),
        source: showcase.source.to_owned(),
        target: showcase.target.to_owned(),
        rule: showcase.rule.to_owned(),
        other_assembly: showcase.other_assembly.map(str::to_owned),
    };
    showcases().map(example).collect()
}

impl Example {
    pub fn request(&self) -> Request {
        Request { source: self.source.clone(), target: Some(self.target.clone()), ..Request::default() }
    }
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
        registers: values("--registers").find_map(|count| count.parse().ok()),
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
