//! A data block, whichever syntax it came in.

use std::collections::HashMap;

use super::sites::AtomSites;
use crate::formats::reading::real;
use crate::model::{Labels, printable};
use crate::progress::memory::bytes_of_map;

/// The starts of the tags that are kept. The rest of a file, often most of it, is passed over.
const KEPT_TAGS: &[&str] = &[
    "atom_site_",
    "atom_sites_fract_transf_",
    "cell_",
    "chem_comp_atom_",
    "chem_comp_bond_",
    "chem_comp_name",
    "chemical_name_",
    "entity_id",
    "entity_pdbx_description",
    "entity_poly_entity_id",
    "entity_poly_pdbx_strand_id",
    "exptl_method",
    "ma_qa_metric_type",
    "pdbx_struct_assembly_gen_",
    "pdbx_struct_oper_list_",
    "space_group_",
    "struct_conf_",
    "struct_conn_",
    "struct_ncs_oper_",
    "struct_sheet_range_",
    "struct_title",
    "symmetry_",
];

/// A tag in lower case, without its first underscore and with another for its dot, so that the spellings of mmCIF
/// (`_cell.length_a`) and of core CIF (`_cell_length_a`) are one.
pub fn normalise_tag(tag: &[u8]) -> String {
    printable(tag).trim_start_matches('_').to_ascii_lowercase().replace('.', "_")
}

pub fn is_kept(tag: &str) -> bool {
    KEPT_TAGS.iter().any(|start| tag.starts_with(start)) && !tag.starts_with("atom_site_aniso")
}

/// The values of the kept tags, in which `?` and `.` are empty. A loop of atoms is already parsed into `sites`.
#[derive(Default)]
pub struct DataBlock {
    pub name: String,
    pub columns: HashMap<String, Labels>,
    pub sites: Option<AtomSites>,
}

impl DataBlock {
    /// The value of a tag in a row, which is empty if either is missing.
    pub fn text(&self, tag: &str, row: usize) -> &str {
        self.columns.get(tag).map_or("", |column| column.get(row))
    }

    /// The first value of the first of these tags that has one.
    pub fn first_of(&self, tags: &[&str]) -> &str {
        tags.iter().map(|tag| self.text(tag, 0)).find(|text| !text.is_empty()).unwrap_or_default()
    }

    pub fn number(&self, tag: &str, row: usize) -> Option<f64> {
        number(self.text(tag, row).as_bytes())
    }

    /// The bytes that it has allocated.
    pub fn bytes(&self) -> usize {
        let columns: usize = self.columns.iter().map(|(tag, column)| tag.capacity() + column.bytes()).sum();
        self.name.capacity() + bytes_of_map(&self.columns) + columns + self.sites.as_ref().map_or(0, AtomSites::bytes)
    }

    pub fn rows(&self, tag: &str) -> std::ops::Range<usize> {
        0..self.columns.get(tag).map_or(0, Labels::len)
    }
}

/// A number, which its uncertainty may follow in brackets.
#[inline(always)]
pub fn number(text: &[u8]) -> Option<f64> {
    match text {
        [.., b')'] => real(text.split(|&byte| byte == b'(').next()?),
        _ => real(text),
    }
}
