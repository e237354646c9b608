//! Finds the last access that each `s_waitcnt` waits for.

use super::TICKETS;
use crate::hardware::Generation;
use crate::hardware::table::{Form, isa};
use crate::reader::{Instruction, Place};
use rustc_hash::FxHashSet;
use std::collections::VecDeque;
use whyasm_cost::{Register, Routine, Wait, Write};

/// The search back from one wait gives up after so many instructions.
const MAX_STEPS: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
enum Counter {
    Vector,
    Near,
    /// From gfx10 on.
    Stores,
}

impl Counter {
    fn counts(self, instruction: &Instruction, generation: Generation) -> bool {
        let form = instruction.row.form;
        let is_apart = generation >= Generation::Gfx10 && instruction.results.is_empty();
        match self {
            Self::Vector => form.is_vector_memory() && !is_apart,
            Self::Stores => form.is_vector_memory() && is_apart,
            Self::Near => matches!(form, Form::Smem | Form::Ds | Form::Flat),
        }
    }

    /// How many accesses an instruction leaves outstanding, if it waits on this counter.
    fn limit(self, instruction: &Instruction, generation: Generation) -> Option<u64> {
        match (self, instruction.row.op, instruction.sources.last().map(|source| source.place)) {
            (Self::Vector, isa::S_WAITCNT, _) => instruction.wait_limit("vmcnt", generation),
            (Self::Near, isa::S_WAITCNT, _) => instruction.wait_limit("lgkmcnt", generation),
            (Self::Stores, isa::S_WAITCNT_VSCNT, Some(Place::Integer(left))) => Some(left as u64),
            _ => None,
        }
    }
}

pub fn add(routine: &mut Routine, instructions: &[Option<&Instruction>], generation: Generation) {
    let mut before = vec![Vec::new(); instructions.len()];
    (0..instructions.len()).for_each(|at| routine.successors(at).for_each(|next| before[next].push(at)));
    for (at, wait) in instructions.iter().enumerate().filter_map(|(at, it)| Some((at, (*it)?))) {
        for counter in [Counter::Vector, Counter::Near, Counter::Stores] {
            let search = |left| awaited(at, left, counter, &before, instructions, generation);
            let Some((access, work)) = counter.limit(wait, generation).and_then(search) else { continue };
            // A flat access is on two counters.
            if routine.waits.last().is_some_and(|last| (last.instruction, last.access) == (at, access)) {
                continue;
            }
            let (register, latency) = (TICKETS + access as Register, routine.operations[access].latency);
            routine.operations[access].writes.push(Write { register, latency });
            routine.operations[at].reads.push(register.into());
            routine.waits.push(Wait { instruction: at, access, work });
        }
    }
}

/// The nearest access that has `left` others after it, unless a wait between has seen it end. The number is that of
/// the instructions between, other than waits and hints.
fn awaited(
    wait: usize,
    left: u64,
    counter: Counter,
    before: &[Vec<usize>],
    instructions: &[Option<&Instruction>],
    generation: Generation,
) -> Option<(usize, u32)> {
    let mut waiting: VecDeque<_> = before[wait].iter().map(|&at| (at, left, 0)).collect();
    let mut seen = FxHashSet::default();
    while let Some((at, mut left, mut work)) = waiting.pop_front().filter(|_| seen.len() < MAX_STEPS) {
        let limit = instructions[at].and_then(|instruction| counter.limit(instruction, generation));
        if limit.is_some_and(|limit| limit <= left) || !seen.insert((at, left)) {
            continue;
        }
        if instructions[at].is_some_and(|instruction| counter.counts(instruction, generation)) {
            let Some(fewer) = left.checked_sub(1) else { return Some((at, work)) };
            left = fewer;
        }
        work += u32::from(instructions[at].is_none_or(|it| it.row.form != Form::Sopp || it.row.op == isa::S_BARRIER));
        waiting.extend(before[at].iter().map(|&earlier| (earlier, left, work)));
    }
    None
}
