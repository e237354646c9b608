//! The functions of an assembly text, as those who estimate its cost need them.

use crate::definitions_in_order;
use std::ops::Range;
use whyasm_cost::{Label, Routine};
use whyasm_ir::{Function, Module};
use whyasm_judge::cpu::{Image, names_in};

/// What code is called that no label names.
pub const NAMELESS: &str = "code";
pub const ABSENT: &str = "it is not in the assembly";

/// A jump's table is named within so many statements before it, unless its address is kept in a register.
const MAX_TABLE_DISTANCE: usize = 2000;

pub struct Extent<'a> {
    pub name: &'a str,
    /// Absent if the text comes without IR.
    pub function: Option<&'a Function>,
    /// Empty if the text lacks it.
    pub statements: Range<usize>,
}

pub fn extents<'a>(image: &Image<'a>, module: &'a Module) -> Vec<Extent<'a>> {
    let defined = definitions_in_order(module);
    if defined.is_empty() {
        let extent =
            |(name, statements): (Option<_>, _)| Extent { name: name.unwrap_or(NAMELESS), function: None, statements };
        return image.functions().into_iter().map(extent).collect();
    }
    let extent = |(symbol, function): (&'a whyasm_ir::Symbol, _)| Extent {
        name: &symbol.name,
        function: Some(function),
        statements: image.function(&symbol.name, module).unwrap_or_default(),
    };
    defined.into_iter().map(extent).collect()
}

impl Extent<'_> {
    /// The statements of the function that a jump may lead to.
    pub fn targets(&self, image: &Image, jump: usize, is_indirect: bool) -> Vec<usize> {
        let mut targets = match is_indirect {
            true => image.table_targets(jump.saturating_sub(MAX_TABLE_DISTANCE).max(self.statements.start)..jump + 1),
            false => {
                names_in(image.statements[jump].text).last().and_then(|name| image.labelled(name)).into_iter().collect()
            }
        };
        targets.retain(|target| self.statements.contains(target));
        targets
    }

    /// Gives a routine its line and its labels, and turns its targets from statements into operations. `places` has
    /// the statement of each operation.
    pub fn link(&self, image: &Image, routine: &mut Routine, places: &[usize]) {
        let operation_at = |statement| places.partition_point(|&place| place < statement);
        let targets = routine.operations.iter_mut().flat_map(|operation| &mut operation.targets);
        targets.for_each(|target| *target = operation_at(*target));
        let labels = image.labels_in(self.statements.clone());
        let first = image.statements[self.statements.start].line;
        let own = labels.iter().find(|label| label.0 == self.statements.start && label.1.ends_with(self.name));
        routine.line = own.map_or(first, |label| label.2) as u32 - 1;
        let texts = image.statements[self.statements.clone()].iter().map(|statement| statement.text);
        let named: std::collections::HashSet<_> = texts.flat_map(names_in).collect();
        let label = |&(statement, name, line): &(usize, &str, usize)| Label {
            name: name.to_owned(),
            line: line as u32 - 1,
            operation: operation_at(statement),
        };
        let [unnamed, named] =
            [false, true].map(|is| labels.iter().filter(|it| named.contains(it.1) == is).collect::<Vec<_>>());
        routine.labels = unnamed.into_iter().chain(named).map(label).collect();
    }
}
