//! Says why an operand is first put in a register, or in one of the other bank.

use super::Legaliser;
use crate::hardware::ops;
use crate::hardware::registers::Bank;
use crate::hardware::table::Kind;
use whyasm_codegen::graph::op;
use whyasm_codegen::reasons::counted;
use whyasm_codegen::target::Target;
use whyasm_ir::InstKind;
use whyasm_rules::NodeId;

#[derive(Clone, Copy, Default)]
pub(super) enum Need {
    /// The instruction reads no other bank there.
    #[default]
    Bank,
    /// It is half of a wider operand.
    Pair,
    Bus {
        width: usize,
        has_mask: bool,
    },
    /// The ways in which a constant fails to be a literal.
    WideConstant,
    SecondConstant,
    NoRoom,
    Unheld,
    Address,
    /// What each lane adds to a scalar base.
    Offset,
    Data,
    /// An argument or a result.
    Passed,
    Param(NodeId),
    /// Likewise, before the lanes part.
    EarlyParam(NodeId),
}

#[derive(Clone, Copy, Default)]
pub(super) struct Wanted {
    pub need: Need,
    value: Option<NodeId>,
    /// Which of how many words of the value.
    pub word: Option<(usize, usize)>,
}

pub(super) fn word_of(value: NodeId, index: usize, count: usize) -> String {
    match (count, index) {
        (2, 0) => format!("the low half of {value}"),
        (2, _) => format!("the high half of {value}"),
        _ => format!("word {index} of {value}"),
    }
}

impl Legaliser<'_, '_> {
    pub(super) fn want(&mut self, value: NodeId, need: Need) {
        self.wanted = Wanted { need, value: Some(value), word: None };
    }

    /// Notes why `user` takes each in a register. Which user comes first is known only after scheduling.
    pub(super) fn note_needs(self, user: NodeId) {
        self.needs.into_iter().for_each(|(operand, need)| self.cx.journal.note_operand_need(operand, user, need));
    }

    /// The scheduler has better words for the constants that the IR's own phis take.
    pub(super) fn is_for_phi(&self) -> bool {
        let Need::Param(param) = self.wanted.need else { return false };
        self.cx.graph.origin(param).is_some_and(|goal| matches!(self.cx.journal.ir.kind(goal), InstKind::Phi(_)))
    }

    pub(super) fn explain_callee(&mut self, callee: NodeId) {
        if self.cx.journal.settings.explain {
            let need = format!("{} can only jump to an address in scalar registers.", self.reader());
            let entry = self.cx.graph[callee]
                .operands
                .get(1)
                .map(|&pair| &self.cx.graph[pair])
                .filter(|pair| pair.op == ops::TUPLE);
            let address = entry.and_then(|pair| self.cx.graph[pair.operands[0]].operands.first().copied());
            self.needs.extend([callee].into_iter().chain(address).map(|step| (step, need.clone())));
        }
    }

    /// The instruction at hand, as a noun.
    fn reader(&self) -> String {
        let (view, goal) = (self.cx.view(), self.user.and_then(|user| self.cx.graph.origin(user)));
        let result = goal.map(|goal| view.journal.ir.result(goal)).filter(|result| !result.is_empty());
        match (self.cx.target.spelling(self.op), result) {
            (Some(mnemonic), Some(result)) => format!("the `{mnemonic}` for {result}"),
            (Some(mnemonic), None) => format!("the `{mnemonic}` below"),
            (None, _) => self.user.map(|user| view.instruction_for(user)).unwrap_or_default(),
        }
    }

    /// A word of the operand at hand. A constant comes with its bits, where the assembly shows those.
    fn word_name(&self, word: NodeId) -> String {
        let (graph, Wanted { value, word: place, .. }) = (&self.cx.graph, self.wanted);
        let (node, whole) = (&graph[word], value.unwrap_or(word));
        if node.op != op::IMMEDIATE {
            return self.cx.view().operand_mention(word);
        }
        let bits = (!ops::is_inline(node.payload, Kind::I32)).then(|| format!("{:#x}", node.payload as u32));
        let is_float = graph[whole].ty.is_float() && graph[whole].op == op::IMMEDIATE;
        let is_joined = graph[whole].op == ops::TUPLE
            && matches!(self.wanted.need, Need::Data)
            && self.cx.view().written_name(whole).is_none();
        match (place, bits) {
            (Some((index, 2)), bits) if graph[whole].ty.is_value() && !is_joined => {
                format!("{} ({})", word_of(whole, index, 2), bits.unwrap_or(word.to_string()))
            }
            (_, Some(bits)) if is_float || node.payload.unsigned_abs() <= 1 << 16 => format!("{word} ({bits})"),
            (_, Some(bits)) => bits,
            (_, None) => word.to_string(),
        }
    }

    pub(super) fn purpose(&self, word: NodeId, bank: Bank) -> String {
        let (reader, name, chip) = (self.reader(), self.word_name(word), self.cx.target.chip.generation.processor());
        let is_constant = self.cx.graph[word].op == op::IMMEDIATE;
        let kind = if bank == Bank::Vector { "vector" } else { "scalar" };
        let register = format!("a {kind} register");
        let put = if is_constant {
            format!("{name} is put in")
        } else {
            format!("{name}, the same number in all lanes, is copied to")
        };
        match self.wanted.need {
            _ if self.bank(word) == Some(Bank::Vector) => {
                format!(
                    "{reader} takes {name} only in a scalar register, so the first running lane's value is copied to one."
                )
            }
            Need::Pair => format!("{reader} reads its 64-bit operand from a pair of {kind} registers, so {put} one."),
            Need::Bus { width, has_mask } => {
                let taken = match (has_mask, width) {
                    (true, 1) => "its mask of lanes is that one",
                    (true, _) => "it has a mask of lanes and another",
                    (false, 1) => "it has one already",
                    (false, _) => "it has those already",
                };
                let limit = counted(width, "scalar operand");
                let put = if is_constant { "put in" } else { "copied to" };
                format!("On {chip} {reader} may read only {limit}, and {taken}, so {name} is {put} {register}.")
            }
            Need::WideConstant => format!("{reader} cannot hold a constant of 64 bits, so {put} {register}."),
            Need::SecondConstant => format!("{reader} can hold only one large constant, so {put} {register}."),
            Need::NoRoom => {
                format!("On {chip} {reader} has no room for a 32-bit constant in that place, so {put} {register}.")
            }
            Need::Unheld => format!(
                "{reader} needs a constant, and whyasm does not put it in the instruction here, so {put} {register}."
            ),
            Need::Offset if is_constant => {
                format!(
                    "{reader} has its base address in scalar registers, and always adds a vector register to that, so {put} one."
                )
            }
            Need::Address | Need::Offset => {
                format!("{reader} takes each lane's address from vector registers, so {put} one.")
            }
            Need::Data => format!("{reader} takes each lane's data from vector registers, so {put} one."),
            Need::Passed if self.op == op::RET => {
                format!("The caller expects each 32-bit word of the result in {register}, so {put} one.")
            }
            Need::Passed => {
                format!("{reader} takes its arguments in 32-bit words, and this word in {register}, so {put} one.")
            }
            Need::Param(param) => {
                format!(
                    "{param} is kept in {register} where paths meet, and each path brings its own value, so {put} it here."
                )
            }
            Need::EarlyParam(param) => {
                let to = self.cx.state.divergence.shape.name(self.cx.graph[param].block);
                format!(
                    "{param} is {name} for the lanes that go from the branch below straight to {to}. It is set for all lanes before they part, which may spare that way a turn of its own."
                )
            }
            Need::Bank if bank == Bank::Mask => format!(
                "{reader} takes its condition as a mask with a bit for each lane, so one is filled with {name}."
            ),
            Need::Bank => format!("{reader} takes this operand only in {register}, so {put} one."),
        }
    }
}
