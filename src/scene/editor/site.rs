//! A ligand's interactions, and the one edit that shows its whole site.

use std::sync::Arc;

use glam::DVec3;

use super::Editor;
use super::neighbours::with_others;
use crate::analysis::{self, INTERACTION_REACH, ResidueClass};
use crate::model::AtomSet;
use crate::parameter::ValueType;
use crate::scene::defaults::LIGAND;
use crate::scene::visibility::{DrawnAtoms, Visibility};
use crate::scene::{
    Aim, Binding, Caption, Colouring, Error, FileId, Layer, MeasurementKind, Property, Scheme, Scope, Selection,
    palette,
};
use crate::shapes::Style;

/// A molecule that comes so near to a ligand, in angstroms, is another pose or ligand in its place and no partner.
const OVERLAP: f32 = 1.2;
/// What a site is made of: which partners, within how many angstroms of which of the ligand's atoms.
const RESIDUES: (&str, f32, &str) = ("not water", 4.0, "heavy");
const CHARGES_AND_RINGS: (&str, f32, &str) =
    ("(nucleic or ligand or lipid or sidechain and (aromatic or basic))", INTERACTION_REACH, "heavy");
const WATERS: (&str, f32, &str) = ("water", analysis::POLAR_REACH, "elem N+O");
/// The room around the ligand in the picture, in angstroms.
const MARGIN: f64 = 3.5;
/// How a site is drawn.
const CARTOON_OPACITY: f32 = 0.3;
const ION_SCALE: f32 = 0.4;
const DASH_RADIUS: f32 = 0.08;

impl Editor<'_> {
    /// Measures a ligand's interactions. Gives the measurement's name, and the ligand and its partners.
    pub(super) fn interactions(
        &mut self,
        name: Option<String>,
        typed: &str,
        partners: Option<&str>,
    ) -> Result<(String, [Selection; 2]), Error> {
        let ligand = self.as_whole_file(self.resolve_some(&self.without_mates(typed)?)?)?;
        let (others, rule) = match partners {
            Some(typed) => (self.resolve_some(typed)?, "others and not own".to_owned()),
            None => {
                let rule = format!("others and not own and not (byres (hetero within {OVERLAP} of own))");
                (self.receptor(&ligand)?, rule)
            }
        };
        let partners = Selection::derived(&rule, &[("own", &ligand), ("others", &others)]);
        let partners = partners.in_copy(others.copy);
        if self.count(&partners)? == 0 {
            return Err(format!("there are no other atoms for {typed:.80} to interact with").into());
        }
        let sides = [ligand, partners];
        let kind = MeasurementKind::Interactions(sides.clone());
        let same = self.document.measurements.iter().find(|old| old.kind == kind);
        let name = self.add_measurement(name.or(same.map(|old| old.name.clone())), kind)?;
        Ok((name, sides))
    }

    /// A selection without the crystal mates that repeat it, unless it is in mates alone.
    fn without_mates(&self, typed: &str) -> Result<String, Error> {
        let selection = self.resolve_some(typed)?;
        let selected = self.evaluator().select(&selection)?;
        let files = self.document.files.iter().filter(|file| selected.in_file(file.id).is_some());
        let (mates, others): (Vec<_>, Vec<_>) = files.partition(|file| file.is_mates());
        if mates.is_empty() || others.is_empty() || selection.copy.is_some() {
            return Ok(typed.into());
        }
        Ok(mates.iter().fold(format!("({typed})"), |text, file| format!("{text} and not {}", file.name)))
    }

    /// All atoms of a file in every frame, if a selection has just those now. Its next pose may have more.
    pub(super) fn as_whole_file(&self, selection: Selection) -> Result<Selection, Error> {
        let selected = self.evaluator().select(&selection)?;
        Ok(match selected.iter().collect::<Vec<_>>()[..] {
            [(file, atoms)] if atoms.count() == atoms.universe() => {
                Selection::in_file("all", file).in_copy(selection.copy)
            }
            _ => selection,
        })
    }

    /// The ligand's own files if they have a polymer, or else all that have one and are no mates, or else all.
    pub(super) fn receptor(&self, ligand: &Selection) -> Result<Selection, Error> {
        let selected = self.evaluator().select(ligand)?;
        let mut files = Vec::new();
        for file in self.document.files.iter().filter(|file| !file.is_mates() || selected.in_file(file.id).is_some()) {
            let classes = analysis::residue_classes(&*self.evaluator().structure(file)?);
            // A docked ligand may have the name of an unknown amino acid.
            let has_polymer = classes.iter().filter(|class| ResidueClass::POLYMERS.contains(class)).count() > 1;
            files.extend(has_polymer.then_some(file.id));
        }
        let is_own = |&file: &FileId| selected.in_file(file).is_some();
        if files.iter().any(is_own) {
            files.retain(is_own);
        }
        let whole = files.into_iter().map(|file| Selection::in_file("all", file));
        let joined = whole.reduce(|all, one| Selection::join(Binding::Selection(all), "or", Binding::Selection(one)));
        joined.map_or_else(|| self.resolve("all"), Ok)
    }

    /// Measures a ligand's interactions, draws and labels the residues around it, and aims the camera at it.
    pub(super) fn site(&mut self, name: Option<String>, typed: &str, partners: Option<&str>) -> Result<(), Error> {
        let typed = &self.without_mates(typed)?;
        let (name, [ligand, partners]) = self.interactions(name, typed, partners)?;
        if let Some(style) = self.measurement_style(&name) {
            style.is_hidden = false;
            style.dashes.dash_color = palette::DASHES;
            style.dashes.dash_radius = style.dashes.dash_radius.max(DASH_RADIUS);
            style.dashes.dash_labels = false;
        }
        let near = |(atoms, reach, own)| format!("((heavy and {atoms}) within {reach} of (own and {own}))");
        let rule = format!("others and (byres ({}))", [RESIDUES, CHARGES_AND_RINGS, WATERS].map(near).join(" or "));
        let in_own_copy = Selection::derived(&rule, &[("own", &ligand), ("others", &partners)]);
        let searches = [RESIDUES, CHARGES_AND_RINGS].map(|(atoms, reach, _)| {
            (Selection::derived(&format!("others and heavy and {atoms}"), &[("others", &partners)]), reach)
        });
        let in_other_copies =
            self.near_in_other_copies(&ligand, if partners.copy.is_none() { &searches } else { &[] })?;
        let in_other_copies =
            Vec::from_iter(in_other_copies.iter().map(|near| Selection::derived("byres near", &[("near", near)])));
        let residues = with_others(&in_own_copy, &in_other_copies);
        let residues_name = format!("{name}_residues");
        if !self.document.selections.contains_key(&*residues_name) {
            self.check_new_name(&residues_name)?;
        }
        self.document.selections.insert(residues_name.as_str().into(), residues.clone());

        self.draw_ligand(&ligand)?;
        let sticks =
            self.resolve(&format!("{residues_name} and not (hydrogen and (neighbor elem C))"))?.in_all_copies();
        for (file, _) in self.evaluator().select(&partners)?.iter() {
            self.replace_layer(&residues_name, file, &sticks, Style::Sticks, None)?;
        }
        let labelled = match in_other_copies[..] {
            [] => self.resolve(&format!("{residues_name} and not water"))?,
            _ => Selection::derived("near and not water", &[("near", &in_own_copy)]),
        };
        for selection in [labelled].into_iter().chain(in_other_copies) {
            if self.count_to_label(&selection)? > 0 {
                self.add_label(selection, Caption::Residue);
            }
        }
        self.uncover(&residues_name)?;
        let aimed = self.in_one_copy(typed)?;
        self.aim(Aim::Orient(aimed.clone()))?;
        self.put_behind(&in_own_copy, &ligand)?;
        self.aim(Aim::Zoom(aimed.clone(), MARGIN))?;
        let kept = if self.count(&in_own_copy)? > 0 { in_own_copy } else { ligand };
        self.clip_around(&kept.in_copy(self.resolve(&aimed)?.copy))
    }

    /// Looks from the other side if a site lies mostly in front of its ligand.
    pub(super) fn put_behind(&mut self, residues: &Selection, ligand: &Selection) -> Result<(), Error> {
        let towards_eye = self.document.view.camera().basis().back;
        let nearness = |atoms: &Selection| {
            let points = self.evaluator().atoms(atoms)?;
            Ok::<_, Error>(points.iter().map(|atom| atom.position.dot(towards_eye)).sum::<f64>() / points.len() as f64)
        };
        if nearness(residues)? > nearness(ligand)? { self.aim(Aim::Turn(DVec3::Y, 180.0)) } else { Ok(()) }
    }

    /// Gives the ligand sticks, unless its atoms are drawn already, and carbons that stand out from its site.
    fn draw_ligand(&mut self, ligand: &Selection) -> Result<(), Error> {
        for (id, atoms) in self.evaluator().select(ligand)?.iter() {
            let Some(index) = self.document.file_index(id) else { continue };
            let drawn = Visibility::new(self.evaluator())?.drawn(&self.document.files[index])?;
            let shown = drawn.iter().filter(|drawn| drawn.layer.style.traits().shows_atoms);
            let is_plain = |drawn: &DrawnAtoms| {
                *self.document.layer_colouring(drawn.layer) == Colouring::Scheme(Scheme::Element)
                    && drawn.layer.selection.is_all_of(id)
            };
            let plain = shown.clone().filter(|drawn| atoms.count() == atoms.universe() && is_plain(drawn));
            let plain: Vec<_> = plain.map(|drawn| drawn.index).collect();
            if !shown.fold(AtomSet::clone(atoms), |left, drawn| left - &drawn.atoms).is_empty() {
                self.replace_layer(
                    "Ligand",
                    id,
                    &ligand.in_all_copies(),
                    Style::Sticks,
                    Some(Colouring::Carbons(LIGAND)),
                )?;
            } else {
                for layer in plain {
                    Arc::make_mut(&mut self.document.layers[layer]).colouring = Colouring::Carbons(LIGAND);
                }
            }
        }
        Ok(())
    }

    /// Adds a layer, in place of any that has the same atoms and style.
    pub(super) fn replace_layer(
        &mut self,
        title: &str,
        id: FileId,
        atoms: &Selection,
        style: Style,
        colouring: Option<Colouring>,
    ) -> Result<(), Error> {
        let Some(index) = self.document.file_index(id) else { return Ok(()) };
        let file = Arc::clone(&self.document.files[index]);
        let mut layer = Layer::new(title, &file, &*self.evaluator().structure(&file)?, atoms.for_file(id), style);
        layer.colouring = colouring.unwrap_or(layer.colouring);
        self.document
            .remove_layers(|old| old.file == id && old.style == layer.style && old.selection == layer.selection);
        self.document.add_layers([layer]);
        Ok(())
    }

    /// Fades cartoons, and shrinks the ions among some residues, which would cover their dashes.
    fn uncover(&mut self, residues: &str) -> Result<(), Error> {
        if self.document.layers.iter().any(|layer| layer.visible && layer.style == Style::Cartoon) {
            self.set_property(Some(Style::Cartoon), Some("polymer"), Property::Opacity(CARTOON_OPACITY))?;
        }
        if self.count(&self.resolve("ion")?)? > 0 {
            let ions = self.resolve(&format!("{residues} and ion"))?.in_all_copies();
            let scale = Property::Parameter { name: "sphere_scale".into(), value: Some(ION_SCALE.into_value()) };
            self.add_rule(Scope::Style(Style::Spacefill), ions, scale)?;
        }
        Ok(())
    }
}
