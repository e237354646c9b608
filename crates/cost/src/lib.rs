//! Estimates the cycles that assembly takes, and names what limits it. It knows no target: a family reads the text
//! into a [`Routine`] for each function, and describes its processor as a [`Model`].

mod chains;
mod code;
mod dependence;
mod flow;
mod in_order;
mod out_of_order;
mod ports;
mod report;
mod timeline;
mod words;

pub use code::*;
pub use report::*;
pub use whyasm_codegen::reasons::joined;
pub use words::{counted, cycles};

use dependence::Graph;
use flow::Path;

/// Each innermost loop of a function, or else its longest path.
pub fn estimate(name: &str, routine: Routine, model: &Model) -> FunctionCost {
    let stretch = |path: Path| {
        let operations: Vec<_> = path.operations.iter().map(|&index| &routine.operations[index]).collect();
        let graph = Graph::of(&operations, path.label.is_some(), model);
        let blank = Stretch::along(&path, &graph);
        match model.engine {
            Engine::OutOfOrder { width, window } => out_of_order::estimate(blank, &graph, width, window),
            Engine::InOrder | Engine::Packets => in_order::estimate(blank, &graph),
        }
    };
    // Many instructions make a way slow, and so do a few slow ones.
    let busiest = flow::paths(&routine, &|_| 1);
    let by_latency = || flow::paths(&routine, &|index| routine.operations[index].latency.max(1) as usize);
    let mut others = busiest.iter().any(|path| path.has_others).then(by_latency).into_iter().flatten();
    let slower = |one: Path| {
        let second = others.next().filter(|other| other.operations != one.operations).map(stretch);
        let first = stretch(one);
        second.filter(|second| second.cycles > first.cycles).unwrap_or(first)
    };
    let stretches = busiest.into_iter().map(slower).collect();
    FunctionCost {
        name: name.to_owned(),
        line: routine.line,
        model: model.title.clone(),
        stretches,
        instructions: routine.operations.iter().map(|operation| Timing::of(operation, model)).collect(),
        resources: routine.resources,
        waits: routine.waits,
        refusal: None,
    }
}
