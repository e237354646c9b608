//! Starts the longest chain of a block sooner. The processor reorders too, but only what its front end has taken in.

use crate::emit::Details;
use crate::models::Model;
use crate::registers::{self, VECTOR};
use crate::subtarget::Context;
use crate::table::{self, FLAGS, LOCKED, Place, TRANSFERS, isa, row_of};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use whyasm_codegen::mir::{Constraint, Function, Inst, Opcode};
use whyasm_codegen::reasons::counted;
use whyasm_codegen::reorder::{Conduct, Line, Mobility, Move, Reorderer, peak};
use whyasm_rules::pass_rules;

pass_rules! {
    CRITICAL = optional Schedule "x86.schedule.critical-first" "The longest chain of results starts ahead of work that can wait, if that ends the block sooner and takes no more registers than are free."
        llvm "tryLatency in CodeGen/MachineScheduler.cpp";
}

/// The estimate is not so good that one cycle is worth a move.
const LEAST_GAIN: u32 = 2;
/// So many chains of a block are looked at, and only in a block that the processor could hold at once.
const MAX_CHAINS: usize = 3;
/// What it adds to have an operand in memory: a general one, and a vector.
const LOAD_LATENCY: [u32; 2] = [5, 7];

/// The mark is the number of micro-operations beyond the first.
pub fn conduct(inst: &Inst, model: Model) -> Conduct {
    let Some(row) = row_of(inst) else {
        let mobility = if inst.opcode == Opcode::Undefined { Mobility::Moves } else { Mobility::Wall };
        return Conduct { mobility, ..Conduct::default() };
    };
    let has_memory = inst.address().is_some() && row.op != isa::LEA;
    let is_effect = row.results[0].place == Place::State;
    let is_store = is_effect && has_memory && !row.has(LOCKED | TRANSFERS | table::VECTOR) && row.results.len() == 1;
    // One that needs particular registers would push other values out of them.
    let is_bound = inst.reg_operands().any(|operand| matches!(operand.constraint, Constraint::Fixed(_)));
    let is_folded = has_memory && !is_effect && row.operands.iter().all(|spec| spec.place != Place::Memory);
    let has_vectors = row.results.iter().chain(row.operands).any(|spec| spec.place.is_vector());
    Conduct {
        mobility: match is_effect || inst.clobbers.is_some() {
            true if is_store && inst.reg_uses().count() > 0 => Mobility::Stays,
            true => Mobility::Wall,
            false if is_bound => Mobility::Stays,
            false => Mobility::Moves,
        },
        latency: row.latency(model, inst.sizes().main.into())
            + u32::from(is_folded) * LOAD_LATENCY[usize::from(has_vectors)],
        loads: (has_memory && !is_effect).into(),
        guards: is_effect.into(),
        reads_flags: row.operands.iter().any(|spec| spec.place == Place::Flags),
        writes_flags: row.has(FLAGS),
        mark: (model.splits_accesses() && (is_store || is_folded)).into(),
    }
}

/// The longest chain of instructions in some order.
struct Chain {
    /// The places of its instructions, the last first.
    places: Vec<usize>,
    /// The cycles at which it starts and ends.
    start: u32,
    end: u32,
}

/// For each place, those that it waits for. No move changes that. A call starts afresh.
type Inputs = Vec<SmallVec<[u16; 4]>>;

fn inputs(insts: &[Inst], conducts: &[Conduct]) -> Inputs {
    let (mut makers, mut setter) = (FxHashMap::with_capacity_and_hasher(insts.len(), FxBuildHasher), None);
    let of = |(place, (inst, conduct)): (u16, (&Inst, &Conduct))| {
        let made = inst.reg_uses().filter_map(|read| makers.get(&read.vreg).copied());
        let found = made.chain(setter.filter(|_| conduct.reads_flags)).collect();
        makers.extend(inst.reg_defs().filter(|_| conduct.mobility != Mobility::Wall).map(|def| (def.vreg, place)));
        setter = if conduct.writes_flags { Some(place) } else { setter };
        found
    };
    (0..).zip(insts.iter().zip(conducts)).map(of).collect()
}

/// Each instruction starts once the front end has reached it, and its operands are there.
fn longest_chain(inputs: &Inputs, conducts: &[Conduct], order: impl Iterator<Item = usize>, model: Model) -> Chain {
    // For each place, when its result is there and the place that it waited for.
    let (mut times, mut last, mut taken_in) = (vec![(0, None); inputs.len()], (0, 0), 0);
    for place in order {
        let (conduct, reached) = (&conducts[place], taken_in / model.width());
        taken_in += 1 + conduct.mark;
        let latest = inputs[place].iter().map(|&maker| usize::from(maker)).max_by_key(|&maker| times[maker].0);
        let awaited = latest.filter(|&maker| times[maker].0 >= reached);
        times[place] = (awaited.map_or(reached, |maker| times[maker].0) + conduct.latency, awaited);
        if conduct.mobility != Mobility::Wall {
            last = last.max((times[place].0, place));
        }
    }
    let places: Vec<_> = std::iter::successors(Some(last.1), |&place| times[place].1).collect();
    let first = places[places.len() - 1];
    Chain { start: times[first].0 - conducts[first].latency, end: last.0, places }
}

/// The longest chain, and the soonest end that a move of it could give. Absent if that would gain too little: if the
/// chain starts early, or the front end takes about as long.
fn late_chain(inputs: &Inputs, conducts: &[Conduct], model: Model) -> Option<(Chain, u32)> {
    let chain = longest_chain(inputs, conducts, 0..inputs.len(), model);
    let micro_ops: u32 = conducts.iter().map(|conduct| 1 + conduct.mark).sum();
    let soonest = (chain.end - chain.start).max(micro_ops.div_ceil(model.width()));
    (soonest + LEAST_GAIN <= chain.end).then_some((chain, soonest))
}

pub fn run(cx: &mut Context, function: &mut Function) {
    let (model, mut whole) = (cx.target.model, None);
    let conduct = |inst: &Inst| conduct(inst, model);
    for block in 0..function.blocks.len() {
        let insts = &function.blocks[block].insts;
        if !(model.width()..model.window()).contains(&(insts.len() as u32)) {
            continue;
        }
        let conducts: Vec<_> = insts.iter().map(conduct).collect();
        let has_calls = insts.iter().any(|inst| inst.clobbers.is_some());
        if has_calls || late_chain(&inputs(insts, &conducts), &conducts, model).is_none() {
            continue;
        }
        let weigh = |info: whyasm_codegen::mir::VRegInfo| (usize::from(info.class == VECTOR), 1);
        let Some(whole) = whole.get_or_insert_with(|| Reorderer::new(function, weigh)) else { return };
        let is_in_loop = whole.loops.depth[block] > 0;
        let mut line = whole.open(function, block, &conduct);
        _ = (0..MAX_CHAINS).try_for_each(|_| hasten(cx, &mut line, is_in_loop));
    }
}

/// A move, and when the block would then end.
fn best_move(
    line: &mut Line,
    inputs: &Inputs,
    (chain, soonest): &(Chain, u32),
    free: [u32; 2],
    model: Model,
) -> Option<(Move, u32)> {
    let (mut fitting, mut crowded) = (None::<(Move, u32)>, None);
    // The chain's first few may be quick, and soon wait for the front end again.
    for &place in chain.places.iter().rev().take(2 * model.width() as usize) {
        let slice = line.slice(place, |_, _| false);
        let halves = std::iter::successors(Some(place.saturating_sub(slice.first)), |distance| Some(distance / 2));
        for distance in halves.take_while(|&distance| distance >= model.width() as usize) {
            let Some(planned) = line.plan(&slice, place - distance) else { continue };
            let order = (0..planned.first).chain(planned.order.iter().copied()).chain(place + 1..line.insts.len());
            let end = longest_chain(inputs, &line.conducts, order, model).end;
            let best = if excess(line, &planned, free).is_none() { &mut fitting } else { &mut crowded };
            if end + LEAST_GAIN <= chain.end && best.as_ref().is_none_or(|best| end < best.1) {
                *best = Some((planned, end));
            }
            if fitting.as_ref().is_some_and(|best| best.1 <= *soonest) {
                return fitting;
            }
        }
    }
    fitting.or(crowded)
}

/// A bank of which a move would take more than are free and more than before, and how many.
fn excess(line: &Line, planned: &Move, free: [u32; 2]) -> Option<(usize, u32)> {
    let (before, after) = (peak(line.taken_before(planned)), peak(&planned.taken));
    (0..2).find(|&bank| after[bank] > before[bank].max(free[bank])).map(|bank| (bank, after[bank]))
}

/// Absent if nothing has moved.
fn hasten(cx: &mut Context, line: &mut Line, is_in_loop: bool) -> Option<()> {
    let (model, features) = (cx.target.model, cx.target.features);
    (!is_in_loop || cx.journal.settings.explain).then_some(())?;
    let free = registers::unsaved_counts(features);
    let inputs = inputs(line.insts, &line.conducts);
    let late = late_chain(&inputs, &line.conducts, model)?;
    let ((planned, end), chain) = (best_move(line, &inputs, &late, free, model)?, late.0);
    let (place, excess) = (planned.order[planned.moved - 1], excess(line, &planned, free));
    let gain = || {
        format!("its block, taken alone, ends about {} sooner on {}", counted(chain.end - end, "cycle"), model.title())
    };
    let attempt = (cx.attempt_on(&CRITICAL, line.insts[place].origin))
        .guard("the block is in no loop", !is_in_loop, || match is_in_loop {
            true => "it is in a loop, whose iterations overlap, so a chain that starts late costs no time".to_owned(),
            false => "it is in none".to_owned(),
        })
        .guard("it takes only registers that need no saving", excess.is_none(), || match excess {
            Some((bank, count)) => {
                let (kind, free) = (["general", "vector"][bank], free[bank]);
                format!("{count} {kind} registers would be in use at once, and only {free} are free")
            }
            None => "it does".to_owned(),
        })
        .saying(|| {
            let view = cx.view();
            let own = view.node_of(line.insts[place].origin).map(|node| view.instruction_for(node));
            format!(
                "{} is on the longest chain, of {}, so it goes ahead of {}; {}",
                own.as_deref().unwrap_or("it"),
                counted(chain.end - chain.start, "cycle"),
                counted(planned.passed(), "instruction"),
                gain()
            )
        })
        .noting(|| format!("It starts early, as the longest chain waits for it; {}.", gain()));
    cx.decide(attempt)?;
    line.make(planned);
    Some(())
}
