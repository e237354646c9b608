//! Instructions that LLVM's tests give only by the comment that describes them: `pshufd xmm0 = xmm1[1,1,0,0]`.

use super::reader::{Fault, Instruction, Operand, register};
use super::state::State;
use super::vector::Vector;

/// Each instruction that has one of these in its name only moves lanes, so its comment says all that it does.
const MOVES: [&str; 11] =
    ["mov", "shuf", "unpck", "blend", "perm", "align", "insert", "extrq", "broadcast", "ldq", "ldd"];

const UNTOLD: Fault = Fault::Unknown("only a comment tells its operands, and not all that they hold");

enum Lane {
    /// A register, and a lane of it.
    Of(usize, usize),
    Bits(u64),
    Undefined,
}

pub struct Shuffle {
    to: usize,
    bytes: usize,
    is_vex: bool,
    lanes: Vec<Lane>,
}

pub enum Statement<'a> {
    Plain(Instruction<'a>),
    Described(Shuffle),
}

/// A float is printed with digits enough to give its bits, but a NaN is not.
fn constant(text: &str, size: usize) -> Option<Lane> {
    let is_float = text.contains(['.', 'E', 'I']);
    Some(Lane::Bits(match size {
        _ if text == "u" => return Some(Lane::Undefined),
        4 if is_float => text.parse::<f32>().ok()?.to_bits().into(),
        8 if is_float => text.parse::<f64>().ok()?.to_bits(),
        _ => text.parse().ok()?,
    }))
}

fn lanes(text: &str, bytes: usize) -> Option<Vec<Lane>> {
    let size =
        Some(bytes / text.split(',').count()).filter(|size| size * text.split(',').count() == bytes && *size <= 8)?;
    if text.starts_with(['[', '<']) {
        return text.trim_matches(['[', ']', '<', '>']).split(',').map(|lane| constant(lane.trim(), size)).collect();
    }
    let mut from = None;
    let lane = |item: &str| {
        let (name, index) =
            item.trim().trim_end_matches(']').split_once('[').unwrap_or(("", item.trim().trim_end_matches(']')));
        if !name.is_empty() {
            let Some(Operand::Vector { number, .. }) = register(name) else { return None };
            from = Some(number);
        }
        match index {
            "zero" => Some(Lane::Bits(0)),
            "u" => Some(Lane::Undefined),
            _ => Some(Lane::Of(from?, index.parse::<u8>().ok()?.into())),
        }
    };
    text.split(',').map(lane).collect()
}

/// The digits of its name say which of `(a * b) + c` are its other two operands.
fn fused<'a>(mnemonic: &str, to: Operand<'a>, formula: &str) -> Option<Instruction<'a>> {
    let terms = formula.split(|c: char| !c.is_alphanumeric()).filter(|term| !term.is_empty());
    let [a, b, c] = terms.map(register).collect::<Option<Vec<_>>>()?.try_into().ok()?;
    let operands = match mnemonic.trim_matches(char::is_alphabetic) {
        "132" => vec![to, c, b],
        "213" => vec![to, a, c],
        "231" => vec![to, a, b],
        _ => vec![to, a, b, c],
    };
    Some(Instruction { mnemonic: mnemonic.to_owned(), operands, ..Instruction::default() })
}

/// Absent unless the statement has that form.
pub fn read(text: &str) -> Option<Result<Statement<'static>, Fault>> {
    let (start, meaning) = text.split_once(" = ")?;
    let (mnemonic, to) = start.split_once(char::is_whitespace)?;
    let Some(Operand::Vector { number, bytes }) = register(to.trim()) else {
        return to.contains("mm").then_some(Err(Fault::Avx512));
    };
    let shuffle = |lanes| Statement::Described(Shuffle { to: number, bytes, is_vex: mnemonic.starts_with('v'), lanes });
    let statement = match mnemonic.starts_with("vfm") || mnemonic.starts_with("vfnm") {
        true => fused(mnemonic, Operand::Vector { number, bytes }, meaning).map(Statement::Plain),
        false => lanes(meaning, bytes).filter(|_| MOVES.iter().any(|part| mnemonic.contains(part))).map(shuffle),
    };
    Some(statement.ok_or(UNTOLD))
}

impl Shuffle {
    pub fn run(&self, state: &mut State) {
        let size = self.bytes / self.lanes.len();
        let value = Vector::of(self.bytes, size, |index| match self.lanes[index] {
            Lane::Of(number, lane) => state.vectors[number].lane(size, lane),
            Lane::Bits(bits) => bits,
            Lane::Undefined => state.garbage.bits(),
        });
        let written = if self.is_vex { 32 } else { self.bytes };
        state.vectors[self.to].0[..written].copy_from_slice(&value.0[..written]);
    }
}
