//! States, frames and movies. PyMOL's key frames of the camera become flights between stored scenes.

use std::collections::BTreeMap;

use super::arguments::{Arguments, completed};
use super::names::document_name;
use super::view::{View, scene_name};
use super::{Done, Interpreter};
use crate::scene::{CameraMotion, Edit, MovieChange, SceneChange, SharedPart};
use crate::session::Playback;

const MAX_FRAMES: usize = 1_000_000;
const FRAMES_PER_SECOND: f64 = 30.0;
/// How long `movie.add_scenes` flies from one to the next, in seconds.
const FLIGHT_SECONDS: f64 = 2.0;

/// Which frames of a trajectory PyMOL's states are.
#[derive(Clone, Copy)]
pub struct States {
    /// How many states come before the trajectory's.
    before: usize,
    /// The frame of its first state, the frames from one state to the next, and the last frame.
    first: usize,
    step: usize,
    last: usize,
}

impl States {
    /// Those of a whole trajectory that follows so many states.
    pub fn after(before: usize) -> Self {
        Self { before, first: 0, step: 1, last: usize::MAX }
    }

    /// The frames from one state to the next.
    pub fn step(self) -> usize {
        self.step
    }

    /// The frame of a state. Both count from 0.
    pub fn frame(self, state: usize) -> usize {
        self.first.saturating_add(state.saturating_sub(self.before).saturating_mul(self.step)).min(self.last)
    }
}

impl Default for States {
    fn default() -> Self {
        Self::after(0)
    }
}

/// The camera at a frame, and any scene that is recalled there.
#[derive(Clone)]
struct KeyFrame {
    view: View,
    scene: Option<String>,
}

#[derive(Clone, Default)]
pub struct Movie {
    pub states: States,
    /// The state that is shown, and the frame. Both count from 0.
    pub state: usize,
    frame: usize,
    /// The state of each frame, if `mset` has given any.
    frames: Vec<usize>,
    keys: BTreeMap<usize, KeyFrame>,
    /// Whether the keys have changed since the document's movie was made of them.
    is_stale: bool,
}

/// The state of each frame of a specification such as `1 x30 1 -15`.
fn frames_of(specification: &str) -> Option<Vec<usize>> {
    let mut frames: Vec<usize> = Vec::new();
    for word in
        specification.replace('x', " x").replace('-', " -").replace("x ", "x").replace("- ", "-").split_whitespace()
    {
        let number =
            word.trim_start_matches(['x', '-']).parse::<usize>().ok().filter(|&number| number <= MAX_FRAMES)?;
        let state = number.saturating_sub(1);
        match (&word[..1], frames.last().copied()) {
            ("x", last) => {
                frames.extend(std::iter::repeat_n(last.unwrap_or(0), if last.is_some() { state } else { number }))
            }
            ("-", Some(last)) if last < state => frames.extend(last + 1..=state),
            ("-", Some(last)) => frames.extend((state..last).rev()),
            _ => frames.push(state),
        }
        (frames.len() <= MAX_FRAMES).then_some(())?;
    }
    Some(frames)
}

impl Interpreter<'_> {
    pub(super) fn rate(&self) -> f64 {
        Some(self.setting("movie_fps", FRAMES_PER_SECOND)).filter(|&rate| rate >= 1.0).unwrap_or(FRAMES_PER_SECOND)
    }

    pub(super) fn load_traj(&mut self, arguments: &Arguments) -> Done {
        let path = self.path(arguments.text("filename")?);
        let States { before, .. } = self.add_states(&path, arguments.get("object").map(document_name))?;
        let step = (arguments.number("interval", 1.0)? as usize).max(1);
        // With an interval, the first frame that is kept is the last of its interval.
        let first = arguments.ordinal("start")?.unwrap_or(0).saturating_add(step - 1);
        let most = arguments.ordinal("max")?.map(|more| first.saturating_add(more.saturating_mul(step)));
        let last = [arguments.ordinal("stop")?, most].into_iter().flatten().min().unwrap_or(usize::MAX);
        self.state.movie.states = States { before: arguments.ordinal("state")?.unwrap_or(before), first, step, last };
        self.show_state(None, self.state.movie.state)
    }

    pub(super) fn mset(&mut self, arguments: &Arguments, appends: bool) -> Done {
        let text = arguments.get("specification").unwrap_or_default();
        let frames =
            frames_of(text).ok_or_else(|| format!("expected up to {MAX_FRAMES} frames such as 1 x60 or 1 -30"))?;
        if !appends {
            self.state.movie =
                Movie { states: self.state.movie.states, state: self.state.movie.state, ..Movie::default() };
            self.edit(Edit::Movie(MovieChange::Remove(None)))?;
        }
        self.state.movie.frames.extend(frames.into_iter().take(MAX_FRAMES - self.state.movie.frames.len()));
        Ok(())
    }

    /// Goes to a frame, counted from 0.
    pub(super) fn go_to_frame(&mut self, frame: impl FnOnce(usize) -> usize) -> Done {
        let movie = &mut self.state.movie;
        let frame = frame(if movie.frames.is_empty() { movie.state } else { movie.frame });
        movie.frame = frame.min(movie.frames.len().saturating_sub(1));
        let state = movie.frames.get(movie.frame).copied().unwrap_or(frame);
        let view = movie.keys.get(&movie.frame).map(|key| key.view);
        self.show_state(None, state)?;
        view.map_or(Ok(()), |view| self.show_view(view))
    }

    pub(super) fn mview(&mut self, arguments: &Arguments) -> Done {
        if arguments.get("object").is_some() {
            self.warn("objects are not animated; only the camera is");
            return Ok(());
        }
        let frame = arguments.ordinal("first")?.unwrap_or(self.state.movie.frame);
        let actions = "store clear reset interpolate reinterpolate uninterpolate smooth toggle";
        match completed(arguments.get("action").unwrap_or("store"), actions.split(' ')) {
            Some("store" | "toggle") => {
                let scene = arguments.get("scene").map(scene_name);
                self.paint_strokes()?;
                scene.clone().map_or(Ok(()), |name| self.recall(SceneChange::Recall(name)))?;
                let key = KeyFrame { view: self.view(), scene };
                self.state.movie.keys.insert(frame, key);
            }
            Some("clear") => drop(self.state.movie.keys.remove(&frame)),
            Some("reset") => self.state.movie.keys.clear(),
            _ => return Ok(()),
        }
        self.state.movie.is_stale = true;
        Ok(())
    }

    /// Makes the document's movie of the key frames. Each shows what is shown now, unless it names a scene.
    pub(super) fn build_movie(&mut self) -> Done {
        let Movie { keys, frames, is_stale, .. } = self.state.movie.clone();
        self.state.movie.is_stale = false;
        if !is_stale || keys.len() < 2 || self.document().sources().next().is_none() {
            return Ok(());
        }
        let scene_of = |frame: usize| format!("frame_{}", frame + 1);
        let view = self.view();
        const PRESENT: &str = "before_the_movie";
        self.edit(Edit::Scene(SceneChange::Store(Some(PRESENT.into()))))?;
        self.edit(Edit::Scene(SceneChange::Share(None, SharedPart::Look)))?;
        self.edit(Edit::Movie(MovieChange::Remove(None)))?;
        let mut reached = None;
        for (&frame, key) in &keys {
            key.scene.clone().map_or(Ok(()), |name| self.recall(SceneChange::Recall(name)))?;
            self.show_view(key.view)?;
            self.edit(Edit::Scene(SceneChange::Store(Some(scene_of(frame)))))?;
            self.add_step(
                CameraMotion::Fly(scene_of(frame)),
                reached.map_or(0, |last| frame - last) as f64 / self.rate(),
            )?;
            if reached.is_none() && frame > 0 {
                self.add_step(CameraMotion::Hold, frame as f64 / self.rate())?;
            }
            reached = Some(frame);
        }
        // The frames after the last key lead back to the first, as the movie loops.
        let left = frames.len().saturating_sub(reached.unwrap_or(0) + 1);
        if let Some(&first) = keys.keys().next().filter(|_| left > 0) {
            self.add_step(CameraMotion::Fly(scene_of(first)), left as f64 / self.rate())?;
        }
        self.edit(Edit::Scene(SceneChange::Recall(PRESENT.into())))?;
        self.edit(Edit::Scene(SceneChange::Delete(Some(PRESENT.into()))))?;
        self.show_view(view)
    }

    pub(super) fn add_step(&mut self, motion: CameraMotion, seconds: f64) -> Done {
        self.edit(Edit::Movie(MovieChange::Add { motion, seconds: Some(seconds as f32) }))
    }

    /// A turn or a rock over some frames, or for a duration.
    pub(super) fn add_motion(
        &mut self,
        arguments: &Arguments,
        motion: CameraMotion,
        usual_seconds: Option<f64>,
    ) -> Done {
        if arguments.get("axis").is_some_and(|axis| axis != "y") {
            self.warn("the movie turns about the vertical, and no other axis");
        }
        let motion = match motion {
            CameraMotion::Rock(degrees) => CameraMotion::Rock(arguments.number("angle", degrees.into())? as f32),
            other => other,
        };
        let last = arguments.ordinal("last")?.map_or(self.state.movie.frames.len(), |last| last + 1);
        let frames = last.saturating_sub(arguments.ordinal("first")?.unwrap_or(0));
        self.add_step(motion, arguments.number("duration", usual_seconds.unwrap_or(frames as f64 / self.rate()))?)
    }

    pub(super) fn add_scenes(&mut self, arguments: &Arguments) -> Done {
        let all = self.document().scenes.iter().map(|scene| scene.name.clone()).collect();
        let words = |names: &str| {
            names.split(['[', ']', ',', ' ', '"', '\'']).filter(|name| !name.is_empty()).map(scene_name).collect()
        };
        let names: Vec<_> = arguments.get("names").map_or(all, words);
        self.edit(Edit::Scene(SceneChange::Share(None, SharedPart::Look)))?;
        for name in names {
            self.add_step(
                CameraMotion::Fly(name),
                if self.document().movie.is_empty() { 0.0 } else { FLIGHT_SECONDS },
            )?;
            let pause = if arguments.number("rock", -1.0)? == 0.0 { CameraMotion::Hold } else { CameraMotion::ROCK };
            self.add_step(pause, arguments.number("pause", 8.0)?)?;
        }
        Ok(())
    }

    /// The window plays once the script has ended.
    pub(super) fn play(&mut self, on: bool) -> Done {
        self.build_movie()?;
        let playback = if on && !self.document().movie.is_empty() { Playback::PlayMovie } else { Playback::Play(on) };
        self.outcome.for_window.retain(|command| !matches!(command, crate::session::Command::Player(_)));
        self.outcome.for_window.push(playback.into());
        Ok(())
    }
}
