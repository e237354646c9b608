//! Finds a function's code, and refuses it if no assembler would take it, whether or not the faulty line runs.

use super::expression::names_in;
use super::{Image, Processor};
use crate::Subject;
use std::ops::Range;
use whyasm_ir::{InstKind, Symbol, SymbolKind};

/// Its statements.
pub(super) fn admit(processor: &impl Processor, subject: &Subject) -> Result<Range<usize>, String> {
    let image = processor.image();
    let entry = image.entry(&subject.symbol.name);
    let statements = entry.map_or(0..0, |entry| image.extent(entry, subject.module));
    let objection =
        processor.objection(subject, statements.clone()).or_else(|| image.label_fault(statements.clone(), subject));
    match objection.or_else(|| entry.and_then(|_| image.missing_table(subject))) {
        Some(objection) => Err(objection),
        None => entry.map(|_| statements).ok_or_else(|| "it is not in the assembly".to_owned()),
    }
}

fn is_local(name: &str) -> bool {
    name.starts_with(".L") || name.starts_with("LBB")
}

impl Image<'_> {
    /// The IR's contents can stand in for any variable but a table of labels.
    fn missing_table(&self, subject: &Subject) -> Option<String> {
        subject.body.insts.iter().find(|inst| matches!(inst.kind, InstKind::IndirectBr(..)))?;
        let is_missing = |symbol: &&&Symbol| {
            matches!(symbol.kind, SymbolKind::Variable { initializer: Some(_), .. })
                && !self.spellings(&symbol.name).any(|name| self.variables.contains_key(name.as_str()))
        };
        Some(format!("the text lacks `{}`, which may hold its labels", subject.mentions.iter().find(is_missing)?.name))
    }

    fn label_fault(&self, statements: Range<usize>, subject: &Subject) -> Option<String> {
        let twice = |name: &str| Some(format!("line {} defines `{name}` a second time", self.repeated.get(name)?));
        let own = self.code_labels.iter().filter(|label| !self.repeated.is_empty() && statements.contains(&label.0));
        own.filter_map(|label| twice(label.1)).next().or_else(|| {
            statements.filter(|&at| self.statements[at].obstacle().is_none()).find_map(|at| {
                names_in(self.statements[at].text).find_map(|name| {
                    let is_defined = || self.labels.contains_key(name) || self.aliases.contains_key(name);
                    let is_missing = is_local(name) && !is_defined() && !self.is_of_ir(name, subject.module);
                    let missing = || format!("at {}, the text does not define `{name}`", self.quote(at));
                    is_missing.then(missing).or_else(|| twice(name))
                })
            })
        })
    }
}
