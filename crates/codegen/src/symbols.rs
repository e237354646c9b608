//! Symbols' names, linkage and sections, in the directives of ELF or of Mach-O.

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
            None => spelt(&[private, self.global(), unnamed, &symbol.name].concat()),
        }
    }
}

/// The directives that say who may see a symbol.
pub(crate) fn print_linkage(listing: &mut Listing, symbol: &Symbol, name: &str) {
    if listing.format == Format::MachO {
        let directives = [
            ("private_extern", symbol.visibility == Visibility::Hidden),
            ("globl", matches!(symbol.linkage, Linkage::External | Linkage::Weak)),
            ("weak_definition", symbol.linkage == Linkage::Weak),
            ("weak_reference", symbol.linkage == Linkage::ExternWeak),
        ];
        return directives.iter().filter(|row| row.1).for_each(|row| listing.join(&["\t.", row.0, "\t", name]));
    }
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

/// Mach-O's section for each kind of content.
const MACH_O_SECTIONS: [(&str, &str); 6] = [
    ("text", "__TEXT,__text,regular,pure_instructions"),
    ("rodata", "__TEXT,__const"),
    ("gcc_except_table", "__TEXT,__gcc_except_tab"),
    ("data.rel.ro", "__DATA,__const"),
    ("init_array", "__DATA,__mod_init_func,mod_init_funcs"),
    ("fini_array", "__DATA,__mod_term_func,mod_term_funcs"),
];

pub(crate) fn enter_usual_section(listing: &mut Listing, usual: &str) {
    enter(listing, "", None, None, usual);
}

/// Switches to a section for what belongs to a function, and is dropped with it.
pub(crate) fn enter_section_beside(listing: &mut Listing, function: &Symbol, usual: &str) {
    enter(listing, &function.name, None, function.comdat.as_ref().map(|comdat| comdat.name.as_str()), usual);
}

/// Switches to a symbol's section. `usual` is `text`, `rodata`, `data` or `bss`, with a `t` before it for a thread's own.
pub(crate) fn enter_section(listing: &mut Listing, symbol: &Symbol, usual: &str) {
    enter(
        listing,
        &symbol.name,
        symbol.section.as_deref(),
        symbol.comdat.as_ref().map(|comdat| comdat.name.as_str()),
        usual,
    );
}

fn enter(listing: &mut Listing, owner: &str, section: Option<&str>, comdat: Option<&str>, usual: &str) {
    if listing.format == Format::MachO {
        let is_plain = |name: &&str| {
            name.contains(',') && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_,. +".contains(&byte))
        };
        let found = MACH_O_SECTIONS.iter().find(|row| usual.starts_with(row.0)).map_or("__DATA,__data", |row| row.1);
        return listing.section(&[".section\t", section.filter(is_plain).unwrap_or(found)].concat());
    }
    let is_bss = |name: &str| is_within(name, ".bss") || is_within(name, ".tbss");
    let flags = match usual {
        "text" => "ax",
        "rodata" | "gcc_except_table" => "a",
        "tdata" | "tbss" => "awT",
        _ => "aw",
    };
    let name = match (section, comdat) {
        (Some(own), _) => own.to_owned(),
        (None, Some(_)) => format!(".{usual}.{owner}"),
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
    listing.section(&match comdat {
        Some(group) => format!(".section\t{name},\"{flags}G\",@{kind},{},comdat{unique}", spelt(group)),
        None => format!(".section\t{name},\"{flags}\",@{kind}{unique}"),
    });
}
