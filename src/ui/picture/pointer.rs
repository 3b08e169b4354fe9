//! What the pointer does in the picture: it moves the camera, clips, names atoms and picks them.

use egui::{CursorIcon, Event, Grid, Modifiers, MouseWheelUnit, PointerButton, Pos2, Rect, Sense, Ui};
use glam::{DVec2, dvec2};

use super::ruler;
use crate::app::ViewportRenderer;
use crate::scene::{Aim, CURRENT, ClipChange, Description, Edit, Scene};
use crate::session::ViewInput;
use crate::shapes::Pick;
use crate::ui::UiContext;
use crate::ui::widgets::{select, small, strong};

/// How far one click of the wheel zooms, as a natural logarithm.
const ZOOM_PER_LINE: f32 = 0.14;
/// How far it moves a clipping plane, as a share of the distance to the target.
const CLIP_PER_LINE: f64 = 0.015;
/// How many points of scrolling on a touchpad count as one click.
const POINTS_PER_LINE: f32 = 40.0;
/// A press that moves no further than this, in points, is a click.
const TREMOR: f32 = 3.0;
/// The most facts in an atom's tooltip.
const MOST_FACTS: usize = 24;
const IMPLIED: [&str; 4] = ["file", "chain", "segment", "index"];

/// A drag keeps the mode that it began with until its button is released.
struct Drag {
    button: PointerButton,
    pans: bool,
    last: Pos2,
    begun: bool,
}

#[derive(Default)]
pub(super) struct Pointer {
    drag: Option<Drag>,
    /// Whether the wheel has clipped since Shift went down. All that is one step of undo.
    clipping: bool,
}

/// Carries points of the window into the picture.
struct Surface<'a> {
    area: Rect,
    canvas: &'a ViewportRenderer,
}

impl Surface<'_> {
    fn in_view(&self, position: Pos2) -> DVec2 {
        let offset = (position - self.area.center()) / (self.area.height() / 2.0);
        dvec2(offset.x.into(), (-offset.y).into())
    }

    /// What owns the pixel whose top left corner is at or before `position`.
    fn pick(&self, ui: &Ui, position: Pos2) -> Option<Pick> {
        let scale = ui.pixels_per_point();
        let middle = ((position * scale + egui::Vec2::splat(0.01)).floor() + egui::Vec2::splat(0.5)) / scale;
        self.canvas.snapshot()?.pick(self.in_view(middle) / dvec2(self.area.aspect_ratio().into(), 1.0))
    }
}

impl Pointer {
    pub fn show(&mut self, ui: &mut Ui, area: Rect, link: &mut UiContext, scene: &Scene) {
        let (response, surface) =
            (ui.allocate_rect(area, Sense::CLICK | Sense::DRAG), Surface { area, canvas: link.canvas });
        let is_free =
            |position| area.contains(position) && ui.layer_id_at(position).is_none_or(|id| id == ui.layer_id());
        // The click that closes a menu does nothing else.
        let in_menu = egui::Popup::is_any_open(ui);
        let (mut zoom, mut shift) = (0.0, [0.0; 2]);
        // Events are taken one by one, so that a whole drag within one slow frame is not lost.
        for event in ui.input(|input| input.events.clone()) {
            match (event, &mut self.drag) {
                (Event::PointerButton { pos, button, pressed: true, modifiers }, None) if is_free(pos) && !in_menu => {
                    let pans = button != PointerButton::Primary || modifiers.ctrl || modifiers.command;
                    self.drag = Some(Drag { button, pans, last: pos, begun: false });
                }
                (Event::PointerButton { button, pressed: false, modifiers, .. }, Some(drag))
                    if button == drag.button =>
                {
                    if !drag.begun && !drag.pans {
                        click(link, scene, surface.pick(ui, drag.last), modifiers);
                    }
                    self.drag = None;
                }
                (Event::WindowFocused(false), _) => self.drag = None,
                (Event::PointerMoved(to), Some(drag))
                    if to.distance(drag.last) > if drag.begun { 0.0 } else { TREMOR } =>
                {
                    let (from, to) = (surface.in_view(std::mem::replace(&mut drag.last, to)), surface.in_view(to));
                    link.send(if drag.pans { ViewInput::Pan(to - from) } else { ViewInput::Orbit { from, to } });
                    drag.begun = true;
                }
                (Event::MouseWheel { unit, delta, modifiers, .. }, _) => {
                    let lines = if unit == MouseWheelUnit::Point { delta / POINTS_PER_LINE } else { delta };
                    if modifiers.shift {
                        // macOS turns a wheel sideways under Shift.
                        shift[usize::from(modifiers.command)] += f64::from(lines.x + lines.y);
                    } else {
                        zoom += ZOOM_PER_LINE * lines.y;
                    }
                }
                (Event::Zoom(factor), _) => zoom += factor.ln(),
                _ => {}
            }
        }
        self.clip(ui, link, scene, if ui.rect_contains_pointer(area) { shift } else { [0.0; 2] });

        let Some(position) = ui.pointer_latest_pos().filter(|&position| is_free(position)) else { return };
        let point = || surface.pick(ui, position).map(|pick| pick.point);
        if zoom.is_normal() {
            let factor = f64::from(-zoom).clamp(-2.0, 2.0).exp();
            link.send(ViewInput::Zoom { cursor: surface.in_view(position), surface: point(), factor });
        } else if response.double_clicked() && link.state.ruler.is_none() {
            link.send_if(point().map(|point| Edit::Aim(Aim::CentreAt(point))));
        } else if self.drag.is_none() && !link.app.is_moving() && response.hovered() {
            if link.state.ruler.is_some() {
                ui.set_cursor_icon(CursorIcon::Crosshair);
            }
            let Some(atom) = surface.pick(ui, position).and_then(|pick| scene.atom(&pick)) else { return };
            let description = scene.describe(&atom);
            // The line may be cut short, so what the title says already comes last.
            let (known, new): (Vec<_>, Vec<_>) = description.facts.iter().partition(|fact| IMPLIED.contains(&&*fact.0));
            let facts = new.into_iter().chain(known).map(|(name, text)| format!("{name} {text}"));
            link.state.hovered =
                Some([description.title.clone()].into_iter().chain(facts).collect::<Vec<_>>().join("  ·  "));
            response.on_hover_ui_at_pointer(|ui| tooltip(ui, &description));
        }
    }

    /// Moves the slab's front and back by so many clicks of the wheel.
    fn clip(&mut self, ui: &Ui, link: &mut UiContext, scene: &Scene, lines: [f64; 2]) {
        if lines != [0.0; 2] {
            let step = CLIP_PER_LINE * link.app.view().camera.distance();
            link.send(ViewInput::Hold(true));
            if !self.clipping && lines[0] > 0.0 && link.app.document().view.slab.is_none() {
                link.send_if(first_slab(link, scene).map(|slab| Edit::Clip(ClipChange::Slab(Some(slab)))));
            }
            link.send(Edit::Clip(ClipChange::Shift(lines.map(|lines| lines * step))));
            self.clipping = true;
        }
        if self.clipping && !ui.input(|input| input.modifiers.shift) {
            link.send(ViewInput::Hold(false));
            self.clipping = false;
        }
    }
}

/// A slab that begins at the nearest thing in view, so that the wheel's first click already cuts.
fn first_slab(link: &UiContext, scene: &Scene) -> Option<[f64; 2]> {
    let (camera, bounds) = (link.app.view().camera, scene.figure.bounds()?);
    let grid = (0..49).map(|spot| dvec2((spot % 7 - 3).into(), (spot / 7 - 3).into()) / 4.0);
    let depths = grid
        .filter_map(|spot| Some((camera.target - link.canvas.snapshot()?.pick(spot)?.point).dot(camera.basis().back)));
    Some([depths.reduce(f64::min)? - 2.0, bounds.radius + bounds.centre.distance(camera.target)])
}

fn click(link: &mut UiContext, scene: &Scene, pick: Option<Pick>, modifiers: Modifiers) {
    match pick.and_then(|pick| scene.atom(&pick)) {
        Some(atom) if link.state.ruler.is_some() => ruler::add(link, scene, &atom),
        Some(atom) => link.send(select(modifiers, scene.around(&atom, link.state.grain))),
        None if modifiers.shift || link.state.ruler.is_some() => {}
        None => link.send_if(link.app.document().selections.contains_key(CURRENT).then_some(Edit::Deselect)),
    }
}

fn tooltip(ui: &mut Ui, description: &Description) {
    ui.label(strong(ui, &description.title));
    Grid::new("facts").min_row_height(0.0).spacing([10.0, 1.0]).show(ui, |ui| {
        for (name, text) in description.facts.iter().take(MOST_FACTS) {
            ui.label(small(name));
            ui.small(text);
            ui.end_row();
        }
    });
}
