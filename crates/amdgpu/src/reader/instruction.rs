//! One instruction, with its operands matched to its row of the table.

use super::{EXEC, Operand, Place, V0, VCC, number};
use crate::hardware::table::{ATOMIC, Form, HINT, Kind, ROWS, Row};
use crate::hardware::{Chip, Generation};
use rustc_hash::FxHashMap;

/// The modifiers that are written without a value.
const FLAGS: [&str; 9] = ["clamp", "offen", "idxen", "addr64", "glc", "slc", "dlc", "gds", "lds"];

pub struct Instruction<'a> {
    pub row: &'static Row,
    /// One for each of the row's, printed or not.
    pub results: Vec<Operand<'a>>,
    pub sources: Vec<Operand<'a>>,
    /// The other operands of a memory instruction, in printed order.
    pub address: Vec<Operand<'a>>,
    /// `offset:8`, `clamp` and `vmcnt(0)`, each as a name and a value.
    pub modifiers: Vec<(&'a str, &'a str)>,
    pub is_sdwa: bool,
    /// A `v_cmpx`, which puts its mask in `exec`.
    pub compares_into_exec: bool,
    /// The first half of a dual instruction. Both halves read before either writes.
    pub has_partner: bool,
}

/// Splits at commas and spaces outside brackets.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut is_quoted) = (0i64, false);
    let separates = move |letter| {
        is_quoted ^= letter == '"';
        depth += i64::from(matches!(letter, '(' | '[')) - i64::from(matches!(letter, ')' | ']'));
        depth == 0 && !is_quoted && matches!(letter, ',' | ' ' | '\t' | '&')
    };
    text.split(separates).filter(|word| !word.is_empty())
}

fn as_modifier(word: &str, form: Form) -> Option<(&str, &str)> {
    let counter = word.strip_suffix(')').and_then(|rest| rest.split_once('(')).filter(|_| form == Form::Sopp);
    let valued = word.split_once(':').filter(|(name, _)| !name.contains(['[', '"']));
    counter.or(valued).or(FLAGS.contains(&word).then_some((word, "")))
}

pub fn other_wave(chip: Chip) -> String {
    format!("this is code for a wave of {}, and the target's has {} lanes", 96 - chip.lanes, chip.lanes)
}

/// `name` is the mnemonic without what it says of the encoding.
fn unknown(written: &str, name: &str, chip: Chip) -> String {
    let has_it = |processor: &&str| {
        Generation::of_processor(processor)
            .is_some_and(|other| ROWS.iter().any(|row| row.spelling(other) == Some(name)))
    };
    let (own, others) = (chip.generation.processor(), Generation::processors().filter(has_it).collect::<Vec<_>>());
    match others.is_empty() {
        true => format!("`{written}` is not a known instruction of {own}"),
        false => {
            format!("this is code for another generation: `{written}` is of {}, and not of {own}", others.join(", "))
        }
    }
}

impl<'a> Instruction<'a> {
    /// With nothing but registers for operands.
    pub fn plain(row: &'static Row) -> Self {
        let registers = |kinds: &[Kind]| kinds.iter().map(|_| Place::Registers(V0, 1).into()).collect();
        Self { results: registers(row.results), sources: registers(row.sources), ..Self::bare(row) }
    }

    fn bare(row: &'static Row) -> Self {
        let (results, sources, address, modifiers) = Default::default();
        Self {
            row,
            results,
            sources,
            address,
            modifiers,
            is_sdwa: false,
            compares_into_exec: false,
            has_partner: false,
        }
    }

    pub(super) fn read(text: &'a str, chip: Chip, mnemonics: &FxHashMap<&str, &'static Row>) -> Result<Self, String> {
        let mut words = words(text);
        let written = words.next().unwrap_or_default();
        let bare = ["_e32", "_e64", "_sdwa"].iter().find_map(|suffix| written.strip_suffix(suffix)).unwrap_or(written);
        let name = bare.replacen("v_dual_", "v_", 1).replacen("v_cmpx_", "v_cmp_", 1);
        let row = *mnemonics.get(name.as_str()).ok_or_else(|| unknown(written, &name, chip))?;
        let (is_sdwa, compares_into_exec) = (written.ends_with("_sdwa"), bare.starts_with("v_cmpx_"));
        let mut read = Self { is_sdwa, compares_into_exec, ..Self::bare(row) };
        if row.has(HINT) {
            return Ok(read);
        }
        let mut operands = Vec::new();
        for word in words {
            match as_modifier(word, row.form) {
                Some(modifier) => read.modifiers.push(modifier),
                None => operands.push(Operand::read(word)),
            }
        }
        let mask = |first| Operand::from(Place::Registers(first, chip.lanes as usize / 32));
        if read.compares_into_exec && chip.generation >= Generation::Gfx10 {
            operands.insert(0, mask(EXEC));
        } else if bare == "v_dual_cndmask_b32" {
            operands.push(mask(VCC));
        } else if row.form == Form::Sopp && operands.is_empty() && !read.modifiers.is_empty() {
            operands.push(Place::Off.into());
        }
        read.bind(operands, mask(VCC)).ok_or("it has too many operands, or too few")?;
        let other = Chip { lanes: 96 - chip.lanes, ..chip };
        let saves_other = bare.ends_with(if chip.lanes == 32 { "saveexec_b64" } else { "saveexec_b32" });
        match read.has_right_sizes(chip) {
            true if !saves_other => read.check(written, chip.generation).map(|()| read),
            false if !read.has_right_sizes(other) => Err("its operands are of the wrong kinds or sizes".to_owned()),
            _ => Err(other_wave(chip)),
        }
    }

    /// Whether it shows the size of the wave.
    pub fn has_mask(&self) -> bool {
        self.row.results.iter().chain(self.row.sources).any(|kind| *kind == Kind::Mask)
    }

    fn bind(&mut self, operands: Vec<Operand<'a>>, vcc: Operand<'a>) -> Option<()> {
        let (row, mut printed) = (self.row, operands.into_iter());
        let take = |kind: Kind, printed: &mut dyn Iterator<Item = Operand<'a>>| match kind {
            Kind::Scc => Some(Place::Scc.into()),
            Kind::Vcc => Some(vcc),
            _ => printed.next(),
        };
        let is_silent = row.has(ATOMIC) && row.form != Form::Ds && self.modifier("glc").is_none();
        self.results =
            row.results.iter().filter(|_| !is_silent).map(|&kind| take(kind, &mut printed)).collect::<Option<_>>()?;
        if matches!(row.form, Form::Global | Form::Flat | Form::Scratch | Form::Ds) {
            self.address.push(printed.next()?);
        }
        let mut tied = self.results.iter().copied();
        for (index, &kind) in row.sources.iter().enumerate() {
            self.sources.push(if row.is_tied(index) { tied.next() } else { take(kind, &mut printed) }?);
        }
        self.address.extend(printed);
        let expected = match row.form {
            Form::Flat | Form::Ds => 1,
            Form::Global | Form::Scratch | Form::Smem => 2,
            Form::Buffer => 3,
            _ => 0,
        };
        (self.address.len() == expected).then_some(())
    }

    fn has_right_sizes(&self, chip: Chip) -> bool {
        let (row, form) = (self.row, self.row.form);
        let is_vector_data = form.is_vector_memory() || form == Form::Ds;
        let fits = |(&kind, operand): (&Kind, &Operand)| {
            let Place::Registers(first, count) = operand.place else { return !is_vector_data };
            let is_mask = matches!(kind, Kind::Mask | Kind::Vcc);
            let may_be_vector =
                is_vector_data || form == Form::Exp || form.is_vector_alu() && !is_mask && kind != Kind::S32;
            let wanted = if is_mask { chip.lanes } else { kind.bits() }.div_ceil(32) as usize;
            (count == wanted || count == 0 || kind == Kind::Vcc)
                && if first >= V0 { may_be_vector } else { !is_vector_data }
        };
        let is_writable = |(&kind, operand): (&Kind, &Operand)| match operand.place {
            Place::Registers(first, _) => {
                first >= V0 || !form.is_vector_alu() || matches!(kind, Kind::Mask | Kind::S32)
            }
            place => place == Place::Scc && kind == Kind::Scc,
        };
        let results = || row.results.iter().zip(&self.results);
        results().chain(row.sources.iter().zip(&self.sources)).all(fits) && results().all(is_writable)
    }

    pub fn modifier(&self, name: &str) -> Option<&'a str> {
        self.modifiers.iter().find(|modifier| modifier.0 == name).map(|modifier| modifier.1)
    }

    pub fn number(&self, name: &str) -> Option<i64> {
        number(self.modifier(name)?)
    }

    /// How many operations an `s_waitcnt` leaves outstanding on a counter, if it waits on that one.
    pub fn wait_limit(&self, counter: &str, generation: Generation) -> Option<u64> {
        let Some(Place::Integer(bits)) = self.sources.first().map(|source| source.place) else {
            return self.number(counter).map(|left| left as u64);
        };
        let field = |bits: i64| match (counter, generation) {
            ("vmcnt", Generation::Gfx11) => bits >> 10 & 63,
            ("vmcnt", Generation::Gfx9 | Generation::Gfx10) => bits & 15 | bits >> 10 & 48,
            ("vmcnt", _) => bits & 15,
            (_, Generation::Gfx11) => bits >> 4 & 63,
            (_, Generation::Gfx10) => bits >> 8 & 63,
            _ => bits >> 8 & 15,
        };
        (field(bits) != field(-1)).then_some(field(bits) as u64)
    }

    /// One bit of a list such as `op_sel:[0,1]`.
    pub fn bit(&self, name: &str, index: usize) -> Option<bool> {
        Some(self.modifier(name)?.trim_matches(['[', ']']).split(',').nth(index)?.trim() == "1")
    }
}
