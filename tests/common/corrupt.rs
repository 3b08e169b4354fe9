//! Seeded damage to a file's bytes.

use fastrand::Rng;

const INSERTIONS: [&[u8]; 10] =
    [b"nan", b"inf", b"-1", b"1e39", b"4000000000", b"\n", b" ", b"\xff\xff\xff\x7f", b"\0\0\0\0", b"\x1b"];

/// The bytes with up to three changes, cuts or insertions.
pub fn corrupted(clean: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = clean.to_vec();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..bytes.len());
        let insertion = INSERTIONS[random.usize(..INSERTIONS.len())];
        let end = |length: usize| bytes.len().min(at + length);
        match random.u8(..4) {
            0 => bytes[at] = random.u8(..),
            1 => drop(bytes.drain(at..end(random.usize(..20)))),
            2 => drop(bytes.splice(at..at, insertion.iter().copied())),
            _ => drop(bytes.splice(at..end(insertion.len()), insertion.iter().copied())),
        }
    }
    bytes
}
