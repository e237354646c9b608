//! The flags that choose a target, and what they mean beside a function's own attributes.

use crate::{definitions, fault, note};
use std::collections::BTreeMap;
use whyasm_codegen::target::feature_items;
use whyasm_ir::{Diagnostic, Function, Module};

/// `llc`'s flags for the target, from the request or from a RUN line.
#[derive(Clone, Debug, Default)]
pub struct Flags {
    /// The ID of a preset, which overrides what the text says.
    pub preset: Option<&'static str>,
    /// Whether a function's own processor is of the preset's kind, so that its own features are kept.
    pub fits: Option<fn(&str, &Function) -> bool>,
    /// They come from the text, not from the request.
    pub are_from_text: bool,
    /// The RUN line to take them from, if nothing else gives them.
    pub run_line: Option<u32>,
    pub triple: Option<String>,
    pub arch: Option<String>,
    pub cpu: Option<String>,
    pub features: Option<String>,
    pub options: BTreeMap<String, bool>,
}

impl Flags {
    pub fn option(&self, name: &str) -> Option<bool> {
        self.options.get(name).copied()
    }

    /// As in `llc`, a function's own processor wins over the flag.
    pub fn cpu_of<'a>(&'a self, function: Option<&'a Function>) -> Option<&'a str> {
        self.own(function, "target-cpu").filter(|cpu| !cpu.is_empty()).or(self.cpu.as_deref())
    }

    /// Lists of features, in the order they apply: as in `llc`, the flag's win over a function's own.
    pub fn features_of<'a>(&'a self, function: Option<&'a Function>) -> impl Iterator<Item = &'a str> {
        self.own(function, "target-features").into_iter().chain(self.features.as_deref())
    }

    /// The features that those lists name, each with whether it is added.
    pub fn feature_items<'a>(&'a self, function: Option<&'a Function>) -> impl Iterator<Item = (&'a str, bool)> {
        self.features_of(function).flat_map(feature_items)
    }

    /// The last word on a feature, if there is one.
    pub fn feature(&self, function: Option<&Function>, name: &str) -> Option<bool> {
        self.feature_items(function).filter(|item| item.0 == name).last().map(|item| item.1)
    }

    /// Whether a function's own processor and features count.
    pub fn heeds(&self, function: &Function) -> bool {
        self.preset.is_none_or(|preset| self.fits.is_some_and(|fits| fits(preset, function)))
    }

    /// An attribute about the target, if it counts.
    pub fn own<'a>(&self, function: Option<&'a Function>, attribute: &str) -> Option<&'a str> {
        function.and_then(|function| function.attribute(attribute).filter(|_| self.heeds(function)))
    }

    /// Each processor that the flags or the module's functions name.
    pub fn cpus<'a>(&'a self, module: &'a Module) -> impl Iterator<Item = &'a str> {
        self.cpu
            .as_deref()
            .into_iter()
            .chain(definitions(module).filter_map(|(_, function)| self.cpu_of(Some(function))))
    }

    /// Refuses a processor that whyasm lacks, or notes that the nearest takes its place.
    pub fn replace_processors(
        &self,
        module: &Module,
        known: &str,
        nearest: impl Fn(&str) -> Option<(String, Fit)>,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let own = definitions(module)
            .filter_map(|(symbol, function)| Some((self.cpu_of(Some(function))?, Some(symbol.span))));
        let mut first = None;
        for (cpu, span) in self.cpu.as_deref().map(|cpu| (cpu, None)).into_iter().chain(own) {
            let Some((nearest, fit)) = nearest(cpu) else { continue };
            let lack = format!("there is no back end for `{cpu}`");
            let is_asked_for = span.is_none() && !self.are_from_text;
            if fit == Fit::None || fit == Fit::Close && is_asked_for {
                return Err(Diagnostic { span, ..fault(format!("{lack}; of {known}, the nearest is {nearest}")) });
            }
            first.get_or_insert_with(|| note(format!("{lack}, so this is code for the nearest, {nearest}")));
        }
        notes.extend(first);
        Ok(())
    }

    pub fn note_unused_features(&self, is_used: impl Fn(&str) -> bool, notes: &mut Vec<Diagnostic>) {
        let unused: Vec<&str> = self.feature_items(None).map(|item| item.0).filter(|name| !is_used(name)).collect();
        if !unused.is_empty() {
            notes.push(note(format!("whyasm makes no use of these features: {}", unused.join(", "))));
        }
    }
}

/// How well the code for one processor suits another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    /// It runs there as it is.
    Whole,
    /// It will do for a processor that only the text names. One that a flag asks for is not replaced.
    Close,
    None,
}
