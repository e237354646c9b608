//! The checker catches allocations that were spoilt on purpose.

use super::builder::*;
use super::{EVERY_RULE, allocate_checked, generator};
use crate::mir::{Constraint, Function, Inst, Opcode, Operand, Origin, Reg, Role, SlotId};
use crate::regalloc::check;

/// Allocates a function, spoils the result, and expects this complaint.
fn assert_caught(before: &Function, expected: &str, spoil: impl FnOnce(&mut Function)) {
    let (mut after, _) = allocate_checked(before, &small_machine(), &EVERY_RULE).unwrap();
    spoil(&mut after);
    let problem = check(before, &after, &small_machine()).unwrap_err();
    assert!(problem.contains(expected), "{problem}");
}

/// Moves a value to another register at its definition and at all of its uses.
fn reassign(function: &mut Function, value: crate::mir::VReg, reg: Reg) {
    for operand in function.blocks.iter_mut().flat_map(|block| &mut block.insts).flat_map(|inst| &mut inst.operands) {
        if let Operand::Reg(operand) = operand
            && operand.vreg == value
        {
            operand.reg = reg;
        }
    }
}

fn first_move(function: &mut Function) -> &mut Inst {
    let mut insts = function.blocks.iter_mut().flat_map(|block| &mut block.insts);
    insts.find(|inst| matches!(inst.opcode, Opcode::Move(_))).unwrap()
}

#[test]
fn a_value_in_a_destroyed_register() {
    let mut b = Builder::new(1);
    let (kept, result) = (b.load(), b.call(&[]));
    b.push([read(kept)]);
    assert_caught(&b.ret(result), "register 1 does not hold v0", |after| reassign(after, kept, CX));
}

#[test]
fn a_single_written_over_half_of_a_pair() {
    let mut b = Builder::new(1);
    let pair = b.value_of(PAIR, 16);
    b.push([write_in(pair, DX)]);
    let single = b.load();
    b.push([read(pair)]);
    let result = b.load();
    assert_caught(&b.ret(result), "does not hold v0", |after| reassign(after, single, SI));
}

#[test]
fn broken_constraints_and_classes() {
    let mut b = Builder::new(1);
    let [x, y] = b.arguments([DI, SI]);
    let (difference, early, pair, result) = (b.sub(x, y), b.value(), b.value_of(PAIR, 16), b.value());
    b.push([operand(early, Role::EarlyDef, Constraint::Any), read(y), read(difference)]);
    b.push([write(pair), write_in(result, AX)]);
    let function = b.ret(result);
    assert_caught(&function, "Fixed", |after| reassign(after, result, BP));
    assert_caught(&function, "Tied", |after| reassign(after, difference, BP));
    assert_caught(&function, "class", |after| reassign(after, pair, SI));
    assert_caught(&function, "not free", |after| reassign(after, early, SI));
    assert_caught(&function, "not free", |after| reassign(after, pair, AX));
    assert_caught(&function, "not the next instruction", |after| drop(after.blocks[0].insts.remove(2)));
    assert_caught(&function, "missing", |after| drop(after.blocks[0].insts.pop()));
}

#[test]
fn operands_exchanged_where_they_do_not_commute() {
    let mut b = Builder::new(1);
    let [x, y] = b.arguments([AX, CX]);
    let difference = b.sub(x, y);
    assert_caught(&b.ret(difference), "not the next instruction", |after| {
        after.blocks[0].insts[1].commutes = Some((1, 2));
        after.blocks[0].insts[1].commute_uses();
    });
}

#[test]
fn a_move_that_keeps_too_few_bytes() {
    let mut b = Builder::new(1);
    let narrow = b.value_of(SINGLE, 4);
    let [wide] = b.arguments([DI]);
    assert_caught(&b.ret(wide), "does not hold v1", |after| first_move(after).opcode = Opcode::Move(narrow));
}

#[test]
fn slots_that_are_shared_small_or_moved_between() {
    let mut b = Builder::new(1);
    let values = [(); 4].map(|()| b.load());
    let result = b.call(&[]);
    let sum = values.into_iter().fold(result, |sum, value| b.add(sum, value));
    let function = b.ret(sum);
    assert_caught(&function, "slot 0 does not hold", |after| first_move(after).operands[0] = Operand::Slot(SlotId(1)));
    assert_caught(&function, "slot to slot", |after| first_move(after).operands[1] = Operand::Slot(SlotId(1)));
    assert_caught(&function, "not a spill slot", |after| after.slots[0].bytes = 4);
}

#[test]
fn parameters_that_keep_their_old_values_round_a_loop() {
    let mut b = Builder::new(4);
    let args = b.arguments([AX, CX]);
    b.jump(1, &args);
    let [x, y] = b.enter(1);
    b.branch(y, [2, 3]);
    let [] = b.enter(2);
    b.jump(1, &[y, x]);
    let [] = b.enter(3);
    assert_caught(&b.ret(x), "does not hold", |after| after.blocks[2].insts.clear());
}

#[test]
fn a_repeat_of_something_else() {
    let mut b = Builder::new(1);
    let constant = b.constant();
    b.call(&[]);
    assert_caught(&b.ret(constant), "nor a repeatable definition", |after| after.blocks[0].insts[1].detail[0] = 1);
}

/// An inserted instruction directly before the one that reads its register is needed beyond doubt.
#[test]
fn a_missing_copy_in_random_programs() {
    let mut tried = 0;
    for seed in 0..200 {
        let (before, file) = generator::program(seed);
        let (after, _) = allocate_checked(&before, &file, &EVERY_RULE).unwrap();
        for position in 1..after.blocks[0].insts.len() {
            let (copy, user) = (&after.blocks[0].insts[position - 1], &after.blocks[0].insts[position]);
            let (Origin::Allocator(_), Operand::Physical(to)) =
                (copy.origin, *copy.operands.first().unwrap_or(&Operand::Absent))
            else {
                continue;
            };
            if user.reg_uses().any(|operand| operand.reg == to && copy.opcode == Opcode::Move(operand.vreg)) {
                let mut spoilt = after.clone();
                spoilt.blocks[0].insts.remove(position - 1);
                assert!(check(&before, &spoilt, &file).is_err(), "seed {seed}, instruction {position}");
                tried += 1;
            }
        }
    }
    assert!(tried > 100);
}
