//! Small-molecule crystals: sites in fractional coordinates, and the symmetry operators that fill the cell with them.

use glam::{DAffine3, DVec3, DVec4};
use rayon::prelude::*;

use super::block::DataBlock;
use crate::formats::reading::{
    ElementSource, ReadError, Result, Scanner, StructureBuilder, fail, leading_letters, operator_of_rows, real,
};
use crate::model::{Chains, Element, Residues};
use crate::progress::memory::{self, TryGrow};

/// A space group has at most 192 operators in its conventional cell.
const MAX_OPERATORS: usize = 1024;
/// The most sites times operators.
const MAX_IMAGES: usize = 50_000_000;
/// Images of a site that are closer than this, in angstroms, are one atom on a special position.
const SAME_ATOM_DISTANCE: f64 = 0.2;

/// Where a symmetry operator puts a site, in fractional coordinates.
struct SiteImage {
    site: u32,
    position: DVec3,
}

/// Replaces the sites by their images in the cell, in angstroms. `group` is the space group's name unless it is P1.
pub fn fill_cell(
    block: &DataBlock,
    builder: &mut StructureBuilder,
    group: Option<&str>,
    input: &mut Scanner,
) -> Result<()> {
    let Some(cell) = builder.structure.cell else { fail!("fractional coordinates need a cell") };
    let tags = ["space_group_symop_operation_xyz", "symmetry_equiv_pos_as_xyz"];
    let tag = tags.into_iter().find(|tag| !block.text(tag, 0).is_empty()).unwrap_or_default();
    let parse = |text: &str| operator(text).ok_or_else(|| ReadError::expected("a symmetry operator", text.as_bytes()));
    let mut operators = block.rows(tag).map(|row| parse(block.text(tag, row))).collect::<Result<Vec<_>>>()?;
    if operators.is_empty() {
        let warning = |group| format!("the operators of space group {group} are not listed, so the cell is not filled");
        input.warnings.extend(group.map(warning));
        operators.push(DAffine3::IDENTITY);
    }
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

    let images = |mut images: Vec<SiteImage>, (site, position): (usize, &glam::Vec3)| {
        let first = images.len();
        for operator in &operators {
            let image = operator.transform_point3(position.as_dvec3());
            // Rounding must not send an atom on a face to the far side.
            let image = image - (image + 1e-6).floor();
            let distance = |other: DVec3| (cell.vectors * (image - other - (image - other).round())).length_squared();
            if images[first..].iter().all(|other| distance(other.position) > SAME_ATOM_DISTANCE * SAME_ATOM_DISTANCE) {
                images.try_push(SiteImage { site: site as u32, position: image })?;
            }
        }
        Ok(images)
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

/// Reads an operator such as `-y+1/2, x-y, 0.25+z`.
fn operator(text: &str) -> Option<DAffine3> {
    let text = text.to_ascii_lowercase().replace([' ', '*', '\''], "").replace('-', "+-");
    let row = |sum: &str| sum.split('+').filter(|term| !term.is_empty()).map(term).sum::<Option<DVec4>>();
    let operator = operator_of_rows(text.split(',').map(row).collect::<Option<Vec<_>>>()?.try_into().ok()?);
    (operator.is_finite() && (operator.matrix3.determinant().abs() - 1.0).abs() < 1e-3).then_some(operator)
}

/// The coefficients of x, y, z and 1 in a term such as `-x`, `2y` or `1/2`.
fn term(text: &str) -> Option<DVec4> {
    let axis = ['x', 'y', 'z'].iter().position(|&axis| text.contains(axis));
    let factor = text.replace(['x', 'y', 'z'], "");
    let (numerator, denominator) = factor.split_once('/').unwrap_or((&factor, "1"));
    let numerator = match numerator {
        "" => 1.0,
        "-" => -1.0,
        number => real(number.as_bytes())?,
    };
    Some(DVec4::AXES[axis.unwrap_or(3)] * numerator / real(denominator.as_bytes())?)
}
