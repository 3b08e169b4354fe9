//! A selection in a session: its text and bindings, after a flat list of the definitions that it rests on.

use std::collections::{BTreeMap, HashMap};

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Binding, FileId, Selection};
use crate::select::Expression;

#[derive(Serialize, Deserialize)]
struct StoredSelection {
    text: String,
    /// The first id of the files that it reads, and the id after the last.
    files: [FileId; 2],
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    names: BTreeMap<String, StoredBinding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    copy: Option<usize>,
    /// Each after those that it rests on, and with no list of its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    definitions: Vec<Self>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum StoredBinding {
    File(FileId),
    /// An index in the list of definitions.
    Definition(usize),
}

impl Serialize for Selection {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut order = self.dependency_order(|_| false);
        order.pop();
        let indices: HashMap<u64, usize> = order.iter().map(|named| named.definition.hash).zip(0..).collect();
        let store_binding = |binding: &Binding| match binding {
            Binding::File(file) => StoredBinding::File(*file),
            Binding::Selection(named) => StoredBinding::Definition(indices[&named.definition.hash]),
        };
        let store = |selection: &Self| StoredSelection {
            text: selection.expression().text().into(),
            files: [selection.files().start, selection.files().end],
            names: selection
                .definition
                .bindings
                .iter()
                .map(|(name, bound)| (name.clone(), store_binding(bound)))
                .collect(),
            copy: selection.copy,
            definitions: Vec::new(),
        };
        StoredSelection { definitions: order.iter().copied().map(store).collect(), ..store(self) }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Selection {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut stored = StoredSelection::deserialize(deserializer)?;
        let mut definitions = Vec::new();
        for definition in std::mem::take(&mut stored.definitions) {
            definitions.push(definition.restore(&definitions).map_err(D::Error::custom)?);
        }
        stored.restore(&definitions).map_err(D::Error::custom)
    }
}

impl StoredSelection {
    fn restore(self, definitions: &[Selection]) -> Result<Selection, String> {
        let restore_binding = |(name, stored)| match stored {
            StoredBinding::File(file) => Ok((name, Binding::File(file))),
            StoredBinding::Definition(index) => {
                let named = definitions.get(index).ok_or("a selection rests on one that is not defined before it")?;
                Ok((name, Binding::Selection(named.clone())))
            }
        };
        let bindings = self.names.into_iter().map(restore_binding).collect::<Result<_, String>>()?;
        let expression = Expression::parse(&self.text).map_err(|error| error.to_string())?;
        let [first, end] = self.files;
        Ok(Selection { copy: self.copy, ..Selection::new(expression, first..end, bindings) })
    }
}
