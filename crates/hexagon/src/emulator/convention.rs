//! Where `llc`'s code expects arguments and leaves results.

use whyasm_judge::cpu::{Passed, Place, Plan, Prototype, Roles};
use whyasm_judge::{Class, Leaf};

pub static ROLES: Roles = Roles {
    word_bytes: 4,
    has_pairs: true,
    stack_pointer: 29,
    stack_align: 8,
    call_align: 8,
    link: Some(31),
    preserved: &[
        (16, "r16"),
        (17, "r17"),
        (18, "r18"),
        (19, "r19"),
        (20, "r20"),
        (21, "r21"),
        (22, "r22"),
        (23, "r23"),
        (24, "r24"),
        (25, "r25"),
        (26, "r26"),
        (27, "r27"),
        (30, "r30"),
    ],
};

/// A short vector of integers fills a register or a pair, with wider lanes if need be. Any other goes lane by lane.
fn cut(leaf: Leaf) -> Passed {
    let (count, bytes) = (leaf.count.next_power_of_two(), leaf.width.next_power_of_two().div_ceil(8));
    let (is_whole, is_usual) = (count == leaf.count, 8 * bytes == leaf.width);
    let packed = match leaf.width {
        _ if count == 1 || matches!(leaf.class, Class::Float(_)) || bytes > 4 => None,
        1 if count <= 8 || is_whole => Some(Passed::new(8 / count.min(8), 8)),
        8 if count == 2 => None,
        _ if is_whole && (is_usual || count * bytes <= 8) => {
            Some(Passed::new(bytes.max(4 / count), (count * bytes).clamp(4, 8)))
        }
        _ => (is_usual && count * bytes <= 8).then(|| Passed::new(bytes, count * bytes)),
    };
    packed.unwrap_or(if leaf.width <= 32 {
        Passed::new(4, 4)
    } else {
        Passed::new(if leaf.is_vector { bytes } else { leaf.width.next_multiple_of(64) / 8 }, 8)
    })
}

struct Places {
    registers: std::ops::Range<u8>,
    stack_bytes: u64,
}

impl Places {
    fn on_stack(&mut self, bytes: u64, align: u64) -> Place {
        let offset = self.stack_bytes.next_multiple_of(align);
        self.stack_bytes = offset + bytes;
        Place::Stack(offset)
    }

    /// A pair starts at an even register, and so does a vector of several parts.
    fn give(&mut self, leaf: Leaf) -> Passed {
        let mut passed = cut(leaf);
        let (count, bytes) = (passed.count(leaf), passed.part_bytes as u64);
        for index in 0..count {
            let is_even = bytes == 8 || index == 0 && count > 1 && leaf.is_vector;
            let first = self.registers.start.next_multiple_of(1 + u8::from(is_even));
            self.registers.start = (first + bytes as u8 / 4).min(self.registers.end);
            passed.places.push(if first < self.registers.end {
                Place::Register(first)
            } else {
                self.on_stack(bytes, bytes)
            });
        }
        passed
    }
}

pub fn plan(prototype: &Prototype, is_musl: bool) -> Result<Plan, String> {
    if let Some(name) = prototype.convention.filter(|name| !["fastcc", "spir_kernel", "spir_func"].contains(name)) {
        return Err(format!("the convention `{name}` is not emulated"));
    } else if prototype.result.iter().any(|leaf| leaf.width == 1 && leaf.count > 1) {
        return Err("the emulator does not know where a vector of `i1` is returned".to_owned());
    }
    let (mut results, mut places) = [0..2, 0..6].map(|registers| Places { registers, stack_bytes: 0 }).into();
    let mut plan = Plan { extended_bits: 32, ..Plan::default() };
    plan.result = prototype.result.iter().map(|&leaf| results.give(leaf)).collect();
    if results.stack_bytes > 0 {
        (plan.result, plan.hidden) = (Vec::new(), places.registers.next().map(Place::Register));
    }
    for param in &prototype.params {
        if param.is_unnamed && !is_musl {
            places.registers = 0..0;
        }
        plan.params.push(match param.byval {
            Some((bytes, align)) => {
                vec![Passed { places: vec![places.on_stack(bytes.max(8), align)], ..Passed::new(4, 4) }]
            }
            None => param.leaves.iter().map(|&leaf| places.give(leaf)).collect(),
        });
    }
    Ok(Plan { stack_bytes: places.stack_bytes, ..plan })
}
