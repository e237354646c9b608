//! Where the parts of a function stand among the tokens.

use crate::draft::{Draft, Tokens};
use crate::edit::{Change, Edit, replace};
use std::collections::HashMap;
use whyasm_ir::{Body, Function, InstId, InstKind, Name, TokenKind, Type, TypeId, Value};

pub struct Routine<'d> {
    pub draft: &'d Draft,
    pub function: &'d Function,
    pub body: &'d Body,
    /// Nothing names it, so its signature may change.
    pub is_free: bool,
    /// The tokens of its name and of its opening brace.
    name: usize,
    brace: usize,
    /// The tokens of the body that hold each local name.
    mentions: HashMap<&'d str, Vec<usize>>,
}

/// The functions that have a valid body, in source order.
pub fn routines(draft: &Draft) -> Vec<Routine<'_>> {
    let mut counts = HashMap::<&str, usize>::new();
    for at in (0..draft.tokens.len()).filter(|&at| draft.kind(at) == TokenKind::Global) {
        *counts.entry(draft.word(at)).or_default() += 1;
    }
    let found = draft.module.symbols.iter().filter_map(|symbol| {
        let (function, name) = (symbol.function()?, draft.within(symbol.span).start);
        let body = function.body.as_ref()?;
        let item = draft.items.get(draft.items.partition_point(|item| item.end <= name))?;
        let brace = draft.outermost(name..item.end).last()?;
        let mut mentions = HashMap::<_, Vec<_>>::new();
        for at in (brace..item.end).filter(|&at| draft.kind(at) == TokenKind::Local) {
            mentions.entry(draft.word(at)).or_default().push(at);
        }
        let is_free = counts.get(draft.word(name)) == Some(&1);
        Some(Routine { draft, function, body, is_free, name, brace, mentions })
    });
    let mut found: Vec<_> = found.collect();
    found.sort_by_key(|routine| routine.name);
    found
}

impl<'d> Routine<'d> {
    pub fn param(&self, index: usize) -> Tokens {
        self.draft.within(self.function.signature.params[index].span)
    }

    /// From the result's attributes up to the function's name.
    pub fn result(&self) -> Tokens {
        self.draft.within(self.function.signature.result.span).start..self.name
    }

    /// With its metadata.
    pub fn inst(&self, index: usize) -> Tokens {
        let mut tokens = self.draft.within(self.body.insts[index].span);
        while let (",", Some(end)) = (self.draft.word(tokens.end), self.draft.after_attachment(tokens.end + 1)) {
            tokens.end = end;
        }
        tokens
    }

    pub fn terminator(&self, block: usize) -> usize {
        self.body.blocks[block].insts.end as usize - 1
    }

    /// With its label.
    pub fn block(&self, index: usize) -> Tokens {
        let end = |block| self.inst(self.terminator(block)).end;
        index.checked_sub(1).map_or(self.brace + 1, end)..end(index)
    }

    /// One for each edge.
    pub fn successors(&self, block: usize) -> Vec<usize> {
        let mut all = Vec::new();
        self.body.insts[self.terminator(block)].kind.for_each_successor(|next| all.push(next.0 as usize));
        all
    }

    /// The bracketed entries of a phi, or nothing for any other instruction.
    pub fn entries(&self, index: usize) -> Vec<Tokens> {
        let InstKind::Phi(entries) = &self.body.insts[index].kind else { return Vec::new() };
        let starts = self.draft.outermost(self.inst(index)).filter(|&at| self.draft.word(at) == "[");
        let groups: Vec<_> = starts.map(|at| at..self.draft.after(at)).collect();
        // The type may be in brackets too.
        groups[groups.len().saturating_sub(entries.len())..].to_vec()
    }

    fn spelt(&self, name: Name) -> Option<String> {
        match name {
            Name::Number(number) => Some(format!("%{number}")),
            Name::Written(span) => Some(format!("%{}", span.text(&self.draft.text))),
            Name::None => None,
        }
    }

    /// Absent for a constant, and for an instruction without a result.
    pub fn name(&self, value: Value) -> Option<String> {
        match value {
            Value::Param(index) => self.spelt(self.body.param_names[index as usize]),
            Value::Inst(id) => self.spelt(self.body.insts[id.0 as usize].name),
            Value::Const(_) => None,
        }
    }

    pub fn label(&self, block: usize) -> String {
        self.spelt(self.body.blocks[block].name).unwrap_or_default()
    }

    pub fn type_of(&self, value: Value) -> TypeId {
        self.function.type_of(&self.draft.module, self.body, value)
    }

    pub fn type_name(&self, value: Value) -> String {
        self.draft.module.types.display(self.type_of(value))
    }

    /// The zero of a type, and its one if it is a number.
    pub fn constants(&self, ty: TypeId) -> &'static [&'static str] {
        match self.draft.module.types[ty] {
            Type::Int(1) => &["false", "true"],
            Type::Int(_) => &["0", "1"],
            Type::Float(_) => &["0.0", "1.0"],
            Type::Ptr { .. } => &["null"],
            _ => &["zeroinitializer"],
        }
    }

    pub fn params(&self) -> impl Iterator<Item = Value> + use<> {
        (0..self.body.param_names.len() as u32).map(Value::Param)
    }

    /// The instructions other than terminators, by index and as values.
    pub fn results(&self) -> impl DoubleEndedIterator<Item = (usize, Value)> + use<'d> {
        let insts = self.body.insts.iter().enumerate().filter(|(_, inst)| !inst.kind.is_terminator());
        insts.map(|(index, _)| (index, Value::Inst(InstId(index as u32))))
    }

    /// The tokens that use a local name.
    pub fn mentions(&self, name: &str) -> Vec<usize> {
        self.mentions.get(name).into_iter().flatten().copied().filter(|&at| self.draft.word(at + 1) != "=").collect()
    }

    pub fn uses(&self, value: Value) -> Vec<usize> {
        self.name(value).map(|name| self.mentions(&name)).unwrap_or_default()
    }

    pub fn replace_uses(&self, value: Value, with: &str) -> Edit {
        self.uses(value).into_iter().map(|at| replace(at..at + 1, with)).collect()
    }

    /// Makes a last parameter of the same name and type.
    pub fn add_param(&self, value: Value) -> Change {
        let at = self.draft.after(self.name + 1) - 1 - usize::from(self.function.signature.variadic);
        replace(at..at, format!(", {} {}, ", self.type_name(value), self.name(value).unwrap_or_default()))
    }
}
