//! Pictures hold what the back end worked with, on input other than the showcases.

use crate::support::{request, rule_of};
use whyasm_core::{Picture, Report, compile};

fn explained(target: &str, source: &str) -> Report {
    compile(&request(&format!("--explain --target {target}"), source))
}

fn picture_of<'a>(report: &'a Report, rule: &str) -> &'a Picture {
    let decision = report.decisions.iter().find(|decision| rule_of(report, decision) == rule);
    &report.pictures[decision.unwrap_or_else(|| panic!("{rule} took no decision")).picture.unwrap() as usize]
}

#[test]
fn the_lanes_of_each_instruction_lead_to_those_that_the_shuffle_asks_for() {
    for (target, bits) in [("sse2", 32), ("sse4.1", 32), ("avx2", 32), ("xop", 32), ("gfx900", 32), ("hexagon", 16)] {
        for mask in [[1, 0, 3, 2], [0, 4, 1, 5], [3, 6, 4, 1], [0, 5, 2, 7], [2, 2, 7, 0]] {
            let ty = format!("<4 x i{bits}>");
            let source = format!(
                "define {ty} @f({ty} %x, {ty} %y) {{\n%r = shufflevector {ty} %x, {ty} %y, <4 x i32> <{}>\nret {ty} %r\n}}",
                mask.map(|lane| format!("i32 {lane}")).join(", ")
            );
            let report = explained(target, &source);
            let Some(Picture::Lanes(lanes)) = report.pictures.first() else { panic!("{target} {mask:?}") };
            let origin = |mut lane: u32| {
                let (mut row, per_word) = (lanes.rows.len() - 1, bits / lanes.lane_bits);
                lane *= per_word;
                while let Some(from) = lanes.rows[row].lanes[lane as usize].from {
                    (row, lane) = (from.0 as usize, from.1);
                }
                let input = ["%x", "%y"].iter().position(|name| *name == lanes.rows[row].label);
                lane / per_word + 4 * input.unwrap_or_else(|| panic!("on {target}: {lanes:?}")) as u32
            };
            assert_eq!([0, 1, 2, 3].map(origin), mask, "on {target}: {lanes:#?}");
        }
    }
}

#[test]
fn the_halves_of_a_sum_show_the_bits_that_the_guard_read() {
    let report = explained("gfx900", "define i64 @f(i64 %a) {\n%s = add i64 %a, 1099511627777\nret i64 %s\n}");
    let Picture::Halves(values) = picture_of(&report, "amdgpu.add64.const-low-zero") else { panic!() };
    let known: Vec<_> = values.iter().map(|value| (value.zeros, value.ones)).collect();
    assert_eq!(known[..2], [(0, 0), (!(1 << 40 | 1), 1 << 40 | 1)]);
}

#[test]
fn the_number_line_has_the_anchor_and_the_reach_of_the_generation() {
    let source =
        whyasm_core::examples().into_iter().find(|example| example.rule == "amdgpu.offset.promote").unwrap().source;
    for (target, anchor, reach) in [("gfx1010", 7500, (-2048, 2047)), ("gfx1100", 12000, (-4096, 4095))] {
        let report = explained(target, &source);
        let Picture::Offsets(line) = picture_of(&report, "amdgpu.offset.promote") else { panic!() };
        assert_eq!(
            (line.own, &line.later[..], line.anchor, line.reach),
            (9000, &[7500, 12000][..], Some(anchor), reach)
        );
    }
}

#[test]
fn a_shader_that_is_refused_still_shows_its_registers() {
    let report = explained(
        "gfx900",
        "define amdgpu_vs void @f(<32 x i32> inreg %a, float %v, <16 x i32> inreg %b) {\nret void\n}",
    );
    let Picture::Registers(registers) = picture_of(&report, "amdgpu.abi.shader-sgpr") else { panic!() };
    assert_eq!((report.refusals.len(), registers.limit), (1, 44));
    assert_eq!(registers.values, [("argument 1, 32xi32".to_owned(), 32), ("argument 3, 16xi32".to_owned(), 16)]);
}

#[test]
fn the_fields_of_a_duplex_are_its_word() {
    let report = explained("hexagon", "{ r3 = mpyi(r4,r5); r0 = memw(r1+#4); r2 = add(r2,#1) }");
    let [Picture::Packet(packet)] = &report.pictures[..] else { panic!() };
    let slots: Vec<_> = packet.slots.iter().map(|slot| slot.as_deref().unwrap_or_default()).collect();
    assert_eq!(slots, ["r0 = memw(r1+#4)", "r2 = add(r2,#1)", "", "r3 = mpyi(r4,r5)"]);
    let word = packet.shared_word.iter().fold(0, |word, field| word << field.width | field.value);
    let bytes = word.to_le_bytes().map(|byte| format!("{byte:#04x}")).join(",");
    assert!(report.assembly.contains(&format!("{bytes}]")), "{bytes} in {}", report.assembly);
    assert!(report.instructions.iter().all(|instruction| instruction.picture == Some(0)));
}

#[test]
fn live_ranges_show_the_pressure_and_the_value_that_is_spilled() {
    let source =
        whyasm_core::examples().into_iter().find(|example| example.source.contains("@crowded")).unwrap().source;
    let report = explained("sse2", &source);
    let Picture::LiveRanges(ranges) = picture_of(&report, "allocate.spill") else { panic!() };
    assert_eq!((ranges.capacity, ranges.pressure.iter().max()), (16, Some(&17)));
    let spilled: Vec<_> = ranges.values.iter().filter(|value| value.is_spilled).map(|value| &value.name).collect();
    assert_eq!(spilled, ["%v0"]);
}

#[test]
fn the_flow_graph_marks_the_branch_that_lanes_part_on() {
    let source = "define amdgpu_ps float @f(i32 inreg %all, i32 %each) {\ntop:\n%u = icmp eq i32 %all, 0\n\
        br i1 %u, label %test, label %end\ntest:\n%d = icmp eq i32 %each, 0\nbr i1 %d, label %some, label %end\n\
        some:\n%r = sitofp i32 %each to float\nbr label %end\n\
        end:\n%v = phi float [0.0, %top], [1.0, %test], [%r, %some]\nret float %v\n}";
    let report = explained("gfx900", source);
    let Picture::Flow(blocks) = picture_of(&report, "amdgpu.branch.divergent") else { panic!() };
    let drawn: Vec<_> =
        blocks.iter().map(|block| (block.name.as_str(), &block.successors[..], block.is_divergent)).collect();
    assert_eq!(
        drawn,
        [("top", &[1, 3][..], Some(false)), ("test", &[2, 3], Some(true)), ("some", &[3], None), ("end", &[], None)]
    );
}
