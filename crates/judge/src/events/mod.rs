//! Calls of functions that the module only declares. The interpreter notes each one with what the callee can see,
//! and invents what it does. The machine must then make the same calls, and gets the same done to it.

mod invent;
mod replay;

pub use invent::Outside;
pub(crate) use invent::{History, Returned, Setting};
pub use replay::{CallSite, Calls, Made};

use crate::{Scalars, Shape};
use std::fmt;
use std::ops::Range;
use whyasm_ir::Signature;
use whyasm_ir::interpreter::{Contents, Hidden, Memory, Scalar};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Named(String),
    /// Through a pointer that the function was given.
    At(u64),
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) => write!(out, "@{name}"),
            Self::At(address) => write!(out, "the function at {address:#x}"),
        }
    }
}

/// How a call passes its values.
pub struct Form {
    pub signature: Signature,
    pub params: Vec<Shape>,
    pub result: Shape,
}

pub(crate) struct Event {
    form: Form,
    /// Absent if the callee does not return.
    result: Option<Scalars>,
    target: Target,
    arguments: Vec<Vec<Scalar>>,
    /// It writes nothing, so a compiler may drop it, repeat it or move it.
    is_optional: bool,
    /// It is not promised to return.
    may_stay: bool,
    /// By parameter: what is passed `byval`.
    copies: Vec<Option<Contents>>,
    /// The stack objects that the callee can read. Each is pointed to by an argument, or by one before it.
    objects: Vec<(Hidden, Contents)>,
    sight: Option<Sight>,
    writes: Vec<(Spot, Vec<u8>)>,
}

/// What the callee can read of the objects whose addresses are known.
struct Sight {
    /// Those that have been written.
    changes: Memory,
    shown: Vec<Range<u64>>,
    /// Present if it can read all but these too.
    all_but: Option<Vec<Range<u64>>>,
}

#[derive(Clone, Copy)]
enum Spot {
    Address(u64),
    /// An object and an offset.
    Hidden(u64, u64),
}

/// Ends a run that has no result at its last call that need not return: all up to there is defined.
pub(crate) fn cut_short(events: &mut Vec<Event>) -> Option<()> {
    let last = events.iter().rposition(|event| event.may_stay)?;
    events.truncate(last + 1);
    (events[last].result, events[last].is_optional) = (None, false);
    Some(())
}
