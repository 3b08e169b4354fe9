//! The bar along the top: files on the left, the camera and the window itself on the right.

use egui::{Frame, Margin, Panel, Stroke, Theme, Ui, vec2};
use glam::DVec3;

use super::dialogs::{self, Dialog, Export, Open, Save};
use super::theme::{NARROW, TITLE, palette};
use super::widgets::{Icon, Offer, action, from_left, from_right, segments, strong, tool};
use super::{UiContext, keys};
use crate::scene::{Aim, Edit};
use crate::session::Command;

const HEIGHT: f32 = 40.0;
const PROJECTIONS: [Offer<bool>; 2] =
    [(false, "Perspective", "Nearer things look larger"), (true, "Orthographic", "Parallel lines stay parallel")];
const AXES: [Offer<DVec3>; 3] = [
    (DVec3::X, "X", "Look along x; click again for the other side"),
    (DVec3::Y, "Y", "Look along y; click again for the other side"),
    (DVec3::Z, "Z", "Look along z; click again for the other side"),
];

pub(super) fn show(ui: &mut Ui, link: &mut UiContext, has_sequence: bool) {
    let frame = Frame::NONE.inner_margin(Margin::symmetric(10, 7));
    Panel::top("toolbar").exact_size(HEIGHT).frame(frame).show(ui, |ui| {
        ui.spacing_mut().interact_size.y = 26.0;
        ui.spacing_mut().item_spacing.x = 4.0;
        from_right(ui, |ui| {
            window(ui, link, has_sequence);
            divider(ui);
            camera(ui, link);
            from_left(ui, |ui| {
                logo(ui);
                divider(ui);
                files(ui, link);
                divider(ui);
                history(ui, link);
            });
        });
    });
}

fn files(ui: &mut Ui, link: &mut UiContext) {
    let used = |ui: &mut Ui, key: keys::Shortcut, icon| {
        let tip = key.tip(ui);
        key.or_clicks(&action(ui, icon, key.name, &tip)) > 0
    };
    if used(ui, keys::OPEN, Icon::FolderOpen) {
        link.state.dialog = Some(Dialog::Open(Open::new(&link.state.settings)));
    }
    ui.add_enabled_ui(link.app.scene().is_some(), |ui| {
        // The key saves at once to where the session came from; the button asks where.
        if let Some(session) = link.app.session().path().filter(|_| keys::SAVE.pressed(ui)) {
            link.send(Command::Save(session.into()));
        }
        if used(ui, keys::SAVE, Icon::Save) {
            link.state.dialog = Some(Dialog::Save(Save::session(link.app)));
        }
        if used(ui, keys::EXPORT, Icon::ImageDown) {
            link.state.dialog = Some(Dialog::Export(
                link.state.export.take().unwrap_or_else(|| Export::new(link.app)).for_view(link.app),
            ));
        }
    });
    if keys::QUIT.pressed(ui) {
        dialogs::leave(ui, link);
    }
}

fn history(ui: &mut Ui, link: &mut UiContext) {
    // Undo's key would match redo's too, so that is taken first.
    let redone = keys::REDO.presses(ui);
    let undone =
        ui.add_enabled_ui(link.app.session().history().can_undo(), |ui| keys::UNDO.tool(ui, Icon::Undo2, false)).inner;
    let redone =
        ui.add_enabled_ui(link.app.session().history().can_redo(), |ui| keys::REDO.tool(ui, Icon::Redo2, false)).inner
            + redone;
    link.commands.extend(std::iter::repeat_n(Command::Undo, undone).chain(std::iter::repeat_n(Command::Redo, redone)));
}

/// From right to left.
fn camera(ui: &mut Ui, link: &mut UiContext) {
    let camera = link.app.view().camera;
    let facing = |axis: DVec3| camera.basis().back.dot(axis) > 0.9999;
    link.send_if((keys::RESET.tool(ui, Icon::House, false) > 0).then_some(Edit::Aim(Aim::Reset)));
    let axis = segments(ui, 78.0, &AXES, |axis| facing(axis) || facing(-axis));
    link.send_if(axis.map(|axis| Edit::Aim(Aim::From(if facing(axis) { -axis } else { axis }))));
    let projection = segments(ui, 184.0, &PROJECTIONS, |choice| choice == camera.orthographic);
    link.send_if(projection.map(|choice| Edit::set("orthoscopic", choice)));
}

/// From right to left.
fn window(ui: &mut Ui, link: &mut UiContext, has_sequence: bool) {
    let state = &mut *link.state;
    if keys::HELP.tool(ui, Icon::Keyboard, false) > 0 {
        state.dialog = Some(Dialog::Help);
    }
    let light = ui.theme() == Theme::Light;
    if tool(ui, if light { Icon::Moon } else { Icon::Sun }, false, "Theme", "Switch between light and dark").clicked() {
        ui.set_theme(if light { Theme::Dark } else { Theme::Light });
        state.remember(move |settings| settings.light = !light);
    }
    if keys::CONSOLE.tool(ui, Icon::SquareTerminal, state.console.open) > 0 {
        state.console.toggle();
    }
    ui.add_enabled_ui(has_sequence, |ui| {
        let on = has_sequence && state.settings.sequence;
        if tool(ui, Icon::Dna, on, "Sequence", "Show or hide the sequence of proteins and nucleic acids").clicked() {
            state.remember(move |settings| settings.sequence = !on);
        }
    });
}

fn divider(ui: &mut Ui) {
    let (_, rect) = ui.allocate_space(vec2(9.0, 18.0));
    ui.painter().vline(rect.center().x, rect.y_range(), Stroke::new(1.0, palette(ui).rule));
}

/// A lozenge around a bond, and the program's name where there is room for it.
fn logo(ui: &mut Ui) {
    let (centre, palette) = (ui.allocate_space(vec2(38.0, 22.0)).1.center(), palette(ui));
    let ends = [centre + vec2(-4.0, 4.0), centre + vec2(4.0, -4.0)];
    for (colour, radius, width) in [(palette.accent, 6.5, 13.0), (palette.panel, 2.8, 1.8)] {
        ui.painter().line_segment(ends, Stroke::new(width, colour));
        for end in ends {
            ui.painter().circle_filled(end, radius, colour);
        }
    }
    if ui.content_rect().width() >= NARROW {
        ui.label(strong(ui, "Lozenge").font(TITLE));
        ui.add_space(6.0);
    }
}
