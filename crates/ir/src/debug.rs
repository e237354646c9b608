//! What debug information says of the source: the line that each instruction comes from, and the variables' names.
//!
//! It is read apart from the module, as it only explains, and as it still holds for a function that has a fault.

use crate::lexer::Key;
use crate::{Body, Function, InstKind, Lexer, Name, Span, Token, TokenKind, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// Calls and scopes are followed through so many levels. Metadata may form a cycle.
const MAX_NESTING: usize = 64;

/// Its names are as they are written: see [`unescaped`].
#[derive(Default)]
pub struct DebugInfo<'a> {
    /// The file that was compiled, spelt as its places have it. A header's functions have another.
    pub file: &'a str,
    /// Both are in the order of the text.
    pub places: Vec<Place<'a>>,
    pub variables: Vec<Variable<'a>>,
}

/// Where an instruction or a definition comes from. Inlined code of another file counts as the call that brought it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place<'a> {
    /// Its line of IR, up to the `!dbg`.
    pub span: Span,
    pub file: &'a str,
    /// Both count from 1. The column is 0 if it is not known.
    pub line: u32,
    pub column: u32,
}

/// A record that gives a value the name of a variable of its function's own file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable<'a> {
    /// Where the record names the value, without its `%`.
    pub value: Span,
    pub name: &'a str,
    /// The value is where the variable lies, and not what it holds.
    pub is_address: bool,
}

/// The fields of a node that matter here, as they are written.
#[derive(Clone, Copy, Default)]
struct Node<'a>([&'a str; FIELDS.len()]);

const FIELDS: [&str; 7] = ["line:", "column:", "scope:", "file:", "inlinedAt:", "name:", "filename:"];

#[derive(Clone, Copy)]
enum Field {
    Line,
    Column,
    Scope,
    File,
    InlinedAt,
    Name,
    FileName,
}

/// Code that refers to a node.
struct Reference<'a> {
    span: Span,
    node: &'a str,
    /// The node of the function that it is in.
    function: &'a str,
    is_address: bool,
}

#[derive(Default)]
struct Scan<'a> {
    nodes: FxHashMap<&'a str, Node<'a>>,
    /// The first compile unit.
    unit: Option<&'a str>,
    attachments: Vec<Reference<'a>>,
    records: Vec<Reference<'a>>,
}

impl<'a> DebugInfo<'a> {
    pub fn read(text: &'a str) -> Self {
        if text.len() > crate::MAX_TEXT_BYTES || !text.contains("!dbg") {
            return Self::default();
        }
        let scan = Scan::of(text);
        let declared = scan.names_in_functions();
        let variable = |&Reference { span: value, node, function, is_address }: &Reference<'a>| {
            let name = scan.field(node, Field::Name);
            // An inlined function's `n` would be taken for the `n` of the function that it is in.
            let is_clear = scan.scopes(node).any(|scope| scope == function) || !declared.contains(&(function, name));
            let is_own = !name.is_empty() && is_clear && scan.file_of(node) == scan.file_of(function);
            is_own.then_some(Variable { value, name, is_address })
        };
        let places: Vec<_> = scan.attachments.iter().filter_map(|attachment| scan.place(attachment)).collect();
        Self { file: scan.main_file(&places), places, variables: scan.records.iter().filter_map(variable).collect() }
    }
}

/// The name of a file or a variable, whose bytes beyond ASCII LLVM writes as `\C3\A4`.
pub fn unescaped(name: &str) -> String {
    Key::new(&format!("\"{name}\"")).to_name()
}

impl<'a> Scan<'a> {
    fn of(text: &'a str) -> Self {
        let (mut scan, mut lexer) = (Self::default(), Lexer::new(text, Span { start: 0, end: text.len() as u32 }));
        // The last two tokens, the newest last, without the commas and the word `metadata`.
        let mut seen = [Token { kind: TokenKind::End, span: Span::default() }; 2];
        let (mut defined, mut function, mut is_address, mut line_start, mut end) = ("", None, false, 0, 0);
        loop {
            let token = lexer.next_token();
            let word = text.get(token.span.start as usize..token.span.end as usize).unwrap_or_default();
            let blanks =
                &text.as_bytes()[std::mem::replace(&mut end, token.span.end) as usize..token.span.start as usize];
            if blanks.iter().any(|byte| b"\r\n".contains(byte)) {
                line_start = token.span.start;
            }
            let spelt = |token: Token| text.get(token.span.start as usize..token.span.end as usize).unwrap_or_default();
            let [before, last] = seen;
            match (token.kind, word) {
                (TokenKind::End, _) => return scan,
                (_, "," | "metadata") => continue,
                (_, "define") => (defined, function) = ("", Some("")),
                (_, "declare") => (defined, function) = ("", None),
                (_, "=") if last.kind == TokenKind::Metadata => defined = spelt(last),
                (_, "!DICompileUnit") => _ = scan.unit.get_or_insert(defined),
                (TokenKind::DebugRecord | TokenKind::Global, _) => is_address = word.ends_with("declare"),
                (TokenKind::Metadata, _) if let (Some(function), "!dbg") = (&mut function, spelt(last)) => {
                    if function.is_empty()
                        && spelt(Token { span: Span { start: line_start, end }, ..token }).starts_with("define")
                    {
                        *function = word;
                    }
                    let span = Span { start: line_start.min(before.span.start), end: before.span.end };
                    scan.attachments.push(Reference { span, node: word, function, is_address: false });
                    line_start = end;
                }
                (_, "!DIExpression") if before.kind == TokenKind::Local && is_plain(&text[end as usize..]) => {
                    let (span, node) = (before.name_span(), spelt(last));
                    scan.records.extend(function.map(|function| Reference { span, node, function, is_address }));
                }
                _ if last.kind == TokenKind::Label && !defined.is_empty() => {
                    if let Some(field) = FIELDS.iter().position(|&field| field == spelt(last)) {
                        scan.nodes.entry(defined).or_default().0[field] = word.trim_matches('"');
                    }
                }
                _ => {}
            }
            seen = [last, token];
        }
    }

    /// Empty if there is no such node, or it has no such field.
    fn field(&self, node: &str, field: Field) -> &'a str {
        self.nodes.get(node).map_or("", |node| node.0[field as usize])
    }

    /// A location has the file of its scope.
    fn file_of(&self, node: &str) -> &'a str {
        let own = self.field(node, Field::File);
        let file = if own.is_empty() { self.field(self.field(node, Field::Scope), Field::File) } else { own };
        self.field(file, Field::FileName)
    }

    /// From the innermost outwards.
    fn scopes(&self, node: &'a str) -> impl Iterator<Item = &'a str> {
        let outer = |node: &&str| Some(self.field(node, Field::Scope)).filter(|scope| !scope.is_empty());
        std::iter::successors(outer(&node), outer).take(MAX_NESTING)
    }

    /// Each function that has records, with each name that is declared in it.
    fn names_in_functions(&self) -> FxHashSet<(&'a str, &'a str)> {
        let functions: FxHashSet<_> = self.records.iter().map(|record| record.function).collect();
        let declared = |node: &&'a str| {
            Some((self.scopes(node).find(|scope| functions.contains(scope))?, self.field(node, Field::Name)))
        };
        self.nodes.keys().filter_map(declared).collect()
    }

    fn main_file(&self, places: &[Place<'a>]) -> &'a str {
        let mut files = places.iter().map(|place| place.file);
        let Some(unit) = self.unit else { return files.next().unwrap_or_default() };
        // rustc appends the name of the unit, and clang has two names for standard input.
        let main = self.file_of(unit);
        let main = ["/@/", r"\\@\\"].iter().find_map(|mark| main.split_once(mark)).map_or(main, |(file, _)| file);
        let main = if main == "-" { "<stdin>" } else { main };
        // The unit and the functions may count their paths from different folders.
        let is_within =
            |path: &str, end: &str| path.strip_suffix(end).is_some_and(|start| start.ends_with(['/', '\\']));
        let exact = files.clone().find(|&file| file == main);
        exact.or_else(|| files.find(|file| is_within(file, main) || is_within(main, file))).unwrap_or(main)
    }

    fn place(&self, &Reference { span, node, .. }: &Reference<'a>) -> Option<Place<'a>> {
        let caller = |node: &&str| Some(self.field(node, Field::InlinedAt)).filter(|caller| !caller.is_empty());
        let calls = || std::iter::successors(Some(node), caller).take(MAX_NESTING);
        let file = self.file_of(calls().last()?);
        let number = |node, field| self.field(node, field).parse().unwrap_or(0);
        // Line 0 marks code that several lines share.
        let node = calls().find(|node| self.file_of(node) == file && number(node, Field::Line) > 0)?;
        Some(Place { span, file, line: number(node, Field::Line), column: number(node, Field::Column) })
    }
}

/// Takes what follows `!DIExpression`. Any other gives only a part of the variable, or something computed from the value.
fn is_plain(rest: &str) -> bool {
    // On a GPU, this only names the address space of the variable's home.
    let space = rest.strip_prefix("(DW_OP_constu, ").map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
    rest.starts_with("()") || space.is_some_and(|rest| rest.starts_with(", DW_OP_swap, DW_OP_xderef)"))
}

/// For each of a function's parameters and then each of its instructions, the first variable that names its value.
pub fn variables_of<'a>(
    (function, body): (&Function, &Body),
    text: &str,
    all: &[Variable<'a>],
) -> Vec<Option<Variable<'a>>> {
    let index = |at: u32| all.partition_point(|variable| variable.value.start < at);
    let (start, end) = (function.signature.result.span.start, body.insts.last().map_or(0, |last| last.span.end));
    let own = all.get(index(start)..index(end)).unwrap_or_default();
    let by_value: FxHashMap<&str, Variable> = own.iter().rev().map(|it| (it.value.text(text), *it)).collect();
    let named = |name: Name| match name {
        Name::Written(span) => by_value.get(span.text(text)).copied(),
        Name::Number(number) => by_value.get(number.to_string().as_str()).copied(),
        Name::None => None,
    };
    // Without optimisation a variable lives in memory, and each load of all of it gives its value.
    let loaded = |inst: &crate::Inst| {
        let InstKind::Load { address: Value::Inst(id), .. } = inst.kind else { return None };
        let slot = &body.insts[id.0 as usize];
        let is_whole = matches!(slot.kind, InstKind::Alloca { ty, count: None, .. } if ty == inst.ty);
        named(slot.name).filter(|it| it.is_address && is_whole).map(|it| Variable { is_address: false, ..it })
    };
    let results = body.insts.iter().map(|inst| named(inst.name).or_else(|| loaded(inst)));
    body.param_names.iter().map(|&name| named(name)).chain(results).collect()
}
