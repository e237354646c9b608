//! Snippets from the patterns of `x86.txt`. XOP is tested through `llc`'s code instead, as no processor at hand has it.

use crate::Suite;
use whyasm_judge::Random;
use whyasm_x86::{Emulator, Features};

const START: &str = "movl $functions, %r12d; movl $blocks, %r13d
next: movl $COUNT, %r14d
again: movq %r13, %rdi; movl (%r12), %eax; callq *%rax; addq $STRIDE, %r13; decl %r14d; jne again
addq $4, %r12; cmpq $functions_end, %r12; jne next
movl $1, %eax; movl $1, %edi; movl $blocks, %esi; movl $TOTAL, %edx; syscall
movl $60, %eax; xorl %edi, %edi; syscall";

const SIZES: [[&str; 4]; 4] =
    [["b", "al", "cl", "dl"], ["w", "ax", "cx", "dx"], ["l", "eax", "ecx", "edx"], ["q", "rax", "rcx", "rdx"]];

/// The lines that the first shorthand in a line stands for, if it has one.
fn choices(line: &str, random: &mut Random) -> Option<Vec<String>> {
    if let Some((before, rest)) = line.split_once('{') {
        let (list, after) = rest.split_once('}').unwrap();
        let list = list.replace("\\,", "\0");
        Some(list.split(',').map(|word| [before, &word.replace('\0', ","), after].concat()).collect())
    } else if let Some((mark, first)) = [("@4", 2), ("@2", 1), ("@", 0)].into_iter().find(|it| line.contains(it.0)) {
        let sized = |[suffix, a, c, d]: &[&str; 4]| {
            let registers = [("%A", a), ("%C", c), ("%D", d)].into_iter();
            registers.fold(line.replace(mark, suffix), |line, (mark, name)| line.replace(mark, &format!("%{name}")))
        };
        Some(SIZES[first..].iter().map(sized).collect())
    } else if line.contains("FROM") {
        Some(["%VEC1", "MEM"].map(|from| line.replace("FROM", from)).into())
    } else if let Some(rest) = line.strip_prefix(['~', '^']) {
        let encoded = |(prefix, both, kind): (&str, _, _)| {
            prefix.to_owned() + &rest.replace("BOTH", both).replace("TO", "%VEC0").replace("VEC", kind)
        };
        let encodings = [("", "TO", "xmm"), ("v", "%VEC2, TO", "xmm"), ("v", "%VEC2, TO", "ymm")];
        Some(encodings.into_iter().take(if line.starts_with('~') { 3 } else { 2 }).map(encoded).collect())
    } else {
        line.contains("$?").then(|| (0..4).map(|_| line.replace("$?", &format!("${}", random.below(256)))).collect())
    }
}

fn expand(line: &str, random: &mut Random) -> Vec<String> {
    match choices(line, random) {
        Some(lines) => lines.iter().flat_map(|line| expand(line, random)).collect(),
        None => vec![line.replace("MEM", "128(%rsi)")],
    }
}

#[test]
#[ignore = "needs LLVM, and a processor with AVX2"]
fn instructions_do_what_they_do_on_this_processor() {
    let mut random = Random::new(3);
    let lines = include_str!("x86.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let vectors = (0..4).map(|number| ("vmovdqu", format!("%ymm{number}"), 32 * number));
    let general =
        ["%rax", "%rcx", "%rdx"].into_iter().zip(0..).map(|(name, index)| ("movq", name.to_owned(), 192 + 8 * index));
    let registers: Vec<_> = vectors.chain(general).collect();
    let loads: String = registers.iter().map(|(copy, name, at)| format!("{copy} {at}(%rsi), {name}\n")).collect();
    let stores: String = registers.iter().map(|(copy, name, at)| format!("{copy} {name}, {at}(%rsi)\n")).collect();
    let flags: String = "bpeso".chars().zip(224..).map(|(flag, at)| format!("set{flag} {at}(%rsi)\n")).collect();
    let suite = Suite {
        name: "x86",
        assembler_flags: &["-triple=x86_64"],
        launcher: None,
        start: START.to_owned(),
        frame: [format!("movq %rdi, %rsi\n{loads}cmpq 216(%rsi), %rax"), format!("{stores}{flags}retq")],
        snippets: lines.flat_map(|line| expand(line, &mut random)).collect(),
    };
    suite.compare(&Emulator::new(&suite.functions(), Features::default()));
}
