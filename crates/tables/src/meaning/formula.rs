//! The text of a meaning: `if (condition) targets += function(arguments):modifiers`, of which all but one part may be absent.

use super::{Bits, Value};

#[derive(Clone, Copy, Debug)]
pub struct Register {
    pub unit: usize,
    pub bits: u32,
    /// It is read as an instruction that runs beside this one leaves it.
    pub is_new: bool,
}

#[derive(Clone, Debug)]
pub enum Term {
    Register(Register),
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
            Self::Register(register) => register.is_new && test(register.unit),
            Self::Constant(..) => false,
            Self::Apply(_, arguments) => arguments.iter().any(|argument| argument.reads_new(test)),
        }
    }
}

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
                (Term::Register(register), ".new") => Term::Register(Register { is_new: true, ..register }),
                (term, half) => Term::Apply(half.to_owned(), vec![term]),
            });
        }
        let (name, mut arguments) = (self.word().to_owned(), Vec::new());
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
    /// In the text, `$` and a digit stand for each operand.
    pub fn read(text: &str, operands: Vec<Term>) -> Option<Self> {
        Reader { rest: text, operands }.formula()
    }

    /// What the target holds afterwards.
    pub fn accumulated<B: Bits>(&self, old: Value<B>, value: Value<B>) -> Value<B> {
        match self.accumulation {
            Some('+') => old + value,
            Some('-') => old - value,
            Some('&') => old & value,
            Some('|') => old | value,
            Some('^') => old ^ value,
            _ => value,
        }
    }

    /// It gives this expression of the assembler's instead.
    pub fn with_value(self, expression: &str) -> Self {
        Self { value: Term::Constant(0, Some(expression.to_owned())), ..self }
    }
}
