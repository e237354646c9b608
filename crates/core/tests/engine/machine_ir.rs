//! Pasted machine IR. The expected lines are those of LLVM 22.

use crate::support::{errors, reasons, request};
use whyasm_core::{Language, Outcome, Report, compile};

const LOADS: &str = include_str!("../../../amdgpu/showcase/anchors.mir");
const PROMOTE: &str = "amdgpu.offset.promote";

/// Each access's address and offset.
fn accesses(report: &Report) -> Vec<&str> {
    assert_eq!(errors(report), "");
    let operands = report.assembly.lines().filter_map(|line| line.split_once("DWORDX2 "));
    operands.filter_map(|(_, rest)| rest.strip_suffix(", 0, implicit $exec")).collect()
}

#[test]
fn two_generations_choose_different_anchors_and_say_why() {
    let [older, newer] =
        ["gfx1010", "gfx1100"].map(|cpu| compile(&request(&format!("--explain --target {cpu}"), LOADS)));
    assert_eq!(older.language, Language::Mir);
    assert_eq!(accesses(&older), ["%27, 1500", "%27, 0", "%20, 0"]);
    assert_eq!(accesses(&newer), ["%27, -3000", "%13, 0", "%27, 0"]);
    assert!(older.assembly.contains(concat!(
        "    %22:sreg_32 = S_MOV_B32 7500\n",
        "    %25:vgpr_32, %23:sreg_32_xm0_xexec = V_ADD_CO_U32_e64 %0.sub0, %22, 0, implicit $exec\n",
        "    %26:vgpr_32, dead %24:sreg_32_xm0_xexec = V_ADDC_U32_e64 %0.sub1, 0, killed %23, 0, implicit $exec\n",
        "    %27:vreg_64 = REG_SEQUENCE %25, %subreg.sub0, %26, %subreg.sub1\n",
    )));
    let fired = reasons(&older, PROMOTE, Outcome::Fired);
    assert!(fired[0].contains("-2048..2047") && fired[0].ends_with("would take base+12000"), "{fired:?}");
    assert!(older.assembly.lines().next().unwrap().contains("only offset promotion"));
}

#[test]
fn nothing_moves_with_the_rule_off_or_where_the_adds_are_not_one_sum() {
    let unmoved = ["%6, 0", "%13, 0", "%20, 0"];
    let off = compile(&request(&format!("--explain -mcpu=gfx1010 --disable-rule {PROMOTE}"), LOADS));
    assert_eq!((accesses(&off), reasons(&off, PROMOTE, Outcome::Off).len()), (unmoved.to_vec(), 1));
    for (old, new) in [
        ("killed %10", "%3"),
        ("%8, 0, implicit", "%8, 1, implicit"),
        ("%9, %subreg.sub0, %11, %subreg.sub1", "%9, %subreg.sub1, %11, %subreg.sub0"),
        ("    %8:sgpr_32", "  bb.1:\n    %8:sgpr_32"),
        ("    %8:sgpr_32", "    %0 = COPY $vgpr2_vgpr3\n    %8:sgpr_32"),
    ] {
        assert_eq!(accesses(&compile(&request("-mcpu=gfx1010", &LOADS.replace(old, new)))), unmoved, "{new}");
    }
}

#[test]
fn the_target_and_the_pass_may_come_from_the_text() {
    let module = "--- |\n  define void @three_loads() \"target-cpu\"=\"gfx1100\" { ret void }\n...\n";
    for head in ["# RUN: llc -march=amdgcn -mcpu=gfx1100 -run-pass si-load-store-opt -o - %s\n", module] {
        for end in ["\n", "\r\n"] {
            assert_eq!(accesses(&compile(&request("", &format!("{head}{LOADS}").replace('\n', end))))[0], "%27, -3000");
        }
    }
    let other = compile(&request("", &format!("# RUN: llc -mcpu=gfx900 -run-pass=si-fold-operands\n{LOADS}")));
    assert!(errors(&other).contains("cannot run the pass `si-fold-operands`") && other.assembly.is_empty());
    assert!(errors(&compile(&request("--target sse2", LOADS))).contains("only for AMDGPU"));
}

#[test]
fn registers_and_blocks_are_numbered_afresh() {
    let source = "name: f\nregisters:\n  - { id: 7, class: vgpr_32 }\nbody: |\n  bb.3:\n    liveins: $vgpr0\n    \
        %x:vgpr_32 = COPY   $vgpr0 ; a comment\n    %7 = nsw NEW_OPCODE %x,undef %9:sgpr_32\n    S_CBRANCH_SCC1 %bb.3\n  bb.8:\n";
    let expected = "  bb.0:\n    successors: %bb.0(0x40000000), %bb.1(0x40000000)\n    liveins: $vgpr0\n  \n    \
        %x:vgpr_32 = COPY $vgpr0\n    %0:vgpr_32 = nsw NEW_OPCODE %x, undef %2:sgpr_32\n    S_CBRANCH_SCC1 %bb.0\n  \n  bb.1:\n...\n";
    let assembly = compile(&request("", source)).assembly;
    assert!(assembly.ends_with(expected), "{assembly}");
}

#[test]
fn a_fault_has_its_place_and_costs_one_function() {
    for (old, new, marked) in [
        ("%8:sgpr_32 =", "%8 =", "8"),
        ("COPY $vgpr0_vgpr1", "COPY (", "("),
        ("COPY $vgpr0_vgpr1", "COPY %bb.4", "%bb.4"),
        ("= COPY $vgpr0_vgpr1", "= 42", "42"),
        ("%0.sub0, %8,", "%0.sub0, %8:vgpr_32,", "vgpr_32"),
        ("  bb.0:\n", "", "%0:vreg_64 = COPY $vgpr0_vgpr1"),
    ] {
        let source = LOADS.replace(old, new) + &LOADS.replace("three_loads", "sound");
        let report = compile(&request("-mcpu=gfx1010", &source));
        let [fault] = &report.diagnostics[..] else { panic!("{new}: {:?}", report.diagnostics) };
        assert_eq!((fault.span.unwrap().text(&source), fault.symbol.as_deref()), (marked, Some("three_loads")));
        assert_eq!(report.functions.iter().map(|function| &function.name).collect::<Vec<_>>(), ["sound"]);
    }
}

#[test]
fn text_that_is_cut_or_marred_anywhere_is_answered() {
    for at in (0..LOADS.len()).step_by(3) {
        for source in
            [LOADS[..at].to_owned(), format!("{}{}{}", &LOADS[..at], ["é", "::", "=", "{", "\""][at % 5], &LOADS[at..])]
        {
            let report = compile(&request("-mcpu=gfx1010 -x mir --explain", &source));
            assert!(
                report.diagnostics.iter().all(|fault| fault.span.is_some_and(|span| span.text(&source).len() < 200))
            );
        }
    }
}
