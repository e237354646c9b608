//! What the functions of the assembly's algebra compute on integers, whether those are numbers or symbols.

use whyasm_tables::meaning::{Bits, Call, Value};

/// A shift's count is seven bits with a sign, and a negative one shifts the other way.
fn count<B: Bits>(value: Value<B>) -> Value<B> {
    value.slice(0, 7).sext(8)
}

fn shifted_left<B: Bits>(value: Value<B>, count: Value<B>, is_signed: bool) -> Value<B> {
    count.is_negative().select(value.shift_right(-count, is_signed), value << count)
}

/// A predicate has it in all eight bits, and a word in its lowest.
fn truth<B: Bits>(holds: Value<B>, width: u32) -> Value<B> {
    holds.resized(width, width == 8)
}

/// What a word, a pair and each lane of a vector do alike. The result is signed, and wide enough that no sum wraps.
fn arithmetic<B: Bits>(name: &str, is_signed: bool, a: Value<B>, b: Value<B>) -> Option<Value<B>> {
    let width = a.width().max(b.width()) + 2;
    let (x, y) = (a.resized(width, is_signed), b.resized(width, is_signed));
    Some(match name {
        "add" => x + y,
        "sub" => x - y,
        "min" => x.min(y, true),
        "max" => x.max(y, true),
        "avg" => (x + y).shift_right(x.like(1), true),
        "avg:rnd" => (x + y + x.like(1)).shift_right(x.like(1), true),
        "navg" => (x - y).shift_right(x.like(1), true),
        "abs" => x.abs(),
        "absdiff" => (x - y).abs(),
        "neg" => -x,
        "asl" => shifted_left(x, count(b), true),
        "asr" => shifted_left(x, -count(b), true),
        "lsl" => shifted_left(a.zext(width), count(b), false),
        "lsr" => shifted_left(a.zext(width), -count(b), false),
        _ => return None,
    })
}

fn compare<B: Bits>(test: &str, a: Value<B>, b: Value<B>) -> Option<Value<B>> {
    let b = b.zext(a.width());
    match test {
        "eq" => Some(a.equals(b)),
        "gt" => Some(b.less(a, true)),
        "gtu" => Some(b.less(a, false)),
        _ => None,
    }
}

/// The width and signedness that the end of a name such as `vaddub` gives its lanes, and the rest of it.
fn split_lane(name: &str) -> Option<(&str, u32, bool)> {
    let (rest, width) =
        [("b", 8), ("h", 16), ("w", 32)].iter().find_map(|it| Some((name.strip_suffix(it.0)?, it.1)))?;
    Some(rest.strip_suffix('u').map_or((rest, width, true), |rest| (rest, width, false)))
}

fn lanes<B: Bits>(count: u32, lane: impl Fn(u32) -> Option<Value<B>>) -> Option<Value<B>> {
    (1..count).try_fold(lane(0)?, |low, index| Some(lane(index)?.above(low)))
}

fn vector<B: Bits>(call: &Call<B>, [a, b, c]: [Value<B>; 3]) -> Option<Value<B>> {
    let total = call.width;
    let each = |width, lane: &dyn Fn(u32) -> Value<B>| Value::of_lanes(total / width, lane);
    if let Some((lane, test)) = call.name.strip_prefix("vcmp").and_then(|rest| rest.split_once('.')) {
        let (_, width, _) = split_lane(lane)?;
        let other = |index| b.lane(if call.has_constant { 0 } else { index }, width);
        return lanes(64 / width, |index| Some(compare(test, a.lane(index, width), other(index))?.sext(width / 8)));
    }
    Some(match call.name {
        "vmux" => each(8, &|index| a.bit(index).select(b.lane(index, 8), c.lane(index, 8))),
        "mask" => each(8, &|index| a.bit(index).sext(8)),
        "vsxtbh" | "vzxtbh" => each(16, &|index| a.lane(index, 8).resized(16, call.name == "vsxtbh")),
        "vsxthw" | "vzxthw" => each(32, &|index| a.lane(index, 16).resized(32, call.name == "vsxthw")),
        "vtrunehb" | "vtrunohb" => each(8, &|index| a.lane(2 * index + u32::from(call.name == "vtrunohb"), 8)),
        "vtrunewh" | "vtrunowh" => {
            each(16, &|index| a.above(b).lane(2 * index + u32::from(call.name == "vtrunowh"), 16))
        }
        "vsplatb" => each(8, &|_| a.lane(0, 8)),
        "vsplath" => each(16, &|_| a.lane(0, 16)),
        "packhl" => each(16, &|index| [b, a][index as usize % 2].lane(index / 2, 16)),
        "shuffeb" | "shuffob" | "shuffeh" | "shuffoh" => {
            let (rest, width, _) = split_lane(call.name)?;
            each(width, &|index| [b, a][index as usize % 2].lane(index & !1 | u32::from(rest == "shuffo"), width))
        }
        "valignb" => a.above(b).shift_right(c.slice(0, 3).above(c.slice(0, 3).like(0)), false),
        "vmpybu" => each(16, &|index| a.lane(index, 8).zext(16) * b.lane(index, 8).zext(16)),
        "vmpyh" => each(32, &|index| a.lane(index, 16).sext(32) * b.lane(index, 16).sext(32)),
        name if let Some((from, width, is_signed)) = name.strip_prefix("vsat").and_then(split_lane) => {
            (total == 32 && !from.is_empty()).then_some(())?;
            each(width, &|index| a.lane(index, 2 * width).saturated(width, is_signed))
        }
        name => {
            let (operation, width, is_signed) = split_lane(name.strip_prefix('v')?)?;
            let operation = if (operation, call.modifiers) == ("avg", ":rnd") { "avg:rnd" } else { operation };
            let other = |index| if b.width() == total && !call.has_constant { b.lane(index, width) } else { b };
            lanes(total / width, |index| {
                let exact = arithmetic(operation, is_signed, a.lane(index, width), other(index))?;
                Some(if call.modifiers == ":sat" { exact.saturated(width, is_signed) } else { exact.slice(0, width) })
            })?
        }
    })
}

/// The width and offset of a field come from two constants, or from a pair.
fn field<B: Bits>(call: &Call<B>, [a, b, c]: [Value<B>; 3]) -> Option<Value<B>> {
    let (width, offset) = if call.has_constant { (b.zext(8), count(c)) } else { (b.slice(32, 6).zext(8), count(b)) };
    let a = a.zext(64);
    let (ones, lowered) = (!(a.like(-1) << width), shifted_left(a, -offset, false));
    Some(match call.name {
        "extractu" => lowered & ones,
        "extract" => (lowered << (width.like(64) - width)).shift_right(width.like(64) - width, true),
        _ => offset.is_negative().select(a.like(0), call.old?.zext(64) & !(ones << offset) | (a & ones) << offset),
    })
}

fn bits<B: Bits>(call: &Call<B>, [a, b, c]: [Value<B>; 3]) -> Option<Value<B>> {
    let (bit, mask) = (|| shifted_left(a.like(1), count(b), false), || b.zext(a.width()));
    Some(match call.name {
        "extractu" | "extract" | "insert" => field(call, [a, b, c])?,
        "bitsplit" => a.shift_right(b.slice(0, 5), false).above(a & !(a.like(-1) << b.slice(0, 5))),
        "setbit" => a | bit(),
        "clrbit" => a & !bit(),
        "togglebit" => a ^ bit(),
        "tstbit" => truth(!(a & bit()).is(0), 8),
        "bitsclr" => truth((a & mask()).is(0), 8),
        "bitsset" => truth((a & mask()).equals(mask()), 8),
        "any8" => truth(!a.is(0), 8),
        "all8" => truth(a.is(-1), 8),
        "cl0" => a.leading_zeros(),
        "cl1" => (!a).leading_zeros(),
        "clb" => a.is_negative().select(!a, a).leading_zeros(),
        "ct0" => a.trailing_zeros(),
        "ct1" => (!a).trailing_zeros(),
        "popcount" => a.count_ones(),
        "brev" => a.reversed(1),
        "swiz" => a.reversed(8),
        "rol" => a << b | a.shift_right(b.like(a.width().into()) - b, false),
        _ => return None,
    })
}

fn scalar<B: Bits>(call: &Call<B>, [a, b, c]: [Value<B>; 3]) -> Option<Value<B>> {
    let (width, is_unary) = (call.width, call.arguments.len() == 1);
    if let Some((size, test)) = call.name.strip_prefix("cmp").and_then(|rest| rest.split_once('.')) {
        // A constant keeps all its bits beside a byte or a halfword, whose extension goes by the test.
        let narrow = |value: Value<B>| match split_lane(size) {
            Some((_, lane, _)) => value.lane(0, lane).resized(32, test == "gt" || test == "eq" && lane == 16),
            None => value,
        };
        return Some(truth(compare(test, narrow(a), if call.has_constant { b } else { narrow(b) })?, width));
    }
    let (x, y) = (a.zext(width), b.zext(width));
    let product = |width, is_signed| a.resized(width, is_signed) * b.resized(width, is_signed);
    Some(match call.name {
        "+" | ".l" if is_unary => x,
        ".h" => a.lane(1, width),
        "+" => x + y,
        "<<" => x << y,
        "-" => -x,
        "!" if width == 32 => x ^ x.like(1),
        "!" | "~" | "not" => !x,
        "and" => x & y,
        "or" => x | y,
        "xor" => x ^ y,
        "combine" => a.zext(width / 2).above(b.zext(width / 2)),
        "mux" => a.bit(0).select(y, c.zext(width)),
        "sxtb" | "zxtb" => a.lane(0, 8).resized(width, call.name == "sxtb"),
        "sxth" | "zxth" => a.lane(0, 16).resized(width, call.name == "sxth"),
        "sxtw" => a.sext(width),
        "aslh" => x << x.like(16),
        "asrh" => a.lane(1, 16).sext(width),
        "add" if let Some(half) = call.modifiers.strip_prefix(":raw:") => {
            a.lane((half == "hi").into(), 32).sext(64) + y
        }
        "addasl" => x + (y << c),
        "mpyi" => x * y,
        "mpy" | "mpyu" if a.width() == 16 => product(width, call.name == "mpy"),
        "mpy" if call.modifiers == ":<<1" => product(64, true).slice(31, 32),
        "mpy" if call.modifiers == ":rnd" => (product(64, true) + x.zext(64).like(1 << 31)).slice(32, 32),
        "mpysu" => (a.sext(64) * b.zext(64)).slice(32, 32),
        "mpy" | "mpyu" => product(64, call.name == "mpy").slice(64 - width, width),
        "minu" => x.min(y, false),
        "maxu" => x.max(y, false),
        "sat" => a.saturated(32, true),
        name if let Some(("sat", lane, is_signed)) = split_lane(name) => {
            a.saturated(lane, is_signed).resized(width, is_signed)
        }
        name => {
            let exact = arithmetic(name, true, a, b)?;
            match call.modifiers {
                ":sat" => exact.saturated(a.width(), true).sext(width),
                ":rnd" => (exact + exact.like(1)).shift_right(exact.like(1), true),
                ":<<16" => exact.sext(width) << x.like(16),
                _ if a.width() == 16 => exact.slice(0, 16).sext(width),
                _ => exact.sext(width),
            }
        }
    })
}

/// Absent for a function that is not known here.
pub fn apply<B: Bits>(call: &Call<B>) -> Option<Value<B>> {
    let first = *call.arguments.first()?;
    let operands = std::array::from_fn(|index| call.arguments.get(index).copied().unwrap_or(first));
    Some(scalar(call, operands).or_else(|| bits(call, operands)).or_else(|| vector(call, operands))?.zext(call.width))
}

/// The sum and its carry. A difference adds the complement.
pub fn with_carry<B: Bits>(subtracts: bool, [a, b, carry]: [Value<B>; 3]) -> [Value<B>; 2] {
    let sum = a.zext(65) + if subtracts { !b } else { b }.zext(65) + carry.bit(0).zext(65);
    [sum.slice(0, 64), truth(sum.bit(64), 8)]
}
