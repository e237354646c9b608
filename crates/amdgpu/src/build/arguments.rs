//! Takes note of a function's own arguments and results.

use super::given;
use crate::hardware::registers::{is_vector, vector};
use crate::hardware::{System, space};
use crate::subtarget::Builder;
use crate::subtarget::abi::{Entry, SHADER_SCALARS, SHADER_VECTORS, driver_scalars};
use crate::subtarget::inputs::Input;
use whyasm_codegen::abi::{Convention, Field, Location, Part};
use whyasm_codegen::graph::Access;
use whyasm_ir::{Diagnostic, DiagnosticKind};
use whyasm_rules::picture::{Picture, Registers};
use whyasm_rules::{NodeId, pass_rules};

pass_rules! {
    SHADER_SGPR = required Build "amdgpu.abi.shader-sgpr" "A shader's `inreg` arguments and integer results take s0 to s43, and no more, so that the allocator has some scalar registers left."
        llvm "CC_SI_SHADER in Target/AMDGPU/AMDGPUCallingConv.td";
    KERNARG = required Build "amdgpu.abi.kernarg" "A kernel's arguments are loaded from a block of constant memory, whose address it gets in scalar registers.";
}

/// Without a system, sizes of the grid come before a kernel's arguments.
const BARE_KERNARG_START: u64 = 36;

pub fn admit(cx: &mut Builder, parts: &[Part], is_result: bool) -> Result<(), (usize, Diagnostic)> {
    if cx.target.abi.entry.is_launched() {
        if let Some(index) = parts.iter().position(|part| part.byval.is_some()) {
            return Err((index, Diagnostic::unsupported("a `byval` argument of a shader")));
        }
        admit_shader(cx, parts, is_result)?;
    }
    if is_result {
        return Ok(());
    }
    let inputs = &mut cx.state.inputs;
    inputs.pixel = cx.target.abi.pixel_layout(parts).2;
    if matches!(cx.target.abi.entry, Entry::Shader(_)) {
        inputs.user_scalars = driver_scalars(cx.target.chip);
    }
    for (part, location) in parts.iter().zip(cx.target.abi.place_arguments(parts, false).locations) {
        match location {
            Location::Register(reg) if is_vector(reg) => inputs.vectors = inputs.vectors.max(reg.0 + 1 - vector(0).0),
            Location::Register(reg) => inputs.user_scalars = reg.0 + 1,
            Location::Stack(offset, _) => {
                cx.state.frame.bytes = u64::from(offset) + part.byval.map_or(4, |(bytes, _)| bytes)
            }
            Location::Pushed => {}
        }
    }
    Ok(())
}

pub fn argument_block(cx: &mut Builder, fields: &[Field]) -> Option<(NodeId, Access)> {
    let start = if cx.target.chip.system == System::Bare { BARE_KERNARG_START } else { 0 };
    let bytes = fields.last().map_or(start, |last| start + last.offset + last.bytes);
    let inputs = &mut cx.state.inputs;
    (inputs.fields, inputs.arguments_end) = (fields.to_vec(), bytes);

    if !fields.is_empty() {
        cx.decide(cx.attempt(&KERNARG, None).saying(|| format!("the arguments take {bytes} bytes of constant memory")));
    }
    let block = given::read(cx, Input::Kernarg).ok()?;
    Some((cx.offset(block, start), Access::plain(16, space::CONSTANT).at(start)))
}

fn admit_shader(cx: &mut Builder, parts: &[Part], is_result: bool) -> Result<(), (usize, Diagnostic)> {
    let is_scalar = |part: &Part| if is_result { cx.target.abi.is_scalar_result(part) } else { part.is_inreg };
    let what = if is_result { "return" } else { "argument" };
    let count = parts.iter().filter(|part| is_scalar(part)).count();
    let first = if is_result { 0 } else { driver_scalars(cx.target.chip) };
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
