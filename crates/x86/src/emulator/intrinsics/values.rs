//! The intrinsics that only compute. Each row gives one lane of the result.

use super::super::ciphers::{aes, carryless, checksum};
use super::super::convert::{to_half, to_integer};
use super::super::float::{compares, computed, format, rounded};
use super::super::integer::scatter;
use super::super::lanes::neighbours;
use super::super::special::{dot_product, sliding_distance};
use super::super::strings::Matches;
use super::super::vector::{Vector, saturated};
use super::arguments::Arguments;
use Meaning::{Bits, Float};
use whyasm_judge::cpu::little_endian;

#[derive(Clone, Copy)]
pub enum Meaning {
    Bits(fn(&Arguments, usize) -> u64),
    /// Any NaN will do for another.
    Float(fn(&Arguments, usize) -> u64),
}

/// Each stem, or the start that a family of them has in common, then `|` and its endings.
const MEANINGS: &[(&str, Meaning)] = &[
    ("pavg|b w", Bits(|x, i| both(x, i, false, |a, b| (a + b + 1) >> 1))),
    ("padds|b w", Bits(|x, i| both(x, i, true, |a, b| saturated(a + b, x.size, true)))),
    ("psubs|b w", Bits(|x, i| both(x, i, true, |a, b| saturated(a - b, x.size, true)))),
    ("paddus|b w", Bits(|x, i| both(x, i, false, |a, b| saturated(a + b, x.size, false)))),
    ("psubus|b w", Bits(|x, i| both(x, i, false, |a, b| saturated(a - b, x.size, false)))),
    ("pmin|ub uw ud sb sw sd", Bits(|x, i| both(x, i, x.stem.contains('s'), i128::min))),
    ("pmax|ub uw ud sb sw sd", Bits(|x, i| both(x, i, x.stem.contains('s'), i128::max))),
    ("pabs|b w d", Bits(|x, i| x.signed(0, i).unsigned_abs() as u64)),
    ("psign|b w d", Bits(|x, i| both(x, i, true, |a, b| a * b.signum()))),
    ("pmulh|w uw", Bits(|x, i| both(x, i, x.stem == "pmulhw", |a, b| a.wrapping_mul(b) >> 16))),
    ("pmulhrsw", Bits(|x, i| both(x, i, true, |a, b| (((a * b) >> 14) + 1) >> 1))),
    ("pmul|dq udq", Bits(|x, i| both(x, 2 * i, x.stem == "pmuldq", i128::wrapping_mul))),
    ("pmaddwd", Bits(|x, i| both(x, 2 * i, true, |a, b| a * b).wrapping_add(both(x, 2 * i + 1, true, |a, b| a * b)))),
    (
        "pmaddubsw",
        Bits(|x, i| {
            let product = |at| x.number(0, at, false).saturating_mul(x.signed(1, at));
            saturated(product(2 * i).saturating_add(product(2 * i + 1)), 2, true) as u64
        }),
    ),
    ("psadbw", Bits(|x, i| (8 * i..8 * i + 8).map(|at| byte(x, 0, at).abs_diff(byte(x, 1, at))).sum())),
    ("mpsadbw", Bits(|x, i| sliding_distance(i, x.immediate(), |input, at| byte(x, input, at)))),
    (
        "phminposuw",
        Bits(|x, i| {
            let least = || (0..8).map(|at| [x.lane(0, at), at as u64]).min().unwrap_or_default();
            if i < 2 { least()[i] } else { 0 }
        }),
    ),
    ("phadd|w d sw", Bits(|x, i| horizontal(x, i, |a, b| a + b))),
    ("phsub|w d sw", Bits(|x, i| horizontal(x, i, |a, b| a - b))),
    (
        "pack|sswb ssdw uswb usdw",
        Bits(|x, i| {
            let each = 8 / x.size;
            saturated(x.signed(i / each % 2, i / (2 * each) * each + i % each), x.size, x.stem.starts_with("packss"))
                as u64
        }),
    ),
    ("psll|w d q iw id iq vd vq", Bits(|x, i| x.lane(0, i).unbounded_shl(count(x, i)))),
    ("psrl|w d q iw id iq vd vq", Bits(|x, i| x.lane(0, i).unbounded_shr(count(x, i)))),
    ("psra|w d iw id vd", Bits(|x, i| (x.signed(0, i) >> count(x, i)) as u64)),
    // ---- Moving lanes ----
    ("pshufb", Bits(|x, i| if x.is_negative(1, i) { 0 } else { x.lane(0, i & 16 | x.choice(1, i, 15)) })),
    ("perm|d ps", Bits(|x, i| x.lane(0, x.choice(1, i, 7)))),
    ("vpermilvarps", Bits(|x, i| x.lane(0, i & 4 | x.choice(1, i, 3)))),
    ("vpermilvarpd", Bits(|x, i| x.lane(0, i & 2 | (x.choice(1, i, 2) / 2)))),
    ("|pblendvb blendvps blendvpd", Bits(|x, i| x.lane(x.is_negative(2, i).into(), i))),
    (
        "insertps",
        Bits(|x, i| match x.immediate() {
            control if control >> (i % 4) & 1 == 1 => 0,
            control if control >> 4 & 3 == i => x.lane(1, control >> 6),
            _ => x.lane(0, i),
        }),
    ),
    (
        "|pmovmskb movmskps movmskpd",
        Bits(|x, _| (0..x.count_of(0)).map(|at| u64::from(x.is_negative(0, at)) << at).sum()),
    ),
    // ---- Floats ----
    ("min|ps pd ss sd", Bits(|x, i| lowest(x, i, || x.lane(if float(x, 0, i) < float(x, 1, i) { 0 } else { 1 }, i)))),
    ("max|ps pd ss sd", Bits(|x, i| lowest(x, i, || x.lane(if float(x, 0, i) > float(x, 1, i) { 0 } else { 1 }, i)))),
    (
        "cmp|ps pd ss sd",
        Bits(|x, i| lowest(x, i, || u64::MAX * u64::from(compares(x.immediate(), float(x, 0, i), float(x, 1, i))))),
    ),
    // Processors differ in their estimates, and the emulator's are exact.
    ("rcp|ps ss", Float(|x, i| unary(x, 0, i, f64::recip))),
    ("rsqrt|ps ss", Float(|x, i| unary(x, 0, i, |a| a.sqrt().recip()))),
    ("sqrt|ps pd ss sd", Float(|x, i| unary(x, 0, i, f64::sqrt))),
    ("round|ps pd", Float(|x, i| unary(x, 0, i, |a| rounded(a, x.immediate())))),
    ("round|ss sd", Float(|x, i| unary(x, 1, i, |a| rounded(a, x.immediate())))),
    ("hadd|ps pd", Float(|x, i| computed(format(x.size), pair(x, i).map(|bits| bits as u64), |[a, b]| a + b))),
    ("hsub|ps pd", Float(|x, i| computed(format(x.size), pair(x, i).map(|bits| bits as u64), |[a, b]| a - b))),
    (
        "addsub|ps pd",
        Float(|x, i| computed(format(x.size), [0, 1].map(|it| x.lane(it, i)), |[a, b]| a + alternating(i, b))),
    ),
    (
        "vfmaddsub|ps pd",
        Float(|x, i| {
            let format = format(x.size);
            computed(format, [0, 1, 2].map(|it| x.lane(it, i)), |[a, b, c]| format.fused(a, b, alternating(i, c)))
        }),
    ),
    ("dp|ps pd", Float(|x, i| dot_product(x.size.max(4), i, x.immediate(), |input, at| x.lane(input, at)))),
    (
        "cvt|ss2si sd2si ss2si64 sd2si64 ps2dq pd2dq",
        Bits(|x, i| narrowed(x, i, || to_integer(float(x, 0, i).round_ties_even(), x.size))),
    ),
    (
        "cvtt|ss2si sd2si ss2si64 sd2si64 ps2dq pd2dq",
        Bits(|x, i| narrowed(x, i, || to_integer(float(x, 0, i).trunc(), x.size))),
    ),
    ("cvtdq2ps", Bits(|x, i| format(4).round_integer(x.signed(0, i)))),
    ("cvtpd2ps", Float(|x, i| narrowed(x, i, || format(8).convert(format(4), x.lane(0, i))))),
    ("cvtsd2ss", Float(|x, i| lowest(x, i, || format(8).convert(format(4), x.lane(1, 0))))),
    ("vcvtps2ph", Float(|x, i| narrowed(x, i, || to_half(x.lane(0, i), x.immediate())))),
    // ---- Tests ----
    ("|ptestz vtestzps vtestzpd", Bits(|x, _| is_clear(x, 0).into())),
    ("|ptestc vtestcps vtestcpd", Bits(|x, _| is_clear(x, u64::MAX).into())),
    ("|ptestnzc vtestnzcps vtestnzcpd", Bits(|x, _| (!is_clear(x, 0) && !is_clear(x, u64::MAX)).into())),
    ("|comieqss comieqsd ucomieqss ucomieqsd", Bits(|x, _| holds(x, f64::eq))),
    ("|comineqss comineqsd ucomineqss ucomineqsd", Bits(|x, _| holds(x, f64::ne))),
    ("|comiltss comiltsd ucomiltss ucomiltsd", Bits(|x, _| holds(x, f64::lt))),
    ("|comiless comilesd ucomiless ucomilesd", Bits(|x, _| holds(x, f64::le))),
    ("|comigtss comigtsd ucomigtss ucomigtsd", Bits(|x, _| holds(x, f64::gt))),
    ("|comigess comigesd ucomigess ucomigesd", Bits(|x, _| holds(x, f64::ge))),
    // ---- Strings and ciphers ----
    ("pcmp|istri128 estri128", Bits(|x, _| matches(x).index())),
    ("pcmp|istrm128 estrm128", Bits(|x, i| matches(x).mask().lane(x.size, i))),
    ("pcmp|istria128 estria128", Bits(|x, _| Some(matches(x).flags).is_some_and(|it| !it.carry && !it.zero).into())),
    ("pcmp|istric128 estric128", Bits(|x, _| matches(x).flags.carry.into())),
    ("pcmp|istrio128 estrio128", Bits(|x, _| matches(x).flags.overflow.into())),
    ("pcmp|istris128 estris128", Bits(|x, _| matches(x).flags.sign.into())),
    ("pcmp|istriz128 estriz128", Bits(|x, _| matches(x).flags.zero.into())),
    ("crc32", Bits(|x, _| checksum(x.masked(0, 4, 0, u64::MAX), x.lane(1, 0), x.size_of(1)))),
    (
        "aes|enc enclast dec declast imc keygenassist",
        Bits(|x, i| {
            let [state, key] = [0, 1].map(|argument| little_endian(&x.block(argument, i / 2).0));
            (aes(&x.stem[3..], state, key).unwrap_or(0) >> (i % 2 * 64)) as u64
        }),
    ),
    (
        "pclmulqdq",
        Bits(|x, i| {
            let [a, b] = [0, 1].map(|argument| x.lane(argument, i & 2 | x.immediate() >> (4 * argument) & 1));
            (carryless(a, b) >> (i % 2 * 64)) as u64
        }),
    ),
    // ---- General registers ----
    ("bextr", Bits(|x, _| low_bits(x.lane(0, 0).unbounded_shr(byte(x, 1, 0) as u32), byte(x, 1, 1)))),
    ("bzhi", Bits(|x, _| low_bits(x.lane(0, 0), byte(x, 1, 0)))),
    ("p|dep ext", Bits(|x, _| scatter(x.lane(0, 0), x.lane(1, 0), x.stem == "pdep"))),
    (
        "|addcarry subborrow",
        Bits(|x, i| {
            let (first, second) = (x.number(1, 0, false), x.number(2, 0, false) + i128::from(x.lane(0, 0) != 0));
            let exact = if x.stem == "addcarry" { first + second } else { first - second };
            if i == 0 { (exact >> (8 * x.size_of(1)) != 0).into() } else { exact as u64 }
        }),
    ),
    // ---- XOP ----
    ("vfrcz|ps pd", Float(|x, i| unary(x, 0, i, |a| a - a.trunc()))),
    ("vfrcz|ss sd", Float(|x, i| if i == 0 { unary(x, 0, i, |a| a - a.trunc()) } else { 0 })),
    (
        "vpermil2|ps pd",
        Bits(|x, i| {
            let (control, each) = (x.choice(2, i, 15), 16 / x.size);
            let is_cleared = x.immediate() & 2 != 0 && control >> 3 != x.immediate() & 1;
            if is_cleared { 0 } else { x.lane(control >> 2 & 1, i / each * each + (control & 3) * each / 4) }
        }),
    ),
    (
        "vpperm",
        Bits(|x, i| {
            let control = x.choice(2, i, 0xff);
            let picked = || byte(x, control >> 4 & 1, control & 15) as u8;
            let changed = match control >> 6 {
                0 => picked(),
                1 => picked().reverse_bits(),
                2 => 0,
                _ => 0xff * (picked() >> 7),
            };
            (if control & 32 == 0 { changed } else { !changed }).into()
        }),
    ),
    (
        "vpsh|lb lw ld lq ab aw ad aq",
        Bits(|x, i| {
            let (value, by) = (x.number(0, i, x.stem.contains('a')), x.choice(1, i, 0xff) as i8);
            let most = 8 * x.size as i8 - 1;
            (if by >= 0 { value << (by & most) } else { value >> ((!by & most) + 1) }) as u64
        }),
    ),
    (
        "vphadd|bw bd bq wd wq dq ubw ubd ubq uwd uwq udq",
        Bits(|x, i| under(x, i).map(|at| x.number(0, at, !x.stem.contains('u'))).sum::<i128>() as u64),
    ),
    ("vphsub|bw wd dq", Bits(|x, i| (x.signed(0, 2 * i) - x.signed(0, 2 * i + 1)) as u64)),
    ("vpmacs|ww dd dql sww sdd sdql", Bits(|x, i| accumulated(x, i, under(x, i).take(1)))),
    ("vpmacs|wd dqh swd sdqh", Bits(|x, i| accumulated(x, i, under(x, i).skip(1)))),
    ("vpmadcs|wd swd", Bits(|x, i| accumulated(x, i, under(x, i)))),
];

pub fn meaning(stem: &str) -> Option<Meaning> {
    let names = |pattern: &str| match pattern.split_once('|') {
        Some((start, endings)) => stem.strip_prefix(start).is_some_and(|rest| super::is_among(endings, rest)),
        None => pattern == stem,
    };
    MEANINGS.iter().find(|row| names(row.0)).map(|row| row.1)
}

fn byte(x: &Arguments, argument: usize, index: usize) -> u64 {
    x.masked(argument, 1, index, 0xff)
}

fn low_bits(value: u64, count: u64) -> u64 {
    value & !u64::MAX.unbounded_shl(count as u32)
}

fn both(x: &Arguments, index: usize, is_signed: bool, compute: impl Fn(i128, i128) -> i128) -> u64 {
    compute(x.number(0, index, is_signed), x.number(1, index, is_signed)) as u64
}

/// The lanes that a horizontal operation joins, without their signs if they are floats.
fn pair(x: &Arguments, index: usize) -> [i128; 2] {
    let (input, first) = neighbours(index, x.size);
    [first, first + 1].map(|at| x.number(input, at, x.stem.starts_with('p')))
}

fn horizontal(x: &Arguments, index: usize, compute: fn(i128, i128) -> i128) -> u64 {
    let [a, b] = pair(x, index);
    (if x.stem.ends_with("sw") { saturated(compute(a, b), 2, true) } else { compute(a, b) }) as u64
}

/// How far a lane is shifted: by its own count, by a number, or by the low half of a vector.
fn count(x: &Arguments, index: usize) -> u32 {
    let count = match x.stem.as_bytes()[4] {
        b'v' => x.lane(1, index),
        b'i' => x.lane(1, 0),
        _ => x.masked(1, 8, 0, u64::MAX),
    };
    count.min(64) as u32
}

fn float(x: &Arguments, argument: usize, index: usize) -> f64 {
    format(x.size_of(argument)).decode(x.lane(argument, index))
}

/// A scalar operation computes only the lowest lane, and takes the others from its first argument.
fn lowest(x: &Arguments, index: usize, compute: impl Fn() -> u64) -> u64 {
    if index > 0 && (x.stem.ends_with("ss") || x.stem.ends_with("sd")) { x.lane(0, index) } else { compute() }
}

fn unary(x: &Arguments, argument: usize, index: usize, compute: impl Fn(f64) -> f64) -> u64 {
    lowest(x, index, || computed(format(x.size), [x.lane(argument, index)], |[value]| compute(value)))
}

/// A result with more lanes than its argument ends in zeros.
fn narrowed(x: &Arguments, index: usize, compute: impl Fn() -> u64) -> u64 {
    if index < x.count_of(0) { compute() } else { 0 }
}

fn alternating(index: usize, value: f64) -> f64 {
    if index.is_multiple_of(2) { -value } else { value }
}

fn holds(x: &Arguments, test: fn(&f64, &f64) -> bool) -> u64 {
    test(&float(x, 0, 0), &float(x, 1, 0)).into()
}

/// Whether the second argument has no tested bit in common with the first, after that is flipped.
fn is_clear(x: &Arguments, flip: u64) -> bool {
    let (size, count) = (x.size_of(0), x.count_of(0));
    let tested = if x.stem.starts_with('p') { u64::MAX } else { 1 << (8 * size - 1) };
    (0..count).all(|at| (x.masked(0, size, at, tested) ^ flip) & x.masked(1, size, at, tested) == 0)
}

fn matches(x: &Arguments) -> Matches {
    let has_lengths = x.stem.starts_with("pcmpe");
    let strings: [Vector; 2] = [0, 1 + usize::from(has_lengths)].map(|argument| x.block(argument, 0));
    Matches::of(strings, has_lengths.then(|| [1, 3].map(|argument| x.lane(argument, 0) as i32)), x.immediate())
}

/// The narrower lanes of the first argument that lie where this lane of the result does.
fn under(x: &Arguments, index: usize) -> std::ops::Range<usize> {
    let each = x.size / x.size_of(0);
    index * each..(index + 1) * each
}

fn accumulated(x: &Arguments, index: usize, factors: impl Iterator<Item = usize>) -> u64 {
    let sum = factors.map(|at| x.signed(0, at) * x.signed(1, at)).sum::<i128>() + x.signed(2, index);
    (if x.stem.contains("css") { saturated(sum, x.size, true) } else { sum }) as u64
}
