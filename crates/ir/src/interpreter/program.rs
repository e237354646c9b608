//! A module whose symbols have been given addresses and contents.

use super::pointer::Origin;
use super::region::Region;
use super::{Accuracy, ListKind, Mapping, Memory, Scalar, Stop};
use crate::{AnnotationKind, DataLayout, Linkage, Module, Symbol, SymbolId, SymbolKind, TypeId};
use rustc_hash::FxHashMap;
use std::cell::RefCell;

/// A global variable or function that needs an address. A function takes one byte.
#[derive(Clone, Copy, Debug)]
pub struct Placement<'m> {
    pub symbol: &'m Symbol,
    pub size: u64,
    pub align: u64,
}

/// It serves any number of runs, on the memory that it was made with or on clones of that.
pub struct Program<'m> {
    pub accuracy: Accuracy,
    /// Without one, variable arguments cannot be read.
    pub list_kind: Option<ListKind>,
    pub module: &'m Module,
    pub(super) layout: &'m DataLayout,
    /// An alias is added when it is first followed.
    pub(super) addresses: RefCell<FxHashMap<SymbolId, Scalar>>,
    /// By region.
    pub(super) functions: FxHashMap<u64, SymbolId>,
    pub(super) lane_counts: RefCell<FxHashMap<TypeId, u64>>,
}

impl<'m> Program<'m> {
    /// Puts each symbol into `memory` at the address that `place` gives, and runs the initialisers. A symbol
    /// that gets no address works as a stack object does: its address is unknown, and cannot be inspected.
    pub fn new(
        module: &'m Module,
        layout: &'m DataLayout,
        memory: &mut Memory,
        mut place: impl FnMut(Placement<'m>) -> Option<u64>,
    ) -> Result<Self, Stop> {
        let mut program = Self {
            accuracy: Accuracy::default(),
            list_kind: None,
            module,
            layout,
            addresses: RefCell::default(),
            functions: FxHashMap::default(),
            lane_counts: RefCell::default(),
        };
        let bodies = module.symbols.iter().filter_map(|symbol| symbol.function()?.body.as_ref());
        memory.has_invariants |=
            bodies.flat_map(|body| &body.annotations).any(|it| it.kind == AnnotationKind::Invariant);
        let mut initialisers = Vec::new();
        for (id, symbol) in (0..).map(SymbolId).zip(&module.symbols) {
            let Some(origin) = program.place_symbol(memory, symbol, &mut place)? else { continue };
            let pointer = origin.pointer(program.pointer_width(symbol.address_space));
            program.addresses.get_mut().insert(id, pointer);
            match symbol.kind {
                SymbolKind::Variable { initializer, .. } => {
                    initialisers.extend(initializer.map(|value| (origin, value)))
                }
                _ => drop(program.functions.insert(origin.region, id)),
            }
        }
        for (origin, value) in initialisers {
            program.initialise(memory, origin.region, 0, value)?;
        }
        Ok(program)
    }

    fn place_symbol(
        &self,
        memory: &mut Memory,
        symbol: &'m Symbol,
        place: &mut impl FnMut(Placement<'m>) -> Option<u64>,
    ) -> Result<Option<Origin>, Stop> {
        let types = &self.module.types;
        let (size, natural_align, writable, pattern) = match symbol.kind {
            _ if symbol.name.starts_with("llvm.") => return Ok(None),
            SymbolKind::Alias { .. } | SymbolKind::Unknown => return Ok(None),
            SymbolKind::Function(_) => (1, 1, false, Vec::new()),
            SymbolKind::Variable { ty, constant, initializer, .. } => {
                let is_defined = initializer.is_some_and(|value| !self.is_undefined(value));
                let align = self.layout.preferred_align_of(types, ty);
                (self.layout.alloc_size(types, ty), align, !constant, if is_defined { vec![0] } else { Vec::new() })
            }
        };
        let (space, align) = (symbol.address_space, symbol.align.unwrap_or(natural_align));
        match place(Placement { symbol, size, align }) {
            Some(address) => memory.map_object(Mapping { space, address, size, pattern, writable }).map(Some),
            // It may well be null.
            None if symbol.linkage == Linkage::ExternWeak => Ok(None),
            None => memory.add_hidden(Region::new(pattern, writable), size, align).map(Some),
        }
    }
}
