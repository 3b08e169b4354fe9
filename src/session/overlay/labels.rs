//! Where labels go: where they have been put, or else as near to their atoms as the others leave room for.

use glam::{DVec2, DVec3, IVec2, UVec2, dvec2};

use super::{HaloedColour, Overlay, OverlayLayout, REFERENCE_HEIGHT, Sprite, TextStyle};
use crate::geometry::Camera;
use crate::render::View;
use crate::scene::{Axis, HiddenLabels, LabelOffset, Scene, Text};

/// The most labels that are tried, nearest first.
const MAX_LABELS: usize = 1000;
/// Up to so many labels are looked at one by one. They keep their order as the view turns, and so their places, and
/// may go far from their atoms. Of more, the nearest come first.
const FEW_LABELS: usize = 100;
/// The height of a line over the size of its letters.
const LINE_SPACING: f64 = 1.4;
/// Where a label may go from its place, in its own widths and heights. The first that is free is taken.
const NEAR_SHIFTS: &[[f64; 2]] = &[[0.0, 0.0], [0.0, -0.8], [0.0, 0.8], [0.55, 0.0], [-0.55, 0.0]];
const FAR_SHIFTS: &[[f64; 2]] = &[
    [0.0, -1.6],
    [0.0, 1.6],
    [0.9, -1.2],
    [-0.9, -1.2],
    [0.9, 1.2],
    [-0.9, 1.2],
    [1.3, 0.0],
    [-1.3, 0.0],
    [0.0, -2.4],
    [0.0, 2.4],
    [0.9, -2.4],
    [-0.9, -2.4],
    [0.9, 2.4],
    [-0.9, 2.4],
];
/// The shortest leader line, and the width of one, in lines.
const MIN_LEADER: f64 = 0.5;
const LEADER_WIDTH: f64 = 0.055;

/// The size of the names of axes over that of labels.
const AXIS_NAME_SCALE: f64 = 1.4;
/// An axis is seen end-on if its cosine with the view is above this.
const END_ON_COSINE: f64 = 0.995;

/// That of a hidden label that is faded, out of 255.
const FADED_OPACITY: u8 = 76;

/// A text that is in view.
#[derive(Debug, Clone, Copy)]
pub struct ProjectedText {
    /// Its index among the scene's texts.
    pub index: usize,
    /// Whether other things cover its atoms.
    pub is_hidden: bool,
    /// Where it has been moved to.
    pub offset: Option<LabelOffset>,
    depth: f64,
    /// Its position, in pixels from the picture's top left.
    anchor: DVec2,
}

impl ProjectedText {
    /// The nearest texts that are neither out of view nor clipped away. None counts as hidden yet.
    pub fn in_view(scene: &Scene, view: &View) -> Vec<Self> {
        let distance = view.camera.distance();
        let projector = projector(view);
        let project = |(index, text): (usize, &Text)| {
            let (anchor, depth) = projector(text.position)?;
            let in_slab = view.clip.slab.is_none_or(|[front, back]| (front..=back).contains(&(depth - distance)));
            let is_kept = in_slab && view.clip.plane.is_none_or(|plane| plane.signed_distance(text.position) >= 0.0);
            let projected = Self { index, is_hidden: false, offset: text.offset, depth, anchor };
            ((is_kept || text.is_spared) && !text.words.is_empty()).then_some(projected)
        };
        let mut texts: Vec<_> = scene.texts.iter().enumerate().filter_map(project).collect();
        let is_measured = |text: &Self| scene.texts[text.index].is_measured();
        texts.sort_by(|a, b| is_measured(b).cmp(&is_measured(a)).then(a.depth.total_cmp(&b.depth)));
        texts.truncate(MAX_LABELS);
        texts
    }
}

/// Gives the pixel, from the picture's top left, and the depth of a point that is in view.
fn projector(view: &View) -> impl Fn(DVec3) -> Option<(DVec2, f64)> {
    let size = UVec2::from(view.size).as_dvec2();
    let modelview = view.camera.view();
    let projection = view.camera.projection(size.x / size.y, 1.0, 2.0);
    move |position| {
        let point = modelview.transform_point3(position);
        let DVec3 { x, y, .. } = projection.project_point3(point);
        let is_in_view = -point.z > Camera::NEAR && x.abs() <= 1.0 && y.abs() <= 1.0;
        is_in_view.then(|| (dvec2(1.0 + x, 1.0 - y) / 2.0 * size, -point.z))
    }
}

/// A label that can be dragged.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LabelBox {
    /// Its index among the scene's texts.
    pub index: usize,
    /// The position of what it names, in pixels from the picture's top left.
    pub anchor: DVec2,
    /// Its own middle.
    pub middle: DVec2,
    /// Its width and height.
    pub size: DVec2,
}

/// A label that has been given its place.
#[derive(Debug, Clone)]
pub struct PlacedLabel {
    index: usize,
    anchor: DVec2,
    sprite: Sprite,
    colour: HaloedColour,
}

impl PlacedLabel {
    /// The mean of a label's places beside its anchor in some views, at another anchor. It is fainter for each view
    /// that leaves it out.
    fn mean(views: &[Vec<Self>], index: usize, anchor: DVec2) -> Option<Self> {
        let in_view = |labels: &Vec<Self>| labels.binary_search_by_key(&index, |label| label.index).ok();
        let found: Vec<_> = views.iter().filter_map(|labels| Some(&labels[in_view(labels)?])).collect();
        let mut mean = Self { anchor, ..Self::clone(found.first()?) };
        let shifts = found.iter().map(|label| IVec2::from(label.sprite.corner).as_dvec2() - label.anchor);
        mean.sprite.corner = (anchor + shifts.sum::<DVec2>() / found.len() as f64).round().as_ivec2().into();
        let opacities = found.iter().map(|label| usize::from(label.sprite.opacity));
        mean.sprite.opacity = (opacities.sum::<usize>() / views.len()) as u8;
        Some(mean)
    }
}

impl OverlayLayout<'_> {
    fn label_style(&self) -> TextStyle {
        self.style(LINE_SPACING * f64::from(self.settings.view.label_size) * self.size().y / REFERENCE_HEIGHT)
    }

    /// The names of the axes of crystals. Like their edges they are never clipped, but one that is seen end-on has none.
    pub(super) fn axis_names(&self) -> Vec<Sprite> {
        let style = self.style(AXIS_NAME_SCALE * self.label_style().line);
        let project = projector(self.view);
        let back = self.view.camera.basis().back;
        let name = |axis: &Axis| {
            let is_end_on = (axis.ends[1] - axis.ends[0]).normalize().dot(back).abs() > END_ON_COSINE;
            let (anchor, _) = project(axis.name_position).filter(|_| !is_end_on)?;
            let sprite = style.words(axis.name, style.haloed(axis.colour), anchor);
            Some(Sprite { corner: (anchor - sprite.extent() / 2.0).round().as_ivec2().into(), ..sprite })
        };
        self.scene.axes.iter().filter_map(name).collect()
    }

    /// The labels, in the order of the scene's texts.
    pub fn labels(&self) -> Vec<PlacedLabel> {
        let Self { scene, view, settings } = *self;
        let mut texts = ProjectedText::in_view(scene, view);
        if settings.picture.hidden_labels != HiddenLabels::Show {
            texts.iter_mut().for_each(|text| text.is_hidden = scene.is_hidden(&scene.texts[text.index], view));
        }
        self.place(texts)
    }

    /// The same as the mean of those of some views around this one, so that in a movie they slide and fade.
    pub fn mean_labels(&self, views: &[Vec<PlacedLabel>]) -> Vec<PlacedLabel> {
        let mut texts = ProjectedText::in_view(self.scene, self.view);
        texts.sort_by_key(|text| text.index);
        texts.iter().filter_map(|text| PlacedLabel::mean(views, text.index, text.anchor)).collect()
    }

    /// Places texts of which it is known whether they are hidden. No two overlap, unless they have been put so: one that
    /// finds no room is left out.
    pub fn place(&self, mut texts: Vec<ProjectedText>) -> Vec<PlacedLabel> {
        let picture = self.size();
        let style = self.label_style();
        texts.retain(|text| !text.is_hidden || self.settings.picture.hidden_labels != HiddenLabels::Hide);
        let are_few = texts.len() <= FEW_LABELS;
        texts.sort_by_key(|text| (text.offset.is_none(), text.is_hidden, are_few.then_some(text.index)));
        let shifts = [NEAR_SHIFTS, if are_few { FAR_SHIFTS } else { &[] }].concat();

        let keys = self.keys();
        let mut labels: Vec<PlacedLabel> = Vec::new();
        for ProjectedText { index, is_hidden, offset, anchor, .. } in texts {
            let text = &self.scene.texts[index];
            let default = if text.is_measured() { style.measured() } else { style.plain() };
            let colour = text.colour.map_or(default, |colour| style.haloed(colour));
            let sprite = style.words(&text.words, colour, anchor);
            let size = sprite.extent();
            // The picture's edge cuts no label that fits.
            let corner =
                |shift: DVec2| (anchor + shift - size / 2.0).min(picture - size).max(DVec2::ZERO).round().as_ivec2();
            let taken = || keys.iter().chain(labels.iter().map(|label| &label.sprite));
            let is_free = |corner: &IVec2| !taken().any(|other| overlaps(*corner, sprite.size, other));
            let place = match offset {
                Some(LabelOffset { right, up }) => {
                    Some(corner(dvec2(right.into(), -f64::from(up)) * picture.y / REFERENCE_HEIGHT))
                }
                None => shifts.iter().map(|&shift| corner(DVec2::from(shift) * size)).find(is_free),
            };
            let opacity = if is_hidden { FADED_OPACITY } else { u8::MAX };
            let sprite = place.map(|corner| Sprite { corner: corner.into(), opacity, ..sprite });
            labels.extend(sprite.map(|sprite| PlacedLabel { index, anchor, sprite, colour }));
        }
        labels.sort_by_key(|label| label.index);
        labels
    }

    /// Some labels with their leader lines, and the legends and the scale bar.
    pub fn overlay(&self, labels: Vec<PlacedLabel>) -> Overlay {
        let line = self.label_style().line;
        let mut leaders = Vec::new();
        let mut boxes = Vec::new();
        for &PlacedLabel { index, anchor, ref sprite, colour } in &labels {
            let size = sprite.extent();
            let middle = IVec2::from(sprite.corner).as_dvec2() + size / 2.0;
            // The leader points at the label's middle, and ends at its edge.
            let edge = middle.lerp(anchor, (size / 2.0 / (anchor - middle).abs()).min_element().min(1.0));
            if edge.distance(anchor) > MIN_LEADER * line {
                let pieces = Sprite::line([anchor, edge], (LEADER_WIDTH * line).max(1.0), colour, self.size());
                leaders.extend(pieces.into_iter().map(|piece| Sprite { opacity: sprite.opacity, ..piece }));
            }
            // In a crowd of labels, a drag must still turn the scene.
            boxes.extend((labels.len() <= FEW_LABELS).then_some(LabelBox { index, anchor, middle, size }));
        }
        let words = labels.into_iter().map(|label| label.sprite);
        Overlay { sprites: leaders.into_iter().chain(self.keys()).chain(words).collect(), labels: boxes }
    }
}

/// Whether a label of some size would be in the way of a sprite.
fn overlaps(corner: IVec2, size: [u32; 2], other: &Sprite) -> bool {
    let size = UVec2::from(size).as_ivec2();
    // The margins above and below the letters may overlap. Side by side, two labels must not read as one.
    let gap = IVec2::new(size.y / 3, -size.y / 4);
    let other_corner = IVec2::from(other.corner);
    let other_end = other_corner + UVec2::from(other.size).as_ivec2();
    (corner + size + gap).cmpgt(other_corner).all() && (other_end + gap).cmpgt(corner).all()
}
