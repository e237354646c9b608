#![no_main]

use whyasm_core::Permalink;

libfuzzer_sys::fuzz_target!(|text: &str| {
    // Few mutations get past the checksum, so the text is also tried as what a link holds.
    let held = serde_json::from_str::<Permalink>(text).ok();
    for link in Permalink::decode(text).into_iter().chain(held) {
        assert_eq!(Permalink::decode(&link.encode().unwrap()), Ok(link));
    }
});
