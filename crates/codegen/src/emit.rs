//! Turns the scheduled graph into machine IR on virtual registers.

use crate::graph::{FLOATING, Graph, op};
use crate::mir::{self, Constraint, Inst, Opcode, Operand, Origin, Reg, RegOperand, RegSet, Role, SlotId, VReg};
use crate::schedule::{Schedule, Step};
use crate::target::Machinery;
use smallvec::SmallVec;
use whyasm_ir::Arrange;
use whyasm_rules::NodeId;

pub struct Emitter<'a, T: Machinery> {
    pub graph: &'a Graph,
    pub function: mir::Function,
    pub state: &'a T::State,
    target: &'a T,
    /// The first register that each node defines.
    registers: Vec<Option<VReg>>,
    insts: Vec<Inst>,
}

pub fn register_operand(vreg: VReg, role: Role, constraint: Constraint) -> Operand {
    Operand::Reg(RegOperand { vreg, role, constraint, follows: false, slot_bytes: 0, reg: Reg(0) })
}

/// An instruction with nothing special about it.
#[inline]
pub fn plain_inst(opcode: Opcode, operands: impl IntoIterator<Item = Operand>, origin: Origin) -> Inst {
    let mut inst = Inst {
        opcode,
        operands: SmallVec::new(),
        detail: [0; 4],
        commutes: None,
        clobbers: None,
        repeatable: false,
        origin,
    };
    operands.into_iter().for_each(|operand| inst.operands.push(operand));
    inst
}

impl<'a, T: Machinery> Emitter<'a, T> {
    pub(crate) fn new(graph: &'a Graph, target: &'a T, state: &'a T::State) -> Self {
        let symbols = graph.symbols.iter().map(|symbol| symbol.name.clone()).collect();
        let room = graph.node_count() / 4 + 8;
        let function = mir::Function {
            slots: graph.slots.clone(),
            is_reentered: graph.is_reentered,
            symbols,
            vregs: Vec::with_capacity(room),
            holders: Vec::with_capacity(room),
            ..mir::Function::default()
        };
        Self { graph, function, state, target, registers: vec![None; graph.node_count()], insts: Vec::new() }
    }

    /// New registers, numbered consecutively, for the values that a node defines.
    pub fn define(&mut self, node: NodeId, classes: impl IntoIterator<Item = mir::VRegInfo>) -> VReg {
        let first = VReg(self.function.vregs.len() as u32);
        classes.into_iter().for_each(|class| self.define_next(node, class));
        // An instruction that runs again for its flags leaves its first result in place.
        if self.graph[node].block == FLOATING || self.registers[node.index()].is_none() {
            self.registers[node.index()] = Some(first);
        }
        first
    }

    /// One more, straight after [`Self::define`].
    pub fn define_next(&mut self, node: NodeId, class: mir::VRegInfo) {
        self.function.vregs.push(class);
        self.function.holders.push(node);
    }

    fn define_one(&mut self, node: NodeId) -> VReg {
        self.define(node, [self.target.register_class(self.state, self.graph, node)])
    }

    /// The register that holds a value.
    pub fn register(&mut self, id: NodeId) -> Result<VReg, String> {
        let node = &self.graph[id];
        let found = match node.op {
            op::VIEW | op::ZEROED => Some(self.register(node.operands[0])?),
            op::RESULT => self.registers[node.operands[0].index()].map(|first| VReg(first.0 + node.payload as u32)),
            _ => self.registers[id.index()],
        };
        let class = self.target.register_class(self.state, self.graph, id);
        let info = found
            .and_then(|vreg| self.function.vregs.get_mut(vreg.0 as usize))
            .filter(|info| info.class == class.class);
        let (Some(vreg), Some(info)) = (found, info) else {
            return Err(format!("no register holds the {} that an instruction reads", node.ty));
        };
        // The instruction that defines it stands for another value, or as a call does for none.
        if node.op == op::RESULT {
            self.function.holders[vreg.index()] = id;
        }
        if node.op == op::ZEROED {
            info.bytes = info.bytes.max(class.bytes);
        }
        Ok(vreg)
    }

    /// A register, or a part of the instruction itself.
    #[inline]
    pub fn operand(&mut self, id: NodeId, constraint: Constraint) -> Result<Operand, String> {
        let node = &self.graph[id];
        Ok(match node.op {
            op::IMMEDIATE => Operand::Imm(node.payload),
            op::RELOCATION => Operand::Symbol(node.payload as u32, node.payload >> 32),
            op::SLOT => Operand::Slot(SlotId(node.payload as u32)),
            op::NONE => Operand::Absent,
            _ => register_operand(self.register(id)?, Role::Use, constraint),
        })
    }

    pub fn clobber_set(&mut self, set: RegSet) -> u8 {
        let sets = &mut self.function.clobbers;
        sets.iter().position(|&known| known == set).unwrap_or_else(|| {
            sets.push(set);
            sets.len() - 1
        }) as u8
    }

    #[inline]
    pub fn push(&mut self, inst: Inst) {
        self.insts.push(inst);
    }

    pub(crate) fn emit(&mut self, schedule: &Schedule) -> Result<(), (String, NodeId)> {
        let graph = self.graph;
        let mut entries = SmallVec::<[u32; 16]>::from_elem(0, graph.blocks.len());
        graph
            .order
            .iter()
            .flat_map(|&block| &graph.blocks[block as usize].successors)
            .for_each(|edge| entries[edge.block as usize] += 1);
        // An edge from a branch to a join gets a block of its own, in which the allocator can put moves.
        let needs_block = |from: u32, to: u32| {
            graph.blocks[from as usize].successors.len() > 1
                && (entries[to as usize] > 1 || !graph.blocks[to as usize].params.is_empty())
        };
        let (mut numbers, mut count) = (SmallVec::<[u32; 16]>::from_elem(0, graph.blocks.len()), 0);
        for &block in &graph.order {
            numbers[block as usize] = count;
            count += 1 + graph.blocks[block as usize]
                .successors
                .iter()
                .filter(|edge| needs_block(block, edge.block))
                .count() as u32;
            graph.blocks[block as usize].params.iter().for_each(|&param| _ = self.define_one(param));
        }

        for &number in &graph.order {
            let block = &graph.blocks[number as usize];
            // Later passes add a few in place.
            self.insts.reserve(schedule.of(number).len() + 4);
            if number == 0 {
                self.receive_arguments(schedule.of(0));
            }
            for &(node, repetition) in schedule.of(number) {
                let first = self.insts.len();
                self.emit_node(node).map_err(|message| (message, node))?;
                if let Some(decision) = repetition {
                    self.insts[first..].iter_mut().for_each(|inst| inst.origin = Origin::Decision(decision.0));
                }
            }
            let (mut successors, mut edge_blocks) = (SmallVec::new(), Vec::new());
            for edge in &block.successors {
                let mut args = Vec::new();
                for (&arg, &param) in edge.args.iter().zip(&graph.blocks[edge.block as usize].params) {
                    let vreg = self.register(arg).map_err(|message| (message, arg))?;
                    let info = &mut self.function.vregs[vreg.0 as usize];
                    info.bytes = info.bytes.max(self.target.register_class(self.state, graph, param).bytes);
                    args.push(vreg);
                }
                let mut direct = mir::Edge { block: numbers[edge.block as usize], args };
                if needs_block(number, edge.block) {
                    let own =
                        mir::Edge { block: numbers[number as usize] + 1 + edge_blocks.len() as u32, args: Vec::new() };
                    edge_blocks.push(mir::Block {
                        successors: [std::mem::replace(&mut direct, own)].into_iter().collect(),
                        ..mir::Block::default()
                    });
                }
                successors.push(direct);
            }
            let params = block.params.iter().filter_map(|param| self.registers[param.index()]).collect();
            let insts = std::mem::take(&mut self.insts);
            self.function.blocks.push(mir::Block { source: Some(number), params, insts, successors });
            self.function.blocks.append(&mut edge_blocks);
        }
        Ok(())
    }

    fn receive_arguments(&mut self, entry: &[Step]) {
        let graph = self.graph;
        let mut arguments: SmallVec<[NodeId; 8]> =
            entry.iter().map(|step| step.0).filter(|&node| graph[node].op == op::ARGUMENT).collect();
        arguments.arrange();
        let receive = |&node: &NodeId| {
            register_operand(self.define_one(node), Role::Def, Constraint::Fixed(Reg(graph[node].payload as u16)))
        };
        let operands: SmallVec<[Operand; 8]> = arguments.iter().map(receive).collect();
        if let Some(first) = arguments.first() {
            self.push(plain_inst(Opcode::Arguments, operands, Origin::Node(first.0)));
        }
    }

    fn emit_node(&mut self, id: NodeId) -> Result<(), String> {
        match self.graph[id].op {
            op::ARGUMENT | op::PARAM | op::ENTRY => {}
            op::KEEP => self.function.fixes_accesses = true,
            op::POISON | op::UNDEF => {
                let defined = register_operand(self.define_one(id), Role::Def, Constraint::Any);
                self.push(Inst { repeatable: true, ..plain_inst(Opcode::Undefined, [defined], Origin::Node(id.0)) });
            }
            _ => self.target.emit(self, id)?,
        }
        Ok(())
    }
}
