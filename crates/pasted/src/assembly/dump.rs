//! What a disassembler prints: `objdump`, `llvm-objdump`, `gdb`, `lldb`, `otool` and Compiler Explorer's binary view.

use super::Sheet;
use super::words::{code, hexadecimal, is_obstacle, obstacle, obstacle_for, quoted, split_label};
use std::cell::Cell;
use std::collections::HashMap;

pub struct Relocation<'a> {
    pub address: Option<u64>,
    pub kind: &'a str,
    /// As an assembler takes it.
    pub symbol: String,
    pub addend: i64,
}

/// One instruction, or one word of a packet.
pub struct Row<'a> {
    pub address: Option<u64>,
    /// How many bytes are shown for it.
    pub length: u64,
    pub text: &'a str,
    pub relocations: Vec<Relocation<'a>>,
    /// It is the first after a heading.
    pub starts_function: bool,
    line: usize,
    /// Each one's addresses may start at 0.
    section: usize,
    is_target: Cell<bool>,
}

pub struct Dump<'a> {
    pub rows: Vec<Row<'a>>,
    /// If it shows any, an instruction without one has none.
    pub has_relocations: bool,
    by_address: HashMap<(usize, u64), usize>,
}

enum Entry<'a> {
    Heading(&'a str),
    Section,
    Relocation(Relocation<'a>),
    /// Its address, its number of bytes, and its text, which is empty if it only goes on with the bytes.
    Row(Option<u64>, u64, &'a str),
}

fn label(row: &Row) -> String {
    format!(".L{}_{:x}", row.section, row.address.unwrap_or_default())
}

impl Dump<'_> {
    /// A label for the row at this address in the same section as row `from`, if the dump has that.
    pub fn label(&self, from: usize, address: u64) -> Option<String> {
        let row = &self.rows[*self.by_address.get(&(self.rows[from].section, address))?];
        row.is_target.set(true);
        Some(label(row))
    }

    /// The address just past a row.
    pub fn end(&self, index: usize) -> Option<u64> {
        let row = &self.rows[index];
        let next = || self.rows.get(index + 1).filter(|next| next.section == row.section)?.address;
        if row.length > 0 { row.address?.checked_add(row.length) } else { next() }
    }

    /// The symbol in `<name>` or `<name@plt>`, unless an offset follows it.
    pub fn symbol(shown: &str) -> Option<String> {
        let name = shown.trim().strip_prefix('<')?.strip_suffix('>')?;
        let has_offset = name.rsplit_once(['+', '-']).is_some_and(|(_, offset)| hexadecimal(offset).is_some());
        (!has_offset).then(|| quoted(name.split('@').next().unwrap_or(name)))
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once([' ', '\t']).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

fn relocation(text: &str) -> Option<Relocation<'_>> {
    let (first, rest) = first_word(text);
    let address = first.strip_suffix(':').and_then(hexadecimal);
    let (kind, target) = if address.is_some() { first_word(rest) } else { (first, rest) };
    ["R_", "X86_64_RELOC_", "IMAGE_REL_"].iter().find(|start| kind.starts_with(**start))?;
    let signed = |(mark, sign): (&str, i64)| {
        let (name, digits) = target.rsplit_once(mark)?;
        Some((name, (hexadecimal(digits)? as i64).wrapping_mul(sign)))
    };
    let (name, addend) = [("+0x", 1), ("-0x", -1)].into_iter().find_map(signed).unwrap_or((target, 0));
    Some(Relocation { address, kind, symbol: quoted(name), addend })
}

/// An instruction, and the relocation that a wide dump shows beside it.
fn split_relocation(text: &str) -> (&str, Option<Relocation<'_>>) {
    let starts = text.match_indices('\t').filter(|_| text.contains("R_"));
    let mut found =
        starts.filter_map(|(at, _)| Some((text[..at].trim_end(), Some(relocation(text[at..].trim_start())?))));
    found.next().unwrap_or((text, None))
}

fn heading(text: &str) -> Option<&str> {
    let text = text.strip_suffix(':')?;
    let (first, rest) = first_word(text);
    let bracketed = if hexadecimal(first).is_some() { rest } else { text };
    let of_objdump = || Some(bracketed.strip_prefix('<')?.strip_suffix('>')?.trim_end_matches("@@Base"));
    let of_lldb = || Some(text.split_once('`').filter(|(file, name)| !file.contains(' ') && !name.contains('`'))?.1);
    text.strip_prefix("Dump of assembler code for function ").or_else(of_objdump).or_else(of_lldb)
}

/// The address that a row starts with, and what follows that and the debugger's `<+4>`.
fn split_address(text: &str) -> Option<(u64, &str)> {
    let (first, rest) = first_word(text);
    if let Some(digits) = first.strip_suffix(':') {
        return Some((hexadecimal(digits)?, rest));
    } else if let Some((_, after)) =
        rest.split_once(">:\t").or(rest.split_once(">: ")).filter(|_| rest.starts_with('<'))
    {
        let digits = first.strip_suffix(']').and_then(|it| it.rsplit_once('[')).map_or(first, |it| it.1);
        return Some((hexadecimal(digits)?, after.trim_start()));
    }
    // `add` is no address, and of two bytes the first is none.
    let is_number = first.len() <= 2 || first.contains(|c: char| c.is_ascii_digit());
    let is_byte = |word: &str| word.len() == 2 && hexadecimal(word).is_some();
    Some((hexadecimal(first).filter(|_| is_number && !(is_byte(first) && is_byte(first_word(rest).0)))?, rest))
}

fn entry(line: &str) -> Option<Entry<'_>> {
    let text = line.trim();
    let text = text.strip_prefix("=>").or(text.strip_prefix("->")).map_or(text, str::trim_start);
    if text.starts_with("Disassembly of section") {
        return Some(Entry::Section);
    } else if let Some(found) = heading(text).map(Entry::Heading).or_else(|| relocation(text).map(Entry::Relocation)) {
        return Some(found);
    } else if let Some((instruction, comment)) = text.split_once("// ")
        && let Some((digits, _)) = comment.split_once(": ").filter(|(digits, _)| digits.len() >= 8)
        && let Some(address) = hexadecimal(digits)
    {
        return Some(Entry::Row(Some(address), 0, instruction.trim_end()));
    }
    let (address, mut rest) = split_address(text).map_or((None, text), |(address, rest)| (Some(address), rest));
    let mut length = 0;
    while let (digits, after) = first_word(rest)
        && (matches!(digits.len(), 2 | 8) || digits.len() == 4 && digits != "fadd")
        && hexadecimal(digits).is_some()
    {
        (length, rest) = (length + u64::from(digits.len() == 2), after);
    }
    (address.is_some() || length > 0).then_some(Entry::Row(address, length, rest))
}

/// Without addresses of its own, a dump still shows where its branches go.
fn shows_target(line: &str) -> bool {
    let before = line.trim_end().strip_suffix('>').and_then(|text| text.split_once(" <")).map(|found| found.0);
    before.and_then(|text| text.rsplit([' ', '\t']).next()).and_then(hexadecimal).is_some()
}

impl Sheet<'_> {
    pub(super) fn is_dump(&self) -> bool {
        let (mut rows, mut has_bytes, mut others) = (Vec::new(), false, Vec::new());
        for (number, line) in self.lines.iter().enumerate() {
            match entry(line) {
                Some(Entry::Heading(_) | Entry::Section | Entry::Relocation(_)) => return true,
                Some(Entry::Row(_, _, "")) => {}
                // `f:` and `add:` are labels.
                Some(Entry::Row(_, 0, _))
                    if split_label(line.trim()).is_some_and(|it| it.0.starts_with(char::is_alphabetic)) => {}
                Some(Entry::Row(_, length, _)) => {
                    let first = first_word(line.trim_start()).0.trim_end_matches(':');
                    rows.push((number, first.parse::<usize>().ok()));
                    has_bytes |= length > 0;
                }
                None if shows_target(line) && !line.trim_start().starts_with([';', '#', '/']) => return true,
                None => others.push(line),
            }
        }
        let counts_lines = |pair: &[(usize, Option<usize>)]| {
            let step = pair[0].1.zip(pair[1].1).and_then(|(first, second)| second.checked_sub(first));
            step == Some(1) || step == Some(pair[1].0 - pair[0].0)
        };
        let is_numbered = !has_bytes && rows.len() > 1 && rows.windows(2).all(counts_lines);
        let instructions = others.into_iter().filter(|line| self.purpose.dialect.takes(line));
        !rows.is_empty() && !is_numbered && instructions.take(rows.len()).count() < rows.len()
    }

    /// The rows, and the other lines as they are to be.
    fn rows(&self) -> (Vec<Row<'_>>, Vec<String>) {
        let (dialect, mut lines) = (self.purpose.dialect, vec![String::new(); self.lines.len()]);
        let entries: Vec<_> = self.lines.iter().map(|line| entry(line)).collect();
        let has_headings = entries.iter().any(|entry| matches!(entry, Some(Entry::Heading(_))));
        let has_addresses =
            entries.iter().any(|entry| matches!(entry, Some(Entry::Row(Some(_), _, text)) if !text.is_empty()));
        let (mut rows, mut section, mut functions, mut starts_function) = (Vec::<Row>::new(), 0, 0, true);
        for (line, entry) in entries.into_iter().enumerate() {
            let text = self.lines[line].trim();
            let own_label =
                split_label(code(text, dialect.comment)).filter(|label| label.1.is_empty() && !has_headings);
            let unmarked = || match own_label {
                Some((name, _)) => Some(Entry::Heading(name)),
                None => {
                    (!text.is_empty() && (!has_addresses || dialect.takes(text))).then_some(Entry::Row(None, 0, text))
                }
            };
            match entry.or_else(unmarked) {
                _ if is_obstacle(text) => text.clone_into(&mut lines[line]),
                _ if text == "..." => lines[line] = obstacle("the dump leaves lines out"),
                _ if text.contains("file format ") => lines[line] = format!("{} {text}", dialect.comment),
                None => {}
                Some(Entry::Section) => section += 1,
                Some(Entry::Heading(name)) => {
                    // `--symbolize-operands` makes up `L0` and so on, afresh for each function.
                    starts_function |= !is_made_up(name);
                    let function = functions + usize::from(starts_function);
                    lines[line] = if is_made_up(name) { format!(".{name}_{function}:") } else { quoted(name) + ":" };
                }
                Some(Entry::Relocation(found)) => _ = rows.last_mut().map(|row| row.relocations.push(found)),
                Some(Entry::Row(address, length, "")) => {
                    rows.last_mut().filter(|_| address.is_some()).into_iter().for_each(|row| row.length += length)
                }
                Some(Entry::Row(address, length, text)) => {
                    let (text, beside) = split_relocation(text);
                    section +=
                        usize::from(address.is_some() && rows.last().is_some_and(|last| last.address >= address));
                    let (relocations, starts_function) = (Vec::from_iter(beside), std::mem::take(&mut starts_function));
                    let is_target = Cell::new(false);
                    functions += usize::from(starts_function);
                    rows.push(Row { address, length, text, relocations, starts_function, line, section, is_target });
                }
            }
        }
        (rows, lines)
    }

    /// Says whether the text was a dump.
    pub(super) fn of_dump(&mut self) -> bool {
        if !self.is_dump() {
            return false;
        }
        let (rows, mut lines) = self.rows();
        let by_address =
            rows.iter().enumerate().filter_map(|(at, row)| Some(((row.section, row.address?), at))).collect();
        let dump = Dump { has_relocations: rows.iter().any(|row| !row.relocations.is_empty()), rows, by_address };
        let mut function = 0;
        for (index, row) in dump.rows.iter().enumerate() {
            function += usize::from(row.starts_function);
            let target = row.text.rsplit_once([' ', '\t']).map(|(start, last)| (start, last.trim_matches(['<', '>'])));
            lines[row.line] = match target.filter(|(_, name)| is_made_up(name) && row.relocations.is_empty()) {
                Some((start, name)) if !start.starts_with("call") => format!("{start} .{name}_{function}"),
                _ => (self.purpose.dialect.link)(&dump, index).unwrap_or_else(|lack| obstacle_for(row.text, lack)),
            };
        }
        for row in dump.rows.iter().filter(|row| row.is_target.get()) {
            lines[row.line].insert_str(0, &format!("{}: ", label(row)));
        }
        self.lines = lines;
        self.sets_aside("a disassembly's headings, addresses and bytes");
        true
    }
}

fn is_made_up(name: &str) -> bool {
    name.strip_prefix('L').is_some_and(|digits| digits.parse::<u32>().is_ok())
}
