//! Reads the body of a function: its blocks, and the names of their instructions.

use super::Parser;
use super::locals::Local;
use crate::fault::{Fallible, Fault};
use crate::lexer::{Token, TokenKind};
use crate::verify::{self, typing};
use crate::{Block, BlockId, Body, ConstId, Inst, InstId, InstKind, Name, Signature, Type, TypeId, Value};

/// For a guess at how many instructions a body has.
const USUAL_LINE_BYTES: usize = 32;
const MOST_GUESSED: usize = 1 << 17;

impl Parser<'_> {
    /// Reads and verifies everything from `{` to `}`.
    pub(super) fn body(
        &mut self,
        signature: &Signature,
        param_names: &[Option<Token>],
        personality: Option<ConstId>,
    ) -> Fallible<Body> {
        let likely_insts =
            ((self.lexer.end() - self.token.span.start as usize) / USUAL_LINE_BYTES).min(MOST_GUESSED) + 1;
        self.locals.restart(0, likely_insts);
        let insts = Vec::with_capacity(likely_insts);
        let mut body =
            Body { personality, insts, param_names: Vec::with_capacity(param_names.len()), ..Body::default() };
        self.metadata.annotations.clear();
        typing::require_result(&self.module.types, &signature.result)?;
        for (index, (param, &name)) in signature.params.iter().zip(param_names).enumerate() {
            typing::require_parameter(&self.module.types, param)?;
            body.param_names.push(self.define_local(name, Local::Value(Value::Param(index as u32), param.ty))?);
        }
        self.expect(b'{')?;
        loop {
            self.block(&mut body, signature.result.ty)?;
            // Orders of use lists, which stand last, matter only to LLVM's own tests.
            if self.at_word("uselistorder") {
                while !self.at(b'}') {
                    self.skip_balanced()?;
                }
            }
            if self.token.kind == TokenKind::End || self.at(b'}') {
                break;
            }
        }
        self.expect(b'}')?;
        body.annotations = std::mem::take(&mut self.metadata.annotations);
        self.resolve_locals(&mut body)?;
        verify::flow::check(&body, self.text)?;
        Ok(body)
    }

    fn block(&mut self, body: &mut Body, result: TypeId) -> Fallible<()> {
        let label = self.eat_token(TokenKind::Label);
        let name = self.define_local(label, Local::Block(BlockId(body.blocks.len() as u32)))?;
        let first = body.insts.len() as u32;
        loop {
            self.skip_debug_records()?;
            if self.token.kind == TokenKind::Label || self.at(b'}') {
                let block = verify::display_name(name, self.text);
                let message = format!("the block {block} ends without a terminator such as `ret` or `br`");
                return Err(Fault::invalid(message).at(self.token.span));
            }
            let Some(inst) = self.named_instruction(InstId(body.insts.len() as u32), result)? else { continue };
            let ends_block = inst.kind.is_terminator();
            body.insts.push(inst);
            if ends_block {
                body.blocks.push(Block { name, insts: first..body.insts.len() as u32 });
                return Ok(());
            }
        }
    }

    /// Gives nothing for an instruction that only carries debug information.
    pub(super) fn named_instruction(&mut self, id: InstId, result: TypeId) -> Fallible<Option<Inst>> {
        let start = self.token.span.start;
        let written = self.eat_token(TokenKind::Local);
        if written.is_some() {
            self.expect(b'=')?;
        }
        let (mut typed, flags) = self.instruction(result).map_err(|fault| fault.at(self.span_from(start)))?;
        let span = self.span_from(start);
        self.trailing_attachments(id)?;
        if let InstKind::Atomic(atomic) = &mut typed.0 {
            atomic.is_coarse = self.span_from(span.end).text(self.text).contains("!amdgpu.no.fine.grained.memory");
        }
        let name = match (&self.module.types[typed.1], written) {
            (Type::Void, None) => Name::None,
            (Type::Void, Some(name)) => {
                let message = format!("this instruction has no result to name {}", self.quoted(name));
                return Err(Fault::invalid(message).at(name.span));
            }
            _ => self.define_local(written, Local::Value(Value::Inst(id), typed.1))?,
        };
        Ok((!self.is_debug_call(&typed)).then_some(Inst { kind: typed.0, ty: typed.1, flags, name, span }))
    }
}
