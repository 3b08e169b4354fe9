//! The syntax of BinaryCIF: MessagePack that holds blocks, their categories, and an encoded array for each column.

use rayon::prelude::*;
use rmpv::ValueRef;

use super::block::{Block, is_kept, normal_tag, number};
use super::codecs::{Array, Node, decode};
use super::sites::{Row, Sites, Wanted};
use crate::formats::detect::FileStart;
use crate::formats::reading::{Fault, Input, Part, Place, Result, fail, integer};
use crate::model::{Labels, printable};

/// The deepest nesting, as `rmpv` counts it. A file needs about 25.
const MAX_DEPTH: usize = 64;
/// Run lengths let a column claim any size. A file may have so many values for each of its bytes, and a small one more.
const VALUES_PER_BYTE: usize = 16;
const FREE_VALUES: usize = 1 << 21;
/// The rows of atoms that one thread takes at a time.
const ROWS_AT_ONCE: usize = 1 << 14;

struct Column<'a> {
    values: Array<'a>,
    /// Not 0 where the value is `.` or `?`. It is empty if none is.
    mask: Vec<i32>,
}

/// Whether a file starts with a MessagePack map that has BinaryCIF's key.
pub fn detect(start: &FileStart) -> bool {
    matches!(start.bytes, [0x81..=0x8f | 0xde, ..]) && memchr::memmem::find(start.bytes, b"dataBlocks").is_some()
}

/// Reads the whole file, and gives its first block that has atoms.
pub fn read_block(input: &mut Input, wanted: Wanted) -> Result<Option<Block>> {
    let length = input.peek(usize::MAX)?.len();
    let bytes = input.take(length)?;
    let mut rest = bytes;
    let file = rmpv::decode::read_value_ref_with_max_depth(&mut rest, MAX_DEPTH).map_err(|error| {
        Fault::new(format_args!("the MessagePack is damaged or cut short: {error}"))
            .at(Place::Offset((length - rest.len()) as u64))
    })?;
    first_with_atoms(&file, &wanted, FREE_VALUES + VALUES_PER_BYTE * length).map_err(|fault| fault.at(Place::File))
}

fn first_with_atoms(file: &ValueRef, wanted: &Wanted, mut budget: usize) -> Result<Option<Block>> {
    for node in Node(file).list("dataBlocks")? {
        let mut block = Block { name: printable(node.bytes("header").unwrap_or_default()), ..Block::default() };
        for category in node.list("categories")? {
            let (name, columns) = (normal_tag(category.bytes("name")?), category.list("columns")?);
            let tag = |column: &Node| Ok(format!("{name}_{}", normal_tag(column.bytes("name")?)));
            let tags = columns.iter().map(tag).collect::<Result<Vec<String>>>()?;
            if !tags.iter().any(|tag| is_kept(tag)) {
                continue;
            }
            let rows = category.number("rowCount")? as usize;
            let sites = Sites::new(&tags, wanted.clone());
            let is_wanted = |index: usize| sites.as_ref().map_or(is_kept(&tags[index]), |sites| sites.reads(index));
            let values = rows.saturating_mul((0..tags.len()).filter(|&index| is_wanted(index)).count());
            let Some(left) = budget.checked_sub(values) else {
                fail!("_{name} claims {rows} rows, which is too many for the file");
            };
            budget = left;
            let decoded = columns.par_iter().enumerate().map(|(index, &column)| {
                let decoded = is_wanted(index).then(|| Column::decode(column, rows)).transpose();
                decoded.map_err(|fault| fault.and(format_args!("see _{}", tags[index])))
            });
            let columns = decoded.collect::<Result<Vec<_>>>()?;
            match sites {
                Some(sites) if rows > 0 => block.sites = Some(read_sites(sites, &columns, rows)?),
                Some(_) => {}
                None => {
                    for (tag, column) in tags.into_iter().zip(columns).filter_map(|(tag, column)| Some((tag, column?)))
                    {
                        block.columns.insert(tag, column.labels(rows)?);
                    }
                }
            }
        }
        if block.sites.is_some() || block.columns.contains_key("chem_comp_atom_atom_id") {
            return Ok(Some(block));
        }
    }
    Ok(None)
}

fn read_sites(mut sites: Sites, columns: &[Option<Column>], rows: usize) -> Result<Sites> {
    let push = |sites: &mut Sites, row: usize| {
        sites
            .push(&Cells { columns, row })
            .map_err(|fault| fault.and(format_args!("see row {} of _atom_site", row + 1)))
    };
    // The first row settles which model is wanted.
    push(&mut sites, 0)?;
    let firsts: Vec<usize> = (1..rows).step_by(ROWS_AT_ONCE).collect();
    for wave in firsts.chunks(4 * rayon::current_num_threads()) {
        let parts = wave.par_iter().map(|&first| {
            let mut part = sites.blank();
            (first..rows.min(first + ROWS_AT_ONCE)).try_for_each(|row| push(&mut part, row)).map(|()| part)
        });
        parts.collect::<Result<Vec<_>>>()?.into_iter().try_for_each(|part| sites.append(part))?;
    }
    Ok(sites)
}

impl<'a> Column<'a> {
    fn decode(column: Node<'a>, rows: usize) -> Result<Self> {
        let array = |node: Node<'a>| match decode(node.bytes("data")?, &node.list("encoding")?, rows)? {
            array if array.len() == rows => Ok(array),
            array => fail!("a column has {} values for {rows} rows", array.len()),
        };
        let mask = column.get("mask").ok().map(|mask| array(mask)?.into_integers()).transpose()?;
        let mut values = array(column.get("data")?)?;
        // Some writers store chain names as numbers, if they all look like numbers.
        let name = normal_tag(column.bytes("name")?);
        if ["asym_id", "comp_id", "atom_id", "alt_id"].iter().any(|end| name.ends_with(end)) {
            values = values.into_texts()?;
        }
        Ok(Self { values, mask: mask.unwrap_or_default() })
    }

    #[inline]
    fn value(&self, row: usize) -> Option<&Array<'a>> {
        self.mask.get(row).is_none_or(|&masked| masked == 0).then_some(&self.values)
    }

    fn labels(self, rows: usize) -> Result<Labels> {
        let (column, mut labels) = (Self { values: self.values.into_texts()?, ..self }, Labels::default());
        (0..rows).try_for_each(|row| labels.push(column.value(row).map_or(b"", |values| values.text(row))))?;
        Ok(labels)
    }
}

/// One row of decoded columns.
struct Cells<'a> {
    columns: &'a [Option<Column<'a>>],
    row: usize,
}

impl Cells<'_> {
    #[inline]
    fn values(&self, column: usize) -> Option<&Array<'_>> {
        self.columns.get(column)?.as_ref()?.value(self.row)
    }
}

impl Row for Cells<'_> {
    #[inline]
    fn text(&self, column: usize) -> &[u8] {
        self.values(column).map_or(b"", |values| values.text(self.row))
    }

    #[inline]
    fn real(&self, column: usize) -> Option<f64> {
        match self.values(column)? {
            Array::Integers(values) => Some(values[self.row].into()),
            Array::Reals(values) => Some(values[self.row]),
            texts => number(texts.text(self.row)),
        }
    }

    #[inline]
    fn integer(&self, column: usize) -> Option<i32> {
        match self.values(column)? {
            Array::Integers(values) => Some(values[self.row]),
            Array::Reals(values) => Some(values[self.row] as i32),
            texts => integer(texts.text(self.row)),
        }
    }
}
