//! Orders each block so that loads wait for memory together, within the registers that keep the most waves running.

use crate::allocate::files::Vectors;
use crate::hardware::ops::{DLC, GLC, SLC, VOLATILE};
use crate::hardware::registers::Bank;
use crate::hardware::table::{self, Cost, Form, Kind, Row, isa};
use crate::hardware::{Generation, code, ops};
use crate::subtarget::Context;
use crate::written_order;
use whyasm_codegen::graph::Object;
use whyasm_codegen::mir::{Function, Inst, Opcode, Origin, VRegInfo};
use whyasm_codegen::reasons::counted;
use whyasm_codegen::reorder::{Banks, Conduct, Line, Mobility, Move, Reorderer, peak};
use whyasm_rules::{Attempt, pass_rules};

pass_rules! {
    WRITTEN = optional Schedule "amdgpu.schedule.as-written" "Where the registers in use would cost a wave, a block keeps the order of the IR if that takes fewer.";
    RELIEVE = optional Schedule "amdgpu.schedule.free-registers" "Where the registers in use would cost a wave, an instruction that frees more than it takes runs as soon as its operands are there."
        llvm "GCNSchedStrategy::initCandidate in Target/AMDGPU/GCNSchedStrategy.cpp";
    EARLY = optional Schedule "schedule.start-early" "A load starts as soon as it can, so that its wait overlaps other loads and other work, as long as the registers that it then holds cost no wave."
        llvm "GCNMaxOccupancySchedStrategy::GCNMaxOccupancySchedStrategy in Target/AMDGPU/GCNSchedStrategy.cpp";
    TOGETHER = optional Schedule "amdgpu.schedule.together" "Where the addresses of several loads come from memory themselves, all are worked out before the first of those loads starts, so that they start together.";
}

const SCALARS: usize = 0;
const VECTORS: usize = 1;

/// The kinds of memory. Each has a bit for each `Object`.
const GLOBAL: u64 = 1;
const LOCAL: u64 = 1 << 16;
const PRIVATE: u64 = 1 << 32;
/// No store changes it, but its loads still keep to fences.
const FIXED: u64 = 1 << 48;

/// Runs of registers leave gaps between them, so the allocator takes a few more than are in use at once.
const GAPS: u32 = 2;
/// Scalar registers must also hold the inputs and the masks of branches, which are not counted yet.
const MOST_SCALARS: u32 = 56;
/// A place that would break a pair of instructions that pass SCC is tried a little later, so many times.
const TRIES: usize = 4;

/// The most instructions that work out one address.
const MAX_ADDRESS: usize = 32;

/// A load's mark is its turn until it has its place. Then it is this, plus the number of slow loads that it waits for,
/// one after another.
const SETTLED: u32 = 1 << 31;

fn memory(row: &Row, object: Object) -> u64 {
    let kinds = match row.form {
        Form::Smem | Form::Global => GLOBAL,
        Form::Ds => LOCAL,
        Form::Scratch => PRIVATE,
        Form::Buffer => GLOBAL | PRIVATE,
        _ => GLOBAL | LOCAL | PRIVATE,
    };
    match object {
        Object::Fixed if row.has(table::LOAD) => FIXED,
        Object::Fixed | Object::Unknown => kinds * 0xffff,
        known => kinds << known.pack(),
    }
}

fn conduct(inst: &Inst, generation: Generation) -> Conduct {
    let Some(row) = code::row_of(inst) else {
        return match code::op_of(inst) {
            Some(ops::FENCE) => Conduct { mobility: Mobility::Stays, guards: !0, ..Conduct::default() },
            Some(ops::ADDRESS) => Conduct { mobility: Mobility::Moves, writes_flags: true, ..Conduct::default() },
            _ if inst.opcode == Opcode::Undefined => Conduct { mobility: Mobility::Moves, ..Conduct::default() },
            _ => Conduct::default(),
        };
    };
    let details = code::details(inst);
    let (memory, is_plain) = (memory(row, details.object()), !details.has(GLC | SLC | DLC | VOLATILE));
    let is_alu = row.form.is_scalar_alu() || row.form.is_vector_alu();
    let is_pure = is_alu && !row.results.is_empty() && !row.has(table::EXEC | table::BRANCH | table::INDEXED);
    let (mobility, loads, guards) = match row.op {
        isa::S_GETREG_B32 | isa::S_SENDMSG_RTN_B32 | isa::S_GETPC_B64 => (Mobility::Wall, 0, 0),
        _ if is_pure => (Mobility::Moves, 0, 0),
        _ if row.cost == Cost::Load && row.has(table::LOAD) && is_plain => (Mobility::Moves, memory, 0),
        _ if row.has(table::STORE) && is_plain => (Mobility::Stays, 0, memory),
        _ if ops::is_memory(row.form) || row.op == isa::S_BARRIER => (Mobility::Stays, 0, !0),
        _ => (Mobility::Wall, 0, 0),
    };
    let (reads_flags, writes_flags) = (row.sources.contains(&Kind::Scc), row.results.contains(&Kind::Scc));
    Conduct { mobility, latency: row.latency(generation), loads, guards, reads_flags, writes_flags, mark: 0 }
}

fn weigh(info: VRegInfo) -> (usize, u32) {
    (if Bank::of_class(info) == Bank::Vector { VECTORS } else { SCALARS }, u32::from(info.bytes / 4).max(1))
}

pub fn run(cx: &mut Context, function: &mut Function) {
    let is_load = |inst: &Inst| code::row_of(inst).is_some_and(|row| row.cost == Cost::Load);
    let (chip, budget) = (cx.target.chip, Vectors::of(cx).budget());
    let is_roomy = function.vregs.len() as u32 + GAPS <= chip.vectors_for(chip.most_waves());
    if is_roomy && !function.blocks.iter().any(|block| block.insts.iter().any(is_load)) {
        return;
    }
    let Some(mut whole) = Reorderer::new(function, weigh) else { return };
    let conduct = |inst: &Inst| conduct(inst, chip.generation);
    let by_groups = cx.target.waves_by_groups(cx.state.frame.local_bytes);
    let mut needed = 0;
    for block in (0..function.blocks.len()).filter(|_| !is_roomy) {
        let mut line = whole.open(function, block, &conduct);
        if peak(&line.taken)[VECTORS] + GAPS > chip.vectors_for(chip.most_waves()) {
            let (before, conducts) = (peak(&line.taken), line.conducts);
            let order = written_order::find(cx, function, &function.blocks[block].insts, &conducts);
            let written = order.into_iter().map(|place| function.blocks[block].insts[place].clone()).collect();
            let scheduled = std::mem::replace(&mut function.blocks[block].insts, written);
            if !prefers_written(cx, &whole.open(function, block, &conduct), before) {
                function.blocks[block].insts = scheduled;
            }
            line = whole.open(function, block, &conduct);
        }
        relieve(cx, &mut line, chip.most_waves());
        needed = needed.max(peak(&line.taken)[VECTORS]);
    }
    let by_registers = chip.waves_by_vectors(needed + GAPS);
    cx.state.reachable_waves = (!is_roomy).then_some(by_registers.min(by_groups));
    let room = |waves| Room { waves, vectors: chip.vectors_for(waves).min(budget) };
    let rooms = [room(by_registers), room(by_registers.min(by_groups))];
    for block in 0..function.blocks.len() {
        if function.blocks[block].insts.iter().any(is_load) {
            start_loads(cx, &mut whole.open(function, block, &conduct), rooms);
        }
    }
}

fn prefers_written(cx: &mut Context, written: &Line, [old_scalars, old_vectors]: Banks) -> bool {
    let [scalars, vectors] = peak(&written.taken);
    let seen = || {
        format!(
            "in the IR's order {vectors} vector registers are in use at once, and {old_vectors} if each value waits until it is needed"
        )
    };
    let origin = written.insts.last().map_or(Origin::Unexplained, |last| last.origin);
    let attempt = (cx.attempt_for(&WRITTEN, origin))
        .guard("that takes fewer vector registers", vectors < old_vectors, seen)
        .guard("there are scalar registers for it", scalars <= MOST_SCALARS.max(old_scalars), || {
            format!("{scalars} would be in use at once")
        })
        .saying(seen);
    cx.decide(attempt).is_some()
}

fn name(cx: &Context, inst: &Inst) -> String {
    let view = cx.view();
    view.node_of(inst.origin).map_or_else(|| "an instruction".to_owned(), |node| view.instruction_for(node))
}

/// The earliest move of a slice that is legal.
fn plan(line: &mut Line, place: usize, stops: impl Fn(&Conduct, bool) -> bool) -> Option<Move> {
    let slice = line.slice(place, stops);
    (slice.first..place).take(TRIES).find_map(|first| line.plan(&slice, first))
}

fn relieve(cx: &mut Context, line: &mut Line, waves: u32) {
    let most = cx.target.chip.vectors_for(waves) - GAPS;
    if peak(&line.taken)[VECTORS] <= most {
        return;
    }
    for place in 0..line.insts.len() {
        let (own, freed) = (line.conducts[place], line.frees(place, VECTORS));
        if freed == 0 || own.mobility != Mobility::Moves || own.loads != 0 {
            continue;
        }
        let Some(planned) = plan(line, place, |other, is_needed| is_needed && other.loads != 0) else { continue };
        let sum = |taken: &[Banks]| taken.iter().map(|taken| taken[VECTORS]).sum::<u32>();
        let (before, after) = (line.taken_before(&planned), &planned.taken[..]);
        let ([scalars, vectors], [new_scalars, new_vectors]) = (peak(before), peak(after));
        if vectors <= most
            || new_vectors > vectors
            || sum(after) >= sum(before)
            || new_scalars > scalars.max(MOST_SCALARS)
        {
            continue;
        }
        let attempt = cx.attempt_on(&RELIEVE, line.insts[place].origin).saying(|| {
            format!(
                "{} frees {}, so it goes ahead of {}; {vectors} were in use there, and {waves} waves leave room for {most}",
                name(cx, &line.insts[place]),
                counted(freed, "vector register"),
                counted(planned.passed(), "instruction"),
            )
        });
        if cx.decide(attempt).is_some() {
            line.make(planned);
        }
    }
}

/// The vector registers that each of so many waves can have.
#[derive(Clone, Copy)]
struct Room {
    waves: u32,
    vectors: u32,
}

/// Marks each load with its turn: by the loads that it must wait for, the slow ones counting most, and then by place.
/// Gives the number of those slow ones, by turn.
fn give_turns(line: &mut Line) -> Vec<u32> {
    let (mut depths, mut loads) = (rustc_hash::FxHashMap::default(), Vec::new());
    for (place, inst) in line.insts.iter().enumerate() {
        let known = inst.reg_uses().filter_map(|read| depths.get(&read.vreg));
        let mut depth: (u32, u32) = known.copied().max().unwrap_or_default();
        if let Some(row) = code::row_of(inst).filter(|_| line.conducts[place].loads != 0) {
            loads.push((depth.0, row.form == Form::Ds, depth.1, place));
            depth = if row.form.is_vector_memory() { (depth.0 + 1, 0) } else { (depth.0, depth.1 + 1) };
        }
        depths.extend(inst.reg_defs().filter(|_| depth != (0, 0)).map(|def| (def.vreg, depth)));
    }
    loads.sort_unstable();
    (1..).zip(&loads).for_each(|(turn, load)| line.conducts[load.3].mark = turn);
    loads.into_iter().map(|load| load.0).collect()
}

/// Each load in its turn goes up to the last that has its place. One that finds no room stays, and starts a new batch.
/// Only a load from far away may take the registers that are spare because work-groups, not registers, limit the waves.
fn start_loads(cx: &mut Context, line: &mut Line, rooms: [Room; 2]) {
    let depths = give_turns(line);
    let mut places = vec![0; depths.len() + 1];
    let note = |places: &mut [usize], line: &Line, range: std::ops::Range<usize>| {
        range
            .filter(|&at| line.conducts[at].mark < SETTLED)
            .for_each(|at| places[line.conducts[at].mark as usize] = at);
    };
    note(&mut places, line, 0..line.insts.len());
    for turn in 1..places.len() {
        let mut place = places[turn];
        let planned = plan(line, place, |other, _| other.mark >= SETTLED);
        line.conducts[place].mark = SETTLED + depths[turn - 1];
        let is_far = code::row_of(&line.insts[place]).is_some_and(|row| row.form.is_vector_memory());
        if let Some(planned) = planned.filter(|planned| decide(cx, line, planned, rooms[usize::from(is_far)])) {
            let first = planned.first;
            let landing = first + planned.moved - 1;
            line.make(planned);
            note(&mut places, line, first..place + 1);
            place = landing;
        }
        if let Some(planned) = is_far.then(|| join_batch(cx, line, place, rooms[1])).flatten() {
            let first = planned.first;
            line.make(planned);
            note(&mut places, line, first..place + 1);
        }
    }
}

/// If a load's address comes from another load, the wait for that would part it from the loads just before it. So its
/// address is worked out ahead of those.
fn join_batch(cx: &mut Context, line: &mut Line, place: usize, room: Room) -> Option<Move> {
    let is_far = |conduct: &Conduct| conduct.loads != 0 && conduct.latency == line.conducts[place].latency;
    let previous = (place.saturating_sub(MAX_ADDRESS)..place).rfind(|&at| is_far(&line.conducts[at]))?;
    let latency = line.conducts[place].latency;
    let mut slice = line.slice(place, |other, is_needed| is_needed && other.loads != 0);
    let source = slice.first.checked_sub(1).filter(|&at| at < previous && line.conducts[at].latency == latency)?;
    let reads_source = |&at: &usize| {
        line.insts[at].reg_uses().any(|read| line.insts[source].reg_defs().any(|def| def.vreg == read.vreg))
    };
    slice.leave_out_last();
    slice.members().iter().rfind(|at| reads_source(at)).filter(|&&reader| reader > previous)?;
    let own = line.conducts[place].mark;
    let first = (source + 1..=previous).find(|&at| line.conducts[at].loads != 0 && line.conducts[at].mark == own)?;
    let planned = line.plan(&slice, first)?;
    let attempt = with_room(cx.attempt_on(&TOGETHER, line.insts[place].origin), line, &planned, room).saying(|| {
        let [load, source, first] = [place, source, first].map(|at| name(cx, &line.insts[at]));
        format!(
            "the address of {load} waits for {source}, so it is worked out before {first}, and no wait parts the two"
        )
    });
    cx.decide(attempt).map(|_| planned)
}

fn with_room(attempt: Attempt, line: &Line, planned: &Move, Room { waves, vectors: most }: Room) -> Attempt {
    let ([old_scalars, old_vectors], [scalars, vectors]) = (peak(line.taken_before(planned)), peak(&planned.taken));
    let has_room = vectors <= most.saturating_sub(GAPS).max(old_vectors);
    attempt
        .guard("the vector registers in use still allow as many waves", has_room, || {
            format!(
                "{vectors} would be in use at once; {waves} waves may have {most} each, of which {GAPS} are kept spare"
            )
        })
        .guard("there are scalar registers for it", scalars <= MOST_SCALARS.max(old_scalars), || {
            format!("{scalars} would be in use at once, and loads may fill {MOST_SCALARS}")
        })
}

fn decide(cx: &mut Context, line: &Line, planned: &Move, room: Room) -> bool {
    let place = planned.order[planned.moved - 1];
    let (load, passed) = (&line.insts[place], planned.passed());
    let cycles = || counted(line.conducts[place].latency, "cycle");
    let attempt = with_room(cx.attempt_on(&EARLY, load.origin), line, planned, room)
        .saying(|| {
            let (load, passed) = (name(cx, load), counted(passed, "instruction"));
            format!("{load} takes about {}, so it starts ahead of {passed}", cycles())
        })
        .noting(|| format!("It starts early, as its result takes about {}.", cycles()));
    cx.decide(attempt).is_some()
}
