use crate::{only_diagnostic, parse_clean, symbol};
use whyasm_ir::{ConstId, ConstKind, DiagnosticKind, InstKind, Module, SymbolKind, Value};

fn read(constant: &str) -> (Module, ConstId) {
    let module = parse_clean(&format!("@c = global {constant}\n@later = global [4 x i32] zeroinitializer"));
    let SymbolKind::Variable { initializer: Some(id), .. } = symbol(&module, "c").kind else { panic!("{constant}") };
    (module, id)
}

fn kind(constant: &str) -> ConstKind {
    let (module, id) = read(constant);
    module.constant(id).kind.clone()
}

#[test]
fn numbers_are_exact_to_the_bit() {
    let cases: &[(&str, &[u64])] = &[
        ("i1 true", &[1]),
        ("i8 -1", &[0xff]),
        ("i8 300", &[44]),
        ("i32-2", &[0xffff_fffe]),
        ("i65 -1", &[u64::MAX, 1]),
        ("i128 36893488147419103233", &[1, 2]),
        ("i130 zeroinitializer", &[0, 0, 0]),
        ("i32 u0xFF", &[0xff]),
        ("i32 s0x0080", &[0xffff_ff80]),
        ("i32 s0x0", &[0]),
        ("half 1.5", &[0x3e00]),
        ("half 65504.0", &[0x7bff]),
        ("half 0x3E70000000000000", &[1]),
        ("half 0xH8001", &[0x8001]),
        ("bfloat -2.0", &[0xc000]),
        ("float -0.0", &[0x8000_0000]),
        ("float 1.250000e+02", &[0x42fa_0000]),
        ("float 0x36A0000000000000", &[1]),
        ("float 0x7FF4000000000000", &[0x7fa0_0000]),
        ("double 0.1", &[0x3fb9_9999_9999_999a]),
        ("double 4.940660e-324", &[1]),
        ("x86_fp80 0xK3FFF8000000000000001", &[0x8000_0000_0000_0001, 0x3fff]),
        ("fp128 0xL00000000000000013FFF000000000000", &[1, 0x3fff << 48]),
    ];
    for &(constant, words) in cases {
        assert_eq!(kind(constant), ConstKind::Bits(words.into()), "{constant}");
    }
}

#[test]
fn strings_vectors_and_aggregates() {
    assert_eq!(kind(r#"[6 x i8] c"a\0A\\;\q""#), ConstKind::Bytes(b"a\n\\;\\q".to_vec()));
    assert!(
        matches!(kind("<{ i8, ptr }> <{ i8 1, ptr @later }>"), ConstKind::Aggregate(members) if members.len() == 2)
    );
    for (constant, expected) in [("splat (i8 7)", Some(7)), ("<i8 7, i8 7>", Some(7)), ("<i8 7, i8 poison>", None)] {
        let (module, id) = read(&format!("<2 x i8> {constant}"));
        assert_eq!(module.uniform_integer(id), expected, "{constant}");
    }
}

#[test]
fn expressions_old_and_new() {
    for constant in [
        "ptr getelementptr inbounds nuw inrange(-4, 4) (i8, ptr @later, i64 4)",
        "i32* getelementptr ([4 x i32], [4 x i32]* @later, i32 0, inrange i32 1)",
        "i64 sub nsw (i64 ptrtoint (ptr @later to i64), i64 1)",
        "i8 select (i1 icmp eq (ptr @later, ptr null), i8 1, i8 2)",
        "i8 extractvalue ({ i8 } { i8 1 }, 0)",
    ] {
        let ConstKind::Expression(expression) = kind(constant) else { panic!("{constant}") };
        InstKind::for_each_operand(&expression, |operand| assert!(matches!(operand, Value::Const(_))));
    }
    assert!(matches!(kind("i8* bitcast ([4 x i32]* @later to i8*)"), ConstKind::Address(_)));
}

#[test]
fn constants_must_suit_their_type() {
    for (constant, fragment) in [
        ("float 0.1", "exactly"),
        ("half 65536.0", "exactly"),
        ("float 0x0000000000000001", "exactly"),
        ("double 1", "decimal point"),
        ("fp128 1.0", "0xL"),
        ("i32 1.0", "floating-point"),
        ("i8 true", "`true`"),
        ("i8 null", "`null`"),
        ("ptr 0", "a number"),
        ("[2 x i8] c\"abc\"", "[3 x i8]"),
        ("[2 x i8] [i8 1]", "has 1"),
        ("{ i8 } { i8 1, i8 2 }", "has 2"),
        ("<2 x i8> <i8 1, i16 2>", "i16"),
        ("<2 x i8> splat (i16 2)", "i16"),
        ("<{ i8 }> { i8 1 }", "brackets"),
        ("i32 add (i64 1, i64 2)", "i64"),
        ("ptr addrspace(1) @c", "address space 0"),
        ("ptr getelementptr (i8, ptr %p)", "a constant is needed"),
    ] {
        let (module, diagnostic) = only_diagnostic(&format!("@c = global {constant}"));
        assert!(diagnostic.kind == DiagnosticKind::Invalid && diagnostic.message.contains(fragment), "{diagnostic:?}");
        assert!(matches!(symbol(&module, "c").kind, SymbolKind::Unknown));
    }
}
