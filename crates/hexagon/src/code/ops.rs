//! The operations that rules build: the table's rows, and a few that become rows only after allocation.

use crate::subtarget::Builder;
use crate::table::{AFTER_ROWS, BRANCH, Kind, LOAD, Operand, ROWS, Row, STORE, row_of_op};
use whyasm_codegen::allocated::Instruction;
use whyasm_codegen::graph::op;
use whyasm_codegen::mir::{Constraint, Inst, VReg};
use whyasm_rules::{NodeId, Op, OpInfo, ResultType, Ty};

// The places in `Inst::detail`.
/// A pseudo-instruction's number. For a row or a copy, the packet that is planned for it, from 1.
pub const NUMBER: usize = 0;
pub const FLAGS: usize = 1;
/// What an access reaches. For a call, whether it is one of the runtime.
pub const OBJECT: usize = 2;
pub const IS_PURE: usize = 2;
/// The number of its notes.
pub const NOTE: usize = 3;

pub const IS_VOLATILE: u16 = 1;
/// Its condition is that the predicate is false.
pub const IS_NEGATED: u16 = 2;

/// Its result is a pair, of which it writes one word.
pub const KEEPS_A_WORD: u16 = 4;

/// An operand that is a word may be given a pair. It is then the low word of that, unless it has this flag.
pub const fn high_word(operand: usize) -> u16 {
    8 << operand
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pseudo {
    /// Memory, base, index and displacement, as part of a load or a store.
    Address,
    Low,
    High,
    /// A pair whose low word is the operand.
    Widen,
    /// Of a value of any class.
    Copy,
    /// Its number is 1 if it jumps on false.
    Branch,
    /// A jump to one of its block's successors, whose address is in a register.
    Table,
    /// The start of the loop of its number, with the count of rounds. An odd number stands for `loop1`.
    Loop,
    EndLoop,
    Grow,
    Top,
    Fault,
    End,
    Call,
    TailCall,
    Return,
}

const MEMORY: ResultType = ResultType::Fixed(Ty::MEMORY);

/// Each one's name, operands, whether it has a number, its result, and whether rules may build it.
const PSEUDOS: [(Pseudo, &str, u8, bool, ResultType, bool); 16] = [
    (Pseudo::Address, "ADDRESS", 4, false, ResultType::Instruction, false),
    (Pseudo::Low, "LOW", 1, false, ResultType::Instruction, true),
    (Pseudo::High, "HIGH", 1, false, ResultType::Instruction, true),
    (Pseudo::Widen, "WIDEN", 1, false, ResultType::Instruction, true),
    (Pseudo::Copy, "COPY", 1, false, ResultType::Instruction, false),
    (Pseudo::Branch, "BRANCH", 2, true, MEMORY, true),
    (Pseudo::Table, "TABLE", 2, false, MEMORY, true),
    (Pseudo::Loop, "LOOP", 2, true, MEMORY, false),
    (Pseudo::EndLoop, "ENDLOOP", 1, true, MEMORY, false),
    (Pseudo::Grow, "GROW", 2, false, MEMORY, true),
    (Pseudo::Top, "TOP", 2, false, ResultType::Instruction, true),
    (Pseudo::Fault, "FAULT", 1, false, MEMORY, true),
    (Pseudo::End, "END", 1, false, MEMORY, true),
    (Pseudo::Call, "CALL.any", 0, false, MEMORY, false),
    (Pseudo::TailCall, "CALL.tail", 0, false, MEMORY, false),
    (Pseudo::Return, "RETURN.any", 0, false, MEMORY, false),
];

impl Pseudo {
    pub const fn op(self) -> Op {
        Op(AFTER_ROWS + self as u16)
    }

    pub fn of(op: Op) -> Option<Self> {
        PSEUDOS.get(usize::from(op.0.checked_sub(AFTER_ROWS)?)).map(|known| known.0)
    }

    pub fn of_inst(inst: &Inst) -> Option<Self> {
        Self::of(inst.opcode()?)
    }
}

pub fn row_of_inst(inst: &Inst) -> Option<&'static Row> {
    row_of_op(inst.opcode()?)
}

/// Whether it only copies a value or a part of one.
pub fn is_copy(inst: &Inst) -> bool {
    matches!(Pseudo::of_inst(inst), Some(Pseudo::Low | Pseudo::High | Pseudo::Widen | Pseudo::Copy))
}

pub fn planned_packet(inst: &Inst) -> u16 {
    if row_of_inst(inst).is_some() || is_copy(inst) { inst.detail[NUMBER] } else { 0 }
}

/// The result that overwrites an operand, the index of that operand, and its value.
pub fn overwritten(inst: &Inst) -> Option<(VReg, usize, VReg)> {
    inst.reg_defs().find_map(|def| match def.constraint {
        Constraint::Tied(at) => Some((def.vreg, at.into(), inst.reg_operand(at.into())?.vreg)),
        _ => None,
    })
}

pub fn immediate(cx: &mut Builder, value: i64) -> NodeId {
    cx.intern(op::IMMEDIATE, Ty::int(32), (value as i32).into(), &[])
}

/// A load or a store as rules write it: with an address in the place of `Rs` and the offset.
pub fn takes_address(row: &Row) -> bool {
    let is_offset = |pair: &[Operand]| pair[0].letter == b's' && pair[1].letter == b'i';
    row.has(LOAD | STORE) && row.syntax.operands.windows(2).any(is_offset)
}

/// A rule gives a row's operands in their written order, but for its results, and with `Rx` first.
pub fn inputs(row: &Row) -> impl Iterator<Item = (usize, Operand)> + Clone {
    let has_address = takes_address(row);
    let in_address = move |operand: &Operand| has_address && matches!(operand.letter, b's' | b'i');
    let operands = row.syntax.operands.iter().copied().enumerate();
    operands.filter(move |(_, operand)| !matches!(operand.letter, b'd' | b'e') && !in_address(operand))
}

pub fn infos() -> Vec<OpInfo> {
    let info = |name: &str, arity, has_number: bool, result, buildable| OpInfo {
        name: name.to_owned(),
        arity: Some(arity),
        payload: has_number.then_some(whyasm_rules::Kind::Int),
        commutes: false,
        same_type: 0,
        result,
        is_instruction: true,
        buildable,
    };
    let of_row = |row: &Row| {
        let (operands, has_address) = (row.syntax.operands, takes_address(row));
        let result = operands.iter().find(|operand| operand.is_written());
        let is_late = row.syntax.is_conditional
            || row.writes != 0
            || row.has(BRANCH)
            || operands.iter().any(|operand| operand.kind == Kind::New)
            || if row.has(LOAD | STORE) { !has_address } else { result.is_none() }
            || operands.iter().any(|operand| operand.kind == Kind::Predicate && operand.letter == b'x');
        let result = match result.map(|operand| operand.kind) {
            None => MEMORY,
            Some(Kind::Predicate) => ResultType::Fixed(Ty::BOOL),
            Some(_) => ResultType::Instruction,
        };
        info(row.name, inputs(row).count() as u8 + u8::from(has_address), false, result, !is_late)
    };
    let pseudos = PSEUDOS
        .iter()
        .map(|&(_, name, arity, has_number, result, buildable)| info(name, arity, has_number, result, buildable));
    ROWS.iter().map(of_row).chain(pseudos).collect()
}
