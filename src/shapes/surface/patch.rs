//! The share of a surface that belongs to some of its atoms.
//!
//! A patch is made as a thin closed shell. So it is lit from either side, casts shadows and is cut like any other solid,
//! and neither culling nor the shaders need to know of open meshes.

use std::collections::HashSet;

use super::PROBE_RADIUS;
use crate::analysis::{Neighbourhood, ResidueClass, class_atoms, residue_classes};
use crate::model::{AtomSet, Element, Structure};
use crate::progress::Stopped;
use crate::progress::memory::{self, TryCollect, TryGrow};
use crate::shapes::mesh::{Mesh, Vertex};

/// The thickness of the shell, in angstroms. It lies inside the true surface.
const THICKNESS: f32 = 0.04;
const NO_VERTEX: u32 = u32::MAX;

/// Some atoms, and those of their molecules that are near enough to shape the surface over them.
///
/// The molecule of an atom is the polymer of its chain, or else its residue. Hydrogens and alternate locations that
/// were left out on purpose are not added, as they would leave holes.
pub fn surroundings(structure: &Structure, atoms: &AtomSet) -> Result<AtomSet, Stopped> {
    let count = structure.len();
    let polymer = class_atoms(structure, &residue_classes(structure), ResidueClass::POLYMERS);
    let in_polymer = polymer.clone() & atoms;
    let touched = structure.chain_runs().filter(|(run, _)| in_polymer.meets(run.clone())).map(|(_, chain)| chain);
    let touched: HashSet<u32> = touched.collect();
    let chains = structure.chain_runs().filter(|(_, chain)| touched.contains(chain)).map(|(run, _)| run);
    let residues = (0..structure.residue_count()).map(|residue| structure.residue_atoms(residue));
    let residues = AtomSet::from_runs(count, residues.filter(|run| atoms.meets(run.clone())));

    let is_hydrogen = |atom: usize| structure.elements[atom] == Element::H;
    let has_hydrogens = atoms.iter().any(is_hydrogen);
    let others = ((AtomSet::from_runs(count, chains) & &polymer) | &residues) - atoms;
    let others = others.filter(|(): &mut (), atom| {
        (has_hydrogens || !is_hydrogen(atom)) && (structure.altloc(atom) == 0 || !residues.contains(atom))
    });
    if others.is_empty() {
        return Ok(atoms.clone());
    }
    // Two atoms can touch one probe from so far apart, and a third can keep that probe away.
    let largest = atoms.iter().chain(others.iter()).map(|atom| structure.radius(atom)).fold(0.0, f32::max);
    let reach = 2.0 * largest + 4.0 * PROBE_RADIUS;
    let places = atoms.iter().map(|atom| structure.positions[atom]).try_collect_vec()?;
    Ok(Neighbourhood::new(&places, reach, None)?.select(&structure.positions, others) | atoms)
}

/// The triangles whose first vertices are kept, the same again just behind them, and a rim that joins the two.
///
/// No vertex before `first_cut` lies on the rim.
pub fn shell(mesh: &Mesh, is_kept: impl Fn(usize) -> bool, first_cut: u32) -> Result<Mesh, Stopped> {
    let kept = || mesh.triangles.iter().filter(|[corner, ..]| is_kept(*corner as usize));
    let mut shell = Mesh::default();
    // Each front vertex is followed by the one behind it.
    let mut fronts = memory::filled(NO_VERTEX, mesh.positions.len())?;
    for triangle in kept() {
        shell.make_room(2 * triangle.len())?;
        for vertex in triangle.map(|vertex| vertex as usize) {
            if fronts[vertex] == NO_VERTEX {
                fronts[vertex] = shell.positions.len() as u32;
                let position = mesh.positions[vertex];
                let normal = mesh.normals[vertex];
                let atom = mesh.atoms[vertex];
                shell.push(Vertex { position, normal, atom });
                shell.push(Vertex { position: position - normal * THICKNESS, normal: -normal, atom });
            }
        }
        let [a, b, c] = triangle.map(|vertex| fronts[vertex as usize]);
        shell.triangles.try_extend([[a, b, c], [a + 1, c + 1, b + 1]])?;
    }

    // Each side of a cut has vertices of its own, so edges are matched by their positions.
    let cuts = kept().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).filter(|[a, b]| *a.min(b) >= first_cut);
    let cuts = cuts.try_collect_vec()?;
    let place = |vertex: u32| mesh.positions[vertex as usize].to_array().map(f32::to_bits);
    let mut places = cuts.iter().map(|edge| edge.map(place)).try_collect_vec()?;
    places.sort_unstable();
    for &[from, to] in cuts.iter().filter(|&&[from, to]| places.binary_search(&[to, from].map(place)).is_err()) {
        let [from, to] = [from, to].map(|vertex| fronts[vertex as usize] as usize);
        let normal = (shell.positions[to] - shell.positions[from]).cross(shell.normals[from]);
        let normal = normal.normalize_or(shell.normals[from]);
        let first = shell.positions.len() as u32;
        let corners = [to, from, from + 1, to + 1];
        shell.make_room(corners.len())?;
        for corner in corners {
            shell.push(Vertex { position: shell.positions[corner], normal, atom: shell.atoms[from] });
        }
        shell.triangles.try_extend([[first, first + 1, first + 2], [first, first + 2, first + 3]])?;
    }
    Ok(shell)
}
