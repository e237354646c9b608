//! Each target's own intrinsics: the code for one agrees with the interpreter, and the code for another does not.

use crate::support::{agrees, request};
use std::io::Write;
use std::process::{Command, Stdio};
use whyasm_core::{Finding, check, compile};
use whyasm_hexagon::table::{Kind, ROWS};

const LETTERS: [(char, &str); 8] = [
    ('b', "i8"),
    ('w', "i16"),
    ('d', "i32"),
    ('q', "i64"),
    ('h', "half"),
    ('s', "float"),
    ('f', "double"),
    ('p', "ptr"),
];

const HEXAGON: &str = "-mtriple=hexagon -mcpu=hexagonv68";

fn ty(word: &str) -> String {
    let letter = word.trim_start_matches(|c: char| c.is_ascii_digit());
    match LETTERS.iter().find(|known| letter.chars().eq([known.0])) {
        Some((_, name)) if letter == word => (*name).to_owned(),
        Some((_, name)) => format!("<{} x {name}>", &word[..word.len() - 1]),
        None => word.to_owned(),
    }
}

fn function(number: usize, intrinsic: &str, result: &str, arguments: &str) -> String {
    let (mut params, mut given, mut body) = (Vec::new(), Vec::new(), String::new());
    for (index, argument) in arguments.split(',').filter(|&argument| argument != "-").enumerate() {
        let (word, rest) = argument.split_at(argument.find(['=', '&']).unwrap_or(argument.len()));
        let ty = ty(word);
        params.push(format!("{ty} %a{index}"));
        given.push(match rest.split_at_checked(1) {
            Some(("=", value)) => format!("{ty} {value}"),
            Some((_, mask)) => {
                let lane = ty.strip_suffix('>').and_then(|ty| ty.rsplit(' ').next());
                let mask = lane.map_or(mask.to_owned(), |lane| format!("splat ({lane} {mask})"));
                body += &format!("%m{index} = and {ty} %a{index}, {mask}\n");
                format!("{ty} %m{index}")
            }
            None => format!("{ty} %a{index}"),
        });
    }
    let (result, params, given) = (ty(result), params.join(", "), given.join(", "));
    let (name, value) = if result == "void" { ("", "") } else { ("%r = ", "%r") };
    body += &format!("{name}call {result} @llvm.{intrinsic}({given})\n");
    format!("define {result} @f{number}({params}) {{\n{body}ret {result} {value}\n}}\n")
}

/// The flags, a module, and the same module with each intrinsic changed for the next of its type, if there is one.
fn modules() -> Vec<(&'static str, String, String)> {
    let sections = include_str!("target_intrinsics.txt").split("\n\n").skip(1);
    let module = |section: &'static str| {
        let (head, rows) = section.split_once('\n').unwrap();
        let ((flags, prefix), mut number) = (head.rsplit_once(' ').unwrap(), 0);
        let (mut right, mut wrong) = (String::new(), String::new());
        for row in rows.lines() {
            let [result, arguments, ref names @ ..] = row.split(' ').collect::<Vec<_>>()[..] else { panic!("{row}") };
            for (name, next) in names.iter().zip(names.iter().cycle().skip(1)) {
                number += 1;
                right += &function(number, &format!("{prefix}{name}"), result, arguments);
                wrong.extend((name != next).then(|| function(number, &format!("{prefix}{next}"), result, arguments)));
            }
        }
        (flags, right, wrong)
    };
    sections.map(module).collect()
}

/// Every intrinsic of the back end's table, at the types of its instruction.
fn hexagon_module() -> String {
    let lines = include_str!("../../../hexagon/tables/intrinsics.table").lines();
    let rows = lines.filter_map(|line| <[_; 3]>::try_from(line.split('|').map(str::trim).collect::<Vec<_>>()).ok());
    let define = |(number, [name, instruction, recipe]): (usize, [&str; 3])| {
        let operands = ROWS.iter().find(|row| row.name == instruction).unwrap().syntax.operands;
        // A conversion names the type of each side, and any other operation on floats that of all.
        let float = name.strip_prefix("F2.").unwrap_or_default();
        let (from, to) = float.strip_prefix("conv.").and_then(|sides| sides.split_once('2')).unwrap_or((float, float));
        let spell = |kind, side: &str| match kind {
            Kind::Word if side.starts_with("sf") => "s".to_owned(),
            Kind::Pair if side.starts_with("df") => "f".to_owned(),
            Kind::Pair => "q".to_owned(),
            Kind::Constant(range) => format!("d={}", 3 << range.scale),
            _ => "d".to_owned(),
        };
        let inputs: Vec<_> =
            operands[usize::from(operands[0].letter != b'x')..].iter().map(|it| spell(it.kind, from)).collect();
        let place = |argument| recipe.split(' ').position(|word| word.starts_with(&format!("${argument}")));
        let arranged: Vec<_> = (0..).map_while(place).map(|at| inputs[at].clone()).collect();
        let arguments = if recipe.is_empty() { inputs } else { arranged }.join(",");
        // Its constant may go in a register, but the IR must have a constant.
        let arguments = if name == "M2.mpysmi" { "d,d=-3" } else { &arguments };
        function(number, &format!("hexagon.{name}"), &spell(operands[0].kind, to), arguments)
    };
    rows.skip(1).enumerate().map(define).collect()
}

/// The verdicts that are not `expected`, each with its call.
fn others(flags: &str, source: &str, assembly: &str, expected: Finding) -> Vec<String> {
    let verdicts = check(&request(flags, source), Some(assembly)).verdicts;
    let calls = source.lines().filter(|line| line.contains("call "));
    assert_eq!(verdicts.len(), calls.clone().count());
    verdicts.iter().zip(calls).filter(|it| it.0.finding != expected).map(|(it, call)| format!("{call}: {it}")).collect()
}

#[test]
fn each_agrees_with_its_own_code_and_with_no_other() {
    let mut faults = Vec::new();
    for (flags, right, wrong) in modules() {
        let assembly = compile(&request(flags, &right)).assembly;
        faults.extend(others(flags, &right, &assembly, Finding::Agrees));
        faults.extend(others(flags, &wrong, &assembly, Finding::Differs));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn hexagon_has_a_meaning_for_each_that_it_lowers() {
    let source = hexagon_module();
    let assembly = compile(&request(HEXAGON, &source)).assembly;
    let faults = others(HEXAGON, &source, &assembly, Finding::Agrees);
    assert!(faults.is_empty(), "{faults:#?}");
    for (name, other, arguments) in
        [("A2.addsat", "A2.add", "d,d"), ("C2.cmplt", "C2.cmpgt", "d,d"), ("S2.asr.r.r.acc", "S2.asr.r.r.nac", "d,d,d")]
    {
        let [source, changed] = [name, other].map(|name| function(0, &format!("hexagon.{name}"), "d", arguments));
        assert_eq!(others(HEXAGON, &source, &compile(&request(HEXAGON, &changed)).assembly, Finding::Differs), [""; 0]);
    }
}

#[test]
fn poison_spoils_only_the_lanes_that_read_it() {
    let source = "define <4 x float> @f(<4 x float> %a) {
          %r = call <4 x float> @llvm.x86.sse3.hadd.ps(<4 x float> %a, <4 x float> poison)
          ret <4 x float> %r
        }";
    agrees("--target avx2", source);
    assert_eq!(others("--target avx2", source, "f: vhaddps %xmm7, %xmm0, %xmm0\nretq", Finding::Agrees), [""; 0]);
    assert_eq!(others("--target avx2", source, "f: vhaddps %xmm0, %xmm7, %xmm0\nretq", Finding::Differs), [""; 0]);
}

#[test]
#[ignore = "needs LLVM"]
fn each_agrees_with_the_code_of_llc() {
    let mut faults = Vec::new();
    for (flags, source, _) in modules().into_iter().chain([(HEXAGON, hexagon_module(), String::new())]) {
        // It upgrades an old intrinsic only where that is declared.
        let declare = |line: &str| Some(format!("declare {}\n", without_values(line.split_once("call ")?.1)));
        let declarations: std::collections::BTreeSet<_> = source.lines().filter_map(declare).collect();
        let mut llc = Command::new("llc-22");
        let mut llc = llc.args(flags.split(' ')).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        llc.stdin.take().unwrap().write_all((String::from_iter(declarations) + &source).as_bytes()).unwrap();
        let assembly = String::from_utf8(llc.wait_with_output().unwrap().stdout).unwrap();
        faults.extend(others(flags, &source, &assembly, Finding::Agrees));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

fn without_values(call: &str) -> String {
    let (head, arguments) = call.split_once('(').unwrap();
    let types: Vec<_> = arguments.split(", ").filter_map(|argument| Some(argument.rsplit_once(' ')?.0)).collect();
    format!("{head}({})", types.join(", "))
}
