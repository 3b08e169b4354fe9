//! A cubic Hermite spline along the residues of a chain, and the twist of the ribbon about it.

use std::f32::consts::PI;

use glam::Vec3;

use super::Motif;
use super::sweep::PathFrame;
use crate::progress::Stopped;
use crate::progress::memory::{self, TryCollect, TryGrow};

/// The factor by which a cubic's tangents exceed half the chord, if it is to follow a circle in steps of 100°.
const HELIX_ROUNDING: f32 = 1.89;
/// How far the points of loops move towards a smoother curve. They stay about within the tube.
const LOOP_SMOOTHING: f32 = 0.3;
const NUCLEIC_SMOOTHING: f32 = 0.6;
/// How far the ends of a chain run straight on, relative to an end that needs room for an arrow.
const END_EXTENSION: f32 = 0.4;
/// The weight of the axis that a residue at the end of a helix suggests, relative to one inside it.
const HELIX_END_WEIGHT: f32 = 0.05;
/// How often each ribbon's direction is averaged with its neighbours'.
const SIDE_SMOOTHING_PASSES: usize = 2;
/// The Gauss-Seidel iterations that solve for the tangents.
const TANGENT_ITERATIONS: usize = 4;
/// A vector whose squared length is less than this has no direction to speak of.
const MIN_LENGTH_SQUARED: f32 = 1e-6;

/// What a residue gives to the spline.
#[derive(Clone, Copy)]
pub struct ControlPoint {
    pub motif: Motif,
    pub position: Vec3,
    /// Whether the spline must pass through it, since a side chain starts there.
    pub is_pinned: bool,
    /// A direction in which the ribbon should be wide, of either sign.
    pub across: Option<Vec3>,
    /// An even number of segments.
    pub segments: usize,
}

/// The angle by which one frame must turn about its tangent.
#[derive(Clone, Copy)]
struct TwistKey {
    frame: usize,
    angle: f32,
}

/// The frames that divide each residue into its segments. The last of each residue is the first of the next.
pub fn frames(controls: &[ControlPoint]) -> Result<Vec<PathFrame>, Stopped> {
    let points = smoothed(controls)?;
    let sides = sides(controls, &points)?;
    let tangents = tangents(controls, &points, &sides)?;
    let mut frames: Vec<PathFrame> =
        memory::with_capacity(controls.iter().map(|control| control.segments).sum::<usize>() + 1)?;
    let mut twist_keys: Vec<TwistKey> = Vec::new();
    for (index, control) in controls.iter().enumerate() {
        for step in 0..control.segments + usize::from(index + 1 == controls.len()) {
            let offset = step as f32 / control.segments as f32 - 0.5;
            let from = if offset < 0.0 { index.wrapping_sub(1) } else { index };
            let (centre, velocity) = match points.get(from..).zip(tangents.get(from..)) {
                Some((&[a, b, ..], &[u, v, ..])) => hermite([a, b], [u, v], offset.rem_euclid(1.0)),
                // The ends run straight on, far enough for an arrow.
                _ => (
                    points[index]
                        + tangents[index] * offset * if control.motif == Motif::Strand { 1.0 } else { END_EXTENSION },
                    tangents[index],
                ),
            };
            // The frames are first made by parallel transport, which has no twist.
            let tangent = velocity.try_normalize().or(frames.last().map(|last| last.tangent)).unwrap_or(Vec3::X);
            let transported = frames.last().and_then(|last| across(last.side, tangent));
            let side = transported.unwrap_or_else(|| tangent.any_orthonormal_vector());
            if let Some(wanted) = sides[index].filter(|_| 2 * step == control.segments) {
                let turn = wanted.dot(tangent.cross(side)).atan2(wanted.dot(side));
                let last = twist_keys.last().map_or(turn, |last| last.angle);
                twist_keys
                    .try_push(TwistKey { frame: frames.len(), angle: turn + ((last - turn) / PI).round() * PI })?;
            }
            frames.push(PathFrame { centre, tangent, side });
        }
    }
    twist(&mut frames, &twist_keys);
    Ok(frames)
}

/// Turns some frames by given angles, and those between them evenly.
fn twist(frames: &mut [PathFrame], twist_keys: &[TwistKey]) {
    let mut next = 0;
    for (index, frame) in frames.iter_mut().enumerate().filter(|_| !twist_keys.is_empty()) {
        next += usize::from(twist_keys.get(next).is_some_and(|turn| turn.frame < index));
        let from = twist_keys[next.saturating_sub(1)];
        let to = twist_keys[next.min(twist_keys.len() - 1)];
        let fraction = index.saturating_sub(from.frame) as f32 / (to.frame - from.frame).max(1) as f32;
        let (sin, cos) = (from.angle + (to.angle - from.angle) * fraction).sin_cos();
        frame.side = frame.side * cos + frame.tangent.cross(frame.side) * sin;
    }
}

/// The residues' points, with the pleats of strands smoothed away.
fn smoothed(controls: &[ControlPoint]) -> Result<Vec<Vec3>, Stopped> {
    let point = |(index, control): (usize, &ControlPoint)| {
        let Some([before, _, after]) = controls.get(index.wrapping_sub(1)..index + 2) else { return control.position };
        let fraction = match control.motif {
            _ if control.is_pinned => 0.0,
            Motif::Helix => 0.0,
            Motif::Loop => LOOP_SMOOTHING,
            Motif::Nucleic => NUCLEIC_SMOOTHING,
            Motif::Strand => 1.0,
        };
        control.position.lerp(before.position.midpoint(after.position), fraction / 2.0)
    };
    controls.iter().enumerate().map(point).try_collect_vec()
}

/// In which direction each residue's ribbon is wide: along the axis of a helix, and in the plane of a sheet.
fn sides(controls: &[ControlPoint], points: &[Vec3]) -> Result<Vec<Option<Vec3>>, Stopped> {
    let bend = |index: usize| match controls.get(index.wrapping_sub(1)..index + 2)? {
        [before, this, after] => Some(before.position + after.position - 2.0 * this.position),
        _ => None,
    };
    let is_helix = |index: usize| controls.get(index).is_some_and(|control| control.motif == Motif::Helix);
    let own = |(index, control): (usize, &ControlPoint)| match control.motif {
        Motif::Loop => None,
        Motif::Helix => {
            let is_inside = (index.wrapping_sub(1)..index + 3).all(is_helix) && index > 0;
            Some(bend(index)?.cross(bend(index + 1)?).try_normalize()? * if is_inside { 1.0 } else { HELIX_END_WEIGHT })
        }
        Motif::Strand => across(
            control.across.or_else(|| Some(bend(index)?.cross(chord(points, index))))?,
            chord(points, index).try_normalize()?,
        ),
        Motif::Nucleic => control.across?.cross(chord(points, index)).try_normalize(),
    };
    let mut sides: Vec<Option<Vec3>> = controls.iter().enumerate().map(own).try_collect_vec()?;
    for _ in 0..SIDE_SMOOTHING_PASSES {
        let blend = |index: usize| {
            let alike = |other: usize| {
                sides.get(other).filter(|_| controls[other].motif == controls[index].motif).copied().flatten()
            };
            let terms = [alike(index), alike(index.wrapping_sub(1)), alike(index + 1)].into_iter().flatten();
            terms.reduce(|sum, term| sum + term * sum.dot(term).signum())
        };
        sides = (0..sides.len()).map(blend).try_collect_vec()?;
    }
    sides.into_iter().map(|side| side?.try_normalize()).try_collect_vec()
}

/// The tangents of a spline whose curvature is continuous, but for those in helices, which make them round.
fn tangents(controls: &[ControlPoint], points: &[Vec3], sides: &[Option<Vec3>]) -> Result<Vec<Vec3>, Stopped> {
    let last = points.len() - 1;
    let mut tangents: Vec<Vec3> = (0..=last).map(|index| chord(points, index)).try_collect_vec()?;
    for index in (0..TANGENT_ITERATIONS).flat_map(|_| 0..=last).filter(|_| last > 0) {
        let chord = chord(points, index);
        let is_helix = |index: usize| controls.get(index).is_some_and(|control| control.motif == Motif::Helix);
        tangents[index] = match sides[index] {
            _ if index == 0 || index == last => (3.0 * chord - tangents[if index == 0 { 1 } else { last - 1 }]) / 2.0,
            Some(axis) if (index - 1..index + 2).all(is_helix) => {
                chord + chord.reject_from_normalized(axis) * (HELIX_ROUNDING - 1.0)
            }
            _ => (6.0 * chord - tangents[index - 1] - tangents[index + 1]) / 4.0,
        };
    }
    Ok(tangents)
}

/// The mean step along the chain at a point.
fn chord(points: &[Vec3], index: usize) -> Vec3 {
    let before = index.saturating_sub(1);
    let after = (index + 1).min(points.len() - 1);
    (points[after] - points[before]) / (after - before).max(1) as f32
}

/// The unit vector nearest to a direction that is at right angles to a unit tangent.
fn across(direction: Vec3, tangent: Vec3) -> Option<Vec3> {
    let across = direction.reject_from_normalized(tangent);
    (across.length_squared() > MIN_LENGTH_SQUARED).then(|| across.normalize())
}

/// The point and velocity of the cubic between two points with given tangents.
fn hermite([a, b]: [Vec3; 2], [u, v]: [Vec3; 2], t: f32) -> (Vec3, Vec3) {
    let quadratic = 3.0 * (b - a) - 2.0 * u - v;
    let cubic = 2.0 * (a - b) + u + v;
    (a + (u + (quadratic + cubic * t) * t) * t, u + (2.0 * quadratic + 3.0 * cubic * t) * t)
}
