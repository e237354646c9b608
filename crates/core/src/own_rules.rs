//! Which of a user's rules belong to another family than the one that they are to run on.

use std::ops::Range;
use whyasm_rules::RuleSet;

/// A rule that only another family can read.
pub(crate) struct Stranger {
    pub id: String,
    pub family: &'static str,
    /// What stops it here.
    pub reason: String,
}

/// The text with the strangers blanked, so that places stay true. A rule that no family reads stays in, as a fault.
pub(crate) fn without_strangers(
    text: &str,
    mut own: RuleSet,
    mut others: Vec<(&'static str, RuleSet)>,
) -> (String, Vec<Stranger>) {
    let (mut kept, mut strangers, mut group) = (String::new(), Vec::new(), "");
    for piece in pieces(text).into_iter().map(|range| &text[range]) {
        let (is_group, alone) = (piece.trim_start().starts_with("group"), format!("{group}\n{piece}"));
        let stranger = own.overlay(&alone).err().filter(|_| !is_group).and_then(|fault| {
            let family = others.iter_mut().find_map(|(family, set)| set.overlay(&alone).ok().map(|()| *family))?;
            let words =
                piece.lines().filter(|line| !line.trim_start().starts_with("//")).flat_map(str::split_whitespace);
            let id = words.skip_while(|word| *word != "rule").nth(1)?.to_owned();
            Some(Stranger { id, family, reason: fault.message })
        });
        if is_group {
            group = piece.lines().next().unwrap_or_default();
        }
        match stranger {
            Some(stranger) => {
                kept.extend(piece.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
                strangers.push(stranger);
            }
            None => kept.push_str(piece),
        }
    }
    (kept, strangers)
}

/// All of the text, cut before each `group` and before each rule's sentence.
fn pieces(text: &str) -> Vec<Range<usize>> {
    let (mut starts, mut at, mut is_in_sentence) = (vec![0], 0, false);
    for line in text.split_inclusive('\n') {
        let (first, is_sentence) = (line.split_whitespace().next(), line.trim_start().starts_with("///"));
        if is_sentence && !is_in_sentence || first == Some("group") {
            starts.push(at);
        }
        is_in_sentence = is_sentence || is_in_sentence && first.is_none_or(|word| word.starts_with("//"));
        at += line.len();
    }
    starts.push(at);
    starts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}
