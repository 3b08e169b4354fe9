//! Measuring by clicking one atom after another.

use egui::Ui;
use glam::DVec3;

use crate::scene::{Atom, Edit, MeasurementKind, PickLevel, Scene};
use crate::ui::widgets::{Offer, button};
use crate::ui::{UiContext, keys};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RulerKind {
    Points(usize),
    Clearance,
}

pub const RULERS: [Offer<RulerKind>; 4] = [
    (RulerKind::Points(2), "Distance", "Between two atoms"),
    (RulerKind::Points(3), "Angle", "At the second of three atoms"),
    (RulerKind::Points(4), "Dihedral", "About the middle two of four atoms"),
    (RulerKind::Clearance, "Clearance", "The least distance between two chunks or chains"),
];

/// A measurement in the making.
pub struct Ruler {
    pub kind: RulerKind,
    /// What has been clicked, as a selection, and where.
    ends: Vec<(String, DVec3)>,
}

impl Ruler {
    pub fn new(kind: RulerKind) -> Self {
        Self { kind, ends: Vec::new() }
    }

    pub(super) fn marks(&self) -> Vec<DVec3> {
        self.ends.iter().map(|end| end.1).collect()
    }
}

/// Takes a clicked atom as the next end, or takes it back. The last end makes the measurement.
pub(super) fn add(link: &mut UiContext, scene: &Scene, atom: &Atom) {
    let Some(Ruler { kind, ends }) = &mut link.state.ruler else { return };
    let end = scene.around(atom, if *kind == RulerKind::Clearance { PickLevel::Chain } else { PickLevel::Atom });
    if ends.pop_if(|last| last.0 == end).is_none() {
        ends.push((end, atom.position));
    }
    let measured = match (*kind, &ends[..]) {
        (RulerKind::Clearance, [first, second]) => MeasurementKind::Clearance([first.0.clone(), second.0.clone()]),
        (RulerKind::Points(count), ends) if ends.len() == count => {
            MeasurementKind::Points(ends.iter().map(|end| end.0.clone()).collect())
        }
        _ => return,
    };
    ends.clear();
    link.send(Edit::Measure { name: None, kind: measured });
}

/// Says what to click next.
pub(super) fn prompt(ui: &mut Ui, link: &mut UiContext) {
    let Some(ruler) = &link.state.ruler else { return };
    let name = RULERS.iter().find(|offer| offer.0 == ruler.kind).map_or("", |offer| offer.1);
    let thing = if ruler.kind == RulerKind::Clearance { "chunk or chain" } else { "atom" };
    ui.label(format!("{name}: click the {} {thing}", ["first", "second", "third", "fourth"][ruler.ends.len()]));
    ui.add_space(10.0);
    if keys::CANCEL.or_clicks(&button(ui, "Done", "Stop measuring (Escape)")) > 0 {
        link.state.ruler = None;
    }
}
