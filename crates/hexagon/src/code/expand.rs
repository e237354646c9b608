//! From allocated machine IR to real instructions: copies, spills, calls and the frame.

use super::frame::Frame;
use super::{Block, Code, Item, Purpose};
use crate::abi::{CALLEE_SAVED, CALLER_SAVED, PAIR, PREDICATE, SCRATCH};
use crate::instruction::{Instruction, MAX_OPERANDS};
use crate::registers::{FIRST_PREDICATE, FP, LR, SP, Units};
use crate::schedule::memory::Access;
use crate::select::emit::{NEVER_CHANGES, NUMBER};
use crate::select::ops::{Pseudo, row_of_inst};
use crate::subtarget::Context;
use crate::table::{self, Row, Variant, isa};
use whyasm_codegen::mir::{Function, Inst, Opcode, Operand, Origin, Reg, RegOperand, SlotId, VReg};
use whyasm_rules::{Op, pass_rules};

pass_rules! {
    TAIL = optional Frame "hexagon.runtime.tail" "A call of the runtime whose result is returned at once becomes a jump.";
}

/// What the caller expects to find as it left it.
const PRESERVED: Units = CALLEE_SAVED | 1 << SP | 1 << FP;
/// No word is at this address, as it is odd.
const BAD_ADDRESS: i32 = 0x0bad_c0df;

struct Expander<'a> {
    function: &'a Function,
    frame: &'a Frame,
    block: Block,
    origin: Origin,
}

fn width(function: &Function, value: VReg) -> u16 {
    if function.vregs[value.index()].class == PAIR.class { 2 } else { 1 }
}

fn units<'a>(function: &Function, operands: impl Iterator<Item = &'a RegOperand>) -> Units {
    operands
        .flat_map(|operand| operand.reg.span(width(function, operand.vreg)))
        .fold(0, |units, unit| units | 1 << unit.0)
}

/// A register's number among its kind.
fn number(reg: Reg) -> i32 {
    (u32::from(reg.0) % FIRST_PREDICATE) as i32
}

fn join_runtime_tails(cx: &mut Context, function: &mut Function) {
    for block in &mut function.blocks {
        let [.., call, ret] = &mut block.insts[..] else { continue };
        let is_runtime = Pseudo::of_inst(call) == Some(Pseudo::Call) && call.detail[NEVER_CHANGES] == 1;
        let place = |operand: &RegOperand| (operand.vreg, operand.reg);
        let is_returned =
            Pseudo::of_inst(ret) == Some(Pseudo::Return) && ret.reg_uses().map(place).eq(call.reg_defs().map(place));
        if is_runtime && is_returned && cx.decide(cx.attempt_on(&TAIL, call.origin)).is_some() {
            call.opcode = Opcode::Target(Pseudo::TailCall.op().0);
            block.insts.pop();
        }
    }
}

pub fn lay_out_frame(cx: &mut Context, function: &mut Function) {
    join_runtime_tails(cx, function);
    let (mut is_used, mut written, mut is_needed) = (vec![false; function.slots.len()], 0, cx.target.keeps_frame);
    for inst in function.blocks.iter().flat_map(|block| &block.insts) {
        is_needed |= matches!(Pseudo::of_inst(inst), Some(Pseudo::Call | Pseudo::Grow));
        written |= units(function, inst.reg_defs());
        for operand in &inst.operands {
            match (*operand, inst.opcode) {
                (Operand::Slot(slot), _) => is_used[slot.0 as usize] = true,
                (Operand::Physical(reg), Opcode::Move(value) | Opcode::Swap(value)) => {
                    reg.span(width(function, value)).for_each(|unit| written |= 1 << unit.0);
                }
                _ => {}
            }
        }
    }
    cx.state.finished.frame = Frame::new(cx, function, &is_used, written, is_needed);
}

pub fn run(cx: &mut Context, function: &mut Function) {
    let frame = &cx.state.finished.frame;
    let mut code = Code { blocks: Vec::with_capacity(function.blocks.len()), symbols: function.symbols.clone() };
    for block in &function.blocks {
        let (items, successors) =
            (Vec::with_capacity(block.insts.len() + 4), block.successors.iter().map(|edge| edge.block).collect());
        let mut expander =
            Expander { function, frame, block: Block { items, branch: None, successors }, origin: Origin::Unexplained };
        if code.blocks.is_empty() {
            frame.prologue(&mut expander.block.items);
        }
        block.insts.iter().for_each(|inst| expander.expand(inst));
        code.blocks.push(expander.block);
    }
    cx.state.code = code;
}

impl Expander<'_> {
    fn add(&mut self, instruction: Instruction) -> &mut Item {
        self.block.items.push_mut(Item::new(instruction, self.origin))
    }

    fn push(&mut self, op: Op, values: &[i32]) -> &mut Item {
        self.add(Instruction::of(op, values))
    }

    fn expand(&mut self, inst: &Inst) {
        self.origin = inst.origin;
        let register = |index: usize| inst.reg_operand(index).map_or(0, |operand| number(operand.reg));
        match (inst.opcode, row_of_inst(inst), Pseudo::of_inst(inst), &inst.operands[..]) {
            (Opcode::Move(value), .., &[to, from]) => self.copy(value, to, from),
            (Opcode::Swap(value), .., &[Operand::Physical(a), Operand::Physical(b)]) => {
                self.swap(value, number(a), number(b))
            }
            (_, Some(row), ..) => self.instruction(row, inst),
            (_, _, Some(Pseudo::Low | Pseudo::Widen), _) => self.copy_word(register(0), register(1)),
            (_, _, Some(Pseudo::High), _) => self.copy_word(register(0), register(1) + 1),
            (_, _, Some(Pseudo::Branch), _) => {
                let jump = Instruction {
                    is_negated: inst.detail[NUMBER] == 1,
                    ..Instruction::of(isa::JUMP_IF, &[register(0)])
                };
                self.block.branch = Some(Item::new(jump, self.origin));
            }
            (_, _, Some(Pseudo::Loop), &[Operand::Imm(count)]) => {
                self.push(isa::LOOP0_I, &[0, count as i32]).purpose = Purpose::Loop(inst.detail[NUMBER])
            }
            (_, _, Some(Pseudo::Loop), _) => {
                self.push(isa::LOOP0, &[0, register(0)]).purpose = Purpose::Loop(inst.detail[NUMBER])
            }
            (_, _, Some(Pseudo::EndLoop), _) => {
                let purpose = Purpose::EndLoop(inst.detail[NUMBER]);
                self.block.branch = Some(Item { purpose, ..Item::new(Instruction::of(isa::NOP, &[]), self.origin) });
            }
            (_, _, Some(Pseudo::Grow), _) => self.push(isa::SUB, &[SP, SP, register(0)]).purpose = Purpose::Fence,
            (_, _, Some(Pseudo::Top), _) => self.instruction(table::row(isa::ADD_I), inst),
            (_, _, Some(Pseudo::Fault), _) => {
                self.push(isa::STORE_W_ABSOLUTE, &[BAD_ADDRESS, SP]).access = Some(Access::ANYWHERE)
            }
            (_, _, Some(kind @ (Pseudo::Call | Pseudo::TailCall | Pseudo::Return)), _) => self.transfer(kind, inst),
            _ => {}
        }
    }

    fn instruction(&mut self, row: &'static Row, inst: &Inst) {
        let (mut values, mut symbol) = ([0; MAX_OPERANDS], None);
        for (at, &operand) in inst.operands.iter().enumerate().take(row.syntax.operands.len()) {
            match operand {
                Operand::Reg(operand) => values[at] = number(operand.reg),
                Operand::Imm(value) => values[at] += value as i32,
                Operand::Symbol(index, offset) => (values[at], symbol) = (offset as i32, Some(index)),
                Operand::Slot(slot) => (values[at], values[at + 1]) = self.frame.places[slot.0 as usize],
                _ => {}
            }
        }
        let (mut instruction, access) = (Instruction::new(row, &values, symbol), Access::of(self.function, inst));
        let is_far = |(operand, value): (crate::table::Operand, i32)| {
            operand.range().is_some_and(|range| !range.is_extendable && !range.holds(value.into()))
        };
        // Only now is it known whether a slot is within the short reach of a store of a constant.
        if let (true, Some(plain)) = (instruction.operands().any(is_far), row.variant(Variant::FromRegister)) {
            self.push(isa::SET, &[SCRATCH, values[2]]);
            instruction = Instruction::of(plain.op, &[values[0], values[1], SCRATCH]);
        }
        match (row.op, values) {
            (isa::COMBINE, [pair, high, low, ..]) => self.copy_pair(pair, low, high),
            (isa::COMBINE_IR, [pair, high, low, ..]) if symbol.is_none() => {
                self.copy_word(pair, low);
                self.push(isa::SET, &[pair + 1, high]);
            }
            (isa::COMBINE_RI, [pair, high, low, ..]) if symbol.is_none() => {
                self.copy_word(pair + 1, high);
                self.push(isa::SET, &[pair, low]);
            }
            _ => self.add(instruction).access = access,
        }
    }

    fn copy_word(&mut self, to: i32, from: i32) {
        if to != from {
            self.push(isa::MOVE, &[to, from]);
        }
    }

    /// As two copies where it can be, since either may turn out to be needless.
    fn copy_pair(&mut self, pair: i32, low: i32, high: i32) {
        let order = if high == pair { [(pair + 1, high), (pair, low)] } else { [(pair, low), (pair + 1, high)] };
        if (low, high) == (pair + 1, pair) {
            self.push(isa::COMBINE, &[pair, high, low]);
        } else {
            order.into_iter().for_each(|(to, from)| self.copy_word(to, from));
        }
    }

    fn copy(&mut self, value: VReg, to: Operand, from: Operand) {
        let class = self.function.vregs[value.index()].class;
        let (is_pair, is_predicate) = (class == PAIR.class, class == PREDICATE.class);
        // A predicate reaches memory through a register.
        let word = |reg| if is_predicate { SCRATCH } else { number(reg) };
        let place = |slot: SlotId| self.frame.places[slot.0 as usize];
        match (to, from) {
            (Operand::Physical(to), Operand::Physical(from)) if is_predicate => {
                _ = self.push(isa::OR_P, &[number(to), number(from), number(from)])
            }
            (Operand::Physical(to), Operand::Physical(from)) if is_pair => {
                self.copy_pair(number(to), number(from), number(from) + 1)
            }
            (Operand::Physical(to), Operand::Physical(from)) => self.copy_word(number(to), number(from)),
            (Operand::Slot(slot), Operand::Physical(from)) => {
                let (base, offset) = place(slot);
                if is_predicate {
                    self.push(isa::FROM_P, &[SCRATCH, number(from)]);
                }
                self.push(if is_pair { isa::STORE_D } else { isa::STORE_W }, &[base, offset, word(from)]).access =
                    Some(Access::spilling(slot, true));
            }
            (Operand::Physical(to), Operand::Slot(slot)) => {
                let (base, offset) = place(slot);
                self.push(if is_pair { isa::LOAD_D } else { isa::LOAD_W }, &[word(to), base, offset]).access =
                    Some(Access::spilling(slot, false));
                if is_predicate {
                    self.push(isa::TO_P, &[number(to), SCRATCH]);
                }
            }
            _ => {}
        }
    }

    fn swap(&mut self, value: VReg, a: i32, b: i32) {
        if self.function.vregs[value.index()].class == PREDICATE.class {
            self.push(isa::FROM_P, &[SCRATCH, a]);
            self.push(isa::OR_P, &[a, b, b]);
            self.push(isa::TO_P, &[b, SCRATCH]);
            return;
        }
        for word in 0..width(self.function, value).into() {
            [(SCRATCH, a + word), (a + word, b + word), (b + word, SCRATCH)]
                .into_iter()
                .for_each(|(to, from)| self.copy_word(to, from));
        }
    }

    fn transfer(&mut self, kind: Pseudo, inst: &Inst) {
        let arguments = inst.operands.iter().skip(usize::from(kind != Pseudo::Return));
        let arguments =
            arguments.filter_map(|operand| if let Operand::Reg(operand) = operand { Some(operand) } else { None });
        let passed = units(self.function, arguments.filter(|operand| operand.role == whyasm_codegen::mir::Role::Use));
        if kind != Pseudo::Call {
            self.frame.epilogue(&mut self.block.items, kind == Pseudo::Return);
        }
        let [direct, indirect] = if kind == Pseudo::Call { [isa::CALL, isa::CALLR] } else { [isa::JUMP, isa::JUMPR] };
        let instruction = match inst.operands.first() {
            _ if kind == Pseudo::Return && self.frame.exists() => Instruction::of(isa::RETURN, &[]),
            Some(&Operand::Symbol(symbol, _)) if kind != Pseudo::Return => {
                Instruction::new(table::row(direct), &[], Some(symbol))
            }
            Some(Operand::Reg(callee)) if kind != Pseudo::Return => Instruction::of(indirect, &[number(callee.reg)]),
            _ => Instruction::of(isa::JUMPR, &[LR]),
        };
        let item = self.add(instruction);
        (item.passes, item.clobbers) = match kind {
            Pseudo::Call => (passed | 1 << SP, CALLER_SAVED),
            Pseudo::TailCall => (passed | PRESERVED | 1 << LR, 0),
            _ => (passed | PRESERVED, 0),
        };
    }
}
