//! Starts the longest chain of a block sooner. The processor reorders too, but only what its front end has taken in.

use crate::emit::Details;
use crate::models::Model;
use crate::registers::{self, VECTOR};
use crate::subtarget::Context;
use crate::table::{self, FLAGS, LOCKED, Place, TRANSFERS, isa, row_of};
use rustc_hash::FxHashMap;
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
fn conduct(inst: &Inst, model: Model) -> Conduct {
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

/// Each instruction starts once the front end has reached it, and its operands are there. A call starts afresh.
fn longest_chain(insts: &[Inst], conducts: &[Conduct], order: impl Iterator<Item = usize>, model: Model) -> Chain {
    // For each place, when its result is there and the place that it waited for.
    let (mut times, mut makers, mut setter) = (vec![(0, None); insts.len()], FxHashMap::default(), None);
    let (mut last, mut taken_in) = ((0, 0), 0);
    for place in order {
        let (inst, conduct) = (&insts[place], &conducts[place]);
        let reached = taken_in / model.width();
        taken_in += 1 + conduct.mark;
        let inputs = inst.reg_uses().filter_map(|read| makers.get(&read.vreg).copied());
        let latest = inputs.chain(setter.filter(|_| conduct.reads_flags)).max_by_key(|&maker: &usize| times[maker].0);
        let awaited = latest.filter(|&maker| times[maker].0 >= reached);
        times[place] = (awaited.map_or(reached, |maker| times[maker].0) + conduct.latency, awaited);
        if conduct.mobility != Mobility::Wall {
            makers.extend(inst.reg_defs().map(|def| (def.vreg, place)));
            last = last.max((times[place].0, place));
        }
        setter = if conduct.writes_flags { Some(place) } else { setter };
    }
    let places: Vec<_> = std::iter::successors(Some(last.1), |&place| times[place].1).collect();
    let first = places[places.len() - 1];
    Chain { start: times[first].0 - conducts[first].latency, end: last.0, places }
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
        if has_calls || longest_chain(insts, &conducts, 0..insts.len(), model).start < LEAST_GAIN {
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
fn best_move(line: &mut Line, chain: &Chain, free: [u32; 2], model: Model) -> Option<(Move, u32)> {
    let (mut fitting, mut crowded) = (None::<(Move, u32)>, None);
    // The chain's first few may be quick, and soon wait for the front end again.
    for &place in chain.places.iter().rev().take(2 * model.width() as usize) {
        let slice = line.slice(place, |_, _| false);
        let halves = std::iter::successors(Some(place.saturating_sub(slice.first)), |distance| Some(distance / 2));
        for distance in halves.take_while(|&distance| distance >= model.width() as usize) {
            let Some(planned) = line.plan(&slice, place - distance) else { continue };
            let order = (0..planned.first).chain(planned.order.iter().copied()).chain(place + 1..line.insts.len());
            let end = longest_chain(line.insts, &line.conducts, order, model).end;
            let best = if excess(line, &planned, free).is_none() { &mut fitting } else { &mut crowded };
            if end + LEAST_GAIN <= chain.end && best.as_ref().is_none_or(|best| end < best.1) {
                *best = Some((planned, end));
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
    let vectors = registers::vectors(features).count() as u32;
    let free = [registers::destroyed_by_calls(features).units().count() as u32 - vectors, vectors];
    let chain = longest_chain(line.insts, &line.conducts, 0..line.insts.len(), model);
    let (planned, end) = best_move(line, &chain, free, model)?;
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
