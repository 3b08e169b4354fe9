//! The header of an MTZ file: records of 80 characters, which follow the reflections.

use glam::{BVec3, DAffine3, DVec3};

use crate::formats::reading::{Fields, ReadError, Result, Scanner, count, fail, integer, real};
use crate::model::{Cell, SpaceGroup, parse_operator, printable};
use crate::progress::memory::TryGrow;

const RECORD_BYTES: usize = 80;
/// A space group has no more.
const MAX_OPERATORS: usize = 192;

/// A column of the table of reflections.
pub struct MtzColumn {
    pub label: String,
    /// `H` for an index, `F` for an amplitude, `P` for a phase in degrees, `W` for a weight, and so on.
    pub kind: u8,
    dataset: Option<i32>,
}

#[derive(Default)]
pub struct MtzHeader {
    pub reflections: usize,
    pub columns: Vec<MtzColumn>,
    /// What stands for a missing value, beside NaN.
    pub missing: Option<f32>,
    cell: Option<Cell>,
    /// Each with the number of its dataset.
    dataset_cells: Vec<(Option<i32>, Cell)>,
    group_number: String,
    operators: Vec<DAffine3>,
}

impl MtzHeader {
    pub fn read(input: &mut Scanner) -> Result<Self> {
        let mut header = Self::default();
        let mut columns = 0;
        loop {
            let record = input.take(RECORD_BYTES).map_err(|error| error.and("its header has no END"))?;
            let mut fields = Fields(record);
            let keyword = fields.word();
            match keyword.get(..4).unwrap_or(keyword) {
                b"NCOL" => {
                    columns = count(fields.word(), "columns")?;
                    header.reflections = count(fields.word(), "reflections")?;
                }
                b"CELL" => header.cell = cell(fields),
                b"DCEL" => {
                    let dataset = integer(fields.word());
                    header.dataset_cells.try_extend(cell(fields).map(|cell| (dataset, cell)))?;
                }
                b"SYMI" => header.group_number = printable(fields.nth(3).unwrap_or_default()),
                b"SYMM" if header.operators.len() == MAX_OPERATORS => {
                    fail!("there are more than {MAX_OPERATORS} symmetry operators")
                }
                b"SYMM" => {
                    let operator = parse_operator(&printable(fields.rest()));
                    header.operators.push(operator.ok_or_else(|| ReadError::expected("a symmetry operator", record))?);
                }
                b"VALM" => header.missing = real(fields.word()).map(|value| value as f32),
                b"COLU" => header.columns.try_push(MtzColumn {
                    label: printable(fields.word()),
                    kind: fields.expect("the type of a column")?[0],
                    dataset: fields.nth(2).and_then(integer),
                })?,
                b"END" => break,
                _ => {}
            }
        }
        if header.columns.len() != columns {
            fail!("the header promises {columns} columns, and describes {}", header.columns.len());
        }
        if !header.columns.get(..3).is_some_and(|indices| indices.iter().all(|column| column.kind == b'H')) {
            fail!("the first three columns are not the indices H, K and L");
        }
        Ok(header)
    }

    /// The cell of a column's dataset, or else that of the file.
    pub fn cell_of(&self, column: usize) -> Result<Cell> {
        let own = self.dataset_cells.iter().find(|(dataset, _)| *dataset == self.columns[column].dataset);
        let cell = own.map(|&(_, cell)| cell).or(self.cell);
        cell.ok_or_else(|| ReadError::new("the file has no cell, so no map can be computed"))
    }

    /// The operators that it lists, or else those of its space group's number.
    pub fn operators(&self, cell: Cell) -> Result<Vec<DAffine3>> {
        if !self.operators.is_empty() {
            return Ok(self.operators.clone());
        }
        match SpaceGroup::candidates(&self.group_number, Some(cell.vectors)) {
            Ok(groups) => Ok(groups[0].operators().to_vec()),
            Err(error) => fail!("the file lists no symmetry operators, and {error}"),
        }
    }
}

fn cell(mut fields: Fields) -> Option<Cell> {
    let lengths = DVec3::from(fields.reals("").ok()?);
    Cell::from_parameters(lengths, fields.reals("").ok()?.into(), BVec3::FALSE)
}
