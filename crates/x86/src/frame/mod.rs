//! The stack frame: where each slot lies, and the code that sets the frame up and takes it down.
//!
//! From high addresses to low: the caller's arguments, the return address, saved registers, locals and spills, memory
//! taken while running, and the arguments of calls.

pub mod copies;
pub mod extent;
mod probes;
mod reasons;
mod shape;

pub use shape::reserved;

use crate::calls::is_through_table;
use crate::emit::{Details, instruction, with_address};
use crate::features::{Features, Mode};
use crate::registers::{RBP, RBX, RSP, callee_saved, name};
use crate::subtarget::Context;
use crate::table::{isa, op_of};
use extent::Extent;
use probes::Probing;
use reasons::Texts;
use shape::Shape;
use whyasm_codegen::mir::Operand::{Absent, Imm, Physical};
use whyasm_codegen::mir::{Function, Inst, Operand, Origin, Reg, SlotKind};
use whyasm_rules::{Attempt, Op, PassRule, pass_rules};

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
const SET_UP: &str = "set up the frame";
const TAKE_DOWN: &str = "take down the frame";

/// A rule, and the origin of the instruction that it serves.
pub type Cause = (&'static PassRule, Origin);

fn for_frame(rule: &'static PassRule) -> Cause {
    (rule, Origin::Unexplained)
}

/// Writes the instructions that the frame adds.
pub struct Writer<'w, 'c, 'a> {
    pub cx: &'w mut Context<'c, 'a>,
    pub features: Features,
    pub code: Vec<Inst>,
    has_pointer: bool,
    /// The first instruction of a prologue that is not at the entry has yet to say so.
    is_late: bool,
    /// What its labels start with.
    label_start: String,
    texts: &'w mut Vec<String>,
}

impl Writer<'_, '_, '_> {
    /// The origin of an instruction that a rule adds, for the sake of the instruction of origin `served` if there is one.
    pub fn because(&mut self, (rule, served): Cause, purpose: impl FnOnce() -> String) -> Origin {
        let mut attempt = self.cx.attempt_for(rule, served).for_purpose(purpose);
        if std::mem::take(&mut self.is_late) {
            attempt = attempt.remarking(|| "Another way needs no frame, so that is set up only here.".to_owned());
        }
        self.decide(attempt, (served == Origin::Unexplained).then_some(SET_UP))
    }

    fn undoing(&mut self, rule: &'static PassRule, purpose: impl FnOnce() -> String) -> Origin {
        self.decide(self.cx.attempt(rule).for_purpose(purpose), Some(TAKE_DOWN))
    }

    fn decide(&mut self, attempt: Attempt, caption: Option<&str>) -> Origin {
        let attempt = if let Some(caption) = caption { attempt.captioned(|| caption.to_owned()) } else { attempt };
        self.cx.decide(attempt).map_or(Origin::Unexplained, |fired| fired.origin())
    }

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

    fn find_table(&mut self, label: String) {
        let [call, pop, add] = [
            "32-bit code that may be loaded anywhere needs its own address to find its globals. Calling the very next instruction pushes that address.",
            "The call above has pushed this instruction's own address, which is popped into ebx, on the way to the global offset table's.",
            "The linker knows how far the global offset table is from here, so adding that leaves the table's address in ebx, from which globals are reached.",
        ].map(|text| self.because(for_frame(&TABLE), || text.to_owned()));
        let (target, label) = (Operand::Symbol(self.text(label.clone()), 0), self.marker(isa::LABEL, label));
        self.code.extend([instruction(isa::CALL, 4, [target], call), label]);
        self.note_stack(-4);
        self.code.push(instruction(isa::POP, 4, [Physical(RBX)], pop));
        self.note_stack(4);
        // The assembler counts from the addition, which is the one byte of `pop` further on.
        let distance = Operand::Symbol(self.text("_GLOBAL_OFFSET_TABLE_".to_owned()), 1);
        self.code.push(instruction(isa::ADD, 4, [Physical(RBX), Physical(RBX), distance], add));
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

/// The most that a call passes on the stack.
fn argument_bytes(function: &Function) -> u64 {
    let ends = function.slots.iter().filter_map(|slot| {
        if let SlotKind::Outgoing(offset) = slot.kind { Some(u64::from(offset) + slot.bytes) } else { None }
    });
    ends.max().unwrap_or(0)
}

struct Frame {
    shape: Shape,
    probing: Option<Probing>,
    /// Pushed in this order, after the frame pointer.
    saved: Vec<Reg>,
    needs_table: bool,
    /// Of each local and spill slot, from the start of the outgoing arguments.
    offsets: Vec<u64>,
    is_used: Vec<bool>,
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
    let mut extent = Extent::of(cx, function, &frame);
    let exits: Vec<bool> =
        (0..function.blocks.len()).map(|at| extent.as_ref().is_some_and(|it| it.ends_at(function, at))).collect();
    let texts = if cx.journal.settings.explain { frame.texts(cx.view(), function) } else { Texts::default() };
    let is_late = extent.is_some();
    let mut writer =
        Writer { cx, features, code: Vec::new(), has_pointer, is_late, label_start, texts: &mut function.symbols };
    let (epilogue, afterwards) = frame.code(&mut writer, texts);
    let mut prologue = std::mem::take(&mut writer.code);
    writer.is_late = false;
    let mut restorations = Vec::new();
    if let Some(extent) = &mut extent {
        restorations = frame.restorations(&mut writer);
        extent.directives = frame.directives(&mut writer, &restorations, afterwards.clone());
    }
    for (number, block) in function.blocks.iter_mut().enumerate() {
        let is_framed = extent.as_ref().is_none_or(|extent| extent.is_framed[number]);
        if number == extent.as_ref().map_or(0, |extent| extent.start) {
            writer.code = std::mem::take(&mut prologue);
        }
        for inst in &mut block.insts {
            if let Some(at) = inst.address()
                && let (Operand::Slot(slot), Imm(offset)) = (inst.operands[at], inst.operands[at + 3])
            {
                let (base, start) = match function.slots[slot.0 as usize].kind {
                    SlotKind::Incoming(offset) if !is_framed => (RSP, frame.word() + i64::from(offset)),
                    kind => frame.place(kind, frame.offsets[slot.0 as usize]),
                };
                (inst.operands[at], inst.operands[at + 3]) = (Physical(base), Imm(start + offset));
            }
            drop_idle_sum(inst);
        }
        let needs_code = |inst: &Inst| {
            matches!(op_of(inst), Some(isa::RET | isa::JMP_TAIL | isa::SUB_STACK | isa::SUB_PROBED)) || is_call(inst)
        };
        if !is_framed || writer.code.is_empty() && !exits[number] && !block.insts.iter().any(needs_code) {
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
                    if let Some(align) = frame.shape.align() {
                        let origin = writer.because((&ALIGN, inst.origin), || rounding_of_new_room(align));
                        writer.code.push(writer.on_stack_pointer(isa::AND, Imm(-(align as i64)), origin));
                    }
                }
                Some(isa::SUB_PROBED) if let Physical(bytes) = inst.operands[0] => {
                    let page = frame.shape.duties.probe_bytes.unwrap_or(STACK_ALIGN);
                    writer.grow_probing(bytes, frame.shape.align(), page, inst.origin);
                }
                _ => writer.code.push(inst),
            }
        }
        if exits[number] {
            writer.code.extend(epilogue.iter().chain(&restorations).cloned());
        }
        block.insts = std::mem::take(&mut writer.code);
    }
    writer.cx.state.extent = extent;
}

fn rounding_of_new_room(align: u64) -> String {
    format!(
        "This frame keeps the stack pointer a multiple of {align}, so -{align} clears the low bits of its new value."
    )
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

        let outgoing = argument_bytes(function).next_multiple_of(STACK_ALIGN);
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
        Self { shape, probing, saved, needs_table, offsets, is_used, outgoing, size, reserved }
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

    /// Each saved register, with how far below the caller's stack pointer it lies.
    fn saves(&self) -> impl Iterator<Item = (Reg, i64)> {
        let all = self.shape.has_pointer.then_some(RBP).into_iter().chain(self.saved.iter().copied());
        all.zip((2..).map(|place| place * self.word()))
    }

    /// What tells an unwinder that the saved registers hold the caller's values again.
    fn restorations(&self, writer: &mut Writer) -> Vec<Inst> {
        self.saves()
            .map(|(reg, _)| writer.marker(isa::CFI, format!("restore {}", spelt(writer.features, reg))))
            .collect()
    }

    /// What tells it that there is no frame, and that there is one. `address` says where that is.
    fn directives(&self, writer: &mut Writer, restorations: &[Inst], address: Option<Inst>) -> [Vec<Inst>; 2] {
        let features = writer.features;
        let bare = writer.marker(isa::CFI, format!("def_cfa {}, {}", spelt(features, RSP), self.word()));
        let saves = self
            .saves()
            .map(|(reg, depth)| writer.marker(isa::CFI, format!("offset {}, -{depth}", spelt(features, reg))));
        [[&[bare], restorations].concat(), address.into_iter().chain(saves).collect()]
    }

    /// Writes the prologue. Gives the epilogue, and what tells an unwinder that code after it has its frame again.
    fn code(&self, writer: &mut Writer, mut texts: Texts) -> (Vec<Inst>, Option<Inst>) {
        let (rsp, rbp) = (self.name(RSP), self.name(RBP));
        let restoring = |reg| {
            move || {
                format!(
                    "The caller expects {reg} back unchanged, so the value that was saved with the frame is restored before the function ends."
                )
            }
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
            let push = writer.because(for_frame(&POINTER), || texts.save_pointer);
            let copy = writer.because(for_frame(&POINTER), || texts.set_pointer);
            let pop = writer.undoing(&POINTER, restoring(rbp));
            depth += word;
            prologue.extend([
                on(isa::PUSH, &[RBP], push),
                writer.marker(isa::CFI, format!("def_cfa_offset {depth}")),
                writer.marker(isa::CFI, format!("offset {}, -{depth}", spelt(RBP))),
                on(isa::MOV_COPY, &[RBP, RSP], copy),
                writer.marker(isa::CFI, format!("def_cfa_register {}", spelt(RBP))),
            ]);
            epilogue.extend([
                writer.marker(isa::CFI, format!("def_cfa {}, {word}", spelt(RSP))),
                on(isa::POP, &[RBP], pop),
            ]);
        }
        for (at, &reg) in self.saved.iter().enumerate() {
            let push = writer.because(for_frame(&SAVE), || std::mem::take(&mut texts.saves[at]));
            let pop = writer.undoing(&SAVE, restoring(self.name(reg)));
            epilogue.extend(at_depth(writer, depth));
            epilogue.push(on(isa::POP, &[reg], pop));
            depth += word;
            prologue.push(on(isa::PUSH, &[reg], push));
            prologue.extend(at_depth(writer, depth));
            prologue.push(writer.marker(isa::CFI, format!("offset {}, -{depth}", spelt(reg))));
        }
        writer.code = prologue;
        let rounding = self.shape.realignment.map(|(bytes, need)| {
            let purpose = || format!("{need} a multiple of {bytes}, which the caller does not promise of the stack, so -{bytes} clears the low bits of the frame's address.");
            (Imm(-(bytes as i64)), writer.because(for_frame(&ALIGN), purpose))
        });
        if self.reserved > 0 || rounding.is_some() || self.shape.is_dynamic {
            let reserved = self.reserved as i64;
            epilogue.extend(at_depth(writer, depth));
            depth += reserved;
            if let Some(probing) = self.probing {
                let attempt = writer.cx.attempt(&RESERVE).saying(|| texts.reserve);
                writer.cx.decide(attempt);
                writer.probe(probing, &self.shape, self.reserved, rounding, depth);
            } else {
                let rounded = rounding.map(|(mask, origin)| writer.on_stack_pointer(isa::AND, mask, origin));
                let origin = writer.because(for_frame(&RESERVE), || texts.reserve);
                let lowered = (reserved > 0).then(|| writer.on_stack_pointer(isa::SUB, Imm(reserved), origin));
                let directive = at_depth(writer, depth);
                writer.code.extend([rounded, lowered, directive].into_iter().flatten());
            }
            if let Some(base) = self.shape.base_pointer() {
                let purpose = || {
                    format!(
                        "The aligned variables are no fixed distance from {rbp}, and {rsp} will move again, so {} keeps their address.",
                        self.name(base)
                    )
                };
                let origin = writer.because(for_frame(&ALIGN), purpose);
                writer.code.push(on(isa::MOV_COPY, &[base, RSP], origin));
            }
            epilogue.push(if rounding.is_some() || self.shape.is_dynamic {
                let origin = writer.undoing(&RESERVE, || {
                    let pushes = if self.saved.is_empty() { String::new() } else { format!(", less the {} bytes of saved registers", self.saved_bytes()) };
                    format!("The frame is given back. How far {rsp} has moved is not fixed, so it is set from {rbp}{pushes}.")
                });
                let mut restore = with_address(on(isa::LEA, &[RSP], origin), 1, RBP, -self.saved_bytes());
                drop_idle_sum(&mut restore);
                restore
            } else {
                let origin = writer.undoing(&RESERVE, || {
                    let next = if has_pointer || !self.saved.is_empty() { "the saved registers are" } else { "the return address is" };
                    format!("The {reserved} bytes of stack that the frame took are given back, so that {next} on top again.")
                });
                writer.on_stack_pointer(isa::ADD, Imm(reserved), origin)
            });
        }
        if self.needs_table {
            writer.find_table(format!("{}$pb", writer.label_start));
        }
        epilogue.reverse();
        let afterwards = (!epilogue.is_empty()).then(|| {
            at_depth(writer, depth)
                .unwrap_or_else(|| writer.marker(isa::CFI, format!("def_cfa {}, {}", spelt(RBP), 2 * word)))
        });
        (epilogue, afterwards)
    }
}
