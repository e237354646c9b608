//! Whether an instruction has an encoding, by the list that the printer of bytes uses.

use super::{Address, Encoding, Fault, Operand, Written, impossible};
use crate::print::codes;
use iced_x86::{EncodingKind, OpCodeInfo, OpCodeOperandKind as Kind};

pub(super) const UNSIZED: &str = "nothing tells the size of its operand in memory";

/// What a written instruction may stand for.
pub(super) struct Shape<'a> {
    /// Intel's.
    pub name: String,
    pub operands: Vec<Operand<'a>>,
    /// The sizes that a suffix asks of the first operand and of the last.
    pub first: Option<usize>,
    pub last: Option<usize>,
}

/// How far an instruction gets with an encoding.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Count,
    Kind,
    Size,
    Range,
    Mode,
    Lock,
    Whole,
}

fn unless(holds: bool, misfit: Fit) -> Fit {
    if holds { Fit::Whole } else { misfit }
}

/// The bytes of the register that it takes, and whether it takes memory instead.
pub fn register_of(kind: Kind) -> Option<(usize, bool)> {
    use Kind::*;
    let bytes = match kind {
        r8_or_mem | r8_reg | r8_opcode | al | cl => 1,
        r16_or_mem | r16_reg | r16_rm | r16_opcode | ax | dx => 2,
        r32_or_mem | r32_reg | r32_rm | r32_opcode | r32_vvvv | eax => 4,
        r64_or_mem | r64_reg | r64_rm | r64_opcode | r64_vvvv | rax => 8,
        xmm_or_mem | xmm_reg | xmm_rm | xmm_vvvv | xmm_is4 | xmm_is5 => 16,
        ymm_or_mem | ymm_reg | ymm_rm | ymm_vvvv | ymm_is4 | ymm_is5 => 32,
        _ => return Option::None,
    };
    Some((bytes, matches!(kind, r8_or_mem | r16_or_mem | r32_or_mem | r64_or_mem | xmm_or_mem | ymm_or_mem)))
}

/// A field that is not extended holds a number with or without a sign.
fn range_of(kind: Kind) -> Option<std::ops::RangeInclusive<i64>> {
    Some(match kind {
        Kind::imm8_const_1 => 1..=1,
        Kind::imm4_m2z => 0..=15,
        Kind::imm8 => -0x80..=0xff,
        Kind::imm8sex16 | Kind::imm8sex32 | Kind::imm8sex64 => -0x80..=0x7f,
        Kind::imm16 => -0x8000..=0xffff,
        Kind::imm32 => i32::MIN.into()..=u32::MAX.into(),
        Kind::imm32sex64 => i32::MIN.into()..=i32::MAX.into(),
        Kind::imm64 => i64::MIN..=i64::MAX,
        _ => return None,
    })
}

fn fit_memory(kind: Kind, address: &Address, written: &Written, word: usize) -> Fit {
    let index = address.index.as_ref().filter(|index| index.is_vector()).and_then(Operand::bytes);
    let is_short = word == 4 || address.registers().any(|register| register.bytes() == Some(4));
    let reach = range_of(if is_short { Kind::imm32 } else { Kind::imm32sex64 });
    let near = unless(reach.is_some_and(|reach| reach.contains(&address.displacement.constant)), Fit::Range);
    let is_direct =
        !written.is_indirect && (written.mnemonic.starts_with(['j']) || written.mnemonic.starts_with("call"));
    match kind {
        Kind::br32_1 | Kind::br32_4 | Kind::br64_1 | Kind::br64_4 => {
            unless(address.is_bare() && !written.is_indirect, Fit::Kind)
        }
        Kind::mem_offs => unless(address.is_bare(), Fit::Kind),
        Kind::mem_vsib32x | Kind::mem_vsib64x => unless(index == Some(16), Fit::Kind).min(near),
        Kind::mem_vsib32y | Kind::mem_vsib64y => unless(index == Some(32), Fit::Kind).min(near),
        _ if index.is_some() || is_direct => Fit::Kind,
        _ => unless(kind == Kind::mem || register_of(kind).is_some_and(|found| found.1), Fit::Kind).min(near),
    }
}

fn fit_operand(kind: Kind, operand: &Operand, written: &Written, word: usize) -> Fit {
    let fixed = match kind {
        Kind::al | Kind::ax | Kind::eax | Kind::rax => Some(0),
        Kind::cl => Some(1),
        Kind::dx => Some(2),
        _ => None,
    };
    match (operand, register_of(kind)) {
        (Operand::Memory(address), _) => fit_memory(kind, address, written, word),
        (Operand::Immediate(value), _) => {
            range_of(kind).map_or(Fit::Kind, |it| unless(it.contains(&value.constant), Fit::Range))
        }
        (Operand::Stacked(_), _) | (_, None) => Fit::Kind,
        (_, Some((bytes, _))) => {
            let is_fixed = |wanted| matches!(*operand, Operand::General { number, .. } if number == wanted);
            let is_of_kind = operand.is_vector() == (bytes > 8) && fixed.is_none_or(is_fixed);
            unless(is_of_kind, Fit::Kind).min(unless(operand.bytes() == Some(bytes), Fit::Size))
        }
    }
}

fn fit(info: &OpCodeInfo, shape: &Shape, written: &Written, word: usize) -> Fit {
    let (kinds, operands) =
        (info.op_kinds().strip_prefix(&[Kind::seg_rDI]).unwrap_or(info.op_kinds()), &shape.operands);
    if kinds.len() != operands.len() {
        return Fit::Count;
    }
    let memory = info.memory_size().size();
    let size = |operand: Option<&Operand>| {
        operand.and_then(|it| it.bytes().or((it.is_memory() && memory > 0).then_some(memory)))
    };
    let is_sized = |asked: Option<usize>, operand| asked.zip(size(operand)).is_none_or(|(asked, size)| asked == size);
    // Tools disagree on whether a gather's operand is one lane or all.
    let place = operands.iter().find(|it| it.is_memory() && !shape.name.contains("gather"));
    let has_sizes = is_sized(shape.first, operands.first())
        && is_sized(shape.last, operands.last())
        && is_sized(written.memory_bytes, place);
    let may_lock = info.can_use_lock_prefix() && operands.iter().take(1).any(Operand::is_memory);
    let whole = unless(has_sizes, Fit::Size)
        .min(unless(info.is_available_in_mode(8 * word as u32), Fit::Mode))
        .min(unless(may_lock || !written.is_locked, Fit::Lock));
    kinds.iter().zip(operands).map(|(&kind, operand)| fit_operand(kind, operand, written, word)).fold(whole, Fit::min)
}

fn encodings(name: &str) -> impl Iterator<Item = &'static OpCodeInfo> {
    codes(name).iter().map(|code| code.op_code()).filter(|info| info.encoding() != EncodingKind::EVEX)
}

fn unlisted(name: &str) -> Fault {
    Fault::Impossible(match name.starts_with(['v', 'k']) {
        true => format!("x86 has no `{name}` before AVX-512, which the emulator lacks"),
        false => format!("x86 has no `{name}`"),
    })
}

/// The first of the shapes that has an encoding, which is noted.
pub(super) fn choose<'a>(written: &mut Written<'a>, shapes: &[Shape<'a>], word: usize) -> Result<usize, Fault> {
    let (name, mut best) = (&written.mnemonic, None);
    for (index, shape) in shapes.iter().enumerate() {
        let fits: Vec<_> = encodings(&shape.name).map(|info| (fit(info, shape, written, word), info)).collect();
        let mut whole = fits.iter().filter(|it| it.0 == Fit::Whole).map(|it| it.1);
        if let Some(first) = whole.next() {
            let differs = |other: &OpCodeInfo| other.memory_size().size() != first.memory_size().size();
            let is_open = shape.operands.iter().any(Operand::is_memory) && whole.any(differs);
            written.encoding = Some(Encoding { code: first.code(), operands: shape.operands.clone() });
            return if is_open && !name.starts_with("nop") { impossible(UNSIZED) } else { Ok(index) };
        }
        best = best.max(fits.iter().map(|it| it.0).max());
    }
    let count = written.operands.len();
    match best.ok_or_else(|| unlisted(name))? {
        Fit::Count => {
            impossible(format!("`{name}` does not take {count} operand{}", if count == 1 { "" } else { "s" }))
        }
        _ if written.operands.iter().filter(|it| it.is_memory()).count() > 1 => {
            impossible("only one operand may be in memory")
        }
        Fit::Kind => impossible(format!("`{name}` takes no operands of these kinds")),
        Fit::Size => impossible(format!("`{name}` takes no operands of these sizes")),
        Fit::Range => impossible("a number is too large for its place in the instruction"),
        Fit::Mode if word == 4 => Err(Fault::Wide),
        Fit::Mode => impossible("64-bit code has no such instruction"),
        Fit::Lock | Fit::Whole => impossible("`lock` needs an instruction that changes memory"),
    }
}

/// Either of an x87 instruction's registers may be left out.
pub(super) fn check_stacked(name: &str, depths: &[usize]) -> Result<(), Fault> {
    let is_stacked = |kinds: &&[Kind]| kinds.iter().all(|kind| matches!(kind, Kind::st0 | Kind::sti_opcode));
    encodings(name).next().ok_or_else(|| unlisted(name))?;
    let most = encodings(name).map(OpCodeInfo::op_kinds).filter(is_stacked).map(<[_]>::len).max();
    match most.is_some_and(|most| depths.len() <= most) && !matches!(depths, [(1..), (1..)]) {
        true => Ok(()),
        false => impossible(format!("`{name}` takes no such registers")),
    }
}

fn check_address(address: &Address, word: usize) -> Result<(), Fault> {
    let mut sizes = address.registers().filter(|it| !it.is_vector()).map(|it| it.bytes().unwrap_or(0));
    let first = sizes.next();
    if address.is_relative && word == 4 {
        Err(Fault::Wide)
    } else if ![1, 2, 4, 8].contains(&address.scale) {
        impossible("an index can be scaled only by 1, 2, 4 or 8")
    } else if matches!(address.index, Some(Operand::General { number: 4, .. })) {
        impossible("the stack pointer cannot be an index")
    } else if address.is_relative && address.registers().next().is_some() {
        impossible("an address that counts from rip has no other register")
    } else if first.is_some_and(|first| first < 4 || sizes.any(|it| it != first))
        || address.base.iter().any(Operand::is_vector)
    {
        impossible("the registers of an address must all have 32 bits, or all 64")
    } else {
        Ok(())
    }
}

/// The rules that hold whatever the instruction.
pub(super) fn check_registers(operands: &[Operand], word: usize) -> Result<(), Fault> {
    let within = || operands.iter().filter_map(Operand::address).flat_map(Address::registers);
    let is_new = |register: &Operand| {
        matches!(
            register,
            Operand::General { number: 8.., .. }
                | Operand::Vector { number: 8.., .. }
                | Operand::General { number: 4.., bytes: 1 }
        )
    };
    let needs_prefix = operands.iter().any(|it| is_new(it) || it.bytes() == Some(8)) || within().any(is_new);
    if word == 4 && (needs_prefix || within().any(|it| it.bytes() == Some(8))) {
        return Err(Fault::Wide);
    } else if needs_prefix && operands.iter().any(|it| matches!(it, Operand::HighByte(_))) {
        return impossible("ah, bh, ch and dh cannot be named beside a register that needs a REX prefix");
    }
    operands.iter().filter_map(Operand::address).try_for_each(|address| check_address(address, word))
}
