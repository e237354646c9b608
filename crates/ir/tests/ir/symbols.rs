use crate::{body, function, only_diagnostic, parse_clean, symbol};
use whyasm_ir::{DiagnosticKind, Linkage, SymbolKind, ThreadModel, Visibility, parse};

#[test]
fn properties_of_globals() {
    let module = parse_clean(
        r#"source_filename = "a.c"
        target triple = "x86_64-unknown-linux-gnu"
        module asm "nop"
        $group = comdat any
        @"a b\21" = weak_odr hidden thread_local(localexec) unnamed_addr addrspace(3) constant i8 1, section ".s", comdat($group), align 16, !dbg !0 #0
        @0 = external global %opaque
        @other = internal alias i8, ptr addrspace(3) @"a b!"
        @chosen = ifunc void (), ptr @f
        %opaque = type opaque
        define dso_local fastcc void @f() local_unnamed_addr #1 #9 cold comdat personality ptr @f !dbg !7 { ret void }
        attributes #1 = { memory(argmem: read) "target-cpu"="znver3" alignstack=8 align=32 }
        !0 = distinct !DIGlobalVariable(name: "}", flags: A | B)
        ^0 = module: (path: "", hash: (0, 0))"#,
    );
    assert_eq!(module.triple.as_ref().unwrap().0, "x86_64-unknown-linux-gnu");
    assert_eq!(module.inline_assembly.len(), 1);
    let global = symbol(&module, "a b!");
    assert_eq!((global.linkage, global.visibility, global.address_space), (Linkage::Weak, Visibility::Hidden, 3));
    assert!(global.thread_local == Some(ThreadModel::LocalExec) && global.unnamed_addr && global.dso_local);
    assert_eq!(
        (global.section.as_deref(), global.comdat.as_ref().map(|comdat| comdat.name.as_str()), global.align),
        (Some(".s"), Some("group"), Some(16))
    );
    assert!(matches!(symbol(&module, "0").kind, SymbolKind::Variable { initializer: None, constant: false, .. }));
    assert!(matches!(symbol(&module, "other").kind, SymbolKind::Alias { .. }));
    assert_eq!(symbol(&module, "other").address_space, 3);
    assert!(matches!(symbol(&module, "chosen").kind, SymbolKind::Unknown));
    assert_eq!(
        (symbol(&module, "f").comdat.as_ref().map(|comdat| comdat.name.as_str()), symbol(&module, "f").align),
        (Some("f"), Some(32))
    );
    let f = function(&module, "f");
    assert_eq!(f.signature.convention.as_deref(), Some("fastcc"));
    let values = ["target-cpu", "memory", "alignstack", "cold"].map(|name| f.attribute(name));
    assert_eq!(values, ["znver3", "argmem: read", "8", ""].map(Some));
}

#[test]
fn named_types_in_any_order_and_through_pointers() {
    let module = parse_clean(
        "define void @f(%outer* byval %p, %outer %v) { ret void }
        %outer = type { %inner, <2 x %word> }
        %inner = type { [2 x %outer]*, %outer (%inner)* }
        %word = type i16",
    );
    let params = &function(&module, "f").signature.params;
    assert_eq!(module.types.display(params[1].ty), "{ { ptr, ptr }, <2 x i16> }");
    assert_eq!(params[0].byval, Some(params[1].ty));
}

#[test]
fn declarations_may_mention_what_is_not_supported() {
    let module = parse_clean(
        r#"%pair = type { <vscale x 2 x i64>, target("thing", i8, 1) }
        declare !note !0 token @a(%pair, x86_amx, metadata) gc "shadow-stack"
        declare void @b() prefix i8 1"#,
    );
    assert_eq!(function(&module, "a").signature.params.len(), 3);
}

#[test]
fn faults_between_symbols() {
    for (text, fragment) in [
        ("%a = type { %b }\n%b = type [2 x %a]", "contains itself"),
        ("%a = type { %b }\n%b = type { %missing }", "%missing"),
        ("%a = type i8\n%a = type i16", "twice"),
        ("@a = global i8 0\ndeclare void @a()", "twice"),
        ("@a = alias i8, ptr getelementptr (i8, ptr @a, i32 1)", "cycle"),
        ("@a = alias i8, i8 0", "must be a pointer"),
    ] {
        let (_, diagnostic) = only_diagnostic(text);
        assert!(diagnostic.kind == DiagnosticKind::Invalid && diagnostic.message.contains(fragment), "{diagnostic:?}");
    }
}

#[test]
fn an_alias_cycle_leaves_symbols_that_can_be_named() {
    let (module, diagnostics) = parse("@a = alias i8, ptr @b\n@b = alias i8, ptr @a\ndefine ptr @f() { ret ptr @a }");
    assert_eq!(diagnostics.iter().map(|it| it.symbol.as_deref()).collect::<Vec<_>>(), [Some("a"), Some("b")]);
    assert!(matches!(symbol(&module, "b").kind, SymbolKind::Unknown));
    assert_eq!(body(&module, "f").insts.len(), 1);
}

#[test]
fn a_name_that_is_repeated_or_missing_gets_a_note_at_most() {
    let twice = "declare void @f()\ndefine void @f() { ret void }\ndeclare void @f()\n@f.2 = global i8 0\n";
    let (module, note) = only_diagnostic(&format!("{twice}define void @f() {{ ret void }}"));
    assert_eq!(module.symbols.iter().map(|symbol| &symbol.name).collect::<Vec<_>>(), ["f", "f.2", "f.2_"]);
    assert!(!note.is_error() && body(&module, "f").insts.len() == 1);

    let (module, note) = only_diagnostic("@p = global ptr addrspace(3) @nowhere");
    assert!(!note.is_error() && note.message.contains("`@nowhere`"));
    assert_eq!(symbol(&module, "nowhere").address_space, 3);
}
