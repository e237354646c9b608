//! Many short lists in one allocation.

use std::ops::{Index, Range};

pub struct Lists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

/// Makes a table that is kept for its memory hold `count` copies of an item.
pub fn refill<T: Clone>(table: &mut Vec<T>, count: usize, item: T) -> &mut [T] {
    table.clear();
    table.resize(count, item);
    table
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { starts: Vec::new(), items: Vec::new() }
    }
}

impl<T: Copy> Lists<T> {
    /// Sorts `(list, item)` pairs into `count` lists, keeping the order within each.
    pub fn group(count: usize, pairs: &[(u32, T)]) -> Self {
        let mut lists = Self::default();
        lists.regroup(count, pairs);
        lists
    }

    /// Like `group`, in the memory of the lists that were here.
    pub fn regroup(&mut self, count: usize, pairs: &[(u32, T)]) {
        let starts = refill(&mut self.starts, count + 1, 0);
        self.items.clear();
        if pairs.is_empty() {
            return;
        }
        pairs.iter().for_each(|&(list, _)| starts[list as usize] += 1);
        let mut total = 0;
        for start in starts.iter_mut() {
            total += *start;
            *start = total;
        }
        self.items.extend(pairs.iter().map(|&(_, item)| item));
        for &(list, item) in pairs.iter().rev() {
            starts[list as usize] -= 1;
            self.items[starts[list as usize] as usize] = item;
        }
    }
}

impl<T> Lists<T> {
    /// Where a list lies among all items, for tables that run parallel to them.
    pub fn range(&self, list: usize) -> Range<usize> {
        self.starts[list] as usize..self.starts[list + 1] as usize
    }

    pub fn total(&self) -> usize {
        self.items.len()
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    fn index(&self, list: usize) -> &[T] {
        &self.items[self.range(list)]
    }
}
