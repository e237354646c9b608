//! How x86's assembly is told from other text, and how a disassembler's addresses become names again.

use super::described;
use super::reader::{Fault, Instruction, Setting};
use whyasm_judge::cpu::Image;
use whyasm_pasted::assembly::{Dialect, Dump, Relocation};

pub static DIALECT: Dialect = Dialect { name: "x86", comment: "#", has_packets: false, is_instruction, link };

const NO_TARGET: &str = "goes where the dump does not show";
const NO_DATA: &str = "names data that the dump does not show";
const UNREAD: &str = "has a relocation that the emulator does not read";

fn is_instruction(text: &str) -> bool {
    let (text, image) = (text.split(';').next().unwrap_or_default().trim(), &Image::default());
    let is_read = |(is_intel, word)| {
        !matches!(Instruction::read(text, false, Setting { is_intel, word, image }), Err(Fault::Impossible(_)))
    };
    !text.is_empty()
        && !text.starts_with('{')
        && (described::read(text).is_some() || [(false, 8), (true, 8), (false, 4), (true, 4)].into_iter().any(is_read))
}

fn sum(symbol: &str, addend: i64) -> String {
    if addend == 0 { symbol.to_owned() } else { format!("{symbol}{addend:+}") }
}

fn callee(Relocation { kind, symbol, addend, .. }: &Relocation) -> Option<String> {
    (matches!(addend, 0 | -4) && !is_section(symbol) && !kind.contains("GOT")).then(|| symbol.clone())
}

/// Until it is linked, a call or a jump to another file goes to the next instruction, or into itself.
fn branch(dump: &Dump, index: usize, mnemonic: &str, address: u64, shown: &str) -> Option<String> {
    let row = &dump.rows[index];
    if let Some(relocation) = row.relocations.first() {
        return callee(relocation);
    }
    let is_sure =
        dump.has_relocations || row.length == 2 || row.address.is_some_and(|own| own.wrapping_add(2) == address);
    if dump.end(index) == Some(address) && !is_sure {
        return None;
    }
    let is_next = dump.rows.get(index + 1).is_some_and(|next| next.starts_function) && row.address.is_none();
    let symbol = || Dump::symbol(shown).filter(|_| is_sure || !is_next);
    if mnemonic.contains("call") {
        symbol().or_else(|| dump.label(index, address))
    } else {
        dump.label(index, address).or_else(symbol)
    }
}

/// The instruction with another displacement from `rip`.
fn from_rip(text: &str, target: &str) -> Option<String> {
    if let Some((before, after)) = text.split_once("(%rip)") {
        return Some(format!(
            "{}{target}(%rip){after}",
            before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '-')
        ));
    }
    let (before, rest) = text.split_once("[rip")?;
    Some(format!("{before}[rip+{target}{}", &rest[rest.find(']')?..]))
}

fn relative(dump: &Dump, index: usize, text: &str, comment: &str) -> Result<String, &'static str> {
    let (reached, shown) = comment.trim().split_once(' ').unwrap_or((comment.trim(), ""));
    let reached = u64::from_str_radix(reached.trim_start_matches("0x"), 16).ok();
    let target = match &dump.rows[index].relocations[..] {
        // Only a linked program has a distance there.
        [] if from_rip(text, "0x0").is_some_and(|zero| zero == text)
            || ["[rip]", "\t(%rip)", " (%rip)", "*(%rip)"].iter().any(|it| text.contains(it)) =>
        {
            None
        }
        [] => Dump::symbol(shown).filter(|_| !shown.contains('@')),
        [Relocation { address, kind, symbol, addend }] => {
            let suffixes = [("_PC32", ""), ("GOTPCREL", "@GOTPCREL"), ("GOTTPOFF", "@GOTTPOFF")];
            let (_, suffix) = suffixes.iter().find(|known| kind.contains(known.0)).ok_or(UNREAD)?;
            // The distance counts from the end of the instruction, which an immediate may put further off.
            let rest = address.zip(dump.end(index).or(reached)).map(|(field, end)| end.wrapping_sub(field) as i64);
            let has_immediate = text.contains('$')
                || text.rsplit(',').next().is_some_and(|it| {
                    it.trim().starts_with(|c: char| c.is_ascii_digit() || c == '-') && !it.contains('(')
                });
            let rest = rest.or((!has_immediate).then_some(4)).filter(|_| !is_section(symbol));
            rest.map(|rest| sum(&[symbol, *suffix].concat(), addend.wrapping_add(rest)))
        }
        _ => return Err(UNREAD),
    };
    target.and_then(|target| from_rip(text, &target)).ok_or(NO_DATA)
}

/// A constant of the compiler's is in a section that the dump leaves out.
fn is_section(symbol: &str) -> bool {
    [".text", ".rodata", ".data", ".bss", ".tbss", ".tdata", ".LC"].iter().any(|start| symbol.starts_with(start))
}

/// Adds the symbol to the immediate, which is the last field if there is one, or else to the displacement.
fn absolute(dump: &Dump, index: usize, text: &str, relocation: &Relocation) -> Result<String, &'static str> {
    let Relocation { address, kind, symbol, addend } = relocation;
    if is_section(symbol) {
        return Err(NO_DATA);
    } else if !["R_X86_64_32", "R_X86_64_32S", "R_X86_64_64", "R_386_32"].contains(kind) {
        return Err(UNREAD);
    }
    let (mnemonic, operands) = text.split_once([' ', '\t']).ok_or(UNREAD)?;
    let (name, mut operands) = (sum(symbol, *addend), operands.trim().to_owned());
    let is_att = text.contains(['%', '$', '*']) && !text.contains('[');
    let last = operands.rfind(',').map_or(0, |at| at + 1);
    let is_number = operands[last..].trim().starts_with(|c: char| c.is_ascii_digit() || c == '-');
    let immediate =
        if is_att { operands.find('$').map(|at| (at + 1, "")) } else { is_number.then_some((last, "offset ")) };
    let place = match operands.find(['(', '[']).filter(|_| is_att || operands.contains('[')) {
        Some(at) if !is_att => Some(at + 1),
        None if !is_att => operands.find(':').map(|at| at + 1),
        Some(at) => Some(operands[..at].trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '-').len()),
        None => {
            let mut starts = [0].into_iter().chain(operands.match_indices([',', ' ', '*']).map(|it| it.0 + 1));
            starts.find(|&at| operands[at..].starts_with(|c: char| c.is_ascii_digit()))
        }
    };
    let is_last = address.zip(dump.end(index)).map(|(field, end)| end.wrapping_sub(field) == 4);
    let (at, keyword) = match (immediate, place) {
        (Some(immediate), None) => immediate,
        (Some(immediate), Some(_)) if is_last.ok_or(UNREAD)? => immediate,
        (_, place) => (place.ok_or(UNREAD)?, ""),
    };
    let plus = if operands[at..].starts_with('(') { "" } else { "+" };
    operands.insert_str(at, &format!("{keyword}{name}{plus}"));
    Ok(format!("{mnemonic} {operands}"))
}

/// Whether it reaches memory at a fixed address, perhaps with an index.
fn has_fixed_address(text: &str) -> bool {
    let setting =
        Setting { is_intel: !text.contains(['%', '$', '*']) || text.contains('['), word: 8, image: &Image::default() };
    let read = Instruction::read(text, false, setting)
        .or_else(|_| Instruction::read(text, false, Setting { word: 4, ..setting }));
    read.is_ok_and(|Instruction { mnemonic, operands, .. }| {
        let mut addresses = operands.iter().filter_map(|operand| operand.address());
        !["lea", "nop"].contains(&&*mnemonic)
            && addresses.any(|it| it.base.is_none() && !it.is_per_thread && it.displacement.is_constant())
    })
}

fn link(dump: &Dump, index: usize) -> Result<String, &'static str> {
    let row = &dump.rows[index];
    let (before, shown) = row.text.split_at(row.text.find(['<', '#', ';']).unwrap_or(row.text.len()));
    let text = before.trim_end();
    if let Some((mnemonic, target)) = text.rsplit_once([' ', '\t'])
        && mnemonic.split_whitespace().last().is_some_and(|it| it.starts_with('j') || it.starts_with("call"))
    {
        let address = u64::from_str_radix(target.trim_start_matches("0x"), 16);
        if let Ok(address) = address {
            return Ok(format!("{mnemonic} {}", branch(dump, index, mnemonic, address, shown).ok_or(NO_TARGET)?));
        }
    } else if shown.starts_with('<') {
        // A name stands in the place of the whole operand, which says nothing of an offset or a table of addresses.
        let is_branch = !text.contains([' ', '\t']) && (text.starts_with('j') || text.starts_with("call"));
        let named = row.relocations.first().map_or_else(|| Dump::symbol(shown), callee);
        return Ok(format!(
            "{text} {}",
            named.filter(|_| is_branch).ok_or(if is_branch { NO_TARGET } else { NO_DATA })?
        ));
    }
    match &row.relocations[..] {
        _ if text.contains("(%rip)") || text.contains("[rip") => {
            relative(dump, index, text, shown.trim_start_matches(['#', ';']))
        }
        [] if has_fixed_address(text) => Err(NO_DATA),
        [] => Ok(text.to_owned()),
        [relocation] => absolute(dump, index, text, relocation),
        _ => Err(UNREAD),
    }
}
