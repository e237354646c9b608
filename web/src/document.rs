//! The request being worked on, and where it came from.

use std::collections::BTreeMap;
use std::rc::Rc;

use whyasm_core::{Feature, Permalink, Request, RuleInfo};

use crate::{address, drafts};

/// The note on an address that shows something built in.
const BUILT_IN: &str = "built-in";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// Nothing is open yet: the examples come with the engine.
    #[default]
    Nowhere,
    /// An example, a rule's example or a lesson.
    BuiltIn,
    Link(Rc<Permalink>),
    /// A draft's key.
    Draft(String),
    /// The reader's own work, which the browser would not store.
    Unsaved,
}

#[derive(Debug)]
pub enum Change {
    Text(String),
    /// The reader's own rules.
    Rules(String),
    DiscardRules,
    /// Without a preset, the text chooses.
    Target(Option<String>),
    /// An index into the report's.
    RunLine(u32),
    Switch {
        rule: String,
        on: bool,
        on_by_default: bool,
    },
    /// Puts the rule back as it is by default.
    Restore(String),
    Feature(String, bool),
    RestoreFeatures,
    Option(String, bool),
    RestoreOptions,
    OptLevel(Option<u8>),
    /// Drops what only the command line can set, and a link has brought along.
    DropFlags,
}

impl Change {
    pub fn is_typed(&self) -> bool {
        matches!(self, Self::Text(_) | Self::Rules(_))
    }
}

#[derive(Debug, Default)]
pub struct Document {
    pub request: Rc<Request>,
    pub origin: Origin,
    /// The request as it was before the changes that are not stored yet.
    stored: Option<Rc<Request>>,
    /// The features and options that the reader has switched, and that no report shows yet.
    unanswered: BTreeMap<String, bool>,
}

impl Document {
    pub fn new(request: Request, origin: Origin) -> Self {
        Self { request: Rc::new(Request { explain: true, question: None, ..request }), origin, ..Self::default() }
    }

    /// The page's own address leads back to the draft that it showed, which may be newer than the address.
    pub fn at_address(link: Permalink) -> Self {
        match address::note() {
            Some(note) if note == BUILT_IN => Some(Self::new(link.request.clone(), Origin::BuiltIn)),
            note => note.filter(|note| drafts::is_key(note)).and_then(Self::draft),
        }
        .unwrap_or_else(|| Self::new(link.request.clone(), Origin::Link(Rc::new(link))))
    }

    /// What [`Document::at_address`] needs to know.
    pub fn note(&self) -> Option<&str> {
        match &self.origin {
            Origin::BuiltIn => Some(BUILT_IN),
            Origin::Draft(key) => Some(key),
            _ => None,
        }
    }

    pub fn draft(key: String) -> Option<Self> {
        Some(Self::new(drafts::load(&key)?, Origin::Draft(key)))
    }

    /// A new draft with this text, and the same target.
    pub fn with_text(&self, source: String) -> Self {
        let mut document =
            Self::new(Request { target: self.request.target.clone(), ..Request::default() }, Origin::Nowhere);
        document.change(Change::Text(source));
        document
    }

    /// The result is due to be stored, unless nothing in it is the reader's own.
    pub fn change(&mut self, change: Change) {
        let is_borrowed = self.origin == Origin::BuiltIn && !change.is_typed();
        match &change {
            Change::Feature(name, on) | Change::Option(name, on) => _ = self.unanswered.insert(name.clone(), *on),
            Change::RestoreFeatures | Change::RestoreOptions | Change::Target(_) => self.unanswered.clear(),
            _ => {}
        }
        let changed = Request { explain: true, ..changed(Request::clone(&self.request), change) };
        let before = std::mem::replace(&mut self.request, Rc::new(changed));
        // A page that shows exercises should not crowd out the reader's drafts.
        if is_borrowed || address::is_embedded() {
            self.origin = Origin::BuiltIn;
        } else {
            self.stored.get_or_insert(before);
        }
    }

    /// Whether the box of a report's feature or option is ticked. A click counts at once, however slow the engine is.
    pub fn is_ticked(&self, feature: &Feature) -> bool {
        self.unanswered.get(&feature.name).copied().unwrap_or(feature.is_on)
    }

    /// The request as it stands has its report.
    pub fn mark_answered(&mut self) {
        self.unanswered.clear();
    }

    /// Keeps the changes so far as a draft.
    pub fn store(&mut self) {
        let Some(before) = self.stored.take() else { return };
        let key = if let Origin::Draft(key) = &self.origin { Some(key.as_str()) } else { None };
        self.origin = drafts::save(key, &before, &self.request).map_or(Origin::Unsaved, Origin::Draft);
    }
}

pub fn is_on(rule: &RuleInfo, request: &Request) -> bool {
    let is_wanted = is_on_by_default(rule, request) || request.enabled_rules.contains(&rule.id);
    is_wanted && !request.disabled_rules.contains(&rule.id)
}

pub fn is_on_by_default(rule: &RuleInfo, request: &Request) -> bool {
    rule.on_by_default && request.opt_level != Some(0)
}

fn changed(mut request: Request, change: Change) -> Request {
    match change {
        Change::Text(source) => request.source = source,
        Change::Rules(rules) => request.rules = Some(rules).filter(|rules| !rules.is_empty()),
        Change::DiscardRules => request.rules = None,
        Change::Target(target) => request = Request { target, run_line: None, ..request.on_target("") },
        Change::RunLine(index) => request = Request { run_line: Some(index), ..changed(request, Change::Target(None)) },
        Change::Switch { rule, on, on_by_default } => {
            request = changed(request, Change::Restore(rule.clone()));
            if on != on_by_default {
                if on { &mut request.enabled_rules } else { &mut request.disabled_rules }.push(rule);
            }
        }
        Change::Restore(rule) => {
            request.disabled_rules.retain(|id| *id != rule);
            request.enabled_rules.retain(|id| *id != rule);
        }
        Change::Feature(name, on) => request = request.with_feature(&name, on),
        Change::RestoreFeatures => request.features = None,
        Change::Option(name, on) => _ = request.options.insert(name, on),
        Change::RestoreOptions => request.options.clear(),
        Change::OptLevel(level) => request.opt_level = level,
        Change::DropFlags => {
            (request.triple, request.arch, request.cpu, request.run_pass) = Default::default();
            (request.language, request.verify) = Default::default();
        }
    }
    request
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_names_only_the_switches_that_are_not_at_their_default() {
        let switch = |request, rule: &str, on, on_by_default| {
            changed(request, Change::Switch { rule: rule.to_owned(), on, on_by_default })
        };
        let flipped = switch(switch(Request::default(), "usual", false, true), "rare", true, false);
        assert_eq!(flipped.disabled_rules, ["usual"]);
        assert_eq!(flipped.enabled_rules, ["rare"]);
        assert_eq!(switch(switch(flipped, "usual", true, true), "rare", false, false), Request::default());
    }
}
