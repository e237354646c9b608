//! Reads `instructions.table`, the one place that describes each instruction.

use crate::Generation;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::borrow::Cow;
use std::sync::LazyLock;

pub const COMMUTES: u32 = 1;
pub const BARE: u32 = 1 << 1;
pub const NONZERO: u32 = 1 << 2;
pub const EXEC: u32 = 1 << 3;
pub const BRANCH: u32 = 1 << 4;
pub const HINT: u32 = 1 << 5;
pub const TRANSCENDENTAL: u32 = 1 << 6;
pub const LOAD: u32 = 1 << 7;
pub const STORE: u32 = 1 << 8;
pub const SIGNED: u32 = 1 << 9;
pub const LOW: u32 = 1 << 10;
pub const HIGH: u32 = 1 << 11;
pub const TWO: u32 = 1 << 12;
pub const STRIDED: u32 = 1 << 13;
pub const LANES: u32 = 1 << 14;
pub const ATOMIC: u32 = 1 << 15;
/// In the order of their bits.
const TRAITS: &[&str] = &[
    "commutes",
    "bare",
    "nonzero",
    "exec",
    "branch",
    "hint",
    "transcendental",
    "load",
    "store",
    "signed",
    "low",
    "high",
    "two",
    "strided",
    "lanes",
    "atomic",
];

/// The number of each `Generation`.
const GENERATIONS: [u8; 5] = [6, 8, 9, 10, 11];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Sop1,
    Sop2,
    Sopc,
    Sopk,
    Sopp,
    Smem,
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    Vop3p,
    Global,
    Flat,
    Scratch,
    Buffer,
    Ds,
    Exp,
}

/// Each with the first generation that has it.
const FORMS: [(&str, Form, u8); 17] = [
    ("sop1", Form::Sop1, 6),
    ("sop2", Form::Sop2, 6),
    ("sopc", Form::Sopc, 6),
    ("sopk", Form::Sopk, 6),
    ("sopp", Form::Sopp, 6),
    ("smem", Form::Smem, 6),
    ("vop1", Form::Vop1, 6),
    ("vop2", Form::Vop2, 6),
    ("vopc", Form::Vopc, 6),
    ("vop3", Form::Vop3, 6),
    ("vop3p", Form::Vop3p, 9),
    ("global", Form::Global, 9),
    ("flat", Form::Flat, 8),
    ("scratch", Form::Scratch, 9),
    ("buffer", Form::Buffer, 6),
    ("ds", Form::Ds, 6),
    ("exp", Form::Exp, 6),
];

impl Form {
    pub fn is_scalar_alu(self) -> bool {
        matches!(self, Form::Sop1 | Form::Sop2 | Form::Sopc | Form::Sopk | Form::Sopp)
    }

    pub fn is_vector_alu(self) -> bool {
        matches!(self, Form::Vop1 | Form::Vop2 | Form::Vopc | Form::Vop3 | Form::Vop3p)
    }

    /// Whether it goes through the vector memory unit, as LDS instructions do not.
    pub fn is_vector_memory(self) -> bool {
        matches!(self, Form::Global | Form::Flat | Form::Scratch | Form::Buffer)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    I16,
    I32,
    I64,
    F16,
    F32,
    F64,
    V2I16,
    V2F16,
    B96,
    B128,
    B256,
    B512,
    Mask,
    S32,
    Scc,
    Vcc,
    K,
    Label,
}

const KINDS: [(&str, Kind, u32); 18] = [
    ("i16", Kind::I16, 16),
    ("i32", Kind::I32, 32),
    ("i64", Kind::I64, 64),
    ("f16", Kind::F16, 16),
    ("f32", Kind::F32, 32),
    ("f64", Kind::F64, 64),
    ("v2i16", Kind::V2I16, 32),
    ("v2f16", Kind::V2F16, 32),
    ("b96", Kind::B96, 96),
    ("b128", Kind::B128, 128),
    ("b256", Kind::B256, 256),
    ("b512", Kind::B512, 512),
    ("mask", Kind::Mask, 64),
    ("s32", Kind::S32, 32),
    ("scc", Kind::Scc, 1),
    ("vcc", Kind::Vcc, 64),
    ("k", Kind::K, 32),
    ("label", Kind::Label, 16),
];

impl Kind {
    /// A mask counts as 64, though a wave of 32 lanes uses half of that.
    pub fn bits(self) -> u32 {
        KINDS[self as usize].2
    }

    pub fn is_float(self) -> bool {
        matches!(self, Kind::F16 | Kind::F32 | Kind::F64 | Kind::V2F16)
    }

    pub fn is_printed(self) -> bool {
        !matches!(self, Kind::Scc | Kind::Vcc)
    }

    /// The type with which a mnemonic ends.
    fn ending(name: &str) -> Option<Kind> {
        Some(match name.as_bytes().last_chunk()? {
            b"f16" => Kind::F16,
            b"f32" => Kind::F32,
            b"f64" => Kind::F64,
            [_, b'1', b'6'] => Kind::I16,
            [_, b'3', b'2'] => Kind::I32,
            [_, b'6', b'4'] => Kind::I64,
            _ => return None,
        })
    }
}

pub type Kinds = SmallVec<[Kind; 8]>;

#[derive(Debug)]
pub struct Row {
    pub name: &'static str,
    pub form: Form,
    pub results: Kinds,
    pub sources: Kinds,
    /// The first of the sources that are results too. They are not printed.
    pub tied: Option<usize>,
    /// The row that does the same with the first two sources exchanged. Mind that a generation may lack it.
    pub swapped: Option<u16>,
    /// How many a memory instruction moves for each lane.
    pub bytes: u32,
    pub description: &'static str,
    traits: u32,
    spellings: [Option<&'static str>; GENERATIONS.len()],
    short: (u8, u8),
    tied_sources: u8,
}

impl Row {
    /// Whether it has any of these.
    pub fn has(&self, traits: u32) -> bool {
        self.traits & traits != 0
    }

    /// The mnemonic, without a suffix; absent if the generation lacks the instruction.
    pub fn spelling(&self, generation: Generation) -> Option<&'static str> {
        self.spellings[generation as usize]
    }

    /// Whether it has a 32-bit vector encoding. Unless it is `BARE`, it is then printed with `_e32` or `_e64`.
    pub fn is_short(&self, generation: Generation) -> bool {
        matches!(self.form, Form::Vop1 | Form::Vop2 | Form::Vopc)
            && (self.short.0..=self.short.1).contains(&GENERATIONS[generation as usize])
    }

    pub fn is_tied(&self, source: usize) -> bool {
        source < 8 && self.tied_sources >> source & 1 != 0
    }
}

/// The lines of the table, with one for each form where a line has several.
static LINES: LazyLock<Vec<Cow<'static, str>>> = LazyLock::new(|| {
    let mut lines = Vec::with_capacity(512);
    for line in include_str!("../instructions.table").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        let shared = line.starts_with('*').then(|| line.split_once('|')).flatten();
        match shared.and_then(|(names, rest)| Some((names, rest.split_once('|')?))) {
            Some((names, (forms, rest))) => {
                let for_form = |form| Cow::Owned([&names.replace('*', form), form, rest].join("|"));
                lines.extend(forms.split_ascii_whitespace().map(for_form));
            }
            None => lines.push(Cow::Borrowed(line)),
        }
    }
    lines
});

struct Table {
    rows: Vec<Row>,
    numbers: FxHashMap<&'static str, u16>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let (mut rows, mut swaps) = (Vec::with_capacity(1024), Vec::new());
    for line in LINES.iter() {
        let first = rows.len();
        if let Some(Some(other)) = read_family(line, &mut rows) {
            swaps.push((first..rows.len(), other));
        }
    }
    let numbers: FxHashMap<_, _> = rows.iter().map(|row| row.name).zip(0..).collect();
    for (family, other) in swaps {
        for (row, place) in rows[family].iter_mut().zip(0..) {
            row.swapped = numbers.get(other).map(|first| first + place);
        }
    }
    Table { rows, numbers }
});

fn read_range(text: &str) -> Option<(u8, u8)> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Some((first.parse().ok()?, last.parse().ok()?))
}

fn read_kinds(text: &str, name: &str) -> Option<Kinds> {
    let read = |word: &str| match word.strip_suffix('~').unwrap_or(word) {
        "T" => Kind::ending(name),
        word => KINDS.iter().find(|known| known.0 == word).map(|known| known.1),
    };
    text.split_ascii_whitespace().map(read).collect()
}

/// Adds the rows of a line, and gives the name in its `swapped` trait.
fn read_family(line: &'static str, rows: &mut Vec<Row>) -> Option<Option<&'static str>> {
    let mut columns = line.splitn(6, '|').map(str::trim_ascii);
    let mut column = || columns.next();
    let (names, form, shape, generations, words) = (column()?, column()?, column()?, column()?, column()?);
    let description = column()?;
    let &(_, form, form_since) = FORMS.iter().find(|known| known.0 == form)?;
    let (results, sources) = shape.split_once('=')?;
    let (first, last) = read_range(generations)?;
    let (mut traits, mut swapped, mut short, mut except, mut bytes) = (0, None, (first, last), 0, 0);
    for word in words.split_ascii_whitespace() {
        match word.split_once(':') {
            Some(("swapped", name)) => swapped = Some(name),
            Some(("short", range)) => short = read_range(range)?,
            Some(("except", number)) => except = number.parse().ok()?,
            Some(("bytes", number)) => bytes = number.parse().ok()?,
            _ => traits |= 1 << TRAITS.iter().position(|&known| known == word)?,
        }
    }
    let ties = sources.split_ascii_whitespace().enumerate().filter(|(_, word)| word.ends_with('~'));
    let tied_sources = ties.fold(0u8, |set, (place, _)| set | 1 << place);
    for entry in names.split_ascii_whitespace() {
        let (mut name, mut spellings, mut since) = ("", [None; GENERATIONS.len()], first.max(form_since));
        for part in entry.split('/') {
            let (from, spelling) = match part.split_once(':') {
                Some((from, spelling)) => (from.parse().ok()?, spelling),
                None => (0, part),
            };
            if name.is_empty() {
                (name, since) = (spelling, since.max(from));
            }
            for (slot, number) in spellings.iter_mut().zip(GENERATIONS) {
                if (since.max(from)..=last).contains(&number) && number != except {
                    *slot = Some(spelling);
                }
            }
        }
        let typed = if Kind::ending(name).is_some() { name } else { entry };
        rows.push(Row {
            name,
            form,
            results: read_kinds(results, typed)?,
            sources: read_kinds(sources, typed)?,
            tied: (tied_sources != 0).then(|| tied_sources.trailing_zeros() as usize),
            swapped: None,
            bytes,
            description,
            traits,
            spellings,
            short,
            tied_sources,
        });
    }
    Some(swapped)
}

pub fn rows() -> &'static [Row] {
    &TABLE.rows
}

/// The number of the row with this name, which is not always a generation's spelling.
pub fn find(name: &str) -> Option<u16> {
    TABLE.numbers.get(name).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_is_read() {
        let unread: Vec<_> = LINES.iter().filter(|line| read_family(line, &mut Vec::new()).is_none()).collect();
        assert!(unread.is_empty(), "{unread:?}");
    }

    #[test]
    fn names_are_distinct() {
        assert_eq!(TABLE.numbers.len(), rows().len());
    }

    #[test]
    fn swapping_twice_comes_back() {
        for (row, number) in rows().iter().zip(0..) {
            if let Some(other) = row.swapped.map(|other| &rows()[usize::from(other)]) {
                assert_eq!((other.swapped, &other.sources), (Some(number), &row.sources), "{}", row.name);
            }
        }
    }

    #[test]
    fn spellings_follow_the_generation() {
        let add = &rows()[usize::from(find("v_addc_co_u32").unwrap())];
        assert_eq!(add.spelling(Generation::Gfx8), Some("v_addc_u32"));
        assert_eq!(add.spelling(Generation::Gfx11), Some("v_add_co_ci_u32"));
        assert_eq!(rows()[usize::from(find("global_load_dword").unwrap())].spelling(Generation::Gfx8), None);
    }
}
