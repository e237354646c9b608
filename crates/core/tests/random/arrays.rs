//! Loops over arrays that may overlap, with one round or a few, values that are carried round, and values that are read after.

use crate::writer::Writer;

const POINTERS: [&str; 3] = ["%a", "%b", "%c"];
const LIMITS: [(i64, i64); 6] = [(0, 255), (-128, 127), (0, 65535), (-32768, 32767), (-5, 100), (1, 256)];

/// Where a loop finds the elements of one array.
struct Stream {
    bits: usize,
    base: String,
    /// The index is the counter times this.
    stride: String,
    /// For a pointer that the IR steps itself, by how many elements.
    steps: Option<i64>,
}

struct Body<'a> {
    writer: &'a mut Writer,
    streams: Vec<Stream>,
    /// Words.
    values: Vec<String>,
    /// The counter, and what unrolling has made of it.
    indices: Vec<String>,
    block: String,
}

impl Body<'_> {
    /// A recent one is likelier, which makes chains.
    fn value(&mut self) -> String {
        let count = self.values.len();
        let first = if self.writer.random.one_in(4) { 0 } else { count.saturating_sub(2) };
        self.values[self.writer.between(first, count - 1)].clone()
    }

    fn operand(&mut self) -> String {
        if self.writer.random.one_in(4) {
            self.writer.pick(&[1, 3, -7, 255, 100_000]).to_string()
        } else {
            self.value()
        }
    }

    /// An element's type and alignment, and its address.
    fn place(&mut self) -> (usize, String) {
        let number = self.writer.between(0, self.streams.len() - 1);
        let Stream { bits, base, stride, steps } = &self.streams[number];
        let (writer, mut address) = (&mut *self.writer, format!("%p{number}"));
        if steps.is_none() {
            let index = &self.indices[writer.between(0, self.indices.len() - 1)];
            let scaled = writer.emit(format!("mul i32 {index}, {stride}"));
            address = writer.emit(format!("getelementptr i{bits}, ptr {base}, i32 {scaled}"));
        }
        let offset = writer.pick(&[0, 0, 0, 1, -1, 2]);
        let address = writer.emit(format!("getelementptr i{bits}, ptr {address}, i32 {offset}"));
        (*bits, format!("ptr {address}, align {}", bits / 8))
    }

    fn resize(&mut self, value: String, from: usize, to: usize) -> String {
        let cast = if to < from { "trunc" } else { self.writer.pick(&["zext", "sext"]) };
        if from == to { value } else { self.writer.emit(format!("{cast} i{from} {value} to i{to}")) }
    }

    fn store(&mut self) {
        let ((bits, place), value) = (self.place(), self.value());
        let mut value = self.resize(value, 32, bits);
        match self.writer.random.below(8) {
            0 => value = "9".to_owned(),
            1 => {
                let old = self.writer.emit(format!("load i{bits}, {place}"));
                value = self.writer.emit(format!("add i{bits} {old}, {value}"));
            }
            _ => {}
        }
        self.writer.effect(format!("store i{bits} {value}, {place}"));
    }

    fn test(&mut self) -> String {
        let (a, b, order) = (self.value(), self.operand(), self.writer.pick(&["slt", "ugt", "eq", "sge", "ult"]));
        self.writer.emit(format!("icmp {order} i32 {a}, {b}"))
    }

    /// A limit may be tested one off, which is then no clamp.
    fn clamp(&mut self, value: String) -> String {
        let ((low, high), bits) = (self.writer.pick(&LIMITS), self.writer.pick(&[32, 32, 16, 8]));
        let mut result = self.resize(value.clone(), 32, bits);
        let mut ends = [(low, ["slt", "sle", "slt"]), (high, ["sgt", "sge", "ugt"])];
        ends.rotate_left(self.writer.between(0, 1));
        for (limit, orders) in ends {
            let (order, edge) = (self.writer.pick(&orders), limit + self.writer.pick(&[0, 0, 0, 1, -1, 2]));
            let (test, limit) =
                (self.writer.emit(format!("icmp {order} i32 {value}, {edge}")), limit << (64 - bits) >> (64 - bits));
            result = self.writer.emit(format!("select i1 {test}, i{bits} {limit}, i{bits} {result}"));
        }
        self.resize(result, bits, 32)
    }

    fn compute(&mut self) -> String {
        let (a, b) = (self.value(), self.operand());
        let arithmetic = self.writer.pick(&["add", "add", "sub", "mul", "xor", "or", "and"]);
        match self.writer.random.below(12) {
            0..4 => self.load(),
            4 => {
                let (test, changed) = (self.test(), self.writer.emit(format!("{arithmetic} i32 {a}, {b}")));
                let mut arms = [changed, if self.writer.random.one_in(3) { self.operand() } else { a }];
                arms.rotate_left(self.writer.between(0, 1));
                self.writer.emit(format!("select i1 {test}, i32 {}, i32 {}", arms[0], arms[1]))
            }
            5 => {
                let test = self.test();
                let number = self.resize(test, 1, 32);
                self.writer.emit(format!("{arithmetic} i32 {a}, {number}"))
            }
            6 => self.clamp(a),
            7 => {
                let [a, b] = [a, b].map(|word| self.resize(word, 32, 64));
                let (other, by) =
                    (self.writer.pick(&["%wide", &a, "1099511628211"]), self.writer.pick(&[0, 16, 31, 32]));
                let product = self.writer.emit(format!("mul i64 {other}, {b}"));
                let joined = self.writer.emit(format!("{arithmetic} i64 {product}, {a}"));
                let chosen = self.writer.pick(&[&product, &joined]);
                let shifted = self.writer.emit(format!("lshr i64 {chosen}, {by}"));
                self.resize(shifted, 64, 32)
            }
            8 => {
                let bits = self.writer.pick(&[8, 16]);
                let [a, b] = [a, b].map(|word| self.resize(word, 32, bits));
                let narrow = self.writer.emit(format!("{arithmetic} i{bits} {a}, {b}"));
                self.resize(narrow, bits, 32)
            }
            _ => self.writer.emit(format!("{arithmetic} i32 {a}, {b}")),
        }
    }

    fn load(&mut self) -> String {
        let (bits, place) = self.place();
        let loaded = self.writer.emit(format!("load i{bits}, {place}"));
        self.resize(loaded, bits, 32)
    }

    fn fill(&mut self) {
        let first = self.load();
        self.values.push(first);
        let (most, has_branches) = (self.writer.pick(&[4, 8, 24]), self.writer.random.one_in(6));
        for number in 0..self.writer.between(2, most) {
            if has_branches && self.writer.random.one_in(4) {
                let test = self.test();
                self.writer.effect(format!("br i1 {test}, label %side{number}, label %on{number}\nside{number}:"));
                self.store();
                self.writer.effect(format!("br label %on{number}\non{number}:"));
                self.block = format!("on{number}");
            } else if self.writer.random.one_in(6) {
                self.store();
            } else {
                let value = self.compute();
                self.values.push(value);
            }
        }
        if !self.writer.random.one_in(4) {
            self.store();
        }
    }
}

/// Most streams of a loop are alike, as only those meet again in round after round.
fn stream(writer: &mut Writer, usual: (usize, &str)) -> Stream {
    let own = (writer.pick(&[8, 16, 32, 64]), writer.pick(&["1", "-1", "2", "%stride"]));
    let (bits, stride) = if writer.random.one_in(4) { own } else { usual };
    let pointer = writer.pick(&["%a", "%a", "%a", "%b", "%c"]);
    let steps = writer.random.one_in(4).then(|| writer.pick(&[1, 1, -1, 2]));
    let start = if stride == "-1" || steps == Some(-1) { 20 } else { 1 } + writer.between(0, 2);
    let base = writer.emit(format!("getelementptr i{bits}, ptr {pointer}, i32 {start}"));
    Stream { bits, base, stride: stride.to_owned(), steps }
}

pub fn generate(mut writer: Writer) -> String {
    let (unrolled, is_nested, carried) = (writer.pick(&[1, 1, 1, 2]), writer.random.one_in(4), writer.between(1, 4));
    writer.lines.push("entry:\n  %stride = and i32 %x, 1".into());
    let usual = (writer.pick(&[8, 16, 32, 32]), writer.pick(&["1", "1", "1", "-1"]));
    let streams: Vec<Stream> = (0..writer.between(1, 4)).map(|_| stream(&mut writer, usual)).collect();
    // A loop that is known to be short would seldom be worth overlapping.
    writer.effect("%few = and i32 %n, 7\n  %hidden = freeze i32 %few".into());
    let rounds = if writer.random.one_in(4) { writer.between(0, 9).to_string() } else { "%hidden".to_owned() };
    writer.effect(format!("%end = mul i32 {rounds}, {unrolled}\n  br label %row\nrow:"));
    if is_nested {
        writer.effect(
            "%j = phi i32 [ 0, %entry ], [ %j.next, %done ]\n  %seed = phi i32 [ %x, %entry ], [ %result, %done ]"
                .into(),
        );
    } else {
        writer.effect("%seed = add i32 %x, 1".into());
    }
    writer.effect("%any = icmp ne i32 %end, 0\n  br i1 %any, label %round, label %done\nround:".into());

    let phis = writer.lines.len();
    let mut values: Vec<String> = ["%y", "%i"].map(str::to_owned).into();
    values.extend((0..carried).map(|number| format!("%v{number}")));
    let mut indices = vec!["%i".to_owned()];
    indices.extend((unrolled == 2).then(|| writer.emit("or disjoint i32 %i, 1".into())));
    indices.extend(is_nested.then(|| writer.emit("add i32 %i, %j".into())));
    let mut body = Body { writer: &mut writer, streams, values, indices, block: "round".into() };
    body.fill();
    let mut ways = vec![("%i = phi i32".to_owned(), "0".to_owned(), "%i.next".to_owned())];
    ways.extend(
        (0..carried).map(|number| {
            (format!("%v{number} = phi i32"), ["%seed", "%y", "5", "%seed"][number].into(), body.value())
        }),
    );
    let kept = [body.value(), body.value()];
    let Body { streams, block, .. } = body;
    for (number, Stream { bits, base, steps, .. }) in streams.into_iter().enumerate() {
        let next = steps.map(|steps| writer.emit(format!("getelementptr i{bits}, ptr %p{number}, i32 {steps}")));
        ways.extend(next.map(|next| (format!("%p{number} = phi ptr"), base, next)));
    }
    let lines = ways.into_iter().map(|(phi, first, next)| format!("  {phi} [ {first}, %row ], [ {next}, %{block} ]"));
    writer.lines.splice(phis..phis, lines);
    let (promise, order) = (writer.pick(&["", "nuw nsw "]), writer.pick(&["ne", "ne", "ult"]));
    writer.effect(format!("%i.next = add {promise}i32 %i, {unrolled}\n  %more = icmp {order} i32 %i.next, %end"));
    writer.effect("br i1 %more, label %round, label %after\nafter:".into());
    writer.effect(format!("%last = xor i32 {}, {}\n  %mixed = add i32 %last, {}", kept[0], kept[1], kept[0]));
    writer.effect("br label %done\ndone:\n  %result = phi i32 [ %seed, %row ], [ %mixed, %after ]".into());
    if is_nested {
        writer.effect("%j.next = add i32 %j, 1\n  %again = icmp ne i32 %j.next, 3\n  br i1 %again, label %row, label %exit\nexit:".into());
    }
    writer.effect("ret i32 %result".into());
    let pointers = POINTERS.map(|name| format!("ptr {}{name}", writer.pick(&["", "noalias "]))).join(", ");
    let heading = format!("i32 @f{}({pointers}, i32 %n, i32 %x, i32 %y, i64 %wide)", writer.seed);
    writer.define(&heading)
}
