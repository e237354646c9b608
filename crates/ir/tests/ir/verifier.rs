use crate::{body, function, only_diagnostic, parse_clean};
use whyasm_ir::DiagnosticKind;

fn wrap(instructions: &str) -> String {
    format!(
        "%opaque = type opaque
        define void @f(i32 %i, float %x, ptr %p, <2 x i32> %v, i1 %c) {{\nentry: {instructions}\nret void }}"
    )
}

#[track_caller]
fn assert_refused(kind: DiagnosticKind, cases: &[(&str, &str)]) {
    for (instructions, fragment) in cases {
        let (module, diagnostic) = only_diagnostic(&wrap(instructions));
        assert!(diagnostic.kind == kind && diagnostic.message.contains(fragment), "{instructions}: {diagnostic:?}");
        assert_eq!(diagnostic.symbol.as_deref(), Some("f"));
        assert!(function(&module, "f").body.is_none());
    }
}

#[test]
fn operand_types() {
    let cases = [
        ("add float %x, %x", "`add` takes integers"),
        ("fneg i32 %i", "floating-point"),
        ("add i32 %i, %x", "`%x` has the type `float`"),
        ("icmp eq float %x, %x", "integers or pointers"),
        ("trunc i32 %i to i32", "narrower"),
        ("fpext half 1.0 to bfloat", "wider"),
        ("zext <2 x i32> %v to i64", "lanes"),
        ("ptrtoint i32 %i to i64", "pointers into integers"),
        ("bitcast i32 %i to i64", "sizes differ"),
        ("bitcast ptr %p to i64", "pointers"),
        ("bitcast { i32 } undef to i32", "structs"),
        ("addrspacecast ptr %p to ptr", "must differ"),
        ("select i32 %i, i8 0, i8 1", "the condition"),
        ("select <2 x i1> undef, i8 0, i8 1", "the condition"),
        ("select i1 %c, i8 0, i16 1", "second choice"),
        ("extractelement i32 %i, i32 0", "takes a vector"),
        ("extractelement <2 x i32> %v, float %x", "index"),
        ("insertelement <2 x i32> %v, i8 0, i32 0", "inserted element"),
        ("shufflevector <2 x i32> %v, <2 x i32> %v, <1 x i32> <i32 4>", "lane 4"),
        ("shufflevector <2 x i32> %v, <2 x i32> %v, <2 x i32> %v", "a constant is needed"),
        ("shufflevector <2 x i32> %v, <2 x i8> undef, <1 x i32> undef", "second operand"),
        ("extractvalue [2 x i8] undef, 2", "index 2"),
        ("extractvalue <2 x i32> %v, 0", "not a struct"),
        ("insertvalue { i8 } undef, i32 %i, 0", "inserted value"),
        ("getelementptr { i8 }, ptr %p, i32 0, i32 %i", "constant `i32`"),
        ("getelementptr { i8 }, ptr %p, i32 0, i32 1", "index 1"),
        ("getelementptr i8, ptr %p, i32 0, i32 0", "cannot be indexed"),
        ("getelementptr i8, <4 x ptr> undef, <2 x i32> %v", "lanes"),
        ("getelementptr %opaque, ptr %p", "no size"),
        ("load [1 x %opaque], ptr %p", "no size"),
        ("load %unknown, ptr %p", "none is named"),
        ("store i32 %i, i32 %i", "must be a pointer"),
        ("store i32 %i, ptr %p, align 3", "power of two"),
        ("alloca i8, float %x", "count"),
        ("call void %i()", "`%i` has the type `i32`"),
        ("call void (i8) %p(i32 %i)", "this argument"),
        ("call void (i8, ...) %p()", "number of arguments"),
        ("call void %p(ptr byval(%opaque) %p)", "no size"),
        ("call void %p(float signext %x)", "signext"),
        ("call void %p(metadata !0)", "metadata"),
        ("ret i32 %i", "result is `void`"),
        ("br i32 %i, label %b, label %b\nb:", "the condition"),
        ("switch i32 %i, label %b [ i8 1, label %b ]\nb:", "this case"),
        ("switch i8 0, label %b [ i8 255, label %b i8 -1, label %b ]\nb:", "already"),
    ];
    assert_refused(DiagnosticKind::Invalid, &cases);
}

#[test]
fn names_and_control_flow() {
    let cases = [
        ("%i = add i32 1, 2", "twice"),
        ("%3 = add i32 1, 2\n%2 = add i32 1, 2", "must rise"),
        ("%s = store i32 %i, ptr %p", "no result"),
        ("add i32 %nothing, 1", "no value named"),
        ("add i32 %entry, 1", "is a block"),
        ("br label %nowhere", "no block named"),
        ("br label %i", "is a value"),
        ("br label %entry", "entry block"),
        ("add i32 1, 2\nb:", "without a terminator"),
        ("%a = add i32 %a, 1", "before it is defined"),
        ("add i8 %late, 1\n%late = add i32 1, 2", "used as `i8`"),
        ("br i1 %c, label %a, label %b\na: %n = add i32 1, 2 br label %b\nb: add i32 %n, 1", "does not dominate"),
        ("br label %b\ndead: %n = add i32 1, 2 br label %b\nb: add i32 %n, 1", "does not dominate"),
        ("br label %b\nb: phi i32 [ %n, %entry ]\n%n = add i32 1, 2", "does not dominate"),
        ("br label %b\nb: add i32 1, 2\nphi i32 [ 0, %entry ]", "must come before"),
        ("br i1 %c, label %a, label %b\na: br label %b\nb: phi i32 [ 0, %a ]", "no entry for the predecessor `%entry`"),
        ("br label %b\nb: phi i32 [ 0, %entry ], [ 0, %b ]", "not a predecessor"),
        ("br i1 %c, label %b, label %b\nb: phi i32 [ 0, %entry ]", "each edge"),
        ("br i1 %c, label %b, label %b\nb: phi i32 [ 0, %entry ], [ 1, %entry ]", "two values"),
    ];
    assert_refused(DiagnosticKind::Invalid, &cases);
}

#[test]
fn unsupported_constructs_are_named() {
    let cases = [
        ("call void %p() [ \"deopt\"() ]", "deopt"),
        ("alloca { <vscale x 2 x i8> }", "scalable vector"),
        ("call token @llvm.experimental.convergence.entry()", "token"),
    ];
    assert_refused(DiagnosticKind::Unsupported, &cases);
    for property in ["gc \"erlang\"", "prefix i8 1", "prologue i8 1"] {
        let (_, diagnostic) = only_diagnostic(&format!("define void @f() {property} {{ ret void }}"));
        assert_eq!(diagnostic.kind, DiagnosticKind::Unsupported);
    }
}

#[test]
fn unreachable_blocks_are_free_of_dominance() {
    let module = parse_clean(&wrap("ret void\ndead: %a = add i32 %a, %b\n%b = add i32 1, 2"));
    assert_eq!(body(&module, "f").blocks.len(), 2);
}
