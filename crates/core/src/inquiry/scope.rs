//! The code that an inquiry is about: one IR instruction, one function, or all that was lowered.

use crate::Report;
use crate::question::instruction_at;
use std::collections::HashSet;
use std::fmt;
use std::ops::Range;
use whyasm_codegen::pipeline::Definition;
use whyasm_family::definitions;
use whyasm_ir::{Module, Span};

pub(super) struct Scope<'a> {
    /// Never empty.
    pub functions: Vec<Definition<'a>>,
    /// The index of an IR instruction of the only function.
    pub origin: Option<u32>,
}

impl<'a> Scope<'a> {
    /// A byte that lies in no instruction is passed over.
    pub fn new(module: &'a Module, report: &Report, function: Option<&str>, at: Option<u32>) -> Option<Self> {
        let defined = definitions(module)
            .filter_map(|(symbol, function)| Some(Definition { symbol, function, body: function.body.as_ref()? }));
        let mut functions: Vec<_> = defined.collect();
        let held = functions.iter().find_map(|&found| Some((found, instruction_at(found.body, at?)?)));
        let name = held.map(|(found, _)| found.symbol.name.as_str()).or(function);
        let lowered: HashSet<_> = report.functions.iter().map(|function| function.name.as_str()).collect();
        functions.retain(|it| lowered.contains(&*it.symbol.name) && name.is_none_or(|name| name == it.symbol.name));
        functions.sort_by_key(|definition| definition.symbol.span);
        (!functions.is_empty()).then_some(Self { functions, origin: held.map(|(_, index)| index) })
    }

    pub fn span(&self) -> Option<Span> {
        Some(self.functions[0].body.insts[self.origin? as usize].span)
    }

    /// The indices of its functions in a report of the same text, each with those of its instructions.
    fn parts(&self, report: &Report) -> Vec<(usize, Range<u32>)> {
        let names: HashSet<_> = self.functions.iter().map(|definition| definition.symbol.name.as_str()).collect();
        let all = instruction_ranges(report).enumerate();
        all.filter(|&(index, _)| names.contains(&*report.functions[index].name)).collect()
    }

    /// The indices of the instructions that came of it.
    pub fn instructions(&self, report: &Report) -> Vec<u32> {
        let is_within = |&index: &u32| self.holds(&report.instructions[index as usize].origins);
        self.parts(report).into_iter().flat_map(|(_, range)| range).filter(is_within).collect()
    }

    /// The indices of the decisions about it. Some are repeated.
    pub fn decisions(&self, report: &Report) -> Vec<u32> {
        let of_part = |(function, range): (usize, Range<u32>)| {
            let of_lines = range.flat_map(|index| &report.instructions[index as usize].decisions);
            of_lines.chain(&report.functions[function].decisions).copied()
        };
        let is_within = |&index: &u32| self.holds(&report.decisions[index as usize].origins);
        self.parts(report).into_iter().flat_map(of_part).filter(is_within).collect()
    }

    fn holds(&self, origins: &[Span]) -> bool {
        self.span().is_none_or(|span| origins.contains(&span))
    }
}

impl fmt::Display for Scope<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&self.functions[..], self.origin) {
            (_, Some(_)) => f.write_str("the code for this line"),
            ([only], _) => write!(f, "the code of @{}", only.symbol.name),
            _ => f.write_str("the code"),
        }
    }
}

fn instruction_ranges(report: &Report) -> impl Iterator<Item = Range<u32>> {
    report.functions.iter().scan(0, |end, function| {
        *end += function.instruction_count;
        Some(*end - function.instruction_count..*end)
    })
}

/// The name of the function that has the instruction of this index.
pub(super) fn function_of(report: &Report, index: u32) -> &str {
    let found = instruction_ranges(report).zip(&report.functions).find(|(range, _)| range.contains(&index));
    found.map_or("", |(_, function)| &function.name)
}
