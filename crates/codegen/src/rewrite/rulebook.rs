//! A target's rules together with the shared ones, and the Rust functions that they call.

use super::Builder;
use crate::graph::{FloatPredicate, Predicate, op};
use crate::target::{Dialect, Machinery};
use whyasm_rules::{FunctionInfo, Kind, RuleError, RuleSet, Vocabulary};

pub struct RuleFunction<T: Machinery> {
    pub info: FunctionInfo,
    pub call: fn(&mut Builder<T>, &[i64]) -> i64,
}

/// A list of [`RuleFunction`]s, each written `name(cx, argument: Type, ..) -> Type = body;`.
#[macro_export]
macro_rules! rule_functions {
    ($($name:ident($cx:pat $(, $argument:ident: $type:ty)*) -> $result:ty = $body:expr;)*) => {
        vec![$($crate::rewrite::RuleFunction {
            info: whyasm_rules::FunctionInfo {
                name: stringify!($name),
                params: &[$(<$type as whyasm_rules::RuleValue>::KIND),*],
                result: <$result as whyasm_rules::RuleValue>::KIND,
            },
            call: |$cx, raw| {
                const { assert!(<[&str]>::len(&[$(stringify!($argument)),*]) <= whyasm_rules::MAX_ARGUMENTS) };
                let &[$($argument),*] = raw else { return 0 };
                $(let $argument = <$type as whyasm_rules::RuleValue>::from_raw($argument);)*
                <$result as whyasm_rules::RuleValue>::to_raw($body)
            },
        }),*]
    };
}

const SHARED_RULE_FILES: [(&str, &str); 7] = [
    ("simplify.rules", include_str!("../../rules/simplify.rules")),
    ("combine.rules", include_str!("../../rules/combine.rules")),
    ("legalise.rules", include_str!("../../rules/legalise.rules")),
    ("promote.rules", include_str!("../../rules/promote.rules")),
    ("halve.rules", include_str!("../../rules/halve.rules")),
    ("maths.rules", include_str!("../../rules/maths.rules")),
    ("expand.rules", include_str!("../../rules/expand.rules")),
];

#[derive(Clone)]
pub struct Rulebook {
    pub set: RuleSet,
}

/// In the order of the vocabulary.
pub(crate) fn rule_functions_of<T: Machinery>() -> Vec<RuleFunction<T>> {
    super::functions::all().into_iter().chain(T::rule_functions()).collect()
}

impl Rulebook {
    /// Fails only if a built-in rule file is faulty, with the file and line.
    pub fn new<T: Machinery>(dialect: Dialect) -> Result<Self, String> {
        let mut vocabulary = Vocabulary::default();
        op::infos().chain(dialect.instructions).for_each(|info| vocabulary.add_op(info));
        rule_functions_of::<T>().iter().for_each(|function| vocabulary.add_function(function.info));
        for (kind, names) in [(op::PREDICATE, &Predicate::NAMES[..]), (op::FLOAT_PREDICATE, &FloatPredicate::NAMES)] {
            if let Kind::Word(family) = kind {
                vocabulary.add_words(family, names.iter().copied());
            }
        }
        dialect.words.into_iter().for_each(|(family, words)| vocabulary.add_words(family, words));

        let mut set = RuleSet::new(vocabulary);
        crate::pipeline::pass_rules().chain(dialect.pass_rules).for_each(|rule| set.declare(rule));
        for (name, text) in dialect.rule_files.into_iter().chain(SHARED_RULE_FILES) {
            let placed =
                |RuleError { message, range }| format!("{name}:{}: {message}", text[..range.end].lines().count());
            set.load(text).map_err(placed)?;
        }
        Ok(Self { set })
    }
}
