//! The page about where a file's atoms are, and what they are: copies, the periodic cell, fitting and numeric types.

use std::collections::BTreeMap;

use egui::{DragValue, ScrollArea, Ui, vec2};

use super::{compare, crystal, files, frames, placement};
use crate::analysis::CompactCell;
use crate::model::{Element, Structure};
use crate::scene::{DataSource, Edit, File, LoadedFile, ParticleType, Periodic, Scene, Selection, palette};
use crate::ui::UiContext;
use crate::ui::background::BackgroundValue;
use crate::ui::theme::ROW_HEIGHT;
use crate::ui::widgets::{
    self, SWATCH_SPACE, SWATCH_WIDTH, combo_box, deferred_text_field, format_lengths, in_unit, number_field, option,
    row, section, segmented_control, selection_field, small, split_width, toggle_switch, with_options,
};

/// The first atom of each numeric type.
type FirstAtomOfType = BTreeMap<u16, usize>;

#[derive(Default)]
pub(super) struct ModelPage {
    /// The name of the file that the page is about.
    file: String,
    types: Option<CachedTypes>,
    compare: compare::CompareSection,
    crystal: crystal::CrystalControls,
}

/// The types of a file, for as long as it has so many atoms.
struct CachedTypes {
    source: DataSource,
    atom_count: usize,
    types: BackgroundValue<FirstAtomOfType>,
}

impl ModelPage {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut UiContext, scene: &Scene) {
        let files: Vec<_> = files::all(cx.app, scene).collect();
        let Some(&(file, loaded)) = files.iter().find(|(file, _)| file.name == self.file).or(files.first()) else {
            return;
        };
        self.compare.show(ui, cx, scene);
        if files.len() > 1 {
            widgets::separator(ui);
            let options: Vec<_> =
                files.iter().map(|(file, _)| option(&file.name, &file.name, "Show this file's settings")).collect();
            let chosen =
                row(ui, "File", |ui| combo_box(ui, &&file.name, &options, "File", "The file that this page is about"));
            self.file = chosen.unwrap_or(&file.name).clone();
        }
        files::heading(ui, cx, file, loaded);
        placement::show(ui, cx, file, loaded.structure.unit);
        let mut changes = Vec::new();
        if loaded.structure.cell.is_some() && !file.is_mates() {
            cx.send_if(cell(ui, file, &loaded.structure, &mut changes));
            cx.send_if(super::mates::show(ui, cx.app.document(), file, loaded));
        }
        self.crystal.show(ui, cx, file, &loaded.structure);
        let has_frames = loaded.source.as_ref().is_some_and(|source| source.frames_so_far() > 1);
        if has_frames || file.frame.is_some() || file.modifiers.fit.is_some() {
            section(ui, "Frames", |_| ());
            cx.send_if(frames::all_at_once(ui, file));
            if let Some(source) = loaded.source.as_ref().filter(|_| files.len() > 1 || file.frame.is_some()) {
                cx.send_if(frames::own_frame(ui, file, source, loaded.frame));
            }
            changes.extend(frames::fit(ui, &file.modifiers));
        }
        changes.into_iter().for_each(|change| cx.send(Edit::Periodic { file: Some(file.name.clone()), change }));
        if !loaded.structure.types.is_empty() {
            self.types(ui, cx, file, loaded);
        } else if loaded.structure.cell.is_none() && loaded.structure.assemblies.is_empty() {
            widgets::separator(ui);
            ui.label(small("This file has no assembly, periodic cell or numeric types."));
        }
    }

    fn types(&mut self, ui: &mut Ui, cx: &mut UiContext, file: &File, loaded: &LoadedFile) {
        let structure = &loaded.structure;
        self.types.take_if(|cached| cached.source != file.source || cached.atom_count != structure.len());
        let CachedTypes { types, .. } = self.types.get_or_insert_with(|| {
            let structure = structure.clone();
            CachedTypes {
                source: file.source.clone(),
                atom_count: structure.len(),
                types: BackgroundValue::new(move || first_of_each_type(&structure)),
            }
        });
        section(ui, "Types", |_| ());
        let Some(types) = types.get(ui) else { return };
        let table = ScrollArea::vertical().id_salt("types").max_height(10.0 * ROW_HEIGHT);
        table.show_rows(ui, ROW_HEIGHT, types.len(), |ui, rows| {
            for (&number, &atom) in types.iter().skip(rows.start).take(rows.len()) {
                let edit = ui.push_id(number, |ui| {
                    row(ui, &format!("Type {number}"), |ui| particle_type(ui, file, number, structure, atom))
                });
                cx.send_if(edit.inner);
            }
        });
    }
}

fn cell(ui: &mut Ui, file: &File, structure: &Structure, changes: &mut Vec<Periodic>) -> Option<Edit> {
    let cell = structure.cell.as_ref()?;
    let modifiers = &file.modifiers;
    let lengths = [0, 1, 2].map(|edge| cell.vectors.col(edge).length());
    section(ui, "Cell", |ui| ui.label(small(format_lengths(structure.unit, &lengths))));
    crystal::symmetry(ui, cell, structure);
    let mut counts = file.replicate;
    row(ui, "Copies", |ui| {
        let width = split_width(ui, 3);
        for (count, edge) in counts.iter_mut().zip(["a", "b", "c"]) {
            let value = DragValue::new(count).range(1..=1000).speed(0.05).suffix(format!(" × {edge}"));
            number_field(
                ui,
                width,
                value,
                &format!("Copies along {edge}"),
                &format!("Copies of the cell along its edge {edge}"),
            );
        }
    });
    changes.extend(
        toggle_switch(ui, file.cell, "Draw the cell", "Draw its edges, in the studio look").map(Periodic::Cell),
    );
    let tip = "Join the molecules that the cell's faces have split";
    changes.extend(toggle_switch(ui, modifiers.whole, "Make molecules whole", tip).map(Periodic::Whole));
    let tip = "Bring atoms, or whole molecules, into the cell";
    changes.extend(toggle_switch(ui, modifiers.wrap.is_some(), "Wrap into the cell", tip).map(Periodic::Wrap));
    if let Some(shape) = modifiers.wrap.filter(|_| structure.cell.as_ref().and_then(CompactCell::of).is_some()) {
        let chosen = row(ui, "Shape", |ui| {
            with_options(|shapes| segmented_control(ui, ui.available_width(), shapes, |own| own == shape))
        });
        changes.extend(chosen.map(Periodic::WrapAs));
    }
    let centre = modifiers.centre.as_ref().map(Selection::to_string);
    let tip = "Shift each frame so that these atoms lie in the middle of the cell";
    let centre =
        row(ui, "Centre on", |ui| selection_field(ui, &centre.unwrap_or_default(), "Nothing", "Centre on", tip));
    changes.extend(centre.map(|atoms| Periodic::Centre(Some(atoms).filter(|atoms| !atoms.is_empty()))));
    (counts != file.replicate).then(|| Edit::Replicate { file: Some(file.name.clone()), counts })
}

fn first_of_each_type(structure: &Structure) -> FirstAtomOfType {
    let mut seen = vec![false; 1 << u16::BITS];
    let firsts =
        structure.types.iter().zip(0..).filter(|&(&kind, _)| !std::mem::replace(&mut seen[usize::from(kind)], true));
    firsts.map(|(&kind, atom)| (kind, atom)).collect()
}

/// A type's element, radius and colour. `atom` is one of that type.
fn particle_type(ui: &mut Ui, file: &File, type_number: u16, structure: &Structure, atom: usize) -> Option<Edit> {
    let width = split_width(ui, 2) - SWATCH_SPACE / 2.0;
    let element = structure.elements[atom];
    let particle = file.types.get(&type_number).cloned().unwrap_or_default();
    let own_colour = file.type_colours.get(&type_number).copied();
    let symbol = ui.allocate_ui(vec2(width, ROW_HEIGHT), |ui| {
        let symbol = if element == Element::X { "" } else { element.symbol() };
        let name = format!("Element of type {type_number}");
        deferred_text_field(ui, symbol, "Element", &name, "An element's symbol, which sets the radius and the colour")
    });
    let mut radius = particle.radius.unwrap_or(structure.radius(atom));
    let value = in_unit(DragValue::new(&mut radius).range(0.05..=100.0).speed(0.01), structure.unit, 2);
    let resized = number_field(ui, width, value, &format!("Radius of type {type_number}"), "The spacefill radius");
    let colour = own_colour.unwrap_or(match element {
        Element::X => palette::numeric_type(type_number.into()),
        element => palette::element(element),
    });
    let colour = widgets::colour(ui, SWATCH_WIDTH, colour, &format!("Colour of type {type_number}"));
    let edit = |particle: ParticleType, colour| {
        let radius = particle.radius.map(|radius| structure.unit.shown(radius.into()) as f32);
        let particle = ParticleType { radius, ..particle };
        Edit::Type { file: Some(file.name.clone()), number: type_number, particle, colour }
    };
    match symbol.inner {
        Some(symbol) => {
            Some(edit(ParticleType { element: Some(symbol).filter(|symbol| !symbol.is_empty()), radius: None }, None))
        }
        None if resized => Some(edit(ParticleType { radius: Some(radius), ..particle }, own_colour)),
        None => colour.map(|colour| edit(particle, Some(colour))),
    }
}
