//! Selections to atoms, in all of their files at once.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DAffine3;

use super::columns::blank_column;
use super::{Bonds, PlacedAtoms, Query, QueryContext, is_computed};
use crate::model::{AtomSet, Bond, Column, Structure};
use crate::progress::Stopped;
use crate::scene::{Binding, Error, FileId, Selection};
use crate::select::{self, Environment, Expression};

/// The atoms of a selection.
#[derive(Default)]
pub struct SelectedAtoms {
    /// Only for the files that have any.
    sets: BTreeMap<FileId, Arc<AtomSet>>,
    /// Why it has none, as when the only file with its column has been closed.
    pub fault: Option<select::Error>,
}

impl SelectedAtoms {
    /// Its atoms in one file, if it has any.
    pub fn in_file(&self, file: FileId) -> Option<&Arc<AtomSet>> {
        self.sets.get(&file)
    }

    /// The files in which it has atoms, in order, and those atoms.
    pub fn iter(&self) -> impl Iterator<Item = (FileId, &Arc<AtomSet>)> {
        self.sets.iter().map(|(&file, set)| (file, set))
    }

    /// The number of atoms in one copy.
    pub fn count(&self) -> usize {
        self.sets.values().map(|set| set.count()).sum()
    }
}

/// The atoms of a selection among some files, which are in the order of their ids.
pub fn select(
    context: QueryContext,
    selection: &Selection,
    files: &[PlacedAtoms],
) -> Result<Arc<SelectedAtoms>, Error> {
    // Its definitions are evaluated in order, and held, so that none has to ask for another that is not there.
    let mut held = Vec::new();
    let is_cached = |named: &Selection| {
        context.cache.peek(Selected::new(named, files).key()).map(|known| held.push(known)).is_some()
    };
    let missing =
        if selection.named_selections().next().is_some() { selection.dependency_order(is_cached) } else { Vec::new() };
    for named in missing {
        held.push(context.get(&Selected::new(named, files))?);
    }
    context.get(&Selected::new(selection, files))
}

/// Fails, with a suggestion, if an expression has a name that is none of those that are `known`.
pub fn check_names(expression: &Expression, known: &[&str], structures: &[Arc<Structure>]) -> Result<(), Error> {
    let environments: Vec<_> = structures.iter().map(|structure| KnownNames { structure, known }).collect();
    Ok(evaluate(expression, &environments).map(drop)?)
}

fn evaluate(expression: &Expression, environments: &[impl Environment]) -> Result<Vec<AtomSet>, select::Error> {
    expression.evaluate_all(&environments.iter().map(|environment| environment as &dyn Environment).collect::<Vec<_>>())
}

#[derive(Hash)]
struct Selected<'a> {
    selection: Selection,
    files: Vec<PlacedAtoms<'a>>,
}

impl<'a> Selected<'a> {
    /// Keeps only those inputs that can matter, so that most selections are evaluated once for a whole trajectory.
    fn new(selection: &Selection, files: &[PlacedAtoms<'a>]) -> Self {
        let first_from = |id: FileId| files.partition_point(|file| file.modified.file < id);
        let files = &files[first_from(selection.files().start)..];
        let files = files.iter().take_while(|file| file.modified.file < selection.files().end);
        let reduce = |&atoms: &PlacedAtoms<'a>| {
            let file = atoms.modified.file;
            match atoms.modified.typed {
                _ if selection.follows_frame() => atoms,
                // Frame 0 need not be read for this.
                typed if selection.is_all_of(file) => PlacedAtoms::unmodified(file, typed),
                typed => PlacedAtoms::unmodified(file, typed.topology()),
            }
        };
        Self { selection: selection.in_all_copies(), files: files.map(reduce).collect() }
    }
}

impl Query for Selected<'_> {
    type Output = SelectedAtoms;

    fn compute(&self, context: QueryContext) -> Result<SelectedAtoms, Error> {
        let mut named = BTreeMap::new();
        for (name, selection) in self.selection.named_selections() {
            named.insert(name, context.get(&Selected::new(selection, &self.files))?);
        }
        let environment = |&atoms| {
            Ok(BoundNames { context, atoms, structure: atoms.get(context)?, selection: &self.selection, named: &named })
        };
        let environments = self.files.iter().map(environment).collect::<Result<Vec<_>, Error>>()?;
        match evaluate(self.selection.expression(), &environments) {
            Ok(sets) => {
                let files = self.files.iter().map(|atoms| atoms.modified.file).zip(sets);
                let sets = files.filter(|(_, set)| !set.is_empty()).map(|(file, set)| (file, Arc::new(set)));
                Ok(SelectedAtoms { sets: sets.collect(), fault: None })
            }
            Err(select::Error { stopped: Some(stopped), .. }) => Err(stopped.into()),
            Err(fault) => Ok(SelectedAtoms { fault: Some(fault), ..SelectedAtoms::default() }),
        }
    }

    fn bytes(selected: &SelectedAtoms) -> usize {
        selected.sets.values().map(|set| set.universe() / u8::BITS as usize).sum()
    }

    fn frame(&self) -> Option<usize> {
        self.files.iter().filter_map(Query::frame).max()
    }
}

/// One file, and what the names of a stored selection stand for there.
struct BoundNames<'a> {
    context: QueryContext<'a>,
    atoms: PlacedAtoms<'a>,
    structure: Arc<Structure>,
    selection: &'a Selection,
    named: &'a BTreeMap<&'a str, Arc<SelectedAtoms>>,
}

impl Environment for BoundNames<'_> {
    fn structure(&self) -> &Structure {
        &self.structure
    }

    fn named(&self, name: &str) -> Option<AtomSet> {
        let file = self.atoms.modified.file;
        let atoms = match self.selection.binding(name) {
            Some(Binding::File(named)) => (*named == file).then(|| AtomSet::all(self.structure.len())),
            Some(Binding::Selection(_)) => self.named[name].in_file(file).map(|set| AtomSet::clone(set)),
            None => None,
        };
        Some(atoms.unwrap_or_else(|| AtomSet::none(self.structure.len())))
    }

    fn computed_column(&self, name: &str) -> Result<Option<Arc<Column>>, select::Error> {
        self.atoms.modified.computed_column(self.context, name).map_err(|error| match error {
            Error::Stopped(stopped) => stopped.into(),
            other => select::Error::other(other),
        })
    }

    fn images(&self) -> Vec<DAffine3> {
        let placement = self.atoms.transform.matrix();
        self.atoms.mate_operators().skip(1).map(|mate| placement * mate * placement.inverse()).collect()
    }

    fn bonds(&self) -> Result<Arc<Vec<Bond>>, Stopped> {
        // The atoms have been read already, so nothing but a stop can keep their bonds from being found.
        self.context.get(&Bonds::of(self.atoms.modified.typed)).map_err(|error| match error {
            Error::Stopped(stopped) => stopped,
            _ => Stopped::Cancelled,
        })
    }
}

/// One file, and the names that a new selection may use.
struct KnownNames<'a> {
    structure: &'a Structure,
    known: &'a [&'a str],
}

impl Environment for KnownNames<'_> {
    fn structure(&self) -> &Structure {
        self.structure
    }

    fn named(&self, name: &str) -> Option<AtomSet> {
        self.known.contains(&name).then(|| AtomSet::none(self.structure.len()))
    }

    /// Only the names matter, so it has no values.
    fn computed_column(&self, name: &str) -> Result<Option<Arc<Column>>, select::Error> {
        let column = is_computed(self.structure, name).then(|| blank_column(self.structure, name));
        Ok(column.transpose()?.map(Arc::new))
    }

    fn names(&self) -> Vec<String> {
        self.known.iter().map(|&name| name.into()).collect()
    }
}
