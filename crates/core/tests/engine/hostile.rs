//! Input that tries to break out, to crash the engine, or to be as large as it may.
//!
//! `SEEDS=1000..50000 cargo test -p whyasm-core --test engine hostile` tries other mutations.

use crate::support::{errors, request, set_aside};
use whyasm_core::{DiagnosticKind, Language, Permalink, Request, Scene, check, compile, example_of, examples, presets};
use whyasm_judge::Random;

pub fn seeds(usual: &str) -> std::ops::Range<u64> {
    let seeds = std::env::var("SEEDS").unwrap_or(usual.into());
    let [first, end] = <[&str; 2]>::from(seeds.split_once("..").unwrap()).map(|number| number.parse().unwrap());
    first..end
}

pub fn below(random: &mut Random, limit: usize) -> usize {
    random.bits() as usize % limit.max(1)
}

const ODDITIES: [&str; 24] = [
    "0",
    "-1",
    "255",
    "4294967296",
    "-9223372036854775808",
    "i1",
    "i128",
    "i4096",
    "half",
    "ptr",
    "void",
    "poison",
    "\"",
    "{",
    "}",
    "<",
    "(",
    "\r",
    "\u{a0}",
    "🦀",
    "\0",
    "\n> ",
    "\n```\n",
    "\n+",
];

/// Changes a few words or lines.
fn mutated(text: &str, random: &mut Random) -> String {
    let marks: &[char] = if random.one_in(4) { &['\n'] } else { &[' ', '\n', ',', '(', ')', '<', '>', '#'] };
    let mut pieces: Vec<&str> = text
        .split_inclusive(marks)
        .flat_map(|piece| <[_; 2]>::from(piece.split_at(piece.trim_end_matches(marks).len())))
        .filter(|piece| !piece.is_empty())
        .collect();
    for _ in 0..=below(random, 3) {
        let (at, other) = (below(random, pieces.len()), below(random, pieces.len()));
        match below(random, 5) {
            0 => pieces[at] = "",
            1 => pieces.swap(at, other),
            2 => pieces[at] = pieces[other],
            3 => pieces.insert(at, pieces[other]),
            _ => pieces[at] = ODDITIES[below(random, ODDITIES.len())],
        }
    }
    pieces.concat()
}

#[test]
fn no_mutation_of_valid_input_panics_or_points_outside_the_text() {
    let (rules, showcases, presets) = (whyasm_core::rules(), examples(), presets());
    for seed in seeds("0..1500") {
        let random = &mut Random::new(seed);
        let rule = random.pick(&rules).unwrap();
        let mut request =
            if random.one_in(2) { random.pick(&showcases).unwrap().request() } else { example_of(&rule.id).unwrap() };
        match rule.source.as_ref().zip(rule.group.as_ref()).filter(|_| random.one_in(4)) {
            Some((text, group)) => request.rules = Some(format!("group {group}\n{}", mutated(text, random))),
            None => request.source = mutated(&request.source, random),
        }
        if random.one_in(3) {
            request = request.on_target(&random.pick(&presets).unwrap().id);
        }
        request.explain = true;
        let report =
            std::panic::catch_unwind(|| compile(&request)).unwrap_or_else(|_| panic!("seed {seed}: {request:?}"));
        let origins = report.instructions.iter().flat_map(|instruction| &instruction.origins);
        for span in report.diagnostics.iter().flat_map(|diagnostic| &diagnostic.span).chain(origins) {
            assert!(request.source.get(span.start as usize..span.end as usize).is_some(), "seed {seed}: {span:?}");
        }
        set_aside(&report, &request.source);
        let is_internal = report.diagnostics.iter().any(|diagnostic| diagnostic.kind == DiagnosticKind::Internal);
        assert!(!is_internal || request.rules.is_some(), "seed {seed}: {}{}", errors(&report), request.source);
    }
}

#[test]
fn no_mutation_of_assembly_panics_in_an_emulator() {
    let showcases = examples();
    for seed in seeds("0..150") {
        let random = &mut Random::new(seed);
        let request = random.pick(&showcases).unwrap().request();
        let assembly = mutated(&whyasm_core::brief::code(&compile(&request).assembly), random);
        assert!(std::panic::catch_unwind(|| check(&request, Some(&assembly))).is_ok(), "seed {seed}: {assembly}");
    }
}

#[test]
fn any_request_survives_its_permalink() {
    for seed in seeds("0..300") {
        let random = &mut Random::new(seed);
        let mut text = || -> Option<String> {
            let (length, limit) = (below(random, 40), *random.pick(&[0x20, 0x80, 0x11_0000])?);
            let characters = (0..length).filter_map(|_| char::from_u32(below(random, limit) as u32)).collect();
            Some(characters).filter(|_| !random.one_in(4))
        };
        let mut request = Request { source: text().unwrap_or_default(), ..Request::default() };
        let Request { target, triple, arch, cpu, features, rules, run_pass, .. } = &mut request;
        [target, triple, arch, cpu, features, rules, run_pass].into_iter().for_each(|field| *field = text());
        (request.disabled_rules, request.enabled_rules) = (Vec::from_iter(text()), Vec::from_iter(text()));
        let scene = Scene { stage: text(), function: text(), other_assembly: text(), ..Scene::default() };
        request.language = random.pick(&[Language::Ir, Language::Mir, Language::Asm]).copied();
        (request.opt_level, request.run_line) = (Some(random.bits() as u8), Some(random.bits() as u32));
        let link = Permalink { scene, ..Permalink::new(request, None) };
        assert_eq!(Permalink::decode(&format!("https://example.org/{}", link.encode().unwrap())), Ok(link));
    }
}

#[test]
fn no_name_breaks_out_of_its_line_of_assembly() {
    let name = |id: &str| format!("\"{id}\\22\\0ABREAK \\0DBREAK \\5C\"");
    let source = format!(
        "target triple = {}\n${} = comdat any\n@{} = addrspace(1) global i32 1, section {}, comdat(${})\n\
         @{} = alias i32, ptr addrspace(1) @{}\n\
         define i32 @{}(i32 %{}) section {} {{\n{}:\n  %v = load i32, ptr addrspace(1) @{}\n  %r = add i32 %v, %{}\n  ret i32 %r\n}}\n\
         define amdgpu_kernel void @{}(i32 %{}) {{\n  ret void\n}}\n",
        name("t"),
        name("c"),
        name("g"),
        name("s"),
        name("c"),
        name("a"),
        name("g"),
        name("f"),
        name("x"),
        name("text"),
        name("b"),
        name("g"),
        name("x"),
        name("k"),
        name("y"),
    );
    for preset in presets() {
        let report = compile(&request(&format!("--explain --target {}", preset.id), &source));
        assert!(!report.functions.is_empty(), "{}", errors(&report));
        let reasons = report.decisions.iter().map(|decision| &decision.reason);
        let whys = report.instructions.iter().flat_map(|found| [&found.why, &found.caption]);
        for text in reasons.chain(whys).chain([&report.assembly]) {
            assert!(!text.split(['\n', '\r']).any(|line| line.starts_with("BREAK")), "on {}: {text}", preset.id);
        }
    }
}

/// A test's thread has 2 MiB of stack, an eighth of what the page's worker has.
#[test]
fn long_chains_deep_loops_and_thousands_of_blocks_need_little_stack() {
    let repeated =
        |count: usize, line: &dyn Fn(usize, usize) -> String| (0..count).map(|i| line(i, i + 1)).collect::<String>();
    let operations = ["add", "xor", "mul", "or"];
    let chain =
        repeated(20_000, &|i, next| format!("%v{next} = {} i32 %v{i}, %k\n", operations[i % 4])) + "ret i32 %v20000";
    let test = "%c = icmp ult i32 %v0, %k\nbr label %b0\n";
    let blocks = repeated(2000, &|i, next| {
        format!("b{i}:\nstore volatile i32 {i}, ptr %p\nbr i1 %c, label %b{next}, label %b2000\n")
    });
    let heads = repeated(300, &|i, next| format!("b{i}:\nstore volatile i32 {i}, ptr %p\nbr label %b{next}\n"));
    let latches = repeated(300, &|i, next| format!("l{i}:\nbr i1 %c, label %b{}, label %l{next}\n", 299 - i));
    let loops = format!("{test}{heads}b300:\nbr label %l0\n{latches}l300:\nret i32 0");
    for body in [chain, format!("{test}{blocks}b2000:\nret i32 0"), loops] {
        for target in ["sse2", "gfx900", "hexagon"] {
            let source = format!("define i32 @f(i32 %v0, i32 %k, ptr %p) {{\n{body}\n}}");
            let report = compile(&Request { source, target: Some(target.to_owned()), ..Request::default() });
            assert_eq!(errors(&report), "", "on {target}: {body:.60}");
        }
    }
}
