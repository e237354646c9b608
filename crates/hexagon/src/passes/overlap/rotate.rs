//! Moves the start of each round into the pass before. The first round's start then comes before the loop, and the last
//! round's end after it. Done again, it overlaps one more round.

use super::body::{Body, Step};
use rustc_hash::{FxHashMap, FxHashSet};
use whyasm_codegen::mir::{Function, VReg};

/// The code that a rotation leaves outside the loop.
pub struct Ends {
    pub before: Vec<Step>,
    /// What that passes to the loop's parameters, or else straight to those of the code after it.
    pub first: Vec<VReg>,
    pub params: Vec<VReg>,
    /// It defines the values that code beyond the loop knows.
    pub after: Vec<Step>,
}

#[derive(Default)]
struct Names(FxHashMap<VReg, VReg>);

impl Names {
    fn of(&self, value: VReg) -> VReg {
        *self.0.get(&value).unwrap_or(&value)
    }

    fn of_all(&self, values: &[VReg]) -> Vec<VReg> {
        values.iter().map(|&value| self.of(value)).collect()
    }

    fn given(values: &[VReg], names: &[VReg]) -> Self {
        Self(values.iter().copied().zip(names.iter().copied()).collect())
    }

    /// The same instructions, with results of their own.
    fn repeat(&mut self, function: &mut Function, steps: &[Step]) -> Vec<Step> {
        let mut steps = steps.to_vec();
        for Step { inst, .. } in &mut steps {
            inst.reg_defs().for_each(|def| _ = self.0.insert(def.vreg, function.twin(def.vreg)));
            inst.rename(|value| self.of(value));
        }
        steps
    }
}

/// Puts the instructions in the order of their times. Of two in one place, the older round's stays first.
pub fn settle(body: &mut Body) {
    body.steps.sort_by_key(|step| step.time);
    body.follow_pointers();
}

/// The body is settled, and its parameters start with the values `first`.
pub fn rotate(function: &mut Function, body: &mut Body, first: &[VReg], interval: i32) -> Ends {
    let (start, end) = body.steps.split_at(body.steps.partition_point(|step| step.time.0 < interval));
    let before_loop = &mut Names::given(&body.params, first);
    let before = before_loop.repeat(function, start);

    // What the end of a round needs is carried to it, and so is what the next start needs.
    let read =
        |steps: &[Step]| steps.iter().flat_map(|it| it.inst.reg_uses()).map(|it| it.vreg).collect::<FxHashSet<_>>();
    let (read_first, mut needed) = (read(start), read(end));
    needed.extend(&body.results);
    let mut count = usize::MAX;
    while std::mem::replace(&mut count, needed.len()) != needed.len() {
        for (param, &next) in body.params.iter().zip(&body.next) {
            needed.extend((read_first.contains(param) || needed.contains(param)).then_some(next));
        }
    }
    let made_first = start.iter().flat_map(|step| step.inst.reg_defs()).map(|def| def.vreg);
    let carried: Vec<VReg> = body.params.iter().copied().chain(made_first).filter(|it| needed.contains(it)).collect();

    let params: Vec<VReg> = carried.iter().map(|&value| function.twin(value)).collect();
    let mut this_round = Names::given(&carried, &params);
    let mut steps = this_round.repeat(function, end);
    steps.iter_mut().for_each(|step| step.time.0 -= interval);
    let mut next_round = Names::given(&body.params, &this_round.of_all(&body.next));
    steps.extend(next_round.repeat(function, start).into_iter().map(|step| Step { lead: step.lead + 1, ..step }));

    let (after, next) = (end.to_vec(), next_round.of_all(&carried));
    *body = Body { params, results: next.iter().copied().collect(), next, steps };
    settle(body);
    Ends { before, first: before_loop.of_all(&carried), params: carried, after }
}
