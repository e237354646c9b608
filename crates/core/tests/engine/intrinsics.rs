//! The target-independent intrinsics lower everywhere, and compute what the interpreter says.

use crate::support::{agrees, errors, request};
use whyasm_core::compile;

/// A result, a name and arguments. `T` and `I` stand for each row of types, and a bare type is a parameter.
const ON_FLOATS: &str = "T minimum T,T; T maximum T,T; T minimumnum T,T; T maximumnum T,T; T round T; T roundeven T;
    T canonicalize T; I lround T; I lrint T; I fptosi.sat T; I fptoui.sat T; T ldexp T,I; {T,I} frexp T; {T,T} modf T;
    B is.fpclass T,i32 3; B is.fpclass T,i32 1; B is.fpclass T,i32 504; B is.fpclass T,i32 96; B is.fpclass T,i32 60;
    B is.fpclass T,i32 682; B is.fpclass T,i32 341; B is.fpclass T,i32 1023; T powi T,i32 5; T powi T,i32 -2;
    T powi T,i32 0; T powi T,i32";
const FLOATS: [[&str; 3]; 4] = [
    ["float", "i32", "i1"],
    ["double", "i64", "i1"],
    ["<2 x float>", "<2 x i32>", "<2 x i1>"],
    ["<3 x double>", "<3 x i32>", "<3 x i1>"],
];
const HALVES: [[&str; 3]; 2] = [["half", "i32", "i1"], ["<2 x half>", "<2 x i16>", "<2 x i1>"]];

const QUADS: [[&str; 3]; 2] = [["fp128", "i64", "i1"], ["<2 x fp128>", "<2 x i32>", "<2 x i1>"]];

const ON_FLOAT_LANES: &str = "I vector.reduce.fadd I,T; I vector.reduce.fmul I,T; I vector.reduce.fmin T;
    I vector.reduce.fmax T; I vector.reduce.fminimum T; I vector.reduce.fmaximum T; T vector.reverse T;
    T arithmetic.fence T; T masked.load ptr,B,T";
const HALF_LANES: [[&str; 3]; 1] = [["<3 x half>", "half", "<3 x i1>"]];
const QUAD_LANES: [[&str; 3]; 1] = [["<2 x fp128>", "fp128", "<2 x i1>"]];

const LIBRARY: &str = "T exp T; T exp2 T; T exp10 T; T log T; T log2 T; T log10 T; T sin T; T cos T; {T,T} sincos T;
    T pow T,T";

const ON_INTEGERS: &str = "T smul.fix T,T,i32 3; T umul.fix T,T,i32 7; T smul.fix.sat T,T,i32 7;
    T umul.fix.sat T,T,i32 8; T sdiv.fix T,T,i32 2; T udiv.fix T,T,i32 4; T sdiv.fix.sat T,T,i32 7;
    T udiv.fix.sat T,T,i32 8; T sshl.sat T,T; T ushl.sat T,T";
const INTEGERS: [[&str; 3]; 4] = [["i8", "", ""], ["i32", "", ""], ["i64", "", ""], ["<2 x i16>", "", ""]];

const ON_LANES: &str = "T stepvector ; T vector.reverse T; T vector.splice T,T,i32 1; T vector.splice T,T,i32 -1;
    I vector.extract T,i64 2; T vector.insert T,I,i64 2; T vector.interleave2 I,I; {I,I} vector.deinterleave2 T;
    B get.active.lane.mask i8,i8; float vector.reduce.fminimum <4 x float>; float vector.reduce.fmaximum <3 x float>;
    ptr launder.invariant.group ptr";
const LANES: [[&str; 3]; 1] = [["<4 x i32>", "<2 x i32>", "<4 x i1>"]];

/// Results go through memory, as every convention can do that for every type.
fn module(calls: &str, rows: &[[&str; 3]]) -> String {
    let mut text = String::new();
    for (row, [main, other, truth]) in rows.iter().enumerate() {
        for (number, call) in calls.split(';').enumerate() {
            let spell = |types: &str| types.replace('T', main).replace('I', other).replace('B', truth);
            let [result, name, arguments] = *call.trim_start().splitn(3, ' ').collect::<Vec<_>>() else {
                panic!("{call}")
            };
            let is_constant = |argument: &&str| argument.starts_with('i') && argument.contains(' ');
            let named = |(index, argument)| {
                if is_constant(&argument) { spell(argument) } else { format!("{} %a{index}", spell(argument)) }
            };
            let all: Vec<String> =
                arguments.split(',').filter(|argument| !argument.is_empty()).enumerate().map(named).collect();
            let params: String =
                all.iter().filter(|argument| argument.contains('%')).map(|param| format!(", {param}")).collect();
            let (result, all) = (spell(result), all.join(", "));
            text += &format!(
                "define void @{name}.{row}.{number}(ptr %out{params}) {{
                   %result = call {result} @llvm.{name}.i{row}{number}({all})
                   store {result} %result, ptr %out
                   ret void
                 }}\n"
            );
        }
    }
    text
}

fn common() -> [String; 4] {
    [
        module(ON_FLOATS, &FLOATS),
        module(ON_INTEGERS, &INTEGERS),
        module(ON_LANES, &LANES),
        module(LIBRARY, &[FLOATS[0], FLOATS[2]]),
    ]
}

#[test]
fn they_lower_on_every_preset() {
    for preset in whyasm_core::presets() {
        for (source, level) in common().iter().flat_map(|source| [(source, ""), (source, "-O0")]) {
            assert_eq!(errors(&compile(&request(&format!("--target {} {level}", preset.id), source))), "");
        }
    }
}

#[test]
fn they_agree_with_the_interpreter() {
    let halves = [module(ON_FLOATS, &HALVES), module(LIBRARY, &HALVES), module(ON_FLOAT_LANES, &HALF_LANES)];
    common().iter().chain(&halves).for_each(|source| agrees("--target gfx1100", source));
}

#[test]
fn on_x86_they_take_halves_and_quads() {
    let (floats, lanes) = ([HALVES, QUADS].concat(), [HALF_LANES, QUAD_LANES].concat());
    for source in [module(ON_FLOATS, &floats), module(LIBRARY, &floats), module(ON_FLOAT_LANES, &lanes)] {
        ["--target avx2", "-mtriple=i686-linux-gnu -mattr=+sse2"]
            .into_iter()
            .for_each(|target| agrees(target, &source));
    }
}
