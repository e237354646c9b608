//! The limits that an instruction's encoding sets on its operands.

use super::{Instruction, NULL, NUMBERED_SCALARS, Operand, Place, V0, VCC, number};
use crate::hardware::Generation::{self, Gfx6, Gfx8, Gfx9, Gfx10, Gfx11};
use crate::hardware::ops::is_inline;
use crate::hardware::table::{Form, Kind, isa};
use std::ops::RangeInclusive;
use whyasm_judge::cpu::is_name;

const INLINE_FLOATS: [f64; 5] = [0.0, 0.5, 1.0, 2.0, 4.0];

/// The modifiers that only some generations have.
const DATED: [(&str, RangeInclusive<Generation>); 4] =
    [("dlc", Gfx10..=Gfx11), ("addr64", Gfx6..=Gfx6), ("op_sel", Gfx9..=Gfx11), ("dst_sel", Gfx8..=Gfx10)];

type Checked = Result<(), String>;

fn require(holds: bool, rule: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(rule()) }
}

fn is_vector(operand: &Operand) -> bool {
    operand.registers().start >= V0
}

/// Whether it takes a word of its own after the instruction.
fn is_literal(kind: Kind, operand: &Operand, form: Form) -> bool {
    match operand.place {
        _ if matches!(kind, Kind::K | Kind::Label) => form.is_vector_alu(),
        Place::Integer(value) => {
            let narrow = if (0..=0xffff).contains(&value) && (kind.bits() == 16 || form == Form::Vop3p) {
                i64::from(value as i16)
            } else {
                value
            };
            !is_inline(narrow, kind)
                && (kind.bits() == 64
                    || !is_inline(i64::from(value as i32), Kind::I32) && !is_inline(i64::from(value as i32), kind))
        }
        // The last is 1 / 2π.
        Place::Float(value) => !INLINE_FLOATS.contains(&value.abs()) && (value - 0.159_154_94).abs() > 1e-4,
        Place::Name(name) => !name.starts_with("src_"),
        _ => false,
    }
}

fn reach(form: Form, name: &str, generation: Generation) -> Option<RangeInclusive<i64>> {
    Some(match (name, form, generation) {
        ("offset0" | "offset1", ..) | ("offset", Form::Smem, Gfx6) => 0..=0xff,
        ("offset", Form::Ds, _) => 0..=0xffff,
        ("offset", Form::Smem, Gfx8) => 0..=0xf_ffff,
        ("offset", Form::Smem, _) => -0x10_0000..=0xf_ffff,
        ("offset", Form::Flat, Gfx8) => 0..=0,
        ("offset", Form::Flat, Gfx10) => 0..=2047,
        ("offset", Form::Flat | Form::Buffer, _) => 0..=4095,
        ("offset", Form::Global | Form::Scratch, Gfx10) => -2048..=2047,
        ("offset", Form::Global | Form::Scratch, _) => -4096..=4095,
        ("vmcnt", _, Gfx6 | Gfx8) | ("lgkmcnt", _, Gfx6 | Gfx8 | Gfx9) => 0..=15,
        ("vmcnt" | "lgkmcnt", ..) => 0..=63,
        ("expcnt", ..) => 0..=7,
        _ => return None,
    })
}

impl<'a> Instruction<'a> {
    /// Those that the encoding has a field for, or reads unasked.
    fn inputs(&self) -> impl Iterator<Item = (Kind, &Operand<'a>)> {
        let all = self.row.sources.iter().copied().zip(&self.sources).enumerate();
        all.filter(|&(index, _)| !self.row.is_tied(index)).map(|(_, input)| input)
    }

    fn check_registers(&self, generation: Generation) -> Checked {
        self.results.iter().chain(&self.sources).chain(&self.address).try_for_each(|operand| {
            let (registers, is_null) = (operand.registers(), operand.place == Place::Registers(NULL, 0));
            let align = if registers.start < NUMBERED_SCALARS { registers.len().next_power_of_two().min(4) } else { 1 };
            require(registers.start % align == 0, || {
                format!("{} scalar registers must start at a multiple of {align}", registers.len())
            })?;
            require(generation >= Gfx10 || !is_null, || "`null` came with gfx10".to_owned())?;
            require(generation >= Gfx11 || !operand.is_high_half, || "halves of registers came with gfx11".to_owned())
        })
    }

    fn check_numbers(&self, generation: Generation) -> Checked {
        let form = self.row.form;
        let within = |name: &str, value: i64| {
            let Some(reach) = reach(form, name, generation) else { return Ok(()) };
            require(reach.contains(&value), || {
                format!("`{name}` holds {} to {}, and not {value}", reach.start(), reach.end())
            })
        };
        for &(name, value) in &self.modifiers {
            number(value).map_or(Ok(()), |value| within(name, value))?;
            let is_dated = DATED.iter().any(|dated| dated.0 == name && !dated.1.contains(&generation));
            require(!is_dated, || format!("{} has no `{name}`", generation.processor()))?;
        }
        if let (Form::Smem, Some(&Operand { place: Place::Integer(offset), .. })) = (form, self.address.get(1)) {
            within("offset", offset)?;
        }
        self.inputs().try_for_each(|(kind, operand)| {
            let is_possible = match operand.place {
                Place::Registers(..) | Place::Scc => true,
                _ if kind == Kind::Mask => false,
                Place::Name(name) => {
                    matches!(kind, Kind::K | Kind::Label) || name.contains(['@', '(']) || name.chars().all(is_name)
                }
                Place::Float(_) => kind != Kind::I64 || !is_literal(kind, operand, form),
                Place::Integer(_) | Place::Off => true,
            };
            require(is_possible, || "an operand is of the wrong kind".to_owned())?;
            let Place::Integer(value) = operand.place else { return Ok(()) };
            let is_short =
                matches!(form, Form::Sopk | Form::Sopp) && kind == Kind::K && self.row.op != isa::S_SETREG_IMM32_B32;
            let bits = if is_short || matches!(kind, Kind::I16 | Kind::F16) { 16 } else { 32 };
            let value =
                if kind.bits() == 16 { u32::try_from(value).map_or(value, |bits| (bits as i32).into()) } else { value };
            let fits = (-1 << (bits - 1)..1 << bits).contains(&value) || kind.bits() == 64 && is_inline(value, kind);
            require(fits, || format!("{value:#x} does not fit {bits} bits"))
        })
    }

    fn check_address(&self) -> Checked {
        let size = |operand: &Operand| (is_vector(operand), operand.registers().len());
        let sizes: Vec<_> = self.address.iter().map(size).collect();
        let fits = match (self.row.form, &sizes[..]) {
            (Form::Ds, [vector]) => *vector == (true, 1),
            (Form::Flat, [vector]) => *vector == (true, 2),
            (Form::Global, both) => matches!(both, [(true, 2), (false, 0)] | [(true, 1), (false, 2)]),
            (Form::Scratch, both) => matches!(both, [(true, 1) | (false, 0), (false, 0 | 1)]),
            (Form::Smem, both) => matches!(both, [(false, 2 | 4), (false, 0 | 1)]),
            (Form::Buffer, all) => {
                matches!(all, [(true, 1 | 2) | (false, 0), (false, 4), (false, 0 | 1)])
                    && !is_literal(Kind::I32, &self.address[2], Form::Buffer)
            }
            _ => true,
        };
        require(fits, || "its address is in registers of the wrong kind or number".to_owned())
    }

    /// Whether the 32-bit encoding can hold it.
    fn fits_short(&self, generation: Generation) -> bool {
        let is_vcc = |(kind, operand): (Kind, &Operand)| {
            kind != Kind::Mask || operand.registers().start == VCC || self.compares_into_exec
        };
        let mut values = self.inputs().filter(|input| !matches!(input.0, Kind::Mask | Kind::K | Kind::Vcc | Kind::S32));
        let is_modified = |operand: &Operand| operand.negates || operand.is_absolute;
        self.row.is_short(generation)
            && self.row.results.iter().copied().zip(&self.results).chain(self.inputs()).all(is_vcc)
            && values.by_ref().skip(1).all(|input| is_vector(input.1))
            && !self.sources.iter().any(is_modified)
            && self.modifiers.is_empty()
    }

    fn check_constants(&self, written: &str, generation: Generation) -> Checked {
        let (row, mut literals, mut scalars) = (self.row, Vec::new(), Vec::new());
        for (kind, operand) in self.inputs() {
            let is_scalar =
                !operand.registers().is_empty() && !is_vector(operand) || matches!(operand.place, Place::Name(_));
            let list = if is_literal(kind, operand, row.form) {
                &mut literals
            } else if is_scalar {
                &mut scalars
            } else {
                continue;
            };
            list.extend((!list.contains(&operand.place)).then_some(operand.place));
        }
        require(literals.len() <= 1, || "an instruction has room for only one literal".to_owned())?;
        if !row.form.is_vector_alu()
            || [isa::V_READLANE_B32, isa::V_WRITELANE_B32, isa::V_READFIRSTLANE_B32].contains(&row.op)
        {
            return Ok(());
        }
        let is_short = !written.ends_with("_e64") && !self.is_sdwa && self.fits_short(generation);
        let must_be_short =
            written.ends_with("_e32") || written.starts_with("v_dual_") || row.sources.contains(&Kind::K);
        require(is_short || !must_be_short, || {
            "the short encoding takes no modifier, only vcc as a mask, and a scalar only as its first source".to_owned()
        })?;
        require(literals.is_empty() || is_short || generation >= Gfx10 && !self.is_sdwa, || {
            format!("on {}, only the short encoding takes a literal", generation.processor())
        })?;
        let is_long_shift = row.name.contains("rev_") && row.name.ends_with("64");
        let most = if generation >= Gfx10 && !is_long_shift { 2 } else { 1 };
        let count = literals.len() + scalars.len();
        require(count <= most, || format!("it reads {count} scalar values, and its constant bus carries {most}"))
    }

    /// `written` is its mnemonic.
    pub(super) fn check(&self, written: &str, generation: Generation) -> Checked {
        let is_dated = written.starts_with("v_dual_") && generation != Gfx11
            || self.is_sdwa && !(Gfx8..=Gfx10).contains(&generation);
        require(!is_dated, || {
            format!("this is code for another generation: {} has no `{written}`", generation.processor())
        })?;
        self.check_registers(generation)?;
        self.check_numbers(generation)?;
        self.check_address()?;
        self.check_constants(written, generation)
    }

    /// The halves of a dual instruction share the ports of the register file.
    pub(super) fn check_partner(&self, other: &Self) -> Checked {
        let first = |operands: &[Operand], index: usize| {
            operands.get(index).filter(|it| is_vector(it)).map(|it| it.registers().start)
        };
        let shares =
            |a: Option<usize>, b: Option<usize>, banks: usize| a.zip(b).is_some_and(|(a, b)| a % banks == b % banks);
        require(!shares(first(&self.results, 0), first(&other.results, 0), 2), || {
            "one half must write an even register, and one an odd".to_owned()
        })?;
        let clash = (0..2).any(|index| shares(first(&self.sources, index), first(&other.sources, index), 4));
        require(!clash, || "the halves' sources must lie in different banks".to_owned())
    }
}
