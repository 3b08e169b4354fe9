//! Space groups. Their operators act on fractional coordinates, and are derived from Hall symbols.

mod hall;
mod operator;
mod settings;

use glam::{DAffine3, DMat3};

pub use self::operator::parse_operator;
use self::settings::GroupSetting;

/// How much an operator may change the squares and products of a cell's edges, as a share of them.
const MAX_DISTORTION: f64 = 0.05;
/// Settings whose distortions of a cell differ by less than this fit it equally well.
const SAME_DISTORTION: f64 = 1e-4;

/// Why there is no space group for a name, a number or a symbol.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum SpaceGroupError {
    /// It is in no table.
    #[error("no space group is called {0:?}")]
    Unknown(String),
    /// It breaks the grammar, or generates no space group.
    #[error("{0:?} is no Hall symbol of a space group")]
    Hall(String),
    /// The cell lacks the symmetry.
    #[error("the cell's edges and angles do not fit space group {0}")]
    Cell(String),
}

/// A space group in one setting.
#[derive(Debug, Clone, PartialEq)]
pub struct SpaceGroup {
    setting: Option<&'static GroupSetting>,
    operators: Vec<DAffine3>,
}

impl SpaceGroup {
    /// The group that a Hall symbol generates. The symbol may end in a change of basis.
    pub fn from_hall(symbol: &str) -> Result<Self, SpaceGroupError> {
        let operators = hall::operators(symbol).ok_or_else(|| SpaceGroupError::Hall(symbol.into()))?;
        Ok(Self { setting: settings::with_hall_symbol(symbol), operators })
    }

    /// The settings that a Hermann–Mauguin name or a number may mean. There is at least one, and the standard one is
    /// first. The edges of a cell, as columns, tell the unique axis, and rhombohedral axes from hexagonal ones.
    ///
    /// A name is full or short, in any spacing and case. It may end in `:1`, `:2`, `:H` or `:R`. A number is that of
    /// International Tables, or one of CCP4's above 1000.
    pub fn candidates(name: &str, cell: Option<DMat3>) -> Result<Vec<Self>, SpaceGroupError> {
        let of_setting = |setting: &'static GroupSetting| {
            Ok(Self { setting: Some(setting), ..Self::from_hall(setting.hall_symbol)? })
        };
        let mut groups = settings::named(name).into_iter().map(of_setting).collect::<Result<Vec<_>, _>>()?;
        if groups.is_empty() {
            return Err(SpaceGroupError::Unknown(name.into()));
        }
        let Some(cell) = cell else { return Ok(groups) };
        let least = groups.iter().map(|group| distortion(&group.operators, cell)).fold(MAX_DISTORTION, f64::min);
        groups.retain(|group| distortion(&group.operators, cell) < least + SAME_DISTORTION);
        if groups.is_empty() { Err(SpaceGroupError::Cell(name.into())) } else { Ok(groups) }
    }

    /// Its number in International Tables, unless it comes from a Hall symbol that is in no table.
    pub fn number(&self) -> Option<u32> {
        self.setting.map(|setting| setting.number)
    }

    /// Its Hermann–Mauguin name with the setting, such as `P 1 21/n 1` or `F d -3 m:2`, with the same exception.
    pub fn name(&self) -> Option<&'static str> {
        self.setting.map(|setting| setting.name)
    }

    /// All its operators, centring included. The identity is first, and translations are from 0 to below 1.
    pub fn operators(&self) -> &[DAffine3] {
        &self.operators
    }
}

/// The most that any of some operators changes a cell's metric tensor, as a share of the edges' products.
fn distortion(operators: &[DAffine3], cell: DMat3) -> f64 {
    let change = |operator: &DAffine3| {
        let turned = cell * operator.matrix3;
        let of_edges = |(i, j): (usize, usize)| {
            let difference = turned.col(i).dot(turned.col(j)) - cell.col(i).dot(cell.col(j));
            difference.abs() / (cell.col(i).length() * cell.col(j).length())
        };
        (0..3).flat_map(|i| (i..3).map(move |j| (i, j))).map(of_edges).fold(0.0, f64::max)
    };
    operators.iter().map(change).fold(0.0, f64::max)
}
