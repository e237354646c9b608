//! What a rule decided, recorded when it decided.

use crate::picture::Picture;
use crate::{NodeId, PassRule, RuleId, Stage};
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DecisionId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    Fired,
    /// The pattern matched and a guard failed.
    Rejected,
    /// It would have fired, but is switched off.
    Off,
    /// It would have fired, but this earlier rule did.
    Outranked(RuleId),
}

impl Outcome {
    /// A rule that is off and would not have fired leaves no decision.
    pub fn of(has_passed: bool, is_on: bool) -> Option<Self> {
        match (has_passed, is_on) {
            (true, true) => Some(Self::Fired),
            (true, false) => Some(Self::Off),
            (false, true) => Some(Self::Rejected),
            (false, false) => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct GuardTrace {
    pub condition: String,
    pub passed: bool,
    pub values: Vec<(String, String)>,
}

/// What a decision adds to the reason of each instruction that comes of it. These texts may have
/// [mentions](crate::mention).
#[derive(Clone, Debug, Default)]
pub struct Words {
    /// Why the instruction is there at all. It stands in the place of what the IR would give.
    pub purpose: Option<String>,
    /// Why it has this form. It stands in the place of the rule's sentence, and is empty where there is nothing to add.
    pub remark: Option<String>,
    /// The purpose in a few words.
    pub caption: Option<String>,
    /// The remark only explains notation, and gives way to the others.
    pub is_note: bool,
    /// It undoes what earlier decisions have built for the value, so their remarks no longer hold.
    pub supersedes: bool,
    /// What a copy is for, without its registers: "for the call of @f". A pass that changes those starts from this.
    pub aim: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Decision {
    pub rule: RuleId,
    pub stage: Stage,
    pub outcome: Outcome,
    pub guards: Vec<GuardTrace>,
    /// Why it was rejected, or what a pass rule did where no node shows that.
    pub reason: String,
    /// The node that the rule looked at.
    pub subject: Option<NodeId>,
    /// The nodes below the subject that the rule took in.
    pub covered: Vec<NodeId>,
    pub result: Option<NodeId>,
    /// The index of the IR instruction that was being lowered.
    pub origin: Option<u32>,
    pub picture: Option<Rc<Picture>>,
    pub words: Option<Box<Words>>,
    /// The decision that made the instruction which this one changes, where no node did.
    pub amends: Option<DecisionId>,
}

/// A pass rule on its way to a decision. It formats nothing unless explanations were asked for.
#[must_use]
#[derive(Debug)]
pub struct Attempt {
    pub rule: &'static PassRule,
    pub subject: Option<NodeId>,
    pub passed: bool,
    pub guards: Vec<GuardTrace>,
    pub reason: String,
    pub covered: Vec<NodeId>,
    pub picture: Option<Rc<Picture>>,
    /// The index of the IR instruction that is being lowered.
    pub origin: Option<u32>,
    pub amends: Option<DecisionId>,
    words: Option<Box<Words>>,
    explain: bool,
    is_brief: bool,
}

impl Attempt {
    pub fn new(rule: &'static PassRule, subject: Option<NodeId>, explain: bool) -> Self {
        let (guards, reason, covered) = Default::default();
        Self {
            rule,
            subject,
            passed: true,
            guards,
            reason,
            covered,
            picture: None,
            origin: None,
            amends: None,
            words: None,
            explain,
            is_brief: false,
        }
    }

    pub fn at(self, origin: Option<u32>) -> Self {
        Self { origin, ..self }
    }

    pub fn into_decision(self, rule: RuleId, stage: Stage, outcome: Outcome) -> Decision {
        let Self { subject, guards, reason, covered, picture, origin, words, amends, .. } = self;
        Decision {
            rule,
            stage,
            outcome,
            guards,
            reason,
            subject,
            covered,
            result: None,
            origin,
            picture,
            words,
            amends,
        }
    }

    /// If so, it keeps its reason but no guards and no picture.
    pub fn brief(self, is_brief: bool) -> Self {
        Self { is_brief, ..self }
    }

    /// `seen` states the facts that the condition was judged on. It is the reason if the guard fails.
    pub fn guard(mut self, condition: impl std::fmt::Display, holds: bool, seen: impl FnOnce() -> String) -> Self {
        if self.explain && self.passed && self.is_brief && !holds {
            self.reason = seen();
        } else if self.explain && self.passed && !self.is_brief {
            let seen = seen();
            if !holds {
                self.reason.clone_from(&seen);
            }
            let values = vec![("here".to_owned(), seen)];
            self.guards.push(GuardTrace { condition: condition.to_string(), passed: holds, values });
        }
        self.passed &= holds;
        self
    }

    /// Says why the instruction that the rule makes or changes is there, in a sentence or two.
    pub fn for_purpose(self, text: impl FnOnce() -> String) -> Self {
        self.with_words(|words| words.purpose = Some(text()))
    }

    /// Says why it has this form, in a sentence that follows its purpose.
    pub fn remarking(self, text: impl FnOnce() -> String) -> Self {
        self.with_words(|words| words.remark = Some(text()))
    }

    /// Explains its notation, in a sentence that is left out where other remarks need the room.
    pub fn noting(self, text: impl FnOnce() -> String) -> Self {
        self.with_words(|words| (words.remark, words.is_note) = (Some(text()), true))
    }

    /// Says that it [supersedes](Words::supersedes) earlier decisions.
    pub fn superseding(self) -> Self {
        self.with_words(|words| words.supersedes = true)
    }

    /// Gives the [aim](Words::aim) of a copy.
    pub fn aiming(self, text: impl FnOnce() -> String) -> Self {
        self.with_words(|words| words.aim = Some(text()))
    }

    /// Gives its purpose in a few words, if that is not the purpose of the IR instruction that it serves.
    pub fn captioned(self, text: impl FnOnce() -> String) -> Self {
        if self.is_brief { self } else { self.with_words(|words| words.caption = Some(text())) }
    }

    #[inline]
    fn with_words(mut self, write: impl FnOnce(&mut Words)) -> Self {
        if self.explain && self.passed {
            write(self.words.get_or_insert_default());
        }
        self
    }

    /// Says what the rule does here, should it fire. That is shown with the decision, but is no part of a reason.
    pub fn saying(mut self, text: impl FnOnce() -> String) -> Self {
        if self.explain && self.passed {
            self.reason = text();
        }
        self
    }

    /// Shows the facts that the guards were judged on.
    pub fn drawing(mut self, picture: impl FnOnce() -> Picture) -> Self {
        self.picture = (self.explain && !self.is_brief).then(|| Rc::new(picture()));
        self
    }

    pub fn covering(mut self, nodes: impl IntoIterator<Item = NodeId>) -> Self {
        if self.explain {
            self.covered.extend(nodes);
        }
        self
    }
}
