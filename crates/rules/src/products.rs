//! What a rule's text shows that it builds.

use crate::expression::Expr;
use crate::{Op, Variant, Vocabulary};

/// An operation that a rule builds, or a function that it calls to build something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    Operation(Op),
    Call(&'static str),
}

impl Variant {
    pub fn products(&self, vocabulary: &Vocabulary) -> Vec<Product> {
        let mut pending: Vec<&Expr> = self.definitions.iter().map(|(_, expr)| expr).chain([&self.result]).collect();
        let mut products = Vec::new();
        while let Some(expr) = pending.pop() {
            match expr {
                Expr::Build { op, operands, .. } => {
                    products.push(Product::Operation(*op));
                    pending.extend(operands.iter().map(|(_, operand)| operand));
                }
                Expr::Call(function, arguments) => {
                    products.push(Product::Call(vocabulary.function(*function).name));
                    pending.extend(arguments);
                }
                Expr::Reinterpret(inner, _) | Expr::Part(inner, _) => pending.push(inner),
                Expr::Literal(_) | Expr::Name(_) | Expr::ValueOf(_) | Expr::Constant(..) => {}
                Expr::TypeOf(_) | Expr::Not(_) | Expr::Binary(..) => {}
            }
        }
        products
    }

    /// The operations that the patterns of these start with, in words.
    pub fn roots(variants: &[&Self], vocabulary: &Vocabulary) -> String {
        let mut names: Vec<_> =
            variants.iter().map(|variant| format!("`{}`", vocabulary.op(variant.op).name)).collect();
        names.dedup();
        names.join(" or ")
    }
}
