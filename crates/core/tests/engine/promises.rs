//! What the IR asks for beside its instructions is done, refused by name, or known to do no harm.

use crate::support::{agrees, errors, has_fired, in_repository, request, rule_of};
use whyasm_core::{Finding, Report, check, compile};

const I686: &str = "-mtriple=i686-linux-gnu -mattr=+sse2";

fn report(flags: &str, source: &str) -> Report {
    compile(&request(flags, source))
}

/// The assembly, which must come without any diagnostic.
#[track_caller]
fn assembly(flags: &str, source: &str) -> String {
    let report = report(flags, source);
    let messages: Vec<_> = report.diagnostics.iter().map(|diagnostic| &diagnostic.message).collect();
    assert!(messages.iter().all(|message| message.contains("overrides")), "{messages:?} for {source}");
    report.assembly.replace('\t', " ")
}

fn flag(name: &str, value: &str) -> String {
    format!("!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"{name}\", {value}}}\n")
}

struct Row {
    kind: String,
    names: Vec<String>,
    conditions: String,
    treatment: String,
    words: String,
}

fn rows() -> Vec<Row> {
    // The families' rows count first, and the shared table has every heading.
    let table = |name: &str| std::fs::read_to_string(in_repository(&format!("crates/{name}/promises.table"))).unwrap();
    let shared = table("core");
    let text = whyasm_core::families().iter().map(|it| table(&it.name.to_lowercase())).collect::<String>() + &shared;
    let (mut kind, mut rows) = ("", Vec::new());
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(heading) = line.strip_prefix("== ") {
            kind = heading;
            continue;
        }
        let cells: Vec<_> = line.split('|').map(|cell| cell.trim().to_owned()).collect();
        let [names, conditions, treatment, words] = cells.try_into().unwrap_or_else(|_| panic!("not a row: {line}"));
        assert!(["honoured", "harmless", "refused"].contains(&treatment.as_str()) && !words.is_empty(), "{line}");
        let names = names.split(", ").map(str::to_owned).collect();
        rows.push(Row { kind: kind.to_owned(), names, conditions, treatment, words });
    }
    rows.sort_by_key(|row| shared.find(&format!("== {}\n", row.kind)).unwrap());
    rows
}

/// The report on a module in which `@subject` has a name of this kind.
fn report_with(flags: &str, kind: &str, name: &str) -> Report {
    let name = name.replace('*', "x");
    let (key, value) = name.split_once('=').unwrap_or((&name, "2"));
    let function = |parameter: &str, rest: &str, body: &str| {
        format!("define void @subject(ptr {parameter} %p, float %x) {rest} {{\n{body}\nret void\n}}\n")
    };
    let source = match kind {
        "attribute" => function("", &format!("\"{key}\"=\"{value}\""), ""),
        "callee's attribute" => function("", "", &format!("call void %p() \"{key}\"")),
        "parameter attribute" => function(&format!("\"{key}\""), "", ""),
        "variable's property" if ["code_model", "partition"].contains(&key) => {
            format!("@subject = global i8 0, {key} \"{value}\"")
        }
        "variable's property" => format!("@subject = global i8 0, {key}"),
        "feature" => function("", &format!("\"target-features\"=\"{key}\""), ""),
        "module flag" => function("", "", "") + &flag(key, &format!("!\"{value}\"")),
        "named metadata" => function("", "", "") + &format!("!{key} = !{{!0}}\n!0 = !{{}}"),
        "metadata" => function("", &format!("!{key} !{{}}"), ""),
        "RUN line's flag" => format!("; RUN: llc {flags} -{key}={value} < %s\n") + &function("", "", ""),
        _ => panic!("the table has the unknown heading {kind}"),
    };
    report(if source.starts_with("; RUN") { "" } else { flags }, &source)
}

fn flags_for(conditions: &str) -> &'static str {
    match conditions.split(' ').next().unwrap() {
        "" | "with-floats" | "Hexagon" => "-mtriple=hexagon",
        "x86" | "x86-64" | "CPU" => "-mtriple=x86_64-linux-gnu",
        "i686" => I686,
        "AMDGPU" => "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900",
        "gfx1100" => "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100",
        other => panic!("the table has the unknown condition {other}"),
    }
}

#[test]
fn what_the_table_refuses_is_refused_by_name_and_is_not_printed() {
    for row in rows().iter().filter(|row| row.treatment == "refused") {
        for name in &row.names {
            let report = report_with(flags_for(&row.conditions), &row.kind, name);
            let (found, stem) = (errors(&report), name.split(['=', '*']).next().unwrap());
            assert!(found.contains(stem) && found.contains(&row.words), "{name}: {found}");
            assert!(row.kind == "named metadata" || !report.assembly.contains("subject:"), "{name} is printed");
        }
    }
}

#[test]
fn an_unknown_name_of_any_kind_gets_a_note_and_stops_nothing() {
    let mut kinds: Vec<_> = rows().into_iter().map(|row| row.kind).collect();
    kinds.dedup();
    assert_eq!(kinds.len(), 9);
    for kind in kinds {
        let report = report_with("-mtriple=x86_64-linux-gnu", &kind, "moonlight");
        let [note] = &report.diagnostics[..] else { panic!("{kind}: {:?}", report.diagnostics) };
        assert!(!note.is_error() && note.message.contains("moonlight") && note.span.is_some(), "{kind}");
        assert!(report.assembly.contains("subject:"));
    }
    let many: String = (0..100).map(|number| format!(" \"odd-{number}\"")).collect();
    let notes = report("", &format!("define void @f(){many} {{ ret void }}")).diagnostics;
    assert!(notes.len() == 9 && notes.iter().any(|note| note.message.contains("92 more")));
}

#[test]
fn the_manual_lists_what_the_table_honours_and_refuses() {
    let (rows, mut tables) = (rows(), String::new());
    for (treatment, heading) in [("honoured", "Honoured | On | How"), ("refused", "Refused | On | It asks for")] {
        tables += &format!("\n| Kind | {heading} |\n|---|---|---|---|\n");
        for row in rows.iter().filter(|row| row.treatment == treatment) {
            let names: Vec<_> = row.names.iter().map(|name| format!("`{name}`")).collect();
            let is_first = rows.iter().find(|other| other.kind == row.kind && other.treatment == treatment);
            let kind = if is_first.is_some_and(|first| std::ptr::eq(first, row)) { &row.kind } else { "" };
            let is_shared = |other: &&Row| other.kind == row.kind && other.names.contains(&row.names[0]);
            let follows_another = rows.iter().find(is_shared).is_some_and(|first| !std::ptr::eq(first, row));
            let place = match row.conditions.as_str() {
                "" if follows_another => "others".to_owned(),
                "" => "all".to_owned(),
                conditions => conditions
                    .replace("with-floats", "functions with floats")
                    .replace("unversioned", "amdhsa, without that flag"),
            };
            tables += &format!("| {kind} | {} | {place} | {} |\n", names.join(", "), row.words);
        }
    }
    let path = in_repository("docs/support.md");
    let manual = std::fs::read_to_string(&path).unwrap();
    let (start, end) = ("<!-- From promises.table. -->\n", "\n<!-- End of promises.table. -->");
    let (before, rest) = manual.split_once(start).unwrap();
    let after = rest.split_once(end).unwrap().1;
    expect_test::expect_file![path].assert_eq(&[before, start, &tables, end, after].concat());
}

#[test]
fn a_run_lines_flags_count_only_where_it_chooses_the_target() {
    let with =
        |command: &str| format!("; RUN: {command} | FileCheck --check-prefix=A %s\ndefine void @f() {{ ret void }}");
    for spelling in ["-code-model=large", "--code-model large", "-code-model='large' -O0"] {
        let source = with(&format!("llc < %s -mtriple=x86_64-- {spelling}"));
        assert!(errors(&report("", &source)).contains("`code-model` = `large`"), "{spelling}");
        assembly("--target avx2", &source);
        assembly("-mtriple=x86_64--", &source);
    }
    assembly("", &with("llc -O3 -verify-machineinstrs %s -o - -mattr -avx -code-model=small -emulated-tls=0"));
    assembly("", &with("whyasm --explain %s"));
    assembly("", &with("llc -- %s -o %t; grep -c word %t"));
    assert!(errors(&report("", &with("llc -mattr=+avx2 -mattr=+retpoline"))).contains("retpoline"));
    assert!(report("", &with("llc -mattr=+sse4.1 -mattr=+avx2")).target.contains("AVX2"));
    for (flags, shows_bytes) in
        [("-show-mc-encoding f.ll", true), ("-show-mc-encoding=true", true), ("-show-mc-encoding=0", false)]
    {
        assert_eq!(assembly("", &with(&format!("llc {flags}"))).contains("encoding:"), shows_bytes, "{flags}");
    }
    let versioned = "llc -mcpu=gfx900 -amdhsa-code-object-version=5 -mtriple=amdgcn-amd-";
    assembly("", &(with(&format!("{versioned}amdhsa")) + &flag("amdhsa_code_object_version", "i32 500")));
    assembly("", &with(&format!("{versioned}amdpal")));
}

#[test]
fn what_is_refused_for_a_whole_file_is_refused_without_a_function_too() {
    let data = "@x = thread_local global i32 1\n";
    for (source, place) in [
        (format!("; RUN: llc -emulated-tls\n{data}"), "RUN:"),
        (data.to_owned() + &flag("Code Model", "i32 4"), "Code Model"),
    ] {
        let report = report("", &source);
        let [fault] = &report.diagnostics[..] else { panic!("{:?}", report.diagnostics) };
        assert!(fault.is_error() && fault.span.unwrap().text(&source).contains(place), "{fault:?}");
    }
}

#[test]
fn a_demand_outlives_a_chosen_target_and_the_last_word_on_a_feature_counts() {
    let with = |features: &str| format!("define void @f() \"target-features\"=\"{features}\" {{ ret void }}");
    assert!(errors(&report("--target avx2", &with("+retpoline"))).contains("retpoline"));
    assert!(errors(&report("-mattr=+seses", &with("+avx"))).contains("seses"));
    assembly("", &with("+retpoline,-retpoline"));
    assembly(
        "-mattr=+avx",
        "define void @f() \"fentry-call\"=\"false\" \"patchable-function-entry\"=\"0\" { ret void }",
    );
}

#[test]
fn only_the_small_code_model_is_lowered_where_models_differ() {
    let function = "define void @f() { ret void }\n";
    assembly("", &format!("{function}@near = global i8 0, code_model \"small\"\n{}", flag("Code Model", "i32 1")));
    for model in ["i32 2", "i32 3", "i32 4"] {
        let source = function.to_owned() + &flag("Code Model", model);
        assert!(errors(&report("", &source)).starts_with("@f: the module flag `Code Model`"));
        assembly(I686, &source);
    }
}

#[test]
fn the_frame_pointer_is_kept_or_spared_as_asked() {
    let sums: String = (0..15).map(|n| format!("%v{n} = load volatile i64, ptr %p\n")).collect();
    let stores: String = (0..15).map(|n| format!("store volatile i64 %v{n}, ptr %p\n")).collect();
    let code = |kind: &str, call: &str| {
        assembly(
            "",
            &format!("define void @f(ptr %p) \"frame-pointer\"=\"{kind}\" {{\n{sums}{stores}{call}\nret void\n}}"),
        )
    };
    for (kind, leaf_uses, caller_points) in [
        ("none", true, false),
        ("reserved", false, false),
        ("non-leaf", false, true),
        ("non-leaf-no-reserve", true, true),
    ] {
        let leaf = code(kind, "");
        assert_eq!((leaf.contains("%rbp"), leaf.contains("movq %rsp, %rbp")), (leaf_uses, false), "{kind}");
        assert_eq!(code(kind, "call void %p()").contains("movq %rsp, %rbp"), caller_points, "{kind}");
    }
}

#[test]
fn a_stack_that_may_be_misaligned_is_rounded_down_only_where_that_matters() {
    let local = |attribute: &str| {
        format!(
            "define i32 @f(<4 x i32> %v, i32 %a) {attribute} {{
               %s = alloca <4 x i32>, align 16
               store volatile <4 x i32> %v, ptr %s, align 16
               %b = load volatile i32, ptr %s
               %c = add i32 %a, %b
               ret i32 %c
             }}\n"
        )
    };
    let bsd = "-mtriple=i686-unknown-freebsd -mattr=+sse2";
    for (flags, source, rounding) in [
        ("", local("\"stackrealign\""), "andq $-16, %rsp"),
        ("", local("alignstack(64)"), "andq $-64, %rsp"),
        ("", local("") + &flag("override-stack-alignment", "i32 8"), "andq $-16, %rsp"),
        (bsd, local(""), "andl $-16, %esp"),
    ] {
        assert!(assembly(flags, &source).contains(rounding), "{source}");
        agrees(flags, &source);
    }
    assert!(!assembly(I686, &local("")).contains("$-16"));
    let plain = "define <4 x i32> @f(<4 x i32> %a, <4 x i32> %b, <4 x i32> %c, <4 x i32> %d) {
        %r = add <4 x i32> %a, %d\nret <4 x i32> %r }";
    let code = assembly(bsd, plain);
    assert!(code.contains("movdqu 4(%esp)") && !code.contains("%ebp"), "{code}");
    let calling = "define void @f(ptr %g) { call void %g()\nret void }\n".to_owned();
    assert!(assembly("", &(calling + &flag("override-stack-alignment", "i32 32"))).contains("andq $-32, %rsp"));
}

#[test]
fn probed_frames_compute_the_same() {
    for (bytes, align) in [(4000, 4), (9000, 8), (40_000, 8), (100, 8192), (9000, 64)] {
        let source = format!(
            "define i32 @f(i32 inreg %a, i32 inreg %b, i32 inreg %c, i8 %n) \"probe-stack\"=\"inline-asm\" {{
               %fixed = alloca [{bytes} x i8], align {align}
               %count = or i8 %n, 1
               %grown = alloca [16 x i32], i8 %count
               store volatile i32 %a, ptr %fixed
               store volatile i32 %b, ptr %grown
               %x = load volatile i32, ptr %fixed
               %y = load volatile i32, ptr %grown
               %sum = add i32 %x, %y
               %all = xor i32 %sum, %c
               ret i32 %all
             }}"
        );
        for source in [source.replace(", i8 %count", ""), source] {
            for flags in ["", I686] {
                assert!(assembly(flags, &source).contains("test"), "{source}");
                agrees(flags, &source);
            }
            assert_eq!(
                errors(&report("--target hexagon", &source)).contains("probe-stack"),
                bytes != 4000 || source.contains(", i8 %count")
            );
        }
    }
}

#[test]
fn each_target_of_an_indirect_jump_is_marked() {
    let module = r#"
        declare i32 @save(ptr) returns_twice
        declare i32 @personality(...)
        @taken = global ptr @pointed_at
        define internal void @pointed_at() { ret void }
        define internal void @only_called() { ret void }
        define void @exempt(ptr %f) nocf_check { call void %f() nocf_check  call void @only_called()  ret void }
        define void @twice(ptr %p) { call i32 @save(ptr %p)  tail call void @only_called()  ret void }
        define void @catching(ptr %f) personality ptr @personality {
          invoke void %f() to label %done unwind label %pad
        pad:
          landingpad { ptr, i32 } catch ptr null
          br label %done
        done:
          ret void
        }
    "#;
    let code = assembly("", &(module.to_owned() + &flag("cf-protection-branch", "i32 1")));
    let marks: Vec<_> =
        code.split(".type").skip(1).take(5).map(|function| function.matches("endbr64").count()).collect();
    assert_eq!(marks, [1, 0, 0, 2, 2]);
    assert_eq!((code.matches("notrack").count(), code.matches("TAILCALL").count()), (1, 0));
    assert!(code.contains("callq save@PLT\n endbr64") && code.contains(".long 0xc0000002, 4, 1"));
    let code = assembly(I686, &(module.to_owned() + &flag("cf-protection-return", "i32 1")));
    assert!(!code.contains("endbr") && code.contains(".long 0xc0000002, 4, 2"));
}

#[test]
fn the_stack_protector_reads_its_secret_where_the_module_says_and_stands_next_to_the_arrays() {
    let function = "define void @f(ptr %g) sspstrong {
        %long = alloca [16 x i8]\n%short = alloca [4 x i8]\n%wide = alloca i128\n
        call void %g(ptr %wide, ptr %short, ptr %long)\nret void }\n";
    let flags = |list: &[(&str, &str)]| {
        let nodes: Vec<_> =
            list.iter().map(|(name, value)| format!("!{{i32 1, !\"stack-protector-guard{name}\", {value}}}")).collect();
        assembly("", &format!("{function}!llvm.module.flags = !{{{}}}", nodes.join(", ")))
    };
    assert!(flags(&[]).contains("%fs:40"));
    assert!(flags(&[("", "!\"global\"")]).contains("__stack_chk_guard"));
    assert!(flags(&[("-reg", "!\"gs\""), ("-offset", "i32 -8")]).contains("%gs:-8"));
    let named = flags(&[("-reg", "!\"gs\""), ("-symbol", "!\"secret\"")]);
    assert!(named.contains("secret") && named.contains("%gs:"));

    let code = flags(&[]);
    let offset = |register: &str| {
        let line = code.lines().find(|line| line.contains("%rsp") && line.ends_with(register)).unwrap();
        line.trim_start_matches(" leaq ").split('(').next().unwrap().parse().unwrap_or(0)
    };
    assert!(offset("%rdi") < offset("%rsi") && offset("%rsi") < offset("%rdx"), "{code}");
    assert!(assembly("--target hexagon", function).contains("call __stack_chk_fail"));
    assert!(errors(&report("--target gfx900", "define void @f() sspreq { ret void }")).contains("`sspreq`"));
}

#[test]
fn each_read_of_the_secret_is_explained_by_the_protector() {
    let report = report("--target sse2 --explain", "define void @f() sspreq { ret void }");
    let lines: Vec<_> = report.assembly.lines().collect();
    let mut reads = 0;
    for instruction in &report.instructions {
        let line = lines[instruction.line as usize];
        let rule = |&index: &u32| rule_of(&report, &report.decisions[index as usize]);
        let rules: Vec<_> = instruction.decisions.iter().map(rule).collect();
        assert!(!rules.contains(&"x86.unreachable"), "{line}: {rules:?}");
        if line.contains("%fs:40") {
            assert!(rules.contains(&"build.stack-protector"), "{line}: {rules:?}");
            reads += 1;
        }
    }
    assert_eq!(reads, 2);
}

#[test]
fn the_stack_protector_covers_throws_overruns_and_each_systems_habits() {
    let checks = |flags: &str, level: &str, local: &str, rest: &str| {
        let source = format!(
            "declare void @throw(ptr) noreturn\ndeclare i32 @personality(...)
             define void @f(ptr %g) {level} personality ptr @personality {{ %a = alloca {local}\n{rest} }}"
        );
        assembly(flags, &source).matches("__stack_chk_fail").count()
    };
    let passing = "call void %g(ptr %a)\nret void";
    let cleaning = "invoke void %g(ptr %a) to label %done unwind label %pad
        pad: %e = landingpad { ptr, i32 } cleanup\nresume { ptr, i32 } %e\ndone: ret void";
    assert_eq!(checks("", "ssp", "[8 x i8]", "call void @throw(ptr %a)\nunreachable"), 1);
    assert_eq!(checks("", "ssp", "[8 x i8]", "call void @throw(ptr %a) nounwind\nunreachable"), 0);
    assert_eq!(checks("", "ssp", "[8 x i8]", cleaning), 2);
    assert_eq!(checks("", "ssp", "[2 x i32]", passing), 0);
    assert_eq!(checks("-mtriple=x86_64-apple-darwin", "ssp", "[2 x i32]", passing), 1);
    assert_eq!(checks("", "sspstrong", "i32", "store volatile i32 0, ptr %a\nret void"), 0);
    assert_eq!(checks("", "sspstrong", "i32", "store volatile i64 0, ptr %a\nret void"), 1);
    let always = "define void @f() sspreq { ret void }";
    assert!(assembly("-mtriple=x86_64-fuchsia", always).contains("%fs:16"));
    assert!(errors(&report("-mtriple=x86_64-openbsd", always)).contains("stack protector"));
}

#[test]
fn a_probe_is_explained_only_where_a_page_is_touched() {
    for bytes in (3900..4110).step_by(8) {
        let source = format!(
            "define void @f() \"probe-stack\"=\"inline-asm\" {{ %a = alloca [{bytes} x i8]\nstore volatile i8 0, ptr %a\nret void }}"
        );
        let report = report("--explain", &source);
        assert_eq!(has_fired(&report, "x86.frame.probe"), report.assembly.contains("\ttest"), "{bytes}");
    }
}

#[test]
fn an_output_of_inline_assembly_is_the_input_that_is_tied_to_it() {
    let (lowered, plain) = (
        "define i32 @f(i32 %a, i32 %b, ptr %p) {
           %r = call i32 asm \"\", \"=*r|m,=r|r,1|1,0|0\"(ptr elementtype(i32) %p, i32 %a, i32 %b)\nret i32 %r }",
        "define i32 @f(i32 %a, i32 %b, ptr %p) { store i32 %b, ptr %p\nret i32 %a }",
    );
    for flags in ["", "--target hexagon", "--target gfx900"] {
        let verdicts = check(&request(flags, plain), Some(&report(flags, lowered).assembly)).verdicts;
        assert_eq!(verdicts[0].finding, Finding::Agrees, "{}", verdicts[0]);
    }
}

#[test]
fn a_ban_on_vector_registers_is_kept_or_the_function_refused() {
    let integers = "(ptr %to, ptr %from, ...) #0 {
        %list = alloca [24 x i8]\ncall void @llvm.va_start(ptr %list)
        call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 32, i1 false)
        %v = load atomic i64, ptr %from monotonic, align 8\nstore i64 %v, ptr %to\nret void }";
    let floats = "(ptr %p) #0 { %a = load float, ptr %p\n%b = fmul float %a, %a\nstore float %b, ptr %p\nret void }";
    let passing = "(double %a, i32 %b) #0 { ret void }";
    for (flags, attribute, cause) in [
        ("", "\"target-features\"=\"+soft-float\"", "soft-float"),
        ("--target avx2", "\"use-soft-float\"=\"true\"", "soft-float"),
        ("", "\"target-features\"=\"-sse,-x87\"", ""),
        ("-mtriple=i686-linux-gnu", "\"target-cpu\"=\"i686\"", "SSE2"),
    ] {
        let module = |rest: &str| format!("define void @f{rest}\nattributes #0 = {{ {attribute} }}");
        assert!(!assembly(flags, &module(integers)).contains("mm"), "{attribute}");
        for rest in [floats, passing] {
            let found = errors(&report(flags, &module(rest)));
            assert!(found.starts_with("@f") && found.contains(cause), "{attribute}: {found}");
        }
    }
    let implicit = |rest: &str| assembly("", &format!("define void @f{rest}\nattributes #0 = {{ noimplicitfloat }}"));
    assert!(!implicit(integers).contains("mm") && implicit(floats).contains("mulss"));
    assert!(errors(&report("-mtriple=i386-linux-gnu -mcpu=i486", "define void @f() { ret void }")).contains("i686"));
}

#[test]
fn a_thread_local_is_found_by_the_model_that_it_names() {
    let module = |model: &str, attribute: &str| {
        format!(
            "@v = external thread_local{model} global i32\ndefine i32 @f() {attribute} {{ %v = load i32, ptr @v\nret i32 %v }}"
        )
    };
    for (flags, model, reference) in [
        ("", "", "v@TLSGD"),
        ("", "(initialexec)", "v@GOTTPOFF"),
        ("", "(localexec)", "%fs:v@TPOFF"),
        (I686, "(initialexec)", "v@GOTNTPOFF(%ebx)"),
        (I686, "(localexec)", "%gs:v@NTPOFF"),
    ] {
        assert!(
            assembly(&format!("{flags} -relocation-model=pic"), &module(model, "")).contains(reference),
            "{reference}"
        );
    }
    let indirect = assembly("", &module("(localexec)", "\"indirect-tls-seg-refs\""));
    assert!(indirect.contains("%fs:0") && !indirect.contains("%fs:v"));
}

#[test]
fn what_a_function_rules_out_is_not_in_its_code() {
    let switch = |attribute: &str| {
        let cases: String = (0..6).map(|n| format!(" i32 {n}, label %b{n}")).collect();
        let blocks: String = (0..6).map(|n| format!("b{n}: ret i32 {}\n", n * n)).collect();
        assembly("", &format!("define i32 @f(i32 %a) {attribute} {{ switch i32 %a, label %b0 [{cases}]\n{blocks} }}"))
    };
    assert!(switch("").contains("JTI") && !switch("\"no-jump-tables\"=\"true\"").contains("JTI"));
    let change = "define void @f(ptr %p) { %a = load i32, ptr %p\n%b = add i32 %a, 1\nstore i32 %b, ptr %p\nret void }";
    assert!(assembly("-mtriple=hexagon", change).contains("+="));
    assert!(!assembly("-mtriple=hexagon -mattr=-memops", change).contains("+="));
    let address = format!("@v = global i8 0\ndefine ptr @g() {{ ret ptr @v }}\n{change}");
    let independent = report("--target hexagon -relocation-model=pic", &address);
    assert!(errors(&independent).starts_with("@g: a symbol's address") && independent.functions.len() == 1);
}

#[test]
fn vectors_that_the_processor_would_hold_whole_get_a_note() {
    let notes = |flags: &str, lanes: u32| {
        let source = format!(
            "define void @f(ptr %p) {{ %a = load <{lanes} x i32>, ptr %p\n%b = mul <{lanes} x i32> %a, %a
             store <{lanes} x i32> %b, ptr %p\nret void }}"
        );
        report(flags, &source).diagnostics.iter().filter(|note| note.message.contains("split")).count()
    };
    let hvx = "-mtriple=hexagon -mattr=+hvxv66,+hvx-length128b";
    assert_eq!([notes("-mcpu=x86-64-v4", 16), notes("-mcpu=x86-64-v4", 8), notes("-mcpu=haswell", 16)], [1, 0, 0]);
    assert_eq!([notes(hvx, 32), notes(hvx, 2), notes("-mtriple=hexagon", 32)], [1, 0, 0]);
}

#[test]
fn inline_assembly_is_lowered_unless_it_holds_an_instruction() {
    let module = |text: &str, constraints: &str| {
        format!(
            "define i32 @f(i32 %a) {{ %b = call i32 asm sideeffect \"{text}\", \"{constraints}\"(i32 %a)\nret i32 %b }}"
        )
    };
    for text in ["/* $0; nop */", "# one; two\\0A\\09// three", " ; "] {
        assembly("", &module(text, "=r,0"));
    }
    assembly("--target gfx900", &module("; use $0", "=v,0"));
    assembly("--target hexagon", &module("// $0", "=r,r"));
    assert!(
        assembly("", &module(".balign 64 # wide; .p2align 3\\0A.p2align 5", "=r,0"))
            .contains(" .p2align 6\n .p2align 5\n")
    );
    for (text, constraints) in [
        ("/* */ nop", "=r,0"),
        ("nop\n}", "=r,0"),
        ("; nop", "=r,0"),
        (".byte 1", "=r,0"),
        ("/* open", "=r,0"),
        ("", "={rsp},r"),
    ] {
        assert!(errors(&report("", &module(text, constraints))).contains("inline assembly"), "{text}");
    }
}

#[test]
fn nothing_waits_on_the_x87_stack_during_a_call() {
    let module = "
        define { float, double, float, double } @many(float %a, double %b) {
          %up = call float @llvm.ceil.f32(float %a)
          %down = call double @llvm.floor.f64(double %b)
          %near = call float @llvm.rint.f32(float %a)
          %w = insertvalue { float, double, float, double } poison, float %up, 0
          %x = insertvalue { float, double, float, double } %w, double %down, 1
          %y = insertvalue { float, double, float, double } %x, float %near, 2
          %z = insertvalue { float, double, float, double } %y, double %b, 3
          ret { float, double, float, double } %z
        }
        define { double, double } @pair(double %a) {
          %up = call double @llvm.ceil.f64(double %a)
          %x = insertvalue { double, double } poison, double %up, 0
          %y = insertvalue { double, double } %x, double %a, 1
          ret { double, double } %y
        }
        define double @receiving(double %a) {
          %both = call { double, double } @pair(double %a)
          %first = extractvalue { double, double } %both, 0
          %second = extractvalue { double, double } %both, 1
          %down = call double @llvm.floor.f64(double %a)
          %sum = fsub double %down, %first
          %all = fmul double %sum, %second
          ret double %all
        }";
    ["", I686].iter().for_each(|flags| agrees(flags, module));
}
