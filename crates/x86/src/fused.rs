//! The forms of a fused multiply-add. Each overwrites a different operand, and can read a different one from memory.

use crate::features::Feature;
use crate::subtarget::Builder;
use crate::table::isa;
use whyasm_codegen::graph::op;
use whyasm_rules::{NodeId, Op, pass_rules};

pass_rules! {
    FORM = optional Refine "x86.fma.form" "Of FMA's three forms, the one is taken that overwrites a value which is not needed again, and reads from memory what lies there."
        llvm "X86InstrInfo::getFMA3OpcodeToCommuteOperands in Target/X86/X86InstrInfo.cpp";
}

/// By whether the product and the addend are negated. Each is the first of four rows, one for each type; and for FMA
/// those are followed by four of each other form.
pub const THREE_OPERANDS: [[Op; 2]; 2] = [[isa::VFMADD213SS, isa::VFMSUB213SS], [isa::VFNMADD213SS, isa::VFNMSUB213SS]];
const FOUR_OPERANDS: [[Op; 2]; 2] = [[isa::VFMADDSS, isa::VFMSUBSS], [isa::VFNMADDSS, isa::VFNMSUBSS]];
const TYPES: u16 = 4;

#[derive(Clone, Copy)]
enum Form {
    /// Overwrites a factor, and may read the other from memory.
    Factors = 1,
    /// Overwrites the addend, and may read a factor from memory.
    Addend = 2,
}

/// `a * b + c` in one instruction, which takes in any negations of those.
pub fn multiply_add(cx: &mut Builder, operands: [NodeId; 3]) -> NodeId {
    let ty = cx.graph[operands[0]].ty;
    let negated = operands.map(|operand| cx.graph[operand].op == op::FNEG);
    let plain = [0, 1, 2].map(|at| if negated[at] { cx.graph[operands[at]].operands[0] } else { operands[at] });
    let families = if cx.target.features.has(Feature::Fma4) { FOUR_OPERANDS } else { THREE_OPERANDS };
    let first = families[usize::from(negated[0] != negated[1])][usize::from(negated[2])];
    let first_new = cx.graph.node_count();
    let fused = cx.make(Op(first.0 + 2 * u16::from(ty.is_vector()) + u16::from(ty.bits != 32)), ty, 0, &plain);
    if negated.contains(&true) {
        let ([a, b, c], minus) = (plain, |is_negated| if is_negated { "-" } else { "" });
        let ([x, y], sign) = ([negated[0], negated[1]].map(minus), if negated[2] { '-' } else { '+' });
        cx.name_part(fused, first_new, || format!("{x}{a} * {y}{b} {sign} {c}, with no instruction to negate"));
    }
    fused
}

/// How many forms on from the first an instruction is, if it is one of FMA's.
fn form_of(op: Op) -> Option<u16> {
    let offsets = THREE_OPERANDS.as_flattened().iter().filter_map(|first| op.0.checked_sub(first.0));
    offsets.min().map(|offset| offset / TYPES).filter(|&form| form < 3)
}

/// What is known of an operand.
#[derive(Clone, Copy)]
pub struct Operand {
    pub is_last_use: bool,
    pub can_fold: bool,
}

/// A better form than the one that was selected, and the order in which it takes that one's operands.
pub fn reformed(
    cx: &mut Builder,
    id: NodeId,
    study: impl Fn(&Builder, usize) -> Operand,
) -> Option<(NodeId, [usize; 3])> {
    let node = Some(&cx.graph[id]).filter(|node| form_of(node.op) == Some(0))?.clone();
    let [_, _, addend] = node.operands[..] else { return None };
    let known = [0, 1, 2].map(|at| study(cx, at));
    let [first, last] = if known[0].can_fold && !known[1].can_fold { [1, 0] } else { [0, 1] };
    let is_spent = |at: usize| known[at].is_last_use;
    let is_running_sum = cx.graph[addend].op == op::PARAM || form_of(cx.graph[addend].op) == Some(Form::Addend as u16);
    let form = match (known[last].can_fold, known[2].can_fold) {
        (_, false) if is_spent(2) && is_running_sum => Form::Addend,
        (true, false) if is_spent(first) => Form::Factors,
        (true, false) if is_spent(2) => Form::Addend,
        _ if is_spent(2) && !is_spent(0) && !is_spent(1) => Form::Addend,
        _ => return None,
    };
    let order = match form {
        Form::Factors => [first, 2, last],
        Form::Addend => [2, first, last],
    };
    let operands = order.map(|at| node.operands[at]);
    let remark = || match form {
        Form::Factors => {
            "Of FMA's three forms, 132 overwrites one factor and can read the other from memory.".to_owned()
        }
        Form::Addend => format!("Of FMA's three forms, 231 overwrites {addend}, which is not needed again."),
    };
    let op = Op(node.op.0 + TYPES * form as u16);
    cx.fire(cx.attempt(&FORM, id).remarking(remark), |cx| cx.intern(op, node.ty, 0, &operands)).map(|new| (new, order))
}

/// Every row of this kind.
pub fn rows() -> impl Iterator<Item = Op> {
    let rows = |firsts: [[Op; 2]; 2], count| firsts.into_iter().flatten().flat_map(move |it| it.0..it.0 + count);
    rows(THREE_OPERANDS, 3 * TYPES).chain(rows(FOUR_OPERANDS, TYPES)).map(Op)
}

#[cfg(test)]
mod tests {
    use crate::table::row;

    #[test]
    fn the_rows_lie_in_the_order_that_is_counted_on() {
        let names = |forms: &'static [&str]| {
            let stems = ["vfmadd", "vfmsub", "vfnmadd", "vfnmsub"].into_iter();
            stems.flat_map(move |stem| {
                forms.iter().flat_map(move |form| ["ss", "sd", "ps", "pd"].map(|ty| format!("{stem}{form}{ty}")))
            })
        };
        let wanted: Vec<_> = names(&["213", "132", "231"]).chain(names(&[""])).collect();
        assert_eq!(super::rows().map(|op| row(op).mnemonic).collect::<Vec<_>>(), wanted);
    }
}
