//! Guards and results: reading expressions and checking their kinds.

use crate::lexer::{RuleError, Token, TokenKind};
use crate::parser::Reader;
use crate::template::Template;
use crate::ty::{Lanes, TypePattern};
use crate::{Kind, Op, Ty};

#[derive(Clone, Debug)]
#[repr(u8)]
pub(crate) enum Expr {
    Literal(i64),
    Name(u8),
    TypeOf(Box<Expr>),
    /// The number in a constant that the pattern bound with `#`.
    ValueOf(u8),
    Call(u16, Vec<Expr>),
    Not(Box<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
    /// A constant of the given type.
    Constant(Box<Expr>, Annotation),
    /// The same bits as another type.
    Reinterpret(Box<Expr>, Annotation),
    /// A value, with what it is for.
    Part(Box<Expr>, Box<Template>),
    Build {
        op: Op,
        ty: Option<Annotation>,
        payload: Option<Box<Expr>>,
        operands: Vec<(Kind, Expr)>,
    },
}

#[derive(Clone, Debug)]
pub(crate) enum Annotation {
    Exactly(Box<Expr>),
    /// `Nxi16`: as many such lanes as fill the value at hand.
    Lanes(Ty),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Or,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    BitOr,
    BitAnd,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

const COMPARISON: u8 = 3;

/// Each operator with how tightly it binds.
const OPERATORS: [(&str, Operator, u8); 17] = [
    ("or", Operator::Or, 1),
    ("and", Operator::And, 2),
    ("==", Operator::Equal, COMPARISON),
    ("!=", Operator::Unequal, COMPARISON),
    ("<", Operator::Less, COMPARISON),
    ("<=", Operator::AtMost, COMPARISON),
    (">", Operator::Greater, COMPARISON),
    (">=", Operator::AtLeast, COMPARISON),
    ("|", Operator::BitOr, 4),
    ("&", Operator::BitAnd, 5),
    ("<<", Operator::ShiftLeft, 6),
    (">>", Operator::ShiftRight, 6),
    ("+", Operator::Add, 7),
    ("-", Operator::Subtract, 7),
    ("*", Operator::Multiply, 8),
    ("/", Operator::Divide, 8),
    ("%", Operator::Remainder, 8),
];

/// The slot of `root`, the matched node.
pub(crate) const ROOT: u8 = 0;

type Parsed = Result<(Kind, Expr), RuleError>;

impl<'a> Reader<'a, '_> {
    pub fn expression_of(&mut self, kind: Kind) -> Result<Expr, RuleError> {
        let start = self.cursor.peek();
        let found = self.expression(0)?;
        self.coerce(found, kind, start)
    }

    /// A value stands for its type, and a `#` constant for its number, where one of those is wanted.
    fn coerce(&self, (found, expr): (Kind, Expr), wanted: Kind, start: Token) -> Result<Expr, RuleError> {
        match (found, wanted, expr) {
            (_, _, expr) if found == wanted => Ok(expr),
            (Kind::Node, Kind::Type, expr) => Ok(Expr::TypeOf(Box::new(expr))),
            (Kind::Node, Kind::Int, Expr::Name(slot)) if self.constants >> slot & 1 == 1 => Ok(Expr::ValueOf(slot)),
            _ => Err(RuleError {
                message: format!("expected a {}, but this is a {}", wanted.noun(), found.noun()),
                range: start.start..self.cursor.previous().end.max(start.end),
            }),
        }
    }

    pub fn expression(&mut self, tighter_than: u8) -> Parsed {
        self.nested(|reader| {
            let start = reader.cursor.peek();
            let mut left = if reader.cursor.eat("not") {
                let operand = reader.expression(COMPARISON - 1)?;
                (Kind::Bool, Expr::Not(Box::new(reader.coerce(operand, Kind::Bool, start)?)))
            } else {
                reader.operand()?
            };
            while let Some(&(_, operator, tightness)) =
                OPERATORS.iter().find(|(mark, _, tightness)| *tightness > tighter_than && reader.cursor.peek().is(mark))
            {
                // A chain of operators deepens the tree as brackets do.
                reader.deepen()?;
                reader.cursor.take();
                let right_start = reader.cursor.peek();
                let right = reader.expression(tightness)?;
                let operands = match (operator, left.0, right.0) {
                    (Operator::Or | Operator::And, ..) => Kind::Bool,
                    (Operator::Equal | Operator::Unequal, Kind::Node, other)
                    | (Operator::Equal | Operator::Unequal, other, _)
                        if other != Kind::Node =>
                    {
                        other
                    }
                    _ => Kind::Int,
                };
                let pair = [reader.coerce(left, operands, start)?, reader.coerce(right, operands, right_start)?];
                left = (
                    if tightness <= COMPARISON { Kind::Bool } else { Kind::Int },
                    Expr::Binary(operator, Box::new(pair)),
                );
            }
            Ok(left)
        })
    }

    /// An expression without an operator outside brackets, with its `:type` and its `as` if it has them.
    fn operand(&mut self) -> Parsed {
        let start = self.cursor.peek();
        let found = self.typed_atom()?;
        let Some(role) = self.text_after("as")? else { return Ok(found) };
        Ok((Kind::Node, Expr::Part(Box::new(self.coerce(found, Kind::Node, start)?), Box::new(role))))
    }

    fn typed_atom(&mut self) -> Parsed {
        let start = self.cursor.peek();
        let (kind, expr) = self.nested(Self::atom)?;
        match (self.annotation()?, kind) {
            (None, _) => Ok((kind, expr)),
            (Some(ty), Kind::Int) => Ok((Kind::Node, Expr::Constant(Box::new(expr), ty))),
            (Some(ty), _) => {
                Ok((Kind::Node, Expr::Reinterpret(Box::new(self.coerce((kind, expr), Kind::Node, start)?), ty)))
            }
        }
    }

    fn atom(&mut self) -> Parsed {
        let token = self.cursor.peek();
        let found = match token.kind {
            TokenKind::Number(value) => {
                self.cursor.take();
                return Ok((Kind::Int, Expr::Literal(value)));
            }
            TokenKind::Mark if self.cursor.eat("(") => return self.bracketed(),
            TokenKind::Function => self.call()?,
            TokenKind::Word => self.name()?,
            _ => return Err(self.cursor.unexpected("a value")),
        };
        if found.0 != Kind::Bool && !matches!(found.1, Expr::Literal(_)) {
            self.probe(token, &found);
        }
        Ok(found)
    }

    fn bracketed(&mut self) -> Parsed {
        let first = self.cursor.peek();
        let is_known = |name| self.lookup(name).is_some() || self.vocabulary.word(name).is_some() || name == "T";
        let found = if first.kind == TokenKind::Word && !first.is("not") && !is_known(first.text) {
            (Kind::Node, self.build()?)
        } else {
            self.expression(0)?
        };
        self.cursor.expect(")")?;
        Ok(found)
    }

    fn name(&mut self) -> Parsed {
        let token = self.cursor.take();
        if let Some((slot, kind)) = self.lookup(token.text) {
            return Ok((kind, Expr::Name(slot)));
        }
        if token.is("T") {
            return Ok((Kind::Type, Expr::TypeOf(Box::new(Expr::Name(ROOT)))));
        }
        let as_type = || {
            let pattern = TypePattern::parse(token.text)?;
            let lanes = match pattern.lanes {
                Lanes::Scalar => 0,
                Lanes::Exactly(count) => count.into(),
                Lanes::Vector => return None,
            };
            Some((Kind::Type, pattern.lane()?.with_lanes(lanes).pack()))
        };
        let (kind, value) =
            (self.vocabulary.word(token.text).or_else(as_type).or_else(|| self.vocabulary.instruction(token.text)))
                .ok_or_else(|| token.error(format!("`{}` is not named by the pattern or a `let`", token.text)))?;
        Ok((kind, Expr::Literal(value)))
    }

    fn call(&mut self) -> Parsed {
        let token = self.cursor.take();
        let unknown = || token.error(format!("there is no function `{}`", token.text));
        let (index, info) = self.vocabulary.function_named(token.text).ok_or_else(unknown)?;
        self.cursor.expect("(")?;
        let miscounted = || token.error(format!("`{}` takes {} arguments", info.name, info.params.len()));
        let mut arguments = Vec::new();
        for &kind in info.params {
            if self.cursor.peek().is(")") || !arguments.is_empty() && !self.cursor.eat(",") {
                return Err(miscounted());
            }
            arguments.push(self.expression_of(kind)?);
        }
        if !self.cursor.eat(")") {
            return Err(miscounted());
        }
        Ok((info.result, Expr::Call(index, arguments)))
    }

    fn annotation(&mut self) -> Result<Option<Annotation>, RuleError> {
        if !self.cursor.eat(":") {
            return Ok(None);
        }
        let start = self.cursor.peek();
        let pattern = TypePattern::parse(start.text).filter(|pattern| pattern.lanes == Lanes::Vector);
        if let Some(lane) = pattern.and_then(TypePattern::lane) {
            self.cursor.take();
            return Ok(Some(Annotation::Lanes(lane)));
        }
        let found = self.nested(Self::atom)?;
        Ok(Some(Annotation::Exactly(Box::new(self.coerce(found, Kind::Type, start)?))))
    }

    fn build(&mut self) -> Result<Expr, RuleError> {
        let (token, op) = self.operation()?;
        let info = self.vocabulary.op(op);
        if !info.buildable {
            return Err(token.error(format!("a rule can match `{}` but cannot build it", token.text)));
        }
        let ty = self.annotation()?;
        let mut payload = None;
        if let Some(kind) = info.payload {
            let start = self.cursor.peek();
            let found = self.operand()?;
            payload = Some(Box::new(self.coerce(found, kind, start)?));
        }
        let mut operands = Vec::new();
        while !self.cursor.peek().is(")") {
            let start = self.cursor.peek();
            operands.push(match self.operand()? {
                number @ (Kind::Int, _) => number,
                other => (Kind::Node, self.coerce(other, Kind::Node, start)?),
            });
        }
        self.check_arity(token, op, operands.len())?;
        if info.is_instruction {
            let known_type = match &ty {
                Some(Annotation::Exactly(expr)) if self.is_known_early(expr) => Some((**expr).clone()),
                _ => None,
            };
            self.instructions.push((op, known_type));
        }
        Ok(Expr::Build { op, ty, payload, operands })
    }

    /// Whether an expression can be worked out before the rule builds anything.
    fn is_known_early(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Literal(_) | Expr::ValueOf(_) => true,
            Expr::Name(slot) => self.first_built.is_none_or(|first| *slot < first),
            Expr::TypeOf(inner) | Expr::Not(inner) => self.is_known_early(inner),
            Expr::Call(_, arguments) => arguments.iter().all(|argument| self.is_known_early(argument)),
            Expr::Binary(_, pair) => pair.iter().all(|side| self.is_known_early(side)),
            Expr::Constant(..) | Expr::Reinterpret(..) | Expr::Build { .. } | Expr::Part(..) => false,
        }
    }
}
