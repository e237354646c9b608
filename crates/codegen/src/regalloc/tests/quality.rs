//! Small functions get the copies that they need and no others.

use super::builder::*;
use super::{EVERY_RULE, allocate_checked};
use crate::mir::{Constraint, Function, Opcode, Origin, RegSet, Role, VReg};
use crate::regalloc::{Cause, Options};

/// The cause of each inserted instruction, block by block.
fn inserted_with(function: &Function, options: &Options) -> Vec<Vec<Cause>> {
    let (after, events) = allocate_checked(function, &small_machine(), options).unwrap();
    let cause = |origin| if let Origin::Allocator(index) = origin { Some(events[index as usize].cause) } else { None };
    after.blocks.iter().map(|block| block.insts.iter().filter_map(|inst| cause(inst.origin)).collect()).collect()
}

fn inserted(function: &Function) -> Vec<Cause> {
    inserted_with(function, &EVERY_RULE).concat()
}

fn allocated(function: &Function) -> Function {
    allocate_checked(function, &small_machine(), &EVERY_RULE).unwrap().0
}

#[test]
fn a_result_that_is_wanted_elsewhere_is_copied_ahead() {
    let mut b = Builder::new(1);
    let [x, y] = b.arguments([DI, SI]);
    let sum = b.add(x, y);
    let function = b.ret(sum);
    assert!(matches!(inserted(&function)[..], [Cause::Hinted(AX, Some(_))]));
    assert_eq!(inserted_with(&function, &Options { hints: false, ..EVERY_RULE }), [[Cause::Fixed(AX)]]);
}

#[test]
fn commuting_follows_the_chain_that_starts_in_the_result_register() {
    let mut b = Builder::new(1);
    let [w, x, y, z] = b.arguments([AX, CX, DX, SI]);
    let (left, right) = (b.add(x, w), b.add(y, z));
    let sum = b.add(right, left);
    assert_eq!(inserted(&b.ret(sum)), []);
}

#[test]
fn a_copy_after_the_instruction_beats_two_before_it() {
    let mut b = Builder::new(1);
    let [x, y] = b.arguments([AX, CX]);
    let difference = b.sub(y, x);
    assert_eq!(inserted(&b.ret(difference)), [Cause::Fixed(AX)]);
}

#[test]
fn a_tied_source_that_lives_on_is_copied_straight_to_where_the_result_is_wanted() {
    let mut b = Builder::new(1);
    let [x, y] = b.arguments([DI, SI]);
    let difference = b.sub(x, y);
    let result = b.sub(difference, x);
    assert_eq!(inserted(&b.ret(result)), [Cause::Tied]);
}

#[test]
fn a_temporary_keeps_out_of_the_register_that_a_later_value_wants() {
    let mut b = Builder::new(1);
    let (temporary, first) = (b.load(), b.load());
    let result = b.sub(first, temporary);
    assert_eq!(inserted(&b.ret(result)), []);
}

#[test]
fn an_argument_that_outlives_its_call_is_copied_once() {
    let mut b = Builder::new(1);
    let [x] = b.arguments([DI]);
    let (loaded, result) = (b.load(), b.call(&[x]));
    let partial = b.add(x, result);
    let sum = b.add(loaded, partial);
    assert_eq!(inserted(&b.ret(sum)), [Cause::Displaced(DI)]);
}

#[test]
fn callee_saved_registers_are_left_alone_when_others_will_do() {
    let mut b = Builder::new(1);
    let values = [(); 5].map(|()| b.load());
    let sum = values.into_iter().reduce(|sum, value| b.add(sum, value)).unwrap();
    let mut file = small_machine();
    file.classes[0].order.reverse();
    let (after, events) = allocate_checked(&b.ret(sum), &file, &EVERY_RULE).unwrap();
    let used: RegSet =
        after.blocks[0].insts.iter().flat_map(|inst| inst.reg_operands()).map(|operand| operand.reg).collect();
    assert!(events.is_empty() && (used & file.callee_saved).is_empty());
}

#[test]
fn division_moves_only_the_divisor_out_of_its_way() {
    let mut b = Builder::new(1);
    let [divisor] = b.arguments([DX]);
    let (low, high, quotient, remainder) = (b.load(), b.constant(), b.value(), b.value());
    b.push([write_in(quotient, AX), write_in(remainder, DX), read_in(low, AX), read_in(high, DX), read(divisor)]);
    assert_eq!(inserted(&b.ret(quotient)), [Cause::Displaced(DX)]);
}

#[test]
fn a_shift_count_is_copied_once_for_two_shifts() {
    let mut b = Builder::new(1);
    let [count] = b.arguments([SI]);
    let mut value = b.load();
    for _ in 0..2 {
        let shifted = b.value();
        b.push([operand(shifted, Role::Def, Constraint::Tied(1)), read(value), read_in(count, CX)]);
        value = shifted;
    }
    assert_eq!(inserted(&b.ret(value)), [Cause::Fixed(CX)]);
}

#[test]
fn a_constant_is_repeated_after_a_call_and_its_unread_definition_dropped() {
    let mut b = Builder::new(1);
    let constant = b.constant();
    b.call(&[]);
    let function = b.ret(constant);
    assert_eq!(inserted(&function), [Cause::Repeat]);
    assert_eq!(allocated(&function).blocks[0].insts.len(), 3);
    assert_eq!(inserted_with(&function, &Options { repeat: false, ..EVERY_RULE }), [[Cause::Fixed(AX)]]);
}

#[test]
fn a_spilled_value_is_read_from_its_slot() {
    let mut b = Builder::new(1);
    let values = [(); 3].map(|()| b.load());
    let result = b.call(&[]);
    let sum = values.into_iter().fold(result, |sum, value| b.add(value, sum));
    let function = b.ret(sum);
    assert_eq!(inserted(&function), [Cause::SpillClobber]);
    let unfolded = inserted_with(&function, &Options { fold_reloads: false, ..EVERY_RULE });
    assert_eq!(unfolded, [[Cause::SpillClobber, Cause::Reload]]);
}

#[test]
fn the_value_needed_last_is_spilled_and_its_slot_serves_again() {
    let mut b = Builder::new(1);
    let mut firsts = Vec::new();
    for _ in 0..2 {
        let values = [(); 8].map(|()| b.load());
        firsts.push(values[0]);
        for value in values.into_iter().rev() {
            b.push([read(value)]);
        }
    }
    let result = b.load();
    let (after, events) = allocate_checked(&b.ret(result), &small_machine(), &EVERY_RULE).unwrap();
    let spill = Cause::SpillPressure { live: 8, available: 7 };
    let expected: Vec<_> = firsts.into_iter().flat_map(|value| [(value, spill), (value, Cause::Reload)]).collect();
    assert_eq!(events.iter().map(|event| (event.vreg, event.cause)).collect::<Vec<_>>(), expected);
    assert_eq!(after.slots.len(), 1);
}

/// A counted loop in blocks 1 and 2, which `body` fills, and an exit that reads `outer` values from before it.
fn counted_loop(outer: usize, body: impl Fn(&mut Builder, VReg) -> VReg) -> Function {
    let mut b = Builder::new(4);
    let [count, step] = b.arguments([DI, SI]);
    let waiting: Vec<VReg> = (0..outer).map(|_| b.load()).collect();
    let zero = b.constant();
    b.jump(1, &[zero, count]);
    let [sum, left] = b.enter(1);
    let (next_sum, next_left) = (body(&mut b, sum), b.sub(left, step));
    b.branch(next_left, [2, 3]);
    let [] = b.enter(2);
    b.jump(1, &[next_sum, next_left]);
    let [] = b.enter(3);
    let total = waiting.into_iter().fold(next_sum, |total, value| b.add(total, value));
    b.ret(total)
}

#[test]
fn a_loop_keeps_its_variables_in_place() {
    let function = counted_loop(1, |b, sum| {
        let first = b.load();
        let partial = b.add(first, sum);
        let second = b.load();
        b.add(second, partial)
    });
    assert_eq!(inserted(&function), []);
}

#[test]
fn values_that_a_crowded_loop_does_not_use_are_stored_before_it() {
    let function =
        counted_loop(4, |b, sum| [(); 4].map(|()| b.load()).into_iter().fold(sum, |sum, value| b.add(sum, value)));
    let blocks = inserted_with(&function, &EVERY_RULE);
    assert_eq!(blocks[0].iter().filter(|cause| matches!(cause, Cause::SpillPressure { .. })).count(), 4);
    assert_eq!(blocks[1..3].concat(), []);
}

#[test]
fn a_value_from_a_loop_is_stored_after_it() {
    let mut b = Builder::new(4);
    b.function.clobbers[0] = [AX, CX, DX, SI, DI, BX, BP].into_iter().collect();
    b.jump(1, &[]);
    let [] = b.enter(1);
    let value = b.load();
    b.branch(value, [2, 3]);
    let [] = b.enter(2);
    b.jump(1, &[]);
    let [] = b.enter(3);
    b.call(&[]);
    assert_eq!(
        inserted_with(&b.ret(value), &EVERY_RULE),
        [vec![], vec![], vec![], vec![Cause::SpillClobber, Cause::Reload]]
    );
}

#[test]
fn parameters_that_outnumber_the_registers_share_slots_with_their_arguments() {
    let mut b = Builder::new(3);
    let values = [(); 40].map(|()| b.load());
    b.jump(1, &values);
    let first: [VReg; 40] = b.enter(1);
    b.jump(2, &first);
    let second: [VReg; 40] = b.enter(2);
    let sum = second.into_iter().reduce(|sum, value| b.add(sum, value)).unwrap();
    let function = b.ret(sum);
    assert_eq!(inserted_with(&function, &EVERY_RULE)[1], []);
    assert_eq!(allocated(&function).slots.len(), 33);
}

#[test]
fn an_undefined_argument_costs_nothing() {
    let mut b = Builder::new(4);
    let [condition] = b.arguments([DI]);
    let undefined = b.value();
    b.push([write(undefined)]).opcode = Opcode::Undefined;
    b.branch(condition, [1, 2]);
    let [] = b.enter(1);
    b.call(&[undefined]);
    b.jump(3, &[undefined]);
    let [] = b.enter(2);
    let value = b.load();
    b.jump(3, &[value]);
    let [result] = b.enter(3);
    assert_eq!(inserted(&b.ret(result)), []);
}

#[test]
fn a_single_steps_aside_for_a_pair_instead_of_spilling() {
    let mut b = Builder::new(1);
    let singles = b.arguments([AX, DX, DI]);
    let pair = b.value_of(PAIR, 16);
    b.push([write(pair)]);
    b.push(singles.map(read).into_iter().chain([read(pair)]));
    assert!(matches!(inserted(&b.ret(singles[0]))[..], [Cause::Displaced(DX | DI)]));
}

#[test]
fn thousands_of_nested_loops_carry_a_value_without_copies() {
    const DEPTH: u32 = 3000;
    let mut b = Builder::new(3 * DEPTH as usize + 2);
    let [step] = b.arguments([DI]);
    let mut value = b.load();
    for header in 1..=DEPTH {
        b.jump(header, &[value]);
        [value] = b.enter(header as usize);
    }
    b.jump(DEPTH + 1, &[]);
    for header in (1..=DEPTH).rev() {
        let test = DEPTH + 1 + 2 * (DEPTH - header);
        let [] = b.enter(test as usize);
        value = b.add(value, step);
        b.branch(value, [test + 1, test + 2]);
        let [] = b.enter(test as usize + 1);
        b.jump(header, &[value]);
    }
    let [] = b.enter(3 * DEPTH as usize + 1);
    assert_eq!(inserted(&b.ret(value)), []);
}
