//! What the target's intrinsics mean, for the interpreter.

use super::grid::Grid;
use super::map;
use whyasm_ir::interpreter::{BigUint, ExternalCall, Scalar, Stop, Undefined};
use whyasm_ir::{ConstKind, InstKind, Value};
use whyasm_judge::{Answer, Scalars, Subject, World};

const AXES: [&str; 3] = ["x", "y", "z"];

/// For each of the two buffer intrinsics, which argument is the descriptor.
const BUFFER_ACCESSES: [(&str, usize); 2] = [("llvm.amdgcn.raw.buffer.load.", 0), ("llvm.amdgcn.raw.buffer.store.", 1)];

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
        let Value::Const(callee) = call.callee else { return None };
        let ConstKind::Address(symbol) = subject.module.constant(callee).kind else { return None };
        Some(*call.args.get(descriptor_place(&subject.module.symbol(symbol).name)?)? == Value::Param(param as u32))
    };
    subject.params[param].scalars().map(|leaf| leaf.width).eq([32; 4])
        && subject.body.insts.iter().any(|inst| is_use(&inst.kind) == Some(true))
}

pub fn answer(grid: &Grid, lane: usize, call: &ExternalCall, world: World) -> Result<Answer, Stop> {
    let axis = |prefix| AXES.iter().position(|&axis| call.name.strip_prefix(prefix) == Some(axis));
    let word = |value: u32| Answer::Value(vec![Scalar::new(32, value)]);
    Ok(match call.name {
        _ if let Some(axis) = axis("llvm.amdgcn.workitem.id.") => word(grid.item(lane)[axis]),
        _ if let Some(axis) = axis("llvm.amdgcn.workgroup.id.") => word(grid.group[axis]),
        "llvm.amdgcn.s.barrier" | "llvm.amdgcn.wave.barrier" => Answer::Barrier,
        name if name.starts_with("llvm.amdgcn.readfirstlane") => Answer::FirstLane,
        name if let Some(place) = descriptor_place(name) => buffer_access(call, place, world)?,
        _ => Answer::Unknown,
    })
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
