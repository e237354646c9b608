//! The lifetimes that the plan goes by, in whole instructions, for explanations.

use super::flow::{READ, STEP};
use super::registers::Registers;
use super::{Workspace, lifetimes};
use crate::mir::{Function, RegisterFile, VReg};

/// With more values, a drawing of which ones clash cannot be read.
const MAX_CLASHING: usize = 18;

/// A set of registers that values compete for.
pub struct Bank {
    pub capacity: u32,
    /// For each step, the most units that are live at once.
    pub pressure: Vec<u32>,
    /// The steps that destroy some of its registers.
    pub calls: Vec<u32>,
    /// Each with the first and the last step of each of its spans.
    pub values: Vec<(VReg, Vec<(u32, u32)>)>,
    /// The pairs of them that are live at once, both ways round. It is empty if there are many values.
    pub clashes: Vec<(VReg, VReg)>,
}

/// The banks in use, of a function that is yet to be allocated. Empty if the allocator would refuse it.
pub fn banks(function: &Function, file: &RegisterFile) -> Vec<Bank> {
    let Workspace { registers, tables, flow, liveness, plan, .. } = &mut Workspace::default();
    let Ok(registers) = Registers::find(registers, file) else { return Vec::new() };
    let Ok(program) = tables.read(function, file, registers, false) else { return Vec::new() };
    flow.follow(function);
    let Ok(()) = liveness.measure(&program, flow) else { return Vec::new() };
    lifetimes::find(&program, flow, liveness, &mut plan.webs, &mut Vec::new());
    let end = flow.end(function.blocks.len() - 1).next_multiple_of(STEP) as usize;
    let bank = |(number, units): (usize, &crate::mir::RegSet)| {
        let (mut changes, mut values) = (vec![0i64; end + 1], Vec::new());
        for (value, lifetime) in plan.webs.all().map(|(value, web)| (value, &web.lifetime)) {
            if program.bank(value) != number || lifetime.span_count() == 0 {
                continue;
            }
            for span in lifetime.spans() {
                changes[end.min(span.start as usize)] += i64::from(program.width(value));
                changes[end.min(span.end as usize)] -= i64::from(program.width(value));
            }
            // A value that starts between two instructions was made by the first.
            let steps = lifetime.spans().map(|span| (span.start.saturating_sub(READ) / STEP, (span.end - 1) / STEP));
            values.push((value, steps.collect()));
        }
        let mut live = 0;
        let peak = |changes: &[i64]| {
            let levels = changes.iter().map(|change| {
                live += change;
                live as u32
            });
            levels.max().unwrap_or(0)
        };
        let pressure = changes[..end].chunks(STEP as usize).map(peak).collect();
        let mut calls = Vec::new();
        for (index, block) in function.blocks.iter().enumerate() {
            // An instruction such as a division also destroys a register or two.
            let is_call = |&(_, inst): &(usize, _)| (function.clobbered_by(inst) & *units).units().count() > 2;
            calls.extend(block.insts.iter().enumerate().filter(is_call).map(|(at, _)| flow.point(index, at) / STEP));
        }
        let mut clashes = Vec::new();
        for &(one, _) in values.iter().filter(|_| values.len() <= MAX_CLASHING) {
            let others = values.iter().map(|other| other.0).filter(|&other| other != one);
            clashes.extend(others.filter(|&other| plan.webs.overlap(one, other)).map(|other| (one, other)));
        }
        Bank { capacity: units.units().count() as u32, pressure, calls, values, clashes }
    };
    registers.banks.iter().enumerate().map(bank).filter(|bank| !bank.values.is_empty()).collect()
}
