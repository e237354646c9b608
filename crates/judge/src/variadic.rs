//! Gives variadic functions something to read.

use whyasm_ir::{Body, FloatKind, InstKind, Module, Name, Param, Promised, SymbolKind, Type, TypeId, Types, Value};

/// Enough to fill every convention's registers, and go on to the stack.
const UNNAMED_ARGUMENTS: usize = 24;

/// A longer chain of casts and offsets is not followed.
const MAX_STEPS: u32 = 8;

/// Adds unnamed parameters to each function that starts a `va_list`, of the types that it seems to read. They get
/// inputs like the others. A wrong guess does no harm, as both sides pass them as the convention says.
pub fn add_variable_arguments(module: &mut Module) {
    for index in 0..module.symbols.len() {
        let function = module.symbols[index].function().filter(|function| function.signature.variadic);
        let Some(body) = function.and_then(|function| function.body.as_ref()) else { continue };
        let starts = |kind: &InstKind| {
            let InstKind::Call(call) = kind else { return false };
            module.named_symbol(call.callee).is_some_and(|id| module.symbol(id).name.starts_with("llvm.va_start"))
        };
        if !body.insts.iter().any(|inst| starts(&inst.kind)) {
            continue;
        }
        let mut read = types_read(&module.types, body);
        if read.is_empty() {
            read = [Type::Int(64), Type::Float(FloatKind::Double)].map(|ty| module.types.intern(ty)).into();
        }
        let SymbolKind::Function(function) = &mut module.symbols[index].kind else { continue };
        let span = function.signature.result.span;
        let unnamed = read.iter().cycle().take(UNNAMED_ARGUMENTS).map(|&ty| Param {
            ty,
            extension: None,
            inreg: false,
            sret: false,
            is_unnamed: true,
            byval: None,
            byref: None,
            align: None,
            is_unaliased: false,
            is_read_only: false,
            is_write_only: false,
            promised: Promised::default(),
            special: None,
            span,
        });
        function.signature.params.extend(unnamed);
        function.body.iter_mut().for_each(|body| body.param_names.extend([Name::None; UNNAMED_ARGUMENTS]));
    }
}

/// Those of `va_arg`, and of the loads through a pointer that was itself loaded from the stack.
fn types_read(types: &Types, body: &Body) -> Vec<TypeId> {
    let is_passed = |ty: &TypeId| {
        matches!(
            types[*ty],
            Type::Int(32 | 64) | Type::Float(FloatKind::Float | FloatKind::Double) | Type::Ptr { address_space: 0 }
        )
    };
    let reads = body.insts.iter().filter(|inst| match inst.kind {
        InstKind::Load { address, .. } => loads_behind(body, address, MAX_STEPS) == Some(1),
        ref kind => matches!(kind, InstKind::VaArg(_)),
    });
    reads.map(|inst| inst.ty).filter(is_passed).collect()
}

/// How many loads lie between an `alloca` and a pointer.
fn loads_behind(body: &Body, pointer: Value, steps: u32) -> Option<u32> {
    let Value::Inst(id) = pointer else { return None };
    let behind = |value| loads_behind(body, value, steps.checked_sub(1)?);
    match &body.insts[id.0 as usize].kind {
        InstKind::Alloca { .. } => Some(0),
        &InstKind::Load { address, .. } => Some(behind(address)? + 1),
        &(InstKind::GetElementPtr { base: value, .. }
        | InstKind::Cast(_, value)
        | InstKind::Binary(_, value, _)
        | InstKind::Select(_, value, _)) => behind(value),
        InstKind::Phi(edges) => edges.iter().take(2).find_map(|&(value, _)| behind(value)),
        InstKind::Call(call) => behind(*call.args.first()?),
        _ => None,
    }
}
