//! Stack probes. A thread's stack ends in a page that faults, which a frame must not be able to step over.

use super::{ALIGN, Cause, PROBE, STACK_ALIGN, Shape, Writer, for_frame, rounding_of_new_room, spelt};
use crate::condition::Condition;
use crate::emit::{instruction, with_address};
use crate::features::Mode;
use crate::registers::{R11, RDI, RSP, name};
use crate::table::isa;
use whyasm_codegen::mir::Operand::{Imm, Physical, Symbol};
use whyasm_codegen::mir::{Operand, Origin, Reg};

/// How far below the frame its own code may reach first: a return address, or a runtime call's arguments.
const REACH_BYTES: u64 = 128;
/// More pages than these take a loop.
const MAX_WRITTEN_OUT: u64 = 4;

/// How a frame that could step over the guard page is taken.
#[derive(Clone, Copy)]
pub struct Probing {
    pub page: u64,
    /// Where it takes a loop, the register that says when to stop.
    pub goal: Option<Reg>,
}

impl Probing {
    /// For slots of so many bytes.
    pub fn of(shape: &Shape, bytes: u64) -> Option<Self> {
        // The size is yet to be rounded up, and the stack pointer down.
        let most = shape.align().map_or(bytes + STACK_ALIGN, |align| bytes.next_multiple_of(align) + align);
        let page = shape.duties.probe_bytes.filter(|&page| most + REACH_BYTES > page)?;
        // In 32 bits each register that needs no saving may bring an argument.
        let goal = if shape.features.is(Mode::Bits32) { RDI } else { R11 };
        Some(Self { page, goal: (shape.realignment.is_some() || bytes > MAX_WRITTEN_OUT * page).then_some(goal) })
    }

    /// Whether a frame of this final size gets any touch.
    pub fn touches(self, bytes: u64) -> bool {
        self.goal.is_some() || bytes + REACH_BYTES > self.page
    }

    fn reason(self, shape: &Shape, bytes: u64) -> String {
        let rounding =
            shape.align().map(|align| format!(", aligning it may skip up to {align} more")).unwrap_or_default();
        let reach = format!(", code may reach {REACH_BYTES} below it");
        let reach = if bytes + shape.align().unwrap_or(0) > self.page { "" } else { &reach };
        format!(
            "The frame takes {bytes} bytes{rounding}{reach}, and the guard at the stack's end has only {}",
            self.page
        )
    }
}

impl Writer<'_, '_, '_> {
    /// Takes a frame of `bytes`, after which the stack pointer is `depth` from the caller's, but for `rounding`.
    pub(super) fn probe(
        &mut self,
        probing: Probing,
        shape: &Shape,
        bytes: u64,
        rounding: Option<(Operand, Origin)>,
        depth: i64,
    ) {
        let (cause, reason) = (for_frame(&PROBE), || probing.reason(shape, bytes));
        let Some(goal) = probing.goal else { return self.probe_in_steps(bytes, probing.page, reason) };
        let origin = self.because(cause, || {
            format!("{}, so a loop takes it in steps. This finds where the loop must stop.", reason())
        });
        let (word, own) = (self.features.word_bytes(), Physical(goal));
        self.code.push(with_address(instruction(isa::LEA, word, [own], origin), 1, RSP, -(bytes as i64)));
        self.code.extend(rounding.map(|(mask, origin)| instruction(isa::AND, word, [own, own, mask], origin)));
        self.count_from(goal, depth);
        self.probe_down_to(goal, probing.page, cause);
        self.count_from(RSP, depth);
    }

    /// Tells an unwinder which register is a known distance from the caller's frame.
    fn count_from(&mut self, reg: Reg, depth: i64) {
        if !self.has_pointer {
            let directive = self.marker(isa::CFI, format!("def_cfa {}, {depth}", spelt(self.features, reg)));
            self.code.push(directive);
        }
    }

    /// A read is enough to fault, and harms nothing that lies there.
    fn touch(&mut self, cause: Cause) {
        let origin = self.because(cause, || "The IR asks for stack probes (\"probe-stack\"), so the top of the stack is read: if that is the guard at the stack's end, this faults before other memory is harmed.".to_owned());
        let test = instruction(isa::TEST, self.features.word_bytes(), [Physical(RSP)], origin);
        self.code.push(with_address(test, 0, RSP, 0));
    }

    fn probe_in_steps(&mut self, bytes: u64, page: u64, reason: impl Fn() -> String) {
        let cause = for_frame(&PROBE);
        for step in std::iter::repeat_n(page, (bytes / page) as usize).chain([bytes % page]).filter(|&step| step > 0) {
            let origin = self
                .because(cause, || format!("{}, so it is taken in steps, of which this is one of {step}.", reason()));
            self.move_stack(-(step as i64), origin);
            if step + REACH_BYTES > page {
                self.touch(cause);
            }
        }
    }

    /// Moves the stack pointer to where `goal` points, which may also be above it.
    fn probe_down_to(&mut self, goal: Reg, page: u64, cause: Cause) {
        let (word, label) = (self.features.word_bytes(), self.new_label("probe"));
        self.code.push(instruction(isa::LABEL, 0, [Symbol(label, 0)], Origin::Unexplained));
        self.touch(cause);
        let end = name(goal, word);
        let step = self.because(cause, || {
            format!(
                "The stack grows by only {page} bytes between probes, so that it cannot step over the guard at its end."
            )
        });
        let compare = self.because(cause, || format!("The probing loop must stop once the stack pointer has reached its goal, in {end}, so the two are compared."));
        let jump = self.because(cause, || {
            format!("While the stack pointer is still above its goal in {end}, the probing loop takes another step.")
        });
        let settle = self.because(cause, || format!("The last step of the probing loop may have gone too far, so the stack pointer is set to its goal, in {end}."));
        let mut again = instruction(isa::J, 0, [Symbol(label, 0)], jump);
        again.detail[3] = Condition::ABOVE.0.into();
        self.code.extend([
            self.on_stack_pointer(isa::SUB, Imm(page as i64), step),
            instruction(isa::CMP, word, [Physical(RSP), Physical(goal)], compare),
            again,
            instruction(isa::MOV_COPY, word, [Physical(RSP), Physical(goal)], settle),
        ]);
        self.touch(cause);
    }

    /// `bytes` holds how much to take, and is used up.
    pub fn grow_probing(&mut self, bytes: Reg, align: Option<u64>, page: u64, origin: Origin) {
        let (word, goal) = (self.features.word_bytes(), Physical(bytes));
        let cause = (&PROBE, origin);
        let negate = self.because(cause, || "The new room is taken by a loop that probes each page. Its goal is the stack pointer less the size, so the size is negated first.".to_owned());
        self.code.push(instruction(isa::NEG, word, [goal, goal], negate));
        let add = self.because(cause, || "The stack pointer is added to the negated size, which gives the goal of the loop that takes the new room.".to_owned());
        self.code.push(instruction(isa::ADD, word, [goal, goal, Physical(RSP)], add));
        if let Some(align) = align {
            let round = self.because((&ALIGN, origin), || rounding_of_new_room(align));
            self.code.push(instruction(isa::AND, word, [goal, goal, Imm(-(align as i64))], round));
        }
        self.probe_down_to(bytes, page, cause);
    }
}
