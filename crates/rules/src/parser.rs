//! Reads a rule file: its groups, each rule's heading and table, and its clauses.

use crate::expression::{Expr, ROOT};
use crate::lexer::{Cursor, RuleError, Token, TokenKind, tokens};
use crate::matcher::MAX_NAMES;
use crate::pattern::Shape;
use crate::rule::{Guard, Step};
use crate::sieve::Sieve;
use crate::template::Template;
use crate::{Group, Kind, Op, Rule, RuleId, Stage, Variant, Vocabulary};

const MAX_NESTING: u32 = 100;
const KEYWORDS: [&str; 12] =
    ["rule", "group", "for", "in", "match", "where", "when", "else", "let", "gives", "not", "T"];

/// A rule with its variants, whose `rule` is not set yet.
pub(crate) type Parsed = (Rule, Vec<Variant>);

pub(crate) fn parse(source: &str, vocabulary: &Vocabulary) -> Result<Vec<Parsed>, RuleError> {
    let tokens = tokens(source)?;
    let mut cursor = Cursor { tokens: &tokens, at: 0 };
    let mut group = (Group::Select, Stage::Select);
    let mut rules = Vec::new();
    while cursor.peek().kind != TokenKind::End {
        if cursor.eat("group") {
            let name = cursor.take();
            let names = || Group::ALL.map(|(_, name, _)| name).join(", ");
            let found = Group::ALL.iter().find(|(_, known, _)| name.is(known));
            group = found
                .map(|&(group, _, stage)| (group, stage))
                .ok_or_else(|| name.error(format!("the groups are {}", names())))?;
        } else {
            rules.push(rule(source, &mut cursor, group, vocabulary)?);
        }
    }
    Ok(rules)
}

fn rule(
    source: &str,
    cursor: &mut Cursor,
    (group, stage): (Group, Stage),
    vocabulary: &Vocabulary,
) -> Result<Parsed, RuleError> {
    let start = cursor.peek().start;
    let (mut sentence, mut llvm) = (Vec::new(), None);
    while cursor.peek().kind == TokenKind::Doc {
        let line = cursor.take().text;
        match line.strip_prefix("llvm:") {
            Some(counterpart) => llvm = Some(counterpart.trim().to_owned()),
            None => sentence.push(line),
        }
    }
    cursor.expect("rule")?;
    let id = cursor.of_kind(TokenKind::Word, "the rule's ID")?;
    if sentence.is_empty() {
        return Err(id.error("a rule needs a `///` sentence above it that says what it does"));
    }
    let required = cursor.eat("required");
    let on_by_default = required || !cursor.eat("off");
    let table = Table::read(cursor)?;

    let body = cursor.at;
    let ends_rule =
        |token: Token| matches!(token.kind, TokenKind::Doc | TokenKind::End) || token.is("rule") || token.is("group");
    while !ends_rule(cursor.peek()) {
        cursor.take();
    }
    let end = cursor.previous().end;
    let mut variants = Vec::new();
    for row in &table.rows {
        let cells: Vec<_> = table.columns.iter().copied().zip(row.iter().copied()).collect();
        let mut tokens = cursor.tokens[body..cursor.at]
            .iter()
            .map(|token| substitute(token, &cells))
            .collect::<Result<Vec<_>, _>>()?;
        tokens.push(Token { kind: TokenKind::End, text: "", start: end, end });
        variants.push(Reader::new(source, &tokens, &cells, vocabulary).variant(group, id)?);
    }
    let (id, sentence, source) = (id.text.to_owned(), sentence.join(" "), Some(source[start..end].to_owned()));
    let group = Group::ALL.iter().find(|known| known.0 == group).map(|known| known.1);
    Ok((Rule { id, stage, sentence, llvm, required, on_by_default, group, source }, variants))
}

/// `for op ins in add ADD, sub SUB`. A rule without one has a single empty row.
struct Table<'a> {
    columns: Vec<&'a str>,
    rows: Vec<Vec<Token<'a>>>,
}

impl<'a> Table<'a> {
    fn read(cursor: &mut Cursor<'a, '_>) -> Result<Self, RuleError> {
        let mut table = Table { columns: Vec::new(), rows: vec![Vec::new()] };
        if !cursor.eat("for") {
            return Ok(table);
        }
        while !cursor.eat("in") {
            table.columns.push(cursor.of_kind(TokenKind::Word, "a column's name or `in`")?.text);
        }
        table.rows.clear();
        while table.rows.is_empty() || cursor.eat(",") {
            let cell = |cursor: &mut Cursor<'a, '_>| match cursor.peek().kind {
                TokenKind::Word | TokenKind::Number(_) | TokenKind::Text if !cursor.peek().is("match") => {
                    Ok(cursor.take())
                }
                _ => Err(cursor.unexpected("a cell for each column")),
            };
            table.rows.push(table.columns.iter().map(|_| cell(cursor)).collect::<Result<_, _>>()?);
        }
        Ok(table)
    }
}

fn substitute<'a>(token: &Token<'a>, cells: &[(&str, Token<'a>)]) -> Result<Token<'a>, RuleError> {
    let Some(column) = token.text.strip_prefix('$').filter(|_| token.kind != TokenKind::Text) else {
        return Ok(*token);
    };
    let missing = || token.error(format!("the rule's table has no column `{column}`"));
    let (_, cell) = cells.iter().find(|(name, _)| *name == column).ok_or_else(missing)?;
    let kind = if token.kind == TokenKind::Function { token.kind } else { cell.kind };
    Ok(Token { kind, text: cell.text, ..*token })
}

/// Reads one variant of a rule, keeping track of the names that it has bound.
pub(crate) struct Reader<'a, 't> {
    pub cursor: Cursor<'a, 't>,
    pub vocabulary: &'t Vocabulary,
    /// A bit for each name that was bound with `#`.
    pub constants: u32,
    /// The slot of the first `let` that builds a value.
    pub first_built: Option<u8>,
    pub instructions: Vec<(Op, Option<Expr>)>,
    source: &'a str,
    cells: &'t [(&'a str, Token<'a>)],
    names: Vec<(&'a str, Kind)>,
    /// Present while a guard is read.
    probes: Option<Vec<(String, Kind, Expr)>>,
    nesting: u32,
}

impl<'a, 't> Reader<'a, 't> {
    fn new(
        source: &'a str,
        tokens: &'t [Token<'a>],
        cells: &'t [(&'a str, Token<'a>)],
        vocabulary: &'t Vocabulary,
    ) -> Self {
        Self {
            cursor: Cursor { tokens, at: 0 },
            vocabulary,
            constants: 0,
            first_built: None,
            instructions: Vec::new(),
            source,
            cells,
            names: vec![("root", Kind::Node)],
            probes: None,
            nesting: 0,
        }
    }

    fn variant(mut self, group: Group, id: Token) -> Result<Variant, RuleError> {
        self.cursor.expect("match")?;
        let pattern = self.node_pattern()?;
        let Shape::Node { op, .. } = pattern.shape else { return Err(id.error("a pattern starts with an operation")) };
        let (mut conditions, mut definitions) = (Vec::new(), Vec::new());
        while !self.cursor.eat("gives") {
            if self.cursor.eat("let") {
                let (slot, expr) = self.definition()?;
                if self.first_built.is_some() {
                    definitions.push((slot, expr));
                } else {
                    conditions.push(Step::Let(slot, expr));
                }
            } else if self.first_built.is_none() && self.cursor.eat("where") {
                let condition = self.condition()?;
                let has_reason = self.cursor.peek().is("else");
                conditions.push(Step::Where(if has_reason { self.with_reason(condition)? } else { condition }));
            } else if !self.cursor.eat("when") {
                return Err(self.cursor.unexpected("`when`, `let` or `gives`"));
            } else if self.first_built.is_some() {
                return Err(self.cursor.previous().error("guards go before any `let` that builds a value"));
            } else {
                let condition = self.condition()?;
                conditions.push(Step::When(self.with_reason(condition)?));
            }
        }
        let (gives, start) = (self.cursor.previous(), self.cursor.peek());
        let result = match self.expression(0)? {
            (Kind::Node, expr) => expr,
            (Kind::Int, expr) => {
                let root_type = Expr::TypeOf(Box::new(Expr::Name(ROOT)));
                Expr::Constant(Box::new(expr), crate::expression::Annotation::Exactly(Box::new(root_type)))
            }
            (kind, _) => return Err(start.error(format!("a rule gives a value, but this is a {}", kind.noun()))),
        };
        let result_range = gives.start..self.cursor.previous().end;
        let remark = self.text_after("says")?;
        self.cursor.of_kind(TokenKind::End, "the next rule")?;
        let patterns = pattern.orders(self.vocabulary);
        let (instructions, range) = (self.instructions, id.start..id.end);
        Ok(Variant {
            rule: RuleId(0),
            group,
            op,
            sieve: Sieve::of(&patterns),
            patterns,
            conditions,
            instructions,
            definitions,
            result,
            remark,
            range,
            result_range,
        })
    }

    fn definition(&mut self) -> Result<(u8, Expr), RuleError> {
        let name = self.cursor.of_kind(TokenKind::Word, "a name")?;
        if self.lookup(name.text).is_some() {
            return Err(name.error(format!("`{}` is named already", name.text)));
        }
        self.cursor.expect("=")?;
        let (kind, expr) = self.expression(0)?;
        let slot = self.bind(name, kind)?;
        if kind == Kind::Node {
            self.first_built.get_or_insert(slot);
        }
        Ok((slot, expr))
    }

    /// A guard that has no reason yet.
    fn condition(&mut self) -> Result<Guard, RuleError> {
        let start = self.cursor.peek();
        self.probes = Some(Vec::new());
        let condition = self.expression_of(Kind::Bool)?;
        let probes = self.probes.take().unwrap_or_default();
        Ok(Guard { condition, text: self.text_from(start), probes, reason: Template::default() })
    }

    fn with_reason(&mut self, condition: Guard) -> Result<Guard, RuleError> {
        self.cursor.expect("else")?;
        let reason = self.cursor.of_kind(TokenKind::Text, "the guard's reason, in quotes")?;
        Ok(Guard { reason: self.template(reason)?, ..condition })
    }

    pub fn interpolation(&self, text: &str, wanted: Option<Kind>) -> Result<(Kind, Expr), RuleError> {
        let tokens = tokens(text)?.iter().map(|token| substitute(token, self.cells)).collect::<Result<Vec<_>, _>>()?;
        let mut reader = Reader::new(text, &tokens, self.cells, self.vocabulary);
        (reader.names, reader.constants) = (self.names.clone(), self.constants);
        let value = match wanted {
            Some(kind) => (kind, reader.expression_of(kind)?),
            None => reader.expression(0)?,
        };
        reader.cursor.of_kind(TokenKind::End, "`}`")?;
        Ok(value)
    }

    pub fn with_cells(&self, text: &str) -> String {
        // One column's name may start another's.
        let longest = self.cells.iter().filter(|_| text.contains('$')).map(|(column, _)| column.len()).max();
        let of_length = |length| self.cells.iter().filter(move |(column, _)| column.len() == length);
        let cells = (1..=longest.unwrap_or(0)).rev().flat_map(of_length);
        let fill = |text: String, (column, cell): &(&str, Token)| text.replace(&format!("${column}"), cell.text);
        cells.fold(text.to_owned(), fill)
    }

    fn text_from(&self, start: Token) -> String {
        self.with_cells(self.source.get(start.start..self.cursor.previous().end).unwrap_or(start.text))
    }

    pub fn probe(&mut self, start: Token, (kind, expr): &(Kind, Expr)) {
        if self.probes.is_some() {
            let text = self.text_from(start);
            if let Some(probes) = self.probes.as_mut().filter(|probes| probes.iter().all(|(known, ..)| *known != text))
            {
                probes.push((text, *kind, expr.clone()));
            }
        }
    }

    pub fn lookup(&self, name: &str) -> Option<(u8, Kind)> {
        self.names.iter().position(|(known, _)| *known == name).map(|slot| (slot as u8, self.names[slot].1))
    }

    /// A name that comes twice in a pattern matches the same thing twice.
    pub fn bind(&mut self, name: Token<'a>, kind: Kind) -> Result<u8, RuleError> {
        let is_taken = KEYWORDS.contains(&name.text)
            || self.vocabulary.op_named(name.text).is_some()
            || self.vocabulary.word(name.text).is_some();
        match self.lookup(name.text) {
            Some((slot, known)) if known == kind => Ok(slot),
            Some((_, known)) => Err(name.error(format!("`{}` already names a {}", name.text, known.noun()))),
            None if is_taken => {
                Err(name.error(format!("`{}` has a meaning of its own; choose another name", name.text)))
            }
            None if self.names.len() == MAX_NAMES => Err(name.error(format!("a rule has at most {MAX_NAMES} names"))),
            None => {
                self.names.push((name.text, kind));
                Ok(self.names.len() as u8 - 1)
            }
        }
    }

    pub fn operation(&mut self) -> Result<(Token<'a>, Op), RuleError> {
        let token = self.cursor.of_kind(TokenKind::Word, "an operation")?;
        let unknown = || token.error(format!("there is no operation or instruction `{}`", token.text));
        Ok((token, self.vocabulary.op_named(token.text).ok_or_else(unknown)?))
    }

    pub fn check_arity(&self, token: Token, op: Op, found: usize) -> Result<(), RuleError> {
        match self.vocabulary.op(op).arity {
            Some(arity) if usize::from(arity) != found => Err(token.error(format!(
                "`{}` takes {arity} operand{}, not {found}",
                token.text,
                if arity == 1 { "" } else { "s" }
            ))),
            _ => Ok(()),
        }
    }

    pub fn deepen(&mut self) -> Result<(), RuleError> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING { Err(self.cursor.peek().error("this is nested too deeply")) } else { Ok(()) }
    }

    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, RuleError>) -> Result<T, RuleError> {
        let outer = self.nesting;
        self.deepen()?;
        let found = read(self);
        self.nesting = outer;
        found
    }
}
