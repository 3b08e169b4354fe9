//! `show`, `hide` and `as`. Each of a file's styles is one layer, which gains and loses atoms.

use super::arguments::{Arguments, completed};
use super::selection::Selected;
use super::{Done, Interpreter};
use crate::model::AtomSet;
use crate::parameter::{Choice, Value};
use crate::scene::{Caption, Edit, LayerChange, MapStyle, Periodic, SelectedFile};
use crate::shapes::Style;

/// One of PyMOL's ways to draw things.
pub struct Representation {
    pub name: &'static str,
    /// What it is for atoms.
    pub styles: &'static [Style],
}

const fn of_atoms(name: &'static str, styles: &'static [Style]) -> Representation {
    Representation { name, styles }
}

const EVERYTHING: &[Style] = &[
    Style::Cartoon,
    Style::Sticks,
    Style::Spacefill,
    Style::Surface,
    Style::Mesh,
    Style::Dots,
    Style::Lines,
    Style::Ribbon,
    Style::Nonbonded,
    Style::NbSpheres,
];

pub const REPRESENTATIONS: [Representation; 24] = [
    of_atoms("everything", EVERYTHING),
    of_atoms("cartoon", &[Style::Cartoon]),
    of_atoms("sticks", &[Style::Sticks]),
    of_atoms("licorice", &[Style::Sticks, Style::NbSpheres]),
    of_atoms("spheres", &[Style::Spacefill]),
    of_atoms("surface", &[Style::Surface]),
    of_atoms("mesh", &[Style::Mesh]),
    of_atoms("dots", &[Style::Dots]),
    of_atoms("lines", &[Style::Lines]),
    of_atoms("wire", &[Style::Lines, Style::Nonbonded]),
    of_atoms("ribbon", &[Style::Ribbon]),
    of_atoms("nonbonded", &[Style::Nonbonded]),
    of_atoms("nb_spheres", &[Style::NbSpheres]),
    of_atoms("labels", &[]),
    of_atoms("dashes", &[]),
    of_atoms("angles", &[]),
    of_atoms("dihedrals", &[]),
    of_atoms("cell", &[]),
    of_atoms("cgo", &[]),
    of_atoms("extent", &[]),
    of_atoms("slice", &[]),
    of_atoms("volume", &[]),
    of_atoms("callback", &[]),
    of_atoms("ellipsoids", &[]),
];

/// What is done to the styles that are named.
#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Show,
    Hide,
    /// They are shown, and all others hidden.
    As,
}

/// Those that some words name, unless any word names none.
fn representations(words: &str) -> Option<Vec<&'static Representation>> {
    let find = |word| {
        let name = completed(word, REPRESENTATIONS.iter().map(|known| known.name))?;
        REPRESENTATIONS.iter().find(|known| known.name == name)
    };
    words.split_whitespace().map(find).collect()
}

impl Interpreter<'_> {
    pub(super) fn change_styles(&mut self, arguments: &Arguments, change: Change) -> Done {
        let usual = if change == Change::Hide { "everything" } else { "wire" };
        let (words, typed) = match (arguments.get("representation"), arguments.get("selection")) {
            (Some(first), None) if first == "all" || first.starts_with('(') || first.contains('/') => (usual, first),
            (words, typed) => (words.unwrap_or(usual), typed.unwrap_or("all")),
        };
        let named = representations(words).ok_or_else(|| format!("{words:.40?} is no representation"))?;
        if change == Change::As {
            self.switch(&[&REPRESENTATIONS[0]], typed, false)?;
        }
        self.switch(&named, typed, change != Change::Hide)
    }

    fn switch(&mut self, named: &[&Representation], typed: &str, on: bool) -> Done {
        let has = |names: &[&str]| named.iter().any(|own| own.name == "everything" || names.contains(&own.name));
        let targets = self.targets(typed);
        for name in targets.measurements {
            if has(&["labels"]) {
                let value = Value::Switch(on);
                self.edit(Edit::Dashes { measurement: Some(name.clone()), name: "dash_labels", value })?;
            }
            if has(&["dashes", "angles", "dihedrals"]) {
                self.edit(Edit::Enable { selection: name, on })?;
            }
        }
        for name in targets.contours {
            let is_mesh = self.document().maps.iter().any(|map| map.name == name && map.style == MapStyle::Mesh);
            if has(if is_mesh { &["mesh"] } else { &["surface"] }) {
                self.edit(Edit::Enable { selection: name, on })?;
            }
        }
        let Some(typed) = targets.atoms else { return Ok(()) };
        if on && named.iter().any(|own| own.name == "ellipsoids") {
            self.warn("Lozenge draws no ellipsoids");
        }
        let selected = self.selected(&typed)?;
        for file in &selected.files {
            let name = self.document().files[file.index].name.clone();
            if !on && has(&["labels"]) && !self.document().labels.is_empty() {
                self.edit(Edit::Label { selection: self.frozen_in(&selected, file)?, caption: Caption::None })?;
            }
            if named.iter().any(|own| own.name == "cell") && file.structure.cell.is_some() {
                self.edit(Edit::Periodic { file: Some(name), change: Periodic::Cell(on) })?;
            }
            let hides_all = !on && named.iter().any(|own| own.name == "everything");
            let styles = named.iter().flat_map(|own| if hides_all { Style::ALL } else { own.styles });
            styles.copied().try_for_each(|style| self.switch_style(&selected, file, style, on))?;
        }
        Ok(())
    }

    fn switch_style(&mut self, selected: &Selected, file: &SelectedFile, style: Style, on: bool) -> Done {
        let document = self.document();
        let id = document.files[file.index].id;
        let is_own = |&index: &usize| document.layers[index].file == id && document.layers[index].style == style;
        let mut layers: Vec<_> = (0..document.layers.len()).filter(is_own).collect();
        if layers.is_empty() && !on {
            return Ok(());
        }
        let is_whole = file.atoms.count() == file.structure.len();
        if file.varies && (on || !is_whole) {
            let selection = self.frozen_in(selected, file)?;
            return self.edit(if on {
                Edit::Show { style, selection }
            } else {
                Edit::Hide { style: Some(style), selection }
            });
        }
        let shown = self.editor().styled_atoms(file.index, style)?;
        let atoms = if on { self.drawable(file, style)? | &shown } else { shown.clone() - &file.atoms };
        if atoms == shown && !atoms.is_empty() {
            return Ok(());
        }
        let kept = layers.pop_if(|_| !atoms.is_empty());
        if !atoms.is_empty() {
            let selection = self.editor().expression(file.index, &atoms)?;
            self.edit(match kept {
                Some(index) => Edit::Layer(index, LayerChange::Selection(selection)),
                None => Edit::Show { style, selection },
            })?;
            let index = kept.unwrap_or(self.document().layers.len() - 1);
            let title =
                if atoms.count() == file.structure.len() { "All".into() } else { format!("{} atoms", atoms.count()) };
            self.edit(Edit::Layer(index, LayerChange::Title(title)))?;
            self.edit(Edit::Layer(index, LayerChange::Visible(true)))?;
        }
        layers.into_iter().rev().try_for_each(|index| self.edit(Edit::Layer(index, LayerChange::Remove)))
    }

    /// Those of the selected atoms that PyMOL draws in a style: no lone atom as a stick, and no ligand in a surface.
    fn drawable(&self, file: &SelectedFile, style: Style) -> Done<AtomSet> {
        let left_out = match style {
            Style::Sticks => "(solvent or inorganic) and not bonded",
            Style::Surface | Style::Mesh | Style::Dots if self.setting("surface_mode", 0.0) == 0.0 => {
                "hetatm and not polymer"
            }
            _ => return Ok(AtomSet::clone(&file.atoms)),
        };
        let name = &self.document().files[file.index].name;
        let left_out = self.editor().selected_files(&format!("{name} and {left_out}"))?;
        let drawn = left_out.iter().fold(AtomSet::clone(&file.atoms), |atoms, other| atoms - &other.atoms);
        // An object that is a ligand alone is asked for its own surface.
        let is_ligand =
            style != Style::Sticks && left_out.iter().any(|other| other.atoms.count() == other.structure.len());
        Ok(if is_ligand { AtomSet::clone(&file.atoms) } else { drawn })
    }

    pub(super) fn cartoon(&mut self, arguments: &Arguments) -> Done {
        let kinds = [
            "automatic",
            "skip",
            "tube",
            "loop",
            "putty",
            "oval",
            "rectangle",
            "arrow",
            "dumbbell",
            "dash",
            "cylinder",
        ];
        let typed = arguments.text("type")?;
        let shape = match completed(typed, kinds.into_iter()).ok_or_else(|| format!("{typed:.40?} is no cartoon"))? {
            "skip" => return self.switch(&[&REPRESENTATIONS[1]], arguments.selection(), false),
            "loop" => {
                self.set_for_atoms("cartoon_tube_radius", Some("0.2"), Some(arguments.selection()))?;
                "tube"
            }
            shape @ ("tube" | "putty") => shape,
            "automatic" => "auto",
            other => {
                self.warn(format_args!("Lozenge has no cartoon {other}, so it goes by secondary structure"));
                "auto"
            }
        };
        self.set_for_atoms("cartoon_shape", Some(shape), Some(arguments.selection()))
    }
}
