//! Builds a vector from scalars, where no written rule has a better way.

use crate::address;
use crate::features::Feature;
use crate::functions::register_type;
use crate::shuffle;
use crate::subtarget::Builder;
use crate::table::isa;
use whyasm_codegen::graph::Lane;
use whyasm_codegen::graph::{Operands, op};
use whyasm_codegen::reasons::counted;
use whyasm_ir::Arrange;
use whyasm_rules::{NodeId, Ty, pass_rules};

pass_rules! {
    SPLAT = optional Select "x86.build-vector.splat" "One value in every lane is put in the lowest lane, and shuffled from there."
        llvm "SelectionDAGLegalize::ExpandBUILD_VECTOR in CodeGen/SelectionDAG/LegalizeDAG.cpp";
    LOADS = optional Select "x86.build-vector.adjacent-loads" "Lanes that are loaded from neighbouring addresses are one wider load.";
    HALVES = required Select "x86.build-vector.halves" "A 256-bit vector is built as two halves, which are then joined.";
    TWO_FLOATS = optional Select "x86.build-vector.two-floats" "Two floats, in any order of lanes, are one two-source permute under XOP.";
    ONTO_CONSTANT = optional Select "x86.build-vector.onto-constant" "A vector that is mostly constant starts as a constant, and the other lanes are inserted.";
    INSERTS = optional Select "x86.build-vector.inserts" "The first value is moved into a register, and each further one is inserted."
        llvm "LowerBuildVectorAsInsert in Target/X86/X86ISelLowering.cpp";
    BYTE_PAIRS = optional Select "x86.build-vector.byte-pairs" "Without a way to insert a byte, bytes are paired in general registers and inserted as 16-bit lanes.";
    UNPACKS = required Select "x86.build-vector.unpacks" "Each value goes in a register of its own, and neighbours are interleaved until one vector is left.";
}

/// A vector with `scalar` in its lowest lane.
pub fn in_register(cx: &mut Builder, scalar: NodeId) -> NodeId {
    let (lane, ty) = (cx.graph[scalar].ty, register_type(cx.graph[scalar].ty));
    if lane.is_float() {
        return cx.cast(op::VIEW, ty, scalar);
    }
    if lane.bits > cx.pointer_type().bits {
        let poison = cx.poison(lane);
        return cx.assemble(ty, &[scalar, poison]);
    }
    let wide = cx.resize(op::ANYEXT, lane.bits.max(32), scalar);
    let opcode = if lane.bits == 64 { isa::MOVQ } else { isa::MOVD };
    // A short vector is loaded as an integer, which has no name.
    let is_raw = cx.graph[scalar].op == op::LOAD && cx.view().written_name(scalar).is_none();
    let role = || match is_raw {
        true => format!("the {} loaded, in the low end of a vector register", counted(lane.bytes(), "byte")),
        false => format!("{scalar} in lane 0 of a vector"),
    };
    cx.as_part(role, |cx| cx.make(opcode, ty, 0, &[wide]))
}

pub fn select(cx: &mut Builder, id: NodeId) -> Option<NodeId> {
    let (ty, scalars) = (cx.graph[id].ty, cx.graph[id].operands.clone());
    let features = cx.target.features;
    let defined: Vec<(u32, NodeId)> =
        (0..).zip(scalars.iter().copied()).filter(|&(_, scalar)| !cx.graph.is_undefined(scalar)).collect();
    let mut distinct: Operands = defined.iter().map(|&(_, scalar)| scalar).collect();
    distinct.arrange();
    distinct.dedup();
    let from_lowest_lanes = |cx: &mut Builder| {
        let lane = |&scalar: &NodeId| (!cx.graph.is_undefined(scalar)).then(|| (in_register(cx, scalar), 0));
        let lanes: Vec<Lane> = scalars.iter().map(lane).collect();
        shuffle::select_lanes(cx, id, ty, &lanes)
    };

    if distinct.len() == 1
        && let Some(splat) = cx.fire(
            cx.attempt(&SPLAT, id).remarking(|| "A shuffle can then copy it to the other lanes.".to_owned()),
            from_lowest_lanes,
        )
    {
        return Some(splat);
    }
    let filled = defined.last().map_or(0, |&(at, _)| at as usize + 1);
    if let Some(loaded) = load_together(cx, id, &scalars[..filled]) {
        return Some(loaded);
    }
    if ty.size() > 128 {
        return cx.fire_rule(&HALVES, id, |cx| {
            cx.remark(|| "Lanes can be inserted only in 128 bits, so each half is built alone.".to_owned());
            let halves = scalars.chunks(scalars.len() / 2).zip(["low", "high"]);
            let halves: Operands = halves
                .map(|(half, side)| {
                    cx.as_part(|| format!("the vector's {side} half"), |cx| cx.assemble(ty.half(), half))
                })
                .collect();
            cx.intern(op::CONCAT, ty, 0, &halves)
        });
    }
    if ty.lane() == Ty::float(32) && distinct.len() == 2 && defined.len() > 2 {
        let attempt = features.require(cx.attempt(&TWO_FLOATS, id), Feature::Xop, "vpermil2ps");
        if let Some(permuted) = cx.fire(attempt, from_lowest_lanes) {
            return Some(permuted);
        }
    }
    let variables: Vec<_> =
        defined.iter().copied().filter(|&(_, scalar)| cx.graph.constant(scalar).is_none()).collect();
    if variables.len() < defined.len()
        && let Some(built) = onto_constant(cx, id, &variables, defined.len())
    {
        return Some(built);
    }
    if ty.bits < 64 || ty.is_int() {
        let attempt = cx
            .attempt(&INSERTS, id)
            .remarking(|| "The values are separate scalars, so the vector is filled a lane at a time.".to_owned());
        let attempt =
            if ty.bits == 16 { attempt } else { features.require(attempt, Feature::Sse41, "inserting such a lane") };
        let inserted = cx.fire(attempt, |cx| match defined[..] {
            [(0, first), ref rest @ ..] => {
                let start = in_register(cx, first);
                insert_all(cx, start, rest)
            }
            _ => {
                let start = cx.int(ty, 0);
                insert_all(cx, start, &defined)
            }
        });
        if inserted.is_some() {
            return inserted;
        }
    }
    let paired = if ty.bits == 8 { cx.fire_rule(&BYTE_PAIRS, id, |cx| byte_pairs(cx, ty, &scalars)) } else { None };
    paired.or_else(|| {
        cx.fire(
            cx.attempt(&UNPACKS, id).remarking(|| {
                "The values start as scalars, which are joined in pairs, and then the pairs likewise.".to_owned()
            }),
            |cx| unpacks(cx, id, &scalars),
        )
    })
}

/// A vector like `id` with these scalars in its lowest lanes, if one load can bring them all.
fn load_together(cx: &mut Builder, id: NodeId, scalars: &[NodeId]) -> Option<NodeId> {
    let ty = cx.graph[id].ty;
    let opcode = match scalars.len() as u32 * ty.bits {
        _ if scalars.len() < 2 || !address::are_adjacent(&cx.graph, scalars) => return None,
        32 => isa::MOVSS_LOAD,
        64 => isa::MOVSD_LOAD,
        bits if bits == ty.size() => {
            if ty.is_int() {
                isa::MOVDQU_LOAD
            } else {
                isa::MOVUPS_LOAD
            }
        }
        _ => return None,
    };
    let remark = || {
        format!(
            "The {} values from {} on lie side by side in memory, so one load brings them all.",
            scalars.len(),
            scalars[0]
        )
    };
    cx.fire(cx.attempt(&LOADS, id).covering(scalars.iter().copied()).remarking(remark), |cx| {
        cx.in_block(cx.graph[scalars[0]].block, |cx| {
            let operand = address::memory_of_all(cx, scalars);
            cx.make(opcode, ty, 0, &[operand])
        })
    })
}

/// The inserts are not simplified, or they would become a built vector again.
fn insert_all(cx: &mut Builder, start: NodeId, lanes: &[(u32, NodeId)]) -> NodeId {
    lanes.iter().fold(start, |vector, &(at, scalar)| {
        let insert = |cx: &mut Builder| cx.intern(op::INSERT, cx.graph[start].ty, at.into(), &[vector, scalar]);
        cx.as_part(|| format!("the lanes so far, with {scalar} put in place {at} of the register"), insert)
    })
}

fn onto_constant(cx: &mut Builder, id: NodeId, variables: &[(u32, NodeId)], defined: usize) -> Option<NodeId> {
    let (ty, scalars) = (cx.graph[id].ty, cx.graph[id].operands.clone());
    let count = variables.len();
    let attempt =
        cx.attempt(&ONTO_CONSTANT, id).guard("at least half the lanes are constants", 2 * count <= defined, || {
            format!("{} of {defined} are", defined - count)
        });
    cx.fire(attempt, |cx| {
        cx.remark(|| "The other lanes are constants, so only the variables are put in one by one.".to_owned());
        let poison = cx.poison(ty.lane());
        let constants: Operands =
            scalars.iter().map(|&scalar| if cx.graph.constant(scalar).is_some() { scalar } else { poison }).collect();
        let start = cx.assemble(ty, &constants);
        match variables {
            // The move into a vector clears the other lanes anyway.
            [(0, first), rest @ ..] if ty.is_int() && cx.graph.constant(start) == Some(0) => {
                let wide = cx.resize(op::ZEXT, ty.bits.max(32), *first);
                let register = in_register(cx, wide);
                let start = cx.cast(op::BITCAST, ty, register);
                insert_all(cx, start, rest)
            }
            _ => insert_all(cx, start, variables),
        }
    })
}

fn byte_pairs(cx: &mut Builder, ty: Ty, bytes: &[NodeId]) -> NodeId {
    cx.remark(|| "SSE2 can insert only 16-bit lanes, so the bytes are first joined in pairs.".to_owned());
    let word = |pair: &[NodeId]| {
        let wide = match [0, 1].map(|at| cx.graph.is_undefined(pair[at])) {
            [true, true] => return cx.poison(Ty::int(16)),
            [false, true] => cx.resize(op::ANYEXT, 32, pair[0]),
            [lacks_low, _] => {
                let low = if lacks_low { cx.int(Ty::int(32), 0) } else { cx.resize(op::ZEXT, 32, pair[0]) };
                let high = cx.resize(op::ANYEXT, 32, pair[1]);
                let raised = cx.binary_with(op::SHL, high, 8);
                cx.as_part(|| format!("the pair of {} and {}", pair[0], pair[1]), |cx| cx.binary(op::OR, low, raised))
            }
        };
        cx.as_part(|| format!("the pair of {} and {}", pair[0], pair[1]), |cx| cx.resize(op::ANYEXT, 16, wide))
    };
    let words: Operands = bytes.chunks(2).map(word).collect();
    let vector = cx.assemble(ty.recut(Ty::int(16)), &words);
    cx.cast(op::BITCAST, ty, vector)
}

/// A vector with these scalars in its lowest lanes.
fn unpacks(cx: &mut Builder, id: NodeId, scalars: &[NodeId]) -> NodeId {
    let ty = cx.graph[id].ty;
    let is_undefined = |cx: &Builder, scalars: &[NodeId]| scalars.iter().all(|&scalar| cx.graph.is_undefined(scalar));
    let (low, high) = scalars.split_at(scalars.len() / 2);
    match scalars {
        _ if is_undefined(cx, scalars) => return cx.poison(ty),
        &[only] => return in_register(cx, only),
        _ if let Some(loaded) = load_together(cx, id, scalars) => return loaded,
        _ if is_undefined(cx, high) => return unpacks(cx, id, low),
        _ => {}
    }
    let high_part = unpacks(cx, id, high);
    let low_part = if is_undefined(cx, low) { high_part } else { unpacks(cx, id, low) };
    let opcode = match (low.len() as u32 * ty.bits, ty.is_float()) {
        (8, _) => isa::PUNPCKLBW,
        (16, _) => isa::PUNPCKLWD,
        (32, false) => isa::PUNPCKLDQ,
        (32, true) => isa::UNPCKLPS,
        (_, false) => isa::PUNPCKLQDQ,
        (_, true) => isa::MOVLHPS,
    };
    let are_named =
        cx.journal.settings.draws() && scalars.iter().all(|&scalar| cx.view().written_name(scalar).is_some());
    let role = || match *scalars {
        [first, second] if are_named => format!("{first} beside {second}"),
        _ if low == high => format!("{low_part} twice over, by copying that within its register"),
        [first, .., last] if are_named => format!("the {} lanes from {first} to {last}", scalars.len()),
        _ => format!("{} lanes side by side", scalars.len()),
    };
    cx.as_part(role, |cx| cx.make(opcode, ty, 0, &[low_part, high_part]))
}
