//! Where variables lie in a work-group's local memory.
//!
//! Those that any function names come first, in the module's order, so that a function and every kernel that may call
//! it agree. A kernel's own follow as it names them.

use crate::hardware::{Chip, space};
use crate::state::frame::Frame;
use crate::subtarget::Builder;
use crate::subtarget::abi::Entry;
use rustc_hash::FxHashSet;
use whyasm_ir::{Body, ConstId, ConstKind, Diagnostic, InstKind, Module, Symbol, SymbolKind, Value};
use whyasm_rules::{NodeId, Ty, pass_rules};

pass_rules! {
    LOCAL = required Build "amdgpu.local.place" "A variable in the work-group's local memory gets a fixed address there, which is a constant.";
}

/// Its size and alignment, if it is a variable in local memory.
fn extent(module: &Module, symbol: &Symbol) -> Option<(u64, u64)> {
    let SymbolKind::Variable { ty, .. } = symbol.kind else { return None };
    let layout = Chip::data_layout();
    let align = || symbol.align.unwrap_or_else(|| layout.align_of(&module.types, ty));
    (symbol.address_space == space::LOCAL).then(|| (layout.alloc_size(&module.types, ty), align()))
}

fn address(frame: &mut Frame, name: &str, (bytes, align): (u64, u64)) -> u64 {
    let next = frame.local_bytes.next_multiple_of(align).min(u32::MAX.into());
    if !frame.variables.contains_key(name) {
        frame.local_bytes = next + bytes.min(u32::MAX.into());
    }
    *frame.variables.entry(name.to_owned()).or_insert(next)
}

fn constants(kind: &InstKind, found: &mut Vec<ConstId>) {
    kind.for_each_operand(|value| found.extend(if let Value::Const(id) = value { Some(id) } else { None }));
}

/// The numbers of the symbols that functions name, other than kernels and shaders.
fn named_by_functions(module: &Module) -> FxHashSet<u32> {
    let is_launched = |convention| Entry::named(convention).is_some_and(Entry::is_launched);
    let functions = module.symbols.iter().filter_map(Symbol::function);
    let called = functions.filter(|function| !is_launched(function.signature.convention.as_deref()));
    named_by(module, called.flat_map(|function| &function.body))
}

fn named_by<'m>(module: &Module, bodies: impl IntoIterator<Item = &'m Body>) -> FxHashSet<u32> {
    let (mut waiting, mut seen, mut named) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
    bodies.into_iter().flat_map(|body| &body.insts).for_each(|inst| constants(&inst.kind, &mut waiting));
    while let Some(id) = waiting.pop() {
        match &module.constant(id).kind {
            _ if !seen.insert(id) => {}
            ConstKind::Address(symbol) => _ = named.insert(symbol.0),
            ConstKind::Aggregate(members) => waiting.extend(members),
            ConstKind::Splat(lane) => waiting.push(*lane),
            ConstKind::Expression(kind) => constants(kind, &mut waiting),
            _ => {}
        }
    }
    named
}

/// Places the variables that functions name.
fn place_shared(frame: &mut Frame, module: &Module) {
    let variables =
        module.symbols.iter().zip(0..).filter_map(|(symbol, id)| Some((symbol, id, extent(module, symbol)?)));
    let (mut variables, mut named) = (variables.filter(|variable| variable.2.0 > 0).peekable(), FxHashSet::default());
    if variables.peek().is_some() {
        named = named_by_functions(module);
    }
    variables
        .filter(|variable| named.contains(&variable.1))
        .for_each(|(symbol, _, extent)| _ = address(frame, &symbol.name, extent));
}

/// One that is called through a pointer is absent.
pub(super) fn all_callees<'m>(module: &'m Module, body: &'m Body) -> impl Iterator<Item = Option<&'m Symbol>> {
    let callee = |kind: &InstKind| match kind {
        InstKind::Call(call) => Some(module.named_symbol(call.callee).map(|symbol| module.symbol(symbol))),
        _ => None,
    };
    body.insts.iter().filter_map(move |inst| callee(&inst.kind))
}

/// Other than intrinsics.
fn callees<'m>(module: &'m Module, body: &'m Body) -> impl Iterator<Item = Option<&'m Symbol>> {
    all_callees(module, body).filter(|callee| !callee.is_some_and(|symbol| symbol.name.starts_with("llvm.")))
}

fn makes_calls(module: &Module, body: &Body) -> bool {
    callees(module, body).next().is_some()
}

/// A callee that cannot be read may call any function.
fn may_call_for_local(module: &Module, kernel: &Body) -> bool {
    let (mut waiting, mut seen, mut reached) = (vec![kernel], FxHashSet::default(), Vec::new());
    while let Some(caller) = waiting.pop() {
        for callee in callees(module, caller) {
            let Some((symbol, body)) = callee.and_then(|it| Some((it, it.function()?.body.as_ref()?))) else {
                return true;
            };
            if seen.insert(&symbol.name) {
                waiting.push(body);
                reached.push(body);
            }
        }
    }
    named_by(module, reached).into_iter().any(|id| extent(module, &module.symbols[id as usize]).is_some())
}

fn kernels(module: &Module) -> impl Iterator<Item = &Body> {
    module.symbols.iter().filter_map(|symbol| match &symbol.kind {
        SymbolKind::Function(function)
            if Entry::named(function.signature.convention.as_deref()) == Some(Entry::Kernel) =>
        {
            function.body.as_ref()
        }
        _ => None,
    })
}

/// A kernel whose calls may lead to a local variable has room for all that functions name.
pub fn study(cx: &mut Builder, module: &Module, body: &Body) {
    if cx.target.abi.entry.is_launched() {
        if may_call_for_local(module, body) {
            place_shared(&mut cx.state.frame, module);
        }
        let frame = &mut cx.state.frame;
        frame.shared_local_bytes = frame.local_bytes;
        frame.local_bytes = frame.local_bytes.max(cx.target.reserved_local_bytes.into());
    }
}

pub fn place_variable(cx: &mut Builder, module: &Module, symbol: &Symbol) -> Option<Result<NodeId, Diagnostic>> {
    let name = &symbol.name;
    let refusal = |what: &str| Some(Err(Diagnostic::unsupported(format_args!("the variable @{name}, {what},"))));
    let is_open = |value: ConstId| matches!(module.constant(value).kind, ConstKind::Undef | ConstKind::Poison);
    let is_first_in_function = !cx.target.abi.entry.is_launched() && cx.state.frame.variables.is_empty();
    let (bytes, align) = match (extent(module, symbol), &symbol.kind) {
        _ if Chip::data_layout().pointer_bits(symbol.address_space) == 64 => return None,
        (None, _) if symbol.address_space == space::LOCAL => return refusal("whose size is not declared"),
        (None, _) => return refusal("which is in neither global nor local memory"),
        (_, &SymbolKind::Variable { initializer: Some(value), .. }) if !is_open(value) => {
            return refusal("which is in local memory and has an initial value");
        }
        (Some((0, _)), _) if !cx.target.abi.entry.is_launched() => {
            return refusal("whose size is given at launch and which is named outside a kernel");
        }
        (Some(_), _) if cx.target.abi.entry == Entry::Graphics => {
            return refusal("which is in local memory and is named by a function that shaders call");
        }
        (Some(_), _) if is_first_in_function && kernels(module).next().is_none() => {
            return refusal("which is in local memory, for which only a kernel of the same module can make room");
        }
        (Some(extent), _) => extent,
    };
    if bytes == 0 {
        // It starts where the others end, which is not known yet.
        let frame = &mut cx.state.frame;
        frame.dynamic_align = frame.dynamic_align.max(align);
        return None;
    } else if is_first_in_function {
        place_shared(&mut cx.state.frame, module);
    }
    let address = address(&mut cx.state.frame, name, (bytes, align));
    // clang leaves such a function beside each OpenCL kernel, so it cannot be refused.
    let is_homeless = is_first_in_function && !kernels(module).any(|body| makes_calls(module, body));
    let mut attempt =
        cx.attempt(&LOCAL, None).remarking(|| format!("@{name} has the fixed address {address} in local memory."));
    if is_homeless {
        attempt = attempt.remarking(String::new).captioned(|| "trap".to_owned()).for_purpose(|| {
            format!("Only a kernel can make room for @{name} in local memory, and no kernel of this module makes a call. So this function cannot be run rightly, and it stops the wave.")
        });
    }
    let fired = cx.decide(attempt.saying(|| match is_homeless {
        true => {
            format!("no kernel of this module makes a call, so no caller has room for @{name}, and the function traps")
        }
        false => format!("@{name} takes {bytes} bytes from address {address}"),
    }));
    if is_homeless {
        cx.state.frame.homeless = fired.map(|fired| fired.origin());
    }
    Some(Ok(cx.int(Ty::int(32), address as i64)))
}
