//! The lifetimes that the plan goes by, in whole instructions, for explanations.

use super::flow::{Flow, READ, STEP};
use super::lifetimes::lifetimes;
use super::liveness::Liveness;
use super::program::Program;
use crate::mir::{Function, RegisterFile, VReg};

/// A set of registers that values compete for.
pub struct Bank {
    pub capacity: u32,
    /// For each step, the most units that are live at once.
    pub pressure: Vec<u32>,
    /// The steps that destroy some of its registers.
    pub calls: Vec<u32>,
    /// Each with the first and the last step of each of its spans.
    pub values: Vec<(VReg, Vec<(u32, u32)>)>,
}

/// The banks in use, of a function that is yet to be allocated. Empty if the allocator would refuse it.
pub fn banks(function: &Function, file: &RegisterFile) -> Vec<Bank> {
    let (Ok(program), flow) = (Program::new(function, file, false), Flow::new(function)) else { return Vec::new() };
    let Ok(liveness) = Liveness::new(&program, &flow) else { return Vec::new() };
    let lifetimes = lifetimes(&program, &flow, &liveness);
    let end = flow.end(function.blocks.len() - 1).next_multiple_of(STEP) as usize;
    let bank = |(number, units): (usize, &crate::mir::RegSet)| {
        let (mut changes, mut values) = (vec![0i64; end + 1], Vec::new());
        for (value, lifetime) in (0..).map(VReg).zip(&lifetimes).filter(|(_, lifetime)| lifetime.span_count() > 0) {
            if program.bank(value) != number {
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
        Bank { capacity: units.units().count() as u32, pressure, calls, values }
    };
    program.banks.iter().enumerate().map(bank).filter(|bank| !bank.values.is_empty()).collect()
}
