//! Reads calls, and works out how each passes its arguments.

use super::Parser;
use super::attributes::plain_param;
use super::operations::Typed;
use super::symbols::external_symbol;
use crate::fault::{Fallible, Fault};
use crate::lexer::{Key, TokenKind};
use crate::verify::typing;
use crate::{
    Attributes, Call, ConstKind, Function, InstKind, Param, Signature, Symbol, SymbolId, SymbolKind, Tail, Type,
    TypeId, Value,
};

fn inherit_attributes(param: &mut Param, declared: &Param) {
    param.extension = param.extension.or(declared.extension);
    param.inreg |= declared.inreg;
    param.sret |= declared.sret;
    param.byval = param.byval.or(declared.byval);
    param.special = param.special.or(declared.special);
    param.is_unaliased |= declared.is_unaliased;
    param.is_read_only |= declared.is_read_only;
    param.is_write_only |= declared.is_write_only;
    param.promised = param.promised.and(declared.promised);
    // Not `align`: llc aligns a `byval` copy by what the call site says, and by the type if it says nothing.
}

impl Parser<'_> {
    /// What follows `call` and its flags.
    pub(super) fn call(&mut self, tail: Tail) -> Fallible<(Box<Call>, TypeId)> {
        let convention = self.convention()?;
        let (mut result, address_space) = self.result()?;
        let stated_type = match self.module.types[result.ty] {
            Type::Function { result: returned, .. } => Some(std::mem::replace(&mut result.ty, returned)),
            _ => None,
        };
        typing::require_result(&self.module.types, &result)?;

        let callee_type = self.intern(Type::Ptr { address_space });
        let intrinsic = self.intrinsic_name();
        let callee = match &intrinsic {
            Some(name) => self.intrinsic(name, callee_type),
            None => self.value(callee_type)?,
        };
        self.expect(b'(')?;
        let mut args = Vec::new();
        let (params, forwards) = self.parameter_list(|parser| {
            let (value, param) = parser.argument(intrinsic.is_some())?;
            args.push(value);
            Ok(param)
        })?;
        if forwards {
            return Err(Fault::unsupported("passing on variadic arguments with `musttail`"));
        }
        let attributes = self.attributes_while(Self::at_function_attribute)?;
        self.operand_bundles(intrinsic.as_deref() == Some("llvm.assume"))?;

        let (fixed, variadic) = match stated_type {
            Some(ty) => typing::arguments(&self.module.types, ty, &params)?,
            None => (params.len(), false),
        };
        let ty = result.ty;
        let mut signature = Signature { convention, result, params, variadic };
        signature.params.iter_mut().skip(fixed).for_each(|param| param.is_unnamed = true);
        if let Some(id) = self.module.named_symbol(callee) {
            if intrinsic.is_some() {
                self.declare_implicitly(id, &signature, fixed);
            }
            self.symbol_mut(id).calls += 1;
            self.merge_declaration(id, &mut signature, fixed)?;
        }
        Ok((Box::new(Call { callee, args, signature, tail, attributes }), ty))
    }

    fn intrinsic_name(&self) -> Option<String> {
        let key = (self.token.kind == TokenKind::Global).then(|| self.key(self.token))?;
        matches!(&key, Key::Text(name) if name.starts_with(b"llvm.")).then(|| key.to_name())
    }

    /// The callee `@llvm.*`, which needs no declaration.
    fn intrinsic(&mut self, name: &str, ty: TypeId) -> Value {
        let token = self.advance();
        let (key, symbols) = (self.key(token), &mut self.module.symbols);
        let id = *self.symbol_ids.entry(key).or_insert_with(|| {
            symbols.push(external_symbol(name.to_owned(), token.span));
            SymbolId(symbols.len() as u32 - 1)
        });
        Value::Const(self.add_constant(ty, ConstKind::Address(id)))
    }

    fn declare_implicitly(&mut self, id: SymbolId, call: &Signature, fixed: usize) {
        if let Symbol { kind: kind @ SymbolKind::Unknown, .. } = &mut self.module.symbols[id.0 as usize] {
            let plain = |param: &Param| plain_param(param.ty, param.span);
            let params = call.params[..fixed].iter().map(plain).collect();
            let signature =
                Signature { convention: None, result: plain(&call.result), params, variadic: call.variadic };
            *kind = SymbolKind::Function(Function { signature, attributes: Attributes::default(), body: None });
        }
    }

    /// Whether this is a call to `llvm.dbg.*`, the older form of a debug record.
    pub(super) fn is_debug_call(&self, (kind, ty): &Typed) -> bool {
        let InstKind::Call(call) = kind else { return false };
        self.module.types[*ty] == Type::Void
            && self
                .module
                .named_symbol(call.callee)
                .is_some_and(|id| self.module.symbol(id).name.starts_with("llvm.dbg."))
    }

    fn merge_declaration(&self, id: SymbolId, call: &mut Signature, fixed: usize) -> Fallible<()> {
        let SymbolKind::Function(Function { signature: declared, .. }) = &self.module.symbol(id).kind else {
            return Ok(());
        };
        // A call of another type is allowed, but llc then takes nothing from the declaration.
        let same_type = declared.result.ty == call.result.ty
            && declared.variadic == call.variadic
            && declared.params.iter().map(|param| param.ty).eq(call.params[..fixed].iter().map(|param| param.ty));
        if same_type {
            inherit_attributes(&mut call.result, &declared.result);
            call.result.align = call.result.align.max(declared.result.align);
            for (param, declared) in call.params.iter_mut().zip(&declared.params) {
                inherit_attributes(param, declared);
                typing::attributes(&self.module.types, param)?;
            }
        }
        Ok(())
    }

    fn argument(&mut self, of_intrinsic: bool) -> Fallible<(Value, Param)> {
        let start = self.token.span.start;
        let (value, param) = if of_intrinsic && self.at_word("metadata") {
            let ty = self.ty()?;
            self.skip_metadata_argument()?;
            (Value::Const(self.add_constant(ty, ConstKind::Other("metadata"))), plain_param(ty, self.token.span))
        } else {
            let param = self.parameter()?;
            typing::require_parameter(&self.module.types, &param)?;
            (self.value(param.ty)?, param)
        };
        Ok((value, Param { span: self.span_from(start), ..param }))
    }

    fn operand_bundles(&mut self, only_assumptions: bool) -> Fallible<()> {
        if !self.at(b'[') {
            return Ok(());
        }
        if only_assumptions {
            return self.skip_balanced();
        }
        self.advance();
        let tag = self.expect_token(TokenKind::String, "the tag of an operand bundle")?;
        Err(Fault::unsupported(&format!("the operand bundle {}", self.quoted(tag))).at(tag.span))
    }
}
