//! Checks supplied atoms, and makes a structure of them.

use glam::Vec3;

use super::{Atoms, CellKind};
use crate::formats::reading::{
    FITTED_RADIUS_PER_DISTANCE, ReadError, ResidueRecord, Result, StructureBuilder, fail, match_masses,
    neighbour_distance, remove_constraints_between_hydrogens,
};
use crate::formats::units::MAX_FITTED_RADIUS;
use crate::formats::validate::validate;
use crate::model::{Bond, BondKind, Cell, Column, Element, FrameValue, Labels, Structure, Values, printable};
use crate::progress::memory::{self, TryCollect, TryGrow};

/// No supplied radius is larger, in angstroms.
const MAX_RADIUS: f32 = 1e4;

/// The columns that have not been given a meaning yet.
struct Columns(Vec<Column>);

impl Columns {
    fn take(&mut self, name: &str) -> Option<Values> {
        self.0.extract_if(.., |column| column.name == name).last().map(|column| column.values)
    }

    /// They are empty if there is no such column.
    fn texts(&mut self, name: &str) -> Result<Labels> {
        match self.take(name) {
            None => Ok(Labels::default()),
            Some(Values::Text(labels)) => Ok(labels),
            Some(_) => fail!("the column {name} must hold texts"),
        }
    }

    fn integers(&mut self, name: &str) -> Result<Vec<i32>> {
        match self.take(name) {
            None => Ok(Vec::new()),
            Some(Values::Integer(mut values)) => Ok(values.take()),
            Some(_) => fail!("the column {name} must hold whole numbers"),
        }
    }
}

/// The structure of some atoms. What is doubtful in them is added to `warnings`.
pub(super) fn structure(atoms: Atoms, warnings: &mut Vec<String>) -> Result<Structure> {
    let Atoms { positions, columns, bonds, bond_orders, bonds_complete, cell, cell_kind, time, frame_values } = atoms;
    let count = positions.len();
    if let Some(Column { name, values }) = columns.iter().find(|column| column.values.len() != count) {
        fail!("the column {name:.64} has {} values, but there are {count} atoms", values.len());
    }
    let mut columns = Columns(columns);
    let mut builder = StructureBuilder::default();
    add_atoms(&mut builder, &mut columns, count)?;

    let structure = &mut builder.structure;
    structure.positions = positions.into();
    check_positions(structure)?;
    structure.hetero = columns.integers("hetatm")?.iter().map(|&flag| flag != 0).try_collect_vec()?;
    let altlocs = columns.texts("alt")?;
    structure.altlocs = (0..altlocs.len()).map(|atom| letter(&altlocs, atom)).try_collect_vec()?;
    structure.radii = radii(columns.take("vdw"))?;
    structure.types = numeric_types(&columns)?;
    structure.columns = columns.0;
    structure.columns.iter_mut().for_each(|column| column.name = printable(column.name.as_bytes()));
    structure.cell = cell.map(checked_cell).transpose()?;
    structure.crystal.is_unit_cell = cell.is_some() && cell_kind == CellKind::UnitCell;
    structure.time = time.filter(|time| time.is_finite());
    let frame_values = frame_values.iter().take(FrameValue::MAX_COUNT);
    structure.frame_values =
        frame_values.filter_map(|(name, &value)| FrameValue::new(&printable(name.as_bytes()), Some(value))).collect();
    structure.bonds_complete = bonds_complete;

    let mut structure = builder.finish_with(warnings)?;
    add_bonds(&mut structure, &bonds, &bond_orders)?;
    Ok(structure)
}

fn check_positions(structure: &Structure) -> Result<()> {
    validate(structure).map_err(|cause| {
        let not_finite = structure.positions.iter().enumerate().find(|(_, position)| !position.is_finite());
        not_finite.map_or(cause, |(row, position)| {
            ReadError::new(format_args!("positions must be finite, but row {row} is {position}"))
        })
    })
}

/// Gives particles that have no element and no size a radius at which neighbours just overlap.
pub(super) fn fit_radius(structure: &mut Structure) {
    let is_unknown = |structure: &Structure| structure.elements.iter().all(|&element| element == Element::X);
    if structure.bead_radius.is_none() && structure.radii.is_empty() && is_unknown(structure) {
        structure.bead_radius =
            neighbour_distance(&structure.positions).map(|distance| FITTED_RADIUS_PER_DISTANCE * distance);
    }
    structure.bead_radius = structure.bead_radius.map(|radius| radius.min(MAX_FITTED_RADIUS));
}

/// Adds the elements, names and residues.
fn add_atoms(builder: &mut StructureBuilder, columns: &mut Columns, count: usize) -> Result<()> {
    let elements = columns.take("elem");
    let has_elements = elements.is_some();
    let stated = stated_elements(elements, count)?;
    let names = columns.texts("name")?;
    let residues = ResidueColumns::take(columns)?;
    let masses = columns.0.iter().find(|column| column.name == "mass");
    let mass = |atom| masses?.number(atom);
    if names.is_empty() && residues.is_empty() && (has_elements || masses.is_none()) {
        builder.structure.elements = stated.iter().map(|element| element.unwrap_or(Element::X)).try_collect_vec()?;
        return Ok(());
    }
    for (atom, element) in stated.into_iter().enumerate() {
        if !residues.is_empty() && (atom == 0 || residues.key(atom) != residues.key(atom - 1)) {
            builder.begin_residue(&residues.record(atom))?;
        }
        let name = names.get(atom).as_bytes();
        match (element, mass(atom)) {
            (None, Some(mass)) if !names.is_empty() => builder.push_atom_of_mass(name, mass)?,
            _ => builder.push_atom(name, element, Vec3::ZERO)?,
        }
    }
    if names.is_empty() {
        builder.structure.names = names;
        builder.element_sources = Vec::new();
        if !has_elements && masses.is_some() {
            match_masses(builder, |_, atom| mass(atom))?;
        }
    }
    Ok(())
}

fn stated_elements(values: Option<Values>, count: usize) -> Result<Vec<Option<Element>>> {
    match values {
        None => Ok(memory::filled(None, count)?),
        Some(Values::Text(labels)) => {
            let element = |symbol: &String| match Element::from_symbol(symbol.as_bytes()) {
                None if !symbol.is_empty() => fail!("{symbol:.20?} is no element's symbol"),
                element => Ok(element),
            };
            let table = labels.table().iter().map(element).collect::<Result<Vec<_>>>()?;
            Ok(labels.codes().iter().map(|&code| table[code as usize]).try_collect_vec()?)
        }
        Some(Values::Integer(numbers)) => {
            const LAST_ELEMENT: i32 = 118;
            if let Some(number) = numbers.iter().find(|number| !(0..=LAST_ELEMENT).contains(number)) {
                fail!("{number} is no atomic number");
            }
            let table = Vec::from_iter((0..=LAST_ELEMENT as u16).map(Element::from_number));
            Ok(numbers.iter().map(|&number| table[number as usize]).try_collect_vec()?)
        }
        Some(Values::Real(_)) => fail!("elements must be symbols or atomic numbers"),
    }
}

/// What is given of each atom's residue. Each column is empty, or has a value for each atom.
struct ResidueColumns {
    names: Labels,
    insertions: Labels,
    chains: Labels,
    segments: Labels,
    numbers: Vec<i32>,
    indices: Vec<i32>,
}

impl ResidueColumns {
    fn take(columns: &mut Columns) -> Result<Self> {
        Ok(Self {
            names: columns.texts("resn")?,
            insertions: columns.texts("insertion")?,
            chains: columns.texts("chain")?,
            segments: columns.texts("segi")?,
            numbers: columns.integers("resi")?,
            indices: columns.integers("residue")?,
        })
    }

    fn is_empty(&self) -> bool {
        self.names.is_empty() && self.chains.is_empty() && self.segments.is_empty() && self.numbers.is_empty()
    }

    /// What the atoms of one residue share.
    fn key(&self, atom: usize) -> impl PartialEq {
        let texts = [&self.names, &self.insertions, &self.chains, &self.segments].map(|texts| texts.codes().get(atom));
        (texts, self.numbers.get(atom), self.indices.get(atom))
    }

    fn record(&self, atom: usize) -> ResidueRecord<'_> {
        ResidueRecord {
            name: self.names.get(atom).as_bytes(),
            number: self.numbers.get(atom).copied().unwrap_or(1),
            insertion: letter(&self.insertions, atom),
            chain: self.chains.get(atom).as_bytes(),
            segment: self.segments.get(atom).as_bytes(),
        }
    }
}

/// The first letter of a row, or 0.
fn letter(labels: &Labels, row: usize) -> u8 {
    labels.get(row).bytes().next().filter(u8::is_ascii_graphic).unwrap_or(0)
}

fn radii(values: Option<Values>) -> Result<Vec<f32>> {
    let radii = match values {
        None => Vec::new(),
        Some(Values::Real(mut radii)) => radii.take(),
        Some(_) => fail!("radii must be real numbers"),
    };
    match radii.iter().position(|&radius| !(radius > 0.0 && radius <= MAX_RADIUS)) {
        Some(atom) => fail!("a radius must be above 0 and at most 10,000 Å, but one is {}", radii[atom]),
        None => Ok(radii),
    }
}

/// Types that have names are only a column.
fn numeric_types(columns: &Columns) -> Result<Vec<u16>> {
    let mut types = Vec::new();
    if let Some(Column { values: Values::Integer(numbers), .. }) = columns.0.iter().find(|column| column.name == "type")
    {
        types.make_exact_room(numbers.len())?;
        for &number in numbers {
            let wrong = |_| ReadError::new(format_args!("a type must be from 0 to 65,535, but one is {number}"));
            types.push(number.try_into().map_err(wrong)?);
        }
    }
    Ok(types)
}

fn checked_cell(Cell { origin, vectors, periodic }: Cell) -> Result<Cell> {
    let cell = Cell::of_any_size(origin, vectors, periodic);
    cell.ok_or_else(|| ReadError::new("the cell's edges must be finite, and enclose a volume"))
}

/// The elements must be known, since a metal's bonds are coordination.
fn add_bonds(structure: &mut Structure, pairs: &[[u32; 2]], orders: &[u8]) -> Result<()> {
    if !orders.is_empty() && orders.len() != pairs.len() {
        fail!("there are {} bonds, but {} orders", pairs.len(), orders.len());
    }
    let mut bonds = memory::with_capacity(pairs.len())?;
    for (index, &[first, second]) in pairs.iter().enumerate() {
        if first.max(second) as usize >= structure.len() || first == second {
            fail!("bond {index} joins atoms {first} and {second}, but needs two of the {} atoms", structure.len());
        }
        let order = orders.get(index).copied().unwrap_or(1);
        let Some(kind) = BondKind::of_order(order) else {
            fail!("bond {index} has the order {order}, but orders are 1 to 3, or 4 for aromatic");
        };
        bonds.push(structure.bond(first, second, kind));
    }
    structure.bonds = Bond::distinct(bonds).into();
    if pairs.is_empty() { Ok(()) } else { remove_constraints_between_hydrogens(structure) }
}
