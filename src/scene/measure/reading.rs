//! The value of a measurement, and the lines and numbers that show it.

use glam::{DVec3, Vec3};

use super::ListedInteraction;
use crate::analysis;
use crate::model::LengthUnit;
use crate::parameter::Colour;
use crate::progress::memory;
use crate::scene::{DashParameters, Error};

/// A longer line has longer dashes.
const MAX_DASHES: f64 = 200.0;
/// More pairs than this are drawn without their lengths.
const MAX_LABELLED: usize = 60;
/// How far from an angle's vertex its value is written, in angstroms at the most.
const ANGLE_LABEL_DISTANCE: f64 = 1.0;

/// What a measurement gives at one frame.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reading {
    /// A length, degrees, or the number of contacts. There is none while a selection is empty.
    pub value: Option<f64>,
    /// `Å` or the file's own unit of length, `°` or `contacts`.
    pub unit: &'static str,
    /// The value with its unit.
    pub text: String,
    /// What it runs between.
    pub ends: String,
    /// Whether its atoms share a periodic box, so that it matters whether it is measured as shown.
    pub is_periodic: bool,
    /// Whether it runs to a periodic image other than the one that is shown.
    pub is_image: bool,
    /// Its interactions, if it is of that kind: one for each of its lines, sorted by kind.
    pub interactions: Vec<ListedInteraction>,
    pub(in crate::scene) lines: Vec<[DVec3; 2]>,
    pub(in crate::scene) values: Vec<WrittenValue>,
}

/// A number that is written in the picture.
#[derive(Debug, Clone, PartialEq)]
pub(in crate::scene) struct WrittenValue {
    pub position: DVec3,
    pub words: String,
    /// The points that it is measured between.
    pub points: Vec<DVec3>,
}

impl Reading {
    pub(super) fn without_value(reason: &str) -> Self {
        Self { text: reason.into(), ..Self::default() }
    }

    /// The number of some pairs.
    pub(super) fn of_count(pairs: &[[DVec3; 2]], noun: &str, unit: LengthUnit) -> Result<Self, Error> {
        Ok(Self { value: Some(pairs.len() as f64), text: counted(pairs, noun), ..Self::drawn(pairs, unit)? })
    }

    /// The mean length of some pairs.
    pub(super) fn of_pairs(pairs: &[[DVec3; 2]], unit: LengthUnit) -> Result<Self, Error> {
        let mean = pairs.iter().map(|[from, to]| from.distance(*to)).sum::<f64>() / pairs.len() as f64;
        let text = match pairs {
            [] => return Ok(Self::without_value("no pairs")),
            [_] => unit.text(mean),
            _ => format!("{}, the mean of {}", unit.text(mean), counted(pairs, "pair")),
        };
        Ok(Self { value: Some(unit.shown(mean)), text, ..Self::drawn(pairs, unit)? })
    }

    /// The ends of its dashes, in runs of one colour.
    pub(in crate::scene) fn coloured_dashes(
        &self,
        parameters: DashParameters,
    ) -> Vec<(Colour, impl Iterator<Item = [Vec3; 2]>)> {
        if self.interactions.is_empty() {
            return vec![(parameters.dash_color, Self::dashes(&self.lines, parameters))];
        }
        let mut rest = &self.lines[..];
        let of_kind = |listed: &[ListedInteraction]| {
            let lines = rest.split_off(..listed.len()).unwrap_or_default();
            (parameters.colour_of(listed[0].kind), Self::dashes(lines, parameters))
        };
        self.interactions.chunk_by(|a, b| a.kind == b.kind).map(of_kind).collect()
    }

    /// The length of its shortest line in angstroms, or 0 if it has none.
    pub(in crate::scene) fn shortest_line(&self) -> f32 {
        self.lines.iter().map(|[from, to]| from.distance(*to) as f32).reduce(f32::min).unwrap_or(0.0)
    }

    /// A whole number of dashes fits each line, with half a gap at either end.
    fn dashes(lines: &[[DVec3; 2]], parameters: DashParameters) -> impl Iterator<Item = [Vec3; 2]> {
        let gap = f64::from(parameters.dash_gap);
        let period = f64::from(parameters.dash_length) + gap;
        let shares = [gap / 2.0 / period, 1.0 - gap / 2.0 / period];
        let most = if gap == 0.0 { 1.0 } else { MAX_DASHES };
        lines.iter().filter(|[from, to]| from != to).flat_map(move |&[from, to]| {
            let count = (from.distance(to) / period).round().clamp(1.0, most);
            (0..count as usize)
                .map(move |dash| shares.map(|share| from.lerp(to, (dash as f64 + share) / count).as_vec3()))
        })
    }

    fn drawn(pairs: &[[DVec3; 2]], unit: LengthUnit) -> Result<Self, Error> {
        let labelled = if pairs.len() <= MAX_LABELLED { pairs } else { &[] };
        let label = |&[from, to]: &[DVec3; 2]| WrittenValue {
            position: from.midpoint(to),
            words: unit.number(from.distance(to), 1),
            points: vec![from, to],
        };
        Ok(Self { lines: memory::cloned(pairs)?, values: labelled.iter().map(label).collect(), ..Self::default() })
    }

    /// The distance, angle or dihedral of two, three or four points.
    pub(super) fn of_points(points: &[DVec3], unit: LengthUnit) -> Self {
        let degrees = |value: f64| (value, format!("{value:.1}°"));
        let ((value, text), position) = match *points {
            [a, b] => ((unit.shown(a.distance(b)), unit.text(a.distance(b))), a.midpoint(b)),
            [a, b, c] => {
                let inwards = (a - b).normalize_or_zero().midpoint((c - b).normalize_or_zero());
                (degrees(analysis::angle([a, b, c])), b + inwards * ANGLE_LABEL_DISTANCE)
            }
            [a, b, c, d] => (degrees(analysis::dihedral([a, b, c, d])), b.midpoint(c)),
            _ => return Self::default(),
        };
        Self {
            value: Some(value),
            lines: points.array_windows().copied().collect(),
            values: vec![WrittenValue { position, words: text.clone(), points: points.into() }],
            text,
            ..Self::default()
        }
    }
}

fn counted(pairs: &[[DVec3; 2]], noun: &str) -> String {
    format!("{} {noun}{}", pairs.len(), if pairs.len() == 1 { "" } else { "s" })
}
