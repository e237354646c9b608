//! Keeps the metadata that the code still refers to, and writes a table of lines in the place of the debug information.

use super::tokens;
use rustc_hash::FxHashMap;
use whyasm_ir::{Place, Span, TokenKind};

/// The number and the node of `!7 = ...`.
pub(super) fn definition(line: &str) -> Option<(&str, &str)> {
    line.split_once(" = ").filter(|(name, _)| is_number(name))
}

fn is_number(word: &str) -> bool {
    word.strip_prefix('!').is_some_and(|digits| digits.starts_with(|first: char| first.is_ascii_digit()))
}

enum Node {
    /// Where it stands in the old text.
    Old(Span),
    New(String),
}

pub(super) struct Metadata<'a> {
    ir: &'a str,
    main_file: &'a str,
    old: FxHashMap<&'a str, Span>,
    /// In the order of their new numbers.
    nodes: Vec<Node>,
    /// The new numbers, by the old name or by the text of a new node.
    numbers: FxHashMap<String, usize>,
    unit: Option<usize>,
    /// The node of the function whose lines are being rewritten.
    function: Option<usize>,
}

impl<'a> Metadata<'a> {
    pub fn of(ir: &'a str, main_file: &'a str) -> Self {
        let (mut old, mut start) = (FxHashMap::default(), 0);
        for line in ir.split_inclusive('\n') {
            start += line.len() as u32;
            old.extend(
                definition(line).map(|(name, node)| (name, Span { start: start - node.len() as u32, end: start })),
            );
        }
        Self { ir, main_file, old, nodes: Vec::new(), numbers: FxHashMap::default(), unit: None, function: None }
    }

    fn is_debug(&self, name: &str) -> bool {
        self.old.get(name).is_some_and(|node| node.text(self.ir).trim_start_matches("distinct ").starts_with("!DI"))
    }

    fn number(&mut self, key: String, node: Node) -> usize {
        *self.numbers.entry(key).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }

    fn add(&mut self, node: String) -> usize {
        self.number(format!("{node}\n"), Node::New(format!("{node}\n")))
    }

    /// A line with its references renumbered. `places` are by the end of their code.
    pub fn rewritten(&mut self, line: Span, places: &FxHashMap<u32, Place>) -> String {
        let (ir, all) = (self.ir, tokens(self.ir, line).collect::<Vec<_>>());
        let word = |index: usize| all.get(index).map_or("", |token| token.span.text(ir));
        let is_definition = word(0) == "define";
        self.function = self.function.filter(|_| !is_definition && word(0) != "}");
        let (mut text, mut done) = (String::new(), line.start as usize);
        for (index, token) in all.iter().enumerate().skip(1).filter(|&(index, _)| is_number(word(index))) {
            let Some(&old) = self.old.get(word(index)) else { continue };
            // The first of the tokens that go with it: an attachment's kind, and a comma.
            let kind = index - usize::from(all[index - 1].kind == TokenKind::Metadata);
            let first = kind - usize::from(kind > 0 && word(kind - 1) == ",");
            let end = first.checked_sub(1).map_or(line.start, |before| all[before].span.end);
            let number = match (word(kind), places.get(&end)) {
                _ if !self.is_debug(word(index)) => Some(self.number(word(index).to_owned(), Node::Old(old))),
                ("!dbg", Some(place)) if is_definition => {
                    let name = all.iter().find(|token| token.kind == TokenKind::Global);
                    Some(self.begin_function(name.map_or("", |name| name.name_span().text(ir)), place))
                }
                // LLVM insists that a call has a place, if only line 0.
                ("!dbg", place) if place.is_some() || (0..index).any(|at| ["call", "unwind"].contains(&word(at))) => {
                    self.location(place.map_or(0, |place| place.line))
                }
                _ => None,
            };
            let (kept, new) = match number {
                Some(number) => (token.span.start, format!("!{number}")),
                None if first == index => (token.span.start, "null".to_owned()),
                None => (end, String::new()),
            };
            text.extend([&ir[done..done.max(kept as usize)], &new]);
            done = token.span.end as usize;
        }
        text + &ir[done..line.end as usize]
    }

    fn begin_function(&mut self, name: &str, &Place { file, line, .. }: &Place) -> usize {
        let [main, file] =
            [self.main_file, file].map(|file| self.add(format!("!DIFile(filename: \"{file}\", directory: \"\")")));
        let unit = self.unit.unwrap_or_else(|| {
            self.add(format!(
                "distinct !DICompileUnit(language: DW_LANG_C11, file: !{main}, emissionKind: LineTablesOnly)"
            ))
        });
        let (name, ty) = (name.trim_matches('"'), self.add("!DISubroutineType(types: !{})".to_owned()));
        let function = self.add(format!(
            "distinct !DISubprogram(name: \"{name}\", file: !{file}, line: {line}, type: !{ty}, spFlags: DISPFlagDefinition, unit: !{unit})"
        ));
        (self.unit, self.function) = (Some(unit), Some(function));
        function
    }

    fn location(&mut self, line: u32) -> Option<usize> {
        Some(self.add(format!("!DILocation(line: {line}, scope: !{})", self.function?)))
    }

    /// Of all that has been referred to, and all that those refer to.
    pub fn definitions(mut self) -> String {
        let mut text = self.unit.map(|unit| format!("!llvm.dbg.cu = !{{!{unit}}}\n")).unwrap_or_default();
        for number in 0.. {
            let node = match self.nodes.get(number) {
                Some(&Node::Old(span)) => self.rewritten(span, &FxHashMap::default()),
                Some(Node::New(node)) => node.clone(),
                None => break,
            };
            text += &format!("!{number} = {node}");
        }
        text
    }
}
