//! Measuring by clicking one atom after another.

use egui::Ui;
use glam::DVec3;

use crate::scene::{Atom, Edit, MeasurementKind, PickLevel, Scene};
use crate::ui::widgets::{SelectOption, button, option};
use crate::ui::{UiContext, keys};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MeasureMode {
    Points(usize),
    Clearance,
}

pub const MEASURE_MODES: [SelectOption<MeasureMode>; 4] = [
    option(MeasureMode::Points(2), "Distance", "Between two atoms"),
    option(MeasureMode::Points(3), "Angle", "At the second of three atoms"),
    option(MeasureMode::Points(4), "Dihedral", "About the middle two of four atoms"),
    option(MeasureMode::Clearance, "Clearance", "The least distance between two chunks or chains"),
];

/// A measurement whose ends are being clicked.
pub struct MeasureTool {
    pub kind: MeasureMode,
    ends: Vec<ClickedEnd>,
}

struct ClickedEnd {
    selection: String,
    position: DVec3,
}

impl MeasureTool {
    pub fn new(kind: MeasureMode) -> Self {
        Self { kind, ends: Vec::new() }
    }

    pub(super) fn marks(&self) -> Vec<DVec3> {
        self.ends.iter().map(|end| end.position).collect()
    }
}

/// Takes a clicked atom as the next end, or takes it back. The last end makes the measurement.
pub(super) fn add(cx: &mut UiContext, scene: &Scene, atom: &Atom) {
    let Some(MeasureTool { kind, ends }) = &mut cx.state.measure_tool else { return };
    let end = scene.around(atom, if *kind == MeasureMode::Clearance { PickLevel::Chain } else { PickLevel::Atom });
    if ends.pop_if(|last| last.selection == end).is_none() {
        ends.push(ClickedEnd { selection: end, position: atom.position });
    }
    let measured = match (*kind, &ends[..]) {
        (MeasureMode::Clearance, [first, second]) => {
            MeasurementKind::Clearance([first.selection.clone(), second.selection.clone()])
        }
        (MeasureMode::Points(count), ends) if ends.len() == count => {
            MeasurementKind::Points(ends.iter().map(|end| end.selection.clone()).collect())
        }
        _ => return,
    };
    ends.clear();
    cx.send(Edit::Measure { name: None, kind: measured });
}

/// Says what to click next.
pub(super) fn prompt(ui: &mut Ui, cx: &mut UiContext) {
    let Some(measure_tool) = &cx.state.measure_tool else { return };
    let name = MEASURE_MODES.iter().find(|option| option.value == measure_tool.kind).map_or("", |option| option.label);
    let thing = if measure_tool.kind == MeasureMode::Clearance { "chunk or chain" } else { "atom" };
    ui.label(format!("{name}: click the {} {thing}", ["first", "second", "third", "fourth"][measure_tool.ends.len()]));
    ui.add_space(10.0);
    if keys::CANCEL.count_uses(&button(ui, "Done", "Stop measuring (Escape)")) > 0 {
        cx.state.measure_tool = None;
    }
}
