//! Refuses input that breaks the contract of the machine IR, so that later steps can index freely.

use crate::mir::{Constraint, Function, Inst, Opcode, Reg, RegSet, RegisterFile, Role, VReg};

const NOWHERE: u32 = u32::MAX;

fn exists(reg: Reg, width: u16) -> bool {
    usize::from(reg.0) + usize::from(width) <= RegSet::CAPACITY
}

pub fn register_file(file: &RegisterFile) -> Result<(), String> {
    for class in &file.classes {
        if class.width == 0 || !class.order.iter().all(|&reg| exists(reg, class.width)) {
            return Err(format!("the {} do not lie within the register units", class.name));
        }
    }
    Ok(())
}

/// Returns the block that defines each value. Liveness finds the uses that a definition does not dominate.
pub fn function(function: &Function, file: &RegisterFile, bank_of_class: &[usize]) -> Result<Vec<u32>, String> {
    if let Some(value) = function.vregs.iter().position(|info| usize::from(info.class) >= file.classes.len()) {
        return Err(format!("v{value} has no register class"));
    }
    let mut validator = Validator { function, file, bank_of_class, def_blocks: vec![NOWHERE; function.vregs.len()] };
    for block in 0..function.blocks.len() {
        validator.block(block).map_err(|problem| format!("block {block}: {problem}"))?;
    }
    validator.edges()?;
    Ok(validator.def_blocks)
}

struct Validator<'a> {
    function: &'a Function,
    file: &'a RegisterFile,
    bank_of_class: &'a [usize],
    def_blocks: Vec<u32>,
}

impl Validator<'_> {
    fn class(&self, value: VReg) -> usize {
        self.function.vregs[value.index()].class.into()
    }

    fn width(&self, value: VReg) -> u16 {
        self.file.classes[self.class(value)].width
    }

    fn define(&mut self, value: VReg, block: usize) -> Result<(), String> {
        match self.def_blocks.get_mut(value.index()) {
            Some(entry) if *entry == NOWHERE => *entry = block as u32,
            Some(_) => return Err(format!("v{} is defined twice", value.0)),
            None => return Err(format!("v{} does not exist", value.0)),
        }
        Ok(())
    }

    /// In reverse postorder, a definition comes before all of its uses.
    fn require_defined(&self, value: VReg) -> Result<(), String> {
        match self.def_blocks.get(value.index()) {
            Some(&block) if block != NOWHERE => Ok(()),
            _ => Err(format!("v{} is used before it is defined", value.0)),
        }
    }

    fn block(&mut self, index: usize) -> Result<(), String> {
        let block = &self.function.blocks[index];
        block.params.iter().try_for_each(|&param| self.define(param, index))?;
        for inst in &block.insts {
            inst.reg_uses().try_for_each(|operand| self.require_defined(operand.vreg))?;
            inst.reg_defs().try_for_each(|operand| self.define(operand.vreg, index))?;
            self.constraints(inst)?;
        }
        block.successors.iter().flat_map(|edge| &edge.args).try_for_each(|&arg| self.require_defined(arg))
    }

    fn constraints(&self, inst: &Inst) -> Result<(), String> {
        if matches!(inst.opcode, Opcode::Move(_) | Opcode::Swap(_)) {
            return Err("only the allocator may make moves and swaps".into());
        }
        if inst.clobbers.is_some_and(|index| usize::from(index) >= self.function.clobbers.len()) {
            return Err("an instruction names a clobber set that does not exist".into());
        }
        for operand in inst.reg_operands() {
            let width = self.width(operand.vreg);
            let possible = match operand.constraint {
                Constraint::Any => true,
                Constraint::Fixed(reg) => exists(reg, width),
                Constraint::Tied(index) => {
                    let source = inst.reg_operand(index.into());
                    source.is_some_and(|source| source.role == Role::Use && self.width(source.vreg) == width)
                        && inst.def_tied_to(index.into()) == Some(operand)
                }
            };
            if !possible {
                return Err(format!("v{} cannot be {:?}", operand.vreg.0, operand.constraint));
            }
        }
        Ok(())
    }

    fn edges(&self) -> Result<(), String> {
        let blocks = &self.function.blocks;
        let mut entering = vec![0u32; blocks.len()];
        for (index, block) in blocks.iter().enumerate() {
            if index > 0 && entering[index] == 0 {
                return Err(format!("block {index} comes before all of its predecessors"));
            }
            for edge in &block.successors {
                let Some(target) = blocks.get(edge.block as usize).filter(|_| edge.block != 0) else {
                    return Err(format!("block {index} cannot lead to block {}", edge.block));
                };
                entering[edge.block as usize] += 1;
                let shape = |&value: &VReg| (self.bank_of_class[self.class(value)], self.width(value));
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
