//! Snippets for every row of Hexagon's tables, but for those that name an absolute address or their own, or leave the function.

use crate::{Suite, output};
use std::process::Command;
use whyasm_hexagon::Emulator;
use whyasm_hexagon::instruction::Instruction;
use whyasm_hexagon::table::{ALONE, BRANCH, EXTENDED, Kind, LOAD, Operand, ROWS, Row, STORE, isa};
use whyasm_judge::Random;

/// r2 to r13 lie at the start of the block, then the predicates, and memory operands reach its second half.
const START: &str = "r16 = ##functions; r17 = ##blocks
next: r18 = #COUNT
again: r0 = r17; r1 = memw(r16+#0); callr r1; r17 = add(r17,#STRIDE); r18 = add(r18,#-1)
p0 = cmp.eq(r18,#0); if (!p0) jump:nt again
r16 = add(r16,#4); p0 = cmp.eq(r16,##functions_end); if (!p0) jump:nt next
r0 = #1; r1 = ##blocks; r2 = ##TOTAL; r6 = #64; trap0(#1)
r0 = #0; r6 = #94; trap0(#1)";

/// What packets do beyond their instructions.
const PACKETS: [&str; 10] = [
    "{ r2 = r3; r3 = r2 }",
    "{ p0 = cmp.gt(r4,r5); p0 = cmp.gtu(r6,r7) }",
    "{ if (p1) r2 = r4; if (!p1) r2 = r5 }",
    "{ memw(r0+#128) = r4; r2 = memw(r0+#128) }:mem_noshuf",
    "{ r2 = memw(r0+#128); memw(r0+#128) = r4 }",
    "{ memw(r0+#128) = r4; memh(r0+#128) = r5 }",
    "r4 = and(r4,#7)\nloop0(SKIP,r4)\nSKIP: { r2 = add(r2,r3); nop }:endloop0",
    "r2 = memw_locked(r0)\nmemw_locked(r0,p1) = r4\nbarrier",
    "r3:2 = memd_locked(r0)\nmemd_locked(r0,p1) = r5:4",
    "r4 = r29\nallocframe(#24)\nr2 = sub(r4,r29)\nr3 = sub(r4,r30)\ndeallocframe\nr4 = sub(r4,r29)",
];

fn value(row: &Row, operand: Operand, random: &mut Random) -> i32 {
    match (operand.kind, operand.letter) {
        (Kind::Predicate, letter) => i32::from(letter % 4),
        (Kind::Constant(range), b'i') if row.has(LOAD | STORE) => (random.below(4) as i32) << range.scale,
        (Kind::Constant(range), _) => {
            let (least, most) = range.limits();
            (least + random.below((most - least + 1) as u64) as i64) as i32 >> range.scale << range.scale
        }
        (Kind::Label(_), _) => 0,
        (_, letter) => 2 + 2 * b"dstuvx".iter().position(|&known| known == letter).unwrap() as i32,
    }
}

fn snippet(row: &'static Row, random: &mut Random) -> String {
    let values: Vec<i32> = row.syntax.operands.iter().map(|&operand| value(row, operand, random)).collect();
    let mut instruction = Instruction::new(row, &values, row.has(BRANCH).then_some(0));
    instruction.is_extended = false;
    instruction.is_negated = random.one_in(2);
    instruction.is_new = row.syntax.is_conditional && random.one_in(2);
    let mut packet = instruction.text(&["SKIP".to_owned()]);
    packet.extend(instruction.new_value().map(|register| format!("; r{register} = add(r3,#0)")));
    packet.extend(instruction.is_new.then(|| format!("; p{} = cmp.gt(r3,r5)", values[0])));
    if row.op == isa::SFMPY_ADD_SCALE {
        // QEMU loses a subnormal addend here.
        return format!("r12 = setbit(r12,#23)\n{packet}");
    } else if !instruction.accesses_memory() {
        return format!("{{ {packet} }}\n{}", if row.has(BRANCH) { "r2 = #1\nSKIP:" } else { "" });
    }
    // The base points into the block, and becomes an offset again afterwards.
    let base = instruction.field(b'x').or(instruction.field(b's')).unwrap();
    let index = instruction.field(if row.has(STORE) { b'v' } else { b't' }).unwrap_or(1);
    format!("r{base} = add(r0,#128)\nr{index} = and(r{index},#8)\n{{ {packet} }}\nr{base} = sub(r{base},r0)")
}

fn is_testable(row: &&Row) -> bool {
    let is_control = (row.reads | row.writes) != 0 || row.has(BRANCH) || row.has(ALONE);
    row.name.split('.').next() == Some("JUMP") || !is_control && !row.has(EXTENDED) && row.op != isa::ADD_PC
}

#[test]
#[ignore = "needs LLVM"]
fn each_row_assembles_for_the_first_core_that_is_said_to_have_it() {
    let mut by_version = std::collections::BTreeMap::<u8, String>::new();
    for row in ROWS.iter().filter(is_testable) {
        let snippet = snippet(row, &mut Random::new(3)).replace("SKIP", &format!(".L{}", row.op.0));
        *by_version.entry(row.version).or_default() += &(snippet + "\n");
    }
    for (version, text) in by_version {
        let path = format!("{}/hexagonv{version}.s", env!("CARGO_TARGET_TMPDIR"));
        std::fs::write(&path, text).unwrap();
        output(Command::new("llvm-mc-22").args(["-triple=hexagon", &format!("-mcpu=hexagonv{version}"), &path]));
    }
}

#[test]
#[ignore = "needs LLVM and QEMU"]
fn instructions_do_what_they_do_in_qemu() {
    let mut random = Random::new(2);
    let snippets = ROWS.iter().filter(is_testable).flat_map(|row| [(); 3].map(|()| snippet(row, &mut random)));
    let pairs = || (1..7).map(|pair| (format!("r{}:{}", 2 * pair + 1, 2 * pair), format!("memd(r0+#{})", 8 * pair)));
    let predicates = || (0..4).map(|number| (format!("p{number}"), format!("(r0+#{})", 56 + number)));
    let loads = pairs().map(|(pair, place)| format!("{pair} = {place}\n"));
    let stores = pairs().map(|(pair, place)| format!("{place} = {pair}\n"));
    let before = loads.chain(predicates().map(|(name, place)| format!("r1 = memub{place}\n{name} = r1\n")));
    let after = stores.chain(predicates().map(|(name, place)| format!("r1 = {name}\nmemb{place} = r1\n")));
    let suite = Suite {
        name: "hexagon",
        assembler_flags: &["-triple=hexagon", "-mcpu=hexagonv67"],
        launcher: Some("qemu-hexagon"),
        start: START.replace(';', "\n"),
        frame: [before.collect(), after.collect::<String>() + "jumpr r31"],
        snippets: snippets.chain(PACKETS.map(str::to_owned)).collect(),
    };
    suite.compare(&Emulator::new(&suite.functions()));
}
