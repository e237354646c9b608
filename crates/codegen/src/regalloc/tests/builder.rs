//! Short ways to write machine IR for a machine much like x86.

use crate::mir::*;

pub const AX: Reg = Reg(0);
pub const CX: Reg = Reg(1);
pub const DX: Reg = Reg(2);
pub const SI: Reg = Reg(3);
pub const DI: Reg = Reg(4);
pub const BX: Reg = Reg(5);
pub const BP: Reg = Reg(6);

pub const SINGLE: u8 = 0;
pub const PAIR: u8 = 1;

/// Five registers that calls destroy, two that they keep, and pairs over the first six.
pub fn small_machine() -> RegisterFile {
    let singles = RegClass { name: "registers", width: 1, run_align: 1, order: vec![AX, CX, DX, SI, DI, BX, BP] };
    let pairs = RegClass { name: "pairs", width: 2, run_align: 1, order: vec![AX, DX, DI] };
    RegisterFile { classes: vec![singles, pairs], callee_saved: [BX, BP].into_iter().collect() }
}

pub fn operand(vreg: VReg, role: Role, constraint: Constraint) -> RegOperand {
    RegOperand { vreg, role, constraint, follows: false, slot_bytes: 0, reg: Reg(0) }
}

pub fn read(vreg: VReg) -> RegOperand {
    operand(vreg, Role::Use, Constraint::Any)
}

pub fn read_in(vreg: VReg, reg: Reg) -> RegOperand {
    operand(vreg, Role::Use, Constraint::Fixed(reg))
}

pub fn write(vreg: VReg) -> RegOperand {
    operand(vreg, Role::Def, Constraint::Any)
}

pub fn write_in(vreg: VReg, reg: Reg) -> RegOperand {
    operand(vreg, Role::Def, Constraint::Fixed(reg))
}

pub struct Builder {
    pub function: Function,
    pub block: usize,
    inst_count: u32,
}

impl Builder {
    pub fn new(block_count: usize) -> Self {
        let clobbers = vec![[AX, CX, DX, SI, DI].into_iter().collect()];
        let function = Function { blocks: vec![Block::default(); block_count], clobbers, ..Function::default() };
        Self { function, block: 0, inst_count: 0 }
    }

    pub fn value_of(&mut self, class: u8, bytes: u16) -> VReg {
        self.function.vregs.push(VRegInfo { class, bytes });
        VReg(self.function.vregs.len() as u32 - 1)
    }

    pub fn value(&mut self) -> VReg {
        self.value_of(SINGLE, 8)
    }

    pub fn push(&mut self, operands: impl IntoIterator<Item = RegOperand>) -> &mut Inst {
        self.inst_count += 1;
        let insts = &mut self.function.blocks[self.block].insts;
        insts.push(Inst {
            opcode: Opcode::Target(0),
            operands: operands.into_iter().map(Operand::Reg).collect(),
            detail: [0; 4],
            commutes: None,
            clobbers: None,
            repeatable: false,
            origin: Origin::Node(self.inst_count),
        });
        insts.last_mut().unwrap()
    }

    pub fn arguments<const N: usize>(&mut self, regs: [Reg; N]) -> [VReg; N] {
        let values = regs.map(|_| self.value());
        self.push(values.into_iter().zip(regs).map(|(value, reg)| write_in(value, reg))).opcode = Opcode::Arguments;
        values
    }

    pub fn load(&mut self) -> VReg {
        let value = self.value();
        self.push([write(value)]);
        value
    }

    pub fn constant(&mut self) -> VReg {
        let value = self.value();
        self.push([write(value)]).repeatable = true;
        value
    }

    fn two_address(&mut self, left: VReg, right: VReg, commutes: Option<(u8, u8)>) -> VReg {
        let value = self.value();
        let operands =
            [operand(value, Role::Def, Constraint::Tied(1)), read(left), RegOperand { slot_bytes: 8, ..read(right) }];
        self.push(operands).commutes = commutes;
        value
    }

    pub fn add(&mut self, left: VReg, right: VReg) -> VReg {
        self.two_address(left, right, Some((1, 2)))
    }

    pub fn sub(&mut self, left: VReg, right: VReg) -> VReg {
        self.two_address(left, right, None)
    }

    pub fn call(&mut self, args: &[VReg]) -> VReg {
        let result = self.value();
        let uses = args.iter().zip([DI, SI, DX, CX]).map(|(&arg, reg)| read_in(arg, reg));
        self.push(uses.chain([write_in(result, AX)])).clobbers = Some(0);
        result
    }

    /// Continues in a block, and gives it parameters.
    pub fn enter<const N: usize>(&mut self, block: usize) -> [VReg; N] {
        self.block = block;
        let params = std::array::from_fn(|_| self.value());
        self.function.blocks[block].params = params.to_vec();
        params
    }

    pub fn jump(&mut self, block: u32, args: &[VReg]) {
        self.function.blocks[self.block].successors.push(Edge { block, args: args.to_vec() });
    }

    pub fn branch(&mut self, condition: VReg, targets: [u32; 2]) {
        self.push([read(condition)]);
        targets.into_iter().for_each(|block| self.jump(block, &[]));
    }

    pub fn ret(mut self, value: VReg) -> Function {
        self.push([read_in(value, AX)]);
        self.function
    }
}
