//! `check` and `trace` on x86 and Hexagon: each way of breaking code is named, and a run can be stepped through.

use crate::support::request;
use whyasm_core::{Finding, Input, Trace, Verdict, check, trace};

const SUBTRACT: &str = "define i32 @f(i32 %a, i32 %b) {\n%r = sub i32 %a, %b\nret i32 %r\n}";
const X86: &str = "f: movl %edi, %eax\nsubl %esi, %eax\nretq";
const I686: &str = "-mtriple=i686-linux-gnu -mattr=+sse2";

pub fn verdict(flags: &str, source: &str, assembly: &str) -> Verdict {
    check(&request(flags, source), Some(assembly)).verdicts.remove(0)
}

/// It agrees as it is. With each replacement its verdict has the given words.
#[track_caller]
pub fn tells(flags: &str, source: &str, assembly: &str, mutations: &[(&str, &str, &str)]) {
    assert_eq!(verdict(flags, source, assembly).finding, Finding::Agrees);
    for (old, new, words) in mutations {
        let found = verdict(flags, source, &assembly.replacen(old, new, 1)).to_string();
        assert!(found.contains(words), "with `{new}`, {found}");
    }
}

fn typed(flags: &str, source: &str, assembly: Option<&str>, arguments: &[&str]) -> Result<Trace, String> {
    let input = Input { arguments: arguments.iter().map(|&text| text.to_owned()).collect(), ..Input::default() };
    trace(&request(flags, source), assembly, "f", &input)
}

#[test]
fn x86_code_keeps_the_convention() {
    let mutations = [
        ("subl", "addl", "differs: the result is"),
        ("retq", "xorl %ebx, %ebx\nretq", "without restoring rbx"),
        ("retq", "retq $8", "without restoring the stack pointer"),
        ("retq", "movl %eax, 8(%rsp)\nretq", "its caller's frame"),
        ("retq", "movaps (%rsp), %xmm0\nretq", "not aligned to 16"),
        ("retq", "pushq %rax\npushq %rax\ncallq sin", "the stack is not aligned"),
        ("retq", "jmp f", "has not returned"),
        ("retq", "cpuid", "not run: at line 3, `cpuid`, the emulator lacks `cpuid`"),
        ("retq", "", "runs past its end"),
    ];
    tells("--target sse2", SUBTRACT, X86, &mutations);
}

#[test]
fn a_float_returns_on_the_x87_stack_in_32_bits() {
    let mutations =
        [("flds 4(%esp)", "movss 4(%esp), %xmm0", "not on the x87 stack"), ("flds", "fld1\nflds", "leaves a value")];
    tells(I686, "define float @f(float %a) {\nret float %a\n}", "f: flds 4(%esp)\nretl", &mutations);
}

#[test]
fn fastcc_and_inreg_return_three_floats_in_registers_and_two_more_on_the_x87_stack() {
    for kind in ["fastcc", "inreg"] {
        let source = &format!("define {kind} [5 x float] @f([5 x float] %a) {{\nret [5 x float] %a\n}}");
        let code = "f: movss %xmm4, -4(%rsp)\nflds -4(%rsp)\nmovss %xmm3, -4(%rsp)\nflds -4(%rsp)\nretq";
        tells("--target sse2", source, code, &[("%xmm3", "%xmm2", "element 3 of the result")]);
        for flags in ["--target sse2", I686] {
            assert_eq!(
                check(&request(flags, source), None).verdicts[0].finding,
                Finding::Agrees,
                "{kind} with {flags}"
            );
        }
    }
}

#[test]
fn a_wide_lane_is_passed_in_a_power_of_two_of_words() {
    let source = "define i32 @f(<2 x i130> %a, i32 %b) {\nret i32 %b\n}";
    let codes = [
        (I686, "f: movl 68(%esp), %eax\nretl"),
        ("--target sse2", "f: movl 24(%rsp), %eax\nretq"),
        ("--target hexagon", "f: r0 = memw(r29+#40)\njumpr r31"),
    ];
    for (flags, code) in codes {
        tells(flags, source, code, &[]);
        assert_eq!(check(&request(flags, source), None).verdicts[0].finding, Finding::Agrees, "with {flags}");
    }
}

#[test]
fn darwin_gets_a_half_from_a_quad_in_a_vector_register() {
    let (flags, source) =
        ("-mtriple=x86_64-apple-darwin", "define half @f(fp128 %a) {\n%r = fptrunc fp128 %a to half\nret half %r\n}");
    tells(flags, source, "_f: jmp ___trunctfhf2", &[]);
    assert_eq!(check(&request(flags, source), None).verdicts[0].finding, Finding::Agrees);
}

#[test]
fn a_packet_reads_the_values_from_before_it() {
    let mutations = [
        ("; r1 = #0", "\n}{ r0 = #0", "differs: the result is"),
        ("r1 = #0", "r0 = #0", "writes r0, as `r0 = sub(r0,r1)` does"),
        ("r1 = #0", "memw(r29+#-8) = r2.new", "not run: at line 1"),
        ("r1 = #0", "r2 = memw(##2)", "not aligned"),
        ("r1 = #0", "r16 = #0", "without restoring r16"),
        ("r1 = #0", "r1:0 = pmpyw(r0,r1)", "not run"),
    ];
    tells("--target hexagon", SUBTRACT, "f: { r0 = sub(r0,r1); r1 = #0 }\njumpr r31", &mutations);
}

#[test]
fn an_atomic_byte_may_be_changed_within_its_word() {
    let source =
        "@flag = external global i8\ndefine i8 @f() {\n%r = atomicrmw add ptr @flag, i8 1 monotonic\nret i8 %r\n}";
    assert_eq!(check(&request("--target hexagon", source), None).verdicts[0].finding, Finding::Agrees);
    let carrying = "f: r1 = ##flag\nr0 = memw(r1+#0)\nr2 = add(r0,#257)\nmemw(r1+#0) = r2\njumpr r31";
    assert_eq!(verdict("--target hexagon", source, carrying).finding, Finding::Differs);
}

/// Both are shapes that LLVM 22 gives to such code.
#[test]
fn miscompiles_are_found() {
    let funnel = "define i32 @f(i32 %high, i32 %low, i32 %by) {
        %r = call i32 @llvm.fshr.i32(i32 %high, i32 %low, i32 %by)
        ret i32 %r
    }";
    let code = "f: { r5:4 = combine(r0,r1); r2 = and(r2,#31) }\n{ r1:0 = lsr(r5:4,r2); jumpr r31 }";
    tells("--target hexagon", funnel, code, &[("; r2 = and(r2,#31)", "", "differs")]);

    let pairs = "define <4 x i32> @f(<8 x i16> %a, <8 x i16> %b) {
        %x = sext <8 x i16> %a to <8 x i32>
        %y = sext <8 x i16> %b to <8 x i32>
        %products = mul <8 x i32> %x, %y
        %even = shufflevector <8 x i32> %products, <8 x i32> poison, <4 x i32> <i32 2, i32 0, i32 4, i32 6>
        %odd = shufflevector <8 x i32> %products, <8 x i32> poison, <4 x i32> <i32 3, i32 1, i32 5, i32 7>
        %r = add <4 x i32> %even, %odd
        ret <4 x i32> %r
    }";
    tells(
        "--target sse2",
        pairs,
        "f: pmaddwd %xmm1, %xmm0\npshufd $225, %xmm0, %xmm0\nretq",
        &[("$225", "$228", "differs")],
    );
}

#[test]
fn a_counterexample_is_small_and_can_be_run_again() {
    let wrong = X86.replace("subl", "addl");
    let input = verdict("--target sse2", SUBTRACT, &wrong).input.unwrap();
    assert_eq!(input.arguments, ["0", "1"]);
    let run = trace(&request("--target sse2", SUBTRACT), Some(&wrong), "f", &input).unwrap();
    let result = &run.results[0];
    assert_eq!(
        (run.finding, result.interpreted.as_deref(), result.emulated.as_deref()),
        (Finding::Differs, Some("-1"), Some("1"))
    );
}

#[test]
fn each_step_has_its_line_and_what_it_changed() {
    let run = typed("--target sse2", SUBTRACT, Some(X86), &["7", "0x2"]).unwrap();
    let lines: Vec<_> = run.steps.iter().map(|step| step.lines.clone()).collect();
    assert_eq!((run.finding, lines), (Finding::Agrees, vec![0..1, 1..2, 2..3]));
    assert_eq!((&run.steps[1].changes[0].name[..], &run.steps[1].changes[0].lanes[0][..]), ("rax", "0000000000000005"));
    assert!(run.registers.iter().any(|register| register.name == "rsi" && register.lanes[0].ends_with("00000002")));
}

#[test]
fn every_family_shows_its_stores() {
    let source = "define void @f(ptr %p, <2 x float> %a) {\nstore <2 x float> %a, ptr %p\nret void\n}";
    for flags in ["--target avx2", I686, "--target hexagon", "--target gfx1100"] {
        let run = typed(flags, source, None, &["", "<1.0, -2>"]).unwrap();
        let stores: Vec<_> =
            run.steps.iter().flat_map(|step| &step.stores).filter(|store| store.area == "memory").collect();
        assert_eq!((run.finding, &run.parameters[1].value[..]), (Finding::Agrees, "<1.0, -2.0>"), "with {flags}");
        assert!(stores.iter().any(|store| store.bytes.starts_with(&[0, 0, 0x80, 0x3f])), "with {flags}: {stores:?}");
        assert_eq!(run.registers.iter().any(|register| register.name == "exec"), flags.contains("gfx"));
    }
}

#[test]
fn an_endless_loop_runs_out_of_fuel() {
    let source = "define void @f() {\nbr label %again\nagain:\nbr label %again\n}";
    for target in ["sse2", "hexagon", "gfx900"] {
        let run = typed(&format!("--target {target}"), source, None, &[]).unwrap();
        assert!(run.is_cut && run.finding == Finding::NotRun && run.detail.contains("after"), "{}", run.detail);
    }
}

#[test]
fn an_argument_that_does_not_fit_is_refused() {
    let fault = |source, text| typed("--target sse2", source, None, &["1", text]).unwrap_err();
    assert_eq!(
        fault(SUBTRACT, "4294967296"),
        "%b: `4294967296` does not fit in 32 bits, which hold -2147483648 to 4294967295"
    );
    assert!(fault(SUBTRACT, "-2147483649").contains("does not fit"));
    assert_eq!(fault(SUBTRACT, "seven"), "%b: `seven` is not a number of 32 bits");
    assert!(fault("define void @f(i8 %a, float %b) {\nret void\n}", "1e39").contains("too large"));
    assert!(fault("define void @f(i8 %a, i8 range(i8 0, 5) %b) {\nret void\n}", "5").contains("outside its `range`"));
}
