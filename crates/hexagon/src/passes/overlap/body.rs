//! The instructions of a loop of one block, apart from its function while they are planned.

use crate::code::ops::{Pseudo, overwritten, row_of_inst};
use crate::table::{LOAD, STORE, isa};
use rustc_hash::{FxHashMap, FxHashSet};
use whyasm_codegen::emit::{plain_inst, register_operand};
use whyasm_codegen::mir::{Constraint, Function, Inst, Opcode, Operand, Origin, Role, VReg};

/// A round is spread over at most so many passes through the loop.
pub const MAX_STAGES: i32 = 4;

#[derive(Clone)]
pub struct Step {
    pub inst: Inst,
    /// Its cycle, and its place among the instructions of that cycle.
    pub time: (i32, u8),
    /// How many rounds it is ahead of the last instructions.
    pub lead: u32,
    /// It reaches memory at an offset from a pointer that steps, so with another offset it can pass that step.
    pub floats: bool,
    /// For a copy that the plan adds, why. It only explains.
    pub cause: Option<Cause>,
}

#[derive(Clone, Copy)]
pub enum Cause {
    /// This result overwrites the value.
    Overwritten(VReg),
    /// It is a parameter that is read beyond the loop.
    ReadAfter,
    /// It is the next value of this parameter.
    Next(VReg),
}

#[derive(Clone)]
pub struct Body {
    pub params: Vec<VReg>,
    /// For each parameter, its value in the next round.
    pub next: Vec<VReg>,
    pub steps: Vec<Step>,
    /// The values that code beyond the loop reads.
    pub results: FxHashSet<VReg>,
}

/// A parameter to which each round adds a constant.
#[derive(Clone, Copy)]
pub struct Pointer {
    pub before: VReg,
    pub after: VReg,
    pub step: i32,
    /// The index of the sum.
    pub at: usize,
}

/// The index of the base register of an access, which its offset follows.
pub fn base_of(inst: &Inst) -> Option<(usize, VReg)> {
    let row = row_of_inst(inst).filter(|row| row.has(LOAD | STORE))?;
    let at = row.syntax.operands.windows(2).position(|pair| (pair[0].letter, pair[1].letter) == (b's', b'i'))?;
    matches!(inst.operands[at + 1], Operand::Imm(_)).then_some((at, inst.reg_operand(at)?.vreg))
}

impl Step {
    pub fn new(inst: Inst) -> Self {
        Self { inst, time: (0, 0), lead: 0, floats: false, cause: None }
    }

    fn copy(to: VReg, from: VReg, cause: Cause) -> Self {
        let operands =
            [(to, Role::Def), (from, Role::Use)].map(|(it, role)| register_operand(it, role, Constraint::Any));
        Self {
            cause: Some(cause),
            ..Self::new(plain_inst(Opcode::Target(Pseudo::Copy.op().0), operands, Origin::Unexplained))
        }
    }

    /// The values that must be in their registers when it runs, by the indices of their operands.
    pub fn needs(&self) -> impl Iterator<Item = (usize, VReg)> {
        let base = base_of(&self.inst).filter(|_| self.floats).map(|base| base.0);
        let read = |at| Some((at, self.inst.reg_operand(at).filter(|operand| operand.role == Role::Use)?.vreg));
        (0..self.inst.operands.len()).filter(move |&at| Some(at) != base).filter_map(read)
    }
}

impl Body {
    /// The index of the instruction that makes each value.
    pub fn makers(&self) -> FxHashMap<VReg, usize> {
        let defined =
            self.steps.iter().enumerate().flat_map(|(at, it)| it.inst.reg_defs().map(move |def| (def.vreg, at)));
        defined.collect()
    }

    /// By the value before the step, and by that after it.
    pub fn pointers(&self) -> FxHashMap<VReg, Pointer> {
        let (makers, mut pointers) = (self.makers(), FxHashMap::default());
        for (&before, &after) in self.params.iter().zip(&self.next) {
            if let Some(&at) = makers.get(&after)
                && let inst = &self.steps[at].inst
                && let (Opcode::Target(op), &[_, Operand::Reg(source), Operand::Imm(step)]) =
                    (inst.opcode, &inst.operands[..])
                && (op, source.vreg) == (isa::ADD_I.0, before)
            {
                pointers.extend([before, after].map(|value| (value, Pointer { before, after, step: step as i32, at })));
            }
        }
        pointers
    }

    /// Makes it ready to be planned.
    pub fn prepare(&mut self, function: &mut Function) {
        self.float_accesses();
        self.add_copies(function);
        // A sum that reaches its parameter through a copy is no longer a pointer's step.
        self.float_accesses();
    }

    /// Marks the accesses whose offsets can make up for any number of steps.
    fn float_accesses(&mut self) {
        let pointers = self.pointers();
        for step in &mut self.steps {
            step.floats = false;
            if let Some(((at, base), row)) = base_of(&step.inst).zip(row_of_inst(&step.inst))
                && let Some(pointer) = pointers.get(&base).filter(|pointer| pointer.before == base)
                && let (Operand::Imm(offset), Some(range)) =
                    (step.inst.operands[at + 1], row.syntax.operands[at + 1].range())
            {
                let holds = |steps: i32| range.holds(offset + i64::from(steps) * i64::from(pointer.step));
                step.floats = [-MAX_STAGES, 0, 1, MAX_STAGES].into_iter().all(holds);
            }
        }
    }

    /// Gives each such access the pointer as it is at its place, before the step or after.
    pub fn follow_pointers(&mut self) {
        let pointers = self.pointers();
        for (place, step) in self.steps.iter_mut().enumerate().filter(|(_, step)| step.floats) {
            if let Some((at, base)) = base_of(&step.inst)
                && let Some(pointer) = pointers.get(&base)
                && let [Operand::Reg(register), Operand::Imm(offset)] = &mut step.inst.operands[at..at + 2]
            {
                register.vreg = if place > pointer.at { pointer.after } else { pointer.before };
                let steps = i64::from(base == pointer.after) - i64::from(register.vreg == pointer.after);
                *offset += steps * i64::from(pointer.step);
            }
        }
    }

    /// For each result that overwrites an operand, the first of the values that follow each other in that register.
    pub fn roots(&self) -> FxHashMap<VReg, VReg> {
        let mut roots = FxHashMap::default();
        for (result, _, source) in self.steps.iter().filter_map(|step| overwritten(&step.inst)) {
            roots.insert(result, *roots.get(&source).unwrap_or(&source));
        }
        roots
    }

    /// Adds the copies that allocation would, so that the plan has room for them. Then nothing is read after the
    /// instruction that takes its register.
    fn add_copies(&mut self, function: &mut Function) {
        self.keep_old_params(function);
        let (makers, mut last_reads) = (self.makers(), FxHashMap::default());
        for (at, step) in self.steps.iter().enumerate() {
            last_reads.extend(step.inst.reg_uses().map(|operand| (operand.vreg, at)));
        }
        for (place, mut step) in std::mem::take(&mut self.steps).into_iter().enumerate() {
            if let Some((result, at, source)) = overwritten(&step.inst) {
                let is_own = makers.contains_key(&source) || self.params.contains(&source);
                if !is_own
                    || last_reads[&source] > place
                    || self.results.contains(&source)
                    || self.next.contains(&source)
                {
                    let copy = function.twin(source);
                    self.steps.push(Step::copy(copy, source, Cause::Overwritten(result)));
                    step.inst.operands[at] = register_operand(copy, Role::Use, Constraint::Any);
                }
            }
            self.steps.push(step);
        }
        while let Some(at) = self.clashing_param() {
            let copy = function.twin(self.next[at]);
            self.steps.push(Step::copy(
                copy,
                std::mem::replace(&mut self.next[at], copy),
                Cause::Next(self.params[at]),
            ));
        }
    }

    /// A parameter that is read beyond the loop is copied before its next value comes.
    fn keep_old_params(&mut self, function: &mut Function) {
        for at in (0..self.params.len()).filter(|&at| self.results.contains(&self.params[at])).collect::<Vec<_>>() {
            let (old, new) = (self.params[at], function.twin(self.params[at]));
            let renamed = |value: VReg| if value == old { new } else { value };
            self.steps.iter_mut().for_each(|step| step.inst.rename(renamed));
            self.next.iter_mut().for_each(|value| *value = renamed(*value));
            self.params[at] = new;
            self.steps.insert(0, Step::copy(old, new, Cause::ReadAfter));
        }
    }

    /// The index of a parameter that cannot share a register with its next value.
    fn clashing_param(&self) -> Option<usize> {
        let (makers, roots, mut last_reads) = (self.makers(), self.roots(), FxHashMap::default());
        let root = |value: VReg| *roots.get(&value).unwrap_or(&value);
        for (at, step) in self.steps.iter().enumerate() {
            last_reads.extend(step.needs().map(|(_, value)| (root(value), at)));
        }
        (0..self.params.len()).find(|&at| {
            let (param, next) = (self.params[at], self.next[at]);
            let comes_late = |maker: &usize| last_reads.get(&param).is_none_or(|read| read <= maker);
            let shares =
                makers.contains_key(&next) && root(next) == param || makers.get(&root(next)).is_some_and(comes_late);
            !shares || self.next[..at].contains(&next)
        })
    }
}
