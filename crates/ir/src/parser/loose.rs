//! Works out the function that would stand around instructions that have none.

use super::locals::Local;
use super::{Parser, outline};
use crate::fault::Fallible;
use crate::lexer::{Key, Token, TokenKind};
use crate::{Arrange, BlockId, Inst, InstId, Name, Span, Type, TypeId, Value, verify};
use rustc_hash::FxHashSet;

/// Each name that is not defined is compared with this many that are not used.
const MAX_COMPARED: usize = 16;

/// Types and values are spelt as in IR.
#[derive(Debug, Default)]
pub struct Surroundings {
    /// The type and the name of each value that is used and not defined.
    pub parameters: Vec<(String, String)>,
    pub result: String,
    /// The operand of the `ret` that must follow, if one must: `void`, or `i32 %x`.
    pub returned: Option<String>,
    /// The values that nothing would read.
    pub unused: Vec<String>,
    pub starts_with_label: bool,
}

/// For each of these parts of a text. Reading stops at a fault, which `parse` will then find in the same place.
pub fn surroundings(text: &str, parts: &[Span]) -> Vec<Surroundings> {
    let mut parser = Parser::new(text);
    parser.define_named_types(&outline::outline(text));
    parts.iter().map(|&part| parser.surroundings(part)).collect()
}

#[derive(Default)]
struct Loose {
    insts: Vec<Inst>,
    /// What its own `ret` returns.
    result: Option<TypeId>,
}

/// Names that differ only in the numbers at their ends are usually meant to.
fn is_slip_for(written: &str, meant: &str) -> bool {
    let stem = |name| str::trim_end_matches(name, |c: char| c.is_ascii_digit());
    (4..40).contains(&meant.len())
        && written.len() < 40
        && stem(written) != stem(meant)
        && strsim::osa_distance(written, meant) == 1
}

impl Parser<'_> {
    fn surroundings(&mut self, part: Span) -> Surroundings {
        self.seek(part);
        let starts_with_label = self.token.kind == TokenKind::Label;
        let mut loose = self.loose(part, 0);
        // Values without a name are numbered after the parameters.
        if let Some(last) = self.undefined_values().iter().filter_map(|&(name, _)| self.number_of(name)).max() {
            loose = self.loose(part, u64::from(last) + 1);
        }
        let Loose { insts, result } = loose;
        let spelt = |inst: &Inst| verify::display_name(inst.name, self.text).trim_matches('`').to_owned();
        let is_ended = insts.last().is_some_and(|last| last.kind.is_terminator());
        let last = insts.iter().rposition(|inst| inst.name != Name::None).filter(|_| !is_ended && result.is_none());

        let mut is_used = vec![false; insts.len()];
        let mut mark = |value| {
            if let Value::Inst(id) = value
                && let Some(is_used) = is_used.get_mut(id.0 as usize)
            {
                *is_used = true;
            }
        };
        insts.iter().for_each(|inst| inst.kind.for_each_operand(&mut mark));
        self.early_values().chain(last.map(|last| Value::Inst(InstId(last as u32)))).for_each(mark);
        let unused = insts.iter().zip(is_used).filter(|(inst, is_used)| !is_used && inst.name != Name::None);
        let unused: Vec<_> = unused.map(|(inst, _)| spelt(inst)).collect();

        let (mut undefined, mut seen) = (self.undefined_values(), FxHashSet::default());
        let is_slip = |name| unused.iter().take(MAX_COMPARED).any(|meant| is_slip_for(self.text_of(name), meant));
        undefined.retain(|&(name, _)| seen.insert(self.key(name)) && !is_slip(name));
        undefined.arrange_by_key(|&(name, _)| self.number_of(name));
        let types = &self.module.types;
        let parameter = |&(name, ty): &(Token, TypeId)| (types.display(ty), self.text_of(name).to_owned());
        let result = result.or(last.map(|last| insts[last].ty)).map_or("void".to_owned(), |ty| types.display(ty));
        let returned = last.map_or("void".to_owned(), |last| format!("{result} {}", spelt(&insts[last])));
        let (parameters, returned) = (undefined.iter().map(parameter).collect(), (!is_ended).then_some(returned));
        Surroundings { parameters, result, returned, unused, starts_with_label }
    }

    fn number_of(&self, name: Token) -> Option<u32> {
        if let Key::Number(number) = self.key(name) { Some(number) } else { None }
    }

    fn loose(&mut self, part: Span, first_number: u64) -> Loose {
        let mut loose = Loose::default();
        self.seek(part);
        self.locals.restart(first_number, 0);
        while self.token.kind != TokenKind::End && self.loose_instruction(&mut loose).is_ok() {}
        loose
    }

    fn loose_instruction(&mut self, loose: &mut Loose) -> Fallible<()> {
        let label = self.eat_token(TokenKind::Label);
        if label.is_some() || loose.insts.last().is_some_and(|last| last.kind.is_terminator()) {
            self.define_local(label, Local::Block(BlockId(0)))?;
        }
        self.skip_debug_records()?;
        if self.at_word("ret") && loose.result.is_none() {
            let rest = Span { start: self.advance().span.start, end: self.lexer.end() as u32 };
            loose.result = Some(self.ty()?);
            self.seek(rest);
        }
        let result = loose.result.unwrap_or_else(|| self.intern(Type::Void));
        let inst = self.named_instruction(InstId(loose.insts.len() as u32), result)?;
        loose.insts.extend(inst);
        Ok(())
    }
}
