//! Edits of the camera and the clipping.

use glam::{DQuat, DVec3, UVec3};

use super::{Editor, crystals, no_atoms};
use crate::geometry::{Basis, Camera, box_around};
use crate::model::{AtomSet, Cell, MapKind, atoms_in};
use crate::scene::framing::visible_core;
use crate::scene::query::MapData;
use crate::scene::visibility::Visibility;
use crate::scene::{
    Aim, Axis, CameraPose, ClipChange, DataSource, Error, Framing, Selection, ViewState, built_in, places,
};
use crate::shapes::Style;

/// The room around the atoms' centres in a first view, in angstroms.
const PADDING: f64 = 1.8;
/// The thinnest slab that the wheel leaves, in angstroms.
const THINNEST: f64 = 1.0;
/// What a slab around some atoms keeps behind them, in angstroms.
const SURROUNDINGS: f64 = 8.0;
/// So few atoms do not fill a large box, and so few voxels do not show where a map's density is.
const FEW_POINTS: usize = 200;
const FEW_VOXELS: usize = 100;
/// A box that has more cubic angstroms for each atom is mostly vacuum. Larger particles need more.
const MAX_VOLUME_PER_ATOM: f64 = 1000.0;
/// Points that span this share of each edge of a cell are strewn over it.
const STREWN_SPAN: f64 = 0.8;

impl Editor<'_> {
    pub(super) fn aim(&mut self, aim: Aim) -> Result<(), Error> {
        let camera = self.document.view.camera();
        let Basis { right, up, back } = camera.basis();
        let in_scene = |seen: DVec3| right * seen.x + up * seen.y + back * seen.z;
        let framing = |typed: &str, padding| {
            let points = match self.document.measurement(typed) {
                Ok(measurement) => self.evaluator().read(measurement)?.lines.as_flattened().to_vec(),
                Err(_) => self.evaluator().outline(&self.resolve(typed)?)?,
            };
            framing_of(points, typed, padding)
        };
        self.document.view.pose = match aim {
            Aim::Reset => self.first_view()?,
            Aim::Zoom(typed, margin) => self.fill(framing(&typed, PADDING + margin)?, camera),
            Aim::Orient(typed) => {
                let framing = framing(&typed, PADDING)?;
                let turned = framing.principal(camera);
                self.fill(framing, turned)
            }
            Aim::Centre(typed) => camera.centred(framing(&typed, 0.0)?.middle(camera)).into(),
            Aim::CentreAt(point) => camera.centred(point).into(),
            Aim::From(direction, up) => {
                let turned = camera.seen_from(direction);
                Camera { up: up.filter(|up| up.cross(direction) != DVec3::ZERO).unwrap_or(turned.up), ..turned }.into()
            }
            Aim::Along { direction, file } => {
                self.document.view.settings.orthoscopic = true;
                self.along(direction, file)?
            }
            Aim::Turn(axis, degrees) => {
                let turn = DQuat::from_axis_angle(in_scene(axis), -degrees.to_radians());
                CameraPose {
                    eye: camera.target + turn * (camera.eye - camera.target),
                    target: camera.target,
                    up: turn * up,
                }
            }
            Aim::Move(shift) => {
                let slid = camera.centred(camera.target - in_scene(shift.with_z(0.0)));
                CameraPose { eye: slid.target + back * (camera.distance() - shift.z).max(1.0), ..slid.into() }
            }
            Aim::Place(pose) => pose,
        };
        Ok(())
    }

    /// Fills the frame with a selection, which errors call by a name.
    pub(super) fn zoom_to(&mut self, selection: &Selection, name: &str, margin: f64) -> Result<(), Error> {
        let framing = framing_of(self.evaluator().outline(selection)?, name, PADDING + margin)?;
        self.document.view.pose = self.fill(framing, self.document.view.camera());
        Ok(())
    }

    /// Makes an edit that shifts atoms. A camera that looks at the middle of all that is drawn goes along with that.
    pub(super) fn keeping_in_view(&mut self, edit: impl FnOnce(&mut Self) -> Result<(), Error>) -> Result<(), Error> {
        /// How near to the middle it has to look, as a share of its distance.
        const MAX_OFFSET: f64 = 0.1;
        let camera = self.document.view.camera();
        let middle = |editor: &Self| {
            let framing = editor.all_drawn(true)?;
            Ok::<_, Error>((!framing.points.is_empty()).then(|| framing.middle(camera)))
        };
        let before = middle(self)?.filter(|middle| middle.distance(camera.target) < MAX_OFFSET * camera.distance());
        edit(self)?;
        if let Some(before) = before
            && let Some(after) = middle(self)?.filter(|&after| after != before)
        {
            self.document.view.pose = camera.centred(camera.target + after - before).into();
        }
        Ok(())
    }

    fn fill(&mut self, framing: Framing, camera: Camera) -> CameraPose {
        self.framing.insert(framing).camera(camera, self.aspect).into()
    }

    fn first_view(&mut self) -> Result<CameraPose, Error> {
        if matches!(&self.document.files[..], [only] if only.source == DataSource::BuiltIn) {
            return Ok(built_in::CAMERA);
        }
        let camera = self.document.view.camera();
        let framing = self.all_drawn(true)?;
        let turned = match self.document.files.iter().any(|file| file.cell) {
            _ if framing.points.is_empty() => return Ok(camera.into()),
            _ if let Some(cell) = self.first_crystal_cell()? => crystals::clinographic(camera, cell),
            _ if let Some(beside) = self.beside_membrane(camera)? => beside,
            true => self.before_box(camera)?,
            false => self.across_lobes(framing.principal(camera))?,
        };
        Ok(self.fill(framing, turned))
    }

    /// The camera raised by half a right angle if an orbital is drawn: face on, one sign of a π orbital hides the other.
    fn across_lobes(&self, camera: Camera) -> Result<Camera, Error> {
        for view in self.document.maps.iter().filter(|view| view.visible) {
            if self.context.get(&MapData::of(view))?.map.kind() == MapKind::Orbital {
                let Basis { up, back, .. } = camera.basis();
                return Ok(Camera { eye: camera.target + back + up, up: (up - back).normalize(), ..camera });
            }
        }
        Ok(camera)
    }

    /// Points that stand for all that is drawn. They are to be centred if a cell is filled with them.
    ///
    /// A first view leaves out atoms so far from the rest that the picture would be blank with them.
    fn all_drawn(&self, is_first_view: bool) -> Result<Framing, Error> {
        let mut framing = Framing { points: Vec::new(), padding: PADDING, is_centred: false };
        let mut visibility = Visibility::new(self.evaluator())?;
        for file in &self.document.files {
            let frame = self.evaluator().file(file)?;
            let structure = frame.structure(self.context)?;
            let layers = visibility.drawn(file)?;
            let drawn = layers.iter().fold(AtomSet::none(structure.len()), |all, drawn| all | &drawn.atoms);
            // A cartoon is the subject, even where there is nothing else in its box.
            let has_cartoon = layers.iter().any(|drawn| drawn.layer.style == Style::Cartoon);
            let radius = f64::from(structure.radii.iter().copied().fold(0.0, f32::max));
            let room = MAX_VOLUME_PER_ATOM * (radius / PADDING).max(1.0).powi(3);
            let is_dense = |cell: Cell| cell.volume() < room * structure.len() as f64;
            let are_many = structure.len() > FEW_POINTS || structure.cell.is_some_and(is_dense);
            let is_filled = !has_cartoon && 2 * drawn.count() > structure.len() && are_many;
            let polyhedra = layers.iter().filter(|drawn| drawn.layer.style == Style::Polyhedra);
            let centres = polyhedra.fold(AtomSet::none(structure.len()), |all, drawn| all | &drawn.atoms);
            let parts = frame.drawn_parts(self.context, &drawn, &centres)?;
            let sample = places::sample(&structure, &parts);
            let cell = frame.placed.cell(self.context)?;
            if let Some(cell) = cell.filter(|_| file.cell && file.is_crystal()) {
                framing.points.extend(places::corners(cell, file.replicate));
                // A name needs no padding of its own.
                let reach = |axis: Axis| axis.name_position.move_towards(axis.ends[1], PADDING);
                framing.points.extend(Axis::of(cell, file.replicate).map(reach));
            } else if let Some(edges) = frame.placed.compact_edges(self.context)?.filter(|_| file.cell) {
                // A compact cell fits its solute, and its edges would cross any closer view.
                framing.points.extend(edges.into_flattened());
                framing.is_centred = true;
            } else if let Some(cell) = cell.filter(|&cell| file.cell && (is_filled || is_strewn(&sample, cell))) {
                // A slab or a droplet in a great vacuum is framed by itself, and so are atoms around a corner.
                let is_framed = is_dense(cell) && holds_most(cell, file.replicate, &sample);
                framing.points.extend(places::corners(cell, file.replicate).into_iter().filter(|_| is_framed));
                framing.is_centred = true;
            }
            framing.padding = framing.padding.max(radius);
            framing.points.extend(if is_first_view { visible_core(sample, atoms_in(&parts)) } else { sample });
        }
        for view in self.document.maps.iter().filter(|view| view.visible) {
            let map = &self.context.get(&MapData::of(view))?.map;
            // Among atoms, only lobes count, which reach beyond them. Those of a crystal stay within its cell.
            let has_lobes =
                map.kind().is_computed() && map.period().is_none() && view.radius.is_none() && view.zone.is_none();
            if !self.document.files.is_empty() {
                framing.points.extend(has_lobes.then(|| view.enclosed_points(map)).into_iter().flatten());
                continue;
            }
            if let Some(radius) = view.radius.filter(|_| view.follows_view()) {
                let middle = view.transform.matrix().transform_point3(map.corners().iter().sum::<DVec3>() / 8.0);
                framing.points.push(middle);
                framing.padding = framing.padding.max(radius.into());
                continue;
            }
            let dense = if view.level > map.statistics().mean { view.enclosed_points(map) } else { Vec::new() };
            let corners = map.corners().map(|corner| view.transform.matrix().transform_point3(corner));
            framing.points.extend(if dense.len() < FEW_VOXELS { corners.into() } else { dense });
        }
        Ok(framing)
    }

    /// Sets a slab that holds a selection, and a little of what is behind it.
    pub(super) fn clip_around(&mut self, selection: &Selection) -> Result<(), Error> {
        let camera = self.document.view.camera();
        let points = self.evaluator().outline(selection)?;
        let depths = points.iter().map(|point| (camera.target - point).dot(camera.basis().back));
        let front = depths.clone().fold(f64::MAX, f64::min);
        let rear = depths.fold(f64::MIN, f64::max);
        self.document.view.slab = Some([front - PADDING, rear + SURROUNDINGS]);
        Ok(())
    }

    pub(super) fn clip(&mut self, clip: ClipChange) -> Result<(), Error> {
        let mut view = self.document.view;
        let target = view.pose.target;
        let back = view.camera().basis().back;
        match clip {
            ClipChange::Slab(slab) => view.slab = slab,
            ClipChange::Shift([near, far]) => {
                let reach =
                    self.all_drawn(false)?.points.iter().map(|point| point.distance(target)).fold(0.0, f64::max)
                        + PADDING;
                let [front, rear] = view.slab.unwrap_or([-reach.min(view.camera().distance()), reach]);
                let front = if far == 0.0 { (front + near).min(rear - THINNEST) } else { front + near };
                let slab = [front, (rear + far).max(front + THINNEST)];
                // A slab that has been opened past everything is no slab.
                view.slab = (slab[0] > -reach || slab[1] < reach).then_some(slab);
            }
            ClipChange::Around(typed) => return self.clip_around(&self.resolve_some(&typed)?),
            ClipChange::Plane(cut) => view.cut = cut,
            ClipChange::PlaneHere => view.cut = Some((-back).extend(back.dot(target)).to_array()),
            ClipChange::Off => view = ViewState { slab: None, cut: None, ..view },
        }
        self.document.view = view;
        Ok(())
    }
}

fn framing_of(points: Vec<DVec3>, name: &str, padding: f64) -> Result<Framing, Error> {
    if points.is_empty() { Err(no_atoms(name)) } else { Ok(Framing { points, padding, is_centred: false }) }
}

/// Whether the copies of a cell hold at least half of some points.
fn holds_most(cell: Cell, replicate: [u32; 3], points: &[DVec3]) -> bool {
    /// Atoms that are written on a face may lie this share of an edge beyond it.
    const TOLERANCE: f64 = 0.05;
    let inverse = cell.vectors.inverse();
    let middle = UVec3::from(replicate).as_dvec3() / 2.0;
    let is_inside = |&&point: &&DVec3| (inverse * (point - cell.origin) - middle).abs().cmple(middle + TOLERANCE).all();
    2 * points.iter().filter(is_inside).count() >= points.len()
}

/// Whether points reach across most of a cell along each of its edges, as the ions around a protein do.
fn is_strewn(points: &[DVec3], cell: Cell) -> bool {
    let inverse = cell.vectors.inverse();
    let [low, high] = box_around(points.iter().map(|&point| inverse * point));
    points.len() > FEW_POINTS && (high - low).min_element() > STREWN_SPAN
}
