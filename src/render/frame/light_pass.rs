//! Makes the light map of one composite layer from its visibility buffer, in steps that can be paused.

use std::time::Instant;

use glam::UVec2;

use super::FrameContext;
use super::resources::{FrameResources, ShadedLayer};
use super::visibility_pass::ms_since;
use crate::cull::PixelRect;
use crate::render::light::{LightGrid, LightPasses, LitLayer, OccluderKey};
use crate::render::opengl::gl;
use crate::render::view::FramePlan;
use crate::render::{Error, View};
use crate::shapes::Figure;

/// About how many texels are drawn between two looks at the clock.
const TEXELS_PER_STEP: u32 = 1 << 15;

/// Steps are whole bands of so many rows, which suits a rasteriser's tiles.
const BAND: u32 = 32;

/// All that a finished light map depends on.
#[derive(PartialEq)]
pub struct LightKey {
    view: View,
    part: PixelRect,
    is_opaque: bool,
    occluders: OccluderKey,
}

impl LightKey {
    pub fn new(plan: &FramePlan, figure: &Figure, layer: usize) -> Self {
        let View { camera, size, clip, cull, frozen, effects, .. } = plan.view;
        // The level of culling shows only once it is frozen.
        let cull = frozen.and(cull);
        let view = View { clip, cull, frozen, effects: effects.of_light_map(), ..View::new(camera, size) };
        let lit = LitLayer::new(figure, layer, &view);
        Self { view, part: plan.part, is_opaque: lit.layer.opacity() == 1.0, occluders: lit.occluders.key() }
    }
}

#[derive(Default)]
pub struct LightPass {
    /// How many rows of texels have been gathered, and after those filtered, once it has begun.
    rows_done: Option<u32>,
    /// The time so far that the next moving frame would not take, and that so says nothing of culling or of the resolution.
    pub extra_ms: f64,
}

impl LightPass {
    /// Works until it is done, which it tells, or until the deadline has passed. A draft is done at once.
    pub fn advance(
        &mut self,
        context: &mut FrameContext,
        plan: &FramePlan,
        peel: usize,
        shaded: &ShadedLayer,
        deadline: Option<Instant>,
    ) -> Result<bool, Error> {
        let FrameContext { figure, buffers, resources, maps, .. } = context;
        let layer = resources.peels[peel].layer;
        let key = LightKey::new(plan, figure, layer);
        if !plan.is_draft && resources.targets.light_keys[layer].as_ref() == Some(&key) {
            return Ok(true);
        }
        resources.targets.light_keys[layer] = None;
        let lit = LitLayer::new(figure, layer, &plan.view);
        let maps = &mut maps[layer];
        let quality = plan.light_quality(lit.layer, !resources.is_llvmpipe);
        let grid = LightGrid { view_projection: &shaded.view_projection, quality };
        let texels = grid.coverage(&shaded.coverage);
        let is_first_step = self.rows_done.is_none();
        if is_first_step {
            resources.draw_surfaces(figure, peel, &buffers[layer], grid, &texels);
            resources.targets.light.clear(layer, grid, &texels);
        }
        let start = Instant::now();
        if is_first_step {
            maps.adapt(&lit);
        }
        let rows_done = self.rows_done.get_or_insert(0);

        let FrameResources { gl, draw_calls, targets, light_programs: Some(programs), .. } = &**resources else {
            return Ok(true);
        };
        let passes = LightPasses {
            draw_calls,
            programs,
            targets: &targets.light,
            grid,
            camera: &plan.view.camera,
            rows: plan.rows(),
        };
        if plan.is_draft {
            let recurs = maps.may_lag(&plan.view);
            let sources = maps.draft(gl, &lit)?;
            self.extra_ms += if recurs { 0.0 } else { ms_since(start) };
            passes.gather(&sources, &texels);
            passes.filter(&sources, layer, &texels);
            return Ok(true);
        }
        let size = grid.size();
        if let Some(sources) = maps.finish(gl, &lit, quality, deadline)? {
            let step = deadline.map_or(size.y, |_| (TEXELS_PER_STEP / size.x + 1).next_multiple_of(BAND));
            while *rows_done < 2 * size.y {
                let low = *rows_done % size.y;
                let band = PixelRect { low: UVec2::new(0, low), high: size.with_y(size.y.min(low + step)) };
                let texels = texels.map(|rect| rect.intersection(band));
                if *rows_done < size.y {
                    passes.gather(&sources, &texels);
                } else {
                    passes.filter(&sources, layer, &texels);
                }
                gl::finish(gl);
                *rows_done += band.size().y;
                if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                    break;
                }
            }
        }
        self.extra_ms += ms_since(start);
        let is_done = *rows_done == 2 * size.y;
        resources.targets.light_keys[layer] = is_done.then_some(key);
        Ok(is_done)
    }
}
