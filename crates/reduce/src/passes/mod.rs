//! The ways to make a text smaller, those that can take most first.

mod annotations;
mod flow;
mod symbols;
mod values;

pub use symbols::other_bodies;

use crate::draft::Draft;
use crate::edit::Edit;
use crate::routine::{Routine, routines};

pub struct Pass {
    pub name: &'static str,
    /// Several of its edits can be made at once.
    pub combines: bool,
    pub edits: fn(&Draft) -> Vec<Edit>,
}

fn in_each(draft: &Draft, edits: fn(&Routine) -> Vec<Edit>) -> Vec<Edit> {
    routines(draft).iter().flat_map(edits).collect()
}

pub const PASSES: &[Pass] = &[
    Pass { name: "functions", combines: true, edits: symbols::bodies },
    Pass { name: "attributes, flags and metadata", combines: true, edits: annotations::by_kind },
    Pass { name: "returns", combines: false, edits: |draft| in_each(draft, flow::early_returns) },
    Pass { name: "branches", combines: false, edits: |draft| in_each(draft, flow::branches) },
    Pass { name: "instructions", combines: true, edits: |draft| in_each(draft, values::to_parameters) },
    Pass { name: "parameters", combines: true, edits: |draft| in_each(draft, values::unused_parameters) },
    Pass { name: "returns", combines: false, edits: |draft| in_each(draft, flow::returns) },
    Pass { name: "instructions", combines: false, edits: |draft| in_each(draft, values::to_operands) },
    Pass { name: "blocks", combines: false, edits: |draft| in_each(draft, flow::joins) },
    Pass { name: "values", combines: false, edits: |draft| in_each(draft, values::to_simpler) },
    Pass { name: "operands", combines: false, edits: |draft| in_each(draft, values::operands) },
    Pass { name: "initial values", combines: true, edits: symbols::initial_values },
    Pass { name: "attributes, flags and metadata", combines: true, edits: annotations::singly },
    Pass { name: "features", combines: false, edits: annotations::features },
];

/// Each takes away what an edit has left unused.
pub const SWEEPS: [fn(&Draft) -> Edit; 2] = [|draft| in_each(draft, values::dead).concat(), symbols::unused];
