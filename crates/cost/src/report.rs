//! The estimates. Lines count from 0, in the assembly that was read.

use crate::dependence::Graph;
use crate::flow::Path;
use crate::{Model, Operation, ports};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FunctionCost {
    pub name: String,
    /// That of its label.
    pub line: u32,
    /// The processor, in words.
    pub model: String,
    /// Its innermost loops, or else its longest path.
    pub stretches: Vec<Stretch>,
    pub instructions: Vec<Timing>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resources: Option<Resources>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waits: Vec<Wait>,
    /// Why it has no estimate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refusal: Option<String>,
}

impl FunctionCost {
    pub fn refused(name: &str, reason: String) -> Self {
        Self { name: name.to_owned(), refusal: Some(reason), ..Self::default() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Timing {
    pub line: u32,
    pub text: String,
    /// Absent if the model does not know the instruction.
    pub latency: Option<u32>,
    /// The part of that in which it loads, and does not need its other operands yet.
    pub load_cycles: u32,
    pub micro_ops: u32,
    /// Each thing that it needs: "port 0 or 1".
    pub ports: Vec<String>,
}

impl Timing {
    pub(crate) fn of(operation: &Operation, model: &Model) -> Self {
        Self {
            line: operation.line,
            text: operation.text.clone(),
            latency: (operation.micro_ops > 0 || operation.omission.is_none()).then_some(operation.latency),
            load_cycles: operation.reads.iter().map(|read| read.slack.min(operation.latency)).max().unwrap_or(0),
            micro_ops: operation.micro_ops,
            ports: operation.demands.iter().map(|&demand| ports::describe(demand, model.ports)).collect(),
        }
    }
}

/// One iteration of a loop, or one way through a function that has none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stretch {
    /// That of a loop.
    pub label: Option<String>,
    pub line: u32,
    /// How many loops it is in, with its own.
    pub depth: u32,
    pub cycles: f64,
    pub limit: Limit,
    /// What limits it, in words.
    pub cause: String,
    /// The cycles that each would allow by itself.
    pub bounds: Vec<Bound>,
    /// There are other ways through, which seem no slower.
    pub has_other_paths: bool,
    /// What the figure leaves out, so that it is too low.
    pub omissions: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub packets: Option<Packets>,
    /// In the order in which they run.
    pub steps: Vec<Step>,
    pub pressure: Vec<Pressure>,
    /// The first few iterations.
    pub timeline: Vec<Run>,
}

impl Stretch {
    /// What the path alone tells.
    pub(crate) fn along(path: &Path, graph: &Graph) -> Self {
        let step = |(place, &instruction): (usize, &usize)| Step {
            instruction,
            inputs: graph.edges[place].iter().map(|edge| graph.dependence(edge)).collect(),
            is_critical: false,
        };
        let mut omissions: Vec<String> = Vec::new();
        for omission in graph.operations.iter().filter_map(|operation| operation.omission.as_ref()) {
            if omissions.len() < MAX_OMISSIONS && !omissions.contains(omission) {
                omissions.push(omission.clone());
            }
        }
        Self {
            label: path.label.clone(),
            line: path.line,
            depth: path.depth,
            has_other_paths: path.has_others,
            omissions,
            steps: path.operations.iter().enumerate().map(step).collect(),
            ..Self::default()
        }
    }

    /// Marks an edge, by its step and its place among that step's inputs, and both its ends.
    pub(crate) fn mark(&mut self, (step, input): (usize, usize)) {
        let dependence = &mut self.steps[step].inputs[input];
        dependence.is_critical = true;
        for end in [dependence.from, step] {
            self.steps[end].is_critical = true;
        }
    }
}

const MAX_OMISSIONS: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Limit {
    /// Results that wait for one another: from one iteration to the next, or from start to end.
    Chain,
    Ports,
    #[default]
    FrontEnd,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Bound {
    pub limit: Limit,
    pub cycles: f64,
    pub cause: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Packets {
    pub count: u32,
    pub bytes: u32,
    pub slots_used: u32,
    pub slots: u32,
    pub stalls: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Step {
    /// An index into the function's `instructions`.
    pub instruction: usize,
    pub inputs: Vec<Dependence>,
    /// It is on the chain that the bounds name, or at one end of a stall.
    pub is_critical: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dependence {
    /// The step that makes the value.
    pub from: usize,
    /// The register, or the place in memory.
    pub through: String,
    /// It was made in the iteration before.
    pub is_carried: bool,
    pub is_critical: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pressure {
    pub port: String,
    /// How long it is busy, if the work is spread as evenly as it can be.
    pub cycles: f64,
}

/// One instruction's time in the processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Run {
    pub iteration: u32,
    pub step: usize,
    /// The cycles at which its turn comes, at which its operands allow it to start, at which it starts, and at which
    /// its result is there.
    pub arrives: u32,
    pub ready: u32,
    pub starts: u32,
    pub ends: u32,
}

/// What a GPU gives each wave of a function, and how many waves it can then hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resources {
    pub vgprs: u32,
    pub sgprs: u32,
    /// For each work-group, and for each lane. Absent if the text does not tell.
    pub lds_bytes: Option<u64>,
    pub scratch_bytes: Option<u64>,
    /// Waves on one SIMD, and the most that it has room for.
    pub occupancy: u32,
    pub most_waves: u32,
    /// What limits that, and what would gain a wave.
    pub cause: String,
    /// The waves that each resource would allow by itself.
    pub bounds: Vec<(String, u32)>,
}

/// An instruction that waits for memory.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wait {
    /// Indices into the function's `instructions`: of the wait, and of the last access that it waits for.
    pub instruction: usize,
    pub access: usize,
    /// The instructions that stand between the two, on the shortest way.
    pub work: u32,
}
