//! C, C++ and OpenCL. Clang makes their IR; this crate says how to ask it, and reads its answer. It runs nothing
//! itself: the command line has the installed clang, and the page its own.

mod arguments;
mod remarks;
mod samples;
mod tidy;

pub use arguments::{Clang, NOTICES, arguments, file_name, headers, made_of, notices, of_extension, settings};
pub use remarks::{Remark, remarks};
pub use samples::{Sample, samples};
pub use tidy::tidied;
