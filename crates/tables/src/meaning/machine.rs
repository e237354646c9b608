//! Evaluates formulas.

use super::{Bits, Formula, Number, Register, Term, Value};

/// A function of a formula, on the values of its arguments.
pub struct Call<'a, B = Number> {
    pub name: &'a str,
    pub arguments: &'a [Value<B>],
    /// That of the result.
    pub width: u32,
    pub modifiers: &'a str,
    /// What the result's register held. Absent for a function inside another.
    pub old: Option<Value<B>>,
    /// Its last argument is written as a constant.
    pub has_constant: bool,
}

pub type Outcome<M> = Result<Value<<M as Machine>::Bits>, <M as Machine>::Fault>;

/// Gives a formula's operands their values, and its functions their meanings.
pub trait Machine: Sized {
    type Bits: Bits;
    type Fault;

    fn register(&mut self, register: Register) -> Outcome<Self>;

    /// With the assembler's expression that is added to it.
    fn constant(&mut self, value: i64, added: Option<&str>) -> Outcome<Self>;

    /// Absent unless the term reads memory.
    fn loaded(&mut self, term: &Term, width: u32) -> Option<Outcome<Self>>;

    /// The result is as wide as the call says.
    fn apply(&mut self, call: &Call<Self::Bits>) -> Outcome<Self>;

    /// `width` is that of the instruction's result.
    fn evaluate(&mut self, term: &Term, width: u32) -> Outcome<Self> {
        evaluate(self, term, width, "", None)
    }

    fn arguments(&mut self, terms: &[Term], width: u32) -> Result<Vec<Value<Self::Bits>>, Self::Fault> {
        terms.iter().map(|term| self.evaluate(term, width)).collect()
    }

    /// What a formula leaves in the register that it writes.
    fn result(&mut self, formula: &Formula, target: Register) -> Outcome<Self> {
        let old = self.register(target)?;
        let value = evaluate(self, &formula.value, target.bits, &formula.modifiers, Some(old))?;
        Ok(formula.accumulated(old, value.zext(target.bits)))
    }
}

fn evaluate<M: Machine>(
    machine: &mut M,
    term: &Term,
    width: u32,
    modifiers: &str,
    old: Option<Value<M::Bits>>,
) -> Outcome<M> {
    match term {
        &Term::Register(register) => machine.register(register),
        Term::Constant(value, added) => machine.constant(*value, added.as_deref()),
        _ if let Some(loaded) = machine.loaded(term, width) => loaded,
        Term::Apply(name, terms) => {
            let (arguments, has_constant) =
                (&machine.arguments(terms, width)?, matches!(terms.last(), Some(Term::Constant(..))));
            // A part of a register, such as `.h`, is half of it.
            let width = arguments.first().filter(|_| name.starts_with('.')).map_or(width, |whole| whole.width() / 2);
            machine.apply(&Call { name, arguments, width, modifiers, old, has_constant })
        }
    }
}
