//! Surface: the solvent-excluded surface of a layer's atoms, alone or as a part of their molecules.

use super::{Error, InstancedBody, StyleInput, StyleParameters, StyleTraits, Varying};
use crate::model::{AssemblyPart, AtomSet};
use crate::parameter::{choices, parameters};
use crate::shapes::MolecularSurface;
use crate::shapes::mesh_body::VertexOrder;
use crate::shapes::surface::surroundings;

choices! {
    /// What a surface shows of its atoms.
    SurfaceKind "kind of surface" {
        Patch "patch" "These atoms' share of the surface of their chains, open like the wall of a pocket",
        Closed "closed" "A closed surface around these atoms, as if no others were there",
        Pockets "pockets cavities" "Only the walls of pockets and cavities",
    }
}

parameters! {
    /// A surface has no sizes of its own: it follows the atoms' radii.
    pub struct SurfaceParameters {
        /// What a surface shows of its atoms
        surface_kind: SurfaceKind = SurfaceKind::Patch, "Kind";
    }
}

impl StyleParameters for SurfaceParameters {
    const TRAITS: StyleTraits =
        StyleTraits { prefix: "surface", needs_bonds: false, shows_atoms: false, joins_layers: false };

    fn bodies(values: &Varying<Self>, input: &StyleInput) -> Result<Vec<InstancedBody>, Error> {
        let structure = input.structure;
        let atoms_of = |part: &AssemblyPart| AtomSet::from_runs(structure.len(), part.atoms.iter().cloned());
        let kind = |atom: usize| values.at(atom as u32).surface_kind;
        // Each part with all atoms that shape its surface. The parts of an assembly need not lie together.
        let widen = |part: &AssemblyPart| {
            let mut atoms = atoms_of(part);
            let patches = atoms.clone().filter(|(): &mut (), atom| kind(atom) != SurfaceKind::Closed);
            if !patches.is_empty() {
                let others = if input.parts.len() == 1 { values.context.clone() - &atoms } else { AtomSet::default() };
                atoms = atoms | &surroundings(structure, &(patches | &others))?;
            }
            Ok(AssemblyPart { atoms: atoms.runs().collect(), operators: part.operators.clone() })
        };
        let wide = input.parts.iter().map(widen).collect::<Result<Vec<_>, Error>>()?;
        let surface = MolecularSurface::new(structure, &wide);
        input.for_each_part(|part, _| {
            let whole = &wide[input.parts.element_offset(part).unwrap_or_default()];
            let shows_pockets = part.atom_indices().any(|atom| kind(atom) == SurfaceKind::Pockets);
            let is_shell = shows_pockets || whole.atom_count() > part.atom_count();
            let mesh = if shows_pockets {
                surface.pockets(whole, &atoms_of(part), input.progress)?
            } else if is_shell {
                surface.patch(whole, &atoms_of(part), input.progress)?
            } else {
                surface.mesh(part, input.progress)?
            };
            let instanced = InstancedBody::of_mesh(mesh, VertexOrder::Scattered, input.progress)?;
            Ok(instanced.map(|instanced| InstancedBody { is_shell, ..instanced }))
        })
    }

    fn interior(input: &StyleInput) -> Result<Vec<InstancedBody>, Error> {
        input.spheres_alone(|atom| input.structure.radius(atom as usize))
    }
}
