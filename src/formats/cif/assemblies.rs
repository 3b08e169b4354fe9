//! The biological assemblies of mmCIF: lists of chains, and expressions over operators such as `(1-60)(61,62)`.

use std::collections::HashMap;

use glam::{DAffine3, DVec4};

use super::block::DataBlock;
use crate::formats::reading::{ChainLookup, Result, fail, operator_of_rows};
use crate::model::{Assembly, AssemblyPart, MAX_COPIES, NCS, Structure, is_in_range};
use crate::progress::memory::{self, TryCollect, TryGrow};

/// The most operators in a product. The archive has two.
const MAX_FACTORS: usize = 16;

pub fn read(block: &DataBlock, structure: &Structure, warnings: &mut Vec<String>) -> Result<Vec<Assembly>> {
    let id = |row| block.text("pdbx_struct_oper_list_id", row);
    let rows = block.rows("pdbx_struct_oper_list_id");
    let mut operators = HashMap::new();
    memory::make_room_in_map(&mut operators, rows.len())?;
    operators.extend(rows.filter_map(|row| Some((id(row), operator(block, "pdbx_struct_oper_list", row)?))));
    let Some(ids) = block.columns.get("pdbx_struct_assembly_gen_assembly_id") else { return Ok(Vec::new()) };
    let mut chains = ChainLookup::new(structure, &structure.chains.segments)?;

    let mut parts = vec![Some(Vec::new()); ids.table().len()];
    let mut budget = MAX_COPIES;
    for (row, &assembly) in ids.codes().iter().enumerate() {
        let atoms = chains.atoms(block.text("pdbx_struct_assembly_gen_asym_id_list", row))?;
        let expanded = expand(block.text("pdbx_struct_assembly_gen_oper_expression", row), &operators, budget)?;
        budget -= expanded.as_ref().map_or(0, Vec::len);
        match (expanded, &mut parts[assembly as usize]) {
            (Some(operators), Some(parts)) => parts.try_push(AssemblyPart { atoms, operators })?,
            (_, parts) => *parts = None,
        }
    }
    let assembly = |(id, parts): (&String, Option<_>)| {
        warnings.extend(
            parts
                .is_none()
                .then(|| format!("assembly {id} is left out, because one of its operators is missing or damaged")),
        );
        Assembly::new(id, parts?)
    };
    Ok(ids.table().iter().zip(parts).filter_map(assembly).collect())
}

/// The assembly of the non-crystallographic operators whose copies the block does not hold, if there are any.
pub fn of_ncs(block: &DataBlock, structure: &Structure, warnings: &mut Vec<String>) -> Result<Option<Assembly>> {
    let is_lacking = |&row: &usize| !block.text("struct_ncs_oper_code", row).eq_ignore_ascii_case("given");
    let rows = block.rows("struct_ncs_oper_id").filter(is_lacking);
    let operators = rows.clone().map_while(|row| operator(block, "struct_ncs_oper", row).filter(is_in_range));
    let operators = operators.try_collect_vec()?;
    if operators.len() < rows.count() {
        warnings.push(format!("assembly {NCS} is left out, because one of its operators is damaged"));
        return Ok(None);
    }
    Ok(Assembly::of_ncs(structure.len(), operators))
}

/// The operator in a row of the items whose tags are a prefix, and then `_matrix` or `_vector`.
pub fn operator(block: &DataBlock, prefix: &str, row: usize) -> Option<DAffine3> {
    let values = |index: u8| {
        let value = |item: &str| block.number(&format!("{prefix}_{item}"), row);
        let matrix = |column: u8| value(&format!("matrix[{index}][{column}]"));
        Some(DVec4::new(matrix(1)?, matrix(2)?, matrix(3)?, value(&format!("vector[{index}]"))?))
    };
    Some(operator_of_rows([values(1)?, values(2)?, values(3)?]))
}

/// The products of an expression, in which the group on the right acts first; none if it names an unknown operator.
fn expand(expression: &str, operators: &HashMap<&str, DAffine3>, budget: usize) -> Result<Option<Vec<DAffine3>>> {
    let mut groups = Vec::new();
    let mut count = 1usize;
    for list in expression.split(['(', ')']).filter(|list| !list.trim().is_empty()) {
        let mut group = Vec::new();
        for item in list.split(',').map(str::trim).filter(|item| !item.is_empty()) {
            let range = item
                .split_once('-')
                .and_then(|(first, last)| Some(first.trim().parse::<u64>().ok()?..=last.trim().parse().ok()?));
            let found: Option<Vec<&DAffine3>> = match range {
                Some(range) => range.map(|id| operators.get(&*id.to_string())).collect(),
                None => operators.get(item).map(|operator| vec![operator]),
            };
            let Some(found) = found else { return Ok(None) };
            group.extend(found);
            if count.saturating_mul(group.len()) > budget || groups.len() == MAX_FACTORS {
                fail!(
                    "the assemblies have more than {MAX_COPIES} copies, or products of more than {MAX_FACTORS} operators"
                );
            }
        }
        count *= group.len();
        groups.push(group);
    }
    let multiply = |left: Vec<DAffine3>, right: &Vec<&DAffine3>| {
        let mut products = memory::with_capacity(left.len() * right.len())?;
        products.extend(left.iter().flat_map(|&left| right.iter().map(move |&&right| left * right)));
        Result::<_>::Ok(products)
    };
    let products = groups.iter().try_fold(vec![DAffine3::IDENTITY], multiply)?;
    Ok((!groups.is_empty() && products.iter().all(is_in_range)).then_some(products))
}
