//! The registers, numbered as they are encoded, with the vector registers after the general ones.

use crate::features::{Features, Mode};
use whyasm_codegen::mir::{Reg, RegClass, RegSet, RegisterFile, VRegInfo};
use whyasm_rules::Ty;

pub const RAX: Reg = Reg(0);
pub const RCX: Reg = Reg(1);
pub const RDX: Reg = Reg(2);
pub const RBX: Reg = Reg(3);
pub const RSP: Reg = Reg(4);
pub const RBP: Reg = Reg(5);
pub const RSI: Reg = Reg(6);
pub const RDI: Reg = Reg(7);
pub const R8: Reg = Reg(8);
pub const R9: Reg = Reg(9);
pub const R11: Reg = Reg(11);
pub const R15: Reg = Reg(15);
pub const XMM0: Reg = Reg(16);
pub const XMM1: Reg = Reg(17);

/// The registers that a call destroys and those that it keeps, each in the order they are wanted: r12, r13 and rbp
/// make some addresses longer.
fn general(features: Features) -> [&'static [Reg]; 2] {
    if features.is(Mode::Bits32) {
        [&[RAX, RCX, RDX], &[RBX, RSI, RDI, RBP]]
    } else {
        [&[RAX, RCX, RDX, RSI, RDI, R8, R9, Reg(10), R11], &[RBX, Reg(14), R15, Reg(12), Reg(13), RBP]]
    }
}

pub fn callee_saved(features: Features) -> &'static [Reg] {
    general(features)[1]
}

pub fn vectors(features: Features) -> impl Iterator<Item = Reg> {
    (0..2 * features.word_bytes()).map(xmm)
}

/// For each size from 1 to 32 bytes.
const NAMES: [[&str; 16]; 6] = [
    ["al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil", "r8b", "r9b", "r10b", "r11b", "r12b", "r13b", "r14b", "r15b"],
    ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di", "r8w", "r9w", "r10w", "r11w", "r12w", "r13w", "r14w", "r15w"],
    [
        "eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi", "r8d", "r9d", "r10d", "r11d", "r12d", "r13d", "r14d",
        "r15d",
    ],
    ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"],
    [
        "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12",
        "xmm13", "xmm14", "xmm15",
    ],
    [
        "ymm0", "ymm1", "ymm2", "ymm3", "ymm4", "ymm5", "ymm6", "ymm7", "ymm8", "ymm9", "ymm10", "ymm11", "ymm12",
        "ymm13", "ymm14", "ymm15",
    ],
];

pub const GENERAL: u8 = 0;
pub const VECTOR: u8 = 1;

pub fn is_vector(reg: Reg) -> bool {
    reg >= XMM0
}

pub fn xmm(number: u16) -> Reg {
    Reg(XMM0.0 + number)
}

pub fn name(reg: Reg, bytes: u16) -> &'static str {
    let (least, most) = if is_vector(reg) { (16, 32) } else { (1, 8) };
    NAMES[bytes.clamp(least, most).ilog2() as usize][usize::from(reg.0 % 16)]
}

/// A narrow integer is copied and spilled as 32 bits.
pub fn class_of(ty: Ty) -> VRegInfo {
    VRegInfo {
        class: if ty.is_vector() || ty.is_float() { VECTOR } else { GENERAL },
        bytes: ty.bytes().clamp(4, 32) as u16,
    }
}

pub fn is_name(word: &str) -> bool {
    NAMES.as_flattened().contains(&word)
}

pub fn destroyed_by_calls(features: Features) -> RegSet {
    general(features)[0].iter().copied().chain(vectors(features)).collect()
}

/// How many general and vector registers a function may use without saving them.
pub fn unsaved_counts(features: Features) -> [u32; 2] {
    let vectors = vectors(features).count() as u32;
    [destroyed_by_calls(features).units().count() as u32 - vectors, vectors]
}

pub fn file(features: Features, reserved: &[Reg]) -> RegisterFile {
    let mut general = general(features).concat();
    general.retain(|reg| !reserved.contains(reg));
    let classes = vec![
        RegClass { name: "general registers", width: 1, run_align: 1, order: general },
        RegClass { name: "vector registers", width: 1, run_align: 1, order: vectors(features).collect() },
    ];
    RegisterFile { classes, callee_saved: callee_saved(features).iter().copied().collect() }
}
