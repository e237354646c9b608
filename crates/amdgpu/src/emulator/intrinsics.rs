//! What the target's intrinsics mean, for the interpreter.

use super::alu::Calculation;
use super::float::Format;
use super::grid::Grid;
use super::map;
use super::votes::{VOTES, Vote};
use super::wave::Mode;
use crate::hardware::Chip;
use crate::hardware::table::{Kind, ROWS, Row};
use crate::reader::Instruction;
use whyasm_ir::interpreter::{BigUint, ExternalCall, Mapping, Scalar, Stop, Undefined};
use whyasm_ir::{InstKind, Value, ieee};
use whyasm_judge::{Answer, Scalars, Subject, World};

const AXES: [&str; 3] = ["x", "y", "z"];

/// For each of the buffer intrinsics, which argument is the descriptor.
const BUFFER_ACCESSES: [(&str, usize); 3] =
    [("llvm.amdgcn.raw.buffer.load.", 0), ("llvm.amdgcn.s.buffer.load.", 0), ("llvm.amdgcn.raw.buffer.store.", 1)];

/// The intrinsics that are one instruction, with `*` for the width of the first argument. The back end has its own.
const INSTRUCTIONS: &[(&str, &str)] = &[
    ("rcp", "v_rcp_f*"),
    ("rsq", "v_rsq_f*"),
    ("sqrt", "v_sqrt_f*"),
    ("exp2", "v_exp_f*"),
    ("log", "v_log_f*"),
    ("sin", "v_sin_f*"),
    ("cos", "v_cos_f*"),
    ("fract", "v_fract_f*"),
    ("frexp.mant", "v_frexp_mant_f*"),
    ("frexp.exp", "v_frexp_exp_i32_f*"),
    ("frexp.exp", "v_frexp_exp_i16_f*"),
    ("class", "v_cmp_class_f*"),
    ("fmed3", "v_med3_f*"),
    ("fmul.legacy", "v_mul_legacy_f*"),
    ("div.scale", "v_div_scale_f*"),
    ("div.fmas", "v_div_fmas_f*"),
    ("div.fixup", "v_div_fixup_f*"),
    ("trig.preop", "v_trig_preop_f*"),
    ("cvt.pkrtz", "v_cvt_pkrtz_f16_f*"),
    ("cvt.pk.i16", "v_cvt_pk_i16_i*"),
    ("cvt.pk.u16", "v_cvt_pk_u16_u*"),
    ("mbcnt.lo", "v_mbcnt_lo_u32_b*"),
    ("mbcnt.hi", "v_mbcnt_hi_u32_b*"),
    ("ubfe", "v_bfe_u*"),
    ("sbfe", "v_bfe_i*"),
    ("sffbh", "v_ffbh_i*"),
    ("alignbyte", "v_alignbyte_b*"),
    ("perm", "v_perm_b*"),
    ("mul.u24", "v_mul_u*_u24"),
    ("mul.i24", "v_mul_i*_i24"),
    ("mulhi.u24", "v_mul_hi_u*_u24"),
    ("mulhi.i24", "v_mul_hi_i*_i24"),
    ("sad.u8", "v_sad_u8"),
    ("sad.hi.u8", "v_sad_hi_u8"),
    ("sad.u16", "v_sad_u16"),
    ("msad.u8", "v_msad_u8"),
    ("lerp", "v_lerp_u8"),
];

fn instruction(name: &str, width: u32) -> Option<&'static Row> {
    let is_type = |word: &str| word.strip_prefix(['i', 'f']).is_some_and(|digits| digits.parse::<u32>().is_ok());
    let is_overload =
        |rest: &str| rest.is_empty() || rest.strip_prefix('.').is_some_and(|rest| rest.split('.').all(is_type));
    let named = INSTRUCTIONS.iter().filter(|(stem, _)| name.strip_prefix(stem).is_some_and(is_overload));
    let mut mnemonics = named.map(|(_, pattern)| pattern.replace('*', &width.to_string()));
    mnemonics.find_map(|mnemonic| ROWS.iter().find(|row| row.name == mnemonic))
}

fn descriptor_place(name: &str) -> Option<usize> {
    BUFFER_ACCESSES.iter().find(|access| name.starts_with(access.0) && !name.contains("format")).map(|access| access.1)
}

/// A plain buffer, as large as one can be.
pub fn buffer_descriptor(address: u64) -> Scalars {
    [address as u32, (address >> 32) as u32, u32::MAX, 0x3102_7fac].map(BigUint::from).to_vec()
}

pub fn is_descriptor(subject: &Subject, param: usize) -> bool {
    let is_use = |kind: &InstKind| {
        let InstKind::Call(call) = kind else { return None };
        let symbol = subject.module.named_symbol(call.callee)?;
        Some(*call.args.get(descriptor_place(&subject.module.symbol(symbol).name)?)? == Value::Param(param as u32))
    };
    subject.params[param].scalars().map(|leaf| leaf.width).eq([32; 4])
        && subject.body.insts.iter().any(|inst| is_use(&inst.kind) == Some(true))
}

/// What a lane knows of its place.
pub struct Setting {
    pub chip: Chip,
    pub mode: Mode,
    pub grid: Grid,
    pub lane: usize,
    pub implicit_arguments: u64,
}

pub fn answer(setting: &Setting, call: &ExternalCall, world: World) -> Result<Answer, Stop> {
    let (Setting { grid, lane, chip, .. }, Some(name)) = (setting, call.name.strip_prefix("llvm.amdgcn.")) else {
        return Ok(Answer::Unknown);
    };
    let axis = |prefix| AXES.iter().position(|&axis| name.strip_prefix(prefix) == Some(axis));
    let value = |width, value: u64| Answer::Value(vec![Scalar::new(width, value)]);
    let mut packet = |address, pattern: Vec<u8>| {
        let size = pattern.len() as u64;
        // An earlier call may have mapped it.
        _ = world.memory.map(Mapping { space: map::CONSTANT, address, size, pattern, writable: false });
        value(64, address)
    };
    let is_in = |aperture: u64| {
        let high = call.arguments.concat().first().and_then(|pointer| Some(pointer.exact()? >> 32));
        high.map_or(Answer::Unknown, |high| value(1, (high == BigUint::from(aperture >> 32)).into()))
    };
    let is = |stem: &str| name.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    Ok(match name {
        _ if let Some(axis) = axis("workitem.id.") => value(32, grid.item(*lane)[axis].into()),
        _ if let Some(axis) = axis("workgroup.id.") => value(32, grid.group[axis].into()),
        "dispatch.ptr" => packet(map::DISPATCH_PACKET, grid.packet()),
        "implicitarg.ptr" => packet(setting.implicit_arguments, grid.implicit_arguments()),
        "queue.ptr" => value(64, map::QUEUE),
        "dispatch.id" => value(64, map::DISPATCH_ID),
        "wavefrontsize" => value(32, chip.lanes.into()),
        "is.shared" => is_in(map::LOCAL_APERTURE),
        "is.private" => is_in(map::PRIVATE_APERTURE),
        "s.barrier" | "wave.barrier" => Answer::Barrier,
        "s.sleep" | "s.setprio" | "sched.barrier" | "sched.group.barrier" => Answer::Value(Vec::new()),
        _ if let Some(&(_, vote)) = VOTES.iter().find(|known| is(known.0)) => {
            let (chip, lane) = (*chip, *lane);
            Answer::Together(Box::new(move |all| vote(&Vote { chip, lane, all })))
        }
        _ if is("s.buffer.load") => {
            let zero = vec![Scalar::new(32, 0u8)];
            let [resource, offset, policy] = call.arguments else { return Ok(Answer::Unknown) };
            // The scalar unit drops the low bits of an address, and the vector unit does not.
            if offset.iter().chain(resource.first()).any(|part| part.decisive().is_ok_and(|part| part % 4 != 0)) {
                return Err(Undefined::Misaligned.into());
            }
            let arguments = &[resource.clone(), offset.clone(), zero, policy.clone()];
            buffer_access(&ExternalCall { arguments, ..*call }, 0, world)?
        }
        _ if let Some(place) = descriptor_place(call.name) => buffer_access(call, place, world)?,
        _ => as_instruction(setting, name, &call.arguments.concat()).map_or(Answer::Unknown, Answer::Value),
    })
}

/// An intrinsic that stands for one instruction gives what that does, but may give any NaN.
fn as_instruction(setting: &Setting, name: &str, arguments: &[Scalar]) -> Option<Vec<Scalar>> {
    let row = instruction(name, arguments.first()?.width())?;
    let arguments = match arguments {
        [top, bottom, takes_top] if name.starts_with("div.scale.") => {
            vec![if takes_top.example().bit(0) { top } else { bottom }, bottom, top]
        }
        _ => arguments.iter().collect(),
    };
    let calculation = Calculation::decode(&Instruction::plain(row), setting.chip)?;
    let sources = std::array::from_fn(|index| arguments.get(index).and_then(|lane| lane.example().try_into().ok()));
    let (value, flag) = calculation.run(sources.map(Option::unwrap_or_default), 0, setting.lane, setting.mode);
    let is_settled = arguments.iter().all(|lane| lane.exact().is_some());
    let is_poison = arguments.iter().any(|lane| lane.is_poison());
    let scalars = |&kind: &Kind| {
        let (width, count, value) = match kind {
            Kind::Mask => (1, 1, flag.into()),
            Kind::V2I16 | Kind::V2F16 => (16, 2, value),
            _ => (kind.bits(), 1, value),
        };
        (0..count).map(move |index| value >> (16 * index)).map(move |bits| {
            let is_nan = Format::of(kind).is_some_and(|format| format.decode(bits).is_nan());
            match ieee::Format::of_width(width).filter(|_| is_nan) {
                _ if is_poison => Scalar::poison(width),
                _ if !is_settled => Scalar::any(width),
                Some(format) => Scalar::any_nan(format),
                None => Scalar::new(width, bits),
            }
        })
    };
    Some(row.results.iter().flat_map(scalars).collect())
}

/// The processors differ in what lies past a buffer's end, and in swizzling, so such accesses are not judged.
fn buffer_access(call: &ExternalCall, place: usize, World { program, memory }: World) -> Result<Answer, Stop> {
    let numbers = call.arguments.iter().skip(place).flatten().map(Scalar::decisive).collect::<Result<Vec<_>, _>>()?;
    let (&[low, high, size, flags, vector, scalar, policy], true) =
        (&numbers[..], numbers.iter().all(|number| number >> 32 == 0))
    else {
        return Ok(Answer::Unknown);
    };
    let is_plain = high >> 16 == 0 && flags & u64::from(map::ADDS_LANE) == 0 && policy & 8 == 0;
    if !is_plain || vector + scalar + 16 > size {
        return Err(Undefined::OutOfBounds.into());
    }
    let address = Scalar::new(64, (high << 32 | low) + vector + scalar);
    Ok(Answer::Value(match call.signature.params.first().filter(|_| place == 1) {
        Some(data) => {
            program.store(memory, map::GLOBAL, &address, (data.ty, &call.arguments[0]), 1).map(|()| Vec::new())?
        }
        None => program.load(memory, map::GLOBAL, &address, call.signature.result.ty, 1)?,
    }))
}
