//! What the target's intrinsics mean, for the interpreter. None is looked up as an instruction, so the back end's
//! choice of one is put to the test.

mod accesses;
mod arguments;
mod values;

use arguments::Arguments;
use whyasm_ir::interpreter::{ExternalCall, Scalar, Stop};
use whyasm_judge::{Answer, World};

/// The first words of names, which say only what the processor needs.
const EXTENSIONS: &str = "sse sse2 sse3 ssse3 sse41 sse42 avx avx2 fma xop aesni bmi";

/// They change nothing that one thread can see.
const IDLE: &str = "sfence lfence mfence pause monitor mwait vzeroall vzeroupper debugtrap";

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

/// The name without its extension, its dots and its widths.
fn stem(name: &str) -> Option<String> {
    let rest = name
        .strip_prefix("llvm.x86.")
        .or(name.strip_prefix("llvm.").filter(|&rest| is_among("debugtrap readcyclecounter", rest)))?;
    let rest = rest.split_once('.').filter(|(first, _)| is_among(EXTENSIONS, first)).map_or(rest, |(_, rest)| rest);
    Some(rest.split('.').filter(|word| word.parse::<u32>().is_err()).collect())
}

pub fn answer(call: &ExternalCall, world: World) -> Result<Answer, Stop> {
    let (types, signature) = (&world.program.module.types, call.signature);
    let Some(stem) = stem(call.name) else { return Ok(Answer::Unknown) };
    let widths = world.program.lane_widths(signature.result.ty)?;
    let given = call.arguments.iter().map(|value| value.iter().map(Scalar::width).collect()).chain([widths.clone()]);
    // Those of MMX and AVX-512 have the same stems.
    let suits = |(param, widths): (&whyasm_ir::Param, Vec<u32>)| {
        let total: u32 = widths.iter().sum();
        widths.iter().all(|width| matches!(width, 8 | 16 | 32 | 64))
            && if types.lanes(param.ty).is_some() { matches!(total, 128 | 256) } else { total <= 128 }
    };
    if !signature.params.iter().chain([&signature.result]).zip(given).all(suits) {
        return Ok(Answer::Unknown);
    }
    let lanes = match (stem.as_str(), &widths[..]) {
        (stem, []) if is_among(IDLE, stem) => Some(Vec::new()),
        ("rdtsc" | "readcyclecounter", [64]) => Some(vec![Scalar::any(64)]),
        (stem, _) => match values::meaning(stem) {
            Some(meaning) => Some(Arguments::of(call.arguments, stem).evaluate(meaning, &widths)),
            None => accesses::perform(stem, call, world).transpose()?,
        },
    };
    let suits = |lanes: &Vec<Scalar>| lanes.iter().map(Scalar::width).eq(widths.iter().copied());
    Ok(lanes.filter(suits).map_or(Answer::Unknown, Answer::Value))
}
