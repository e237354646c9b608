//! What a pass on machine code has beside the code. It can record decisions, but no longer make nodes.

use crate::graph::Graph;
use crate::journal::{Fired, Journal};
use crate::mir::Origin;
use crate::pipeline::Workspace;
use crate::target::{Habits, Machinery};
use crate::view::View;
use whyasm_ir::{Diagnostic, DiagnosticKind};
use whyasm_rules::{Attempt, DecisionId, PassRule};

pub struct Context<'c, 'a, T: Machinery> {
    pub target: &'a T,
    pub state: &'c mut T::State,
    pub graph: &'c mut Graph,
    pub journal: &'c mut Journal<'a>,
    pub habits: Habits,
    /// The function's number in the module, for its labels.
    pub number: usize,
    pub(crate) workspace: &'c mut Workspace,
}

impl<T: Machinery> Context<'_, '_, T> {
    pub fn view(&self) -> View<'_> {
        View { graph: self.graph, journal: self.journal, target: self.target }
    }

    /// The IR instruction behind an instruction of this origin.
    fn ir_origin(&self, origin: Origin) -> Option<u32> {
        self.view().goal_of(origin)
    }

    /// For a rule that concerns the function as a whole.
    pub fn attempt(&self, rule: &'static PassRule) -> Attempt {
        self.journal.attempt(rule, None, None)
    }

    /// For a rule that changes the instruction of this origin.
    pub fn attempt_on(&self, rule: &'static PassRule, origin: Origin) -> Attempt {
        let mut attempt = self.journal.attempt(rule, origin.node(), self.ir_origin(origin));
        attempt.amends = if let Origin::Decision(index) = origin { Some(DecisionId(index)) } else { None };
        attempt
    }

    /// For a rule that adds code for the sake of the instruction of this origin.
    pub fn attempt_for(&self, rule: &'static PassRule, origin: Origin) -> Attempt {
        self.journal.attempt(rule, None, self.ir_origin(origin))
    }

    pub fn decide(&mut self, attempt: Attempt) -> Option<Fired> {
        self.journal.decide(attempt)
    }

    /// Refuses the function as a whole.
    pub fn fail(&mut self, kind: DiagnosticKind, message: String) {
        self.fail_at(Origin::Unexplained, kind, message);
    }

    /// Refuses it for the instruction of this origin.
    pub fn fail_at(&mut self, origin: Origin, kind: DiagnosticKind, message: String) {
        self.journal.fail(Diagnostic::new(kind, message), self.ir_origin(origin));
    }
}
