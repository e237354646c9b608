//! A stable sort that is small in wasm. The standard library's is compiled anew for each caller, at some 6 kB each, and
//! this has one copy.

use std::cmp::Ordering;

pub trait Arrange<T> {
    /// Gives the order of `sort_by_key`.
    fn arrange_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);

    fn arrange(&mut self)
    where
        T: Ord + Copy,
    {
        self.arrange_by_key(|&item| item);
    }
}

impl<T> Arrange<T> for [T] {
    fn arrange_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        if cfg!(target_family = "wasm") { in_little_code(self, key) } else { self.sort_by_key(key) }
    }
}

fn in_little_code<T, K: Ord>(items: &mut [T], key: impl FnMut(&T) -> K) {
    if items.len() > 1 {
        let keys: Vec<K> = items.iter().map(key).collect();
        arrange(keys.len(), &|a, b| keys[a].cmp(&keys[b]), &mut |a, b| items.swap(a, b));
    }
}

#[inline(never)]
fn arrange(length: usize, compare: &dyn Fn(usize, usize) -> Ordering, swap: &mut dyn FnMut(usize, usize)) {
    let mut sources: Vec<_> = (0..length).collect();
    sources.sort_unstable_by(|&a, &b| compare(a, b).then(a.cmp(&b)));
    // Each cycle is walked once, and a place that has been filled becomes its own source.
    for start in 0..length {
        let mut place = start;
        while sources[place] != start {
            let source = std::mem::replace(&mut sources[place], place);
            swap(place, source);
            place = source;
        }
        sources[place] = place;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_short_list_gets_the_order_of_a_stable_sort() {
        for (length, digits) in (0..=6).flat_map(|length| (0..4u32.pow(length)).map(move |digits| (length, digits))) {
            let mut ours: Vec<_> = (0..length).map(|place| (digits >> (2 * place) & 3, place)).collect();
            let mut standard = ours.clone();
            super::in_little_code(&mut ours, |item| item.0);
            standard.sort_by_key(|item| item.0);
            assert_eq!(ours, standard);
        }
    }
}
