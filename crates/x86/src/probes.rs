//! Stack probes. A thread's stack ends in a page that faults, which a frame must not be able to step over.

use crate::condition::Condition;
use crate::emit::{instruction, with_address};
use crate::frame::Writer;
use crate::registers::RSP;
use whyasm_codegen::mir::Operand::{Imm, Physical, Symbol};
use whyasm_codegen::mir::{Origin, Reg};

/// How far below the frame its own code may reach first: a return address, or a runtime call's arguments.
pub const REACH_BYTES: u64 = 128;
/// More pages than these take a loop.
pub const MAX_WRITTEN_OUT: u64 = 4;

impl Writer<'_> {
    /// A read is enough to fault, and harms nothing that lies there.
    fn touch(&mut self, origin: Origin) {
        let test = instruction("TEST", self.features.word_bytes(), [Physical(RSP)], origin);
        self.code.push(with_address(test, 0, RSP, 0));
    }

    pub fn probe_in_steps(&mut self, bytes: u64, page: u64, origin: Origin) {
        for step in std::iter::repeat_n(page, (bytes / page) as usize).chain([bytes % page]).filter(|&step| step > 0) {
            self.move_stack(-(step as i64), origin);
            if step + REACH_BYTES > page {
                self.touch(origin);
            }
        }
    }

    /// Moves the stack pointer to where `goal` points, which may also be above it.
    pub fn probe_down_to(&mut self, goal: Reg, page: u64, origin: Origin) {
        let (word, label) = (self.features.word_bytes(), self.new_label("probe"));
        self.code.push(instruction("LABEL", 0, [Symbol(label, 0)], Origin::Unexplained));
        self.touch(origin);
        let mut again = instruction("J", 0, [Symbol(label, 0)], origin);
        again.detail[3] = Condition::ABOVE.0.into();
        self.code.extend([
            self.on_stack_pointer("SUB", Imm(page as i64), origin),
            instruction("CMP", word, [Physical(RSP), Physical(goal)], origin),
            again,
            instruction("MOV.copy", word, [Physical(RSP), Physical(goal)], origin),
        ]);
        self.touch(origin);
    }

    /// `bytes` holds how much to take, and is used up.
    pub fn grow_probing(&mut self, bytes: Reg, align: Option<u64>, page: u64, origin: Origin) {
        let (word, goal) = (self.features.word_bytes(), Physical(bytes));
        self.code.push(instruction("NEG", word, [goal, goal], origin));
        self.code.push(instruction("ADD", word, [goal, goal, Physical(RSP)], origin));
        self.code.extend(align.map(|align| instruction("AND", word, [goal, goal, Imm(-(align as i64))], origin)));
        self.probe_down_to(bytes, page, origin);
    }
}
