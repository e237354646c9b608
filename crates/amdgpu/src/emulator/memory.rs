//! The memories that a wave reaches: the judge's objects, and the LDS, stacks and packets that only the code knows.

use super::{map, wrong};
use rustc_hash::FxHashMap;
use std::ops::Range;
use whyasm_judge::{Failure, Ram, scramble};

/// A load may be widened so far past the end of what the IR reads.
const OVERREAD: u64 = 64;

#[derive(Clone, Copy, Debug)]
pub enum Address {
    Global(u64),
    /// Global memory through the scalar cache, which does not see the wave's own stores.
    Cached(u64),
    Local(u32),
    /// With the lane.
    Private(usize, u32),
}

impl Address {
    pub fn of_flat(address: u64, lane: usize) -> Self {
        match address >> 32 << 32 {
            map::PRIVATE_APERTURE => Self::Private(lane, address as u32),
            map::LOCAL_APERTURE => Self::Local(address as u32),
            _ => Self::Global(address),
        }
    }

    pub fn plus(self, bytes: u32) -> Self {
        match self {
            Self::Global(address) => Self::Global(address.wrapping_add(bytes.into())),
            Self::Cached(address) => Self::Cached(address.wrapping_add(bytes.into())),
            Self::Local(address) => Self::Local(address.wrapping_add(bytes)),
            Self::Private(lane, address) => Self::Private(lane, address.wrapping_add(bytes)),
        }
    }

    pub fn number(self) -> u64 {
        match self {
            Self::Global(address) | Self::Cached(address) => address,
            Self::Local(address) | Self::Private(_, address) => address.into(),
        }
    }

    /// Absent for a global address that is too high to be one.
    fn flat(self) -> Option<u64> {
        match self {
            Self::Global(address) | Self::Cached(address) => (address < map::LOCAL_APERTURE).then_some(address),
            Self::Local(address) => Some(map::LOCAL_APERTURE + u64::from(address)),
            Self::Private(_, address) => Some(map::PRIVATE_APERTURE + u64::from(address)),
        }
    }
}

pub struct Memory<'r, 'm> {
    pub ram: &'r mut Ram<'m>,
    /// The LDS below this is the code's own.
    pub local_bytes: u64,
    /// The private addresses that are the code's own.
    pub stack: Vec<Range<u64>>,
    /// What the system provides to be read, by address.
    pub packets: Vec<(u64, Vec<u8>)>,
    /// The number in its group of the wave that is running.
    pub wave: usize,
    /// By lane of the group, or none for LDS, and address.
    own: FxHashMap<(Option<u16>, u32), u8>,
    seed: u64,
}

impl<'r, 'm> Memory<'r, 'm> {
    pub fn new(ram: &'r mut Ram<'m>, local_bytes: u64, seed: u64) -> Self {
        Self { ram, local_bytes, stack: Vec::new(), packets: Vec::new(), wave: 0, own: FxHashMap::default(), seed }
    }

    fn own_key(&self, address: Address) -> Option<(Option<u16>, u32)> {
        match address {
            Address::Local(at) if u64::from(at) < self.local_bytes => Some((None, at)),
            Address::Private(lane, at) if self.stack.iter().any(|own| own.contains(&at.into())) => {
                Some((Some((64 * self.wave + lane) as u16), at))
            }
            _ => None,
        }
    }

    fn garbage(&self, address: Address) -> u8 {
        let lane = if let Address::Private(lane, _) = address { lane as u64 } else { 0 };
        scramble(self.seed ^ address.number() ^ lane << 32) as u8
    }

    fn peek(&self, address: Address) -> Option<u8> {
        if let Some(key) = self.own_key(address) {
            return Some(self.own.get(&key).copied().unwrap_or_else(|| self.garbage(address)));
        }
        let flat = address.flat()?;
        let in_packet =
            |(start, bytes): &(u64, Vec<u8>)| bytes.get(usize::try_from(flat.checked_sub(*start)?).ok()?).copied();
        let in_ram = || if let Address::Cached(_) = address { self.ram.original(flat) } else { self.ram.load(flat) };
        self.packets.iter().find_map(in_packet).or_else(in_ram)
    }

    pub fn load(&self, address: Address) -> Result<u8, Failure> {
        let back = |bytes: u64| match address {
            Address::Global(at) | Address::Cached(at) => Address::Global(at.wrapping_sub(bytes)),
            _ => address.plus((bytes as u32).wrapping_neg()),
        };
        let reach = if let Address::Private(..) = address { 3 } else { OVERREAD };
        let is_harmless =
            || matches!(address, Address::Local(_)) || (1..=reach).any(|bytes| self.peek(back(bytes)).is_some());
        match self.peek(address).or_else(|| is_harmless().then(|| self.garbage(address))) {
            Some(byte) => Ok(byte),
            None => wrong(format!("it loads from {}", self.describe_stray(address))),
        }
    }

    pub fn store(&mut self, address: Address, byte: u8) -> Result<(), Failure> {
        if let Some(key) = self.own_key(address) {
            self.own.insert(key, byte);
            if self.ram.recorder().is_some() {
                self.ram.record(
                    &key.0.map_or("LDS".to_owned(), |lane| format!("lane {}'s stack", lane % 64)),
                    key.1.into(),
                    byte,
                );
            }
        } else if address.flat().and_then(|flat| self.ram.store(flat, byte)).is_none() {
            return wrong(format!("it stores to {}", self.describe_stray(address)));
        }
        Ok(())
    }

    /// Makes a byte of the code's own memory garbage again.
    pub fn spoil(&mut self, address: Address) {
        self.own_key(address).and_then(|key| self.own.remove(&key));
    }

    pub fn load_all(&self, address: Address, length: u64) -> Result<Vec<u8>, Failure> {
        (0..length as u32).map(|index| self.load(address.plus(index))).collect()
    }

    pub fn store_all(&mut self, address: Address, bytes: &[u8]) -> Result<(), Failure> {
        bytes.iter().zip(0..).try_for_each(|(&byte, index)| self.store(address.plus(index), byte))
    }

    fn describe_stray(&self, address: Address) -> String {
        let (at, stack) = (address.number(), self.stack.last().cloned().unwrap_or_default());
        match address {
            Address::Local(_) => format!("LDS address {at:#x}, beyond the {} bytes that it has", self.local_bytes),
            Address::Private(..) => format!("private address {at:#x}, outside its stack, {stack:#x?}"),
            _ => format!("address {at:#x}, where it has no right to"),
        }
    }
}
