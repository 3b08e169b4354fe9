//! The types, sizes and bonds of a frame's particles, which most frames of a GSD file share.

use std::sync::Arc;

use glam::Vec3;
use parking_lot::Mutex;

use super::fields::Fields;
use crate::analysis::name_chains;
use crate::formats::reading::{Result, Scanner, StructureBuilder, fail};
use crate::model::{Bond, BondKind, Element, MAX_COORDINATE, Structure};
use crate::progress::memory::{self, TryCollect, TryGrow};

/// The radius of a particle whose diameter is not given.
pub const DEFAULT_RADIUS: f32 = 0.5;
/// The chunks that a topology is made of.
const SOURCES: [&str; 6] = [
    "particles/types",
    "particles/typeid",
    "particles/type_shapes",
    "particles/diameter",
    "bonds/group",
    "constraints/group",
];

/// The topology of the last frame that was read after the first.
#[derive(Default)]
pub struct TopologyCache(Mutex<Option<Arc<Topology>>>);

struct Topology {
    sources: Fields,
    /// Without positions.
    particles: Structure,
}

impl TopologyCache {
    /// A frame's particles at their positions, with no extra columns.
    pub fn particles(&self, fields: &Fields, positions: Vec<Vec3>, input: &mut Scanner) -> Result<Structure> {
        if input.frame == 0 {
            return particles(fields, positions, input);
        }
        let sources = fields.only(&SOURCES);
        let known = self.0.lock().clone();
        let fits =
            |known: &Arc<Topology>| known.particles.elements.len() == positions.len() && known.sources.is(&sources);
        let (topology, positions) = match known.filter(fits) {
            Some(known) => (known, positions),
            None => {
                let mut particles = particles(fields, positions, input)?;
                name_chains(&mut particles)?;
                let positions = particles.positions.take();
                (Arc::new(Topology { sources, particles: particles.into_topology() }), positions)
            }
        };
        *self.0.lock() = Some(Arc::clone(&topology));
        Ok(Structure { positions: positions.into(), ..topology.particles.try_clone()? })
    }

    /// The bytes that it has allocated, beside the chunks.
    pub fn bytes(&self) -> usize {
        self.0.lock().as_ref().map_or(0, |topology| topology.particles.bytes())
    }
}

fn particles(fields: &Fields, positions: Vec<Vec3>, input: &mut Scanner) -> Result<Structure> {
    let count = positions.len();
    let mut builder = StructureBuilder::default();
    builder.structure.positions = positions.into();
    builder.structure.elements = memory::filled(Element::X, count)?;
    add_types(&mut builder.structure, fields)?;
    builder.structure.radii = radii(fields, &builder.structure.types)?;
    builder.structure.bonds = bonds(fields, count, input)?.into();
    let structure = builder.finish(input)?;
    // HOOMD's forces ignore the diameter, so a model in other units leaves it out, and its particles lie closer.
    let bead_radius = structure.bead_radius.map(|fitted| fitted.min(DEFAULT_RADIUS));
    Ok(Structure { bead_radius, bonds_complete: true, ..structure })
}

/// Gives each particle its type's number, from 1, and that type's name.
fn add_types(structure: &mut Structure, fields: &Fields) -> Result<()> {
    let default = ["A".to_owned()];
    let names = Some(fields.texts("particles/types")).filter(|names| !names.is_empty()).unwrap_or(&default);
    let ids = fields.integers("particles/typeid");
    let types = ids.iter().fold(0, |most, &id| most.max(id as u32)) as usize + 1;
    if types > usize::from(u16::MAX) {
        fail!("there are more than {} types", u16::MAX);
    }
    structure.types = match ids {
        [] => memory::filled(1, structure.len())?,
        _ => ids.iter().map(|&id| id as u16 + 1).try_collect_vec()?,
    };
    for id in 0..types {
        structure.names.push(names.get(id).map_or(&[], String::as_bytes))?;
    }
    let codes = structure.names.codes();
    let codes = structure.types.iter().map(|&kind| codes[usize::from(kind) - 1]).try_collect_vec()?;
    *structure.names.codes_mut() = codes;
    Ok(())
}

/// From the diameters of the types if all are spheres, else from those of the particles. It is empty if neither serves.
fn radii(fields: &Fields, types: &[u16]) -> Result<Vec<f32>> {
    let sphere_diameter = |shape: &String| {
        let shape: serde_json::Value = serde_json::from_str(shape).ok()?;
        shape["diameter"].as_f64().filter(|_| shape["type"] == "Sphere").map(|diameter| diameter as f32)
    };
    let by_type: Option<Vec<f32>> = fields.texts("particles/type_shapes").iter().map(sphere_diameter).collect();
    let radii = match by_type.filter(|diameters| !diameters.is_empty()) {
        Some(diameters) => {
            let radius = |&kind: &u16| diameters.get(usize::from(kind) - 1).map_or(DEFAULT_RADIUS, |size| size / 2.0);
            types.iter().map(radius).try_collect_vec()?
        }
        None => fields.reals("particles/diameter").iter().map(|diameter| diameter / 2.0).try_collect_vec()?,
    };
    let are_sound = radii.iter().all(|radius| radius.is_normal() && (0.0..MAX_COORDINATE).contains(radius));
    Ok(if are_sound { radii } else { Vec::new() })
}

/// Bonds and distance constraints.
fn bonds(fields: &Fields, particles: usize, input: &mut Scanner) -> Result<Vec<Bond>> {
    let mut bonds = Vec::new();
    for name in ["bonds/group", "constraints/group"] {
        let (pairs, _) = fields.integers(name).as_chunks();
        bonds.try_extend(pairs.iter().map(|&[a, b]| Bond::new(a as u32, b as u32, BondKind::Single)))?;
    }
    let stated = bonds.len();
    bonds.retain(|bond| (bond.atoms[1] as usize) < particles);
    if bonds.len() < stated {
        input.warnings.push("some bonds are to particles that their frame lacks, and are left out".into());
    }
    Ok(bonds)
}
