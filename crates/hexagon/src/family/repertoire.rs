//! The words by which instructions are known, and the instructions that passes and rule functions make.

use super::{Hexagon, core};
use crate::Subtarget;
use crate::code::ops::Pseudo;
use crate::passes::select::intrinsics::INTRINSICS;
use crate::table::{ALIASES, Piece, ROWS, Row, Syntax, isa::*};
use std::collections::BTreeMap;
use std::sync::LazyLock;
use whyasm_codegen::target::Target;
use whyasm_family::{Flags, Maker, Mnemonic, Repertoire};
use whyasm_ir::Function;
use whyasm_rules::{Op, Ty};

const COPIES: &[Op] = &[MOVE, COMBINE, OR_P];

/// A form with a condition, another addressing mode or a `.new` has the words of its plain form, and is left out.
#[rustfmt::skip]
const MAKERS: &[(Maker, &[Op])] = &[
    (Maker::Function("lane_test"), &[VCMPB_EQ, VCMPB_GT, VCMPB_GTU, VCMPH_EQ, VCMPH_GT, VCMPH_GTU, VCMPW_EQ, VCMPW_GT, VCMPW_GTU]),
    (Maker::Function("reverse_lanes"), &[SWIZ, COMBINE_LH]),
    (Maker::Function("word"), &[COMBINE_LL, SWIZ, INSERT]),
    (Maker::Function("in_pair"), &[COMBINE_LL, INSERT]),
    (Maker::Function("joined"), &[COMBINE_LL, INSERT]),
    (Maker::Function("call_runtime"), &[CALL]),
    (Maker::Operation(Pseudo::Branch.op()), &[JUMP_IF]),
    (Maker::Operation(Pseudo::Table.op()), &[JUMPR]),
    (Maker::Operation(Pseudo::Grow.op()), &[SUB]),
    (Maker::Operation(Pseudo::Top.op()), &[ADD_I]),
    (Maker::Operation(Pseudo::Fault.op()), &[STORE_W_ABSOLUTE]),
    (Maker::Rule("hexagon.atomic.fence"), &[BARRIER]),
    (Maker::Rule("hexagon.atomic.locked"), &[LOAD_W_LOCKED, LOAD_D_LOCKED, STORE_W_LOCKED, STORE_D_LOCKED]),
    (Maker::Rule("hexagon.lanes.shuffle"), &[SHUFFEB, SHUFFOB, SHUFFEH, SHUFFOH, VTRUNEWH, VTRUNOWH]),
    (Maker::Rule("hexagon.lanes.fields"), &[COMBINE_LL, SWIZ, INSERT]),
    (Maker::Rule("hexagon.lanes.signs"), &[INSERT]),
    (Maker::Rule("hexagon.loop.hardware"), &[LOOP0, LOOP0_I, LOOP1, LOOP1_I]),
    (Maker::Rule("hexagon.loop.nop"), &[NOP]),
    (Maker::Rule("hexagon.predicate"), &[ZXTB_IF, ADD_I_IF]),
    (Maker::Rule("hexagon.combine"), &[COMBINE]),
    (Maker::Rule("hexagon.jump.new-value"), &[JUMP_EQ, JUMP_GT, JUMP_GTU, JUMP_TSTBIT]),
    (Maker::Rule("hexagon.frame.allocate"), &[ALLOCFRAME, DEALLOCFRAME, RETURN, ADD_I]),
    (Maker::Rule("hexagon.frame.save"), &[STORE_D, LOAD_D]),
    (Maker::Rule("hexagon.frame.align"), &[AND_I]),
    (Maker::Rule("hexagon.runtime.tail"), &[JUMP]),
    (Maker::Rule("call.convention"), &[CALL, CALLR]),
    (Maker::Rule("call.return"), &[JUMPR, RETURN]),
    (Maker::Rule("call.tail"), &[JUMP, JUMPR]),
    (Maker::Rule("layout.jump"), &[JUMP]),
    (Maker::Rule("allocate.copy.overwritten"), COPIES),
    (Maker::Rule("allocate.copy.fixed"), COPIES),
    (Maker::Rule("allocate.copy.displaced"), COPIES),
    (Maker::Rule("allocate.copy.edge"), COPIES),
    (Maker::Rule("allocate.spill"), &[STORE_W, STORE_D]),
    (Maker::Rule("allocate.reload"), &[LOAD_W, LOAD_D]),
];

/// The names of operations in a text, such as `cmp.eq`, among other words. What follows a colon only modifies one.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let all = text.split(|letter: char| !letter.is_ascii_alphanumeric() && !"_.:".contains(letter));
    let names = all.filter_map(|word| word.split(':').next());
    names.filter(|word| word.starts_with(char::is_alphabetic) && !["if", "pc"].contains(word))
}

fn words_of(syntax: &Syntax) -> impl Iterator<Item = &'static str> {
    let text = |piece: &Piece| if let Piece::Text(text) = *piece { Some(text) } else { None };
    syntax.pieces.iter().filter_map(text).flat_map(words)
}

/// The rows that have each word. The plainest is the first, and speaks for them all.
static BY_WORD: LazyLock<BTreeMap<&str, Vec<&Row>>> = LazyLock::new(|| {
    let mut rows = Vec::from_iter(&ROWS);
    rows.sort_by_key(|row| (words_of(&row.syntax).count(), row.name.len()));
    let mut index = BTreeMap::<_, Vec<_>>::new();
    for row in rows {
        words_of(&row.syntax).for_each(|word| index.entry(word).or_default().push(row));
    }
    index
});

fn of_word(word: &str) -> Option<Mnemonic> {
    let (stem, rows) = BY_WORD.get_key_value(word)?;
    let description = rows[0].description.to_owned();
    Some(Mnemonic { stem, details: Vec::new(), rows: rows.iter().map(|row| row.op).collect(), description })
}

fn of_alias(word: &str) -> Option<Mnemonic> {
    let is_operation = |own: &str| own == word && !own.contains(char::is_numeric);
    let (_, meant) = ALIASES.iter().find(|(written, _)| words_of(written).any(is_operation))?;
    let description = format!("An assembler takes it for `{meant}`.");
    Some(Mnemonic { details: vec![word.to_owned()], description, ..words(meant).find_map(of_word)? })
}

impl Repertoire for Hexagon {
    fn table(&self) -> &'static str {
        "crates/hexagon/tables/"
    }

    fn mnemonics(&self, text: &str) -> Vec<Mnemonic> {
        let mnemonic = |word: &str| match word.strip_prefix("end").filter(|rest| rest.starts_with("loop")) {
            Some(start) => of_word(start),
            None => of_word(word).or_else(|| of_alias(word)),
        };
        words(text.trim_start_matches(':')).filter_map(mnemonic).collect()
    }

    fn lacked(&self, mnemonic: &Mnemonic, flags: &Flags, function: &Function) -> Option<&'static str> {
        let target = Subtarget::new(core(flags, Some(function)), Some(function));
        let lacked = |&op: &Op| target.requirement(op, Ty::int(32)).filter(|(_, has)| !has).map(|(title, _)| title);
        mnemonic.rows.iter().map(lacked).collect::<Option<Vec<_>>>()?.into_iter().min()
    }

    fn makers(&self) -> Vec<(Maker, Vec<Op>)> {
        let intrinsic = |&(name, op, _): &(&str, Op, _)| {
            (Maker::Intrinsic("hexagon.intrinsic", Some(format!("llvm.hexagon.{name}"))), vec![op])
        };
        let listed = MAKERS.iter().map(|(maker, rows)| (maker.clone(), rows.to_vec()));
        listed.chain(INTRINSICS.iter().map(intrinsic)).collect()
    }
}
