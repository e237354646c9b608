//! What each IR instruction does, in words.

use super::operations::{comparison, shuffle, wording};
use super::sentence::shortened;
use super::{Ir, counted, listed};
use crate::graph::Predicate;
use std::cell::OnceCell;
use whyasm_ir::{AtomicAction, BinaryOp, Call, CastOp, ConstKind, InstKind, Type, TypeId, Value};
use whyasm_rules::RuleValue;

/// In the order of `BinaryOp`, and of `CastOp`.
const BINARY: &str = "add sub mul udiv sdiv urem srem shl lshr ashr and or xor fadd fsub fmul fdiv frem";
const CASTS: &str = "trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint inttoptr bitcast addrspacecast";

/// One IR instruction in four forms.
#[derive(Clone, Debug)]
pub struct Gloss {
    /// "computes %sum = %a + %b"
    pub deed: String,
    /// "%sum = %a + %b"
    pub goal: String,
    /// "the sum %sum"
    pub noun: String,
    /// "add %b to %a"
    pub caption: String,
}

impl Gloss {
    fn of_value(name: &str, noun: &str, formula: &str, caption: String) -> Self {
        let goal = format!("{name} = {formula}");
        Self { deed: format!("computes {goal}"), goal, noun: format!("the {noun} {name}"), caption }
    }

    fn of_effect(deed: String, noun: String, caption: String) -> Self {
        Self { deed, goal: noun.clone(), noun, caption }
    }
}

impl Ir<'_> {
    pub fn gloss(&self, index: u32) -> Gloss {
        let glosses = self.glosses.get_or_init(|| vec![OnceCell::new(); self.body.insts.len()]);
        glosses[index as usize].get_or_init(|| self.gloss_anew(index)).clone()
    }

    fn gloss_anew(&self, index: u32) -> Gloss {
        let (inst, name) = (&self.body.insts[index as usize], self.result(index));
        let plain = |noun: &str, formula: String, caption: String| Gloss::of_value(&name, noun, &formula, caption);
        let taking = |noun: &str, formula: String| plain(noun, formula.clone(), format!("take {formula}"));
        let values = |values: &[Value]| values.iter().map(|&value| self.value(value)).collect::<Vec<_>>();
        let lane = self.lane;
        let block = |block: whyasm_ir::BlockId| self.block(block.0).unwrap_or_default();
        match inst.kind {
            InstKind::Binary(BinaryOp::Xor, a, b) if matches!(&*self.value(b), "-1" | "true") => {
                self.operation("not", &name, &values(&[a]))
            }
            InstKind::Binary(op, a, b) => self.operation(word(BINARY, op as usize), &name, &values(&[a, b])),
            InstKind::FNeg(a) => self.operation("fneg", &name, &values(&[a])),
            InstKind::Freeze(a) => self.operation("freeze", &name, &values(&[a])),
            InstKind::Select(c, a, b) => self.operation("select", &name, &values(&[c, a, b])),
            InstKind::Cast(op, a) => {
                self.operation(word(CASTS, op as usize), &name, &[self.value(a), self.size_of(op, inst.ty)])
            }
            InstKind::ICmp(..) | InstKind::FCmp(..) => {
                let test = self.test(&inst.kind).unwrap_or_default();
                plain("comparison", format!("({test})"), format!("test {test}"))
            }
            InstKind::ExtractElement { vector, index } => {
                taking(lane, format!("{lane} {} of {}", self.value(index), self.value(vector)))
            }
            InstKind::InsertElement { vector, .. }
                if matches!(self.definition(vector), Some(InstKind::InsertElement { .. })) =>
            {
                let (goal, noun) = (format!("building the vector {name}"), format!("the vector {name}"));
                Gloss {
                    deed: format!("builds {noun} from separate values"),
                    goal,
                    caption: format!("build {noun}"),
                    noun,
                }
            }
            InstKind::InsertElement { vector, element, index } => {
                let base = if self.is_undefined(vector) { "a vector".to_owned() } else { self.value(vector) };
                let place = format!("{} in {lane} {}", self.value(element), self.value(index));
                plain("vector", format!("{base} with {place}"), format!("put {place}"))
            }
            InstKind::ShuffleVector { first, second, ref mask } => match self.definition(first) {
                Some(&InstKind::InsertElement { element, index, .. })
                    if self.value(index) == "0" && mask.iter().flatten().all(|&lane| lane == 0) =>
                {
                    let spread = format!("{} in every {lane}", self.value(element));
                    plain("vector", spread.clone(), format!("put {spread}"))
                }
                _ => {
                    let count = self.module.types.lanes(self.type_of(first)).unwrap_or(1);
                    taking("shuffle", shuffle(mask, count, [&self.value(first), &self.value(second)], lane))
                }
            },
            InstKind::ExtractValue { aggregate, ref path } => {
                taking("member", format!("member {} of {}", path.first().unwrap_or(&0), self.value(aggregate)))
            }
            InstKind::InsertValue { element, .. } => {
                taking("aggregate", format!("an aggregate with {} in it", self.value(element)))
            }
            InstKind::Alloca { .. } => plain("variable", "room on the stack".into(), format!("make room for {name}")),
            InstKind::GetElementPtr { source, base, ref indices } => {
                let formula = match self.element(source, base, indices) {
                    Some(element) if element.starts_with("field") => format!("the address of {element}"),
                    Some(element) if element.ends_with(']') && !element.contains(' ') => format!("&{element}"),
                    Some(distance) => format!("the address {distance}"),
                    None => format!("an address within {}", self.value(base)),
                };
                plain("address", formula.clone(), format!("find {formula}"))
            }
            InstKind::Load { address, .. } => {
                let what = format!("{name} from {}", self.place(address));
                let (deed, goal) = (format!("loads {what}"), format!("the load of {what}"));
                Gloss { deed, goal, noun: format!("the load of {name}"), caption: format!("load {what}") }
            }
            InstKind::Store { value, address, .. } => {
                let (value, place) = (self.value(value), self.place(address));
                let (goal, noun) = (format!("the store of {value} to {place}"), format!("the store to {place}"));
                Gloss { deed: format!("stores {value} to {place}"), goal, noun, caption: format!("store {value}") }
            }
            InstKind::Atomic(ref atomic) => {
                let Some(&address) = atomic.operands.first() else {
                    let deed = "keeps the memory accesses before the fence from being seen after those behind it";
                    return Gloss::of_effect(deed.to_owned(), "the fence".to_owned(), "order memory".to_owned());
                };
                let what =
                    format!("atomic {} at {}", AtomicAction::WORDS[atomic.action as usize].0, self.place(address));
                Gloss::of_effect(format!("does the {what}"), format!("the {what}"), what)
            }
            InstKind::Call(ref call) | InstKind::Invoke { ref call, .. } => self.call(call, &name),
            InstKind::Phi(_) => {
                let noun = if self.is_loop_variable(index) { "loop variable" } else { "phi" };
                Gloss { goal: format!("the {noun} {name}"), ..plain(noun, "a phi".to_owned(), format!("set {name}")) }
            }
            InstKind::VaArg(_) => taking("argument", "the next variable argument".to_owned()),
            InstKind::LandingPad { .. } => taking("exception", "the exception that was thrown".to_owned()),
            InstKind::Resume(_) => {
                Gloss::of_effect("passes the exception on".into(), "the resume".into(), "pass the exception on".into())
            }
            InstKind::Ret(value) => {
                let value = value.map(|value| format!(" {}", self.value(value))).unwrap_or_default();
                let deed = format!("the function is done, and returns{value} to its caller");
                Gloss::of_effect(deed, "the return".to_owned(), format!("return{value}"))
            }
            InstKind::Br(to) => {
                let to = block(to);
                Gloss::of_effect(format!("goes on to {to}"), format!("the branch to {to}"), format!("go to {to}"))
            }
            InstKind::CondBr(condition, then, otherwise) => {
                let (then, otherwise) = (block(then), block(otherwise));
                let deed = format!("goes to {then} if {}, and to {otherwise} if not", self.condition(condition, true));
                let ways = format!("{then} or {otherwise}");
                Gloss::of_effect(deed, format!("the branch to {ways}"), format!("go to {ways}"))
            }
            InstKind::Switch { value, .. } | InstKind::IndirectBr(value, _) => {
                let value = self.value(value);
                let (deed, noun) = (format!("goes to the case for {value}"), format!("the switch on {value}"));
                Gloss::of_effect(deed, noun, format!("switch on {value}"))
            }
            InstKind::Unreachable => {
                let deed = "the IR says that this place is never reached".to_owned();
                Gloss::of_effect(deed, "the unreachable end".to_owned(), "never reached".to_owned())
            }
        }
    }

    fn operation(&self, operation: &str, name: &str, operands: &[String]) -> Gloss {
        let call = || format!("{operation}({})", operands.join(", "));
        match wording(operation) {
            Some(words) => Gloss::of_value(name, words.noun, &words.formula(operands), words.command(operands)),
            None => Gloss::of_value(name, "value", &call(), format!("take {}", call())),
        }
    }

    fn call(&self, call: &Call, name: &str) -> Gloss {
        let arguments: Vec<String> = call.args.iter().map(|&argument| self.value(argument)).collect();
        let symbol = self.module.named_symbol(call.callee).map(|symbol| &self.module.symbol(symbol).name);
        let Some(intrinsic) = symbol.and_then(|name| name.strip_prefix("llvm.")).map(without_types) else {
            let callee = match call.callee {
                Value::Const(id) if matches!(self.module.constant(id).kind, ConstKind::Assembly { .. }) => {
                    "the inline assembly".to_owned()
                }
                callee if symbol.is_some() => self.value(callee),
                callee => format!("the function that {} points to", self.value(callee)),
            };
            let with = if arguments.is_empty() { String::new() } else { format!(" with {}", listed(arguments, 3)) };
            let result = if name.is_empty() { String::new() } else { format!(", which gives {name}") };
            let deed = format!("calls {callee}{with}{result}");
            return Gloss::of_effect(deed, format!("the call of {callee}"), format!("call {callee}"));
        };
        match (intrinsic, &arguments[..]) {
            ("memcpy" | "memmove" | "memcpy.inline", [to, from, length, ..]) => {
                let what = format!("{length} bytes from {from} to {to}");
                Gloss::of_effect(format!("copies {what}"), format!("the copy of {what}"), format!("copy {what}"))
            }
            ("memset" | "memset.inline", [to, byte, length, ..]) => {
                let what = format!("{length} bytes at {to} with {byte}");
                Gloss::of_effect(format!("fills {what}"), format!("the filling of {what}"), format!("fill {what}"))
            }
            ("fshl", [a, b, by]) if a == b => self.operation("rotl", name, &[a.clone(), by.clone()]),
            ("fshr", [a, b, by]) if a == b => self.operation("rotr", name, &[a.clone(), by.clone()]),
            ("trunc", _) => self.operation("ftrunc", name, &arguments),
            _ if name.is_empty() => {
                let what = format!("@llvm.{}", shortened(intrinsic, 40));
                Gloss::of_effect(format!("does what {what} asks for"), what.clone(), format!("do {what}"))
            }
            _ if wording(&intrinsic.replace('.', "_")).is_some() => {
                self.operation(&intrinsic.replace('.', "_"), name, &arguments)
            }
            _ => self.operation(intrinsic, name, &arguments[..arguments.len().min(3)]),
        }
    }

    fn is_undefined(&self, value: Value) -> bool {
        matches!(value, Value::Const(id) if matches!(self.module.constant(id).kind, ConstKind::Poison | ConstKind::Undef))
    }

    /// What a conversion to this type is said to give.
    fn size_of(&self, cast: CastOp, ty: TypeId) -> String {
        let types = &self.module.types;
        match types[types.scalar(ty)] {
            Type::Int(bits) if matches!(cast, CastOp::Trunc | CastOp::ZExt | CastOp::SExt) => counted(bits, "bit"),
            _ => types.display(ty),
        }
    }

    /// What a comparison tests: `%i < %n`.
    pub(super) fn test(&self, kind: &InstKind) -> Option<String> {
        self.outcome(kind, true)
    }

    fn outcome(&self, kind: &InstKind, holds: bool) -> Option<String> {
        let (outcomes, a, b, is_unsigned) = match *kind {
            InstKind::ICmp(predicate, a, b) => {
                let predicate = Predicate::from(predicate);
                let tested = if holds { predicate } else { predicate.inverse() };
                (tested.to_raw(), a, b, !predicate.is_signed())
            }
            // With NaNs, the opposite of `<` is not `>=`.
            InstKind::FCmp(predicate, a, b) if holds => (predicate as i64, a, b, false),
            _ => return None,
        };
        let is_unordered = matches!(kind, InstKind::FCmp(..)) && matches!(outcomes, 9..=13);
        let test = comparison(outcomes, [&self.value(a), &self.value(b)], is_unsigned);
        Some(if is_unordered { format!("{test} or either is a NaN") } else { test })
    }

    /// A branch's condition, or its opposite, as a clause.
    pub fn condition(&self, condition: Value, holds: bool) -> String {
        let test = self.definition(condition).and_then(|kind| self.outcome(kind, holds));
        test.unwrap_or_else(|| format!("{} is {holds}", self.value(condition)))
    }
}

fn word(words: &'static str, index: usize) -> &'static str {
    words.split(' ').nth(index).unwrap_or_default()
}

/// `smax.v4i32` is `smax`.
fn without_types(mut name: &str) -> &str {
    let is_type =
        |word: &str| word.starts_with(['i', 'f', 'v', 'p']) && word[1..].starts_with(|c: char| c.is_ascii_digit());
    while let Some((before, _)) = name.rsplit_once('.').filter(|(_, last)| is_type(last)) {
        name = before;
    }
    name
}
