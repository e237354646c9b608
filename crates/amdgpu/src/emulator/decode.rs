//! Works out once what an instruction does, and which registers it reads and writes.

use super::alu::Calculation;
use super::atomic::Change;
use crate::hardware::Chip;
use crate::hardware::table;
use crate::hardware::table::{ATOMIC, Form, Kind, LANES, LOAD, Row, STORE, isa};
use crate::reader::{EXEC, Instruction, M0, Operand, Place, Register};

/// The modifiers whose meaning is known, or that change nothing within one wave.
const MODIFIERS: &str = "clamp mul div op_sel op_sel_hi neg_lo neg_hi dst_sel dst_unused src0_sel src1_sel \
    offset offset0 offset1 offen addr64 glc slc dlc";

pub struct Op<'a> {
    pub instruction: Instruction<'a>,
    pub action: Action<'a>,
    pub reads: Vec<Register>,
    pub writes: Vec<Register>,
}

pub enum Action<'a> {
    Calculate(Box<Calculation<'a>>),
    /// A load or a store.
    Transfer,
    Atomic(Change),
    /// It moves values between lanes, through the unit for LDS.
    Permute,
    Special(Special),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Special {
    Nothing,
    Wait,
    Barrier,
    Branch,
    /// Jumps if SCC, or a mask, is zero or is not.
    BranchIf {
        is_zero: bool,
    },
    GetPc,
    Jump,
    Call,
    End,
    Trap,
    SetRegister,
    DenormalMode,
    IndexOn,
    IndexOff,
    Swap,
    ReadFirstLane,
    ReadLane,
    WriteLane,
}

fn special(row: &Row) -> Option<Special> {
    Some(match row.op {
        isa::S_NOP | isa::V_NOP | isa::S_WAITCNT_VSCNT | isa::S_WAITCNT_DEPCTR => Special::Nothing,
        isa::S_BARRIER => Special::Barrier,
        isa::S_WAITCNT => Special::Wait,
        isa::S_BRANCH => Special::Branch,
        isa::S_CBRANCH_SCC0 | isa::S_CBRANCH_VCCZ | isa::S_CBRANCH_EXECZ => Special::BranchIf { is_zero: true },
        isa::S_CBRANCH_SCC1 | isa::S_CBRANCH_VCCNZ | isa::S_CBRANCH_EXECNZ => Special::BranchIf { is_zero: false },
        isa::S_GETPC_B64 => Special::GetPc,
        isa::S_SETPC_B64 => Special::Jump,
        isa::S_SWAPPC_B64 => Special::Call,
        isa::S_ENDPGM => Special::End,
        isa::S_TRAP | isa::S_SETHALT => Special::Trap,
        isa::S_SETREG_B32 | isa::S_SETREG_IMM32_B32 => Special::SetRegister,
        isa::S_DENORM_MODE => Special::DenormalMode,
        isa::S_SET_GPR_IDX_ON => Special::IndexOn,
        isa::S_SET_GPR_IDX_OFF => Special::IndexOff,
        isa::V_SWAP_B32 => Special::Swap,
        isa::V_READFIRSTLANE_B32 => Special::ReadFirstLane,
        isa::V_READLANE_B32 => Special::ReadLane,
        isa::V_WRITELANE_B32 => Special::WriteLane,
        _ => return None,
    })
}

/// Searches a table whose rows each list their names.
pub fn look_up<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|row| row.0.split(' ').any(|known| known == name)).map(|row| row.1)
}

/// A wave may say so just before it ends.
fn only_frees_registers(instruction: &Instruction) -> bool {
    instruction.row.op == isa::S_SENDMSG && instruction.modifier("sendmsg") == Some("MSG_DEALLOC_VGPRS")
}

impl<'a> Op<'a> {
    pub fn decode(instruction: Instruction<'a>, chip: Chip) -> Result<Self, String> {
        let row = instruction.row;
        let is_known = |name| row.form == Form::Sopp || MODIFIERS.split_whitespace().any(|known| known == name);
        if let Some((name, _)) = instruction.modifiers.iter().find(|modifier| !is_known(modifier.0)) {
            return Err(format!("`{name}` is not emulated"));
        }
        let action = match special(row) {
            Some(special) => Action::Special(special),
            None if row.has(table::HINT) || only_frees_registers(&instruction) => Action::Special(Special::Nothing),
            None if row.has(LOAD | STORE) => Action::Transfer,
            None if row.has(ATOMIC)
                && let Some(change) = Change::of(row) =>
            {
                Action::Atomic(change)
            }
            None if row.has(LANES) && row.form == Form::Ds => Action::Permute,
            None => {
                let calculation = Calculation::decode(&instruction, chip);
                Action::Calculate(Box::new(calculation.ok_or_else(|| format!("`{}` is not emulated", row.name))?))
            }
        };
        // A load of half a register keeps the other half without reading it.
        let sources = instruction.sources.iter().filter(|_| !row.has(LOAD));
        let mut reads: Vec<_> = sources.chain(&instruction.address).flat_map(Operand::registers).collect();
        let mut writes: Vec<_> = instruction.results.iter().flat_map(Operand::registers).collect();
        let exec = EXEC..EXEC + chip.lanes as usize / 32;
        let is_scalar = row.form.is_scalar_alu() || row.form == Form::Smem;
        if !is_scalar || row.has(table::EXEC) {
            reads.extend(exec.clone());
        }
        if row.has(table::EXEC) || instruction.compares_into_exec {
            writes.extend(exec);
        }
        reads.extend(row.has(table::INDEXED).then_some(M0));
        Ok(Self { instruction, action, reads, writes })
    }

    pub fn is_conditional_branch(&self) -> bool {
        matches!(self.action, Action::Special(Special::BranchIf { .. }))
    }

    pub fn form(&self) -> Form {
        self.instruction.row.form
    }

    /// Its size. That is exact for the scalar instructions, from which relative addresses are computed.
    pub fn bytes(&self) -> u64 {
        let is_literal = |(kind, source): (&Kind, &Operand)| match source.place {
            _ if matches!(kind, Kind::K | Kind::Label) => false,
            Place::Integer(value) => !(-16..=64).contains(&value),
            place => matches!(place, Place::Name(name) if !name.starts_with("src_")),
        };
        let has_literal = self.instruction.row.sources.iter().zip(&self.instruction.sources).any(is_literal);
        if self.form().is_scalar_alu() && !has_literal { 4 } else { 8 }
    }
}

#[cfg(test)]
mod tests {
    use crate::emulator::Emulator;
    use crate::hardware::table::{ATOMIC, Form, Kind, LOAD, ROWS, STORE};
    use crate::hardware::{Chip, Generation, System};

    /// They talk to other hardware, or read its tables.
    const NOT_EMULATED: &str = "s_sendmsg s_sendmsg_rtn_b32 s_getreg_b32 s_round_mode s_code_end exp";

    #[test]
    fn every_other_row_of_the_table_has_a_meaning() {
        let mut missing = Vec::new();
        for row in ROWS.iter().filter(|row| !row.has(LOAD | STORE)) {
            if row.has(ATOMIC) || row.form == Form::Ds {
                missing.extend((row.has(ATOMIC) && super::Change::of(row).is_none()).then_some(row.name));
                continue;
            }
            let generations = [Generation::Gfx11, Generation::Gfx9, Generation::Gfx10, Generation::Gfx6];
            let (generation, name) = generations.into_iter().find_map(|at| Some((at, row.spelling(at)?))).unwrap();
            let sources =
                row.sources.iter().enumerate().filter(|&(index, _)| !row.is_tied(index)).map(|(_, kind)| kind);
            let operands = row.results.iter().chain(sources).filter(|kind| kind.is_printed()).map(|kind| {
                let is_vector = row.form.is_vector_alu() && !matches!(kind, Kind::Mask | Kind::S32);
                format!(" {}[0:{}]", if is_vector { 'v' } else { 's' }, kind.bits().div_ceil(32) - 1)
            });
            let text = name.to_owned() + &operands.collect::<String>();
            let chip = |lanes| Chip { lanes, ..Chip::new(generation, System::Hsa) };
            if ![32, 64].into_iter().any(|lanes| matches!(Emulator::new(&text, chip(lanes)).ops[0], Some(Ok(_)))) {
                missing.push(row.name);
            }
        }
        missing.retain(|name| !NOT_EMULATED.split_whitespace().any(|known| known == *name));
        assert_eq!(missing, [""; 0]);
    }
}
