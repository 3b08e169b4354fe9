//! GROMACS's compressed trajectories. `molly` decodes a frame once its sizes have been checked here.

use std::cell::Cell;
use std::panic;
use std::sync::Once;

use glam::Vec3;

use super::gro::{self, NANOMETRE};
use super::reading::{Input, Result, coordinates_only, fail};
use crate::model::Structure;

const HEADER: usize = 56;
/// Precision, bounds and the first index come between the header and the length of the compressed data.
const PRELUDE: usize = 32;
/// Frames of so few atoms are not compressed.
const MAX_PLAIN_ATOMS: u64 = 9;

pub(super) fn read(input: &mut Input) -> Result<Option<Structure>> {
    if input.is_at_end()? {
        return Ok(None);
    }
    let head = input.peek(HEADER + PRELUDE + 8)?;
    let number = |start: usize, bytes: usize| match head.get(start..start + bytes) {
        Some(bytes) => Ok(bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte))),
        None => fail!("the file ends inside the header of a frame"),
    };
    let length_bytes = match number(0, 4)? {
        1995 => 4,
        2023 => 8,
        magic => fail!("expected a frame's magic number 1995 or 2023, but found {magic}"),
    };
    let atoms = number(4, 4)?;
    if atoms != number(HEADER - 4, 4)? {
        fail!("the frame's two counts of atoms differ");
    }
    let size = if atoms <= MAX_PLAIN_ATOMS {
        HEADER as u64 + 12 * atoms
    } else {
        let length = number(HEADER + PRELUDE, length_bytes)?;
        // An atom takes from 2 to 102 bits.
        if !(atoms / 4..=atoms * 13).contains(&length) {
            fail!("{atoms} atoms cannot take {length} bytes");
        }
        (HEADER + PRELUDE + length_bytes) as u64 + length.next_multiple_of(4)
    };
    if input.skimming {
        return input.skip(size).map(|()| Some(Structure::default()));
    }

    let bytes = input.take(size as usize)?;
    // The decoder copies the bytes.
    let _claim = crate::progress::memory::claim(bytes.len() + atoms as usize * size_of::<Vec3>())?;
    let Some(frame) = decode(bytes) else { fail!("the compressed frame that ends here is damaged") };
    let mut positions: Vec<Vec3> =
        bytemuck::try_cast_vec(frame.positions).unwrap_or_else(|(_, values)| bytemuck::cast_slice(&values).to_vec());
    positions.iter_mut().for_each(|position| *position *= NANOMETRE);
    let cell = gro::cell(frame.boxvec.map(f64::from));
    Ok(Some(Structure { cell, time: Some(frame.time.into()), ..coordinates_only(positions)? }))
}

/// The decoder panics on damaged data. That is caught, and kept from the panic hook, which would print it.
fn decode(bytes: &[u8]) -> Option<molly::Frame> {
    thread_local!(static DECODING: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !DECODING.get() {
                report(panic);
            }
        }));
    });
    DECODING.set(true);
    let decoded = panic::catch_unwind(|| {
        let mut frame = molly::Frame::default();
        molly::XTCReader::new(bytes).read_frame(&mut frame).map(|()| frame)
    });
    DECODING.set(false);
    decoded.ok()?.ok()
}
