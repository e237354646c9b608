//! Hexagon's loops: what is counted, what overlaps, and what that may not touch.

use crate::support::{agrees, request, rule_of};
use whyasm_core::{Outcome, Picture, Report, compile};
use whyasm_hexagon::Emulator;
use whyasm_judge::cpu::run_on_bytes;

const PIPELINE: &str = "hexagon.loop.pipeline";
/// So many end where memory does.
const WORDS: usize = 96;

/// `d[i] = a[i] * 3 ^ 5` for `n` words, and gives the last of them.
fn scale(attribute: &str, count: &str) -> String {
    format!(
        "define i32 @scale(ptr {attribute} %d, ptr %a, i32 %n) {{
entry:
  %any = icmp ne i32 {count}, 0
  br i1 %any, label %round, label %done
round:
  %i = phi i32 [ 0, %entry ], [ %next, %round ]
  %from = getelementptr i32, ptr %a, i32 %i
  %x = load i32, ptr %from
  %product = mul i32 %x, 3
  %y = xor i32 %product, 5
  %to = getelementptr i32, ptr %d, i32 %i
  store i32 %y, ptr %to
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, {count}
  br i1 %more, label %round, label %done
done:
  %last = phi i32 [ 0, %entry ], [ %y, %round ]
  ret i32 %last
}}\n"
    )
}

fn explained(source: &str) -> Report {
    compile(&request("--target hexagon --explain", source))
}

fn outcomes(report: &Report, rule: &str) -> Vec<Outcome> {
    report.decisions.iter().filter(|it| rule_of(report, it) == rule).map(|it| it.outcome).collect()
}

/// Runs it on memory of just these words, from which `d` and `a` are so many words on. The result goes to the first.
fn run(source: &str, words: &mut [u32], [d, a, n]: [usize; 3]) -> Result<(), String> {
    let main = format!(
        "define void @main(ptr %p) {{
  %d = getelementptr i32, ptr %p, i32 {d}
  %a = getelementptr i32, ptr %p, i32 {a}
  %last = call i32 @scale(ptr %d, ptr %a, i32 {n})
  store i32 %last, ptr %p
  ret void
}}"
    );
    let assembly = compile(&request("--target hexagon", &format!("{source}{main}"))).assembly;
    let mut bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    run_on_bytes(&Emulator::new(&assembly), "main", &mut bytes, 0).map_err(|fault| format!("{fault:?}"))?;
    words.iter_mut().zip(bytes.as_chunks().0).for_each(|(word, &bytes)| *word = u32::from_le_bytes(bytes));
    Ok(())
}

fn expect(source: &str, length: usize, [d, a, n]: [usize; 3]) {
    let mut words: Vec<u32> = (100..).take(length).collect();
    let mut wanted = words.clone();
    (0..n).for_each(|i| wanted[d + i] = wanted[a + i].wrapping_mul(3) ^ 5);
    wanted[0] = if n == 0 { 0 } else { wanted[d + n - 1] };
    assert_eq!((run(source, &mut words, [d, a, n]), words), (Ok(()), wanted), "with {n} rounds");
}

#[test]
fn overlapped_rounds_reach_nothing_past_the_last() {
    let source = scale("noalias", "%n");
    assert_eq!(outcomes(&explained(&source), PIPELINE), [Outcome::Fired]);
    for n in [0, 1, 2, 3, 4, 5, 40] {
        for source in [&source, &scale("noalias", &n.to_string())] {
            expect(source, WORDS, [1, WORDS - n, n]);
            expect(source, WORDS, [WORDS - n, 1, n]);
        }
    }
    assert!(run(&source, &mut [0; WORDS], [1, WORDS - 2, 3]).is_err(), "a load past the end would go unseen");
}

#[test]
fn a_round_sees_what_the_last_has_stored() {
    for (n, [d, a]) in [1, 2, 3, 9].into_iter().flat_map(|n| [[2, 1], [3, 1], [1, 2], [1, 1]].map(|places| (n, places)))
    {
        expect(&scale("", "%n"), 3 + n, [d, a, n]);
    }
}

#[test]
fn rounds_do_not_overlap_in_a_function_that_is_to_be_small() {
    let source = scale("noalias", "%n").replace("%n) {", "%n) optsize {");
    assert_eq!(outcomes(&explained(&source), PIPELINE), [Outcome::Rejected]);
}

#[test]
fn the_picture_has_each_instruction_of_a_round_after_those_that_it_needs() {
    let report = explained(&scale("noalias", "%n"));
    let decision = report.decisions.iter().find(|it| rule_of(&report, it) == PIPELINE).unwrap();
    let Picture::Overlap(overlap) = &report.pictures[decision.picture.unwrap() as usize] else { panic!() };
    let cycle = |name: &str| overlap.cycles.iter().position(|work| work.iter().any(|it| it.ends_with(name))).unwrap();
    assert!(cycle("%x") + 2 <= cycle("%product") && cycle("%product") < cycle("%y"), "{overlap:?}");
    let repeated = report.assembly.split(":endloop0").next().unwrap().rsplit(":\n").next().unwrap();
    assert!(
        overlap.cycles.len() > overlap.interval as usize && repeated.matches('{').count() <= overlap.interval as usize
    );
}

/// With `%n` at 0 it has 2^32 rounds, unless something says that it has not.
#[test]
fn a_loop_is_counted_only_if_its_rounds_fit_a_word() {
    let unguarded = scale("", "%n").replace("icmp ne i32 %n, 0", "icmp ne ptr %d, null");
    let with_index = |flags: &str| {
        let own = format!("%k = phi i32 [ 0, %entry ], [ %on, %round ]\n%on = add {flags} i32 %k, 1\n%from =");
        unguarded.replace("%from =", &own).replace("%a, i32 %i", "%a, i32 %k")
    };
    for (source, outcome) in [
        (scale("", "%n"), Outcome::Fired),
        (unguarded.clone(), Outcome::Rejected),
        (with_index(""), Outcome::Rejected),
        (with_index("nuw"), Outcome::Rejected),
        (with_index("nsw"), Outcome::Fired),
        (
            with_index("nsw").replace("%a, i32 %k", "%a, i32 %i").replace("%product, 5", "%product, %k"),
            Outcome::Rejected,
        ),
    ] {
        assert_eq!(outcomes(&explained(&source), "hexagon.loop.hardware"), [outcome], "{source}");
        agrees("--target hexagon", &source);
    }
}
