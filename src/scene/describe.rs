//! What is known of an atom, in words, and the selections that a click on it can mean.

use std::ops::Range;

use super::document::{copy_name, index_list, with_copy};
use super::naming::{address, residue, short, value};
use super::{Atom, CURRENT, InteractionEnd, ListedInteraction, LoadedFile, Scene, places};
use crate::model::{AssemblyPart, Element, Structure, to_six_figures, vector_length};
use crate::parameter::choices;
use crate::shapes::Pick;

const POSITION_DECIMALS: i32 = 3;

choices! {
    /// How much a click on an atom selects.
    PickLevel "level of picking" {
        Atom "atom" "The atom alone",
        Residue "residue" "Its residue",
        Chain "chain" "Its chain, or its chunk",
    }
}

/// An atom in words.
#[derive(Debug, Clone, PartialEq)]
pub struct Description {
    /// Its chain, residue and name.
    pub title: String,
    /// Its file, copy, element, position and columns, each with its name.
    pub facts: Vec<(String, String)>,
}

impl Scene {
    /// The atom that was picked in this scene's figure, unless it was a map or a line.
    pub fn atom(&self, pick: &Pick) -> Option<Atom> {
        let file = (*self.layer_files.get(pick.layer)?)?;
        let index = pick.atom?;
        let LoadedFile { structure, parts, .. } = self.file(file)?;
        let copy = places::operators(parts.get(..pick.part)?, index).count() + pick.copy;
        Some(Atom { file, index, copy, position: places::position(structure, parts, index, copy)? })
    }

    /// The name and the data of the file of one of its atoms.
    fn file_of(&self, atom: &Atom) -> (&str, &LoadedFile) {
        let index = self.document.files.partition_point(|file| file.id < atom.file);
        (&self.document.files[index].name, &self.files[index])
    }

    /// What is known of one of its atoms.
    pub fn describe(&self, atom: &Atom) -> Description {
        let (name, file) = self.file_of(atom);
        describe(name, &file.structure, &file.parts, atom)
    }

    /// The selection of an atom, its residue or its chain, in its copy.
    pub fn around(&self, atom: &Atom, level: PickLevel) -> String {
        let (name, LoadedFile { structure, parts, .. }) = self.file_of(atom);
        let runs = match (level, structure.residue_of(atom.index)) {
            (PickLevel::Residue, Some(residue)) => vec![structure.residue_atoms(residue)],
            (PickLevel::Chain, _) => {
                let own = structure.chain_runs().find(|(atoms, _)| atoms.contains(&atom.index)).map(|(_, chain)| chain);
                structure.chain_runs().filter(|&(_, chain)| Some(chain) == own).map(|(atoms, _)| atoms).collect()
            }
            _ => std::iter::once(atom.index..atom.index + 1).collect(),
        };
        // Atoms come and go in a dump, so only an ID finds the same one in another frame.
        let is_dump = structure.residue_count() == 0 && !structure.types.is_empty();
        let atoms = match structure.column("id").filter(|_| is_dump && level != PickLevel::Chain) {
            Some(ids) => format!("id {}", value(ids, atom.index as usize)),
            None => index_list(runs.into_iter().map(|run| structure.places_of(run))),
        };
        // What is clicked in a crystal is measured where it is drawn, and not at its nearest image.
        let is_crystal = self.document.file_index(atom.file).is_some_and(|file| self.document.files[file].is_crystal());
        let has_copies = is_crystal || places::operators(parts, atom.index).nth(1).is_some();
        with_copy(&format!("{name} and {atoms}"), has_copies.then_some(atom.copy))
    }

    /// What that selection is called.
    pub fn title_around(&self, atom: &Atom, level: PickLevel) -> String {
        let (name, LoadedFile { structure, .. }) = self.file_of(atom);
        let [chain, _] = structure.chain_names(atom.index);
        match (level, residue(structure, atom.index as usize)) {
            (PickLevel::Residue, Some(residue)) => format!("{chain} {residue}").trim().into(),
            (PickLevel::Chain, _) if chain.is_empty() => name.into(),
            (PickLevel::Chain, _) => format!("Chain {chain}"),
            _ => short(structure, atom),
        }
    }

    /// What the current selection is called, if it is one atom or lies in one residue.
    pub fn selection_title(&self) -> Option<String> {
        let mut files = self.files.iter().filter(|file| !file.selected.is_empty());
        let LoadedFile { structure, selected, .. } = files.next().filter(|_| files.next().is_none())?;
        let first = selected.runs().next()?.start;
        let is_within = |atoms: Range<u32>| !selected.meets(atoms.end..structure.len() as u32);
        let title = match structure.residue_of(first) {
            _ if is_within(first..first + 1) => address(structure, first),
            Some(residue) if is_within(structure.residue_atoms(residue)) => {
                format!("{} {}", structure.chain_names(first)[0], structure.residue_title(residue))
            }
            _ => return None,
        };
        Some(with_copy(title.trim(), self.document.selections.get(CURRENT)?.copy))
    }

    /// The selection of some runs of the atoms of the file at an index.
    pub fn expression(&self, file: usize, runs: impl IntoIterator<Item = Range<u32>>) -> String {
        let places = runs.into_iter().map(|run| self.files[file].structure.places_of(run));
        format!("{} and {}", self.document.files[file].name, index_list(places))
    }

    /// The selection of the atoms at both ends of an interaction.
    pub fn interaction_atoms(&self, ListedInteraction { ends, .. }: &ListedInteraction) -> String {
        let atoms = |end: &InteractionEnd| {
            let runs = end.atoms.iter().map(|&atom| atom..atom + 1);
            self.document.file_index(end.file).map_or("none".into(), |file| self.expression(file, runs))
        };
        with_copy(&format!("({}) or ({})", atoms(&ends[0]), atoms(&ends[1])), Some(ends[0].copy))
    }

    /// The selection of an atom's residue, or of its file if that has no others.
    pub fn ligand_around(&self, atom: &Atom) -> String {
        let (name, file) = self.file_of(atom);
        if file.structure.residue_count() > 1 { self.around(atom, PickLevel::Residue) } else { name.into() }
    }

    /// The columns that atoms can be coloured by.
    pub fn columns(&self) -> Vec<String> {
        let mut names = Vec::new();
        let columns = self.files.iter().flat_map(|file| &file.structure.columns).map(|column| &*column.name);
        let vectors = self.files.iter().flat_map(LoadedFile::vector_names);
        let lattice = self.files.iter().any(LoadedFile::is_metallic).then_some(super::LATTICE);
        for name in columns.chain(vectors).chain(lattice).chain(["x", "y", "z"]).map(String::from) {
            names.extend((!names.contains(&name)).then_some(name));
        }
        names
    }
}

pub(super) fn describe(file: &str, structure: &Structure, parts: &[AssemblyPart], atom: &Atom) -> Description {
    let copies = places::operators(parts, atom.index).count();
    let index = atom.index as usize;
    let [chain, segment] = structure.chain_names(atom.index);
    let chunk = structure.chunks.get(structure.chunks.partition_point(|chunk| chunk.atoms.end <= atom.index));
    let [x, y, z] = atom.position.to_array().map(|coordinate| structure.unit.number(coordinate, POSITION_DECIMALS));
    let copy = match copies {
        _ if atom.copy >= copies => copy_name(atom.copy),
        1 => String::new(),
        _ => format!("{} (0 to {})", atom.copy, copies - 1),
    };
    let facts = [
        ("file", file.to_owned()),
        ("copy", copy),
        ("chain", structure.chains.title(chain)),
        ("segment", segment.to_owned()),
        ("chunk", chunk.map_or(String::new(), |chunk| chunk.name.clone())),
        (
            "element",
            Some(structure.elements[index]).filter(|&element| element != Element::X).map_or("", Element::symbol).into(),
        ),
        (
            if structure.column("type").is_some() { "type number" } else { "type" },
            structure.numeric_type(index).map_or(String::new(), |number| number.to_string()),
        ),
        ("altloc", Some(char::from(structure.altloc(index))).into_iter().filter(char::is_ascii_graphic).collect()),
        ("index", structure.place(atom.index).to_string()),
        ("position", format!("{x}, {y}, {z}")),
    ];
    let columns = structure.columns.iter().map(|column| (&*column.name, value(column, index)));
    let length = |name| {
        let length = vector_length(structure.vector(name)?.get(index));
        (structure.column(name).is_none() && !length.is_nan()).then(|| (name, to_six_figures(length)))
    };
    let lengths = structure.vector_names().into_iter().filter_map(length);
    let facts = facts.into_iter().chain(columns).chain(lengths).filter(|fact| !fact.1.is_empty());
    Description { title: short(structure, atom), facts: facts.map(|(name, text)| (name.to_owned(), text)).collect() }
}
