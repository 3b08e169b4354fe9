//! The bar along the top: files on the left, the camera and the window itself on the right.

use egui::{Frame, Margin, Panel, Stroke, Theme, Ui, vec2};
use glam::DVec3;

use super::dialogs::{self, Dialog, ExportDialog, OpenDialog, SaveDialog};
use super::panel::{SidePanel, alignable};
use super::theme::{NARROW_WIDTH, TITLE, palette};
use super::widgets::{
    Icon, SelectOption, icon_button, labelled_button, left_to_right, option, right_to_left, segmented_control, strong,
};
use super::{PARALLEL_COSINE, UiContext, keys};
use crate::scene::{Aim, AlignBy, Edit};
use crate::session::Command;

/// In points.
const HEIGHT: f32 = 40.0;
const BUTTON_HEIGHT: f32 = 26.0;
const MIN_WIDTH_FOR_LOGO: f32 = 680.0;
const AXES_WIDTH: f32 = 78.0;
const PROJECTIONS_WIDTH: f32 = 184.0;
const PROJECTIONS: [SelectOption<bool>; 2] = [
    option(false, "Perspective", "Nearer things look larger"),
    option(true, "Orthographic", "Parallel lines stay parallel"),
];
const AXES: [SelectOption<DVec3>; 3] = [
    option(DVec3::X, "X", "Look along x; click again for the other side"),
    option(DVec3::Y, "Y", "Look along y; click again for the other side"),
    option(DVec3::Z, "Z", "Look along z; click again for the other side"),
];

pub(super) fn show(ui: &mut Ui, cx: &mut UiContext, has_sequence: bool, panel: &mut SidePanel) {
    let frame = Frame::NONE.inner_margin(Margin::symmetric(10, 7));
    Panel::top("toolbar").exact_size(HEIGHT).frame(frame).show(ui, |ui| {
        ui.spacing_mut().interact_size.y = BUTTON_HEIGHT;
        ui.spacing_mut().item_spacing.x = 4.0;
        right_to_left(ui, |ui| {
            window(ui, cx, has_sequence);
            divider(ui);
            camera(ui, cx);
            left_to_right(ui, |ui| {
                if ui.content_rect().width() >= MIN_WIDTH_FOR_LOGO {
                    logo(ui);
                    divider(ui);
                }
                files(ui, cx);
                divider(ui);
                history(ui, cx);
                align(ui, cx, panel);
            });
        });
    });
}

fn files(ui: &mut Ui, cx: &mut UiContext) {
    let used = |ui: &mut Ui, key: keys::Shortcut, icon| {
        let tip = key.tip(ui);
        key.count_uses(&labelled_button(ui, icon, key.name, &tip)) > 0
    };
    if used(ui, keys::OPEN, Icon::FolderOpen) {
        cx.state.dialog = Some(Dialog::Open(OpenDialog::new(&cx.state.settings)));
    }
    ui.add_enabled_ui(cx.app.scene().is_some(), |ui| {
        // The key saves at once to where the session came from; the button asks where.
        if let Some(session) = cx.app.session().path().filter(|_| keys::SAVE.pressed(ui)) {
            cx.send(Command::Save(session.into()));
        }
        if used(ui, keys::SAVE, Icon::Save) {
            cx.state.dialog = Some(Dialog::Save(SaveDialog::session(cx.app)));
        }
        if used(ui, keys::EXPORT, Icon::ImageDown) {
            cx.state.dialog = Some(Dialog::Export(ExportDialog::resume(cx)));
        }
    });
    if keys::QUIT.pressed(ui) {
        dialogs::request_close(ui, cx);
    }
}

/// It is there while two files can be compared.
fn align(ui: &mut Ui, cx: &mut UiContext, panel: &mut SidePanel) {
    if alignable(cx).nth(1).is_none() {
        return;
    }
    divider(ui);
    if labelled_button(ui, Icon::Combine, "Align", "Lay all files on the first, by sequence or else by shape").clicked()
    {
        cx.send(Edit::Align { mobile: "all".into(), target: None, method: AlignBy::Either });
        panel.switch_to_comparison();
        cx.send(Edit::Aim(Aim::Reset));
    }
}

fn history(ui: &mut Ui, cx: &mut UiContext) {
    // Undo's key would match redo's too, so that is taken first.
    let redone = keys::REDO.presses(ui);
    let undone = ui
        .add_enabled_ui(cx.app.session().history().can_undo(), |ui| keys::UNDO.icon_button(ui, Icon::Undo2, false))
        .inner;
    let redone = ui
        .add_enabled_ui(cx.app.session().history().can_redo(), |ui| keys::REDO.icon_button(ui, Icon::Redo2, false))
        .inner
        + redone;
    cx.commands.extend(std::iter::repeat_n(Command::Undo, undone).chain(std::iter::repeat_n(Command::Redo, redone)));
}

/// From right to left.
fn camera(ui: &mut Ui, cx: &mut UiContext) {
    let camera = cx.app.session().shown_view().camera();
    let facing = |axis: DVec3| camera.basis().back.dot(axis) > PARALLEL_COSINE;
    cx.send_if((keys::RESET.icon_button(ui, Icon::House, false) > 0).then_some(Edit::Aim(Aim::Reset)));
    let axis = segmented_control(ui, AXES_WIDTH, &AXES, |axis| facing(axis) || facing(-axis));
    let up = (camera.basis().up.z > std::f64::consts::FRAC_1_SQRT_2).then_some(DVec3::Z);
    cx.send_if(axis.map(|axis| Edit::Aim(Aim::From(if facing(axis) { -axis } else { axis }, up))));
    let projection = segmented_control(ui, PROJECTIONS_WIDTH, &PROJECTIONS, |choice| choice == camera.orthographic);
    cx.send_if(projection.map(|choice| Edit::set("orthoscopic", choice)));
}

/// From right to left.
fn window(ui: &mut Ui, cx: &mut UiContext, has_sequence: bool) {
    let state = &mut *cx.state;
    if keys::HELP.icon_button(ui, Icon::Keyboard, false) > 0 {
        state.dialog = Some(Dialog::Help);
    }
    let light = ui.theme() == Theme::Light;
    if icon_button(ui, if light { Icon::Moon } else { Icon::Sun }, false, "Theme", "Switch between light and dark")
        .clicked()
    {
        ui.set_theme(if light { Theme::Dark } else { Theme::Light });
        state.remember(move |settings| settings.light = !light);
    }
    if keys::CONSOLE.icon_button(ui, Icon::SquareTerminal, state.console.open) > 0 {
        state.console.toggle();
    }
    ui.add_enabled_ui(has_sequence, |ui| {
        let on = has_sequence && state.settings.sequence;
        if icon_button(ui, Icon::Dna, on, "Sequence", "Show or hide the sequence of proteins and nucleic acids")
            .clicked()
        {
            state.remember(move |settings| settings.sequence = !on);
        }
    });
}

fn divider(ui: &mut Ui) {
    let (_, rect) = ui.allocate_space(vec2(9.0, 18.0));
    ui.painter().vline(rect.center().x, rect.y_range(), Stroke::new(1.0, palette(ui).separator));
}

/// A lozenge around a bond, and the program's name where there is room for it.
fn logo(ui: &mut Ui) {
    let centre = ui.allocate_space(vec2(38.0, 22.0)).1.center();
    let palette = palette(ui);
    let ends = [centre + vec2(-4.0, 4.0), centre + vec2(4.0, -4.0)];
    for (colour, radius, width) in [(palette.accent, 6.5, 13.0), (palette.panel, 2.8, 1.8)] {
        ui.painter().line_segment(ends, Stroke::new(width, colour));
        for end in ends {
            ui.painter().circle_filled(end, radius, colour);
        }
    }
    if ui.content_rect().width() >= NARROW_WIDTH {
        ui.label(strong(ui, "Lozenge").font(TITLE));
        ui.add_space(6.0);
    }
}
