//! Machine instructions, made and read. The operands are the results and then the sources, in printed order. Once
//! registers are allocated, each unit is an operand of its own, set aside from the allocator.

use super::ops::Details;
use super::registers::EXEC;
use super::table::{Form, Row, isa};
use super::{ops, registers, table};
use smallvec::SmallVec;
use whyasm_codegen::allocated::{Instruction, Touched};
use whyasm_codegen::emit::plain_inst;
use whyasm_codegen::mir::{Constraint, Inst, Opcode, Operand, Origin, Reg, RegOperand, RegSet, Role, VReg};
use whyasm_rules::Op;

/// In the place of the value that a register holds, where it is outside allocation.
pub const NO_VALUE: VReg = VReg(u32::MAX);
pub type Operands = SmallVec<[Operand; 4]>;

/// An operand as it is printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Registers { first: Reg, width: u16, is_written: bool },
    Number(i64),
    Symbol(u32, i64),
    Off,
}

impl Field {
    pub fn starts_at(self, reg: Reg) -> bool {
        matches!(self, Field::Registers { first, .. } if first == reg)
    }

    pub fn is_vector(self) -> bool {
        matches!(self, Field::Registers { first, .. } if registers::is_vector(first))
    }
}

/// `follows` says that it continues the field of the unit before it.
pub fn unit(reg: Reg, role: Role, follows: bool) -> Operand {
    Operand::Aside(RegOperand { vreg: NO_VALUE, role, constraint: Constraint::Any, follows, slot_bytes: 0, reg })
}

pub fn units(first: Reg, width: u16, role: Role) -> Operands {
    let operand = |reg| unit(reg, role, reg != first);
    if width == 1 { single(operand(first)) } else { first.span(width).map(operand).collect() }
}

pub fn read(first: Reg, width: u16) -> Operands {
    units(first, width, Role::Use)
}

pub fn written(first: Reg, width: u16) -> Operands {
    units(first, width, Role::Def)
}

pub fn single(operand: Operand) -> Operands {
    Operands::from_buf_and_len([operand; 4], 1)
}

pub fn number(value: impl Into<i64>) -> Operands {
    single(Operand::Imm(value.into()))
}

pub fn instruction(op: Op, fields: impl AsRef<[Operands]>, origin: Origin) -> Inst {
    let mut inst = plain_inst(Opcode::Target(op.0), [], origin);
    fields.as_ref().iter().flatten().for_each(|&operand| inst.operands.push(operand));
    inst
}

pub fn op_of(inst: &Inst) -> Option<Op> {
    if let Opcode::Target(number) = inst.opcode { Some(Op(number)) } else { None }
}

pub fn row_of(inst: &Inst) -> Option<&'static Row> {
    ops::row(op_of(inst)?)
}

pub fn details(inst: &Inst) -> Details {
    Details::from_words(inst.detail)
}

pub fn fields(inst: &Inst) -> SmallVec<[Field; 6]> {
    let (mut fields, mut operands) = (SmallVec::new(), inst.operands.iter());
    while let Some(operand) = operands.next() {
        fields.push(match *operand {
            Operand::Aside(unit) => {
                let mut width = 1;
                while let [Operand::Aside(RegOperand { follows: true, .. }), ..] = operands.as_slice() {
                    operands.next();
                    width += 1;
                }
                Field::Registers { first: unit.reg, width, is_written: unit.role != Role::Use }
            }
            Operand::Imm(value) => Field::Number(value),
            Operand::Symbol(symbol, offset) => Field::Symbol(symbol, offset),
            _ => Field::Off,
        });
    }
    fields
}

/// The units that its operands name, each with whether it is written.
pub fn named_units(inst: &Inst) -> impl Iterator<Item = (Reg, bool)> {
    inst.operands.iter().filter_map(|operand| match operand {
        Operand::Aside(unit) => Some((unit.reg, unit.role != Role::Use)),
        _ => None,
    })
}

/// The units that it reads and those that it writes, `exec` included.
pub fn touched(inst: &Inst) -> (RegSet, RegSet) {
    let Touched { reads: mut read, writes: mut written, .. } = inst.touched();
    if let Some(row) = row_of(inst) {
        if row.has(table::EXEC) {
            written.insert_span(EXEC, 2);
        }
        if row.has(table::EXEC) || !row.form.is_scalar_alu() && row.form != Form::Smem {
            read.insert_span(EXEC, 2);
        }
    }
    (read, written)
}

pub fn is_call(inst: &Inst) -> bool {
    op_of(inst) == Some(isa::S_SWAPPC_B64)
}
