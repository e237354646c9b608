//! Arithmetic on polynomials over two elements: AES, CRC-32C and carry-less products.

/// Castagnoli's polynomial, with its lowest power in the highest bit.
const CRC_POLYNOMIAL: u32 = 0x82f6_3b78;

/// The first row of the matrix that mixes a column, and of its inverse.
const MIX: [u8; 4] = [2, 3, 1, 1];
const UNMIX: [u8; 4] = [14, 11, 13, 9];

/// AES's substitution, and its inverse.
static BOXES: [[u8; 256]; 2] = {
    let (mut boxes, mut power, mut inverse) = ([[0x63; 256], [0; 256]], 1u8, 1u8);
    // The powers of 3 are all the elements but 0, and those of 0xf6 are their inverses.
    loop {
        let spread = inverse.rotate_left(1) ^ inverse.rotate_left(2) ^ inverse.rotate_left(3) ^ inverse.rotate_left(4);
        let image = inverse ^ spread ^ 0x63;
        boxes[0][power as usize] = image;
        boxes[1][image as usize] = power;
        (power, inverse) = (times(power, 3), times(inverse, 0xf6));
        if power == 1 {
            break boxes;
        }
    }
};

/// In AES's field.
const fn times(mut a: u8, mut b: u8) -> u8 {
    let mut product = 0;
    while b != 0 {
        product ^= a * (b & 1);
        (a, b) = (a << 1 ^ (0x1b * (a >> 7)), b >> 1);
    }
    product
}

fn mixed(state: [u8; 16], row: [u8; 4]) -> [u8; 16] {
    std::array::from_fn(|at| (0..4).fold(0, |sum, step| sum ^ times(state[at & !3 | (at + step) & 3], row[step])))
}

/// Shifts the rows and substitutes the bytes, or undoes that.
fn scrambled(state: [u8; 16], undoes: bool) -> [u8; 16] {
    let step = if undoes { 12 } else { 4 };
    std::array::from_fn(|at| BOXES[usize::from(undoes)][usize::from(state[(at + step * (at % 4)) % 16])])
}

/// One block of the instruction whose name goes on so after `aes`. `key` is the immediate of `keygenassist`.
pub fn aes(step: &str, block: u128, key: u128) -> Option<u128> {
    let (state, keyed) = (block.to_le_bytes(), |state| u128::from_le_bytes(state) ^ key);
    Some(match step {
        "enc" => keyed(mixed(scrambled(state, false), MIX)),
        "enclast" => keyed(scrambled(state, false)),
        "dec" => keyed(mixed(scrambled(state, true), UNMIX)),
        "declast" => keyed(scrambled(state, true)),
        "imc" => u128::from_le_bytes(mixed(state, UNMIX)),
        "keygenassist" => {
            let substituted = u128::from_le_bytes(state.map(|byte| BOXES[0][usize::from(byte)]));
            let pair = |word: u32| u128::from(word) | u128::from(word.rotate_right(8) ^ u32::from(key as u8)) << 32;
            pair((substituted >> 32) as u32) | pair((substituted >> 96) as u32) << 64
        }
        _ => return None,
    })
}

pub fn checksum(so_far: u64, data: u64, bytes: usize) -> u64 {
    let step = |sum: u32, bit| sum >> 1 ^ (CRC_POLYNOMIAL * ((sum ^ (data >> bit) as u32) & 1));
    (0..8 * bytes).fold(so_far as u32, step).into()
}

pub fn carryless(a: u64, b: u64) -> u128 {
    (0..64).filter(|bit| b >> bit & 1 == 1).fold(0, |sum, bit| sum ^ u128::from(a) << bit)
}
