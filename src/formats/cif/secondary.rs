//! The helices of `struct_conf` and the strands of `struct_sheet_range`.

use super::block::DataBlock;
use crate::formats::reading::{AtomAddress, Result, SecondaryRange, helix_of_class};
use crate::model::Secondary;
use crate::progress::memory::TryCollect;

pub fn ranges(block: &DataBlock) -> Result<Vec<SecondaryRange>> {
    // DSSP, and so AlphaFold, lists strands and turns among the helices.
    let conformation = |row| {
        let name = block.text("struct_conf_conf_type_id", row).to_ascii_uppercase();
        let kind = match name.get(..4)? {
            "HELX" if name.contains("_PP_") => return None,
            "HELX" if name.contains("_3T_") => Secondary::Helix310,
            "HELX" if name.contains("_PI_") => Secondary::HelixPi,
            "HELX" => helix_of_class(block.text("struct_conf_pdbx_pdb_helix_class", row).as_bytes())?,
            "STRN" => Secondary::Strand,
            _ => return None,
        };
        range(block, "struct_conf", row, kind)
    };
    let strand = |row| range(block, "struct_sheet_range", row, Secondary::Strand);
    let strands = block.rows("struct_sheet_range_id").filter_map(strand);
    Ok(block.rows("struct_conf_conf_type_id").filter_map(conformation).chain(strands).try_collect_vec()?)
}

fn range(block: &DataBlock, category: &str, row: usize, kind: Secondary) -> Option<SecondaryRange> {
    let item = |name: String| block.text(&format!("{category}_{name}"), row);
    let address = |end: &str| {
        let mut sources = ["auth", "label"].into_iter();
        let source = sources.find(|source| !item(format!("{end}_{source}_seq_id")).is_empty())?;
        Some(AtomAddress {
            chain: item(format!("{end}_{source}_asym_id")).to_owned(),
            number: item(format!("{end}_{source}_seq_id")).parse().ok()?,
            insertion: item(format!("pdbx_{end}_pdb_ins_code")).bytes().last().unwrap_or(0),
            name: String::new(),
            altloc: 0,
        })
    };
    Some(SecondaryRange { ends: [address("beg")?, address("end")?], kind })
}
