//! Tests of the interpreter through its public interface.

mod control;
mod floats;
mod hooks;
mod integers;
mod memory;
mod opaque;
mod promises;
mod regrouping;

use whyasm_ir::interpreter::{Memory, Outcome, Program, Reply, Run, Scalar, Status, Stop};
use whyasm_ir::{DataLayout, Module, SymbolId, parse};

const FUEL: u64 = 200_000;

fn layout() -> DataLayout {
    DataLayout::parse("e-p3:32:32-i64:64")
}

#[track_caller]
fn module(text: &str) -> Module {
    let (module, diagnostics) = parse(text);
    assert_eq!(diagnostics, [], "{text}");
    module
}

/// Starts `@f`, each of whose arguments is one lane.
fn start<'a>(module: &Module, program: &'a Program<'a>, memory: &mut Memory, arguments: &[Scalar]) -> Run<'a> {
    let function = module.symbols.iter().position(|symbol| symbol.name == "f").expect("@f exists");
    let arguments = arguments.iter().map(|lane| vec![lane.clone()]).collect();
    Run::new(program, memory, SymbolId(function as u32), arguments, FUEL).expect("the run starts")
}

fn finish(mut run: Run<'_>, memory: &mut Memory) -> Outcome {
    match run.resume(memory, &mut |_, _| Ok(Reply::Unknown)) {
        Status::Ended(outcome) => outcome,
        other => panic!("the run is {other:?}"),
    }
}

#[track_caller]
fn run_in(memory: &mut Memory, text: &str, arguments: &[Scalar]) -> Outcome {
    let (module, layout) = (module(text), layout());
    let program = Program::new(&module, &layout, memory, |_| None).expect("the module loads");
    finish(start(&module, &program, memory, arguments), memory)
}

#[track_caller]
fn returned(text: &str) -> Vec<Scalar> {
    match run_in(&mut Memory::default(), text, &[]) {
        Outcome::Returned(value) => value,
        other => panic!("{other:?}\n{text}"),
    }
}

/// Why `@f` stopped, and the text of the instruction.
#[track_caller]
fn stopped(text: &str) -> (Stop, &str) {
    match run_in(&mut Memory::default(), text, &[]) {
        Outcome::Stopped(stop, span) => (stop, span.text(text)),
        other => panic!("{other:?}\n{text}"),
    }
}

/// A function from instructions separated by `;`, which returns the last one's result.
fn function(ty: &str, instructions: &str) -> String {
    let (earlier, last) = instructions.rsplit_once(';').unwrap_or(("", instructions));
    format!("define {ty} @f() {{\n{}\n%result = {last}\nret {ty} %result\n}}", earlier.replace(';', "\n"))
}

/// Each lane in hexadecimal, or `poison`, or `?` if it may have several values.
fn show(value: &[Scalar]) -> String {
    let show = |lane: &Scalar| match lane.exact() {
        Some(bits) => format!("{bits:x}"),
        None => if lane.is_poison() { "poison" } else { "?" }.to_owned(),
    };
    value.iter().map(show).collect::<Vec<_>>().join(" ")
}

/// Each row is a type, instructions, and the result as `show` gives it.
#[track_caller]
fn check(rows: &[(&str, &str, &str)]) {
    for (ty, instructions, expected) in rows {
        assert_eq!(show(&returned(&function(ty, instructions))), *expected, "{instructions}");
    }
}

/// Each row is a type, instructions, results that must be allowed, and results that must not.
#[track_caller]
fn check_choices(rows: &[(&str, &str, &[u64], &[u64])]) {
    for (ty, instructions, allowed, refused) in rows {
        let value = returned(&function(ty, instructions));
        let passing: Vec<_> =
            allowed.iter().chain(*refused).copied().filter(|&bits| value[0].allows(&bits.into())).collect();
        assert_eq!(passing, *allowed, "{instructions}");
    }
}
