//! The functions that x86's rules can call.

use crate::address::Reference;
use crate::condition::{Condition, float_predicate, xop_predicate};
use crate::features::{Feature, Mode};
use crate::idioms::{self, bytes, clamps, lanes, products};
use crate::models::Model;
use crate::subtarget::Builder;
use crate::table::{KEEPS, isa, row};
use crate::{address, build, carry, fused, shuffle};
use whyasm_codegen::graph::Lane;
use whyasm_codegen::graph::{FLOATING, FloatPredicate, Node, Predicate, op};
use whyasm_codegen::rewrite::RuleFunction;
use whyasm_codegen::rule_functions;
use whyasm_rules::{NodeId, Op, Ty};

pub fn all() -> Vec<RuleFunction<crate::Subtarget>> {
    rule_functions! {
        has(cx, feature: Feature) -> bool = cx.target.features.has(feature);
        model(cx) -> Model = cx.target.model;
        fits_32_bits(_, value: i64) -> bool = i32::try_from(value).is_ok();
        register_type(_, ty: Ty) -> Ty = register_type(ty);

        // Conditions.
        condition(_, p: Predicate) -> Condition = Condition::of(p);
        tests_byte(_, test: Condition) -> bool = test == Condition::EQUAL || test == Condition::UNEQUAL;
        on_byte(_, test: Condition, set: Condition) -> Condition = if test == Condition::EQUAL { set.inverse() } else { set };
        xop_predicate(_, p: Predicate) -> i64 = xop_predicate(p);
        compare_floats(cx, a: NodeId, b: NodeId) -> NodeId = on_floats(cx, COMPARISONS, Ty::FLAGS, 0, &[a, b]);
        compare_to_mask(cx, p: FloatPredicate, a: NodeId, b: NodeId) -> NodeId = compare_to_mask(cx, p, a, b);

        // Addresses.
        memory(cx, access: NodeId) -> NodeId = address::memory(cx, access);
        sum(cx, a: NodeId) -> NodeId = address::sum(cx, a);
        address_terms(cx, a: NodeId) -> u32 = address::terms(cx, a);
        is_local(cx, a: NodeId) -> bool = address::is_direct(cx, a);
        is_position_independent(cx) -> bool = cx.target.features.is(Mode::PositionIndependent);
        is_loaded_at_start(cx, variable: NodeId) -> bool = address::is_loaded_at_start(cx, variable);
        probes_stack(cx) -> bool = cx.target.features.is(Mode::ProbesStack);
        pool(cx, constant: NodeId) -> NodeId = address::pool(cx, constant);
        got_entry(cx, symbol: NodeId) -> NodeId = address::linked(cx, symbol, Reference::Entry, None);
        thread_block(cx) -> NodeId = address::thread_block(cx);
        in_thread(cx, variable: NodeId, block: NodeId) -> NodeId = address::linked(cx, variable, Reference::InThread, Some(block));
        thread_entry(cx, variable: NodeId) -> NodeId = address::linked(cx, variable, Reference::ThreadEntry, None);
        thread_look_up(cx, variable: NodeId) -> NodeId = address::linked(cx, variable, Reference::ThreadLookUp, None);
        dynamic_area(cx, memory: NodeId) -> NodeId = address::dynamic_area(cx, memory);
        growing(cx, memory: NodeId) -> NodeId = address::growing(cx, memory);
        is_foldable_load(cx, a: NodeId) -> bool = cx.graph[a].op == op::LOAD && cx.is_used_once(a);

        // Scalars.
        word_type(cx) -> Ty = cx.pointer_type();
        shift_count(cx, ty: Ty, amount: NodeId) -> NodeId = shift_count(cx, ty, amount);
        clears_upper_half(cx, a: NodeId) -> bool = clears_upper_half(cx, a);
        converted(cx, ty: Ty, a: NodeId) -> NodeId = convert_float(cx, ty, a);
        has_high_half(cx, signed: i64, a: NodeId, b: NodeId) -> bool = is_computed(cx, if signed != 0 { op::MULHS } else { op::MULHU }, cx.graph[a].ty, &[a, b]);
        minimum(cx, a: NodeId, b: NodeId) -> NodeId = on_floats(cx, MINIMA, cx.graph[a].ty, 0, &[a, b]);
        maximum(cx, a: NodeId, b: NodeId) -> NodeId = on_floats(cx, MAXIMA, cx.graph[a].ty, 0, &[a, b]);
        round(cx, a: NodeId, mode: i64) -> NodeId = on_floats(cx, ROUNDINGS, cx.graph[a].ty, mode, &[a]);
        fused(cx, a: NodeId, b: NodeId, c: NodeId) -> NodeId = cx.make(op::FMA, cx.graph[a].ty, 0, &[a, b, c]);
        parity(cx, a: NodeId) -> NodeId = parity(cx, a);
        multiply_add(cx, a: NodeId, b: NodeId, c: NodeId) -> NodeId = fused::multiply_add(cx, [a, b, c]);
        is_unpredictable(cx, a: NodeId) -> bool = cx.state.is_unpredictable(&cx.graph, a);

        // Carries.
        tests_sum(cx, test: NodeId) -> bool = carry::wrapped_sum(cx, test).is_some();
        carry_of_sum(cx, test: NodeId) -> NodeId = carry::of_sum(cx, test);
        has_difference(cx, a: NodeId, b: NodeId) -> bool = is_computed(cx, op::SUB, cx.graph[a].ty, &[a, b]);
        carry_sense(cx, c: NodeId) -> i64 = carry::sense(cx, c);
        carries_out(cx, a: NodeId, b: NodeId, c: NodeId) -> bool = [op::CARRY, op::BORROW].into_iter().any(|op| is_computed(cx, op, Ty::BOOL, &[a, b, c]));
        as_carry(cx, c: NodeId) -> NodeId = carry::flag(cx, c);

        // Idioms in narrow lanes.
        is_unsigned(cx, a: NodeId, bits: u32) -> bool = idioms::is_narrow(cx, a, bits, false);
        is_short(cx, a: NodeId, bits: u32) -> bool = idioms::is_narrow(cx, a, bits, true);
        narrowed(cx, a: NodeId, bits: u32) -> NodeId = cx.resize(op::ZEXT, bits, a);
        average(cx, a: NodeId, b: NodeId) -> NodeId = idioms::average(cx, [a, b]);
        rounded_product(cx, a: NodeId, b: NodeId) -> NodeId = idioms::by_registers(cx, isa::PMULHRSW, 16, [a, b]);
        has_factors(cx, a: NodeId, bits: u32) -> bool = products::has_factors(cx, a, bits);
        are_pairs(cx, a: NodeId, b: NodeId, bits: u32) -> bool = products::are_pairs(cx, [a, b], bits);
        word_products(cx, a: NodeId, b: NodeId) -> NodeId = products::sum(cx, isa::PMADDWD, 16, [a, b]);
        byte_products(cx, a: NodeId, b: NodeId) -> NodeId = products::sum(cx, isa::PMADDUBSW, 8, [a, b]);
        saturates(cx, a: NodeId, signed: i64) -> bool = clamps::saturated(cx, a, signed != 0).is_some();
        can_pack(cx, ty: Ty, signed: i64) -> bool = clamps::can_pack(cx, ty, signed != 0);
        saturating_pack(cx, a: NodeId, signed: i64) -> NodeId = clamps::by_packs(cx, a, signed != 0);
        saturates_operation(cx, a: NodeId, signed: i64) -> bool = clamps::operation(cx, a, signed != 0).is_some();
        saturating_operation(cx, a: NodeId, signed: i64) -> NodeId = clamps::by_operation(cx, a, signed != 0);
        packed_to_bytes(cx, a: NodeId) -> NodeId = clamps::packed_to_bytes(cx, a);

        // Idioms in single bytes and lanes.
        is_reversal(cx, a: NodeId) -> bool = bytes::reversal(cx, a).is_some();
        reversed(cx, a: NodeId) -> NodeId = bytes::reversed(cx, a);
        is_wide_load(cx, a: NodeId) -> bool = bytes::wide_load(cx, a).is_some();
        loaded_at_once(cx, a: NodeId) -> NodeId = bytes::loaded_at_once(cx, a);
        are_side_by_side(cx, a: NodeId, b: NodeId) -> bool = bytes::lower_store(cx, [a, b]).is_some();
        stored_at_once(cx, a: NodeId, b: NodeId) -> NodeId = bytes::stored_at_once(cx, [a, b]);
        is_lanewise(cx, a: NodeId) -> bool = lanes::is_lanewise(cx, a);
        on_whole_vectors(cx, a: NodeId) -> NodeId = lanes::on_whole_vectors(cx, a);
        adds_neighbours(cx, a: NodeId) -> bool = lanes::neighbours(&cx.graph, a).is_some();
        paired(cx, a: NodeId, side: u32) -> NodeId = lanes::neighbours(&cx.graph, a).map_or(a, |both| both[side as usize & 1]);
        alternates(cx, a: NodeId) -> bool = lanes::alternation(&cx.graph, a).is_some();
        alternated(cx, a: NodeId, side: u32) -> NodeId = lanes::alternation(&cx.graph, a).map_or(a, |both| both[side as usize & 1]);
        interleaves_four(cx, a: NodeId) -> bool = lanes::four_runs(&cx.graph, a).is_some();
        in_two_rounds(cx, a: NodeId) -> NodeId = lanes::in_two_rounds(cx, a);
        mask_bits(cx, mask: NodeId) -> u32 = lanes::mask_bits(&cx.graph, mask);
        folded_mask(cx, any: i64, mask: NodeId) -> NodeId = lanes::folded_mask(cx, any != 0, mask);
        before_widening(cx, a: NodeId) -> NodeId = lanes::before_widening(cx, a);

        // Vectors.
        vector_bits(cx) -> u32 = idioms::register_bits(cx);
        spares_vectors(cx) -> bool = cx.habits.spares_vectors;
        two_lanes(cx, ty: Ty, first: i64, second: i64) -> NodeId = cx.ints(ty, (0..ty.lanes()).map(|at| [first, second][at as usize % 2]));
        defined_lanes(cx, a: NodeId) -> u32 = cx.graph[a].operands.iter().filter(|&&lane| !cx.graph.is_undefined(lane)).count() as u32;
        are_adjacent(cx, a: NodeId, b: NodeId) -> bool = address::are_adjacent(&cx.graph, &[a, b]);
        memory_of_both(cx, a: NodeId, b: NodeId) -> NodeId = address::memory_of_all(cx, &[a, b]);
        is_widened(cx, a: NodeId) -> bool = widened_words(cx, a).is_some();
        low_halves(cx, a: NodeId) -> NodeId = low_halves(cx, a, false);
        cleared_halves(cx, a: NodeId) -> NodeId = low_halves(cx, a, true);
        is_own_result(cx, a: NodeId) -> bool = is_own_result(cx, a);
        is_only_halved(cx, a: NodeId) -> bool = is_only_halved(cx, a);
        is_joined(cx, a: NodeId) -> bool = cx.graph[a].op == op::CONCAT;
        in_register(cx, scalar: NodeId) -> NodeId = build::in_register(cx, scalar);
        insert_half(cx, v: NodeId, half: NodeId, which: i64) -> NodeId = shuffle::insert_half(cx, v, half, which);
        and_not(cx, a: NodeId, b: NodeId) -> NodeId = and_not(cx, a, b);
        lane_first(cx, v: NodeId, lane: u32) -> NodeId = rearrange(cx, [v, v], |at| (at == 0).then_some((v, lane)));
        with_lane(cx, v: NodeId, lane: u32, from: NodeId) -> NodeId = rearrange(cx, [v, from], |at| Some(if at == lane { (from, 0) } else { (v, at) }));
        alternate(cx, a: NodeId, b: NodeId, odd: u32) -> NodeId = rearrange(cx, [a, b], |at| Some(([a, b][at as usize % 2], at & !1 | odd)));
        blend_by(cx, mask: NodeId, a: NodeId, b: NodeId) -> NodeId = blend_by(cx, mask, a, b);
        spread(cx, a: NodeId, ty: Ty) -> NodeId = spread(cx, a, ty);
        nibble_table(cx, ty: Ty, digits: i64) -> NodeId = cx.ints(ty, (0..ty.lanes()).map(|at| digits >> (at % 16 * 4) & 15));
        reversing_selector(cx, ty: Ty) -> NodeId = cx.ints(Ty::int(8).with_lanes(16), (0..16).map(|at| 0x50 | at ^ (i64::from(ty.bits / 8) - 1)));
        shift_each_lane(cx, shift: NodeId) -> NodeId = shift_each_lane(cx, shift);
        shift_in_steps(cx, shift: NodeId) -> NodeId = shift_in_steps(cx, shift);
    }
}

/// The vector that a scalar is the lowest lane of.
pub fn register_type(ty: Ty) -> Ty {
    if ty.is_vector() { ty } else { ty.with_lanes(128 / ty.bits.max(8)) }
}

/// For a float, a double, a vector of floats and one of doubles.
type FloatForms = [Op; 4];
const COMPARISONS: FloatForms = [isa::UCOMISS, isa::UCOMISD, isa::UCOMISS, isa::UCOMISD];
const MASKS: FloatForms = [isa::CMPSS, isa::CMPSD, isa::CMPPS, isa::CMPPD];
const MINIMA: FloatForms = [isa::MINSS, isa::MINSD, isa::MINPS, isa::MINPD];
const MAXIMA: FloatForms = [isa::MAXSS, isa::MAXSD, isa::MAXPS, isa::MAXPD];
const ROUNDINGS: FloatForms = [isa::ROUNDSS, isa::ROUNDSD, isa::ROUNDPS, isa::ROUNDPD];

/// The form that suits its first operand.
fn on_floats(cx: &mut Builder, forms: FloatForms, ty: Ty, payload: i64, operands: &[NodeId]) -> NodeId {
    let from = cx.graph[operands[0]].ty;
    cx.make(forms[2 * usize::from(from.is_vector()) + usize::from(from.bits != 32)], ty, payload, operands)
}

fn convert_float(cx: &mut Builder, ty: Ty, a: NodeId) -> NodeId {
    let from = cx.graph[a].ty;
    if from == ty { a } else { cx.cast(if from.bits < ty.bits { op::FPEXT } else { op::FPTRUNC }, ty, a) }
}

fn compare_to_mask(cx: &mut Builder, predicate: FloatPredicate, a: NodeId, b: NodeId) -> NodeId {
    let (ty, (number, is_swapped)) = (cx.graph[a].ty, float_predicate(predicate));
    let (parts, logic) = match number {
        8 if !cx.target.features.has(Feature::Avx) => ([0, 3], isa::ORPS),
        12 if !cx.target.features.has(Feature::Avx) => ([4, 7], isa::ANDPS),
        _ => return on_floats(cx, MASKS, ty, number, &if is_swapped { [b, a] } else { [a, b] }),
    };
    let masks = parts.map(|number| {
        let test = match number {
            0 => "are equal",
            3 => "include a NaN",
            4 => "differ",
            _ => "include no NaN",
        };
        cx.as_part(
            || format!("where {a} and {b} {test}, as SSE needs two comparisons for this test"),
            |cx| on_floats(cx, MASKS, ty, number, &[a, b]),
        )
    });
    cx.make(logic, ty, 0, &masks)
}

/// A shift reads only the low five or six bits of its amount, so what changes no more than the others is skipped.
fn shift_count(cx: &mut Builder, ty: Ty, mut amount: NodeId) -> NodeId {
    loop {
        amount = cx.source_of(amount, if ty.bits == 64 { 63 } else { 31 });
        let node = &cx.graph[amount];
        match (node.op, node.operands.as_slice()) {
            (op::ZEXT | op::SEXT | op::ANYEXT | op::TRUNC, &[source]) if cx.graph[source].ty.bits >= 8 => {
                amount = source
            }
            _ => return amount,
        }
    }
}

/// Whether this block needs that operation anyway.
fn is_computed(cx: &Builder, op: Op, ty: Ty, operands: &[NodeId]) -> bool {
    let found = cx.graph.find((op, ty, cx.block(), 0), operands);
    found.is_some_and(|found| cx.uses.get(found.index()).is_some_and(|&uses| uses > 0))
}

/// Whether an odd number of bits is set.
fn parity(cx: &mut Builder, mut value: NodeId) -> NodeId {
    while let ty = cx.graph[value].ty
        && ty.bits > 8
        && !cx.has_failed()
    {
        let (high, half) = (cx.binary_with(op::LSHR, value, (ty.bits / 2).into()), ty.with_bits(ty.bits / 2));
        let [low, high] = [value, high].map(|part| cx.cast(op::TRUNC, half, part));
        value = cx.as_part(
            || format!("the two halves in {} bits, with the same parity", half.bits),
            |cx| cx.binary(op::XOR, low, high),
        );
    }
    let flags = cx.make(isa::TEST, Ty::FLAGS, 0, &[value, value]);
    cx.make(isa::SET, Ty::BOOL, Condition::ODD.0.into(), &[flags])
}

fn clears_upper_half(cx: &Builder, id: NodeId) -> bool {
    let node = &cx.graph[id];
    let op = if node.op == op::RESULT { cx.graph[node.operands[0]].op } else { node.op };
    // A scan of zero leaves its destination as it was, and so does a swap that succeeds.
    let writes = op == op::ZEROED || op::is_instruction(op) && !row(op).has(KEEPS);
    writes && node.ty == Ty::int(32)
}

/// The 16-bit lanes that a value is the sign extension of, if nothing else needs that.
fn widened_words(cx: &Builder, a: NodeId) -> Option<NodeId> {
    let narrow = cx.graph[a].operands.first().filter(|_| cx.graph[a].op == op::SEXT_LOW && cx.is_used_once(a));
    narrow.copied().filter(|&narrow| cx.graph[narrow].ty.bits == 16)
}

/// A value with the low 16 bits of each lane of `a`, and above them zeros or else anything.
fn low_halves(cx: &mut Builder, a: NodeId, must_clear: bool) -> NodeId {
    match widened_words(cx, a) {
        Some(narrow) => cx.cast(op::ZEXT_LOW, cx.graph[a].ty, narrow),
        None if must_clear => cx.binary_with(op::AND, a, 0xffff),
        None => cx.source_of(a, 0xffff),
    }
}

/// Whether an instruction has made just this value, rather than a wider one of which it is a view.
fn is_own_result(cx: &Builder, id: NodeId) -> bool {
    let mut views =
        std::iter::successors(Some(&cx.graph[id]), |node| (node.op == op::VIEW).then(|| &cx.graph[node.operands[0]]));
    let is_made = |node: &Node| op::is_instruction(node.op) && node.op != isa::CHOOSE && node.block != FLOATING;
    views.find(|node| node.op != op::VIEW).is_some_and(|node| is_made(node) && node.ty.size() == 128)
}

/// Whether all that uses a vector takes one of its halves.
fn is_only_halved(cx: &Builder, id: NodeId) -> bool {
    let half = |which| cx.graph.find((op::HALF, cx.graph[id].ty.half(), cx.block(), which), &[id]);
    let uses = |node: NodeId| cx.uses.get(node.index()).map_or(0, |&uses| uses as usize);
    // Halves that selection has made are not counted yet.
    (0..2).filter_map(half).count() >= uses(id)
}

fn and_not(cx: &mut Builder, a: NodeId, b: NodeId) -> NodeId {
    let ty = cx.graph[b].ty;
    let is_integer = ty.is_int() && (ty.size() == 128 || cx.target.features.has(Feature::Avx2));
    cx.make(if is_integer { isa::PANDN } else { isa::ANDNPS }, ty, 0, &[a, b])
}

/// A shuffle of two vectors of one type, with each lane from where `lane` says.
fn rearrange(cx: &mut Builder, [a, b]: [NodeId; 2], lane: impl Fn(u32) -> Lane) -> NodeId {
    let ty = cx.graph[a].ty;
    let lanes: Vec<Lane> = (0..ty.lanes()).map(lane).collect();
    if !ty.is_vector() || cx.graph[b].ty != ty || lanes.iter().flatten().any(|&(_, at)| at >= ty.lanes()) {
        return cx.misuse(ty, format!("a shuffle of lanes that a {ty} and a {} do not both have", cx.graph[b].ty));
    }
    cx.gather(ty, &lanes)
}

fn blend_by(cx: &mut Builder, mask: NodeId, a: NodeId, b: NodeId) -> NodeId {
    let takes_first: Vec<bool> =
        (0..cx.graph[a].ty.lanes()).map(|at| cx.graph.constant_lane(mask, at) != Some(0)).collect();
    rearrange(cx, [a, b], |at| Some((if takes_first[at as usize] { a } else { b }, at)))
}

/// The low lanes of `a`, each repeated to fill a lane of `ty`.
fn spread(cx: &mut Builder, a: NodeId, ty: Ty) -> NodeId {
    let factor = (ty.bits / cx.graph[a].ty.bits.max(1)).max(1);
    let lanes = ty.lanes() * factor;
    let register = cx.slice(a, 0, lanes);
    let repeated = rearrange(cx, [register, register], |at| Some((register, at / factor)));
    cx.cast(op::BITCAST, ty, repeated)
}

fn shift_operands(cx: &mut Builder, shift: NodeId) -> Result<(Op, Ty, NodeId, NodeId), NodeId> {
    let node = &cx.graph[shift];
    match (node.op, node.operands.as_slice()) {
        (op::SHL | op::LSHR | op::ASHR, &[a, amounts]) if node.ty.is_vector() => Ok((node.op, node.ty, a, amounts)),
        _ => Err(cx.misuse(node.ty, "shifts of lanes from what is not one".into())),
    }
}

fn shift_each_lane(cx: &mut Builder, shift: NodeId) -> NodeId {
    let (op, ty, a, amounts) = match shift_operands(cx, shift) {
        Ok(found) => found,
        Err(failed) => return failed,
    };
    let opcode = match (op, ty.bits) {
        (op::SHL, 64) => isa::PSLLQ,
        (op::SHL, _) => isa::PSLLD,
        (op::LSHR, 64) => isa::PSRLQ,
        (op::LSHR, _) => isa::PSRLD,
        _ => isa::PSRAD,
    };
    let zeros = cx.int(ty, 0);
    let shifted = |lane: u32| {
        let result = match cx.graph.constant_lane(amounts, lane) {
            Some(amount) => cx.binary_with(op, a, amount),
            None => {
                // The instruction reads a 64-bit amount.
                let low =
                    |at: u32| if at == 0 { Some((amounts, lane)) } else { (at * ty.bits < 64).then_some((zeros, at)) };
                let amount = cx.as_part(
                    || format!("lane {lane}'s amount, alone in the low 64 bits"),
                    |cx| rearrange(cx, [amounts, zeros], low),
                );
                cx.as_part(|| format!("{a} shifted by lane {lane}'s amount"), |cx| cx.make(opcode, ty, 0, &[a, amount]))
            }
        };
        Some((result, lane))
    };
    let lanes: Vec<Lane> = (0..ty.lanes()).map(shifted).collect();
    cx.gather(ty, &lanes)
}

fn shift_in_steps(cx: &mut Builder, shift: NodeId) -> NodeId {
    let (op, ty, mut value, amounts) = match shift_operands(cx, shift) {
        Ok(found) => found,
        Err(failed) => return failed,
    };
    let steps = ty.bits.ilog2();
    // Bits that cross into the next byte stay below its amount, so bytes can be raised as 16-bit lanes.
    let words = cx.cast(op::BITCAST, ty.recut(Ty::int(ty.bits.max(16))), amounts);
    let on_top = |bit: u32| move || format!("the amounts with bit {bit} on top, where it can choose");
    let raised =
        cx.as_part(on_top(steps.saturating_sub(1)), |cx| cx.binary_with(op::SHL, words, (ty.bits - steps).into()));
    let mut deciding = cx.cast(op::BITCAST, ty, raised);
    for step in (0..steps).rev() {
        let (by, before) = (1 << step, value);
        let takes_step = cx.as_part(
            || format!("whether the amount has bit {step} set"),
            |cx| cx.compare_with(Predicate::SLT, deciding, 0),
        );
        let shifted =
            cx.as_part(|| format!("the lanes shifted by a further {by}"), |cx| cx.binary_with(op, before, by));
        value = cx.as_part(
            || format!("the lanes so far, shifted by {by} where bit {step} of the amount is set"),
            |cx| cx.choose(takes_step, shifted, before),
        );
        deciding = cx.as_part(on_top(step.saturating_sub(1)), |cx| cx.binary(op::ADD, deciding, deciding));
    }
    value
}
