//! Reads a function into the tables of a `Program`. It refuses input that breaks the contract of the machine IR, so
//! that later steps can index freely.

use super::program::{Kind, Program, Step, Value};
use super::registers::{Registers, exists};
use crate::lists::refill;
use crate::mir::{Constraint, Function, Inst, Opcode, Operand, Origin, RegOperand, RegisterFile, Role, VReg};

const NOWHERE: u32 = u32::MAX;

#[derive(Default)]
pub struct Tables {
    values: Vec<Value>,
    steps: Vec<Step>,
    operands: Vec<RegOperand>,
    distant_uses: Vec<(u32, u32)>,
    entering: Vec<u32>,
    /// The definitions of one instruction, which wait for its uses.
    defs: Vec<RegOperand>,
    /// One more than the highest unit that a class or a constraint names.
    unit_count: usize,
    has_runs: bool,
}

impl Tables {
    /// Liveness finds the uses that a definition does not dominate.
    pub fn read<'a>(
        &'a mut self,
        function: &'a Function,
        file: &'a RegisterFile,
        registers: &'a Registers,
        repeat: bool,
    ) -> Result<Program<'a>, String> {
        if let Some(value) = function.vregs.iter().position(|info| usize::from(info.class) >= file.classes.len()) {
            return Err(format!("v{value} has no register class"));
        }
        self.values.clear();
        self.values.extend(function.vregs.iter().map(|info| Value {
            class: info.class,
            bank: registers.bank_of_class[usize::from(info.class)],
            width: file.classes[usize::from(info.class)].width,
            kind: Kind::Ordinary,
            def_block: NOWHERE,
            def_position: 0,
        }));
        self.steps.clear();
        self.operands.clear();
        self.distant_uses.clear();
        (self.unit_count, self.has_runs) = (registers.unit_count, false);
        for block in 0..function.blocks.len() {
            self.block(function, block as u32, repeat).map_err(|problem| format!("block {block}: {problem}"))?;
        }
        self.check_edges(function)?;
        let Self { ref values, ref steps, ref operands, ref distant_uses, unit_count, has_runs, .. } = *self;
        Ok(Program { function, file, registers, unit_count, has_runs, values, steps, operands, distant_uses })
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    fn block(&mut self, function: &Function, index: u32, repeat: bool) -> Result<(), String> {
        let block = &function.blocks[index as usize];
        block.params.iter().try_for_each(|&param| self.define(param, index, 0).map(drop))?;
        self.add_boundary(block.insts.first());
        for (position, inst) in (0..).zip(&block.insts) {
            if matches!(inst.opcode, Opcode::Move(_) | Opcode::Swap(_)) {
                return Err("only the allocator may make moves and swaps".into());
            }
            if inst.clobbers.is_some_and(|index| usize::from(index) >= function.clobbers.len()) {
                return Err("an instruction names a clobber set that does not exist".into());
            }
            self.instruction(inst, index, position, repeat)?;
        }
        self.add_boundary(None);
        block.successors.iter().flat_map(|edge| &edge.args).try_for_each(|&arg| self.note_use(arg, index))
    }

    /// The step at either end of a block, which borrows the origin of the nearest instruction.
    fn add_boundary(&mut self, next: Option<&Inst>) {
        let origin = next.map(|inst| inst.origin).or(self.steps.last().map(|step| step.origin));
        self.steps.push(Step::empty(origin.unwrap_or(Origin::Node(0))));
    }

    fn instruction(&mut self, inst: &Inst, block: u32, position: u32, repeat: bool) -> Result<(), String> {
        let (operands, first_use) = (&inst.operands[..], self.operands.len());
        let mut step = Step {
            clobbers: inst.clobbers,
            is_undefined: inst.opcode == Opcode::Undefined,
            ..Step::empty(inst.origin)
        };
        step.is_repeatable = inst.repeatable && inst.repeatable_def().is_some();
        let kind = match step.is_repeatable && repeat {
            _ if step.is_undefined => Kind::Undefined,
            true => Kind::Repeatable,
            false => Kind::Ordinary,
        };
        self.defs.clear();
        for operand in operands {
            let Operand::Reg(operand) = operand else { continue };
            step.has_runs |= operand.follows;
            if operand.role != Role::Use {
                self.defs.push(*operand);
                continue;
            }
            self.note_use(operand.vreg, block)?;
            if operand.constraint != Constraint::Any {
                self.note_fixed(operand, &mut step)?;
            }
            self.operands.push(*operand);
        }
        let first_def = self.operands.len();
        for index in 0..self.defs.len() {
            let mut def = self.defs[index];
            self.define(def.vreg, block, position)?.kind = kind;
            match def.constraint {
                Constraint::Any => {}
                Constraint::Fixed(_) => self.note_fixed(&def, &mut step)?,
                Constraint::Tied(source) => {
                    let is_first = self.defs[..index].iter().all(|earlier| earlier.constraint != def.constraint);
                    let width = |operand: &RegOperand| self.values[operand.vreg.index()].width;
                    let suits = |&number: &u8| {
                        is_first && width(&self.operands[first_use + usize::from(number)]) == width(&def)
                    };
                    def.constraint =
                        Constraint::Tied(use_number(operands, source).filter(suits).ok_or_else(|| impossible(&def))?);
                    step.has_ties = true;
                }
            }
            self.operands.push(def);
        }
        step.bounds = [first_use as u32, first_def as u32, self.operands.len() as u32];
        step.commutes =
            inst.commutes.and_then(|(left, right)| use_number(operands, left).zip(use_number(operands, right)));
        self.has_runs |= step.has_runs;
        self.steps.push(step);
        Ok(())
    }

    #[inline]
    fn note_fixed(&mut self, operand: &RegOperand, step: &mut Step) -> Result<(), String> {
        let width = self.values[operand.vreg.index()].width;
        match operand.constraint {
            Constraint::Fixed(reg) if exists(reg, width) => {
                self.unit_count = self.unit_count.max((reg.0 + width).into())
            }
            _ => return Err(impossible(operand)),
        }
        step.has_fixed = true;
        Ok(())
    }

    #[inline]
    fn define(&mut self, value: VReg, block: u32, position: u32) -> Result<&mut Value, String> {
        match self.values.get_mut(value.index()) {
            Some(entry) if entry.def_block == NOWHERE => {
                (entry.def_block, entry.def_position) = (block, position);
                Ok(entry)
            }
            Some(_) => Err(problem(value, "is defined twice")),
            None => Err(problem(value, "does not exist")),
        }
    }

    /// In reverse postorder, a definition comes before all of its uses.
    #[inline]
    fn note_use(&mut self, value: VReg, block: u32) -> Result<(), String> {
        match self.values.get(value.index()) {
            Some(entry) if entry.def_block == block || entry.kind == Kind::Undefined => {}
            Some(entry) if entry.def_block != NOWHERE => self.distant_uses.push((value.0, block)),
            _ => return Err(problem(value, "is used before it is defined")),
        }
        Ok(())
    }

    fn check_edges(&mut self, function: &Function) -> Result<(), String> {
        let blocks = &function.blocks;
        let entering = refill(&mut self.entering, blocks.len(), 0);
        for (index, block) in blocks.iter().enumerate() {
            if index > 0 && entering[index] == 0 {
                return Err(format!("block {index} comes before all of its predecessors"));
            }
            for edge in &block.successors {
                let Some(target) = blocks.get(edge.block as usize).filter(|_| edge.block != 0) else {
                    return Err(format!("block {index} cannot lead to block {}", edge.block));
                };
                entering[edge.block as usize] += 1;
                let shape = |value: &VReg| (self.values[value.index()].bank, self.values[value.index()].width);
                if !edge.args.iter().map(shape).eq(target.params.iter().map(shape)) {
                    return Err(format!("the arguments of block {index} do not suit block {}", edge.block));
                }
            }
        }
        if blocks.first().is_some_and(|entry| !entry.params.is_empty()) {
            return Err("the entry block has parameters".into());
        }
        for (index, block) in blocks.iter().enumerate().filter(|(_, block)| block.successors.len() > 1) {
            if block.successors.iter().any(|edge| entering[edge.block as usize] > 1 || !edge.args.is_empty()) {
                return Err(format!("block {index} branches along an edge that has no room for moves"));
            }
            if block.insts.last().is_none_or(|last| last.reg_defs().next().is_some()) {
                return Err(format!("block {index} does not end in a terminator"));
            }
        }
        Ok(())
    }
}

#[cold]
fn problem(value: VReg, what: &str) -> String {
    format!("v{} {what}", value.0)
}

#[cold]
fn impossible(operand: &RegOperand) -> String {
    problem(operand.vreg, &format!("cannot be {:?}", operand.constraint))
}

/// Which of an instruction's register uses the operand at this index is.
fn use_number(operands: &[Operand], index: u8) -> Option<u8> {
    let is_use = |operand: &&Operand| matches!(operand, Operand::Reg(operand) if operand.role == Role::Use);
    let (operand, earlier) = operands.get(..=usize::from(index))?.split_last()?;
    is_use(&operand).then(|| earlier.iter().filter(is_use).count() as u8)
}
