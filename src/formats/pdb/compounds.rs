//! `COMPND`: what the molecule of each chain is called.

use std::collections::BTreeMap;

use crate::model::{MAX_ENTITY_NAME, printable};

/// Adds the text of a line to that of the lines before it. A word may be broken after a hyphen.
pub fn extend(text: &mut String, line: &[u8]) {
    if !text.ends_with('-') {
        text.push(' ');
    }
    text.push_str(&printable(line));
}

/// The names of the entities by their chains, from a list such as `MOL_ID: 1; MOLECULE: LYSOZYME; CHAIN: A, B;`.
pub fn entities(text: &str) -> BTreeMap<String, String> {
    let mut entities = BTreeMap::new();
    let mut molecule = "";
    for (token, value) in text.split(';').filter_map(|item| item.split_once(':')) {
        match token.trim() {
            "MOL_ID" => molecule = "",
            "MOLECULE" => molecule = value[..value.floor_char_boundary(MAX_ENTITY_NAME)].trim(),
            "CHAIN" if !molecule.is_empty() => {
                // A chain has two columns, and NULL stands for a blank one.
                let chains = value.split(',').map(|chain| chain.trim().trim_start_matches("NULL"));
                entities.extend(chains.filter(|chain| chain.len() <= 2).map(|chain| (chain.into(), molecule.into())));
            }
            _ => {}
        }
    }
    entities
}
