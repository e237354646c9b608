use crate::{body, function, only_diagnostic};
use whyasm_ir::{DiagnosticKind, SymbolKind, parse};

fn between_good_functions(faulty: &str) -> String {
    format!("define void @before() {{ ret void }}\n{faulty}\ndefine ptr @after() {{ ret ptr @before }}")
}

#[test]
fn a_syntax_error_stays_in_its_function() {
    for (faulty, place, fragment) in [
        ("define void @f() {\n %r = mull i32 1, 2\n ret void\n}", "mull", "did you mean `mul`?"),
        ("define void @f() {\n call void @f()\n stor i8 0, ptr null\n ret void\n}", "stor", "did you mean `store`?"),
        ("define void @f() {\n %r = xor nsw i8 1, 2\n ret void\n}", "nsw", "does not take"),
        ("define void @f() {\n @r = add i8 1, 2\n ret void\n}", "@r", "expected an instruction"),
        ("define void @f() {\n ret void", "", "expected `}`"),
        ("define void @f() {\n call void @f(i8 \"oops)\n}", "\"oops)", "never closed"),
        ("define void @f() {\n ret\u{a0}void\n}", "\u{a0}", "U+00A0"),
        ("define void @f(flaot %x) { ret void }", "flaot", "did you mean `float`?"),
        ("define fastcc internal void @f() { ret void }", "internal", "expected a type"),
        ("define int @f() { ret void }", "int", "expected a type"),
    ] {
        let text = between_good_functions(faulty);
        let (module, diagnostic) = only_diagnostic(&text);
        assert_eq!((diagnostic.kind, diagnostic.symbol.as_deref()), (DiagnosticKind::Syntax, Some("f")), "{faulty}");
        assert_eq!(diagnostic.span.unwrap().text(&text), place);
        assert!(diagnostic.message.contains(fragment), "{diagnostic:?}");
        assert_eq!((body(&module, "before").insts.len(), body(&module, "after").insts.len()), (1, 1));
    }
}

#[test]
fn a_faulty_function_keeps_its_signature_and_its_callers() {
    let (module, _) =
        only_diagnostic("define void @f(i8 %a) { oops }\ndefine void @g() { call void @f(i8 1) ret void }");
    assert_eq!(function(&module, "f").signature.params.len(), 1);
    assert_eq!(body(&module, "g").insts.len(), 2);
}

#[test]
fn stray_text_spares_its_neighbours() {
    for stray in
        ["defien void @f() {\n ret void\n}", "!0 = !{}\nsome words\nand more", "define i8 f() {\n ret ptr @after\n}"]
    {
        let (module, diagnostic) = only_diagnostic(&between_good_functions(stray));
        assert_eq!((diagnostic.kind, diagnostic.symbol), (DiagnosticKind::Syntax, None));
        assert_eq!((body(&module, "before").insts.len(), body(&module, "after").insts.len()), (1, 1));
    }
}

#[test]
fn diagnostics_come_in_source_order() {
    let (_, diagnostics) = parse("define void @a() { x }\n@b = global y\n%c = type z\ndefine w @d()");
    let symbols: Vec<_> = diagnostics.iter().map(|diagnostic| diagnostic.symbol.as_deref()).collect();
    assert_eq!(symbols, [Some("a"), Some("b"), None, Some("d")]);
}

#[test]
fn other_languages_give_few_errors() {
    only_diagnostic(&"#define N 1\nint twice(int x) { return 2 * x; }\n".repeat(100));
    let (_, diagnostics) = parse(&"(define (twice x) (* 2 x))\n$total = 1\n".repeat(100));
    assert_eq!(diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count(), 4);
    assert_eq!(diagnostics.last().unwrap().kind, DiagnosticKind::Note);
}

#[test]
fn damage_at_any_place_gives_a_body_or_a_diagnostic() {
    let good = r#"%t = type { i8, %t* }
        @s = constant { [2 x i8], half } { [2 x i8] c"\00a", half 0xH3C00 }, align 2
        define i8 @f(%t* byval %p, <2 x i8> %v) #0 {
          %a = getelementptr %t, %t* %p, i32 0, i32 1, !dbg !0
          %b = call i8 (i8, ...) @llvm.x(i8 s0xF, metadata !{})
          switch i8 %b, label %"n" [ i8 1, label %n ]
        n: %c = phi i8 [ %b, %0 ], [ %b, %0 ]
          ret i8 %c
        }
        attributes #0 = { "a"="b" }"#;
    assert_eq!(parse(good).1, []);
    for cut in 0..good.len() {
        let (head, tail) = (&good[..cut], &good[cut + 1..]);
        let replaced = ["", "\"", "é", "(", "}", "*", "9", "\n", "#", ":"].map(|piece| format!("{head}{piece}{tail}"));
        for text in replaced.iter().map(String::as_str).chain([head, tail]) {
            let (module, diagnostics) = parse(text);
            for span in diagnostics.iter().map(|diagnostic| diagnostic.span.unwrap()) {
                assert!(text.get(span.start as usize..span.end as usize).is_some(), "{text}");
            }
            let lost_body = module.symbols.iter().any(|symbol| {
                symbol.name == "f" && matches!(&symbol.kind, SymbolKind::Function(function) if function.body.is_none())
            });
            assert!(!lost_body || !diagnostics.is_empty(), "{text}");
        }
    }
}
