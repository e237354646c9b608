//! Asks `llvm-mca` for the figures of every form of every instruction, and compares `costs.table` with its answers.
//! With `UPDATE_EXPECT=1` it writes the table instead.

use super::form::Form;
use crate::emulator::reader::{Address, Instruction, Operand, Setting, register_of};
use crate::models::Model;
use crate::print::immediate;
use iced_x86::{Code, CpuidFeature, Encoder, EncodingKind, Mnemonic, OpCodeOperandKind as Kind};
use std::collections::BTreeMap;
use std::io::Write;
use std::process::{Command, Stdio};
use whyasm_judge::cpu::Image;
use whyasm_tables::Sheet;

const HEAD: &str = "\
# What `llvm-mca` 22 says of each form of an instruction. `src/cost/reference.rs` writes it, and tests it.
#
# A model's cell has the micro-operations, the latency, and the ports, which `ports.table` lists; or `-` if the model
# lacks the instruction. `11/4` is 11 cycles from the address and 4 from a register. `p0/p1*2` is either port for two
# cycles in all. In a form, `i` is a number, `m32` memory, `mx` an address with a vector in it, `scaled` one with a
# scale or three parts, and `same` says that both sources are one register.

skylake | znver3 | bdver2 | forms
";

fn has(model: Model, feature: CpuidFeature) -> bool {
    use CpuidFeature::*;
    match feature {
        INTEL8086 | INTEL186 | INTEL286 | INTEL386 | INTEL486 | X64 | FPU | FPU287 | FPU387 | CMOV | CX8
        | CMPXCHG16B | TSC | PAUSE | CLFSH | MONITOR | MULTIBYTENOP | CET_IBT | PREFETCHW | SSE | SSE2 | SSE3
        | SSSE3 | SSE4_1 | SSE4_2 | POPCNT | LZCNT | AES | PCLMULQDQ | AVX | F16C | FMA | BMI1 => true,
        AVX2 | BMI2 | MOVBE | ADX => model != Model::Piledriver,
        SHA | VAES | VPCLMULQDQ => model == Model::Zen3,
        SSE4A => model != Model::Skylake,
        XOP | FMA4 | TBM => model == Model::Piledriver,
        _ => false,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Variant {
    Registers,
    Memory,
    SameSources,
    ScaledAddress,
}

fn operand(kind: Kind, place: usize, variant: Variant) -> Option<Operand<'static>> {
    let memory = |index: Option<Operand<'static>>, scale| {
        let base = Some(Operand::General { number: 6, bytes: 8 });
        Some(Operand::Memory(Box::new(Address { base, index, scale, ..Address::default() })))
    };
    let number = match kind {
        Kind::al | Kind::ax | Kind::eax | Kind::rax => 0,
        Kind::cl => 1,
        _ if variant == Variant::SameSources => 3,
        _ => [3, 2, 1, 0, 5][place],
    };
    match (kind, register_of(kind)) {
        (Kind::mem, _) if variant == Variant::ScaledAddress => {
            memory(Some(Operand::General { number: 7, bytes: 8 }), 4)
        }
        (Kind::mem | Kind::br64_1 | Kind::br64_4, _) => memory(None, 1),
        (Kind::mem_vsib32x | Kind::mem_vsib64x, _) => memory(Some(Operand::Vector { number: 7, bytes: 16 }), 1),
        (Kind::mem_vsib32y | Kind::mem_vsib64y, _) => memory(Some(Operand::Vector { number: 7, bytes: 32 }), 1),
        (_, Some((_, true))) if variant == Variant::Memory => memory(None, 1),
        (_, Some((bytes @ ..=8, _))) => Some(Operand::General { number, bytes }),
        (_, Some((bytes, _))) => Some(Operand::Vector { number, bytes }),
        _ => immediate(kind).filter(|_| kind != Kind::imm8_const_1).map(|_| Operand::Immediate(Default::default())),
    }
}

/// The bytes of an example of each form that a model has, as `llvm-mc` reads them.
fn examples(model: Model) -> String {
    let is_wanted = |code: &Code| {
        let info = code.op_code();
        info.is_instruction()
            && info.mode64()
            && info.encoding() != EncodingKind::EVEX
            && (info.cpl3() || matches!(code.mnemonic(), Mnemonic::Monitor | Mnemonic::Mwait))
            && !(code.is_stack_instruction() && info.operand_size() == 16)
            && !info.is_reserved_nop()
            && code.cpuid_features().iter().all(|&feature| has(model, feature))
    };
    let example = |(code, variant): (Code, Variant)| {
        let kinds = code.op_code().op_kinds().iter().filter(|&&kind| kind != Kind::seg_rDI).enumerate();
        let operands = kinds.map(|(place, &kind)| operand(kind, place, variant)).collect::<Option<Vec<_>>>()?;
        let (form, mut encoder) = (Form { code, operands: &operands }, Encoder::new(64));
        (variant != Variant::SameSources || form.is_idiom()).then_some(())?;
        encoder.encode(&form.instruction(), 0).ok()?;
        Some(format!("[{}]\n", encoder.take_buffer().iter().map(u8::to_string).collect::<Vec<_>>().join(" ")))
    };
    let variants = [Variant::Registers, Variant::Memory, Variant::SameSources, Variant::ScaledAddress];
    Code::values()
        .filter(is_wanted)
        .flat_map(|code| variants.map(|variant| (code, variant)))
        .filter_map(example)
        .collect()
}

fn run(tool: &str, flags: &[&str], input: String) -> String {
    let mut command = Command::new(tool);
    let mut child =
        command.args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    std::thread::spawn(move || stdin.write_all(input.as_bytes()));
    String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap()
}

/// For each resource that `llvm-mca` lists, the words of the ports that it stands for.
fn resources(answer: &str, model: Model) -> BTreeMap<String, Vec<String>> {
    let sheet = Sheet::read("ports.table", include_str!("../../ports.table")).unwrap();
    let ports = sheet.each(|line| Ok(["model", "word", "resource", "count"].map(|it| line.cell(it).unwrap()))).unwrap();
    let ports: Vec<_> = ports.into_iter().filter(|port| port[0] == model.name()).collect();
    let resource = |line: &str| {
        let (name, rest) = line.split_once("- ").filter(|_| line.starts_with('['))?.1.split_once(':')?;
        let words: Vec<_> = rest.split([' ', ',']).filter(|word| !word.is_empty()).collect();
        let own: Vec<_> = ports.iter().filter(|port| port[2] == name || words.contains(&port[2])).collect();
        assert!(words.len() > 1 || own[0][3] == words[0], "{name} has another count");
        Some((name.to_owned(), own.iter().map(|port| port[1].to_owned()).collect()))
    };
    answer.lines().filter_map(resource).collect()
}

/// It counts a port's cycles again in each group that has the port. Here each cycle is counted once.
fn demands(listed: &str, resources: &BTreeMap<String, Vec<String>>) -> Vec<String> {
    let (mut totals, mut own) = (BTreeMap::new(), Vec::<(&[String], u32)>::new());
    for item in listed.split(',').filter(|item| !item.is_empty()) {
        let (name, cycles) = item.trim_end_matches(']').split_once('[').unwrap_or((item, "1"));
        totals.insert((resources[name].len(), &resources[name][..]), cycles.parse::<u32>().unwrap());
    }
    for ((_, ports), total) in totals {
        let within = own.iter().filter(|(inner, _)| inner.iter().all(|port| ports.contains(port)));
        own.push((ports, total.saturating_sub(within.map(|inner| inner.1).sum())));
    }
    let spelt = |(ports, cycles): &(&[String], u32)| match cycles {
        0 => None,
        1 => Some(ports.join("/")),
        _ => Some(format!("{}*{cycles}", ports.join("/"))),
    };
    own.iter().filter_map(spelt).collect()
}

/// The cell of each form.
fn cells(model: Model) -> BTreeMap<String, String> {
    let assembly = run("llvm-mc-22", &["-triple=x86_64", "--disassemble"], examples(model));
    let processor = format!("-mcpu={}", model.name());
    let flags = ["-mtriple=x86_64", &processor, "-instruction-tables=full", "-skip-unsupported-instructions=any"];
    let answer = run("llvm-mca-22", &flags, assembly);
    let (resources, image, mut cells) = (resources(&answer, model), Image::default(), BTreeMap::new());
    for line in
        answer.lines().skip_while(|line| !line.ends_with("Instructions:")).skip(1).take_while(|it| !it.is_empty())
    {
        let words: Vec<_> = line.split_whitespace().filter(|word| !matches!(*word, "*" | "U")).collect();
        let [micro_ops, latency, _, from_register, rest @ ..] = &words[..] else { panic!("{line}") };
        let has_ports = resources.keys().any(|name| rest[0].starts_with(name));
        let text = rest[1 + usize::from(has_ports)..].join(" ");
        let setting = Setting { is_intel: false, word: 8, image: &image };
        let Ok(instruction) = Instruction::read(text.split('#').next().unwrap().trim(), false, setting) else {
            continue;
        };
        let Some(form) = Form::of(&instruction) else { continue };
        let latency = if latency == from_register { latency.to_string() } else { format!("{latency}/{from_register}") };
        let ports = demands(if has_ports { rest[0] } else { "" }, &resources);
        cells.entry(form.key()).or_insert([vec![micro_ops.to_string(), latency], ports].concat().join(" "));
    }
    cells
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_table_has_the_figures_of_llvm_mca() {
    let cells = Model::ALL.map(cells);
    let forms: std::collections::BTreeSet<_> = cells.iter().flat_map(BTreeMap::keys).collect();
    let mut classes = BTreeMap::<_, Vec<&str>>::new();
    for form in forms {
        classes.entry(cells.each_ref().map(|cells| cells.get(form).map_or("-", |it| it))).or_default().push(form);
    }
    let mut classes: Vec<_> = classes.into_iter().collect();
    classes.sort_by_key(|class| class.1[0]);
    let lines = classes.iter().map(|(cells, forms)| format!("{} | {}\n", cells.join(" | "), forms.join(" ")));
    let table = HEAD.to_owned() + &lines.collect::<String>();
    if std::env::var_os("UPDATE_EXPECT").is_some() {
        return std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/costs.table"), table).unwrap();
    }
    let stored = include_str!("../../costs.table");
    assert_eq!(stored.lines().count(), table.lines().count());
    stored.lines().zip(table.lines()).for_each(|(stored, fresh)| assert_eq!(stored, fresh));
}
