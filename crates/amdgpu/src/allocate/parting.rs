//! Says what each instruction on `exec` is for: which branch or loop, and which lanes.

use crate::hardware::ops;
use crate::subtarget::Context;
use whyasm_codegen::mir::Origin;
use whyasm_ir::InstKind;
use whyasm_rules::{Attempt, NodeId};

/// Where lanes part: at a branch, or as they leave the loop at this place.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Parting {
    Branch(NodeId),
    Loop(usize),
}

/// The lanes whose bit in the last branch's mask is set, or with `true` clear. Absent for all that run.
pub(super) type Side = Option<bool>;

/// What an instruction does. The numbers are places.
#[derive(Clone, Copy)]
pub(super) enum Step {
    Save {
        end: usize,
        parting: Option<Parting>,
        adds: bool,
    },
    SaveAndNarrow {
        side: Side,
        near: usize,
        end: usize,
    },
    Narrow {
        side: Side,
        near: usize,
        far: usize,
    },
    Note {
        side: Side,
        to: usize,
    },
    Add {
        side: Side,
        to: usize,
    },
    Empty {
        to: usize,
    },
    Turn {
        place: usize,
    },
    /// The parting is absent if there are several.
    Rejoin {
        place: usize,
        parting: Option<Parting>,
    },
    Skip {
        near: usize,
        far: usize,
    },
}

struct Teller<'t, 'c, 'a> {
    cx: &'t Context<'c, 'a>,
    branch: Option<NodeId>,
}

pub(super) fn told(cx: &Context, attempt: Attempt, step: Step, branch: Option<NodeId>) -> Attempt {
    let teller = Teller { cx, branch };
    attempt.for_purpose(|| teller.purpose(step)).captioned(|| teller.caption(step))
}

impl Teller<'_, '_, '_> {
    /// The first place from this one on that is the IR's or has no single way on, and whether it is back at a loop's start.
    fn follow(&self, mut place: usize) -> (usize, bool) {
        let (shape, mut goes_back) = (&self.cx.state.divergence.shape, false);
        while let (None, &[next], false) =
            (self.cx.view().written_block_name(shape.order[place]), &shape.successors[place][..], goes_back)
        {
            (goes_back, place) = (next <= place, next);
        }
        (place, goes_back)
    }

    /// Where the lanes at a place are going.
    fn aim(&self, place: usize) -> String {
        let (view, shape, (place, goes_back)) = (self.cx.view(), &self.cx.state.divergence.shape, self.follow(place));
        let block = shape.order[place];
        let exit = view.graph.blocks[block as usize].exit;
        let test = (view.graph[exit].op == ops::BRANCH_LANES).then(|| self.condition(exit));
        let goal = view.goal_of(Origin::Node(exit.0)).filter(|_| shape.successors[place].len() > 1);
        let is_switch = goal.is_some_and(|goal| matches!(view.journal.ir.kind(goal), InstKind::Switch { .. }));
        match test.filter(|test| is_switch && test.starts_with("whether ")) {
            _ if goes_back => format!("the next round of {}", self.loop_name(place)),
            _ if view.written_block_name(block).is_some() => shape.name(block).to_owned(),
            _ if shape.successors[place].is_empty() => "the function's end".to_owned(),
            Some(test) => format!("the test {test}"),
            None if is_switch => "the switch's next test".to_owned(),
            None => "the code that follows".to_owned(),
        }
    }

    /// A loop that is not the IR's repeats one of its instructions.
    fn loop_name(&self, header: usize) -> String {
        let (view, shape) = (self.cx.view(), &self.cx.state.divergence.shape);
        let (block, exit) = (shape.order[header], view.graph.blocks[shape.order[header] as usize].exit);
        let repeated = view.noun_for(Origin::Node(exit.0)).filter(|_| view.written_block_name(block).is_none());
        repeated.unwrap_or_else(|| shape.name(block).to_owned())
    }

    fn condition(&self, branch: NodeId) -> String {
        self.cx.view().name_of(self.cx.graph[branch].operands[1])
    }

    fn lanes(&self, side: Side) -> String {
        let Some((is_clear, branch)) = side.zip(self.branch) else { return "the running lanes".to_owned() };
        let name = self.condition(branch);
        if let Some(clause) = name.strip_prefix("whether ") {
            return format!("the lanes where {}{clause}", if is_clear { "it is false that " } else { "" });
        }
        let is_first = is_clear == (self.cx.graph[branch].payload != 0);
        let test = self.cx.view().branch_condition(branch, is_first);
        format!("the lanes where {}", test.unwrap_or_else(|| format!("{name} is {}", !is_clear)))
    }

    fn parting(&self, parting: Option<Parting>) -> String {
        match parting {
            Some(Parting::Branch(branch)) => format!("at the branch on {}", self.condition(branch)),
            Some(Parting::Loop(header)) => format!("as they leave the loop of {}", self.loop_name(header)),
            None => "on the way".to_owned(),
        }
    }

    fn purpose(&self, step: Step) -> String {
        match step {
            Step::Save { end, parting, adds } => {
                let how = if adds { "added to the mask that is kept" } else { "saved" };
                let (parting, end) = (self.parting(parting), self.aim(end));
                format!(
                    "Lanes (threads) may part {parting}, so exec, the set that now runs, is {how} to turn them all back on for {end}."
                )
            }
            Step::SaveAndNarrow { side, near, end } => {
                let (lanes, near, end) = (self.lanes(side), self.aim(near), self.aim(end));
                format!(
                    "Only {lanes} may run {near}, so the rest are switched off in exec, the mask of running lanes. The old mask is saved for {end}."
                )
            }
            Step::Narrow { side, near, far } => {
                let (lanes, near, far) = (self.lanes(side), self.aim(near), self.aim(far));
                format!(
                    "Only {lanes} go on to {near}. The rest are switched off in exec, the mask of running lanes, and wait for {far}."
                )
            }
            Step::Note { side, to } => {
                let (lanes, to) = (self.lanes(side), self.aim(to));
                format!(
                    "The wave runs one way at a time, and {lanes} go to {to}, whose turn comes later, so they are noted in a mask."
                )
            }
            Step::Add { side, to } => {
                let (lanes, to) = (self.lanes(side), self.aim(to));
                format!(
                    "The wave runs one way at a time, and {lanes} go to {to}, so they join the mask of those that wait for its turn."
                )
            }
            Step::Empty { to } => {
                format!(
                    "A mask collects the lanes that wait for {}. None does yet on this path, so it starts empty.",
                    self.aim(to)
                )
            }
            Step::Turn { place } => format!(
                "It is the turn of the lanes that have waited to go to {}, so their mask becomes exec, the set of lanes that run.",
                self.aim(place)
            ),
            Step::Rejoin { place, parting } => {
                let (parting, place) = (self.parting(parting), self.aim(place));
                format!(
                    "The lanes (threads) that may part {parting} all meet again for {place}, so those that were switched off go back in exec, from the saved mask."
                )
            }
            Step::Skip { near, far } if self.follow(near).1 => {
                format!(
                    "The wave goes on to {} as long as any lane is still on in exec. Once none is, the lanes that wait for {} get their turn.",
                    self.aim(near),
                    self.aim(far)
                )
            }
            Step::Skip { near, far } => {
                format!(
                    "The code for {} is worth running only if some lane is on in exec. If none is, the wave goes straight to the lanes that wait for {}.",
                    self.aim(near),
                    self.aim(far)
                )
            }
        }
    }

    fn caption(&self, step: Step) -> String {
        match step {
            Step::Save { end, .. } => format!("save the lanes for {}", self.aim(end)),
            Step::SaveAndNarrow { near, .. }
            | Step::Narrow { near, .. }
            | Step::Skip { near, .. }
            | Step::Turn { place: near } => {
                format!("run only the lanes for {}", self.aim(near))
            }
            Step::Note { to, .. } | Step::Add { to, .. } | Step::Empty { to } => {
                format!("note the lanes for {}", self.aim(to))
            }
            Step::Rejoin { place, .. } => format!("rejoin the lanes for {}", self.aim(place)),
        }
    }
}
