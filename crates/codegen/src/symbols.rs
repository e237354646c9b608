//! Symbols' names, linkage and sections, in ELF's directives.

use crate::listing::Listing;
use std::fmt::Write;
use whyasm_ir::{Linkage, Symbol, Visibility};

const STANDARD_FLAGS: [(&str, &str); 4] = [(".text", "ax"), (".rodata", "a"), (".data", "aw"), (".bss", "aw")];

/// Bytes as a quoted string, which nothing in them can break out of.
pub(crate) fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        _ = match byte {
            b'"' | b'\\' => write!(text, "\\{}", byte as char),
            b'\n' => write!(text, "\\n"),
            b' '..=b'~' => write!(text, "{}", byte as char),
            _ => write!(text, "\\{byte:03o}"),
        };
    }
    text + "\""
}

/// A name as the assembler reads it.
fn spelt(name: &str) -> String {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic() || "_.".contains(c))
        && name != "."
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$'));
    if is_plain {
        return name.to_owned();
    }
    // The assembler knows no octal escapes in a name, and takes most characters as they are.
    format!(
        "\"{}\"",
        name.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace(char::is_control, "_")
    )
}

pub fn symbol_name(symbol: &Symbol) -> String {
    let prefix = if symbol.linkage == Linkage::Private { ".L" } else { "" };
    match symbol.name.strip_prefix('\u{1}') {
        Some(exact) => spelt(exact),
        None if symbol.name.bytes().all(|byte| byte.is_ascii_digit()) => format!("{prefix}__unnamed_{}", symbol.name),
        None => spelt(&[prefix, &symbol.name].concat()),
    }
}

/// The directives that say who may see a symbol.
pub(crate) fn print_linkage(listing: &mut Listing, symbol: &Symbol, name: &str) {
    let visibility = match symbol.visibility {
        Visibility::Default => None,
        Visibility::Hidden => Some("hidden"),
        Visibility::Protected => Some("protected"),
    };
    let binding = match symbol.linkage {
        Linkage::External | Linkage::Appending => Some("globl"),
        Linkage::Weak | Linkage::ExternWeak => Some("weak"),
        _ => None,
    };
    visibility.into_iter().chain(binding).for_each(|directive| listing.join(&["\t.", directive, "\t", name]));
}

/// Whether a section is `family` or one of its parts, such as `.text.hot`.
fn is_within(section: &str, family: &str) -> bool {
    section.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Switches to a symbol's section. `usual` is `text`, `rodata`, `data` or `bss`, with a `t` before it for a thread's own.
pub(crate) fn enter_section(listing: &mut Listing, symbol: &Symbol, usual: &str) {
    let is_bss = |name: &str| is_within(name, ".bss") || is_within(name, ".tbss");
    let flags = match usual {
        "text" => "ax",
        "rodata" => "a",
        "tdata" | "tbss" => "awT",
        _ => "aw",
    };
    let name = match (&symbol.section, &symbol.comdat) {
        (Some(own), _) => own.clone(),
        (None, Some(_)) => format!(".{usual}.{}", symbol.name),
        (None, None) if matches!(usual, "text" | "data" | "bss") => return listing.section(&[".", usual].concat()),
        (None, None) => format!(".{usual}"),
    };
    let kind = [(".init_array", "init_array"), (".fini_array", "fini_array")]
        .iter()
        .find(|(start, _)| name.starts_with(start))
        .map(|found| found.1);
    let (kind, name) = (kind.unwrap_or(if is_bss(&name) { "nobits" } else { "progbits" }), spelt(&name));
    // An assembler refuses to change a section's flags, so other flags get a section of their own with the same name.
    let standard = STANDARD_FLAGS.iter().find(|(start, _)| is_within(&name, start));
    let first = *listing.section_flags.entry(name.clone()).or_insert(standard.map_or(flags, |found| found.1));
    let unique =
        if first == flags { String::new() } else { format!(",unique,{}", flags.bytes().map(u32::from).sum::<u32>()) };
    listing.section(&match &symbol.comdat {
        Some(group) => format!(".section\t{name},\"{flags}G\",@{kind},{},comdat{unique}", spelt(group)),
        None => format!(".section\t{name},\"{flags}\",@{kind}{unique}"),
    });
}
