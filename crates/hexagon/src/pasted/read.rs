//! Splits assembly text into labels, directives and packets.

use super::parse::{self, is_name};
use crate::packet::Packet;
use rustc_hash::FxHashMap;
use whyasm_ir::{Diagnostic, DiagnosticKind, Span};

pub(crate) const MARKS: [(&str, u8); 4] =
    [("endloop01", 0b11), ("endloop0", 0b01), ("endloop1", 0b10), ("mem_noshuf", 0)];

pub enum Item<'a> {
    Label(&'a str, Span),
    Directive(&'a str),
    /// With its own place, and that of each instruction.
    Packet(Box<Packet>, Span, Vec<Span>),
}

#[derive(Default)]
pub struct Program<'a> {
    pub items: Vec<Item<'a>>,
    /// The names that instructions use.
    pub symbols: Vec<String>,
    /// A packet with an error is left out.
    pub diagnostics: Vec<Diagnostic>,
    numbers: FxHashMap<String, u32>,
}

struct Reader<'a> {
    source: &'a str,
    at: usize,
    program: Program<'a>,
}

pub fn read(source: &str) -> Program<'_> {
    let mut reader = Reader { source, at: 0, program: Program::default() };
    while reader.skip_blanks() {
        reader.item();
    }
    reader.program
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    fn since(&self, start: usize) -> Span {
        Span { start: start as u32, end: self.at as u32 }
    }

    fn report(&mut self, kind: DiagnosticKind, span: Span, message: impl Into<String>) {
        self.program.diagnostics.push(Diagnostic::new(kind, message).at(span));
    }

    /// Moves past spaces, separators and comments, and says whether anything is left.
    fn skip_blanks(&mut self) -> bool {
        loop {
            let rest = self.rest().trim_start_matches(|c: char| c.is_whitespace() || c == ';' || c == '\u{feff}');
            self.at = self.source.len() - rest.len();
            self.at += match rest.as_bytes() {
                [b'/', b'/', ..] | [b'#', ..] => rest.find(['\n', '\r']).unwrap_or(rest.len()),
                [b'/', b'*', ..] => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
                _ => return !rest.is_empty(),
            };
        }
    }

    /// Takes the text up to a comment, the end of the line or one of `ends`, outside quotes.
    fn statement(&mut self, ends: &str) -> (&'a str, Span) {
        let (rest, start, mut is_quoted, mut is_escaped) = (self.rest(), self.at, false, false);
        let is_end = |&(at, c): &(usize, char)| {
            is_quoted ^= c == '"' && !is_escaped;
            is_escaped = c == '\\' && !is_escaped;
            let is_comment = c == '/' && rest[at + 1..].starts_with(['/', '*']);
            "\n\r".contains(c) || !is_quoted && (is_comment || ends.contains(c))
        };
        let text = rest[..rest.char_indices().find(is_end).map_or(rest.len(), |(at, _)| at)].trim_end();
        self.at += text.len();
        (text, self.since(start))
    }

    fn item(&mut self) {
        let (rest, start) = (self.rest(), self.at);
        let quoted = rest.strip_prefix('"').and_then(|inner| Some(inner.find('"')? + 2));
        let (name, after) = rest.split_at(quoted.or(rest.find(|c| !is_name(c))).unwrap_or(rest.len()));
        // `r1:0 = ...` starts like a label.
        let is_pair = ["r", "R", "lr"]
            .iter()
            .any(|start| name.strip_prefix(start).is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_digit())));
        if !name.is_empty() && after.starts_with(':') && !(is_pair && after[1..].starts_with(is_name)) {
            self.at += name.len();
            self.program.items.push(Item::Label(name, self.since(start)));
            self.at += 1;
        } else if rest.starts_with('.') {
            let (text, _) = self.statement(";");
            self.program.items.push(Item::Directive(text));
        } else if rest.starts_with('}') {
            self.at += 1;
            self.report(DiagnosticKind::Syntax, self.since(start), "this `}` ends no packet");
        } else {
            self.packet();
        }
    }

    /// An instruction without braces is a packet of its own.
    fn packet(&mut self) {
        let (start, faults) = (self.at, self.program.diagnostics.len());
        let (mut packet, mut spans) = (Packet::default(), Vec::new());
        if self.rest().starts_with('{') {
            self.at += 1;
            while self.skip_blanks() && !self.rest().starts_with(['{', '}']) {
                self.instruction(&mut packet, &mut spans);
            }
            if !self.rest().starts_with('}') {
                let brace = Span { start: start as u32, end: start as u32 + 1 };
                return self.report(DiagnosticKind::Syntax, brace, "this packet has no `}`");
            }
            self.at += 1;
            self.marks(&mut packet);
        } else {
            self.instruction(&mut packet, &mut spans);
        }
        let is_empty = packet.instructions.is_empty() && packet.ends_loops == 0;
        if !is_empty && !self.program.diagnostics[faults..].iter().any(Diagnostic::is_error) {
            self.program.items.push(Item::Packet(Box::new(packet), self.since(start), spans));
        }
    }

    fn marks(&mut self, packet: &mut Packet) {
        while let Some(rest) = self.rest().trim_start_matches([' ', '\t']).strip_prefix(':').map(str::trim_start) {
            let (start, word) =
                (self.source.len() - rest.len(), &rest[..rest.find(|c| !is_name(c)).unwrap_or(rest.len())]);
            self.at = start + word.len();
            match MARKS.iter().find(|mark| mark.0.eq_ignore_ascii_case(word)) {
                Some((_, 0)) => packet.keeps_memory_order = true,
                Some((_, loops)) => packet.ends_loops |= loops,
                None => self.report(
                    DiagnosticKind::Syntax,
                    self.since(start),
                    "expected `endloop0`, `endloop1`, `endloop01` or `mem_noshuf`",
                ),
            }
        }
    }

    fn instruction(&mut self, packet: &mut Packet, spans: &mut Vec<Span>) {
        let (text, span) = self.statement(";{}");
        let (direct, meaning);
        direct = parse::instruction(text);
        meaning = if direct.is_err() { parse::unaliased(text) } else { None };
        match meaning.as_deref().map_or(direct, parse::instruction) {
            Ok(mut parsed) => {
                parsed.instruction.symbol = parsed.symbol.map(|name| self.number(name));
                packet.instructions.push(parsed.instruction);
                spans.push(span);
                if let Some(warning) = parsed.warning {
                    self.report(DiagnosticKind::Note, span, warning);
                }
            }
            Err(Some(reason)) => self.report(DiagnosticKind::Invalid, span, reason),
            Err(None) if names_hvx(text) => self.report(DiagnosticKind::Unsupported, span, "HVX is not supported"),
            Err(None) => self.report(
                DiagnosticKind::Syntax,
                span,
                "this is not one of the Hexagon instructions that whyasm knows",
            ),
        }
    }

    fn number(&mut self, name: &str) -> u32 {
        let Program { numbers, symbols, .. } = &mut self.program;
        *numbers.entry(name.to_owned()).or_insert_with(|| {
            symbols.push(name.to_owned());
            symbols.len() as u32 - 1
        })
    }
}

fn names_hvx(text: &str) -> bool {
    let is_register =
        |word: &str| word.strip_prefix(['v', 'q', 'V', 'Q']).is_some_and(|number| number.parse::<u8>().is_ok());
    text.split(|c: char| !c.is_ascii_alphanumeric()).any(is_register)
}
