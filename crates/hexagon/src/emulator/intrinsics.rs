//! What the target's intrinsics mean, for the interpreter: the formulas of `intrinsics.table`.

use super::{float, functions};
use whyasm_ir::interpreter::{ExternalCall, Scalar, Stop};
use whyasm_judge::{Answer, World};
use whyasm_tables::meaning::{Call, Formula, Machine, Number, Register, Term, Value};

const TABLE: &str = include_str!("intrinsics.table");

/// How the name of a shift ends, if it accumulates.
const ACCUMULATIONS: [(&str, char); 6] =
    [(".acc", '+'), (".nac", '-'), (".and", '&'), (".or", '|'), (".xacc", '^'), (".xor", '^')];

/// The choice from the pattern's first list, if the name is one that it stands for.
fn choice<'p>(pattern: &'p str, name: &str) -> Option<&'p str> {
    let Some((start, rest)) = pattern.split_once('{') else { return (pattern == name).then_some("") };
    let (name, (list, rest)) = (name.strip_prefix(start)?, rest.split_once('}')?);
    list.split(',').find(|word| name.strip_prefix(word).is_some_and(|name| choice(rest, name).is_some()))
}

/// A register's unit is the number of its argument, and the result's is the first that no argument has.
fn formula(name: &str, arguments: &[Value], result_bits: u32) -> Option<Formula> {
    let mut rows = TABLE.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(' '));
    let (pattern, text, word) = rows.find_map(|(pattern, text)| Some((pattern, text, choice(pattern, name)?)))?;
    let accumulation = ACCUMULATIONS.iter().find(|(end, _)| name.ends_with(end) && pattern.contains(",.acc,"));
    let (register, skipped) =
        (|unit, bits| Term::Register(Register { unit, bits, is_new: false }), usize::from(accumulation.is_some()));
    let (text, mut spelling, mut operands) = (text.trim().replace('*', word), String::new(), Vec::new());
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        let operand = match letter {
            'D' => register(if accumulation.is_some() { 0 } else { arguments.len() }, result_bits),
            'Q' => register(arguments.len(), 8),
            'R' | 'P' | 'I' => {
                let index = letters.next()?.to_digit(10)? as usize + skipped;
                match (letter, arguments.get(index)?) {
                    ('I', value) => Term::Constant(value.signed(), None),
                    (_, value) => register(index, if letter == 'P' { 8 } else { value.width() }),
                }
            }
            _ => {
                spelling.push(letter);
                continue;
            }
        };
        spelling += &format!("${}", operands.len());
        operands.push(operand);
    }
    let formula = Formula::read(&spelling, operands)?;
    Some(Formula { accumulation: formula.accumulation.or(accumulation.map(|found| found.1)), ..formula })
}

struct Arguments<'a>(&'a [Value]);

impl Machine for Arguments<'_> {
    type Bits = Number;
    type Fault = ();

    fn register(&mut self, Register { unit, bits, .. }: Register) -> Result<Value, ()> {
        Ok(Value::new(self.0.get(unit).map_or(0, |value| value.bits()), bits))
    }

    fn constant(&mut self, value: i64, _: Option<&str>) -> Result<Value, ()> {
        Ok(Value::new(value as u64, 32))
    }

    fn loaded(&mut self, _: &Term, _: u32) -> Option<Result<Value, ()>> {
        None
    }

    fn apply(&mut self, call: &Call) -> Result<Value, ()> {
        functions::apply(call).or_else(|| Some(Value::new(float::apply(call)?, call.width))).ok_or(())
    }
}

fn compute(name: &str, values: &[Value], bits: u32) -> Option<u64> {
    let (formula, mut machine) = (formula(name, values, bits)?, Arguments(values));
    let &Term::Register(target) = formula.targets.first()? else { return None };
    Some(match (&formula.value, formula.accumulation) {
        (Term::Apply(name, terms), Some(sign)) if name == "sfmpy" => {
            float::fused(&machine.arguments(terms, 32).ok()?, values[0], &formula.modifiers, sign == '-')
        }
        _ => machine.result(&formula, target).ok()?.bits(),
    })
}

/// Each takes and gives scalars, so one open bit leaves the whole result open.
pub fn answer(call: &ExternalCall, world: World) -> Result<Answer, Stop> {
    let (lanes, widths) = (call.arguments.concat(), world.program.lane_widths(call.signature.result.ty)?);
    let (Some(name), &[bits @ (32 | 64)]) = (call.name.strip_prefix("llvm.hexagon."), &widths[..]) else {
        return Ok(Answer::Unknown);
    };
    let value = |lane: &Scalar| {
        matches!(lane.width(), 32 | 64)
            .then(|| Value::new(lane.example().iter_u64_digits().next().unwrap_or(0), lane.width()))
    };
    let values: Option<Vec<_>> = lanes.iter().map(value).collect();
    let Some(result) = values.and_then(|values| compute(name, &values, bits)) else { return Ok(Answer::Unknown) };
    Ok(Answer::Value(vec![match () {
        () if lanes.iter().any(Scalar::is_poison) => Scalar::poison(bits),
        () if lanes.iter().any(|lane| lane.exact().is_none()) => Scalar::any(bits),
        () => Scalar::new(bits, result),
    }]))
}
