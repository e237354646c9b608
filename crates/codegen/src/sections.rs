//! The section that a symbol's bytes go in, in the directives of ELF or of Mach-O.

use crate::listing::Listing;
use crate::symbols::{Format, spelt};
use whyasm_ir::{Comdat, Diagnostic, Module, Selection, Symbol, SymbolKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    Code,
    Constant,
    /// Constant once the loader has written addresses into it.
    Relocated,
    Data,
    Zeros,
    ThreadData,
    ThreadZeros,
    Exceptions,
    Constructors,
    Destructors,
}

/// For each content: ELF's section and its flags, Mach-O's section, and the attribute that names another.
const USUAL: [(&str, &str, &str, &str); 10] = [
    (".text", "ax", "__TEXT,__text,regular,pure_instructions", "implicit-section-name"),
    (".rodata", "a", "__TEXT,__const", "rodata-section"),
    (".data.rel.ro", "aw", "__DATA,__const", "relro-section"),
    (".data", "aw", "__DATA,__data", "data-section"),
    (".bss", "aw", "__DATA,__data", "bss-section"),
    (".tdata", "awT", "", ""),
    (".tbss", "awT", "", ""),
    (".gcc_except_table", "a", "__TEXT,__gcc_except_tab", ""),
    (".init_array", "aw", "__DATA,__mod_init_func,mod_init_funcs", ""),
    (".fini_array", "aw", "__DATA,__mod_term_func,mod_term_funcs", ""),
];

/// The ELF sections whose names settle their type.
const TYPES: [(&str, &str); 7] = [
    (".bss", "nobits"),
    (".tbss", "nobits"),
    (".init_array", "init_array"),
    (".fini_array", "fini_array"),
    (".preinit_array", "preinit_array"),
    (".note", "note"),
    (".llvm.offloading", "llvm_offloading"),
];

/// All flags that are printed, in the order of their bits in the number that tells sections of one name apart.
const FLAGS: &str = "awxTeoR";

#[derive(Clone)]
pub(crate) struct Section<'a> {
    content: Content,
    /// Absent for the content's usual one.
    name: Option<String>,
    /// It ends the name of a usual section that the linker must be able to keep or drop by itself.
    owner: &'a str,
    comdat: Option<&'a Comdat>,
    /// It was named for zeros alone, which take no room in the file.
    is_blank: bool,
    is_retained: bool,
    is_excluded: bool,
    /// It is kept only as long as this symbol is.
    follows: Option<String>,
}

/// Whether a section is `family` or one of its parts, such as `.text.hot`.
fn is_within(section: &str, family: &str) -> bool {
    section.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn is_mach_o_name(name: &str) -> bool {
    name.contains(',') && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_,. +".contains(&byte))
}

impl<'a> Section<'a> {
    pub fn usual(content: Content) -> Self {
        Self {
            content,
            name: None,
            owner: "",
            comdat: None,
            is_blank: false,
            is_retained: false,
            is_excluded: false,
            follows: None,
        }
    }

    /// For what belongs to a symbol, and is dropped with it.
    pub fn beside(symbol: &'a Symbol, content: Content) -> Self {
        Self { owner: &symbol.name, comdat: symbol.comdat.as_ref(), ..Self::usual(content) }
    }

    /// For a function that runs before or after `main`, as long as the comdat is kept. Lower priorities come first.
    pub fn for_entry(content: Content, priority: Option<u64>, comdat: Option<&'a Comdat>) -> Self {
        let suffix = priority.map(|priority| format!(".{priority}")).unwrap_or_default();
        Self { name: Some([USUAL[content as usize].0, &suffix].concat()), comdat, ..Self::usual(content) }
    }

    /// A definition's own, if the format can keep it as the IR asks.
    pub fn of(module: &Module, format: Format, symbol: &'a Symbol, content: Content) -> Result<Self, Diagnostic> {
        let (usual, .., attribute) = USUAL[content as usize];
        let named = match &symbol.kind {
            SymbolKind::Function(function) => function.attribute(attribute),
            SymbolKind::Variable { attributes, .. } => attributes.get(attribute),
            _ => None,
        };
        let name = symbol.section.as_deref().or(named).filter(|name| !name.is_empty());
        if let Some(Comdat { selection: Selection::Compared(kind), .. }) = symbol.comdat {
            return Err(Diagnostic::unsupported(format_args!("the comdat kind `{kind}`, which only Windows has,")));
        }
        if let Some(name) =
            name.filter(|name| format == Format::MachO && !is_mach_o_name(name) && !is_within(name, usual))
        {
            let name = name.escape_debug();
            return Err(Diagnostic::unsupported(format_args!("the section `{name}`, which is no name of Mach-O's,")));
        }
        let follows = symbol.attachment("associated").and_then(|node| {
            let constant = module.metadata_constant(*module.metadata_members(node).first()?)?;
            Some(format.symbol_name(module.symbol(module.base_symbol(constant)?)))
        });
        Ok(Self {
            name: name.map(str::to_owned),
            is_blank: content == Content::Zeros && symbol.section.is_none(),
            is_retained: symbol.is_retained,
            is_excluded: symbol.attachment("exclude").is_some(),
            follows,
            ..Self::beside(symbol, content)
        })
    }

    pub fn enter(&self, listing: &mut Listing) {
        let (usual, flags, mach_o, _) = USUAL[self.content as usize];
        if listing.format == Format::MachO {
            let name = self.name.as_deref().filter(|name| is_mach_o_name(name));
            return listing.section(&[".section\t", name.unwrap_or(mach_o)].concat());
        }
        let is_apart = self.comdat.is_some() || self.is_retained || self.follows.is_some();
        let name = match &self.name {
            Some(own) => own.clone(),
            None if is_apart => format!("{usual}.{}", self.owner),
            None if matches!(self.content, Content::Code | Content::Data | Content::Zeros) => {
                return listing.section(usual);
            }
            None => usual.to_owned(),
        };
        let kind = TYPES
            .iter()
            .find(|(family, _)| is_within(&name, family))
            .map_or(if self.is_blank { "nobits" } else { "progbits" }, |found| found.1);
        // The loader's lists are writable, whatever is put in them.
        let flags = if kind.ends_with("_array") { "aw" } else { flags };
        let more =
            [(self.follows.is_some(), "o"), (self.is_retained, "R")].map(|(is_on, flag)| if is_on { flag } else { "" });
        let flags = [if self.is_excluded { "e" } else { flags }, more[0], more[1]].concat();

        // An assembler refuses to change a section's flags, so other flags get a section of their own with the same name.
        let number = |flags: &str| flags.chars().filter_map(|flag| FLAGS.find(flag)).map(|bit| 1 << bit).sum::<u32>();
        let standard = USUAL.iter().find(|row| is_within(&name, row.0) && self.name.is_some());
        let first = *listing.section_flags.entry(name.clone()).or_insert(number(standard.map_or(&flags, |row| row.1)));
        let group = if self.comdat.is_some() { "G" } else { "" };
        let mut directive = format!(".section\t{},\"{flags}{group}\",@{kind}", spelt(&name));
        directive.extend(self.follows.iter().flat_map(|symbol| [",", symbol]));
        if let Some(Comdat { name, selection }) = self.comdat {
            directive.extend([",", &spelt(name), if *selection == Selection::Any { ",comdat" } else { "" }]);
        }
        directive.extend((first != number(&flags)).then(|| format!(",unique,{}", number(&flags))));
        listing.section(&directive);
    }
}
