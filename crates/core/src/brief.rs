//! Assembly without the assembler's bookkeeping.

use crate::families::NOTATIONS;

/// Directives that put no byte into the code or its data.
const BOOKKEEPING: &str = ".text .data .bss .section .globl .local .weak .hidden .protected .p2align .type .size .file \
                           .ident .intel_syntax .subsections_via_symbols .build_version .private_extern .set \
                           .no_dead_strip .alt_entry .linker_option";

/// Sections that only the linker reads.
const NOTES: [&str; 3] = [".note.gnu.property", ".linker-options", ".deplibs"];

/// The lines that are left, each with its index. A blank line, which has none, sets functions and data apart.
pub fn lines(assembly: &str) -> Vec<(Option<usize>, &str)> {
    let (mut kept, mut left_out, mut record_end, mut is_note) = (Vec::new(), false, None, false);
    for (index, line) in assembly.lines().enumerate() {
        let word = line.split_whitespace().next().unwrap_or_default();
        let mut records = NOTATIONS.iter().flat_map(|notation| notation.records());
        record_end = record_end.or_else(|| records.find(|record| record.0 == word).map(|record| record.1));
        if matches!(word, ".section" | ".text" | ".data" | ".bss") {
            is_note = NOTES.iter().any(|name| line.contains(name));
        }
        if is_note || record_end.is_some() || is_bookkeeping(line, word) {
            (left_out, record_end) = (true, record_end.filter(|&end| end != word));
            continue;
        }
        if std::mem::take(&mut left_out) && !kept.is_empty() && starts_symbol(word) {
            kept.push((None, ""));
        }
        kept.push((Some(index), line));
    }
    kept
}

pub fn code(assembly: &str) -> String {
    lines(assembly).into_iter().flat_map(|(_, line)| [line, "\n"]).collect()
}

fn is_bookkeeping(line: &str, word: &str) -> bool {
    let is_directive =
        word.starts_with(".cfi_") || word.starts_with('.') && BOOKKEEPING.split(' ').any(|known| known == word);
    let is_banner = line.ends_with("-- End function") || word.len() <= 2 && line.contains("-- Begin function");
    let ends_function = word.trim_start_matches('.').starts_with("Lfunc_end");
    let is_familys = NOTATIONS.iter().any(|notation| notation.is_bookkeeping(line, word));
    word.is_empty() || is_directive || is_familys || is_banner || ends_function
}

/// Whether the word is a label, other than that of a basic block.
fn starts_symbol(word: &str) -> bool {
    word.ends_with(':') && word != "liveins:" && !word.trim_start_matches('.').starts_with("LBB")
}

#[cfg(test)]
mod tests {
    #[test]
    fn bookkeeping_and_records_go_and_data_stays() {
        let assembly = "\t.text\nf:\n\t.cfi_startproc\n.LBB0_1:\n\tret\n.Lfunc_end0:\n\t.amdgpu_metadata\nname: f\n\
                        \t.end_amdgpu_metadata\n\t.section .note.gnu.property\n\t.long 4\n\t.data\n.Lg:\n\t.long 1";
        assert_eq!(super::code(assembly), "f:\n.LBB0_1:\n\tret\n\n.Lg:\n\t.long 1\n");
    }
}
