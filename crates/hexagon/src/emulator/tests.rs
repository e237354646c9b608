//! Tests that the meanings need no numbers: each is run on symbols, and the expression that comes out is then evaluated.

use super::{formula, functions};
use crate::instruction::Instruction;
use crate::table::{BRANCH, FLOAT, Kind, LOAD, ROWS, STORE, isa};
use std::cell::RefCell;
use whyasm_judge::Random;
use whyasm_tables::meaning::{Bits, Call, Formula, Machine, Number, Operation, Outcome, Register, Term, Value};

/// Its numbers are those of earlier nodes.
#[derive(Clone, Copy)]
enum Node {
    Register(usize),
    Constant(u128),
    Apply(Operation, usize, usize),
    Slice(usize, u32),
    Concat(usize, usize),
    Extend(usize, bool),
    Select(usize, usize, usize),
}

/// Each node with its width.
#[derive(Default)]
struct Expression(RefCell<Vec<(Node, u32)>>);

#[derive(Clone, Copy)]
struct Symbol<'a>(&'a Expression, usize);

impl Expression {
    fn add(&self, node: Node, width: u32) -> Symbol<'_> {
        self.0.borrow_mut().push((node, width));
        Symbol(self, self.0.borrow().len() - 1)
    }

    fn text(&self, at: usize) -> String {
        let (node, width) = self.0.borrow()[at];
        match node {
            Node::Register(unit) => format!("r{unit}"),
            Node::Constant(value) => value.to_string(),
            Node::Apply(operation, a, b) => format!("{operation:?}({}, {})", self.text(a), self.text(b)),
            Node::Slice(a, lowest) => format!("{}[{lowest}..{}]", self.text(a), lowest + width),
            Node::Concat(a, b) => format!("{}:{}", self.text(a), self.text(b)),
            Node::Extend(a, is_signed) => format!("{}{width}({})", if is_signed { 's' } else { 'u' }, self.text(a)),
            Node::Select(test, a, b) => format!("({} ? {} : {})", self.text(test), self.text(a), self.text(b)),
        }
    }

    fn values(&self, registers: &[u64]) -> Vec<Number> {
        let mut values: Vec<Number> = Vec::new();
        for &(node, width) in self.0.borrow().iter() {
            values.push(match node {
                Node::Register(unit) => Number::new(registers[unit].into(), width),
                Node::Constant(value) => Number::new(value, width),
                Node::Apply(operation, a, b) => values[a].apply(operation, values[b]),
                Node::Slice(a, lowest) => values[a].slice(lowest, width),
                Node::Concat(a, b) => values[a].concat(values[b]),
                Node::Extend(a, is_signed) => values[a].extend(width, is_signed),
                Node::Select(test, a, b) => values[test].select(values[a], values[b]),
            });
        }
        values
    }
}

impl Bits for Symbol<'_> {
    fn width(self) -> u32 {
        self.0.0.borrow()[self.1].1
    }

    fn constant(self, value: u128, width: u32) -> Self {
        self.0.add(Node::Constant(value), width)
    }

    fn apply(self, operation: Operation, other: Self) -> Self {
        assert_eq!(self.width(), other.width());
        let is_test = matches!(operation, Operation::Equal | Operation::Less | Operation::LessSigned);
        self.0.add(Node::Apply(operation, self.1, other.1), if is_test { 1 } else { self.width() })
    }

    fn slice(self, lowest: u32, width: u32) -> Self {
        self.0.add(Node::Slice(self.1, lowest), width)
    }

    fn concat(self, low: Self) -> Self {
        self.0.add(Node::Concat(self.1, low.1), self.width() + low.width())
    }

    fn extend(self, width: u32, is_signed: bool) -> Self {
        self.0.add(Node::Extend(self.1, is_signed), width)
    }

    fn select(self, if_set: Self, if_clear: Self) -> Self {
        self.0.add(Node::Select(self.1, if_set.1, if_clear.1), if_set.width())
    }
}

/// A machine without memory, whose registers a function gives.
struct Registers<F>(F);

impl<B: Bits, F: Fn(Register) -> B> Machine for Registers<F> {
    type Bits = B;
    type Fault = String;

    fn register(&mut self, register: Register) -> Outcome<Self> {
        Ok(Value(self.0(register)))
    }

    fn constant(&mut self, value: i64, _: Option<&str>) -> Outcome<Self> {
        Ok(Value(self.0(Register { unit: 0, bits: 32, is_new: false })).like(value.into()))
    }

    fn loaded(&mut self, _: &Term, _: u32) -> Option<Outcome<Self>> {
        None
    }

    fn apply(&mut self, call: &Call<B>) -> Outcome<Self> {
        functions::apply(call).ok_or_else(|| call.name.to_owned())
    }
}

fn result<B: Bits>(formula: &Formula, register: impl Fn(Register) -> B) -> B {
    let [Term::Register(target)] = formula.targets[..] else { panic!("{formula:?} writes no one register") };
    Registers(register).result(formula, target).unwrap().0
}

fn on_symbols(formula: &Formula, expression: &Expression) -> usize {
    result(formula, |register| expression.add(Node::Register(register.unit), register.bits)).1
}

#[test]
fn a_meaning_on_symbols_is_an_expression() {
    let text = |op, values: &[i32]| {
        let expression = Expression::default();
        expression.text(on_symbols(&formula::of(&Instruction::of(op, values), None).unwrap(), &expression))
    };
    assert_eq!(text(isa::MPYI_I_ADD, &[0, 1, 7]), "Add(r0, Mul(r1, 7))");
    assert_eq!(text(isa::MPY, &[0, 1, 2]), "Mul(s64(r1), s64(r2))[32..64]");
    assert_eq!(text(isa::MAXU, &[0, 1, 2]), "(Less(r1, r2) ? r2 : r1)");
}

#[test]
fn every_integer_row_gives_the_same_on_symbols_as_on_numbers() {
    let (mut random, mut tried) = (Random::new(1), 0);
    for row in ROWS.iter().filter(|row| !row.has(LOAD | STORE | BRANCH | FLOAT) && row.op != isa::ADD_PC) {
        let value = |(index, operand): (i32, &crate::table::Operand)| {
            if operand.kind == Kind::Predicate { index % 4 } else { 2 * index }
        };
        let values: Vec<i32> = (0..).zip(row.syntax.operands).map(value).collect();
        let formula = formula::of(&Instruction::new(row, &values, None), None).unwrap();
        if formula.targets.is_empty() || formula.modifiers == ":carry" {
            continue;
        }
        let expression = Expression::default();
        let root = on_symbols(&formula, &expression);
        for _ in 0..20 {
            let registers: [u64; 36] = std::array::from_fn(|_| random.bits());
            let direct = result(&formula, |register| Number::new(registers[register.unit].into(), register.bits));
            assert_eq!(expression.values(&registers)[root], direct, "{}", row.name);
        }
        tried += 1;
    }
    assert!(tried > 350, "{tried}");
}
