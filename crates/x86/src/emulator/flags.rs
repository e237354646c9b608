//! The condition flags. The one for decimal arithmetic is left out.

use whyasm_judge::{Random, Reading};

#[derive(Clone, Copy, Default)]
pub struct Flags {
    pub carry: bool,
    pub parity: bool,
    pub zero: bool,
    pub sign: bool,
    pub overflow: bool,
}

impl Flags {
    pub fn garbage(random: &mut Random) -> Self {
        let bits = random.bits();
        let [carry, parity, zero, sign, overflow] = std::array::from_fn(|index| bits >> index & 1 == 1);
        Self { carry, parity, zero, sign, overflow }
    }

    /// As after a logical operation.
    pub fn of(result: u64, bytes: usize) -> Self {
        let high = result << (64 - 8 * bytes);
        Self {
            parity: (result as u8).count_ones().is_multiple_of(2),
            zero: high == 0,
            sign: high >> 63 == 1,
            ..Self::default()
        }
    }

    /// As after a comparison of floats.
    pub fn of_order(order: Option<std::cmp::Ordering>) -> Self {
        let (carry, zero) = (order.is_none_or(|order| order.is_lt()), order.is_none_or(|order| order.is_eq()));
        Self { carry, zero, parity: order.is_none(), ..Self::default() }
    }

    /// Absent unless this is a condition's name.
    pub fn holds(self, condition: &str) -> Option<bool> {
        let (is_less, positive) = (self.sign != self.overflow, condition.strip_prefix('n'));
        let holds = match positive.unwrap_or(condition) {
            "o" => self.overflow,
            "b" | "c" => self.carry,
            "ae" => !self.carry,
            "e" | "z" => self.zero,
            "be" => self.carry || self.zero,
            "a" => !(self.carry || self.zero),
            "s" => self.sign,
            "p" | "u" => self.parity,
            "l" => is_less,
            "ge" => !is_less,
            "le" => is_less || self.zero,
            "g" => !(is_less || self.zero),
            _ => return None,
        };
        Some(holds != positive.is_some())
    }

    pub fn readings(self) -> impl Iterator<Item = Reading> {
        let named =
            [("CF", self.carry), ("PF", self.parity), ("ZF", self.zero), ("SF", self.sign), ("OF", self.overflow)];
        named.into_iter().map(|(name, is_set)| Reading { name: name.to_owned(), bits: 1, lanes: vec![is_set.into()] })
    }
}
