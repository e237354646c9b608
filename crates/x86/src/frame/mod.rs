//! The stack frame: where each slot lies, and the code that sets the frame up and takes it down.
//!
//! From high addresses to low: the caller's arguments, the return address, saved registers, locals and spills, memory
//! taken while running, and the arguments of calls.

mod probes;
mod shape;

pub use shape::reserved;

use crate::calls::is_through_table;
use crate::emit::{Details, instruction, with_address};
use crate::features::{Features, Mode};
use crate::registers::{RBP, RBX, RSP, callee_saved, name};
use crate::subtarget::Context;
use crate::table::{isa, op_of};
use probes::Probing;
use shape::Shape;
use whyasm_codegen::mir::Operand::{Absent, Imm, Physical};
use whyasm_codegen::mir::{Function, Inst, Operand, Origin, Reg, SlotKind};
use whyasm_rules::{Op, PassRule, pass_rules};

pass_rules! {
    SAVE = required Frame "x86.frame.save" "A register that the caller expects to keep its value is pushed before it is used, and popped before returning.";
    POINTER = required Frame "x86.frame.pointer" "A register keeps the frame's address, because the stack pointer moves by an unknown amount or the function asks for one.";
    RESERVE = required Frame "x86.frame.reserve" "The stack pointer moves down to make room for locals, spills and arguments, and to be a multiple of 16 at each call.";
    ALIGN = required Frame "x86.frame.align" "The stack pointer is rounded down, because the frame needs more alignment than the caller is known to give.";
    PROBE = required Frame "x86.frame.probe" "A frame that could step over the guard page at the stack's end is taken a page at a time, and each page is touched, so that an overflow faults.";
    TABLE = required Frame "x86.frame.table-register" "32-bit code cannot name its own address, so it calls the next instruction to learn it, and keeps the global offset table's in ebx.";
    RED_ZONE = optional Frame "x86.frame.red-zone" "A function that calls nothing keeps up to 128 bytes below the stack pointer, without moving it.";
}

pub const STACK_ALIGN: u64 = 16;
const RED_ZONE_BYTES: u64 = 128;

/// Writes the instructions that the frame adds.
pub struct Writer<'a> {
    pub features: Features,
    pub code: Vec<Inst>,
    has_pointer: bool,
    /// What its labels start with.
    label_start: String,
    texts: &'a mut Vec<String>,
}

impl Writer<'_> {
    pub fn text(&mut self, text: String) -> u32 {
        self.texts.push(text);
        self.texts.len() as u32 - 1
    }

    fn new_label(&mut self, purpose: &str) -> u32 {
        self.text(format!("{}${purpose}{}", self.label_start, self.texts.len()))
    }

    /// A line that is no instruction.
    fn marker(&mut self, op: Op, text: String) -> Inst {
        instruction(op, 0, [Operand::Symbol(self.text(text), 0)], Origin::Unexplained)
    }

    fn on_stack_pointer(&self, opcode: Op, amount: Operand, origin: Origin) -> Inst {
        instruction(opcode, self.features.word_bytes(), [Physical(RSP), Physical(RSP), amount], origin)
    }

    /// Tells an unwinder that the stack pointer has moved up by so much.
    pub fn note_stack(&mut self, bytes: i64) {
        if bytes != 0 && !self.has_pointer {
            let directive = self.marker(isa::CFI, format!("adjust_cfa_offset {}", -bytes));
            self.code.push(directive);
        }
    }

    pub fn move_stack(&mut self, bytes: i64, origin: Origin) {
        let opcode = if bytes < 0 { isa::SUB } else { isa::ADD };
        self.code.extend((bytes != 0).then(|| self.on_stack_pointer(opcode, Imm(bytes.abs()), origin)));
        self.note_stack(bytes);
    }

    fn find_table(&mut self, label: String, origin: Origin) {
        let (target, label) = (Operand::Symbol(self.text(label.clone()), 0), self.marker(isa::LABEL, label));
        self.code.extend([instruction(isa::CALL, 4, [target], origin), label]);
        self.note_stack(-4);
        self.code.push(instruction(isa::POP, 4, [Physical(RBX)], origin));
        self.note_stack(4);
        // The assembler counts from the addition, which is the one byte of `pop` further on.
        let distance = Operand::Symbol(self.text("_GLOBAL_OFFSET_TABLE_".to_owned()), 1);
        self.code.push(instruction(isa::ADD, 4, [Physical(RBX), Physical(RBX), distance], origin));
    }
}

/// A register as a directive names it.
fn spelt(features: Features, reg: Reg) -> String {
    [if features.is(Mode::IntelSyntax) { "" } else { "%" }, name(reg, features.word_bytes())].concat()
}

fn insts(function: &Function) -> impl Iterator<Item = &Inst> {
    function.blocks.iter().flat_map(|block| &block.insts)
}

fn is_call(inst: &Inst) -> bool {
    matches!(op_of(inst), Some(isa::CALL | isa::CALL_THREAD))
}

fn is(inst: &Inst, op: Op) -> bool {
    op_of(inst) == Some(op)
}

struct Frame {
    shape: Shape,
    probing: Option<Probing>,
    /// Pushed in this order, after the frame pointer.
    saved: Vec<Reg>,
    needs_table: bool,
    /// Of each local and spill slot, from the start of the outgoing arguments.
    offsets: Vec<u64>,
    outgoing: u64,
    size: u64,
    /// How far the stack pointer moves after the pushes: `size`, or nothing in the red zone.
    reserved: u64,
}

pub fn lay_out(cx: &mut Context, function: &mut Function) {
    let subtarget = cx.target;
    let features = subtarget.features;
    let shape = Shape::of(subtarget, function);
    let is_saved = |operand: &Operand| matches!(operand, Physical(reg) if callee_saved(features).contains(reg));
    let saves = || insts(function).flat_map(|inst| &inst.operands).any(is_saved);
    if function.slots.is_empty() && !shape.has_pointer && !shape.calls && !saves() {
        return;
    }
    let frame = Frame::new(shape, cx, function);
    let (has_pointer, label_start) =
        (frame.shape.has_pointer, [cx.habits.format.private(), itoa::Buffer::new().format(cx.number)].concat());
    let mut writer = Writer { features, code: Vec::new(), has_pointer, label_start, texts: &mut function.symbols };
    let (epilogue, afterwards) = frame.code(cx, &mut writer);
    for block in &mut function.blocks {
        for inst in &mut block.insts {
            if let Some(at) = inst.address()
                && let (Operand::Slot(slot), Imm(offset)) = (inst.operands[at], inst.operands[at + 3])
            {
                let (base, start) = frame.place(function.slots[slot.0 as usize].kind, frame.offsets[slot.0 as usize]);
                (inst.operands[at], inst.operands[at + 3]) = (Physical(base), Imm(start + offset));
            }
            drop_idle_sum(inst);
        }
        let needs_code = |inst: &Inst| {
            matches!(op_of(inst), Some(isa::RET | isa::JMP_TAIL | isa::SUB_STACK | isa::SUB_PROBED)) || is_call(inst)
        };
        if writer.code.is_empty() && !block.insts.iter().any(needs_code) {
            continue;
        }
        writer.code.reserve(block.insts.len() + epilogue.len() + 1);
        for inst in std::mem::take(&mut block.insts) {
            match op_of(&inst) {
                Some(isa::RET | isa::JMP_TAIL) => {
                    writer.code.extend(epilogue.iter().cloned().chain([inst]).chain(afterwards.clone()))
                }
                Some(isa::CALL) => writer.call(inst),
                Some(isa::CALL_THREAD) => writer.look_up_thread_local(&inst),
                Some(isa::SUB_STACK) => {
                    writer.code.push(writer.on_stack_pointer(isa::SUB, inst.operands[0], inst.origin));
                    let rounding = |align| writer.on_stack_pointer(isa::AND, Imm(-(align as i64)), inst.origin);
                    let rounding = frame.shape.align().map(rounding);
                    writer.code.extend(rounding);
                }
                Some(isa::SUB_PROBED) if let Physical(bytes) = inst.operands[0] => {
                    let page = frame.shape.duties.probe_bytes.unwrap_or(STACK_ALIGN);
                    writer.grow_probing(bytes, frame.shape.align(), page, inst.origin);
                }
                _ => writer.code.push(inst),
            }
        }
        block.insts = std::mem::take(&mut writer.code);
    }
}

/// An address that is only a register is a copy of it.
fn drop_idle_sum(inst: &mut Inst) {
    if is(inst, isa::LEA)
        && let [to, from @ Physical(_), Absent, _, Imm(0)] = inst.operands[..]
    {
        *inst = instruction(isa::MOV_COPY, inst.sizes().main, [to, from], inst.origin);
    }
}

impl Frame {
    fn new(shape: Shape, cx: &mut Context, function: &Function) -> Self {
        let (mut is_used, mut written) = (vec![false; function.slots.len()], [false; 32]);
        for operand in insts(function).flat_map(|inst| &inst.operands) {
            match *operand {
                Operand::Slot(slot) => is_used[slot.0 as usize] = true,
                Physical(reg) => written[usize::from(reg.0)] = true,
                _ => {}
            }
        }
        let (features, word) = (shape.features, u64::from(shape.features.word_bytes()));
        let uses_table = |inst: &Inst| is(inst, isa::CALL) && is_through_table(inst.operands[0]);
        let needs_table =
            features.has_table_register() && (written[usize::from(RBX.0)] || insts(function).any(uses_table));
        for reg in shape.base_pointer().into_iter().chain(needs_table.then_some(RBX)) {
            written[usize::from(reg.0)] = true;
        }

        let ends = function.slots.iter().filter_map(|slot| {
            if let SlotKind::Outgoing(offset) = slot.kind { Some(u64::from(offset) + slot.bytes) } else { None }
        });
        let outgoing = ends.max().unwrap_or(0).next_multiple_of(STACK_ALIGN);
        let (mut offsets, mut size, mut align) = (vec![0; function.slots.len()], outgoing, word);
        for index in cx.graph.own_slots(&function.slots).into_iter().filter(|&index| is_used[index]) {
            let slot = function.slots[index];
            offsets[index] = size.next_multiple_of(slot.align);
            (size, align) = (offsets[index] + slot.bytes, align.max(slot.align));
        }

        let probing = Probing::of(&shape, size);
        if let Some(goal) = probing.and_then(|probing| probing.goal) {
            written[usize::from(goal.0)] = true;
        }
        let saved: Vec<Reg> =
            callee_saved(features).iter().rev().copied().filter(|reg| written[usize::from(reg.0)]).collect();

        let (calls, pushed) = (shape.calls, word * (1 + saved.len() as u64 + u64::from(shape.has_pointer)));
        size = match shape.align() {
            None if calls || shape.is_dynamic || align > word => (size + pushed).next_multiple_of(STACK_ALIGN) - pushed,
            None => size.next_multiple_of(word),
            Some(greater) => size.next_multiple_of(greater),
        };
        let probing = probing.filter(|probing| probing.touches(size));
        let is_plain =
            !shape.is_dynamic && shape.realignment.is_none() && shape.duties.has_red_zone && probing.is_none();
        let attempt = (cx.attempt(&RED_ZONE))
            .guard("the function calls nothing", !calls, || {
                format!("it calls {}", if calls { "a function" } else { "nothing" })
            })
            .guard(format_args!("the frame is at most {RED_ZONE_BYTES} bytes"), size <= RED_ZONE_BYTES, || {
                format!("it is {size} bytes")
            });
        let reserved =
            if is_plain && is_used.contains(&true) && size > 0 && cx.decide(attempt).is_some() { 0 } else { size };
        Self { shape, probing, saved, needs_table, offsets, outgoing, size, reserved }
    }

    fn word(&self) -> i64 {
        self.shape.features.word_bytes().into()
    }

    fn saved_bytes(&self) -> i64 {
        self.word() * self.saved.len() as i64
    }

    /// The register and the offset from it at which a slot starts.
    fn place(&self, kind: SlotKind, offset: u64) -> (Reg, i64) {
        let (size, reserved, offset) = (self.size as i64, self.reserved as i64, offset as i64);
        match kind {
            SlotKind::Incoming(offset) if self.shape.has_pointer => (RBP, 2 * self.word() + i64::from(offset)),
            SlotKind::Incoming(offset) => (RSP, reserved + self.saved_bytes() + self.word() + i64::from(offset)),
            SlotKind::Outgoing(offset) => (RSP, offset.into()),
            SlotKind::Dynamic => (RSP, self.outgoing as i64),
            _ if let Some(base) = self.shape.base_pointer() => (base, offset),
            _ if self.shape.has_pointer && self.shape.realignment.is_none() => {
                (RBP, offset - size - self.saved_bytes())
            }
            _ => (RSP, offset - size + reserved),
        }
    }

    /// Writes the prologue. Gives the epilogue, and what tells an unwinder that code after it has its frame again.
    fn code(&self, cx: &mut Context, writer: &mut Writer) -> (Vec<Inst>, Option<Inst>) {
        let mut why = |rule: &'static PassRule, text: &dyn Fn() -> String| {
            cx.decide(cx.attempt(rule).saying(text)).map_or(Origin::Unexplained, |fired| fired.origin())
        };
        let (has_pointer, word, features) = (self.shape.has_pointer, self.word(), writer.features);
        let spelt = |reg| spelt(features, reg);
        let on = |row, regs: &[Reg], origin| instruction(row, word as u16, regs.iter().copied().map(Physical), origin);
        let at_depth = |writer: &mut Writer, depth: i64| {
            (!has_pointer).then(|| writer.marker(isa::CFI, format!("def_cfa_offset {depth}")))
        };
        // The epilogue is gathered backwards, each step beside the one of the prologue that it undoes.
        let (mut prologue, mut epilogue, mut depth) = (Vec::new(), Vec::new(), word);
        if has_pointer {
            let origin = why(&POINTER, &String::new);
            depth += word;
            prologue.extend([
                on(isa::PUSH, &[RBP], origin),
                writer.marker(isa::CFI, format!("def_cfa_offset {depth}")),
                writer.marker(isa::CFI, format!("offset {}, -{depth}", spelt(RBP))),
                on(isa::MOV_COPY, &[RBP, RSP], origin),
                writer.marker(isa::CFI, format!("def_cfa_register {}", spelt(RBP))),
            ]);
            epilogue.extend([
                writer.marker(isa::CFI, format!("def_cfa {}, {word}", spelt(RSP))),
                on(isa::POP, &[RBP], origin),
            ]);
        }
        for &reg in &self.saved {
            let origin = why(&SAVE, &|| format!("the function uses {}", name(reg, word as u16)));
            epilogue.extend(at_depth(writer, depth));
            epilogue.push(on(isa::POP, &[reg], origin));
            depth += word;
            prologue.push(on(isa::PUSH, &[reg], origin));
            prologue.extend(at_depth(writer, depth));
            prologue.push(writer.marker(isa::CFI, format!("offset {}, -{depth}", spelt(reg))));
        }
        writer.code = prologue;
        let rounding = self
            .shape
            .realignment
            .map(|(bytes, need)| (Imm(-(bytes as i64)), why(&ALIGN, &|| format!("{need} a multiple of {bytes}"))));
        if self.reserved > 0 || rounding.is_some() || self.shape.is_dynamic {
            let origin = why(&RESERVE, &|| {
                format!("the frame takes {} bytes, {} of them for arguments", self.size, self.outgoing)
            });
            let reserved = self.reserved as i64;
            epilogue.extend(at_depth(writer, depth));
            depth += reserved;
            if let Some(probing) = self.probing {
                let reason = || probing.reason(&self.shape, self.reserved);
                writer.probe(probing, self.reserved, rounding, depth, why(&PROBE, &reason));
            } else {
                let rounded = rounding.map(|(mask, origin)| writer.on_stack_pointer(isa::AND, mask, origin));
                let lowered = (reserved > 0).then(|| writer.on_stack_pointer(isa::SUB, Imm(reserved), origin));
                let directive = at_depth(writer, depth);
                writer.code.extend([rounded, lowered, directive].into_iter().flatten());
            }
            writer.code.extend(self.shape.base_pointer().map(|base| on(isa::MOV_COPY, &[base, RSP], origin)));
            epilogue.push(if rounding.is_some() || self.shape.is_dynamic {
                let mut restore = with_address(on(isa::LEA, &[RSP], origin), 1, RBP, -self.saved_bytes());
                drop_idle_sum(&mut restore);
                restore
            } else {
                writer.on_stack_pointer(isa::ADD, Imm(reserved), origin)
            });
        }
        if self.needs_table {
            writer.find_table(format!("{}$pb", writer.label_start), why(&TABLE, &String::new));
        }
        epilogue.reverse();
        let afterwards = (!epilogue.is_empty()).then(|| {
            at_depth(writer, depth)
                .unwrap_or_else(|| writer.marker(isa::CFI, format!("def_cfa {}, {}", spelt(RBP), 2 * word)))
        });
        (epilogue, afterwards)
    }
}
