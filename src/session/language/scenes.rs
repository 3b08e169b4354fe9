//! The commands for stored scenes and for the steps of the movie.

use super::arguments::{CommandArguments, Parsed, single, unquoted, whole};
use crate::scene::{CameraMotion, Edit, MovieChange, SceneChange, SharedPart};
use crate::session::Command;

/// What `scene` can do.
pub(super) const ACTIONS: [&str; 8] = ["store", "recall", "rename", "delete", "next", "previous", "view", "look"];

fn name(arguments: &CommandArguments, parameter: &str) -> Option<String> {
    arguments.get(parameter).map(|name| unquoted(name).unwrap_or(name).into())
}

pub(super) fn scene(arguments: &CommandArguments) -> Parsed<Command> {
    // As in PyMOL, `new` and `auto` leave the name to the program, and `*` means all scenes.
    let own = name(arguments, "scene").filter(|name| !["new", "auto"].contains(&&**name));
    let named = || own.clone().ok_or("the scene's name is missing");
    let named_or_all = || named().map(|name| Some(name).filter(|name| name != "*"));
    let change = match arguments.get("action").unwrap_or(if own.is_some() { "recall" } else { "next" }) {
        "store" | "update" => SceneChange::Store(own),
        "recall" => SceneChange::Recall(named()?),
        "rename" => {
            SceneChange::Rename { name: named()?, new_name: name(arguments, "new_name").ok_or("new_name is missing")? }
        }
        "delete" | "clear" => SceneChange::Delete(named_or_all()?),
        "next" => SceneChange::Step(1),
        "previous" => SceneChange::Step(-1),
        "view" => SceneChange::Share(named_or_all()?, SharedPart::View),
        "look" => SceneChange::Share(named_or_all()?, SharedPart::Look),
        other => return Err(format!("expected one of {}, but found {other:?}", ACTIONS.join(", "))),
    };
    Ok(Edit::Scene(change).into())
}

pub(super) fn add_flight(arguments: &CommandArguments) -> Parsed<Command> {
    add_step(arguments, CameraMotion::Fly(name(arguments, "scene").unwrap_or_default()))
}

/// Adds a step with some motion, or with the same at the angle that is given.
pub(super) fn add_step(arguments: &CommandArguments, usual: CameraMotion) -> Parsed<Command> {
    let motion = match (usual, arguments.maybe("angle", single)?) {
        (CameraMotion::Turn(_), Some(degrees)) => CameraMotion::Turn(degrees),
        (CameraMotion::Rock(_), Some(degrees)) => CameraMotion::Rock(degrees),
        (usual, _) => usual,
    };
    Ok(Edit::Movie(MovieChange::Add { motion, seconds: arguments.maybe("duration", single)? }).into())
}

pub(super) fn set_step(arguments: &CommandArguments) -> Parsed<Command> {
    let seconds = arguments.maybe("duration", single)?;
    let degrees = arguments.maybe("angle", single)?;
    Ok(Edit::Movie(MovieChange::Set { index: arguments.read("number", whole)?, seconds, degrees }).into())
}
