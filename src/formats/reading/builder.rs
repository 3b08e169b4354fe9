//! Builds a structure: atoms are added a row at a time, and the blocks of a file are joined.

use glam::Vec3;

use super::elements::guess_elements;
use super::permutation::RowOrder;
use super::{
    ElementSource, FITTED_RADIUS_PER_DISTANCE, Result, RowAccumulator, Scanner, element_of_mass, finite,
    leading_letters, neighbour_distance,
};
use crate::model::{Bond, Column, Element, Labels, Shared, Structure, Values, packed};
use crate::progress::memory::{self, TryCollect, TryGrow};

/// No atom that has given mass to hydrogens is heavier.
const MAX_REPARTITIONED_MASS: f64 = 17.0;
const MIN_ATOM_MASS: f64 = 0.9;

/// What a file says of a residue.
#[derive(Default)]
pub struct ResidueRecord<'a> {
    pub name: &'a [u8],
    pub number: i32,
    pub insertion: u8,
    pub chain: &'a [u8],
    pub segment: &'a [u8],
}

#[derive(Default)]
pub struct StructureBuilder {
    pub structure: Structure,
    /// What each atom's element is known from. It is empty where none is to be guessed.
    pub element_sources: Vec<ElementSource>,
    /// Hashes of what tells the first and the last residue from their neighbours.
    first_key: Option<u64>,
    last_key: Option<u64>,
}

impl StructureBuilder {
    /// A builder with extra columns, which are then filled by their places: first the integers, then the reals.
    pub fn with_columns(integers: &[&str], reals: &[&str]) -> Self {
        let mut builder = Self::default();
        integers.iter().for_each(|name| builder.add_column(name, Values::Integer(Shared::default())));
        reals.iter().for_each(|name| builder.add_column(name, Values::Real(Shared::default())));
        builder
    }

    /// Adds a extra column, in the next place.
    pub fn add_column(&mut self, name: &str, values: Values) {
        self.structure.columns.push(Column { name: name.to_owned(), values });
    }

    /// Adds a named atom, whose element is guessed at the end unless the file states it.
    #[inline]
    pub fn push_atom(&mut self, name: &[u8], element: Option<Element>, position: Vec3) -> Result<()> {
        self.structure.names.push(name)?;
        self.structure.elements.try_push(element.unwrap_or(Element::X))?;
        self.structure.positions.try_push(position)?;
        Ok(self.element_sources.try_push(if element.is_some() {
            ElementSource::Stated
        } else {
            ElementSource::Name
        })?)
    }

    /// Adds an atom of a topology, whose element follows from its mass or else from its name.
    pub fn push_atom_of_mass(&mut self, name: &[u8], mass: f64) -> Result<()> {
        // Mass that was shifted onto hydrogens can make a light atom match another element, so its name must agree.
        let named =
            || leading_letters(name).get(..1).and_then(Element::from_symbol).filter(|named| named.number() <= 8);
        let element = element_of_mass(mass)
            .filter(|&element| mass > MAX_REPARTITIONED_MASS || named().is_none_or(|named| named == element));
        // Lone pairs and Drude particles have next to no mass.
        self.push_atom(name, element.or((mass < MIN_ATOM_MASS).then_some(Element::X)), Vec3::ZERO)?;
        match element {
            Some(_) if element != named() => self.set_element_source(ElementSource::of_mass(mass)),
            None if mass > MAX_REPARTITIONED_MASS => self.set_element_source(ElementSource::NameAgainstMass),
            _ => {}
        }
        Ok(())
    }

    /// Says what the last atom's element is known from.
    #[inline]
    pub fn set_element_source(&mut self, source: ElementSource) {
        if let Some(last) = self.element_sources.last_mut() {
            *last = source;
        }
    }

    /// Drops the names of atoms if all are atomic numbers, which say no more than the elements.
    pub fn drop_atomic_numbers(&mut self) {
        if self.structure.names.table().iter().all(|name| name.parse::<i32>().is_ok()) {
            self.structure.names = Labels::default();
            self.element_sources = Vec::new();
        }
    }

    /// Puts the next atom into a residue. A new one begins, and `describe` is asked for it, when `key` changes.
    #[inline]
    pub fn enter_residue<'a, const N: usize>(
        &mut self,
        key: [&[u8]; N],
        describe: impl FnOnce() -> Result<ResidueRecord<'a>>,
    ) -> Result<()> {
        let mix = |hash: u64, bytes| (hash ^ packed(bytes)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
        let key = key.iter().fold(1, |hash, part| part.chunks(8).fold(!hash, mix));
        if self.last_key != Some(key) {
            self.begin_residue(&describe()?)?;
            self.first_key.get_or_insert(key);
            self.last_key = Some(key);
        }
        Ok(())
    }

    /// Begins a residue at the next atom.
    pub fn begin_residue(&mut self, residue: &ResidueRecord) -> Result<()> {
        let start = self.structure.len() as u32;
        let insertion = if residue.insertion.is_ascii_graphic() { residue.insertion } else { 0 };
        self.structure.residues.push(start, residue.name, residue.number, insertion)?;
        self.enter_chain(start, residue.chain, residue.segment)
    }

    fn enter_chain(&mut self, start: u32, name: &[u8], segment: &[u8]) -> Result<()> {
        let chains = &mut self.structure.chains;
        let is_last =
            |labels: &Labels, text: &[u8]| labels.get(labels.len() - 1).bytes().eq(text.trim_ascii().iter().copied());
        if chains.starts.is_empty() || !is_last(&chains.names, name) || !is_last(&chains.segments, segment) {
            chains.starts.try_push(start)?;
            chains.names.push(name)?;
            chains.segments.push(segment)?;
        }
        Ok(())
    }

    /// Adds a value to a column of reals. NaN stands for one that is missing or not finite.
    #[inline]
    pub fn push_real(&mut self, column: usize, value: Option<f64>) -> Result<()> {
        if let Values::Real(values) = &mut self.structure.columns[column].values {
            values.try_push(value.and_then(finite).unwrap_or(f32::NAN))?;
        }
        Ok(())
    }

    #[inline]
    pub fn push_integer(&mut self, column: usize, value: i32) -> Result<()> {
        if let Values::Integer(values) = &mut self.structure.columns[column].values {
            values.try_push(value)?;
        }
        Ok(())
    }

    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self {
            structure: self.structure.try_clone()?,
            element_sources: memory::cloned(&self.element_sources)?,
            ..*self
        })
    }

    /// Puts the atoms in another order. Residues and bonds are left as they are.
    pub fn reorder(&mut self, order: &impl RowOrder) -> Result<()> {
        let structure = &mut self.structure;
        for column in &mut structure.columns {
            match &mut column.values {
                Values::Real(values) => order.apply(values)?,
                Values::Integer(values) => order.apply(values)?,
                Values::Text(labels) => order.apply(labels.codes_mut())?,
            }
        }
        order.apply(structure.names.codes_mut())?;
        order.apply(&mut structure.types)?;
        order.apply(&mut structure.elements)?;
        order.apply(&mut structure.positions)?;
        order.apply(&mut self.element_sources)?;
        order.apply(&mut structure.altlocs)?;
        Ok(order.apply(&mut structure.hetero)?)
    }

    /// Drops the columns that say nothing, guesses missing elements, and leaves each bond once.
    pub fn finish(self, input: &mut Scanner) -> Result<Structure> {
        self.finish_with(&mut input.warnings)
    }

    /// The same for atoms that come from no file.
    pub fn finish_with(self, warnings: &mut Vec<String>) -> Result<Structure> {
        let Self { mut structure, element_sources, .. } = self;
        if structure.altlocs.iter().all(|&altloc| altloc == 0) {
            structure.altlocs = Vec::new();
        }
        if !structure.hetero.contains(&true) {
            structure.hetero = Vec::new();
        }
        structure.columns.retain(|column| match &column.values {
            Values::Real(values) => values.iter().any(|value| !value.is_nan()),
            Values::Integer(values) => column.name != "formal_charge" || values.iter().any(|&value| value != 0),
            Values::Text(_) => true,
        });
        warnings.extend(guess_elements(&mut structure, &element_sources)?);
        // Without an early exit, they are checked with vector instructions.
        let has_unknown = || structure.elements.iter().fold(false, |any, &element| any | (element == Element::X));
        if structure.bead_radius.is_none() && !structure.types.is_empty() && has_unknown() {
            structure.bead_radius =
                neighbour_distance(&structure.positions).map(|distance| FITTED_RADIUS_PER_DISTANCE * distance);
        }
        Ok(Structure { bonds: Bond::distinct(structure.bonds.take()).into(), ..structure })
    }
}

impl RowAccumulator for StructureBuilder {
    fn empty_like(&self) -> Self {
        let mut empty = Self::default();
        self.structure.columns.iter().for_each(|column| empty.add_column("", column.values.empty_like()));
        empty
    }

    fn reserve(&mut self, rows: usize) -> Result<()> {
        let structure = &mut self.structure;
        let atoms = structure.len().max(1);
        for column in &mut structure.columns {
            match &mut column.values {
                Values::Real(values) => reserve_rows(values, atoms, rows)?,
                Values::Integer(values) => reserve_rows(values, atoms, rows)?,
                Values::Text(labels) => reserve_rows(labels.codes_mut(), atoms, rows)?,
            }
        }
        reserve_rows(structure.names.codes_mut(), atoms, rows)?;
        reserve_rows(&mut structure.types, atoms, rows)?;
        reserve_rows(&mut structure.elements, atoms, rows)?;
        reserve_rows(&mut structure.positions, atoms, rows)?;
        reserve_rows(&mut self.element_sources, atoms, rows)
    }

    fn append(&mut self, next: Self) -> Result<()> {
        let offset = self.structure.len() as u32;
        let from = next.structure;
        for (row, start) in from.chains.starts.iter().enumerate() {
            self.enter_chain(
                offset + start,
                from.chains.names.get(row).as_bytes(),
                from.chains.segments.get(row).as_bytes(),
            )?;
        }

        let to = &mut self.structure;
        let continued = usize::from(next.first_key.is_some() && next.first_key == self.last_key);
        to.residues.starts.try_extend(from.residues.starts[continued..].iter().map(|start| offset + start))?;
        to.residues.names.append(from.residues.names, continued)?;
        to.residues.numbers.try_extend_from_slice(&from.residues.numbers[continued..])?;
        to.residues.insertions.try_extend_from_slice(&from.residues.insertions[continued..])?;
        self.last_key = next.last_key.or(self.last_key);

        self.element_sources.try_extend(next.element_sources)?;
        to.positions.try_extend_from_slice(&from.positions)?;
        to.elements.try_extend(from.elements)?;
        to.names.append(from.names, 0)?;
        to.altlocs.try_extend(from.altlocs)?;
        to.hetero.try_extend(from.hetero)?;
        to.types.try_extend(from.types)?;
        for (to, from) in to.columns.iter_mut().zip(from.columns) {
            match (&mut to.values, from.values) {
                (Values::Real(to), Values::Real(from)) => to.try_extend_from_slice(&from)?,
                (Values::Integer(to), Values::Integer(from)) => to.try_extend_from_slice(&from)?,
                (Values::Text(to), Values::Text(from)) => to.append(from, 0)?,
                _ => unreachable!("a block's builder has the columns of the file's"),
            }
        }
        Ok(())
    }
}

/// Atoms of which nothing else is known, as in a trajectory.
pub fn coordinates_only(positions: Vec<Vec3>) -> Result<Structure> {
    Ok(Structure { elements: memory::zeroed(positions.len())?, positions: positions.into(), ..Structure::default() })
}

/// Adds a column for each component of some vectors, if there are any: `vx`, `vy` and `vz` for the prefix `v`.
pub fn add_vector_columns(structure: &mut Structure, prefix: &str, vectors: &[Vec3]) -> Result<()> {
    for (axis, name) in ["x", "y", "z"].iter().enumerate().filter(|_| !vectors.is_empty()) {
        let values = vectors.iter().map(|vector| vector[axis]).try_collect_vec()?;
        structure.columns.push(Column { name: format!("{prefix}{name}"), values: Values::Real(values.into()) });
    }
    Ok(())
}

/// Gives a column that has a value for each of so many atoms, if it has any, room for `rows` more.
fn reserve_rows<T: Send>(values: &mut Vec<T>, atoms: usize, rows: usize) -> Result<()> {
    if values.len() == atoms {
        values.make_exact_room(rows)?;
        memory::prefault(values);
    }
    Ok(())
}
