//! The place of the wave in its work-group, and of that in the dispatch.

use whyasm_judge::Random;

const SHAPES: [[u32; 3]; 10] = [
    [64, 1, 1],
    [64, 1, 1],
    [128, 1, 1],
    [256, 1, 1],
    [1024, 1, 1],
    [8, 8, 1],
    [4, 4, 4],
    [7, 5, 3],
    [2, 512, 1],
    [1, 2, 512],
];

#[derive(Clone)]
pub struct Grid {
    pub group_size: [u32; 3],
    pub group: [u32; 3],
    first_item: u32,
}

impl Grid {
    /// `least` and `most` bound the work-items of a group, unless its `shape` is given.
    pub fn new(seed: u64, lanes: u32, (least, most): (u32, u32), shape: Option<[u32; 3]>) -> Self {
        let mut random = Random::new(seed);
        let fits = |shape: &[u32; 3]| (least..=most).contains(&shape.iter().product());
        let group_size = shape.or(random.pick(&SHAPES).copied().filter(fits)).unwrap_or([most, 1, 1]);
        let waves = if random.one_in(2) { 1 } else { group_size.iter().product::<u32>() / lanes };
        let groups = if random.one_in(4) { 50_000 } else { 4 };
        let group = [(); 3].map(|()| random.below(groups) as u32);
        Self { group_size, group, first_item: lanes * random.below(waves.into()) as u32 }
    }

    pub fn for_wave(&self, number: u32, lanes: u32) -> Self {
        Self { first_item: number * lanes, ..self.clone() }
    }

    pub fn item(&self, lane: usize) -> [u32; 3] {
        let (number, [width, height, _]) = (self.first_item + lane as u32, self.group_size);
        [number % width, number / width % height, number / width / height]
    }

    /// The first so many of a lane's IDs, in ten bits each.
    pub fn packed_item(&self, lane: usize, dimensions: usize) -> u32 {
        self.item(lane).into_iter().take(dimensions).zip([0, 10, 20]).map(|(id, shift)| id << shift).sum()
    }

    fn group_counts(&self) -> [u32; 3] {
        self.group.map(|id| id + 2)
    }

    fn total_size(&self) -> [u32; 3] {
        std::array::from_fn(|axis| self.group_counts()[axis] * self.group_size[axis])
    }

    fn short_sizes(&self) -> impl Iterator<Item = u8> {
        self.group_size.into_iter().flat_map(|size| (size as u16).to_le_bytes())
    }

    /// HSA's description of the dispatch.
    pub fn packet(&self) -> Vec<u8> {
        let start = [2, 0, 3, 0].into_iter().chain(self.short_sizes()).chain([0; 2]).chain(bytes(self.total_size()));
        start.chain(std::iter::repeat(0)).take(64).collect()
    }

    /// What follows a kernel's own arguments.
    pub fn implicit_arguments(&self) -> Vec<u8> {
        bytes(self.group_counts()).chain(self.short_sizes()).chain(std::iter::repeat(0)).take(256).collect()
    }

    /// What comes before them when the triple names no system.
    pub fn leading_arguments(&self) -> Vec<u8> {
        [self.group_counts(), self.total_size(), self.group_size].into_iter().flat_map(bytes).collect()
    }
}

fn bytes(words: [u32; 3]) -> impl Iterator<Item = u8> {
    words.into_iter().flat_map(u32::to_le_bytes)
}
