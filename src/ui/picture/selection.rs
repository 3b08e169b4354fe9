//! The bar of things to do with the current selection.

use egui::{Response, Ui};
use glam::DVec3;

use crate::scene::{Aim, CURRENT, Caption, ClipChange, Edit, MeasurementKind, Scene};
use crate::shapes::Style;
use crate::ui::widgets::{
    self, Icon, Offer, action, counted, entries, entry, listed, menu, popup, small, strong, tool,
};
use crate::ui::{UiContext, keys};

const EXTENSIONS: [Offer<&str>; 6] = [
    ("byres sele", "Whole residues", "The residues that it touches"),
    ("bychain sele", "Whole chains", "The chains that it touches"),
    ("byres (all within 4 of sele)", "Add residues within 4 Å", "The selection and its pocket, with waters and ions"),
    ("byres (all within 8 of sele)", "Add residues within 8 Å", "The selection and its wider surroundings"),
    (
        "(byres (all within 4 of sele)) and not sele",
        "Only residues within 4 Å",
        "Its pocket without the selection itself",
    ),
    ("not sele", "Invert", "All that is not selected"),
];
const CAPTIONS: [Offer<Caption>; 4] = [
    (Caption::Residue, "Residues", "Each residue's name and number"),
    (Caption::Atom, "Atom names", "Each atom's name"),
    (Caption::Element, "Elements", "Each atom's element"),
    (Caption::None, "No labels", "Take the selection's labels away"),
];

pub(super) fn show(ui: &mut Ui, link: &mut UiContext, scene: &Scene) {
    let atoms = scene.files.iter().map(|file| file.selected.count() as u64).sum();
    let current = || CURRENT.to_owned();
    let title = scene.selection_title();
    title.iter().for_each(|title| drop(ui.label(strong(ui, title))));
    ui.add_space(title.as_ref().map_or(0.0, |_| 6.0));
    ui.label(if title.is_some() { small(counted(atoms, "atom")) } else { strong(ui, counted(atoms, "atom")) });
    ui.add_space(8.0);

    let extension =
        menu(&action(ui, Icon::Expand, "Extend", "Select more around it"), |ui| entries(ui, None, &EXTENSIONS));
    link.send_if(extension.map(|selection| Edit::Select { name: None, selection: selection.into() }));
    link.send_if(styles(&action(ui, Icon::Eye, "Show", "Draw it in another style too, as a new layer")));
    link.send_if(hide(&action(ui, Icon::EyeOff, "Hide", "Hide it, or all else")));
    let colouring = popup(&action(ui, Icon::Palette, "Colour", "Colour it in every layer"), |ui| {
        widgets::quick_colouring(ui, scene)
    });
    link.send_if(colouring.map(|colouring| Edit::colour(colouring, CURRENT)));
    let caption = menu(&action(ui, Icon::Tag, "Label", "Write names on it"), |ui| entries(ui, None, &CAPTIONS));
    link.send_if(caption.map(|caption| Edit::Label { selection: current(), caption }));
    link.send_if(measurements(&action(ui, Icon::Ruler, "Contacts", "Find its polar contacts, or its clearance")));

    ui.add_space(4.0);
    link.send_if((keys::ZOOM.tool(ui, Icon::ZoomIn, false) > 0).then(|| Edit::Aim(Aim::Zoom(current(), 2.0))));
    aim(&tool(ui, Icon::Rotate3d, false, "Aim", "Centre on it, uncover it, or look along its axes"), link);
    let cleared = tool(ui, Icon::X, false, "Deselect", "Select nothing (Escape)");
    link.send_if((keys::CANCEL.or_clicks(&cleared) > 0).then_some(Edit::Deselect));
}

fn aim(button: &Response, link: &mut UiContext) {
    let [centre, zoom, orient, about] = [
        Aim::Centre(CURRENT.into()),
        Aim::Zoom(CURRENT.into(), 2.0),
        Aim::Orient(CURRENT.into()),
        Aim::Turn(DVec3::Y, 90.0),
    ]
    .map(Edit::Aim);
    let clip = Edit::Clip(ClipChange::Around(CURRENT.into()));
    let offers = [
        (vec![centre], "Centre on it", "Make it the middle of the view and the pivot"),
        (vec![zoom, clip], "Zoom and clip to it", "Fill the frame with it, and cut away all that covers it"),
        (vec![orient.clone()], "Face its broad side", "Look along its shortest axis, as at a wheel"),
        (vec![orient, about], "Look along its length", "Look along its longest axis, as down a shaft"),
    ];
    menu(button, |ui| entries(ui, None, &offers)).into_iter().flatten().for_each(|edit| link.send(edit));
}

fn styles(button: &Response) -> Option<Edit> {
    let style = menu(button, |ui| listed::<Style, _>(|styles| entries(ui, None, styles)))?;
    Some(Edit::Show { style, selection: CURRENT.into() })
}

fn hide(button: &Response) -> Option<Edit> {
    menu(button, |ui| {
        let selection = || CURRENT.to_owned();
        let edits = [
            (Edit::Enable { selection: selection(), on: false }, "These atoms", "Hide the selection in every layer"),
            (Edit::Isolate(selection()), "All others", "Isolate the selection"),
            (Edit::Enable { selection: "all".into(), on: true }, "Nothing", "Show again all that was hidden like this"),
        ];
        entries(ui, None, &edits)
    })
}

fn measurements(button: &Response) -> Option<Edit> {
    let kind = menu(button, |ui| {
        let with = |other: &str| [CURRENT.to_owned(), other.to_owned()];
        let contacts = [
            (
                MeasurementKind::Contacts(with("not sele")),
                "Polar, with all else",
                "Hydrogen bonds and salt bridges to its surroundings",
            ),
            (
                MeasurementKind::Contacts(with("not sele and not water")),
                "Polar, but not with water",
                "The same, without water",
            ),
            (MeasurementKind::Contacts(with(CURRENT)), "Polar, within it", "Those between its own atoms"),
        ];
        let contacts = entries(ui, None, &contacts);
        let clearance = entry(ui, false, "Nearest atom", "The least distance from it to any other atom");
        contacts.or(clearance.then(|| MeasurementKind::Clearance(with("not sele"))))
    })?;
    Some(Edit::Measure { name: None, kind })
}
