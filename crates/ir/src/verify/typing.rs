//! Which types each operation accepts. The faults have no place yet; the parser gives them one.

use crate::fault::{Fallible, Fault};
use crate::{BinaryOp, CastOp, ConstId, ConstKind, Module, Param, Type, TypeId, Types, Value};
use std::cmp::Ordering;

/// A family of scalar types, together with the vectors of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Integer,
    Float,
    Pointer,
    IntegerOrPointer,
}

impl Class {
    fn contains(self, types: &Types, ty: TypeId) -> bool {
        matches!(
            (self, &types[types.scalar(ty)]),
            (Class::Integer | Class::IntegerOrPointer, Type::Int(_))
                | (Class::Float, Type::Float(_))
                | (Class::Pointer | Class::IntegerOrPointer, Type::Ptr { .. })
        )
    }

    fn name(self) -> &'static str {
        ["integers", "floating-point values", "pointers", "integers or pointers"][self as usize]
    }
}

pub fn operand_class(op: BinaryOp) -> Class {
    use BinaryOp::*;
    if matches!(op, FAdd | FSub | FMul | FDiv | FRem) { Class::Float } else { Class::Integer }
}

fn require(holds: bool, message: impl FnOnce() -> String) -> Fallible<()> {
    if holds { Ok(()) } else { Err(Fault::invalid(message())) }
}

fn must_be(types: &Types, what: &str, wanted: &str, found: TypeId) -> Fault {
    Fault::invalid(format!("{what} must be {wanted}, but has the type `{}`", types.display(found)))
}

pub fn require_class(types: &Types, opcode: &str, ty: TypeId, class: Class) -> Fallible<()> {
    require(class.contains(types, ty), || format!("`{opcode}` takes {}, not `{}`", class.name(), types.display(ty)))
}

pub fn require_same(types: &Types, what: &str, found: TypeId, expected: TypeId) -> Fallible<()> {
    if found == expected { Ok(()) } else { Err(must_be(types, what, &format!("`{}`", types.display(expected)), found)) }
}

pub fn require_integer(types: &Types, what: &str, ty: TypeId) -> Fallible<()> {
    if matches!(types[ty], Type::Int(_)) { Ok(()) } else { Err(must_be(types, what, "an integer", ty)) }
}

/// Returns the address space.
pub fn require_pointer(types: &Types, what: &str, ty: TypeId) -> Fallible<u32> {
    match types[ty] {
        Type::Ptr { address_space } => Ok(address_space),
        _ => Err(must_be(types, what, "a pointer", ty)),
    }
}

/// Some types without a size are valid LLVM that is not lowered here; the others can never be a value's.
pub fn require_sized(types: &Types, ty: TypeId) -> Fallible<()> {
    let Some(part) = types.unsized_part(ty) else { return Ok(()) };
    let name = types.display(part);
    Err(match types[part] {
        Type::Other(_) if name.starts_with("<vscale") => Fault::unsupported(&format!("the scalable vector `{name}`")),
        Type::Other(_) if name.starts_with('%') => Fault::invalid(format!("the opaque type `{name}` has no size")),
        Type::Other(_) if name != "label" && name != "metadata" => Fault::unsupported(&format!("the type `{name}`")),
        _ => Fault::invalid(format!("the type `{name}` has no size, and cannot be used here")),
    })
}

pub fn require_parameter(types: &Types, param: &Param) -> Fallible<()> {
    require_sized(types, param.ty).map_err(|fault| fault.at(param.span))?;
    attributes(types, param)
}

pub fn require_result(types: &Types, result: &Param) -> Fallible<()> {
    if result.byval.is_some() || result.sret {
        return Err(Fault::invalid("`byval` and `sret` are for parameters, not results").at(result.span));
    }
    if types[result.ty] == Type::Void { attributes(types, result) } else { require_parameter(types, result) }
}

/// Whether the attributes of a parameter or result suit its type.
pub fn attributes(types: &Types, param: &Param) -> Fallible<()> {
    let check = || {
        if param.extension.is_some() && !Class::Integer.contains(types, param.ty) {
            return Err(must_be(types, "a `zeroext` or `signext` value", "an integer", param.ty));
        }
        if param.byval.is_some() || param.sret {
            require_pointer(types, "a `byval` or `sret` parameter", param.ty)?;
        }
        param.byval.or(param.byref).map_or(Ok(()), |copied| require_sized(types, copied))
    };
    check().map_err(|fault| fault.at(param.span))
}

/// Checks a call against the function type that it states. Returns how many parameters are fixed, and
/// whether more may follow.
pub fn arguments(types: &Types, function: TypeId, arguments: &[Param]) -> Fallible<(usize, bool)> {
    let Type::Function { params, variadic, .. } = &types[function] else {
        return Err(must_be(types, "the callee", "a function", function));
    };
    require(arguments.len() == params.len() || *variadic && arguments.len() > params.len(), || {
        format!("the number of arguments, {}, does not suit `{}`", arguments.len(), types.display(function))
    })?;
    for (argument, &param) in arguments.iter().zip(params) {
        require_same(types, "this argument", argument.ty, param).map_err(|fault| fault.at(argument.span))?;
    }
    Ok((params.len(), *variadic))
}

/// The width of an integer or float, or of each lane of a vector of them.
fn lane_bits(types: &Types, ty: TypeId) -> Option<u32> {
    match types[types.scalar(ty)] {
        Type::Int(bits) => Some(bits),
        Type::Float(kind) => Some(kind.bits()),
        _ => None,
    }
}

pub fn cast(types: &Types, op: CastOp, opcode: &str, from: TypeId, to: TypeId) -> Fallible<()> {
    let Some(reason) = cast_obstacle(types, op, from, to) else { return Ok(()) };
    let (from, to) = (types.display(from), types.display(to));
    Err(Fault::invalid(format!("`{opcode}` cannot turn `{from}` into `{to}`: {reason}")))
}

fn cast_obstacle(types: &Types, op: CastOp, from: TypeId, to: TypeId) -> Option<String> {
    use Class::*;
    let (source, result, change) = match op {
        CastOp::Trunc => (Integer, Integer, Some(Ordering::Less)),
        CastOp::ZExt | CastOp::SExt => (Integer, Integer, Some(Ordering::Greater)),
        CastOp::FpTrunc => (Float, Float, Some(Ordering::Less)),
        CastOp::FpExt => (Float, Float, Some(Ordering::Greater)),
        CastOp::FpToUi | CastOp::FpToSi => (Float, Integer, None),
        CastOp::UiToFp | CastOp::SiToFp => (Integer, Float, None),
        CastOp::PtrToInt => (Pointer, Integer, None),
        CastOp::IntToPtr => (Integer, Pointer, None),
        CastOp::AddrSpaceCast => (Pointer, Pointer, None),
        CastOp::BitCast => return bitcast_obstacle(types, from, to).map(str::to_owned),
    };
    if !source.contains(types, from) || !result.contains(types, to) {
        return Some(format!("it turns {} into {}", source.name(), result.name()));
    }
    let reason = match change {
        _ if types.lanes(from) != types.lanes(to) => "the number of lanes must stay the same",
        Some(change) if lane_bits(types, to).cmp(&lane_bits(types, from)) != change => {
            if change == Ordering::Less {
                "the result must be narrower"
            } else {
                "the result must be wider"
            }
        }
        _ if op == CastOp::AddrSpaceCast && from == to => "the address spaces must differ",
        _ => return None,
    };
    Some(reason.to_owned())
}

fn bitcast_obstacle(types: &Types, from: TypeId, to: TypeId) -> Option<&'static str> {
    let lanes = |ty| types.lanes(ty).unwrap_or(1);
    if Class::Pointer.contains(types, from) || Class::Pointer.contains(types, to) {
        let alike = types.scalar(from) == types.scalar(to) && lanes(from) == lanes(to);
        return (!alike).then_some("pointers can only become as many pointers in the same address space");
    }
    match (lane_bits(types, from), lane_bits(types, to)) {
        (Some(source), Some(result)) => (source * lanes(from) != result * lanes(to)).then_some("the sizes differ"),
        _ => Some("it does not take structs or arrays"),
    }
}

pub fn select(types: &Types, condition: TypeId, chosen: TypeId, other: TypeId) -> Fallible<()> {
    require_same(types, "the second choice", other, chosen)?;
    let lanes_agree = types.lanes(condition).is_none_or(|lanes| types.lanes(chosen) == Some(lanes));
    if types[types.scalar(condition)] == Type::Int(1) && lanes_agree {
        return Ok(());
    }
    Err(must_be(types, "the condition", "`i1`, or one `i1` for each lane of the choices", condition))
}

/// The type of the lane that `extractelement` or `insertelement` reaches.
pub fn lane(types: &Types, opcode: &str, vector: TypeId, index: TypeId) -> Fallible<TypeId> {
    require(types.lanes(vector).is_some(), || format!("`{opcode}` takes a vector, not `{}`", types.display(vector)))?;
    require_integer(types, "the index of a lane", index)?;
    Ok(types.scalar(vector))
}

pub fn member(types: &Types, aggregate: TypeId, index: u64) -> Fallible<TypeId> {
    types.member(aggregate, index).ok_or_else(|| {
        let name = types.display(aggregate);
        Fault::invalid(match types[aggregate] {
            Type::Struct { .. } | Type::Array { .. } => format!("`{name}` has no member with the index {index}"),
            _ => format!("`{name}` is not a struct or an array, so it cannot be indexed"),
        })
    })
}

/// Checks the operands of a `shufflevector`, and lists its mask.
pub fn shuffle_mask(module: &Module, first: TypeId, second: TypeId, mask: ConstId) -> Fallible<Vec<Option<u32>>> {
    let (types, constant) = (&module.types, module.constant(mask));
    let available = 2 * types.lanes(first).ok_or_else(|| must_be(types, "the first operand", "a vector", first))?;
    require_same(types, "the second operand", second, first)?;
    let length = match types[constant.ty] {
        Type::Vector { lanes, element } if types[element] == Type::Int(32) => lanes as usize,
        _ => return Err(must_be(types, "the mask", "a vector of `i32`", constant.ty)),
    };
    let choice = |id: ConstId| match (&module.constant(id).kind, module.uniform_integer(id)) {
        (ConstKind::Undef | ConstKind::Poison, _) => Ok(None),
        (_, Some(index)) if index < u64::from(available) => Ok(Some(index as u32)),
        (_, Some(index)) => {
            Err(Fault::invalid(format!("the mask asks for lane {index}, but the operands have only {available}")))
        }
        (_, None) => Err(Fault::invalid("each lane of the mask must be a plain integer or `poison`")),
    };
    match &constant.kind {
        ConstKind::Aggregate(lanes) => lanes.iter().copied().map(choice).collect(),
        ConstKind::Splat(lane) => Ok(vec![choice(*lane)?; length]),
        _ => Ok(vec![choice(mask)?; length]),
    }
}

/// Follows the indices of a `getelementptr` into its source type.
pub struct AddressWalk {
    source: TypeId,
    /// Absent before the first index, which steps over whole values of the source type.
    reached: Option<TypeId>,
    /// The lanes of the result, once an operand has been a vector.
    pub lanes: Option<u32>,
}

impl AddressWalk {
    pub fn new(types: &Types, source: TypeId, base: TypeId) -> Fallible<Self> {
        require_class(types, "getelementptr", base, Class::Pointer)?;
        Ok(Self { source, reached: None, lanes: types.lanes(base) })
    }

    pub fn step(&mut self, module: &Module, index: Value, index_type: TypeId) -> Fallible<()> {
        let types = &module.types;
        require_integer(types, "an index", types.scalar(index_type))?;
        if let Some(lanes) = types.lanes(index_type) {
            let earlier = *self.lanes.get_or_insert(lanes);
            require(lanes == earlier, || format!("an index has {lanes} lanes, but an earlier operand has {earlier}"))?;
        }
        self.reached = Some(match self.reached.map(|ty| (ty, &types[ty])) {
            None => self.source,
            Some((_, Type::Array { element, .. } | Type::Vector { element, .. })) => *element,
            Some((ty, Type::Struct { .. })) => {
                let field = match index {
                    Value::Const(id) if types[types.scalar(index_type)] == Type::Int(32) => module.uniform_integer(id),
                    _ => None,
                };
                member(
                    types,
                    ty,
                    field.ok_or_else(|| Fault::invalid("an index into a struct must be a constant `i32`"))?,
                )?
            }
            Some((scalar, _)) => member(types, scalar, 0)?,
        });
        Ok(())
    }
}
