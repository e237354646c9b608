//! Names of C++ and Rust as people read them.

use super::words::is_name;

/// The demangler's work can grow much faster than the name.
const MAX_MANGLED_BYTES: usize = 2000;

/// The ways in which tools show a name, the fullest first. There are none unless it is mangled.
pub(super) fn readings(name: &str) -> Vec<String> {
    // Compilers name a function's tables after it, as in `switch.table._Z1fi`.
    let start = if name.starts_with('_') { Some(0) } else { name.find("._").map(|at| at + 1) };
    let Some((before, rest)) = start.filter(|_| name.len() <= MAX_MANGLED_BYTES).map(|at| name.split_at(at)) else {
        return Vec::new();
    };
    let (mangled, after) = rest.split_at(rest.find('.').filter(|_| !before.is_empty()).unwrap_or(rest.len()));
    let of_rust = rustc_demangle::try_demangle(mangled).ok().map(|it| [format!("{it}"), format!("{it:#}")]);
    let of_cpp = || cpp_demangle::Symbol::new(mangled).ok().filter(|_| mangled.starts_with("_Z"))?.demangle().ok();
    // The library has a notation of its own for these.
    let usual = |own: String| {
        own.strip_prefix("{vtable(")
            .and_then(|it| it.strip_suffix(")}"))
            .map_or(own.clone(), |class| format!("vtable for {class}"))
    };
    let all = of_rust.map_or_else(|| Vec::from_iter(of_cpp().map(usual)), Vec::from);
    all.into_iter().map(|reading| [before, &reading, after].concat()).collect()
}

/// Demanglers differ in their spaces.
pub(super) fn squeezed(name: &str) -> String {
    name.split_whitespace().collect()
}

/// A function's own name, without its path, its result, its parameters and Rust's hash.
pub(super) fn base(reading: &str) -> String {
    let mut depth = 0;
    let is_outside = |c: &char| {
        depth += i32::from("(<[".contains(*c));
        let is_outside = depth == 0;
        depth -= i32::from(")>]".contains(*c));
        is_outside
    };
    let outside: String = reading.chars().filter(is_outside).collect();
    let is_hash = |word: &str| {
        word.strip_prefix('h').is_some_and(|rest| rest.len() >= 4 && super::words::hexadecimal(rest).is_some())
    };
    let mut words = outside.rsplit(|c| !is_name(c)).filter(|word| !word.is_empty() && *word != "const");
    words.find(|word| !is_hash(word) || !reading.contains("::")).unwrap_or_default().to_owned()
}
