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
    let written = compile(&request("", &format!("; RUN: llc -march=amdgcn -mcpu=gfx1201\n{PLAIN}")));
    assert!(says(&written, "the nearest, gfx1100") && written.target.contains("gfx1100"));
    assert!(says(&compile(&request("-march=amdgcn", PLAIN)), "no processor is named, so this is code for gfx900"));
    assert!(says(&compile(&request("-mcpu=gfx900 -mattr=+wavefrontsize32", PLAIN)), "never 32"));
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
