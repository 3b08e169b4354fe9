//! How the commands for crystals are read.

use super::arguments::{CommandArguments, Parsed, axis, real, value};
use crate::scene::{Aim, Edit, ElementPair};
use crate::session::Command;

pub(super) fn view(arguments: &CommandArguments) -> Parsed<Command> {
    let aim = match arguments.read("axis", axis) {
        Ok(direction) => Aim::From(direction, arguments.maybe("up", axis)?),
        Err(_) => Aim::Along { direction: arguments.read("axis", value)?, file: arguments.optional("file") },
    };
    Ok(Edit::Aim(aim).into())
}

pub(super) fn bond_cutoff(arguments: &CommandArguments) -> Parsed<Command> {
    let pair = ElementPair::of_symbols(["element1", "element2"].map(|name| arguments.get(name).unwrap_or_default()))?;
    let length = arguments.get("length").filter(|&length| length != "auto").map(real).transpose()?;
    Ok(Edit::BondCutoff { file: arguments.optional("file"), pair, length }.into())
}
