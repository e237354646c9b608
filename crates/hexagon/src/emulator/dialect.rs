//! How Hexagon's assembly is told from other text, and how a disassembler's addresses become names again.

use crate::family::disassembly::target;
use crate::pasted::parse_instruction;
use whyasm_pasted::assembly::{Dialect, Dump, Relocation};

pub static DIALECT: Dialect = Dialect { name: "Hexagon", comment: "//", has_packets: true, is_instruction, link };

const NO_TARGET: &str = "goes where the dump does not show";
const NO_DATA: &str = "names data that the dump does not show";

fn is_instruction(text: &str) -> bool {
    let is_known = |text: &str| !matches!(parse_instruction(&text.replace("gp+#", "##")), Err(None));
    text.split(['{', '}', ';']).map(str::trim).filter(|text| !text.is_empty()).take(4).any(is_known)
}

/// The instruction with a name for the number that follows `mark`.
fn naming(text: &str, mark: &str, name: &str) -> Option<String> {
    let (before, rest) = text.split_once(mark)?;
    Some([before, mark, name, rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '-')].concat())
}

fn link(dump: &Dump, index: usize) -> Result<String, &'static str> {
    let (row, text) = (&dump.rows[index], dump.rows[index].text);
    if let Some((before, _)) = text.split_once("immext(") {
        return Ok(before.to_owned());
    }
    let packet =
        dump.rows[..=index].iter().rev().take(4).find(|row| row.text.starts_with('{')).and_then(|row| row.address);
    let extender = index.checked_sub(1).map(|above| &dump.rows[above]).filter(|above| above.text.contains("immext("));
    let relocation = extender.and_then(|above| above.relocations.first()).or(row.relocations.first());
    // A relocation counts from its own word, and the instruction from the start of its packet.
    let name = |Relocation { address, kind, symbol, addend }: &Relocation| {
        let into_packet =
            if kind.contains("PCREL") { address.zip(packet).map(|(own, start)| own.wrapping_sub(start))? } else { 0 };
        let is_read = !["GOT", "TPREL", "IE", "LD", "GD", "HI16", "LO16"].iter().any(|part| kind.contains(part));
        let suffix = if text.contains("(pc,") { "@PCREL" } else { "" };
        let offset = Some(addend.wrapping_sub(into_packet as i64)).filter(|&offset| offset != 0);
        (is_read && !symbol.starts_with('.'))
            .then(|| format!("{symbol}{suffix}{}", offset.map_or(String::new(), |it| format!("{it:+}"))))
    };
    if let Some((place, address, shown)) = target(text) {
        let is_unlinked =
            packet == Some(address) && (text.contains("call") || !text.contains("if") && !text.contains("loop"));
        let symbol = || Dump::symbol(&format!("<{}>", shown?));
        let name = match relocation {
            Some(relocation) => name(relocation),
            None if is_unlinked && !dump.has_relocations => None,
            None if text.contains("call") => symbol().or_else(|| dump.label(index, address)),
            None => dump.label(index, address).or_else(symbol),
        };
        return Ok([&text[..place.start], &name.ok_or(NO_TARGET)?, &text[place.end..]].concat());
    }
    // No compiler extends a zero, so it is an address that the linker is to fill in.
    let is_address = text.contains("gp+#")
        || text.contains("(pc,")
        || naming(text, "##", "0").is_some_and(|zero| zero == text.replace("##0x0", "##0"));
    match relocation {
        Some(relocation) => name(relocation)
            .and_then(|name| naming(text, "##", &name).or_else(|| naming(text, "gp+#", &name)))
            .ok_or(NO_DATA),
        None if is_address => Err(NO_DATA),
        None => Ok(text.to_owned()),
    }
}
