//! The queries that read a [`DataSource`].

use std::sync::Arc;

use super::{Query, QueryContext};
use crate::formats::{self, AtomsFile, Format, MapRecord, Source, SuppliedSource, Trajectory};
use crate::model::{Map, Structure, Values};
use crate::scene::{DataSource, Error, MapView, Pseudoatom, built_in};

/// The format that has been given for its first file.
fn format_of(source: &DataSource) -> Result<Option<Format>, Error> {
    let format = if let DataSource::Files(list) = source { list.format.as_deref() } else { None };
    format.map(str::parse).transpose().map_err(|error| source.refuse(error))
}

/// The open files of a structure, if it has any.
#[derive(Hash)]
pub struct OpenFiles<'a>(pub &'a DataSource);

impl OpenFiles<'_> {
    pub fn get(&self, context: QueryContext) -> Result<Option<Arc<Source>>, Error> {
        matches!(self.0, DataSource::Files(_) | DataSource::Supplied(_)).then(|| context.get(self)).transpose()
    }
}

impl Query for OpenFiles<'_> {
    type Output = Source;

    fn compute(&self, context: QueryContext) -> Result<Source, Error> {
        Ok(match self.0 {
            DataSource::Supplied(supplied) => Source::Supplied(
                SuppliedSource::open(&supplied.title, supplied.trajectory.clone(), context.progress)?.into(),
            ),
            files => formats::open(files.paths(), format_of(files)?, context.progress)?,
        })
    }

    fn bytes(source: &Source) -> usize {
        source.bytes()
    }

    fn frame(&self) -> Option<usize> {
        None
    }
}

/// The atoms of one frame, as they are written.
#[derive(Clone, Copy, Hash)]
pub struct WrittenAtoms<'a> {
    pub source: &'a DataSource,
    pub frame: usize,
    /// Whether all frames have the same atoms, so that frame 0 decides the bonds and the selections by name.
    pub has_fixed_topology: bool,
}

impl Query for WrittenAtoms<'_> {
    type Output = Structure;

    fn compute(&self, context: QueryContext) -> Result<Structure, Error> {
        let structure = match self.source {
            DataSource::BuiltIn => built_in::structure()?,
            DataSource::Pseudoatoms(points) => pseudoatoms(points)?,
            DataSource::Files(_) | DataSource::Supplied(_) => {
                context.get(&OpenFiles(self.source))?.read(self.frame, context.progress)?
            }
        };
        if structure.lacks_positions {
            return Err(self.source.refuse("it has no positions; open it together with a trajectory"));
        }
        Ok(structure.with_shared_positions())
    }

    fn bytes(structure: &Structure) -> usize {
        structure.bytes()
    }

    /// Frame 0 is the reference for all the others.
    fn frame(&self) -> Option<usize> {
        (self.frame > 0).then_some(self.frame)
    }
}

/// The values of a column that a program has given.
#[derive(Hash)]
pub struct GivenValues<'a>(pub &'a DataSource);

impl Query for GivenValues<'_> {
    type Output = Values;

    fn compute(&self, _: QueryContext) -> Result<Values, Error> {
        let atoms = match (self.0, self.0.atoms_file()) {
            (DataSource::Supplied(supplied), _) => supplied.trajectory.read(0),
            (_, Some(path)) => AtomsFile::open(path)?.read(0),
            _ => Ok(Default::default()),
        };
        let column = atoms.map_err(|cause| self.0.refuse(cause))?.columns.pop();
        let mut values = column.ok_or_else(|| self.0.refuse("it holds no column"))?.values;
        values.share();
        Ok(values)
    }

    fn bytes(values: &Values) -> usize {
        values.len() * size_of::<f32>()
    }

    fn frame(&self) -> Option<usize> {
        None
    }
}

/// Points as the atoms PS1, PS2 and so on of one residue, PSD.
fn pseudoatoms(points: &[Pseudoatom]) -> Result<Structure, Error> {
    let mut structure = Structure {
        radii: points.iter().map(|point| point.radius).collect(),
        bonds_complete: true,
        ..Structure::from_positions(points.iter().map(|point| point.position).collect())
    };
    (1..=points.len()).try_for_each(|number| structure.names.push(format!("PS{number}").as_bytes()))?;
    structure.residues.push(0, b"PSD", 1, 0)?;
    Ok(structure)
}

/// One of the maps of a file.
#[derive(Clone, Copy, Hash)]
pub struct MapData<'a> {
    pub source: &'a DataSource,
    pub index: usize,
}

impl<'a> MapData<'a> {
    pub fn of(view: &'a MapView) -> Self {
        Self { source: &view.source, index: view.index }
    }
}

/// A density map, and what was wrong in its file.
pub struct OpenMap {
    pub map: Arc<Map>,
    pub warnings: Vec<String>,
    /// For each map of the file, what its name has after that of the file.
    pub name_suffixes: Vec<String>,
    /// The file's other maps, if they were read with this, its first.
    later: Vec<Arc<Map>>,
}

impl Query for MapData<'_> {
    type Output = OpenMap;

    fn compute(&self, context: QueryContext) -> Result<OpenMap, Error> {
        let path = self.source.paths().first().ok_or("a map has no path")?;
        if let Some(later) = self.index.checked_sub(1) {
            let first = context.get(&Self { index: 0, ..*self })?;
            if let Some(map) = first.later.get(later).cloned() {
                return Ok(OpenMap { map, warnings: Vec::new(), name_suffixes: Vec::new(), later: Vec::new() });
            } else if self.index >= first.name_suffixes.len() {
                return Err(self.source.refuse(format_args!("it has no map {}", self.index + 1)));
            }
        }
        let (MapRecord { map, name_suffixes, later }, warnings) =
            formats::read_map_as(path, format_of(self.source)?, self.index, context.progress)?;
        Ok(OpenMap { map: Arc::new(map), warnings, name_suffixes, later: later.into_iter().map(Arc::new).collect() })
    }

    fn bytes(open: &OpenMap) -> usize {
        size_of_val(open.map.values())
    }

    fn frame(&self) -> Option<usize> {
        None
    }
}
