//! The form of an instruction, by which `costs.table` lists it, and what that form reads and writes.

use crate::emulator::reader::{Address, Encoding, Instruction, Operand};
use crate::print::codes;
use iced_x86::{Code, Mnemonic, OpCodeOperandKind as Wanted, OpKind, Register};

/// With one register for both sources, these give a result that does not depend on it.
const IDIOMS: [&str; 6] = ["xor", "sub", "pxor", "psub", "pcmpeq", "pcmpgt"];

/// Other names of conditions, and the ones that the list of encodings has.
const CONDITIONS: [(&str, &str); 12] = [
    ("z", "e"),
    ("nz", "ne"),
    ("c", "b"),
    ("nc", "ae"),
    ("nae", "b"),
    ("nb", "ae"),
    ("na", "be"),
    ("nbe", "a"),
    ("nge", "l"),
    ("nl", "ge"),
    ("ng", "le"),
    ("nle", "g"),
];

pub struct Form<'i> {
    pub code: Code,
    pub operands: &'i [Operand<'i>],
}

impl<'i> Form<'i> {
    pub fn of(instruction: &'i Instruction<'i>) -> Option<Self> {
        let Encoding { code, operands } = instruction.encoding.as_ref()?;
        // The reader checks every condition as if it were `e`.
        let stem = [(Mnemonic::Je, "j"), (Mnemonic::Sete, "set"), (Mnemonic::Cmove, "cmov")];
        let own = stem.into_iter().find(|row| row.0 == code.mnemonic()).and_then(|(_, stem)| {
            let written = instruction.mnemonic.strip_prefix(stem)?;
            let condition = CONDITIONS.iter().find(|row| row.0 == written).map_or(written, |row| row.1);
            let place = codes(&[stem, "e"].concat()).iter().position(|other| other == code)?;
            codes(&[stem, condition].concat()).get(place).copied()
        });
        // Compilers write `tzcnt` so, for the sake of processors that lack it.
        let is_count = instruction.repeats && code.mnemonic() == Mnemonic::Bsf;
        let count = codes("bsf").iter().zip(codes("tzcnt")).find(|pair| is_count && pair.0 == code);
        Some(Self { code: own.or(count.map(|pair| *pair.1)).unwrap_or(*code), operands })
    }

    pub fn mnemonic(&self) -> String {
        let own = self.code.mnemonic();
        format!("{:?}", if own == Mnemonic::Sal { Mnemonic::Shl } else { own }).to_lowercase()
    }

    pub fn address(&self) -> Option<&Address<'_>> {
        self.operands.iter().find_map(Operand::address).filter(|_| !self.is_jump_to_label())
    }

    pub fn is_jump_to_label(&self) -> bool {
        matches!(self.code.op_code().op0_kind(), Wanted::br32_1 | Wanted::br32_4 | Wanted::br64_1 | Wanted::br64_4)
    }

    pub fn is_idiom(&self) -> bool {
        let mnemonic = self.mnemonic();
        let is_listed = IDIOMS.iter().any(|idiom| mnemonic.trim_start_matches('v').starts_with(idiom));
        let is_float_sum = mnemonic.trim_start_matches('v').starts_with("sub") && mnemonic != "sub";
        is_listed && !is_float_sum && matches!(self.operands, [.., a, b] if a == b && a.bytes() >= Some(4))
    }

    /// `vaddps:y,y,m256`. Instructions on the stack count as those of 64-bit code.
    pub fn key(&self) -> String {
        let is_of_words = self.code.is_stack_instruction() || self.code.mnemonic() == Mnemonic::Jmp;
        let bits = |bytes: usize| if is_of_words { 64 } else { 8 * bytes };
        let word = |(operand, &wanted): (&Operand, &Wanted)| match operand {
            _ if wanted == Wanted::cl => "cl".to_owned(),
            Operand::General { bytes, .. } => format!("r{}", bits(*bytes)),
            Operand::HighByte(_) => "r8".to_owned(),
            Operand::Vector { bytes: 32, .. } => "y".to_owned(),
            Operand::Vector { .. } => "x".to_owned(),
            Operand::Stacked(_) => "st".to_owned(),
            Operand::Immediate(_) => "i".to_owned(),
            Operand::Memory(_) if self.is_jump_to_label() => "label".to_owned(),
            Operand::Memory(address) => match address.index.as_ref().and_then(Operand::bytes) {
                Some(16) => "mx".to_owned(),
                Some(32) => "my".to_owned(),
                _ if self.code.mnemonic() == Mnemonic::Lea => {
                    if is_simple(address) { "m" } else { "scaled" }.to_owned()
                }
                _ => format!("m{}", bits(self.code.op_code().memory_size().size())),
            },
        };
        let mut words: Vec<_> = self.operands.iter().zip(self.kinds()).map(word).collect();
        words.extend(self.is_idiom().then(|| "same".to_owned()));
        format!("{}:{}", self.mnemonic(), words.join(","))
    }

    /// Those of the operands that are written.
    fn kinds(&self) -> &'static [Wanted] {
        let all = self.code.op_code().op_kinds();
        all.strip_prefix(&[Wanted::seg_rDI]).unwrap_or(all)
    }

    /// With its registers, and with any numbers.
    pub fn instruction(&self) -> iced_x86::Instruction {
        let mut built = iced_x86::Instruction::default();
        built.set_code(self.code);
        let unwritten = self.code.op_code().op_count() - self.kinds().len() as u32;
        if unwritten > 0 {
            built.set_op0_kind(OpKind::MemorySegRDI);
        }
        for ((at, operand), &wanted) in (unwritten..).zip(self.operands).zip(self.kinds()) {
            let kind = match operand {
                Operand::Memory(_) if self.is_jump_to_label() => OpKind::NearBranch64,
                Operand::Memory(address) => {
                    built.set_memory_base(address.base.as_ref().map_or(Register::None, register));
                    built.set_memory_index(address.index.as_ref().map_or(Register::None, register));
                    built.set_memory_index_scale(address.scale as u32);
                    OpKind::Memory
                }
                Operand::Immediate(_) => crate::print::immediate(wanted).map_or(OpKind::Immediate8, |found| found.0),
                _ => {
                    _ = built.try_set_op_register(at, register(operand));
                    OpKind::Register
                }
            };
            _ = built.try_set_op_kind(at, kind);
            // A shift by zero would leave the flags alone.
            _ = built.try_set_immediate_i64(at, 2);
        }
        built
    }
}

/// A sum of two parts, with no scale.
fn is_simple(address: &Address) -> bool {
    let has_displacement = address.displacement != Default::default();
    address.index.is_none() || address.scale == 1 && !(has_displacement && address.base.is_some())
}

fn register(operand: &Operand) -> Register {
    let (first, number) = match *operand {
        Operand::General { number: number @ 4.., bytes: 1 } => (Register::AL, number + 4),
        Operand::General { number, bytes: 1 } => (Register::AL, number),
        Operand::General { number, bytes: 2 } => (Register::AX, number),
        Operand::General { number, bytes: 4 } => (Register::EAX, number),
        Operand::General { number, .. } => (Register::RAX, number),
        Operand::HighByte(number) => (Register::AH, number),
        Operand::Vector { number, bytes: 32 } => (Register::YMM0, number),
        Operand::Vector { number, .. } => (Register::XMM0, number),
        _ => (Register::None, 0),
    };
    Register::try_from(first as usize + number).unwrap_or_default()
}
