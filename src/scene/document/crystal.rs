//! Pairs of elements and directions of a lattice, and how they are written.

use std::fmt;
use std::str::FromStr;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::model::Element;

/// Two elements, with the cation first. It is written as `Ti-O`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ElementPair([Element; 2]);

impl ElementPair {
    /// The pair of two elements in any order.
    pub fn new(mut elements: [Element; 2]) -> Self {
        elements.sort_by_key(|&element| (element.anion_rank(), element));
        Self(elements)
    }

    /// The same from their symbols.
    pub fn of_symbols(symbols: [&str; 2]) -> Result<Self, String> {
        let [first, second] = symbols
            .map(|symbol| Element::from_symbol(symbol.as_bytes()).ok_or(format!("{symbol:?} is no element's symbol")));
        Ok(Self::new([first?, second?]))
    }

    /// The cation and the anion.
    pub fn elements(self) -> [Element; 2] {
        self.0
    }
}

impl fmt::Display for ElementPair {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}-{}", self.0[0].symbol(), self.0[1].symbol())
    }
}

impl From<ElementPair> for String {
    fn from(pair: ElementPair) -> Self {
        pair.to_string()
    }
}

impl TryFrom<String> for ElementPair {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::of_symbols(text.split_once('-').ok_or("expected two elements, such as Ti-O")?.into())
    }
}

/// A direction in a crystal.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LatticeDirection {
    /// The zone axis `[uvw]`, in the cell's edges.
    Zone(DVec3),
    /// The normal of the planes `(hkl)`, in the reciprocal edges.
    Normal(DVec3),
}

impl FromStr for LatticeDirection {
    type Err = String;

    /// `[110]`, `[1 -1 0]`, `(111)`, the four indices of a hexagonal lattice, or an edge such as `a`, `-b` or `c*`.
    fn from_str(text: &str) -> Result<Self, String> {
        let between = |open, close| indices(text.strip_prefix(open)?.strip_suffix(close)?);
        let zone = between('[', ']').and_then(|indices| match indices[..] {
            [u, v, w] => Some(DVec3::new(u, v, w)),
            [u, v, t, w] if u + v + t == 0.0 => Some(DVec3::new(u - t, v - t, w)),
            _ => None,
        });
        let normal = between('(', ')').and_then(|indices| match indices[..] {
            [h, k, l] => Some(DVec3::new(h, k, l)),
            [h, k, i, l] if h + k + i == 0.0 => Some(DVec3::new(h, k, l)),
            _ => None,
        });
        let found = zone.map(Self::Zone).or(normal.map(Self::Normal)).or_else(|| edge(text));
        found.ok_or(format!("expected x, y or z, an edge such as a or c*, [uvw] or (hkl), but found {text:?}"))
    }
}

/// Whole numbers between spaces or commas, or else single digits, each perhaps after a minus.
fn indices(text: &str) -> Option<Vec<f64>> {
    let text = text.trim();
    let words: Vec<&str> = match text.contains([' ', ',']) {
        true => text.split([' ', ',']).filter(|word| !word.is_empty()).collect(),
        false => text.split_inclusive(|letter: char| letter.is_ascii_digit()).collect(),
    };
    words.into_iter().map(|word| word.parse::<i16>().ok().map(f64::from)).collect()
}

fn edge(text: &str) -> Option<LatticeDirection> {
    let name = text.trim_start_matches(['+', '-']).trim_end_matches('*');
    let axis = DVec3::AXES[["a", "b", "c"].iter().position(|edge| edge.eq_ignore_ascii_case(name))?];
    let axis = if text.starts_with('-') { -axis } else { axis };
    Some(if text.ends_with('*') { LatticeDirection::Normal(axis) } else { LatticeDirection::Zone(axis) })
}
