//! Control-flow protection: the processor lets an indirect call or jump land only on an `endbr`.

use crate::calls::{RETURNS_TWICE, UNCHECKED, UNTRACKED};
use crate::emit::instruction;
use crate::features::{Features, Mode};
use crate::subtarget::Context;
use crate::table::{isa, op_of};
use whyasm_codegen::listing::Listing;
use whyasm_codegen::mir::{Function, Operand, Origin};
use whyasm_rules::pass_rules;

pass_rules! {
    MARK = required Finish "x86.branch-mark" "The module asks for control-flow protection, under which an indirect call or jump faults unless it lands on this instruction.";
    UNMARKED = required Finish "x86.branch-mark.untracked" "Under control-flow protection, `notrack` lets one call or jump land on an instruction that is not marked.";
}

const PROPERTY_NOTE: u32 = 5;
const FEATURES_OF_ALL_OBJECTS: u32 = 0xc000_0002;

pub fn run(cx: &mut Context, function: &mut Function) {
    let subtarget = cx.target;
    if !subtarget.duties.marks_targets() {
        return;
    }
    let opcode = if subtarget.features.is(Mode::Bits32) { isa::ENDBR32 } else { isa::ENDBR64 };
    let mark = |cx: &mut Context, reason: &str| {
        let purpose = || {
            format!(
                "The module asks that indirect calls and jumps land only on this mark (cf-protection), and {reason}."
            )
        };
        let fired = cx.decide(cx.attempt(&MARK).for_purpose(purpose).captioned(|| "mark a landing place".to_owned()));
        instruction(opcode, 0, [], fired.map_or(Origin::Unexplained, |fired| fired.origin()))
    };
    for (number, block) in function.blocks.iter_mut().enumerate() {
        let entry =
            (number == 0 && subtarget.duties.marks_entry).then(|| mark(cx, "a pointer may lead to this function"));
        for mut inst in std::mem::replace(&mut block.insts, Vec::from_iter(entry)) {
            let (op, details) = (op_of(&inst), inst.detail[3]);
            let is_indirect = matches!(inst.operands.first(), Some(Operand::Physical(_)));
            let exemption = match op {
                Some(isa::JMP_TABLE) => Some("the table is read-only, and leads only to this function's own blocks"),
                Some(isa::CALL | isa::JMP_TAIL) if is_indirect && details & UNCHECKED != 0 => {
                    Some("the call has `nocf_check`")
                }
                _ => None,
            };
            if let Some(reason) = exemption {
                _ = cx.decide(
                    cx.attempt_on(&UNMARKED, inst.origin)
                        .remarking(|| format!("With `notrack` its target needs no mark: {reason}.")),
                );
                inst.detail[3] |= UNTRACKED;
            }
            block.insts.push(inst);
            block.insts.extend(match op {
                Some(isa::LANDING) => Some(mark(cx, "the unwinder jumps here with an exception")),
                Some(isa::CALL) if details & RETURNS_TWICE != 0 => {
                    Some(mark(cx, "this call may return again, by a jump"))
                }
                _ => None,
            });
        }
    }
}

/// A program is protected only if each of its objects says that it may be.
pub fn print_note(features: Features, protections: u32, listing: &mut Listing) {
    if protections == 0 || features.is(Mode::Darwin) {
        return;
    }
    let word = u32::from(features.word_bytes());
    listing.section(".section\t.note.gnu.property,\"a\",@note");
    listing.line(format_args!("\t.p2align\t{}, 0x0", word.ilog2()));
    listing.line(format_args!("\t.long\t4, {}, {PROPERTY_NOTE}", 8 + word));
    listing.join(&["\t.asciz\t\"GNU\""]);
    listing.line(format_args!("\t.long\t{FEATURES_OF_ALL_OBJECTS:#x}, 4, {protections}"));
    listing.comment("1: indirect branches land on marks; 2: returns suit a shadow stack");
    listing.line(format_args!("\t.p2align\t{}, 0x0", word.ilog2()));
}
