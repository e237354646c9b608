//! "Why not?" for a mnemonic.

use crate::support::{errors, in_repository, ir_files, request, with_rules};
use std::collections::BTreeSet;
use whyasm_core::{Inquiry, Outcome, Question, Reach, Request, Standing, compile, presets};

const LANES: &str =
    "define <4 x i32> @lanes(<4 x i32> %a, <4 x i32> %b) {\n  %p = mul <4 x i32> %a, %b\n  ret <4 x i32> %p\n}\n";
const WORDS: &str = "define i32 @words(i32 %x, i32 %y, i32 %z) {\n  %t = mul i32 %x, 9\n  %c = icmp sgt i32 %t, %y\n  \
                     %s = select i1 %c, i32 %t, i32 %z\n  %l = shl i32 %s, 3\n  %h = lshr i32 %s, 28\n  \
                     %r = or i32 %l, %h\n  %n = xor i32 %y, -1\n  %q = and i32 %n, %r\n  ret i32 %q\n}\n";
const WIDE: &str = "define i128 @wide(i128 %a, i128 %b) {\n  %s = add i128 %a, %b\n  ret i128 %s\n}\n";
const NOTHING: &str = "define void @nothing() {\n  unreachable\n}\n";

fn asking(request: Request, name: &str, function: Option<&str>, at: Option<&str>) -> Option<Inquiry> {
    let (name, function) = (name.to_owned(), function.map(str::to_owned));
    let at = at.map(|ir| request.source.find(ir).unwrap() as u32);
    compile(&Request { question: Some(Question::Inquiry { name, function, at }), ..request }).inquiry
}

fn ask(flags: &str, source: &str, name: &str) -> Inquiry {
    asking(request(flags, source), name, None, None).unwrap()
}

/// The nearest rule: its ID, how far it came, why, and the IR there.
fn nearest<'a>(inquiry: &'a Inquiry, source: &'a str) -> (&'a str, Reach, &'a str, &'a str) {
    let first = &inquiry.candidates[0];
    (&first.rule.id, first.stop.reach, &first.stop.reason, first.origin.map_or("", |span| span.text(source)))
}

#[test]
fn a_mnemonic_is_read_as_people_type_it() {
    let sum = "define i32 @f(i32 %a, i32 %b) {\n  %s = add i32 %a, %b\n  ret i32 %s\n}";
    for (flags, source, names) in [
        ("", WIDE, &["adc", "ADC", "adcq", " `adcq` ", "adcq %rcx, %rsi"][..]),
        ("-x86-asm-syntax=intel", WIDE, &["adc"]),
        ("", WORDS, &["cmov", "cmovg", "cmovgl", "CMOVcc", "cmovnle", "ret", "retq"]),
        ("--target avx2", LANES, &["pmulld", "vpmulld"]),
        ("--target gfx1010", sum, &["v_add_nc_u32", "V_ADD_NC_U32_e32"]),
        ("--target hexagon", WORDS, &["mpyi", "cmp.gt", "jumpr"]),
    ] {
        for name in names {
            let inquiry = ask(flags, source, name);
            assert!(inquiry.standing == Standing::Present && !inquiry.found.is_empty(), "{name}: {inquiry:?}");
        }
    }
    for (flags, source, name, printed) in [
        ("", WORDS, "cmovl", "cmovgl"),
        ("", WIDE, "adcl", "adcq"),
        ("--target gfx900", sum, "v_add_nc_u32", "v_add_u32_e32"),
    ] {
        let Inquiry { standing, answer, .. } = ask(flags, source, name);
        assert!(standing == Standing::Stopped && answer.contains(&format!("another form: `{printed} ")), "{answer}");
    }
}

#[test]
fn a_missing_feature_is_named_with_the_targets_that_then_make_it() {
    let product = ask("--target sse2", LANES, "pmulld");
    assert_eq!(
        (product.standing, &*product.answer),
        (Standing::Lacked, "`pmulld` needs SSE4.1, and the target is x86-64 SSE2.")
    );
    assert_eq!(product.targets, ["sse4.1", "avx2", "xop"]);
    assert_eq!(ask("--target sse4.1", LANES, "vpmulld").targets, ["avx2", "xop"]);
    assert_eq!(ask("", WORDS, "andn").feature.as_deref(), Some("bmi"));
    // The feature alone would not make it.
    let count = ask("", WORDS, "popcnt");
    assert_eq!((count.standing, count.feature, count.targets), (Standing::Lacked, None, Vec::new()));
    assert!(ask("-mtriple=i686-linux-gnu", WIDE, "adcq").answer.contains("needs 64-bit mode"));
    assert!(ask("--target gfx900", WORDS, "v_xor3_b32").answer.contains("needs gfx1010"));
    let own = LANES.replace(") {", ") \"target-features\"=\"+sse4.1\" {");
    assert_eq!(ask("", &own, "pminsd").standing, Standing::Stopped);
}

#[test]
fn the_nearest_rule_comes_first_with_the_place_where_it_stopped() {
    let outranked = (Reach::Decided(Outcome::Outranked), "x86.mul.lea comes first", "%t = mul i32 %x, 9");
    let product = ask("", WORDS, "imul");
    let (_, reach, reason, ir) = nearest(&product, WORDS);
    assert_eq!((reach, reason, ir), outranked);
    let rejected =
        ("combine.rotate", Reach::Decided(Outcome::Rejected), "3 and 28 do not add up to 32", "%r = or i32 %l, %h");
    assert_eq!(nearest(&ask("", WORDS, "rol"), WORDS), rejected);
    let off = ask("-mattr=+bmi --disable-rule x86.andn", WORDS, "andn");
    assert_eq!(nearest(&off, WORDS).1, Reach::Decided(Outcome::Off));
    let pasted = format!("Here it is:\n```llvm\n{WORDS}```\n");
    assert_eq!(nearest(&ask("", &pasted, "rol"), &pasted), rejected);
}

#[test]
fn a_rule_that_met_nothing_names_the_one_that_builds_what_it_needs() {
    let inquiry = ask("", WORDS, "adc");
    let (_, reach, reason, _) = nearest(&inquiry, WORDS);
    assert!(
        reach == Reach::Untried && reason.contains("These rules build one: ") && reason.contains("halve."),
        "{reason}"
    );
}

#[test]
fn a_rule_that_fired_for_another_row_of_its_table_is_not_said_to_have_fired() {
    let difference = ask("", WORDS, "sub");
    let shared = difference.candidates.iter().find(|candidate| candidate.rule.id == "x86.arithmetic").unwrap();
    assert_eq!(shared.stop.reach, Reach::Untried);
}

#[test]
fn rule_functions_passes_intrinsics_and_a_users_rules_make_instructions_too() {
    for (flags, name, rule) in [
        ("", "pshufd", "x86.shuffle.permute"),
        ("", "lea", "x86.peephole.lea"),
        ("", "xadd", "x86.atomic.add"),
        ("--target gfx900", "s_cmp_lt_i32", "amdgpu.scalar.select"),
        ("--target gfx900", "v_sad_u8", "amdgpu.intrinsic"),
        ("--target hexagon", "loop0", "hexagon.loop.hardware"),
        ("--target hexagon", "memw", "hexagon.load"),
    ] {
        assert!(ask(flags, NOTHING, name).candidates.iter().any(|candidate| candidate.rule.id == rule), "{name}");
    }
    let rules = Some("/// Mine.\nrule mine match (add:16xi8 a b) gives (PSIGNB a b)".to_owned());
    let own = asking(Request { rules, ..request("--target sse4.1", WORDS) }, "psignb", None, None).unwrap();
    assert_eq!((own.standing, nearest(&own, WORDS).0), (Standing::Stopped, "mine"));
}

#[test]
fn it_says_plainly_what_whyasm_lacks() {
    for (flags, name, standing, words, can_start) in [
        ("", "rsqrtps", Standing::NoRule, "only where the IR calls its intrinsic", true),
        ("--target gfx900", "s_absdiff_i32", Standing::NoRule, "nothing builds it", true),
        ("--target gfx900", "s_bitset1_b32", Standing::NoRule, "nothing builds it", true),
        ("--target gfx900", "s_sendmsg_rtn_b64", Standing::Unknown, "needs a row in `crates/amdgpu/", false),
        ("--target gfx900", "s_round_mode", Standing::Lacked, "would take code in Rust", false),
        ("", "s_bitset1_b32", Standing::Foreign, "an instruction of AMDGPU", false),
        ("", "amdgpu.mad64", Standing::Foreign, "a rule of another family", false),
    ] {
        let inquiry = ask(flags, WORDS, name);
        assert_eq!((inquiry.standing, inquiry.skeleton.is_some()), (standing, can_start), "{name}");
        assert!(inquiry.answer.contains(words), "{}", inquiry.answer);
    }
    assert_eq!(ask("", WORDS, "pavbg").standing, Standing::Unknown);
    assert!(ask("", WORDS, "pavg").similar.contains(&"pavgb".to_owned()));
    assert_eq!(ask("", WORDS, "mpyi").targets, ["hexagon"]);
    for name in ["", " ", "é", "v", "lock", "\0", &"x".repeat(100_000)] {
        for flags in ["", "--target gfx900", "--target hexagon"] {
            assert_eq!(ask(flags, WORDS, name).standing, Standing::Unknown, "{name}");
        }
    }
}

#[test]
fn a_rule_can_build_a_scalar_instruction_that_overwrites_its_source() {
    let rule = "group select\n/// Sets a bit.\nrule my.set\n  match (or:i32 x (shl 1 n))\n  where scalar(root)\n  \
                gives (S_BITSET1_B32 n x)";
    let source = "define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %x, i32 %n) {\n  %low = and i32 %n, 31\n  \
                  %bit = shl i32 1, %low\n  %set = or i32 %x, %bit\n  %fixed = or i32 %bit, 16\n  %kept = mul i32 %set, %x\n  \
                  %all = sub i32 %kept, %fixed\n  store i32 %all, ptr addrspace(1) %p\n  ret void\n}";
    let request = Request { rules: Some(rule.to_owned()), ..request("--target gfx900", source) };
    assert_eq!(compile(&request).assembly.matches("s_bitset1_b32").count(), 2);
    let verdicts = whyasm_core::check(&request, None).verdicts;
    assert!(matches!(&verdicts[..], [only] if only.finding == whyasm_core::Finding::Agrees), "{verdicts:?}");
}

#[test]
fn a_skeleton_loads_and_changes_nothing() {
    let sum = "define i32 @f(i32 %a, i32 %b) {\n  %s = add i32 %a, %b\n  ret i32 %s\n}";
    for (flags, names) in [
        ("", &["pavgb", "setl", "dpps", "pdep", "rdtsc", "vpcomltb"][..]),
        ("--target gfx900", &["v_sad_u8", "s_absdiff_i32"]),
        ("--target hexagon", &["vaddub", "memub", "cmp.gtu"]),
    ] {
        for name in names {
            let report = with_rules(flags, sum, &ask(flags, sum, name).skeleton.unwrap());
            assert_eq!((errors(&report), report.assembly), (String::new(), compile(&request(flags, sum)).assembly));
        }
    }
}

#[test]
fn a_skeleton_for_a_line_makes_the_instruction_once_its_guard_is_gone() {
    let product = "define i32 @f(i32 %a, i32 %b) {\n  %r = mul i32 %a, %b\n  ret i32 %r\n}";
    for (flags, source, name) in [
        ("--target sse4.1", &product.replace("i32", "<16 x i8>")[..], "psignb"),
        ("--target gfx900", product, "v_mul_u32_u24"),
        ("--target hexagon", &product.replace("i32", "i64"), "vaddub"),
    ] {
        let skeleton = asking(request(flags, source), name, None, Some("%r =")).unwrap().skeleton.unwrap();
        assert_eq!(with_rules(flags, source, &skeleton).assembly, compile(&request(flags, source)).assembly);
        let finished: Vec<_> = skeleton.lines().filter(|line| !line.contains("0 == 1")).collect();
        let report = with_rules(flags, source, &finished.join("\n"));
        assert!(report.assembly.contains(name), "{skeleton}{}{}", errors(&report), report.assembly);
    }
}

#[test]
fn the_skeleton_for_any_line_loads_and_its_pattern_fits_that_line() {
    let floats = "define i32 @f(float %a, <2 x float> %v) {\n  %m = fmul float %a, 3.0\n  %e = extractelement <2 x float> %v, i32 1\n  \
                  %c = fcmp ult float %m, %e\n  %z = zext i1 %c to i32\n  %k = call i32 @llvm.ctlz.i32(i32 %z, i1 true)\n  \
                  %d = sub i32 -5, %k\n  ret i32 %d\n}";
    let mut fitted = 0;
    for source in [WORDS, LANES, WIDE, floats] {
        for line in source.lines().map(str::trim).filter(|line| line.starts_with(['%', 'r'])) {
            let skeleton = asking(request("", source), "pavgb", None, Some(line)).unwrap().skeleton.unwrap();
            assert_eq!(errors(&with_rules("", source, &skeleton)), "", "{skeleton}");
            if skeleton.starts_with("group combine") {
                let own = Request { rules: Some(skeleton.clone()), ..request("", source) };
                let inquiry = asking(own, "my.pavgb", None, Some(line)).unwrap();
                assert_eq!(nearest(&inquiry, source).2, "the rule is not written yet", "{skeleton}");
                fitted += 1;
            }
        }
    }
    assert!(fitted >= 12, "{fitted}");
}

#[test]
fn a_description_has_the_condition_that_was_asked_about() {
    let described = |name| ask("", WORDS, name).description;
    assert!(described("cmovnle").contains("signed >") && described("jb").contains("unsigned <"));
    assert_eq!(described("cmov"), "Copies a value only if its condition holds.");
}

#[test]
fn it_is_asked_of_a_line_or_a_function_or_all() {
    let both = || request("", &[LANES, WORDS].concat());
    let standing = |function, at| asking(both(), "lea", function, at).map(|inquiry| inquiry.standing);
    assert_eq!(
        [standing(None, None), standing(Some("words"), None), standing(None, Some("%t ="))],
        [Some(Standing::Present); 3]
    );
    assert_eq!([standing(Some("lanes"), None), standing(None, Some("%n ="))], [Some(Standing::Stopped); 2]);
    assert_eq!(standing(Some("absent"), None), None);
    assert!(asking(both(), "lea", Some("lanes"), None).unwrap().answer.contains("It is elsewhere, in @words"));
    let rule = asking(both(), "x86.andn", None, None).unwrap();
    assert_eq!((rule.standing, &*rule.candidates[0].stop.reason), (Standing::Rule, "andn needs BMI"));
}

/// What Rust makes is listed by hand, so this holds the lists against all that the examples print.
#[test]
fn no_instruction_that_is_printed_is_said_to_have_no_maker() {
    for preset in presets() {
        let folders = ["codegen", &preset.family.to_lowercase()].map(|name| format!("crates/{name}/rules/examples"));
        let (flags, mut names) = (format!("--explain --target {}", preset.id), BTreeSet::new());
        for path in folders.iter().flat_map(|folder| ir_files(&in_repository(folder))) {
            let report = compile(&request(&flags, &std::fs::read_to_string(path).unwrap()));
            let lines: Vec<_> = report.assembly.lines().collect();
            for line in report.instructions.iter().map(|instruction| lines[instruction.line as usize]) {
                let name = match &*preset.family {
                    "Hexagon" => line
                        .rsplit_once('(')
                        .and_then(|(start, _)| start.rsplit([' ', '\t', '!', '+', '-', '(', ',']).next()),
                    _ => line.split_whitespace().find(|word| !["lock", "notrack"].contains(word)),
                };
                names.extend(name.filter(|name| !name.is_empty()).map(str::to_owned));
            }
        }
        assert!(names.len() > 40, "{}: {names:?}", preset.id);
        for name in names {
            let inquiry = ask(&flags, NOTHING, &name);
            let has_maker = inquiry.standing == Standing::Present || !inquiry.candidates.is_empty();
            assert!(has_maker, "{}: {}", preset.id, inquiry.answer);
        }
    }
}
