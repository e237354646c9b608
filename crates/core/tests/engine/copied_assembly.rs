//! `check` on assembly as people copy it: no verdict comes of how the text was read.

use crate::support::{in_repository, ir_files, request};
use whyasm_core::{Finding, Input, check, compile, trace};

const GAP: &str = "define i32 @gap(i32 %a, i32 %b) {\n  %r = sub i32 %a, %b\n  ret i32 %r\n}";
const X86: &str = "--target sse2";
const I686: &str = "-mtriple=i686";
const HEXAGON: &str = "--target hexagon";
const GFX900: &str = "--target gfx900";

const WAIT: &str = "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)";

/// The last function's verdict, and then the notes.
fn said(flags: &str, ir: &str, assembly: &str) -> String {
    let judgement = check(&request(flags, ir), Some(assembly));
    assert!(judgement.diagnostics.iter().all(|note| !note.is_error() && note.span.is_none()), "{judgement:?}");
    let notes = judgement.diagnostics.iter().map(|note| format!("\n{}", note.message));
    judgement.verdicts.last().unwrap().to_string() + &notes.collect::<String>()
}

#[track_caller]
fn says(flags: &str, ir: &str, assembly: &str, words: &[&str]) {
    let said = said(flags, ir, assembly);
    assert!(words.iter().all(|part| said.contains(part)), "{assembly}\n\nwanted {words:?} in: {said}");
}

/// It agrees, and with `add` for `sub` it differs. The step that subtracts is on the line that does.
#[track_caller]
fn subtracts(flags: &str, ir: &str, assembly: &str) {
    says(flags, ir, assembly, &[": agrees"]);
    says(flags, ir, &assembly.replace("sub", "add").replace("SUB", "ADD"), &[": differs"]);
    let request = request(flags, ir);
    let name = &check(&request, Some(assembly)).verdicts[0].function;
    let steps = trace(&request, Some(assembly), name, &Input::default()).unwrap().steps;
    let line = assembly.lines().position(|line| line.to_lowercase().contains("sub")).unwrap();
    assert!(steps.iter().any(|step| step.lines.contains(&(line as _))), "{assembly}");
}

#[test]
fn forms_of_x86() {
    for assembly in [
        "gap:\n mov eax, edi\n sub eax, esi\n ret",
        "GAP:\n MOV EAX, EDI ; a copy\n SUB EAX, ESI\n RET",
        "gap:\n mov DWORD PTR -4[rsp], edi\n sub dword [rsp - 4], esi\n mov eax, dword ptr [rsp][-4]\n ret",
        "gap(int, int):   # @gap(int, int)\n movl %edi, %eax\n subl %esi, %eax\n retq",
        "\"gap(int, int)\":\n movl %edi, %eax\n subl %esi, %eax\n retq",
        "example::gap::h0123456789abcdef:\n mov eax, edi\n sub eax, esi\n ret",
        "_Z3gapii:\n mov eax, edi\n sub eax, esi\n ret",
        "_gap:\n movl %edi, %eax\n subl %esi, %eax\n retq",
        " movl %edi, %eax\n jmp 1f\n ud2\n1: subl %esi, %eax\n retq",
        "\u{feff}gap:\r\n\u{a0}mov\u{a0}eax, edi\r\n sub eax, esi\r\n ret\r\n",
        "0000000000000000 <gap>:\n   0:\t48 b8 00 00 00 00 00 \tmovabs $0x0,%rax\n   7:\t00 00 00 \n   a:\teb 02 \tjmp    e <gap+0xe>\n   c:\t0f 0b \tud2\n   e:\t89 f8 \tmov    %edi,%eax\n  10:\t29 f0 \tsub    %esi,%eax\n  12:\tc3 \tret\n  13:\t66 90 \txchg   %ax,%ax",
        "(gdb) disas gap\nDump of assembler code for function gap:\n=> 0x0000000000401106 <+0>:\tmov    eax,edi\n   0x0000000000401108 <+2>:\tsub    eax,esi\n   0x000000000040110a <+4>:\tret\nEnd of assembler dump.",
        "a.out`gap:\n->  0x1130 <+0>: movl   %edi, %eax\n    0x1132 <+2>: subl   %esi, %eax\n    0x1134 <+4>: retq",
        "gap(int, int):\n 89 f8\n401106 mov    eax,edi\n 29 f0\n401108 sub    eax,esi\n c3\n40110a ret",
        "; X64-LABEL: gap:\n; X64:       # %bb.0:\n; X64-NEXT:    movl %edi, %eax\n; X64-NEXT:    subl %esi, %eax\n; X64-NEXT:    ret{{[l|q]}}",
        "This is what I get:\n\n```asm\ngap:\n mov eax, edi\n sub eax, esi\n ret\n```\n\nIs it right?",
        "Ann wrote:\n> gap:\n>   mov eax, edi\n>   sub eax, esi\n>   ret\n\nThat looks fine to me.\nBob",
        "--- a/gap.s\n+++ b/gap.s\n@@ -1,4 +1,4 @@\n gap:\n   mov eax, edi\n-  xor eax, esi\n+  sub eax, esi\n   ret",
        "$ llc gap.ll -o -\n1 gap:\n2   mov eax, edi\n3   sub eax, esi\n4   ret",
        &format!(
            "```llvm\n{}\n```\ngives\n```\ngap:\n mov eax, edi\n sub eax, esi\n ret\n```",
            GAP.replace("sub", "mul")
        ),
    ] {
        subtracts(X86, GAP, assembly);
    }
}

#[test]
fn forms_of_hexagon_and_amdgpu() {
    for assembly in [
        "{ r0 = sub(r0,r1)\n jumpr r31 }",
        "gap(int, int):\n {\n r0 = sub(r0,r1)\n jumpr r31\n }",
        "00000000 <gap>:\n       0:\t04 c0 00 58\t5800c004 { \tjump 0x8 <gap+0x8> }\n       4:\t00 c0 00 7f\t7f00c000 { \tnop }\n       8:\t00 40 21 f3\tf3214000 { \tr0 = sub(r0,r1)\n       c:\t00 c0 9f 52\t529fc000   \tjumpr r31 }",
        "; CHECK-LABEL: gap:\n; CHECK:       // %bb.0:\n; CHECK-NEXT:    {\n; CHECK-NEXT:     r0 = sub(r0,r1)\n; CHECK-NEXT:     jumpr r31\n; CHECK-NEXT:    }",
    ] {
        subtracts(HEXAGON, GAP, assembly);
    }
    for assembly in [
        format!("> {WAIT}\n> s_branch over\n> over:\n> v_sub_u32_e32 v0, v0, v1\n> s_setpc_b64 s[30:31]"),
        format!(
            "0000000000000000 <gap>:\n\t{WAIT} // 000000000000: BF8C0000\n\ts_branch 1 // 000000000004: BF820001 <gap+0xc>\n\ts_endpgm // 000000000008: BF810000\n\tv_sub_u32_e32 v0, v0, v1 // 00000000000C: 6A000300\n\ts_setpc_b64 s[30:31] // 000000000010: BE801D1E"
        ),
        format!(
            "; GFX10-LABEL: gap:\n; GFX10-NEXT: v_xor3_b32 v0, v0, v1, v1\n; GFX9-LABEL: gap:\n; GFX9: ; %bb.0:\n; GFX9-NEXT: {WAIT}\n; GFX9-NEXT: v_sub_u32_e32 v0, v0, v1\n; GFX9-NEXT: s_setpc_b64 s[30:31]"
        ),
    ] {
        subtracts(GFX900, GAP, &assembly);
    }
}

#[test]
fn a_choice_gets_a_note() {
    let both = "; X86-LABEL: gap:\n; X86-NEXT: movl 4(%esp), %eax\n; X86-NEXT: subl 8(%esp), %eax\n; X86-NEXT: retl
        ; X64-LABEL: gap:\n; X64-NEXT: movl %edi, %eax\n; X64-NEXT: subl %esi, %eax\n; X64-NEXT: retq";
    says(X86, GAP, both, &[": agrees", "the lines of X64 are read, and not those of X86"]);
    says(I686, GAP, both, &[": agrees", "the lines of X86 are read"]);
    let test = format!(
        "; RUN: llc -mtriple=x86_64 < %s | FileCheck %s --check-prefixes=B\n{GAP}\n; A-LABEL: gap:\n; A-NEXT: retq\n{}",
        both.replace("X64", "B")
    );
    says("", &test, &test, &[": agrees", "the lines of B are read"]);
    let twice = "gap:\n mov eax, edi\n sub eax, esi\n ret\nIt should be:\ngap:\n ret";
    says(X86, GAP, twice, &[": agrees", "again on line 6", "the words around the code"]);
    says(X86, GAP, " ret", &[": differs", "no label for @gap"]);
    assert_eq!(said(X86, GAP, "one:\n ret\nother:\n ret"), "@gap: not run: it is not in the assembly");
}

#[test]
fn demangled_names_are_the_irs() {
    let ir = "@_ZN2ns5tableE = constant [2 x i32] [i32 5, i32 7]
        define i32 @_Z1fl(i64 %x) { ret i32 1 }
        define i32 @_Z1fi(i32 %x) { %r = load i32, ptr @_ZN2ns5tableE ret i32 %r }
        define i32 @_ZN2ns1gIiEET_PKc(ptr %p) { %r = call i32 @_Z1fi(i32 0) ret i32 %r }";
    let assembly = "f(long):\n mov eax, 1\n ret\nf(int):\n mov eax, DWORD PTR ns::table[rip]\n ret
int ns::g<int>(char const*):\n jmp f(int)@PLT # TAILCALL\nns::table:\n .long 5\n .long 7";
    says(X86, ir, assembly, &[": agrees"]);
    says(X86, ir, &assembly.replace("jmp f(int)", "jmp f(long)"), &[": differs"]);
    says(X86, ir, &assembly.replace(".long 5", ".long 6"), &[": differs"]);
}

#[test]
fn what_the_text_does_not_show_is_not_run() {
    let scale = "define float @f(float %x) { %r = fmul float %x, 2.5 ret float %r }";
    for (assembly, words) in [
        (
            "0 <f>:\n 0:\tf3 0f 59 05 00 00 00 00 \tmulss  0x0(%rip),%xmm0 # 8 <f+0x8>\n 8:\tc3 \tret",
            "line 2, `mulss 0x0(%rip),%xmm0",
        ),
        ("0 <f>:\n 0:\te9 00 00 00 00 \tjmp    5 <f+0x5>\n 5:\tc3 \tret", "goes where the dump does not show"),
        ("f:\n mulss 0x2edb(%rip), %xmm0\n ret", "does not show what lies"),
        ("f:\n mulss .LCPI0_0(%rip), %xmm0\n ret", "does not define `.LCPI0_0`"),
        (".LCPI0_0:\nf:\n mulss .LCPI0_0(%rip), %xmm0\n ret", "whose data is not in the text"),
        ("; A-LABEL: f:\n; A-NEXT: mulss {{\\.?LCPI[0-9]+_[0-9]+}}(%rip), %xmm0\n; A-NEXT: retq", "names a constant"),
        ("; A-LABEL: f:\n; A-NEXT: movss {{.*#+}} xmm1 = mem[0],zero,zero,zero\n; A-NEXT: retq", "only a comment"),
        ("; A-LABEL: f:\n; A: retq", "may skip instructions"),
        ("f:\n ...\n ret", "line 2, the text leaves lines out"),
        ("@@ -7,1 +7,1 @@\n-  nop\n+  ret", "the diff leaves lines out"),
        ("f:\n Scale the float\n ret", "line 2 is taken for words"),
        ("", "it is not in the assembly"),
        ("g:\n ret", "may be another function's"),
    ] {
        says(X86, scale, assembly, &[": not run", words]);
    }
    let described = "; A-LABEL: f:\n; A-NEXT: movss {{.*#+}} xmm1 = [2.5E+0,0.0E+0,0.0E+0,0.0E+0]
        ; A-NEXT: pshufd {{.*#+}} xmm2 = xmm1[1,0,u,u]\n; A-NEXT: psrlq $32, %xmm2\n; A-NEXT: mulss %xmm2, %xmm0\n; A-NEXT: retq";
    says(X86, scale, described, &[": agrees"]);
    says(X86, scale, &described.replace("2.5E", "2.6E"), &[": differs"]);

    let address = "@g = global i32 0\ndefine ptr @f() { ret ptr @g }";
    let dump = "0 <f>:\n 0:\tb8 00 00 00 00 \tmov    $0x0,%eax\n\t\t\t1: R_X86_64_32\tg\n 5:\tc3 \tret";
    says(X86, address, dump, &[": agrees"]);
    says(X86, address, &dump.replace("\t\t\t1: R_X86_64_32\tg\n", ""), &["not run: the dump does not show where @g"]);
}

#[test]
fn code_for_another_target_is_named() {
    for (flags, assembly, words) in [
        (X86, "gap:\n movl 4(%esp), %eax\n subl 8(%esp), %eax\n retl", "32-bit x86 code, and the target is 64-bit"),
        (X86, "gap:\n mov eax, dword ptr [esp + 4]\n sub eax, [esp + 8]\n ret", "32-bit x86 code"),
        (I686, "gap:\n movl %edi, %eax\n subl %esi, %eax\n retq", "64-bit x86 code, and the target is 32-bit"),
        (I686, "gap:\n mov eax, edi\n sub eax, esi\n ret", "64-bit x86 code"),
        (X86, "gap:\n mov eax, ecx\n sub eax, edx\n ret", "Windows"),
        (X86, "gap PROC\n mov eax, 1\n ret 0\ngap ENDP", "Windows"),
        (X86, "gap:\n vpaddd %zmm0, %zmm1, %zmm0\n retq", "AVX-512"),
        (X86, "gap:\n vpternlogd xmm0, xmm1, xmm2, 3\n ret", "AVX-512"),
        (X86, "gap:\n sub w0, w0, w1\n ret", "AArch64"),
        (X86, "gap:\n subw a0, a0, a1\n ret", "RISC-V"),
        (HEXAGON, "gap:\n sub r0, r0, r1\n bx lr", "ARM"),
        (HEXAGON, "gap:\n mov eax, edi\n ret", "this is x86 code, and the target is Hexagon"),
        (X86, "gap:\n v_sub_u32_e32 v0, v0, v1\n s_setpc_b64 s[30:31]", "AMDGPU code"),
        (GFX900, "gap:\n v_sub_nc_u32_e32 v0, v0, v1\n s_setpc_b64 s[30:31]", "another generation"),
        (GFX900, ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1030\"\ngap:\n s_setpc_b64 s[30:31]", "code for gfx1030"),
        ("--target gfx1010", "gap:\n v_cmp_eq_u32_e32 vcc, v0, v1\n s_setpc_b64 s[30:31]", "a wave of 64"),
    ] {
        says(flags, GAP, assembly, &[": not run", words]);
    }
    let long = "define <8 x i32> @f(<8 x i32> %a, <8 x i32> %b) { %r = add <8 x i32> %a, %b ret <8 x i32> %r }";
    says(X86, long, "f:\n vpaddd ymm0, ymm0, ymm1\n ret", &["not run: this code is for AVX"]);
}

#[test]
fn a_line_that_no_assembler_takes_is_refused_though_it_never_runs() {
    let x86 = "gap:\n movl %edi, %eax\n subl %esi, %eax\n retq\n";
    let intel = "gap:\n mov eax, edi\n sub eax, esi\n ret\n";
    let narrow = "gap:\n movl 4(%esp), %eax\n subl 8(%esp), %eax\n retl\n";
    let hexagon = "gap:\n{ r0 = sub(r0,r1)\n jumpr r31 }\n\n";
    let gpu = &*format!("gap:\n{WAIT}\nv_sub_u32_e32 v0, v0, v1\ns_setpc_b64 s[30:31]\n");
    for (flags, right, line, words) in [
        (X86, x86, "leal (,%rdi,7), %eax", "1, 2, 4 or 8"),
        (X86, x86, "leal (%rax,%rsp), %eax", "cannot be an index"),
        (X86, x86, "leal (%rax,%edi), %eax", "all have 32 bits"),
        (X86, x86, "addl %rax, %rdi", "sizes"),
        (X86, x86, "addq $0x80000000, %rax", "too large"),
        (X86, x86, "movl (%rax), (%rdi)", "only one operand"),
        (X86, x86, "negl %eax, %edi", "2 operands"),
        (X86, x86, "addl %eax, $1", "kinds"),
        (X86, x86, "add $1, (%rax)", "nothing tells the size"),
        (X86, x86, "movzbl %ah, %r8d", "REX"),
        (X86, x86, "lock addl %eax, %edi", "`lock`"),
        (X86, x86, "mvol %eax, %edi", "no `mvol`"),
        (X86, x86, "jmp .Lnowhere", "does not define"),
        (X86, x86, ".L1: nop; .L1: nop", "a second time"),
        (X86, intel, "movss xmm0, qword ptr [rax]", "sizes"),
        (X86, intel, "shl eax, edx", "kinds"),
        (I686, narrow, "movl %r8d, %eax", "64-bit"),
        (HEXAGON, hexagon, "{ r0 = asl(r0,#32) }", "0 to 31"),
        (HEXAGON, hexagon, "{ r0 = #1; r0 = #2 }", "r0"),
        (HEXAGON, hexagon, "{ r0 = mpyi(r0,r0); r1 = mpyi(r1,r1); r2 = mpyi(r2,r2) }", "slot"),
        (GFX900, gpu, "s_mov_b64 s[5:6], 0", "multiple of 2"),
        (GFX900, gpu, "v_add_u32_e64 v0, s4, s5", "constant bus"),
        (GFX900, gpu, "v_add3_u32 v0, v0, v1, 0x1234", "literal"),
        (GFX900, gpu, "v_add_u32_e32 v0, v0, s4", "short encoding"),
        (GFX900, gpu, "global_load_dword v0, v[0:1], off offset:4096", "-4096 to 4095"),
        (GFX900, gpu, "s_branch .Lnowhere", "does not define"),
    ] {
        says(flags, GAP, right, &[": agrees"]);
        says(flags, GAP, &[right, line].concat(), &[": not run", "line 5", words]);
    }
}

#[test]
fn the_syntaxes_have_opposite_names_for_some_x87_instructions() {
    let constant = "define double @f() { ret double -1.0 }";
    for (code, finding) in
        [("fsubp st(1), st", ": agrees"), ("fsubrp %st, %st(1)", ": agrees"), ("fsubp %st, %st(1)", ": differs")]
    {
        says(I686, constant, &format!("f:\n fldz\n fld1\n {code}\n ret"), &[finding]);
    }
}

#[test]
fn intel_syntax_gets_the_verdicts_of_at_and_t() {
    for path in ir_files(&in_repository("crates/x86/rules/examples")).into_iter().step_by(7) {
        let ir = std::fs::read_to_string(&path).unwrap();
        let findings = |flags: &str| -> Vec<Finding> {
            let request = request(flags, &ir);
            let bare = compile(&request).assembly.replace(".intel_syntax noprefix", "");
            check(&request, Some(&bare)).verdicts.iter().map(|verdict| verdict.finding).collect()
        };
        assert_eq!(findings("-x86-asm-syntax=intel"), findings(""), "{}", path.display());
    }
}

#[test]
fn the_code_reads_the_assemblys_own_data() {
    let ir = "@other = global i8 1
        @t = constant { [6 x i8], i16, [300000 x i32], i128, ptr } { [6 x i8] c\"a;#\\22\\0A\\00\", i16 -2, [300000 x i32] zeroinitializer, i128 18446744073709551617, ptr @other }
        define i64 @f(i8 %x) {
          %a = load i64, ptr @t
          %b = load i64, ptr getelementptr (i8, ptr @t, i64 1200024)
          %p = load ptr, ptr getelementptr (i8, ptr @t, i64 1200032)
          %c = load i8, ptr %p
          %d = zext i8 %c to i64
          %s = add i64 %a, %b
          %r = add i64 %s, %d
          ret i64 %r
        }";
    let code = "f:\n mov rax, [rip + t + 1200032]\n movzx eax, byte ptr [rax]\n add rax, [rip + t]\n add rax, [rip + t + 1200024]\n ret\n";
    let data = "t:\n .asciz \"a;#\\\"\\n\"\n .short -2\n .fill 300000, 4, 0\n .zero 8\n .octa 0x10000000000000001\n .quad other\nother:\n .byte 1";
    says(X86, ir, code, &[": agrees"]);
    says(X86, ir, &[code, data].concat(), &[": agrees"]);
    for (old, new) in
        [("a;", "b;"), ("-2", "2"), ("0x1", "0x2"), ("quad other", "quad t"), ("other:\n .byte 1", ".comm other,1,1")]
    {
        says(X86, ir, &[code, &data.replace(old, new)].concat(), &[": differs"]);
    }
}

#[test]
fn a_kernel_needs_no_descriptor() {
    let ir = "@t = addrspace(4) constant [2 x i32] [i32 10, i32 20]
        define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n) {
          %i = and i32 %n, 1
          %q = getelementptr i32, ptr addrspace(4) @t, i32 %i
          %v = load i32, ptr addrspace(4) %q
          %y = call i32 @llvm.amdgcn.workgroup.id.y()
          %s = add i32 %v, %y
          store i32 %s, ptr addrspace(1) %p
          ret void
        }";
    for target in [GFX900, "--target gfx1010", "--target gfx1100"] {
        let whole = compile(&request(target, ir)).assembly;
        let is_kept =
            |line: &&str| !line.trim_start().starts_with('.') || line.contains(".long") || line.ends_with(':');
        let filtered = whole.lines().filter(is_kept).collect::<Vec<_>>().join("\n");
        says(target, ir, &filtered, &[": agrees"]);
        says(target, ir, &filtered.replace(".long\t20", ".long\t21"), &[": differs"]);
        says(target, ir, &filtered.replace("s_and_b32", "s_or_b32"), &[": differs"]);
    }
}

#[test]
fn no_text_harms_the_reader() {
    let pieces = [
        "gap:",
        "0 <gap>:",
        " 4:\t",
        "eb 02 ",
        "jmp 8 <gap+0x8>",
        "R_X86_64_32 ",
        "\n",
        "\n",
        "\n",
        "; A-NEXT: ",
        "{{.*#+}} ",
        "xmm0 = ",
        "[",
        "]",
        "(",
        ")",
        "{ ",
        " }",
        "\"",
        "é",
        "```",
        "> ",
        "+",
        "-",
        "@@ -1 +2 @@",
        "mov ",
        "eax",
        "%rip",
        ",",
        "*",
        ".zero ",
        ".fill ",
        ".ascii \"\\x",
        "9999999999999999999",
        "1:",
        "1b",
        "/*",
        "---",
        "amd",
        "...",
        "s_branch ",
        "// 00000000: ",
        "r0 = ",
        "jump 0x4",
        "::",
        "fsubp ",
        "movs",
        "$",
        " ",
        "\r",
    ];
    let mut random = whyasm_judge::Random::new(1);
    for round in 0..600 {
        let text: String = (0..round % 40).map(|_| pieces[random.below(pieces.len() as u64) as usize]).collect();
        let verdicts = check(&request([X86, HEXAGON, GFX900][round % 3], GAP), Some(&text)).verdicts;
        assert_ne!(verdicts[0].finding, Finding::Agrees, "{text}");
    }
}
