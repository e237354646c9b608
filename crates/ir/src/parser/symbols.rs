//! Reads functions, variables and aliases: first every head, then what may refer to any of them.

use super::Parser;
use super::attributes::{Lists, joined};
use super::keywords::{self, LINKAGES, THREAD_MODELS, VISIBILITIES};
use super::outline::{Item, ItemKind};
use super::repeats::Owners;
use crate::fault::{Fallible, Fault};
use crate::lexer::{Token, TokenKind};
use crate::verify::typing;
use crate::{
    Attributes, Comdat, ConstId, Function, Linkage, MentionKind, Selection, Signature, Span, Symbol, SymbolId,
    SymbolKind, ThreadModel, TypeId, Visibility,
};
use smallvec::SmallVec;

type ParamNames = SmallVec<[Option<Token>; 4]>;

/// The part of a symbol's item that waits for the second pass.
enum Rest {
    Function { param_names: ParamNames },
    Variable { ty: TypeId, constant: bool, has_initializer: bool },
    Alias { ty: TypeId },
    IndirectFunction,
}

pub fn external_symbol(name: String, span: Span) -> Symbol {
    Symbol {
        name,
        span,
        linkage: Linkage::External,
        visibility: Visibility::Default,
        dso_local: false,
        unnamed_addr: false,
        thread_local: None,
        address_space: 0,
        align: None,
        section: None,
        comdat: None,
        code_model: None,
        attachments: Vec::new(),
        is_retained: false,
        uses: 0,
        calls: 0,
        kind: SymbolKind::Unknown,
    }
}

impl Parser<'_> {
    pub(super) fn define_symbols(&mut self, items: &[Item]) {
        let is_symbol =
            |item: &&Item| matches!(item.kind, ItemKind::Global | ItemKind::Declaration | ItemKind::Definition);
        let count = items.iter().filter(|item| is_symbol(item) && item.name.is_some()).count();
        let (mut pending, mut owners) = (Vec::with_capacity(count), Owners::default());
        self.module.symbols.reserve(count);
        self.symbol_ids.reserve(count);
        for item in items.iter().filter(is_symbol) {
            let Some(Some(id)) = self.read_item(item, item.span.start, |parser| parser.register(item, &mut owners))
            else {
                continue;
            };
            self.symbol = id;
            pending.extend(self.read_item(item, item.span.start, |parser| {
                let rest =
                    if item.kind == ItemKind::Global { parser.global_head(id)? } else { parser.function_head(id)? };
                Ok((item, id, rest, parser.previous_end))
            }));
        }
        if owners.has_versions() {
            self.name_versions(&owners);
        }
        for (item, id, rest, offset) in pending.into_iter().filter(|(item, id, ..)| owners.is_current(*id, item)) {
            if owners.has_versions() {
                // From here on the name means this version.
                self.symbol_ids.extend(item.name.map(|name| (self.key(name), id)));
            }
            self.symbol = id;
            let complete = self.read_item(item, offset, |parser| match rest {
                Rest::Function { param_names } => parser.function_rest(id, item.kind, &param_names),
                Rest::Variable { ty, constant, has_initializer } => {
                    parser.variable_rest(id, ty, constant, has_initializer)
                }
                Rest::Alias { ty } => parser.alias_rest(id, Some(ty)),
                Rest::IndirectFunction => {
                    parser.module.indirect_functions.push(parser.module.symbol(id).span);
                    parser.alias_rest(id, None)
                }
            });
            match complete {
                Some(()) => self.end_item(),
                None if item.kind == ItemKind::Global => self.symbol_mut(id).kind = SymbolKind::Unknown,
                None => {}
            }
        }
    }

    pub(super) fn symbol_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.module.symbols[id.0 as usize]
    }

    /// The words that open a symbol. Returns the linkage if one is written.
    fn qualifiers(&mut self, id: SymbolId) -> Fallible<Option<Linkage>> {
        let linkage = self.eat_listed(LINKAGES);
        self.symbol_mut(id).linkage = linkage.unwrap_or_default();
        loop {
            match self.word() {
                "dso_local" => self.symbol_mut(id).dso_local = true,
                "unnamed_addr" => self.symbol_mut(id).unnamed_addr = true,
                "thread_local" => {
                    self.symbol_mut(id).thread_local = Some(self.thread_model()?);
                    continue;
                }
                "dso_preemptable" | "dllimport" | "dllexport" | "local_unnamed_addr" | "externally_initialized" => {}
                "addrspace" => {
                    self.symbol_mut(id).address_space = self.address_space()?;
                    continue;
                }
                word => match keywords::look_up(VISIBILITIES, word) {
                    Some(visibility) => self.symbol_mut(id).visibility = visibility,
                    None => break,
                },
            }
            self.advance();
            self.skip_arguments()?;
        }
        // No other module can take over a symbol that it cannot see.
        let symbol = self.symbol_mut(id);
        symbol.dso_local |= matches!(symbol.linkage, Linkage::Private | Linkage::Internal)
            || symbol.visibility != Visibility::Default && symbol.linkage != Linkage::ExternWeak;
        Ok(linkage)
    }

    fn thread_model(&mut self) -> Fallible<ThreadModel> {
        self.advance();
        if !self.eat(b'(') {
            return Ok(ThreadModel::GeneralDynamic);
        }
        let model = self.eat_listed(THREAD_MODELS);
        let model = model
            .ok_or_else(|| self.expected_one_of("a model such as `initialexec`", keywords::words(THREAD_MODELS)))?;
        self.expect(b')')?;
        Ok(model)
    }

    /// Reads one of the properties that close both functions and variables, if one stands here.
    fn placement(&mut self, id: SymbolId) -> Fallible<bool> {
        if self.token.kind == TokenKind::Metadata {
            self.symbol_attachments()?;
        } else if self.at_word("align") {
            self.symbol_mut(id).align = Some(self.alignment()?);
        } else if self.eat_word("section") {
            self.symbol_mut(id).section = Some(self.string()?);
        } else if self.at_word("partition") {
            self.mention(MentionKind::Property);
            self.advance();
            self.string()?;
        } else if self.eat_word("code_model") {
            self.symbol_mut(id).code_model = Some(self.string()?);
        } else if self.eat_word("comdat") {
            let name = self.comdat_name(id)?;
            let selection = self.selections.get(&name).copied().unwrap_or(Selection::Any);
            self.symbol_mut(id).comdat = Some(Comdat { name, selection });
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn comdat_name(&mut self, id: SymbolId) -> Fallible<String> {
        if !self.eat(b'(') {
            return Ok(self.module.symbol(id).name.clone());
        }
        let name = self.expect_token(TokenKind::Comdat, "the name of a comdat")?;
        self.expect(b')')?;
        Ok(self.key(name).to_name())
    }

    /// From `define` or `declare` to the address space, which stands just after the parameters.
    fn function_head(&mut self, id: SymbolId) -> Fallible<Rest> {
        self.advance();
        self.symbol_attachments()?;
        self.qualifiers(id)?;
        let convention = self.convention()?;
        let (result, _) = self.result()?;
        self.expect_token(TokenKind::Global, "the name of the function")?;
        self.expect(b'(')?;
        let mut param_names = ParamNames::new();
        let (params, variadic) = self.parameter_list(|parser| {
            let mut param = parser.parameter()?;
            param_names.push(parser.eat_token(TokenKind::Local));
            param.span = parser.span_from(param.span.start);
            Ok(param)
        })?;
        let signature = Signature { convention, result, params, variadic };
        self.symbol_mut(id).kind =
            SymbolKind::Function(Function { signature, attributes: Attributes::default(), body: None });
        self.symbol_mut(id).unnamed_addr = self.eat_word("unnamed_addr");
        self.eat_word("local_unnamed_addr");
        self.symbol_mut(id).address_space = self.address_space()?;
        Ok(Rest::Function { param_names })
    }

    fn function_rest(&mut self, id: SymbolId, kind: ItemKind, param_names: &[Option<Token>]) -> Fallible<()> {
        let is_definition = kind == ItemKind::Definition;
        let mut personality = None;
        let attributes = self.function_properties(id, is_definition, &mut personality)?;
        let symbol = self.symbol_mut(id);
        let group_alignment = attributes.get("align").and_then(|bytes| bytes.parse().ok());
        symbol.align = symbol.align.or(group_alignment.filter(|bytes: &u64| bytes.is_power_of_two()));
        let SymbolKind::Function(function) = &mut symbol.kind else { return Ok(()) };
        function.attributes = attributes;
        if !is_definition {
            return Ok(());
        }
        if symbol.name.starts_with("llvm.") {
            return Err(Fault::invalid("a name that starts with `llvm.` is an intrinsic's, and cannot be defined"));
        }
        if matches!(symbol.linkage, Linkage::Common | Linkage::Appending | Linkage::ExternWeak) {
            return Err(Fault::invalid("a function with a body cannot be `common`, `appending` or `extern_weak`"));
        }
        let signature = function.signature.clone();
        let body = self.body(&signature, param_names, personality)?;
        if let SymbolKind::Function(function) = &mut self.symbol_mut(id).kind {
            function.body = Some(body);
        }
        Ok(())
    }

    /// What stands between the parameters and the body. Returns the attributes.
    fn function_properties(
        &mut self,
        id: SymbolId,
        is_definition: bool,
        personality: &mut Option<ConstId>,
    ) -> Fallible<Attributes> {
        let mut lists = Lists::new();
        loop {
            match self.word() {
                word @ ("gc" | "prefix" | "prologue") if is_definition => {
                    let construct = if word == "gc" { "garbage collection" } else { "data before a function's code" };
                    return Err(Fault::unsupported(&format!("`{word}` ({construct})")).at(self.token.span));
                }
                "gc" => self.skip_tokens(2),
                word @ ("personality" | "prefix" | "prologue") => {
                    self.advance();
                    let constant = self.typed_constant()?;
                    *personality = personality.or((word == "personality").then_some(constant));
                }
                _ if self.placement(id)? => {}
                word if self.at_function_attribute()
                    || is_definition && !word.is_empty() && keywords::opcode(word).is_none() =>
                {
                    lists.push(self.function_attribute()?);
                }
                _ => return Ok(joined(lists)),
            }
        }
    }

    /// From the name to the type.
    fn global_head(&mut self, id: SymbolId) -> Fallible<Rest> {
        const KINDS: [&str; 4] = ["global", "constant", "alias", "ifunc"];
        self.skip_tokens(2);
        let linkage = self.qualifiers(id)?;
        let word = self.word();
        if !KINDS.contains(&word) {
            let candidates = KINDS.into_iter().chain(keywords::words(LINKAGES));
            return Err(self.expected_one_of("`global`, `constant` or `alias`", candidates));
        }
        self.advance();
        let ty = self.ty()?;
        Ok(match word {
            "alias" => Rest::Alias { ty },
            "ifunc" => Rest::IndirectFunction,
            _ => {
                let constant = word == "constant";
                self.symbol_mut(id).kind =
                    SymbolKind::Variable { ty, constant, initializer: None, attributes: Attributes::default() };
                let has_initializer = !matches!(linkage, Some(Linkage::External | Linkage::ExternWeak));
                Rest::Variable { ty, constant, has_initializer }
            }
        })
    }

    fn variable_rest(&mut self, id: SymbolId, ty: TypeId, constant: bool, has_initializer: bool) -> Fallible<()> {
        let mut initializer = None;
        if has_initializer {
            typing::require_sized(&self.module.types, ty)?;
            initializer = Some(self.constant(ty)?);
        }
        let attributes = self.global_properties(id)?;
        self.symbol_mut(id).kind = SymbolKind::Variable { ty, constant, initializer, attributes };
        Ok(())
    }

    /// An `ifunc` is read likewise, and has no `ty`.
    fn alias_rest(&mut self, id: SymbolId, ty: Option<TypeId>) -> Fallible<()> {
        self.expect(b',')?;
        let is_expression = keywords::opcode(self.word()).is_some();
        let target = if is_expression { self.constant_expression()? } else { self.typed_constant()? };
        let address_space = typing::require_pointer(&self.module.types, "the target", self.module.constant(target).ty)?;
        let symbol = self.symbol_mut(id);
        symbol.address_space = address_space;
        if let Some(ty) = ty {
            symbol.kind = SymbolKind::Alias { ty, target };
        }
        self.global_properties(id).map(drop)
    }

    fn global_properties(&mut self, id: SymbolId) -> Fallible<Attributes> {
        while self.eat(b',') {
            if !self.placement(id)? {
                self.mention(MentionKind::Property);
                self.expect_token(TokenKind::Word, "a property such as `align` or `section`")?;
                self.skip_arguments()?;
            }
        }
        self.attributes_while(|parser| matches!(parser.token.kind, TokenKind::AttributeGroup | TokenKind::String))
    }
}
