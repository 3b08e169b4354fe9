//! The bonds between the copies of a replicated cell, and those that lead out of a crystal's.
//!
//! Each is drawn as two halves, and a half belongs to the copy of its atom. Halves that lead to the same neighbouring
//! cell make one body, which only the copies that have that neighbour draw. So the block ends as it would written out.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use glam::{IVec3, UVec3};

use super::bond_sticks::{BondGraph, Radii};
use super::instanced::{InstancedBody, inverse_permutation};
use super::styles::StyleInput;
use crate::analysis::{HalfBond, ImageBond, Repeated};
use crate::cull::{Body, StickList, StickShape};
use crate::model::{AssemblyPart, AtomSet, Bond, copy_in_cell};
use crate::progress::Stopped;
use crate::progress::memory::{self, TryCollect, TryGrow};

/// The radius of the sphere that a half hangs from, over its own. It lies hidden in the atom's ball.
const HIDDEN_SPHERE_SCALE: f32 = 0.01;

/// How far a stub stands out of its ball, in angstroms.
const STUB_LENGTH: f32 = 0.35;

/// Half of a stick, from an atom to the middle of its bond.
#[derive(Clone, Copy)]
struct HalfStick {
    atom: u32,
    shape: StickShape,
}

/// Adds the bonds between its copies to the body of a replicated cell, which is the first.
pub fn join_copies(
    bodies: &mut Vec<InstancedBody>,
    graph: &BondGraph,
    input: &StyleInput,
    radii: impl Fn(u32) -> Radii + Sync,
) -> Result<(), Stopped> {
    let ([part, ..], [cell @ InstancedBody { part: 0, .. }, ..]) = (input.parts, &mut bodies[..]) else {
        return Ok(());
    };
    if graph.between_copies().is_empty() {
        return Ok(());
    }
    let shown = AtomSet::from_runs(input.structure.len(), part.atoms.iter().cloned());
    let mut by_neighbour: BTreeMap<[i32; 3], Vec<HalfStick>> = BTreeMap::new();
    for image in graph.between_copies() {
        let [first, second] = image.bond.atoms;
        if !(shown.contains(first as usize) && shown.contains(second as usize)) {
            continue;
        }
        for (offset, radius) in graph.parallel_sticks(&image.bond, || image.step, &radii) {
            for (atom, cells, step) in [(first, image.cells, image.step), (second, -image.cells, -image.step)] {
                let half = HalfStick { atom, shape: StickShape { offsets: [offset, offset + step / 2.0], radius } };
                by_neighbour.entry(cells.to_array()).or_default().try_push(half)?;
            }
        }
    }

    // Copies inside the block have every neighbour, and draw all halves as one body.
    let size = UVec3::from(input.replicate).as_ivec3();
    let has_neighbour = |copy: u32, cells: IVec3| {
        let copy = copy as i32;
        let neighbour = IVec3::new(copy % size.x, copy / size.x % size.y, copy / (size.x * size.y)) + cells;
        neighbour.cmpge(IVec3::ZERO).all() && neighbour.cmplt(size).all()
    };
    let reach = by_neighbour.keys().fold(IVec3::ZERO, |reach, &cells| reach.max(cells.into()));
    let is_inside = |copy: &u32| has_neighbour(*copy, reach) && has_neighbour(*copy, -reach);
    let copies = 0..part.operators.len() as u32;
    let outer = copies.clone().filter(|copy| !is_inside(copy)).try_collect_vec()?;
    let all = by_neighbour.values().flatten().copied().try_collect_vec()?;
    let inside = copies.filter(is_inside).try_collect_vec()?;
    // Where those copies outnumber the cell's atoms, a second body of the cell costs less than twice the instances.
    let inner = if inside.len() > shown.count() && !all.is_empty() {
        *cell = in_copies(cell.clone(), memory::cloned(&outer)?, part)?;
        cell_with_halves(&all, part, graph, input, &radii)?
    } else if inside.is_empty() {
        None
    } else {
        halves_alone(&all, input)?
    };
    bodies.extend(inner.map(|body| in_copies(body, inside, part)).transpose()?);
    for (&cells, halves) in &by_neighbour {
        let copies = outer.iter().copied().filter(|&copy| has_neighbour(copy, cells.into())).try_collect_vec()?;
        bodies.extend(halves_alone(halves, input)?.map(|body| in_copies(body, copies, part)).transpose()?);
    }
    Ok(())
}

/// The halves and the stubs of the bonds that lead out of a crystal's block of cells.
pub fn outer_halves(
    graph: &BondGraph,
    input: &StyleInput,
    radii: impl Fn(u32) -> Radii,
) -> Result<Vec<InstancedBody>, Stopped> {
    let Some((repeats, cell)) = input.repeats.zip(input.structure.cell) else { return Ok(Vec::new()) };
    let mut bodies = Vec::new();
    for Repeated { items, cells } in &repeats.half_bonds {
        let mut halves = Vec::new();
        for &HalfBond { bond, is_stub } in items {
            let ImageBond { bond, step, .. } = repeats.bonds[bond as usize];
            let atom = bond.atoms[0];
            let longest = if is_stub { radii(atom).ball + STUB_LENGTH } else { f32::MAX };
            let half = (step / 2.0).clamp_length_max(longest);
            // Both halves must lie to the same side.
            let sorted = Bond::new(atom, bond.atoms[1], bond.kind);
            let sticks = graph.parallel_sticks(&sorted, || if sorted == bond { step } else { -step }, &radii);
            let shapes = sticks.map(|(offset, radius)| StickShape { offsets: [offset, offset + half], radius });
            halves.try_extend(shapes.map(|shape| HalfStick { atom, shape }))?;
        }
        let operators = cells.iter().map(|&cells| cell.translation(cells)).try_collect_vec()?;
        let copies = Some(copy_numbers(cells, input.replicate)?);
        bodies.extend(halves_alone(&halves, input)?.map(|body| InstancedBody { copies, ..body }.placed(0, &operators)));
    }
    Ok(bodies)
}

/// The numbers of the copies in some cells, which lie in a block of a size or around it.
pub fn copy_numbers(cells: &[IVec3], size: [u32; 3]) -> Result<Arc<Vec<usize>>, Stopped> {
    let size = UVec3::from(size).as_ivec3();
    let number = |&cell: &IVec3| match cell.cmpge(IVec3::ZERO).all() && cell.cmplt(size).all() {
        true => ((cell.z * size.y + cell.y) * size.x + cell.x) as usize,
        false => copy_in_cell(cell.as_i16vec3()),
    };
    Ok(Arc::new(cells.iter().map(number).try_collect_vec()?))
}

/// A body in some copies of a part.
fn in_copies(body: InstancedBody, copies: Vec<u32>, part: &AssemblyPart) -> Result<InstancedBody, Stopped> {
    let operators = copies.iter().map(|&copy| part.operators[copy as usize]).try_collect_vec()?;
    let copies = copies.into_iter().map(|copy| copy as usize).try_collect_vec()?;
    Ok(InstancedBody { copies: Some(Arc::new(copies)), ..body }.placed(0, &operators))
}

/// The cell's balls and sticks, and some halves.
fn cell_with_halves(
    halves: &[HalfStick],
    part: &AssemblyPart,
    graph: &BondGraph,
    input: &StyleInput,
    radii: impl Fn(u32) -> Radii + Sync,
) -> Result<Option<InstancedBody>, Stopped> {
    let build = |spheres, atoms: &[u32]| {
        let sphere_of: HashMap<u32, u32> = atoms.iter().copied().zip(0..).collect();
        let StickList { mut joins, shape } = graph.sticks(atoms, &radii)?;
        let whole = joins.len();
        joins.try_extend(halves.iter().map(|half| [sphere_of[&half.atom]; 2]))?;
        let shape = |stick: usize| if stick < whole { shape(stick) } else { halves[stick - whole].shape };
        Body::new(spheres, StickList { joins, shape })
    };
    let ball = |atom| radii(atom).ball;
    InstancedBody::of_spheres(&input.structure.positions, &part.atoms, None, ball, build, input.progress)
}

/// Some halves, if there are any, each on a hidden sphere of its own.
fn halves_alone(halves: &[HalfStick], input: &StyleInput) -> Result<Option<InstancedBody>, Stopped> {
    let centres = halves.iter().map(|half| input.structure.positions[half.atom as usize]).try_collect_vec()?;
    let radius = |half: u32| halves[half as usize].shape.radius * HIDDEN_SPHERE_SCALE;
    let build = |spheres, order: &[u32]| {
        let joins = inverse_permutation(order)?.into_iter().map(|sphere| [sphere; 2]).try_collect_vec()?;
        Body::of_lines(spheres, StickList { joins, shape: |half: usize| halves[half].shape })
    };
    let all = 0..halves.len() as u32;
    let built = InstancedBody::of_spheres(&centres, std::slice::from_ref(&all), None, radius, build, input.progress)?;
    let Some(built) = built else { return Ok(None) };
    let atoms = built.sources.iter().map(|&half| halves[half as usize].atom).try_collect_vec()?;
    Ok(Some(InstancedBody { sources: Arc::new(atoms), sort: None, ..built }))
}
