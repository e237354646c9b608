//! Short ways to make common nodes.

use super::Builder;
use crate::graph::{Access, Operands, PoolEntry, Predicate, Symbol, op, sign_extended};
use crate::mir::{Slot, SlotKind};
use crate::target::Machinery;
use whyasm_ir::{Flags, InstKind};
use whyasm_rules::{NodeId, Op, RuleValue, Ty};

impl<T: Machinery> Builder<'_, T> {
    pub fn pointer_type(&self) -> Ty {
        Ty::int(self.target.data_layout().pointer_bits(0))
    }

    pub fn stack_pointer_type(&self) -> Ty {
        let layout = self.target.data_layout();
        Ty::int(layout.pointer_bits(layout.stack_space))
    }

    pub fn stack_access(&self, align: u64) -> Access {
        Access::plain(align, self.target.data_layout().stack_space)
    }

    /// Whether a load is no dearer for reading only a `part`.
    pub(crate) fn may_narrow(&self, load: NodeId, part: Ty) -> bool {
        part.size() >= self.target.narrowest_load(Access::unpack(self.graph[load].payload).space)
    }

    /// A constant with these bits in every lane.
    pub fn int(&mut self, ty: Ty, value: i64) -> NodeId {
        self.intern(op::CONST, ty, sign_extended(value, ty.bits), &[])
    }

    /// A constant with a value of its own in each lane.
    pub fn ints(&mut self, ty: Ty, lanes: impl IntoIterator<Item = i64>) -> NodeId {
        let lanes: Operands = lanes.into_iter().map(|value| self.int(ty.lane(), value)).collect();
        self.assemble(ty, &lanes)
    }

    /// A vector of these lanes, or the only lane of a scalar type.
    pub fn assemble(&mut self, ty: Ty, lanes: &[NodeId]) -> NodeId {
        match lanes {
            &[only] if !ty.is_vector() => only,
            _ => self.make(op::BUILD, ty, 0, lanes),
        }
    }

    pub fn splat(&mut self, ty: Ty, lane: NodeId) -> NodeId {
        self.assemble(ty, &vec![lane; ty.lanes() as usize])
    }

    pub fn poison(&mut self, ty: Ty) -> NodeId {
        self.intern(op::POISON, ty, 0, &[])
    }

    pub fn none(&mut self) -> NodeId {
        self.intern(op::NONE, Ty::NOTHING, 0, &[])
    }

    pub fn binary(&mut self, op: Op, a: NodeId, b: NodeId) -> NodeId {
        self.make(op, self.graph[a].ty, 0, &[a, b])
    }

    /// An operation whose second operand is a constant.
    pub fn binary_with(&mut self, op: Op, a: NodeId, value: i64) -> NodeId {
        let constant = self.int(self.graph[a].ty, value);
        self.binary(op, a, constant)
    }

    pub fn compare(&mut self, predicate: Predicate, a: NodeId, b: NodeId) -> NodeId {
        self.make(op::ICMP, self.graph[a].ty.as_bool(), predicate.to_raw(), &[a, b])
    }

    pub fn compare_with(&mut self, predicate: Predicate, a: NodeId, value: i64) -> NodeId {
        let constant = self.int(self.graph[a].ty, value);
        self.compare(predicate, a, constant)
    }

    pub fn choose(&mut self, condition: NodeId, a: NodeId, b: NodeId) -> NodeId {
        self.make(op::SELECT, self.graph[a].ty, 0, &[condition, a, b])
    }

    pub fn cast(&mut self, op: Op, ty: Ty, a: NodeId) -> NodeId {
        self.make(op, ty, 0, &[a])
    }

    /// Truncates, or extends with `extension`, to lanes of `bits`.
    pub fn resize(&mut self, extension: Op, bits: u32, a: NodeId) -> NodeId {
        let ty = self.graph[a].ty;
        self.cast(if bits < ty.bits { op::TRUNC } else { extension }, ty.with_bits(bits), a)
    }

    /// A lane of a vector. A scalar is its own every lane.
    pub fn extract(&mut self, vector: NodeId, lane: u32) -> NodeId {
        let ty = self.graph[vector].ty;
        if ty.is_vector() { self.make(op::EXTRACT, ty.lane(), lane.into(), &[vector]) } else { vector }
    }

    pub fn offset(&mut self, address: NodeId, bytes: u64) -> NodeId {
        self.offset_promising(Flags::default(), address, bytes)
    }

    pub(crate) fn offset_promising(&mut self, promises: Flags, address: NodeId, bytes: u64) -> NodeId {
        if bytes == 0 {
            return address;
        }
        let ty = self.graph[address].ty;
        let distance = self.int(ty, bytes as i64);
        self.make_promising(promises, op::ADD, ty, 0, &[address, distance])
    }

    /// The address of a part of an access, which lies in the same object as the access's start.
    fn within(&mut self, address: NodeId, offset: u64) -> NodeId {
        // The access would be undefined if its address broke a promise, so no later twin can take this one back.
        if offset != 0
            && let (op::ADD, &[base, distance]) = (self.graph[address].op, self.graph[address].operands.as_slice())
            && let Some(distance) = self.graph.constant(distance)
            && self.graph.facts(address).promises.has(Flags::INBOUNDS)
        {
            return self.offset_promising(Flags::INBOUNDS, base, offset.wrapping_add_signed(distance));
        }
        self.offset_promising(Flags::INBOUNDS, address, offset)
    }

    /// Here and in `store`, `address` must lie in the object that is reached.
    pub fn load(&mut self, ty: Ty, access: Access, memory: NodeId, address: NodeId, offset: u64) -> NodeId {
        let address = self.within(address, offset);
        self.make(op::LOAD, ty, access.at(offset).pack(), &[memory, address])
    }

    pub fn store(&mut self, value: NodeId, access: Access, memory: NodeId, address: NodeId, offset: u64) -> NodeId {
        let address = self.within(address, offset);
        self.make(op::STORE, Ty::MEMORY, access.at(offset).pack(), &[memory, address, value])
    }

    /// Some of the bytes that `load` reads, read at the same moment.
    pub fn load_part(&mut self, load: NodeId, ty: Ty, offset: u64) -> NodeId {
        let node = self.graph[load].clone();
        if node.op != op::LOAD || offset.saturating_add(ty.bytes().into()) > node.ty.bytes().into() {
            return self.misuse(ty, format!("a load of {ty} from bytes that {} does not read", self.name_of(load)));
        }
        let outer = std::mem::replace(&mut self.cursor.block, node.block);
        let build =
            |cx: &mut Self| cx.load(ty, Access::unpack(node.payload), node.operands[0], node.operands[1], offset);
        // Only a cast or a shift can be said to be done by a narrower load. Other readers just take the value in pieces.
        let reader = self.cursor.origin.map(|reader| self.journal.ir.kind(reader));
        let is_taken_whole = matches!(
            reader,
            Some(InstKind::Ret(_) | InstKind::Call(_) | InstKind::Store { .. } | InstKind::Select(..))
        );
        let part = if is_taken_whole { self.serving(load, build) } else { build(self) };
        self.cursor.block = outer;
        part
    }

    /// The address of a new stack slot.
    pub fn stack_slot(&mut self, kind: SlotKind, bytes: u64, align: u64) -> NodeId {
        self.graph.slots.push(Slot { kind, bytes, align });
        self.intern(op::FRAME, self.stack_pointer_type(), self.graph.slots.len() as i64 - 1, &[])
    }

    /// A symbol plus an offset, as part of an instruction.
    pub fn relocation(&mut self, symbol: u32, offset: i32) -> NodeId {
        self.intern(op::RELOCATION, Ty::NOTHING, i64::from(offset) << 32 | i64::from(symbol), &[])
    }

    /// Puts a constant in the function's pool, and gives the index of its symbol.
    pub fn pool_symbol(&mut self, constant: NodeId) -> u32 {
        let ty = self.graph[constant].ty;
        let lanes = (0..ty.lanes()).map(|lane| self.graph.constant_lane(constant, lane).unwrap_or(0)).collect();
        let (mut function, mut entry) = (itoa::Buffer::new(), itoa::Buffer::new());
        let name = [
            self.habits.format.private(),
            "CPI",
            function.format(self.number),
            "_",
            entry.format(self.graph.pool.len()),
        ]
        .concat();
        let symbol = self.graph.intern_symbol(Symbol { name, is_local: true });
        self.graph.pool.insert(symbol, PoolEntry { ty, lanes });
        symbol
    }

    /// The operation of `node`, done on each lane in turn.
    pub fn scalarise(&mut self, node: NodeId) -> NodeId {
        let node = self.graph[node].clone();
        if !op::is_lanewise(node.op) {
            return self.misuse(node.ty, "single lanes of an operation that does not work lane by lane".into());
        }
        let vectors = node.operands.iter().map(|&operand| self.graph[operand].ty).filter(|ty| ty.is_vector());
        let count = vectors.map(Ty::lanes).fold(node.ty.lanes(), u32::min);
        let is_compare = matches!(node.op, op::ICMP | op::FCMP);
        let mut lanes = vec![self.poison(node.ty.lane()); node.ty.lanes() as usize];
        for lane in 0..count {
            let mut operands: Operands = node.operands.iter().map(|&operand| self.extract(operand, lane)).collect();
            if node.op == op::SELECT {
                operands[0] = self.cast(op::TRUNC, Ty::BOOL, operands[0]);
            }
            let result =
                self.make(node.op, if is_compare { Ty::BOOL } else { node.ty.lane() }, node.payload, &operands);
            lanes[lane as usize] = if is_compare { self.cast(op::SEXT, node.ty.lane(), result) } else { result };
        }
        self.assemble(node.ty, &lanes)
    }

    /// The operation of `node`, done on each half of its vectors.
    pub fn split(&mut self, node: NodeId) -> NodeId {
        let node = self.graph[node].clone();
        if !op::is_lanewise(node.op) || !node.ty.lanes().is_multiple_of(2) {
            return self
                .misuse(node.ty, "halves of what is not a lane-by-lane operation on an even number of lanes".into());
        }
        let count = node.ty.lanes() / 2;
        let [low, high] = [0, count].map(|first| {
            let operands: Operands = node.operands.iter().map(|&operand| self.slice(operand, first, count)).collect();
            self.make(node.op, node.ty.half(), node.payload, &operands)
        });
        self.join(low, high)
    }
}
