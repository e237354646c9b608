//! Turns the paths of single lanes into the path of the wave, with the code that moves lanes in and out of `exec`.

use super::parting::{self, Parting, Step};
use crate::hardware::code::Operands;
use crate::hardware::ops::OnMasks;
use crate::hardware::registers::{Bank, EXEC, KEPT_MASK, mask_width};
use crate::hardware::table::isa;
use crate::hardware::{code, ops};
use crate::state::flow::Successors;
use crate::state::waiting;
use crate::state::waiting::{Waiting, insert, is_direct};
use crate::subtarget::Context;
use smallvec::smallvec;
use whyasm_codegen::emit::register_operand;
use whyasm_codegen::mir::{Block, Constraint, Edge, Function, Inst, Origin, Role, VReg, VRegInfo};
use whyasm_rules::{NodeId, pass_rules};

pass_rules! {
    SAVE = required Allocate "amdgpu.exec.save" "Where lanes are about to part and will all meet again at one block, the mask of all of them is kept for that block.";
    WAIT = required Allocate "amdgpu.exec.wait" "Lanes whose next block has not had its turn yet are noted in a mask for that block.";
    NARROW = required Allocate "amdgpu.exec.narrow" "Only the lanes that go to the next block stay in exec.";
    GATHER = required Allocate "amdgpu.exec.gather" "A block starts by putting the lanes that wait for it in exec.";
    NO_TURN = required Allocate "amdgpu.exec.no-turn" "A way on which nothing is to be done gets no turn of its own: its lanes wait at the block that it leads to.";
    NO_BRANCH = required Allocate "amdgpu.exec.no-branch" "Where nothing is to be done on either way of a branch, the lanes need not part.";
    NO_REJOIN = optional Allocate "amdgpu.exec.no-rejoin" "Lanes that only wait for the end of the wave need no mask, and are not put back in exec: it ends them all.";
    SKIP = required Allocate "amdgpu.exec.skip" "When no lane is left in exec, the wave goes on to the first block at which lanes wait.";
}

/// The lanes that wait for a place.
#[derive(Clone, Copy, PartialEq)]
struct Mask {
    place: usize,
    vreg: VReg,
    /// It also holds the lanes that are still on their way, so none needs adding.
    is_whole: bool,
}

/// The wave at the end of a block that has no successor yet.
#[derive(Clone)]
struct Wave {
    block: usize,
    masks: Vec<Mask>,
    args: Vec<VReg>,
}

impl Wave {
    fn mask(&self, place: usize) -> Option<Mask> {
        self.masks.iter().copied().find(|mask| mask.place == place)
    }

    fn set(&mut self, mask: Mask) {
        self.masks.retain(|other| other.place != mask.place);
        self.masks.push(mask);
    }
}

/// Which of the running lanes: those whose bit is set, or with `true` clear. Absent for all.
type Lanes = Option<(VReg, bool)>;

struct Linear<'a, 'c, 'b> {
    cx: &'a mut Context<'c, 'b>,
    function: &'a mut Function,
    successors: Successors,
    waiting: Waiting,
    /// From this place on the wave does nothing but end, so it does not matter which lanes run.
    first_idle: usize,
    /// By place: the waves that come to gather its lanes, and those that bring their own.
    gathering: Vec<Vec<Wave>>,
    entering: Vec<Vec<Wave>>,
    /// By the place of a loop's header: its block, and the places whose masks are its last parameters.
    headers: Vec<Option<(usize, Vec<usize>)>>,
    /// The rest is kept only to explain. The last branch that lanes took on their own, or the next before a loop.
    branch: Option<NodeId>,
    /// By place: its own such branch, that of the lanes which wait for it, and where `exec` has been saved for it.
    branches: Vec<Option<NodeId>>,
    senders: Vec<Option<NodeId>>,
    partings: Vec<Vec<Parting>>,
}

pub fn linearise(cx: &mut Context, function: &mut Function) -> Result<(), String> {
    let analysis = &cx.state.divergence;
    if !analysis.masked.contains(&true) {
        return Ok(());
    }
    let places = &analysis.shape.places;
    let mut blocks = vec![Block::default(); analysis.shape.order.len()];
    for (block, &number) in std::mem::take(&mut function.blocks).into_iter().zip(&cx.graph.order) {
        blocks[places[number as usize]] = block;
    }
    let (successors, is_masked) = drop_empty_ways(cx, &mut blocks);
    let count = blocks.len();
    let waiting = Waiting::new(&successors, &is_masked);
    if waiting.is_crowded {
        cx.journal.fail(waiting::too_deep(), None);
        return Ok(());
    }
    let first_idle = find_first_idle(cx, &blocks, &waiting);
    let (gathering, entering, headers) = (vec![Vec::new(); count], vec![Vec::new(); count], vec![None; count]);
    let branch_of = |(block, &is_masked): (&Block, &bool)| block.insts.last().filter(|_| is_masked)?.origin.node();
    let branches: Vec<_> = blocks.iter().zip(&is_masked).map(branch_of).collect();
    let (branch, senders, partings) =
        (branches.iter().find_map(|&branch| branch), vec![None; count], vec![Vec::new(); count]);
    let mut linear = Linear {
        cx,
        function,
        successors,
        waiting,
        first_idle,
        gathering,
        entering,
        headers,
        branch,
        branches,
        senders,
        partings,
    };
    let block = linear.add_block();
    linear.entering[0].push(Wave { block, masks: Vec::new(), args: Vec::new() });
    blocks.into_iter().enumerate().try_for_each(|(place, block)| linear.run(place, block, is_masked[place]))
}

fn find_first_idle(cx: &mut Context, blocks: &[Block], waiting: &Waiting) -> usize {
    let (count, successors) = (blocks.len(), &cx.state.divergence.shape.successors);
    let is_idle = |&place: &usize| match &blocks[place].insts[..] {
        [] => place + 1 < count && successors[place].iter().all(|&next| next > place),
        [only] => code::op_of(only) == Some(isa::S_ENDPGM),
        _ => false,
    };
    let first = (0..count).rev().take_while(is_idle).last().unwrap_or(count);
    let reason = || {
        let shape = &cx.state.divergence.shape;
        format!("the lanes that wait for {} have nothing left to do", shape.name(shape.order[count - 1]))
    };
    let attempt = waiting.gathers[first..].contains(&true).then(|| cx.attempt(&NO_REJOIN).saying(reason));
    attempt.and_then(|attempt| cx.decide(attempt)).map_or(count, |_| first)
}

/// Gives the edges that are left, and which places still end in a branch that lanes take on their own.
fn drop_empty_ways(cx: &mut Context, blocks: &mut [Block]) -> (Successors, Vec<bool>) {
    let (mut successors, mut is_masked) =
        (cx.state.divergence.shape.successors.clone(), cx.state.divergence.masked.clone());
    let record = |cx: &mut Context, rule, branch, places: [usize; 2], ways: &str| {
        let shape = &cx.state.divergence.shape;
        let [from, to] = places.map(|place| shape.name(shape.order[place]));
        cx.decide(cx.attempt_on(rule, branch).saying(|| format!("{ways} from {from} to {to} needs an instruction")));
    };
    for place in 0..blocks.len() {
        let Some(branch) = blocks[place].insts.last().filter(|_| is_masked[place]).map(|branch| branch.origin) else {
            continue;
        };
        let mut dropped = None;
        for index in 0..2 {
            let edge = successors[place][index];
            if let [next] = successors[edge][..]
                && next > edge
                && cx.state.divergence.waiting.gathers[next]
                && blocks[edge].insts.is_empty()
            {
                if dropped.replace(next) != Some(next) {
                    record(cx, &NO_TURN, branch, [place, next], "nothing on this way");
                }
                (successors[place][index], successors[edge]) = (next, smallvec![]);
            }
        }
        if successors[place][0] == successors[place][1] {
            record(cx, &NO_BRANCH, branch, [place, successors[place][0]], "neither way");
            is_masked[place] = false;
            successors[place].pop();
            blocks[place].insts.pop();
        }
    }
    (successors, is_masked)
}

impl Linear<'_, '_, '_> {
    fn add_block(&mut self) -> usize {
        self.function.blocks.push(Block::default());
        self.function.blocks.len() - 1
    }

    /// `waiting` is the place that its lanes wait for. It is absent where `exec` is saved.
    fn new_mask(&mut self, waiting: Option<usize>) -> VReg {
        if self.cx.journal.settings.explain {
            let shape = &self.cx.state.divergence.shape;
            let name = waiting.map(|place| match self.cx.view().written_block_name(shape.order[place]) {
                Some(block) => format!("the mask of lanes that wait for %{block}"),
                None => "a mask of lanes that wait for their turn".to_owned(),
            });
            let vreg = VReg(self.function.vregs.len() as u32);
            self.cx.journal.name_register(vreg, name.unwrap_or("the saved exec mask".to_owned()));
        }
        self.function.vregs.push(VRegInfo { class: KEPT_MASK, ..Bank::Mask.class(self.cx.target.chip) });
        self.function.holders.push(self.branch.unwrap_or(NodeId(0)));
        VReg(self.function.vregs.len() as u32 - 1)
    }

    fn exec(&self, role: Role) -> Operands {
        code::units(EXEC, mask_width(self.cx.target.chip), role)
    }

    fn origin(&mut self, step: Step) -> Origin {
        let (rule, own) = match step {
            Step::Save { .. } | Step::SaveAndNarrow { .. } => (&SAVE, self.branch),
            Step::Narrow { .. } => (&NARROW, self.branch),
            Step::Note { .. } | Step::Add { .. } => (&WAIT, self.branch),
            Step::Empty { to } => (&WAIT, self.senders[to].or(self.branch)),
            Step::Turn { place } | Step::Rejoin { place, .. } => (&GATHER, self.senders[place].or(self.branch)),
            Step::Skip { .. } => (&SKIP, self.branch),
        };
        let branch = own.map_or(Origin::Unexplained, |branch| Origin::Node(branch.0));
        let attempt = match step {
            Step::SaveAndNarrow { .. } | Step::Narrow { .. } | Step::Note { side: Some(_), .. } => {
                self.cx.attempt_on(rule, branch)
            }
            _ => self.cx.attempt_for(rule, branch),
        };
        self.cx
            .decide(parting::told(self.cx, attempt, step, self.branch))
            .map_or(Origin::Node(0), |fired| fired.origin())
    }

    fn push(&mut self, wave: &Wave, step: Step, operation: OnMasks, fields: impl AsRef<[Operands]>) {
        let inst = code::instruction(ops::for_masks(operation, self.cx.target.chip), fields, self.origin(step));
        self.function.blocks[wave.block].insts.push(inst);
    }

    /// Appends an instruction that makes a new mask.
    fn compute(
        &mut self,
        wave: &Wave,
        step: Step,
        operation: OnMasks,
        sources: impl IntoIterator<Item = Operands>,
    ) -> VReg {
        let result = self.new_mask(match step {
            Step::Note { to, .. } | Step::Add { to, .. } | Step::Empty { to } => Some(to),
            _ => None,
        });
        self.push(wave, step, operation, [value(result, Role::Def), sources.into_iter().flatten().collect()]);
        result
    }

    fn mask_or_none(&mut self, wave: &Wave, place: usize) -> VReg {
        wave.mask(place).map_or_else(
            || self.compute(wave, Step::Empty { to: place }, OnMasks::Move, [code::number(0)]),
            |mask| mask.vreg,
        )
    }

    fn link(&mut self, wave: &Wave, to: usize, masked_places: &[usize]) {
        let mut args = wave.args.clone();
        args.extend(masked_places.iter().map(|&place| self.mask_or_none(wave, place)));
        self.function.blocks[wave.block].successors.push(Edge { block: to as u32, args });
    }

    /// Brings waves together. `waiting` names the masks that must live on.
    fn join(
        &mut self,
        place: usize,
        mut waves: Vec<Wave>,
        waiting: &[usize],
        mut params: Vec<VReg>,
        is_header: bool,
    ) -> Wave {
        let is_whole = |at: usize| waves.iter().all(|wave| wave.mask(at).is_some_and(|mask| mask.is_whole));
        let mut kept: Vec<(usize, bool)> =
            waiting.iter().filter(|&&at| at < self.first_idle).map(|&at| (at, is_whole(at))).collect();
        let saved = waves[0].masks.iter().filter(|mask| mask.place > place && !waiting.contains(&mask.place));
        kept.extend(saved.filter(|mask| is_whole(mask.place)).map(|mask| (mask.place, true)));
        if waves.len() == 1 && params.is_empty() && !is_header {
            let mut only = waves.remove(0);
            only.masks.retain(|mask| kept.iter().any(|&(at, _)| at == mask.place));
            return only;
        }
        let mut joined = Wave { block: self.add_block(), masks: Vec::new(), args: Vec::new() };
        let mut passed = Vec::new();
        for (at, is_whole) in kept {
            let first = waves[0].mask(at);
            if waves.iter().all(|wave| wave.mask(at) == first) && (is_whole || !is_header) {
                joined.masks.extend(first);
            } else {
                let vreg = self.new_mask(Some(at).filter(|_| !is_whole));
                params.push(vreg);
                passed.push(at);
                joined.masks.push(Mask { place: at, vreg, is_whole });
            }
        }
        self.function.blocks[joined.block].params = params;
        waves.iter().for_each(|wave| self.link(wave, joined.block, &passed));
        if is_header {
            self.headers[place] = Some((joined.block, passed));
        }
        joined
    }

    /// Ends the wave's block with a branch, and gives the wave on each way.
    fn fork(&mut self, wave: &Wave, branch: Inst) -> [Wave; 2] {
        let ways = [(); 2].map(|()| Wave { block: self.add_block(), ..wave.clone() });
        let block = &mut self.function.blocks[wave.block];
        block.insts.push(branch);
        block.successors = ways.iter().map(|way| Edge { block: way.block as u32, args: Vec::new() }).collect();
        ways
    }

    fn skip_if_empty(&mut self, wave: &Wave, near: usize, to: usize) -> Wave {
        let branch = code::instruction(isa::S_CBRANCH_EXECZ, [], self.origin(Step::Skip { near, far: to }));
        let [skipping, running] = self.fork(wave, branch);
        self.gathering[to].push(skipping);
        running
    }

    fn gather(&mut self, place: usize, waves: Vec<Wave>) {
        let mut waiting = self.waiting.during[place].clone();
        let next = waiting.first().copied();
        insert(&mut waiting, place);
        let mut wave = self.join(place, waves, &waiting, Vec::new(), false);
        if place >= self.first_idle {
            return self.entering[place].push(wave);
        }
        let (mask, is_whole) = (self.mask_or_none(&wave, place), wave.mask(place).is_some_and(|mask| mask.is_whole));
        if is_whole {
            let parting = if let [only] = self.partings[place][..] { Some(only) } else { None };
            self.push(
                &wave,
                Step::Rejoin { place, parting },
                OnMasks::Or,
                [self.exec(Role::Def), self.exec(Role::Use), value(mask, Role::Use)],
            );
        } else {
            self.push(&wave, Step::Turn { place }, OnMasks::Move, [self.exec(Role::Def), value(mask, Role::Use)]);
        }
        if let Some(next) = next.filter(|_| !is_whole) {
            wave = self.skip_if_empty(&wave, place, next);
        }
        self.entering[place].push(wave);
    }

    fn run(&mut self, place: usize, mut block: Block, is_masked: bool) -> Result<(), String> {
        let gathering = std::mem::take(&mut self.gathering[place]);
        if !gathering.is_empty() {
            self.gather(place, gathering);
        }
        let (waves, waiting) = (std::mem::take(&mut self.entering[place]), self.waiting.during[place].clone());
        if waves.is_empty() {
            return Ok(());
        }
        let is_header = self.latch_of(place).is_some();
        let mut wave = self.join(place, waves, &waiting, block.params, is_header);
        let successors = self.successors[place].clone();
        let branch = if successors.len() == 2 { block.insts.pop() } else { None };
        let own = &mut self.function.blocks[wave.block];
        own.source = own.source.or(block.source);
        if own.insts.is_empty() {
            own.insts = block.insts;
        } else {
            own.insts.append(&mut block.insts);
        }
        match (&successors[..], branch) {
            (&[to], _) => {
                wave.args = if block.successors.len() == 1 { block.successors.remove(0).args } else { Vec::new() };
                self.send(place, wave, to)
            }
            (&[taken, other], Some(branch)) if is_masked => {
                let mask = branch.reg_uses().next().ok_or("a branch has no condition")?.vreg;
                let is_inverted = branch.detail[0] != 0;
                self.branch = branch.origin.node();
                self.part(place, wave, (taken.min(other), taken.max(other)), (mask, is_inverted == (taken < other)));
                Ok(())
            }
            (_, Some(branch)) => {
                self.fork(&wave, branch).into_iter().zip(successors).try_for_each(|(way, to)| self.send(place, way, to))
            }
            _ => Ok(()),
        }
    }

    fn latch_of(&self, header: usize) -> Option<usize> {
        self.cx.state.divergence.latches[header]
    }

    /// All running lanes go to `to`.
    fn send(&mut self, from: usize, mut wave: Wave, to: usize) -> Result<(), String> {
        let waiting = self.waiting.during[from].clone();
        if let Some((header, masked_places)) = self.headers[to].clone() {
            self.link(&wave, header, &masked_places);
        } else if is_direct(&waiting, to) {
            if let Some(latch) = self.latch_of(to).filter(|_| self.waiting.is_left_unevenly(to))
                && let Some(end) = self.meeting_place(&wave, &waiting, to, latch, to)
            {
                self.branch = self.branches[to..=latch].iter().find_map(|&branch| branch).or(self.branch);
                self.save(&mut wave, end, Some(Parting::Loop(to)));
            }
            self.entering[to].push(wave);
        } else if wave.args.is_empty() {
            self.wait(&mut wave, to, None);
            self.gathering[waiting[0]].push(wave);
        } else {
            return Err("a scalar value is passed by lanes that must wait".into());
        }
        Ok(())
    }

    /// Lanes go different ways: those that `stay` names to the nearer place, and the others to the farther.
    fn part(&mut self, from: usize, mut wave: Wave, (near, far): (usize, usize), stay: (VReg, bool)) {
        let mut waiting = self.waiting.during[from].clone();
        let end = self.meeting_place(&wave, &waiting, from, from, from + 1);
        insert(&mut waiting, far);
        let ((mask, is_inverted), parting) = (stay, self.branch.map(Parting::Branch));
        if end == Some(far) && wave.mask(far).is_none() && is_direct(&waiting, near) {
            let operation = if is_inverted { OnMasks::SaveAndNot } else { OnMasks::SaveAnd };
            self.note_parting(far, parting);
            let vreg = self.compute(
                &wave,
                Step::SaveAndNarrow { side: Some(is_inverted), near, end: far },
                operation,
                [value(mask, Role::Use)],
            );
            wave.set(Mask { place: far, vreg, is_whole: true });
        } else {
            end.into_iter().for_each(|end| self.save(&mut wave, end, parting));
            self.wait(&mut wave, far, Some((mask, !is_inverted)));
            if !is_direct(&waiting, near) {
                self.wait(&mut wave, near, Some(stay));
                return self.gathering[waiting[0]].push(wave);
            }
            let operation = if is_inverted { OnMasks::AndNot } else { OnMasks::And };
            self.push(
                &wave,
                Step::Narrow { side: Some(is_inverted), near, far },
                operation,
                [self.exec(Role::Def), self.exec(Role::Use), value(mask, Role::Use)],
            );
        }
        let running = self.skip_if_empty(&wave, near, waiting[0]);
        self.entering[near].push(running);
    }

    /// The first place after `last` that all lanes from `first` on come to, if it is worth saving `exec` for. There is
    /// none if some may go back to before `earliest`.
    fn meeting_place(
        &self,
        wave: &Wave,
        waiting: &[usize],
        first: usize,
        last: usize,
        earliest: usize,
    ) -> Option<usize> {
        let is_saved = |place| place >= self.first_idle || wave.mask(place).is_some_and(|mask| mask.is_whole);
        let mut reach = 0;
        for (place, successors) in self.successors.iter().enumerate().skip(first) {
            if place > last && place == reach {
                return (self.waiting.gathers[place] && !is_saved(place)).then_some(place);
            }
            // The search could only end where lanes wait already, so a long chain need not be walked to its end.
            if waiting.first() == Some(&reach) && is_saved(reach) {
                return None;
            }
            if successors.iter().any(|&to| to < earliest) || waiting.contains(&place) {
                return None;
            }
            reach = successors.iter().copied().fold(reach, usize::max);
        }
        None
    }

    fn note_parting(&mut self, end: usize, parting: Option<Parting>) {
        self.senders[end] = self.branch;
        self.partings[end].extend(parting.filter(|_| self.cx.journal.settings.explain));
    }

    fn save(&mut self, wave: &mut Wave, place: usize, parting: Option<Parting>) {
        self.note_parting(place, parting);
        let step = Step::Save { end: place, parting, adds: wave.mask(place).is_some() };
        let vreg = match wave.mask(place) {
            Some(earlier) => {
                self.compute(wave, step, OnMasks::Or, [value(earlier.vreg, Role::Use), self.exec(Role::Use)])
            }
            None => self.compute(wave, step, OnMasks::Move, [self.exec(Role::Use)]),
        };
        wave.set(Mask { place, vreg, is_whole: true });
    }

    fn wait(&mut self, wave: &mut Wave, place: usize, lanes: Lanes) {
        let earlier = wave.mask(place);
        if place >= self.first_idle || earlier.is_some_and(|mask| mask.is_whole) {
            return;
        }
        self.senders[place] = self.branch;
        let side = lanes.map(|(_, is_inverted)| is_inverted);
        let (note, add) = (Step::Note { side, to: place }, Step::Add { side, to: place });
        let own = lanes.map(|(mask, is_inverted)| {
            let operation = if is_inverted { OnMasks::AndNot } else { OnMasks::And };
            self.compute(wave, note, operation, [self.exec(Role::Use), value(mask, Role::Use)])
        });
        let source = own.map_or_else(|| self.exec(Role::Use), |own| value(own, Role::Use));
        let vreg = match (earlier, own) {
            (Some(earlier), _) => self.compute(wave, add, OnMasks::Or, [value(earlier.vreg, Role::Use), source]),
            (None, Some(own)) => own,
            (None, None) => self.compute(wave, note, OnMasks::Move, [source]),
        };
        wave.set(Mask { place, vreg, is_whole: false });
    }
}

fn value(vreg: VReg, role: Role) -> Operands {
    code::single(register_operand(vreg, role, Constraint::Any))
}
