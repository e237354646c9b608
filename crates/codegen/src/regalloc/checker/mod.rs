//! Proves an allocation right without knowing how it was made.
//!
//! `shape` shows that the instructions are the same and that their constraints hold. This file then runs the
//! allocated code on the names of the values, until what is known at the start of each block settles.

mod facts;
mod shape;

use std::collections::BTreeSet;

use self::facts::{Fact, Facts, Location};
use self::shape::Step;
use super::flow::Flow;
use super::liveness::Liveness;
use super::program::Program;
use super::read::Tables;
use super::registers::Registers;
use crate::mir::{Edge, Function, Inst, Opcode, RegisterFile, VReg};

/// Proves that every use in `after` reads the value that `before` says, in a register that its constraint allows.
pub fn check(before: &Function, after: &Function, file: &RegisterFile) -> Result<(), String> {
    let (mut known, mut tables, mut flow) = (Vec::new(), Tables::default(), Flow::default());
    let program = tables.read(before, file, Registers::find(&mut known, file)?, false)?;
    flow.follow(before);
    // Liveness only serves to forget facts. A mistake in it could reject right code, but never accept wrong code.
    let mut liveness = Liveness::default();
    liveness.measure(&program, &flow)?;
    let steps = shape::compare(&program, after)?;
    let mut checker = Checker { program: &program, liveness, undefined: vec![false; before.vregs.len()] };
    for inst in before.blocks.iter().flat_map(|block| &block.insts).filter(|inst| inst.opcode == Opcode::Undefined) {
        inst.reg_defs().for_each(|def| checker.undefined[def.vreg.index()] = true);
    }

    let mut entries: Vec<Option<Vec<Fact>>> = vec![None; before.blocks.len()];
    let mut pending: BTreeSet<usize> = (0..before.blocks.len().min(1)).collect();
    while let Some(block) = pending.pop_first() {
        let mut facts = Facts::new(&program, entries[block].as_deref().unwrap_or_default());
        // Facts only shrink from one visit to the next, so a failure on any visit is real.
        for (position, (step, inst)) in steps[block].iter().zip(&after.blocks[block].insts).enumerate() {
            let outcome = checker.step(&mut facts, step, inst);
            outcome.map_err(|problem| format!("block {block}, instruction {position}: {problem}"))?;
        }
        let known = facts.list();
        for edge in &before.blocks[block].successors {
            let sent = checker.cross(&known, edge);
            let entry = &mut entries[edge.block as usize];
            let met = match entry {
                Some(old) => facts::common(old, &sent),
                None => sent,
            };
            if entry.as_ref() != Some(&met) {
                *entry = Some(met);
                pending.insert(edge.block as usize);
            }
        }
    }
    Ok(())
}

struct Checker<'a> {
    program: &'a Program<'a>,
    liveness: Liveness,
    undefined: Vec<bool>,
}

impl Checker<'_> {
    fn step(&self, facts: &mut Facts, step: &Step, inst: &Inst) -> Result<(), String> {
        match *step {
            Step::Move { value, to, from } => facts.copy(value, to, from),
            Step::Swap { value, left, right } => facts.swap(value, left, right),
            Step::Execute { ref folded } => {
                let in_registers = inst.reg_uses().map(|operand| (operand.vreg, Location::Reg(operand.reg.0)));
                for (value, location) in in_registers.chain(folded.iter().copied()) {
                    if !self.undefined[value.index()] && !facts.holds(location, value) {
                        return Err(format!("{location} does not hold v{}", value.0));
                    }
                }
                self.program.function.clobbered_by(inst).units().for_each(|unit| facts.destroy(unit, 1));
                inst.reg_defs().for_each(|def| facts.define(def.vreg, def.reg));
            }
        }
        Ok(())
    }

    /// What is known at the other end of an edge, where each parameter is wherever its argument was.
    fn cross(&self, known: &[(Fact, u16)], edge: &Edge) -> Vec<Fact> {
        let locations = |value: VReg, bytes: u16| {
            let about = known[known.partition_point(|(fact, _)| fact.value < value)..].iter();
            let about = about.take_while(move |(fact, _)| fact.value == value);
            about.filter(move |&&(_, kept)| kept >= bytes).map(|(fact, _)| fact.location)
        };
        let target = edge.block as usize;
        let mut sent = Vec::new();
        for (&value, &arg) in self.program.function.blocks[target].params.iter().zip(&edge.args) {
            if self.undefined[arg.index()] {
                sent.push(Fact { value, location: Location::Everywhere });
            } else {
                let bytes = self.program.bytes(value).min(self.program.bytes(arg));
                sent.extend(locations(arg, bytes).map(|location| Fact { value, location }));
            }
        }
        // What was known of a parameter's previous value must not pass for its new one.
        for &value in self.liveness.live_in[target].iter().filter(|&&value| self.program.def_block(value) != target) {
            sent.extend(locations(value, self.program.bytes(value)).map(|location| Fact { value, location }));
        }
        sent.sort_unstable();
        sent
    }
}
