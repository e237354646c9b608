//! The calling conventions of kernels, shaders and ordinary functions.

use super::inputs::PASSED;
use super::read_number;
use crate::hardware::registers::scalar_bits;
use crate::hardware::registers::scalars_in;
use crate::hardware::registers::{VCC, vector};
use crate::hardware::{Chip, Generation, System};
use whyasm_codegen::abi::{Convention, Location, Part, Placement};
use whyasm_codegen::mir::{Reg, RegSet};
use whyasm_ir::{Body, Diagnostic, DiagnosticKind, Edges, Function, InstKind, Module};
use whyasm_rules::Ty;

pub const SHADER_SCALARS: u16 = 44;
pub const SHADER_VECTORS: u16 = 136;
const FUNCTION_SCALARS: u16 = 30;
/// A bit for each scalar register that a callee may change: those before the stack pointer, and eight of every sixteen
/// from s40 to s95.
pub const DESTROYED_SCALARS: u128 = 0xff00_ff00_ff00_ff00_ffff_ffff;
/// The others, from after the stack pointer and the frame pointer up to `vcc`.
pub const KEPT_SCALARS: u128 = !DESTROYED_SCALARS & ((1 << VCC.0) - (1 << 34));
/// Where a tail call has the address of its callee, clear of the inputs and of all that is restored before the jump.
pub const JUMP_TARGET: Reg = Reg(16);
/// So many of a pixel shader's arguments are inputs that the hardware can leave out.
const PIXEL_INPUTS: u32 = 16;

const CONVENTIONS: [(&str, Entry); 13] = [
    ("ccc", Entry::Function),
    ("fastcc", Entry::Function),
    ("coldcc", Entry::Function),
    ("amdgpu_gfx", Entry::Graphics),
    ("amdgpu_kernel", Entry::Kernel),
    ("spir_kernel", Entry::Kernel),
    ("amdgpu_ps", Entry::Shader(Stage::Pixel)),
    ("amdgpu_vs", Entry::Shader(Stage::Vertex)),
    ("amdgpu_gs", Entry::Shader(Stage::Geometry)),
    ("amdgpu_es", Entry::Shader(Stage::Export)),
    ("amdgpu_hs", Entry::Shader(Stage::Hull)),
    ("amdgpu_ls", Entry::Shader(Stage::Local)),
    ("amdgpu_cs", Entry::Shader(Stage::Compute)),
];

/// The versions of amdhsa's code objects, as the module flag writes them. The last is the usual one.
pub const CODE_OBJECT_VERSIONS: [u64; 3] = [400, 500, 600];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Pixel,
    Vertex,
    Geometry,
    Export,
    Hull,
    Local,
    Compute,
}

/// How a function is entered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    Kernel,
    Shader(Stage),
    Function,
    /// A function that shaders call.
    Graphics,
}

impl Entry {
    /// The name is absent for C's convention.
    pub fn named(name: Option<&str>) -> Option<Self> {
        CONVENTIONS.iter().find(|known| known.0 == name.unwrap_or("ccc")).map(|known| known.1)
    }

    /// The hardware starts it, and it has no caller.
    pub fn is_launched(self) -> bool {
        matches!(self, Entry::Kernel | Entry::Shader(_))
    }

    pub fn is_graphics(self) -> bool {
        matches!(self, Entry::Shader(stage) if stage != Stage::Compute)
    }
}

pub struct Abi {
    chip: Chip,
    pub entry: Entry,
    /// A bit for each scalar register that `inreg` arguments take.
    scalars: u128,
    /// The inputs that a pixel shader has places for, whether it reads them or not.
    pixel_inputs: u32,
    /// It can be called, and ends in one place only, straight after a call.
    may_end_in_jump: bool,
}

/// Which of a pixel shader's inputs have registers, and which the hardware fills.
#[derive(Clone, Copy, Debug, Default)]
pub struct PixelInputs {
    pub placed: u32,
    pub enabled: u32,
}

/// Mesa passes a shader the address of its private memory before its arguments.
pub fn driver_scalars(chip: Chip) -> u16 {
    if chip.system == System::Mesa { 2 } else { 0 }
}

/// Whether every way leads to one end, straight after a call. A loop that never ends would be given another.
fn ends_in_call(body: &Body) -> bool {
    let last = |block: u32| body.blocks[block as usize].insts.end as usize - 1;
    let (blocks, mut edges) = (0..body.blocks.len() as u32, Vec::new());
    let end = blocks.clone().find(|&block| matches!(body.insts[last(block)].kind, InstKind::Ret(_)));
    let follows_call =
        |&end: &u32| body.insts[..last(end)].last().is_some_and(|it| matches!(it.kind, InstKind::Call(_)));
    let Some(end) = end.filter(follows_call) else { return false };
    blocks.for_each(|from| body.insts[last(from)].kind.for_each_successor(|to| edges.push((to.0, from))));
    let predecessors = Edges::new(body.blocks.len(), edges.iter().copied());
    let (mut leads_there, mut pending) = (vec![false; body.blocks.len()], vec![end]);
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut leads_there[block as usize], true) {
            pending.extend(predecessors.of(block));
        }
    }
    !leads_there.contains(&false)
}

impl Abi {
    pub fn new(chip: Chip, function: Option<&Function>) -> Result<Self, Diagnostic> {
        let attribute = |name| function.and_then(|function| function.attribute(name));
        let name = function.and_then(|function| function.signature.convention.as_deref()).unwrap_or("ccc");
        let entry = Entry::named(Some(name))
            .ok_or_else(|| Diagnostic::unsupported(format_args!("the calling convention `{name}`")))?;
        if chip.system == System::Hsa && matches!(entry, Entry::Shader(_)) {
            let message = format!("amdhsa runs no `{name}` shaders: use the triple amdgcn-amd-amdpal");
            return Err(Diagnostic::new(DiagnosticKind::Target, message));
        }
        let first_free = if chip.generation >= Generation::Gfx11 && entry == Entry::Function { 0 } else { 4 };

        let scalars = match entry {
            Entry::Shader(_) => scalar_bits(driver_scalars(chip)..SHADER_SCALARS),
            Entry::Function => {
                let passed = PASSED.iter().filter(|passed| attribute(passed.3).is_none());
                passed.fold(scalar_bits(first_free..FUNCTION_SCALARS), |free, passed| {
                    free & !scalar_bits(passed.1..passed.1 + passed.2)
                })
            }
            _ => scalar_bits(first_free..FUNCTION_SCALARS),
        };
        Ok(Self {
            chip,
            entry,
            scalars,
            pixel_inputs: attribute("InitialPSInputAddr").and_then(read_number).unwrap_or(0),
            may_end_in_jump: entry == Entry::Function
                && function.and_then(|it| it.body.as_ref()).is_some_and(ends_in_call),
        })
    }

    /// For each part, whether it takes a register; and whether two come first for an input that nothing reads.
    pub fn pixel_layout(&self, parts: &[Part]) -> (Vec<bool>, bool, PixelInputs) {
        let (mut inputs, mut number) = (PixelInputs { placed: self.pixel_inputs, enabled: 0 }, 0u32);
        let is_placed = |part: &Part| {
            if self.entry != Entry::Shader(Stage::Pixel) || part.is_inreg {
                return true;
            }
            number += u32::from(part.index == 0);
            let bit = if number <= PIXEL_INPUTS { 1 << (number - 1) } else { return true };
            if !part.is_unread {
                (inputs.placed, inputs.enabled) = (inputs.placed | bit, inputs.enabled | bit);
            }
            inputs.placed & bit != 0
        };
        let placed = parts.iter().map(is_placed).collect();
        // The hardware hangs without an interpolated input, or with the position's w but no perspective input.
        let hangs =
            |bits: u32| self.entry == Entry::Shader(Stage::Pixel) && (bits & 0x7f == 0 || bits & 0x80f == 0x800);
        let needs_first = hangs(inputs.placed);
        inputs.placed |= u32::from(needs_first);
        if hangs(inputs.enabled) {
            inputs.enabled |= inputs.placed & inputs.placed.wrapping_neg();
        }
        (placed, needs_first, inputs)
    }

    pub fn is_scalar_result(&self, part: &Part) -> bool {
        matches!(self.entry, Entry::Shader(_)) && part.ty.is_int()
    }
}

impl Convention for Abi {
    fn refusal(&self, _: Ty) -> Option<String> {
        None
    }

    fn pads_wide_lanes(&self) -> bool {
        false
    }

    fn part_type(&self, ty: Ty) -> Ty {
        match ty.bits {
            16 if ty.is_vector() && self.chip.generation >= Generation::Gfx8 => ty.with_lanes(2),
            16 | 32 if ty.is_float() => ty.lane(),
            _ => Ty::int(32),
        }
    }

    fn extended_bits(&self, _: Ty, _: bool) -> u32 {
        32
    }

    fn place_arguments(&self, parts: &[Part], _: bool) -> Placement {
        let (is_placed, skips_two, _) = self.pixel_layout(parts);
        let vector_count = match self.entry {
            // The next holds the work-item IDs.
            Entry::Function => 31,
            Entry::Graphics => 32,
            _ => 256,
        };
        let (mut scalars, mut vectors) =
            (scalars_in(self.scalars), (2 * u16::from(skips_two)..vector_count).map(vector));
        let mut stack = 0u32;
        let place = |(part, is_placed): (&Part, bool)| {
            let register = match part.byval {
                None if !is_placed => Some(vector(0)),
                None => part.is_inreg.then(|| scalars.next()).flatten().or_else(|| vectors.next()),
                Some(_) => None,
            };
            register.map(Location::Register).unwrap_or_else(|| {
                let (bytes, align) = part.byval.map_or((4, 4), |(bytes, align)| (bytes as u32, align.max(4) as u32));
                let offset = stack.next_multiple_of(align);
                stack = offset + bytes.max(4).next_multiple_of(4);
                Location::Stack(offset, align)
            })
        };
        Placement { locations: parts.iter().zip(is_placed).map(place).collect(), extra: None }
    }

    fn place_results(&self, parts: &[Part]) -> Option<Vec<Location>> {
        let limit = match self.entry {
            Entry::Function => 32,
            Entry::Graphics => SHADER_VECTORS,
            // A shader has no memory to return through, so `admit` refuses too many.
            _ => u16::MAX / 2,
        };
        let (mut scalars, mut vectors) = ((0..limit).map(Reg), (0..limit).map(vector));
        let place = |part| if self.is_scalar_result(part) { scalars.next() } else { vectors.next() };
        parts.iter().map(place).map(|reg| reg.map(Location::Register)).collect()
    }

    fn returns_result_address(&self) -> bool {
        false
    }

    fn jump_obstacle(&self, _: &[Location], _: Option<bool>) -> Option<&'static str> {
        let obstacle = "the whole wave would jump, so it must be the only end of a function that has a caller";
        (!self.may_end_in_jump).then_some(obstacle)
    }

    fn has_argument_block(&self) -> bool {
        self.entry == Entry::Kernel
    }

    fn skips_unread(&self) -> bool {
        self.entry == Entry::Shader(Stage::Pixel)
    }
}

/// Whether a callee leaves a vector register as it was in every lane. The others it keeps only where lanes do not run.
pub fn is_kept_vector(number: u16) -> bool {
    number >= 40 && number % 16 >= 8
}

pub fn destroyed() -> RegSet {
    scalars_in(DESTROYED_SCALARS)
        .chain(VCC.span(2))
        .chain((0..256).filter(|&number| !is_kept_vector(number)).map(vector))
        .collect()
}

/// The registers for values that a callee leaves as they were.
pub fn kept() -> RegSet {
    scalars_in(KEPT_SCALARS).chain((0..256).filter(|&number| is_kept_vector(number)).map(vector)).collect()
}

/// From 4 to 6.
pub fn code_object_version(module: &Module) -> u64 {
    module.integer_flag("amdhsa_code_object_version").unwrap_or(CODE_OBJECT_VERSIONS[2]) / 100
}
