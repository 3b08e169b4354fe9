//! Edits of the stored scenes and of the movie.

use std::sync::Arc;

use super::Editor;
use crate::scene::{Answer, CameraMotion, Error, MovieChange, MovieStep, SceneChange, StoredScene};

/// The lengths of new steps, in seconds. A turn, a flight and a rock make 20.
const TURN_SECONDS: f32 = 8.0;
const FLIGHT_SECONDS: f32 = 4.0;
const ROCK_SECONDS: f32 = 8.0;
const HOLD_SECONDS: f32 = 2.0;

impl Editor<'_> {
    pub(super) fn change_scenes(&mut self, change: SceneChange) -> Result<(), Error> {
        let document = &mut self.document;
        match change {
            SceneChange::Store(name) => self.store_scene(name)?,
            SceneChange::Recall(name) => self.recall_scene(self.document.stored_scene_index(&name)?)?,
            SceneChange::Step(places) => {
                let count = document.scenes.len() as isize;
                let last = document.stored_scene_index(document.last_scene.as_deref().unwrap_or_default());
                let index = match last {
                    Ok(last) => last as isize + places,
                    Err(error) if count == 0 => return Err(error),
                    Err(_) => places.min(0),
                };
                self.recall_scene(index.rem_euclid(count) as usize)?;
            }
            SceneChange::Rename { name, new_name } => {
                let index = document.stored_scene_index(&name)?;
                let old_name =
                    std::mem::replace(&mut Arc::make_mut(&mut document.scenes[index]).name, new_name.clone());
                let flights = document.movie.iter_mut().filter_map(|step| match &mut step.motion {
                    CameraMotion::Fly(name) => Some(name),
                    _ => None,
                });
                let uses = flights.chain(&mut document.last_scene).filter(|name| **name == old_name);
                uses.for_each(|name| name.clone_from(&new_name));
            }
            SceneChange::Delete(name) => {
                match name {
                    Some(name) => drop(document.scenes.remove(document.stored_scene_index(&name)?)),
                    None => document.scenes.clear(),
                }
                let is_gone = |name: &String| document.scenes.iter().all(|scene| scene.name != *name);
                document.last_scene.take_if(|name| is_gone(name));
                document.movie.retain(|step| !matches!(&step.motion, CameraMotion::Fly(name) if is_gone(name)));
            }
            SceneChange::Share(name, part) => {
                let only = name.map(|name| document.stored_scene_index(&name)).transpose()?;
                let mut scenes = std::mem::take(&mut document.scenes);
                for index in only.map_or(0..scenes.len(), |index| index..index + 1) {
                    Arc::make_mut(&mut scenes[index]).take(part, document);
                }
                document.scenes = scenes;
            }
        }
        Ok(())
    }

    fn store_scene(&mut self, name: Option<String>) -> Result<(), Error> {
        let document = &mut self.document;
        document.sources().next().ok_or("nothing is open")?;
        let unused =
            || (1..).map(|number| format!("scene{number}")).find(|name| document.stored_scene_index(name).is_err());
        let name = name.or_else(unused).unwrap_or_default();
        let index = document.stored_scene_index(&name).ok();
        let name = index.map_or(name, |index| document.scenes[index].name.clone());
        let stored = Arc::new(StoredScene::of(document, name.clone()));
        match index {
            Some(index) => document.scenes[index] = stored,
            None => document.scenes.push(stored),
        }
        self.answers.push(Answer::Note(format!("{name}: stored")));
        document.last_scene = Some(name);
        Ok(())
    }

    fn recall_scene(&mut self, index: usize) -> Result<(), Error> {
        let stored = self.document.scenes[index].clone();
        if let newer @ [_, ..] = &stored.newer_data(&self.document)[..] {
            let note =
                format!("switched off, as the scene {} was stored before: {:.400}", stored.name, newer.join(", "));
            self.answers.push(Answer::Note(note));
        }
        self.document = self.evaluator().in_scene(&stored)?;
        self.document.last_scene = Some(stored.name.clone());
        Ok(())
    }

    pub(super) fn change_movie(&mut self, change: MovieChange) -> Result<(), Error> {
        let count = self.document.movie.len();
        let existing = |index: usize| match index < count {
            true => Ok(index),
            false => Err(format!("there is no step {index}; the movie has {count}, counted from 0")),
        };
        match change {
            MovieChange::Add { mut motion, seconds } => {
                let usual = match &mut motion {
                    CameraMotion::Fly(name) => {
                        *name = self.document.scenes[self.document.stored_scene_index(name)?].name.clone();
                        // A movie that begins with a scene is the same whatever is shown when it is made.
                        if count == 0 { 0.0 } else { FLIGHT_SECONDS }
                    }
                    CameraMotion::Turn(_) => TURN_SECONDS,
                    CameraMotion::Rock(_) => ROCK_SECONDS,
                    CameraMotion::Hold => HOLD_SECONDS,
                };
                self.document.movie.push(MovieStep { motion, seconds: seconds.unwrap_or(usual) });
            }
            MovieChange::Set { index, seconds, degrees } => {
                let step = &mut self.document.movie[existing(index)?];
                step.seconds = seconds.unwrap_or(step.seconds);
                match (&mut step.motion, degrees) {
                    (_, None) => {}
                    (CameraMotion::Turn(angle) | CameraMotion::Rock(angle), Some(degrees)) => *angle = degrees,
                    _ => return Err("only a turn and a rock have an angle".into()),
                }
            }
            MovieChange::Move { index, to } => {
                let step = self.document.movie.remove(existing(index)?);
                self.document.movie.insert(existing(to)?, step);
            }
            MovieChange::Remove(Some(index)) => drop(self.document.movie.remove(existing(index)?)),
            MovieChange::Remove(None) => self.document.movie.clear(),
        }
        Ok(())
    }
}
