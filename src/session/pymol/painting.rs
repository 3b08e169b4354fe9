//! `color`, `spectrum` and their kin. All of a file's colours are one rule, which lists them atom by atom.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use super::arguments::Arguments;
use super::{Done, Interpreter};
use crate::model::{AtomSet, Element};
use crate::parameter::{Colour, ValueType};
use crate::progress::memory::{TryCollect, TryGrow};
use crate::scene::{
    AtomFields, Colouring, Datum, Edit, FileId, Formula, ListedColours, MapChange, Property, RunValues, Scope,
    SelectedFile, Tint,
};

/// So many runs of atoms may wait for their colours.
const MAX_WAITING: usize = 1 << 20;

/// The colours that have not reached the document yet, oldest first. So a long list of `color` lines makes one edit.
#[derive(Default)]
pub struct Strokes(BTreeMap<FileId, Vec<(Range<u32>, Tint)>>);

/// The colouring of some tints, with PyMOL's colours for the elements.
fn listed(tints: RunValues<Tint>) -> Colouring {
    let elements = Colour::customary().iter().filter_map(|named| Some((named.element?.into(), named.colour)));
    Colouring::Listed(Arc::new(ListedColours { tints, elements: elements.collect() }))
}

impl Interpreter<'_> {
    /// Gives the document the colours that wait.
    pub(super) fn paint_strokes(&mut self) -> Done {
        for (id, strokes) in std::mem::take(&mut self.strokes.0) {
            let Some(index) = self.document().file_index(id) else { continue };
            let name = self.document().files[index].name.clone();
            let structure = self.editor().evaluator().structure(&self.document().files[index])?;
            let places = structure.places_of(0..structure.len() as u32).end;
            let tints = self.tints(index)?.overlaid(places, &strokes)?;
            self.edit(Edit::colour(listed(tints), name))?;
        }
        Ok(())
    }

    /// Those that the file at an index has now.
    fn tints(&self, index: usize) -> Done<RunValues<Tint>> {
        let file = &self.document().files[index];
        let newest = self.document().rules.iter().rev().find_map(|rule| match &rule.property {
            Property::Colouring(Some(colouring))
                if rule.scope == Scope::All && rule.selection.files().contains(&file.id) =>
            {
                Some((colouring, rule.selection.is_all_of(file.id)))
            }
            _ => None,
        });
        if let Some((Colouring::Listed(colours), true)) = newest {
            return Ok(colours.tints.clone());
        }
        let editor = self.editor();
        let structure = editor.evaluator().structure(file)?;
        let run = |(colour, atom): (Colour, u32)| (structure.places_of(atom..atom + 1), Tint::All(colour));
        let runs = editor.atom_colours(index)?.into_iter().zip(0..).map(run).try_collect_vec()?;
        Ok(RunValues::default().overlaid(runs.last().map_or(0, |(last, _)| last.end), &runs)?)
    }

    fn stroke(&mut self, file: &SelectedFile, runs: impl Iterator<Item = (Range<u32>, Tint)>) -> Done {
        let strokes = self.strokes.0.entry(self.session.document().files[file.index].id).or_default();
        strokes.try_extend(runs.map(|(atoms, tint)| (file.structure.places_of(atoms), tint)))?;
        if strokes.len() > MAX_WAITING { self.paint_strokes() } else { Ok(()) }
    }

    pub(super) fn tint(&mut self, typed: &str, tint: Tint) -> Done {
        let selected = self.selected(typed)?;
        for file in &selected.files {
            if file.varies || file.atoms.count() == file.structure.len() {
                self.paint_strokes()?;
                self.edit(Edit::colour(listed(RunValues::uniform(tint)), self.frozen_in(&selected, file)?))?;
            } else {
                self.stroke(file, file.atoms.runs().map(|run| (run, tint)))?;
            }
        }
        Ok(())
    }

    /// The colour that the next object gets.
    pub(super) fn next_colour(&mut self) -> Done<Colour> {
        let place = if self.setting("auto_color", 1.0) == 0.0 { 0 } else { self.state.coloured_objects };
        self.state.coloured_objects += 1;
        self.cycled_colour(place)
    }

    pub(super) fn color(&mut self, name: &str, typed: Option<&str>) -> Done {
        let typed = typed.unwrap_or("(all)");
        let colour = match name {
            "atomic" => return self.colour_others_by_element(typed),
            _ if let Some(ramp) = self.state.ramps.get(name) => return self.apply_ramp(ramp.clone(), None, typed),
            "auto" => self.next_colour()?,
            _ => self.colour(name)?,
        };
        let targets = self.targets(typed);
        for name in targets.measurements {
            self.edit(Edit::Dashes { measurement: Some(name), name: "dash_color", value: colour.into_value() })?;
        }
        targets.contours.into_iter().try_for_each(|name| self.edit(Edit::Map(name, MapChange::Colour(colour))))?;
        targets.atoms.map_or(Ok(()), |atoms| self.tint(&atoms, Tint::All(colour)))
    }

    /// Leaves carbons as they are.
    pub(super) fn colour_others_by_element(&mut self, typed: &str) -> Done {
        self.tint(&format!("({typed}) and not elem {}", Element::C.symbol()), Tint::Carbons(Colour::WHITE))
    }

    pub(super) fn colour_by_element(&mut self, carbon: &str, arguments: &Arguments) -> Done {
        self.tint(arguments.selection(), Tint::Carbons(self.colour(carbon)?))
    }

    /// The names of the chains that have any of a selection's atoms, in order, as selections of those atoms.
    fn chains(&mut self, typed: &str) -> Done<Vec<String>> {
        let mut names = BTreeSet::new();
        for SelectedFile { structure, atoms, .. } in self.selected(typed)?.files {
            let runs = structure.chain_runs().filter(|(run, _)| atoms.meets(run.clone()));
            names.extend(runs.map(|(run, _)| structure.chain_names(run.start)[0].to_owned()));
        }
        Ok(names.into_iter().map(|name| format!("({typed}) and chain \"{name}\"")).collect())
    }

    pub(super) fn colour_by_chain(&mut self, typed: &str) -> Done {
        let mut chains = self.chains(typed)?.into_iter().enumerate();
        chains.try_for_each(|(place, chain)| self.tint(&chain, Tint::All(self.cycled_colour(place)?)))
    }

    pub(super) fn colour_by_object(&mut self, typed: &str) -> Done {
        for (place, name) in self.file_names(typed)?.into_iter().enumerate() {
            self.tint(&format!("{name} and ({typed})"), Tint::All(self.cycled_colour(place)?))?;
        }
        Ok(())
    }

    pub(super) fn colour_by_structure(&mut self, arguments: &Arguments) -> Done {
        let kinds = [("loop_color", "green", "all"), ("helix_color", "red", "ss H"), ("sheet_color", "yellow", "ss S")];
        kinds.into_iter().try_for_each(|(name, usual, atoms)| {
            self.color(arguments.get(name).unwrap_or(usual), Some(&format!("({}) and {atoms}", arguments.selection())))
        })
    }

    pub(super) fn chainbow(&mut self, arguments: &Arguments) -> Done {
        let palette = self.palette(arguments.get("palette").unwrap_or("rainbow"))?;
        for name in self.file_names(arguments.selection())? {
            for chain in self.chains(&format!("{name} and ({})", arguments.selection()))? {
                self.paint_spectrum(
                    &chain,
                    &Spectrum { formula: None, palette: &palette, range: [None; 2], by_residue: true },
                )?;
            }
        }
        Ok(())
    }

    pub(super) fn spectrum(&mut self, arguments: &Arguments) -> Done {
        let expression = arguments.get("expression").filter(|&text| text != "count");
        let spectrum = Spectrum {
            formula: expression.map(|text| Formula::parse(if text == "resi" { "resv" } else { text })).transpose()?,
            palette: &self.palette(arguments.get("palette").unwrap_or("rainbow"))?,
            range: [arguments.maybe("minimum")?, arguments.maybe("maximum")?],
            by_residue: arguments.is_on("byres", false)?,
        };
        self.paint_spectrum(arguments.selection(), &spectrum)
    }

    fn paint_spectrum(&mut self, typed: &str, spectrum: &Spectrum) -> Done {
        let files = self.selected(typed)?.files;
        let values = spectrum.values(&files)?;
        let finite = || values.iter().copied().filter(|value| value.is_finite());
        let low = spectrum.range[0].or(finite().reduce(f64::min)).unwrap_or(0.0);
        let high = spectrum.range[1].or(finite().reduce(f64::max)).unwrap_or(0.0);
        let mut values = values.into_iter();
        for file in &files {
            let mut runs = Vec::new();
            let mut painted = 0;
            for (atom, value) in file.atoms.iter().map(|atom| atom as u32).zip(&mut values) {
                let residue = file.structure.residue_of(atom).filter(|_| spectrum.by_residue);
                let atoms = residue.map_or(atom..atom + 1, |residue| file.structure.residue_atoms(residue));
                if atom >= painted {
                    painted = atoms.end;
                    runs.try_push((atoms, Tint::All(spectrum.colour((value - low) / (high - low)))))?;
                }
            }
            if file.varies {
                self.warn("the frames have different atoms, and all get the colours of this one's");
            }
            self.stroke(file, runs.into_iter())?;
        }
        Ok(())
    }
}

struct Spectrum<'a> {
    /// What the colours go by, unless that is the order of the atoms.
    formula: Option<Formula>,
    palette: &'a [Colour],
    range: [Option<f64>; 2],
    /// Whether a whole residue takes the colour of its first atom that is selected.
    by_residue: bool,
}

impl Spectrum<'_> {
    /// That of each atom. Names count as their places in the alphabet.
    fn values(&self, files: &[SelectedFile]) -> Done<Vec<f64>> {
        let Some(formula) = &self.formula else {
            let count = files.iter().map(|file| AtomSet::count(&file.atoms)).sum();
            return Ok((1..=count).map(|place: usize| place as f64).try_collect_vec()?);
        };
        let mut values = Vec::new();
        for file in files {
            let fields = AtomFields::of(&file.structure);
            for atom in file.atoms.iter() {
                values.try_push(formula.evaluate(&|name| fields.get(name, atom as u32))?)?;
            }
        }
        let names = values.iter().filter_map(|value| if let Datum::Text(name) = value { Some(name) } else { None });
        let names = Vec::from_iter(BTreeSet::from_iter(names));
        let number = |value: &Datum| match value {
            Datum::Number(number) => *number,
            Datum::Text(name) => names.partition_point(|&other| other < name) as f64,
        };
        Ok(values.iter().map(number).try_collect_vec()?)
    }

    /// The colour so far along the palette, from 0 to 1.
    fn colour(&self, share: f64) -> Colour {
        let last = self.palette.len() - 1;
        let place = if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) * last as f64 };
        let before = (place as usize).min(last - 1);
        self.palette[before].mix(self.palette[before + 1], (place - before as f64) as f32)
    }
}
