//! Instances of one generic function that differ only in a constant.

#[inline(always)]
pub fn hash_with(seed: u32, bytes: &[u8]) -> u32 {
    let (mut a, mut b, mut c, mut d) = (seed, bytes.len() as u32, 7_u32, 0_u32);
    for &byte in bytes {
        let byte = u32::from(byte);
        a = a.wrapping_add(byte).rotate_left(5).wrapping_mul(0x0100_0193) ^ d;
        b = (b ^ byte).rotate_left(11).wrapping_add(a.wrapping_mul(9));
        c = c.wrapping_sub(byte).rotate_left(17) ^ (b >> 3);
        d = d.wrapping_add(byte).rotate_left(23).wrapping_add(c | a >> 7);
        a = a.wrapping_add((b & c) ^ (!b & d));
        c = c.wrapping_sub((a | d) ^ (b >> 13));
    }
    (a ^ d >> 15).wrapping_add(b.wrapping_mul(0x2c1b_3c6d) ^ c << 4)
}

fn hash<const SEED: u32>(bytes: &[u8]) -> u32 {
    hash_with(SEED, bytes)
}

pub static HASHES: [fn(&[u8]) -> u32; 8] =
    [hash::<0>, hash::<1>, hash::<2>, hash::<3>, hash::<4>, hash::<5>, hash::<6>, hash::<7>];
