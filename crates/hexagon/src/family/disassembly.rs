//! Hexagon's packets as `llvm-objdump -d` lists them: a word to a line, with addresses in the place of labels.

use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use whyasm_pasted::{Line, Rewritten, split};

enum Row<'a> {
    /// `00000060 <name>:`
    Symbol(Line<'a>),
    /// Its address, whether it starts a packet, and its instructions.
    Word(u64, bool, Line<'a>),
    Section,
    Format,
    /// The address of its word, and its symbol.
    Relocation(u64, &'a str),
}

fn hexadecimal(digits: &str) -> Option<u64> {
    u64::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}

fn row(line: Line) -> Option<Row> {
    let text = line.text.trim_end();
    if text.starts_with("Disassembly of section ") {
        return Some(Row::Section);
    }
    let (first, mut rest) = text.split_once([' ', '\t'])?;
    if rest.contains("file format elf32-hexagon") {
        return Some(Row::Format);
    }
    let line = Line { text, ..line };
    if let Some(name) = rest.strip_prefix('<').filter(|name| name.ends_with(">:") && hexadecimal(first).is_some()) {
        return Some(Row::Symbol(Line { text: &name[..name.len() - 2], ..line.keeping(name) }));
    }
    let address = hexadecimal(first.strip_suffix(':')?)?;
    if let Some(relocation) = rest.trim_start().strip_prefix("R_HEX_") {
        return Some(Row::Relocation(address, relocation.split_once([' ', '\t'])?.1.trim()));
    }
    // The word's four bytes, and then the word.
    while let Some((digits, after)) = rest.trim_start().split_once([' ', '\t'])
        && matches!(digits.len(), 2 | 8)
        && hexadecimal(digits).is_some()
    {
        rest = after;
    }
    let rest = rest.trim_start();
    Some(Row::Word(address, rest.starts_with('{'), line.keeping(rest)))
}

/// A branch's target or a loop's start: where it stands in the text, its address, and the symbol that is shown for it.
pub(crate) fn target(text: &str) -> Option<(Range<usize>, u64, Option<&str>)> {
    let (start, _) = text.match_indices("0x").find(|&(at, _)| text[..at].ends_with([' ', '(']))?;
    let rest = text[start + 2..].trim_start_matches(|c: char| c.is_ascii_hexdigit());
    let address = hexadecimal(&text[start + 2..text.len() - rest.len()])?;
    let symbol = rest.strip_prefix(" <").and_then(|rest| Some(&rest[..rest.rfind('>')?]));
    Some((start..text.len() - rest.len() + symbol.map_or(0, |symbol| symbol.len() + 3), address, symbol))
}

fn quote_for(name: &str) -> &'static str {
    if name.chars().all(|c| c.is_ascii_alphanumeric() || "_.$@".contains(c)) { "" } else { "\"" }
}

/// A row, with the number of its section, as each one's addresses may start at 0, and with its place.
type Placed<'a> = (usize, Range<usize>, Row<'a>);

/// A viewer's line numbers look much like addresses, but do not count words.
fn is_listing(rows: &[Placed]) -> bool {
    let counts_words = |pair: &[Placed]| match pair {
        [(.., Row::Word(first, ..)), (.., Row::Word(second, ..))] => first.checked_add(4) == Some(*second),
        _ => matches!(pair[0].2, Row::Symbol(_)),
    };
    matches!(rows, [(.., Row::Word(address, ..))] if address % 4 == 0) || rows.windows(2).any(counts_words)
}

/// A relocation counts from its own word, and a branch from the start of its packet.
fn relocated(symbol: &str, into_packet: u64) -> String {
    let (name, addend) = symbol.rsplit_once("+0x").unwrap_or((symbol, "0"));
    let quote = quote_for(name);
    match hexadecimal(addend).unwrap_or(0).wrapping_sub(into_packet) as i32 {
        0 => format!("{quote}{name}{quote}"),
        offset => format!("{quote}{name}{quote}{offset:+}"),
    }
}

/// Absent unless the text has such a listing. Its other lines stay as they are.
pub(super) fn packets(text: &str) -> Option<Rewritten> {
    let (mut rows, mut section) = (Vec::new(), 0);
    let (mut packets, mut targets, mut relocations) =
        (FxHashSet::default(), FxHashSet::default(), FxHashMap::default());
    for line in split(text) {
        let line = line.keeping(line.text.trim_start_matches(['>', '+', ' ', '\t']));
        let Some(row) = row(line) else { continue };
        match row {
            Row::Section => section += usize::from(!packets.is_empty()),
            Row::Word(address, starts_packet, line) => {
                packets.extend(starts_packet.then_some((section, address)));
                targets.extend(target(line.text).map(|(_, address, _)| (section, address)));
            }
            Row::Relocation(address, symbol) => _ = relocations.insert((section, address), symbol),
            Row::Symbol(_) | Row::Format => {}
        }
        rows.push((section, line.start..line.start + line.text.len(), row));
    }
    if packets.is_empty() || !is_listing(&rows) {
        return None;
    }

    let label = |section: usize, address: u64| format!(".L{section}_{address:x}");
    let (mut edits, mut packet, mut is_extended) = (Vec::new(), 0, false);
    for (section, place, row) in rows {
        match row {
            Row::Section | Row::Format | Row::Relocation(..) => edits.push((place, String::new())),
            Row::Symbol(Line { text, start, .. }) => {
                let (end, quote) = (start + text.len(), quote_for(text).to_owned());
                edits.extend([(place.start..start, String::new()), (start..start, quote.clone())]);
                edits.extend([(end..end, quote), (end..end + 1, String::new())]);
            }
            Row::Word(address, starts_packet, Line { text, start, .. }) => {
                packet = if starts_packet { address } else { packet };
                edits.push((place.start..start, String::new()));
                if starts_packet && targets.contains(&(section, address)) {
                    edits.push((start..start, label(section, address) + ": "));
                }
                // The instruction below shows the whole constant, and assembling makes the extender again.
                let extender = text.find("immext(").and_then(|at| Some(at..at + text[at..].find(')')? + 1));
                let was_extended = std::mem::replace(&mut is_extended, extender.is_some());
                let mark = if was_extended && !text.contains("##") { "##" } else { "" };
                let retargeted = target(text).map(|(place, to, shown)| {
                    let written = match (relocations.get(&(section, address)), shown) {
                        (Some(symbol), _) => relocated(symbol, address.wrapping_sub(packet)),
                        _ if packets.contains(&(section, to)) => label(section, to),
                        (_, Some(symbol)) => relocated(symbol, 0),
                        _ => (to.wrapping_sub(packet) as i32).to_string(),
                    };
                    (place, format!("{mark}{written}"))
                });
                let edit = extender.map(|place| (place, String::new())).or(retargeted);
                edits.extend(edit.map(|(place, new)| (start + place.start..start + place.end, new)));
            }
        }
    }
    Rewritten::edited(text, edits)
}
