//! The request being worked on, and where it came from.

use std::rc::Rc;

use whyasm_core::{Example, Permalink, Request, RuleInfo};

use crate::drafts;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// Nothing is open yet: the examples come with the engine.
    #[default]
    Nowhere,
    /// An index into the catalogue's examples.
    Example(usize),
    Link(Rc<Permalink>),
    /// A draft's key.
    Draft(String),
    /// The reader's own work, which the browser would not store.
    Unsaved,
}

#[derive(Debug)]
pub enum Change {
    Text(String),
    Target(String),
    Switch {
        rule: String,
        on: bool,
        on_by_default: bool,
    },
    /// Puts the rule back as it is by default.
    Restore(String),
    /// Drops what only the command line can set, and a link has brought along.
    DropFlags,
}

#[derive(Debug, Default)]
pub struct Document {
    pub request: Rc<Request>,
    pub origin: Origin,
}

impl Document {
    pub fn example(index: usize, example: &Example) -> Self {
        let request = Request { source: example.source.clone(), target: Some(example.target.clone()), ..plain() };
        Self { request: Rc::new(request), origin: Origin::Example(index) }
    }

    pub fn link(link: Permalink) -> Self {
        let request = Request { explain: true, ..link.request.clone() };
        Self { request: Rc::new(request), origin: Origin::Link(Rc::new(link)) }
    }

    pub fn draft(key: String) -> Option<Self> {
        Some(Self { request: Rc::new(drafts::load(&key)?), origin: Origin::Draft(key) })
    }

    /// Makes the change, and keeps the result as a draft unless the text is still an example's.
    pub fn change(&mut self, change: Change) {
        let stays_example = matches!(self.origin, Origin::Example(_)) && !matches!(change, Change::Text(_));
        let changed = Request { explain: true, ..changed(Request::clone(&self.request), change) };
        if !stays_example {
            let key = if let Origin::Draft(key) = &self.origin { Some(key.as_str()) } else { None };
            self.origin = drafts::save(key, &self.request, &changed).map_or(Origin::Unsaved, Origin::Draft);
        }
        self.request = Rc::new(changed);
    }
}

pub fn is_on(rule: &RuleInfo, request: &Request) -> bool {
    !request.disabled_rules.contains(&rule.id) && (rule.on_by_default || request.enabled_rules.contains(&rule.id))
}

fn plain() -> Request {
    Request { explain: true, ..Request::default() }
}

fn changed(mut request: Request, change: Change) -> Request {
    match change {
        Change::Text(source) => request.source = source,
        Change::Target(preset) => request.target = Some(preset),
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
        Change::DropFlags => {
            let Request { source, target, disabled_rules, enabled_rules, .. } = request;
            request = Request { source, target, disabled_rules, enabled_rules, ..plain() };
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
        let flipped = switch(switch(plain(), "usual", false, true), "rare", true, false);
        assert_eq!(flipped.disabled_rules, ["usual"]);
        assert_eq!(flipped.enabled_rules, ["rare"]);
        assert_eq!(switch(switch(flipped, "usual", true, true), "rare", false, false), plain());
    }
}
