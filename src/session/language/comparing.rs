//! How the commands that compare structures and poses are read.

use super::arguments::{CommandArguments, Parsed, unquoted, value};
use crate::scene::{AlignBy, Edit, PoseChange};
use crate::session::Command;

pub(super) fn align(arguments: &CommandArguments, method: AlignBy) -> Parsed<Command> {
    let mobile = arguments.optional("mobile").unwrap_or("all".into());
    Ok(Edit::Align { mobile, target: arguments.optional("target"), method }.into())
}

pub(super) fn sort_poses(arguments: &CommandArguments) -> Parsed<Command> {
    let is_descending = match arguments.get("order") {
        None | Some("ascending") => false,
        Some("descending") => true,
        Some(other) => return Err(format!("expected ascending or descending, but found {other:?}")),
    };
    let change = match arguments.get("score") {
        Some("off") => PoseChange::Unsort,
        score => PoseChange::Sort { score: score.map(|name| unquoted(name).unwrap_or(name).into()), is_descending },
    };
    Ok(Edit::Poses { file: arguments.optional("file"), change }.into())
}

pub(super) fn pose(arguments: &CommandArguments) -> Parsed<Command> {
    let change = match arguments.get("number").unwrap_or_default() {
        "next" => PoseChange::Step(1),
        "previous" => PoseChange::Step(-1),
        row => PoseChange::Show(value(row).or(Err("expected a number from 0, `next`, `previous` or `last`"))?),
    };
    Ok(Edit::Poses { file: arguments.optional("file"), change }.into())
}
