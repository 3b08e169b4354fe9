//! The names and scores that docking programs write beside their poses, gathered in one pass over the lines.

use super::reading::{Fields, Result};
use crate::model::printable;
use crate::progress::memory::TryGrow;

/// Later ones are left out.
const MAX_SCORES: usize = 64;
/// The most bytes of the name of a pose or a score.
const MAX_NAME: usize = 120;
/// A field whose name has one of these is listed before the others.
const SCORE_WORDS: [&str; 4] = ["affinity", "score", "fitness", "energy"];

/// What a file says of each of its frames.
#[derive(Debug, Default, PartialEq)]
pub struct PoseTable {
    /// The name of each, which may be empty.
    pub titles: Vec<String>,
    /// The fields that hold numbers, those that look like docking scores first.
    pub scores: Vec<Score>,
}

/// A number for each pose.
#[derive(Debug, PartialEq)]
pub struct Score {
    /// What the file calls it.
    pub name: String,
    /// NaN where a pose has none.
    pub values: Vec<f64>,
}

/// A field that a file gives one of its molecules, such as a score or a SMILES string.
#[derive(Debug, PartialEq)]
pub struct DataItem {
    /// What the file calls it.
    pub name: String,
    /// The lines of its value.
    pub lines: Vec<String>,
}

/// Takes the next line of a record.
pub(super) type PoseGrammar = fn(&mut PoseScan, &[u8]) -> Result<()>;

/// A table in the making.
#[derive(Default)]
pub(super) struct PoseScan {
    table: PoseTable,
    /// The pose whose fields are kept whole, and those.
    kept_pose: Option<usize>,
    kept_items: Vec<DataItem>,
    /// Whether the record's title has been passed.
    is_past_title: bool,
    next_line: NextLine,
}

/// What the line before has announced.
#[derive(Default)]
enum NextLine {
    #[default]
    Any,
    Title,
    ValueOf(Vec<u8>),
    /// A further line of a value.
    MoreOfValue,
    /// One of the remarks of a PDBQT file, which Open Babel writes as an item.
    Remark,
}

fn name_of(bytes: &[u8]) -> String {
    let bytes = bytes.trim_ascii();
    printable(&bytes[..bytes.len().min(MAX_NAME)])
}

fn split_at_last(line: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    memchr::memrchr(separator, line).map(|place| (&line[..place], &line[place + 1..]))
}

fn number(value: &[u8]) -> Option<f64> {
    fast_float2::parse(value.trim_ascii()).ok().filter(|value: &f64| value.is_finite())
}

impl PoseScan {
    /// A scan for all the fields of one pose.
    pub fn keeping(pose: usize) -> Self {
        Self { kept_pose: Some(pose), ..Self::default() }
    }

    pub fn into_kept_items(self) -> Vec<DataItem> {
        self.kept_items
    }

    pub fn begin_record(&mut self) -> Result<()> {
        self.is_past_title = false;
        self.next_line = NextLine::Any;
        Ok(self.table.titles.try_push(String::new())?)
    }

    pub fn finish(self) -> Result<PoseTable> {
        let PoseTable { titles, mut scores } = self.table;
        scores.iter_mut().try_for_each(|score| score.values.try_resize(titles.len(), f64::NAN))?;
        scores.sort_by_key(|score| !SCORE_WORDS.iter().any(|word| score.name.to_lowercase().contains(word)));
        Ok(PoseTable { titles, scores })
    }

    fn pose(&self) -> usize {
        self.table.titles.len() - 1
    }

    fn set_title(&mut self, title: &[u8]) {
        let pose = self.pose();
        self.table.titles[pose] = name_of(title);
        self.is_past_title = true;
    }

    /// A field is a score if its value is a number.
    fn set_field(&mut self, pose: usize, name: &[u8], value: &[u8]) -> Result<()> {
        if self.kept_pose == Some(pose) {
            self.kept_items.try_push(DataItem { name: name_of(name), lines: vec![printable(value)] })?;
        }
        number(value).map_or(Ok(()), |value| self.set_score(pose, name, value))
    }

    fn set_score(&mut self, pose: usize, name: &[u8], value: f64) -> Result<()> {
        let name = name_of(name);
        let scores = &mut self.table.scores;
        let index = scores.iter().position(|score| score.name == name).unwrap_or(scores.len());
        if index == scores.len() && index < MAX_SCORES && !name.is_empty() {
            scores.push(Score { name, values: Vec::new() });
        }
        if let Some(Score { values, .. }) = scores.get_mut(index) {
            values.try_resize(values.len().max(pose + 1), f64::NAN)?;
            values[pose] = value;
        }
        Ok(())
    }

    /// A data item is a line such as `> <score>`, and then its value up to a blank line.
    fn data_item(&mut self, line: &[u8]) -> Result<()> {
        let pose = self.pose();
        let ends_value = || line.trim_ascii().is_empty() || line.starts_with(b"$$$$") || line.starts_with(b"@<TRIPOS>");
        match std::mem::take(&mut self.next_line) {
            NextLine::Title => self.set_title(line),
            NextLine::ValueOf(name) if ends_value() => self.set_field(pose, &name, b"")?,
            NextLine::ValueOf(name) => {
                self.set_field(pose, &name, line)?;
                self.next_line = if name == b"REMARK" { NextLine::Remark } else { NextLine::MoreOfValue };
                match &name[..] {
                    b"REMARK" => self.scores_in_remark(line)?,
                    b"meeko" => self.scores_in_json(line)?,
                    _ => {}
                }
            }
            _ if line.starts_with(b">") => {
                let name = line.split(|&byte| byte == b'<').nth(1).and_then(|rest| split_at_last(rest, b'>'));
                self.next_line = name.map_or(NextLine::Any, |(name, _)| NextLine::ValueOf(name.into()));
            }
            kind @ (NextLine::MoreOfValue | NextLine::Remark) if !ends_value() => {
                if let Some(item) = self.kept_items.last_mut().filter(|_| self.kept_pose == Some(pose)) {
                    item.lines.try_push(printable(line))?;
                }
                if matches!(kind, NextLine::Remark) {
                    self.scores_in_remark(line)?;
                }
                self.next_line = kind;
            }
            NextLine::MoreOfValue | NextLine::Remark | NextLine::Any => {}
        }
        Ok(())
    }

    pub fn sdf_line(&mut self, line: &[u8]) -> Result<()> {
        if !self.is_past_title {
            self.next_line = NextLine::Title;
        }
        self.data_item(line)
    }

    /// DOCK writes `########## Name: value` before each molecule, and GOLD data items after it.
    pub fn mol2_line(&mut self, line: &[u8]) -> Result<()> {
        if line.trim_ascii().eq_ignore_ascii_case(b"@<TRIPOS>MOLECULE") {
            self.next_line = NextLine::Title;
            return Ok(());
        }
        match line.strip_prefix(b"##########").and_then(|rest| split_at_last(rest, b':')) {
            // A record reaches to the next molecule, so it ends with that one's comments.
            Some((name, value)) => self.set_field(self.pose() + usize::from(self.is_past_title), name, value),
            None => self.data_item(line),
        }
    }

    /// Vina writes `REMARK VINA RESULT:` and `REMARK NAME: value`, and smina and gnina `REMARK name value`.
    pub fn pdbqt_line(&mut self, line: &[u8]) -> Result<()> {
        let Some(remark) = line.strip_prefix(b"REMARK").map(<[u8]>::trim_ascii) else { return Ok(()) };
        if let Some(title) = remark.strip_prefix(b"Name =") {
            self.set_title(title);
            return Ok(());
        }
        remark_scores(remark).into_iter().try_for_each(|(name, value)| self.set_field(self.pose(), name, value))
    }

    fn scores_in_remark(&mut self, remark: &[u8]) -> Result<()> {
        let mut scores =
            remark_scores(remark.trim_ascii()).into_iter().filter_map(|(name, value)| Some((name, number(value)?)));
        scores.try_for_each(|(name, value)| self.set_score(self.pose(), name, value))
    }

    /// Meeko writes all of a pose's scores as one JSON object.
    fn scores_in_json(&mut self, line: &[u8]) -> Result<()> {
        let object: serde_json::Map<_, _> = serde_json::from_slice(line).unwrap_or_default();
        let mut scores = object.iter().filter_map(|(name, value)| Some((name, value.as_f64()?)));
        scores.try_for_each(|(name, value)| self.set_score(self.pose(), name.as_bytes(), value))
    }
}

/// The names and the numbers in a remark of a PDBQT file.
fn remark_scores(remark: &[u8]) -> Vec<(&[u8], &[u8])> {
    let mut scores = match remark.strip_prefix(b"VINA RESULT:") {
        Some(values) => ["affinity", "rmsd_lb", "rmsd_ub"].map(str::as_bytes).into_iter().zip(Fields(values)).collect(),
        None => {
            let of_two_words = || split_at_last(remark, b' ').filter(|_| Fields(remark).count() == 2);
            Vec::from_iter(split_at_last(remark, b':').or_else(of_two_words))
        }
    };
    scores.retain(|(_, value)| number(value).is_some());
    scores
}
