//! Chooses between the two encodings of a vector instruction.

use crate::hardware::code::Field;
use crate::hardware::ops::{Details, SHORT};
use crate::hardware::registers::{VCC, is_vector};
use crate::hardware::table::{BARE, Kind, Row};
use crate::hardware::{Generation, code, registers};
use crate::subtarget::Context;
use whyasm_codegen::mir::{Function, Inst};
use whyasm_ir::Diagnostic;
use whyasm_rules::pass_rules;

pass_rules! {
    SHORT_FORM = required Finish "amdgpu.encoding.short" "A vector instruction takes one word (e32) rather than two (e64) if its operands fit that word's fields.";
}

pub fn choose_encodings(cx: &mut Context, function: &mut Function) {
    for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
        let Some(row) = code::row_of(inst) else { continue };

        if row.spelling(cx.target.chip.generation).is_none() {
            let fault = Diagnostic::unsupported(format_args!(
                "code that needs `{}`, which {} lacks,",
                row.name,
                cx.target.chip.generation.processor()
            ));
            return cx.fail_at(inst.origin, fault.kind, fault.message);
        } else if row.is_short(cx.target.chip.generation) && !row.has(BARE) {
            choose_encoding(cx, row, inst);
        }
    }
}

fn choose_encoding(cx: &mut Context, row: &Row, inst: &mut Inst) {
    let (fields, details) = (code::fields(inst), code::details(inst));
    let operands = || fields.iter().copied().zip(row.results.iter().chain(row.sources).copied());
    let spell = |field: Option<Field>, what: &str| match field {
        Some(Field::Registers { first, width, .. }) => format!("{what} {}", registers::name(first, width)),
        Some(_) => format!("{what} a constant"),
        None => "that holds".to_owned(),
    };
    let second = fields.get(row.results.len() + 1).copied().filter(|field| !field.is_vector());
    let mask = operands().find(|&(field, kind)| kind == Kind::Mask && !field.starts_at(VCC)).map(|found| found.0);
    // gfx1100 spends a bit of the register's number on naming the half.
    let is_far_half = |&(field, kind): &(Field, Kind)| {
        kind.bits() == 16
            && matches!(field, Field::Registers { first, .. } if is_vector(first) && registers::number(first) >= 128)
    };
    let far = if cx.target.chip.generation >= Generation::Gfx11 {
        operands().find(is_far_half).map(|found| found.0)
    } else {
        None
    };
    let attempt = (cx.attempt_on(&SHORT_FORM, inst.origin))
        .guard("it has no modifier", !details.is_modified(), || {
            format!("it has {}", if details.is_modified() { "a modifier" } else { "none" })
        })
        .guard("its second source is a vector register", second.is_none(), || spell(second, "the second source is"))
        .guard("its lane masks are vcc", mask.is_none(), || spell(mask, "a lane mask is not vcc but"))
        .guard("its 16-bit operands are within reach", far.is_none(), || spell(far, "a 16-bit operand is"))
        .saying(|| "the operands fit".to_owned());
    if cx.decide(attempt).is_some() {
        inst.detail = Details { flags: details.flags | SHORT, ..details }.to_words();
    }
}
