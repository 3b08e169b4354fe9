//! What no frame of any format may have.

use rayon::prelude::*;

use super::reading::{MAX_ATOMS, Result, fail};
use crate::model::{MAX_COORDINATE, Structure};

const COORDINATES_PER_TASK: usize = 1 << 16;

pub(super) fn validate(structure: &Structure) -> Result<()> {
    if structure.len() > MAX_ATOMS {
        fail!("there are more than {MAX_ATOMS} atoms");
    }
    let in_range = |value: &f32| value.abs() <= MAX_COORDINATE;
    let coordinates: &[f32] = bytemuck::cast_slice(&structure.positions);
    // Without an early exit, a run is checked with vector instructions.
    if !coordinates
        .par_chunks(COORDINATES_PER_TASK)
        .all(|run| run.iter().fold(true, |all, value| all & in_range(value)))
    {
        let atom = coordinates.iter().take_while(|value| in_range(value)).count() / 3;
        let position = structure.positions[atom];
        fail!("atom {} is at {position}, which is not within {MAX_COORDINATE:e} Å of the origin", atom + 1);
    }
    Ok(())
}
