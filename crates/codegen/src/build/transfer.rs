//! Copying and filling memory.

use super::{Built, Translator};
use crate::graph::{Access, Edge, Predicate, op};
use crate::target::Machinery;
use whyasm_ir::{Diagnostic, DiagnosticKind};
use whyasm_rules::{NodeId, Ty, pass_rules};

pass_rules! {
    INLINE = optional Build "build.memory.inline" "A short copy or fill of known length becomes loads and stores, rather than a call or a loop."
        llvm "getMemcpyLoadsAndStores in CodeGen/SelectionDAG/SelectionDAG.cpp";
    LOOP = required Build "build.memory.loop" "With no C library to call, a copy or a fill is a loop.";
}

/// The most loads or stores that are worth writing out in the place of a call, and of a loop.
const MAX_PIECES: u64 = 8;
const MAX_PIECES_FOR_LOOP: u64 = 16;
/// The longest `llvm.memcpy.inline` or `llvm.memset.inline`.
const MAX_FORCED_BYTES: u64 = 1 << 16;
/// What a round of a loop moves.
const ROUND_BYTES: u64 = 16;

/// A copy or a fill.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    /// The C library's function for it.
    pub function: &'static str,
    pub to: (NodeId, Access),
    /// An address, or the byte to fill with.
    pub from: (NodeId, Access),
    pub length: NodeId,
    /// It may not become a call.
    pub is_forced: bool,
}

fn span(piece: Ty, offset: u64) -> String {
    match u64::from(piece.bytes()) {
        1 => format!("byte {offset}"),
        bytes => format!("bytes {offset} to {}", offset + bytes - 1),
    }
}

impl<T: Machinery> Translator<'_, '_, T> {
    /// The widest moves that cover `length` bytes. The last may overlap the one before, unless each byte counts.
    fn pieces(&self, transfer: &Transfer, length: u64) -> impl Iterator<Item = (Ty, u64)> + use<T> {
        let (types, may_overlap) = (self.cx.types, self.cx.habits.overlaps_moves && !transfer.to.1.volatile);
        let from_align = if transfer.function == "memset" { u64::MAX } else { transfer.from.1.align };
        let widest = if self.cx.habits.aligns_moves { length.min(transfer.to.1.align).min(from_align) } else { length };
        let spares_vectors = self.cx.habits.spares_vectors;
        let is_vector = move |bits: u32| !spares_vectors && (types.vector_bits.0..=types.vector_bits.1).contains(&bits);
        let fits = move |bytes: u64| 8 * bytes <= types.int_bits.1.into() || is_vector(8 * bytes as u32);
        let sizes = move || (0..7).rev().map(|log| 1u64 << log).filter(move |&bytes| fits(bytes) && bytes <= widest);
        let mut done = 0;
        std::iter::from_fn(move || {
            let left = length - done;
            let exact = sizes().find(|&bytes| bytes <= left)?;
            let bytes = sizes().rfind(|&bytes| bytes >= left && may_overlap).unwrap_or(exact);
            done = length.min(done + bytes);
            let bits = 8 * bytes as u32;
            Some((if bits > types.int_bits.1 { Ty::int(8).with_lanes(bits / 8) } else { Ty::int(bits) }, done - bytes))
        })
    }

    pub(super) fn transfer(&mut self, transfer: &Transfer) -> Built<()> {
        let &Transfer { function, to: (to, _), from: (from, _), length, is_forced } = transfer;
        let length = self.cx.resize(op::ZEXT, self.type_at(to).bits, length);
        let known = self.cx.graph.constant(transfer.length).and_then(|length| u64::try_from(length).ok());
        let count =
            known.map_or(0, |length| self.pieces(transfer, length).take(MAX_FORCED_BYTES as usize).count() as u64);
        if is_forced && known.is_some_and(|length| length > MAX_FORCED_BYTES) {
            return Err(Diagnostic::new(
                DiagnosticKind::Limit,
                format!("an inline copy or fill has at most {MAX_FORCED_BYTES} bytes"),
            ));
        }
        let most = if self.cx.habits.has_runtime { MAX_PIECES } else { MAX_PIECES_FOR_LOOP };
        let attempt = (self.cx.attempt(&INLINE, None))
            .guard("the length is a constant", known.is_some(), || {
                known.map_or("it is known only at run time".into(), |length| format!("it is {length} bytes"))
            })
            .guard(format_args!("it takes at most {most} moves"), count <= most || is_forced, || {
                format!("it takes {count}")
            })
            .remarking(|| "So few bytes are quicker to move piece by piece than by a call or a loop.".to_owned());
        let is_inline = self.cx.decide(attempt).is_some() || is_forced;
        match known.filter(|_| is_inline) {
            Some(length) => self.move_bytes(transfer, length),
            None if self.cx.habits.has_runtime => {
                let from = if function == "memset" { self.cx.resize(op::ZEXT, 32, from) } else { from };
                self.call_library(function, &[to, from, length], || match known {
                    Some(_) if count > most => {
                        format!("That would take {count} moves, so the C library's {function} does it.")
                    }
                    Some(_) => format!("The C library's {function} does it."),
                    None => format!("The length is known only at run time, so the C library's {function} does it."),
                })?;
            }
            None => self.transfer_in_loops(&Transfer { length, ..*transfer }, known),
        }
        Ok(())
    }

    /// A move may overlap itself, so everything is read before anything is written.
    fn move_bytes(&mut self, transfer: &Transfer, length: u64) {
        let &Transfer { function, to: (to, to_access), from: (from, from_access), .. } = transfer;
        let pieces: Vec<_> = self.pieces(transfer, length).collect();
        for batch in pieces.chunks(if function == "memmove" { MAX_PIECES_FOR_LOOP } else { MAX_PIECES } as usize) {
            let read = |&(ty, offset): &(Ty, u64)| {
                if function == "memset" {
                    self.repeated(ty, from)
                } else {
                    let (first_new, value) =
                        (self.cx.graph.node_count(), self.load_member(ty, from_access, from, offset));
                    self.cx.name_part(value, first_new, || format!("{} of {from}", span(ty, offset)));
                    value
                }
            };
            let values: Vec<NodeId> = batch.iter().map(read).collect();
            for (value, &(ty, offset)) in values.into_iter().zip(batch) {
                let (memory, role) = (self.memory, || format!("{} of {to}", span(ty, offset)));
                self.memory = self.cx.as_part(role, |cx| cx.store(value, to_access, memory, to, offset));
            }
        }
    }

    fn repeated(&mut self, ty: Ty, byte: NodeId) -> NodeId {
        if ty.is_vector() {
            return self.cx.splat(ty, byte);
        }
        let wide = self.cx.resize(op::ZEXT, self.cx.types.word_bits, byte);
        let role = || format!("{byte} in every byte of a word");
        let word = self.cx.as_part(role, |cx| cx.binary_with(op::MUL, wide, 0x0101_0101_0101_0101));
        let spread = self.cx.pair_all(&vec![word; ty.bits.div_ceil(self.cx.types.word_bits) as usize]);
        self.cx.cast(op::TRUNC, ty, spread)
    }

    /// Whole rounds, and then the rest. A move to a higher address starts from the end.
    fn transfer_in_loops(&mut self, transfer: &Transfer, known: Option<u64>) {
        _ = self.cx.decide(self.cx.attempt(&LOOP, None));
        let length = transfer.length;
        let zero = self.cx.int(self.type_at(length), 0);
        let whole = self.cx.binary_with(op::AND, length, -(ROUND_BYTES as i64));
        let rest = |builder: &mut Self, is_backward: bool| match known {
            Some(length) => {
                let rest = builder.advanced(transfer, whole, ROUND_BYTES);
                builder.move_bytes(&rest, length % ROUND_BYTES);
            }
            None if is_backward => builder.rounds(transfer, length, whole, -1),
            None => builder.rounds(transfer, whole, length, 1),
        };
        let mut done = None;
        if transfer.function == "memmove" {
            let [to, from] =
                [transfer.to, transfer.from].map(|(address, access)| self.cast_pointer(address, access.space, 0));
            let is_higher = self.cx.compare(Predicate::UGT, to, from);
            let [backward, forward, end] = [(); 3].map(|()| self.extra_block());
            self.branch(is_higher, [backward.clone(), forward.clone()]);
            self.enter(backward.block);
            rest(self, true);
            self.rounds(transfer, whole, zero, -(ROUND_BYTES as i64));
            self.leave([done.insert(end).clone()]);
            self.enter(forward.block);
        }
        self.rounds(transfer, zero, whole, ROUND_BYTES as i64);
        rest(self, false);
        if let Some(done) = done {
            self.leave([done.clone()]);
            self.enter(done.block);
        }
    }

    /// A loop over the bytes from the offset `start` to `end`.
    fn rounds(&mut self, transfer: &Transfer, start: NodeId, end: NodeId, step: i64) {
        let (round, done) = (self.extra_block(), self.extra_block());
        let is_due = self.cx.compare(Predicate::NE, start, end);
        self.branch(is_due, [Edge { args: vec![start], ..round }, done.clone()]);
        self.enter(round.block);
        let offset = self.cx.new_param(round.block, self.type_at(start));
        let next = self.cx.binary_with(op::ADD, offset, step);
        let part = self.advanced(transfer, if step < 0 { next } else { offset }, step.unsigned_abs());
        self.move_bytes(&part, step.unsigned_abs());
        let goes_on = self.cx.compare(Predicate::NE, next, end);
        self.branch(goes_on, [Edge { args: vec![next], ..round }, done.clone()]);
        self.enter(done.block);
    }

    /// The transfer from `offset` on, which is a multiple of `step`.
    fn advanced(&mut self, transfer: &Transfer, offset: NodeId, step: u64) -> Transfer {
        let mut advance = |(address, access): (NodeId, Access)| {
            let offset = self.cx.resize(op::ZEXT, self.type_at(address).bits, offset);
            (self.cx.binary(op::ADD, address, offset), access.at(step))
        };
        let from = if transfer.function == "memset" { transfer.from } else { advance(transfer.from) };
        Transfer { to: advance(transfer.to), from, ..*transfer }
    }
}
