//! What a module holds beside its functions: variables, aliases, constructors, and what it tells the linker.

use crate::data::{DataPrinter, directive};
use crate::listing::Listing;
use crate::sections::{Content, Section};
use crate::symbols::{Format, local_alias, print_linkage, print_visibility, quoted};
use whyasm_ir::{
    Arrange, Comdat, ConstId, ConstKind, Diagnostic, Linkage, Selection, Symbol, SymbolKind, Type, TypeId,
};

/// That of a constructor which asks for none.
const USUAL_PRIORITY: u64 = 65535;

impl DataPrinter<'_> {
    /// Prints a symbol that is not a function's definition, or on a fault nothing at all.
    pub fn print(&self, listing: &mut Listing, symbol: &Symbol) -> Result<(), Diagnostic> {
        let name = || self.format().symbol_name(symbol);
        let is_foreign = symbol.linkage == Linkage::AvailableExternally || !symbol.is_defined();
        match symbol.kind {
            _ if symbol.linkage == Linkage::ExternWeak => print_linkage(listing, symbol, &name()),
            _ if symbol.section.as_deref() == Some("llvm.metadata") => {}
            _ if is_foreign && symbol.uses > 0 && self.format() == Format::Elf => {
                print_visibility(listing, symbol, &name())
            }
            _ if is_foreign => {}
            SymbolKind::Variable { initializer: Some(value), .. } if symbol.linkage == Linkage::Appending => {
                match symbol.name.as_str() {
                    "llvm.global_ctors" => self.print_entries(listing, Content::Constructors, value)?,
                    "llvm.global_dtors" => self.print_entries(listing, Content::Destructors, value)?,
                    "llvm.used" | "llvm.compiler.used" => {}
                    _ => return Err(Diagnostic::unsupported("`appending` linkage")),
                }
            }
            SymbolKind::Variable { ty, constant, initializer: Some(value), .. } => {
                self.print_variable(listing, symbol, &name(), ty, constant, value)?
            }
            SymbolKind::Alias { ty, target } => self.print_alias(listing, symbol, &name(), ty, target)?,
            _ => {}
        }
        Ok(())
    }

    fn format(&self) -> Format {
        self.habits.format
    }

    /// A list of functions to run before or after `main`. Each may hang on a symbol, and goes where that goes.
    fn print_entries(&self, listing: &mut Listing, content: Content, list: ConstId) -> Result<(), Diagnostic> {
        let (module, mut entries) = (self.module, Vec::new());
        for &entry in module.members(list) {
            let &[priority, function, ref key @ ..] = module.members(entry) else { break };
            if module.constant(function).kind == ConstKind::Zero {
                break;
            }
            let key = key.first().and_then(|&key| module.base_symbol(key)).map(|key| module.symbol(key));
            // The module that defines the key runs its function.
            if key.is_none_or(|key| key.is_defined() && key.linkage != Linkage::AvailableExternally) {
                let priority = module.uniform_integer(priority).unwrap_or(USUAL_PRIORITY).min(USUAL_PRIORITY);
                entries.push((priority, self.expression(function)?, key));
            }
        }
        // Mach-O has one list for all priorities.
        entries.arrange_by_key(|entry| entry.0);
        let bytes = u64::from(self.layout.pointer_bits(0) / 8);
        for (priority, function, key) in entries {
            let own_group = |key: &Symbol| Comdat { name: key.name.clone(), selection: Selection::Any };
            let comdat =
                key.and_then(|key| key.comdat.clone().or((key.linkage == Linkage::Weak).then(|| own_group(key))));
            let priority = Some(priority).filter(|&priority| priority != USUAL_PRIORITY);
            Section::for_entry(content, priority, comdat.as_ref()).enter(listing);
            listing.line(format_args!("\t.p2align\t{}, 0x0", bytes.ilog2()));
            listing.line(format_args!("\t.{}\t{function}", directive(bytes).unwrap_or("quad")));
        }
        Ok(())
    }

    fn print_alias(
        &self,
        listing: &mut Listing,
        symbol: &Symbol,
        name: &str,
        ty: TypeId,
        target: ConstId,
    ) -> Result<(), Diagnostic> {
        let (place, types) = (self.expression(target)?, &self.module.types);
        let is_inside = !matches!(self.module.constant(target).kind, ConstKind::Address(_));
        let is_function = matches!(types[ty], Type::Function { .. });
        print_linkage(listing, symbol, name);
        match self.format() {
            Format::Elf if is_function => listing.join(&["\t.type\t", name, ",@function"]),
            // The linker must not cut the variable in two there.
            Format::MachO if is_inside => listing.join(&["\t.alt_entry\t", name]),
            _ => {}
        }
        let [start, middle] = if self.habits.sets_aliases { ["\t.set\t", ", "] } else { ["", " = "] };
        listing.join(&[start, name, middle, &place]);
        local_alias(self.module, self.habits, symbol).inspect(|alias| listing.join(&[start, alias, middle, &place]));
        // Otherwise it has its target's size, which is how much a program copies of a library's variable.
        if self.format() == Format::Elf && is_inside && types.is_sized(ty) {
            listing.line(format_args!("\t.size\t{name}, {}", self.layout.alloc_size(types, ty)));
        }
        Ok(())
    }

    fn print_variable(
        &self,
        listing: &mut Listing,
        symbol: &Symbol,
        name: &str,
        ty: TypeId,
        is_constant: bool,
        value: ConstId,
    ) -> Result<(), Diagnostic> {
        let types = &self.module.types;
        let size = self.layout.alloc_size(types, ty);
        let align = symbol
            .align
            .unwrap_or_else(|| self.layout.preferred_align_of(types, ty).max(if size > 16 { 16 } else { 1 }));
        let mut lines = Vec::new();
        self.append(value, size.max(1), &mut lines)?;
        let is_zero = lines.iter().all(|line| line.starts_with(".zero") || line.ends_with("\t0"));

        let (is_elf, is_per_thread) = (self.format() == Format::Elf, symbol.thread_local.is_some());
        if is_per_thread && !is_elf {
            return Err(Diagnostic::unsupported("a thread-local variable in Mach-O"));
        }
        let content = match (is_per_thread, is_zero) {
            (true, true) => Content::ThreadZeros,
            (true, false) => Content::ThreadData,
            _ if is_constant && self.holds_address(value) => Content::Relocated,
            _ if is_constant => Content::Constant,
            (_, true) => Content::Zeros,
            _ => Content::Data,
        };
        let section = Section::of(self.module, self.format(), symbol, content)?;

        listing.line(format_args!(""));
        if is_elf {
            listing.line(format_args!("\t.type\t{name},@object"));
        }
        if symbol.linkage == Linkage::Common && !is_per_thread {
            print_visibility(listing, symbol, name);
            let align = if is_elf { align } else { align.ilog2().into() };
            listing.line(format_args!("\t.comm\t{name},{},{align}", size.max(1)));
            return Ok(());
        }
        section.enter(listing);
        print_linkage(listing, symbol, name);
        if align > 1 {
            listing.line(format_args!("\t.p2align\t{}, 0x0", align.ilog2()));
        }
        listing.line(format_args!("{name}:"));
        local_alias(self.module, self.habits, symbol).inspect(|alias| listing.join(&[alias, ":"]));
        lines.iter().for_each(|line| listing.line(format_args!("\t{line}")));
        if is_elf {
            listing.line(format_args!("\t.size\t{name}, {size}"));
        }
        Ok(())
    }

    fn holds_address(&self, id: ConstId) -> bool {
        match &self.module.constant(id).kind {
            ConstKind::Aggregate(items) => items.iter().any(|&item| self.holds_address(item)),
            &ConstKind::Splat(lane) => self.holds_address(lane),
            kind => matches!(kind, ConstKind::Address(_) | ConstKind::Expression(_)) && self.number(id).is_none(),
        }
    }

    /// The options and the libraries that the module asks the linker for.
    pub fn print_requests(&self, listing: &mut Listing) {
        const LISTS: [(&str, &str); 2] = [
            ("llvm.linker.options", ".section\t\".linker-options\",\"e\",@llvm_linker_options"),
            ("llvm.dependent-libraries", ".section\t.deplibs,\"MS\",@llvm_dependent_libraries,1"),
        ];
        let module = self.module;
        for (name, section) in LISTS {
            for node in module.named_metadata(name) {
                let texts = module.metadata_members(node).iter().filter_map(|&member| module.metadata_text(member));
                let start = if self.format() == Format::MachO && name == LISTS[1].0 { "-l" } else { "" };
                let words: Vec<_> = texts.map(|text| quoted([start, text].concat().as_bytes())).collect();
                match self.format() {
                    _ if words.is_empty() => {}
                    Format::Elf => {
                        listing.section(section);
                        listing.join(&["\t.asciz\t", &words.join(", ")]);
                    }
                    Format::MachO => listing.join(&["\t.linker_option ", &words.join(", ")]),
                }
            }
        }
    }
}
