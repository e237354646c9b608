//! How long an instruction's result takes, as `llvm-mca` has it. On gfx9 and before, a cycle is one turn of the wave,
//! which comes every four clocks.

use super::Generation;
use super::table::{Cost, Form, Kind, Row};

/// Up to gfx9, on gfx10 and on gfx11.
type Latencies = [u32; 3];

const SCALAR: Latencies = [1, 2, 2];
const VECTOR: Latencies = [1, 5, 5];
const WIDE: Latencies = [2, 6, 6];
const CONVERSION: Latencies = [4, 5, 5];
const QUARTER: Latencies = [4, 8, 8];
const TRANSCENDENTAL: Latencies = [4, 10, 10];
const DOUBLE: Latencies = [8, 22, 38];
const DOUBLE_CONVERSION: Latencies = [4, 22, 38];
const DOUBLE_TRANSCENDENTAL: Latencies = [16, 24, 40];
const SCALE: Latencies = [16, 5, 5];
const DOUBLE_SCALE: Latencies = [16, 22, 38];
const NEAR_MEMORY: Latencies = [5, 20, 20];
const FAR_MEMORY: Latencies = [80, 320, 320];

impl Row {
    pub fn latency(&self, generation: Generation) -> u32 {
        let has = |wanted| self.results.iter().chain(self.sources).any(|&kind| kind == wanted);
        let latencies = match (self.cost, has(Kind::F64)) {
            _ if self.form.is_vector_memory() => FAR_MEMORY,
            _ if matches!(self.form, Form::Smem | Form::Ds) => NEAR_MEMORY,
            _ if self.form.is_scalar_alu() => SCALAR,
            (Cost::Transcendental, true) => DOUBLE_TRANSCENDENTAL,
            (Cost::Transcendental, false) => TRANSCENDENTAL,
            (Cost::Conversion, true) => DOUBLE_CONVERSION,
            (Cost::Conversion, false) => CONVERSION,
            (Cost::Scale, true) => DOUBLE_SCALE,
            (_, true) => DOUBLE,
            (Cost::Scale, _) => SCALE,
            (Cost::Quarter, _) => QUARTER,
            _ if has(Kind::I64) => WIDE,
            _ => VECTOR,
        };
        latencies[(generation as usize).saturating_sub(Generation::Gfx9 as usize)]
    }
}
