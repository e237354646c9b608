//! Vector instructions that rearrange lanes. Most work in each half of a `ymm` register apart.

use super::step::{Handled, Step};
use super::vector::{Vector, saturated, split_floats, split_lanes};

impl Step<'_, '_, '_> {
    /// `pick` takes a lane's number in the whole and in its half, and gives the one in that half that it copies.
    fn permute(&mut self, size: usize, bytes: usize, pick: impl Fn(usize, usize) -> usize) -> Handled {
        let (value, count) = (self.source(bytes)?, 16 / size);
        self.give_lanes(size, |index| value.lane(size, index / count * count + pick(index, index % count)))
    }

    /// Likewise from two inputs, with the second's lanes after the first's. Any lane past those is zero.
    fn mix(&mut self, size: usize, pick: impl Fn(usize, usize, &Vector) -> usize) -> Handled {
        let ((a, b), count) = (self.sources(self.length())?, 16 / size);
        self.give_lanes(size, |index| {
            let picked = pick(index, index % count, &b);
            [a, b].get(picked / count).map_or(0, |from| from.lane(size, index / count * count + picked % count))
        })
    }

    fn blend(&mut self, size: usize, takes_second: impl Fn(usize) -> bool) -> Handled {
        self.mix(size, |index, within, _| within + if takes_second(index) { 16 / size } else { 0 })
    }

    fn interleave(&mut self, size: usize, is_high: bool) -> Handled {
        self.mix(size, |_, within, _| within % 2 * 16 / size + within / 2 + if is_high { 8 / size } else { 0 })
    }

    pub fn shuffle(&mut self, name: &str) -> Handled {
        let (length, has_immediate, immediate) =
            (self.length(), self.immediate().is_some(), self.immediate().unwrap_or(0));
        let (field, bit) =
            (|index: usize| immediate >> (2 * (index % 4)) & 3, |index: usize| immediate >> (index % 8) & 1);
        match name {
            "permilps" if !has_immediate => self.mix(4, |index, _, control| control.lane(4, index) as usize & 3),
            "permilpd" if !has_immediate => self.mix(8, |index, _, control| control.lane(8, index) as usize >> 1 & 1),
            "pshufd" | "permilps" => self.permute(4, length, |_, within| field(within)),
            "permilpd" => self.permute(8, length, |index, _| bit(index)),
            "pshuflw" => self.permute(2, length, |_, within| if within < 4 { field(within) } else { within }),
            "pshufhw" => self.permute(2, length, |_, within| if within < 4 { within } else { 4 + field(within) }),
            "movddup" => self.permute(8, if length == 16 { 8 } else { 32 }, |_, _| 0),
            "movsldup" => self.permute(4, length, |_, within| within & 2),
            "movshdup" => self.permute(4, length, |_, within| within | 1),
            "pshufb" => self.mix(1, |index, _, control| control.lane(1, index) as usize & 0x8f),
            "shufps" => self.mix(4, |_, within, _| within / 2 * 4 + field(within)),
            "shufpd" => self.mix(8, |index, within, _| within * 2 + bit(index)),
            "palignr" => self.mix(1, |_, within, _| (within + immediate) ^ 16),
            "pslldq" | "psrldq" => {
                let (value, by) =
                    (self.source(length)?, if name == "psrldq" { immediate } else { immediate.wrapping_neg() });
                let from = |index: usize| Some(index.wrapping_add(by)).filter(|from| from / 16 == index / 16);
                self.give_lanes(1, |index| from(index).map_or(0, |from| value.lane(1, from)))
            }
            "permq" | "permpd" => {
                self.source(32).and_then(|value| self.give_lanes(8, |index| value.lane(8, field(index))))
            }
            "permd" | "permps" => {
                let (control, value) = self.sources(32)?;
                self.give_lanes(4, |index| value.lane(4, control.lane(4, index) as usize & 7))
            }
            "perm2f128" | "perm2i128" => {
                let (a, b) = self.sources(32)?;
                self.give_lanes(8, |index| match immediate >> (index / 2 * 4) {
                    control if control & 8 != 0 => 0,
                    control => [a, b][control >> 1 & 1].lane(8, control % 2 * 2 + index % 2),
                })
            }
            "punpcklbw" | "punpckhbw" => self.interleave(1, name.contains('h')),
            "punpcklwd" | "punpckhwd" => self.interleave(2, name.contains('h')),
            "punpckldq" | "punpckhdq" | "unpcklps" | "unpckhps" => self.interleave(4, name.contains('h')),
            "punpcklqdq" | "punpckhqdq" | "unpcklpd" | "unpckhpd" => self.interleave(8, name.contains('h')),
            "packsswb" | "packuswb" | "packssdw" | "packusdw" => {
                let ((a, b), size) = (self.sources(length)?, if name.ends_with('b') { 1 } else { 2 });
                let (count, is_signed) = (8 / size, name.starts_with("packss"));
                let wide = |index: usize| {
                    [a, b][index / count % 2].number(2 * size, index / count / 2 * count + index % count, true)
                };
                self.give_lanes(size, |index| saturated(wide(index), size, is_signed) as u64)
            }
            _ => match split_floats(name).map(|(stem, size, _)| (stem, size)).or(split_lanes(name)) {
                Some(("blend" | "pblend", size)) => self.blend(size, |index| bit(index) == 1),
                Some(("blendv" | "pblendv", size)) => {
                    let mask = if self.is_vex() { self.vector(3, length)? } else { self.state.vectors[0] };
                    self.blend(size, |index| mask.is_negative(size, index))
                }
                _ => Ok(false),
            },
        }
    }
}
