//! PyMOL's camera: its 18 numbers, the commands that change them, and the pose that shows the same.

use std::collections::BTreeMap;

use glam::{DMat3, DQuat, DVec3, Vec3};

use super::arguments::{Arguments, completed, list};
use super::{Done, Interpreter};
use crate::analysis::principal_axes;
use crate::geometry::{Basis, Camera};
use crate::progress::memory::TryGrow;
use crate::scene::{Aim, Answer, CameraPose, ClipChange, Edit, SceneChange, SharedPart, ViewState};

/// The least radius that is zoomed to, in angstroms.
const MIN_RADIUS: f64 = 2.5;
/// The clipping planes lie so many of those radii before and behind the origin.
const CLIP_RADII: f64 = 1.2;
/// The thinnest slab, and the least distance to the camera, in angstroms.
const MIN_DEPTH: f64 = 1.0;
/// An extent over all states is taken from so many of them.
const SAMPLED_STATES: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct View {
    /// From the scene's axes to the camera's.
    pub rotation: DQuat,
    /// The point that the scene turns about.
    pub origin: DVec3,
    /// Where that lies in the camera's space.
    offset: DVec3,
    /// The distances from the camera to the clipping planes.
    clip: [f64; 2],
    /// The vertical field of view, in degrees.
    pub field: f64,
}

impl Default for View {
    fn default() -> Self {
        let offset = DVec3::Z * -50.0;
        Self { rotation: DQuat::IDENTITY, origin: DVec3::ZERO, offset, clip: [40.0, 100.0], field: 20.0 }
    }
}

impl View {
    /// Lozenge's field of view is fixed, so its camera stands where the origin's plane has the same scale.
    fn distance_ratio(&self) -> f64 {
        (self.field / 2.0).to_radians().tan() / Camera::HALF_FIELD.tan()
    }

    pub fn with_field(self, field: f64) -> Self {
        Self { field, ..self }
    }

    fn distance(&self) -> f64 {
        (-self.offset.z).max(MIN_DEPTH)
    }

    /// The point in the middle of the picture, at the depth of the origin.
    fn centre(&self) -> DVec3 {
        self.origin - self.rotation.inverse() * self.offset.with_z(self.offset.z + self.distance())
    }

    fn pose(&self) -> CameraPose {
        let to_scene = self.rotation.inverse();
        let eye = self.centre() + to_scene * DVec3::Z * self.distance() * self.distance_ratio();
        CameraPose { eye, target: self.centre(), up: to_scene * DVec3::Y }
    }

    /// The one that shows what a document does, after something other than a script has moved its camera.
    fn like(self, state: &ViewState) -> Self {
        let camera = state.camera();
        let Basis { right, up, back } = camera.basis();
        let distance = camera.distance() / self.distance_ratio();
        let clip = state.slab.unwrap_or([MIN_DEPTH - distance, 10.0 * distance]).map(|depth| depth + distance);
        let rotation = DQuat::from_mat3(&DMat3::from_cols(right, up, back)).inverse();
        Self { rotation, origin: camera.target, offset: DVec3::Z * -distance, clip, ..self }
    }

    fn zoomed(self, centre: DVec3, radius: f64, aspect: f64) -> Self {
        let radius = radius.max(MIN_RADIUS);
        let distance = radius / (self.field / 2.0).to_radians().tan() / aspect.min(1.0);
        let clip = [-CLIP_RADII, CLIP_RADII].map(|radii| distance + radii * radius);
        Self { origin: centre, offset: DVec3::Z * -distance, clip, ..self }
    }
}

/// The view, and those that have been stored.
#[derive(Clone, Default)]
pub struct Views {
    current: View,
    /// The camera that the document was given for it.
    pose: Option<CameraPose>,
    stored: BTreeMap<String, View>,
    of_scenes: BTreeMap<String, View>,
}

/// Some points, and their mean.
pub struct Extent {
    pub centre: DVec3,
    points: Vec<Vec3>,
}

impl Extent {
    /// How far they reach from their mean: along any axis of the scene, or in any direction at all.
    fn radius(&self, is_complete: bool) -> f64 {
        let reach = |step: DVec3| if is_complete { step.length() } else { step.abs().max_element() };
        self.points.iter().map(|point| reach(point.as_dvec3() - self.centre)).fold(0.0, f64::max)
    }
}

impl Interpreter<'_> {
    pub(super) fn view(&self) -> View {
        let Views { current, pose, .. } = self.state.views;
        let state = &self.document().view;
        if pose == Some(state.pose) { current } else { current.like(state) }
    }

    pub(super) fn show_view(&mut self, view: View) -> Done {
        let pose = view.pose();
        self.edit(Edit::Aim(Aim::Place(pose)))?;
        self.state.views.current = view;
        self.state.views.pose = Some(pose);

        // A slab that cuts nothing is left out, so that it does not begin to when the scene is turned by hand.
        let front = view.clip[0] - view.distance();
        let back = (view.clip[1] - view.distance()).max(front + MIN_DEPTH);
        let ahead = (view.rotation.inverse() * DVec3::NEG_Z).as_vec3();
        let depth = |point: &Vec3| f64::from((*point - pose.target.as_vec3()).dot(ahead));
        let files = self.selected("all")?.files;
        let mut points = files.iter().flat_map(|file| file.structure.positions.iter());
        let cuts = points.any(|point| !(front..back).contains(&depth(point)));
        self.edit(Edit::Clip(ClipChange::Slab(cuts.then_some([front, back]))))
    }

    /// That of a selection in a state, or over all of them; or of the pseudo-selections `center` and `origin`.
    pub(super) fn extent(&mut self, typed: &str, state: Option<f64>) -> Done<Option<Extent>> {
        let view = self.view();
        let alone = |centre: DVec3| Ok(Some(Extent { centre, points: vec![centre.as_vec3()] }));
        match typed.trim_matches(['(', ')', ' ']) {
            "center" => return alone(view.centre()),
            "origin" => return alone(view.origin),
            _ => {}
        }
        let Some(selection) = self.frozen(typed)? else { return Ok(None) };
        let mut editor = self.editor();
        let count = if state.is_some_and(|state| state >= 0.0) { editor.evaluator().frames()? } else { 1 };
        let frames: Vec<_> = match state.unwrap_or(-1.0) {
            0.0 => (0..count).step_by(count.div_ceil(SAMPLED_STATES)).collect(),
            state @ 1.0.. => vec![self.state.movie.states.frame(state as usize - 1).min(count - 1)],
            _ => vec![editor.document.frame],
        };
        let mut points = Vec::new();
        for frame in frames {
            editor.document.frame = frame;
            for file in editor.selected_files(&selection)? {
                points.try_extend(file.atoms.iter().map(|atom| file.structure.positions[atom]))?;
            }
        }
        let centre = points.iter().map(|point| point.as_dvec3()).sum::<DVec3>() / points.len() as f64;
        Ok((!points.is_empty()).then_some(Extent { centre, points }))
    }

    fn extent_of(&mut self, arguments: &Arguments) -> Done<Option<Extent>> {
        self.extent(arguments.selection(), Some(arguments.number("state", 0.0)?))
    }

    pub(super) fn zoom(&mut self, arguments: &Arguments) -> Done {
        let Some(extent) = self.extent_of(arguments)? else { return self.zoom_to_others(arguments.selection()) };
        let radius = extent.radius(arguments.is_on("complete", false)?) + arguments.number("buffer", 0.0)?;
        self.show_view(self.view().zoomed(extent.centre, radius, self.state.sizes.aspect()))
    }

    /// With no atoms, there may still be contours to be seen.
    fn zoom_to_others(&mut self, typed: &str) -> Done {
        if self.targets(typed).contours.is_empty() || !self.document().files.is_empty() {
            return Ok(());
        }
        let view = self.view();
        self.edit(Edit::Aim(Aim::Reset))?;
        self.show_view(View { rotation: view.rotation, ..self.view() })
    }

    /// Of the four turns that lay the principal axes along the picture's, it takes the least.
    pub(super) fn orient(&mut self, arguments: &Arguments) -> Done {
        let Some(extent) = self.extent_of(arguments)? else { return Ok(()) };
        let view = self.view();
        let along = DQuat::from_mat3(&principal_axes(&extent.points).1).normalize().inverse();
        let half_turns = DVec3::AXES.map(|axis| DQuat::from_axis_angle(axis, std::f64::consts::PI) * along);
        let nearness = |rotation: &DQuat| rotation.dot(view.rotation).abs();
        let nearest = half_turns.into_iter().chain([along]).max_by(|a, b| nearness(a).total_cmp(&nearness(b)));
        let rotation =
            nearest.filter(|rotation| extent.points.len() > 1 && rotation.is_finite()).unwrap_or(view.rotation);
        self.show_view(View { rotation, ..view }.zoomed(extent.centre, extent.radius(false), self.state.sizes.aspect()))
    }

    pub(super) fn center(&mut self, arguments: &Arguments) -> Done {
        let Some(Extent { centre, .. }) = self.extent_of(arguments)? else { return Ok(()) };
        let view = self.view();
        let half = (view.clip[1] - view.clip[0]) / 2.0;
        let clip = [view.distance() - half, view.distance() + half];
        self.show_view(View { origin: centre, offset: DVec3::Z * -view.distance(), clip, ..view })
    }

    /// The picture stays as it is.
    pub(super) fn origin(&mut self, arguments: &Arguments) -> Done {
        let centre = self.extent_of(arguments)?.map(|extent| extent.centre);
        let Some(origin) = arguments.point("position")?.or(centre) else { return Ok(()) };
        let view = self.view();
        self.show_view(View { origin, offset: view.offset + view.rotation * (origin - view.origin), ..view })
    }

    pub(super) fn reset(&mut self) -> Done {
        self.show_view(View { rotation: DQuat::IDENTITY, ..self.view() })?;
        self.run_lines("zoom")
    }

    pub(super) fn turn(&mut self, arguments: &Arguments) -> Done {
        let turn = DQuat::from_axis_angle(arguments.axis()?, arguments.number("angle", 0.0)?.to_radians());
        let view = self.view();
        self.show_view(View { rotation: (turn * view.rotation).normalize(), ..view })
    }

    pub(super) fn shift(&mut self, arguments: &Arguments) -> Done {
        let shift = arguments.axis()? * arguments.number("distance", 0.0)?;
        let view = self.view();
        self.show_view(View { offset: view.offset + shift, clip: view.clip.map(|depth| depth - shift.z), ..view })
    }

    pub(super) fn clip(&mut self, arguments: &Arguments) -> Done {
        let view = self.view();
        let [front, back] = view.clip;
        let distance = arguments.number("distance", 0.0)?;
        let typed = arguments.text("mode")?;
        let mode = completed(typed, ["near", "far", "move", "slab", "atoms", "near_set", "far_set"].into_iter());
        let selection = arguments.get("selection").or(Some("all").filter(|_| mode == Some("atoms")));
        let extent = selection.map(|typed| self.extent(typed, None)).transpose()?.flatten();
        let depth = |point: DVec3| -(view.rotation * (point - view.origin) + view.offset).z;
        let clip =
            match mode.ok_or_else(|| format!("expected near, far, move, slab or atoms, but found {typed:.40?}"))? {
                "near" => [front - distance, back],
                "far" => [front, back - distance],
                "move" => [front - distance, back - distance],
                "near_set" => [distance, back],
                "far_set" => [front, distance],
                "slab" => {
                    let middle = extent.map_or((front + back) / 2.0, |extent| depth(extent.centre));
                    [middle - distance / 2.0, middle + distance / 2.0]
                }
                _ => {
                    let depths = extent.iter().flat_map(|extent| &extent.points).map(|point| depth(point.as_dvec3()));
                    let nearest = depths.clone().reduce(f64::min).map_or(front, |depth| depth - distance);
                    [nearest, depths.reduce(f64::max).map_or(back, |depth| depth + distance)]
                }
            };
        self.show_view(View { clip, ..view })
    }

    pub(super) fn set_view(&mut self, arguments: &Arguments) -> Done {
        let numbers: [f64; 18] = list(arguments.text("view")?)?;
        let matrix = DMat3::from_cols_slice(&numbers);
        if !(0.5..1.5).contains(&matrix.determinant()) {
            return Err("its first nine numbers are no rotation".into());
        }
        let [.., front, back, projection] = numbers;
        // The last number is the field of view, negative for perspective. Old scripts have 0 or 1 for orthoscopic.
        let field = if projection.abs() > 1.0 { projection.abs().min(179.0) } else { self.view().field };
        self.edit(Edit::set("orthoscopic", projection > 0.5))?;
        self.show_view(View {
            rotation: DQuat::from_mat3(&matrix).normalize(),
            offset: DVec3::from_slice(&numbers[9..]),
            origin: DVec3::from_slice(&numbers[12..]),
            clip: [front, back],
            field,
        })
    }

    pub(super) fn get_view(&mut self) -> Done {
        let View { rotation, origin, offset, clip, field } = self.view();
        let projection = if self.document().view.settings.orthoscopic { field } else { -field };
        let rotation = DMat3::from_quat(rotation).to_cols_array();
        let values = [&rotation[..], &offset.to_array(), &origin.to_array(), &clip, &[projection]].concat();
        self.outcome.answers.push(Answer::Numbers { name: "set_view".into(), values });
        Ok(())
    }

    pub(super) fn stored_view(&mut self, arguments: &Arguments) -> Done {
        let key = arguments.text("key")?;
        let view = self.view();
        let stored = &mut self.state.views.stored;
        match completed(arguments.get("action").unwrap_or("recall"), ["store", "recall", "clear"].into_iter()) {
            Some("store") => drop(stored.insert(key.into(), view)),
            Some("clear") => stored.retain(|name, _| name != key && key != "*"),
            _ => {
                let view = *stored.get(key).ok_or_else(|| format!("no view is called {key:.40?}"))?;
                self.show_view(view)?;
            }
        }
        Ok(())
    }

    pub(super) fn scene(&mut self, arguments: &Arguments) -> Done {
        self.paint_strokes()?;
        let key = arguments.get("key").filter(|key| !["auto", "new"].contains(key)).map(scene_name);
        let actions = "store update append insert_after insert_before recall clear delete rename next previous start";
        let typed = arguments.get("action").unwrap_or(if key.is_some() { "recall" } else { "next" });
        let change = match completed(typed, actions.split(' ')).ok_or_else(|| format!("{typed:.40?} is no action"))? {
            "clear" | "delete" => SceneChange::Delete(key.filter(|_| arguments.get("key") != Some("*"))),
            "rename" => {
                SceneChange::Rename { name: key.unwrap_or_default(), new_name: scene_name(arguments.text("new_key")?) }
            }
            "recall" => return self.recall(SceneChange::Recall(key.unwrap_or_default())),
            "next" | "start" => return self.recall(SceneChange::Step(1)),
            "previous" => return self.recall(SceneChange::Step(-1)),
            _ => {
                let numbered = || format!("{:03}", self.document().scenes.len() + 1);
                let name = key.unwrap_or_else(numbered);
                self.state.views.of_scenes.insert(name.to_lowercase(), self.view());
                SceneChange::Store(Some(name))
            }
        };
        self.edit(Edit::Scene(change))
    }

    /// PyMOL's scenes hold no settings, so all take the present ones first.
    pub(super) fn recall(&mut self, change: SceneChange) -> Done {
        self.edit(Edit::Scene(SceneChange::Share(None, SharedPart::Look)))?;
        self.edit(Edit::Scene(change))?;
        let name = self.document().last_scene.as_deref().unwrap_or_default().to_lowercase();
        self.state.views.of_scenes.get(&name).copied().map_or(Ok(()), |view| self.show_view(view))
    }
}

/// A scene's name becomes a part of a file's.
pub fn scene_name(key: &str) -> String {
    key.trim()
        .chars()
        .take(32)
        .map(|letter| if letter.is_alphanumeric() || letter == '-' { letter } else { '_' })
        .collect()
}
