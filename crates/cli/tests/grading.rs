//! An exercise, from its file to its link, and the marks for its answers.

mod running;

use running::{Run, file, output, run};
use whyasm_core::Permalink;

const NINE: &str = "define i32 @nine(i32 %x) {\n  %a = shl i32 %x, 2\n  %b = mul i32 %x, 1000\n  %c = add i32 %a, %b\n  %d = mul i32 %x, -995\n  %e = add i32 %c, %d\n  ret i32 %e\n}\n";

fn exercise(name: &str, goal: &str, rest: &str) -> String {
    file(&format!("{name}.ll"), NINE);
    let setup = format!("[setup]\nfile = \"{name}.ll\"\ntarget = \"sse2\"");
    file(
        &format!("{name}.toml"),
        &format!("title = \"Nine\"\n{setup}\n[[steps]]\ntext = \"Do it.\"\n[goal]\n{goal}\n{rest}"),
    )
}

fn answer(set: &str, change: impl FnOnce(&mut Permalink)) -> String {
    let mut link = Permalink::decode(set).unwrap();
    change(&mut link);
    format!("https://example.org/{}", link.encode().unwrap())
}

fn returning(value: &str) -> String {
    format!("define i32 @nine(i32 %x) {{\n  %y = {value}\n  ret i32 %y\n}}\n")
}

/// Each row without its name.
fn marks(exercise: &str, answers: &[String]) -> Vec<String> {
    let arguments: Vec<_> =
        ["grade", exercise, "--json"].into_iter().chain(answers.iter().map(String::as_str)).collect();
    let rows: Vec<serde_json::Value> = serde_json::from_str(&run(&arguments, "").out).unwrap();
    rows.iter().map(|row| format!("{} {}", row["grade"].as_str().unwrap(), row["reason"].as_str().unwrap())).collect()
}

#[track_caller]
fn assert_start(found: Vec<String>, starts: &[&str]) {
    assert!(
        found.len() == starts.len() && found.iter().zip(starts).all(|(it, start)| it.starts_with(start)),
        "{found:#?}"
    );
}

#[test]
fn answers_in_ir_are_marked_by_the_lecturers_goal_and_target_whatever_their_links_say() {
    let path = exercise(
        "text",
        "uses = [\"lea\"]\navoids = [\"imul\"]\nmost_cycles = 2",
        "[[right]]\nsource = \"define i32 @nine(i32 %secret) { %y = mul i32 %secret, 9  ret i32 %y }\"",
    );
    let set = output(&["link", &path], "");
    assert!(!Permalink::decode(&set).unwrap().scene.exercise.unwrap().contains("secret"));
    let with = |source: String| answer(&set, |link| link.request.source = source);
    let answers = [
        with(returning("mul i32 %x, 9")),
        with(returning("mul i32 %x, 5")),
        with(
            format!("{NINE}define i32 @lea(i32 %x) {{\n  %y = mul i32 %x, 3\n  ret i32 %y\n}}")
                .replace("shl i32 %x, 2", "mul i32 %x, 1004")
                .replace("1000", "0"),
        ),
        with(returning("mul i32 %x, 9").replace("@nine", "@other")),
        with(returning("mul i32 %x, %nothing")),
        answer(&set, |link| link.request.target = Some("avx2".to_owned())),
        answer(&set, |link| (link.request.source, link.scene.exercise) = (format!("{NINE}\n"), None)),
        set[..set.len() / 2].to_owned(),
    ];
    let wanted = [
        "passed",
        "failed `@nine` no longer does what it did",
        "failed the code must use `lea` where it does the work",
        "passed",
        "failed this function has no value named `%nothing`",
        "unanswered",
        "failed the code must",
        "unread this link is cut off",
    ];
    assert_start(marks(&path, &answers), &wanted);
    assert_start(marks(set.trim(), &answers), &wanted);
}

#[test]
fn answers_in_assembly_cannot_hide_work_or_show_off_an_instruction_that_never_runs() {
    let path =
        exercise("assembly", "changes = \"assembly\"\nuses = [\"shl\"]\nmost_instructions = 5\nmost_cycles = 3", "");
    let set = output(&["link", &path], "");
    let with = |code: &str| {
        answer(&set, |link| {
            link.scene.other_assembly = Some(format!("# mine\n\nnine:\n{}\n", code.replace("; ", "\n")))
        })
    };
    let answers = [
        with("movl %edi, %eax; shll $3, %eax; addl %edi, %eax; retq"),
        with("mov eax, edi; shl eax, 3; add eax, edi; ret"),
        with("leal (%rdi,%rdi,8), %eax; retq; shll $3, %eax"),
        with("shll $0, %edi; jmp helper; helper:; movl %edi, %eax; shll $3, %eax; addl %edi, %eax; retq"),
        with("shll $0, %edi; imull $3, %edi, %eax; imull $3, %eax, %eax; retq"),
        with("frobnicate %eax; retq"),
        with(""),
    ];
    let wanted = [
        "passed",
        "passed",
        "failed the code must use `shl` where",
        "failed the code has 6 instructions",
        "failed `@nine` takes",
        "failed `@nine` could not",
        "failed",
    ];
    assert_start(marks(&path, &answers), &wanted);
}

#[test]
fn a_class_list_gives_a_row_for_each_student() {
    let path = exercise("class", "most_instructions = 2", "");
    let set = output(&["link", &path], "");
    let right = answer(&set, |link| link.request.source = returning("mul i32 %x, 9"));
    let list = format!("\u{feff}Name,Link\r\n\"Öz, A\x1b[2J\",{right}\r\nBo,{}\r\nCy,\r\n", set.trim());
    let letter = file("di.txt", &format!("Dear teacher,\n\nhere it is: <{right}>.\n"));
    let Run { status, out, .. } = run(&["grade", &path, "-", &letter], list);
    let rows: Vec<_> = out
        .lines()
        .map(|line| line.split("  ").filter(|it| !it.is_empty()).map(str::trim).collect::<Vec<_>>().join("|"))
        .collect();
    let wanted = [
        "Answer|Grade|Reason",
        "Öz, A [2J|passed",
        "Bo|unanswered|what the task is about is unchanged",
        "Cy|unread|there is no link",
        &format!("{letter}|passed"),
        "",
        "2 of 4 passed.",
    ];
    assert_eq!((status, rows), (1, wanted.map(str::to_owned).into()));
    assert_eq!(run(&["grade", &path, &right], "").status, 0);
    assert!(run(&["grade", "addressing", &right], "").out.contains("(the link is from \"Nine\")"));
}

#[test]
fn tables_and_mail_are_read_as_they_are_saved() {
    let path = exercise("saved", "most_instructions = 2", "");
    let set = output(&["link", &path], "").trim().to_owned();
    let [right, wrong] =
        ["9", "5"].map(|by| answer(&set, |it| it.request.source = returning(&format!("mul i32 %x, {by}"))));
    let folded =
        right.as_bytes().chunks(75).map(|piece| str::from_utf8(piece).unwrap()).collect::<Vec<_>>().join("=\r\n");
    let files = [
        ("one.csv", format!("Name,Link\nAda,{right}\nBo,\n,\n"), &["Ada passed", "Bo unread"][..]),
        (
            "bare.CSV",
            format!("Ada;\n{right};\"Bo\nB\";{set}\n{wrong};;\n"),
            &["Ada unread", "Bo B passed", "row 3 failed"],
        ),
        ("tabs.tsv", format!("Lo, Ada\t{right}\n"), &["Lo, Ada passed"]),
        ("reply.eml", format!("> {set}\n{folded}\n"), &["reply.eml passed"]),
        ("safe.html", format!("<a href=\"?url={}&x=1\">{right}</a>", right.replace('#', "%23")), &["safe.html passed"]),
        ("two.txt", format!("{wrong}\nSorry: {right}"), &["link 1 failed", "link 2 passed"]),
    ];
    for (name, text, wanted) in files {
        let rows: Vec<serde_json::Value> =
            serde_json::from_str(&run(&["grade", &path, "--json", &file(name, &text)], "").out).unwrap();
        let rows: Vec<_> =
            rows.iter().map(|row| format!("{} {}", row["name"], row["grade"]).replace('"', "")).collect();
        assert!(rows.len() == wanted.len() && rows.iter().zip(wanted).all(|(row, end)| row.ends_with(end)), "{rows:?}");
    }
}

#[test]
fn an_idle_loop_hides_no_cycles_and_the_target_has_only_its_own_instructions() {
    let path = exercise("idle", "changes = \"assembly\"\nmost_cycles = 2", "");
    let set = output(&["link", &path], "");
    let with = |code: &str| {
        answer(&set, |it| it.scene.other_assembly = Some(format!("nine:\n{}\n", code.replace("; ", "\n"))))
    };
    let answers = [
        with("imull $3, %edi, %eax; imull $3, %eax, %eax; movl $1, %ecx; .La:; decl %ecx; jne .La; retq"),
        with("leal (%rdi,%rdi,8), %eax; andnl %edi, %edi, %ecx; retq"),
    ];
    assert_start(
        marks(&path, &answers),
        &["failed the cycles of `@nine` cannot be counted", "failed `andnl %edi, %edi, %ecx` needs BMI"],
    );
}

#[test]
fn an_exercise_that_could_not_be_marked_fairly_is_not_set() {
    let faults = [
        ("", "", "met before a student has done anything"),
        ("uses = [\"lae\"]", "", "no instruction `lae` of x86"),
        ("most_cycle = 2", "", "line 8"),
        ("most_cycles = 1", "[[right]]\nedits = [[\"-995\", \"-994\"]]", "right answer 1: it is told"),
        ("[[goal.needs]]\ndoes = [[\"%typo\", \"%x\"]]", "", "no `%typo` to edit"),
    ];
    for (goal, rest, words) in faults {
        let Run { status, err, out } = run(&["link", &exercise("faulty", goal, rest)], "");
        assert!(status == 2 && out.is_empty() && err.contains(words), "{err}");
    }
}
