//! Puts the condition in a mnemonic into words.

use crate::condition::{Condition, FLOAT_PREDICATES, WORDS, XOP_PREDICATES};
use crate::emit::Details;
use crate::features::Feature;
use crate::subtarget::Context;
use crate::table::{ROWS, Row, isa, row_of};
use std::sync::LazyLock;
use whyasm_codegen::mir::{Function, Inst, Placed};
use whyasm_rules::{Kind, Op, pass_rules};

pass_rules! {
    CODE = required Finish "x86.condition-code" "One comparison sets the flags for signed and unsigned numbers alike, so the instruction that reads them says which is meant.";
}

/// In the order of the condition codes.
const FLAGS: [&str; 16] = [
    "the last result overflowed, as a signed number",
    "the last result did not overflow, as a signed number",
    "the flags say below (unsigned <), which is also a carry",
    "the flags say above or equal (unsigned >=), which is also no carry",
    "the flags say equal, or that the last result was zero",
    "the flags say not equal, or that the last result was not zero",
    "the flags say below or equal (unsigned <=)",
    "the flags say above (unsigned >)",
    "the last result was negative",
    "the last result was not negative",
    "the parity flag is set, as it is after comparing with a NaN",
    "the parity flag is clear, as it is after comparing floats that are not NaNs",
    "the flags say less (signed <)",
    "the flags say greater or equal (signed >=)",
    "the flags say less or equal (signed <=)",
    "the flags say greater (signed >)",
];

/// The second sixteen predicates differ from these only in when they signal.
const FLOATS: [&str; 16] = [
    "they are equal",
    "the first is less",
    "the first is less or equal",
    "either is a NaN",
    "they differ or either is a NaN",
    "the first is not less or either is a NaN",
    "the first is greater or either is a NaN",
    "neither is a NaN",
    "they are equal or either is a NaN",
    "the first is less or either is a NaN",
    "the first is not greater or either is a NaN",
    "false is true, which is never",
    "they differ and neither is a NaN",
    "the first is greater or equal",
    "the first is greater",
    "true is true, which is always",
];

const LANES: [&str; 8] = [
    "the first operand is less",
    "the first operand is less or equal",
    "the first operand is greater",
    "the first operand is greater or equal",
    "the operands are equal",
    "the operands differ",
    FLOATS[11],
    FLOATS[15],
];

const OPERAND_ORDER: &str = " AT&T's syntax writes the first to the right of the second.";

/// For each spelling of a condition.
type Texts = Vec<(&'static str, String)>;

/// A row's description, for the condition as it is spelt.
pub(crate) fn description(row: &'static Row, condition: &str) -> &'static str {
    static TEXTS: LazyLock<Vec<(Op, Texts)>> = LazyLock::new(|| {
        let texts = |row: &'static Row| {
            let (names, meanings) = match row.payload {
                Some(Kind::Int) if row.feature(false) == Some(Feature::Xop) => (XOP_PREDICATES.to_vec(), &LANES[..]),
                Some(Kind::Int) => (FLOAT_PREDICATES.to_vec(), &FLOATS[..]),
                _ => ((0..WORDS.len() as u8).map(|code| Condition(code).suffix()).collect(), &FLAGS[..]),
            };
            let order = |meaning: &str| if meaning.contains("the first") { OPERAND_ORDER } else { "" };
            let texts = meanings.iter().cycle().map(|meaning| row.description.replace('%', meaning) + order(meaning));
            (row.op, names.into_iter().zip(texts).collect())
        };
        ROWS.iter().filter(|row| row.condition_at.is_some()).map(texts).collect()
    });
    let own = row.condition_at.and_then(|_| TEXTS.iter().find(|texts| texts.0 == row.op));
    own.and_then(|(_, texts)| texts.iter().find(|text| text.0 == condition)).map_or(row.description, |text| &text.1)
}

/// The condition that an instruction is printed with. Layout may have turned a branch's round.
pub(super) fn printed(inst: &Inst, block: &Placed) -> Condition {
    let is_inverted = row_of(inst).is_some_and(|row| row.op == isa::J) && block.branch.is_some_and(|branch| branch.1);
    if is_inverted { inst.condition().inverse() } else { inst.condition() }
}

/// Says why each reader of a comparison's flags has its letters, where there is a choice.
pub(super) fn explain(cx: &mut Context, function: &Function) {
    for block in &function.layout {
        for inst in &function.blocks[block.block as usize].insts {
            if let Some(remark) = remark(cx, inst, block) {
                cx.decide(cx.attempt_on(&CODE, inst.origin).remarking(|| remark));
            }
        }
    }
}

fn remark(cx: &Context, inst: &Inst, block: &Placed) -> Option<String> {
    let row = row_of(inst).filter(|row| matches!(row.op, isa::J | isa::SET | isa::CMOV))?;
    let reader = Some(&cx.graph[cx.view().node_of(inst.origin)?]).filter(|node| node.op == row.op)?;
    let (setter, suffix) = (cx.graph[*reader.operands.last()?].op, printed(inst, block).suffix());
    let (word, mark) = match suffix {
        "b" => ("below", "unsigned <"),
        "be" => ("below or equal", "unsigned <="),
        "a" => ("above", "unsigned >"),
        "ae" => ("above or equal", "unsigned >="),
        "l" => ("less", "signed <"),
        "le" => ("less or equal", "signed <="),
        "g" => ("greater", "signed >"),
        "ge" => ("greater or equal", "signed >="),
        _ => return None,
    };
    match setter {
        isa::CMP | isa::TEST => Some(format!("The `{suffix}` ({word}) is x86's {mark}.")),
        isa::UCOMISS | isa::UCOMISD => Some(format!(
            "`{suffix}` ({word}) reads the flags of a float comparison, whose operands may be swapped so that a NaN comes out right."
        )),
        _ => None,
    }
}
