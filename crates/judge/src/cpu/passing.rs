//! How values cross a call, in the terms that every calling convention shares.

use crate::{Leaf, Random, Shape, low_bits};
use whyasm_ir::interpreter::BigUint;
use whyasm_ir::{DataLayout, Extension, Module, Param, Signature, Type};

const MAX_PASSED_BYTES: u64 = 1 << 20;

#[derive(Default)]
pub struct Prototype<'a> {
    pub params: Vec<Argument<'a>>,
    pub result: &'a [Leaf],
    pub is_result_inreg: bool,
    pub is_variadic: bool,
    /// It is a function of the runtime library.
    pub is_runtime: bool,
    /// Absent for C's.
    pub convention: Option<&'a str>,
}

#[derive(Clone, Copy, Default)]
pub struct Argument<'a> {
    pub leaves: &'a [Leaf],
    /// It is a struct or an array.
    pub is_aggregate: bool,
    pub is_inreg: bool,
    /// It is one of the variable arguments.
    pub is_unnamed: bool,
    /// It points to where the result goes.
    pub is_sret: bool,
    /// The size and alignment of the memory that is passed in its place.
    pub byval: Option<(u64, u64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Register(u8),
    /// An offset among the arguments in memory.
    Stack(u64),
}

/// A scalar or a vector. Its lanes are laid out one after another, and those bytes are cut into equal parts.
#[derive(Clone, Debug, Default)]
pub struct Passed {
    pub lane_bytes: usize,
    pub part_bytes: usize,
    pub places: Vec<Place>,
}

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// By parameter, and then by leaf.
    pub params: Vec<Vec<Passed>>,
    /// By leaf; empty if the result goes through a hidden pointer.
    pub result: Vec<Passed>,
    pub hidden: Option<Place>,
    /// Where the function gives back the address of a result in memory.
    pub returned_address: Option<u8>,
    /// The register whose low byte tells a variadic function how many vector registers hold arguments, and that number.
    pub vector_count: Option<(u8, u8)>,
    pub stack_bytes: u64,
    /// How many of those the function itself takes off the stack.
    pub popped_bytes: u64,
    /// How far a result that is marked `zeroext` or `signext` is extended.
    pub extended_bits: u32,
}

impl<'a> Prototype<'a> {
    /// With the shapes of its parameters and of its result. Fails with what the emulator cannot pass.
    pub(super) fn of(
        signature: &'a Signature,
        (shapes, result): (&'a [Shape], &'a Shape),
        Module { types, .. }: &Module,
        layout: &DataLayout,
    ) -> Result<Self, String> {
        if let Some(special) = signature.params.iter().find_map(|param| param.special) {
            return Err(format!("the emulator does not pass `{special}` arguments"));
        }
        let argument = |(param, shape): (&Param, &'a Shape)| Argument {
            leaves: &shape.leaves,
            is_aggregate: !matches!(types[types.scalar(param.ty)], Type::Int(_) | Type::Float(_) | Type::Ptr { .. }),
            is_inreg: param.inreg,
            is_unnamed: param.is_unnamed,
            is_sret: param.sret,
            byval: param
                .byval
                .map(|ty| (layout.alloc_size(types, ty), param.align.unwrap_or(layout.align_of(types, ty)))),
        };
        let params: Vec<_> = signature.params.iter().zip(shapes).map(argument).collect();
        let sizes = params.iter().filter_map(|param| param.byval).flat_map(|(bytes, align)| [bytes, align]);
        if sizes.chain([result.size]).fold(0, u64::saturating_add) > MAX_PASSED_BYTES {
            return Err("its arguments are too large".to_owned());
        }
        Ok(Self {
            params,
            result: &result.leaves,
            is_result_inreg: signature.result.inreg,
            is_variadic: signature.variadic,
            is_runtime: false,
            convention: signature.convention.as_deref().filter(|&name| name != "ccc"),
        })
    }
}

impl Passed {
    /// It has no places yet.
    pub fn new(lane_bytes: u32, part_bytes: u32) -> Self {
        Self { lane_bytes: lane_bytes as usize, part_bytes: part_bytes as usize, places: Vec::new() }
    }

    pub fn count(&self, leaf: Leaf) -> usize {
        (self.lane_bytes * leaf.count as usize).div_ceil(self.part_bytes)
    }

    /// All its parts' bytes, with garbage in every bit that the lanes leave free. An extension comes with the bits that
    /// it fills a multiple of.
    pub(super) fn spread(
        &self,
        leaf: Leaf,
        lanes: &[BigUint],
        extension: Option<(Extension, u32)>,
        random: &mut Random,
    ) -> Vec<u8> {
        let mut bytes: Vec<u8> = (0..self.places.len() * self.part_bytes).map(|_| random.bits() as u8).collect();
        let width = u64::from(leaf.width);
        let defined =
            extension.filter(|_| !leaf.is_vector).map_or(width, |(_, bits)| width.next_multiple_of(bits.max(1).into()));
        for (lane, own) in lanes.iter().zip(bytes.chunks_mut(self.lane_bytes)) {
            let fill = matches!(extension, Some((Extension::Sign, _))) && lane.bit(width - 1);
            for bit in 0..defined.min(8 * own.len() as u64) {
                let (byte, is_set) = (&mut own[bit as usize / 8], if bit < width { lane.bit(bit) } else { fill });
                *byte = *byte & !(1 << (bit % 8)) | u8::from(is_set) << (bit % 8);
            }
        }
        bytes
    }

    /// A scalar keeps the bits above it, which may have to be its extension.
    pub(super) fn gather(&self, leaf: Leaf, bytes: &[u8]) -> Vec<BigUint> {
        let lanes = bytes.chunks(self.lane_bytes).take(leaf.count as usize).map(BigUint::from_bytes_le);
        lanes.map(|lane| if leaf.is_vector { low_bits(&lane, leaf.width) } else { lane }).collect()
    }
}
