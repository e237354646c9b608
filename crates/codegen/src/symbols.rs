//! Symbols' names and linkage, in the directives of ELF or of Mach-O.

use crate::listing::Listing;
use crate::target::Habits;
use std::fmt::Write;
use whyasm_ir::{Linkage, Module, Symbol, Visibility};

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
pub(crate) fn spelt(name: &str) -> String {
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Elf,
    MachO,
}

impl Format {
    /// What starts a label that stays out of the object file.
    pub fn private(self) -> &'static str {
        if self == Self::Elf { ".L" } else { "L" }
    }

    /// What starts the name of any other symbol.
    pub fn global(self) -> &'static str {
        if self == Self::Elf { "" } else { "_" }
    }

    pub fn symbol_name(self, symbol: &Symbol) -> String {
        let private = match (symbol.linkage, self) {
            (Linkage::Private, Self::Elf) => ".L",
            // The linker splits sections at symbols, so it must see this one.
            (Linkage::Private, Self::MachO) => "l",
            _ => "",
        };
        let unnamed = if symbol.name.bytes().all(|byte| byte.is_ascii_digit()) { "__unnamed_" } else { "" };
        match symbol.name.strip_prefix('\u{1}') {
            Some(exact) => spelt(exact),
            None if [private, self.global(), unnamed] == [""; 3] => spelt(&symbol.name),
            None => spelt(&[private, self.global(), unnamed, &symbol.name].concat()),
        }
    }
}

/// A second name, for a library's own use of a symbol that the IR binds to this definition. By its first name the linker
/// would let another module's take its place.
pub(crate) fn local_alias(module: &Module, habits: Habits, symbol: &Symbol) -> Option<String> {
    let is_needed = habits.is_position_independent
        && habits.format == Format::Elf
        && symbol.dso_local
        && (symbol.linkage, symbol.visibility) == (Linkage::External, Visibility::Default)
        && symbol.is_defined()
        && symbol.comdat.is_none()
        && symbol.thread_local.is_none()
        && module.integer_flag("PIE Level").is_none_or(|level| level == 0);
    is_needed.then(|| spelt(&format!(".L{}$local", symbol.name)))
}

pub(crate) fn print_visibility(listing: &mut Listing, symbol: &Symbol, name: &str) {
    let directive = match (symbol.visibility, listing.format) {
        (Visibility::Hidden, Format::Elf) => "hidden",
        (Visibility::Protected, Format::Elf) => "protected",
        (Visibility::Hidden, Format::MachO) if symbol.is_defined() => "private_extern",
        _ => return,
    };
    listing.join(&["\t.", directive, "\t", name]);
}

/// The directives that say who may see a symbol, and who may replace or drop it.
pub(crate) fn print_linkage(listing: &mut Listing, symbol: &Symbol, name: &str) {
    print_visibility(listing, symbol, name);
    let bindings: &[&str] = match (symbol.linkage, listing.format) {
        (Linkage::External | Linkage::Appending, _) => &["globl"],
        // A common variable comes here only if it is thread-local, which `.comm` cannot say.
        (Linkage::Weak | Linkage::ExternWeak | Linkage::Common, Format::Elf) => &["weak"],
        (Linkage::Weak | Linkage::Common, Format::MachO) => &["globl", "weak_definition"],
        (Linkage::ExternWeak, Format::MachO) => &["weak_reference"],
        (Linkage::Private | Linkage::Internal | Linkage::AvailableExternally, _) => &[],
    };
    let retention = (symbol.is_retained && listing.format == Format::MachO).then_some(&"no_dead_strip");
    bindings.iter().chain(retention).for_each(|directive| listing.join(&["\t.", directive, "\t", name]));
}
