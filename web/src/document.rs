//! The request being worked on, and where it came from.

use std::collections::HashSet;
use std::rc::Rc;

use whyasm_core::{Permalink, Request, Scene};

use crate::address;
use crate::change::{Change, changed};
use crate::drafts::{Drafts, Extras, Version};

/// The note on an address that shows something built in. That of a draft is its version.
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
    /// Those that the reader discarded last, and whether that is still the last thing done to the rules.
    pub discarded_rules: Option<String>,
    pub has_just_discarded: bool,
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

    /// A step of a lecturer's exercise, whose rules are no more to be trusted than any link's.
    pub fn of_exercise(request: Request) -> Self {
        Self { link_rules: request.rules.clone(), ..Self::built_in(request) }
    }

    /// What an address shows, by its note and its link.
    pub fn at(note: Option<&str>, link: Option<Permalink>, drafts: &Drafts) -> Option<(Self, Scene)> {
        let scene = link.as_ref().map(|link| link.scene.clone()).unwrap_or_default();
        let noted = note.and_then(Version::of_note);
        let stored = noted.as_ref().and_then(|noted| Self::draft(&noted.key, scene, drafts));
        let is_newest = |(draft, _): &(Self, Scene)| match (&draft.origin, &noted) {
            // The address lags behind this tab's typing. Another tab's typing is not what this one showed.
            (Origin::Draft(now), Some(noted)) => {
                now.edited == noted.edited || now.is_this_tabs && now.edited > noted.edited
            }
            _ => false,
        };
        match link {
            Some(link) if !stored.as_ref().is_some_and(|stored| is_newest(stored) && !has_texts_of(stored, &link)) => {
                Some(Self::of_link(note, link, drafts))
            }
            _ => stored,
        }
    }

    /// Just what the link holds. It is the noted draft if that has the same texts, and else a version of it.
    pub fn of_link(note: Option<&str>, link: Permalink, drafts: &Drafts) -> (Self, Scene) {
        let link = Permalink { request: as_asked(link.request), ..link };
        let (scene, plain) = (link.scene.clone(), Self::built_in(link.request.clone()));
        let brought = link.request.rules.clone();
        let document = match note.and_then(Version::of_note) {
            None if note == Some(BUILT_IN) => plain,
            None => Self { link_rules: brought, origin: Origin::Link(Rc::new(link)), ..plain },
            Some(noted) => match Self::draft(&noted.key, Scene::default(), drafts) {
                Some(stored) if has_texts_of(&stored, &link) => Self { request: plain.request, ..stored.0 },
                Some((draft, _)) => {
                    let was_refused = matches!(&draft.origin, Origin::Draft(now) if now.edited < noted.edited);
                    let unstored = if was_refused { Unstored::Text } else { Unstored::Nothing };
                    Self { request: plain.request, origin: Origin::Draft(noted), unstored, ..draft }
                }
                None => Self { link_rules: brought, origin: Origin::Draft(noted), ..plain },
            },
        };
        (document, scene)
    }

    /// What [`Document::at`] needs to know.
    pub fn note(&self) -> Option<String> {
        match &self.origin {
            Origin::BuiltIn if !self.has_link_rules() => Some(BUILT_IN.to_owned()),
            Origin::Draft(version) => Some(version.note()),
            _ => None,
        }
    }

    /// The scene gets the draft's assembly, and the exercise that it answers.
    pub fn draft(key: &str, scene: Scene, drafts: &Drafts) -> Option<(Self, Scene)> {
        let (request, extras, version) = drafts.load(key)?;
        let Extras { other_assembly, link_rules, discarded_rules, exercise, lesson, .. } = extras;
        let document = Self { origin: Origin::Draft(version), link_rules, discarded_rules, ..Self::built_in(request) };
        Some((
            document,
            Scene { other_assembly, exercise: exercise.or(scene.exercise), lesson: lesson.or(scene.lesson), ..scene },
        ))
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
            self.has_just_discarded = matches!(change, Change::DiscardRules);
        }
        if matches!(change, Change::DiscardRules) {
            self.discarded_rules = self.request.rules.clone().or(self.discarded_rules.take());
        }
        self.part_with_text(&change);
        // A draft's rules are part of its text, but to discard a link's is to type nothing.
        let is_text = change.is_typed() || is_of_rules && matches!(self.origin, Origin::Draft(_));
        // The IR that clang makes gives a draft its title.
        let is_text = is_text || matches!(change, Change::Made { .. }) && self.is_stored_by_this_tab();
        self.unstored = self.unstored.max(if is_text { Unstored::Text } else { Unstored::Settings });
        let is_replaced = matches!(&change, Change::Text(source) if !source.contains("!dbg"));
        let mut request = changed(Request::clone(&self.request), change);
        // An example's C says nothing of what is pasted over its IR.
        request.program.take_if(|_| is_replaced && self.origin == Origin::BuiltIn);
        self.request = Rc::new(request);
    }

    /// Where a change gives up the C, or hands edited IR back to clang, the draft that has it stays as it is.
    fn part_with_text(&mut self, change: &Change) {
        if let (Some(old), Origin::Draft(version)) = (&self.request.program, &mut self.origin) {
            version.is_this_tabs &= match change {
                Change::Program(new) => new.as_ref().is_some_and(|new| new.is_detached || !old.is_detached),
                Change::Adopt(_) => false,
                _ => true,
            };
        }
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
                let extras = Extras::new(scene, self.link_rules.clone(), self.discarded_rules.clone());
                self.origin = Origin::Draft(drafts.save(last, &self.request, extras));
            }
            (Unstored::Settings, Some(last)) => drafts.save_settings(last, &self.request),
            _ => {}
        }
    }
}

fn has_texts_of((draft, scene): &(Document, Scene), link: &Permalink) -> bool {
    have_same_texts(&draft.request, &link.request) && scene.other_assembly == link.scene.other_assembly
}

pub fn have_same_texts(one: &Request, other: &Request) -> bool {
    let [own, others] = [one, other].map(|request| request.program.as_ref().map(|program| &program.text));
    (&one.source, &one.rules, own) == (&other.source, &other.rules, others)
}

/// By a rule's ID, or by its result.
fn share_a_rule(one: &str, other: &str) -> bool {
    fn telling(text: &str) -> impl Iterator<Item = String> {
        text.split(['\n', '\r']).filter(|line| !line.trim_start().starts_with("//")).flat_map(|line| {
            let id = line.split_whitespace().skip_while(|word| *word != "rule").nth(1).map(|id| format!("rule {id}"));
            let result = line.split_once("gives").map(|(_, result)| result.split_whitespace().collect());
            id.into_iter().chain(result)
        })
    }
    let known: HashSet<_> = telling(one).collect();
    one == other || telling(other).any(|piece| known.contains(&piece))
}

#[cfg(test)]
mod tests {
    use super::share_a_rule;

    #[test]
    fn a_links_rule_is_known_under_another_name_or_with_another_result() {
        let spread = "group select\r\n/// A rule.\r\nrule theirs\r\n  match (add a b)\r\n  gives (or a b)\r\n";
        for brought in [spread, "/// A rule.\nrule theirs match (add a b) gives (or a b)"] {
            let edited = brought.replace('\r', "");
            assert!(share_a_rule(brought, &edited.replace("theirs", "mine").replace("(or", "( or")));
            assert!(share_a_rule(brought, &edited.replace("or", "xor")));
            assert!(!share_a_rule(brought, &edited.replace("theirs", "mine").replace("or", "xor")));
        }
    }
}
