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
pub use words::{counted, cycles, listed};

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
    FunctionCost {
        name: name.to_owned(),
        line: routine.line,
        model: model.title.clone(),
        stretches: flow::paths(&routine).into_iter().map(stretch).collect(),
        instructions: routine.operations.iter().map(|operation| Timing::of(operation, model)).collect(),
        resources: routine.resources,
        waits: routine.waits,
        refusal: None,
    }
}
