//! The page that lists docked poses with their scores, sorts them and steps through them.

use std::sync::Arc;

use egui::accesskit::Role;
use egui::{Align2, Color32, Rect, ScrollArea, Sense, Ui, vec2};

use super::{files, frames, interactions};
use crate::formats::{PoseTable, Score};
use crate::progress::Progress;
use crate::scene::{
    DataSource, Edit, File, FrameIndex, LoadedFile, Measurement, MeasurementKind, PoseChange, PoseOrder, Reading,
    Scene, Selection,
};
use crate::ui::background::BackgroundValue;
use crate::ui::theme::{BODY, ROW_HEIGHT, SMALL, palette};
use crate::ui::widgets::{
    Icon, button, combo_box, describe_custom, format_significant, labelled_button, left_to_right, option,
    paint_frameless, paint_icon, paint_line, pluralise, right_to_left, row, section, small, truncated_label,
};
use crate::ui::{UiContext, keys};

/// In points.
const FRAME_WIDTH: f32 = 42.0;
const SCORE_WIDTH: f32 = 68.0;
const CELL_MARGIN: f32 = 5.0;
/// How many scores fit beside the names, and how many where all names are the same.
const SCORES_BESIDE_NAMES: usize = 2;
const SCORES_ALONE: usize = 3;
/// The most of the window's height that the table takes, alone and above a list of interactions.
const TABLE_SHARE: f32 = 0.45;
const TABLE_SHARE_WITH_SITE: f32 = 0.28;

#[derive(Default)]
pub(super) struct PosesPage {
    /// The name of the file that the page is about.
    file: String,
    table: Option<CachedTable>,
    /// The row that was last brought into view, and how far the table is scrolled.
    seen_rank: Option<usize>,
    offset: f32,
}

/// The poses of a file, for as long as it has so many.
struct CachedTable {
    source: DataSource,
    count: usize,
    table: BackgroundValue<Result<Option<Arc<PoseTable>>, String>>,
    /// The frames in the order that was last asked for.
    sorted: Option<(Option<PoseOrder>, Vec<usize>)>,
}

/// The files that have several poses, without their copies.
pub(super) fn files_of_poses<'a>(cx: &UiContext<'a>, scene: &'a Scene) -> Vec<(&'a File, &'a LoadedFile)> {
    let has_poses = |loaded: &LoadedFile| {
        loaded.source.as_ref().is_some_and(|source| source.holds_poses() && source.frames_so_far() > 1)
    };
    let mut paths = std::collections::HashSet::new();
    files::all(cx.app, scene).filter(|(file, loaded)| has_poses(loaded) && paths.insert(file.source.paths())).collect()
}

impl PosesPage {
    fn chosen<'a>(&self, files: &[(&'a File, &'a LoadedFile)]) -> Option<(&'a File, &'a LoadedFile)> {
        files.iter().find(|(file, _)| file.name == self.file).or(files.first()).copied()
    }

    /// The arrow keys go through the table, in place of the timeline.
    pub fn take_keys<'a>(&self, ui: &Ui, cx: &mut UiContext<'a>, scene: &'a Scene) {
        let Some((file, _)) = self.chosen(&files_of_poses(cx, scene)) else { return };
        let presses = |keys: [keys::Shortcut; 2]| keys.iter().map(|key| key.presses(ui) as isize).sum::<isize>();
        let steps = presses([keys::NEXT, keys::SLOWER]) - presses([keys::PREVIOUS, keys::FASTER]);
        cx.send_if(
            (steps != 0).then(|| Edit::Poses { file: Some(file.name.clone()), change: PoseChange::Step(steps) }),
        );
    }

    pub fn show<'a>(&mut self, ui: &mut Ui, cx: &mut UiContext<'a>, scene: &'a Scene) {
        let files = files_of_poses(cx, scene);
        let Some((file, loaded @ LoadedFile { source: Some(source), .. })) = self.chosen(&files) else { return };
        if files.len() > 1 {
            let options: Vec<_> =
                files.iter().map(|(file, _)| option(&file.name, &file.name, "List its poses")).collect();
            let chosen = row(ui, "File", |ui| combo_box(ui, &&file.name, &options, "File", "The file of poses"));
            self.file = chosen.unwrap_or(&file.name).clone();
        }
        let count = source.frames_so_far();
        section(ui, &file.source.title(), |ui| ui.label(small(pluralise(count as u64, "pose"))));
        self.table.take_if(|cached| cached.source != file.source || source.is_indexed() && cached.count < count);
        let cached = self.table.get_or_insert_with(|| {
            let source = source.clone();
            let table =
                BackgroundValue::new(move || source.poses(&Progress::default()).map_err(|error| error.to_string()));
            CachedTable { source: file.source.clone(), count: usize::MAX, table, sorted: None }
        });
        let table = match cached.table.get(ui) {
            Some(Ok(Some(table))) => table,
            Some(Err(cause)) => return drop(ui.label(small(cause))),
            _ => return drop(ui.label(small("Reading the scores…"))),
        };
        cached.count = table.titles.len();
        cached.sorted.take_if(|(order, _)| *order != file.pose_order);
        let order = file.pose_order.as_ref();
        let mut is_resorted = false;
        let (_, frames) = cached.sorted.get_or_insert_with(|| {
            // A new order is shown from its top.
            is_resorted = self.seen_rank.is_some();
            (order.cloned(), PoseOrder::frames(order, table))
        });

        let columns = Columns::of(table, order);
        let mut change = if table.scores.len() > columns.scores.len() { sort_menu(ui, table, order) } else { None };
        change = columns.header(ui, order).or(change);
        let rank = frames.iter().position(|&frame| frame == loaded.frame);
        let site = site_of(scene, file);
        let share = if site.is_some() { TABLE_SHARE_WITH_SITE } else { TABLE_SHARE };
        let height = (share * ui.content_rect().height() / ROW_HEIGHT).floor().min(frames.len() as f32) * ROW_HEIGHT;
        let mut area = ScrollArea::vertical().id_salt("poses").max_height(height).min_scrolled_height(height);
        let is_in_view = |top: &f32| (self.offset + ROW_HEIGHT..=self.offset + height - ROW_HEIGHT).contains(top);
        let new_top = rank.filter(|_| self.seen_rank != rank).map(|rank| rank as f32 * ROW_HEIGHT);
        if is_resorted {
            area = area.vertical_scroll_offset(0.0);
        } else if let Some(top) = new_top.filter(|top| !is_in_view(top)) {
            area = area.vertical_scroll_offset(self.offset.max(top + ROW_HEIGHT - height).min(top));
        }
        self.seen_rank = rank;
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            area.show_rows(ui, ROW_HEIGHT, frames.len(), |ui, rows| {
                self.offset = rows.start as f32 * ROW_HEIGHT;
                for row in rows.filter(|&row| columns.row(ui, frames[row], Some(row) == rank)) {
                    change = Some(PoseChange::Show(FrameIndex::Number(row)));
                }
            });
        });
        cx.send_if(change.map(|change| Edit::Poses { file: Some(file.name.clone()), change }));
        cx.send_if(frames::all_at_once(ui, file));
        title(ui, cx, file, table, loaded.frame);
        if let Some((Measurement { name, style, .. }, reading)) = site {
            ui.scope(|ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                interactions::show(ui, cx, scene, name, style.dashes, &reading.interactions);
            });
        } else if cx.polymer_files.iter().any(|name| *name != file.name) {
            let tip = "Show the residues around each pose, and list its interactions with them";
            cx.send_if(
                labelled_button(ui, Icon::Focus, "Show the site", tip).clicked().then(|| Edit::site(&file.name)),
            );
        }
        scores(ui, table, loaded.frame);
    }
}

/// The newest list of interactions whose ligand is in a file alone.
fn site_of<'a>(scene: &'a Scene, file: &File) -> Option<(&'a Measurement, &'a Arc<Reading>)> {
    let is_own = |ligand: &Selection| *ligand.files() == (file.id..file.id.next());
    let mut measurements = scene.document.measurements.iter().zip(&scene.readings);
    measurements.rfind(|(item, _)| matches!(&item.kind, MeasurementKind::Interactions([ligand, _]) if is_own(ligand)))
}

/// Chooses among more scores than the table has room for.
fn sort_menu(ui: &mut Ui, table: &PoseTable, order: Option<&PoseOrder>) -> Option<PoseChange> {
    let mut options = vec![option(None, "The file's order", "As they are written")];
    options.extend(table.scores.iter().map(|score| option(Some(&score.name), &score.name, "Lowest first")));
    let current = order.map(|order| &order.score);
    let chosen =
        row(ui, "Sort by", |ui| combo_box(ui, &current, &options, "Sort by", "The score that gives the order"))?;
    Some(
        chosen
            .map_or(PoseChange::Unsort, |score| PoseChange::Sort { score: Some(score.clone()), is_descending: false }),
    )
}

/// The heading of the pose that is shown.
fn title(ui: &mut Ui, cx: &mut UiContext, file: &File, table: &PoseTable, frame: usize) {
    let Some(title) = table.titles.get(frame) else { return };
    let title = if title.is_empty() { format!("Frame {frame}") } else { title.clone() };
    let tip = "Keep this pose in view as a file of its own, to compare others with";
    let keep = section(ui, &title, |ui| button(ui, "Keep", tip));
    cx.send_if(keep.clicked().then(|| Edit::CopyFile { file: file.name.clone(), name: None }));
}

fn scores(ui: &mut Ui, table: &PoseTable, frame: usize) {
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.spacing_mut().interact_size.y = 18.0;
    for score in table.scores.iter().filter(|score| score.values.get(frame).is_some_and(|value| !value.is_nan())) {
        right_to_left(ui, |ui| {
            ui.label(number(score.values[frame]));
            left_to_right(ui, |ui| truncated_label(ui, small(&score.name)));
        });
    }
}

/// As it is written, unless that is too long for a column.
fn number(value: f64) -> String {
    const MAX_LENGTH: usize = 9;
    let written = if value.is_nan() { String::new() } else { value.to_string() };
    if written.len() > MAX_LENGTH { format_significant(value) } else { written }
}

/// What the table has room for.
struct Columns<'a> {
    /// Unless all are the same.
    titles: Option<&'a [String]>,
    scores: Vec<&'a Score>,
}

impl<'a> Columns<'a> {
    fn of(table: &'a PoseTable, order: Option<&PoseOrder>) -> Self {
        let titles = Some(&*table.titles).filter(|titles| titles.iter().any(|title| *title != titles[0]));
        let room = if titles.is_some() { SCORES_BESIDE_NAMES } else { SCORES_ALONE };
        let mut scores: Vec<_> = table.scores.iter().take(room).collect();
        let is_sorted = |score: &&Score| order.is_some_and(|order| order.score == score.name);
        if let Some(sorted) = table.scores.iter().skip(room).find(is_sorted) {
            scores[room - 1] = sorted;
        }
        Self { titles, scores }
    }

    /// The part of a row that a score takes.
    fn cell(&self, row: Rect, column: usize) -> Rect {
        let right = row.right() - (self.scores.len() - 1 - column) as f32 * SCORE_WIDTH;
        row.with_min_x(right - SCORE_WIDTH).with_max_x(right)
    }

    fn name_cell(&self, row: Rect) -> Rect {
        row.with_min_x(row.left() + FRAME_WIDTH + CELL_MARGIN)
            .with_max_x(row.right() - self.scores.len() as f32 * SCORE_WIDTH)
    }

    fn header(&self, ui: &mut Ui, order: Option<&PoseOrder>) -> Option<PoseChange> {
        let (id, rect) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
        let heading = |cell: Rect, name: &str, arrow: Option<Icon>, tip: &str| {
            let response = ui.interact(cell, id.with(cell.left() as i32), Sense::click());
            let colour = paint_frameless(ui, &response, false);
            let colour = if arrow.is_some() { palette(ui).accent } else { colour };
            let mut text = cell.shrink2(vec2(CELL_MARGIN, 0.0));
            if let Some(arrow) = arrow {
                paint_icon(ui, text.right_center() - vec2(CELL_MARGIN, 0.0), arrow, SMALL.size, colour);
                text.max.x -= SMALL.size;
            }
            let width = ui.painter().layout_no_wrap(name.into(), SMALL, colour).size().x + 1.0;
            paint_line(ui, text.with_min_x(text.left().max(text.right() - width)), name, SMALL, colour);
            describe_custom(ui, response, Role::Button, arrow.is_some(), &format!("Sort by {name}"), tip).clicked()
        };
        let unsorts =
            heading(rect.with_max_x(rect.left() + FRAME_WIDTH), "#", None, "The frame; click for the file's order");
        let mut change = unsorts.then_some(PoseChange::Unsort);
        if self.titles.is_some() {
            paint_line(ui, self.name_cell(rect), "Name", SMALL, palette(ui).faint);
        }
        for (column, Score { name, .. }) in self.scores.iter().enumerate() {
            let is_descending = order.filter(|order| order.score == *name).map(|order| order.is_descending);
            let arrow = is_descending.map(|is_descending| if is_descending { Icon::ArrowDown } else { Icon::ArrowUp });
            if heading(self.cell(rect, column), name, arrow, &format!("Sort by {name}; click again to reverse")) {
                change =
                    Some(PoseChange::Sort { score: Some(name.clone()), is_descending: is_descending == Some(false) });
            }
        }
        change
    }

    /// Says whether it has been clicked.
    fn row(&self, ui: &mut Ui, frame: usize, is_shown: bool) -> bool {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
        let faint = paint_frameless(ui, &response, is_shown);
        let text = palette(ui).text;
        let paint_number = |cell: Rect, number: String, colour: Color32| {
            ui.painter().text(cell.right_center() - vec2(CELL_MARGIN, 0.0), Align2::RIGHT_CENTER, number, BODY, colour);
        };
        paint_number(rect.with_max_x(rect.left() + FRAME_WIDTH), frame.to_string(), faint);
        if let Some(titles) = self.titles {
            paint_line(ui, self.name_cell(rect), &titles[frame], BODY, text);
        }
        for (column, score) in self.scores.iter().enumerate() {
            paint_number(self.cell(rect, column), number(score.values[frame]), text);
        }
        let tip = "Show this pose; the arrow keys step through the table";
        describe_custom(ui, response, Role::ListBoxOption, is_shown, &format!("Pose of frame {frame}"), tip).clicked()
    }
}
