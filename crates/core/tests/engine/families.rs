//! How flags and text choose among the families.

use crate::support::{errors, request};
use whyasm_core::{Report, compile};

const PLAIN: &str = "define void @f() {\n  ret void\n}";
const SHADER: &str = "define amdgpu_ps void @f() {\n  ret void\n}";

fn says(report: &Report, words: &str) -> bool {
    report.diagnostics.iter().any(|diagnostic| diagnostic.message.contains(words))
}

#[test]
fn flags_and_text_name_a_gpu() {
    let mesa = format!("target triple = \"amdgcn--mesa3d\"\n{PLAIN}");
    let run_line = format!("; RUN: llc -march=amdgcn -mcpu=tonga < %s\n{PLAIN}");
    let own = PLAIN.replace("()", r#"() "target-cpu"="gfx1100" "target-features"="+wavefrontsize64""#);
    for (flags, source, expected) in [
        ("--target gfx900", PLAIN, "gfx900 (wave64, amdhsa)"),
        ("--target gfx1010", SHADER, "gfx1010 (wave32, amdpal)"),
        ("--target gfx1100", &mesa, "gfx1100 (wave32, mesa3d)"),
        ("--target gfx1010", &own, "gfx1010 (wave32, amdhsa)"),
        ("-mcpu=gfx1010", PLAIN, "gfx1010 (wave32, amdhsa)"),
        ("-march=amdgcn -mcpu=verde", SHADER, "verde (wave64, no system)"),
        ("-march=amdgcn -mcpu=gfx900", &mesa, "gfx900 (wave64, mesa3d)"),
        ("-mtriple=amdgcn-- -mcpu=gfx1010 -mattr=+wavefrontsize64", &mesa, "gfx1010 (wave64, no system)"),
        ("-mtriple=amdgcn-amd-amdpal -mcpu=gfx900", &own, "gfx1100 (wave64, amdpal)"),
        ("", &run_line, "tonga (wave64, no system)"),
    ] {
        assert_eq!(compile(&request(flags, source)).target, format!("AMDGPU {expected}"), "{flags}\n{source}");
    }
}

#[test]
fn another_gpu_is_answered_with_the_nearest() {
    let asked = compile(&request("-march=amdgcn -mcpu=gfx1030", PLAIN));
    assert!(errors(&asked).contains("the nearest is gfx1010") && asked.assembly.is_empty());
    assert!(errors(&compile(&request("-march=amdgcn -mcpu=gfx906", PLAIN))).contains("the nearest is gfx900"));
    assert!(says(&compile(&request("-march=amdgcn", PLAIN)), "no processor is named, so this is code for gfx900"));
    assert!(says(&compile(&request("-mcpu=gfx900 -mattr=+wavefrontsize32", PLAIN)), "never 32"));
}

#[test]
fn the_texts_processor_is_replaced_only_by_one_whose_code_it_runs() {
    for (arch, cpu, nearest, runs_there) in [
        ("amdgcn", "gfx906", "gfx900", true),
        ("amdgcn", "gfx1012", "gfx1010", true),
        ("amdgcn", "gfx1151", "gfx1100", true),
        ("amdgcn", "gfx90a", "gfx900", false),
        ("amdgcn", "gfx942", "gfx900", false),
        ("amdgcn", "gfx1030", "gfx1010", false),
        ("amdgcn", "gfx1201", "gfx1100", false),
        ("amdgcn", "gfx2000", "gfx900", false),
        ("amdgcn", "hawaii", "tonga", false),
        ("hexagon", "hexagonv73", "hexagonv68", true),
        ("hexagon", "hexagonv4", "hexagonv5", false),
        ("hexagon", "hexagonv67t", "hexagonv67", false),
    ] {
        let own =
            format!("target triple = \"{arch}\"\ndefine void @g() \"target-cpu\"=\"{cpu}\" {{ ret void }}\n{PLAIN}");
        for source in [format!("; RUN: llc -march={arch} -mcpu={cpu}\n{PLAIN}"), own] {
            let report = compile(&request("", &source));
            let found = report.diagnostics.iter().find(|found| found.message.contains(&format!("`{cpu}`"))).expect(cpu);
            assert!(found.message.ends_with(nearest), "{}", found.message);
            assert_eq!((found.is_error(), report.assembly.is_empty()), (!runs_there, !runs_there), "{source}");
            assert!(runs_there || found.span.is_some(), "{source}");
            let chosen = if arch == "hexagon" { "--target hexagon" } else { "--target gfx900" };
            assert_eq!(errors(&compile(&request(chosen, &source))), "");
        }
    }
}

#[test]
fn a_run_line_names_a_processor_as_llc_takes_it() {
    for (flags, expected) in [
        ("-march=amdgcn -mcpu=tongapro", "tonga"),
        ("-march=amdgcn -mcpu=gfx900 -mcpu gfx1100", "gfx1100"),
        ("-march=hexagon -mcpu=generic", "v60"),
        ("-march=hexagon -mv55", "v55"),
    ] {
        let target = compile(&request("", &format!("; RUN: llc {flags}\n{SHADER}"))).target;
        assert!(target.contains(expected), "{flags}: {target}");
    }
}

#[test]
fn an_early_hexagon_gets_no_rotation_and_no_hint() {
    let source = "define i32 @f(i32 %x) {
entry:
  br label %again
again:
  %was = phi i32 [ %x, %entry ], [ %now, %again ]
  %now = call i32 @llvm.fshl.i32(i32 %was, i32 %was, i32 5)
  %isLow = icmp ult i32 %now, 1000
  br i1 %isLow, label %again, label %done
done:
  ret i32 %now
}";
    let assembly = |cpu| compile(&request(&format!("-mcpu={cpu}"), source)).assembly;
    assert!(assembly("hexagonv60").contains("rol(") && assembly("hexagonv60").contains(":t "));
    for early in ["hexagonv5", "hexagonv55"].map(assembly) {
        assert!(early.contains("jump") && !early.contains("rol(") && !early.contains(":t "), "{early}");
    }
}

#[test]
fn a_switch_may_name_a_rule_of_another_family() {
    assert!(!compile(&request("--target gfx900 --disable-rule x86.fold.load", PLAIN)).bad_request);
    assert!(says(&compile(&request("--target gfx900 --disable-rule x86.fold.lod", PLAIN)), "nearest is x86.fold.load"));
}

#[test]
fn a_shared_rule_is_listed_once() {
    assert_eq!(whyasm_core::rules().iter().filter(|rule| rule.id == "halve.add").count(), 1);
}
