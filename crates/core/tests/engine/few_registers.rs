//! A request may hold the allocator to fewer registers, and the picture says which values interfere.

use crate::support::{agrees, errors, has_fired, reasons, request};
use std::collections::BTreeSet;
use whyasm_core::{Outcome, Picture, Report, compile};

const MIX: &str = include_str!("../../../clang/showcase/mix.c.ll");

fn held_to(most: u32, target: &str, source: &str) -> Report {
    compile(&request(&format!("--explain --target {target} --registers {most}"), source))
}

fn values(report: &Report) -> &[whyasm_core::picture::LiveRange] {
    report
        .pictures
        .iter()
        .find_map(|it| if let Picture::LiveRanges(it) = it { Some(&it.values) } else { None })
        .unwrap()
}

#[test]
fn a_short_function_spills_on_every_family_and_stays_right() {
    for target in ["sse2", "gfx900", "gfx1100", "hexagon"] {
        let (few, enough) = (held_to(3, target, MIX), held_to(8, target, MIX));
        assert!(has_fired(&few, "allocate.spill") && !has_fired(&enough, "allocate.spill"), "{target}");
        assert_eq!(values(&few).iter().map(|it| &it.register).collect::<BTreeSet<_>>().len(), 3, "{target}");
        agrees(&format!("--target {target} --registers 3"), MIX);
    }
}

#[test]
fn the_conventions_registers_count_even_if_they_are_more() {
    let source = "define i32 @f(i32 %a, i32 %b, i32 %c, i32 %d) {\n  %x = add i32 %a, %b\n  %y = add i32 %c, %d\n  %z = xor i32 %x, %y\n  ret i32 %z\n}";
    assert_eq!(
        reasons(&held_to(3, "sse2", source), "allocate.limit", Outcome::Fired),
        [
            "3 general registers are asked for, but the calling convention and the instructions name 5: rax, rcx, rdx, rsi and rdi"
        ]
    );
}

#[test]
fn an_instruction_that_takes_more_is_refused_by_the_limit() {
    let source = "define amdgpu_kernel void @f(ptr addrspace(1) %p) {\n  store <4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr addrspace(1) %p\n  ret void\n}";
    assert_eq!(
        errors(&held_to(3, "gfx900", source)),
        "@f: one of its instructions needs more than 3 registers at once\n"
    );
}

#[test]
fn a_value_interferes_with_those_that_outlive_its_making_and_not_with_an_operand_that_dies_there() {
    let source = "define i32 @f(i32 %a, i32 %b) {\n  %x = mul i32 %a, 1000\n  %y = mul i32 %x, %b\n  ret i32 %y\n}";
    let report = held_to(4, "sse2", source);
    let all = values(&report);
    let pairs = all
        .iter()
        .flat_map(|it| it.clashes.iter().map(move |&other| format!("{} {}", it.name, all[other as usize].name)));
    assert_eq!(pairs.collect::<BTreeSet<_>>(), ["%a %b", "%b %a", "%b %x", "%x %b"].map(str::to_owned).into());
}
