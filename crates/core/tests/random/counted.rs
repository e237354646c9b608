//! Loops with a counter, whose step may promise not to wrap, and which may have other ways out.

use crate::writer::Writer;

pub fn generate(mut writer: Writer) -> String {
    let is_pointer = writer.random.one_in(5);
    let step: i64 = writer.pick(&[1, 1, 1, -1, -1, 2, 4, -4, 8, 3, if is_pointer { 4 } else { 1 << 29 }]);
    let ty = if is_pointer {
        "ptr"
    } else if step == 1 << 29 {
        "i32"
    } else {
        writer.pick(&["i32", "i32", "i32", "i32", "i64", "i16"])
    };
    let advanced = |flags: &str, from: &str, by: &str| match ty {
        "ptr" => format!("getelementptr {flags}i8, ptr {from}, i32 {by}"),
        _ => format!("add {flags}{ty} {from}, {by}"),
    };
    let number = if is_pointer { "i32" } else { ty };
    let other_exit = writer.pick(&[None, None, Some("ret i32 %sum"), Some("ret i32 %sum"), Some("br label %exit")]);

    writer.lines.push("entry:".into());
    let start = match writer.random.below(4) {
        _ if is_pointer => "%from".to_owned(),
        0 => writer.pick(&["0", "1", "-1", "100"]).to_owned(),
        1 => writer.emit(format!("and {ty} %from, 63")),
        _ => "%from".to_owned(),
    };
    // With another way out the bound may be anywhere: behind the start, at it, or between two steps.
    let steps = if writer.random.one_in(4) {
        writer.between(0, 7).to_string()
    } else {
        writer.emit(format!("and {number} %count, 7"))
    };
    let steps = writer.emit(format!("add {number} {steps}, {}", if other_exit.is_some() { -1 } else { 1 }));
    let distance = writer.emit(format!("mul {number} {steps}, {step}"));
    let is_exact = writer.random.one_in(2);
    let skew = if other_exit.is_some() || !is_exact { writer.pick(&[0, 0, 1]) } else { 0 };
    let distance = writer.emit(format!("add {number} {distance}, {skew}"));
    let bound = writer.emit(advanced("", &start, &distance));
    let latch = if other_exit.is_some() { "latch" } else { "round" };
    // A test on the way in may tell what the bound or the start is not.
    let (tested, other) = writer.pick(&[(&*bound, &*start), (&bound, "0"), (&start, "0"), (&bound, "1")]);
    if !is_pointer && writer.random.one_in(2) {
        let order = writer.pick(&["ne", "sgt", "ugt", "slt", "sge"]);
        let enters = writer.emit(format!("icmp {order} {ty} {tested}, {other}"));
        writer.effect(format!("br i1 {enters}, label %round, label %never\nnever:\n  ret i32 0"));
    } else {
        writer.effect("br label %round".into());
    }

    writer.lines.push("round:".into());
    writer.effect(format!("%i = phi {ty} [ {start}, %entry ], [ %next, %{latch} ]"));
    writer.effect(format!("%sum = phi i32 [ 1, %entry ], [ %more, %{latch} ]"));
    let promises =
        if is_pointer { ["", "inbounds ", "inbounds "] } else { ["", "nsw ", if step > 0 { "nuw " } else { "nsw " }] };
    let mut twins =
        [writer.pick(&promises), writer.pick(&promises)].map(|flags| advanced(flags, "%i", &step.to_string()));
    twins[0].insert_str(0, "%next = ");
    twins[1].insert_str(0, "%twin = ");
    twins.rotate_left(writer.between(0, 1));
    let has_twin = writer.random.one_in(3);
    twins.into_iter().filter(|line| has_twin || line.starts_with("%next")).for_each(|line| writer.effect(line));
    writer.effect("%more = mul i32 %sum, 3".into());
    if writer.random.one_in(3) {
        writer.effect("store i32 %more, ptr %out".into());
    }
    if let Some(leave) = other_exit {
        let limit = 3u32.pow(writer.between(2, 12) as u32);
        let is_over = writer.emit(format!("icmp uge i32 %sum, {limit}"));
        writer.effect(format!("br i1 {is_over}, label %early, label %latch\nearly:\n  {leave}\nlatch:"));
    }

    let (tested, sign) = (writer.pick(&["%next", "%next", "%i"]), writer.pick(&["u", "s"]));
    let orders = if step > 0 { [("lt", "ge"), ("le", "gt")] } else { [("gt", "le"), ("ge", "lt")] };
    let (stays, leaves) = match (is_exact, writer.pick(&orders)) {
        (true, _) => ("ne".to_owned(), "eq".to_owned()),
        (_, (stays, leaves)) => (format!("{sign}{stays}"), format!("{sign}{leaves}")),
    };
    let (order, targets) =
        writer.pick(&[(&stays, "label %round, label %exit"), (&leaves, "label %exit, label %round")]);
    let test = writer.emit(format!("icmp {order} {ty} {tested}, {bound}"));
    writer.effect(format!("br i1 {test}, {targets}\nexit:\n  ret i32 %more"));
    let uniform = writer.pick(&["", " inreg"]);
    let heading = format!("i32 @f{}({ty}{uniform} %from, {number}{uniform} %count, ptr %out)", writer.seed);
    writer.define(&heading)
}
