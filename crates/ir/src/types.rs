//! IR types, interned so that equal types have equal IDs.

use rustc_hash::FxHashMap;

/// A few lines of named structs can stand for a type that would take terabytes to write out.
const MAX_DISPLAY_BYTES: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatKind {
    Half,
    BFloat,
    Float,
    Double,
    X86Fp80,
    Fp128,
    PpcFp128,
}

impl FloatKind {
    pub const ALL: [Self; 7] =
        [Self::Half, Self::BFloat, Self::Float, Self::Double, Self::X86Fp80, Self::Fp128, Self::PpcFp128];

    pub fn name(self) -> &'static str {
        ["half", "bfloat", "float", "double", "x86_fp80", "fp128", "ppc_fp128"][self as usize]
    }

    pub fn bits(self) -> u32 {
        [16, 16, 32, 64, 80, 128, 128][self as usize]
    }
}

/// Named structs stand for their bodies, and typed pointers for `ptr`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Int(u32),
    Float(FloatKind),
    Ptr {
        address_space: u32,
    },
    Vector {
        lanes: u32,
        element: TypeId,
    },
    Array {
        length: u64,
        element: TypeId,
    },
    Struct {
        fields: Vec<TypeId>,
        packed: bool,
    },
    Function {
        result: TypeId,
        params: Vec<TypeId>,
        variadic: bool,
    },
    /// A type without a size, as written: `label`, `metadata`, `token`, an opaque struct, a scalable vector.
    Other(String),
}

impl Type {
    /// The types that stand directly inside this one.
    fn parts(&self) -> impl Iterator<Item = TypeId> {
        let (first, rest): (_, &[TypeId]) = match self {
            Type::Vector { element, .. } | Type::Array { element, .. } => (Some(*element), &[]),
            Type::Struct { fields, .. } => (None, fields),
            Type::Function { result, params, .. } => (Some(*result), params),
            _ => (None, &[]),
        };
        first.into_iter().chain(rest.iter().copied())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Types {
    list: Vec<Type>,
    facts: Vec<Facts>,
    ids: FxHashMap<Type, TypeId>,
}

/// Worked out once for each type, because shared members make a walk of a type exponentially long.
#[derive(Clone, Copy, Debug)]
struct Facts {
    depth: u32,
    unsized_part: Option<TypeId>,
}

impl Types {
    pub fn intern(&mut self, ty: Type) -> TypeId {
        if let Some(&id) = self.ids.get(&ty) {
            return id;
        }
        let id = TypeId(self.list.len() as u32);
        let unsized_part = match ty {
            Type::Void | Type::Function { .. } | Type::Other(_) => Some(id),
            _ => ty.parts().find_map(|part| self.unsized_part(part)),
        };
        let depth = ty.parts().map(|part| self.depth(part) + 1).max().unwrap_or(0);
        self.facts.push(Facts { depth, unsized_part });
        self.list.push(ty.clone());
        self.ids.insert(ty, id);
        id
    }

    /// How many levels of types stand inside this one: 0 for a scalar.
    pub fn depth(&self, id: TypeId) -> u32 {
        self.facts[id.0 as usize].depth
    }

    pub fn is_sized(&self, id: TypeId) -> bool {
        self.unsized_part(id).is_none()
    }

    /// The first member that leaves this type without a size, which may be the type itself.
    pub fn unsized_part(&self, id: TypeId) -> Option<TypeId> {
        self.facts[id.0 as usize].unsized_part
    }

    /// The number of lanes, if this is a vector.
    pub fn lanes(&self, id: TypeId) -> Option<u32> {
        match self[id] {
            Type::Vector { lanes, .. } => Some(lanes),
            _ => None,
        }
    }

    /// The element of a vector, and any other type itself.
    pub fn scalar(&self, id: TypeId) -> TypeId {
        match self[id] {
            Type::Vector { element, .. } => element,
            _ => id,
        }
    }

    /// The type of a struct's field or an array's element, if `index` is in range.
    pub fn member(&self, id: TypeId, index: u64) -> Option<TypeId> {
        match &self[id] {
            Type::Array { length, element } => (index < *length).then_some(*element),
            Type::Struct { fields, .. } => fields.get(usize::try_from(index).ok()?).copied(),
            _ => None,
        }
    }

    /// The type as LLVM prints it, with named structs written out. A very long one ends in `...`.
    pub fn display(&self, id: TypeId) -> String {
        let mut text = String::new();
        self.write(&mut text, id);
        if text.len() > MAX_DISPLAY_BYTES {
            text.truncate(text.floor_char_boundary(MAX_DISPLAY_BYTES));
            text.push_str("...");
        }
        text
    }

    fn write(&self, text: &mut String, id: TypeId) {
        if text.len() > MAX_DISPLAY_BYTES {
            return;
        }
        match &self[id] {
            Type::Void => text.push_str("void"),
            Type::Int(bits) => text.push_str(&format!("i{bits}")),
            Type::Float(kind) => text.push_str(kind.name()),
            Type::Ptr { address_space: 0 } => text.push_str("ptr"),
            Type::Ptr { address_space } => text.push_str(&format!("ptr addrspace({address_space})")),
            Type::Vector { lanes, element } => self.write_list(text, &format!("<{lanes} x "), &[*element], ">"),
            Type::Array { length, element } => self.write_list(text, &format!("[{length} x "), &[*element], "]"),
            Type::Struct { fields, packed } => match (fields.is_empty(), packed) {
                (true, true) => text.push_str("<{}>"),
                (true, false) => text.push_str("{}"),
                (false, true) => self.write_list(text, "<{ ", fields, " }>"),
                (false, false) => self.write_list(text, "{ ", fields, " }"),
            },
            Type::Function { result, params, variadic } => {
                self.write(text, *result);
                let close = match (variadic, params.is_empty()) {
                    (false, _) => ")",
                    (true, true) => "...)",
                    (true, false) => ", ...)",
                };
                self.write_list(text, " (", params, close);
            }
            Type::Other(name) => text.push_str(name),
        }
    }

    fn write_list(&self, text: &mut String, open: &str, members: &[TypeId], close: &str) {
        text.push_str(open);
        for (index, &member) in members.iter().enumerate() {
            if index > 0 {
                text.push_str(", ");
            }
            self.write(text, member);
        }
        text.push_str(close);
    }
}

impl std::ops::Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.list[id.0 as usize]
    }
}
