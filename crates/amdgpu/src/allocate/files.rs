//! The registers that the allocator may give out.

use crate::hardware::Generation;
use crate::hardware::registers::scalar_bits;
use crate::hardware::registers::{RETURN_ADDRESS, STACK_POINTER, VCC, mask_width, vector};
use crate::hardware::{Chip, registers};
use crate::subtarget::abi::Entry;
use crate::subtarget::budget::{scalar_budget, vector_budget};
use crate::subtarget::inputs::Input;
use crate::subtarget::{Context, LARGEST_GROUP, abi};
use whyasm_codegen::mir::{Reg, RegClass, RegSet, RegisterFile};

/// No attribute leaves a kernel fewer vector registers than this.
const FEWEST_VECTORS: u32 = 16;

/// How many a kernel's attributes allow. Its callees know nothing of them.
fn asked_budget(cx: &Context) -> u16 {
    let asked =
        cx.target.most_vectors.into_iter().chain(cx.target.least_waves.map(|it| cx.target.chip.vectors_for(it)));
    let applies = cx.target.abi.entry == Entry::Kernel && !cx.state.frame.makes_calls();
    asked.filter(|_| applies).fold(256, u32::min).max(FEWEST_VECTORS) as u16
}

/// The vector registers that a function may use. It keeps to the budget that every kernel which makes calls declares.
#[derive(Clone, Copy)]
pub struct Vectors {
    budget: u16,
    is_launched: bool,
    makes_calls: bool,
    uses_kept: bool,
}

impl Vectors {
    pub fn of(cx: &Context) -> Self {
        let (gpu, entry) = (cx.target, cx.target.abi.entry);
        let budget = vector_budget(gpu, if entry == Entry::Function { LARGEST_GROUP } else { gpu.group_size });
        Self {
            budget: budget.min(asked_budget(cx)),
            is_launched: entry.is_launched(),
            makes_calls: cx.state.frame.makes_calls(),
            uses_kept: cx.state.frame.uses_kept_vectors,
        }
    }

    /// How many may hold values.
    pub fn budget(self) -> u32 {
        (0..self.budget).filter(|&number| self.is_usable(number)).count() as u32
    }

    fn is_usable(self, number: u16) -> bool {
        self.is_launched || self.uses_kept || !abi::is_kept_vector(number)
    }

    fn holds_spills(self, number: u16) -> bool {
        if self.makes_calls { abi::is_kept_vector(number) } else { self.is_usable(number) }
    }

    /// Those whose lanes may take scalar spills, if no value is in them.
    pub fn holders(self) -> impl DoubleEndedIterator<Item = Reg> {
        (0..self.budget).filter(move |&number| self.holds_spills(number)).map(vector)
    }

    /// Those for so many values, without the last few holders.
    pub fn file(self, chip: Chip, value_count: usize, kept_back: usize) -> RegisterFile {
        let first_kept = self.holders().rev().take(kept_back.min(usize::from(self.budget) / 4)).last();
        let is_kept_back =
            |number| first_kept.is_some_and(|first| vector(number) >= first) && self.holds_spills(number);
        // Each register costs the allocator time, and a small function has no use for most.
        let most = if self.makes_calls { self.budget.into() } else { (40 + 2 * value_count).min(self.budget.into()) };
        let mut order = Vec::with_capacity(most);
        order.extend(
            (0..self.budget).filter(|&number| self.is_usable(number) && !is_kept_back(number)).map(vector).take(most),
        );
        file(chip, Vec::new(), order, self.uses_kept)
    }
}

/// The free ones, in rising order.
pub fn scalar_registers(cx: &Context) -> Vec<Reg> {
    let (gpu, count) = (cx.target, scalar_budget(cx.target));

    let free = match gpu.abi.entry {
        Entry::Function => abi::DESTROYED_SCALARS & !scalar_bits(RETURN_ADDRESS.0..RETURN_ADDRESS.0 + 2),
        Entry::Graphics => scalar_bits(0..4) | scalar_bits(35..64),
        _ if cx.state.frame.makes_calls() => !scalar_bits(RETURN_ADDRESS.0..STACK_POINTER.0 + 1),
        _ => !0,
    };
    let has_buffer = !gpu.abi.entry.is_launched() && gpu.chip.generation < Generation::Gfx11;
    let buffer = cx.state.inputs.place(Input::ScratchBuffer).or(has_buffer.then_some(Reg(0)));
    let free = free & scalar_bits(0..count) & !buffer.map_or(0, |buffer| scalar_bits(buffer.0..buffer.0 + 4));
    let mut scalars = Vec::with_capacity(count.into());
    scalars.extend(registers::scalars_in(free));
    scalars
}

pub fn kept_scalars(cx: &Context) -> impl Iterator<Item = Reg> {
    let kept = if cx.state.frame.uses_kept_scalars { abi::KEPT_SCALARS } else { 0 };
    registers::scalars_in(kept & scalar_bits(0..scalar_budget(cx.target)))
}

/// With `saves_kept`, a register that callees keep costs a save, and so comes last.
pub fn file(chip: Chip, mut scalars: Vec<Reg>, mut vectors: Vec<Reg>, saves_kept: bool) -> RegisterFile {
    let callee_saved = if saves_kept { abi::kept() } else { RegSet::default() };
    if saves_kept {
        [&mut scalars, &mut vectors].into_iter().for_each(|order| order.sort_by_key(|&reg| callee_saved.contains(reg)));
    }
    let (width, mut masks) = (mask_width(chip), Vec::new());
    if width == 1 {
        masks.clone_from(&scalars);
    } else {
        masks.reserve(scalars.len() / 2);
        masks.extend(scalars.windows(2).filter(|pair| pair[0].0 ^ 1 == pair[1].0).map(|pair| pair[0]));
    }

    let classes = vec![
        RegClass { name: "scalar registers", width: 1, run_align: 4, order: scalars },
        RegClass { name: "lane masks", width, run_align: 1, order: [&[VCC], &masks[..]].concat() },
        RegClass { name: "vector registers", width: 1, run_align: 1, order: vectors },
        RegClass { name: "lane masks", width, run_align: 1, order: masks },
    ];
    RegisterFile { classes, callee_saved }
}
