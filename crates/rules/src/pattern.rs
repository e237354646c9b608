//! The left side of a rule: reading it, and matching it against the graph.

use crate::lexer::{RuleError, Token, TokenKind};
use crate::parser::Reader;
use crate::ty::{TypePattern, sign_extended};
use crate::{Bindings, Host, Kind, NodeId, Op, Vocabulary};

/// More orders than this are a sign of a pattern that should be several rules.
const MAX_ORDERS: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pattern {
    pub shape: Shape,
    /// Any one of these; empty for any type.
    pub types: Vec<TypePattern>,
    pub name: Option<u8>,
}

#[derive(Clone, Debug, PartialEq)]
#[repr(u8)]
pub(crate) enum Shape {
    Any,
    /// `#c`: a scalar constant, or a vector with one constant in every lane.
    Constant,
    Equal(i64),
    /// `open` allows further operands.
    Node {
        op: Op,
        payload: Payload,
        operands: Vec<Pattern>,
        open: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Payload {
    Any,
    Named(u8),
    Equal(i64),
}

impl<'a> Reader<'a, '_> {
    pub fn pattern(&mut self) -> Result<Pattern, RuleError> {
        self.nested(|reader| {
            let token = reader.cursor.peek();
            let (shape, name) = match token.kind {
                TokenKind::Mark if token.is("(") => return reader.node_pattern(),
                TokenKind::Mark if reader.cursor.eat("#") => {
                    let name = reader.cursor.of_kind(TokenKind::Word, "a name for the constant")?;
                    let slot = reader.bind(name, Kind::Node)?;
                    reader.constants |= 1 << slot;
                    (Shape::Constant, Some(slot))
                }
                TokenKind::Number(value) => {
                    reader.cursor.take();
                    (Shape::Equal(value), None)
                }
                TokenKind::Word if reader.cursor.eat("_") => (Shape::Any, None),
                TokenKind::Word => {
                    reader.cursor.take();
                    let name = Some(reader.bind(token, Kind::Node)?);
                    if reader.cursor.eat("@") {
                        return Ok(Pattern { name, ..reader.node_pattern()? });
                    }
                    (Shape::Any, name)
                }
                _ => return Err(reader.cursor.unexpected("a pattern")),
            };
            Ok(Pattern { shape, types: reader.type_patterns()?, name })
        })
    }

    pub fn node_pattern(&mut self) -> Result<Pattern, RuleError> {
        self.cursor.expect("(")?;
        let (token, op) = self.operation()?;
        let types = self.type_patterns()?;
        let payload = match self.vocabulary.op(op).payload {
            Some(kind) if !self.cursor.peek().is("..") => self.payload_pattern(kind)?,
            _ => Payload::Any,
        };
        let mut operands = Vec::new();
        while !self.cursor.peek().is(")") && !self.cursor.peek().is("..") {
            operands.push(self.pattern()?);
        }
        let open = self.cursor.eat("..");
        self.cursor.expect(")")?;
        if !open {
            self.check_arity(token, op, operands.len())?;
        }
        Ok(Pattern { shape: Shape::Node { op, payload, operands, open }, types, name: None })
    }

    fn payload_pattern(&mut self, kind: Kind) -> Result<Payload, RuleError> {
        let token = self.cursor.take();
        match (token.kind, self.vocabulary.word(token.text)) {
            (TokenKind::Number(value), _) if kind == Kind::Int => Ok(Payload::Equal(value)),
            (TokenKind::Word, Some((found, value))) if found == kind => Ok(Payload::Equal(value)),
            (TokenKind::Word, None) if token.is("_") => Ok(Payload::Any),
            (TokenKind::Word, None) => Ok(Payload::Named(self.bind(token, kind)?)),
            _ => Err(token.error(format!("expected a {} or a name for one", kind.noun()))),
        }
    }

    fn type_patterns(&mut self) -> Result<Vec<TypePattern>, RuleError> {
        let mut types = Vec::new();
        while self.cursor.eat(if types.is_empty() { ":" } else { "|" }) {
            let token: Token<'a> = self.cursor.take();
            let unknown = || token.error(format!("`{}` is not a type such as i32, 4xf32, Nx8 or vector", token.text));
            types.push(TypePattern::parse(token.text).ok_or_else(unknown)?);
        }
        Ok(types)
    }
}

impl Pattern {
    /// The pattern with its commuting operands in each order that could match something new.
    pub fn orders(&self, vocabulary: &Vocabulary) -> Vec<Pattern> {
        self.orders_within(self, vocabulary)
    }

    /// How often a name stands in it.
    fn mentions(&self, name: u8) -> usize {
        let operands = if let Shape::Node { operands, .. } = &self.shape { &operands[..] } else { &[] };
        usize::from(self.name == Some(name)) + operands.iter().map(|operand| operand.mentions(name)).sum::<usize>()
    }

    fn orders_within(&self, whole: &Pattern, vocabulary: &Vocabulary) -> Vec<Pattern> {
        // Two that take any value, and are tied to nothing else, match alike in either order.
        let is_free = |it: &Pattern| it.shape == Shape::Any && it.name.is_none_or(|name| whole.mentions(name) == 1);
        let Shape::Node { op, payload, operands, open } = &self.shape else { return vec![self.clone()] };
        let mut lists = vec![Vec::new()];
        for operand in operands {
            let orders = operand.orders_within(whole, vocabulary);
            let extended =
                |list: &Vec<Pattern>, order: &Pattern| [list.as_slice(), std::slice::from_ref(order)].concat();
            lists = lists
                .iter()
                .flat_map(|list| orders.iter().map(|order| extended(list, order)))
                .take(MAX_ORDERS)
                .collect();
        }
        // Constants always stand on the right, so a pattern with one there needs no other order.
        if let [first, second, ..] = operands.as_slice()
            && vocabulary.op(*op).commutes
            && !matches!(second.shape, Shape::Constant | Shape::Equal(_))
            && !(is_free(first) && is_free(second) || first == second)
        {
            for index in 0..lists.len() {
                let mut swapped = lists[index].clone();
                swapped.swap(0, 1);
                lists.push(swapped);
            }
        }
        let shape = |operands| Shape::Node { op: *op, payload: *payload, operands, open: *open };
        lists
            .into_iter()
            .map(|list| Pattern { shape: shape(list), types: self.types.clone(), name: self.name })
            .collect()
    }

    /// Most operands only take a name, and need no call.
    #[inline(always)]
    pub fn matches(&self, host: &impl Host, node: NodeId, bindings: &mut Bindings) -> bool {
        let fits = match &self.shape {
            Shape::Any => true,
            Shape::Node { op, .. } => host.op(node) == *op,
            Shape::Constant => host.constant(node).is_some(),
            // Constants are kept sign-extended, so `255` and `-1` are one pattern on a byte.
            Shape::Equal(value) => host.constant(node) == Some(sign_extended(*value, host.ty(node).bits)),
        };
        fits && (self.types.is_empty() || self.types.iter().any(|pattern| pattern.matches(host.ty(node))))
            && (!matches!(self.shape, Shape::Node { .. }) || self.matches_inside(host, node, bindings))
            && self.name.is_none_or(|slot| bindings.bind(slot, i64::from(node.0)))
    }

    fn matches_inside(&self, host: &impl Host, node: NodeId, bindings: &mut Bindings) -> bool {
        let Shape::Node { payload, operands, open, .. } = &self.shape else { return true };
        let has_payload = match *payload {
            Payload::Any => true,
            Payload::Named(slot) => bindings.bind(slot, host.payload(node)),
            Payload::Equal(value) => host.payload(node) == value,
        };
        let found = host.operands(node);
        if !has_payload || found.len() != operands.len() && !(*open && found.len() > operands.len()) {
            return false;
        }
        for (pattern, &node) in operands.iter().zip(found) {
            if !pattern.matches(host, node, bindings) {
                return false;
            }
        }
        true
    }

    /// The nodes below the root that a match of this pattern takes in.
    pub fn covered(&self, host: &impl Host, node: NodeId, found: &mut Vec<NodeId>) {
        let Shape::Node { operands, .. } = &self.shape else { return };
        for (pattern, &operand) in operands.iter().zip(host.operands(node)) {
            if matches!(pattern.shape, Shape::Node { .. }) {
                found.push(operand);
                pattern.covered(host, operand, found);
            }
        }
    }
}
