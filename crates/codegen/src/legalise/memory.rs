//! Legalises loads and stores, without touching a byte that the original does not.

use super::Action;
use crate::graph::{Access, op};
use crate::reasons::counted;
use crate::rewrite::Builder;
use crate::target::Machinery;
use whyasm_rules::{NodeId, Ty};

/// The greatest power of two below `count`, which is at least 2.
fn first_piece(count: u32) -> u32 {
    count.next_power_of_two() / 2
}

/// The other type that a value is held in memory as, or the two pieces that it is moved in.
enum Plan {
    As(Ty),
    Pieces(u32),
}

impl<T: Machinery> Builder<'_, T> {
    fn plan(&self, ty: Ty) -> Plan {
        let (whole_bytes, word) = (Ty::int(8 * ty.bytes()), Ty::int(self.types.word_bits));
        match self.action(ty) {
            _ if !ty.is_vector() && ty != whole_bytes => Plan::As(whole_bytes),
            _ if !ty.is_vector() => Plan::Pieces(first_piece(ty.bits)),
            _ if ty.lanes() == 1 => Plan::As(ty.lane()),
            _ if !ty.bits.is_multiple_of(8) => Plan::As(Ty::int(ty.size())),
            Action::Scalarise if ty.bits < word.bits && ty.size().is_power_of_two() => {
                Plan::As(if ty.size() > word.bits { ty.recut(word) } else { Ty::int(ty.size()) })
            }
            Action::Widen if self.is_packed(ty) && ty.lanes().is_power_of_two() => Plan::As(self.scalar_for(ty)),
            _ => Plan::Pieces(first_piece(ty.lanes())),
        }
    }

    fn scalar_for(&self, vector: Ty) -> Ty {
        let prefers_float = vector.is_float() || vector.size() > self.types.int_bits.1;
        let is_float = prefers_float && self.types.float_bits.contains(&vector.size());
        if is_float { Ty::float(vector.size()) } else { Ty::int(vector.size()) }
    }

    pub(super) fn legalise_access(&mut self, id: NodeId) -> NodeId {
        let node = self.graph[id].clone();
        let ty = if node.op == op::STORE { self.graph[node.operands[2]].ty } else { node.ty };
        if node.op != op::KEEP && self.journal.settings.draws() {
            let is_whole = matches!(self.plan(ty), Plan::As(_));
            self.remark(|| {
                if is_whole {
                    format!(
                        "It has only {}, which move as one plain number, as a wider access could stray outside it.",
                        counted(ty.bytes(), "byte")
                    )
                } else {
                    format!("No one register fits its {} bytes, so they take several.", ty.bytes())
                }
            });
        }
        match node.op {
            op::LOAD => self.legalise_load(id, node.ty),
            op::STORE => {
                self.legalise_store(Access::unpack(node.payload), node.operands[0], node.operands[1], node.operands[2])
            }
            _ => {
                let mut values = Vec::new();
                self.flatten(node.operands[1], &mut values);
                values
                    .into_iter()
                    .fold(node.operands[0], |memory, value| self.make(op::KEEP, Ty::MEMORY, 0, &[memory, value]))
            }
        }
    }

    fn legalise_load(&mut self, load: NodeId, ty: Ty) -> NodeId {
        match self.plan(ty) {
            Plan::As(other) => {
                let value = self.load_part(load, other, 0);
                self.cast(if other.size() > ty.size() { op::TRUNC } else { op::BITCAST }, ty, value)
            }
            Plan::Pieces(count) if ty.is_vector() => {
                let low = self.load_part(load, ty.with_lanes(count), 0);
                let high = self.load_part(load, ty.with_lanes(ty.lanes() - count), (count * ty.bits / 8).into());
                let lanes: Vec<_> =
                    (0..ty.lanes()).map(|at| Some(if at < count { (low, at) } else { (high, at - count) })).collect();
                if ty.lanes() - count > 1 {
                    return self.gather(ty, &lanes);
                }
                let (most, last) = (self.slice(low, 0, ty.lanes()), self.extract(high, 0));
                self.make(op::INSERT, ty, count.into(), &[most, last])
            }
            Plan::Pieces(bits) => {
                let low = self.load_part(load, Ty::int(bits), 0);
                let high = self.load_part(load, Ty::int(ty.bits - bits), (bits / 8).into());
                if bits >= self.types.word_bits {
                    let high = self.resize(op::ANYEXT, bits, high);
                    let pair = self.make(op::PAIR, Ty::int(2 * bits), 0, &[low, high]);
                    return self.cast(op::TRUNC, ty, pair);
                }
                let low = self.cast(op::ZEXT, Ty::int(2 * bits), low);
                let whole = self.deposit(low, high, bits);
                self.cast(op::TRUNC, ty, whole)
            }
        }
    }

    fn legalise_store(&mut self, access: Access, memory: NodeId, address: NodeId, value: NodeId) -> NodeId {
        let ty = self.graph[value].ty;
        let (low, high) = match self.plan(ty) {
            Plan::As(other) => {
                let value = self.cast(if other.size() > ty.size() { op::ZEXT } else { op::BITCAST }, other, value);
                return self.store(value, access, memory, address, 0);
            }
            Plan::Pieces(count) if ty.is_vector() => {
                (self.slice(value, 0, count), self.slice(value, count, ty.lanes() - count))
            }
            Plan::Pieces(bits) => {
                let wide = self.resize(op::ANYEXT, 2 * bits, value);
                (self.field(wide, 0, bits), self.field(wide, bits, ty.bits - bits))
            }
        };
        let memory = self.store(low, access, memory, address, 0);
        self.store(high, access, memory, address, self.graph[low].ty.bytes().into())
    }
}
