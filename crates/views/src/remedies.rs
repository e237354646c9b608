//! What would let a rule fire, or make a call of the library go away.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use whyasm_core::{Outcome, Question, Reach, Request, compile, counted, presets};

/// A change of target with which a rule fires.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Remedy {
    /// The ID of a preset.
    Target(String),
    /// A feature's name, and whether to have it.
    Feature(String, bool),
}

/// The family's presets on which a rule fires at a place, or else the features with which it does. Each is tried.
pub fn remedies(request: &Request, rule: &str, at: u32) -> Vec<Remedy> {
    let asking = Request { question: Some(Question::WhyNot { rule: rule.to_owned(), at }), ..request.clone() };
    let fires = |request: Request| {
        compile(&request).why_not.is_some_and(|answer| answer.reach == Reach::Decided(Outcome::Fired))
    };
    let here = compile(&asking);
    let relatives = presets().into_iter().filter(|preset| preset.family == here.family);
    let targets: Vec<_> = relatives
        .filter(|preset| fires(asking.on_target(&preset.id)))
        .map(|preset| Remedy::Target(preset.id))
        .collect();
    if !targets.is_empty() {
        return targets;
    }
    let mut features = here.features.into_iter().map(|feature| (feature.name, !feature.is_on));
    let found = features.find(|(name, on)| fires(asking.with_feature(name, *on)));
    found.map(|(name, on)| Remedy::Feature(name, on)).into_iter().collect()
}

/// The first feature with which the code would call the runtime library less, and what those calls are.
pub fn against_calls(request: &Request) -> Option<(Remedy, String)> {
    let plain = Request { explain: false, question: None, ..request.clone() };
    let here = compile(&plain);
    let before = runtime_calls(&here.assembly, &plain.source);
    let mut lacking = here.features.iter().filter(|feature| !feature.is_on && !before.is_empty());
    lacking.find_map(|feature| {
        let there = compile(&plain.with_feature(&feature.name, true));
        let after = runtime_calls(&there.assembly, &plain.source);
        let gone = |(name, &count): (&&str, &usize)| {
            let fewer = count.checked_sub(after.get(name).copied().unwrap_or(0)).filter(|&fewer| fewer > 0)?;
            Some(format!("{} of `{name}`", counted(fewer, "call")))
        };
        let gone: Vec<_> = before.iter().filter_map(gone).collect();
        let is_whole = there.functions.len() == here.functions.len();
        (is_whole && !gone.is_empty()).then(|| (Remedy::Feature(feature.name.clone(), true), gone.join(" and ")))
    })
}

/// How often the assembly calls each function that the IR does not name.
fn runtime_calls<'a>(assembly: &'a str, source: &str) -> BTreeMap<&'a str, usize> {
    let callee = |line: &'a str| {
        let mut words = line.split_whitespace();
        words.next().filter(|first| first.starts_with("call") || first.starts_with("jmp"))?;
        let name = words.next()?.split('@').next()?;
        name.starts_with(|first: char| first.is_ascii_lowercase() || first == '_').then_some(name)
    };
    let mut counts = BTreeMap::new();
    assembly.lines().filter_map(callee).for_each(|name| *counts.entry(name).or_default() += 1);
    let is_named = |name: &str| source.contains(&format!("@{name}("));
    counts.retain(|name, _| !is_named(name) && !name.strip_prefix('_').is_some_and(is_named));
    counts
}
