//! Refuses a function that is for another chip, or that no assembler takes, whether or not the faulty line runs.

use super::Emulator;
use crate::hardware::table::Kind;
use crate::reader::Place;
use std::ops::Range;

impl Emulator<'_> {
    fn unreadable_line(&self, mut statements: Range<usize>) -> Option<String> {
        statements.find_map(|at| Some(format!("{}: {}", self.quote(at), self.unreadable.get(&at)?)))
    }

    fn undefined_label(&self, mut statements: Range<usize>) -> Option<String> {
        statements.find_map(|at| {
            let instruction = &self.ops[at].as_ref()?.as_ref().ok()?.instruction;
            let (_, target) =
                instruction.row.sources.iter().zip(&instruction.sources).find(|it| *it.0 == Kind::Label)?;
            let Place::Name(name) = target.place else { return None };
            match self.assembly.repeated.get(name) {
                Some(line) => Some(format!("line {line} defines `{name}` a second time")),
                None => (!self.assembly.labels.contains_key(name))
                    .then(|| format!("{}: the text does not define `{name}`", self.quote(at))),
            }
        })
    }

    /// A descriptor that contradicts the masks of its own code is a fault, and not a sign of another target.
    fn other_wave(&self, name: &str, mut statements: Range<usize>) -> Option<String> {
        let is_32 = (*self.assembly.descriptors.get(name)?.get("wavefront_size32")?)? != 0;
        let has_mask = |at: usize| matches!(&self.ops[at], Some(Ok(op)) if op.instruction.has_mask());
        (is_32 != (self.chip.lanes == 32) && !statements.any(has_mask)).then(|| crate::reader::other_wave(self.chip))
    }

    pub(super) fn admit(&self, subject: &whyasm_judge::Subject) -> Result<(), String> {
        let (name, own) = (&subject.symbol.name, self.chip.generation);
        if let Some(other) = self.assembly.other_processor(own, Some(subject.function)) {
            return Err(format!(
                "this is code for {other}, and the target is {}, of another generation",
                own.processor()
            ));
        }
        let Some(entry) = self.assembly.entry(name) else { return Ok(()) };
        let statements = entry..entry + self.ops[entry..].iter().take_while(|op| op.is_some()).count();
        let fault = (self.unreadable_line(statements.clone()))
            .or_else(|| self.undefined_label(statements.clone()))
            .or_else(|| self.other_wave(name, statements));
        fault.map_or(Ok(()), Err)
    }

    /// Whether the whole text may be meant for this chip.
    pub fn is_suited(&self) -> bool {
        self.unreadable.is_empty()
    }
}
