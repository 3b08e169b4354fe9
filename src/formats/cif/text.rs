//! The syntax of CIF 1.1. It is read a line at a time, except that a loop of atoms goes to all cores.

use super::block::{DataBlock, is_kept, normalise_tag};
use super::plain_rows::PlainRows;
use super::sites::{AtomSites, ModelRange};
use crate::formats::reading::{
    Fields, LineRun, ReadError, Result, RowAccumulator, Scanner, fail, lines, starts_with_word,
};
use crate::model::{Labels, printable};
use crate::progress::memory::TryGrow;

/// A loop that has gone on for so many values is worth a faster path.
const LONG_LOOP_VALUES: usize = 2000;

enum CifToken<'a> {
    Value(&'a [u8]),
    Tag(&'a [u8]),
    Loop,
    Data(&'a [u8]),
    /// `save_`, `stop_` or `global_`, which structure files have no use for.
    Reserved,
}

/// The tokens of a line that is not in a text field.
struct CifTokens<'a> {
    words: Fields<'a>,
}

impl<'a> Iterator for CifTokens<'a> {
    type Item = CifToken<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<CifToken<'a>> {
        let before = self.words.rest();
        let word = self.words.next()?;
        Some(match *word {
            [b'#', ..] => return None,
            [b'_', ..] => CifToken::Tag(word),
            [b'?' | b'.'] => CifToken::Value(b""),
            _ if let Some(inside) = unquoted(word) => CifToken::Value(inside),
            [quote @ (b'\'' | b'"'), ..] => {
                // A quote closes only before a blank. One that never closes takes the rest of the line.
                let text = &before[before.len() - self.words.rest().len() - word.len() + 1..];
                let closes = |&at: &usize| text[at] == quote && text.get(at + 1).is_none_or(|&next| next <= b' ');
                let end = (0..text.len()).find(closes).unwrap_or(text.len());
                self.words = Fields(text.get(end + 1..).unwrap_or_default());
                CifToken::Value(&text[..end])
            }
            [_, _, _, _, b'_', ..] | [_, _, _, _, _, _, b'_'] => reserved(word),
            _ => CifToken::Value(word),
        })
    }
}

#[inline(always)]
fn tokens(line: &[u8]) -> CifTokens<'_> {
    CifTokens { words: Fields(line) }
}

#[inline(always)]
pub(super) fn unquoted(word: &[u8]) -> Option<&[u8]> {
    match word {
        [quote @ (b'\'' | b'"'), inside @ .., last] if last == quote => Some(inside),
        _ => None,
    }
}

fn reserved(word: &[u8]) -> CifToken<'_> {
    match &word[..5].to_ascii_lowercase()[..] {
        b"data_" => CifToken::Data(&word[5..]),
        b"loop_" if word.len() == 5 => CifToken::Loop,
        b"save_" | b"stop_" => CifToken::Reserved,
        b"globa" if word.eq_ignore_ascii_case(b"global_") => CifToken::Reserved,
        _ => CifToken::Value(word),
    }
}

/// Adds lines that must each be one row of `width` values, or none.
fn add_rows(sites: &mut AtomSites, text: &[u8], width: usize) -> Result<()> {
    if let Some(rows) = PlainRows::new(text, width, sites.numeric_columns())? {
        return rows.iter().try_for_each(|row| sites.push(&row));
    }
    let mut row = Vec::with_capacity(width);
    lines(text)?.into_iter().try_for_each(|line| {
        row.clear();
        for token in tokens(line) {
            let CifToken::Value(value) = token else { fail!("not a value") };
            row.push(value);
        }
        match row.len() {
            0 => Ok(()),
            length if length == width && line[0] != b';' => sites.push(&row[..]),
            _ => fail!("not a row"),
        }
    })
}

/// A loop, or a tag with its one value.
#[derive(Default)]
struct CifLoop {
    is_loop: bool,
    tags: Vec<String>,
    /// For each tag that is kept.
    columns: Vec<Option<Labels>>,
    values: usize,
    /// Takes the rows in place of `columns`.
    sites: Option<AtomSites>,
    /// The values of an unfinished row of `sites`.
    row: Vec<Vec<u8>>,
}

impl CifLoop {
    fn is_between_rows(&self) -> bool {
        self.values.is_multiple_of(self.tags.len())
    }
}

#[derive(Default)]
struct CifParser {
    block: DataBlock,
    wanted: ModelRange,
    table: CifLoop,
    text_field: Option<Vec<u8>>,
}

/// Reads up to the next `data_`.
pub fn read_block(input: &mut Scanner, wanted: ModelRange) -> Result<Option<DataBlock>> {
    let mut parser = CifParser { wanted, ..CifParser::default() };
    let mut begun = false;
    let mut after_long_loop = false;
    while let Some(line) = input.peek_line()? {
        if parser.text_field.is_none() && starts_with_word(line, "data_") && std::mem::replace(&mut begun, true) {
            break;
        }
        let table = &parser.table;
        if table.values > LONG_LOOP_VALUES
            && parser.text_field.is_none()
            && !std::mem::replace(&mut after_long_loop, true)
        {
            parser.read_long_loop(input)?;
        } else {
            parser.line(input.expect_line("a value")?)?;
            after_long_loop = false;
            begun |= !parser.table.tags.is_empty();
        }
    }
    if parser.text_field.is_some() {
        fail!("the file ends inside a text field");
    }
    parser.end_table()?;
    Ok(begun.then_some(parser.block))
}

impl CifParser {
    /// Takes the rest of a long loop: atoms in parallel, and what is not kept unparsed.
    fn read_long_loop(&mut self, input: &mut Scanner) -> Result<()> {
        let mut in_text_field = false;
        let mut has_values = |line: &[u8]| {
            in_text_field ^= line.starts_with(b";");
            // Only a word with an underscore in one of these places can be anything but a value.
            let word = line.trim_ascii_start();
            let is_plain = [0, 4, 6].iter().all(|&at| word.get(at) != Some(&b'_'));
            in_text_field || is_plain || matches!(tokens(line).next(), None | Some(CifToken::Value(_)))
        };
        let section = LineRun::While(&mut has_values);
        let width = self.table.tags.len();
        let Some(template) = self.table.sites.as_ref().map(AtomSites::empty_like) else {
            if self.table.columns.iter().all(Option::is_none) {
                self.table = CifLoop::default();
                input.skip_lines(section)?;
            }
            return Ok(());
        };
        // A block is parsed on the guess that each line is one row. If that fails, it is parsed again in its turn.
        input.blocks(
            section,
            |block| {
                let mut sites = template.empty_like();
                block.each_batch(|text| add_rows(&mut sites, text, width)).ok().map(|()| sites)
            },
            |lines, parsed| {
                let fits = self.text_field.is_none() && self.table.is_between_rows();
                match (parsed, &mut self.table.sites) {
                    (Some(parsed), Some(sites)) if fits => sites.append(parsed),
                    _ => lines.each_line(|line| self.line(line)),
                }
            },
        )
    }

    fn line(&mut self, mut line: &[u8]) -> Result<()> {
        match (line.strip_prefix(b";"), &mut self.text_field) {
            (None, None) => {}
            (None, Some(text)) => {
                text.try_push(b' ')?;
                text.try_extend_from_slice(line)?;
                return Ok(());
            }
            (Some(rest), None) => {
                self.text_field = Some(rest.to_vec());
                return Ok(());
            }
            (Some(rest), Some(_)) => {
                let text = self.text_field.take().unwrap_or_default();
                self.value(&text)?;
                line = rest;
            }
        }
        for token in tokens(line) {
            match token {
                CifToken::Value(value) => self.value(value)?,
                CifToken::Tag(tag) => {
                    if !self.table.is_loop || self.table.values > 0 {
                        self.end_table()?;
                    }
                    let tag = normalise_tag(tag);
                    self.table.columns.try_push(is_kept(&tag).then(Labels::default))?;
                    self.table.tags.try_push(tag)?;
                }
                CifToken::Loop => {
                    self.end_table()?;
                    self.table.is_loop = true;
                }
                CifToken::Data(name) => self.block.name = printable(name),
                CifToken::Reserved => self.end_table()?,
            }
        }
        Ok(())
    }

    fn value(&mut self, value: &[u8]) -> Result<()> {
        let table = &mut self.table;
        if table.tags.is_empty() || !table.is_loop && table.values > 0 {
            // Stray words are common in files edited by hand, and harmless outside what is kept.
            let harmless = !self.block.name.is_empty() && !table.tags.iter().any(|tag| tag.starts_with("atom_site_"));
            return if harmless { Ok(()) } else { Err(ReadError::expected("a tag, loop_ or data_", value)) };
        }
        if table.values == 0 && table.is_loop && self.block.sites.is_none() {
            table.sites = AtomSites::new(&table.tags, self.wanted.clone());
        }
        let column = table.values % table.tags.len();
        table.values += 1;
        if let Some(sites) = &mut table.sites {
            let row = &mut table.row;
            row.push(value.to_vec());
            if row.len() == table.tags.len() {
                sites.push(&row.iter().map(Vec::as_slice).collect::<Vec<_>>()[..])?;
                row.clear();
            }
        } else if let Some(labels) = &mut table.columns[column] {
            labels.push(value)?;
        }
        Ok(())
    }

    fn end_table(&mut self) -> Result<()> {
        let table = std::mem::take(&mut self.table);
        if !table.is_between_rows() && table.columns.iter().any(Option::is_some) {
            let tag = &table.tags[0];
            let width = table.tags.len();
            fail!("the last row of the loop of _{tag} has {} of its {width} values", table.values % width);
        }
        match table.sites {
            Some(sites) => self.block.sites = Some(sites),
            None => self
                .block
                .columns
                .extend(table.tags.into_iter().zip(table.columns).filter_map(|(tag, column)| Some((tag, column?)))),
        }
        Ok(())
    }
}
