//! The symmetry operators of a crystal: those that a block lists, or else those of the space group that it names.

use glam::{DAffine3, DMat3};

use super::block::DataBlock;
use crate::formats::reading::{ReadError, Result};
use crate::model::{SpaceGroup, SpaceGroupError, parse_operator};

/// The tags of each item, in today's dictionary and in the older one.
const OPERATOR_TAGS: [&str; 2] = ["space_group_symop_operation_xyz", "symmetry_equiv_pos_as_xyz"];
const HALL_TAGS: [&str; 2] = ["space_group_name_hall", "symmetry_space_group_name_hall"];
const NAME_TAGS: [&str; 2] = ["space_group_name_h-m_alt", "symmetry_space_group_name_h-m"];
const NUMBER_TAGS: [&str; 2] = ["space_group_it_number", "symmetry_int_tables_number"];

/// The operators that a block lists. There may be none.
pub fn listed_operators(block: &DataBlock) -> Result<Vec<DAffine3>> {
    let tag = OPERATOR_TAGS.into_iter().find(|tag| !block.text(tag, 0).is_empty()).unwrap_or_default();
    let parse =
        |text: &str| parse_operator(text).ok_or_else(|| ReadError::expected("a symmetry operator", text.as_bytes()));
    block.rows(tag).map(|row| parse(block.text(tag, row))).collect()
}

/// What a block calls its space group, or else the name that its Hall symbol or number stands for. It may be empty.
pub fn group_name(block: &DataBlock, cell: DMat3) -> String {
    let by_hall = || SpaceGroup::from_hall(block.first_of(&HALL_TAGS)).ok()?.name();
    let by_number = || SpaceGroup::candidates(block.first_of(&NUMBER_TAGS), Some(cell)).ok()?[0].name();
    let stated = Some(block.first_of(&NAME_TAGS)).filter(|name| !name.is_empty());
    stated.or_else(|| by_hall().or_else(by_number)).unwrap_or_default().into()
}

/// The operators of the group that a block names by a Hall symbol, a name or a number, or else the identity.
///
/// Where the choice of origin is left open, the one with the least `crowding` of atoms is taken.
pub fn named_operators(
    block: &DataBlock,
    cell: DMat3,
    crowding: impl Fn(&[DAffine3]) -> Result<f64>,
    warnings: &mut Vec<String>,
) -> Result<Vec<DAffine3>> {
    let given = |tags: &[&str]| Some(block.first_of(tags)).filter(|text| !text.is_empty());
    let by_hall = given(&HALL_TAGS).map(|symbol| SpaceGroup::from_hall(symbol).map(|group| (symbol, vec![group])));
    let by_name = [NAME_TAGS, NUMBER_TAGS].into_iter().filter_map(|tags| given(&tags));
    let by_name = by_name.map(|name| SpaceGroup::candidates(name, Some(cell)).map(|groups| (name, groups)));
    let mut first_error: Option<SpaceGroupError> = None;
    let mut attempts = by_hall.into_iter().chain(by_name);
    let found = attempts.find_map(|attempt| attempt.map_err(|error| _ = first_error.get_or_insert(error)).ok());
    let Some((name, mut groups)) = found else {
        warnings.extend(first_error.map(|error| format!("{error}, so the cell is not filled")));
        return Ok(vec![DAffine3::IDENTITY]);
    };

    // The code begins with the choice of origin, as in `2` or `2cab`.
    let origin = block.text("space_group_it_coordinate_system_code", 0).get(..1);
    let is_stated = |group: &SpaceGroup| origin.is_some() && name_and_origin(group).1 == origin;
    if groups.iter().any(is_stated) {
        groups.retain(is_stated);
    }
    let standard = &groups[0];
    let group = match groups.iter().find(|group| name_and_origin(group) == (name_and_origin(standard).0, Some("2"))) {
        Some(second) if crowding(second.operators())? <= crowding(standard.operators())? => second,
        _ => standard,
    };
    // A short name such as P 21/c means the standard setting wherever that fits the cell.
    let is_guessed = name.parse::<u32>().is_ok() || name_and_origin(group).1.is_some();
    if is_guessed && groups.len() > 1 {
        let taken = group.name().unwrap_or_default();
        warnings.push(format!("space group {name} has several settings and the file names none, so {taken} is taken"));
    }
    Ok(group.operators().to_vec())
}

fn name_and_origin(group: &SpaceGroup) -> (&'static str, Option<&'static str>) {
    let name = group.name().unwrap_or_default();
    name.split_once(':').map_or((name, None), |(name, origin)| (name, Some(origin)))
}
