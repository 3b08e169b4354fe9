//! Pictures of any size, drawn a tile at a time.

use std::time::Duration;

use glam::{U8Vec4, UVec2, Vec4};
use rayon::prelude::*;

use super::lighting::LightQuality;
use super::view::FramePlan;
use super::{Error, Look, Renderer, Report, View};
use crate::cull::PixelRect;
use crate::progress::{Progress, memory};

/// The side of a tile, in samples.
const TILE: u32 = 2560;

/// The most samples along each side of a pixel.
const MAX_SUPERSAMPLING: u32 = 8;

/// How long a cancel may wait.
const TIME_SLICE: Duration = Duration::from_millis(50);

impl Renderer {
    /// Draws a view with `supersampling` samples along each side of a pixel, as [`Renderer::pixels`] would give it.
    /// Past 2,560 samples a side, the report has the counts of a picture of that size, and the costs of all tiles.
    pub fn export(&mut self, view: &View, supersampling: u32, progress: &Progress) -> Result<(Vec<u8>, Report), Error> {
        let size = view.picture_size();
        let factor = supersampling.clamp(1, MAX_SUPERSAMPLING);
        // Tiles begin at even pixels, as light may be gathered by squares of four.
        let tile_side = TILE / factor / 2 * 2;
        let tiles = (size + tile_side - 1) / tile_side;
        let whole = FramePlan::new(View { size: (size * factor).into(), moving: false, ..*view });
        let light_reach = if view.look == Look::Studio { LightQuality::reach(whole.target_size.y) } else { 0 };
        let overlap = light_reach + (whole.line_width(0) as u32).next_multiple_of(2);
        let target_size = whole.target_size.min(UVec2::splat(TILE + 2 * overlap));
        let mut pixels = memory::zeroed(size.element_product() as usize)?;

        progress.begin("Drawing")?;
        let mut report = None;
        if tiles != UVec2::ONE {
            let spacing = (whole.target_size.max_element() as f32 / TILE as f32).max(1.0);
            let view = View { look: Look::Plain, ..whole.view };
            report = Some(self.draw_plan(FramePlan { view, target_size, spacing, ..whole }, progress)?);
        }
        for index in 0..tiles.element_product() {
            let low = UVec2::new(index % tiles.x, index / tiles.x) * tile_side;
            let high = (low + tile_side).min(size);
            let part = PixelRect {
                low: (low * factor).saturating_sub(UVec2::splat(overlap)),
                high: (high * factor + overlap).min(whole.target_size),
            };
            let tile = self.draw_plan(FramePlan { target_size, part, ..whole }, progress)?;
            report = Some(report.map_or(tile, |so_far: Report| Report {
                draw_calls: so_far.draw_calls + tile.draw_calls,
                cull_ms: so_far.cull_ms + tile.cull_ms,
                frame_ms: so_far.frame_ms + tile.frame_ms,
                ..so_far
            }));
            let samples = self.read(PixelRect { low: low * factor - part.low, high: high * factor - part.low })?;
            downsample(&samples, factor as usize, &mut pixels, size.x as usize, PixelRect { low, high });
            progress.report((index + 1) as f32 / tiles.element_product() as f32)?;
        }
        Ok((pixels.into_flattened(), report.unwrap_or_default()))
    }

    fn draw_plan(&mut self, plan: FramePlan, progress: &Progress) -> Result<Report, Error> {
        self.begin_plan(plan)?;
        let mut report = Report::default();
        while self.is_busy() {
            progress.check()?;
            report = self.advance(TIME_SLICE)?.unwrap_or(report);
        }
        Ok(report)
    }
}

/// Resolves a tile's samples, bottom row first, into `tile` of a picture that is stored top row first.
fn downsample(samples: &[[u8; 4]], factor: usize, picture: &mut [[u8; 4]], picture_width: usize, tile: PixelRect) {
    let samples_per_line = tile.size().x as usize * factor;
    let rows = picture.par_chunks_mut(picture_width).rev().skip(tile.low.y as usize);
    rows.zip(samples.par_chunks(samples_per_line * factor)).for_each(|(row, samples)| {
        let lines = samples.chunks(samples_per_line);
        for (column, pixel) in row[tile.low.x as usize..tile.high.x as usize].iter_mut().enumerate() {
            *pixel = if factor == 1 {
                unpremultiply(samples[column])
            } else {
                resolve(lines.clone().flat_map(|line| &line[column * factor..][..factor]))
            };
        }
    });
}

/// A premultiplied sample as a pixel with straight alpha. Most are opaque, and so the same.
pub(super) fn unpremultiply(sample @ [.., alpha]: [u8; 4]) -> [u8; 4] {
    if alpha == u8::MAX { sample } else { resolve([sample].iter()) }
}

/// Averages premultiplied samples into one pixel with straight alpha, so that an edge has no fringe.
fn resolve<'a>(samples: impl Iterator<Item = &'a [u8; 4]>) -> [u8; 4] {
    let (sum, count) =
        samples.fold((Vec4::ZERO, 0.0), |(sum, count), &one| (sum + U8Vec4::from(one).as_vec4(), count + 1.0));
    ((sum.truncate() * (255.0 / sum.w.max(1.0))).extend(sum.w / count) + 0.5).as_u8vec4().to_array()
}
