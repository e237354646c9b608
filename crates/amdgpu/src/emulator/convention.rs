//! Where the arguments and results of functions and shaders go.

use crate::hardware::{Chip, Generation, System};
use crate::reader::{Register, V0};
use whyasm_ir::interpreter::BigUint;
use whyasm_ir::{Extension, InstKind, Module, Signature, Value};
use whyasm_judge::{Class, Shape, Subject};

/// `v31` holds the work-item IDs.
const ARGUMENT_VECTORS: usize = 31;
const RESULT_VECTORS: usize = 32;
const SHADER_SCALARS: usize = 44;
const SHADER_VECTORS: usize = 136;

/// A pixel shader's first so many vector arguments are inputs that the hardware leaves out unless they are used.
const PIXEL_INPUTS: usize = 16;

/// What one register or stack word holds of a value.
#[derive(Clone, Copy)]
pub struct Part {
    /// The scalar, its width, and the first of its bits that is here.
    pub scalar: usize,
    pub width: u32,
    pub shift: u32,
    /// Whether the next scalar is in the high half.
    pub is_pair: bool,
    is_float: bool,
}

#[derive(Clone, Copy)]
pub enum Slot {
    Register(Register),
    /// How far above the stack pointer.
    Stack(u64),
}

pub enum Passing {
    Parts(Vec<(Part, Slot)>),
    /// `byval`: the place on the stack, and the size.
    Copied(u64, u64),
}

pub struct Convention {
    pub params: Vec<Passing>,
    /// Absent if the result goes through a pointer, which is then in `v0`.
    pub result: Option<Vec<(Part, Slot)>>,
}

impl Part {
    /// Bits that the convention leaves open are taken from `garbage`.
    pub fn pack(self, value: &[BigUint], extension: Option<Extension>, garbage: u32) -> u32 {
        let word = |index: usize| value[index].iter_u32_digits().nth(self.shift as usize / 32).unwrap_or(0);
        let above = u32::MAX.checked_shl(self.width - self.shift).unwrap_or(0);
        let rest = match extension {
            _ if self.is_pair => word(self.scalar + 1) << 16,
            Some(Extension::Sign) if value[self.scalar].bit(u64::from(self.width) - 1) => u32::MAX,
            Some(_) => 0,
            None => garbage,
        };
        word(self.scalar) | rest & above
    }

    pub fn unpack(self, word: u32, value: &mut [Option<BigUint>]) {
        *value[self.scalar].get_or_insert_default() |= BigUint::from(word) << self.shift;
        if self.is_pair {
            value[self.scalar + 1] = Some((word >> 16).into());
        }
    }
}

/// Vectors of 16-bit lanes go two to a register. Any other scalar takes as many whole registers as it needs.
fn parts(shape: &Shape, chip: Chip) -> Result<Vec<Part>, String> {
    let (mut parts, mut first) = (Vec::new(), 0);
    for leaf in &shape.leaves {
        let (count, width, is_float) = (leaf.count as usize, leaf.width, matches!(leaf.class, Class::Float(_)));
        if leaf.is_vector && width > 32 && width % 32 != 0
            || width == 16 && is_float && chip.generation == Generation::Gfx6
        {
            return Err("the way to pass one of its types is not known".to_owned());
        }
        let packs = width == 16 && chip.generation >= Generation::Gfx8;
        // The halves of a double count as integers.
        let is_float = is_float && width <= 32;
        for lane in (0..count).step_by(if packs { 2 } else { 1 }) {
            let part =
                |shift| Part { scalar: first + lane, width, shift, is_pair: packs && lane + 1 < count, is_float };
            parts.extend((0..width).step_by(32).map(part));
        }
        first += count;
    }
    Ok(parts)
}

fn registers(range: impl Iterator<Item = Register>) -> impl Iterator<Item = Slot> {
    range.map(Slot::Register)
}

impl Convention {
    /// With the shapes of its parameters and of its result.
    pub fn of_function(
        signature: &Signature,
        (shapes, result): (&[Shape], &Shape),
        module: &Module,
        chip: Chip,
    ) -> Result<Self, String> {
        let result = parts(result, chip)?;
        let fits = result.len() <= RESULT_VECTORS;
        // Where there is no scratch descriptor, its registers are free.
        let low = if chip.generation >= Generation::Gfx11 { 0..4 } else { 0..0 };
        let mut scalars = registers(low.chain(16..30));
        let mut vectors = registers(V0 + usize::from(!fits)..V0 + ARGUMENT_VECTORS);
        let (mut stack, mut params) = (0u64, Vec::new());
        for (param, shape) in signature.params.iter().zip(shapes) {
            let mut reserve = |size: u64, align: u64| {
                let start = stack.next_multiple_of(align.clamp(4, 1 << 32));
                stack = start + size.clamp(4, 1 << 32).next_multiple_of(4);
                start
            };
            params.push(if let Some(ty) = param.byval {
                let (layout, types) = (Chip::data_layout(), &module.types);
                let size = layout.alloc_size(types, ty);
                Passing::Copied(reserve(size, param.align.unwrap_or_else(|| layout.align_of(types, ty))), size)
            } else {
                let mut slot = || {
                    let register = param.inreg.then(|| scalars.next()).flatten().or_else(|| vectors.next());
                    register.unwrap_or_else(|| Slot::Stack(reserve(4, 4)))
                };
                Passing::Parts(parts(shape, chip)?.into_iter().map(|part| (part, slot())).collect())
            });
        }
        Ok(Self { params, result: fits.then(|| result.into_iter().zip(registers(V0..)).collect()) })
    }

    /// `is_used` says of each parameter whether a pixel shader keeps it.
    pub fn of_shader(subject: &Subject, chip: Chip, is_used: Option<&[bool]>) -> Result<Self, String> {
        let signature = &subject.function.signature;
        let forced = subject.function.attribute("InitialPSInputAddr").and_then(|bits| bits.parse::<u32>().ok());
        let (mut enabled, mut inputs, mut kept) = (forced.unwrap_or(0), 0..PIXEL_INPUTS, Vec::new());
        for (index, param) in signature.params.iter().enumerate() {
            let input = is_used.filter(|_| !param.inreg).and_then(|is_used| Some((inputs.next()?, is_used[index])));
            enabled |= input.map_or(0, |(number, is_used)| u32::from(is_used) << number);
            kept.push(input.is_none_or(|(number, _)| enabled >> number & 1 != 0));
        }
        // The hardware needs a pair of interpolation weights, and supplies one if the shader asks for none.
        let is_padded = is_used.is_some() && (enabled & 0x7f == 0 || enabled & 0x80f == 0x800);
        let files = |scalar, vector| (registers(scalar..SHADER_SCALARS), registers(V0 + vector..V0 + SHADER_VECTORS));
        let place = |parts: Vec<Part>, is_scalar: &dyn Fn(Part) -> bool, files: &mut (_, _)| {
            let mut slot =
                |part| if is_scalar(part) { Iterator::next(&mut files.0) } else { Iterator::next(&mut files.1) };
            let placed = parts.into_iter().map(|part| Some((part, slot(part)?))).collect::<Option<Vec<_>>>();
            placed.ok_or("it has more arguments or results than a shader has registers for")
        };
        // Mesa first passes the address of its table.
        let first = if chip.system == System::Mesa { 2 } else { 0 };
        let (mut free, mut params) = (files(first, if is_padded { 2 } else { 0 }), Vec::new());
        for ((param, shape), is_kept) in signature.params.iter().zip(&subject.params).zip(kept) {
            let parts = if is_kept { parts(shape, chip)? } else { Vec::new() };
            params.push(Passing::Parts(place(parts, &|_| param.inreg, &mut free)?));
        }
        let result = place(parts(&subject.result, chip)?, &|part| !part.is_float, &mut files(0, 0))?;
        Ok(Self { params, result: Some(result) })
    }
}

/// Which parameters are used: by any instruction, or else only by those that have a bearing on an effect.
pub fn used_params(subject: &Subject, counts_dead_code: bool) -> Vec<bool> {
    let insts = &subject.body.insts;
    let has_effect = |kind: &InstKind| match kind {
        InstKind::Load { volatile, .. } => *volatile,
        InstKind::Store { .. } | InstKind::Call(_) => true,
        _ => kind.is_terminator(),
    };
    let mut is_live: Vec<bool> = insts.iter().map(|inst| counts_dead_code || has_effect(&inst.kind)).collect();
    let mut waiting: Vec<usize> = (0..insts.len()).filter(|&index| is_live[index]).collect();
    let mut is_used = vec![false; subject.params.len()];
    while let Some(index) = waiting.pop() {
        insts[index].kind.for_each_operand(|value| match value {
            Value::Param(param) => is_used[param as usize] = true,
            Value::Inst(id) if !std::mem::replace(&mut is_live[id.0 as usize], true) => waiting.push(id.0 as usize),
            _ => {}
        });
    }
    is_used
}

/// Whether a function must leave a register as it found it, in the lanes that run. It must leave the others alone.
pub fn is_preserved(register: Register, chip: Chip) -> bool {
    match register.checked_sub(V0) {
        Some(number) => number >= 40 && number % 16 >= 8,
        None if register < 4 => chip.generation < Generation::Gfx11,
        None => matches!(register, 32..106) && (register % 16 < 8 || register >= 96),
    }
}
