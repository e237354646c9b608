//! Runs IR, to learn which results a correct translation of it may give.
//!
//! Map regions into a [`Memory`], put the module's symbols beside them with [`Program::new`], and start a
//! [`Run`]. Then ask [`Scalar::allows`] and [`Memory::first_difference`] about what the machine code did.
//!
//! The interpreter never takes a choice that the IR leaves open. It follows all of them at once, as unknown
//! bits or as a set of floats, and where it cannot be exact it allows too much rather than too little.
//! Memory is little-endian. Of the promises in attributes and metadata, only those about aliasing are not checked.
//! To find races between runs that share a memory, compare what [`Memory::take_accesses`] gives for each.

mod assembly;
mod atomic;
mod bulk;
mod calls;
mod constants;
mod effects;
mod encoding;
mod external;
mod float;
mod integer;
mod integer_intrinsics;
mod intrinsics;
mod journal;
mod labels;
mod lanes;
mod masked;
mod maths;
mod memory;
mod operations;
mod outcome;
mod pointer;
mod program;
mod promises;
mod region;
mod regrouping;
mod run;
mod scalar;
mod variadic;

pub use calls::{Callee, ExternalCall, Hook, Reply};
pub use effects::{Effects, Reach};
pub use external::{Contents, Hidden};
pub use float::Accuracy;
pub use journal::Access;
pub use memory::{Mapping, Memory, View};
pub use num_bigint::BigUint;
pub use outcome::{Obstacle, Outcome, Stop, Undefined};
pub use program::{Placement, Program};
pub use promises::Promises;
pub use region::Byte;
pub use run::{Run, Status};
pub use scalar::Scalar;
pub use variadic::ListKind;
