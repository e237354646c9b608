//! A function's IR, as reasons name it.

use super::Gloss;
use super::pointers::Pointers;
use super::sentence::{shortened, symbol};
use crate::graph::reverse_postorder;
use crate::journal::Settings;
use crate::lists::Lists;
use crate::view::write_lane;
use smallvec::SmallVec;
use std::cell::OnceCell;
use whyasm_ir::{
    Arrange, BinaryOp, Body, CastOp, ConstId, ConstKind, Function, InstKind, Module, Name, Type, TypeId, Value,
    Variable,
};
use whyasm_rules::{Ty, sign_extended};

/// A longer name is cut short, or it would leave no room for the reason.
pub(super) const MAX_NAME: usize = 40;
/// The most lanes of a constant that are written out.
const MAX_LANES: usize = 4;

pub struct Ir<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    pub body: &'a Body,
    pub(super) source: &'a str,
    /// Those of the module's debug information.
    pub(super) variables: &'a [Variable<'a>],
    /// Where each line of the reader's text starts in `source`.
    line_starts: &'a [u32],
    /// The target's word for a vector's element.
    pub(super) lane: &'static str,
    pub(super) glosses: OnceCell<Vec<OnceCell<Gloss>>>,
    loop_variables: OnceCell<Vec<bool>>,
    users: OnceCell<Lists<u32>>,
    /// Each block's place in reverse postorder.
    places: OnceCell<Vec<u32>>,
    pub(super) pointers: OnceCell<Pointers>,
}

impl<'a> Ir<'a> {
    pub(crate) fn new(
        (module, function, body): (&'a Module, &'a Function, &'a Body),
        source: &'a str,
        Settings { line_starts, variables, .. }: Settings<'a>,
        lane: &'static str,
    ) -> Self {
        let (glosses, loop_variables, users, places, pointers) = Default::default();
        Self {
            module,
            function,
            body,
            source,
            variables,
            line_starts,
            lane,
            glosses,
            loop_variables,
            users,
            places,
            pointers,
        }
    }

    pub fn kind(&self, instruction: u32) -> &'a InstKind {
        &self.body.insts[instruction as usize].kind
    }

    /// The instruction that gives a value.
    pub(super) fn definition(&self, value: Value) -> Option<&'a InstKind> {
        if let Value::Inst(id) = value { Some(self.kind(id.0)) } else { None }
    }

    pub(super) fn type_of(&self, value: Value) -> TypeId {
        self.function.type_of(self.module, self.body, value)
    }

    pub(super) fn name(&self, name: Name) -> String {
        match name {
            Name::Number(number) => format!("%{number}"),
            Name::Written(span) => ["%", &shortened(span.text(self.source), MAX_NAME)].concat(),
            Name::None => String::new(),
        }
    }

    /// Empty if it has no result.
    pub fn result(&self, instruction: u32) -> String {
        self.name(self.body.insts[instruction as usize].name)
    }

    /// Absent for a block that a pass has added.
    pub fn block(&self, block: u32) -> Option<String> {
        let name = self.body.blocks.get(block as usize)?.name;
        Some(if name == Name::None { "the entry".to_owned() } else { self.name(name) })
    }

    pub fn block_of(&self, instruction: u32) -> u32 {
        self.body.blocks.partition_point(|block| block.insts.end <= instruction) as u32
    }

    pub fn value(&self, value: Value) -> String {
        match value {
            Value::Param(index) => self.name(self.body.param_names[index as usize]),
            Value::Inst(id) => self.result(id.0),
            Value::Const(id) => self.constant(id),
        }
    }

    /// A constant is shown as the number that an unsigned operation takes it for.
    pub(super) fn unsigned(&self, value: Value) -> String {
        let number = self.number(value).filter(|_| self.bits(value).is_some());
        number.map_or_else(|| self.value(value), |number| number.to_string())
    }

    fn constant(&self, id: ConstId) -> String {
        let (constant, types) = (self.module.constant(id), &self.module.types);
        let symbol = |named| symbol(&self.module.symbol(named).name, MAX_NAME);
        match (&constant.kind, &types[constant.ty]) {
            (ConstKind::Bits(words), &Type::Int(bits @ ..=64)) => {
                lane(Ty::int(bits), sign_extended(words[0] as i64, bits))
            }
            (ConstKind::Bits(words), Type::Float(kind)) if kind.bits() <= 64 && kind.name() != "bfloat" => {
                lane(Ty::float(kind.bits()), words[0] as i64)
            }
            (ConstKind::Bits(words), Type::Int(_)) if words[1..].iter().all(|&word| word == 0) => words[0].to_string(),
            (ConstKind::Zero, Type::Ptr { .. }) => "null".to_owned(),
            (ConstKind::Zero, _) => "0".to_owned(),
            (ConstKind::Undef, _) => "undef".to_owned(),
            (ConstKind::Poison, _) => "poison".to_owned(),
            (&ConstKind::Splat(each), _) => self.constant(each),
            (ConstKind::Aggregate(lanes), Type::Vector { .. }) if lanes.len() <= MAX_LANES => {
                format!("<{}>", lanes.iter().map(|&lane| self.constant(lane)).collect::<Vec<_>>().join(", "))
            }
            (_, Type::Vector { .. }) => "a constant vector".to_owned(),
            (&ConstKind::Address(named), _) => symbol(named),
            (ConstKind::Expression(kind), _) if let InstKind::Cast(CastOp::AddrSpaceCast, inner) = **kind => {
                self.value(inner)
            }
            (ConstKind::Expression(kind), _)
                if let InstKind::GetElementPtr { source, base: base @ Value::Const(_), ref indices } = **kind
                    && let Some(element) = self.element(source, base, indices) =>
            {
                format!("the address {}{element}", if element.starts_with(char::is_numeric) { "" } else { "of " })
            }
            _ => self
                .module
                .base_symbol(id)
                .map_or("a constant".to_owned(), |base| format!("a place in {}", symbol(base))),
        }
    }

    /// The memory that an address leads to, as C would name it.
    pub fn place(&self, address: Value) -> String {
        match (self.definition(address), address) {
            _ if let Some(variable) = self.stack_variable(address) => {
                format!("the stack variable {}", self.value(variable))
            }
            (Some(&InstKind::GetElementPtr { source, base, ref indices }), _)
                if let Some(element) = self.element(source, base, indices) =>
            {
                element
            }
            (_, Value::Const(_)) => self.value(address),
            _ => format!("the address {}", self.value(address)),
        }
    }

    /// The `alloca` that an address is, in whichever address space.
    pub(super) fn stack_variable(&self, address: Value) -> Option<Value> {
        let own = match *self.definition(address)? {
            InstKind::Cast(CastOp::AddrSpaceCast, inner) => inner,
            _ => address,
        };
        matches!(self.definition(own)?, InstKind::Alloca { .. }).then_some(own)
    }

    /// Absent where only a long phrase would be exact.
    pub(super) fn element(&self, source: TypeId, base: Value, indices: &[Value]) -> Option<String> {
        let inner = || match self.definition(base) {
            // An index that is no constant ends the chain, as only a constant distance is described from its start.
            Some(&InstKind::GetElementPtr { source, base, ref indices })
                if !matches!(indices.last()?, Value::Const(_)) =>
            {
                self.element(source, base, indices)
            }
            _ => None,
        };
        let (types, base) = (&self.module.types, self.value(base));
        match (indices, &types[source]) {
            (&[bytes @ Value::Const(_)], Type::Int(8)) => {
                let (distance, start) = (self.value(bytes), inner().unwrap_or(base));
                let (distance, side) = distance.strip_prefix('-').map_or((&*distance, "past"), |back| (back, "before"));
                Some(format!("{distance} byte{} {side} {start}", if distance == "1" { "" } else { "s" }))
            }
            // It has been scaled for wider elements, so it would mislead as an index.
            (&[bytes], Type::Int(8))
                if matches!(
                    self.definition(bytes),
                    Some(InstKind::Binary(BinaryOp::Shl, ..) | InstKind::Select(..))
                ) =>
            {
                Some(format!("{} bytes past {base}", self.value(bytes)))
            }
            (&[index], _) => Some(format!("{base}[{}]", self.value(index))),
            (&[first, index], Type::Array { .. }) if self.number(first) == Some(0) => {
                Some(format!("{base}[{}]", self.value(index)))
            }
            (&[first, field], Type::Struct { .. }) if self.number(first) == Some(0) => {
                Some(format!("field {} of {base}", self.value(field)))
            }
            (&[index, field], Type::Struct { .. }) => {
                Some(format!("field {} of {base}[{}]", self.value(field), self.value(index)))
            }
            _ => None,
        }
    }

    /// The name of the intrinsic that an instruction calls, without `llvm.`.
    pub(super) fn intrinsic(&self, instruction: u32) -> Option<&'a str> {
        let InstKind::Call(call) = self.kind(instruction) else { return None };
        self.module.symbol(self.module.named_symbol(call.callee)?).name.strip_prefix("llvm.")
    }

    fn is_hint(&self, instruction: u32) -> bool {
        self.intrinsic(instruction).is_some_and(|name| name == "assume" || name.starts_with("lifetime."))
    }

    /// The instructions that read an instruction's result, in order, each once.
    pub(super) fn users(&self, instruction: u32) -> &[u32] {
        let users = self.users.get_or_init(|| {
            let mut pairs = Vec::new();
            for (user, inst) in (0..).zip(&self.body.insts) {
                inst.kind.for_each_operand(|value| {
                    if let Value::Inst(id) = value {
                        pairs.push((id.0, user));
                    }
                });
            }
            pairs.arrange();
            pairs.dedup();
            // A hint needs no code, and nor does a test that is made only for one.
            let (is_hint, all) = (|user: u32| self.is_hint(user), Lists::group(self.body.insts.len(), &pairs));
            let is_hinted =
                |user: u32| !all[user as usize].is_empty() && all[user as usize].iter().all(|&next| is_hint(next));
            pairs.retain(|&(_, user)| !is_hint(user) && !is_hinted(user));
            Lists::group(self.body.insts.len(), &pairs)
        });
        &users[instruction as usize]
    }

    /// Whether an edge between these blocks starts a loop's next round.
    pub fn goes_back(&self, from: u32, to: u32) -> bool {
        self.place_of(to).is_some_and(|place| Some(place) <= self.place_of(from))
    }

    pub(super) fn place_of(&self, block: u32) -> Option<u32> {
        let places = self.places.get_or_init(|| {
            let successors = |block: u32| {
                let mut successors = SmallVec::new();
                self.kind(self.body.blocks[block as usize].insts.end - 1)
                    .for_each_successor(|to| successors.push(to.0));
                successors
            };
            let mut places = vec![0; self.body.blocks.len()];
            (1..)
                .zip(reverse_postorder(places.len(), successors))
                .for_each(|(place, block)| places[block as usize] = place);
            places
        });
        places.get(block as usize).copied()
    }

    /// Whether an instruction is a phi that takes a new value in each round of a loop.
    pub fn is_loop_variable(&self, instruction: u32) -> bool {
        let is_variable = |index: u32| match self.kind(index) {
            InstKind::Phi(entries) => entries.iter().any(|entry| self.goes_back(entry.1.0, self.block_of(index))),
            _ => false,
        };
        self.loop_variables.get_or_init(|| (0..self.body.insts.len() as u32).map(is_variable).collect())
            [instruction as usize]
    }

    /// The result that a phi takes in a loop's next round, or else from before, if there is only one.
    pub(crate) fn incoming(&self, phi: u32, goes_back: bool) -> Option<String> {
        let InstKind::Phi(entries) = self.kind(phi) else { return None };
        let mut taken = entries.iter().filter(|entry| self.goes_back(entry.1.0, self.block_of(phi)) == goes_back);
        let (&(Value::Inst(id), _), None) = (taken.next()?, taken.next()) else { return None };
        Some(self.result(id.0))
    }

    /// An instruction's line in the reader's text.
    pub fn line(&self, instruction: u32) -> usize {
        self.line_at(self.body.insts[instruction as usize].span.start as usize)
    }

    pub(super) fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start as usize <= offset)
    }
}

/// Integers are decimal, as in the IR.
pub(super) fn lane(ty: Ty, bits: i64) -> String {
    let mut text = String::new();
    if ty.is_int() && ty.bits > 1 {
        text = bits.to_string()
    } else {
        write_lane(ty, bits, &mut text)
    }
    text
}
