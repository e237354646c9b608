//! The contents of `costs.table`.

use crate::models::Model;
use whyasm_cost::{Demand, Engine, Port};

pub struct Figures {
    pub micro_ops: u16,
    pub latency: u16,
    /// A register that is no part of an address is not needed until so many cycles after the start.
    pub slack: u16,
    pub demands: &'static [Demand],
}

// `PORTS`, `CLASSES` and `FORMS`, which is sorted.
include!(concat!(env!("OUT_DIR"), "/costs.rs"));

/// By model; absent for one that lacks the instruction.
pub fn of(key: &str) -> Option<&'static [Option<Figures>; 3]> {
    let index = FORMS.binary_search_by_key(&key, |form| form.0).ok()?;
    Some(&CLASSES[usize::from(FORMS[index].1)])
}

pub fn describe(model: Model) -> whyasm_cost::Model {
    whyasm_cost::Model {
        title: model.title().to_owned(),
        engine: Engine::OutOfOrder { width: model.width(), window: model.window() },
        ports: PORTS[model as usize],
        register_name: super::effects::register_name,
    }
}
