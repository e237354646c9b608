//! Names each value after the variable that it holds: `%sum`, `%sum.1` and so on.

use super::tokens;
use rustc_hash::{FxHashMap, FxHashSet};
use whyasm_ir::{Body, DebugInfo, Function, InstKind, Name, Span, TokenKind, Variable, variables_of};

pub(super) fn renamed(ir: &str) -> String {
    let (variables, (module, _)) = (DebugInfo::read(ir).variables, whyasm_ir::parse(ir));
    let mut functions: Vec<_> = module.symbols.iter().filter_map(|it| Some((it.span, it.function()?))).collect();
    functions.sort_by_key(|(span, _)| *span);
    let (mut text, mut done) = (String::with_capacity(ir.len()), 0);
    for (name, function) in functions {
        let Some((body, last)) = function.body.as_ref().and_then(|body| Some((body, body.insts.last()?))) else {
            continue;
        };
        let span = Span { start: name.end, end: last.span.end };
        let names = new_names(ir, span, (function, body), &variables);
        for token in tokens(ir, span).filter(|token| token.kind == TokenKind::Local) {
            if let Some(new) = names.get(token.name_span().text(ir)) {
                text.extend([&ir[done..token.name_span().start as usize], new]);
                done = token.span.end as usize;
            }
        }
    }
    text + &ir[done..]
}

/// By the old name.
fn new_names(
    ir: &str,
    span: Span,
    (function, body): (&Function, &Body),
    all: &[Variable],
) -> FxHashMap<String, String> {
    let spelt = |name: Name| match name {
        Name::Written(span) => span.text(ir).to_owned(),
        Name::Number(number) => number.to_string(),
        Name::None => String::new(),
    };
    let is_plain = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let variables: Vec<_> =
        variables_of((function, body), ir, all).into_iter().map(|it| it.filter(|it| !it.is_address)).collect();
    let known: FxHashSet<&str> = variables.iter().flatten().map(|variable| variable.name).collect();
    let results = body.insts.iter().map(|inst| (inst.name, matches!(inst.kind, InstKind::Phi(_))));
    let values = body.param_names.iter().map(|&name| (name, false)).chain(results);
    let held = values.zip(variables).filter_map(|((name, is_phi), variable)| {
        let old = spelt(name);
        // A phi may have no record, but clang has named it after its variable: `%sum.0.lcssa`.
        let stem = || known.get(old.split('.').next()?).copied().filter(|_| is_phi);
        let new = variable.map(|variable| variable.name).or_else(stem)?;
        (is_plain(new) && old != new).then_some((old, new))
    });
    // What leaves a loop is the last of its variable's values, wherever its block stands.
    let mut held: Vec<_> = held.collect();
    held.sort_by_key(|(old, _)| old.contains(".lcssa"));

    let names = tokens(ir, span).filter(|token| matches!(token.kind, TokenKind::Local | TokenKind::Label));
    let mut taken: FxHashSet<String> = names.map(|token| token.name_span().text(ir).to_owned()).collect();
    held.iter().for_each(|(old, _)| _ = taken.remove(old));
    let mut counts = FxHashMap::<&str, u32>::default();
    let mut fresh = |name| loop {
        let count = counts.entry(name).or_default();
        let new = if *count == 0 { name.to_owned() } else { format!("{name}.{count}") };
        *count += 1;
        if taken.insert(new.clone()) {
            break new;
        }
    };
    held.into_iter().map(|(old, variable)| (old, fresh(variable))).collect()
}
