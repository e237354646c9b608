//! A target's rules together with the shared ones, and the Rust functions that they call.

use super::Lowering;
use crate::graph::{FloatPredicate, Predicate, op};
use crate::target::Dialect;
use whyasm_rules::{FunctionInfo, Kind, RuleError, RuleSet, Vocabulary};

#[derive(Clone, Copy)]
pub struct RuleFunction {
    pub info: FunctionInfo,
    pub call: fn(&mut Lowering, &[i64]) -> i64,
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
    pub(super) functions: Vec<RuleFunction>,
}

impl Rulebook {
    /// Fails only if a built-in rule file is faulty, with the file and line.
    pub fn new(dialect: Dialect) -> Result<Self, String> {
        let mut vocabulary = Vocabulary::default();
        op::infos().chain(dialect.instructions).for_each(|info| vocabulary.add_op(info));
        let functions = [super::functions::all(), dialect.functions].concat();
        functions.iter().for_each(|function| vocabulary.add_function(function.info));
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
        Ok(Self { set, functions })
    }
}
