//! What a load or a store says of the memory that it reaches.

/// The payload of a load or a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub align: u64,
    pub volatile: bool,
    pub space: u32,
    pub object: Object,
}

/// What is known of the memory that an address points into, by the parameter that it is an offset from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Object {
    Unknown,
    /// That of a global, or of a parameter which may alias others, but no `noalias` one.
    Shared,
    /// Nothing changes it while the function runs.
    Fixed,
    /// That of a `noalias` parameter, by its number among the first few.
    Own(u8),
}

impl Object {
    pub const BITS: u32 = 4;
    pub const MOST_OWN: u8 = (1 << Self::BITS) - 3;

    pub fn pack(self) -> u8 {
        match self {
            Self::Unknown => 0,
            Self::Shared => 1,
            Self::Fixed => 2,
            Self::Own(number) => 3 + number,
        }
    }

    pub fn unpack(bits: u8) -> Self {
        let bits = bits % (1 << Self::BITS);
        [Self::Unknown, Self::Shared, Self::Fixed]
            .get(usize::from(bits))
            .copied()
            .unwrap_or_else(|| Self::Own(bits - 3))
    }
}

impl Access {
    /// It takes this many low bits of a payload. The rest are free.
    pub const BITS: u32 = 39;
    const SPACES: u32 = u32::MAX >> Object::BITS;

    pub fn plain(align: u64, space: u32) -> Self {
        Self { align, volatile: false, space, object: Object::Unknown }
    }

    pub fn pack(self) -> i64 {
        let place = i64::from(self.object.pack()) << 35 | i64::from(self.space & Self::SPACES) << 7;
        place | i64::from(self.align.trailing_zeros()) << 1 | i64::from(self.volatile)
    }

    pub fn unpack(payload: i64) -> Self {
        let (volatile, object) = (payload & 1 == 1, Object::unpack((payload >> 35) as u8));
        Self { align: 1 << (payload >> 1 & 63), volatile, space: (payload >> 7) as u32 & Self::SPACES, object }
    }

    /// The same access, some bytes further on.
    pub fn at(self, offset: u64) -> Self {
        Self { align: 1 << (self.align | offset).trailing_zeros(), ..self }
    }
}
