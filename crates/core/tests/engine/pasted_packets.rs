//! Hexagon's packets as people paste them: several instructions to a line, or from a disassembler.

use crate::pasted_forms::{FORMS, each_line, fenced, prefixed};
use crate::support::{errors, explained, notes, set_aside};

/// What `llvm-objdump -dr` 22 prints.
const LISTING: &str = include_str!("pasted_packets.txt");

#[test]
fn each_instruction_of_a_line_is_its_own_origin() {
    let text = "f:\n\t{ r0 = r1; r2 = r3 }\n\t{ r4 = memw(r5+#0); jumpr r31;r6 = mpyi(r7,r8) /* slow */ ; r9 = #1 }\n\
                \t{ p0 = cmp.eq(r0,#1); if (p0.new) jump:t f }\n\tr10 = r11; r12 = r13\n";
    let spaceless = |text: &str| text.split_whitespace().collect::<String>();
    for pasted in FORMS.iter().map(|(_, _, form)| form(text)).chain([text.to_owned()]) {
        let report = explained("hexagon", &pasted);
        let lines: Vec<_> = report.assembly.lines().collect();
        assert_eq!((errors(&report).as_str(), report.instructions.len()), ("", 10), "{pasted}");
        for instruction in &report.instructions {
            let origins: Vec<_> = instruction.origins.iter().map(|span| spaceless(span.text(&pasted))).collect();
            assert_eq!(origins, [spaceless(lines[instruction.line as usize])], "{pasted}");
        }
    }
}

/// The bytes that the listing shows, or the assembly.
fn bytes(text: &str) -> Vec<&str> {
    let listed = text.lines().filter_map(|line| line.split('\t').nth(1)).filter(|field| field.len() == 11);
    let encoded = text.lines().filter_map(|line| line.split_once("encoding: [0x")?.1.strip_suffix(']'));
    listed.flat_map(|field| field.split(' ')).chain(encoded.flat_map(|list| list.split(",0x"))).collect()
}

#[test]
fn a_disassembly_assembles_to_its_own_bytes() {
    let without_bytes = each_line(LISTING, |_, line| match line.splitn(3, '\t').collect::<Vec<_>>()[..] {
        [address, field, rest] if field.len() == 11 => [address, &rest[8..]].concat(),
        _ => line.to_owned(),
    });
    let in_terminal = format!("$ llvm-objdump -dr t.o\n{LISTING}$\n");
    for text in [LISTING, &without_bytes, &in_terminal, &prefixed("> ", &fenced(LISTING)), &LISTING.replace('\t', "  ")]
    {
        let report = explained("hexagon", text);
        assert_eq!((errors(&report).as_str(), bytes(&report.assembly)), ("", bytes(LISTING)), "{text}");
        assert_eq!(report.functions.iter().map(|function| &function.name).collect::<Vec<_>>(), ["total", "other"]);
        assert!(report.assembly.contains("call outside"), "{}", report.assembly);
        assert!(notes(&report).contains("disassembly") && set_aside(&report, text).contains(&"immext(#0x18680)"));
        let origins: Vec<_> = report.instructions.iter().map(|instruction| instruction.origins[0].text(text)).collect();
        assert!(
            origins.contains(&"r2 = r0") && origins.iter().any(|origin| origin.ends_with("<total>")),
            "{origins:?}"
        );
    }
}

#[test]
fn a_target_outside_a_disassembly_keeps_its_name_or_its_distance() {
    let text = "    1000: { \tloop0(0x1040,r4)\n    1004:   \tcall 0x2000 <puts> }\n";
    let expected = explained("hexagon", "{ loop0(64,r4); call puts }");
    assert_eq!((errors(&expected).as_str(), explained("hexagon", text).assembly), ("", expected.assembly));
}
