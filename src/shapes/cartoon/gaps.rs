//! Dashes across the residues that a chain lacks. They run straight, as nothing is known of the path.

use glam::Vec3;

use super::sweep::{CrossSection, PathFrame, Sweep, Taper, TubeEnd};
use crate::progress::Stopped;

/// From the middle of one dash to that of the next, in radii of a loop.
const PERIOD_IN_RADII: f32 = 5.5;
/// The share of that which the straight part of a dash takes.
const DASH_SHARE: f32 = 0.35;
/// The radius of a dash over that of a loop.
const THINNING: f32 = 0.75;
/// A longer gap has longer dashes.
const MAX_DASHES: f32 = 64.0;

/// Where a cartoon stops.
#[derive(Clone, Copy)]
pub struct GapEnd {
    /// The atom whose colour the nearer dashes have.
    pub atom: u32,
    pub position: Vec3,
    pub loop_radius: f32,
}

pub fn draw([from, to]: [GapEnd; 2], sweep: &mut Sweep) -> Result<(), Stopped> {
    let loop_radius = from.loop_radius.min(to.loop_radius);
    let (tangent, length) = (to.position - from.position).normalize_and_length();
    let periods = (length / (PERIOD_IN_RADII * loop_radius)).round().clamp(2.0, MAX_DASHES);
    let section = CrossSection::round(THINNING * loop_radius);
    let side = tangent.any_orthonormal_vector();
    // The cartoon's own ends stand for the first dash and the last.
    for dash in (1..periods as usize).map(|dash| dash as f32) {
        let [start, end] = [-DASH_SHARE, DASH_SHARE].map(|offset| PathFrame {
            centre: from.position.lerp(to.position, (dash + offset / 2.0) / periods),
            tangent,
            side,
        });
        sweep.atom = if 2.0 * dash <= periods { from.atom } else { to.atom };
        sweep.cap(start, section, TubeEnd::First)?;
        sweep.ring(end, section, Taper::default())?;
        sweep.cap(end, section, TubeEnd::Last)?;
    }
    Ok(())
}
