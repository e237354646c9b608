//! Runs a packet: every instruction reads the state from before it, but for `.new`, and all write together.

use super::state::{LOOP_COUNT, LOOP_START, State, UNITS, is_predicate, name};
use super::{Packet, float, functions};
use crate::registers::{FP, LR, SP};
use whyasm_judge::Failure;
use whyasm_judge::cpu::{Expression, Flow, Space, address_of, unable, wrong};
use whyasm_tables::meaning::{Call, Formula, Machine, Number, Register, Term, Value};

/// The bytes that each access moves, and whether a load extends their sign.
const ACCESSES: [(&str, u32, bool); 8] = [
    ("memb", 1, true),
    ("memub", 1, false),
    ("memh", 2, true),
    ("memuh", 2, false),
    ("memw", 4, false),
    ("memd", 8, false),
    ("memw_locked", 4, false),
    ("memd_locked", 8, false),
];

struct Store {
    order: usize,
    address: u32,
    bytes: u32,
    value: u64,
    /// Those of the value, while steps are kept.
    sources: Vec<usize>,
}

struct Run<'r, 'a, 'm> {
    packet: &'r Packet,
    state: &'r mut State,
    space: &'r mut Space<'a, 'm>,
    here: u64,
    /// The place in the packet of the instruction that is running.
    order: usize,
    written: [Option<u32>; UNITS],
    stores: Vec<Store>,
    /// The first that is taken wins.
    jumps: Vec<(usize, u32)>,
    trap: Option<&'static str>,
}

fn access(term: &Term) -> Option<(&str, u32, bool, &[Term])> {
    let Term::Apply(name, arguments) = term else { return None };
    ACCESSES
        .iter()
        .find(|known| known.0 == name)
        .map(|&(name, bytes, is_signed)| (name, bytes, is_signed, &arguments[..]))
}

/// Producers run before those who read them as `.new`, and a load after the store that `:mem_noshuf` puts before it.
fn turn(formula: &Formula) -> u8 {
    let reads =
        |test: &dyn Fn(usize) -> bool| formula.condition.iter().chain([&formula.value]).any(|it| it.reads_new(test));
    match (reads(&|unit| !is_predicate(unit)), access(&formula.value)) {
        (true, _) => 3,
        (_, Some(_)) => 2,
        _ => reads(&is_predicate).into(),
    }
}

pub fn run(packet: &Packet, at: usize, state: &mut State, space: &mut Space) -> Result<Flow, Failure> {
    let (here, written, stores, jumps) = (address_of(at), [None; UNITS], Vec::new(), Vec::new());
    let mut run = Run { packet, state, space, here, order: 0, written, stores, jumps, trap: None };
    let mut formulas: Vec<_> = packet.formulas.iter().enumerate().collect();
    formulas.sort_by_key(|(_, formula)| turn(formula));
    for (order, formula) in formulas {
        run.order = order;
        run.execute(formula)?;
        if let Some(why) = run.trap {
            return Ok(Flow::Trap(why));
        }
    }
    run.commit_stores(usize::MAX)?;
    run.state.units.iter_mut().zip(run.written).for_each(|(unit, new)| *unit = new.unwrap_or(*unit));
    if let Some(&(_, address)) = run.jumps.iter().min() {
        return Ok(Flow::Jump(address.into()));
    }
    for (number, marks) in [["endloop0"; 2], ["endloop1", "endloop01"]].into_iter().enumerate() {
        if marks.iter().any(|mark| packet.marks.contains(mark)) && state.units[LOOP_COUNT + number] > 1 {
            state.units[LOOP_COUNT + number] -= 1;
            return Ok(Flow::Jump(state.units[LOOP_START + number].into()));
        }
    }
    Ok(Flow::Next(packet.next))
}

impl Run<'_, '_, '_> {
    fn execute(&mut self, formula: &Formula) -> Result<(), Failure> {
        if let Some(condition) = &formula.condition
            && self.evaluate(condition, 8)?.bits() & 1 == 0
        {
            return Ok(());
        }
        self.space.ram.swap_sources(Vec::new());
        let target = match formula.targets.first() {
            None => return self.act(&formula.value),
            Some(&Term::Register(register)) => register,
            Some(target) => return self.change_memory(target, formula),
        };
        let value = match (&formula.value, formula.accumulation) {
            (Term::Apply(name, terms), Some(sign)) if name == "sfmpy" => {
                float::fused(&self.arguments(terms, 32)?, self.register(target)?, &formula.modifiers, sign == '-')
            }
            (Term::Apply(name, terms), _) if name == "dfmpyhh" => float::finished_product(
                self.evaluate(&terms[0], 64)?,
                self.evaluate(&terms[1], 64)?,
                self.register(target)?,
            ),
            (Term::Apply(name, terms), _) if name == "sfrecipa" => {
                let (estimate, scale) = float::reciprocal(self.evaluate(&terms[0], 32)?, self.evaluate(&terms[1], 32)?);
                self.write(&formula.targets[1], scale)?;
                estimate
            }
            (Term::Apply(name, terms), _) if formula.modifiers == ":carry" => {
                let arguments = self.arguments(terms, 64)?;
                let [sum, carry] = functions::with_carry(name == "sub", std::array::from_fn(|index| arguments[index]));
                self.write(&terms[2], carry.bits())?;
                sum.bits()
            }
            _ => self.result(formula, target)?.bits(),
        };
        self.write(&formula.targets[0], value)
    }

    fn address(&mut self, term: &Term, bytes: u32) -> Result<u32, Failure> {
        let sources = self.space.ram.swap_sources(Vec::new());
        let address = match term {
            Term::Apply(sign, terms) if matches!(sign.as_str(), "++" | "=") => {
                let [base, operand] = [&terms[0], &terms[1]].map(|term| self.evaluate(term, 32));
                let (base, operand) = (base?.bits(), operand?.bits());
                self.write(&terms[0], if sign == "=" { operand } else { base + operand })?;
                if sign == "=" { operand } else { base }
            }
            _ => self.evaluate(term, 32)?.bits(),
        };
        self.space.ram.swap_sources(sources);
        self.trap = self.trap.or((address % u64::from(bytes) != 0).then_some("an access is not aligned"));
        Ok(address as u32)
    }

    fn load(&mut self, address: u32, bytes: u32) -> Result<u64, Failure> {
        if self.packet.marks.contains("mem_noshuf") {
            self.commit_stores(self.order)?;
        }
        if self.trap.is_some() { Ok(0) } else { self.space.load(address.into(), bytes as usize) }
    }

    fn commit_stores(&mut self, before: usize) -> Result<(), Failure> {
        self.stores.sort_by_key(|store| store.order);
        let mut due = self.stores.extract_if(.., |store| store.order < before);
        due.try_for_each(|store| {
            let sources = self.space.ram.swap_sources(store.sources);
            let stored = self.space.store(store.address.into(), store.bytes as usize, store.value);
            self.space.ram.swap_sources(sources);
            stored
        })
    }

    fn change_memory(&mut self, target: &Term, formula: &Formula) -> Result<(), Failure> {
        let Some((_, bytes, _, [address, success @ ..])) = access(target) else {
            return unable("its target is unknown");
        };
        let address = self.address(address, bytes)?;
        if let [success] = success {
            let holds = self.state.reserved.take() == Some(address);
            self.write(success, if holds { 0xff } else { 0 })?;
            if !holds {
                return Ok(());
            }
        }
        let value = match &formula.value {
            Term::Apply(name, bit) if name.ends_with("bit") => {
                let arguments = &[Value::new(self.load(address, bytes)?, 32), self.evaluate(&bit[0], 32)?];
                self.apply(&Call { name, arguments, width: 32, modifiers: "", old: None, has_constant: true })?
            }
            value => self.evaluate(value, 64)?,
        };
        let old = if formula.accumulation.is_some() { self.load(address, bytes)? } else { 0 };
        let value = formula.accumulated(Value::new(old, 64), value.zext(64)).bits();
        let sources = self.space.ram.swap_sources(Vec::new());
        self.stores.push(Store { order: self.order, address, bytes, value, sources });
        Ok(())
    }

    fn write(&mut self, target: &Term, value: u64) -> Result<(), Failure> {
        let &Term::Register(Register { unit, bits, .. }) = target else { return unable("its target is unknown") };
        (0..bits.div_ceil(32)).try_for_each(|word| self.set(unit + word as usize, (value >> (32 * word)) as u32))
    }

    fn set(&mut self, unit: usize, value: u32) -> Result<(), Failure> {
        self.written[unit] = Some(match self.written[unit] {
            earlier if is_predicate(unit) => value & earlier.unwrap_or(0xff),
            Some(_) => return wrong(format!("the packet writes {} twice", name(unit))),
            None => value,
        });
        if !is_predicate(unit) {
            self.space.ram.writes(|| name(unit));
        }
        Ok(())
    }

    /// An instruction without `=`.
    fn act(&mut self, term: &Term) -> Result<(), Failure> {
        let Term::Apply(name, terms) = term else { return unable("it does nothing that is known") };
        let values: Vec<u32> = self.arguments(terms, 32)?.iter().map(|value| value.bits() as u32).collect();
        let [sp, fp, lr] = [SP, FP, LR].map(|register| register as usize);
        match (name.as_str(), &values[..]) {
            ("nop" | "barrier", _) => {}
            ("jump" | "jumpr", &[target]) => self.jumps.push((self.order, target)),
            ("call" | "callr", &[target]) if self.jumps.iter().all(|jump| jump.0 > self.order) => {
                self.jumps.push((self.order, target));
                self.set(lr, address_of(self.packet.next) as u32)?;
            }
            ("call" | "callr", _) => {}
            ("loop0" | "loop1", &[start, count]) => {
                let number = usize::from(name == "loop1");
                self.set(LOOP_START + number, start)?;
                self.set(LOOP_COUNT + number, count)?;
            }
            ("allocframe", &[bytes]) => {
                let address = self.address(&Term::Constant(i64::from(self.state.units[sp]) - 8, None), 8)?;
                let value = u64::from(self.state.units[lr]) << 32 | u64::from(self.state.units[fp]);
                self.stores.push(Store { order: self.order, address, bytes: 8, value, sources: Vec::new() });
                self.set(fp, address)?;
                self.set(sp, address.wrapping_sub(bytes))?;
            }
            ("deallocframe" | "dealloc_return", _) => {
                let address = self.address(&Term::Constant(self.state.units[fp].into(), None), 8)?;
                let saved = self.load(address, 8)?;
                self.write(&Term::Register(Register { unit: fp, bits: 64, is_new: false }), saved)?;
                self.set(sp, address.wrapping_add(8))?;
                self.jumps.extend((name == "dealloc_return").then_some((self.order, (saved >> 32) as u32)));
            }
            _ => return unable(format!("the emulator lacks `{name}`")),
        }
        Ok(())
    }
}

impl Machine for Run<'_, '_, '_> {
    type Bits = Number;
    type Fault = Failure;

    fn register(&mut self, Register { unit, bits, is_new }: Register) -> Result<Value, Failure> {
        if let Some(recorder) = self.space.ram.recorder() {
            (unit..unit + bits.div_ceil(32) as usize).for_each(|unit| recorder.flow.reads(&name(unit), is_new));
        }
        if is_new {
            let unwritten = || wrong(format!("nothing in the packet writes {}, which is read as `.new`", name(unit)));
            return self.written[unit].map_or_else(unwritten, |value| Ok(Value::new(value.into(), bits)));
        }
        let high = if bits == 64 { self.state.units[unit + 1] } else { 0 };
        Ok(Value::new(u64::from(high) << 32 | u64::from(self.state.units[unit]), bits))
    }

    fn constant(&mut self, value: i64, added: Option<&str>) -> Result<Value, Failure> {
        let Some(text) = added else { return Ok(Value::new(value as u64, 32)) };
        let Some(expression) = Expression::read(text) else { return unable(format!("`{text}` is not a sum")) };
        let sum = self.space.resolve(&expression, self.here)?.wrapping_add(value as u64);
        Ok(Value::new(sum, if expression.is_constant() { 64 } else { 32 }))
    }

    fn loaded(&mut self, term: &Term, width: u32) -> Option<Result<Value, Failure>> {
        let (name, bytes, is_signed, [address]) = access(term)? else { return None };
        Some(self.address(address, bytes).and_then(|address| {
            self.state.reserved = name.ends_with("_locked").then_some(address).or(self.state.reserved);
            Ok(Value::new(self.load(address, bytes)?, 8 * bytes).resized(width, is_signed))
        }))
    }

    fn apply(&mut self, call: &Call) -> Result<Value, Failure> {
        if let [left, right] = call.arguments
            && call.name.trim_start_matches('!').starts_with("cmp")
        {
            self.space.ram.path.compare(left.bits(), right.bits(), left.width());
        }
        let found = functions::apply(call).or_else(|| Some(Value::new(float::apply(call)?, call.width)));
        found.map_or_else(|| unable(format!("the emulator lacks `{}`", call.name)), Ok)
    }
}
