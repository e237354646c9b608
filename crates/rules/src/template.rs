//! A rule's texts, in which `{EXPRESSION}` stands for its value.

use crate::evaluate::evaluate;
use crate::expression::Expr;
use crate::lexer::{RuleError, Token, TokenKind};
use crate::matcher::spell;
use crate::parser::Reader;
use crate::{Bindings, Host, Kind, NodeId};
use std::fmt::Write;

#[derive(Clone, Debug, Default)]
pub(crate) struct Template {
    /// Pieces of text, each followed by a value.
    pieces: Vec<(String, Slot)>,
    end: String,
}

#[derive(Clone, Debug)]
struct Slot {
    kind: Kind,
    expr: Expr,
    /// It is written `{#k}`.
    is_hexadecimal: bool,
}

impl Template {
    /// A guard's reason, with the names that its values have now.
    pub fn spell(&self, host: &mut impl Host, bindings: &Bindings) -> String {
        self.fill(host, bindings, |slot, host, text| text.push_str(&spell(slot.kind, &slot.expr, host, bindings)))
    }

    /// A text about code that is still being made. Its values are [mentions](crate::mention).
    pub fn mention(&self, host: &mut impl Host, bindings: &Bindings) -> String {
        self.fill(host, bindings, |slot, host, text| {
            let value = evaluate(&slot.expr, host, bindings);
            _ = match slot.kind {
                Kind::Node => write!(text, "{}", NodeId(value as u32)),
                Kind::Int => write!(text, "{value}"),
                kind => text.write_str(host.vocabulary().spell(kind, value).rsplit('.').next().unwrap_or_default()),
            };
        })
    }

    fn fill<H: Host>(&self, host: &mut H, bindings: &Bindings, write: impl Fn(&Slot, &mut H, &mut String)) -> String {
        let mut text = String::with_capacity(96);
        for (before, slot) in &self.pieces {
            text += before;
            if slot.is_hexadecimal {
                _ = write!(text, "{:#x}", evaluate(&slot.expr, host, bindings));
            } else {
                write(slot, host, &mut text);
            }
        }
        text + &self.end
    }
}

impl<'a> Reader<'a, '_> {
    pub fn template(&self, quoted: Token<'a>) -> Result<Template, RuleError> {
        let text = self.with_cells(quoted.text);
        let (mut pieces, mut rest) = (Vec::new(), text.as_str());
        while let Some((before, inside)) = rest.split_once('{') {
            let (value, after) =
                inside.split_once('}').ok_or_else(|| quoted.error("a `{` in this reason is not closed"))?;
            let number = value.strip_prefix('#');
            let (kind, expr) = (self.interpolation(number.unwrap_or(value), number.map(|_| Kind::Int)))
                .map_err(|error| quoted.error(error.message))?;
            pieces.push((before.to_owned(), Slot { kind, expr, is_hexadecimal: number.is_some() }));
            rest = after;
        }
        Ok(Template { pieces, end: rest.to_owned() })
    }

    /// The text after `word`, if both come next. The word is free to be a name anywhere else.
    pub fn text_after(&mut self, word: &str) -> Result<Option<Template>, RuleError> {
        if !self.cursor.peek().is(word) || self.cursor.ahead(1).kind != TokenKind::Text {
            return Ok(None);
        }
        self.cursor.take();
        let quoted = self.cursor.take();
        let template = self.template(quoted)?;
        // It is worked out only to explain, so a value that it built would make the code depend on that.
        if template.pieces.iter().any(|(_, slot)| self.builds(&slot.expr)) {
            return Err(quoted.error("this text would build a value; name the value with `let`, and use the name"));
        }
        Ok(Some(template))
    }

    fn builds(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Literal(_) | Expr::Name(_) | Expr::ValueOf(_) => false,
            Expr::TypeOf(inner) | Expr::Not(inner) => self.builds(inner),
            Expr::Binary(_, pair) => pair.iter().any(|side| self.builds(side)),
            Expr::Call(function, arguments) => {
                self.vocabulary.function(*function).result == Kind::Node
                    || arguments.iter().any(|argument| self.builds(argument))
            }
            Expr::Constant(..) | Expr::Reinterpret(..) | Expr::Build { .. } | Expr::Part(..) => true,
        }
    }
}
