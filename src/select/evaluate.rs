//! A tree to atoms, for several structures at once.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, Vec3};

use super::fields::{self, atoms_of_rows};
use super::keywords::{keyword, keywords};
use super::tree::{Class, Field, Growth, Node, Span};
use super::{AtomSet, Environment, Error};
use crate::analysis::{self, Neighbourhood, ResidueClass};
use crate::model::{Bond, Element, Labels, Structure};
use crate::progress::Stopped;
use crate::progress::memory::{self, TryCollect, TryGrow};

/// A wrong name is compared with the names of so many files. Most of them know the same ones.
const MAX_SUGGESTING_FILES: usize = 16;

pub fn evaluate(node: &Node, environments: &[&dyn Environment]) -> Result<Vec<AtomSet>, Error> {
    let file = |&environment| EvaluatedFile { environment, classes: OnceCell::new(), bonds: OnceCell::new() };
    let evaluator = Evaluator { files: environments.iter().map(file).collect() };
    evaluator.select(node, evaluator.files.iter().map(EvaluatedFile::all).collect())
}

/// The files that an expression is evaluated in.
struct Evaluator<'a> {
    files: Vec<EvaluatedFile<'a>>,
}

impl Evaluator<'_> {
    /// Those candidates that a node selects. What comes earlier in an `and` spares a search by distance its work.
    fn select(&self, node: &Node, candidates: Vec<AtomSet>) -> Result<Vec<AtomSet>, Error> {
        let each = |select: &dyn Fn(&EvaluatedFile) -> AtomSet| self.files.iter().map(select).collect::<Vec<_>>();
        let whole = |node| self.select(node, each(&|file| file.all()));
        let selected = match node {
            Node::Class(class) => self.files.iter().map(|file| file.class(*class)).collect::<Result<_, _>>()?,
            Node::Test(field, values, span) => {
                let sets = self.files.iter().map(|file| fields::test(file.environment, field, values));
                let name = if let Field::Column(name) = field { name } else { "" };
                self.known(sets.collect::<Result<_, _>>()?, name, "column", span)?
            }
            Node::Named(name, span) => {
                let sets = self.files.iter().map(|file| file.environment.named(name));
                self.known(sets.collect(), name, "selection", span)?
            }
            Node::Not(node) => self.select(node, candidates.clone())?.into_iter().map(|set| !set).collect(),
            Node::And(nodes) => return nodes.iter().try_fold(candidates, |left, node| self.select(node, left)),
            Node::Or(nodes) => nodes.iter().try_fold(each(&|file| !file.all()), |sets, node| {
                Ok::<_, Error>(
                    sets.into_iter().zip(self.select(node, candidates.clone())?).map(|(a, b)| a | &b).collect(),
                )
            })?,
            &Node::Near { radius, ref of, exclusive, periodic } => {
                let targets = whole(of)?;
                let near = self.near(&targets, &candidates, radius, periodic)?;
                near.into_iter()
                    .zip(targets)
                    .map(|(near, target)| if exclusive { near } else { near | &target })
                    .collect()
            }
            Node::Grow(growth, node) => self
                .files
                .iter()
                .zip(whole(node)?)
                .map(|(file, set)| file.grow(*growth, set))
                .collect::<Result<_, _>>()?,
        };
        Ok(candidates.into_iter().zip(selected).map(|(candidates, selected)| candidates & &selected).collect())
    }

    /// The candidates that are no targets, and lie within a distance, in their own file's unit, of a target in any file.
    fn near(
        &self,
        targets: &[AtomSet],
        candidates: &[AtomSet],
        radius: f32,
        periodic: bool,
    ) -> Result<Vec<AtomSet>, Stopped> {
        let mut places = memory::with_capacity(targets.iter().map(AtomSet::count).sum())?;
        for (file, target) in self.files.iter().zip(targets) {
            let positions = &file.structure().positions;
            target.runs().for_each(|run| places.extend(&positions[run.start as usize..run.end as usize]));
            for image in file.environment.images() {
                places.try_extend(target.iter().map(|atom| moved(image, positions[atom])))?;
            }
        }
        // One search serves all files without a cell, and one each run of files with the same cell.
        let mut without_cell = None;
        let mut with_cell = None;
        let mut selected = Vec::new();
        for ((file, target), candidates) in self.files.iter().zip(targets).zip(candidates) {
            let others = candidates.clone() - target;
            if others.is_empty() {
                selected.push(others);
                continue;
            }
            let cell = file.structure().cell.filter(|_| periodic);
            let radius = file.structure().unit.to_scene(radius.into()) as f32;
            let kept: &mut Option<Neighbourhood> = if cell.is_some() { &mut with_cell } else { &mut without_cell };
            let neighbourhood = match kept.take().filter(|kept| kept.cell() == cell && kept.radius() == radius) {
                Some(neighbourhood) => neighbourhood,
                None => Neighbourhood::new(&places, radius, cell)?,
            };
            let neighbourhood = kept.insert(neighbourhood);
            let positions = &file.structure().positions;
            let mut near = neighbourhood.select(positions, others.clone());
            for image in file.environment.images() {
                let positions = positions.iter().map(|&position| moved(image, position)).try_collect_vec()?;
                near = neighbourhood.select(&positions, others.clone() - &near) | &near;
            }
            selected.push(near);
        }
        Ok(selected)
    }

    /// The atoms for a name, which must mean something in at least one file.
    fn known(&self, sets: Vec<Option<AtomSet>>, name: &str, kind: &str, span: &Span) -> Result<Vec<AtomSet>, Error> {
        if sets.is_empty() || sets.iter().any(Option::is_some) {
            return Ok(sets.into_iter().map(Option::unwrap_or_default).collect());
        }
        if keyword(name).is_some() || name == "b_factor" {
            return Err(Error::new(span, format_args!("there is no {kind} \"{name}\"")));
        }
        let columns = self.files.iter().flat_map(|file| &file.structure().columns).map(|column| column.name.clone());
        let vectors = self.files.iter().flat_map(|file| file.structure().vector_names()).map(String::from);
        let names = self.files.iter().take(MAX_SUGGESTING_FILES).flat_map(|file| file.environment.names());
        let error = Error::new(span, format_args!("\"{name:.40}\" is no keyword or {kind}"));
        Err(error.suggesting(name, names.chain(columns).chain(vectors).chain(keywords().map(String::from))))
    }
}

fn moved(operator: DAffine3, position: Vec3) -> Vec3 {
    operator.transform_point3(position.as_dvec3()).as_vec3()
}

/// A structure, with what has been worked out for it so far.
struct EvaluatedFile<'a> {
    environment: &'a dyn Environment,
    classes: OnceCell<Vec<ResidueClass>>,
    bonds: OnceCell<Result<Arc<Vec<Bond>>, Stopped>>,
}

impl EvaluatedFile<'_> {
    fn structure(&self) -> &Structure {
        self.environment.structure()
    }

    fn all(&self) -> AtomSet {
        AtomSet::all(self.structure().len())
    }

    fn bonds(&self) -> Result<&[Bond], Stopped> {
        self.bonds.get_or_init(|| self.environment.bonds()).as_ref().map(|bonds| &bonds[..]).map_err(|stopped| *stopped)
    }

    fn class(&self, class: Class) -> Result<AtomSet, Stopped> {
        let structure = self.structure();
        let atoms = self.structure().len();
        let classes = || self.classes.get_or_init(|| analysis::residue_classes(structure));
        Ok(match class {
            Class::All => self.all(),
            Class::None => AtomSet::none(atoms),
            Class::Residues(wanted) => analysis::class_atoms(structure, classes(), wanted),
            Class::Backbone => analysis::backbone(structure, classes()),
            Class::SideChain => self.class(Class::Residues(ResidueClass::POLYMERS))? - &self.class(Class::Backbone)?,
            Class::Metal => AtomSet::from_fn(atoms, |atom| structure.elements[atom].is_metal()),
            Class::Hetero => AtomSet::from_fn(atoms, |atom| structure.hetero.get(atom) == Some(&true)),
            Class::Hydrogen => AtomSet::from_fn(atoms, |atom| structure.elements[atom] == Element::H),
            Class::Heavy => !self.class(Class::Hydrogen)?,
            Class::Bonded => AtomSet::from_atoms(atoms, self.bonds()?.iter().flat_map(|bond| bond.atoms)),
        })
    }

    fn grow(&self, growth: Growth, set: AtomSet) -> Result<AtomSet, Error> {
        let structure = self.structure();
        let atoms = self.structure().len();
        let touched = |rows, atoms_of: &(dyn Fn(usize) -> Range<u32> + Sync)| {
            atoms_of_rows(atoms, &AtomSet::from_fn(rows, |row| set.meets(atoms_of(row))), atoms_of)
        };
        // A chain's name may come back, as for its ligands and waters.
        let same_name = |labels: &Labels| {
            let mut is_touched = vec![false; labels.table().len()];
            let codes = labels.codes();
            (0..codes.len()).for_each(|row| is_touched[codes[row] as usize] |= set.meets(structure.chain_atoms(row)));
            atoms_of_rows(atoms, &AtomSet::from_fn(codes.len(), |row| is_touched[codes[row] as usize]), |row| {
                structure.chain_atoms(row)
            })
        };
        Ok(match growth {
            Growth::Residue => touched(structure.residue_count(), &|residue| structure.residue_atoms(residue)) | &set,
            Growth::Chunk => touched(structure.chunks.len(), &|chunk| structure.chunks[chunk].atoms.clone()) | &set,
            Growth::Chain => same_name(&structure.chains.names) | &set,
            Growth::Segment => same_name(&structure.chains.segments) | &set,
            Growth::Molecule => analysis::within_bonds(&set, analysis::covalent(structure, self.bonds()?), u32::MAX)?,
            Growth::Bonds(steps) => analysis::within_bonds(&set, self.bonds()?.iter(), steps)?,
            Growth::Neighbours => analysis::within_bonds(&set, self.bonds()?.iter(), 1)? - &set,
            Growth::Partners => {
                let ends = self.bonds()?.iter().flat_map(|&Bond { atoms: [a, b], .. }| [[a, b], [b, a]]);
                AtomSet::from_atoms(atoms, ends.filter(|&[from, _]| set.contains(from as usize)).map(|[_, to]| to))
            }
            Growth::First => AtomSet::from_atoms(atoms, set.runs().next().map(|run| run.start)),
            Growth::Last => AtomSet::from_atoms(atoms, set.runs().last().map(|run| run.end - 1)),
        })
    }
}
