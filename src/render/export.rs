//! Pictures of any size, drawn a tile at a time.

use std::time::Duration;

use glam::{U8Vec4, UVec2, Vec4};
use rayon::prelude::*;

use super::view::{CENTRE, Plan};
use super::{Error, Renderer, Report, View};
use crate::cull::Rect;
use crate::progress::Progress;

/// The side of a tile, in samples.
const TILE: u32 = 2560;

/// How long a cancel may wait.
const SLICE: Duration = Duration::from_millis(50);

impl Renderer {
    /// Draws a view with `supersampling` samples along each side of a pixel, as [`Renderer::pixels`] would give it.
    /// Past 2,560 samples a side, the report has the counts of a picture of that size, and the costs of all tiles.
    pub fn export(&mut self, view: &View, supersampling: u32, progress: &Progress) -> Result<(Vec<u8>, Report), Error> {
        let (size, factor) = (view.picture(), supersampling.clamp(1, 8));
        let side = TILE / factor;
        let whole = Plan::new(View { size: (size * factor).into(), moving: false, ..*view }, &self.figure);
        let (tiles, margin) = ((size + side - 1) / side, whole.line_width() as u32);
        let canvas = whole.canvas.min(UVec2::splat(TILE + 2 * margin));
        progress.require(4 * size.element_product() as usize + 4 * canvas.element_product() as usize)?;
        let mut pixels = vec![[0; 4]; size.element_product() as usize];

        progress.begin("Drawing")?;
        let mut report = None;
        if tiles != UVec2::ONE {
            // Ambient shade is found once, for the whole picture, so that it has no seams.
            let spacing = (whole.canvas.max_element() as f32 / TILE as f32).max(1.0);
            report = Some(self.carry_out(Plan { canvas, spacing, samples: CENTRE, ..whole }, progress)?);
        }
        for index in 0..tiles.element_product() {
            let low = UVec2::new(index % tiles.x, index / tiles.x) * side;
            let high = (low + side).min(size);
            let part = Rect {
                low: (low * factor).saturating_sub(UVec2::splat(margin)),
                high: (high * factor + margin).min(whole.canvas),
            };
            let tile = self.carry_out(Plan { canvas, part, ..whole }, progress)?;
            report = Some(report.map_or(tile, |so_far: Report| Report {
                draw_calls: so_far.draw_calls + tile.draw_calls,
                cull_ms: so_far.cull_ms + tile.cull_ms,
                frame_ms: so_far.frame_ms + tile.frame_ms,
                ..so_far
            }));
            let samples = self.read(Rect { low: low * factor - part.low, high: high * factor - part.low });
            let rows = pixels.par_chunks_mut(size.x as usize).rev().skip(low.y as usize);
            rows.zip(samples.par_chunks(((high.x - low.x) * factor * factor) as usize)).for_each(|(row, samples)| {
                let (factor, lines) = (factor as usize, samples.chunks(samples.len() / factor as usize));
                for (column, pixel) in row[low.x as usize..high.x as usize].iter_mut().enumerate() {
                    *pixel = if factor == 1 {
                        straight(samples[column])
                    } else {
                        resolve(lines.clone().flat_map(|line| &line[column * factor..][..factor]))
                    };
                }
            });
            progress.report((index + 1) as f32 / tiles.element_product() as f32)?;
        }
        Ok((pixels.into_flattened(), report.unwrap_or_default()))
    }

    fn carry_out(&mut self, plan: Plan, progress: &Progress) -> Result<Report, Error> {
        self.begin_plan(plan)?;
        let mut report = Report::default();
        while self.is_busy() {
            progress.check()?;
            report = self.advance(SLICE).unwrap_or(report);
        }
        Ok(report)
    }
}

/// A premultiplied sample as a pixel. Most are opaque, and so the same.
pub(super) fn straight(sample: [u8; 4]) -> [u8; 4] {
    if sample[3] == 255 { sample } else { resolve([sample].iter()) }
}

/// Averages premultiplied samples into one straight pixel, so that an edge has no fringe.
fn resolve<'a>(samples: impl Iterator<Item = &'a [u8; 4]>) -> [u8; 4] {
    let (sum, count) =
        samples.fold((Vec4::ZERO, 0.0), |(sum, count), &one| (sum + U8Vec4::from(one).as_vec4(), count + 1.0));
    ((sum.truncate() * (255.0 / sum.w.max(1.0))).extend(sum.w / count) + 0.5).as_u8vec4().to_array()
}
