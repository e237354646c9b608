//! Random register files, and random programs that can be allocated on them.

use super::builder::{Builder, operand, read, read_in, write, write_in};
use crate::mir::*;

pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1)
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 16) as usize % limit
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|index| items.swap(index, self.below(index + 1)));
    }
}

/// Units that belong to no class, for fixed operands.
const OUTSIDE: std::ops::Range<u16> = 40..44;

fn register_file(random: &mut Random) -> RegisterFile {
    let count = random.pick(&[2, 3, 4, 4, 6, 8, 8, 14]);
    let mut class = |name, width, firsts: Vec<u16>| {
        let mut order: Vec<Reg> = firsts.into_iter().map(Reg).collect();
        random.shuffle(&mut order);
        RegClass { name, width, order, run_align: 1 }
    };
    let tuples = |width: u16, step| (0..(count + 1u16).saturating_sub(width)).step_by(step).collect();
    let optional = [
        class("aligned pairs", 2, tuples(2, 2)),
        class("pairs", 2, tuples(2, 1)),
        class("quads", 4, tuples(4, 4)),
        class("low registers", 1, vec![0, 1]),
        class("vector registers", 1, (62..66).collect()),
    ];
    let mut classes = vec![class("registers", 1, (0..count).collect())];
    classes.extend(optional.into_iter().filter(|class| !class.order.is_empty() && random.one_in(3)));
    RegisterFile { classes, callee_saved: (0..count).map(Reg).filter(|_| random.one_in(3)).collect() }
}

/// The successors of each block, in reverse postorder and with no critical edge. Edges go anywhere, so many of the
/// loops are irreducible.
fn control_flow(random: &mut Random) -> Vec<Vec<usize>> {
    let count = 1 + random.below(9);
    let mut graph = vec![Vec::new(); count];
    for block in 0..count - 1 {
        let mut targets = vec![block + 1];
        targets.extend((0..random.pick(&[0, 1, 1, 2])).map(|_| 1 + random.below(count - 1)));
        random.shuffle(&mut targets);
        if targets.len() > 1 {
            for target in &mut targets {
                graph.push(vec![*target]);
                *target = graph.len() - 1;
            }
        }
        graph[block] = targets;
    }
    let (mut postorder, mut seen, mut path) = (Vec::new(), vec![false; graph.len()], vec![0]);
    while let Some(&block) = path.last() {
        seen[block] = true;
        match graph[block].iter().find(|&&target| !seen[target]) {
            Some(&target) => path.push(target),
            None => postorder.extend(path.pop()),
        }
    }
    let number = |block: &usize| postorder.iter().rev().position(|other| other == block).unwrap();
    postorder.iter().rev().map(|&block| graph[block].iter().map(number).collect()).collect()
}

/// Whether every path from the entry to `block` passes `gate`.
fn dominates(graph: &[Vec<usize>], gate: usize, block: usize) -> bool {
    let (mut seen, mut pending) = (vec![false; graph.len()], vec![0]);
    while let Some(next) = pending.pop() {
        if next != gate && !std::mem::replace(&mut seen[next], true) {
            pending.extend(&graph[next]);
        }
    }
    !seen[block]
}

struct Generator<'a> {
    random: Random,
    file: &'a RegisterFile,
    builder: Builder,
    available: Vec<VReg>,
}

pub fn program(seed: u64) -> (Function, RegisterFile) {
    let mut random = Random::new(seed);
    let file = register_file(&mut random);
    let graph = control_flow(&mut random);
    let mut builder = Builder::new(graph.len());
    let mut clobbers = |odds| (0..66).map(Reg).filter(|_| random.one_in(odds)).collect();
    builder.function.clobbers = vec![clobbers(1) - file.callee_saved, clobbers(4), clobbers(1)];
    builder.function.slots.push(Slot { kind: SlotKind::Local, bytes: 64, align: 16 });
    let (most_params, most_insts) = (random.pick(&[1, 3, 6, 24]), random.pick(&[2, 6, 20]));
    let mut generator = Generator { random, file: &file, builder, available: Vec::new() };
    for block in 1..graph.len() {
        if graph.iter().all(|targets| targets.len() == 1 || !targets.contains(&block)) {
            let params = (0..generator.random.below(most_params + 1)).map(|_| generator.new_value()).collect();
            generator.builder.function.blocks[block].params = params;
        }
    }
    let mut available_after: Vec<Vec<VReg>> = Vec::new();
    for (block, targets) in graph.iter().enumerate() {
        let dominator = (0..block).rev().find(|&gate| dominates(&graph, gate, block));
        generator.available = dominator.map(|gate| available_after[gate].clone()).unwrap_or_default();
        generator.block(block, targets, most_insts);
        available_after.push(generator.available.clone());
    }
    (generator.builder.function, file)
}

impl Generator<'_> {
    fn class(&self, value: VReg) -> &RegClass {
        &self.file.classes[usize::from(self.builder.function.vregs[value.index()].class)]
    }

    fn new_value(&mut self) -> VReg {
        let class = if self.random.one_in(2) { 0 } else { self.random.below(self.file.classes.len()) };
        self.new_value_of(class as u8)
    }

    fn new_value_of(&mut self, class: u8) -> VReg {
        let width = self.file.classes[usize::from(class)].width;
        self.builder.value_of(class, if width == 1 { self.random.pick(&[4, 8]) } else { 8 * width })
    }

    /// Recent values are the likeliest, which gives both short and long lifetimes.
    fn old_value(&mut self) -> Option<VReg> {
        let reach = self.available.len().min(self.random.pick(&[2, 5, 100]));
        (reach > 0).then(|| self.available[self.available.len() - 1 - self.random.below(reach)])
    }

    fn block(&mut self, block: usize, targets: &[usize], most_insts: usize) {
        self.builder.block = block;
        self.available.extend(&self.builder.function.blocks[block].params);
        for _ in 0..self.random.below(most_insts) {
            if self.random.one_in(5) {
                let value = self.new_value();
                self.define_from_nothing(value);
            } else {
                self.instruction(true);
            }
        }
        if targets.len() != 1 {
            self.instruction(false);
        }
        for &target in targets {
            let params = self.builder.function.blocks[target].params.clone();
            let args: Vec<VReg> = params.into_iter().map(|param| self.argument(param)).collect();
            self.builder.jump(target as u32, &args);
        }
    }

    fn define_from_nothing(&mut self, value: VReg) {
        let inst = self.builder.push([write(value)]);
        inst.operands.push(Operand::Imm(value.0.into()));
        match self.random.below(4) {
            0 => inst.opcode = Opcode::Undefined,
            1 => {}
            _ => inst.repeatable = true,
        }
        self.available.push(value);
    }

    fn argument(&mut self, param: VReg) -> VReg {
        let shape = |class: &RegClass| (class.width, class.order[0].0 < OUTSIDE.start);
        let mut suitable = self.available.clone();
        suitable.retain(|&value| shape(self.class(value)) == shape(self.class(param)));
        if suitable.is_empty() || self.random.one_in(8) {
            let value = self.new_value_of(self.builder.function.vregs[param.index()].class);
            self.define_from_nothing(value);
            return value;
        }
        self.random.pick(&suitable)
    }

    /// Each operand is given a register of its own as it is made, so the constraints are known to be satisfiable.
    fn witness(&mut self, value: VReg, is_fixed: bool, taken: RegSet) -> Option<Reg> {
        let RegClass { width, mut order, .. } = self.class(value).clone();
        if is_fixed && self.random.one_in(6) {
            order = OUTSIDE.step_by(width.into()).map(Reg).collect();
        }
        order.retain(|&reg| !taken.overlaps(reg, width));
        (!order.is_empty()).then(|| self.random.pick(&order))
    }

    fn instruction(&mut self, may_define: bool) {
        let clobbers = self.random.one_in(6).then(|| self.random.below(3) as u8);
        let destroyed =
            clobbers.map_or_else(RegSet::default, |index| self.builder.function.clobbers[usize::from(index)]);
        let fixed_odds = self.random.pick(&[1, 3, 50, 50]);
        let (mut before, mut after) = (RegSet::default(), RegSet::default());
        let mut operands: Vec<RegOperand> = Vec::new();
        for _ in 0..self.random.below(5) {
            let is_fixed = self.random.one_in(fixed_odds);
            let Some(value) = self.old_value() else { break };
            let Some(reg) = self.witness(value, is_fixed, before) else { continue };
            before.insert_span(reg, self.class(value).width);
            let slot_bytes = self.random.pick(&[0, 4, 8]);
            operands.push(RegOperand { reg, slot_bytes, ..if is_fixed { read_in(value, reg) } else { read(value) } });
        }
        let commutes = (operands.len() >= 2 && self.random.one_in(2)).then_some((0, 1));
        let use_count = operands.len();
        for index in 0..if may_define { self.random.pick(&[0, 1, 1, 1, 2, 3]) } else { 0 } {
            let role = if self.random.one_in(5) { Role::EarlyDef } else { Role::Def };
            let tied = (index < use_count && self.random.one_in(2)).then(|| operands[index]);
            let value = match tied {
                Some(source) => self.new_value_of(self.builder.function.vregs[source.vreg.index()].class),
                None => self.new_value(),
            };
            let (width, is_fixed) = (self.class(value).width, self.random.one_in(fixed_odds));
            let early_bars = |others: RegSet| if role == Role::EarlyDef { after | destroyed | others } else { after };
            let reg = match tied {
                Some(source) => Some(source.reg).filter(|&reg| !early_bars(RegSet::default()).overlaps(reg, width)),
                None => self.witness(value, is_fixed, early_bars(before)),
            };
            let Some(reg) = reg else { continue };
            after.insert_span(reg, width);
            operands.push(match tied {
                Some(_) => operand(value, role, Constraint::Tied(index as u8)),
                None => RegOperand { role, ..if is_fixed { write_in(value, reg) } else { write(value) } },
            });
            self.available.push(value);
        }
        let inst = self.builder.push(operands.into_iter().map(|operand| RegOperand { reg: Reg(0), ..operand }));
        (inst.commutes, inst.clobbers) = (commutes, clobbers);
    }
}
