//! What a symbol's linkage, comdat and metadata tell the assembler. `tests/native` links the results.

use crate::support::{errors, request};
use whyasm_core::compile;

#[track_caller]
fn prints(flags: &str, source: &str, lines: &[&str]) -> String {
    let report = compile(&request(flags, source));
    assert_eq!(errors(&report), "");
    let (assembly, mut from) = (report.assembly.replace('\t', " "), 0);
    for line in lines {
        from += assembly[from..].find(line).unwrap_or_else(|| panic!("no `{line}` in its place in\n{assembly}"));
    }
    assembly
}

const DARWIN: &str = "-mtriple=x86_64-apple-darwin";

#[test]
fn a_constructor_goes_with_its_key_and_in_the_order_of_its_priority() {
    let module = "
        $group = comdat any
        @kept = linkonce_odr global i8 0, comdat($group)
        @own = internal global i8 0
        @foreign = external global i8
        declare void @late()  declare void @early()  declare void @never()  declare void @plain()
        %entry = type { i32, ptr, ptr }
        @llvm.global_ctors = appending global [4 x %entry] [
          %entry { i32 65535, ptr @late, ptr @kept }, %entry { i32 200, ptr @never, ptr @foreign },
          %entry { i32 101, ptr @early, ptr @own }, %entry { i32 65535, ptr @plain, ptr null }]";
    let lines = [
        ".init_array.101,\"aw\",@init_array\n",
        ".quad early",
        ".init_array,\"awG\",@init_array,group,comdat\n",
        ".quad late",
        ".init_array,\"aw\",@init_array\n",
        ".quad plain",
    ];
    assert!(!prints("", module, &lines).contains("never"));
    prints(DARWIN, module, &["__mod_init_func", ".quad _early", ".quad _late"]);
}

#[test]
fn each_kind_of_comdat_is_kept_or_refused() {
    let module = |kind: &str| {
        format!("$c = comdat {kind}\n@c = global i8 1, comdat\ndefine void @f() comdat($c) {{ ret void }}")
    };
    prints("", &module("any"), &["\"axG\",@progbits,c,comdat\n", "\"awG\",@progbits,c,comdat\n"]);
    prints("", &module("nodeduplicate"), &["\"axG\",@progbits,c\n", "\"awG\",@progbits,c\n"]);
    for kind in ["exactmatch", "largest", "samesize"] {
        let report = compile(&request("", &module(kind)));
        assert!(errors(&report).matches(kind).count() == 2 && !report.assembly.contains(":\n"), "{kind}");
    }
}

#[test]
fn binding_and_visibility_hold_for_every_kind_of_symbol() {
    let module = "
        @shared = common hidden global i32 0
        @each = common thread_local global i32 0
        @near = external hidden global i32
        @unnamed = external hidden global i32
        @maybe = extern_weak global i32
        @table = global [2 x ptr] [ptr @near, ptr @maybe]
        @second = weak alias ptr, getelementptr (ptr, ptr @table, i32 1)";
    let lines = [
        ".hidden shared",
        ".comm shared",
        ".weak each",
        ".hidden near",
        ".weak maybe",
        ".weak second",
        ".size second, 8",
    ];
    assert!(!prints("", module, &lines).contains("unnamed"));
    prints(DARWIN, &module.replace("thread_local", ""), &[".private_extern _shared", ".alt_entry _second"]);
}

#[test]
fn sections_say_what_the_linker_may_drop() {
    let module = r#"
        @anchor = internal global i8 1
        @record = private constant i8 1, section "records", !associated !0
        @aside = private constant i8 1, section ".aside", !exclude !{}
        @tag = constant i32 0, section ".note.tag"
        @zeros = global i8 0 "bss-section"="cold" "data-section"="warm"
        @ones = global i8 1 "bss-section"="cold" "data-section"="warm"
        @llvm.used = appending global [1 x ptr] [ptr @anchor], section "llvm.metadata"
        !0 = !{ptr @anchor}
        !llvm.dependent-libraries = !{!1}
        !1 = !{!"m\22"}"#;
    let lines = [
        ".data.anchor,\"awR\"",
        "records,\"ao\",@progbits,anchor",
        ".aside,\"e\"",
        ".note.tag,\"a\",@note",
        "cold,\"aw\",@nobits",
        "warm,\"aw\",@progbits",
        ".deplibs",
        ".asciz \"m\\\"\"",
    ];
    prints("", module, &lines);
    let darwin = compile(&request(DARWIN, module));
    assert!(darwin.assembly.contains(".no_dead_strip\t_anchor") && darwin.assembly.contains(".linker_option \"-lm"));
    assert!(errors(&darwin).contains("@record: the section `records`"));
}

#[test]
fn a_library_names_its_own_bound_symbols_by_an_alias() {
    let module = "@v = dso_local global i8 0\ndefine dso_local ptr @f() { ret ptr @v }\n";
    prints("-relocation-model=pic", module, &[".Lf$local:", "leaq .Lv$local(%rip)", ".Lv$local:"]);
    let aliased = format!("{module}@w = dso_local alias i8, ptr @v\ndefine ptr @g() {{ ret ptr @w }}");
    prints("-relocation-model=pic", &aliased, &["leaq .Lw$local(%rip)", ".Lw$local = v"]);
    let program = format!("{module}!llvm.module.flags = !{{!0}}\n!0 = !{{i32 7, !\"PIE Level\", i32 2}}");
    assert!(!prints("-relocation-model=pic", &program, &["leaq v(%rip)"]).contains("$local"));
    crate::support::agrees("-relocation-model=pic", module);
}

#[test]
fn a_block_address_that_no_jump_can_use_is_refused() {
    let source = "define ptr @f() { br label %here\nhere: ret ptr blockaddress(@f, %here) }";
    assert!(errors(&compile(&request("", source))).starts_with("@f: a `blockaddress`"));
}

#[test]
fn hexagon_writes_an_alias_so_that_it_is_not_taken_for_an_instruction() {
    let module = "@g = global i32 7\n@other = alias i32, ptr @g\ndefine i32 @f() {\n  %v = load i32, ptr @other\n  ret i32 %v\n}";
    prints("--target hexagon", module, &[".set other, g"]);
    crate::support::agrees("--target hexagon", module);
}
