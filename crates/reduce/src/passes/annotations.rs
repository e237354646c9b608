//! Cuts what the IR is valid without: attributes, flags, metadata and directives. The triple stays.

use crate::draft::{Draft, Tokens};
use crate::edit::{Edit, cut, replace};
use std::collections::BTreeMap;
use whyasm_ir::TokenKind;

const OPTIONAL: &str = "nuw nsw nusw inbounds inrange exact disjoint nneg samesign nnan ninf nsz arcp contract afn \
    reassoc fast tail musttail notail volatile private internal linkonce linkonce_odr weak weak_odr hidden protected \
    dso_local unnamed_addr local_unnamed_addr comdat noundef nonnull noalias nocapture captures readonly readnone \
    writeonly writable initializes dereferenceable dereferenceable_or_null dead_on_unwind dead_on_return range \
    nofpclass returned nofree immarg nounwind memory noinline optnone optsize minsize uwtable";

/// A call and its callee must agree on these, so they go from all places or from none.
const OF_CALLS: [&str; 7] = ["signext", "zeroext", "inreg", "byval", "sret", "fastcc", "coldcc"];

/// Each with the name of its kind.
fn all(draft: &Draft) -> Vec<(&str, Tokens)> {
    let mut found = Vec::new();
    for item in &draft.items {
        match (draft.word(item.start), draft.word(item.start + 1)) {
            (kind @ ("source_filename" | "module" | "uselistorder"), _) | ("target", kind @ "datalayout") => {
                found.push((kind, item.clone()));
            }
            ("attributes", _) => {
                let mut at = item.start + 4;
                while at + 1 < item.end {
                    let end = if draft.word(at + 1) == "=" { at + 3 } else { draft.after_arguments(at) };
                    found.push((draft.word(at), at..end));
                    at = end;
                }
            }
            (name, _) if name.starts_with('!') => {
                found.extend(name[1..].parse::<u32>().is_err().then(|| (name, item.clone())));
            }
            _ => found.extend((item.start + 1..item.end).filter_map(|at| starting_at(draft, at))),
        }
    }
    found
}

fn starting_at(draft: &Draft, at: usize) -> Option<(&str, Tokens)> {
    let word = draft.word(at);
    let with_comma = at - usize::from(draft.word(at - 1) == ",");
    Some(match (draft.kind(at), word) {
        (TokenKind::AttributeGroup, _) => (word, at..at + 1),
        (TokenKind::DebugRecord, _) => ("!dbg", at..draft.after_arguments(at)),
        (TokenKind::Metadata, _) => (word, with_comma..draft.after_attachment(at)?),
        (TokenKind::String, _) if draft.word(at + 1) == "=" => (word, at..at + 3),
        (TokenKind::Label, _) if draft.word(at - 1) == "{" => ("entry", at..at + 1),
        (_, "call") if draft.word(at + 2).starts_with("@llvm.dbg.") => {
            ("!dbg", at - usize::from(draft.word(at - 1) == "tail")..draft.after_arguments(at + 2))
        }
        (_, "align" | "section") => (word, with_comma..at + 2),
        (_, "personality") => (word, at..at + 3),
        (TokenKind::Word, _) if OF_CALLS.contains(&word) || OPTIONAL.split(' ').any(|known| known == word) => {
            (word, with_comma..draft.after_arguments(at))
        }
        _ => return None,
    })
}

/// An edit for each kind, which cuts it from everywhere. The entry's label stays until the blocks are settled.
pub fn by_kind(draft: &Draft) -> Vec<Edit> {
    let mut kinds = BTreeMap::<_, Edit>::new();
    for (kind, tokens) in all(draft).into_iter().filter(|found| found.0 != "entry") {
        kinds.entry(kind).or_default().push(cut(tokens));
    }
    kinds.into_values().collect()
}

pub fn singly(draft: &Draft) -> Vec<Edit> {
    all(draft).into_iter().filter(|found| !OF_CALLS.contains(&found.0)).map(|found| vec![cut(found.1)]).collect()
}

/// Leaves one feature of a function's list, or else all but one.
pub fn features(draft: &Draft) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (_, tokens) in all(draft).into_iter().filter(|found| found.0 == "\"target-features\"") {
        let list: Vec<_> = draft.word(tokens.end - 1).trim_matches('"').split(',').collect();
        let fewer = (0..list.len()).map(|index| [&list[..index], &list[index + 1..]].concat().join(","));
        let lists = list.iter().map(|&feature| feature.to_owned()).chain(fewer).filter(|_| list.len() > 1);
        edits.extend(lists.map(|list| vec![replace(tokens.end - 1..tokens.end, format!("\"{list}\""))]));
    }
    edits
}
