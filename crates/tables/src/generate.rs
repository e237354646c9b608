//! Spells the words of a table in Rust, and hands that to the compiler.

use std::fmt::Display;

/// `ADD_I_IF` for `ADD.i.if`.
pub fn constant(name: &str) -> String {
    name.replace(['.', '-'], "_").to_ascii_uppercase()
}

/// `UnpackLow` for `unpack-low`, and `Sse41` for `sse4.1`.
pub fn variant(word: &str) -> String {
    let capitalised = |part: &str| {
        let mut letters = part.chars();
        letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect::<String>()
    };
    word.split(['-', '.']).map(capitalised).collect()
}

pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    format!("&[{}]", items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", "))
}

pub fn optional(item: Option<impl Display>) -> String {
    item.map_or("None".to_owned(), |item| format!("Some({item})"))
}

/// For a build script: writes a file for the crate to `include!`, or fails the build with the fault.
pub fn generate(file: &str, rust: impl FnOnce() -> Result<String, String>) {
    let written = rust().and_then(|rust| {
        let folder = std::env::var("OUT_DIR").map_err(|fault| fault.to_string())?;
        std::fs::write(format!("{folder}/{file}"), rust).map_err(|fault| fault.to_string())
    });
    if let Err(fault) = written {
        println!("cargo::error={fault}");
    }
}
