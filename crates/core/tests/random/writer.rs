//! A random function as it is being written.

use crate::types::Type;
use whyasm_judge::Random;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    X86,
    Amdgpu,
    Hexagon,
}

/// A type, and a name or a constant.
pub type Value = (Type, String);

pub struct Writer {
    pub family: Family,
    pub seed: u64,
    pub random: Random,
    pub lines: Vec<String>,
    /// The functions that it calls.
    callees: Vec<String>,
    /// No branch or address depends on its values, so they may be poison, or left open by the IR.
    pub is_loose: bool,
    /// So many operands in eight are constants.
    pub constants: u64,
}

impl Writer {
    pub fn new(seed: u64, family: Family) -> Self {
        let (lines, callees) = Default::default();
        Self { family, seed, random: Random::new(seed), lines, callees, is_loose: false, constants: 1 }
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *self.random.pick(choices).unwrap()
    }

    pub fn between(&mut self, low: usize, high: usize) -> usize {
        low + self.random.below((high + 1 - low) as u64) as usize
    }

    pub fn emit(&mut self, instruction: String) -> String {
        let name = format!("%t{}", self.lines.len());
        self.lines.push(format!("  {name} = {instruction}"));
        name
    }

    pub fn effect(&mut self, instruction: String) {
        self.lines.push(format!("  {instruction}"));
    }

    /// A struct of these values, or an array if they are alike: its type and its name.
    pub fn aggregate(&mut self, members: &[Value]) -> (String, String) {
        let ty = if members.iter().all(|member| member.0 == members[0].0) && self.random.one_in(2) {
            format!("[{} x {}]", members.len(), members[0].0)
        } else {
            format!("{{{}}}", members.iter().map(|member| member.0.to_string()).collect::<Vec<_>>().join(", "))
        };
        let value = members.iter().enumerate().fold("poison".to_owned(), |whole, (index, (member, value))| {
            self.emit(format!("insertvalue {ty} {whole}, {member} {value}, {index}"))
        });
        (ty, value)
    }

    /// Returns one value or an aggregate, and gives that type.
    pub fn ret(&mut self, results: &[Value]) -> String {
        let (ty, value) = match results {
            [(ty, value)] => (ty.to_string(), value.clone()),
            _ => self.aggregate(results),
        };
        self.effect(format!("ret {ty} {value}"));
        ty
    }

    /// Hexagon refuses to return a mask, and `llc` has no sound way to return a GPU's wide and odd lanes.
    pub fn can_pass(&self, ty: Type) -> bool {
        match self.family {
            Family::Hexagon if ty.lanes > 0 => ty.bits > 1,
            Family::Amdgpu if ty.lanes > 0 => ty.bits < 32 || ty.bits.is_multiple_of(32),
            _ => true,
        }
    }

    /// A type that can be passed, and holds all that `ty` does.
    pub fn passable(&self, ty: Type) -> Type {
        if self.can_pass(ty) { ty } else { Type { bits: ty.bits.next_multiple_of(32), ..ty } }
    }

    /// Calls a new function that gives its arguments back, last first. Their types must be fit to pass.
    pub fn round_trip(&mut self, arguments: &[Value]) -> Vec<Value> {
        let name = format!("@back{}.{}", self.seed, self.callees.len());
        let params: Vec<Value> = arguments.iter().zip(0..).map(|(value, at)| (value.0, format!("%a{at}"))).collect();
        let mut callee = Self::new(self.random.bits(), self.family);
        let whole = callee.ret(&params.iter().rev().cloned().collect::<Vec<_>>());
        let convention = self.pick(&["", "", "fastcc "]);
        self.callees.push(callee.define(&format!("{convention}{whole} {name}({})", list(&params))));
        let result = self.emit(format!("call {convention}{whole} {name}({})", list(arguments)));
        let back = |((ty, _), at): (&Value, usize)| {
            let mut value = result.clone();
            if arguments.len() > 1 {
                value = self.emit(format!("extractvalue {whole} {result}, {at}"));
            }
            // The x87 stack makes a signalling NaN quiet.
            if self.family == Family::X86 && ty.is_float && matches!(ty.bits, 32 | 64) {
                value = self.emit(format!("call {ty} @llvm.canonicalize.{}({ty} {value})", ty.suffix()));
            }
            (*ty, value)
        };
        arguments.iter().zip((0..arguments.len()).rev()).map(back).collect()
    }

    /// The function, after those that it calls.
    pub fn define(self, heading: &str) -> String {
        let text = format!("{}define {heading} {{\n{}\n}}\n", self.callees.concat(), self.lines.join("\n"));
        let spaces = [", addrspace(5)", " addrspace(5)", " addrspace(3)", " addrspace(1)", " inreg"];
        spaces.into_iter().filter(|_| self.family != Family::Amdgpu).fold(text, |text, space| text.replace(space, ""))
    }
}

pub fn list(values: &[Value]) -> String {
    values.iter().map(|(ty, value)| format!("{ty} {value}")).collect::<Vec<_>>().join(", ")
}
