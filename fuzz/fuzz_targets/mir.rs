#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| whyasm_fuzz::lower(text, whyasm_core::Language::Mir, "gfx1010"));
