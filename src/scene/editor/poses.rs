//! Edits of ensembles and of docked poses.

use std::sync::Arc;

use super::Editor;
use crate::formats::PoseTable;
use crate::scene::build::MAX_FRAMES_AT_ONCE;
use crate::scene::{Answer, Error, FrameIndex, PoseChange, PoseOrder};

/// How many poses are listed, unless that is said.
const LISTED: usize = 20;

impl Editor<'_> {
    pub(super) fn show_all_frames(&mut self, name: Option<&str>, on: bool) -> Result<(), Error> {
        let named = name.map(|name| self.file_named(name)).transpose()?;
        let mut has_any = false;
        for index in named.map_or(0..self.document.files.len(), |index| index..index + 1) {
            let frames = if on { self.evaluator().frames_of(&self.document.files[index])? } else { 1 };
            has_any |= frames > 1;
            let file = self.file_mut(index);
            file.all_frames = frames > 1;
            if frames > MAX_FRAMES_AT_ONCE {
                let note =
                    format!("{} has {frames} frames, so {MAX_FRAMES_AT_ONCE} are shown, evenly spaced", file.name);
                self.answers.push(Answer::Note(note));
            }
        }
        let refusal = || name.map_or("no open file has several frames".into(), |name| format!("{name} has one frame"));
        if on && !has_any { Err(refusal().into()) } else { Ok(()) }
    }

    /// The index and the poses of the file of a name, or of the first that has several.
    fn poses(&self, name: Option<&str>) -> Result<(usize, Arc<PoseTable>), Error> {
        let named = name.map(|name| self.file_named(name)).transpose()?;
        for index in named.map_or(0..self.document.files.len(), |index| index..index + 1) {
            let source = self.evaluator().source(&self.document.files[index])?;
            let table = source.map(|source| source.poses(self.context.progress)).transpose()?.flatten();
            if let Some(table) = table.filter(|table| named.is_some() || table.titles.len() > 1) {
                return Ok((index, table));
            }
        }
        Err(format!("{} no SDF, MOL2 or PDBQT file of poses", if name.is_some() { "that is" } else { "there is" })
            .into())
    }

    pub(super) fn change_poses(&mut self, name: Option<&str>, change: PoseChange) -> Result<(), Error> {
        let (index, table) = self.poses(name)?;
        let file = &self.document.files[index];
        let frames = PoseOrder::frames(file.pose_order.as_ref(), &table);
        let last = frames.len().saturating_sub(1);
        let rank = match change {
            PoseChange::Sort { score, is_descending } => {
                let score = score_named(&table, score.as_deref()).map_err(|cause| file.source.refuse(cause))?;
                self.file_mut(index).pose_order = Some(PoseOrder { score, is_descending });
                return Ok(());
            }
            PoseChange::Unsort => {
                self.file_mut(index).pose_order = None;
                return Ok(());
            }
            PoseChange::Show(FrameIndex::Number(rank)) => rank,
            PoseChange::Show(FrameIndex::Last) => last,
            PoseChange::Step(steps) => {
                let shown = self.evaluator().file(file)?.frame();
                frames.iter().position(|&frame| frame == shown).unwrap_or(0).saturating_add_signed(steps).min(last)
            }
        };
        let frame = *frames.get(rank).ok_or_else(|| format!("there is no pose {rank}; the last is {last}"))?;
        if file.frame.is_some() || self.shares_timeline(index)? {
            self.hold_frame(&file.name.clone(), Some(FrameIndex::Number(frame)))
        } else {
            self.go_to(FrameIndex::Number(frame))
        }
    }

    /// Whether a change of the document's frame would change another file than this.
    fn shares_timeline(&self, index: usize) -> Result<bool, Error> {
        for (other, file) in self.document.files.iter().enumerate() {
            if other != index && file.frame.is_none() && self.evaluator().frames_of(file)? > 1 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The first rows of the table.
    pub(super) fn list_poses(&self, name: Option<&str>, count: Option<usize>) -> Result<Answer, Error> {
        let (index, table) = self.poses(name)?;
        let row = |(rank, frame): (usize, usize)| {
            let scores = table.scores.iter().filter(|score| !score.values[frame].is_nan());
            let scores = scores.map(|score| format!("{} {}", score.name, score.values[frame]));
            let title = Some(table.titles[frame].clone()).filter(|title| !title.is_empty());
            let cells: Vec<_> =
                [format!("pose {rank}: frame {frame}")].into_iter().chain(title).chain(scores).collect();
            cells.join(", ")
        };
        let frames = PoseOrder::frames(self.document.files[index].pose_order.as_ref(), &table);
        let rows: Vec<_> = frames.into_iter().enumerate().take(count.unwrap_or(LISTED)).map(row).collect();
        Ok(Answer::Note(rows.join("\n")))
    }
}

/// The name of the score that is meant: the first, unless one is named.
fn score_named(table: &PoseTable, wanted: Option<&str>) -> Result<String, String> {
    let names: Vec<_> = table.scores.iter().map(|score| &*score.name).collect();
    let wanted = wanted.or(names.first().copied()).ok_or("its poses have no scores")?;
    let found = names.iter().find(|&&name| name == wanted);
    let found = found.or_else(|| names.iter().find(|name| name.eq_ignore_ascii_case(wanted)));
    let refusal = || format!("its poses have no score {wanted:.80?}; they have: {:.400}", names.join(", "));
    found.map(|&name| name.into()).ok_or_else(refusal)
}
