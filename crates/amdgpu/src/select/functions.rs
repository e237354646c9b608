//! The functions that AMDGPU's rules call.

use super::{memory, pack, reasons, slots};
use crate::address;
use crate::hardware::ops::{CLAMP, Details, OnMasks};
use crate::hardware::registers::EXEC;
use crate::hardware::table::{Comparison, Form, ROWS, Row, isa};
use crate::hardware::trap::steps;
use crate::hardware::{Chip, Generation, System, ops, trap};
use crate::prepare::divergence;
use crate::subtarget::Builder;
use crate::subtarget::Subtarget;
use std::sync::LazyLock;
use whyasm_codegen::graph::{LOOSE, Predicate, low_bits, op};
use whyasm_codegen::rewrite::RuleFunction;
use whyasm_codegen::rule_functions;
use whyasm_rules::{NodeId, RuleValue, Ty};

static COMPARISONS: LazyLock<Vec<(Comparison, &Row)>> =
    LazyLock::new(|| ROWS.iter().filter_map(|row| Some((row.comparison?, row))).collect());

pub fn all() -> Vec<RuleFunction<Subtarget>> {
    rule_functions! {
        // The chip.
        wave(cx) -> u32 = cx.target.chip.lanes;
        has_gfx9(cx) -> bool = cx.target.chip.generation >= Generation::Gfx9;
        has_gfx10(cx) -> bool = cx.target.chip.generation >= Generation::Gfx10;
        clamps_nan(cx) -> bool = cx.target.mode.clamps_nan;
        is_gfx11(cx) -> bool = cx.target.chip.generation >= Generation::Gfx11;
        may_flush(cx) -> bool = cx.target.mode.singles.may_flush;
        may_flush_type(cx, ty: Ty) -> bool = cx.target.mode.denormals(ty.bits).may_flush;
        may_ignore_trap(cx) -> bool = trap::may_be_ignored(cx.target.chip);

        // Facts about values.
        scalar(cx, a: NodeId) -> bool = divergence::is_scalar(cx, a);
        has_constant_half(cx, a: NodeId) -> bool = has_constant_half(cx, a);
        may_use_reciprocal(cx, a: NodeId) -> bool = whyasm_ir::Flags(cx.graph[a].payload as u16).has(whyasm_ir::Flags::ARCP);
        is_loose(cx, a: NodeId) -> bool = whyasm_ir::Flags(cx.graph[a].payload as u16).has(LOOSE);
        is_number(cx, a: NodeId) -> bool = is_number(cx, a);
        is_sum(cx, a: NodeId) -> bool = address::split(&cx.graph, a).0 != Some(a);
        is_here(cx, a: NodeId) -> bool = cx.graph[a].block == cx.block();
        users(cx, a: NodeId) -> u32 = cx.uses.get(a.index()).map_or(1, |&count| count.max(1));
        is_narrow_int(_, ty: Ty) -> bool = ty.is_int() && ty.bits < 32;
        is_local(cx, a: NodeId) -> bool = is_local(cx, a);
        fits_alignment(cx, access: NodeId) -> bool = memory::fits_alignment(cx, access);

        // Building.
        immediate(cx, a: NodeId) -> NodeId = immediate(cx, a);
        scc(cx, condition: NodeId) -> NodeId = scalar_condition(cx, condition);
        compare_lanes(cx, a: NodeId) -> NodeId = compare(cx, Form::Vopc, a);
        clamped(cx, a: NodeId) -> NodeId = clamped(cx, a);
        quieted(cx, a: NodeId) -> NodeId = quieted(cx, a);
        packed(cx, a: NodeId) -> NodeId = pack::select(cx, a);
        load_signed(cx, load: NodeId) -> NodeId = memory::select(cx, load, true);
        slot_address(cx, slot: NodeId) -> NodeId = slots::slot_address(cx, slot);
        stack_pointer(cx) -> NodeId = slots::stack_pointer(cx);
        end_of_local_memory(cx) -> i64 = cx.state.frame.local_bytes as i64;
        address_of(cx, symbol: NodeId) -> NodeId = address_of(cx, symbol, false);
        table_entry(cx, symbol: NodeId) -> NodeId = table_entry(cx, symbol);
        trap(cx, memory: NodeId) -> NodeId = effect(cx, memory, |cx| nodes(cx.target.chip, cx, memory));
        end(cx, memory: NodeId) -> NodeId = effect(cx, memory, |cx| cx.intern(ops::END, Ty::MEMORY, 0, &[memory]));
    }
}

fn has_constant_half(cx: &Builder, a: NodeId) -> bool {
    let node = &cx.graph[a];
    node.op == op::CONST || node.op == op::PAIR && node.operands.iter().any(|&half| cx.graph.is_constant(half))
}

/// Whether a float is a constant, and no NaN.
fn is_number(cx: &Builder, a: NodeId) -> bool {
    let node = &cx.graph[a];
    let fraction_bits = match node.ty.bits {
        16 => 10,
        32 => 23,
        _ => 52,
    };
    let is_number =
        |bits: i64| bits as u64 & low_bits(node.ty.bits - 1) <= low_bits(node.ty.bits - 1) & !low_bits(fraction_bits);
    cx.graph.is_constant(a) && (0..node.ty.lanes()).all(|lane| cx.graph.constant_lane(a, lane).is_none_or(is_number))
}

/// Whether a float is known not to be a signalling NaN, or it does not matter.
fn is_quiet(cx: &Builder, a: NodeId) -> bool {
    let node = &cx.graph[a];
    // Outside IEEE mode a minimum treats all NaNs alike.
    !cx.target.mode.is_ieee
        || is_number(cx, a)
        || matches!(node.op, isa::V_MIN_F16 | isa::V_MIN_F32 | isa::V_MIN_F64 | isa::V_PK_MIN_F16)
        || matches!(node.op, isa::V_MAX_F16 | isa::V_MAX_F32 | isa::V_MAX_F64 | isa::V_PK_MAX_F16)
        || match op::form(node.op) {
            Some(op::Form::Float(_)) => !matches!(node.op, op::FNEG | op::FABS | op::COPYSIGN),
            Some(op::Form::Convert(..)) => true,
            _ => false,
        }
}

fn quieted(cx: &mut Builder, a: NodeId) -> NodeId {
    let ty = cx.graph[a].ty;
    let max = match (ty.is_vector(), ty.bits) {
        (true, 16) => isa::V_PK_MAX_F16,
        (false, 16) => isa::V_MAX_F16,
        (false, 32) => isa::V_MAX_F32,
        (false, 64) => isa::V_MAX_F64,
        _ => return a,
    };
    if ty.is_float() && !is_quiet(cx, a) {
        let role = || format!("{a} made quiet, as the instruction that reads it would not pass over a signalling NaN");
        cx.as_part(role, |cx| cx.intern(max, ty, 0, &[a, a]))
    } else {
        a
    }
}

fn immediate(cx: &mut Builder, a: NodeId) -> NodeId {
    let ty = cx.graph[a].ty;
    if !cx.graph.is_constant(a) || ty.size() > 64 {
        return cx.misuse(ty, format!("an immediate of {}", cx.name_of(a)));
    }
    let lane = |lane| cx.graph.constant_lane(a, lane).or(cx.graph.constant_lane(a, lane ^ 1)).unwrap_or(0);
    let bits = if ty.is_vector() { i64::from((lane(1) << 16 | lane(0) & 0xffff) as i32) } else { lane(0) };
    cx.intern(op::IMMEDIATE, ty, bits, &[])
}

fn clamped(cx: &mut Builder, a: NodeId) -> NodeId {
    let node = cx.graph[a].clone();
    if !ops::row(node.op).is_some_and(|row| row.form.is_vector_alu()) {
        return cx.misuse(node.ty, "a clamp on what is not a vector instruction".into());
    }
    cx.intern(node.op, node.ty, Details { flags: CLAMP, ..Details::default() }.pack(), &node.operands)
}

/// The instruction of the form `Sopc` or `Vopc` for a comparison.
fn compare(cx: &mut Builder, form: Form, comparison: NodeId) -> NodeId {
    let node = cx.graph[comparison].clone();
    let bits = node.operands.first().map_or(0, |&first| cx.graph[first].ty.bits);
    let wanted = match node.op {
        op::FCMP => Comparison { outcomes: node.payload as u8 & 15, is_signed: false },
        op::ICMP => {
            let predicate = Predicate::from_raw(node.payload);
            let outcomes = [std::cmp::Ordering::Equal, std::cmp::Ordering::Greater, std::cmp::Ordering::Less];
            let outcomes =
                outcomes.iter().rev().fold(0, |all, &outcome| all << 1 | u8::from(predicate.accepts(outcome)));
            Comparison { outcomes, is_signed: predicate.is_signed() }
        }
        _ => return cx.refuse(comparison),
    };
    let suits =
        |row: &Row| (row.form, row.sources[0].bits(), row.sources[0].is_float()) == (form, bits, node.op == op::FCMP);
    match COMPARISONS.iter().find(|&&(tested, row)| tested == wanted && suits(row)) {
        Some((_, row)) => cx.intern(row.op, if form == Form::Sopc { Ty::FLAGS } else { Ty::BOOL }, 0, &node.operands),
        None => cx.refuse(comparison),
    }
}

/// The mask that a condition tests, and whether it asks for a clear bit.
pub fn mask_test(cx: &Builder, condition: NodeId) -> (NodeId, bool) {
    match (cx.graph[condition].op, cx.graph[condition].operands.as_slice()) {
        (op::XOR, &[mask, ones]) if cx.graph.constant(ones) == Some(-1) => (mask, true),
        _ => (condition, false),
    }
}

/// SCC, set to a condition that is the same in every running lane. The bits of other lanes mean nothing.
pub fn scalar_condition(cx: &mut Builder, condition: NodeId) -> NodeId {
    if cx.graph[condition].ty != Ty::BOOL {
        return cx.misuse(Ty::FLAGS, format!("a condition of {}", cx.name_of(condition)));
    }
    if cx.graph[condition].op == op::ICMP && divergence::is_scalar(cx, condition) {
        let role = reasons::scalar_test(cx, condition);
        return cx.as_part(|| role, |cx| cx.as_copy_of(Some(condition), |cx| compare(cx, Form::Sopc, condition)));
    }
    let ((mask, is_inverted), exec) =
        (mask_test(cx, condition), cx.intern(ops::REGISTER, Ty::BOOL, EXEC.0.into(), &[]));
    let and = ops::for_masks(if is_inverted { OnMasks::AndNot } else { OnMasks::And }, cx.target.chip);
    let role = || format!("{condition} in the flag SCC, from its mask's bits for the running lanes (exec)");
    let test = cx.as_part(role, |cx| cx.intern(and, Ty::BOOL, 0, &[exec, mask]));
    cx.intern(op::FLAGS, Ty::FLAGS, 0, &[test])
}

fn symbol_of(cx: &Builder, a: NodeId) -> Option<u32> {
    (cx.graph[a].op == op::SYMBOL).then_some(cx.graph[a].payload as u32)
}

/// Graphics drivers link nothing in from elsewhere.
fn is_local(cx: &Builder, a: NodeId) -> bool {
    matches!(cx.target.chip.system, System::Pal | System::Mesa)
        || symbol_of(cx, a).is_some_and(|symbol| cx.graph.symbols[symbol as usize].is_local)
}

fn address_of(cx: &mut Builder, a: NodeId, is_entry: bool) -> NodeId {
    let Some(symbol) = symbol_of(cx, a) else {
        return cx.misuse(Ty::int(64), "the address of what is no symbol".into());
    };
    let relocation = cx.relocation(symbol, 0);
    cx.intern(ops::ADDRESS, Ty::int(64), is_entry.into(), &[relocation])
}

fn table_entry(cx: &mut Builder, a: NodeId) -> NodeId {
    let operands = [cx.none(), address_of(cx, a, true), cx.int(Ty::int(32), 0)];
    cx.intern(isa::S_LOAD_DWORDX2, Ty::int(64), 0, &operands)
}

fn effect(cx: &mut Builder, memory: NodeId, build: impl FnOnce(&mut Builder) -> NodeId) -> NodeId {
    if cx.graph[memory].ty != Ty::MEMORY {
        return cx.misuse(Ty::MEMORY, "an effect without the state of memory".into());
    }
    build(cx)
}

pub fn nodes(chip: Chip, cx: &mut Builder, memory: NodeId) -> NodeId {
    steps(chip).fold(memory, |memory, (op, code)| {
        let code = code.map(|code| cx.int(Ty::int(32), code));
        cx.intern(op, Ty::MEMORY, 0, &[&[memory], code.as_slice()].concat())
    })
}
