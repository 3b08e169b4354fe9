//! The bar of things to do with the current selection.

use egui::{Response, Ui};
use glam::DVec3;

use crate::scene::{Aim, CURRENT, Caption, ClipChange, Edit, MeasurementKind, Scene};
use crate::ui::dialogs::{Dialog, ExportDialog, ExportKind};
use crate::ui::widgets::{
    self, Icon, format_lengths, icon_button, labelled_button, menu, menu_item, menu_items, option, pluralise, popup,
    small, strong, with_styles,
};
use crate::ui::{UiContext, ZOOM_MARGIN, keys};

/// How far a selection's pocket and its wider surroundings reach, in the scene.
const POCKET_REACH: f64 = 4.0;
const WIDE_REACH: f64 = 8.0;

/// A narrower viewport, in points, has room for the buttons alone.
const MIN_WIDTH_FOR_SUMMARY: f32 = 420.0;

/// Says what is selected.
fn summary(ui: &mut Ui, scene: &Scene) {
    let atoms = scene.files.iter().map(|file| file.selected.count() as u64).sum();
    let title = scene.selection_title();
    title.iter().for_each(|title| drop(ui.label(strong(ui, title))));
    ui.add_space(title.as_ref().map_or(0.0, |_| 6.0));
    ui.label(if title.is_some() { small(pluralise(atoms, "atom")) } else { strong(ui, pluralise(atoms, "atom")) });
    ui.add_space(8.0);
}

pub(super) fn show(ui: &mut Ui, cx: &mut UiContext, scene: &Scene, viewport_width: f32) {
    let current = || CURRENT.to_owned();
    if viewport_width >= MIN_WIDTH_FOR_SUMMARY {
        summary(ui, scene);
    }

    let extension =
        menu(&labelled_button(ui, Icon::Expand, "Extend", "Select more around it"), |ui| extensions(ui, scene));
    cx.send_if(extension.map(|selection| Edit::Select { name: None, selection }));
    cx.send_if(styles(&labelled_button(ui, Icon::Eye, "Show", "Draw it in another style too, as a new layer"), scene));
    cx.send_if(hide(&labelled_button(ui, Icon::EyeOff, "Hide", "Hide it, or all else")));
    let colouring = popup(&labelled_button(ui, Icon::Palette, "Colour", "Colour it in every layer"), |ui| {
        widgets::quick_colouring(ui, scene)
    });
    cx.send_if(colouring.map(|colouring| Edit::colour(colouring, CURRENT)));
    let caption = menu(&labelled_button(ui, Icon::Tag, "Label", "Write names on it"), |ui| captions(ui, scene));
    cx.send_if(caption.map(|caption| Edit::Label { selection: current(), caption }));
    cx.send_if(measurements(&labelled_button(
        ui,
        Icon::Ruler,
        "Contacts",
        "Show its site, or find its polar contacts or its clearance",
    )));

    ui.add_space(4.0);
    cx.send_if(
        (keys::ZOOM.icon_button(ui, Icon::ZoomIn, false) > 0).then(|| Edit::Aim(Aim::Zoom(current(), ZOOM_MARGIN))),
    );
    aim(&icon_button(ui, Icon::Rotate3d, false, "Aim", "Centre on it, uncover it, or look along its axes"), cx);
    if icon_button(ui, Icon::FileDown, false, "Export the selection", "Save its atoms, or list its residues").clicked()
    {
        cx.state.dialog = Some(Dialog::Export(ExportDialog::resume(cx).of_kind(ExportKind::Atoms)));
    }
    let cleared = icon_button(ui, Icon::X, false, "Deselect", "Select nothing (Escape)");
    cx.send_if((keys::CANCEL.count_uses(&cleared) > 0).then_some(Edit::Deselect));
}

/// The lines of a menu of what labels can say. Gives the one that is chosen.
pub fn captions(ui: &mut Ui, scene: &Scene) -> Option<Caption> {
    let common = [
        option(Caption::Residue, "Residues", "Each residue's name and number, as in HIS 57"),
        option(Caption::one_letter(), "One-letter codes", "Each residue's code and number, as in H57"),
        option(Caption::Template("{chain}".into()), "Chains", "Each chain's name"),
        option(Caption::Template("{entity}".into()), "Molecules", "What the file calls each chain's polymer"),
        option(Caption::Atom, "Atom names", "Each atom's name"),
        option(Caption::Element, "Elements", "Each atom's element"),
        option(Caption::None, "No labels", "Take the selection's labels away"),
    ];
    let chosen = menu_items(ui, None, &common);
    ui.label(small("  Values"));
    let columns = scene.columns();
    let column = |name| option(Caption::Template(format!("{{{name}}}")), name, "Each atom's value");
    chosen.or(menu_items(ui, None, &Vec::from_iter(columns.iter().map(String::as_str).map(column))))
}

/// The lines of a menu of larger selections. Gives the one that is chosen.
fn extensions(ui: &mut Ui, scene: &Scene) -> Option<String> {
    let file = scene.files.iter().find(|file| file.selected.count() > 0);
    let unit = file.map(|file| file.structure.unit).unwrap_or_default();
    let within = |reach| format!("byres (all within {} of sele)", unit.shown(reach));
    let label = |verb, reach| format!("{verb} residues within {}", format_lengths(unit, &[reach]));
    let add_pocket = label("Add", POCKET_REACH);
    let add_surroundings = label("Add", WIDE_REACH);
    let only_pocket = label("Only", POCKET_REACH);
    let options = [
        option("byres sele".into(), "Whole residues", "The residues that it touches"),
        option("bychain sele".into(), "Whole chains", "The chains that it touches"),
        option(within(POCKET_REACH), &add_pocket, "The selection and its pocket, with waters and ions"),
        option(within(WIDE_REACH), &add_surroundings, "The selection and its wider surroundings"),
        option(
            format!("({}) and not sele", within(POCKET_REACH)),
            &only_pocket,
            "Its pocket without the selection itself",
        ),
        option("not sele".into(), "Invert", "All that is not selected"),
    ];
    menu_items(ui, None, &options)
}

fn aim(button: &Response, cx: &mut UiContext) {
    let centre = Edit::Aim(Aim::Centre(CURRENT.into()));
    let zoom = Edit::Aim(Aim::Zoom(CURRENT.into(), ZOOM_MARGIN));
    let orient = Edit::Aim(Aim::Orient(CURRENT.into()));
    let quarter_turn = Edit::Aim(Aim::Turn(DVec3::Y, 90.0));
    let clip = Edit::Clip(ClipChange::Around(CURRENT.into()));
    let options = [
        option(vec![centre], "Centre on it", "Make it the middle of the view and the pivot"),
        option(vec![zoom, clip], "Zoom and clip to it", "Fill the frame with it, and cut away all that covers it"),
        option(vec![orient.clone()], "Face its broad side", "Look along its shortest axis, as at a wheel"),
        option(vec![orient, quarter_turn], "Look along its length", "Look along its longest axis, as down a shaft"),
    ];
    menu(button, |ui| menu_items(ui, None, &options)).into_iter().flatten().for_each(|edit| cx.send(edit));
}

fn styles(button: &Response, scene: &Scene) -> Option<Edit> {
    let style = menu(button, |ui| with_styles(scene, |styles| menu_items(ui, None, styles)))?;
    Some(Edit::Show { style, selection: CURRENT.into() })
}

fn hide(button: &Response) -> Option<Edit> {
    menu(button, |ui| {
        let selection = || CURRENT.to_owned();
        let edits = [
            option(
                Edit::Enable { selection: selection(), on: false },
                "These atoms",
                "Hide the selection in every layer",
            ),
            option(Edit::Isolate(selection()), "All others", "Isolate the selection"),
            option(
                Edit::Enable { selection: "all".into(), on: true },
                "Nothing",
                "Show again all that was hidden like this",
            ),
        ];
        menu_items(ui, None, &edits)
    })
}

fn measurements(button: &Response) -> Option<Edit> {
    menu(button, |ui| {
        let site =
            menu_item(ui, false, "Its whole site", "Show the residues around it, and list its interactions with them");
        let with = |other: &str| [CURRENT.to_owned(), other.to_owned()];
        let contacts = [
            option(
                MeasurementKind::Contacts(with("not sele")),
                "Polar, with all else",
                "Hydrogen bonds and salt bridges to its surroundings",
            ),
            option(
                MeasurementKind::Contacts(with("not sele and not water")),
                "Polar, but not with water",
                "The same, without water",
            ),
            option(MeasurementKind::Contacts(with(CURRENT)), "Polar, within it", "Those between its own atoms"),
        ];
        let contacts = menu_items(ui, None, &contacts);
        let clearance = menu_item(ui, false, "Nearest atom", "The least distance from it to any other atom");
        let kind = contacts.or(clearance.then(|| MeasurementKind::Clearance(with("not sele"))));
        site.then(|| Edit::site(CURRENT)).or(kind.map(|kind| Edit::Measure { name: None, kind }))
    })
}
