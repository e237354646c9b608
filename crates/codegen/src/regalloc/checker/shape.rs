//! Shows that the allocated code is the original plus moves, swaps and repeats, and that every constraint holds.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::facts::Location;
use crate::mir::{
    Block, Constraint, Function, Inst, Opcode, Operand, Origin, Reg, RegOperand, RegSet, Role, SlotId, SlotKind, VReg,
};
use crate::regalloc::program::Program;

/// What an allocated instruction does to the locations.
pub enum Step {
    Move {
        value: VReg,
        to: Location,
        from: Location,
    },
    Swap {
        value: VReg,
        left: Reg,
        right: Reg,
    },
    /// It reads and writes its register operands, and reads these values from slots.
    Execute {
        folded: SmallVec<[(VReg, Location); 1]>,
    },
}

struct Comparison<'a> {
    program: &'a Program<'a>,
    after: &'a Function,
    repeatable: FxHashMap<VReg, &'a Inst>,
    /// The units that some constraint names, which moves may use though they are in no class.
    fixed_units: RegSet,
}

/// Returns a step for each instruction of each block.
pub fn compare(program: &Program, after: &Function) -> Result<Vec<Vec<Step>>, String> {
    let before = program.function;
    let slots = |function: &Function| {
        function
            .slots
            .iter()
            .take(before.slots.len())
            .map(|slot| (slot.kind, slot.bytes, slot.align))
            .collect::<Vec<_>>()
    };
    let vregs = |function: &Function| function.vregs.iter().map(|info| (info.class, info.bytes)).collect::<Vec<_>>();
    if before.blocks.len() != after.blocks.len()
        || before.clobbers != after.clobbers
        || slots(before) != slots(after)
        || vregs(before) != vregs(after)
    {
        return Err("the function's blocks, values, slots or clobber sets changed".into());
    }
    let mut comparison =
        Comparison { program, after, repeatable: FxHashMap::default(), fixed_units: RegSet::default() };
    for inst in before.blocks.iter().flat_map(|block| &block.insts) {
        comparison.repeatable.extend(inst.repeatable_def().map(|def| (def.vreg, inst)));
        for operand in inst.reg_operands() {
            if let Constraint::Fixed(reg) = operand.constraint {
                comparison.fixed_units.insert_span(reg, program.width(operand.vreg));
            }
        }
    }
    let blocks = before.blocks.iter().zip(&after.blocks).enumerate();
    blocks
        .map(|(index, (old, new))| comparison.block(old, new).map_err(|problem| format!("block {index}, {problem}")))
        .collect()
}

fn may_be_dropped(inst: &Inst) -> bool {
    inst.opcode == Opcode::Undefined || inst.repeatable_def().is_some()
}

/// Whether two instructions differ in nothing but their origins, their registers and uses that became slots.
fn is_allocation_of(old: &Inst, new: &Inst) -> bool {
    let same_operand = |(old, new): (&Operand, &Operand)| match (*old, *new) {
        (Operand::Reg(old), Operand::Reg(new)) => RegOperand { reg: new.reg, ..old } == new,
        (Operand::Reg(old), Operand::Slot(_)) => old.role == Role::Use,
        _ => old == new,
    };
    (old.opcode, old.detail, old.clobbers, old.operands.len())
        == (new.opcode, new.detail, new.clobbers, new.operands.len())
        && old.operands.iter().zip(&new.operands).all(same_operand)
}

impl Comparison<'_> {
    fn block(&self, old: &Block, new: &Block) -> Result<Vec<Step>, String> {
        let (old_edges, new_edges) = (old.successors.iter(), new.successors.iter());
        if old.params != new.params
            || !old_edges.map(|edge| (edge.block, &edge.args)).eq(new_edges.map(|edge| (edge.block, &edge.args)))
        {
            return Err("its parameters or edges changed".into());
        }
        let is_inserted = |inst: &Inst| matches!(inst.origin, Origin::Allocator(_));
        if old.successors.len() != 1 && new.insts.last().is_some_and(is_inserted) {
            return Err("an instruction follows the terminator".into());
        }
        let mut originals = old.insts.iter();
        let mut steps = Vec::with_capacity(new.insts.len());
        for (position, inst) in new.insts.iter().enumerate() {
            let step = if is_inserted(inst) { self.inserted(inst) } else { self.original(&mut originals, inst) };
            steps.push(step.map_err(|problem| format!("instruction {position}: {problem}"))?);
        }
        if originals.all(may_be_dropped) { Ok(steps) } else { Err("an instruction is missing at the end".into()) }
    }

    fn original<'i>(&self, originals: &mut impl Iterator<Item = &'i Inst>, new: &Inst) -> Result<Step, String> {
        for old in originals {
            if old.origin == new.origin {
                if is_allocation_of(old, new) {
                    return self.execute(old, new);
                }
                let mut commuted = old.clone();
                commuted.commute_uses();
                if is_allocation_of(&commuted, new) {
                    return self.execute(&commuted, new);
                }
            }
            if !may_be_dropped(old) {
                break;
            }
        }
        Err("it is not the next instruction of the original".into())
    }

    fn inserted(&self, inst: &Inst) -> Result<Step, String> {
        match (inst.opcode, &inst.operands[..]) {
            (Opcode::Move(_), [Operand::Slot(_), Operand::Slot(_)]) => Err("it moves from slot to slot".into()),
            (Opcode::Move(value), &[to, from]) => {
                Ok(Step::Move { value, to: self.location(value, to)?, from: self.location(value, from)? })
            }
            (Opcode::Swap(value), &[Operand::Physical(left), Operand::Physical(right)]) => {
                inst.operands.iter().try_for_each(|&operand| self.location(value, operand).map(drop))?;
                let width = self.program.width(value);
                if left.overlaps(width, right, width) {
                    return Err("it swaps registers that overlap".into());
                }
                Ok(Step::Swap { value, left, right })
            }
            _ => match inst.reg_defs().next().and_then(|def| self.repeatable.get(&def.vreg)) {
                Some(definition) if is_allocation_of(definition, inst) => self.execute(definition, inst),
                _ => Err("it is neither a move, a swap nor a repeatable definition".into()),
            },
        }
    }

    fn location(&self, value: VReg, operand: Operand) -> Result<Location, String> {
        if value.index() >= self.program.value_count() {
            return Err(format!("v{} does not exist", value.0));
        }
        let usable = self.program.registers.banks[self.program.bank(value)] | self.fixed_units;
        let width = self.program.width(value);
        let exists = |reg: Reg| usize::from(reg.0) + usize::from(width) <= RegSet::CAPACITY;
        match operand {
            Operand::Physical(reg) if exists(reg) && reg.span(width).all(|unit| usable.contains(unit)) => {
                Ok(Location::Reg(reg.0))
            }
            Operand::Slot(slot) => self.spill_slot(slot, self.program.bytes(value)),
            _ => Err(format!("{operand:?} is no place for v{}", value.0)),
        }
    }

    fn spill_slot(&self, id: SlotId, bytes: u16) -> Result<Location, String> {
        let (index, bytes) = (id.0 as usize, u64::from(bytes));
        match self.after.slots.get(index).filter(|_| index >= self.program.function.slots.len()) {
            Some(slot) if slot.kind == SlotKind::Spill && slot.bytes >= bytes && slot.align >= bytes.min(16) => {
                Ok(Location::Slot(id.0))
            }
            _ => Err(format!("slot {index} is not a spill slot for {bytes} bytes")),
        }
    }

    fn execute(&self, old: &Inst, new: &Inst) -> Result<Step, String> {
        let mut folded = SmallVec::new();
        for (index, operands) in old.operands.iter().zip(&new.operands).enumerate() {
            match operands {
                (_, Operand::Reg(operand)) => self.constraint(new, operand)?,
                (Operand::Reg(operand), &Operand::Slot(slot)) => {
                    let is_free = operand.constraint == Constraint::Any && old.def_tied_to(index).is_none();
                    if !is_free || !(1..=self.program.bytes(operand.vreg)).contains(&operand.slot_bytes) {
                        return Err(format!("v{} cannot be read from a slot here", operand.vreg.0));
                    }
                    folded.push((operand.vreg, self.spill_slot(slot, operand.slot_bytes)?));
                }
                _ => {}
            }
        }
        self.runs(new)?;
        self.overlaps(new)?;
        Ok(Step::Execute { folded })
    }

    fn constraint(&self, inst: &Inst, operand: &RegOperand) -> Result<(), String> {
        let in_class = self.program.class(operand.vreg).order.contains(&operand.reg);
        let holds = match operand.constraint {
            Constraint::Any => in_class,
            Constraint::Fixed(reg) => operand.reg == reg,
            Constraint::Tied(index) => inst.reg_operand(index.into()).is_some_and(|source| {
                source.reg == operand.reg && (in_class || source.constraint == Constraint::Fixed(operand.reg))
            }),
        };
        let RegOperand { vreg, reg, constraint, .. } = operand;
        if holds {
            Ok(())
        } else {
            Err(format!("register {} breaks the class or {constraint:?} of v{}", reg.0, vreg.0))
        }
    }

    fn runs(&self, inst: &Inst) -> Result<(), String> {
        for run in inst.runs() {
            let Some(first) = inst.reg_operand(run.start) else { return Err("a run has no start".into()) };
            let regs = run.clone().map(|index| inst.reg_operand(index).map(|operand| operand.reg));
            let is_consecutive = regs.eq(first.reg.span(run.len() as u16).map(Some));
            if !is_consecutive || !self.program.class(first.vreg).aligns(first.reg, run.len()) {
                return Err(format!("the run from v{} is broken or not aligned", first.vreg.0));
            }
        }
        Ok(())
    }

    fn overlaps(&self, inst: &Inst) -> Result<(), String> {
        let operands = || (0..inst.operands.len()).filter_map(|index| Some((index, inst.reg_operand(index)?)));
        for (index, def) in operands().filter(|(_, operand)| operand.role != Role::Use) {
            let (width, is_early) = (self.program.width(def.vreg), def.role == Role::EarlyDef);
            let collides = |(other_index, other): (usize, &RegOperand)| {
                let is_own_source =
                    matches!(def.constraint, Constraint::Tied(tied) if usize::from(tied) == other_index);
                let must_differ = other_index != index && (other.role != Role::Use || is_early && !is_own_source);
                must_differ && def.reg.overlaps(width, other.reg, self.program.width(other.vreg))
            };
            let is_destroyed = is_early
                && def.constraint == Constraint::Any
                && self.program.function.clobbered_by(inst).overlaps(def.reg, width);
            if is_destroyed || operands().any(collides) {
                return Err(format!("v{} is written to register {}, which is not free", def.vreg.0, def.reg.0));
            }
        }
        Ok(())
    }
}
