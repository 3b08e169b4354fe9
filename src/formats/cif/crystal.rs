//! Small-molecule crystals: sites in fractional coordinates, and the symmetry operators that fill the cell with them.

use glam::{DAffine3, DMat3, DVec3, Vec3};
use rayon::prelude::*;

use super::block::DataBlock;
use super::symmetry::{group_name, listed_operators, named_operators};
use crate::formats::reading::{ElementSource, Result, Scanner, StructureBuilder, fail, leading_letters};
use crate::model::{Chains, Crystal, Element, Residues};
use crate::progress::memory::{self, TryGrow};

/// A space group has at most 192 operators in its conventional cell.
const MAX_OPERATORS: usize = 1024;
/// The most sites times operators.
const MAX_IMAGES: usize = 50_000_000;
/// Images of a site that are closer than this, in angstroms, are one atom on a special position.
const SAME_ATOM_DISTANCE: f64 = 0.2;
/// So many sites are enough to tell one choice of origin from the other.
const MAX_COMPARED_SITES: usize = 200;

/// Where a symmetry operator puts a site, in fractional coordinates.
struct SiteImage {
    site: u32,
    position: DVec3,
}

/// Replaces the sites by their images in the cell, in angstroms.
pub fn fill_cell(block: &DataBlock, builder: &mut StructureBuilder, input: &mut Scanner) -> Result<()> {
    let Some(cell) = builder.structure.cell else { fail!("fractional coordinates need a cell") };
    let mut operators = listed_operators(block)?;
    if operators.is_empty() {
        let crowding = |operators: &[DAffine3]| crowding(&builder.structure.positions, operators, cell.vectors);
        operators = named_operators(block, cell.vectors, crowding, &mut input.warnings)?;
    }
    builder.structure.crystal = Crystal { cell_group: group_name(block, cell.vectors), ..Crystal::unit_cell() };
    let sites = builder.structure.len();
    if operators.len() > MAX_OPERATORS || operators.len() > 1 && operators.len() * sites > MAX_IMAGES {
        fail!("{} symmetry operators on {sites} sites are too many", operators.len());
    }

    // A label starts with its element, in which `Ca1` is calcium.
    for (site, source) in
        builder.element_sources.iter_mut().enumerate().filter(|(_, source)| **source == ElementSource::Name)
    {
        let letters = leading_letters(builder.structure.names.get(site).as_bytes());
        if let Some(element) = Element::from_symbol(letters).filter(|element| element.symbol().as_bytes() == letters) {
            builder.structure.elements[site] = element;
            *source = ElementSource::Stated;
        }
    }

    let images = |mut images: Vec<SiteImage>, (site, &position): (usize, &Vec3)| {
        add_images(&mut images, site, position, &operators, cell.vectors).map(|()| images)
    };
    let runs: Vec<_> =
        builder.structure.positions.par_iter().enumerate().try_fold(Vec::new, images).collect::<Result<_>>()?;
    let count = runs.iter().map(Vec::len).sum();
    if operators.len() > 1 {
        let mut order = memory::with_capacity(count)?;
        order.extend(runs.iter().flatten().map(|image| image.site));
        builder.reorder(&order)?;
        builder.structure.residues = Residues::default();
        builder.structure.chains = Chains::default();
    }
    // There is a position for each image by now.
    for (position, image) in builder.structure.positions.iter_mut().zip(runs.iter().flatten()) {
        *position = (cell.vectors * image.position).as_vec3();
    }
    Ok(())
}

/// Adds the distinct images of a site, which lie in the cell.
fn add_images(
    images: &mut Vec<SiteImage>,
    site: usize,
    position: Vec3,
    operators: &[DAffine3],
    cell: DMat3,
) -> Result<()> {
    let first = images.len();
    for operator in operators {
        let image = operator.transform_point3(position.as_dvec3());
        // Rounding must not send an atom on a face to the far side.
        let image = image - (image + 1e-6).floor();
        if images[first..]
            .iter()
            .all(|other| distance_squared(cell, image, other.position) > SAME_ATOM_DISTANCE.powi(2))
        {
            images.try_push(SiteImage { site: site as u32, position: image })?;
        }
    }
    Ok(())
}

/// The square of the distance between two fractional positions, less whole cells.
fn distance_squared(cell: DMat3, a: DVec3, b: DVec3) -> f64 {
    (cell * (a - b - (a - b).round())).length_squared()
}

/// How closely some operators pack the first sites, as a sum of r⁻⁶. A wrong origin makes atoms collide.
fn crowding(sites: &[Vec3], operators: &[DAffine3], cell: DMat3) -> Result<f64> {
    let sites = &sites[..sites.len().min(MAX_COMPARED_SITES)];
    let mut images = Vec::new();
    for (site, &position) in sites.iter().enumerate() {
        add_images(&mut images, site, position, operators, cell)?;
    }
    let squares = sites
        .iter()
        .flat_map(|site| images.iter().map(|image| distance_squared(cell, site.as_dvec3(), image.position)));
    Ok(squares.filter(|&square| square > SAME_ATOM_DISTANCE.powi(2)).map(|square| square.powi(-3)).sum())
}
