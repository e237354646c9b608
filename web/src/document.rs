//! The request being worked on, and where it came from.

use std::rc::Rc;

use whyasm_core::{Permalink, Request, Scene};

use crate::address;
use crate::change::{Change, changed};
use crate::drafts::{Drafts, Extras, Version};

/// The note on an address that shows something built in. That of a draft is its key.
pub const BUILT_IN: &str = "built-in";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// Nothing is open yet: the examples come with the engine.
    #[default]
    Nowhere,
    /// An example, a rule's example or a lesson.
    BuiltIn,
    Link(Rc<Permalink>),
    Draft(Version),
}

/// What has changed since the document was stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Unstored {
    #[default]
    Nothing,
    Settings,
    Text,
}

#[derive(Debug, Default)]
pub struct Document {
    pub request: Rc<Request>,
    pub origin: Origin,
    /// Until the reader writes others.
    pub discarded_rules: Option<String>,
    /// The rules as a link brought them.
    link_rules: Option<String>,
    unstored: Unstored,
}

/// As the page asks it of the engine.
pub fn as_asked(request: Request) -> Request {
    Request { explain: true, lenient: true, brief: false, question: None, ..request.without_needless_language() }
}

impl Document {
    pub fn built_in(request: Request) -> Self {
        Self { request: Rc::new(as_asked(request)), origin: Origin::BuiltIn, ..Self::default() }
    }

    /// What an address shows, by its note and its link.
    pub fn at(note: Option<&str>, link: Option<Permalink>, drafts: &Drafts) -> Option<(Self, Scene)> {
        let link = link.map(|link| Permalink { request: as_asked(link.request), ..link });
        let scene = link.as_ref().map(|link| link.scene.clone()).unwrap_or_default();
        if let Some((mut draft, scene)) = note.and_then(|key| Self::draft(key, scene.clone(), drafts)) {
            // The address lags behind the typing, and another tab may have given the draft its own settings.
            let (source, rules) = (&draft.request.source, &draft.request.rules);
            if let Some(link) = link.filter(|link| link.request.source == *source && link.request.rules == *rules) {
                draft.request = Rc::new(link.request);
            }
            return Some((draft, scene));
        }
        let link = link?;
        let mut document = Self::built_in(link.request.clone());
        if note != Some(BUILT_IN) {
            (document.link_rules, document.origin) = (link.request.rules.clone(), Origin::Link(Rc::new(link)));
        }
        Some((document, scene))
    }

    /// What [`Document::at`] needs to know.
    pub fn note(&self) -> Option<&str> {
        match &self.origin {
            Origin::BuiltIn if !self.has_link_rules() => Some(BUILT_IN),
            Origin::Draft(version) => Some(&version.key),
            _ => None,
        }
    }

    /// The scene gets the draft's assembly.
    pub fn draft(key: &str, scene: Scene, drafts: &Drafts) -> Option<(Self, Scene)> {
        let (request, Extras { other_assembly, link_rules, .. }, version) = drafts.load(key)?;
        let document = Self { origin: Origin::Draft(version), link_rules, ..Self::built_in(request) };
        Some((document, Scene { other_assembly, ..scene }))
    }

    /// A new draft with this text, and the same target.
    pub fn with_text(&self, source: String) -> Self {
        let mut document = Self::built_in(Request { target: self.request.target.clone(), ..Request::default() });
        document.change(Change::Text(source));
        document
    }

    /// Something built in, with the same rules.
    pub fn with_rules_on(&self, request: Request) -> Self {
        let request = Request { rules: self.request.rules.clone(), ..request };
        Self { link_rules: self.link_rules.clone(), ..Self::built_in(request) }
    }

    /// Whether any rule that a link brought is still there, edited or not.
    pub fn has_link_rules(&self) -> bool {
        self.link_rules
            .as_ref()
            .zip(self.request.rules.as_ref())
            .is_some_and(|(brought, now)| share_a_rule(brought, now))
    }

    pub fn is_stored_by_this_tab(&self) -> bool {
        matches!(&self.origin, Origin::Draft(version) if version.is_this_tabs)
    }

    pub fn change(&mut self, change: Change) {
        let is_of_rules = matches!(change, Change::Rules(_) | Change::DiscardRules | Change::RestoreRules(_));
        if is_of_rules {
            self.discarded_rules = self.request.rules.clone().filter(|_| matches!(change, Change::DiscardRules));
        }
        // A draft's rules are part of its text, but to discard a link's is to type nothing.
        let is_text = change.is_typed() || is_of_rules && matches!(self.origin, Origin::Draft(_));
        self.unstored = self.unstored.max(if is_text { Unstored::Text } else { Unstored::Settings });
        self.request = Rc::new(changed(Request::clone(&self.request), change));
    }

    /// The reader has typed something that is not in the request.
    pub fn mark_typed(&mut self) {
        self.unstored = Unstored::Text;
    }

    /// Only typing starts a draft.
    pub fn store(&mut self, scene: &Scene, drafts: &mut Drafts) {
        let last = if let Origin::Draft(version) = &self.origin { Some(version) } else { None };
        match (std::mem::take(&mut self.unstored), last) {
            // A page that shows exercises should not crowd the reader's drafts.
            (Unstored::Text, _) if !address::is_embedded() => {
                let extras = Extras::new(scene.other_assembly.clone(), self.link_rules.clone());
                self.origin = Origin::Draft(drafts.save(last, &self.request, extras));
            }
            (Unstored::Settings, Some(last)) => drafts.save_settings(last, &self.request),
            _ => {}
        }
    }
}

/// By the lines that name a rule or give its result.
fn share_a_rule(one: &str, other: &str) -> bool {
    fn telling(text: &str) -> impl Iterator<Item = &str> {
        let code = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.starts_with("//"));
        code.filter(|line| line.contains("rule") || line.contains("gives"))
    }
    let known: std::collections::HashSet<_> = telling(one).collect();
    one == other || telling(other).any(|line| known.contains(line))
}

#[cfg(test)]
mod tests {
    use super::share_a_rule;

    #[test]
    fn a_links_rule_is_known_under_another_name_or_with_another_result() {
        let brought = "group select\r\n/// A rule.\r\nrule theirs\r\n  match (add a b)\r\n  gives (or a b)\r\n";
        let edited = brought.replace('\r', "");
        assert!(share_a_rule(brought, &edited.replace("theirs", "mine")));
        assert!(share_a_rule(brought, &edited.replace("or", "xor")));
        assert!(!share_a_rule(brought, &edited.replace("theirs", "mine").replace("or", "xor")));
    }
}
