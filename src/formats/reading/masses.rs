//! The elements of atoms that have masses and no names.

use super::{ElementSource, Result, StructureBuilder, element_of_mass};
use crate::model::{Element, Structure};
use crate::progress::memory::{TryCollect, TryGrow};

const MAX_DISTINCT_MASSES: usize = 256;
/// Those of carbon, nitrogen and oxygen, which are no reduced units though they are whole numbers.
const ROUNDED_MASSES: [f64; 3] = [12.0, 14.0, 16.0];

struct MassMatch {
    mass: f64,
    element: Option<Element>,
}

/// Gives elements to the atoms whose mass matches one. A mass of 1 among no heavier elements is in reduced units.
pub fn match_masses(builder: &mut StructureBuilder, mass: impl Fn(&Structure, usize) -> Option<f64>) -> Result<()> {
    let mut known: Vec<MassMatch> = Vec::new();
    let mut element = |mass: f64| match known.iter().find(|known| known.mass == mass) {
        Some(known) => known.element,
        // So many different masses are those of grains.
        None if known.len() >= MAX_DISTINCT_MASSES => None,
        None => {
            known.push(MassMatch { mass, element: element_of_mass(mass) });
            element_of_mass(mass)
        }
    };
    let structure = &mut builder.structure;
    let elements: Vec<_> =
        (0..structure.len()).map(|atom| mass(structure, atom).and_then(&mut element)).try_collect_vec()?;
    let is_real = |known: &MassMatch| known.element.is_some() && known.mass.fract() != 0.0;
    let rounded = known.iter().any(|known| ROUNDED_MASSES.contains(&known.mass));
    let has_real = known.iter().any(is_real);
    if has_real || rounded {
        builder.element_sources.try_resize(elements.len(), ElementSource::Stated)?;
        for (atom, element) in elements.into_iter().enumerate() {
            if let Some(element) = element {
                structure.elements[atom] = element;
                builder.element_sources[atom] = if has_real { ElementSource::Stated } else { ElementSource::RoundMass };
            }
        }
    }
    Ok(())
}
