//! GROMACS's run input: a header, the box, the topology, positions and velocities, and then the parameters of the run.
//!
//! Its only specification is GROMACS's `tpxio.cpp`. Nothing in it is labelled, so each part must be passed over exactly.

mod functions;
mod header;
mod input;
mod system;
mod templates;
mod topology;

use glam::{BVec3, Vec3};

use super::gro::{self, ANGSTROMS_PER_NANOMETRE};
use crate::formats::format::{AtomReader, Descriptor, Format};
use crate::formats::reading::{Result, Scanner, add_vector_columns};
use crate::model::{Cell, Structure};
use header::Header;
use topology::{Topology, read_names};

impl Format {
    /// A GROMACS run input file.
    pub const TPR: Self = Self(&Descriptor {
        name: "tpr",
        description: "GROMACS run input",
        extensions: &["tpr"],
        detect: |start| header::is_header(start.bytes),
        atoms: Some(AtomReader::Stateless(read)),
        atom_count: |start| header::atom_count(start.bytes),
        moved_by: &[Self::GRO],
        is_text: false,
        has_frames: false,
        ..Descriptor::DEFAULT
    });
}

// The values of `pbc` that leave some edges of the box open.
const PBC_NONE: i32 = 1;
const PBC_XY: i32 = 2;

fn read(scanner: &mut Scanner) -> Result<Option<Structure>> {
    let (header, mut input) = Header::read(scanner)?;
    let mut edges = [0.0; 9];
    if header.has_box {
        for value in &mut edges {
            *value = input.real()?;
        }
        // The box's shape for a barostat, and its velocity.
        input.skip_reals(2 * edges.len())?;
    }
    input.skip_reals(header.thermostats)?;
    let names = read_names(&mut input)?;
    let topology = Topology::read(&mut input, &names, header.atoms)?;
    let positions = input.vectors(header.atoms, ANGSTROMS_PER_NANOMETRE)?;
    let velocities = input.vectors(if header.has_velocities { header.atoms } else { 0 }, ANGSTROMS_PER_NANOMETRE)?;
    input.skip_reals(if header.has_forces { 3 * header.atoms } else { 0 })?;
    let periodic = match header.has_parameters.then(|| input.integer()).transpose()? {
        Some(PBC_NONE) => BVec3::FALSE,
        Some(PBC_XY) => BVec3::new(true, true, false),
        _ => BVec3::TRUE,
    };
    scanner.verify_checksum()?;

    let mut structure = system::structure(&topology, positions, scanner)?;
    // A run that starts from rest has zeros.
    if velocities.iter().any(|&velocity| velocity != Vec3::ZERO) {
        add_vector_columns(&mut structure, "v", &velocities)?;
    }
    let cell = gro::cell(edges).filter(|_| periodic.any()).map(|cell| Cell { periodic, ..cell });
    Ok(Some(Structure { cell, ..structure }))
}
