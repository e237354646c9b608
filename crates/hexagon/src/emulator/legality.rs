//! Asks the assembler whether a packet can be encoded.

use crate::family::VERSIONS;
use crate::packet::{Assembled, Assembler, Packet};
use crate::pasted::{MARKS, parse_instruction};

/// As the newest version that has this packet encodes it, or else why none has it. `marks` is what follows its `}`.
pub fn assemble(texts: &[&str], marks: &str) -> Result<Assembled, String> {
    let (mut packet, mut symbols) = (Packet::default(), Vec::new());
    for mark in marks.split(':').map(str::trim).filter(|mark| !mark.is_empty()) {
        match MARKS.iter().find(|known| known.0 == mark) {
            Some((_, 0)) => packet.keeps_memory_order = true,
            Some((_, loops)) => packet.ends_loops |= loops,
            None => return Err(format!("a packet cannot end in `:{mark}`")),
        }
    }
    for text in texts {
        // The assembler makes a load from small data of a pooled constant, and such a load needs no extender.
        let load = |(target, rest): (&str, &str)| {
            format!("{target} mem{}(##0)", if rest.starts_with("64") { 'd' } else { 'w' })
        };
        let plain = text.split_once("CONST").map_or_else(|| text.replace("gp+#", "##"), load);
        let (mut instruction, symbol) = match parse_instruction(&plain) {
            Ok(parsed) => parsed,
            Err(reason) => {
                return Err(reason
                    .unwrap_or_else(|| format!("`{text}` is not one of the Hexagon instructions that whyasm knows")));
            }
        };
        instruction.is_extended &= plain == *text;
        instruction.symbol = symbol.as_ref().map(|_| symbols.len() as u32);
        symbols.extend(symbol);
        packet.instructions.push(instruction);
    }
    let mut outcomes = VERSIONS.into_iter().rev().map(|version| {
        let decide = &mut |attempt: whyasm_rules::Attempt, _| attempt.passed;
        packet.clone().assemble(&mut Assembler { version, symbols: &symbols, explain: false, is_brief: false, decide })
    });
    let newest = outcomes.next().ok_or("there is no version of Hexagon")?;
    newest.or_else(|fault| outcomes.find_map(Result::ok).ok_or(fault.message))
}
