//! What a run starts from. That belongs to one function, and is not used for another.

use whyasm_core::{Input, Scene};

use super::App;

impl App {
    /// The line that defines the chosen function.
    fn signature(&self) -> Option<&str> {
        let (answer, subject) = self.answer.as_ref().zip(self.subject())?;
        Some(answer.places.text_around(answer.report.functions[answer.function_of(subject)].span.start))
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

    /// The input, and the number of steps taken.
    pub(crate) fn run(&self) -> (Input, usize) {
        match self.is_run_of_another() {
            true => (Input { seed: self.scene.input.seed, ..Input::default() }, 0),
            false => (self.scene.input.clone(), self.scene.steps),
        }
    }

    pub(super) fn change_run(&mut self, change: impl FnOnce(&mut Scene)) {
        (self.scene.input, self.scene.steps) = self.run();
        self.run_of = self.signature().map(str::to_owned);
        change(&mut self.scene);
    }

    pub(crate) fn other_assembly_to_run(&self) -> Option<&String> {
        self.scene.other_assembly.as_ref().filter(|_| self.scene.runs_other)
    }
}
