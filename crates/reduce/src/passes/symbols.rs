//! Cuts functions, variables and all else that has a name at the top level.

use crate::draft::{Draft, Tokens};
use crate::edit::{Edit, cut, replace};
use std::collections::HashMap;
use whyasm_ir::TokenKind;

/// A declaration cannot have these.
const LINKAGES: [&str; 7] =
    ["private", "internal", "available_externally", "linkonce", "linkonce_odr", "weak", "weak_odr"];

/// Makes a declaration of a definition.
fn declared(draft: &Draft, item: &Tokens) -> Option<Edit> {
    let name = draft.name_of(item).filter(|_| draft.word(item.start) == "define")?;
    let start = item.start + 1 + usize::from(LINKAGES.contains(&draft.word(item.start + 1)));
    Some(vec![replace(item.start..start, "declare"), cut(draft.after(name + 1)..item.end)])
}

pub fn bodies(draft: &Draft) -> Vec<Edit> {
    draft.items.iter().filter_map(|item| declared(draft, item)).collect()
}

/// Cuts every body but that of one function, or none if there is no such function.
pub fn other_bodies(draft: &Draft, kept: &str) -> Edit {
    let Some(symbol) = draft.module.symbols.iter().find(|symbol| symbol.name == kept) else { return Edit::new() };
    let name = draft.within(symbol.span).start;
    draft.items.iter().filter(|item| !item.contains(&name)).filter_map(|item| declared(draft, item)).flatten().collect()
}

/// Makes each variable start as zero, which frees what it points to.
pub fn initial_values(draft: &Draft) -> Vec<Edit> {
    let zeroed = |item: &Tokens| {
        let mut parts = draft.outermost(item.clone());
        parts.find(|&at| {
            draft.kind(item.start) == TokenKind::Global && ["global", "constant"].contains(&draft.word(at))
        })?;
        let mut value = parts.skip(1).take_while(|&at| draft.word(at) != ",").peekable();
        if value.next_if(|&at| draft.word(at) == "addrspace").is_some() {
            value.next();
        }
        let start = value.next()?;
        let end = draft.after(value.last().unwrap_or(start));
        Some(vec![replace(start..end, "zeroinitializer")])
    };
    draft.items.iter().filter_map(zeroed).collect()
}

/// Cuts the items that no definition of a function, and no list of metadata, leads to.
pub fn unused(draft: &Draft) -> Edit {
    let key = |at: usize| draft.word(at).replace('"', "");
    let is_list = |at: usize| draft.word(at).strip_prefix('!').is_some_and(|name| name.parse::<u32>().is_err());
    let (mut waiting, mut unreached) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    for item in &draft.items {
        match draft.name_of(item).filter(|&name| draft.word(item.start) != "define" && !is_list(name)) {
            Some(name) => unreached.entry(key(name)).or_default().push(item),
            None => waiting.push(item),
        }
    }
    while let Some(item) = waiting.pop() {
        for at in item.clone() {
            let name = match draft.kind(at) {
                // Without a name, it is the symbol's own.
                TokenKind::Word if draft.word(at) == "comdat" => {
                    draft.name_of(item).map(|name| key(name).replacen('@', "$", 1))
                }
                TokenKind::Word | TokenKind::Number | TokenKind::String | TokenKind::Punctuation(_) => None,
                _ => Some(key(at)),
            };
            waiting.extend(name.and_then(|name| unreached.remove(&name)).unwrap_or_default());
        }
    }
    unreached.into_values().flatten().cloned().map(cut).collect()
}
