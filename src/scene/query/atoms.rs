//! A file's atoms at one frame, step by step: as written, with their types, after the modifiers, and as placed.
//!
//! A step that has nothing to do gives the structure of the one before.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DAffine3, DMat3, Vec3};

use super::reading::GivenValues;
use super::{Query, QueryContext, SelectedAtoms, WrittenAtoms, changes, select};
use crate::analysis::{self, Boundary, Molecules, PairCutoff, ReferenceFrame, Repair};
use crate::model::{AssemblyPart, AtomSet, Bond, Cell, Column, Element, Structure};
use crate::progress::memory::{self, TryCollect};
use crate::scene::{
    AtomChanges, Cutoff, DataSource, ElementPair, Error, File, FileId, FitPlane, Modifiers, ParticleType, Selection,
    Transform,
};

static NO_CHANGES: AtomChanges = AtomChanges::NONE;
static NO_COLUMNS: BTreeMap<String, DataSource> = BTreeMap::new();
static NO_MODIFIERS: Modifiers = Modifiers { whole: false, centre: None, wrap: None, fit: None, fit_plane: None };

/// Implements [`Query`] for a step that gives a structure, by its method `apply` and the step before it.
macro_rules! structure_query {
    ($step:ident, $before:ident) => {
        impl Query for $step<'_> {
            type Output = Structure;

            fn compute(&self, context: QueryContext) -> Result<Structure, Error> {
                self.apply(context).map(Structure::with_shared_positions)
            }

            fn bytes(structure: &Structure) -> usize {
                structure.bytes()
            }

            fn frame(&self) -> Option<usize> {
                self.$before.frame()
            }
        }
    };
}

/// The atoms with the elements and radii of a table of types and the columns that they have been given, and after any
/// that have been altered or removed.
#[derive(Clone, Copy, Hash)]
pub struct TypedAtoms<'a> {
    pub written: WrittenAtoms<'a>,
    types: &'a BTreeMap<u16, ParticleType>,
    columns: &'a BTreeMap<String, DataSource>,
    /// They change no atom, but all that follows from bonds.
    pub cutoffs: &'a BTreeMap<ElementPair, Cutoff>,
    pub changes: &'a AtomChanges,
}

structure_query!(TypedAtoms, written);

impl TypedAtoms<'_> {
    pub fn get(&self, context: QueryContext) -> Result<Arc<Structure>, Error> {
        let is_as_written = self.types.is_empty() && self.columns.is_empty() && self.changes.is_empty();
        if is_as_written { context.get(&self.written) } else { context.get(self) }
    }

    /// The same with none altered or removed.
    pub fn unchanged(self) -> Self {
        Self { changes: &NO_CHANGES, ..self }
    }

    /// The same in another frame.
    pub fn at(self, frame: usize) -> Self {
        Self { written: WrittenAtoms { frame, ..self.written }, ..self }
    }

    /// The same in the frame that decides the bonds and the selections by name.
    pub fn topology(self) -> Self {
        if self.written.has_fixed_topology { self.at(0) } else { self }
    }

    fn apply(&self, context: QueryContext) -> Result<Structure, Error> {
        if !self.changes.is_empty() {
            return changes::changed_atoms(context, *self);
        }
        if !self.columns.is_empty() {
            return self.with_given_columns(context);
        }
        let written = context.get(&self.written)?;
        let mut elements = vec![None; 1 << u16::BITS];
        let mut radii = vec![None; 1 << u16::BITS];
        for (&number, particle) in self.types {
            let symbol = particle.element.as_ref();
            elements[usize::from(number)] = symbol.and_then(|symbol| Element::from_symbol(symbol.as_bytes()));
            radii[usize::from(number)] = particle.radius;
        }
        let mut structure = written.try_clone()?;
        if elements.iter().any(Option::is_some) {
            structure.unit = structure.unit.of_atoms();
        }
        let numbers = written.types.iter().map(|&number| usize::from(number));
        for (element, number) in structure.elements.iter_mut().zip(numbers.clone()) {
            *element = elements[number].unwrap_or(*element);
        }
        if self.types.values().any(|particle| particle.radius.is_some()) {
            let radius = |(atom, number): (usize, usize)| radii[number].unwrap_or_else(|| structure.radius(atom));
            structure.radii = numbers.enumerate().map(radius).try_collect_vec()?;
        }
        Ok(structure)
    }

    /// A frame with another number of atoms lacks them.
    fn with_given_columns(self, context: QueryContext) -> Result<Structure, Error> {
        let mut structure = Self { columns: &NO_COLUMNS, ..self }.get(context)?.try_clone()?;
        for (name, source) in self.columns {
            let values = context.get(&GivenValues(source))?.as_ref().clone();
            structure.columns.retain(|column| column.name != *name);
            if values.len() == structure.len() {
                structure.columns.push(Column { name: name.clone(), values });
            }
        }
        Ok(structure)
    }
}

/// The atoms after the repair of periodic boundaries and the fit.
#[derive(Clone, Copy, Hash)]
pub struct ModifiedAtoms<'a> {
    pub file: FileId,
    pub typed: TypedAtoms<'a>,
    pub(super) modifiers: &'a Modifiers,
}

structure_query!(ModifiedAtoms, typed);

impl<'a> ModifiedAtoms<'a> {
    pub fn get(&self, context: QueryContext) -> Result<Arc<Structure>, Error> {
        if *self.modifiers == NO_MODIFIERS { self.typed.get(context) } else { context.get(self) }
    }

    /// The same in another frame.
    pub fn at(self, frame: usize) -> Self {
        Self { typed: self.typed.at(frame), ..self }
    }

    /// The same with none altered or removed.
    pub fn unchanged(self) -> Self {
        Self { typed: self.typed.unchanged(), ..self }
    }

    /// The atoms of a selection in this file alone, before the modifiers that wait for them.
    pub fn select_unmodified(&self, context: QueryContext, selection: &Selection) -> Result<Arc<AtomSet>, Error> {
        let alone = PlacedAtoms::unmodified(self.file, self.typed.topology());
        let selected: Arc<SelectedAtoms> = select(context, selection, &[alone])?;
        let none = || Ok(Arc::new(AtomSet::none(self.typed.topology().get(context)?.len())));
        selected.in_file(self.file).cloned().map_or_else(none, Ok)
    }

    /// The positions of a selection in frame 0, which RMSDs refer to, or fits.
    pub fn reference(
        &self,
        context: QueryContext,
        selection: &Selection,
        is_for_fit: bool,
    ) -> Result<Arc<ReferenceFrame>, Error> {
        let atoms = ModifiedAtoms { file: self.file, typed: self.typed.at(0), modifiers: &NO_MODIFIERS };
        context.get(&Reference { atoms, selection, is_for_fit })
    }

    /// Its positions in this frame at the images that match those, unless it has another number of atoms here.
    pub fn follow(
        &self,
        context: QueryContext,
        selection: &Selection,
        reference: &ReferenceFrame,
    ) -> Result<Option<Vec<Vec3>>, Error> {
        let atoms = self.select_unmodified(context, selection)?;
        if atoms.count() != reference.positions().len() {
            return Ok(None);
        }
        let molecules = self.molecules(context, true)?;
        Ok(Some(reference.follow(&mut self.typed.get(context)?.try_clone()?, &molecules, &atoms)?))
    }

    /// Unless they are `needed` and a periodic cell can split them, each atom will do as a molecule.
    pub fn molecules(&self, context: QueryContext, needed: bool) -> Result<Arc<Molecules>, Error> {
        let by_bonds = needed && self.typed.get(context)?.is_periodic();
        context.get(&MoleculesOf { topology: self.typed.topology(), by_bonds })
    }

    fn apply(&self, context: QueryContext) -> Result<Structure, Error> {
        let Modifiers { whole, ref centre, wrap, ref fit, fit_plane } = *self.modifiers;
        let mut structure = self.typed.get(context)?.try_clone()?;
        // Atoms stay where they are when those that they were fitted by are removed.
        if !self.typed.changes.is_empty() {
            let all = self.unchanged().get(context)?;
            let positions = (0..structure.len() as u32).map(|atom| all.positions[structure.place(atom) as usize]);
            let positions = positions.try_collect_vec()?.into();
            return Ok(Structure { positions, cell: all.cell, fit_rotation: all.fit_rotation, ..structure });
        }
        let centre = centre.as_ref().map(|selection| self.select_unmodified(context, selection)).transpose()?;
        let fitted = fit.as_ref().map(|selection| self.select_unmodified(context, selection)).transpose()?;
        let reference = fit.as_ref().map(|selection| self.reference(context, selection, true)).transpose()?;
        let fit = fitted.as_deref().zip(reference.as_deref());
        if fit.is_some_and(|(atoms, reference)| atoms.count() != reference.positions().len()) {
            let WrittenAtoms { source, frame, .. } = self.typed.written;
            return Err(source.refuse(format_args!("frame {frame} cannot be fitted: it has other atoms than frame 0")));
        }
        let molecules = self.molecules(context, whole || centre.is_some() || fit.is_some())?;
        let fit_normal = fit_plane.map(FitPlane::normal);
        Repair { whole, centre: centre.as_deref(), wrap, fit, fit_normal }.apply(&mut structure, &molecules)?;
        Ok(structure)
    }
}

/// The atoms and the cell where the file's transform puts them. Whatever compares positions reads these.
#[derive(Clone, Copy, Hash)]
pub struct PlacedAtoms<'a> {
    pub modified: ModifiedAtoms<'a>,
    pub transform: Transform,
    /// If it stands for crystal mates, their operators. The first of these is part of the transform.
    pub mates: &'a [Transform],
}

structure_query!(PlacedAtoms, modified);

impl<'a> PlacedAtoms<'a> {
    /// Atoms with no modifiers and no transform, for whatever does not look at positions.
    pub fn unmodified(file: FileId, typed: TypedAtoms<'a>) -> Self {
        Self {
            modified: ModifiedAtoms { file, typed, modifiers: &NO_MODIFIERS },
            transform: Transform::default(),
            mates: &[],
        }
    }

    pub fn get(&self, context: QueryContext) -> Result<Arc<Structure>, Error> {
        if self.transform == Transform::default() { self.modified.get(context) } else { context.get(self) }
    }

    /// From the nearest mate to each, before the transform.
    pub fn mate_operators(&self) -> impl Iterator<Item = DAffine3> {
        self.mates.iter().map(|mate| self.mates[0].matrix().inverse() * mate.matrix())
    }

    /// The cell, without the work of placing the atoms.
    pub fn cell(&self, context: QueryContext) -> Result<Option<Cell>, Error> {
        let place = |cell: Cell| Cell {
            origin: self.transform.matrix().transform_point3(cell.origin),
            vectors: DMat3::from_quat(self.transform.rotation) * cell.vectors,
            ..cell
        };
        Ok(self.modified.get(context)?.cell.map(place))
    }

    fn apply(&self, context: QueryContext) -> Result<Structure, Error> {
        let matrix = self.transform.matrix();
        let mut structure = self.modified.get(context)?.try_clone()?;
        for position in structure.positions.iter_mut() {
            *position = matrix.transform_point3(position.as_dvec3()).as_vec3();
        }
        Ok(Structure { cell: self.cell(context)?, ..structure })
    }
}

/// A file at one frame, with its copies.
#[derive(Clone, Copy, Hash)]
pub struct FileFrame<'a> {
    pub placed: PlacedAtoms<'a>,
    pub assembly: Option<&'a str>,
    pub replicate: [u32; 3],
    /// It is off unless the file is drawn as a crystal.
    pub boundary: Boundary,
}

impl<'a> FileFrame<'a> {
    pub fn new(file: &'a File, frame: usize, has_fixed_topology: bool) -> Self {
        let typed = TypedAtoms {
            written: WrittenAtoms { source: &file.source, frame, has_fixed_topology },
            types: &file.types,
            columns: &file.columns,
            cutoffs: &file.cutoffs,
            changes: &file.changes,
        };
        let modified = ModifiedAtoms { file: file.id, typed, modifiers: &file.modifiers };
        let transform = file.mates.first().map_or(file.transform, |nearest| nearest.then(file.transform));
        let placed = PlacedAtoms { modified, transform, mates: &file.mates };
        let boundary = if file.is_crystal() { file.boundary } else { Boundary::Off };
        Self { placed, assembly: file.assembly.as_deref(), replicate: file.replicate, boundary }
    }

    pub fn id(&self) -> FileId {
        self.placed.modified.file
    }

    pub fn typed(&self) -> TypedAtoms<'a> {
        self.placed.modified.typed
    }

    pub fn is_mates(&self) -> bool {
        !self.placed.mates.is_empty()
    }

    /// Which of its frames this is.
    pub fn frame(&self) -> usize {
        self.typed().written.frame
    }

    /// The same without the file's transform.
    pub fn untransformed(self) -> Self {
        Self { placed: PlacedAtoms { transform: Transform::default(), ..self.placed }, ..self }
    }

    /// Its atoms in the file's own coordinates, from which [`Self::parts`] lead to the scene's.
    pub fn structure(&self, context: QueryContext) -> Result<Arc<Structure>, Error> {
        self.placed.modified.get(context)
    }

    /// Its copies, whose operators include its transform.
    pub fn parts(&self, context: QueryContext) -> Result<Vec<AssemblyPart>, Error> {
        let parts = self.structure(context)?.copies(self.assembly, self.replicate);
        let mut parts = parts.map_err(|error| self.typed().written.source.refuse(error))?;
        if self.is_mates() {
            parts.truncate(1);
            parts[0].operators = self.placed.mate_operators().collect();
        }
        let matrix = self.placed.transform.matrix();
        parts.iter_mut().flat_map(|part| &mut part.operators).for_each(|operator| *operator = matrix * *operator);
        Ok(parts)
    }
}

/// The bonds of a file.
#[derive(Hash)]
pub struct Bonds<'a>(TypedAtoms<'a>);

impl<'a> Bonds<'a> {
    pub fn of(atoms: TypedAtoms<'a>) -> Self {
        // Only the selections of atoms that have been removed can make bonds depend on a column.
        let columns = if atoms.changes.is_empty() { &NO_COLUMNS } else { atoms.columns };
        Self(TypedAtoms { columns, ..atoms.topology() })
    }
}

impl Query for Bonds<'_> {
    type Output = Vec<Bond>;

    fn compute(&self, context: QueryContext) -> Result<Vec<Bond>, Error> {
        if !self.0.changes.is_empty() {
            return changes::changed_bonds(context, self.0);
        }
        let structure = self.0.get(context)?;
        let mut bonds = analysis::bonds(&structure, context.progress)?;
        for (pair, length) in self.0.cutoffs.iter().filter(|_| !structure.lacks_positions) {
            context.progress.check()?;
            PairCutoff { elements: pair.elements(), length: length.0 as f32 }.apply(&structure, &mut bonds)?;
        }
        Ok(bonds)
    }

    fn bytes(bonds: &Vec<Bond>) -> usize {
        memory::bytes_of(bonds)
    }

    fn frame(&self) -> Option<usize> {
        self.0.frame()
    }
}

#[derive(Hash)]
struct MoleculesOf<'a> {
    topology: TypedAtoms<'a>,
    by_bonds: bool,
}

impl Query for MoleculesOf<'_> {
    type Output = Molecules;

    fn compute(&self, context: QueryContext) -> Result<Molecules, Error> {
        let bonds = if self.by_bonds { context.get(&Bonds(self.topology))? } else { Arc::default() };
        Ok(Molecules::new(&*self.topology.get(context)?, &bonds)?)
    }

    fn bytes(molecules: &Molecules) -> usize {
        molecules.bytes()
    }

    fn frame(&self) -> Option<usize> {
        self.topology.frame()
    }
}

#[derive(Hash)]
struct Reference<'a> {
    atoms: ModifiedAtoms<'a>,
    selection: &'a Selection,
    is_for_fit: bool,
}

impl Query for Reference<'_> {
    type Output = ReferenceFrame;

    fn compute(&self, context: QueryContext) -> Result<ReferenceFrame, Error> {
        let molecules = self.atoms.molecules(context, true)?;
        let set = self.atoms.select_unmodified(context, self.selection)?;
        let reference = ReferenceFrame::new(&*self.atoms.typed.get(context)?, &molecules, &set)?;
        Ok(if self.is_for_fit { reference.in_place() } else { reference })
    }

    fn bytes(reference: &ReferenceFrame) -> usize {
        reference.bytes()
    }

    fn frame(&self) -> Option<usize> {
        None
    }
}
