//! The scalar `llvm.hexagon` intrinsics, each of which names an instruction.

use crate::code::ops::{immediate, inputs};
use crate::subtarget::Builder;
use crate::table::{self, Kind, Operand, Row, isa};
use whyasm_codegen::graph::{Operands, op};
use whyasm_codegen::target::Intrinsic;
use whyasm_ir::{Diagnostic, DiagnosticKind};
use whyasm_rules::{NodeId, Op, Ty, pass_rules};

pass_rules! {
    INTRINSIC = required Build "hexagon.intrinsic" "An intrinsic is the instruction that it names. It takes and gives a predicate's eight bits in a word.";
}

const WORD: Ty = Ty::int(32);

/// In the order of their names: each one's instruction, and what its operands are if not just the arguments.
pub static INTRINSICS: &[(&str, Op, &str)] = include!(concat!(env!("OUT_DIR"), "/intrinsics.rs"));

pub fn build(version: u8, cx: &mut Builder, call: Intrinsic) -> Option<Result<Vec<NodeId>, Diagnostic>> {
    let name = call.name.strip_prefix("hexagon.")?;
    let refusal =
        |what: &str| Some(Err(Diagnostic::unsupported(format_args!("{what}, which `llvm.{}` needs,", call.name))));
    let found = INTRINSICS.binary_search_by_key(&name, |known| known.0).ok().map(|at| INTRINSICS[at]);
    let (row, recipe) = match found.map(|(_, op, recipe)| (table::row(op), recipe)) {
        None if name.starts_with("V6.") => return refusal("HVX"),
        Some((row, _)) if row.version > version => {
            return refusal(&format!("on this core, an instruction of v{}", row.version));
        }
        found => found?,
    };
    let remark = || {
        match row.syntax.operands.iter().any(|operand| operand.kind == Kind::Predicate) {
        true => "The intrinsic names one instruction, but has a word where that has a predicate, so the bits are copied across.",
        false => "The intrinsic asks for this very instruction.",
    }.to_owned()
    };
    let fired = cx.decide(cx.attempt(&INTRINSIC, None).remarking(remark))?;
    let value = cx.as_work_of(Some(fired), |cx| {
        arranged(cx, recipe, call.arguments).and_then(|arguments| instruction(cx, row, &arguments, call.results))
    });
    let fault = || format!("`llvm.{}` does not take these types, or a constant is out of its range", call.name);
    Some(value.map(|value| vec![value]).ok_or_else(|| Diagnostic::new(DiagnosticKind::Invalid, fault())))
}

/// A recipe has `$` and a digit for an argument, with `-1` or `-1u` if it is a constant that must be one less, or else a number.
fn arranged(cx: &mut Builder, recipe: &str, arguments: &[NodeId]) -> Option<Operands> {
    let operand = |word: &str| {
        let Some((index, change)) = word.strip_prefix('$').and_then(|rest| rest.split_at_checked(1)) else {
            return Some(cx.int(WORD, word.parse().ok()?));
        };
        let argument = *arguments.get(index.parse::<usize>().ok()?)?;
        if change.is_empty() {
            return Some(argument);
        }
        // Nothing is less than the least number, whether that has a sign or not.
        let less =
            cx.graph.constant(argument).filter(|&value| value as i32 != if change == "-1u" { 0 } else { i32::MIN })?
                - 1;
        Some(cx.int(WORD, less))
    };
    if recipe.is_empty() { Some(arguments.into()) } else { recipe.split(' ').map(operand).collect() }
}

fn bits_of(operand: Operand) -> u32 {
    if operand.kind == Kind::Pair { 64 } else { 32 }
}

fn instruction(cx: &mut Builder, row: &'static Row, arguments: &[NodeId], results: &[Ty]) -> Option<NodeId> {
    let (&[ty], result) = (results, *row.syntax.operands.first()?) else { return None };
    let fits = |ty: Ty, operand| !ty.is_vector() && ty.bits == bits_of(operand);
    (fits(ty, result) && inputs(row).count() == arguments.len()).then_some(())?;
    let operand = |((_, wanted), &argument): ((usize, Operand), &NodeId)| match wanted.kind {
        _ if !fits(cx.graph[argument].ty, wanted) => None,
        Kind::Constant(range) => {
            let value = cx.graph.constant(argument).filter(|&value| range.is_extendable || range.holds(value))?;
            Some(immediate(cx, value))
        }
        Kind::Predicate => Some(cx.intern(isa::TO_P, Ty::BOOL, 0, &[argument])),
        _ => Some(argument),
    };
    let operands: Operands = inputs(row).zip(arguments).map(operand).collect::<Option<_>>()?;
    if result.kind != Kind::Predicate {
        return Some(cx.intern(row.op, ty, 0, &operands));
    }
    let predicate = cx.intern(row.op, Ty::BOOL, 0, &operands);
    let word = cx.intern(isa::FROM_P, WORD, 0, &[predicate]);
    Some(cx.cast(op::BITCAST, ty, word))
}
