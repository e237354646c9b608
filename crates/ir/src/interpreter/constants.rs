//! The values of constants, and the first contents of globals.

use super::float::Environment;
use super::labels::Label;
use super::memory::Place;
use super::operations::{Context, Operand};
use super::outcome::require;
use super::region::Chunk;
use super::{Memory, Obstacle, Program, Scalar, Stop};
use crate::{ConstId, ConstKind, Flags, MAX_NESTING, SymbolId, SymbolKind, Value};
use num_bigint::BigUint;

impl Program<'_> {
    pub(super) fn constant(&self, memory: &Memory, id: ConstId) -> Result<Vec<Scalar>, Stop> {
        self.nested_constant(memory, id, 0)
    }

    /// The parser bounds the nesting of one constant, but aliases can chain any number of them.
    fn nested_constant(&self, memory: &Memory, id: ConstId, depth: u32) -> Result<Vec<Scalar>, Stop> {
        require(depth <= 2 * MAX_NESTING, Obstacle::Limit("aliases in a chain"))?;
        let ty = self.module.constant(id).ty;
        self.require_small(ty)?;
        let inner = |id| self.nested_constant(memory, id, depth + 1);
        let filled = |lane: fn(u32) -> Scalar| Ok(self.lane_widths(ty)?.into_iter().map(lane).collect());
        match &self.module.constant(id).kind {
            ConstKind::Bits(words) => {
                let bits = words.iter().rev().fold(BigUint::ZERO, |high, &word| (high << 64u8) + word);
                Ok(vec![Scalar::new(self.width(ty), bits)])
            }
            ConstKind::Zero => filled(|width| Scalar::new(width, 0u8)),
            ConstKind::Undef => filled(Scalar::any),
            ConstKind::Poison => filled(Scalar::poison),
            ConstKind::Aggregate(members) => {
                Ok(members.iter().copied().map(inner).collect::<Result<Vec<_>, _>>()?.concat())
            }
            ConstKind::Splat(lane) => Ok(vec![inner(*lane)?; self.lane_count(ty) as usize].concat()),
            ConstKind::Bytes(bytes) => Ok(bytes.iter().map(|&byte| Scalar::new(8, byte)).collect()),
            ConstKind::Address(symbol) => Ok(vec![self.address(*symbol, inner)?.resized(self.width(ty), false)]),
            ConstKind::Expression(kind) => {
                let operand = |value| match value {
                    Value::Const(id) => Ok(Operand { ty: self.module.constant(id).ty, lanes: inner(id)? }),
                    _ => Err(Stop::unknown("a local value in a constant")),
                };
                let context = Context { program: self, flags: Flags::default(), floats: Environment::default(), ty };
                context.evaluate(memory, kind, &operand)
            }
            // Only a hook can be given metadata, which has no lanes.
            ConstKind::Other(_) if self.lane_count(ty) == 0 => Ok(Vec::new()),
            &ConstKind::BlockAddress(block) => Ok(vec![Label { block, from: None }.lane(self.width(ty))]),
            ConstKind::Assembly { .. } => Err(Stop::unknown("inline assembly")),
            ConstKind::Other(name) => Err(Stop::unknown(name)),
        }
    }

    fn address(&self, id: SymbolId, evaluate: impl Fn(ConstId) -> Result<Vec<Scalar>, Stop>) -> Result<Scalar, Stop> {
        if let Some(known) = self.addresses.borrow().get(&id) {
            return Ok(known.clone());
        }
        let symbol = self.module.symbol(id);
        let address = if let SymbolKind::Alias { target, .. } = symbol.kind { evaluate(target)?.pop() } else { None };
        let address = address.ok_or_else(|| Stop::unknown(&symbol.name))?;
        self.addresses.borrow_mut().insert(id, address.clone());
        Ok(address)
    }

    pub(super) fn is_undefined(&self, id: ConstId) -> bool {
        matches!(self.module.constant(id).kind, ConstKind::Undef | ConstKind::Poison)
    }

    /// Writes an initialiser over zeros, member by member, since it may be too large to be one value.
    pub(super) fn initialise(&self, memory: &mut Memory, region: u64, offset: u64, id: ConstId) -> Result<(), Stop> {
        let (constant, types) = (self.module.constant(id), &self.module.types);
        let chunk = match &constant.kind {
            ConstKind::Zero => return Ok(()),
            ConstKind::Aggregate(members) if types.lanes(constant.ty).is_none() => {
                return members.iter().zip(self.members(constant.ty)).try_for_each(|(&member, (_, at))| {
                    self.initialise(memory, region, offset.saturating_add(at), member)
                });
            }
            ConstKind::Bytes(bytes) => Chunk::known(bytes),
            ConstKind::Undef | ConstKind::Poison => {
                return memory.forget(Place { region, offset }, self.layout.store_size(types, constant.ty));
            }
            // One member without a meaning here, such as a `no_cfi` address, need not stop every function.
            _ => match self.constant(memory, id).and_then(|value| self.encode(constant.ty, &value)) {
                Ok(chunk) => chunk,
                Err(_) => return memory.forget(Place { region, offset }, self.layout.store_size(types, constant.ty)),
            },
        };
        memory.initialise(Place { region, offset }, chunk)
    }
}
