//! What would let a rule fire.

use serde::{Deserialize, Serialize};
use whyasm_core::{Outcome, Question, Reach, Request, compile, presets};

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
