//! An instruction as the formula that its row's syntax spells.

use crate::instruction::Instruction;
use crate::registers::FIRST_PREDICATE;
use crate::table::{Kind, Piece};

#[derive(Clone, Debug)]
pub enum Term {
    Register {
        unit: usize,
        bits: u32,
        is_new: bool,
    },
    /// With what is added to it.
    Constant(i64, Option<String>),
    /// A function, or a sign such as `!`, `.h`, `+`, `<<` or `++`.
    Apply(String, Vec<Term>),
}

#[derive(Clone, Debug)]
pub struct Formula {
    pub condition: Option<Term>,
    /// Empty for one that only acts, such as a jump.
    pub targets: Vec<Term>,
    /// The sign before `=`, if it accumulates.
    pub accumulation: Option<char>,
    pub value: Term,
    /// Such as `:sat` or `:<<16`.
    pub modifiers: String,
}

impl Term {
    /// Whether a register that it reads as `.new` passes the test.
    pub fn reads_new(&self, test: &dyn Fn(usize) -> bool) -> bool {
        match self {
            Self::Register { unit, is_new, .. } => *is_new && test(*unit),
            Self::Constant(..) => false,
            Self::Apply(_, arguments) => arguments.iter().any(|argument| argument.reads_new(test)),
        }
    }
}

/// Reads a row's syntax, in which `$` and a digit stand for each operand.
struct Reader<'a> {
    rest: &'a str,
    operands: Vec<Term>,
}

impl Reader<'_> {
    fn eat(&mut self, text: &str) -> bool {
        self.rest.trim_start().strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self) -> &str {
        let (text, word) = (self.rest.trim_start(), |c: char| c.is_ascii_alphanumeric() || "._".contains(c));
        let found;
        (found, self.rest) = text.split_at(text.find(|c| !word(c)).unwrap_or(text.len()));
        found
    }

    fn atom(&mut self) -> Option<Term> {
        if let Some(sign) = ["!", "~", "-", "+"].into_iter().find(|sign| self.eat(sign)) {
            return Some(Term::Apply(sign.to_owned(), vec![self.atom()?]));
        } else if self.eat("#") {
            let sign = if self.eat("-") { -1 } else { 1 };
            return Some(Term::Constant(sign * self.word().parse::<i64>().ok()?, None));
        } else if self.eat("$") {
            let word = self.word().to_owned();
            let (index, part) = word.split_at_checked(1)?;
            return Some(match (self.operands.get(index.parse::<usize>().ok()?)?.clone(), part) {
                (term, "") => term,
                (Term::Register { unit, bits, .. }, ".new") => Term::Register { unit, bits, is_new: true },
                (term, half) => Term::Apply(half.to_owned(), vec![term]),
            });
        }
        let (name, mut arguments) = (self.word().to_owned(), Vec::new());
        _ = self.eat(":t") || self.eat(":nt");
        if self.eat("(") {
            arguments = self.list()?;
            self.eat(")").then_some(())?;
        } else if self.rest.trim_start().starts_with('$') {
            arguments.push(self.atom()?);
        }
        Some(Term::Apply(name, arguments))
    }

    /// `signs` are in the order in which they bind, loosest first.
    fn joined(&mut self, signs: &[&str]) -> Option<Term> {
        let Some((sign, tighter)) = signs.split_first() else { return self.atom() };
        let left = self.joined(tighter)?;
        if !self.rest.starts_with(sign) || self.rest.starts_with("++") && *sign == "+" {
            return Some(left);
        }
        self.eat(sign);
        Some(Term::Apply((*sign).to_owned(), vec![left, self.joined(tighter)?]))
    }

    fn list(&mut self) -> Option<Vec<Term>> {
        let mut terms = Vec::new();
        while terms.is_empty() || self.eat(",") {
            terms.push(self.joined(&["=", "++", "+", "<<"])?);
        }
        Some(terms)
    }

    fn formula(&mut self) -> Option<Formula> {
        let condition = if self.eat("if (") { Some(self.atom().filter(|_| self.eat(")"))?) } else { None };
        let mut targets = self.list()?;
        let accumulation = "+-&|^".chars().find(|sign| self.eat(&format!("{sign}=")));
        let value = if accumulation.is_some() || self.eat("=") { self.atom()? } else { targets.pop()? };
        Some(Formula { condition, targets, accumulation, value, modifiers: self.rest.to_owned() })
    }
}

impl Formula {
    pub fn of(instruction: &Instruction, symbol: Option<String>) -> Option<Self> {
        let syntax = &instruction.row.syntax;
        let spelling = |piece: &Piece| match *piece {
            Piece::Text(text) => text.to_owned(),
            Piece::Operand(index) => format!("${index}"),
            Piece::Not if instruction.is_negated => "!".to_owned(),
            Piece::New if instruction.is_new => ".new".to_owned(),
            _ => String::new(),
        };
        let operand = |(index, value): (usize, i32)| {
            let register = |unit: i32, bits| Term::Register { unit: unit as usize, bits, is_new: false };
            match syntax.operands[index].kind {
                Kind::Word | Kind::New => register(value, 32),
                Kind::Pair => register(value, 64),
                Kind::Predicate => register(FIRST_PREDICATE as i32 + value, 8),
                _ => Term::Constant(value.into(), symbol.clone().filter(|_| syntax.extendable == Some(index))),
            }
        };
        let operands = instruction.values.into_iter().take(syntax.operands.len()).enumerate().map(operand).collect();
        Reader { rest: &syntax.pieces.iter().map(spelling).collect::<String>(), operands }.formula()
    }

    /// It gives this expression of the assembler's instead.
    pub fn with_value(self, expression: &str) -> Self {
        Self { value: Term::Constant(0, Some(expression.to_owned())), ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_spells_a_formula() {
        for row in &crate::table::ROWS {
            let formula = Formula::of(&Instruction::new(row, &[], None), None);
            assert!(formula.is_some_and(|it| it.modifiers.is_empty() || it.modifiers.starts_with(':')), "{}", row.name);
        }
    }
}
