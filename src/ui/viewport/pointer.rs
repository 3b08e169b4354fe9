//! What the pointer does in the viewport: it moves the camera and labels, clips, names atoms, picks them and opens their menu.

use std::sync::Arc;

use egui::{
    CursorIcon, Event, Grid, Modifiers, MouseWheelUnit, PointerButton, Popup, Pos2, Rect, Sense, SetOpenCommand, Ui,
};
use glam::{DVec2, dvec2};

use super::label_drag::LabelDrag;
use super::sprites::MovedLabel;
use super::{measure_tool, move_tool};
use crate::app::ViewportRenderer;
use crate::scene::{Aim, Atom, CURRENT, ClipChange, Description, Edit, Scene};
use crate::session::{LabelBox, ViewInput};
use crate::shapes::Pick;
use crate::ui::UiContext;
use crate::ui::atom_menu::{self, MenuSubject};
use crate::ui::widgets::{selection_edit, small, strong};

/// How far one click of the wheel zooms, as a natural logarithm.
const ZOOM_PER_LINE: f32 = 0.14;
/// How far it moves a clipping plane, as a share of the distance to the target.
const CLIP_PER_LINE: f64 = 0.015;
/// How many points of scrolling on a touchpad count as one click.
const POINTS_PER_LINE: f32 = 40.0;
/// A press that moves no further than this, in points, is a click.
const CLICK_TOLERANCE: f32 = 3.0;
/// The most facts in an atom's tooltip.
const MAX_FACTS: usize = 24;
/// The facts that an atom's title implies.
const IMPLIED: [&str; 4] = ["file", "chain", "segment", "index"];
/// The most that one pass zooms, as a natural logarithm.
const MAX_ZOOM: f64 = 2.0;
/// How far in front of the nearest atom a new slab begins, in angstroms.
const SLAB_MARGIN: f64 = 2.0;
/// The nearest atom is sought on a grid with this many points to each side of the centre.
const PROBE_STEPS: i32 = 3;

/// How far the slab's planes are to move, in clicks of the wheel.
#[derive(Clone, Copy, Default, PartialEq)]
struct SlabScroll {
    front: f64,
    back: f64,
}

/// A drag keeps the mode that it began with until its button is released.
struct PointerDrag {
    button: PointerButton,
    pans: bool,
    last: Pos2,
    begun: bool,
    /// The label that it moves in place of the camera.
    label: Option<LabelDrag>,
}

#[derive(Default)]
pub(super) struct PointerController {
    drag: Option<PointerDrag>,
    /// Whether the wheel has clipped since Shift went down. All that is one step of undo.
    clipping: bool,
    /// The label that was last dropped, until the picture has it there.
    dropped: Option<MovedLabel>,
    /// What the menu was last opened on, and where.
    menu: Option<(MenuSubject, Pos2)>,
}

/// Converts window positions to view coordinates.
struct ViewportMapping<'a> {
    area: Rect,
    renderer: &'a ViewportRenderer,
}

impl ViewportMapping<'_> {
    fn in_view(&self, position: Pos2) -> DVec2 {
        let offset = (position - self.area.center()) / (self.area.height() / 2.0);
        dvec2(offset.x.into(), (-offset.y).into())
    }

    /// What is drawn at the pixel whose top left corner is at or before `position`.
    fn pick(&self, ui: &Ui, position: Pos2) -> Option<Pick> {
        let scale = ui.pixels_per_point();
        let middle = ((position * scale + egui::Vec2::splat(0.01)).floor() + egui::Vec2::splat(0.5)) / scale;
        self.renderer.snapshot()?.pick(self.in_view(middle) / dvec2(self.area.aspect_ratio().into(), 1.0))
    }
}

impl PointerController {
    /// The label that is not where the scene has it.
    pub fn moved_label(&self) -> Option<MovedLabel> {
        self.drag.as_ref().and_then(|drag| drag.label.as_ref()?.moved()).or(self.dropped)
    }

    pub fn show(&mut self, ui: &mut Ui, area: Rect, cx: &mut UiContext, scene: &Arc<Scene>, labels: &[LabelBox]) {
        let is_current = cx.app.scene().is_some_and(|newest| Arc::ptr_eq(newest, scene));
        // The labels of the movie are those of stored scenes.
        let labels = if cx.app.movie().is_some() { &[] } else { labels };
        self.dropped.take_if(|_| is_current && cx.app.is_idle() || cx.app.player().playing);
        let response = ui.allocate_rect(area, Sense::CLICK | Sense::DRAG);
        let mapping = ViewportMapping { area, renderer: cx.renderer };
        let is_free =
            |position| area.contains(position) && ui.layer_id_at(position).is_none_or(|id| id == ui.layer_id());
        // The click that closes a menu does nothing else.
        let in_menu = Popup::is_any_open(ui);
        let mut opens_menu = false;
        let is_shift_down = ui.input(|input| input.modifiers.shift);
        let mut zoom = 0.0;
        let mut shift = SlabScroll::default();
        // Events are taken one by one, so that a whole drag within one slow frame is not lost.
        for event in ui.input(|input| input.events.clone()) {
            match (event, &mut self.drag) {
                (Event::PointerButton { pos, button, pressed: true, modifiers }, None) if is_free(pos) && !in_menu => {
                    let pans = button != PointerButton::Primary || modifiers.ctrl || modifiers.command;
                    let label = LabelDrag::at(ui, area, pos, scene, labels).filter(|_| !pans);
                    self.drag = Some(PointerDrag { button, pans, last: pos, begun: false, label });
                }
                (Event::PointerButton { button, pressed: false, modifiers, .. }, Some(drag))
                    if button == drag.button =>
                {
                    if !drag.begun && !drag.pans {
                        click(cx, scene, mapping.pick(ui, drag.last), modifiers);
                    }
                    if !drag.begun && button == PointerButton::Secondary {
                        let atom = mapping.pick(ui, drag.last).and_then(|pick| scene.atom(&pick));
                        self.menu = atom.map(|atom| (menu_subject(cx, scene, &atom), drag.last));
                        opens_menu = true;
                    }
                    if let Some(label) = &drag.label {
                        cx.send_if(label.edit());
                        self.dropped = label.moved();
                    }
                    self.drag = None;
                }
                (Event::WindowFocused(false), _) => self.drag = None,
                (Event::PointerMoved(to), Some(drag))
                    if to.distance(drag.last) > if drag.begun { 0.0 } else { CLICK_TOLERANCE } =>
                {
                    let from = mapping.in_view(std::mem::replace(&mut drag.last, to));
                    match &mut drag.label {
                        Some(label) => label.drag_to(to),
                        None if let Some(tool) = cx.state.move_tool.as_mut().filter(|_| !is_shift_down) => {
                            tool.drag(cx.app.view().camera, from, mapping.in_view(to), drag.pans)
                        }
                        None if drag.pans => cx.send(ViewInput::Pan(mapping.in_view(to) - from)),
                        None => cx.send(ViewInput::Orbit { from, to: mapping.in_view(to) }),
                    }
                    drag.begun = true;
                }
                (Event::MouseWheel { unit, delta, modifiers, .. }, _) => {
                    let lines = if unit == MouseWheelUnit::Point { delta / POINTS_PER_LINE } else { delta };
                    if modifiers.shift {
                        // macOS turns a wheel sideways under Shift.
                        let plane = if modifiers.command { &mut shift.back } else { &mut shift.front };
                        *plane += f64::from(lines.x + lines.y);
                    } else {
                        zoom += ZOOM_PER_LINE * lines.y;
                    }
                }
                (Event::Zoom(factor), _) => zoom += factor.ln(),
                _ => {}
            }
        }
        move_tool::flush(cx, self.drag.is_some());
        if let Some((subject, position)) = &self.menu {
            let popup = Popup::menu(&response).open_memory(opens_menu.then_some(SetOpenCommand::Bool(true)));
            atom_menu::show(popup.at_position(*position), cx, scene, || subject.clone());
        }
        self.clip(ui, cx, scene, if ui.rect_contains_pointer(area) { shift } else { SlabScroll::default() });

        let Some(position) = ui.pointer_latest_pos().filter(|&position| is_free(position)) else { return };
        let point = || mapping.pick(ui, position).map(|pick| pick.point);
        match &self.drag {
            Some(PointerDrag { label: Some(_), begun: true, .. }) => ui.set_cursor_icon(CursorIcon::Grabbing),
            None if LabelDrag::at(ui, area, position, scene, labels).is_some() => ui.set_cursor_icon(CursorIcon::Grab),
            _ => {}
        }
        if zoom.is_normal() {
            let factor = f64::from(-zoom).clamp(-MAX_ZOOM, MAX_ZOOM).exp();
            cx.send(ViewInput::Zoom { cursor: mapping.in_view(position), surface: point(), factor });
        } else if response.double_clicked() && cx.state.measure_tool.is_none() {
            cx.send_if(point().map(|point| Edit::Aim(Aim::CentreAt(point))));
        } else if self.drag.is_none() && !cx.app.is_moving() && !in_menu && response.hovered() {
            if cx.state.measure_tool.is_some() {
                ui.set_cursor_icon(CursorIcon::Crosshair);
            }
            let Some(atom) = mapping.pick(ui, position).and_then(|pick| scene.atom(&pick)) else { return };
            let description = scene.describe(&atom);
            // The line may be cut short, so what the title says already comes last.
            let (known, new): (Vec<_>, Vec<_>) =
                description.facts.iter().partition(|(name, _)| IMPLIED.contains(&&**name));
            let facts = new.into_iter().chain(known).map(|(name, text)| format!("{name} {text}"));
            cx.state.hovered =
                Some([description.title.clone()].into_iter().chain(facts).collect::<Vec<_>>().join("  ·  "));
            response.on_hover_ui_at_pointer(|ui| tooltip(ui, &description));
        }
    }

    /// Moves the slab's front and back by so many clicks of the wheel.
    fn clip(&mut self, ui: &Ui, cx: &mut UiContext, scene: &Scene, lines: SlabScroll) {
        if lines != SlabScroll::default() {
            let step = CLIP_PER_LINE * cx.app.view().camera.distance();
            cx.send(ViewInput::Hold(true));
            if !self.clipping && lines.front > 0.0 && cx.app.document().view.slab.is_none() {
                cx.send_if(first_slab(cx, scene).map(|slab| Edit::Clip(ClipChange::Slab(Some(slab)))));
            }
            cx.send(Edit::Clip(ClipChange::Shift([lines.front * step, lines.back * step])));
            self.clipping = true;
        }
        if self.clipping && !ui.input(|input| input.modifiers.shift) {
            cx.send(ViewInput::Hold(false));
            self.clipping = false;
        }
    }
}

/// A slab that begins at the nearest thing in view, so that the wheel's first click already cuts.
fn first_slab(cx: &UiContext, scene: &Scene) -> Option<[f64; 2]> {
    let camera = cx.app.view().camera;
    let bounds = scene.figure.bounds()?;
    let steps = || (-PROBE_STEPS..=PROBE_STEPS).map(|step| f64::from(step) / f64::from(PROBE_STEPS + 1));
    let grid = steps().flat_map(|y| steps().map(move |x| dvec2(x, y)));
    let depths = grid
        .filter_map(|spot| Some((camera.target - cx.renderer.snapshot()?.pick(spot)?.point).dot(camera.basis().back)));
    Some([depths.reduce(f64::min)? - SLAB_MARGIN, bounds.radius + bounds.centre.distance(camera.target)])
}

fn click(cx: &mut UiContext, scene: &Scene, pick: Option<Pick>, modifiers: Modifiers) {
    match pick.and_then(|pick| scene.atom(&pick)) {
        Some(atom) if cx.state.measure_tool.is_some() => measure_tool::add(cx, scene, &atom),
        Some(atom) => cx.send(selection_edit(modifiers, scene.around(&atom, cx.state.pick_level))),
        None if modifiers.shift || cx.state.measure_tool.is_some() => {}
        None => cx.send_if(cx.app.document().selections.contains_key(CURRENT).then_some(Edit::Deselect)),
    }
}

/// The current selection if an atom is in it, or else what a click on the atom would select.
fn menu_subject(cx: &UiContext, scene: &Scene, atom: &Atom) -> MenuSubject {
    if scene.file(atom.file).is_some_and(|file| file.selected.contains(atom.index as usize)) {
        return MenuSubject::new(&scene.selection_title().unwrap_or("The selection".into()), CURRENT.into());
    }
    let level = cx.state.pick_level;
    let subject = MenuSubject::new(&scene.title_around(atom, level), scene.around(atom, level));
    MenuSubject { ligand: Some(scene.ligand_around(atom)), ..subject }
}

fn tooltip(ui: &mut Ui, description: &Description) {
    ui.label(strong(ui, &description.title));
    Grid::new("facts").min_row_height(0.0).spacing([10.0, 1.0]).show(ui, |ui| {
        for (name, text) in description.facts.iter().take(MAX_FACTS) {
            ui.label(small(name));
            ui.small(text);
            ui.end_row();
        }
    });
}
