//! How AMDGPU's assembly is told from other text, and how a disassembler's addresses become names again.

use crate::reader::number;
use whyasm_pasted::assembly::{Dialect, Dump, Relocation};

pub static DIALECT: Dialect = Dialect { name: "AMDGPU", comment: ";", has_packets: false, is_instruction, link };

const UNITS: [&str; 9] = ["s_", "v_", "ds_", "global_", "flat_", "buffer_", "scratch_", "image_", "tbuffer_"];

const NO_TARGET: &str = "goes where the dump does not show";
const NO_DATA: &str = "leads to an address that the dump does not show";

fn is_instruction(text: &str) -> bool {
    UNITS.iter().any(|unit| text.starts_with(unit)) && !text.contains('=')
}

fn link(dump: &Dump, index: usize) -> Result<String, &'static str> {
    let (row, text) = (&dump.rows[index], dump.rows[index].text);
    let (start, last) = text.rsplit_once(' ').unwrap_or((text, ""));
    let is_relocated = |next: &whyasm_pasted::assembly::Row| !next.relocations.is_empty();
    match &row.relocations[..] {
        // The operand counts words from the next instruction.
        [] if text.starts_with("s_branch") || text.starts_with("s_cbranch") => {
            let target = |(own, words): (u64, i64)| own.wrapping_add_signed(4 + 4 * i64::from(words as i16));
            let label = row.address.zip(number(last)).and_then(|found| dump.label(index, target(found)));
            Ok(format!("{start} {}", label.ok_or(NO_TARGET)?))
        }
        [] if text.starts_with("s_getpc") && !dump.rows[index..].iter().take(4).any(is_relocated) => Err(NO_DATA),
        // A shader ends where this padding starts.
        [] if text == "s_code_end" => Ok(String::new()),
        [] => Ok(text.to_owned()),
        [Relocation { kind, symbol, addend, .. }] if !symbol.starts_with('.') => {
            let suffix = kind.trim_start_matches("R_AMDGPU_").to_ascii_lowercase().replace('_', "@");
            Ok(match symbol.starts_with("SCRATCH_RSRC") {
                true => format!("{start} {symbol}"),
                false => format!("{start} {symbol}@{suffix}{addend:+}"),
            })
        }
        _ => Err(NO_DATA),
    }
}
