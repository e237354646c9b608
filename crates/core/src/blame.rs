//! Finds the rule of a request's own that kept a function from being lowered.

use crate::RuleFault;
use std::cell::OnceCell;
use std::ops::Range;
use whyasm_codegen::build::Input;
use whyasm_codegen::journal::Settings;
use whyasm_codegen::pipeline::{Definition, Pipeline, Refusal};
use whyasm_codegen::rewrite::Rulebook;
use whyasm_ir::Span;
use whyasm_rules::Overlaid;

/// Each costs one more lowering of the function.
const MAX_SUSPECTS: usize = 64;

pub(crate) struct Blame<'a> {
    pipeline: &'a dyn Pipeline,
    settings: Settings<'a>,
    input: Input<'a>,
    built_in: OnceCell<Rulebook>,
}

impl<'a> Blame<'a> {
    pub fn new(pipeline: &'a dyn Pipeline, settings: Settings<'a>, input: Input<'a>) -> Self {
        Self { pipeline, settings, input, built_in: OnceCell::new() }
    }

    /// If the refusal did not name the rule, it then does.
    pub fn rule_fault(&self, definition: Definition, refusal: &mut Refusal) -> Option<RuleFault> {
        let (set, message) = (&self.settings.rulebook.set, &mut refusal.fault.message);
        let place = match set.overlaid().iter().find(|own| refusal.culprits.contains(&own.rule)) {
            Some(named) => &named.result,
            None => {
                let found = self.by_trial(definition, message)?;
                *message = format!("with the rule {} as it is written, {message}", set.rule(found.rule).id);
                &found.name
            }
        };
        let &Range { start, end } = place;
        Some(RuleFault { message: message.clone(), span: Span { start: start as u32, end: end as u32 } })
    }

    /// A fault may show stages after the rule that caused it, or come of what an edited rule no longer matches. So the
    /// function is lowered without each rule in turn.
    fn by_trial(&self, definition: Definition, message: &str) -> Option<&'a Overlaid> {
        let suspects = self.settings.rulebook.set.overlaid();
        let fault = |rulebook: &Rulebook| {
            self.pipeline.first_fault(Settings { rulebook, ..self.settings }, self.input, definition)
        };
        if suspects.is_empty() || fault(self.built_in.get_or_init(|| self.without(suspects))).is_some() {
            return None;
        }
        let trials = suspects.chunks(1).take(MAX_SUSPECTS).map(|own| (&own[0], fault(&self.without(own))));
        let changes = trials.filter(|(_, left)| left.as_ref().is_none_or(|left| left.message != message));
        changes.min_by_key(|(_, left)| left.is_some()).map(|(own, _)| own)
    }

    fn without(&self, rules: &[Overlaid]) -> Rulebook {
        let mut rulebook = self.settings.rulebook.clone();
        rules.iter().for_each(|own| rulebook.set.withdraw(own));
        rulebook
    }
}
