//! From allocated machine IR to real instructions: copies, spills, calls and the frame.

use super::frame::{self, Frame};
use crate::abi::{CALLEE_SAVED, CALLER_SAVED, PAIR, PREDICATE, SCRATCH, units_of, width};
use crate::code::memory::Access;
use crate::code::ops::{FLAGS, IS_NEGATED, NUMBER, Pseudo, high_word, planned_packet, row_of_inst};
use crate::code::{Block, Cargo, Code, Item, Purpose};
use crate::instruction::{Instruction, MAX_OPERANDS};
use crate::registers::{FIRST_PREDICATE, FP, LR, SP, Units};
use crate::subtarget::Context;
use crate::table::{self, Row, STORE, Variant, isa};
use whyasm_codegen::mir::{Edge, Function, Inst, Opcode, Operand, Origin, Reg, Role, SlotId, VReg};
use whyasm_rules::{Op, pass_rules};

pass_rules! {
    FAR_STORE = required Frame "hexagon.store.far" "A store of a constant has only a short offset, so for a slot further up the stack the constant goes through r28.";
    WORDS = required Frame "hexagon.copy.words" "A pair is copied or made word by word, since either word may turn out to be in its place.";
    THROUGH_SCRATCH = required Frame "hexagon.copy.scratch" "What no one instruction can move, as in an exchange of registers or a predicate's spill, passes through r28.";
}

/// What the caller expects to find as it left it.
const PRESERVED: Units = CALLEE_SAVED | 1 << SP | 1 << FP;
/// No word is at this address, as it is odd.
const BAD_ADDRESS: i32 = 0x0bad_c0df;

struct Expander<'a, 'c, 'j> {
    cx: &'a mut Context<'c, 'j>,
    function: &'a Function,
    frame: &'a Frame,
    items: Vec<Item>,
    /// It goes last.
    fork: Option<Item>,
    origin: Origin,
}

/// A register's number among its kind.
fn number(reg: Reg) -> i32 {
    (u32::from(reg.0) % FIRST_PREDICATE) as i32
}

pub fn run(cx: &mut Context, function: Function) -> Code {
    let (frame, mut blocks) = (std::mem::take(&mut cx.state.frame), Vec::with_capacity(function.blocks.len()));
    for block in &function.blocks {
        let items = Vec::with_capacity(block.insts.len() + 4);
        let mut expander =
            Expander { cx, function: &function, frame: &frame, items, fork: None, origin: Origin::Unexplained };
        if blocks.is_empty() {
            frame.prologue(&mut expander.items);
        }
        block.insts.iter().for_each(|inst| expander.expand(inst));
        expander.items.extend(expander.fork.filter(|_| block.successors.len() == 2));
        let successors = block.successors.iter().map(|edge| Edge { block: edge.block, args: Vec::new() }).collect();
        blocks.push(Block { source: block.source, params: Vec::new(), insts: expander.items, successors });
    }
    cx.state.frame = frame;
    Code { blocks, symbols: function.symbols, is_allocated: true, ..Code::default() }
}

impl Expander<'_, '_, '_> {
    fn add(&mut self, instruction: Instruction) -> &mut Item {
        self.items.push_mut(Item::new(instruction, self.origin))
    }

    fn push(&mut self, op: Op, values: &[i32]) -> &mut Item {
        self.add(Instruction::of(op, values))
    }

    fn expand(&mut self, inst: &Inst) {
        self.origin = inst.origin;
        let first = self.items.len();
        let register = |index: usize| inst.reg_operand(index).map_or(0, |operand| number(operand.reg));
        match (inst.opcode, row_of_inst(inst), Pseudo::of_inst(inst), &inst.operands[..]) {
            (Opcode::Move(value), .., &[to, from]) => self.copy(value, to, from),
            (Opcode::Swap(value), .., &[Operand::Physical(a), Operand::Physical(b)]) => {
                self.swap(value, number(a), number(b))
            }
            (_, Some(row), ..) => self.instruction(row, inst),
            (_, _, Some(Pseudo::Low | Pseudo::Widen), _) => self.copy_word(register(0), register(1)),
            (_, _, Some(Pseudo::High), _) => self.copy_word(register(0), register(1) + 1),
            (_, _, Some(Pseudo::Copy), &[Operand::Reg(to), Operand::Reg(from)]) if to.reg != from.reg => {
                self.copy(to.vreg, Operand::Physical(to.reg), Operand::Physical(from.reg))
            }
            (_, _, Some(Pseudo::Branch), _) => {
                let jump = Instruction {
                    is_negated: inst.detail[NUMBER] == 1,
                    ..Instruction::of(isa::JUMP_IF, &[register(0)])
                };
                self.fork = Some(Item::new(jump, self.origin));
            }
            (_, _, Some(Pseudo::Table), _) => _ = self.push(isa::JUMPR, &[register(0)]),
            (_, _, Some(Pseudo::Loop), operands) => {
                let (rows, count) = match *operands {
                    [Operand::Imm(count)] => ([isa::LOOP0_I, isa::LOOP1_I], count as i32),
                    _ => ([isa::LOOP0, isa::LOOP1], register(0)),
                };
                let number = inst.detail[NUMBER];
                self.push(rows[usize::from(number % 2)], &[0, count]).purpose = Purpose::Loop(number)
            }
            (_, _, Some(Pseudo::EndLoop), _) => {
                let purpose = Purpose::EndLoop(inst.detail[NUMBER]);
                self.fork = Some(Item { purpose, ..Item::new(Instruction::of(isa::NOP, &[]), self.origin) });
            }
            (_, _, Some(Pseudo::Grow), _) => self.push(isa::SUB, &[SP, SP, register(0)]).purpose = Purpose::Fence,
            (_, _, Some(Pseudo::Top), _) => self.instruction(table::row(isa::ADD_I), inst),
            (_, _, Some(Pseudo::Fault), _) => {
                self.push(isa::STORE_W_ABSOLUTE, &[BAD_ADDRESS, SP]).access = Some(Access::ANYWHERE)
            }
            (_, _, Some(kind @ (Pseudo::Call | Pseudo::TailCall | Pseudo::Return)), _) => self.transfer(kind, inst),
            _ => {}
        }
        for item in &mut self.items[first..] {
            item.decisions.extend_from_slice(self.cx.state.notes.of(inst));
            item.planned = planned_packet(inst);
        }
    }

    fn instruction(&mut self, row: &'static Row, inst: &Inst) {
        let (mut values, mut symbol) = ([0; MAX_OPERANDS], None);
        for (at, &operand) in inst.operands.iter().enumerate().take(row.syntax.operands.len()) {
            match operand {
                Operand::Reg(operand) => {
                    values[at] = number(operand.reg) + i32::from(inst.detail[FLAGS] & high_word(at) != 0)
                }
                Operand::Imm(value) => values[at] += value as i32,
                Operand::Symbol(index, offset) => (values[at], symbol) = (offset as i32, Some(index)),
                Operand::Slot(slot) => (values[at], values[at + 1]) = self.frame.places[slot.0 as usize],
                _ => {}
            }
        }
        let (is_negated, access) =
            (inst.detail[FLAGS] & IS_NEGATED != 0, Access::of(self.function, &self.cx.state.sums, inst));
        let mut instruction = Instruction { is_negated, ..Instruction::new(row, &values, symbol) };
        let is_far = |(operand, value): (crate::table::Operand, i32)| {
            operand.range().is_some_and(|range| !range.is_extendable && !range.holds(value.into()))
        };
        // Only now is it known whether a slot is within the short reach of a store of a constant.
        if let Some(plain) = row.variant(Variant::FromRegister).filter(|_| row.has(STORE))
            && instruction.operands().any(is_far)
        {
            let (offset, constant) = (values[1], values[2]);
            let attempt = self.cx.attempt_for(&FAR_STORE, self.origin).for_purpose(|| {
                format!("A store of a constant cannot reach offset {offset} in the frame, so {constant} goes to r28 and is stored from there.")
            });
            let fired = self.cx.decide(attempt);
            self.push(isa::SET, &[SCRATCH, constant]).origin = fired.map_or(inst.origin, |fired| fired.origin());
            self.origin = self.through_scratch(inst.origin, || {
                "Its offset is too long for a store of a constant, so the value comes from r28.".to_owned()
            });
            instruction = Instruction::of(plain.op, &[values[0], values[1], SCRATCH]);
        }
        match (row.op, values) {
            (isa::COMBINE, [pair, high, low, ..]) => self.copy_pair(pair, low, high),
            (isa::COMBINE_IR, [pair, high, low, ..]) if symbol.is_none() => {
                self.fill_word(isa::MOVE, pair, low);
                self.fill_word(isa::SET, pair + 1, high);
            }
            (isa::COMBINE_RI, [pair, high, low, ..]) if symbol.is_none() => {
                self.fill_word(isa::MOVE, pair + 1, high);
                self.fill_word(isa::SET, pair, low);
            }
            _ => self.add(instruction).access = access,
        }
    }

    fn copy_word(&mut self, to: i32, from: i32) {
        if to != from {
            self.push(isa::MOVE, &[to, from]);
        }
    }

    /// Gives one register of a pair its value, by a copy or as a constant.
    fn fill_word(&mut self, op: Op, to: i32, source: i32) {
        if op == isa::MOVE && to == source {
            return;
        }
        let mut item = Item::new(Instruction::of(op, &[to, source]), self.origin);
        if self.cx.journal.settings.explain {
            let cargo = Cargo::of_word(self.cx.view(), self.origin, to % 2 == 1);
            let remark = || format!("This puts {} in r{to}, one register of the pair.", cargo.value);
            item.decide(self.cx, self.cx.attempt(&WORDS).remarking(remark));
            item.cargo = Some(Box::new(cargo));
        }
        self.items.push(item);
    }

    /// The origin of instructions that do the work of `origin` by way of r28.
    fn through_scratch(&mut self, origin: Origin, remark: impl FnOnce() -> String) -> Origin {
        let attempt = self.cx.attempt_on(&THROUGH_SCRATCH, origin).remarking(remark);
        self.cx.decide(attempt).and_then(|fired| fired.decision).map_or(origin, |made| Origin::Decision(made.0))
    }

    /// As two copies where it can be, since either may turn out to be needless.
    fn copy_pair(&mut self, pair: i32, low: i32, high: i32) {
        let order = if high == pair { [(pair + 1, high), (pair, low)] } else { [(pair, low), (pair + 1, high)] };
        if (low, high) == (pair + 1, pair) {
            self.push(isa::COMBINE, &[pair, high, low]);
        } else {
            order.into_iter().for_each(|(to, from)| self.fill_word(isa::MOVE, to, from));
        }
    }

    fn copy(&mut self, value: VReg, to: Operand, from: Operand) {
        let class = self.function.vregs[value.index()].class;
        let (is_pair, is_predicate) = (class == PAIR.class, class == PREDICATE.class);
        // A predicate reaches memory through a register.
        let word = |reg| if is_predicate { SCRATCH } else { number(reg) };
        let place = |slot: SlotId| self.frame.places[slot.0 as usize];
        if is_predicate && [to, from].iter().any(|end| matches!(end, Operand::Slot(_))) {
            let remark = || "A predicate cannot be stored or loaded, so it passes through r28.".to_owned();
            self.origin = self.through_scratch(self.origin, remark);
        }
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
            self.swap_step(isa::FROM_P, &[SCRATCH, a], ('p', a, b), 0);
            self.swap_step(isa::OR_P, &[a, b, b], ('p', a, b), 1);
            self.swap_step(isa::TO_P, &[b, SCRATCH], ('p', a, b), 2);
            return;
        }
        for (a, b) in (a..).zip(b..).take(width(self.function, value).into()) {
            for (step, values) in [[SCRATCH, a], [a, b], [b, SCRATCH]].iter().enumerate() {
                self.swap_step(isa::MOVE, values, ('r', a, b), step);
            }
        }
    }

    /// One of the three moves that exchange two registers, whose names start with `kind`.
    fn swap_step(&mut self, op: Op, values: &[i32], (kind, a, b): (char, i32, i32), step: usize) {
        let mut item = Item::new(Instruction::of(op, values), self.origin);
        if self.cx.journal.settings.explain {
            let Cargo { value, aim } = Cargo::of_origin(self.cx.view(), self.origin);
            let [a, b] = [a, b].map(|number| format!("{kind}{number}"));
            let (carried, to) = [(&a, "r28"), (&b, &*a), (&a, &*b)][step];
            let purpose = || {
                format!(
                    "The values in {a} and {b} must change places, to have {value} ready {aim}. That takes three moves by way of r28, and this puts the old {carried} in {to}."
                )
            };
            item.decide(self.cx, self.cx.attempt(&THROUGH_SCRATCH).for_purpose(purpose));
            let cargo = Cargo { value: format!("the old {carried}"), aim: format!("as {a} and {b} change places") };
            item.cargo = Some(Box::new(cargo));
        }
        self.items.push(item);
    }

    fn transfer(&mut self, kind: Pseudo, inst: &Inst) {
        let arguments = inst.operands.iter().skip(usize::from(kind != Pseudo::Return));
        let passed = arguments.fold(0, |units, operand| match operand {
            Operand::Reg(held) if held.role == Role::Use => units | units_of(self.function, held.vreg, held.reg),
            _ => units,
        });
        if kind != Pseudo::Call {
            self.frame.epilogue(&mut self.items, kind == Pseudo::Return);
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
        let mut item = Item::new(instruction, self.origin);
        if item.op() == isa::RETURN {
            frame::explain_return(self.cx, &mut item);
        }
        (item.passes, item.clobbers) = match kind {
            Pseudo::Call => (passed | 1 << SP, CALLER_SAVED),
            Pseudo::TailCall => (passed | PRESERVED | 1 << LR, 0),
            _ => (passed | PRESERVED, 0),
        };
        self.items.push(item);
    }
}
