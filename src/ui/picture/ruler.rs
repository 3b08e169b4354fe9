//! Measuring by clicking one atom after another.

use egui::Ui;
use glam::DVec3;

use crate::scene::{Atom, Edit, Gauge, Grain, Scene};
use crate::ui::widgets::{Offer, button};
use crate::ui::{Link, keys};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Points(usize),
    Clearance,
}

pub const RULERS: [Offer<Kind>; 4] = [
    (Kind::Points(2), "Distance", "Between two atoms"),
    (Kind::Points(3), "Angle", "At the second of three atoms"),
    (Kind::Points(4), "Dihedral", "About the middle two of four atoms"),
    (Kind::Clearance, "Clearance", "The least distance between two chunks or chains"),
];

/// A measurement in the making.
pub struct Ruler {
    pub kind: Kind,
    /// What has been clicked, as a selection, and where.
    ends: Vec<(String, DVec3)>,
}

impl Ruler {
    pub fn new(kind: Kind) -> Self {
        Self { kind, ends: Vec::new() }
    }

    pub(super) fn marks(&self) -> Vec<DVec3> {
        self.ends.iter().map(|end| end.1).collect()
    }
}

/// Takes a clicked atom as the next end, or takes it back. The last end makes the measurement.
pub(super) fn add(link: &mut Link, scene: &Scene, atom: &Atom) {
    let Some(Ruler { kind, ends }) = &mut link.state.ruler else { return };
    let end = scene.around(atom, if *kind == Kind::Clearance { Grain::Chain } else { Grain::Atom });
    if ends.pop_if(|last| last.0 == end).is_none() {
        ends.push((end, atom.position));
    }
    let gauge = match (*kind, &ends[..]) {
        (Kind::Clearance, [first, second]) => Gauge::Clearance([first.0.clone(), second.0.clone()]),
        (Kind::Points(count), ends) if ends.len() == count => {
            Gauge::Points(ends.iter().map(|end| end.0.clone()).collect())
        }
        _ => return,
    };
    ends.clear();
    link.send(Edit::Measure { name: None, gauge });
}

/// Says what to click next.
pub(super) fn prompt(ui: &mut Ui, link: &mut Link) {
    let Some(ruler) = &link.state.ruler else { return };
    let name = RULERS.iter().find(|offer| offer.0 == ruler.kind).map_or("", |offer| offer.1);
    let thing = if ruler.kind == Kind::Clearance { "chunk or chain" } else { "atom" };
    ui.label(format!("{name}: click the {} {thing}", ["first", "second", "third", "fourth"][ruler.ends.len()]));
    ui.add_space(10.0);
    if keys::CANCEL.or_clicks(&button(ui, "Done", "Stop measuring (Escape)")) > 0 {
        link.state.ruler = None;
    }
}
