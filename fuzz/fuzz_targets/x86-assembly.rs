#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| whyasm_fuzz::emulate(text, "avx2"));
