//! The System V calling convention, as `llc` extends it to every type of the IR.

use crate::features::{Feature, Features};
use crate::registers::{R8, R9, RAX, RCX, RDI, RDX, RSI, VECTOR, class_of, xmm};
use whyasm_codegen::abi::{Convention, Location, Part, Placement};
use whyasm_codegen::mir::Reg;
use whyasm_rules::Ty;

const ARGUMENTS: [Reg; 6] = [RDI, RSI, RDX, RCX, R8, R9];
const VECTOR_ARGUMENTS: u16 = 8;
const RESULTS: [Reg; 3] = [RAX, RDX, RCX];

impl Convention for Features {
    fn refusal(&self, ty: Ty) -> Option<String> {
        let differs = self.has(Feature::Avx512) && ty.is_vector() && (ty.size() > 256 || ty.bits == 1);
        differs.then(|| format!("passing a {ty} in AVX-512's registers"))
    }

    fn part_type(&self, ty: Ty) -> Ty {
        let longest = self.vector_bits();
        let scalar = ty.lane().with_bits(ty.bits.next_power_of_two().clamp(8, 64));
        let lanes = ty.lanes().next_power_of_two();
        let register = match scalar.bits == ty.bits {
            _ if lanes == 1 || ty.bits > 64 => None,
            // A power of two of ordinary lanes is widened or split to suit. Another number must round up to a register.
            true if lanes == ty.lanes() => Some(ty.with_lanes(lanes.clamp(128 / ty.bits, longest / ty.bits))),
            true => Some(ty.with_lanes(lanes)).filter(|padded| (128..=longest).contains(&padded.size())),
            // Odd lanes are widened until they fill one register.
            false => Some(ty.with_bits(scalar.bits.max(128 / lanes)))
                .filter(|wide| lanes == ty.lanes() && wide.size() <= longest),
        };
        register.unwrap_or(scalar)
    }

    fn extended_bits(&self, ty: Ty, is_result: bool) -> u32 {
        if is_result && matches!(ty.bits, 1 | 8 | 16) { 8 } else { 32 }
    }

    fn place_arguments(&self, parts: &[Part], variadic: bool) -> Placement {
        let (mut general, mut vectors, mut stack) = (0, 0, 0u32);
        let mut on_stack = |bytes: u64, align: u64| {
            let (offset, align) = (stack.next_multiple_of(align.max(8) as u32), align.max(8) as u32);
            stack = offset + (bytes as u32).next_multiple_of(8).max(8);
            Location::Stack(offset, align)
        };
        let mut locations: Vec<Location> = Vec::with_capacity(parts.len());
        for part in parts {
            let bytes = part.ty.bytes().into();
            // The halves of an `i128` stay together, in two registers or in one aligned slot.
            let is_i128 = part.whole == Ty::int(128) && !part.is_member;
            locations.push(match part.byval {
                Some((bytes, align)) => on_stack(bytes, align),
                None if class_of(part.ty).class == VECTOR => {
                    let fits = vectors < VECTOR_ARGUMENTS && !(variadic && bytes > 16);
                    vectors += u16::from(fits);
                    if fits { Location::Register(xmm(vectors - 1)) } else { on_stack(bytes, bytes) }
                }
                None if is_i128 && part.index == 0 && general + 2 > ARGUMENTS.len() => on_stack(8, 16),
                None if is_i128 && part.index == 1 && matches!(locations.last(), Some(Location::Stack(..))) => {
                    on_stack(8, 8)
                }
                None if general == ARGUMENTS.len() => on_stack(8, 8),
                None => {
                    general += 1;
                    Location::Register(ARGUMENTS[general - 1])
                }
            });
        }
        Placement { locations, extra: variadic.then_some((RAX, Ty::int(32), vectors.into())) }
    }

    fn place_results(&self, parts: &[Part]) -> Option<Vec<Location>> {
        let (mut general, mut vectors, mut pushed) = (RESULTS.into_iter(), 0, 0..2);
        let place = |part: &Part| {
            if class_of(part.ty).class != VECTOR {
                return general.next().map(Location::Register);
            }
            if vectors < if part.ty.is_vector() { 4 } else { 2 } {
                vectors += 1;
                return Some(Location::Register(xmm(vectors - 1)));
            }
            pushed.next().filter(|_| !part.ty.is_vector()).map(|_| Location::Pushed)
        };
        parts.iter().map(place).collect()
    }

    fn returns_result_address(&self) -> bool {
        true
    }
}
