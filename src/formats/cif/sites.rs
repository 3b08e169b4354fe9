//! The rows of `atom_site`, from text or binary CIF, in Cartesian or fractional coordinates.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::block::number;
use crate::formats::reading::{
    NumberKind, ReadError, ResidueRecord, Result, RowAccumulator, StructureBuilder, finite, integer, leading_letters,
    stated_element,
};
use crate::model::Element;
use crate::progress::memory::{TryCollect, TryGrow, bytes_of};

/// A row's values by column. A value that is missing, or whose column is, is empty or `None`.
pub trait SiteRow {
    fn text(&self, column: usize) -> &[u8];
    fn real(&self, column: usize) -> Option<f64>;
    fn integer(&self, column: usize) -> Option<i32>;
}

impl SiteRow for [&[u8]] {
    #[inline]
    fn text(&self, column: usize) -> &[u8] {
        self.get(column).copied().unwrap_or_default()
    }

    #[inline(always)]
    fn real(&self, column: usize) -> Option<f64> {
        number(self.text(column))
    }

    #[inline]
    fn integer(&self, column: usize) -> Option<i32> {
        integer(self.text(column))
    }
}

const ABSENT: usize = usize::MAX;

/// The two columns of an item. The author's is preferred, and the other is used where it has no value.
#[derive(Clone, Copy)]
struct ColumnPair {
    auth: usize,
    label: usize,
}

/// The column of each item.
#[derive(Clone, Copy)]
struct SiteColumns {
    position: [usize; 3],
    name: ColumnPair,
    residue: ColumnPair,
    number: ColumnPair,
    chain: ColumnPair,
    symbol: usize,
    altloc: usize,
    insertion: usize,
    group: usize,
    model: usize,
    id: usize,
    charge: usize,
    occupancy: usize,
    b_factor: usize,
}

/// The numbers of the models to keep, unless that is the first alone.
pub type ModelRange = Option<RangeInclusive<i32>>;

/// The atoms of some models.
pub struct AtomSites {
    /// By the numbers of the models.
    pub builders: BTreeMap<i32, StructureBuilder>,
    pub is_fractional: bool,
    /// The number of each run of rows with one model.
    runs: Vec<i32>,
    wanted: ModelRange,
    layout: SiteColumns,
}

impl AtomSites {
    /// Sites for a table with these tags, if it is one of atoms with positions.
    pub fn new(tags: &[String], wanted: ModelRange) -> Option<Self> {
        let find = |item: &str| tags.iter().position(|tag| tag.strip_prefix("atom_site_") == Some(item));
        let axes =
            |kind: &str| Some([find(&format!("{kind}_x"))?, find(&format!("{kind}_y"))?, find(&format!("{kind}_z"))?]);
        let column = |item: &str| find(item).unwrap_or(ABSENT);
        let pair =
            |item: &str| ColumnPair { auth: column(&format!("auth_{item}")), label: column(&format!("label_{item}")) };
        let layout = SiteColumns {
            position: axes("cartn").or(axes("fract"))?,
            name: if find("label").is_some() {
                ColumnPair { auth: column("label"), label: ABSENT }
            } else {
                pair("atom_id")
            },
            residue: pair("comp_id"),
            number: pair("seq_id"),
            chain: pair("asym_id"),
            symbol: column("type_symbol"),
            altloc: find("label_alt_id").unwrap_or(column("disorder_group")),
            insertion: column("pdbx_pdb_ins_code"),
            group: column("group_pdb"),
            model: column("pdbx_pdb_model_num"),
            id: column("id"),
            charge: column("pdbx_formal_charge"),
            occupancy: column("occupancy"),
            b_factor: column("b_iso_or_equiv"),
        };
        Some(Self {
            builders: BTreeMap::new(),
            is_fractional: axes("cartn").is_none(),
            runs: Vec::new(),
            wanted,
            layout,
        })
    }

    /// Whether a column is read at all.
    pub fn reads(&self, column: usize) -> bool {
        let SiteColumns { position, name, residue, number, chain, .. } = self.layout;
        let SiteColumns { symbol, altloc, insertion, group, model, id, charge, occupancy, b_factor, .. } = self.layout;
        let single = [symbol, altloc, insertion, group, model, id, charge, occupancy, b_factor];
        let paired = [name, residue, number, chain].map(|pair| [pair.auth, pair.label]);
        [&position[..], paired.as_flattened(), &single].concat().contains(&column)
    }

    /// The columns that are usually read as numbers. Some may be absent.
    pub fn numeric_columns(&self) -> impl Iterator<Item = (usize, NumberKind)> + use<> {
        let SiteColumns { position, number, model, id, occupancy, b_factor, .. } = self.layout;
        let reals = position.into_iter().chain([occupancy, b_factor]).map(|column| (column, NumberKind::Real));
        reals.chain([number.auth, model, id].map(|column| (column, NumberKind::Integer)))
    }

    /// The numbers of all models, in the order in which they were met.
    pub fn models(&self) -> Result<Vec<i32>> {
        let mut met = BTreeSet::new();
        Ok(self.runs.iter().copied().filter(|&model| met.insert(model)).try_collect_vec()?)
    }

    /// The bytes that it has allocated.
    pub fn bytes(&self) -> usize {
        let models = self.builders.values().map(|model| model.structure.bytes() + bytes_of(&model.element_sources));
        bytes_of(&self.runs) + self.builders.len() * size_of::<StructureBuilder>() + models.sum::<usize>()
    }

    #[inline]
    pub fn push(&mut self, row: &(impl SiteRow + ?Sized)) -> Result<()> {
        let layout = &self.layout;
        let model = row.integer(layout.model).unwrap_or(1);
        if self.runs.last() != Some(&model) {
            self.runs.try_push(model)?;
            if self.wanted.get_or_insert(model..=model).contains(&model) {
                self.builders.entry(model).or_insert_with(builder);
            }
        }
        let Some(builder) = self.builders.get_mut(&model) else { return Ok(()) };
        let either = |pair: ColumnPair| match row.text(pair.auth) {
            [] => row.text(pair.label),
            text => text,
        };
        let letter = |column| row.text(column).last().copied().filter(u8::is_ascii_graphic).unwrap_or(0);

        if layout.residue.auth != ABSENT || layout.residue.label != ABSENT {
            let name = either(layout.residue);
            let chain = either(layout.chain);
            let segment = row.text(layout.chain.label);
            let number = row.integer(layout.number.auth).or_else(|| row.integer(layout.number.label)).unwrap_or(0);
            let insertion = letter(layout.insertion);
            let place = (i64::from(number) << 8 | i64::from(insertion)).to_le_bytes();
            builder.enter_residue([name, chain, segment, &place], || {
                Ok(ResidueRecord { name, number, insertion, chain, segment })
            })?;
        }
        let mut position = [0.0; 3];
        for (coordinate, column) in position.iter_mut().zip(layout.position) {
            let value = row.real(column).and_then(finite);
            *coordinate = value.ok_or_else(|| ReadError::expected("a coordinate", row.text(column)))?;
        }
        let symbol = row.text(layout.symbol);
        let element = stated_element(symbol).or_else(|| Element::from_symbol(leading_letters(symbol)));
        builder.push_atom(either(layout.name), element, position.into())?;
        // Disorder group 0 is the ordered part.
        builder
            .structure
            .altlocs
            .try_push(Some(letter(layout.altloc)).filter(|&altloc| altloc != b'0').unwrap_or(0))?;
        builder.structure.hetero.try_push(row.text(layout.group).starts_with(b"H"))?;
        builder.push_integer(ID_COLUMN, row.integer(layout.id).unwrap_or(0))?;
        builder.push_integer(FORMAL_CHARGE_COLUMN, row.integer(layout.charge).unwrap_or(0))?;
        builder.push_real(OCCUPANCY_COLUMN, row.real(layout.occupancy))?;
        builder.push_real(B_FACTOR_COLUMN, row.real(layout.b_factor))?;
        Ok(())
    }
}

// The places of the extra columns.
const ID_COLUMN: usize = 0;
const FORMAL_CHARGE_COLUMN: usize = 1;
const OCCUPANCY_COLUMN: usize = 2;
const B_FACTOR_COLUMN: usize = 3;

fn builder() -> StructureBuilder {
    StructureBuilder::with_columns(&["id", "formal_charge"], &["occupancy", "b_factor"])
}

impl RowAccumulator for AtomSites {
    fn empty_like(&self) -> Self {
        Self { builders: BTreeMap::new(), runs: Vec::new(), wanted: self.wanted.clone(), ..*self }
    }

    fn append(&mut self, next: Self) -> Result<()> {
        self.runs.try_extend(next.runs)?;
        let mut parts = next.builders.into_iter();
        parts.try_for_each(|(model, part)| self.builders.entry(model).or_insert_with(builder).append(part))
    }
}
