//! The x87 stack, as far as 32-bit code returns floats on it and converts long integers with it.

use super::flags::Flags;
use super::reader::Operand;
use super::step::{Handled, Step, signed};
use rustc_apfloat::ieee::{Double, Single, X87DoubleExtended as Extended};
use rustc_apfloat::{Float, FloatConvert, Round, Status};
use whyasm_judge::cpu::{little_endian, wrong};
use whyasm_judge::{Failure, Reading};

const DEPTH: usize = 8;
const USUAL_CONTROL: u64 = 0x37f;

#[derive(Clone, Copy)]
struct Entry {
    value: Extended,
    /// The size and bits that it was loaded from, if it is unchanged since.
    loaded: Option<(usize, u128)>,
}

pub struct Stack {
    /// The top comes last.
    entries: Vec<Entry>,
    control: u64,
    lacked_result: bool,
}

impl Default for Stack {
    fn default() -> Self {
        Self { entries: Vec::new(), control: USUAL_CONTROL, lacked_result: false }
    }
}

fn widened(bytes: usize, bits: u128) -> Extended {
    match bytes {
        4 => Single::from_bits(bits).convert(&mut false).value,
        8 => Double::from_bits(bits).convert(&mut false).value,
        _ => Extended::from_bits(bits),
    }
}

impl Stack {
    fn rounding(&self) -> Round {
        [Round::NearestTiesToEven, Round::TowardNegative, Round::TowardPositive, Round::TowardZero]
            [self.control as usize >> 10 & 3]
    }

    fn narrowed(&self, value: Extended, bytes: usize) -> u128 {
        match bytes {
            4 => FloatConvert::<Single>::convert_r(value, self.rounding(), &mut false).value.to_bits(),
            8 => FloatConvert::<Double>::convert_r(value, self.rounding(), &mut false).value.to_bits(),
            _ => value.to_bits(),
        }
    }

    fn push(&mut self, value: Extended) {
        self.entries.push(Entry { value, loaded: None });
    }

    pub fn load(&mut self, bytes: usize, bits: u128) {
        self.entries.push(Entry { value: widened(bytes, bits), loaded: Some((bytes, bits)) });
    }

    /// Loading makes a signalling NaN quiet. The convention leaves no other way to return one, so that is excused.
    pub fn take_result(&mut self, bytes: usize) -> u128 {
        let top = self.entries.pop();
        self.lacked_result |= top.is_none();
        top.map_or(0, |top| {
            top.loaded.filter(|loaded| loaded.0 == bytes).map_or(self.narrowed(top.value, bytes), |it| it.1)
        })
    }

    fn at(&mut self, depth: usize) -> Result<&mut Entry, Failure> {
        self.entries.iter_mut().rev().nth(depth).map_or_else(|| wrong(format!("st({depth}) is empty")), Ok)
    }

    pub fn disorder(&self) -> Option<&'static str> {
        let faults = [
            (self.lacked_result, "its result is not on the x87 stack"),
            (!self.entries.is_empty(), "it leaves a value on the x87 stack"),
            (self.control != USUAL_CONTROL, "it does not restore the x87 control word"),
        ];
        faults.into_iter().find(|fault| fault.0).map(|fault| fault.1)
    }

    pub fn reading(&self) -> Reading {
        let lanes = self.entries.iter().rev().map(|entry| self.narrowed(entry.value, 8) as u64).collect();
        Reading { name: "st, as doubles".to_owned(), bits: 64, lanes }
    }
}

impl Step<'_, '_, '_> {
    pub fn x87(&mut self) -> Handled {
        let mnemonic = self.instruction.mnemonic.as_str();
        let (floats, integers) = ([("s", 4), ("l", 8), ("t", 10)], [("ll", 8), ("l", 4), ("s", 2)]);
        let sized = |(suffix, bytes)| Some((mnemonic.strip_suffix(suffix).filter(|&name| name != "fimu")?, bytes));
        let found = if mnemonic.starts_with("fi") { integers } else { floats }.into_iter().find_map(sized);
        let is_known = match found.filter(|_| self.instruction.operands.iter().any(Operand::is_memory)) {
            Some((name, bytes)) => self.x87_with_memory(name, bytes)?,
            None => self.x87_on_stack(mnemonic)?,
        };
        if self.state.x87.entries.len() > DEPTH { wrong("the x87 stack overflows") } else { Ok(is_known) }
    }

    fn x87_with_memory(&mut self, name: &str, bytes: usize) -> Handled {
        let address = self.address(self.operand(0)?)?;
        if matches!(name, "fst" | "fstp" | "fist" | "fistp" | "fisttp") {
            let (value, stack) = (self.state.x87.at(0)?.value, &mut self.state.x87);
            let whole = value.to_i128_r(
                8 * bytes,
                if name == "fisttp" { Round::TowardZero } else { stack.rounding() },
                &mut true,
            );
            let bits = match name.starts_with("fi") {
                true if whole.status.contains(Status::INVALID_OP) => 1 << (8 * bytes - 1),
                true => whole.value as u128,
                false => stack.narrowed(value, bytes),
            };
            stack.entries.pop_if(|_| name.ends_with('p'));
            return self.space.write(address, &bits.to_le_bytes()[..bytes]).map(|()| true);
        }
        let mut buffer = [0; 10];
        self.space.read(address, &mut buffer[..bytes])?;
        let (bits, stack) = (little_endian(&buffer), &mut self.state.x87);
        let (operation, value) = match name.strip_prefix("fi") {
            Some(operation) => (operation, Extended::from_i128(signed(bits as u64, bytes).into()).value),
            None => (name.get(1..).unwrap_or(""), widened(bytes, bits)),
        };
        match name {
            "fld" => stack.load(bytes, bits),
            "fild" => stack.push(value),
            _ => return self.x87_arithmetic(operation, 0, value),
        }
        Ok(true)
    }

    fn x87_on_stack(&mut self, name: &str) -> Handled {
        let depths = self
            .instruction
            .operands
            .iter()
            .filter_map(|it| if let Operand::Stacked(depth) = it { Some(*depth) } else { None });
        let (first, other, stack) = (depths.clone().next(), depths.max().unwrap_or(1), &mut self.state.x87);
        match name {
            "fnstcw" => self.give(2, self.state.x87.control)?,
            "fldcw" => self.state.x87.control = self.get(0, 2)?,
            "fldz" | "fld1" => stack.push(Extended::from_u128((name == "fld1").into()).value),
            "fld" => stack.at(other).copied().map(|entry| stack.entries.push(entry))?,
            "fst" | "fstp" => *stack.at(other)? = *stack.at(0)?,
            "fxch" => (*stack.at(0)?, *stack.at(other)?) = (*stack.at(other)?, *stack.at(0)?),
            "fchs" | "fabs" => {
                let top = stack.at(0)?;
                *top = Entry { value: if name == "fabs" { top.value.abs() } else { -top.value }, loaded: None };
            }
            "fucomi" | "fucompi" | "fcomi" | "fcompi" => {
                self.state.flags = Flags::of_order({ stack.at(0)?.value }.partial_cmp(&stack.at(other)?.value));
            }
            _ if let Some(holds) = name.strip_prefix("fcmov").and_then(|it| self.state.flags.holds(it)) => {
                *stack.at(0)? = *stack.at(if holds { other } else { 0 })?;
            }
            _ => {
                let target = if name.ends_with('p') {
                    other
                } else if self.instruction.operands.len() == 2 {
                    first.unwrap_or(0)
                } else {
                    0
                };
                let value = stack.at(if target == 0 { other } else { 0 })?.value;
                if !self.x87_arithmetic(name[1..].trim_end_matches('p'), target, value)? {
                    return Ok(false);
                }
            }
        }
        self.state.x87.entries.pop_if(|_| name.ends_with('p') || name.ends_with("pi"));
        Ok(true)
    }

    /// In AT&T's spelling the top of the stack is the first operand wherever the result goes, unless `r` swaps them.
    fn x87_arithmetic(&mut self, operation: &str, target: usize, other: Extended) -> Handled {
        let (rounding, entry) = (self.state.x87.rounding(), self.state.x87.at(target)?);
        let (a, b) =
            if operation.ends_with('r') == (target == 0) { (other, entry.value) } else { (entry.value, other) };
        let result = match operation.trim_end_matches('r') {
            "add" => a.add_r(b, rounding),
            "sub" => a.sub_r(b, rounding),
            "mul" => a.mul_r(b, rounding),
            "div" => a.div_r(b, rounding),
            _ => return Ok(false),
        };
        let is_invented = result.value.is_nan() && !a.is_nan() && !b.is_nan();
        *entry = Entry { value: if is_invented { -Extended::NAN } else { result.value }, loaded: None };
        Ok(true)
    }
}
