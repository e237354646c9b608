//! The boxes for the target's options and features. They come from the request and the family, so that a request
//! that fails leaves the way back, and a click counts at once however slow the engine is.

use whyasm_core::{Feature, Request, feature_items};

use crate::answer::Answer;
use crate::protocol::Catalogue;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Options,
    Features,
}

/// That of the chosen preset, or else the one that the text was last found to name, or else the first.
pub fn family<'a>(catalogue: &'a Catalogue, request: &Request, answer: Option<&'a Answer>) -> Option<&'a str> {
    let chosen = catalogue.presets.iter().find(|preset| Some(&preset.id) == request.target.as_ref());
    let reported = answer.map(|answer| &answer.report.family).filter(|family| !family.is_empty());
    let first = catalogue.presets.first().map(|preset| &preset.family);
    chosen.map(|preset| &preset.family).or(reported).or(first).map(String::as_str)
}

pub fn boxes(kind: Kind, catalogue: &Catalogue, request: &Request, answer: Option<&Answer>) -> Vec<Feature> {
    let family = family(catalogue, request, answer);
    let place = catalogue.presets.iter().position(|preset| Some(&preset.id) == request.target.as_ref());
    let place = place.or_else(|| catalogue.presets.iter().position(|preset| Some(&*preset.family) == family));
    let usual = place.map_or(&[][..], |place| &catalogue.switches[place][kind as usize]);
    // Only the engine knows what the text says, and what one switch implies for another.
    let answer = answer.filter(|answer| !answer.report.target.is_empty() && Some(&*answer.report.family) == family);
    let listed = answer.map_or(usual, |answer| [&answer.report.options, &answer.report.features][kind as usize]);
    let state = |listed: &Feature| {
        let name = &listed.name;
        let is_on = match (asked(kind, request, name), answer) {
            (now, Some(answer)) if now == asked(kind, &answer.request, name) => listed.is_on,
            (Some((is_on, _)), _) => is_on,
            (None, _) => usual.iter().any(|usual| usual.name == *name && usual.is_on),
        };
        Feature::new(name, &listed.title, is_on)
    };
    listed.iter().map(state).collect()
}

/// What the request says of a switch, and where among the features, as the later overrule the earlier.
fn asked(kind: Kind, request: &Request, name: &str) -> Option<(bool, usize)> {
    match kind {
        Kind::Options => request.options.get(name).map(|&is_on| (is_on, 0)),
        Kind::Features => {
            let items = feature_items(request.features.as_ref()?).enumerate();
            items.filter(|(_, item)| item.0 == name).last().map(|(place, (_, is_on))| (is_on, place))
        }
    }
}
