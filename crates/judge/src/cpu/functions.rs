//! Where the functions of an assembly text start and end, and where their jumps lead.

use super::Image;
use super::data::Content;
use super::expression::names_in;
use rustc_hash::FxHashSet;
use std::ops::Range;
use whyasm_ir::Module;

impl<'a> Image<'a> {
    pub(super) fn is_of_ir(&self, name: &str, module: &Module) -> bool {
        self.plain_names(name).any(|plain| module.symbols.iter().any(|symbol| symbol.name == plain))
    }

    /// Where the text itself says that the code from here on ends.
    fn marked_end(&self, entry: usize) -> usize {
        let marked = self.statements[entry..].iter().position(|statement| statement.text.is_empty());
        marked.map_or(self.statements.len(), |length| entry + length)
    }

    /// A function ends where the text says so, or else at a label that is another function's, or that no code names.
    pub(super) fn extent(&self, entry: usize, module: &Module) -> Range<usize> {
        let end = self.marked_end(entry);
        let is_named = |name| self.statements[entry..end].iter().any(|it| names_in(it.text).any(|used| used == name));
        let next = self
            .labels_in(entry + 1..end)
            .iter()
            .find(|&&(_, name, _)| self.is_of_ir(name, module) || !name.starts_with(['.', 'L']) && !is_named(name));
        entry..next.map_or(end, |label| label.0)
    }

    /// The statements of a function of the IR.
    pub fn function(&self, name: &str, module: &Module) -> Option<Range<usize>> {
        Some(self.extent(self.entry(name)?, module))
    }

    /// The functions of a text that comes without IR. Each starts at a label that only calls name, or at none.
    pub fn functions(&self) -> Vec<(Option<&'a str>, Range<usize>)> {
        let others = self.statements.iter().filter(|statement| !statement.text.contains("call"));
        let named: FxHashSet<_> = others.flat_map(|statement| names_in(statement.text)).collect();
        let is_entry = |label: &&(usize, &str, usize)| !label.1.starts_with(['.', 'L']) && !named.contains(label.1);
        let (mut found, mut entry) = (Vec::new(), 0);
        while entry < self.statements.len() {
            let later = self.labels_in(entry + 1..self.statements.len()).iter().find(is_entry);
            let limit = later.map_or(self.statements.len(), |label| label.0);
            let end = (entry..limit).find(|&at| self.statements[at].text.is_empty()).unwrap_or(limit);
            let name = self.labels_in(entry..entry + 1).iter().find(|label| !label.1.starts_with('.'));
            found.extend((entry < end).then(|| (name.map(|label| label.1), entry..end)));
            entry = end.max(entry + 1);
        }
        found
    }

    /// Each as the statement that follows it, its name and its line.
    pub fn labels_in(&self, statements: Range<usize>) -> &[(usize, &'a str, usize)] {
        let [first, end] = [statements.start, statements.end.max(statements.start)]
            .map(|bound| self.code_labels.partition_point(|label| label.0 < bound));
        &self.code_labels[first..end]
    }

    /// The statement that follows a label of the code.
    pub fn labelled(&self, name: &str) -> Option<usize> {
        self.statement_at(*self.labels.get(name)?)
    }

    /// Where a jump through a register may lead: by the last table of labels that these statements name.
    pub fn table_targets(&self, statements: Range<usize>) -> Vec<usize> {
        let entries = |name| {
            let first = *self.variables.get(name)?;
            let next = self.variables.values().copied().filter(|&other| other > first).min();
            let target = |piece: &super::data::Piece| match &piece.content {
                Content::Value(value) => self.labelled(value.terms.first()?.name),
                _ => None,
            };
            let pieces = self.data.pieces.get(first..next.unwrap_or(self.data.pieces.len()))?;
            Some(pieces.iter().map_while(target).collect::<Vec<_>>()).filter(|targets| !targets.is_empty())
        };
        let mut names = self.statements[statements].iter().rev().flat_map(|statement| names_in(statement.text));
        names.find_map(entries).unwrap_or_default()
    }
}
