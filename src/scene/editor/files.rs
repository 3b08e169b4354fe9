//! Edits of open files: their frames, transforms, copies, modifiers and types.

use glam::{DQuat, DVec3};

use super::{Editor, no_atoms};
use crate::analysis::Boundary;
use crate::model::{Extent, Structure};
use crate::parameter::Colour;
use crate::scene::query::MapData;
use crate::scene::{
    Aim, Error, File, FrameIndex, Layer, Motion, ParticleType, Periodic, Selection, Transform, defaults, index_list,
};

impl Editor<'_> {
    pub(super) fn file_named(&self, name: &str) -> Result<usize, Error> {
        let index = self.document.files.iter().position(|file| file.name == name);
        index.ok_or_else(|| format!("no open structure is called {name:?}").into())
    }

    /// The last frame, up to one that is wanted, that a file has. Frames are counted only if they have to be.
    fn reach(&self, file: &File, frame: FrameIndex) -> Result<usize, Error> {
        let evaluator = self.evaluator();
        let FrameIndex::Number(wanted) = frame else { return Ok(evaluator.frames_of(file)? - 1) };
        let file = File { frame: None, ..file.clone() };
        let reached = evaluator.at(wanted).file(&file)?;
        if evaluator.source(&file)?.is_some_and(|source| source.frames_so_far() <= wanted) {
            reached.typed().get(self.context)?;
        }
        Ok(reached.frame())
    }

    /// The frame that is wanted, unless none of some files has it.
    pub(super) fn existing_frame<'f>(
        &self,
        mut files: impl Iterator<Item = &'f File>,
        frame: FrameIndex,
    ) -> Result<usize, Error> {
        let reached = files.try_fold(0, |most, file| self.reach(file, frame).map(|reached| reached.max(most)))?;
        match frame {
            FrameIndex::Number(wanted) if reached < wanted => {
                Err(format!("there is no frame {wanted}; the last is {reached}").into())
            }
            _ => Ok(reached),
        }
    }

    pub(super) fn go_to(&mut self, frame: FrameIndex) -> Result<(), Error> {
        let playing = self.document.files.iter().map(|file| &**file).filter(|file| file.frame.is_none());
        self.document.frame = self.existing_frame(playing, frame)?;
        Ok(())
    }

    pub(super) fn hold_frame(&mut self, name: &str, frame: Option<FrameIndex>) -> Result<(), Error> {
        let index = self.file_named(name)?;
        let file = &*self.document.files[index];
        self.file_mut(index).frame = frame.map(|frame| self.existing_frame([file].into_iter(), frame)).transpose()?;
        self.document.update_mates();
        self.clamp_frame()
    }

    /// Keeps the document's frame to those that the files which follow it have.
    pub(super) fn clamp_frame(&mut self) -> Result<(), Error> {
        self.document.frame = self.evaluator().clamped_frame()?;
        Ok(())
    }

    /// The middle of a file or a map, where it is placed.
    fn middle(&self, name: &str) -> Result<DVec3, Error> {
        if let Some(view) = self.document.maps.iter().find(|map| map.name == name) {
            let corners = self.context.get(&MapData::of(view))?.map.corners();
            return Ok(view.transform.matrix().transform_point3(corners.iter().sum::<DVec3>() / corners.len() as f64));
        }
        let index = self.file_named(name).map_err(|_| format!("no open structure or map is called {name:?}"))?;
        let frame = self.evaluator().file(&self.document.files[index])?;
        Ok(Extent::of(&*frame.structure(self.context)?, &frame.parts(self.context)?).centroid)
    }

    pub(super) fn transform(&mut self, name: &str, motion: Motion) -> Result<(), Error> {
        let middle = self.middle(name)?;
        if let Some(index) = self.document.maps.iter().position(|map| map.name == name) {
            self.place_map(index, moved(self.document.maps[index].transform, motion, middle));
            return Ok(());
        }
        let index = self.file_named(name)?;
        self.place_file(index, moved(self.document.files[index].transform, motion, middle))
    }

    /// The commands that give a file or a map its transform, from where it is written.
    pub(super) fn typed_transform(&self, name: &str, transform: Transform) -> Result<String, Error> {
        let middle = self.middle(name)?;
        let shift = middle - transform.matrix().inverse().transform_point3(middle);
        let (DVec3 { x, y, z }, angle) = transform.rotation.to_axis_angle();
        let turn = format!("rotate {x:.6} {y:.6} {z:.6}, {:.4}, {name}; ", angle.to_degrees());
        let turn = if angle == 0.0 { "" } else { &turn };
        Ok(format!("{turn}translate {:.4} {:.4} {:.4}, {name}", shift.x, shift.y, shift.z))
    }

    pub(super) fn copy_transform(&mut self, from: &str, to: &str) -> Result<(), Error> {
        let unknown = |name: &str| format!("no open structure or map is called {name:?}");
        let transform = match self.document.maps.iter().find(|map| map.name == from) {
            Some(map) => map.transform,
            None => self.document.files[self.file_named(from).map_err(|_| unknown(from))?].transform,
        };
        if let Some(index) = self.document.maps.iter().position(|map| map.name == to) {
            self.place_map(index, transform);
            return Ok(());
        }
        self.place_file(self.file_named(to).map_err(|_| unknown(to))?, transform)
    }

    /// A file's atoms before its modifiers.
    pub(super) fn unmodified(&self, index: usize) -> Result<std::sync::Arc<Structure>, Error> {
        self.evaluator().file(&self.document.files[index])?.typed().get(self.context)
    }

    /// The file of a name, or else those that suit an edit. If none does it is the last, so that it can say why not.
    pub(super) fn targets(
        &self,
        name: Option<String>,
        suits: impl Fn(&Structure) -> bool,
    ) -> Result<Vec<usize>, Error> {
        if let Some(name) = name {
            return Ok(vec![self.file_named(&name)?]);
        }
        let last = self.document.files.len().checked_sub(1).ok_or("no structure is open")?;
        let mut indices = Vec::new();
        for index in 0..=last {
            indices.extend(suits(&*self.unmodified(index)?).then_some(index));
        }
        Ok(if indices.is_empty() { vec![last] } else { indices })
    }

    /// Changes files' copies, and frames them.
    pub(super) fn change_copies(
        &mut self,
        name: Option<String>,
        suits: impl Fn(&Structure) -> bool,
        change: impl Fn(&mut File),
    ) -> Result<(), Error> {
        let before = self.document.clone();
        let is_named = name.is_some();
        for index in self.targets(name, suits)? {
            if self.document.files[index].is_mates() {
                if is_named {
                    return Err("crystal mates have no other copies".into());
                }
                continue;
            }
            let old_defaults = defaults::layers(self.evaluator(), &self.document.files[index])?;
            change(self.file_mut(index));
            let file = self.document.files[index].clone();
            self.evaluator().file(&file)?.parts(self.context)?;
            // Layers that are still those that its content gave become those that it gives now.
            if self.has_untouched_layers(&file, &old_defaults) {
                let new_defaults = defaults::layers(self.evaluator(), &file)?;
                if new_defaults != old_defaults {
                    self.document.remove_layers(|layer| layer.file == file.id);
                    self.document.add_layers(new_defaults);
                }
            }
        }
        if before.has_same_subject(&self.document) { Ok(()) } else { self.aim(Aim::Reset) }
    }

    fn has_untouched_layers(&self, file: &File, defaults: &[Layer]) -> bool {
        let own = || self.document.layers.iter().filter(|layer| layer.file == file.id);
        let is_overridden = own().any(|layer| self.document.rules.iter().any(|rule| rule.covers(layer)));
        !is_overridden
            && own().map(|layer| Layer { id: Default::default(), ..Layer::clone(layer) }).eq(defaults.iter().cloned())
    }

    pub(super) fn modify(&mut self, name: Option<String>, change: Periodic) -> Result<(), Error> {
        let needs_cell = matches!(
            change,
            Periodic::Cell(true)
                | Periodic::Whole(true)
                | Periodic::Wrap(true)
                | Periodic::WrapAs(_)
                | Periodic::Centre(Some(_))
        ) || matches!(change, Periodic::Boundary(kind) if kind != Boundary::Off);
        let typed =
            if let Periodic::Centre(typed) | Periodic::Fit(typed, _) = &change { typed.as_deref() } else { None };
        let selection = typed.map(|typed| self.resolve(typed)).transpose()?;
        let mut indices = self.targets(name, |structure| !needs_cell || structure.cell.is_some())?;
        if let Some(selection) = &selection {
            let selected = self.evaluator().select(selection)?;
            indices.retain(|&index| !self.document.files[index].is_mates());
            indices.retain(|&index| selected.in_file(self.document.files[index].id).is_some());
        }
        if indices.is_empty() {
            return Err(no_atoms(typed.unwrap_or_default()));
        }
        for index in indices {
            if needs_cell && self.unmodified(index)?.cell.is_none() {
                return Err(self.document.files[index].source.refuse("it has no cell"));
            }
            let shape = match change {
                Periodic::Wrap(true) => {
                    Some(self.evaluator().file(&self.document.files[index])?.placed.cell_shape(self.context)?)
                }
                Periodic::WrapAs(shape) => Some(shape),
                _ => None,
            };
            let mut selection = selection.clone();
            // Modifiers see a file as it is written, where a selection may have other atoms.
            if let Some(own) = selection.as_mut().filter(|_| !self.document.files[index].changes.is_empty()) {
                let id = self.document.files[index].id;
                let atoms = self.evaluator().select(own)?.in_file(id).cloned().unwrap_or_default();
                let structure = self.unmodified(index)?;
                let places = atoms.iter().map(|atom| structure.place(atom as u32));
                *own = Selection::in_file(&index_list(places.map(|place| place..place + 1)), id);
            }
            let file = self.file_mut(index);
            match change {
                Periodic::Cell(on) => file.cell = on,
                Periodic::Boundary(kind) => file.boundary = kind,
                Periodic::Whole(on) => file.modifiers.whole = on,
                Periodic::Wrap(_) | Periodic::WrapAs(_) => file.modifiers.wrap = shape,
                Periodic::Centre(_) => file.modifiers.centre.clone_from(&selection),
                Periodic::Fit(_, plane) => {
                    file.modifiers.fit.clone_from(&selection);
                    file.modifiers.fit_plane = plane.filter(|_| selection.is_some());
                }
                Periodic::FitPlane(plane) => file.modifiers.fit_plane = plane,
            }
            self.evaluator().structure(&self.document.files[index])?;
        }
        let mut models = self.document.files.iter().filter_map(|file| self.document.model_of(file));
        models.try_for_each(|model| model.check_can_have_mates())?;
        self.document.update_mates();
        Ok(())
    }

    pub(super) fn set_type(
        &mut self,
        name: Option<String>,
        number: u16,
        particle: ParticleType,
        colour: Option<Colour>,
    ) -> Result<(), Error> {
        for index in self.targets(name, |structure| !structure.types.is_empty())? {
            if self.unmodified(index)?.types.is_empty() {
                return Err(self.document.files[index].source.refuse("it has no numeric types"));
            }
            let unit = self.unmodified(index)?.unit;
            let radius = particle.radius.map(|radius| unit.to_scene(radius.into()) as f32);
            let file = self.file_mut(index);
            file.set_type(number, ParticleType { radius, ..particle.clone() }, colour);
            file.check()?;
        }
        Ok(())
    }
}

/// A transform after a motion of something whose middle it takes to `middle`.
fn moved(transform: Transform, motion: Motion, middle: DVec3) -> Transform {
    match motion {
        Motion::Translate(translation) => transform.then(Transform { translation, ..Transform::default() }),
        Motion::Rotate(axis, degrees) => {
            let rotation = DQuat::from_axis_angle(axis, degrees.to_radians());
            transform.then(Transform { rotation, translation: middle - rotation * middle })
        }
        Motion::RotateAbout { axis, degrees, origin } => moved(transform, Motion::Rotate(axis, degrees), origin),
        Motion::Reset => Transform::default(),
    }
}
