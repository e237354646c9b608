//! Turns conditional moves into branches: those that x86 lacks, and those that hold a loop up.
//!
//! A `cmov` waits for its condition and for both values. Behind a branch that is predicted, only the chosen value is
//! waited for, but a wrong prediction costs many cycles.

use crate::emit::{Details, instruction};
use crate::hasten::conduct;
use crate::loops;
use crate::subtarget::Context;
use crate::table::{isa, op_of};
use rustc_hash::{FxHashMap, FxHashSet};
use whyasm_codegen::emit::register_operand;
use whyasm_codegen::loops::Loops;
use whyasm_codegen::mir::{Block, Constraint, Edge, Function, Inst, Origin, Role, VReg};
use whyasm_codegen::reasons::counted;
use whyasm_codegen::reorder::Mobility;
use whyasm_rules::{NodeId, pass_rules};

pass_rules! {
    PREDICT = optional Schedule "x86.choice.predicted" "Where a loop's rounds wait for a choice whose condition comes late, a branch lets the processor guess and go on."
        llvm "X86CmovConverterPass::checkForProfitableCmovCandidates in Target/X86/X86CmovConversion.cpp";
    ARM = required Schedule "x86.choice.way" "Each way of a branch that chooses leaves its own value where the two ways meet.";
    VECTORS = required Schedule "x86.choice.branch" "No instruction moves a vector register on a condition, so a branch leads to one value or the other.";
}

/// What a wrong prediction costs, in cycles, and one in how many is taken to be wrong.
const PENALTY: u32 = 16;
const WRONG: u32 = 4;
/// A guess at the least that a call takes.
const CALL_CYCLES: u32 = 10;

/// So many instructions before a choice are looked at, for those that make its values.
const MAX_DISTANCE: usize = 12;

/// When a result is there: as the code stands, and if every choice were a branch.
type Ready = [u32; 2];

fn latest(a: Ready, b: Ready) -> Ready {
    [a[0].max(b[0]), a[1].max(b[1])]
}

fn is_choice(inst: &Inst) -> bool {
    matches!(op_of(inst), Some(isa::CMOV | isa::CHOOSE))
}

fn result(choice: &Inst) -> Option<VReg> {
    choice.reg_defs().next().map(|def| def.vreg)
}

/// When the chosen value is there, if the later of the two is chosen three times in four.
fn expected(a: u32, b: u32) -> u32 {
    (3 * a.max(b) + a.min(b)).div_ceil(4)
}

/// Follows two rounds of a loop. Gives when each ends, and how much later than its values each choice's condition is.
fn time_rounds(cx: &Context, function: &Function, blocks: &[usize]) -> ([Ready; 2], FxHashMap<VReg, u32>) {
    let (mut times, mut lateness) = (FxHashMap::<VReg, Ready>::default(), FxHashMap::default());
    let ends = [(); 2].map(|()| {
        let (mut end, mut flags, mut passed) = ([0; 2], [0; 2], Vec::new());
        for block in blocks.iter().map(|&number| &function.blocks[number]) {
            for inst in &block.insts {
                let time =
                    |at: usize| inst.reg_operand(at).and_then(|it| times.get(&it.vreg)).copied().unwrap_or([0; 2]);
                let (own, is_call) = (conduct(inst, cx.target.model), inst.clobbers.is_some());
                let reads = inst.reg_uses().filter_map(|read| times.get(&read.vreg).copied());
                let start = reads.fold(if own.reads_flags { flags } else { [0; 2] }, latest);
                let mut done = start.map(|start| start + if is_call { CALL_CYCLES } else { own.latency });
                if let Some(value) = result(inst).filter(|_| is_choice(inst)) {
                    let load = own.latency - own.latency.min(1);
                    let [a, b] = [time(1), latest(time(2), time(3)).map(|time| time + load)];
                    lateness.insert(value, flags[0].saturating_sub(expected(a[0], b[0])));
                    done[1] = expected(a[1], b[1]);
                }
                flags = if own.writes_flags { done } else { flags };
                end = latest(end, done);
                times.extend(inst.reg_defs().map(|def| (def.vreg, done)));
            }
            for edge in &block.successors {
                let params = &function.blocks[edge.block as usize].params;
                let arrivals = params.iter().zip(&edge.args).filter_map(|(&to, from)| Some((to, *times.get(from)?)));
                let mut arrivals: Vec<_> = arrivals.collect();
                if edge.block as usize == blocks[0] {
                    passed.append(&mut arrivals)
                } else {
                    arrive(&mut times, arrivals)
                }
            }
        }
        arrive(&mut times, passed);
        end
    });
    (ends, lateness)
}

fn arrive(times: &mut FxHashMap<VReg, Ready>, arrivals: Vec<(VReg, Ready)>) {
    for (param, time) in arrivals {
        let known = times.entry(param).or_default();
        *known = latest(*known, time);
    }
}

/// The choices from this one on that read its condition or the opposite, with only constants between them.
fn group_length(insts: &[Inst]) -> usize {
    let is_member =
        |inst: &Inst| is_choice(inst) && inst.detail[3] | 1 == insts[0].detail[3] | 1 && inst.address().is_none();
    let run = insts[1..].iter().take_while(|inst| is_member(inst) || inst.repeatable).count();
    insts[1..=run].iter().rposition(is_member).map_or(1, |last| last + 2)
}

/// The groups that a block's choices form, each as its first place and its end.
fn groups(insts: &[Inst]) -> impl Iterator<Item = (usize, usize)> {
    let from = |start: usize| {
        let first = start + insts[start..].iter().position(is_choice)?;
        Some((first, first + group_length(&insts[first..])))
    };
    std::iter::successors(from(0), move |&(_, end)| from(end))
}

/// Decides for the groups of an innermost loop. Each that is to branch is filed under its first result.
fn weigh(
    cx: &mut Context,
    function: &Function,
    blocks: &[usize],
    uses: &[u32],
    branches: &mut FxHashMap<VReg, Origin>,
) {
    let ([first, second], lateness) = time_rounds(cx, function, blocks);
    let (round, [before, gain]) = (second[0] - first[0], [first, second].map(|end| end[0].saturating_sub(end[1])));
    let saved = gain.saturating_sub(before);
    let pays = gain >= PENALTY / WRONG && saved > 0 && 2 * saved >= round;
    let insts = || blocks.iter().flat_map(|&number| &function.blocks[number].insts);
    let loaded = insts().filter(|inst| op_of(inst) == Some(isa::MOV_LOAD)).flat_map(Inst::reg_uses);
    let pointers: FxHashSet<VReg> = loaded.map(|read| read.vreg).filter(|value| uses[value.index()] == 1).collect();
    for insts in blocks.iter().map(|&number| &function.blocks[number].insts) {
        for group in groups(insts).map(|(first, end)| &insts[first..end]) {
            let results = || group.iter().filter(|inst| is_choice(inst)).filter_map(result);
            let Some(value) = results().next().filter(|value| !branches.contains_key(value)) else { continue };
            let late = results().map(|value| lateness[&value]).min().unwrap_or(0);
            let is_marked = results().any(|value| cx.state.is_unpredictable(cx.graph, function.holders[value.index()]));
            let is_search = results().any(|value| pointers.contains(&value));
            let name = || cx.view().operand_name(function.holders[value.index()]);
            let attempt = (cx.attempt_for(&PREDICT, group[0].origin))
                .guard("the loop's rounds wait for its choices", pays, || {
                    format!("each round waits {} for the one before, and branches would save {saved}", counted(round, "cycle"))
                })
                .guard("the condition comes so late that a guess pays", WRONG * late >= PENALTY, || {
                    let late = counted(late, "cycle");
                    format!("it comes {late} after the values, and a wrong guess, taken as 1 in {WRONG}, costs {PENALTY}")
                })
                .guard("nothing says that it is hard to guess", !is_marked && !is_search, || match (is_marked, is_search) {
                    (true, _) => "the IR marks it `!unpredictable`".to_owned(),
                    (_, true) => format!("{} is only loaded from, as in a search through a tree", name()),
                    _ => "nothing does".to_owned(),
                })
                .for_purpose(|| {
                    format!(
                        "Chooses {} by a jump, which the processor can guess. A `cmov` would hold the loop up, as the test ends {} after the values are there. If guesses often fail, `cmov` is faster.",
                        name(),
                        counted(late, "cycle")
                    )
                });
            branches.extend(cx.decide(attempt).map(|fired| (value, fired.origin())));
        }
    }
}

pub fn run(cx: &mut Context, function: &mut Function) {
    let (mut branches, mut has_moves) = (FxHashMap::default(), false);
    for insts in function.blocks.iter().map(|block| &block.insts) {
        for group in groups(insts).map(|(first, end)| &insts[first..end]) {
            has_moves = true;
            let Some(choice) = group.iter().find(|inst| op_of(inst) == Some(isa::CHOOSE)) else { continue };
            let purpose = || {
                let name = choice.origin.node().map(|node| cx.view().operand_name(node)).unwrap_or_default();
                format!(
                    "Chooses {name} by a jump, as x86 has no `cmov` for the registers that hold floats and vectors."
                )
            };
            let fired = cx.decide(cx.attempt_for(&VECTORS, choice.origin).for_purpose(purpose));
            branches.extend(result(&group[0]).zip(fired.map(|fired| fired.origin())));
        }
    }
    let may_loop = has_moves && function.blocks.len() > 1;
    let mut loops = if may_loop { loops::list(&Loops::of_function(function)) } else { Vec::new() };
    let has_choices = |&block: &usize| function.blocks[block].insts.iter().any(is_choice);
    loops.retain(|one| !one.has_inner && one.blocks.iter().any(has_choices));
    if loops.is_empty() && branches.is_empty() {
        return;
    }
    let mut uses = vec![0; function.vregs.len()];
    for block in &function.blocks {
        let reads = block.insts.iter().flat_map(Inst::reg_uses).map(|read| &read.vreg);
        reads.chain(block.successors.iter().flat_map(|edge| &edge.args)).for_each(|value| uses[value.index()] += 1);
    }
    loops.iter().for_each(|one| weigh(cx, function, &one.blocks, &uses, &mut branches));
    if !branches.is_empty() {
        split_blocks(cx, function, &uses, &branches);
    }
}

fn split_blocks(cx: &mut Context, function: &mut Function, uses: &[u32], branches: &FxHashMap<VReg, Origin>) {
    let cuts = |block: &Block| {
        let branch = |(first, end): (usize, usize)| Some((first, end, *branches.get(&result(&block.insts[first])?)?));
        groups(&block.insts).filter_map(branch).collect::<Vec<_>>()
    };
    let mut numbers = vec![0];
    function
        .blocks
        .iter()
        .for_each(|block| numbers.push(numbers[numbers.len() - 1] + 1 + 3 * cuts(block).len() as u32));
    for mut block in std::mem::take(&mut function.blocks) {
        block.successors.iter_mut().for_each(|edge| edge.block = numbers[edge.block as usize]);
        let (cuts, source) = (cuts(&block), block.source);
        let (mut rest, mut done) = (std::mem::take(&mut block.insts).into_iter(), 0);
        let mut piece = Block { source, params: block.params, ..Block::default() };
        for (first, end, origin) in cuts {
            piece.insts.extend(rest.by_ref().take(first - done));
            let group = rest.by_ref().take(end - first).collect();
            let mut later = rest.as_slice().iter().map(|inst| conduct(inst, cx.target.model));
            let keeps_flags = later.find(|it| it.reads_flags || it.writes_flags).is_some_and(|it| it.reads_flags);
            cx.state.has_flags_across_blocks |= keeps_flags;
            let params = branch(cx, function, piece, Group { insts: group, origin, keeps_flags }, uses);
            cx.journal.note_sequel(function.blocks.len() as u32);
            // A piece without code is not the IR's block that is left out.
            (piece, done) = (Block { source: source.filter(|_| rest.len() > 0), params, ..Block::default() }, end);
        }
        piece.insts.extend(rest);
        function.blocks.push(Block { successors: block.successors, ..piece });
    }
}

struct Group {
    insts: Vec<Inst>,
    /// That of its jump.
    origin: Origin,
    /// The flags are read again after the two ways have met.
    keeps_flags: bool,
}

/// Ends `head` with a branch, and adds it and a block for each way. Gives the parameters of the block where they meet.
fn branch(
    cx: &mut Context,
    function: &mut Function,
    mut head: Block,
    Group { insts: group, origin, keeps_flags }: Group,
    uses: &[u32],
) -> Vec<VReg> {
    let (number, condition) = (function.blocks.len() as u32, group[0].detail[3]);
    let edge = |block, args| Edge { block, args };
    // The first is taken if the condition holds.
    let (mut arms, mut args, mut params) = ([Vec::new(), Vec::new()], [Vec::new(), Vec::new()], Vec::new());
    for inst in group {
        let Some(value) = result(&inst).filter(|_| is_choice(&inst)) else {
            head.insts.push(inst);
            continue;
        };
        let holds = usize::from(inst.detail[3] != condition);
        for (way, at) in [(holds, 2), (1 - holds, 1)] {
            let given = match inst.reg_operand(at).filter(|_| inst.address() != Some(at)) {
                Some(read) => read.vreg,
                None => load(cx, function, &inst, value, &mut arms[way]),
            };
            let earlier = params.iter().position(|&param| param == given);
            let mut given = earlier.map_or(given, |index| args[way][index]);
            let bytes = function.vregs[value.index()].bytes;
            if op_of(&inst) == Some(isa::CMOV) && bytes > inst.sizes().main && inst.address() != Some(at) {
                given = widen(cx, function, &inst, [given, value], &mut arms[way]);
            }
            function.vregs[given.index()].bytes = bytes.max(function.vregs[given.index()].bytes);
            args[way].push(given);
        }
        params.push(value);
    }
    let explains = cx.journal.settings.explain;
    for way in 0..2 {
        for (&value, &param) in args[way].iter().zip(&params).filter(|_| explains) {
            let mut recent = head.insts.iter_mut().rev().take(MAX_DISTANCE);
            if let Some(constant) = recent.find(|inst| inst.repeatable && result(inst) == Some(value)) {
                constant.origin =
                    explain_constant(cx, constant.origin, [value, param].map(|it| function.holders[it.index()]));
            }
        }
        let is_own = |value: &VReg| uses[value.index()] == 1 && !args[1 - way].contains(value);
        for &value in args[way].iter().filter(|value| value.index() < uses.len()).filter(|value| is_own(value)) {
            arms[way].extend(sinkable(cx, &head.insts, value, keeps_flags).map(|at| head.insts.remove(at)));
        }
    }
    let mut jump = instruction(isa::J, 0, [], origin);
    jump.detail[3] = condition;
    head.insts.push(jump);
    head.successors.extend([edge(number + 1, Vec::new()), edge(number + 2, Vec::new())]);
    function.blocks.push(head);
    for (insts, args) in arms.into_iter().zip(args) {
        function.blocks.push(Block {
            insts,
            successors: [edge(number + 3, args)].into_iter().collect(),
            ..Block::default()
        });
    }
    params
}

/// It was made for an instruction that is no longer there.
fn explain_constant(cx: &mut Context, origin: Origin, nodes: [NodeId; 2]) -> Origin {
    let purpose = || {
        let [constant, choice] = nodes.map(|node| cx.view().operand_name(node));
        format!("On one way of the branch {choice} is {constant}, so that is put in a register.")
    };
    cx.decide(cx.attempt_on(&ARM, origin).for_purpose(purpose)).map_or(origin, |fired| fired.origin())
}

/// The place of the instruction that makes a value, if it could as well come last.
fn sinkable(cx: &Context, insts: &[Inst], value: VReg, keeps_flags: bool) -> Option<usize> {
    let mut are_flags_read = true;
    for (at, inst) in insts.iter().enumerate().rev().take(MAX_DISTANCE) {
        let own = conduct(inst, cx.target.model);
        if result(inst) == Some(value) {
            let is_free = own.mobility == Mobility::Moves && (own.loads == 0 || inst.repeatable) && !own.reads_flags;
            let spoils_flags = own.writes_flags && (are_flags_read || keeps_flags);
            return (is_free && !spoils_flags && inst.reg_defs().count() == 1).then_some(at);
        }
        are_flags_read = own.reads_flags || are_flags_read && !own.writes_flags;
    }
    None
}

/// A `cmov` of 32 bits clears the upper half of its register. Where a reader counts on that, each way must do so.
fn widen(
    cx: &mut Context,
    function: &mut Function,
    choice: &Inst,
    [given, value]: [VReg; 2],
    arm: &mut Vec<Inst>,
) -> VReg {
    let (wide, holder) = (function.twin(value), function.holders[value.index()]);
    let purpose = || {
        let [choice, given] = [holder, function.holders[given.index()]].map(|node| cx.view().operand_name(node));
        format!("On this way {choice} is {given}. It is read as 64 bits, and this copy clears the upper 32.")
    };
    let fired = cx.decide(cx.attempt_for(&ARM, choice.origin).for_purpose(purpose));
    let operands =
        [(wide, Role::Def), (given, Role::Use)].map(|(it, role)| register_operand(it, role, Constraint::Any));
    arm.push(instruction(isa::MOV_ZEXT, 4, operands, fired.map_or(choice.origin, |it| it.origin())));
    wide
}

/// A load of the value that a `cmov` would have read from memory.
fn load(cx: &mut Context, function: &mut Function, choice: &Inst, value: VReg, arm: &mut Vec<Inst>) -> VReg {
    let (loaded, holder) = (function.twin(value), function.holders[value.index()]);
    let purpose = || format!("On this way {} is the value in memory, so it is loaded.", cx.view().operand_name(holder));
    let fired = cx.decide(cx.attempt_for(&ARM, choice.origin).for_purpose(purpose));
    let result = register_operand(loaded, Role::Def, Constraint::Any);
    let operands = [result].into_iter().chain(choice.operands[2..].iter().copied());
    let mut load =
        instruction(isa::MOV_LOAD, choice.sizes().main, operands, fired.map_or(choice.origin, |it| it.origin()));
    load.set_address(1);
    arm.push(load);
    loaded
}
