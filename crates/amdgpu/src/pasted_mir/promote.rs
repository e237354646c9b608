//! Finds the accesses of a function whose addresses are a base plus a constant, and rewrites them around their anchors.

use super::body::Function;
use super::instruction::{Instruction, Operand, Registers, Value};
use crate::hardware::Chip;
use crate::hardware::access::Segment;
use crate::prepare::offsets;
use crate::prepare::offsets::Access;
use rustc_hash::{FxHashMap, FxHashSet};
use whyasm_codegen::transcript::{Transcribed, Transcript};

const MOVE: &str = "S_MOV_B32";
const ADD: &str = "V_ADD_CO_U32_e64";
const ADD_WITH_CARRY: &str = "V_ADDC_U32_e64";
const JOIN: &str = "REG_SEQUENCE";
const HALVES: [Operand; 2] = [Operand::Other("%subreg.sub0"), Operand::Other("%subreg.sub1")];

/// By how a name starts.
const DESCRIPTIONS: [(&str, &str); 7] = [
    (MOVE, "Puts a 32-bit constant or register in a scalar register."),
    (ADD, "Adds two 32-bit values in each lane, and gives the carries too."),
    (ADD_WITH_CARRY, "Adds two 32-bit values and a carry in each lane."),
    (JOIN, "Names registers as the parts of a wider one."),
    ("GLOBAL_", "Accesses global memory at a register's address plus the offset field, its first number."),
    ("FLAT_", "Accesses any memory at a register's address plus the offset field, its first number."),
    ("", "The pass leaves this instruction as it is."),
];

/// Parts of the names of forms whose address is no 64-bit vector register, or whose field moves a second address too.
const OTHER_FORMS: [&str; 3] = ["_SADDR", "_ADDTID", "_LDS"];

/// The floats that an operand can hold without a literal: ±0.5, ±1, ±2 and ±4, and 1/2π.
const INLINE_FLOATS: [u32; 9] = [
    0x3f00_0000,
    0xbf00_0000,
    0x3f80_0000,
    0xbf80_0000,
    0x4000_0000,
    0xc000_0000,
    0x4080_0000,
    0xc080_0000,
    0x3e22_f983,
];

/// The low and high halves of a base.
type Base<'a> = [Value<'a>; 2];

struct Found<'a> {
    /// Its place in the block, and that of its offset field among its operands.
    place: usize,
    field: usize,
    access: Access<(&'a str, Base<'a>)>,
}

pub(super) fn run(chip: Chip, function: &mut Function, out: &mut Transcript) {
    let definitions = Definitions::of(function);
    let find = |(place, instruction)| definitions.access(place, instruction);
    let found: Vec<Vec<Found>> =
        function.blocks.iter().map(|block| block.instructions.iter().enumerate().filter_map(find).collect()).collect();

    let mut bases = FxHashSet::default();
    for (block, found) in function.blocks.iter_mut().zip(found) {
        let instructions = &mut block.instructions;
        let accesses: Vec<_> = found.iter().map(|found| found.access).collect();
        let promotion = offsets::promote(&accesses, chip.generation, out.settings.explain, |index, attempt| {
            let known = &mut instructions[found[index].place].known;
            let (fires, decision) = out.decide(attempt, known.origin);
            known.decisions.extend(decision);
            fires.then_some(decision)
        });
        let (mut added, mut addresses) = (FxHashMap::default(), Vec::new());
        for anchor in &promotion.anchors {
            let Found { place, access: Access { key: (_, base), .. }, .. } = found[anchor.before];
            let (origin, made_by) = (instructions[place].known.origin, anchor.fired);
            let known =
                Transcribed { picture: None, origin, made_by, decisions: Vec::from_iter(made_by), description: "" };
            let (code, address) = compute(chip, base, anchor.constant, &known, &mut function.registers);
            added.insert(place, code);
            addresses.push(address);
            bases.extend(base.map(|half| half.register));
        }
        for (found, rebased) in found.iter().zip(promotion.rebased).filter_map(|(found, to)| Some((found, to?))) {
            let Instruction { operands, known, .. } = &mut instructions[found.place];
            operands[0] = Operand::of(addresses[rebased.anchor], &[]);
            operands[found.field] = Operand::Integer(rebased.offset);
            known.made_by = promotion.anchors[rebased.anchor].fired;
            known.decisions.extend(known.made_by);
            known.decisions.sort_unstable();
            known.decisions.dedup();
        }
        let old = std::mem::take(instructions).into_iter().enumerate();
        *instructions = old.flat_map(|(place, old)| added.remove(&place).into_iter().flatten().chain([old])).collect();
    }
    for instruction in function.blocks.iter_mut().flat_map(|block| &mut block.instructions) {
        let described = DESCRIPTIONS.iter().find(|(start, _)| instruction.opcode.starts_with(start));
        instruction.known.description = described.map_or("", |(_, description)| description);
        // A base may now be read after what was its last use.
        for operand in &mut instruction.operands {
            if let Operand::Virtual { flags, value, .. } = operand
                && bases.contains(&value.register)
            {
                flags.retain(|flag| *flag != "killed");
            }
        }
    }
}

/// The code for base + constant, and the register that it leaves that in.
fn compute<'a>(
    chip: Chip,
    base: Base<'a>,
    constant: i64,
    known: &Transcribed,
    registers: &mut Registers<'a>,
) -> (Vec<Instruction<'a>>, Value<'a>) {
    let mut code = Vec::new();
    let mut new = |class| Value { register: registers.add(class), part: "" };
    let mut push = |results, opcode, operands| {
        code.push(Instruction { results, opcode, operands, known: known.clone(), ..Instruction::default() });
    };
    let plain = |value| Operand::of(value, &[]);
    let [low_constant, high_constant] = [constant as i32, (constant >> 32) as i32].map(|half| {
        if (-16..=64).contains(&half) || INLINE_FLOATS.contains(&(half as u32)) {
            return Operand::Integer(half.into());
        }
        let moved = plain(new("sreg_32"));
        push(vec![moved.clone()], MOVE, vec![Operand::Integer(half.into())]);
        moved
    });
    let mask = if chip.lanes == 32 { "sreg_32_xm0_xexec" } else { "sreg_64_xexec" };
    let [carry, unread, low, high, address] = [mask, mask, "vgpr_32", "vgpr_32", "vreg_64"].map(new);
    let (no_clamp, exec) = (Operand::Integer(0), Operand::Other("implicit $exec"));
    push(vec![plain(low), plain(carry)], ADD, vec![plain(base[0]), low_constant, no_clamp.clone(), exec.clone()]);
    let operands = vec![plain(base[1]), high_constant, Operand::of(carry, &["killed"]), no_clamp, exec];
    push(vec![plain(high), Operand::of(unread, &["dead"])], ADD_WITH_CARRY, operands);
    let [sub0, sub1] = HALVES;
    push(vec![plain(address)], JOIN, vec![plain(low), sub0, plain(high), sub1]);
    (code, address)
}

/// The instruction that gives each register its value, where there is only one.
struct Definitions<'f, 'a> {
    registers: &'f Registers<'a>,
    makers: FxHashMap<Value<'a>, &'f Instruction<'a>>,
}

impl<'f, 'a> Definitions<'f, 'a> {
    fn of(function: &'f Function<'a>) -> Self {
        let instructions = function.blocks.iter().flat_map(|block| &block.instructions);
        let makers = instructions.filter_map(|instruction| Some((instruction.results.first()?.value()?, instruction)));
        Self { registers: &function.registers, makers: makers.collect() }
    }

    /// A register that is written twice could hold something else where the anchor is computed.
    fn steady(&self, operand: &Operand<'a>) -> Option<Value<'a>> {
        operand.value().filter(|value| self.registers.all[value.register].definitions == 1)
    }

    fn maker(&self, operand: &Operand<'a>, opcode: &str) -> Option<&'f Instruction<'a>> {
        self.makers.get(&self.steady(operand)?).copied().filter(|maker| maker.opcode == opcode)
    }

    fn constant(&self, operand: &Operand<'a>) -> Option<i64> {
        let source = self.maker(operand, MOVE).and_then(|moved| moved.operands.first()).unwrap_or(operand);
        if let Operand::Integer(value) = *source { Some(value) } else { None }
    }

    fn base_and_constant(&self, address: &Operand<'a>) -> Option<(Base<'a>, i64)> {
        let [low, sub0, high, sub1] = &self.maker(address, JOIN)?.operands[..] else { return None };
        let (low, high) = (self.maker(low, ADD)?, self.maker(high, ADD_WITH_CARRY)?);
        let ([a, b, Operand::Integer(0), ..], [c, d, carry, Operand::Integer(0), ..]) =
            (&low.operands[..], &high.operands[..])
        else {
            return None;
        };
        if [sub0, sub1] != HALVES.each_ref() || self.steady(carry)? != low.results.get(1)?.value()? {
            return None;
        }
        let (low_base, low_constant) =
            self.constant(a).map(|value| (b, value)).or_else(|| Some((a, self.constant(b)?)))?;
        // As in LLVM, the high half counts only as an immediate.
        let ((high_base, &Operand::Integer(high_constant)) | (&Operand::Integer(high_constant), high_base)) = (c, d)
        else {
            return None;
        };
        Some(([self.steady(low_base)?, self.steady(high_base)?], high_constant << 32 | i64::from(low_constant as u32)))
    }

    fn access(&self, place: usize, instruction: &Instruction<'a>) -> Option<Found<'a>> {
        let Instruction { opcode, operands, is_bundled, opens_bundle, .. } = instruction;
        let segment = match opcode.split('_').next()? {
            _ if *is_bundled || *opens_bundle || OTHER_FORMS.iter().any(|form| opcode.contains(form)) => return None,
            "GLOBAL" => Segment::Global,
            "FLAT" => Segment::Flat,
            _ => return None,
        };
        let (base, constant) = self.base_and_constant(operands.first()?)?;
        let field = operands.iter().position(|operand| matches!(operand, Operand::Integer(_)))?;
        let is_free = operands[field] == Operand::Integer(0);
        Some(Found { place, field, access: Access { key: (*opcode, base), segment, constant, is_free } })
    }
}
