//! Edits of the camera and the clipping.

use glam::{DQuat, DVec3};

use super::{Editor, no_atoms};
use crate::geometry::{Basis, Camera};
use crate::model::Cell;
use crate::scene::{Aim, ClipChange, Error, Framing, built_in, places};
use crate::select::AtomSet;
use crate::shapes::Style;

/// The room around the atoms' centres in a first view, in angstroms.
const PADDING: f64 = 1.8;
/// The thinnest slab that the wheel leaves, in angstroms.
const THINNEST: f64 = 1.0;
/// What a slab around some atoms keeps behind them, in angstroms.
const SURROUNDINGS: f64 = 8.0;
/// A box is first seen from here, so that three of its faces show.
const OBLIQUE: DVec3 = DVec3::new(0.42, 0.3, 0.86);

impl Editor<'_> {
    pub(super) fn aim(&mut self, aim: Aim) -> Result<(), Error> {
        let camera = self.document.stage.camera;
        let Basis { right, up, back } = camera.basis();
        let in_scene = |seen: DVec3| right * seen.x + up * seen.y + back * seen.z;
        let framing = |typed: &str, padding| {
            let points = self.moment().outline(&self.resolve(typed)?)?;
            if points.is_empty() { Err(no_atoms(typed)) } else { Ok(Framing { points, padding, is_centred: false }) }
        };
        self.document.stage.camera = match aim {
            Aim::Reset => self.first_view()?,
            Aim::Zoom(typed, margin) => self.fill(framing(&typed, PADDING + margin)?, camera),
            Aim::Orient(typed) => {
                let framing = framing(&typed, PADDING)?;
                let turned = framing.principal(camera);
                self.fill(framing, turned)
            }
            Aim::Centre(typed) => camera.centred(framing(&typed, 0.0)?.middle(camera)),
            Aim::CentreAt(point) => camera.centred(point),
            Aim::From(direction) => camera.seen_from(direction),
            Aim::Turn(axis, degrees) => {
                let turn = DQuat::from_axis_angle(in_scene(axis), -degrees.to_radians());
                Camera { eye: camera.target + turn * (camera.eye - camera.target), up: turn * up, ..camera }
            }
            Aim::Move(shift) => {
                let slid = camera.centred(camera.target - in_scene(shift.with_z(0.0)));
                Camera { eye: slid.target + back * (camera.distance() - shift.z).max(1.0), ..slid }
            }
            Aim::Place([eye, target, up]) => Camera { eye, target, up, ..camera },
        };
        Ok(())
    }

    fn fill(&mut self, framing: Framing, camera: Camera) -> Camera {
        self.framing.insert(framing).camera(camera, self.aspect)
    }

    fn first_view(&mut self) -> Result<Camera, Error> {
        let (camera, (points, is_box)) = (self.document.stage.camera, self.all_drawn()?);
        let framing = Framing { points, padding: PADDING, is_centred: is_box };
        Ok(match &self.document.files[..] {
            [only] if only.input.paths.is_empty() => Camera { orthographic: camera.orthographic, ..built_in::CAMERA },
            _ if framing.points.is_empty() => camera,
            _ if is_box => self.fill(framing, camera.seen_from(OBLIQUE.normalize())),
            _ => {
                let turned = framing.principal(camera);
                self.fill(framing, turned)
            }
        })
    }

    /// Places that stand for all that is drawn, and whether a cell is filled with it.
    fn all_drawn(&self) -> Result<(Vec<DVec3>, bool), Error> {
        let (moment, mut points, mut is_box) = (self.moment(), Vec::new(), false);
        for (place, file) in self.document.files.iter().enumerate() {
            let structure = moment.structure(file)?;
            let layers = moment.drawn(place)?;
            let drawn = layers.iter().fold(AtomSet::none(structure.len()), |all, (_, atoms)| all | atoms);
            // A cartoon is the subject, even where there is nothing else in its box.
            let has_cartoon = layers.iter().any(|&(layer, _)| self.document.layers[layer].style == Style::Cartoon);
            let is_filled = file.cell && !has_cartoon && 2 * drawn.count() > structure.len() && structure.len() > 200;
            let sample = places::sample(&structure, &drawn.cut(&moment.parts(file)?));
            if let Some(cell) = structure.cell.filter(|&cell| is_filled || file.cell && is_strewn(&sample, cell)) {
                // A slab or a droplet in a great vacuum is framed by itself.
                let is_dense = cell.volume() < 1000.0 * structure.len() as f64;
                points.extend(places::corners(cell, file.replicate).into_iter().filter(|_| is_dense));
                is_box = true;
            }
            points.extend(sample);
        }
        for view in self.document.maps.iter().filter(|view| view.visible && self.document.files.is_empty()) {
            let map = &moment.map(&view.input)?.0;
            let dense = map.points_above(view.level).into_iter().filter(|_| view.level > map.statistics().mean);
            let dense: Vec<_> = dense.collect();
            points.extend(if dense.len() < 100 { map.corners().into() } else { dense });
        }
        Ok((points, is_box))
    }

    pub(super) fn clip(&mut self, clip: ClipChange) -> Result<(), Error> {
        let mut stage = self.document.stage;
        let (target, back) = (stage.camera.target, stage.camera.basis().back);
        match clip {
            ClipChange::Slab(slab) => stage.slab = slab,
            ClipChange::Shift([near, far]) => {
                let reach =
                    self.all_drawn()?.0.iter().map(|point| point.distance(target)).fold(0.0, f64::max) + PADDING;
                let [front, rear] = stage.slab.unwrap_or([-reach.min(stage.camera.distance()), reach]);
                let front = if far == 0.0 { (front + near).min(rear - THINNEST) } else { front + near };
                let slab = [front, (rear + far).max(front + THINNEST)];
                // A slab that has been opened past everything is no slab.
                stage.slab = (slab[0] > -reach || slab[1] < reach).then_some(slab);
            }
            ClipChange::Around(typed) => {
                let points = self.moment().outline(&self.resolve_some(&typed)?)?;
                let depths = points.iter().map(|point| (target - point).dot(back));
                let [front, rear] = [depths.clone().fold(f64::MAX, f64::min), depths.fold(f64::MIN, f64::max)];
                stage.slab = Some([front - PADDING, rear + SURROUNDINGS]);
            }
            ClipChange::Plane(cut) => stage.cut = cut,
            ClipChange::PlaneHere => stage.cut = Some((-back).extend(back.dot(target)).to_array()),
            ClipChange::Off => (stage.slab, stage.cut) = (None, None),
        }
        self.document.stage = stage;
        Ok(())
    }
}

/// Whether points reach across most of a cell along each of its edges, as the ions around a protein do.
fn is_strewn(points: &[DVec3], cell: Cell) -> bool {
    let inverse = cell.vectors.inverse();
    let fractions = points.iter().map(|&point| inverse * point);
    let spans = fractions.clone().fold(DVec3::MIN, DVec3::max) - fractions.fold(DVec3::MAX, DVec3::min);
    points.len() > 200 && spans.min_element() > 0.8
}
