//! The bonds between the copies of a replicated cell.
//!
//! Each is drawn as two halves, and a half belongs to the copy of its atom. Halves that lead to the same neighbouring
//! cell make one body, which only the copies that have that neighbour draw. So the block ends as it would written out.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{IVec3, UVec3, Vec3};

use super::bond_sticks::{BondGraph, Radii};
use super::instanced::{InstancedBody, inverse_permutation};
use super::styles::StyleInput;
use crate::cull::{Body, Stick};
use crate::model::{AssemblyPart, AtomSet};
use crate::progress::Stopped;
use crate::progress::memory::{TryCollect, TryGrow};

/// The radius of the sphere that a half hangs from, over its own. It lies hidden in the atom's ball.
const HIDDEN_SPHERE_SCALE: f32 = 0.01;

/// Half of a stick, from an atom to the middle of its bond.
#[derive(Clone, Copy)]
struct HalfStick {
    atom: u32,
    ends: [Vec3; 2],
    radius: f32,
}

/// The bodies of the bonds between the copies of the one part that a replicated cell has.
pub fn bodies(
    graph: &BondGraph,
    input: &StyleInput,
    radii: impl Fn(u32) -> Radii,
) -> Result<Vec<InstancedBody>, Stopped> {
    let [part] = input.parts else { return Ok(Vec::new()) };
    if graph.between_copies().is_empty() {
        return Ok(Vec::new());
    }
    let shown = AtomSet::from_runs(input.structure.len(), part.atoms.iter().cloned());
    let mut by_neighbour: BTreeMap<[i32; 3], Vec<HalfStick>> = BTreeMap::new();
    for image in graph.between_copies() {
        let [first, second] = image.bond.atoms;
        if !(shown.contains(first as usize) && shown.contains(second as usize)) {
            continue;
        }
        for (offset, radius) in graph.parallel_sticks(&image.bond, image.step, &radii) {
            for (atom, cells, step) in [(first, image.cells, image.step), (second, -image.cells, -image.step)] {
                let start = input.structure.positions[atom as usize] + offset;
                let half = HalfStick { atom, ends: [start, start + step / 2.0], radius };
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
    let mut bodies = Vec::from_iter(body(&all, copies.filter(is_inside).try_collect_vec()?, part, input)?);
    for (&cells, halves) in &by_neighbour {
        let copies = outer.iter().copied().filter(|&copy| has_neighbour(copy, cells.into())).try_collect_vec()?;
        bodies.extend(body(halves, copies, part, input)?);
    }
    Ok(bodies)
}

/// Some halves in some copies of a part, if there are any of both.
fn body(
    halves: &[HalfStick],
    copies: Vec<u32>,
    part: &AssemblyPart,
    input: &StyleInput,
) -> Result<Option<InstancedBody>, Stopped> {
    if copies.is_empty() {
        return Ok(None);
    }
    let centres = halves.iter().map(|half| input.structure.positions[half.atom as usize]).try_collect_vec()?;
    let radius = |half: u32| halves[half as usize].radius * HIDDEN_SPHERE_SCALE;
    let build = |spheres, order: &[u32], origin: Vec3| {
        let stick = |(half, sphere): (&HalfStick, u32)| Stick {
            ends: half.ends.map(|end| end - origin),
            radius: half.radius,
            joins: [sphere; 2],
        };
        Body::of_bonds(spheres, halves.iter().zip(inverse_permutation(order)?).map(stick).try_collect_vec()?)
    };
    let all = 0..halves.len() as u32;
    let built = InstancedBody::of_spheres(&centres, std::slice::from_ref(&all), None, radius, build, input.progress)?;
    let Some(built) = built else { return Ok(None) };
    let atoms = built.sources.iter().map(|&half| halves[half as usize].atom).try_collect_vec()?;
    let operators = copies.iter().map(|&copy| part.operators[copy as usize]).try_collect_vec()?;
    let built = InstancedBody { sources: Arc::new(atoms), sort: None, copies: Some(Arc::new(copies)), ..built };
    Ok(Some(built.placed(0, &operators)))
}
