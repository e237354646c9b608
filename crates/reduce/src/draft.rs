//! A text, with its tokens, its top-level items and the module that it stands for.

use crate::edit::{self, Change};
use std::ops::Range;
use whyasm_ir::{Body, Lexer, Module, Span, Token, TokenKind, Value};

/// Indices into a draft's tokens.
pub type Tokens = Range<usize>;

pub struct Draft {
    pub text: String,
    pub tokens: Vec<Token>,
    pub items: Vec<Tokens>,
    pub module: Module,
    pub errors: usize,
}

pub fn tokens_of(text: &str) -> Vec<Token> {
    let mut lexer = Lexer::new(text, Span { start: 0, end: text.len() as u32 });
    std::iter::repeat_with(|| lexer.next_token()).take_while(|token| token.kind != TokenKind::End).collect()
}

/// How many brackets a token opens.
pub fn nesting(kind: TokenKind) -> isize {
    match kind {
        TokenKind::Punctuation(b'(' | b'[' | b'{' | b'<') => 1,
        TokenKind::Punctuation(b')' | b']' | b'}' | b'>') => -1,
        _ => 0,
    }
}

impl Draft {
    pub fn new(text: String) -> Self {
        let (module, diagnostics) = whyasm_ir::parse(&text);
        let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
        let mut draft = Self { tokens: tokens_of(&text), text, items: Vec::new(), module, errors };
        let all = 0..draft.tokens.len();
        let starts: Vec<_> =
            draft.outermost(all.clone()).filter(|&at| draft.starts_item(at)).chain([all.end]).collect();
        draft.items = starts.windows(2).map(|pair| pair[0]..pair[1]).collect();
        // LLVM refuses a group with nothing in it.
        let is_empty_group =
            |item: &&Tokens| draft.word(item.start) == "attributes" && draft.word(item.start + 4) == "}";
        draft.errors += draft.items.iter().filter(is_empty_group).count();
        draft
    }

    pub fn edited(&self, changes: &[Change]) -> Self {
        Self::new(edit::applied(self, changes))
    }

    fn starts_item(&self, at: usize) -> bool {
        use TokenKind::{Comdat, Global, Local, Metadata};
        match self.word(at) {
            "define" | "declare" | "attributes" | "source_filename" | "module" | "uselistorder" => true,
            "target" => self.word(at + 1) != "(",
            _ => matches!(self.kind(at), Comdat | Global | Local | Metadata) && self.word(at + 1) == "=",
        }
    }

    /// Empty past the end.
    pub fn word(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| token.span.text(&self.text))
    }

    pub fn kind(&self, at: usize) -> TokenKind {
        self.tokens.get(at).map_or(TokenKind::End, |token| token.kind)
    }

    pub fn words(&self, tokens: Tokens) -> &str {
        &self.text[self.bytes(&tokens)]
    }

    pub fn bytes(&self, tokens: &Tokens) -> Range<usize> {
        let start = self.tokens.get(tokens.start).map_or(self.text.len(), |token| token.span.start as usize);
        let last = tokens.clone().last().and_then(|last| self.tokens.get(last));
        start..last.map_or(start, |token| token.span.end as usize)
    }

    /// Those that a span touches.
    pub fn within(&self, span: Span) -> Tokens {
        let start = self.tokens.partition_point(|token| token.span.end <= span.start);
        start..self.tokens.partition_point(|token| token.span.start < span.end)
    }

    /// The token after this one, or after all that it opens.
    pub fn after(&self, at: usize) -> usize {
        let mut depth = 0;
        let closes = |&next: &usize| {
            depth += nesting(self.kind(next));
            depth <= 0
        };
        (at..self.tokens.len()).find(closes).map_or(self.tokens.len().max(at + 1), |last| last + 1)
    }

    /// The token after a word and its parentheses, if it has any.
    pub fn after_arguments(&self, at: usize) -> usize {
        if self.word(at + 1) == "(" { self.after(at + 1) } else { at + 1 }
    }

    /// The token after `!kind !node`, if that stands here.
    pub fn after_attachment(&self, at: usize) -> Option<usize> {
        let is_attachment = [at, at + 1].iter().all(|&at| self.kind(at) == TokenKind::Metadata);
        is_attachment.then(|| if self.word(at + 1) == "!" { self.after(at + 2) } else { self.after_arguments(at + 1) })
    }

    /// The tokens that no bracket among these encloses, less the closing ones.
    pub fn outermost(&self, tokens: Tokens) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(tokens.start), |&at| Some(self.after(at))).take_while(move |&at| at < tokens.end)
    }

    /// The token that names what an item defines.
    pub fn name_of(&self, item: &Tokens) -> Option<usize> {
        match self.word(item.start) {
            "define" | "declare" => item.clone().find(|&at| self.kind(at) == TokenKind::Global),
            "attributes" => Some(item.start + 1),
            _ => (self.kind(item.start) != TokenKind::Word).then_some(item.start),
        }
    }

    pub fn bodies(&self) -> impl Iterator<Item = &Body> {
        self.module.symbols.iter().filter_map(|symbol| symbol.function()?.body.as_ref())
    }

    pub fn instructions(&self) -> usize {
        self.bodies().map(|body| body.insts.len()).sum()
    }

    /// Each step lowers it, so the search ends. A constant is lighter than a parameter, and that than a result.
    pub fn weight(&self) -> [usize; 4] {
        let mut operands = 0;
        for inst in self.bodies().flat_map(|body| &body.insts) {
            inst.kind.for_each_operand(|operand| {
                operands += match operand {
                    Value::Const(_) => 0,
                    Value::Param(_) => 1,
                    Value::Inst(_) => 2,
                }
            });
        }
        [self.instructions(), self.tokens.len(), operands, self.text.len()]
    }
}
