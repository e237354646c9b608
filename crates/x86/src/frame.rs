//! The stack frame: where each slot lies, and the code that sets the frame up and takes it down.
//!
//! From high addresses to low: the caller's arguments, the return address, saved registers, locals and spills, memory
//! taken while running, and the arguments of calls.

use crate::Subtarget;
use crate::emit::{Details, instruction};
use crate::registers::{CALLEE_SAVED, RBP, RBX, RSP, name};
use crate::table::row_of;
use whyasm_codegen::mir::Operand::{Absent, Imm, Physical};
use whyasm_codegen::mir::{Function, Inst, Operand, Origin, Reg, SlotKind};
use whyasm_codegen::rewrite::Lowering;
use whyasm_rules::{PassRule, Stage, pass_rules};

pass_rules! {
    SAVE = required Frame "x86.frame.save" "A register that the caller expects to keep its value is pushed before it is used, and popped before returning.";
    POINTER = required Frame "x86.frame.pointer" "A register keeps the frame's address, because the stack pointer moves by an unknown amount or the function asks for one.";
    RESERVE = required Frame "x86.frame.reserve" "The stack pointer moves down to make room for locals, spills and arguments, and to be a multiple of 16 at each call.";
    ALIGN = required Frame "x86.frame.align" "The stack pointer is rounded down, because a slot needs more than the 16 bytes of alignment that the caller gives.";
    RED_ZONE = optional Frame "x86.frame.red-zone" "A function that calls nothing keeps up to 128 bytes below the stack pointer, without moving it.";
}

const STACK_ALIGN: u64 = 16;
const RED_ZONE_BYTES: u64 = 128;

/// What is known of a frame before registers are allocated.
pub struct Shape {
    align: u64,
    is_dynamic: bool,
    has_pointer: bool,
}

impl Shape {
    pub fn of(subtarget: &Subtarget, function: &Function) -> Self {
        let own = function.slots.iter().filter(|slot| !matches!(slot.kind, SlotKind::Incoming(_)));
        let align = own.map(|slot| slot.align).fold(STACK_ALIGN, u64::max);
        let is_dynamic = function.slots.iter().any(|slot| slot.kind == SlotKind::Dynamic);
        Self { align, is_dynamic, has_pointer: subtarget.keeps_frame_pointer || is_dynamic || align > STACK_ALIGN }
    }

    /// Neither the frame pointer nor the stack pointer is a known distance from realigned locals, if the stack grows.
    fn has_base_pointer(&self) -> bool {
        self.is_dynamic && self.align > STACK_ALIGN
    }

    pub fn reserved(&self) -> Vec<Reg> {
        [(RBP, self.has_pointer), (RBX, self.has_base_pointer())]
            .into_iter()
            .filter_map(|(reg, is_taken)| is_taken.then_some(reg))
            .collect()
    }
}

fn insts(function: &Function) -> impl Iterator<Item = &Inst> {
    function.blocks.iter().flat_map(|block| &block.insts)
}

fn is(inst: &Inst, name: &str) -> bool {
    row_of(inst).is_some_and(|row| row.name == name)
}

struct Frame {
    shape: Shape,
    /// Pushed in this order, after the frame pointer.
    saved: Vec<Reg>,
    /// Of each local and spill slot, from the start of the outgoing arguments.
    offsets: Vec<u64>,
    outgoing: u64,
    size: u64,
    /// How far the stack pointer moves after the pushes: `size`, or nothing in the red zone.
    reserved: u64,
}

pub fn lay_out(subtarget: &Subtarget, cx: &mut Lowering, function: &mut Function) {
    (cx.stage, cx.source.origin) = (Stage::Frame, None);
    let needs_frame = |inst: &Inst| {
        inst.clobbers.is_some()
            || inst.operands.iter().any(|operand| matches!(operand, Physical(reg) if CALLEE_SAVED.contains(reg)))
    };
    if function.slots.is_empty() && !subtarget.keeps_frame_pointer && !insts(function).any(needs_frame) {
        return;
    }
    let frame = Frame::new(subtarget, cx, function);
    let (prologue, epilogue, afterwards) = frame.code(cx, &mut function.symbols);
    for block in &mut function.blocks {
        let room = Vec::with_capacity(block.insts.len() + prologue.len() + epilogue.len() + 1);
        for mut inst in std::mem::replace(&mut block.insts, room) {
            if let Some(at) = inst.address()
                && let (Operand::Slot(slot), Imm(offset)) = (inst.operands[at], inst.operands[at + 3])
            {
                let (base, start) = frame.place(function.slots[slot.0 as usize].kind, frame.offsets[slot.0 as usize]);
                (inst.operands[at], inst.operands[at + 3]) = (Physical(base), Imm(start + offset));
            }
            inst = without_idle_sum(inst);
            let name = row_of(&inst).map_or("", |row| &row.name);
            let (leaves, grows, origin) = (matches!(name, "RETQ" | "JMP"), name == "SUB.stack", inst.origin);
            if leaves {
                block.insts.extend_from_slice(&epilogue);
            }
            block.insts.push(if grows { on_stack_pointer("SUB", inst.operands[0], origin) } else { inst });
            if leaves {
                block.insts.extend_from_slice(&afterwards);
            } else if grows && frame.shape.has_base_pointer() {
                block.insts.push(on_stack_pointer("AND", Imm(-(frame.shape.align as i64)), origin));
            }
        }
    }
    function.blocks[0].insts.splice(0..0, prologue);
}

/// An address that is only a register is a copy of it.
fn without_idle_sum(inst: Inst) -> Inst {
    match inst.operands[..] {
        [to, from @ Physical(_), Absent, _, Imm(0)] if is(&inst, "LEA") => {
            instruction("MOV.copy", inst.sizes().main, [to, from], inst.origin)
        }
        _ => inst,
    }
}

fn on_stack_pointer(name: &str, amount: Operand, origin: Origin) -> Inst {
    instruction(name, 8, [Physical(RSP), Physical(RSP), amount], origin)
}

impl Frame {
    fn new(subtarget: &Subtarget, cx: &mut Lowering, function: &Function) -> Self {
        let shape = Shape::of(subtarget, function);
        let (mut is_used, mut written) = (vec![false; function.slots.len()], [false; 32]);
        for operand in insts(function).flat_map(|inst| &inst.operands) {
            match *operand {
                Operand::Slot(slot) => is_used[slot.0 as usize] = true,
                Physical(reg) => written[usize::from(reg.0)] = true,
                _ => {}
            }
        }
        written[usize::from(RBX.0)] |= shape.has_base_pointer();
        let saved: Vec<Reg> = CALLEE_SAVED.into_iter().rev().filter(|reg| written[usize::from(reg.0)]).collect();

        let ends = function.slots.iter().filter_map(|slot| {
            if let SlotKind::Outgoing(offset) = slot.kind { Some(u64::from(offset) + slot.bytes) } else { None }
        });
        let outgoing = ends.max().unwrap_or(0).next_multiple_of(STACK_ALIGN);
        let (mut offsets, mut size, mut align) = (vec![0; function.slots.len()], outgoing, 8);
        for (index, slot) in function
            .slots
            .iter()
            .enumerate()
            .filter(|&(index, slot)| is_used[index] && matches!(slot.kind, SlotKind::Local | SlotKind::Spill))
        {
            offsets[index] = size.next_multiple_of(slot.align);
            (size, align) = (offsets[index] + slot.bytes, align.max(slot.align));
        }
        let calls = insts(function).any(|inst| inst.clobbers.is_some());
        let pushed = 8 * (1 + saved.len() as u64 + u64::from(shape.has_pointer));
        size = match shape.align {
            STACK_ALIGN if calls || shape.is_dynamic || align == STACK_ALIGN => {
                (size + pushed).next_multiple_of(STACK_ALIGN) - pushed
            }
            STACK_ALIGN => size.next_multiple_of(8),
            greater => size.next_multiple_of(greater),
        };
        let is_plain = !shape.is_dynamic && shape.align == STACK_ALIGN && subtarget.has_red_zone;
        let attempt = (cx.attempt(&RED_ZONE, None))
            .guard("the function calls nothing", !calls, || {
                format!("it calls {}", if calls { "a function" } else { "nothing" })
            })
            .guard(format_args!("the frame is at most {RED_ZONE_BYTES} bytes"), size <= RED_ZONE_BYTES, || {
                format!("it is {size} bytes")
            });
        let reserved =
            if is_plain && is_used.contains(&true) && size > 0 && cx.decide(attempt).is_some() { 0 } else { size };
        Self { shape, saved, offsets, outgoing, size, reserved }
    }

    fn saved_bytes(&self) -> i64 {
        8 * self.saved.len() as i64
    }

    /// The register and the offset from it at which a slot starts.
    fn place(&self, kind: SlotKind, offset: u64) -> (Reg, i64) {
        let (size, reserved, offset) = (self.size as i64, self.reserved as i64, offset as i64);
        match kind {
            SlotKind::Incoming(offset) if self.shape.has_pointer => (RBP, 16 + i64::from(offset)),
            SlotKind::Incoming(offset) => (RSP, reserved + self.saved_bytes() + 8 + i64::from(offset)),
            SlotKind::Outgoing(offset) => (RSP, offset.into()),
            SlotKind::Dynamic => (RSP, self.outgoing as i64),
            _ if self.shape.has_base_pointer() => (RBX, offset),
            _ if self.shape.has_pointer && self.shape.align == STACK_ALIGN => (RBP, offset - size - self.saved_bytes()),
            _ => (RSP, offset - size + reserved),
        }
    }

    /// The prologue, the epilogue, and what tells an unwinder that code after an epilogue has its frame again.
    fn code(&self, cx: &mut Lowering, texts: &mut Vec<String>) -> (Vec<Inst>, Vec<Inst>, Vec<Inst>) {
        let mut why = |rule: &'static PassRule, text: &dyn Fn() -> String| {
            cx.decide(cx.attempt(rule, None).saying(text)).map_or(Origin::Decision(u32::MAX), |fired| fired.origin())
        };
        let mut directive = |text: String| {
            texts.push(text);
            instruction("CFI", 0, [Operand::Symbol(texts.len() as u32 - 1, 0)], Origin::Decision(u32::MAX))
        };
        let has_pointer = self.shape.has_pointer;
        // The epilogue is gathered backwards, each step beside the one of the prologue that it undoes.
        let (mut prologue, mut epilogue, mut depth) = (Vec::new(), Vec::new(), 8);
        if has_pointer {
            let origin = why(&POINTER, &String::new);
            prologue.extend([
                instruction("PUSH", 8, [Physical(RBP)], origin),
                directive("def_cfa_offset 16".into()),
                directive("offset %rbp, -16".into()),
            ]);
            prologue.extend([
                instruction("MOV.copy", 8, [Physical(RBP), Physical(RSP)], origin),
                directive("def_cfa_register %rbp".into()),
            ]);
            epilogue.extend([directive("def_cfa %rsp, 8".into()), instruction("POP", 8, [Physical(RBP)], origin)]);
            depth += 8;
        }
        for &reg in &self.saved {
            let origin = why(&SAVE, &|| format!("the function uses {}", name(reg, 8)));
            epilogue.extend((!has_pointer).then(|| directive(format!("def_cfa_offset {depth}"))));
            epilogue.push(instruction("POP", 8, [Physical(reg)], origin));
            depth += 8;
            prologue.push(instruction("PUSH", 8, [Physical(reg)], origin));
            prologue.extend((!has_pointer).then(|| directive(format!("def_cfa_offset {depth}"))));
            prologue.push(directive(format!("offset %{}, -{depth}", name(reg, 8))));
        }
        let is_realigned = self.shape.align > STACK_ALIGN;
        if is_realigned {
            let origin = why(&ALIGN, &|| format!("a slot must be at a multiple of {}", self.shape.align));
            prologue.push(on_stack_pointer("AND", Imm(-(self.shape.align as i64)), origin));
        }
        if self.reserved > 0 || is_realigned || self.shape.is_dynamic {
            let origin = why(&RESERVE, &|| {
                format!("the frame takes {} bytes, {} of them for arguments", self.size, self.outgoing)
            });
            prologue.extend((self.reserved > 0).then(|| on_stack_pointer("SUB", Imm(self.reserved as i64), origin)));
            prologue.extend(
                self.shape
                    .has_base_pointer()
                    .then(|| instruction("MOV.copy", 8, [Physical(RBX), Physical(RSP)], origin)),
            );
            epilogue.extend((!has_pointer).then(|| directive(format!("def_cfa_offset {depth}"))));
            depth += self.reserved;
            prologue.extend((!has_pointer).then(|| directive(format!("def_cfa_offset {depth}"))));
            epilogue.push(if is_realigned || self.shape.is_dynamic {
                let mut restore = instruction(
                    "LEA",
                    8,
                    [Physical(RSP), Physical(RBP), Absent, Imm(1), Imm(-self.saved_bytes())],
                    origin,
                );
                restore.set_address(1);
                without_idle_sum(restore)
            } else {
                on_stack_pointer("ADD", Imm(self.reserved as i64), origin)
            });
        }
        epilogue.reverse();
        let afterwards = (!epilogue.is_empty()).then(|| {
            directive(if has_pointer { "def_cfa %rbp, 16".into() } else { format!("def_cfa_offset {depth}") })
        });
        (prologue, epilogue, afterwards.into_iter().collect())
    }
}
