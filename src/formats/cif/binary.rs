//! The syntax of BinaryCIF: MessagePack that holds blocks, their categories, and an encoded array for each column.

use rayon::prelude::*;
use rmpv::ValueRef;

use super::block::{DataBlock, is_kept, normalise_tag, number};
use super::codecs::{DecodedArray, MessageValue, decode};
use super::sites::{AtomSites, ModelRange, SiteRow};
use crate::formats::reading::{FileStart, Location, ReadError, Result, RowAccumulator, Scanner, fail, integer};
use crate::model::{Labels, printable};

/// The deepest nesting, as `rmpv` counts it. A file needs about 25.
const MAX_DEPTH: usize = 64;
/// Run lengths let a column claim any size. A file may have so many values for each of its bytes, and a small one more.
const VALUES_PER_BYTE: usize = 16;
const BASE_VALUE_LIMIT: usize = 1 << 21;
/// The rows of atoms that one thread takes at a time.
const ROWS_PER_TASK: usize = 1 << 14;

struct DecodedColumn<'a> {
    values: DecodedArray<'a>,
    /// Not 0 where the value is `.` or `?`. It is empty if none is.
    mask: Vec<i32>,
}

/// Whether a file starts with a MessagePack map that has BinaryCIF's key.
pub fn detect(start: &FileStart) -> bool {
    matches!(start.bytes, [0x81..=0x8f | 0xde, ..]) && memchr::memmem::find(start.bytes, b"dataBlocks").is_some()
}

/// Reads the whole file, and gives its first block that has atoms.
pub fn read_block(input: &mut Scanner, wanted: ModelRange) -> Result<Option<DataBlock>> {
    let length = input.peek(usize::MAX)?.len();
    let bytes = input.take(length)?;
    let mut rest = bytes;
    let file = rmpv::decode::read_value_ref_with_max_depth(&mut rest, MAX_DEPTH).map_err(|error| {
        ReadError::new(format_args!("the MessagePack is damaged or cut short: {error}"))
            .at(Location::Offset((length - rest.len()) as u64))
    })?;
    first_with_atoms(&file, &wanted, BASE_VALUE_LIMIT + VALUES_PER_BYTE * length)
        .map_err(|error| error.at(Location::File))
}

fn first_with_atoms(file: &ValueRef, wanted: &ModelRange, mut budget: usize) -> Result<Option<DataBlock>> {
    for node in MessageValue(file).list("dataBlocks")? {
        let mut block = DataBlock { name: printable(node.bytes("header").unwrap_or_default()), ..DataBlock::default() };
        for category in node.list("categories")? {
            let name = normalise_tag(category.bytes("name")?);
            let columns = category.list("columns")?;
            let tag = |column: &MessageValue| Ok(format!("{name}_{}", normalise_tag(column.bytes("name")?)));
            let tags = columns.iter().map(tag).collect::<Result<Vec<String>>>()?;
            if !tags.iter().any(|tag| is_kept(tag)) {
                continue;
            }
            let rows = category.number("rowCount")? as usize;
            let sites = AtomSites::new(&tags, wanted.clone());
            let is_wanted = |index: usize| sites.as_ref().map_or(is_kept(&tags[index]), |sites| sites.reads(index));
            let values = rows.saturating_mul((0..tags.len()).filter(|&index| is_wanted(index)).count());
            let Some(left) = budget.checked_sub(values) else {
                fail!("_{name} claims {rows} rows, which is too many for the file");
            };
            budget = left;
            let decoded = columns.par_iter().enumerate().map(|(index, &column)| {
                let decoded = is_wanted(index).then(|| DecodedColumn::decode(column, rows)).transpose();
                decoded.map_err(|error| error.and(format_args!("see _{}", tags[index])))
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

fn read_sites(mut sites: AtomSites, columns: &[Option<DecodedColumn>], rows: usize) -> Result<AtomSites> {
    let push = |sites: &mut AtomSites, row: usize| {
        sites
            .push(&DecodedRow { columns, row })
            .map_err(|error| error.and(format_args!("see row {} of _atom_site", row + 1)))
    };
    // The first row settles which model is wanted.
    push(&mut sites, 0)?;
    let firsts: Vec<usize> = (1..rows).step_by(ROWS_PER_TASK).collect();
    for batch in firsts.chunks(4 * rayon::current_num_threads()) {
        let parts = batch.par_iter().map(|&first| {
            let mut part = sites.empty_like();
            (first..rows.min(first + ROWS_PER_TASK)).try_for_each(|row| push(&mut part, row)).map(|()| part)
        });
        parts.collect::<Result<Vec<_>>>()?.into_iter().try_for_each(|part| sites.append(part))?;
    }
    Ok(sites)
}

impl<'a> DecodedColumn<'a> {
    fn decode(column: MessageValue<'a>, rows: usize) -> Result<Self> {
        let array = |node: MessageValue<'a>| match decode(node.bytes("data")?, &node.list("encoding")?, rows)? {
            array if array.len() == rows => Ok(array),
            array => fail!("a column has {} values for {rows} rows", array.len()),
        };
        let mask = column.get("mask").ok().map(|mask| array(mask)?.into_integers()).transpose()?;
        let mut values = array(column.get("data")?)?;
        // Some writers store chain names as numbers, if they all look like numbers.
        let name = normalise_tag(column.bytes("name")?);
        if ["asym_id", "comp_id", "atom_id", "alt_id"].iter().any(|end| name.ends_with(end)) {
            values = values.into_texts()?;
        }
        Ok(Self { values, mask: mask.unwrap_or_default() })
    }

    #[inline]
    fn value(&self, row: usize) -> Option<&DecodedArray<'a>> {
        self.mask.get(row).is_none_or(|&masked| masked == 0).then_some(&self.values)
    }

    fn labels(self, rows: usize) -> Result<Labels> {
        let column = Self { values: self.values.into_texts()?, ..self };
        let mut labels = Labels::default();
        (0..rows).try_for_each(|row| labels.push(column.value(row).map_or(b"", |values| values.text(row))))?;
        Ok(labels)
    }
}

/// One row of decoded columns.
struct DecodedRow<'a> {
    columns: &'a [Option<DecodedColumn<'a>>],
    row: usize,
}

impl DecodedRow<'_> {
    #[inline]
    fn values(&self, column: usize) -> Option<&DecodedArray<'_>> {
        self.columns.get(column)?.as_ref()?.value(self.row)
    }
}

impl SiteRow for DecodedRow<'_> {
    #[inline]
    fn text(&self, column: usize) -> &[u8] {
        self.values(column).map_or(b"", |values| values.text(self.row))
    }

    #[inline]
    fn real(&self, column: usize) -> Option<f64> {
        match self.values(column)? {
            DecodedArray::Integers(values) => Some(values[self.row].into()),
            DecodedArray::Reals(values) => Some(values[self.row]),
            texts => number(texts.text(self.row)),
        }
    }

    #[inline]
    fn integer(&self, column: usize) -> Option<i32> {
        match self.values(column)? {
            DecodedArray::Integers(values) => Some(values[self.row]),
            DecodedArray::Reals(values) => Some(values[self.row] as i32),
            texts => integer(texts.text(self.row)),
        }
    }
}
