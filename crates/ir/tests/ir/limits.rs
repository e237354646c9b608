use crate::{body, only_diagnostic, parse_clean};
use whyasm_ir::{DiagnosticKind, MAX_INTEGER_BITS, MAX_NESTING, MAX_TEXT_BYTES, MAX_VECTOR_LANES};

fn nest(open: &str, core: &str, close: &str, depth: u32) -> String {
    format!("{}{core}{}", open.repeat(depth as usize), close.repeat(depth as usize))
}

/// `text` gives a module of some size, which is read at `limit` and refused one past it.
#[track_caller]
fn assert_limit(limit: u32, text: impl Fn(u32) -> String) {
    parse_clean(&text(limit));
    assert_eq!(only_diagnostic(&text(limit + 1)).1.kind, DiagnosticKind::Limit);
    assert_eq!(only_diagnostic(&text(20_000)).1.kind, DiagnosticKind::Limit);
}

#[test]
fn widths() {
    assert_limit(MAX_INTEGER_BITS, |bits| format!("@g = global i{bits} -1"));
    assert_limit(MAX_VECTOR_LANES, |lanes| format!("declare <{lanes} x i8> @f()"));
}

#[test]
fn nesting() {
    assert_limit(MAX_NESTING, |depth| format!("declare {} @f()", nest("[1 x ", "i8", "]", depth)));
    assert_limit(MAX_NESTING, |depth| format!("declare {} @f()", nest("void (", "i8", ")*", depth)));
    assert_limit(MAX_NESTING, |depth| format!("@g = global i8 {}", nest("add (i8 ", "1", ", i8 1)", depth)));
    assert_limit(MAX_NESTING, |depth| {
        let chain: String = (0..depth).map(|n| format!("%t{n} = type {{ %t{} }}\n", n + 1)).collect();
        format!("{chain}%t{depth} = type i8")
    });
}

#[test]
fn text_length() {
    assert_eq!(only_diagnostic(&" ".repeat(MAX_TEXT_BYTES + 1)).1.kind, DiagnosticKind::Limit);
}

#[test]
fn copies_of_attribute_groups() {
    let text = format!("declare void @f() {}\nattributes #0 = {{ {} }}", "#0 ".repeat(100_000), "a".repeat(1 << 20));
    assert_eq!(only_diagnostic(&text).1.kind, DiagnosticKind::Limit);
}

#[test]
fn long_functions_need_no_deep_stack() {
    const BLOCKS: usize = 50_000;
    let block = |n| format!("b{n}: %v{} = add i32 %v{n}, 1\nbr i1 %c, label %b{}, label %b{}\n", n + 1, n + 1, n / 2);
    let blocks: String = (0..BLOCKS).map(block).collect();
    let text = format!("define i32 @f(i32 %v0, i1 %c) {{ br label %b0\n{blocks}b{BLOCKS}: ret i32 %v1 }}");
    assert_eq!(body(&parse_clean(&text), "f").blocks.len(), BLOCKS + 2);
}
