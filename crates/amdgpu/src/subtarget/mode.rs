//! How a wave treats floats. A kernel or a shader asks for its mode, and any other function expects it of its caller.

use super::abi::Entry;
use whyasm_ir::{Diagnostic, Function};

const KEEPS_INPUTS: u32 = 1;
const KEEPS_RESULTS: u32 = 2;

#[derive(Clone, Copy, Debug)]
pub struct Denormals {
    /// The field of the mode register.
    pub field: u32,
    /// The field is only known when the code runs, or it flushes some.
    pub may_flush: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Mode {
    pub singles: Denormals,
    /// Halves and doubles.
    pub others: Denormals,
    /// A minimum or a maximum does not pass over a signalling NaN.
    pub is_ieee: bool,
    pub clamps_nan: bool,
}

impl Denormals {
    /// From a value of `denormal-fp-math`: what becomes of results, and then of inputs if that differs.
    fn read(text: &str, entry: Entry) -> Result<Self, Diagnostic> {
        let (results, inputs) = text.split_once(',').unwrap_or((text, text));
        // A result need not be flushed, but an input must be, and the hardware keeps its sign.
        if inputs == "positive-zero" && entry.is_launched() {
            return Err(Diagnostic::unsupported("a `denormal-fp-math` that reads denormals as `positive-zero`"));
        }
        let bit = |way, bit| if way == "preserve-sign" { 0 } else { bit };
        let field = bit(inputs, KEEPS_INPUTS) | bit(results, KEEPS_RESULTS);
        let is_kept = |way: &str| matches!(way, "ieee" | "");
        let may_flush = if entry.is_launched() {
            field != KEEPS_INPUTS | KEEPS_RESULTS
        } else {
            !is_kept(results) || !is_kept(inputs)
        };
        Ok(Self { field, may_flush })
    }
}

impl Mode {
    pub fn of(function: Option<&Function>, entry: Entry) -> Result<Self, Diagnostic> {
        let attribute = |name| function.and_then(|function| function.attribute(name));
        let is_on = |name, usual| attribute(name).map_or(usual, |value| value == "true");
        let others = attribute("denormal-fp-math").unwrap_or("ieee");
        Ok(Self {
            singles: Denormals::read(attribute("denormal-fp-math-f32").unwrap_or(others), entry)?,
            others: Denormals::read(others, entry)?,
            is_ieee: is_on("amdgpu-ieee", !matches!(entry, Entry::Shader(_))),
            clamps_nan: is_on("amdgpu-dx10-clamp", true),
        })
    }

    pub fn denormals(self, bits: u32) -> Denormals {
        if bits == 32 { self.singles } else { self.others }
    }

    /// The low byte of the mode register, with rounding to nearest.
    pub fn float_field(self) -> u32 {
        self.singles.field << 4 | self.others.field << 6
    }
}
