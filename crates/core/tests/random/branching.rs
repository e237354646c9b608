//! Random programs whose lanes branch, loop and leave loops on their own or together.

use crate::types::{BOOL, WORD};
use crate::writer::{Family, Value, Writer};

/// Each variable's type and present value.
type Values = Vec<Value>;

/// The bytes of memory for one variable, and the variables that go through private memory.
const SLOT: usize = 16;
const PRIVATE_SLOTS: u32 = 4;

/// The blocks from `header` to `latch`.
#[derive(Clone, Copy)]
struct Loop {
    header: usize,
    latch: usize,
}

impl Loop {
    fn holds(self, block: usize) -> bool {
        (self.header..=self.latch).contains(&block)
    }
}

impl Writer {
    /// Loops within these blocks, nested or apart.
    fn nest(&mut self, first: usize, last: usize, depth: u32, loops: &mut Vec<Loop>) {
        if first <= last && depth < 3 && !self.random.one_in(3) {
            let header = self.between(first, last);
            let latch = self.between(header, last);
            loops.push(Loop { header, latch });
            self.nest(header + 1, latch, depth + 1, loops);
            self.nest(latch + 1, last, depth, loops);
        }
    }

    fn go_through_memory(&mut self, values: &mut Values, variable: usize) {
        // Bits that a narrow store leaves open, or that a NaN holds, must not reach a branch.
        if values[variable].0.is_float || !values[variable].0.bits.is_multiple_of(8) {
            return;
        }
        let place = if self.random.one_in(2) {
            self.reach(("ptr addrspace(1)", "%own".to_owned()), SLOT * variable)
        } else {
            let index = self.index(values, PRIVATE_SLOTS);
            let slot = self.emit(format!("getelementptr inbounds i128, ptr addrspace(5) %private, i32 {index}"));
            self.reach(("ptr addrspace(5)", slot), 0)
        };
        if let Some(loaded) = self.access(&place, &values[variable]) {
            values[variable].1 = loaded;
        }
    }

    /// A condition that is often the same in every lane.
    fn condition(&mut self, values: &Values) -> String {
        match self.random.below(4) {
            0 => self.comparison(values, WORD),
            1 => self.operand(values, BOOL),
            _ => {
                let (word, bit) = (self.pick(&["%shared", "%lane"]), 1 << self.random.below(8));
                let masked = self.emit(format!("and i32 {word}, {bit}"));
                self.emit(format!("icmp eq i32 {masked}, 0"))
            }
        }
    }

    /// The variables' first values, and the function's heading.
    fn start(&mut self, count: usize) -> (Values, String) {
        let is_kernel = self.family == Family::Amdgpu && self.random.one_in(2);
        let inreg = if is_kernel { "" } else { " inreg" };
        let mut params = vec!["ptr addrspace(1) align 16 %out".to_owned(), format!("i32{inreg} %shared")];
        self.lines.push("entry:\n  %private = alloca [4 x i128], align 16, addrspace(5)".into());
        self.lines.push("  store [4 x i128] zeroinitializer, ptr addrspace(5) %private, align 16".into());
        let place = if is_kernel { self.emit("call i32 @llvm.amdgcn.workitem.id.x()".into()) } else { "0".into() };
        self.lines.push(format!("  %own = getelementptr [{} x i8], ptr addrspace(1) %out, i32 {place}", SLOT * count));
        self.lines.push("  %lane = load i32, ptr addrspace(1) %own".into());
        let (mut values, share_of_uniform) =
            (vec![(WORD, "%shared".to_owned()), (WORD, "%lane".to_owned())], self.pick(&[1, 2, 4]));
        while values.len() < count {
            let (ty, is_uniform) = (self.any_type(8 * SLOT as u32), self.random.below(4) < share_of_uniform);
            let value = if params.len() < 8 && ty.lanes <= 4 && self.can_pass(ty) && (is_uniform || !is_kernel) {
                params.push(format!("{ty}{} %a{}", if is_uniform { inreg } else { "" }, params.len()));
                format!("%a{}", params.len() - 1)
            } else {
                let factor = self.random.bits() as i32;
                let word = self.emit(format!("mul i32 {}, {factor}", if is_uniform { "%shared" } else { "%lane" }));
                self.convert(&Values::new(), WORD, &word, ty)
            };
            values.push((ty, value));
        }
        (
            values,
            format!("{}void @f{}({})", if is_kernel { "amdgpu_kernel " } else { "" }, self.seed, params.join(", ")),
        )
    }

    /// The blocks that a branch at the end of `block` may lead to: it enters a loop only at its header.
    fn destination(&mut self, block: usize, last: usize, loops: &[Loop]) -> usize {
        let farthest = if self.random.one_in(3) { last } else { last.min(block + 3) };
        let to = self.between(block + 1, farthest);
        loops
            .iter()
            .filter(|around| around.holds(to) && !around.holds(block))
            .map(|around| around.header)
            .min()
            .unwrap_or(to)
    }
}

pub fn generate(mut program: Writer) -> String {
    // Now and then there are more variables than registers.
    let (count, last) = (program.pick(&[3, 4, 6, 8, 8, 12, 12, 90]), program.between(1, 12));
    let (first_values, opening) = program.start(count);
    program.lines.push("  br label %b0".into());
    let (mut loops, makes_calls) = (Vec::new(), program.random.one_in(2));
    program.nest(0, last - 1, 0, &mut loops);
    let is_changed: Vec<bool> = (0..count).map(|_| !program.random.one_in(4)).collect();

    // The edges into each block, and the lines that its phis will take once they are all known.
    let mut edges: Vec<Vec<(String, Values)>> = vec![Vec::new(); last + 1];
    edges[0].push(("%entry".into(), first_values));
    let mut phis = Vec::new();
    for block in 0..=last {
        let Some((_, mut values)) = edges[block].first().cloned() else { continue };
        let is_header = loops.iter().any(|around| around.header == block);
        program.lines.push(format!("\nb{block}:"));
        for variable in 0..count {
            if is_header && is_changed[variable] || edges[block].iter().any(|edge| edge.1[variable] != values[variable])
            {
                phis.push((program.lines.len(), block, Some(variable)));
                values[variable].1 = program.emit(format!("phi {}", values[variable].0));
            }
        }
        if is_header {
            phis.push((program.lines.len(), block, None));
            let flags = program.pick(&["", "nsw ", "nuw nsw "]);
            program.effect(format!("%round{block} = phi i32"));
            program.effect(format!("%next{block} = add {flags}i32 %round{block}, 1"));
        }
        for _ in 0..program.random.below(5) {
            let variable = program.between(0, count - 1);
            match program.random.below(5) {
                _ if !is_changed[variable] => {}
                1 if makes_calls && program.can_pass(values[variable].0) => {
                    let other = (WORD, program.operand(&values, WORD));
                    values[variable] = program.round_trip(&[values[variable].clone(), other]).swap_remove(0);
                }
                0 => program.go_through_memory(&mut values, variable),
                _ => {
                    let (ty, value) = program.computation(&values, values[variable].0);
                    values[variable].1 = program.convert(&values, ty, &value, values[variable].0);
                }
            }
        }

        let around: Vec<Loop> =
            loops.iter().copied().filter(|around| around.holds(block) && !edges[around.header].is_empty()).collect();
        let back = around.iter().rfind(|around| around.latch == block || program.random.one_in(6));
        let mut targets = Vec::new();
        let terminator = if block == last || block > 0 && program.random.one_in(16) {
            for (variable, (ty, value)) in values.iter().enumerate() {
                let address = program.emit(format!("getelementptr i8, ptr addrspace(1) %own, i32 {}", SLOT * variable));
                program.lines.push(format!("  store {ty} {value}, ptr addrspace(1) {address}, align 16"));
            }
            "ret void".to_owned()
        } else if let Some(Loop { header, .. }) = back {
            let word = program.pick(&["%shared", "%lane"]);
            let rounds = program.emit(format!("and i32 {word}, 3"));
            let goes_on = program.emit(format!("icmp ult i32 %round{header}, {rounds}"));
            targets = vec![*header, block + 1];
            format!("br i1 {goes_on}, label %b{header}, label %b{}", block + 1)
        } else {
            targets =
                (0..program.pick(&[1, 2, 2, 2, 2, 4])).map(|_| program.destination(block, last, &loops)).collect();
            targets[0] = if program.random.one_in(4) { targets[0] } else { block + 1 };
            match targets[..] {
                [to] => format!("br label %b{to}"),
                [one, other] if program.random.one_in(2) => {
                    format!("br i1 {}, label %b{one}, label %b{other}", program.condition(&values))
                }
                [one, other] => format!("br i1 {}, label %b{other}, label %b{one}", program.condition(&values)),
                _ => {
                    let cases: String = targets[1..]
                        .iter()
                        .enumerate()
                        .map(|(case, to)| format!(" i32 {case}, label %b{to}"))
                        .collect();
                    let word = program.operand(&values, WORD);
                    format!(
                        "switch i32 {}, label %b{} [{cases} ]",
                        program.emit(format!("and i32 {word}, 3")),
                        targets[0]
                    )
                }
            }
        };
        program.lines.push(format!("  {terminator}"));
        targets.into_iter().for_each(|to| edges[to].push((format!("%b{block}"), values.clone())));
    }

    for (line, block, variable) in phis {
        let is_back = |from: &str| from.strip_prefix("%b").is_some_and(|from| from.parse::<usize>().unwrap() >= block);
        let incoming = edges[block].iter().map(|(from, values)| match variable {
            Some(variable) => format!(" [ {}, {from} ]", values[variable].1),
            None if is_back(from) => format!(" [ %next{block}, {from} ]"),
            None => format!(" [ 0, {from} ]"),
        });
        program.lines[line] += &incoming.collect::<Vec<_>>().join(",");
    }
    program.define(&opening)
}
