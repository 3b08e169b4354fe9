//! The names and scores that docking programs write beside their poses, gathered in one pass over the lines.

use super::reading::Result;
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

/// Takes the next line of a record.
pub(super) type PoseGrammar = fn(&mut PoseScan, &[u8]) -> Result<()>;

/// A table in the making.
#[derive(Default)]
pub(super) struct PoseScan {
    table: PoseTable,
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
}

fn name_of(bytes: &[u8]) -> String {
    let bytes = bytes.trim_ascii();
    printable(&bytes[..bytes.len().min(MAX_NAME)])
}

fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

fn split_at_last(line: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    memchr::memrchr(separator, line).map(|place| (&line[..place], &line[place + 1..]))
}

impl PoseScan {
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

    /// Takes no notice of a value that is no number.
    fn set_score(&mut self, pose: usize, name: &[u8], value: &[u8]) -> Result<()> {
        let Some(value) = fast_float2::parse(value.trim_ascii()).ok().filter(|value: &f64| value.is_finite()) else {
            return Ok(());
        };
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

    /// A data item is a line such as `> <score>`, and then its value.
    fn data_item(&mut self, line: &[u8]) -> Result<()> {
        match std::mem::take(&mut self.next_line) {
            NextLine::Title => self.set_title(line),
            NextLine::ValueOf(name) => self.set_score(self.pose(), &name, line)?,
            NextLine::Any if line.starts_with(b">") => {
                let name = line.split(|&byte| byte == b'<').nth(1).and_then(|rest| split_at_last(rest, b'>'));
                self.next_line = name.map_or(NextLine::Any, |(name, _)| NextLine::ValueOf(name.into()));
            }
            NextLine::Any => {}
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
            Some((name, value)) => self.set_score(self.pose() + usize::from(self.is_past_title), name, value),
            None => self.data_item(line),
        }
    }

    /// Vina writes `REMARK VINA RESULT:` and `REMARK NAME: value`, and smina and gnina `REMARK name value`.
    pub fn pdbqt_line(&mut self, line: &[u8]) -> Result<()> {
        let Some(remark) = line.strip_prefix(b"REMARK").map(<[u8]>::trim_ascii) else { return Ok(()) };
        let pose = self.pose();
        if let Some(values) = remark.strip_prefix(b"VINA RESULT:") {
            let mut named = ["affinity", "rmsd_lb", "rmsd_ub"].into_iter().zip(words(values));
            return named.try_for_each(|(name, value)| self.set_score(pose, name.as_bytes(), value));
        }
        if let Some(title) = remark.strip_prefix(b"Name =") {
            self.set_title(title);
            return Ok(());
        }
        let of_two_words = || split_at_last(remark, b' ').filter(|_| words(remark).count() == 2);
        split_at_last(remark, b':')
            .or_else(of_two_words)
            .map_or(Ok(()), |(name, value)| self.set_score(pose, name, value))
    }
}
