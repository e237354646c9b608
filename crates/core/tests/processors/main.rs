//! Each instruction must do in the emulator what it does on the real thing: this processor for x86, QEMU for Hexagon.
//!
//! These tests need LLVM 22's assembler and linker, `qemu-hexagon`, and a processor with AVX2, so they run only with
//! `cargo test -p whyasm-core --test processors -- --ignored`.

mod hexagon;
mod x86;

use std::process::Command;
use whyasm_judge::Random;
use whyasm_judge::cpu::{Processor, run_on_bytes};

/// A snippet is a function that loads its registers from a block of this size, and stores them there again.
const BLOCK_BYTES: usize = 256;
const BLOCKS_PER_SNIPPET: usize = 32;

/// A bit is undefined if the emulator gives both values for it within so many seeds.
const SEEDS: u64 = 24;

const EDGES: [u64; 22] = [
    0,
    1,
    u64::MAX,
    1 << 63,
    u64::MAX >> 1,
    0x8000_0000_8000_0000,
    0x7fff_ffff_7fff_ffff,
    0x8000_7fff_8000_8000,
    0x807f_80ff_7f01_0080,
    0x7ff0_0000_0000_0000,
    0xfff8_0000_0000_0123,
    0x7ff0_0000_0000_0456,
    0x7f80_0000_ff80_0000,
    0xffc0_0123_7f80_0456,
    0x0000_0123_0080_0000,
    0x7f7f_ffff_7f7f_ffff,
    0x41e0_0000_0000_0000,
    0x43e0_0000_0000_0000,
    0x4f00_0000_5f00_0000,
    0x4020_0000_bf00_0000,
    0x4004_0000_0000_0000,
    0xbfe0_0000_0000_0000,
];

/// Eight bytes: an edge, a small number, floats of ordinary size, an echo of earlier bytes, or anything.
fn block(random: &mut Random) -> Vec<u8> {
    let mut words = vec![random.bits()];
    while words.len() < BLOCK_BYTES / 8 {
        words.push(match random.below(8) {
            0 | 1 => *random.pick(&EDGES).unwrap(),
            2 => random.below(140).wrapping_sub(70),
            3 => random.bits() & 0x83ff_ffff_83ff_ffff | 0x4000_0000_4000_0000,
            4 => *random.pick(&words).unwrap(),
            5 => random.bits() & 0x0f0f_0f0f_0f0f_0f0f & random.bits(),
            _ => random.bits(),
        });
    }
    words.into_iter().flat_map(u64::to_le_bytes).collect()
}

struct Suite {
    name: &'static str,
    assembler_flags: &'static [&'static str],
    /// What runs the program, if this processor does not.
    launcher: Option<&'static str>,
    /// Calls each function from `functions` to `functions_end` on its `blocks`, and writes those out.
    start: String,
    /// What comes before and after each snippet.
    frame: [String; 2],
    snippets: Vec<String>,
}

fn output(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {} {}", output.status, String::from_utf8_lossy(&output.stderr));
    output.stdout
}

impl Suite {
    fn functions(&self) -> String {
        let [before, after] = &self.frame;
        let function = |(number, snippet): (usize, &String)| {
            format!("f{number}:\n{before}\n{}\n{after}\n", snippet.replace("SKIP", &format!(".Lskip{number}")))
        };
        self.snippets.iter().enumerate().map(function).collect()
    }

    fn run_for_real(&self, blocks: &[u8]) -> Vec<u8> {
        let path = |end| format!("{}/{}.{end}", env!("CARGO_TARGET_TMPDIR"), self.name);
        let table: String = (0..self.snippets.len()).map(|number| format!(".long f{number}\n")).collect();
        let data = format!(".data\nfunctions:\n{table}functions_end:\n.p2align 6\nblocks: .incbin \"{}\"", path("bin"));
        let sizes =
            format!(".set STRIDE, {BLOCK_BYTES}\n.set COUNT, {BLOCKS_PER_SNIPPET}\n.set TOTAL, {}", blocks.len());
        std::fs::write(path("bin"), blocks).unwrap();
        std::fs::write(
            path("s"),
            format!("{sizes}\n.globl _start\n_start:\n{}\n{}{data}\n", self.start, self.functions()),
        )
        .unwrap();
        output(Command::new("llvm-mc-22").args(self.assembler_flags).args([
            "-filetype=obj",
            &path("s"),
            "-o",
            &path("o"),
        ]));
        output(Command::new("ld.lld-22").args([&path("o"), "-o", &path("out")]));
        output(Command::new(self.launcher.unwrap_or("env")).arg(path("out")))
    }

    fn compare(&self, emulator: &impl Processor) {
        let (mut random, count) = (Random::new(1), self.snippets.len() * BLOCKS_PER_SNIPPET);
        let blocks: Vec<u8> = (0..count).flat_map(|_| block(&mut random)).collect();
        let real = self.run_for_real(&blocks);
        assert_eq!(real.len(), blocks.len());
        let pairs: Vec<_> = blocks.chunks(BLOCK_BYTES).zip(real.chunks(BLOCK_BYTES)).collect();
        let faults = pairs.chunks(BLOCKS_PER_SNIPPET).enumerate().filter_map(|(number, pairs)| {
            let fault =
                pairs.iter().find_map(|(before, real)| difference(emulator, &format!("f{number}"), before, real))?;
            Some(format!("{}: {fault}\n", self.snippets[number]))
        });
        let faults: String = faults.collect();
        assert!(faults.is_empty(), "of {} snippets:\n{faults}", self.snippets.len());
        println!("{}: {} snippets agree", self.name, self.snippets.len());
    }
}

fn difference(emulator: &impl Processor, label: &str, before: &[u8], real: &[u8]) -> Option<String> {
    let (mut unmatched, mut emulated) = (vec![0xff; BLOCK_BYTES], Vec::new());
    for seed in 0..SEEDS {
        emulated = before.to_vec();
        if let Err(failure) = run_on_bytes(emulator, label, &mut emulated, seed) {
            return Some(format!("{failure:?}"));
        }
        unmatched
            .iter_mut()
            .zip(real.iter().zip(&emulated))
            .for_each(|(bits, (real, emulated))| *bits &= real ^ emulated);
        unmatched.iter().find(|&&bits| bits != 0)?;
    }
    let at = unmatched.iter().position(|&bits| bits != 0)? & !7;
    let word = |bytes: &[u8]| whyasm_judge::cpu::little_endian(&bytes[at..at + 8]);
    Some(format!("offset {at} went from {:#x} to {:#x}, not {:#x}", word(before), word(&emulated), word(real)))
}
