//! What a data block means: a macromolecular model, a chemical component, or a small-molecule crystal.

use std::collections::BTreeMap;

use glam::{BVec3, DVec3};

use super::block::DataBlock;
use super::sites::AtomSites;
use super::{assemblies, crystal, secondary};
use crate::formats::reading::{
    AtomAddress, Location, NamedBond, ResidueRecord, Result, Scanner, StructureBuilder, assign_secondary, fail,
    integer, resolve_named_bonds,
};
use crate::model::{Bond, BondKind, Cell, Crystal, Element, Labels, MAX_ENTITY_NAME, Structure, TemplateBond};
use crate::progress::memory::{TryCollect, TryGrow};

/// The first model of a block, unless the block has no atoms.
pub fn first_model(mut block: DataBlock, input: &mut Scanner) -> Result<Option<Structure>> {
    let sites = block.sites.take().map_or_else(|| single_site(&block), |sites| Ok(Some(sites)));
    let Some(mut sites) = sites.map_err(|error| error.at(Location::File))? else {
        return with_title(&block, component(&block, input));
    };
    input.models = sites.models()?;
    let builder = sites.builders.pop_first().map(|(_, builder)| builder);
    with_title(&block, builder.map(|builder| model(&block, builder, sites.is_fractional, input)).transpose())
}

/// The model of a block that has this number, if it was kept.
pub fn numbered_model(block: &DataBlock, number: i32, input: &mut Scanner) -> Result<Option<Structure>> {
    let Some(sites) = &block.sites else { return Ok(None) };
    let Some(builder) = sites.builders.get(&number) else { return Ok(None) };
    with_title(block, model(block, builder.try_clone()?, sites.is_fractional, input).map(Some))
}

fn with_title(block: &DataBlock, described: Result<Option<Structure>>) -> Result<Option<Structure>> {
    // A model lists its kinds of residue and molecule, and is named after one only if it has no other.
    let sole = ["entity_pdbx_description", "chem_comp_name"].into_iter().filter(|tag| block.rows(tag).len() == 1);
    let tags: Vec<&str> =
        ["struct_title", "chemical_name_common", "chemical_name_mineral"].into_iter().chain(sole).collect();
    let title = block.first_of(&tags);
    let title = if title.is_empty() { &block.name } else { title }.to_owned();
    Ok(described.map_err(|error| error.at(Location::File))?.map(|structure| Structure { title, ..structure }))
}

/// A single atom, whose items need not be in a loop.
fn single_site(block: &DataBlock) -> Result<Option<AtomSites>> {
    let (tags, row): (Vec<String>, Vec<&[u8]>) = block
        .columns
        .iter()
        .filter(|(_, column)| !column.is_empty())
        .map(|(tag, column)| (tag.clone(), column.get(0).as_bytes()))
        .unzip();
    let Some(mut sites) = AtomSites::new(&tags, None) else { return Ok(None) };
    sites.push(&row[..]).map(|()| Some(sites))
}

fn model(
    block: &DataBlock,
    mut builder: StructureBuilder,
    is_fractional: bool,
    input: &mut Scanner,
) -> Result<Structure> {
    let vector = |prefix: &str, names: [&str; 3], default| {
        DVec3::from(names.map(|name| block.number(&format!("cell_{prefix}_{name}"), 0).unwrap_or(default)))
    };
    let lengths = vector("length", ["a", "b", "c"], 0.0);
    let angles = vector("angle", ["alpha", "beta", "gamma"], 90.0);
    let group = block.first_of(&["symmetry_space_group_name_h-m", "space_group_name_h-m_alt"]);
    let has_symmetry = !["", "P1"].contains(&&*group.replace(' ', ""));
    let is_box = !has_symmetry && block.text("exptl_method", 0).is_empty();
    builder.structure.cell = Cell::from_parameters(lengths, angles, BVec3::splat(is_box || is_fractional));
    if is_fractional {
        crystal::fill_cell(block, &mut builder, input)?;
    } else {
        let scale = assemblies::operator(block, "atom_sites_fract_transf", 0);
        builder.structure.crystal = Crystal { space_group: group.into(), scale, ..Crystal::default() };
    }

    let mut structure = builder.finish(input)?;
    assign_secondary(&mut structure, &secondary::ranges(block)?)?;
    structure.bonds = Bond::distinct(resolve_named_bonds(&structure, &links(block)?)?).into();
    structure.is_predicted = block.columns.contains_key("ma_qa_metric_type");
    structure.templates = templates(block)?;
    structure.chains.entities = entities(block, &structure.chains.names);
    structure.assemblies = assemblies::read(block, &structure, &mut input.warnings)?;
    structure.assemblies.extend(assemblies::of_ncs(block, &structure, &mut input.warnings)?);
    Ok(structure)
}

/// An entry of the chemical component dictionary: at its model's coordinates if all are given, else at ideal ones.
fn component(block: &DataBlock, input: &mut Scanner) -> Result<Option<Structure>> {
    let rows = block.rows("chem_comp_atom_atom_id");
    let positions = |prefix: &str, suffix: &str| {
        let coordinate = |axis: &str, row| block.number(&format!("chem_comp_atom_{prefix}{axis}{suffix}"), row);
        let position = |row| Some(DVec3::new(coordinate("x", row)?, coordinate("y", row)?, coordinate("z", row)?));
        let positions = rows.clone().map_while(position).try_collect_vec();
        positions.map(|positions| (!rows.is_empty() && positions.len() == rows.len()).then_some(positions)).transpose()
    };
    // Refinement dictionaries call them plainly x, y and z.
    let found = positions("model_cartn_", "").or_else(|| positions("pdbx_model_cartn_", "_ideal"));
    let Some(positions) = found.or_else(|| positions("", "")).transpose()? else { return Ok(None) };

    const FORMAL_CHARGE_COLUMN: usize = 0;
    let mut builder = StructureBuilder::with_columns(&["formal_charge"], &[]);
    for (row, position) in positions.into_iter().enumerate() {
        let item = |name: &str| block.text(&format!("chem_comp_atom_{name}"), row).as_bytes();
        builder.enter_residue([item("comp_id")], || {
            Ok(ResidueRecord { name: item("comp_id"), number: 1, ..ResidueRecord::default() })
        })?;
        builder.push_atom(item("atom_id"), Element::from_symbol(item("type_symbol")), position.as_vec3())?;
        builder.push_integer(FORMAL_CHARGE_COLUMN, integer(item("charge")).unwrap_or(0))?;
    }
    let structure = &mut builder.structure;
    // With no name repeated, a name's code is its atom.
    if structure.names.table().len() < structure.len() {
        fail!("two atoms of the component have one name");
    }
    for TemplateBond { atoms: [a, b], kind, .. } in templates(block)? {
        let (Some(from), Some(to)) = (structure.names.code(&a), structure.names.code(&b)) else {
            fail!("the component lacks an atom of its bond between {a} and {b}");
        };
        structure.bonds.try_push(Bond::new(from, to, kind))?;
    }
    structure.bonds_complete = !structure.bonds.is_empty();
    builder.finish(input).map(Some)
}

/// The names of the polymers' entities, by those of their chains that have atoms.
fn entities(block: &DataBlock, chains: &Labels) -> BTreeMap<String, String> {
    let entity = |row| (block.text("entity_id", row), block.text("entity_pdbx_description", row));
    let names: BTreeMap<&str, &str> = block.rows("entity_id").map(entity).collect();
    let mut entities = BTreeMap::new();
    for row in block.rows("entity_poly_entity_id") {
        let Some(name) = names.get(block.text("entity_poly_entity_id", row)) else { continue };
        let name = &name[..name.floor_char_boundary(MAX_ENTITY_NAME)];
        let listed = block.text("entity_poly_pdbx_strand_id", row).split(',').map(str::trim);
        entities.extend(listed.filter(|chain| chains.code(chain).is_some()).map(|chain| (chain.into(), name.into())));
    }
    entities
}

fn templates(block: &DataBlock) -> Result<Vec<TemplateBond>> {
    let order = if block.columns.contains_key("chem_comp_bond_type") { "type" } else { "value_order" };
    let tags = ["comp_id", "atom_id_1", "atom_id_2", order].map(|item| format!("chem_comp_bond_{item}"));
    let bond = |row| {
        let [residue, a, b, order] = tags.each_ref().map(|tag| block.text(tag, row));
        TemplateBond { residue: residue.to_owned(), atoms: [a.to_owned(), b.to_owned()], kind: bond_kind(order) }
    };
    Ok(block.rows(&tags[1]).map(bond).try_collect_vec()?)
}

/// The rows of `struct_conn` that are bonds within the deposited atoms: no hydrogen bonds, and none to symmetry mates.
fn links(block: &DataBlock) -> Result<Vec<NamedBond>> {
    let link = |row| {
        let item = |name: &str| block.text(&format!("struct_conn_{name}"), row);
        let kind = item("conn_type_id").to_ascii_lowercase();
        let is_bond = ["covale", "disulf", "metalc"].iter().any(|bond| kind.starts_with(bond));
        if !is_bond || item("ptnr1_symmetry") != item("ptnr2_symmetry") {
            return None;
        }
        let address = |end: &str| {
            let either = |name: &str| {
                let given = ["auth", "label"].map(|source| item(&format!("{end}_{source}_{name}")));
                given.into_iter().find(|text| !text.is_empty()).unwrap_or_default()
            };
            let letter = |name: &str| item(&format!("pdbx_{end}_{name}")).bytes().last().unwrap_or(0);
            Some(AtomAddress {
                chain: either("asym_id").to_owned(),
                number: either("seq_id").parse().ok()?,
                insertion: letter("pdb_ins_code"),
                name: either("atom_id").to_owned(),
                altloc: letter("label_alt_id"),
            })
        };
        Some(NamedBond { ends: [address("ptnr1")?, address("ptnr2")?], kind: bond_kind(item("pdbx_value_order")) })
    };
    Ok(block.rows("struct_conn_conn_type_id").filter_map(link).try_collect_vec()?)
}

fn bond_kind(order: &str) -> BondKind {
    match order.to_ascii_lowercase().get(..4) {
        Some("doub") => BondKind::Double,
        Some("trip") => BondKind::Triple,
        Some("arom" | "delo") => BondKind::Aromatic,
        _ => BondKind::Single,
    }
}
