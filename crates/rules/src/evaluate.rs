//! Works out expressions, and builds the nodes that they describe.

use crate::expression::{Annotation, Expr, Operator, ROOT};
use crate::{Bindings, Kind, NodeId, Op, ResultType, Ty, Vocabulary};
use smallvec::SmallVec;

/// The most that a function of the vocabulary takes.
pub const MAX_ARGUMENTS: usize = 6;

/// The graph that rules match and build.
pub trait Host {
    fn vocabulary(&self) -> &Vocabulary;
    fn op(&self, node: NodeId) -> Op;
    fn ty(&self, node: NodeId) -> Ty;
    fn payload(&self, node: NodeId) -> i64;
    fn operands(&self, node: NodeId) -> &[NodeId];
    /// The sign-extended value of a scalar constant, or of a vector with one constant in every lane.
    fn constant(&self, node: NodeId) -> Option<i64>;
    /// A short name for explanations: `%x`.
    fn name(&self, node: NodeId) -> String;
    /// The feature that an instruction needs, if any, and whether the target has it. Without a type, the instruction
    /// is taken to be as wide as `root` and its operands.
    fn requirement(&self, op: Op, ty: Option<Ty>, root: NodeId) -> Option<(&'static str, bool)>;
    /// Calls a function by its number in the vocabulary.
    fn call(&mut self, function: u16, arguments: &[i64]) -> i64;
    fn build(&mut self, op: Op, ty: Ty, payload: i64, operands: &[NodeId]) -> NodeId;
    fn build_constant(&mut self, ty: Ty, value: i64) -> NodeId;
    /// The same bits as another type of the same size.
    fn reinterpret(&mut self, node: NodeId, ty: Ty) -> NodeId;
    /// Builds a part of a rule's result. Only to explain, it asks `role` what that part is for.
    fn build_part(&mut self, build: impl FnOnce(&mut Self) -> NodeId, role: impl FnOnce(&mut Self) -> String)
    -> NodeId;
}

/// A rule's result, as the type of the node that it replaces.
pub(crate) fn result(expr: &Expr, host: &mut impl Host, bindings: &Bindings) -> NodeId {
    let node = outermost(expr, host, bindings);
    host.reinterpret(node, host.ty(bindings.node(ROOT)))
}

fn outermost(expr: &Expr, host: &mut impl Host, bindings: &Bindings) -> NodeId {
    match expr {
        Expr::Build { op, ty, payload, operands } => build(*op, ty, payload, operands, true, host, bindings),
        Expr::Part(inner, role) => {
            host.build_part(|host| outermost(inner, host, bindings), |host| role.mention(host, bindings))
        }
        _ => node(expr, host, bindings),
    }
}

fn node(expr: &Expr, host: &mut impl Host, bindings: &Bindings) -> NodeId {
    NodeId(evaluate(expr, host, bindings) as u32)
}

/// Most expressions are names and numbers, which need no call.
#[inline(always)]
pub(crate) fn evaluate(expr: &Expr, host: &mut impl Host, bindings: &Bindings) -> i64 {
    match expr {
        Expr::Literal(value) => *value,
        Expr::Name(slot) => bindings.get(*slot),
        _ => evaluate_inside(expr, host, bindings),
    }
}

fn evaluate_inside(expr: &Expr, host: &mut impl Host, bindings: &Bindings) -> i64 {
    match expr {
        Expr::Literal(_) | Expr::Name(_) => evaluate(expr, host, bindings),
        Expr::TypeOf(inner) => {
            let node = node(inner, host, bindings);
            host.ty(node).pack()
        }
        Expr::ValueOf(slot) => host.constant(bindings.node(*slot)).unwrap_or_default(),
        Expr::Call(function, arguments) => {
            let mut values = [0; MAX_ARGUMENTS];
            for (value, argument) in values.iter_mut().zip(arguments) {
                *value = evaluate(argument, host, bindings);
            }
            host.call(*function, &values[..arguments.len().min(MAX_ARGUMENTS)])
        }
        Expr::Not(inner) => i64::from(evaluate(inner, host, bindings) == 0),
        Expr::Binary(operator, pair) => match (operator, evaluate(&pair[0], host, bindings)) {
            (Operator::And, 0) => 0,
            (Operator::Or, 1) => 1,
            (_, left) => operate(*operator, left, evaluate(&pair[1], host, bindings)),
        },
        Expr::Constant(value, annotation) => {
            let ty = annotated(annotation, host.ty(bindings.node(ROOT)), host, bindings);
            let value = evaluate(value, host, bindings);
            host.build_constant(ty, value).0.into()
        }
        Expr::Reinterpret(inner, annotation) => {
            let node = node(inner, host, bindings);
            let ty = annotated(annotation, host.ty(node), host, bindings);
            host.reinterpret(node, ty).0.into()
        }
        Expr::Part(inner, role) => {
            host.build_part(|host| node(inner, host, bindings), |host| role.mention(host, bindings)).0.into()
        }
        Expr::Build { op, ty, payload, operands } => build(*op, ty, payload, operands, false, host, bindings).0.into(),
    }
}

/// Arithmetic wraps, and dividing by 0 gives 0, so that no rule can make the engine panic.
fn operate(operator: Operator, left: i64, right: i64) -> i64 {
    let amount = u32::try_from(right).unwrap_or(u32::MAX);
    match operator {
        Operator::Or | Operator::And => right,
        Operator::Equal => (left == right).into(),
        Operator::Unequal => (left != right).into(),
        Operator::Less => (left < right).into(),
        Operator::AtMost => (left <= right).into(),
        Operator::Greater => (left > right).into(),
        Operator::AtLeast => (left >= right).into(),
        Operator::BitOr => left | right,
        Operator::BitAnd => left & right,
        Operator::ShiftLeft => left.unbounded_shl(amount),
        Operator::ShiftRight => left.unbounded_shr(amount),
        Operator::Add => left.wrapping_add(right),
        Operator::Subtract => left.wrapping_sub(right),
        Operator::Multiply => left.wrapping_mul(right),
        Operator::Divide => left.checked_div(right).unwrap_or_default(),
        Operator::Remainder => left.checked_rem(right).unwrap_or_default(),
    }
}

fn annotated(annotation: &Annotation, at_hand: Ty, host: &mut impl Host, bindings: &Bindings) -> Ty {
    match annotation {
        Annotation::Exactly(expr) => Ty::unpack(evaluate(expr, host, bindings)),
        Annotation::Lanes(lane) => at_hand.recut(*lane),
    }
}

fn build(
    op: Op,
    annotation: &Option<Annotation>,
    payload: &Option<Box<Expr>>,
    operands: &[(Kind, Expr)],
    is_result: bool,
    host: &mut impl Host,
    bindings: &Bindings,
) -> NodeId {
    let payload = payload.as_ref().map_or(0, |expr| evaluate(expr, host, bindings));
    let info = host.vocabulary().op(op);
    let (same_type, result) = (info.same_type, info.result);
    let shares_type = |index: usize| index < 8 && same_type >> index & 1 == 1;
    let (mut values, mut first) = (SmallVec::<[i64; 8]>::new(), None);
    for (index, (kind, expr)) in operands.iter().enumerate() {
        let value = evaluate(expr, host, bindings);
        if first.is_none() && matches!(kind, Kind::Node) && (same_type == 0 || shares_type(index)) {
            first = Some(host.ty(NodeId(value as u32))).filter(|ty| ty.is_value());
        }
        values.push(value);
    }

    let root = host.ty(bindings.node(ROOT));
    let first = first.unwrap_or(root);
    let at_hand = if first.is_vector() && result != ResultType::Root { first } else { root };
    let ty = match (annotation, result) {
        (Some(annotation), _) => annotated(annotation, at_hand, host, bindings),
        (None, ResultType::Fixed(ty)) => ty,
        (None, ResultType::Bool) => first.as_bool(),
        (None, ResultType::Root) => root,
        (None, ResultType::Instruction) if is_result => root,
        (None, ResultType::Operand | ResultType::Instruction) => first,
    };
    let operand_type = if result == ResultType::Operand { ty } else { first };

    let mut nodes = SmallVec::<[NodeId; 8]>::new();
    for (index, ((kind, _), &value)) in operands.iter().zip(&values).enumerate() {
        nodes.push(match kind {
            Kind::Node if shares_type(index) => host.reinterpret(NodeId(value as u32), operand_type),
            Kind::Node => NodeId(value as u32),
            _ => host.build_constant(operand_type, value),
        });
    }
    host.build(op, ty, payload, &nodes)
}
