//! What is run, and what the run starts from. That belongs to one function, and is not used for another.

use whyasm_core::{CodeView, Input, Scene, Trace};

use super::App;
use crate::answer::Subject;
use crate::focus::Focus;
use crate::protocol::{Callee, Query, Reply};

impl App {
    /// The text under Check, unless that is blank.
    pub(crate) fn other_assembly(&self) -> Option<&str> {
        self.scene.other_assembly.as_deref().filter(|text| !text.trim().is_empty())
    }

    /// Other assembly can be run for a function that whyasm refuses.
    pub(super) fn may_run_unlowered(&self) -> bool {
        let mut diagnostics = self.answer.iter().flat_map(|answer| &answer.report.diagnostics);
        self.other_assembly().is_some() && diagnostics.any(|diagnostic| diagnostic.is_error())
    }

    /// Lowered or not, where that makes a difference.
    pub(crate) fn defined_functions(&self) -> Option<&[String]> {
        self.helper
            .replies()
            .find_map(|reply| if let Reply::Functions(names) = &**reply { Some(&names[..]) } else { None })
    }

    fn lowered(&self, function: &str) -> Option<usize> {
        self.answer.as_ref()?.report.functions.iter().position(|lowered| lowered.name == function)
    }

    /// The function under Run, if whyasm has no code for it.
    pub(crate) fn unlowered(&self) -> Option<&str> {
        let defined = self.defined_functions();
        let chosen = self.focus.function.as_ref().filter(|name| defined.is_none_or(|all| all.contains(name)));
        let name = chosen.or(defined.and_then(<[_]>::first).filter(|_| self.subject().is_none()))?;
        (self.may_run_unlowered() && self.lowered(name).is_none()).then_some(name)
    }

    pub(crate) fn run_function(&self) -> Option<&str> {
        let (answer, subject) = (self.answer.as_ref()?, self.subject());
        self.unlowered().or_else(|| Some(&answer.report.functions[answer.function_of(subject?)].name))
    }

    pub(crate) fn other_assembly_to_run(&self) -> Option<&str> {
        self.other_assembly().filter(|_| self.scene.runs_other || self.unlowered().is_some())
    }

    pub(super) fn callee(&self) -> Option<Callee> {
        Some(Callee(self.run_function()?.to_owned(), self.other_assembly_to_run().map(str::to_owned)))
    }

    /// The line that defines the chosen function, or the name of one that is not lowered.
    fn signature(&self) -> Option<&str> {
        let (answer, name) = self.answer.as_ref().zip(self.run_function())?;
        let line = |index: usize| answer.places.text_around(answer.report.functions[index].span.start);
        Some(self.lowered(name).map_or(name, line))
    }

    fn is_run_of_another(&self) -> bool {
        self.run_of.as_deref().zip(self.signature()).is_some_and(|(typed_for, chosen)| typed_for != chosen)
    }

    /// What a link or a lesson brought is for the function that it opens on.
    pub(super) fn tie_run(&mut self) {
        if self.run_of.is_none() {
            self.run_of = self.signature().map(str::to_owned);
        }
    }

    /// The input, the number of steps taken, and whether the step that goes astray is shown instead.
    pub(crate) fn run(&self) -> (Input, usize, bool) {
        match self.is_run_of_another() {
            true => (Input { seed: self.scene.input.seed, ..Input::default() }, 0, false),
            false => (self.scene.input.clone(), self.scene.steps, self.scene.seeks_astray),
        }
    }

    /// The run that is in sight.
    pub(super) fn trace(&self) -> Option<&Trace> {
        self.helper
            .fresh_replies()
            .find_map(|reply| if let Reply::Trace(Ok(trace)) = &**reply { Some(&**trace) } else { None })
    }

    pub(super) fn change_run(&mut self, change: impl FnOnce(&mut Scene)) {
        (self.scene.input, self.scene.steps, self.scene.seeks_astray) = self.run();
        self.run_of = self.signature().map(str::to_owned);
        change(&mut self.scene);
    }

    pub(super) fn choose_function(&mut self, name: String) {
        match self.lowered(&name) {
            Some(index) => self.choose(Subject::Function(index), None),
            None => self.focus = Focus::on_function(name),
        }
    }

    /// Opens a counterexample at the step that goes astray.
    pub(super) fn examine(&mut self, function: String, input: Input, runs_other: bool) {
        self.choose_function(function);
        self.change_run(|scene| (scene.code, scene.runs_other) = (CodeView::Run, runs_other));
        self.start_from(input);
    }

    fn start_from(&mut self, input: Input) {
        self.change_run(|scene| (scene.input, scene.steps, scene.seeks_astray) = (input, 0, true));
    }

    pub(super) fn take_shrunk(&mut self) {
        let found = self.helper.fresh_replies().find_map(|reply| match &**reply {
            Reply::Shrunk(outcome) => Some(outcome.clone()),
            _ => None,
        });
        let failure = self.helper.failure(|query| matches!(query, Query::Shrunk(..)));
        let Some(outcome) = found.or(failure.map(|_| Err("the engine failed".to_owned()))) else { return };
        self.is_shrinking = false;
        match outcome {
            Ok(input) if input == self.run().0 => self.say("No smaller input was found.".to_owned()),
            Ok(input) => {
                self.start_from(input);
                self.stir();
            }
            Err(reason) => self.say(format!("Not shrunk: {reason}.")),
        }
    }

    /// The seed of the run in sight may be a later one than was asked for.
    pub(super) fn shrink(&mut self) {
        let Some(seed) = self.trace().map(|trace| trace.seed) else { return };
        self.change_run(|scene| scene.input.seed = seed);
        self.is_shrinking = true;
    }
}
