//! Constants as the assembler's directives: initial values, constant pools and jump tables.

use crate::graph::{JumpTable, PoolEntry, low_bits};
use crate::listing::Listing;
use crate::symbols::{Format, quoted};
use crate::target::{Habits, Target};
use crate::view::spell_lane;
use whyasm_ir::{
    BinaryOp, CastOp, ConstId, ConstKind, DataLayout, Diagnostic, IndexStep, IndexWalk, InstKind, Module, Type, TypeId,
    Value,
};

pub(crate) fn directive(bytes: u64) -> Option<&'static str> {
    [(1, "byte"), (2, "short"), (4, "long"), (8, "quad")].iter().find(|(size, _)| *size == bytes).map(|found| found.1)
}

pub(crate) fn print_pool_entry(listing: &mut Listing, name: &str, PoolEntry { ty, lanes }: &PoolEntry) {
    let bytes = ty.bytes();
    let (mut digits, mut log) = (itoa::Buffer::new(), itoa::Buffer::new());
    let size = digits.format(bytes);
    listing.section(&match listing.format {
        Format::Elf => [".section\t.rodata.cst", size, ",\"aM\",@progbits,", size].concat(),
        Format::MachO if bytes > 16 => ".section\t__TEXT,__const".to_owned(),
        Format::MachO => format!(".section\t__TEXT,__literal{bytes},{bytes}byte_literals"),
    });
    listing.join(&["\t.p2align\t", log.format(bytes.ilog2()), ", 0x0"]);
    listing.join(&[name, ":"]);
    let (directive, count) = (directive((ty.bits / 8).into()).unwrap_or("quad"), lanes.len());
    if ty.bits == 8 && lanes.iter().all(|&lane| lane == lanes[0]) {
        return listing.line(format_args!("\t.zero\t{count},{}", lanes[0] as u8));
    }
    for &lane in lanes {
        let bits = lane as u64 & low_bits(ty.bits);
        if ty.is_float() {
            listing.line(format_args!("\t.{directive}\t{bits:#x}"));
            listing.comment(&spell_lane(ty.lane(), lane));
        } else {
            listing.join(&["\t.", directive, "\t", itoa::Buffer::new().format(bits)]);
        }
    }
}

/// `entry_bytes` is absent if the entries are distances from the table.
pub(crate) fn print_jump_table(
    listing: &mut Listing,
    name: &str,
    table: &JumpTable,
    function: usize,
    entry_bytes: Option<u32>,
) {
    let (bytes, private) = (entry_bytes.unwrap_or(4), listing.format.private());
    let (directive, from) =
        (directive(bytes.into()).unwrap_or("quad"), entry_bytes.map_or(format!("-{name}"), |_| String::new()));
    listing.line(format_args!("\t.p2align\t{}, 0x0", bytes.ilog2()));
    listing.line(format_args!("{name}:"));
    for place in &table.entries {
        listing.line(format_args!("\t.{directive}\t{private}BB{function}_{place}{from}"));
    }
}

/// Prints the module's variables and aliases.
pub struct DataPrinter<'a> {
    pub module: &'a Module,
    pub layout: &'a DataLayout,
    pub habits: Habits,
    pub target: &'a dyn Target,
}

impl<'a> DataPrinter<'a> {
    pub fn new(module: &'a Module, target: &'a dyn Target) -> Self {
        Self { module, layout: target.data_layout(), habits: target.habits(), target }
    }

    /// Appends the directives for a constant, padded with zeros to `room` bytes.
    pub(crate) fn append(&self, id: ConstId, room: u64, lines: &mut Vec<String>) -> Result<(), Diagnostic> {
        let (constant, types) = (self.module.constant(id), &self.module.types);
        let mut written = self.layout.store_size(types, constant.ty);
        match (&constant.kind, &types[constant.ty]) {
            (ConstKind::Zero | ConstKind::Undef | ConstKind::Poison, _) => written = 0,
            (ConstKind::Bytes(bytes), _) => lines.push(match bytes.split_last() {
                Some((0, text)) => format!(".asciz\t{}", quoted(text)),
                _ => format!(".ascii\t{}", quoted(bytes)),
            }),
            (ConstKind::Bits(words), _) => append_bytes(
                &words.iter().flat_map(|word| word.to_le_bytes()).take(written as usize).collect::<Vec<_>>(),
                lines,
            ),
            (ConstKind::Aggregate(fields), Type::Struct { .. }) => {
                let offsets = self.layout.field_offsets(types, constant.ty);
                for (index, &field) in fields.iter().enumerate() {
                    self.append(field, offsets.get(index + 1).unwrap_or(&written) - offsets[index], lines)?;
                }
            }
            (ConstKind::Aggregate(items), &Type::Array { element, .. }) => {
                items.iter().try_for_each(|&item| self.append(item, self.layout.alloc_size(types, element), lines))?;
            }
            (ConstKind::Aggregate(lanes), &Type::Vector { element, .. }) => self.append_lanes(lanes, element, lines)?,
            (&ConstKind::Splat(lane), &Type::Vector { lanes, element }) => {
                self.append_lanes(&vec![lane; lanes as usize], element, lines)?
            }
            _ => lines.push(format!(
                ".{}\t{}",
                directive(written).ok_or_else(|| Diagnostic::unsupported("a constant expression of this size"))?,
                self.expression(id)?
            )),
        }
        lines.extend((room > written).then(|| format!(".zero\t{}", room - written)));
        Ok(())
    }

    fn append_lanes(&self, lanes: &[ConstId], element: TypeId, lines: &mut Vec<String>) -> Result<(), Diagnostic> {
        let bits = match self.module.types[element] {
            Type::Int(bits) if bits % 8 != 0 => bits as usize,
            _ => {
                return lanes.iter().try_for_each(|&lane| {
                    self.append(lane, self.layout.store_size(&self.module.types, element), lines)
                });
            }
        };
        let mut bytes = vec![0; (bits * lanes.len()).div_ceil(8)];
        for (index, &lane) in lanes.iter().enumerate() {
            let words = match &self.module.constant(lane).kind {
                ConstKind::Bits(words) => words,
                ConstKind::Undef | ConstKind::Poison => continue,
                _ => return Err(Diagnostic::unsupported("a constant expression in lanes of this width")),
            };
            (0..bits).for_each(|bit| {
                bytes[(index * bits + bit) / 8] |=
                    ((words[bit / 64] >> (bit % 64) & 1) as u8) << ((index * bits + bit) % 8)
            });
        }
        append_bytes(&bytes, lines);
        Ok(())
    }

    /// The value of a constant that mentions no symbol, cut to its width. The assembler would not cut it.
    pub(crate) fn number(&self, id: ConstId) -> Option<u64> {
        let constant = self.module.constant(id);
        let value = match &constant.kind {
            ConstKind::Bits(words) => words[0],
            &ConstKind::BlockAddress(number) => number.into(),
            ConstKind::Zero | ConstKind::Undef | ConstKind::Poison => 0,
            ConstKind::Expression(kind) => match **kind {
                InstKind::Cast(CastOp::Trunc | CastOp::PtrToInt | CastOp::IntToPtr, Value::Const(inner)) => {
                    self.number(inner)?
                }
                InstKind::Cast(CastOp::AddrSpaceCast, Value::Const(inner)) => {
                    let is_null = self.number(inner)? == self.null_like(inner);
                    is_null.then(|| self.null_like(id))?
                }
                InstKind::Binary(BinaryOp::Add, Value::Const(a), Value::Const(b)) => {
                    self.number(a)?.wrapping_add(self.number(b)?)
                }
                InstKind::Binary(BinaryOp::Sub, Value::Const(a), Value::Const(b)) => {
                    self.number(a)?.wrapping_sub(self.number(b)?)
                }
                InstKind::Binary(BinaryOp::Xor, Value::Const(a), Value::Const(b)) => {
                    self.number(a)? ^ self.number(b)?
                }
                _ => return None,
            },
            _ => return None,
        };
        Some(if let Type::Int(bits) = self.module.types[constant.ty] { value & low_bits(bits) } else { value })
    }

    /// The pointer to nothing in the address space of a constant.
    fn null_like(&self, id: ConstId) -> u64 {
        let Type::Ptr { address_space: space } = self.module.types[self.module.constant(id).ty] else { return 0 };
        self.target.null_pointer(space) & low_bits(self.layout.pointer_bits(space))
    }

    /// A constant as an expression that the assembler and the linker can work out.
    pub(crate) fn expression(&self, id: ConstId) -> Result<String, Diagnostic> {
        let types = &self.module.types;
        let size = |id: ConstId| self.layout.store_size(types, self.module.constant(id).ty);
        let kind = match &self.module.constant(id).kind {
            _ if let Some(number) = self.number(id) => return Ok(number.to_string()),
            &ConstKind::Address(symbol) => {
                let symbol = self.module.symbol(symbol);
                if !self.target.prints_variables(symbol.address_space) {
                    let what = format!("an initial value that holds the address of @{}, in local memory,", symbol.name);
                    return Err(Diagnostic::unsupported(what));
                }
                return Ok(self.habits.format.symbol_name(symbol));
            }
            ConstKind::Other(name) => return Err(Diagnostic::unsupported(format!("`{name}`"))),
            ConstKind::Expression(kind) => &**kind,
            _ => return Err(Diagnostic::unsupported("this constant expression")),
        };
        match *kind {
            // Such a space is a window whose place is known only when the code runs.
            InstKind::Cast(CastOp::AddrSpaceCast, Value::Const(inner))
                if self.null_like(inner) != self.null_like(id) =>
            {
                Err(Diagnostic::unsupported("an initial value that casts a pointer to or from local or private memory"))
            }
            InstKind::Cast(
                CastOp::Trunc | CastOp::PtrToInt | CastOp::IntToPtr | CastOp::BitCast | CastOp::AddrSpaceCast,
                Value::Const(inner),
            ) if size(inner) >= size(id) => self.expression(inner),
            InstKind::Binary(operator @ (BinaryOp::Add | BinaryOp::Sub), Value::Const(a), Value::Const(b)) => {
                Ok(format!(
                    "({}){}({})",
                    self.expression(a)?,
                    if operator == BinaryOp::Add { '+' } else { '-' },
                    self.expression(b)?
                ))
            }
            InstKind::GetElementPtr { source, base: Value::Const(base), ref indices } => {
                let offset = self
                    .element_offset(source, indices)
                    .ok_or_else(|| Diagnostic::unsupported("an index that is an expression"))?;
                Ok(format!("{}{offset:+}", self.expression(base)?))
            }
            _ => Err(Diagnostic::unsupported("this constant expression")),
        }
    }

    fn element_offset(&self, source: TypeId, indices: &[Value]) -> Option<i64> {
        let types = &self.module.types;
        let (mut offset, mut walk) = (0u64, IndexWalk::new(self.layout, types, source));
        for index in indices {
            let &Value::Const(index) = index else { return None };
            let Type::Int(bits) = types[self.module.constant(index).ty] else { return None };
            let index = crate::graph::sign_extended(self.module.uniform_integer(index)? as i64, bits) as u64;
            offset = offset.wrapping_add(match walk.step(|| Some(index)) {
                IndexStep::Field(start) => start,
                IndexStep::Stride(stride) => index.wrapping_mul(stride),
            });
        }
        Some(offset as i64)
    }
}

fn append_bytes(mut bytes: &[u8], lines: &mut Vec<String>) {
    while let Some(size) = bytes.len().checked_ilog2().map(|log| 1 << log.min(3)) {
        let value = bytes[..size].iter().rev().fold(0u64, |value, &byte| value << 8 | u64::from(byte));
        lines.push(format!(".{}\t{value}", directive(size as u64).unwrap_or("quad")));
        bytes = &bytes[size..];
    }
}
