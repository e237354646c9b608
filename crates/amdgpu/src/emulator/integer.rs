//! What the integer instructions compute, in the scalar unit and the vector unit alike.

use super::float::Format;

/// One lane's sources, extended as the mnemonic's type says.
pub struct Integers {
    pub a: i128,
    pub b: i128,
    pub c: i128,
    /// The same without any extension or cut.
    pub raw: [u64; 4],
    /// The width of the mnemonic's type.
    pub bits: u32,
    pub is_signed: bool,
    pub lane: usize,
}

/// The result has not wrapped, so that a carry, an overflow and a clamp can all be read from it.
pub type Operation = fn(&Integers) -> i128;

pub fn extend(value: u64, bits: u32, is_signed: bool) -> i128 {
    let Some(raised) = u128::from(value).checked_shl(128 - bits.min(64)) else { return 0 };
    if is_signed { raised as i128 >> (128 - bits.min(64)) } else { (raised >> (128 - bits.min(64))) as i128 }
}

impl Integers {
    fn amount(&self, count: i128) -> u32 {
        count as u32 & (self.bits - 1)
    }

    fn field(&self, place: i128, width: u32) -> i128 {
        extend((self.a >> self.amount(place)) as u64, width.min(self.bits), self.is_signed)
    }

    /// A signed type counts copies of its sign.
    fn leading(&self) -> i128 {
        let value = if self.a < 0 { !self.a } else { self.a } as u64;
        if value == 0 { -1 } else { (value.leading_zeros() + self.bits - 64).into() }
    }

    fn trailing(&self) -> i128 {
        if self.a == 0 { -1 } else { self.a.trailing_zeros().into() }
    }

    fn reversed(&self) -> i128 {
        ((self.a as u64).reverse_bits() >> (64 - self.bits)).into()
    }

    fn halves(&self, first: u32, second: u32) -> i128 {
        (self.raw[0] >> first & 0xffff | (self.raw[1] >> second & 0xffff) << 16).into()
    }

    /// The parts of the first two sources, each with its place.
    fn lanes(&self) -> impl Iterator<Item = (i128, i128, u32)> {
        let part = |source: usize, at: u32| extend(self.raw[source] >> at, self.bits, false);
        (0..32).step_by(self.bits as usize).map(move |at| (part(0, at), part(1, at), at))
    }

    fn count_below(&self, first_lane: usize) -> i128 {
        i128::from((self.a << first_lane & ((1 << self.lane) - 1)).count_ones()) + self.b
    }

    fn permuted(&self) -> i128 {
        let both = self.a << 32 | self.b;
        let byte = |selector: i128| match selector {
            0..8 => both >> (8 * selector) & 0xff,
            8..12 => (both >> (16 * (selector - 8) + 15) & 1) * 0xff,
            12 => 0,
            _ => 0xff,
        };
        (0..4).map(|index| byte(self.c >> (8 * index) & 0xff) << (8 * index)).sum()
    }

    fn saturated_pair(&self) -> i128 {
        let (least, greatest) = if self.is_signed { (-0x8000, 0x7fff) } else { (0, 0xffff) };
        self.a.clamp(least, greatest) & 0xffff | self.b.clamp(least, greatest) << 16
    }

    fn truncated_pair(&self) -> i128 {
        let half = |bits| Format::truncate_to_half(Format::Single.decode(bits));
        (half(self.raw[0]) | half(self.raw[1]) << 16).into()
    }
}

/// By the mnemonic without its types. The unit's letter is given only where the units differ.
pub const OPERATIONS: &[(&str, Operation)] = &[
    ("mov movk sext cvt movrels movreld", |x| x.a),
    ("cselect", |x| if x.c != 0 { x.a } else { x.b }),
    ("cndmask", |x| if x.c != 0 { x.b } else { x.a }),
    ("add addk addc add_co addc_co add3", |x| x.a + x.b + x.c),
    ("sub subb sub_co subb_co", |x| x.a - x.b - x.c),
    ("subrev subrev_co subbrev_co", |x| x.b - x.a - x.c),
    ("mul mulk mul_lo mad mad_legacy", |x| x.a * x.b + x.c),
    ("mul_hi", |x| (x.a * x.b) >> 32),
    ("abs absdiff", |x| extend((x.a - x.b) as u64, 32, true).abs()),
    ("sad", |x| x.lanes().map(|(a, b, _)| (a - b).abs()).sum::<i128>() + x.c),
    ("sad_hi", |x| (x.lanes().map(|(a, b, _)| (a - b).abs()).sum::<i128>() << 16) + x.c),
    ("msad", |x| x.lanes().map(|(a, b, _)| (a - b).abs() * b.signum()).sum::<i128>() + x.c),
    ("lerp", |x| x.lanes().map(|(a, b, at)| ((a + b + (x.c >> at & 1)) / 2) << at).sum()),
    ("min", |x| x.a.min(x.b)),
    ("max", |x| x.a.max(x.b)),
    ("min3", |x| x.a.min(x.b).min(x.c)),
    ("max3", |x| x.a.max(x.b).max(x.c)),
    ("med3", |x| x.c.clamp(x.a.min(x.b), x.a.max(x.b))),
    ("minmax", |x| x.a.min(x.b).max(x.c)),
    ("maxmin", |x| x.a.max(x.b).min(x.c)),
    ("lshl1_add", |x| 2 * x.a + x.b),
    ("lshl2_add", |x| 4 * x.a + x.b),
    ("lshl3_add", |x| 8 * x.a + x.b),
    ("lshl4_add", |x| 16 * x.a + x.b),
    ("lshl lshl_add", |x| (x.a << x.amount(x.b)) + x.c),
    ("lshl_or", |x| x.a << x.amount(x.b) | x.c),
    ("add_lshl", |x| (x.a + x.b) << x.amount(x.c)),
    ("xad", |x| (x.a ^ x.b) + x.c),
    ("lshr ashr", |x| x.a >> x.amount(x.b)),
    ("lshlrev", |x| x.b << x.amount(x.a)),
    ("lshrrev ashrrev", |x| x.b >> x.amount(x.a)),
    // An instruction that saves `exec` has that as its second source.
    ("and and_or and_saveexec", |x| x.a & x.b | x.c),
    ("or or3 or_saveexec", |x| x.a | x.b | x.c),
    ("xor xor3 xor_saveexec", |x| x.a ^ x.b ^ x.c),
    ("andn2 andn2_saveexec", |x| x.a & !x.b),
    ("andn1_saveexec", |x| !x.a & x.b),
    ("orn2 orn2_saveexec", |x| x.a | !x.b),
    ("nand", |x| !(x.a & x.b)),
    ("nor not", |x| !(x.a | x.b)),
    ("xnor", |x| !(x.a ^ x.b)),
    ("s_bfe", |x| x.field(x.b, (x.b >> 16) as u32 & 127)),
    ("v_bfe", |x| x.field(x.b, x.amount(x.c))),
    ("bfi", |x| x.a & x.b | !x.a & x.c),
    ("bfm", |x| ((1 << x.amount(x.a)) - 1) << x.amount(x.b)),
    ("bitset0", |x| x.b & !(1 << x.amount(x.a))),
    ("bitset1", |x| x.b | 1 << x.amount(x.a)),
    ("bitcmp0", |x| !x.a >> x.amount(x.b) & 1),
    ("bitcmp1", |x| x.a >> x.amount(x.b) & 1),
    ("alignbit", |x| (x.a << 32 | x.b) >> x.amount(x.c)),
    ("alignbyte", |x| (x.a << 32 | x.b) >> x.amount(8 * x.c)),
    ("perm", Integers::permuted),
    ("brev bfrev", Integers::reversed),
    ("bcnt bcnt1", |x| i128::from(x.a.count_ones()) + x.b),
    ("bcnt0", |x| (x.bits - x.a.count_ones()).into()),
    ("flbit ffbh", Integers::leading),
    ("ff1 ffbl", Integers::trailing),
    ("mbcnt_lo", |x| x.count_below(0)),
    ("mbcnt_hi", |x| x.count_below(32)),
    ("pack pack_ll", |x| x.halves(0, 0)),
    ("pack_lh", |x| x.halves(0, 16)),
    ("pack_hl", |x| x.halves(16, 0)),
    ("pack_hh", |x| x.halves(16, 16)),
    ("cvt_pk", Integers::saturated_pair),
    ("cvt_pkrtz", Integers::truncated_pair),
];
