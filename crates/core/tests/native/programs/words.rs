//! Sorts, formats, uses threads, and unwinds from a panic.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, mpsc};

thread_local!(static SEED: Cell<u64> = const { Cell::new(1) });

fn word() -> String {
    SEED.set(SEED.get().wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407));
    SEED.get().to_be_bytes()[..3].iter().map(|byte| char::from(b'a' + byte % 7)).collect()
}

fn main() {
    let (letters, counts) = (Arc::new(AtomicU64::new(0)), Arc::new(Mutex::new(HashMap::new())));
    let (sender, receiver) = mpsc::channel();
    let start = |number: u64| {
        let (letters, counts, sender) = (letters.clone(), counts.clone(), sender.clone());
        std::thread::spawn(move || {
            SEED.set(number);
            let mut words: Vec<String> = (0..2000).map(|_| word()).collect();
            words.sort();
            for word in &words {
                letters.fetch_add(word.len() as u64, Ordering::Relaxed);
                *counts.lock().unwrap().entry(word.clone()).or_insert(0u32) += 1;
            }
            sender.send((number, words.swap_remove(1000))).unwrap();
            assert!(number != 2, "this one gives up");
        })
    };
    let threads: Vec<_> = (0..4).map(start).collect();
    drop(sender);
    println!("{:?}", threads.into_iter().map(|thread| thread.join().is_ok()).collect::<Vec<_>>());
    println!("{:#?}", receiver.iter().collect::<BTreeMap<_, _>>());
    let mut ranked: Vec<_> = counts.lock().unwrap().drain().collect();
    ranked.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    for (word, count) in &ranked[..10] {
        println!("{word:>6} {count:#06x} {:.3e} {}", f64::from(*count) / 8000.0, u128::from(*count).pow(20) / 977);
    }
    println!("{}", letters.load(Ordering::SeqCst));
}
