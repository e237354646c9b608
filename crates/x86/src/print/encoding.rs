//! An instruction's bytes: the shortest encoding that takes its operands, as an assembler chooses.

use super::spelling::{Address, Argument, Spelt, Symbolic};
use crate::table::{LATER_CODE, Place, isa};
use iced_x86::{Code, Encoder, Instruction, OpCodeOperandKind as Wanted, OpKind, Register};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;
use whyasm_rules::Op;

/// Prefixes that stand on a line of their own.
const PREFIXES: [(Op, &str); 2] = [(isa::DATA16, "0x66"), (isa::REX64, "0x48")];

struct Names {
    codes: FxHashMap<String, Vec<Code>>,
    registers: FxHashMap<String, Register>,
}

static NAMES: LazyLock<Names> = LazyLock::new(|| {
    let mut codes = FxHashMap::<_, Vec<_>>::default();
    for code in Code::values().filter(|code| code.op_code().is_instruction()) {
        codes.entry(format!("{:?}", code.mnemonic()).to_lowercase()).or_default().push(code);
    }
    let name = |register| match format!("{register:?}").to_lowercase() {
        numbered if numbered.starts_with('r') && numbered.ends_with('l') => numbered.replace('l', "b"),
        other => other,
    };
    Names { codes, registers: Register::values().map(|register| (name(register), register)).collect() }
});

/// The encodings of a mnemonic of Intel's.
pub fn codes(mnemonic: &str) -> &'static [Code] {
    NAMES.codes.get(mnemonic).map_or(&[], Vec::as_slice)
}

fn register(name: Option<&str>) -> Register {
    name.and_then(|name| NAMES.registers.get(name)).copied().unwrap_or_default()
}

fn set_address(instruction: &mut Instruction, address: &Address, bits: u32) {
    let Symbolic { name, offset, .. } = address.displacement;
    instruction.set_segment_prefix(register(address.segment));
    instruction.set_memory_base(register(address.base));
    instruction.set_memory_index(register(address.index));
    instruction.set_memory_index_scale(address.scale as u32);
    instruction.set_memory_displacement64(if name.is_empty() { offset as u64 } else { 0 });
    // Asked for one byte, the encoder takes four where the number needs them.
    let is_full = !name.is_empty() || address.base.is_none();
    instruction.set_memory_displ_size(if is_full { bits / 8 } else { (offset != 0).into() });
}

/// How an encoding holds an immediate, and the widths of its field and of the value that it stands for.
pub fn immediate(wanted: Wanted) -> Option<(OpKind, u32, u32)> {
    Some(match wanted {
        Wanted::imm8 | Wanted::imm8_const_1 | Wanted::imm4_m2z => (OpKind::Immediate8, 8, 8),
        Wanted::imm8sex16 => (OpKind::Immediate8to16, 8, 16),
        Wanted::imm8sex32 => (OpKind::Immediate8to32, 8, 32),
        Wanted::imm8sex64 => (OpKind::Immediate8to64, 8, 64),
        Wanted::imm16 => (OpKind::Immediate16, 16, 16),
        Wanted::imm32 => (OpKind::Immediate32, 32, 32),
        Wanted::imm32sex64 => (OpKind::Immediate32to64, 32, 64),
        Wanted::imm64 => (OpKind::Immediate64, 64, 64),
        _ => return None,
    })
}

/// Absent if `code` does not take these arguments. Bytes that the linker fills are `A`.
fn encode(code: Code, arguments: &[Argument], is_locked: bool, bits: u32) -> Option<Vec<String>> {
    let (info, mut instruction) = (code.op_code(), Instruction::default());
    if info.op_count() as usize != arguments.len() || !info.is_available_in_mode(bits) {
        return None;
    }
    instruction.set_code(code);
    instruction.set_has_lock_prefix(is_locked);
    let (mut links_address, mut links_immediate) = (false, false);
    for ((at, argument), &wanted) in (0..).zip(arguments).zip(info.op_kinds()) {
        let kind = match argument {
            // The encoder asserts, rather than fails, if such an operand is left out before an immediate.
            _ if let Some(size) =
                [(Wanted::xmm_is5, "xmm"), (Wanted::ymm_is5, "ymm")].iter().find(|row| row.0 == wanted)
                && !matches!(argument, Argument::Register(name) if name.starts_with(size.1)) =>
            {
                return None;
            }
            Argument::Register(name) => {
                instruction.try_set_op_register(at, register(Some(name))).map(|()| OpKind::Register).ok()?
            }
            Argument::Memory(_) if wanted == Wanted::seg_rDI => {
                if bits == 32 {
                    OpKind::MemorySegEDI
                } else {
                    OpKind::MemorySegRDI
                }
            }
            Argument::Memory(address) => {
                let is_sized = address.bytes == 0 || info.memory_size().size() == address.bytes.into();
                (is_sized && (bits == 32 || wanted != Wanted::mem_offs))
                    .then(|| set_address(&mut instruction, address, bits))?;
                links_address = !address.displacement.name.is_empty();
                OpKind::Memory
            }
            Argument::Immediate(value) => {
                let (kind, field, whole) = immediate(wanted)?;
                links_immediate = !value.name.is_empty();
                let number = if links_immediate { 0 } else { value.offset << (64 - whole) >> (64 - whole) };
                let fits = number << (64 - field) >> (64 - field) == number && (field >= 32 || !links_immediate);
                instruction.try_set_op_kind(at, kind).ok().filter(|()| fits)?;
                instruction.try_set_immediate_i64(at, number).ok()?;
                kind
            }
            Argument::Target(_) => {
                links_immediate = true;
                match (wanted, bits) {
                    (Wanted::br32_1 | Wanted::br32_4, 32) => OpKind::NearBranch32,
                    (Wanted::br64_1 | Wanted::br64_4, 64) => OpKind::NearBranch64,
                    _ => return None,
                }
            }
        };
        instruction.try_set_op_kind(at, kind).ok()?;
    }
    let mut encoder = Encoder::try_new(bits).ok()?;
    encoder.encode(&instruction, 0).ok()?;
    let places = encoder.get_constant_offsets();
    let linked = [
        (links_address, places.displacement_offset(), places.displacement_size()),
        (links_immediate, places.immediate_offset(), places.immediate_size()),
    ];
    let is_linked =
        |at: usize| linked.iter().any(|&(is_due, start, size)| is_due && (start..start + size).contains(&at));
    let spell = |(at, byte): (usize, &u8)| if is_linked(at) { "A".to_owned() } else { format!("{byte:#04x}") };
    Some(encoder.take_buffer().iter().enumerate().map(spell).collect())
}

impl Spelt<'_> {
    /// As `llc` lists them: `0x8b,0x05,A,A,A,A`. A jump is in its short form, which the assembler may yet lengthen.
    pub fn bytes(&self, bits: u32) -> Option<String> {
        if let Some((_, byte)) = PREFIXES.iter().find(|prefix| prefix.0 == self.row.op) {
            return Some((*byte).to_owned());
        }
        let mut arguments = self.arguments.clone();
        arguments.extend(self.predicate.map(|offset| Argument::Immediate(Symbolic { offset, ..Symbolic::default() })));
        if !self.gains_v && self.row.operands.last().is_some_and(|spec| spec.place == Place::BlendMask) {
            arguments.pop();
        } else if self.row.op == isa::MASKMOVDQU {
            arguments.insert(0, Argument::Memory(Address::default()));
        }
        let condition = if self.predicate.is_some() { "" } else { self.condition };
        let start = if self.row.op == isa::MOVABS { "mov" } else { self.intel_start() };
        let codes = NAMES.codes.get(&[if self.gains_v { "v" } else { "" }, start, condition, self.end].concat())?;
        let mut orders = vec![arguments.clone()];
        if let (true, [.., a @ Argument::Register(_), b @ Argument::Register(_)]) = (self.commutes, &mut arguments[..])
        {
            std::mem::swap(a, b);
            orders.push(arguments);
        }
        let mut codes: Vec<Code> = codes.iter().copied().filter(|&code| self.may_be(code)).collect();
        // Among equally short ones, assemblers take the later: a byte for an immediate, a vector's own store.
        let has_immediate = matches!(self.arguments.last(), Some(Argument::Immediate(_)));
        if has_immediate
            && self.letters[0] == "w"
            && !matches!(self.row.op, isa::MOV_IMM | isa::MOV_COPY | isa::MOV_STORE)
            || matches!(self.row.op, isa::MOVQ | isa::MOVQ_OUT | isa::MOVQ_STORE | isa::MOVQ_CLEAR)
            || self.row.has(LATER_CODE)
        {
            codes.reverse();
        }
        let encodings =
            orders.iter().flat_map(|order| codes.iter().filter_map(|&code| encode(code, order, self.is_locked, bits)));
        let prefix = if self.is_untracked { "0x3e," } else { "" };
        Some([prefix, &encodings.min_by_key(Vec::len)?.join(",")].concat())
    }

    fn may_be(&self, code: Code) -> bool {
        let is_16_bit = code.op_code().operand_size() == 16;
        (self.row.op == isa::MOVABS) == (code == Code::Mov_r64_imm64)
            && (!is_16_bit || self.letters.contains(&"w"))
            && !matches!(code, Code::Cmpxchg486_rm8_r8 | Code::Cmpxchg486_rm16_r16 | Code::Cmpxchg486_rm32_r32)
    }
}
