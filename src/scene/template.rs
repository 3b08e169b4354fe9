//! Labels that are put together from an atom's fields, such as `{oneletter}{resi}` or `B = {b_factor:.1}`.

use super::{Atom, column_name, naming};
use crate::analysis::one_letter_code;
use crate::model::Structure;
use crate::parameter::{Choice, choices};

/// Those of a coordinate in the scene, unless the template says.
const POSITION_DECIMALS: i32 = 2;

choices! {
    /// What is known of every atom, whichever columns its file has.
    Field "field" {
        File "file model" "The name of its file",
        Chain "chain" "Its chain",
        Entity "entity" "What its chain's polymer is called, or else that chain",
        Segment "segi" "Its segment",
        ResidueName "resn" "The name of its residue",
        OneLetter "oneletter" "The one-letter code of its residue, or else that residue's name",
        ResidueNumber "resi" "The number and insertion code of its residue",
        Name "name" "Its name",
        Element "elem element" "Its element",
        Type "type" "Its numeric type",
        AlternateLocation "alt" "Its alternate location",
        Index "index" "Its place in its file, from 0",
        X "x" "Its x",
        Y "y" "Its y",
        Z "z" "Its z",
    }
}

/// The atoms that share one label.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Grouping {
    Atom,
    Residue,
    Chain,
    All,
}

enum Part<'a> {
    Words(&'a str),
    /// A [`Field`] or a column.
    Value {
        name: &'a str,
        decimals: Option<u8>,
    },
}

/// Words and fields.
pub struct Template<'a>(Vec<Part<'a>>);

impl<'a> Template<'a> {
    /// The fields that need no column.
    pub fn field_names() -> Vec<&'static str> {
        Field::names()
    }

    /// Whether a word is the name of one.
    pub fn is_field(word: &str) -> bool {
        Field::named(word).is_ok()
    }

    pub(super) fn parse(mut text: &'a str) -> Result<Self, String> {
        let mut parts = Vec::new();
        while let Some((words, rest)) = text.split_once('{') {
            let (field, rest) = rest.split_once('}').ok_or("a field's brace is not closed")?;
            let (name, decimals) = field.split_once(":.").map_or((field, None), |(name, digit)| (name, Some(digit)));
            let read = |digit: &str| digit.trim_end_matches('f').parse().ok().filter(|&decimals| decimals < 10);
            let decimals =
                decimals.map(|digit| read(digit).ok_or("expected 0 to 9 decimals, as in {b:.1}")).transpose()?;
            parts.extend([Part::Words(words), Part::Value { name: column_name(name.trim()), decimals }]);
            text = rest;
        }
        parts.push(Part::Words(text));
        Ok(Self(parts))
    }

    fn names(&self) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter_map(|part| if let Part::Value { name, .. } = part { Some(*name) } else { None })
    }

    /// The columns that it reads.
    pub(super) fn columns(&self) -> impl Iterator<Item = &'a str> {
        self.names().filter(|name| !Self::is_field(name))
    }

    /// The largest groups of atoms within which none of its fields differs.
    pub(super) fn grouping(&self) -> Grouping {
        let grouping = |name| match Field::named(name) {
            Ok(Field::File) => Grouping::All,
            Ok(Field::Chain | Field::Entity | Field::Segment) => Grouping::Chain,
            Ok(Field::ResidueName | Field::OneLetter | Field::ResidueNumber) => Grouping::Residue,
            _ => Grouping::Atom,
        };
        self.names().map(grouping).min().unwrap_or(Grouping::All)
    }

    /// What it says of an atom. A column comes before a field of the same name.
    pub(super) fn words(&self, file: &str, structure: &Structure, atom: &Atom) -> String {
        let words = |part: &Part| match *part {
            Part::Words(words) => words.to_owned(),
            Part::Value { name, decimals } => {
                let index = atom.index as usize;
                let column = structure.column(name).map(|column| {
                    let exact = column.number(index).filter(|number| decimals.is_some() && !number.is_nan());
                    exact.map_or_else(|| naming::brief_value(column, index), |number| number.to_string())
                });
                let field = || Field::named(name).ok()?.value(file, structure, atom, decimals.is_some());
                let value = column.or_else(field).unwrap_or_default();
                let number = value.parse::<f64>().ok().zip(decimals);
                number.map_or(value, |(number, decimals)| format!("{number:.*}", usize::from(decimals)))
            }
        };
        self.0.iter().map(words).collect()
    }
}

impl Field {
    fn value(self, file: &str, structure: &Structure, atom: &Atom, is_rounded_later: bool) -> Option<String> {
        let index = atom.index as usize;
        let residue = structure.residue_of(atom.index);
        let [chain, segment] = structure.chain_names(atom.index);
        let coordinate = |length: f64| match is_rounded_later {
            true => structure.unit.shown(length).to_string(),
            false => structure.unit.number(length, POSITION_DECIMALS),
        };
        let letter = |byte: u8| String::from_iter(Some(char::from(byte)).filter(char::is_ascii_graphic));
        let residues = &structure.residues;
        Some(match self {
            Self::File => file.into(),
            Self::Chain => chain.into(),
            Self::Entity => {
                Some(structure.chains.entity(chain)).filter(|name| !name.is_empty()).unwrap_or(chain).into()
            }
            Self::Segment => segment.into(),
            Self::ResidueName => residues.names.get(residue?).into(),
            Self::OneLetter => {
                let name = residues.names.get(residue?);
                one_letter_code(name).map_or(name.into(), String::from)
            }
            Self::ResidueNumber => format!("{}{}", residues.numbers[residue?], letter(residues.insertions[residue?])),
            Self::Name => naming::name(structure, index),
            Self::Element => structure.elements[index].symbol().into(),
            Self::Type => structure.numeric_type(index)?.to_string(),
            Self::AlternateLocation => letter(structure.altloc(index)),
            Self::Index => structure.place(atom.index).to_string(),
            Self::X => coordinate(atom.position.x),
            Self::Y => coordinate(atom.position.y),
            Self::Z => coordinate(atom.position.z),
        })
    }
}
