//! IR that lacks something which can be told from the rest: quotes, a function, or the last brace.

use crate::pasted_forms::{FORMS, fenced};
use crate::support::{agrees, errors, explained, notes};

/// Both give the same code, and the first a note with these words.
#[track_caller]
fn reads_as(pasted: &str, whole: &str, words: &str) {
    let (report, expected) = (explained("sse2", pasted), explained("sse2", whole));
    assert_eq!((errors(&report), errors(&expected)), Default::default(), "{pasted}");
    assert_eq!(report.assembly, expected.assembly, "{pasted}");
    assert!(notes(&report).contains(words), "{pasted}: {}", notes(&report));
}

#[track_caller]
fn fails_at(text: &str, word: &str) {
    let report = explained("sse2", text);
    let fault = report.diagnostics.iter().find(|found| found.is_error());
    assert_eq!(fault.and_then(|fault| Some(fault.span?.text(text))), Some(word), "{text}: {fault:?}");
}

#[test]
fn demangled_names_are_read_wherever_a_name_may_stand() {
    for name in [
        "half(int)",
        "ns::f<int>",
        "int largest<int>(int, int)",
        "Shape::area() const",
        "Box::take() const &&",
        "std::vector<int, std::allocator<int>>::size() const",
        "(anonymous namespace)::step(void (*)(int), char const*)",
        "operator new(unsigned long)",
        "Grid::operator()(int)",
        "operator<<(Log&, int)",
        "bool operator< <int>(Key<int>, int)",
        "Ptr::operator->()",
        "main::{lambda(int)#1}::operator()(int) const",
        "std::function<int (int)>::swap[abi:v2](int)",
        "work(int) (.cold)",
    ] {
        let module = |name: &str, other: &str, table: &str| {
            format!(
                "${name} = comdat any\n@{table} = global [2 x ptr] [ptr @{name}, ptr @{other}], align 8\n\
                 declare i32 @{other}(i32 noundef, ptr) memory(none)\n\
                 define linkonce_odr range(i32 0, 9) i32 @{name}(i32 %x) #0 comdat(${name}) {{\n  \
                 store atomic ptr @{name}, ptr @{table} release, align 8\n  %r = tail call i32 @{other}(i32 %x, ptr @{name}) #1\n  ret i32 %r\n}}\n"
            )
        };
        let (other, quoted) = (format!("far::{name}"), |name: &str| format!("\"{name}\""));
        let whole = module(&quoted(name), &quoted(&other), &quoted("vtable for Shape"));
        reads_as(&module(name, &other, "vtable for Shape"), &whole, "demangled");
    }
    fails_at("define i32 @half(int)(i32 %x) {\n  %r = lshrr i32 %x, 1\n  ret i32 %r\n}", "lshrr");
    fails_at("define void @f(i32 %a)(i32 %b) {\n  ret void\n}", "(");
}

#[test]
fn instructions_get_a_function() {
    for (loose, heading, end) in [
        ("%s = add i32 %a, %b\n%t = zext i32 %s to i64", "i64 @pasted(i32 %a, i32 %b)", "ret i64 %t"),
        ("%7 = fmul float %4, %2 ; scaled\n%8 = fneg float %7", "float @pasted(float %2, float %4)", "ret float %8"),
        ("store <4 x i32> %v, ptr %p", "void @pasted(<4 x i32> %v, ptr %p)", "ret void"),
        ("%n = sub i8 0, %x\nret i8 %n", "i8 @pasted(i8 %x)", ""),
        ("xor i16 %3, %y", "i16 @pasted(i16 %y, i16 %3)", "ret i16 %4"),
        ("br i1 %c, label %a, label %b\na:\nret i32 1\nb:\nret i32 %k", "i32 @pasted(i1 %c, i32 %k)", ""),
    ] {
        reads_as(loose, &format!("define {heading} {{\nstart:\n{loose}\n{end}\n}}"), "in no function");
        agrees("--target sse2", loose);
    }
    let (before, loose) = (
        "%pair = type { i8, i32 }\ndeclare i32 @g(ptr)\n",
        "  %q = getelementptr %pair, ptr %p, i64 1\n  %r = call i32 @g(ptr %q)\n",
    );
    let whole = format!("{before}define i32 @pasted(ptr %p) {{\n{loose}  ret i32 %r\n}}");
    for (_, _, form) in FORMS {
        reads_as(&form(&format!("{before}{loose}")), &whole, "(`%p`) and returns the last value (`i32 %r`)");
    }
    let two = explained("sse2", &(fenced("%r = mul i32 %x, 2\n") + &fenced("%r = shl i32 %x, 1\n")));
    assert_eq!(two.functions.iter().map(|function| &function.name).collect::<Vec<_>>(), ["pasted", "pasted.2"]);
}

#[test]
fn a_function_is_never_made_of_a_slip() {
    fails_at("%s = add %a, %b", "%a");
    fails_at("%s = addd i32 %a, %b\n%t = mul i32 %s, %s", "addd");
    fails_at("%sum = add i32 %a, %b\n%t = mul i32 %smu, 3", "%smu");
    fails_at("%s = add i32 %a, 1\n%t = add i64 %a, 1", "%a");
    fails_at("; define i32 @f(i32 %a) {\n  %s = add i32 %a, 1\n  ret i32 %s\n}", "%s");
    fails_at("define i32 @f(i32 %a) {\n  ret i32 %a\n}\n  %s = add i32 %a, 1\n", "%s");
    let doubtful = notes(&explained("sse2", "%s = add i32 %a, %b\n%t = mul i32 %d, 3"));
    assert!(doubtful.contains("(`%a`, `%b`, `%d`)") && doubtful.contains("nothing uses `%s`"), "{doubtful}");
}

#[test]
fn only_the_last_brace_may_be_missing_and_only_after_a_whole_block() {
    let open = "define i32 @f(i32 %a) {\n  %s = add i32 %a, 1\n\n\n  ret i32 %s ; done\n";
    for (_, _, form) in FORMS {
        reads_as(&form(open), &format!("{open}}}"), "has no `}`");
    }
    for cut in
        ["define i32 @f(i32 %a) {\n  %s = add i32 %a, 1\n", &format!("{open}define void @g() {{\n  ret void\n}}")]
    {
        fails_at(cut, "");
    }
    fails_at("define void @f() {\n  br label %rest\n", "%rest");
}
