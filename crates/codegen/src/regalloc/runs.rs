//! The values that instructions want in consecutive registers.

use smallvec::SmallVec;
use whyasm_ir::Arrange;

use super::program::{Program, runs_in};
use super::webs::Webs;
use crate::lists::Lists;
use crate::mir::{RegOperand, VReg};

/// The webs of a run, by their roots. Any register will do for an undefined member.
pub type Run = SmallVec<[Option<VReg>; 4]>;

pub struct Runs {
    /// The longest first, since short ones often lie within them.
    pub all: Vec<Run>,
    by_root: Lists<u32>,
}

impl Runs {
    pub fn new(program: &Program, webs: &Webs) -> Self {
        let mut all: Vec<Run> = Vec::new();
        let member = |operand: &RegOperand| Some(webs.root(operand.vreg)).filter(|&root| !program.is_undefined(root));
        for step in program.steps.iter().filter(|step| step.has_runs) {
            for operands in [program.defs(step), program.uses(step)] {
                all.extend(runs_in(operands).map(|run| operands[run].iter().map(member).collect()));
            }
        }
        all.arrange_by_key(|run| std::cmp::Reverse(run.len()));
        let pairs = all.iter().zip(0..).flat_map(|(run, index)| run.iter().flatten().map(move |root| (root.0, index)));
        Self { by_root: Lists::group(program.value_count(), &pairs.collect::<Vec<_>>()), all }
    }

    /// The indices of the runs that a web is in.
    pub fn of(&self, root: VReg) -> &[u32] {
        &self.by_root[root.index()]
    }
}
