//! Registers, immediates and addresses.

use whyasm_judge::cpu::Expression;

/// In the order of their numbers.
pub const GENERAL: [&str; 8] = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];

pub const SEGMENTS: [&str; 6] = ["fs", "gs", "cs", "ds", "es", "ss"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operand<'a> {
    General {
        number: usize,
        bytes: usize,
    },
    /// `ah` and its kin.
    HighByte(usize),
    Vector {
        number: usize,
        bytes: usize,
    },
    /// Counted from the top of the x87 stack.
    Stacked(usize),
    Immediate(Expression<'a>),
    Memory(Box<Address<'a>>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Address<'a> {
    pub displacement: Expression<'a>,
    /// Absent for `rip`, as the displacement then stands for the whole address.
    pub base: Option<Operand<'a>>,
    pub index: Option<Operand<'a>>,
    pub scale: u64,
    /// It is in `fs` or `gs`.
    pub is_per_thread: bool,
    /// It counts from `rip`.
    pub is_relative: bool,
}

pub fn register(name: &str) -> Option<Operand<'static>> {
    let name = &*Some(name).filter(|name| name.len() <= 7)?.to_ascii_lowercase();
    let numbered = |prefix, limit| name.strip_prefix(prefix)?.parse().ok().filter(|&number: &usize| number < limit);
    let vector = |(prefix, bytes)| Some(Operand::Vector { number: numbered(prefix, 16)?, bytes });
    let old = |(number, word): (usize, &&str)| {
        let byte = if number < 4 { &word[..1] } else { word };
        let bytes = match (name.strip_suffix(word), name.strip_prefix(byte)) {
            (Some("r"), _) => 8,
            (Some("e"), _) => 4,
            (Some(""), _) => 2,
            (_, Some("l")) => 1,
            (_, Some("h")) if number < 4 => return Some(Operand::HighByte(number)),
            _ => return None,
        };
        Some(Operand::General { number, bytes })
    };
    let new = |(suffix, bytes)| {
        let number = name.strip_prefix('r')?.strip_suffix(suffix)?.parse().ok().filter(|it| (8..16).contains(it))?;
        Some(Operand::General { number, bytes })
    };
    let stacked = || {
        name.strip_prefix("st(")?
            .strip_suffix(')')?
            .trim()
            .parse()
            .ok()
            .filter(|&depth| depth < 8)
            .map(Operand::Stacked)
    };
    (GENERAL.iter().enumerate().find_map(old))
        .or_else(|| [("", 8), ("d", 4), ("w", 2), ("b", 1)].into_iter().find_map(new))
        .or_else(|| [("xmm", 16), ("ymm", 32)].into_iter().find_map(vector))
        .or_else(|| if name == "st" { Some(Operand::Stacked(0)) } else { stacked() })
}

impl<'a> Address<'a> {
    pub fn in_segment(segment: &str) -> Option<Self> {
        let number = SEGMENTS.iter().position(|known| known.eq_ignore_ascii_case(segment))?;
        Some(Self { is_per_thread: number < 2, scale: 1, ..Self::default() })
    }

    pub fn registers(&self) -> impl Iterator<Item = &Operand<'a>> {
        self.base.iter().chain(&self.index)
    }

    /// It is a name or a number alone, as the target of a jump is.
    pub fn is_bare(&self) -> bool {
        !self.is_relative && !self.is_per_thread && self.registers().next().is_none()
    }
}

impl Operand<'_> {
    /// Absent unless it is a register that has a size.
    pub fn bytes(&self) -> Option<usize> {
        match *self {
            Self::General { bytes, .. } | Self::Vector { bytes, .. } => Some(bytes),
            Self::HighByte(_) => Some(1),
            _ => None,
        }
    }

    pub fn address(&self) -> Option<&Address<'_>> {
        if let Self::Memory(address) = self { Some(address) } else { None }
    }

    pub fn is_general(&self) -> bool {
        matches!(self, Self::General { .. } | Self::HighByte(_))
    }

    pub fn is_vector(&self) -> bool {
        matches!(self, Self::Vector { .. })
    }

    pub fn is_memory(&self) -> bool {
        matches!(self, Self::Memory(_))
    }

    pub fn is_immediate(&self) -> bool {
        matches!(self, Self::Immediate(_))
    }
}
