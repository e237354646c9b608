//! What the functions of the assembly's algebra compute on integers.

#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub bits: u64,
    pub width: u32,
    pub is_constant: bool,
}

pub struct Call<'a> {
    pub name: &'a str,
    pub arguments: &'a [Value],
    /// That of the result.
    pub width: u32,
    pub modifiers: &'a str,
    /// What the result's register held.
    pub old: Value,
}

fn ones(count: u32) -> u64 {
    u64::MAX.checked_shr(64u32.saturating_sub(count)).unwrap_or(0)
}

impl Value {
    pub fn new(bits: u64, width: u32) -> Self {
        Self { bits: bits & ones(width), width, is_constant: false }
    }

    pub fn signed(self) -> i64 {
        (self.bits << (64 - self.width)) as i64 >> (64 - self.width)
    }

    fn number(self, is_signed: bool) -> i128 {
        if is_signed { self.signed().into() } else { self.bits.into() }
    }

    fn lane(self, index: u32, width: u32) -> Self {
        Self::new(self.bits.checked_shr(index * width).unwrap_or(0), width)
    }

    /// A shift's count is seven bits with a sign, and a negative one shifts the other way.
    fn count(self) -> i64 {
        Self::new(self.bits, 7).signed()
    }
}

/// `lane` gives each of the result's lanes.
fn lanes(total: u32, width: u32, lane: impl Fn(u32) -> i128) -> u64 {
    (0..total / width).map(|index| (lane(index) as u64 & ones(width)) << (index * width)).sum()
}

fn saturated(value: i128, width: u32, is_signed: bool) -> i128 {
    let least = if is_signed { -1 << (width - 1) } else { 0 };
    value.clamp(least, least + i128::from(ones(width)))
}

fn shifted_left(value: i128, count: i64) -> i128 {
    if count < 0 { value >> -count } else { value << count }
}

pub fn truth(holds: bool, width: u32) -> u64 {
    u64::from(holds) * if width == 8 { 0xff } else { 1 }
}

/// What a word, a pair and each lane of a vector do alike. The result is exact, so it may be wider than they are.
fn arithmetic(name: &str, is_signed: bool, a: Value, b: Value) -> Option<i128> {
    let (x, y) = (a.number(is_signed), b.number(is_signed));
    Some(match name {
        "add" => x + y,
        "sub" => x - y,
        "min" => x.min(y),
        "max" => x.max(y),
        "avg" => (x + y) >> 1,
        "navg" => (x - y) >> 1,
        "abs" => x.abs(),
        "absdiff" => (x - y).abs(),
        "neg" => -x,
        "asl" => shifted_left(x, b.count()),
        "asr" => shifted_left(x, -b.count()),
        "lsl" => shifted_left(a.bits.into(), b.count()),
        "lsr" => shifted_left(a.bits.into(), -b.count()),
        _ => return None,
    })
}

fn compare(test: &str, a: Value, b: Value) -> Option<bool> {
    match test {
        "eq" => Some(a.bits == b.bits),
        "gt" => Some(a.signed() > b.signed()),
        "gtu" => Some(a.bits > b.bits),
        _ => None,
    }
}

/// The width and signedness that the end of a name such as `vaddub` gives its lanes, and the rest of it.
fn split_lane(name: &str) -> Option<(&str, u32, bool)> {
    let (rest, width) =
        [("b", 8), ("h", 16), ("w", 32)].iter().find_map(|it| Some((name.strip_suffix(it.0)?, it.1)))?;
    Some(rest.strip_suffix('u').map_or((rest, width, true), |rest| (rest, width, false)))
}

fn vector(call: &Call, [a, b, c]: [Value; 3]) -> Option<u64> {
    let total = call.width;
    let pick = |width, lane: &dyn Fn(u32) -> Value| lanes(total, width, |index| lane(index).bits.into());
    let joined = |low: Value, high: Value, index: u32| [low, high][index as usize / 2];
    if let Some((lane, test)) = call.name.strip_prefix("vcmp").and_then(|rest| rest.split_once('.')) {
        let (_, width, _) = split_lane(lane)?;
        let other = |index| if b.width == 64 { b.lane(index, width) } else { b.lane(0, width) };
        let holds = |index| compare(test, a.lane(index, width), other(index)) == Some(true);
        return Some(lanes(8, width / 8, |index| -i128::from(holds(index))));
    }
    Some(match call.name {
        "vmux" => pick(8, &|index| if a.bits >> index & 1 == 1 { b } else { c }.lane(index, 8)),
        "mask" => lanes(64, 8, |index| -i128::from(a.bits >> index & 1)),
        "vsxtbh" | "vzxtbh" => lanes(64, 16, |index| a.lane(index, 8).number(call.name == "vsxtbh")),
        "vsxthw" | "vzxthw" => lanes(64, 32, |index| a.lane(index, 16).number(call.name == "vsxthw")),
        "vtrunehb" | "vtrunohb" => pick(8, &|index| a.lane(2 * index + u32::from(call.name == "vtrunohb"), 8)),
        "vtrunewh" | "vtrunowh" => {
            pick(16, &|index| joined(b, a, index).lane(index % 2 * 2 + u32::from(call.name == "vtrunowh"), 16))
        }
        "vsplatb" => pick(8, &|_| a.lane(0, 8)),
        "vsplath" => pick(16, &|_| a.lane(0, 16)),
        "packhl" => pick(16, &|index| [b, a][index as usize % 2].lane(index / 2, 16)),
        "shuffeb" | "shuffob" | "shuffeh" | "shuffoh" => {
            let (rest, width, _) = split_lane(call.name)?;
            pick(width, &|index| [b, a][index as usize % 2].lane(index & !1 | u32::from(rest == "shuffo"), width))
        }
        "valignb" => ((u128::from(a.bits) << 64 | u128::from(b.bits)) >> (8 * (c.bits & 7))) as u64,
        "vmpybu" => lanes(64, 16, |index| a.lane(index, 8).number(false) * b.lane(index, 8).number(false)),
        "vmpyh" => lanes(64, 32, |index| a.lane(index, 16).number(true) * b.lane(index, 16).number(true)),
        name => {
            let (operation, width, is_signed) = split_lane(name.strip_prefix('v')?)?;
            let other = |index| if b.width == total { b.lane(index, width) } else { b };
            arithmetic(operation, is_signed, a, b)?;
            lanes(total, width, |index| {
                let exact = arithmetic(operation, is_signed, a.lane(index, width), other(index)).unwrap_or(0);
                if call.modifiers == ":sat" { saturated(exact, width, is_signed) } else { exact }
            })
        }
    })
}

/// The width and offset of a field, from two constants or from a pair.
fn field(b: Value, c: Value) -> (u32, i64) {
    if b.width == 64 { ((b.bits >> 32) as u32 & 63, b.count()) } else { (b.bits as u32, c.signed()) }
}

fn bits(call: &Call, [a, b, c]: [Value; 3]) -> Option<u64> {
    let (bit, (width, offset)) = (shifted_left(1, b.count()) as u64, field(b, c));
    let leading = |bits: u64| u64::from((bits << (64 - a.width)).leading_zeros().min(a.width));
    Some(match call.name {
        "extractu" => shifted_left(a.bits.into(), -offset) as u64 & ones(width),
        "extract" if width == 0 => 0,
        "extract" => Value::new(shifted_left(a.bits.into(), -offset) as u64, width).signed() as u64,
        "insert" if offset < 0 => 0,
        "insert" => call.old.bits & !(ones(width) << offset) | (a.bits & ones(width)) << offset,
        "bitsplit" => a.bits >> (b.bits & 31) << 32 | a.bits & ones(b.bits as u32 & 31),
        "setbit" => a.bits | bit,
        "clrbit" => a.bits & !bit,
        "togglebit" => a.bits ^ bit,
        "tstbit" => truth(a.bits & bit != 0, 8),
        "bitsclr" => truth(a.bits & b.bits == 0, 8),
        "bitsset" => truth(a.bits & b.bits == b.bits, 8),
        "any8" => truth(a.bits != 0, 8),
        "all8" => truth(a.bits == 0xff, 8),
        "cl0" => leading(a.bits),
        "cl1" => leading(!a.bits),
        "clb" => leading(a.bits).max(leading(!a.bits)),
        "ct0" => a.bits.trailing_zeros().min(a.width).into(),
        "ct1" => a.bits.trailing_ones().into(),
        "popcount" => a.bits.count_ones().into(),
        "brev" => a.bits.reverse_bits() >> (64 - a.width),
        "swiz" => a.bits.swap_bytes() >> 32,
        "rol" => a.bits << b.bits | a.bits.checked_shr(a.width - b.bits as u32).unwrap_or(0),
        _ => return None,
    })
}

/// Absent for a function that is not known here.
pub fn apply(call: &Call) -> Option<u64> {
    let operands: [Value; 3] = std::array::from_fn(|index| call.arguments.get(index).copied().unwrap_or(call.old));
    let ([a, b, c], is_unary) = (operands, call.arguments.len() == 1);
    if let Some((size, test)) = call.name.strip_prefix("cmp").and_then(|rest| rest.split_once('.')) {
        // A constant keeps all its bits beside a byte or a halfword, whose extension goes by the test.
        let narrow = |value: Value, width| value.lane(0, width).number(test == "gt" || test == "eq" && width == 16);
        let [a, b] = match split_lane(size) {
            Some((_, width, _)) => {
                [a, b].map(|it| if it.is_constant { it } else { Value::new(narrow(it, width) as u64, 32) })
            }
            None => [a, b],
        };
        return Some(truth(compare(test, a, b)?, call.width));
    }
    let product = |is_signed| (a.number(is_signed) * b.number(is_signed)) as u64;
    Some(match call.name {
        "+" | ".l" if is_unary => a.bits,
        ".h" => a.bits >> 16,
        "+" => a.bits + b.bits,
        "<<" => a.bits << b.bits,
        "-" => a.bits.wrapping_neg(),
        "!" if call.width == 32 => a.bits ^ 1,
        "!" | "~" | "not" => !a.bits,
        "and" => a.bits & b.bits,
        "or" => a.bits | b.bits,
        "xor" => a.bits ^ b.bits,
        "combine" => a.bits << (call.width / 2) | b.bits,
        "mux" => [c, b][a.bits as usize & 1].bits,
        "sxtb" | "zxtb" => a.lane(0, 8).number(call.name == "sxtb") as u64,
        "sxth" | "zxth" => a.lane(0, 16).number(call.name == "sxth") as u64,
        "sxtw" => a.signed() as u64,
        "aslh" => a.bits << 16,
        "asrh" => (a.signed() >> 16) as u64,
        "addasl" => a.bits + (b.bits << c.bits),
        "mpyi" => product(true),
        "mpy" | "mpyu" if a.width == 16 => product(call.name == "mpy"),
        "mpy" | "mpyu" => product(call.name == "mpy") >> (64 - call.width),
        "minu" | "maxu" => arithmetic(&call.name[..3], false, a, b)? as u64,
        "sat" => saturated(a.number(true), 32, true) as u64,
        name if let Some(("sat", width, is_signed)) = split_lane(name) => {
            saturated(a.number(true), width, is_signed) as u64
        }
        name if let Some(exact) = arithmetic(name, true, a, b) => match call.modifiers {
            ":sat" => saturated(exact, a.width, true) as u64,
            ":rnd" => ((exact + 1) >> 1) as u64,
            ":<<16" => (exact << 16) as u64,
            _ => Value::new(exact as u64, if a.width == 16 { 16 } else { 64 }).signed() as u64,
        },
        _ => return bits(call, operands).or_else(|| vector(call, operands)),
    })
}
