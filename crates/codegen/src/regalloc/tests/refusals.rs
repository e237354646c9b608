//! Impossible constraints and broken input give errors.

use super::EVERY_RULE;
use super::builder::*;
use crate::mir::{Constraint, Function, Reg, Role, VReg};
use crate::regalloc::allocate;

fn assert_refused(mut function: Function, expected: &str) {
    let original = format!("{function:?}");
    let problem = String::from(allocate(&mut function, &small_machine(), &EVERY_RULE).unwrap_err());
    assert!(problem.contains(expected), "{problem}");
    assert_eq!(format!("{function:?}"), original);
}

#[test]
fn two_values_cannot_be_in_one_register() {
    let mut b = Builder::new(1);
    let (x, y) = (b.load(), b.load());
    b.push([read_in(x, CX), read_in(y, CX)]);
    assert_refused(b.ret(x), "instruction 2: no choice of registers");
}

#[test]
fn an_instruction_cannot_read_more_values_than_there_are_registers() {
    let mut b = Builder::new(1);
    let values = [(); 8].map(|()| b.load());
    b.push(values.map(read));
    assert_refused(b.ret(values[0]), "no choice of registers");
}

#[test]
fn constraints_must_name_something_that_exists() {
    for constraint in [Constraint::Tied(0), Constraint::Tied(9), Constraint::Fixed(Reg(u16::MAX))] {
        let mut b = Builder::new(1);
        let value = b.value();
        b.push([operand(value, Role::Def, constraint)]);
        assert_refused(b.ret(value), "v0 cannot be");
    }
    assert_refused(Builder::new(1).ret(VReg(7)), "v7 is used before it is defined");
}

#[test]
fn a_definition_must_dominate_its_uses() {
    let mut b = Builder::new(3);
    let condition = b.load();
    b.branch(condition, [1, 2]);
    let [] = b.enter(1);
    let value = b.load();
    let [] = b.enter(2);
    assert_refused(b.ret(value), "not defined on every path");
}

#[test]
fn critical_edges_are_refused() {
    let mut b = Builder::new(3);
    let condition = b.load();
    b.branch(condition, [1, 2]);
    let [] = b.enter(1);
    b.jump(2, &[]);
    let [] = b.enter(2);
    assert_refused(b.ret(condition), "no room for moves");
}
