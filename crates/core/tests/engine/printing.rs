//! A module that is printed and parsed again is the same module: it prints alike, and lowers to the same code.

use crate::support::errors;
use std::fmt::Debug;
use whyasm_core::{Request, compile, example_of};
use whyasm_ir::*;

#[test]
fn print_then_parse_gives_the_same_module() {
    let requests: Vec<_> = whyasm_core::rules().iter().filter_map(|rule| example_of(&rule.id)).collect();
    let mut printed = 0;
    // Metadata is not printed, and this kind changes the code.
    for request in requests.iter().filter(|request| !request.source.contains("!fpmath")) {
        let Some(text) = print(&parse(&request.source).0) else { continue };
        let (again, diagnostics) = parse(&text);
        assert_eq!((diagnostics, print(&again)), (Vec::new(), Some(text.clone())), "{}", request.source);
        let comments: String = request.source.split_inclusive('\n').take_while(|line| line.starts_with(';')).collect();
        let report = compile(&Request { source: comments + &text, ..request.clone() });
        // A kernel's metadata has the names of its arguments, which are not printed.
        let code = |assembly: &str| assembly.split(".amdgpu_metadata").next().map(str::to_owned);
        assert_eq!(
            (errors(&report), code(&report.assembly)),
            (String::new(), code(&compile(request).assembly)),
            "{text}"
        );
        printed += 1;
    }
    assert!(10 * printed >= 8 * requests.len(), "only {printed} of {} were printed", requests.len());
}

const FLAGS: [(Flags, &str); 14] = [
    (Flags::INBOUNDS, " inbounds"),
    (Flags::NUW, " nuw"),
    (Flags::NSW, " nsw"),
    (Flags::EXACT, " exact"),
    (Flags::DISJOINT, " disjoint"),
    (Flags::NNEG, " nneg"),
    (Flags::SAMESIGN, " samesign"),
    (Flags::NNAN, " nnan"),
    (Flags::NINF, " ninf"),
    (Flags::NSZ, " nsz"),
    (Flags::ARCP, " arcp"),
    (Flags::CONTRACT, " contract"),
    (Flags::AFN, " afn"),
    (Flags::REASSOC, " reassoc"),
];

fn word(name: impl Debug) -> String {
    format!("{name:?}").to_lowercase()
}

fn list(items: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    Some(items.into_iter().collect::<Option<Vec<_>>>()?.join(", "))
}

fn when(condition: bool, text: &str) -> &str {
    if condition { text } else { "" }
}

fn aligned(separator: &str, align: Option<u64>) -> String {
    align.map(|bytes| format!("{separator} align {bytes}")).unwrap_or_default()
}

/// Absent for a module with more than the core language, or with no function.
fn print(module: &Module) -> Option<String> {
    let mut symbols: Vec<_> = module.symbols.iter().filter(|symbol| !symbol.name.starts_with("llvm.")).collect();
    symbols.sort_by_key(|symbol| symbol.span);
    let triple = module.triple.iter().map(|(triple, _)| Some(format!("target triple = \"{triple}\"\n")));
    let flag = |flag: &NamedMetadata| {
        Some(format!(
            "!llvm.module.flags = !{{!{{i32 1, !\"{}\", i32 {}}}}}\n",
            flag.name,
            module.metadata_integer(flag.value)?
        ))
    };
    let items = triple.chain(symbols.into_iter().map(|one| symbol(module, one))).chain(module.flags.iter().map(flag));
    let text: Option<String> = items.collect();
    text.filter(|text| text.contains("define"))
}

fn symbol(module: &Module, symbol: &Symbol) -> Option<String> {
    let is_plain =
        symbol.visibility == Visibility::Default && symbol.thread_local.is_none() && symbol.section.is_none();
    let linkage = match symbol.linkage {
        Linkage::External if is_plain => when(symbol.dso_local, "dso_local ").to_owned(),
        Linkage::Private | Linkage::Internal | Linkage::Weak if is_plain => word(symbol.linkage) + " ",
        _ => return None,
    };
    let (name, space) = (&symbol.name, symbol.address_space);
    match &symbol.kind {
        SymbolKind::Variable { ty, constant: is_constant, initializer, .. } => {
            let value = initializer.map_or_else(|| Some(module.types.display(*ty)), |id| typed_constant(module, id))?;
            let (external, unnamed) =
                (when(initializer.is_none(), "external "), when(symbol.unnamed_addr, "unnamed_addr "));
            let (kind, align) = (if *is_constant { "constant" } else { "global" }, aligned(",", symbol.align));
            Some(format!("@\"{name}\" = {external}{linkage}{unnamed}addrspace({space}) {kind} {value}{align}\n"))
        }
        SymbolKind::Function(function @ Function { signature, attributes, body }) => {
            let named = signature.params.iter().enumerate();
            let params = named.map(|(index, param)| Some(format!("{} %p{index}", parameter(module, param)?)));
            let params = list(params.chain(signature.variadic.then(|| Some("...".to_owned()))))?;
            let attributes: String =
                attributes.0.iter().map(|it| format!(" \"{}\"=\"{}\"", it.name, it.value)).collect();
            let head = format!("{linkage}{} @\"{name}\"({params}){attributes}", result(module, signature));
            let Some(body) = body else { return Some(format!("declare {head}\n")) };
            let mut text = format!("define {head}{} {{\n", aligned("", symbol.align));
            for (index, block) in body.blocks.iter().enumerate() {
                text += &format!("b{index}:\n");
                for index in block.insts.clone() {
                    let inst = &body.insts[index as usize];
                    let name = if inst.name == Name::None { String::new() } else { format!("%v{index} = ") };
                    let mut marks = body.annotations_of(whyasm_ir::InstId(index)).iter();
                    let is_marked = marks.any(|mark| mark.kind == whyasm_ir::AnnotationKind::Unpredictable);
                    let mark = when(is_marked, ", !unpredictable !{}");
                    text += &format!("  {name}{}{mark}\n", instruction(module, function, body, inst)?);
                }
            }
            Some(text + "}\n")
        }
        _ => None,
    }
}

fn passing(param: &Param) -> String {
    let extension = param.extension.map_or("", |kind| if kind == Extension::Zero { " zeroext" } else { " signext" });
    format!("{extension}{}{}", when(param.inreg, " inreg"), when(param.is_unaliased, " noalias"))
}

fn result(module: &Module, Signature { convention, result, .. }: &Signature) -> String {
    format!("{}{} {}", convention.as_deref().unwrap_or_default(), passing(result), module.types.display(result.ty))
}

fn parameter(module: &Module, param: &Param) -> Option<String> {
    let byval = param.byval.map(|ty| format!(" byval({})", module.types.display(ty))).unwrap_or_default();
    let (ty, sret) = (module.types.display(param.ty), when(param.sret, " sret(i8)"));
    param.special.is_none().then(|| format!("{ty}{}{sret}{byval}{}", passing(param), aligned("", param.align)))
}

fn typed_constant(module: &Module, id: ConstId) -> Option<String> {
    Some(format!("{} {}", module.types.display(module.constant(id).ty), constant(module, id)?))
}

fn constant(module: &Module, id: ConstId) -> Option<String> {
    let Constant { ty, kind } = module.constant(id);
    let members = |ids: &[ConstId]| list(ids.iter().map(|&id| typed_constant(module, id)));
    Some(match (kind, &module.types[*ty]) {
        (ConstKind::Bits(words), Type::Int(_)) => {
            words.iter().rev().fold("u0x".to_owned(), |text, word| format!("{text}{word:016X}"))
        }
        (ConstKind::Bits(words), Type::Float(FloatKind::Half)) => format!("0xH{:04X}", words[0]),
        (ConstKind::Bits(words), Type::Float(FloatKind::Double)) => format!("0x{:016X}", words[0]),
        (ConstKind::Bits(words), Type::Float(FloatKind::Float)) => {
            format!("0x{:016X}", f64::from(f32::from_bits(words[0] as u32)).to_bits())
        }
        (ConstKind::Zero, _) => "zeroinitializer".to_owned(),
        (ConstKind::Undef | ConstKind::Poison, _) => word(kind),
        (ConstKind::Splat(lane), _) => format!("splat ({})", members(&[*lane])?),
        (ConstKind::Aggregate(ids), Type::Vector { .. }) => format!("<{}>", members(ids)?),
        (ConstKind::Aggregate(ids), Type::Array { .. }) => format!("[{}]", members(ids)?),
        (ConstKind::Aggregate(ids), Type::Struct { packed: false, .. }) => format!("{{{}}}", members(ids)?),
        (ConstKind::Address(id), _) => format!("@\"{}\"", module.symbol(*id).name),
        _ => return None,
    })
}

fn instruction(module: &Module, function: &Function, body: &Body, inst: &Inst) -> Option<String> {
    use InstKind::*;
    let bare = |value: &Value| match *value {
        Value::Param(index) => Some(format!("%p{index}")),
        Value::Inst(id) => Some(format!("%v{}", id.0)),
        Value::Const(id) => constant(module, id),
    };
    let show = |ty: &TypeId| module.types.display(*ty);
    let typed = |value: &Value| Some(format!("{} {}", show(&function.type_of(module, body, *value)), bare(value)?));
    let all = |values: &[&Value]| list(values.iter().map(|value| typed(value)));
    let indices = |path: &[u32]| path.iter().map(|index| format!(", {index}")).collect::<String>();
    let (ty, flags) =
        (show(&inst.ty), FLAGS.iter().filter(|flag| inst.flags.has(flag.0)).map(|flag| flag.1).collect::<String>());
    Some(match &inst.kind {
        Binary(op, a, b) => format!("{}{flags} {}, {}", word(op), typed(a)?, bare(b)?),
        FNeg(a) => format!("fneg{flags} {}", typed(a)?),
        Freeze(a) => format!("freeze {}", typed(a)?),
        Cast(op, a) => format!("{}{flags} {} to {ty}", word(op), typed(a)?),
        ICmp(test, a, b) => format!("icmp{flags} {} {}, {}", word(test), typed(a)?, bare(b)?),
        FCmp(test, a, b) => format!("fcmp{flags} {} {}, {}", word(test), typed(a)?, bare(b)?),
        Select(test, a, b) => format!("select{flags} {}", all(&[test, a, b])?),
        ExtractElement { vector, index } => format!("extractelement {}", all(&[vector, index])?),
        InsertElement { vector, element, index } => format!("insertelement {}", all(&[vector, element, index])?),
        ShuffleVector { first, second, mask } => {
            let lanes =
                mask.iter().map(|lane| Some(lane.map_or("i32 poison".to_owned(), |lane| format!("i32 {lane}"))));
            format!("shufflevector {}, <{} x i32> <{}>", all(&[first, second])?, mask.len(), list(lanes)?)
        }
        ExtractValue { aggregate, path } => format!("extractvalue {}{}", typed(aggregate)?, indices(path)),
        InsertValue { aggregate, element, path } => {
            format!("insertvalue {}{}", all(&[aggregate, element])?, indices(path))
        }
        Alloca { ty, count, align } => {
            let Type::Ptr { address_space } = module.types[inst.ty] else { return None };
            let what = list([Some(show(ty))].into_iter().chain(count.iter().map(typed)))?;
            format!("alloca {what}{}, addrspace({address_space})", aligned(",", *align))
        }
        Load { address, align, volatile } => {
            format!("load{} {ty}, {}{}", when(*volatile, " volatile"), typed(address)?, aligned(",", *align))
        }
        Store { value, address, align, volatile } => {
            format!("store{} {}{}", when(*volatile, " volatile"), all(&[value, address])?, aligned(",", *align))
        }
        GetElementPtr { source, base, indices } => {
            format!("getelementptr{flags} {}, {}", show(source), list([base].into_iter().chain(indices).map(typed))?)
        }
        Phi(edges) => {
            format!(
                "phi{flags} {ty} {}",
                list(edges.iter().map(|(value, from)| Some(format!("[{}, %b{}]", bare(value)?, from.0))))?
            )
        }
        Call(call) if !call.signature.variadic => {
            let argument = |(param, value)| Some(format!("{} {}", parameter(module, param)?, bare(value)?));
            let arguments = list(call.signature.params.iter().zip(&call.args).map(argument))?;
            let tail = ["", "tail ", "musttail "][call.tail as usize];
            format!("{tail}call{flags} {} {}({arguments})", result(module, &call.signature), bare(&call.callee)?)
        }
        Ret(value) => format!("ret {}", value.as_ref().map_or(Some("void".to_owned()), typed)?),
        Br(to) => format!("br label %b{}", to.0),
        CondBr(test, yes, no) => format!("br {}, label %b{}, label %b{}", typed(test)?, yes.0, no.0),
        Switch { value, default, cases } => {
            let case =
                |(id, to): &(ConstId, BlockId)| Some(format!("{}, label %b{} ", typed_constant(module, *id)?, to.0));
            format!(
                "switch {}, label %b{} [{}]",
                typed(value)?,
                default.0,
                cases.iter().map(case).collect::<Option<String>>()?
            )
        }
        Unreachable => "unreachable".to_owned(),
        _ => return None,
    })
}
