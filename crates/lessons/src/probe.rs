//! Makes a function work on another value than one of its arguments, however its text is laid out.

use whyasm_family::definitions;
use whyasm_ir::Name;

const STAND_IN: &str = "%lesson.probe";

/// In each function, the argument with this index gives way to the result of `instruction`. There `{0}` is the first
/// argument, and so on.
pub(crate) fn with_stand_in(text: &str, (index, instruction): &(usize, String)) -> String {
    let (module, _) = whyasm_ir::parse(text);
    let mut bodies: Vec<_> = definitions(&module).filter_map(|(_, function)| function.body.as_ref()).collect();
    bodies.sort_by_key(|body| body.insts.first().map(|inst| inst.span));
    let (mut probed, mut done) = (String::new(), 0);
    for body in bodies {
        let spelt = |name: &Name| match name {
            Name::Written(span) => format!("%{}", span.text(text)),
            Name::Number(number) => format!("%{number}"),
            Name::None => String::new(),
        };
        let names: Vec<_> = body.param_names.iter().map(spelt).collect();
        let (Some(name), Some(first), Some(last)) = (names.get(*index), body.insts.first(), body.insts.last()) else {
            continue;
        };
        let (start, end) = (first.span.start as usize, last.span.end as usize);
        let Some((before, code)) = text.get(done..start).zip(text.get(start..end)) else { continue };
        let named =
            (0..).zip(&names).fold(instruction.clone(), |it, (at, name)| it.replace(&format!("{{{at}}}"), name));
        probed += &format!("{before}{STAND_IN} = {named}\n{}", with_uses_replaced(code, name));
        done = end;
    }
    probed + &text[done..]
}

fn with_uses_replaced(code: &str, name: &str) -> String {
    let goes_on = |rest: &str| rest.starts_with(|c: char| c.is_ascii_alphanumeric() || "-$._".contains(c));
    let mut pieces = code.split(name);
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |done, rest| done + if goes_on(rest) { name } else { STAND_IN } + rest)
}
