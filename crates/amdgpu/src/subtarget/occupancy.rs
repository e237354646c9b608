//! How many waves a SIMD holds, by each thing that they share.

use super::Subtarget;
use crate::hardware::{Chip, Generation};

impl Chip {
    pub fn most_waves(self) -> u32 {
        match self.generation {
            Generation::Gfx11 => 16,
            Generation::Gfx10 => 20,
            _ => 10,
        }
    }

    /// The vector registers of a SIMD, and how many it gives out at a time.
    pub fn vector_file(self) -> (u32, u32) {
        let (file, granule) = match self.generation {
            Generation::Gfx11 => (768, 12),
            Generation::Gfx10 => (512, 4),
            _ => (256, 4),
        };
        (file * 64 / self.lanes, granule * 64 / self.lanes)
    }

    pub fn waves_by_vectors(self, count: u32) -> u32 {
        let (file, granule) = self.vector_file();
        (file / count.clamp(1, file).next_multiple_of(granule)).min(self.most_waves())
    }

    /// The most that each of so many waves can have.
    pub fn vectors_for(self, waves: u32) -> u32 {
        let (file, granule) = self.vector_file();
        file / waves.max(1) / granule * granule
    }

    /// The most scalar registers with which a SIMD holds ten waves, nine and so on. Later chips have enough for all.
    fn scalar_steps(self) -> &'static [u32] {
        match self.generation {
            Generation::Gfx6 => &[48, 56, 64, 72, 80],
            Generation::Gfx8 | Generation::Gfx9 => &[80, 88, 100],
            _ => &[],
        }
    }

    pub fn waves_by_scalars(self, count: u32) -> u32 {
        self.most_waves() - self.scalar_steps().iter().filter(|&&step| count > step).count() as u32
    }

    /// The bytes of LDS, the SIMDs and the barriers of the unit that a work-group stays on.
    pub fn unit(self) -> (u64, u32, u32) {
        match (self.generation >= Generation::Gfx10, self.is_cu_mode) {
            (true, false) => (1 << 17, 4, 32),
            (true, true) => (1 << 16, 2, 16),
            _ if self.generation == Generation::Gfx6 => (1 << 15, 4, 16),
            _ => (1 << 16, 4, 16),
        }
    }
}

impl Subtarget {
    /// Work-groups come whole. Where their size is open, this is the better of the two extremes, as `llc` reckons:
    /// the largest groups, or as many as the smallest would be, grown to fill the room.
    pub fn waves_by_groups(&self, local_bytes: u64) -> u32 {
        let (chip, (memory, simds, barriers)) = (self.chip, self.chip.unit());
        let room = chip.most_waves() * simds;
        let groups = |waves: u32| {
            let held = if waves == 1 { room } else { (room / waves).min(barriers) };
            held.min((memory / local_bytes.max(1)) as u32).max(1)
        };
        let [least, most] = [self.least_group_size, self.group_size].map(|size| size.div_ceil(chip.lanes));
        let (small, large) = (groups(least), groups(most) * most);
        let waves = if small * least > large { small * (room / small).clamp(least, most) } else { large };
        waves.div_ceil(simds).clamp(1, chip.most_waves())
    }
}
