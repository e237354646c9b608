//! The ways in which a run ends.

use super::Scalar;
use crate::Span;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The lanes of the result, none for `void`. The final memory is the one that the run was given.
    Returned(Vec<Scalar>),
    /// With the instruction that did not complete.
    Stopped(Stop, Span),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// Any behaviour of the machine code is right.
    Undefined(Undefined),
    /// `llvm.trap` was called, and the machine code has to trap as well.
    Trapped,
    OutOfFuel,
    NotRun(Obstacle),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undefined {
    DivisionByZero,
    DivisionOverflow,
    PoisonUsed,
    Unreachable,
    FalseAssumption,
    OutOfBounds,
    Misaligned,
    DeadObject,
    ReadOnly,
    OverlappingCopy,
    NotAFunction,
    NotALabel,
    MismatchedCall,
    PoisonPassed,
    NotDereferenceable,
    NotReturned,
    Returned,
    InvariantChanged,
}

/// Why the interpreter cannot say what the IR does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// A callee, symbol or construct that it has no meaning for, by name.
    Unknown(String),
    /// A branch, address or size depends on a choice that the IR leaves open.
    OpenChoice,
    /// What there is too much of.
    Limit(&'static str),
    /// What the interpreter's caller got wrong.
    Misuse(&'static str),
}

impl Stop {
    pub(super) fn unknown(name: &str) -> Self {
        Obstacle::Unknown(name.to_owned()).into()
    }
}

impl From<Undefined> for Stop {
    fn from(what: Undefined) -> Self {
        Stop::Undefined(what)
    }
}

impl From<Obstacle> for Stop {
    fn from(obstacle: Obstacle) -> Self {
        Stop::NotRun(obstacle)
    }
}

pub(super) fn require(holds: bool, otherwise: impl Into<Stop>) -> Result<(), Stop> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

impl Undefined {
    fn description(self) -> &'static str {
        match self {
            Self::DivisionByZero => "division by zero",
            Self::DivisionOverflow => "a quotient that does not fit",
            Self::PoisonUsed => "poison used as a condition, address, size or divisor",
            Self::Unreachable => "`unreachable` was reached",
            Self::FalseAssumption => "an assumption is false",
            Self::OutOfBounds => "an access outside its object",
            Self::Misaligned => "an access that is less aligned than it claims",
            Self::DeadObject => "an access to an object whose life has ended",
            Self::ReadOnly => "a write to constant memory",
            Self::OverlappingCopy => "`memcpy` between ranges that overlap",
            Self::NotAFunction => "a call to something that is not a function",
            Self::NotALabel => "an `indirectbr` to none of its labels",
            Self::MismatchedCall => "a call that does not suit its callee",
            Self::PoisonPassed => "a `noundef` value that may be poison, or break a promise such as `range`",
            Self::NotDereferenceable => "a pointer that is less `dereferenceable` than it claims",
            Self::NotReturned => "a result other than the `returned` argument",
            Self::Returned => "a return from a `noreturn` function",
            Self::InvariantChanged => "a change to what an `!invariant.load` reads",
        }
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Stop::Undefined(what) => write!(out, "undefined behaviour: {}", what.description()),
            Stop::Trapped => write!(out, "trapped"),
            Stop::OutOfFuel => write!(out, "out of fuel"),
            Stop::NotRun(Obstacle::Unknown(name)) => write!(out, "`{name}` is not known to the interpreter"),
            Stop::NotRun(Obstacle::OpenChoice) => write!(out, "the path depends on a value that the IR leaves open"),
            Stop::NotRun(Obstacle::Limit(what)) => write!(out, "too many {what}"),
            Stop::NotRun(Obstacle::Misuse(what)) => write!(out, "{what}"),
        }
    }
}
