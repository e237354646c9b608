//! The calling conventions of kernels, shaders and ordinary functions.

use crate::inputs::{self, Input};
use crate::registers::{is_vector, vector};
use crate::subtarget::Builder;
use crate::subtarget::read_number;
use crate::{Chip, Generation, System, space};
use whyasm_codegen::abi::{Convention, Field, Location, Part, Placement};
use whyasm_codegen::graph::Access;
use whyasm_codegen::mir::Reg;
use whyasm_ir::{Diagnostic, DiagnosticKind, Function};
use whyasm_rules::picture::{Picture, Registers};
use whyasm_rules::{NodeId, Ty, pass_rules};

pass_rules! {
    SHADER_SGPR = required Build "amdgpu.abi.shader-sgpr" "A shader's `inreg` arguments and integer results take s0 to s43, and no more, so that the allocator has some scalar registers left.";
    KERNARG = required Build "amdgpu.abi.kernarg" "A kernel's arguments are loaded from a block of constant memory, whose address it gets in scalar registers.";
}

const SHADER_SCALARS: u16 = 44;
const SHADER_VECTORS: u16 = 136;
const FUNCTION_SCALARS: u16 = 30;
/// So many of a pixel shader's arguments are inputs that the hardware can leave out.
const PIXEL_INPUTS: u32 = 16;
/// Without a system, sizes of the grid come before a kernel's arguments.
const BARE_KERNARG_START: u64 = 36;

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
    /// The scalar registers that `inreg` arguments take, in order.
    scalars: Vec<Reg>,
    /// The inputs that a pixel shader has places for, whether it reads them or not.
    pixel_inputs: u32,
}

/// Which of a pixel shader's inputs have registers, and which the hardware fills.
#[derive(Clone, Copy, Debug, Default)]
pub struct PixelInputs {
    pub placed: u32,
    pub enabled: u32,
}

/// Mesa passes a shader the address of its private memory before its arguments.
fn driver_scalars(chip: Chip) -> u16 {
    if chip.system == System::Mesa { 2 } else { 0 }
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
        let is_free =
            |reg: &Reg| entry != Entry::Function || inputs::passed_in(*reg).is_none_or(|no| attribute(no).is_some());
        let scalars = match entry {
            Entry::Shader(_) => (driver_scalars(chip)..SHADER_SCALARS).map(Reg).collect(),
            _ => (first_free..FUNCTION_SCALARS).map(Reg).filter(is_free).collect(),
        };
        Ok(Self {
            chip,
            entry,
            scalars,
            pixel_inputs: attribute("InitialPSInputAddr").and_then(read_number).unwrap_or(0),
        })
    }

    /// For each part, whether it takes a register; and whether two come first for an input that nothing reads.
    fn pixel_layout(&self, parts: &[Part]) -> (Vec<bool>, bool, PixelInputs) {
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

    fn is_scalar_result(&self, part: &Part) -> bool {
        matches!(self.entry, Entry::Shader(_)) && part.ty.is_int()
    }

    fn admit_shader(&self, cx: &mut Builder, parts: &[Part], is_result: bool) -> Result<(), (usize, Diagnostic)> {
        let is_scalar = |part: &Part| if is_result { self.is_scalar_result(part) } else { part.is_inreg };
        let what = if is_result { "return" } else { "argument" };
        let count = parts.iter().filter(|part| is_scalar(part)).count();
        let first = if is_result { 0 } else { driver_scalars(self.chip) };
        let scalars = SHADER_SCALARS - first;
        if count > 0 {
            let whose = if is_result { "result" } else { "argument" };
            let (fits, taken) = (count <= scalars.into(), || format!("the {whose}s take {count} of them"));
            let picture = || {
                let values = parts.chunk_by(|_, next| next.index > 0).zip(1..).filter(|(own, _)| is_scalar(&own[0]));
                let value =
                    |(own, number): (&[Part], u32)| (format!("{whose} {number}, {}", own[0].whole), own.len() as u32);
                let (prefix, limit) = ("s".to_owned(), SHADER_SCALARS.into());
                let driver = (first > 0).then(|| ("Mesa's own".to_owned(), first.into()));
                Picture::Registers(Registers {
                    prefix,
                    limit,
                    values: driver.into_iter().chain(values.map(value)).collect(),
                })
            };
            let attempt = (cx.attempt(&SHADER_SGPR, None).drawing(picture))
                .guard(format_args!("at most {scalars} scalar registers are asked for"), fits, || {
                    if fits { taken() } else { format!("the {whose}s ask for {count}") }
                })
                .saying(|| format!("s{first} to s{} may pass values, and {}", SHADER_SCALARS - 1, taken()));
            cx.decide(attempt);
        }
        for (scalar, bank, limit) in [(true, "scalar", scalars), (false, "vector", SHADER_VECTORS)] {
            let own = || parts.iter().enumerate().filter(|(_, part)| is_scalar(part) == scalar);
            if let Some((index, _)) = own().nth(limit.into()) {
                let message = format!(
                    "unable to allocate function {what} #{index}: {} {bank} registers are asked for, and a shader has {limit}",
                    own().count()
                );
                return Err((index, Diagnostic::new(DiagnosticKind::Limit, message)));
            }
        }
        Ok(())
    }
}

impl Convention for Abi {
    fn refusal(&self, _: Ty) -> Option<String> {
        None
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
            (self.scalars.iter().copied(), (2 * u16::from(skips_two)..vector_count).map(vector));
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
        Some("on this target every call returns to its caller")
    }

    fn has_argument_block(&self) -> bool {
        self.entry == Entry::Kernel
    }

    fn skips_unread(&self) -> bool {
        self.entry == Entry::Shader(Stage::Pixel)
    }
}

impl Abi {
    pub fn admit(&self, cx: &mut Builder, parts: &[Part], is_result: bool) -> Result<(), (usize, Diagnostic)> {
        if self.entry.is_launched() {
            if let Some(index) = parts.iter().position(|part| part.byval.is_some()) {
                return Err((index, Diagnostic::unsupported("a `byval` argument of a shader")));
            }
            self.admit_shader(cx, parts, is_result)?;
        }
        if is_result {
            return Ok(());
        }
        let inputs = &mut cx.state.inputs;
        inputs.pixel = self.pixel_layout(parts).2;
        if matches!(self.entry, Entry::Shader(_)) {
            inputs.user_scalars = driver_scalars(self.chip);
        }
        for (part, location) in parts.iter().zip(self.place_arguments(parts, false).locations) {
            match location {
                Location::Register(reg) if is_vector(reg) => {
                    inputs.vectors = inputs.vectors.max(reg.0 + 1 - vector(0).0)
                }
                Location::Register(reg) => inputs.user_scalars = reg.0 + 1,
                Location::Stack(offset, _) => {
                    cx.state.frame.bytes = u64::from(offset) + part.byval.map_or(4, |(bytes, _)| bytes)
                }
                Location::Pushed => {}
            }
        }
        Ok(())
    }

    pub fn argument_block(&self, cx: &mut Builder, fields: &[Field]) -> Option<(NodeId, Access)> {
        let start = if self.chip.system == System::Bare { BARE_KERNARG_START } else { 0 };
        let bytes = fields.last().map_or(start, |last| start + last.offset + last.bytes);
        let inputs = &mut cx.state.inputs;
        (inputs.fields, inputs.arguments_end) = (fields.to_vec(), bytes);

        if !fields.is_empty() {
            cx.decide(
                cx.attempt(&KERNARG, None).saying(|| format!("the arguments take {bytes} bytes of constant memory")),
            );
        }
        let block = inputs::read(cx, Input::Kernarg).ok()?;
        Some((cx.offset(block, start), Access { align: 16, volatile: false, space: space::CONSTANT }.at(start)))
    }
}
