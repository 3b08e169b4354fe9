//! Dynamic resolution: decides how coarse a frame must be to keep up while the view moves, from what frames have cost.

use glam::UVec2;

/// After a frame of this many ms, the next might take over 33.
const SLOW_MS: f64 = 28.0;

/// A coarse frame aims at 60 FPS as long as it has so many rows.
const FLUENT_MIN_ROWS: f32 = 256.0;
const FLUENT_MS: f64 = 1000.0 / 60.0;

/// What the window takes of that time, with no GPU, for each million pixels. It is left at most half.
const WINDOW_MS_PER_MEGAPIXEL: f64 = 2.8;

/// What it aims at with fewer, which leaves room for a slow frame.
const TARGET_MS: f64 = 20.0;

/// How many frames in a row must have time to spare before the resolution rises.
const FAST_FRAMES_TO_REFINE: u32 = 3;

/// How coarse a frame is.
#[derive(Debug, Clone, Copy)]
pub struct Coarseness {
    /// Pixels of the picture to a sample, along each axis.
    pub spacing: f32,
    /// The radius in samples under which a BVH node is drawn as an LOD proxy.
    pub lod_radius: f32,
}

/// From fine to coarse.
const STEPS: [Coarseness; 8] = [
    Coarseness { spacing: 1.5, lod_radius: 1.2 },
    Coarseness { spacing: 2.0, lod_radius: 1.4 },
    Coarseness { spacing: 2.5, lod_radius: 1.7 },
    Coarseness { spacing: 3.0, lod_radius: 2.0 },
    Coarseness { spacing: 4.0, lod_radius: 2.2 },
    Coarseness { spacing: 5.0, lod_radius: 2.6 },
    Coarseness { spacing: 7.0, lod_radius: 3.0 },
    Coarseness { spacing: 10.0, lod_radius: 4.0 },
];

/// Where to start when nothing is known.
const DEFAULT_STEP: usize = 3;

#[derive(Debug, Default)]
pub struct DynamicResolution {
    /// The cost of the latest exact frame, if the same settings have drawn one.
    exact_ms: Option<f64>,
    step: Option<usize>,
    /// How many coarse frames in a row had time to spare.
    fast_frames: u32,
}

impl DynamicResolution {
    /// That of a moving frame of a size, unless it can be exact.
    pub fn coarseness(&self, size: UVec2) -> Option<Coarseness> {
        self.exact_ms.is_none_or(|ms| ms > SLOW_MS).then_some(STEPS[self.step(size)])
    }

    fn step(&self, size: UVec2) -> usize {
        self.step.or(self.exact_ms.map(|ms| finest_within_target(ms, 1.0, size))).unwrap_or(DEFAULT_STEP)
    }

    pub fn record_exact(&mut self, ms: f64) {
        self.exact_ms = Some(ms);
    }

    /// The settings have changed, and with them what an exact frame costs.
    pub fn forget_exact(&mut self) {
        self.exact_ms = None;
    }

    /// Gets coarser at once and finer only slowly, so that the picture does not flicker between two steps.
    pub fn record_coarse(&mut self, ms: f64, size: UVec2) {
        let step = self.step(size);
        let finest = finest_within_target(ms, STEPS[step].spacing, size);
        self.fast_frames = if finest < step { self.fast_frames + 1 } else { 0 };
        let is_slow = ms > SLOW_MS / TARGET_MS * target_ms(STEPS[step], size);
        self.step = Some(if is_slow {
            finest
        } else if self.fast_frames >= FAST_FRAMES_TO_REFINE {
            self.fast_frames = 0;
            step - 1
        } else {
            step
        });
    }
}

/// The finest step to meet the target, if a frame at `spacing` took `ms`. The cost goes as the number of samples.
fn finest_within_target(ms: f64, spacing: f32, size: UVec2) -> usize {
    let is_within = |&step: &Coarseness| ms * f64::from(spacing / step.spacing).powi(2) < target_ms(step, size);
    STEPS.iter().position(is_within).unwrap_or(STEPS.len() - 1)
}

/// What a frame at a step may take. That is less while the next coarser step still has enough rows.
fn target_ms(step: Coarseness, size: UVec2) -> f64 {
    let window_ms = WINDOW_MS_PER_MEGAPIXEL * size.as_dvec2().element_product() / 1e6;
    let coarser = STEPS.iter().find(|coarser| coarser.spacing > step.spacing);
    if coarser.is_some_and(|coarser| size.y as f32 / coarser.spacing >= FLUENT_MIN_ROWS) {
        FLUENT_MS - window_ms.min(FLUENT_MS / 2.0)
    } else {
        TARGET_MS
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZE: UVec2 = UVec2::new(1280, 720);

    #[test]
    fn is_exact_only_while_that_is_smooth() {
        let mut resolution = DynamicResolution::default();
        for (ms, coarse) in [(12.0, false), (34.0, true), (26.0, false)] {
            resolution.record_exact(ms);
            assert_eq!(resolution.coarseness(SIZE).is_some(), coarse);
        }
        resolution.forget_exact();
        assert!(resolution.coarseness(SIZE).is_some());
    }

    #[test]
    fn a_large_picture_gives_up_rows_for_60_fps_but_only_so_many() {
        let size = 2 * SIZE;
        let settled_spacing = |exact: f64| {
            let mut resolution = DynamicResolution::default();
            for _ in 0..40 {
                resolution.record_coarse(exact / f64::from(resolution.coarseness(size).unwrap().spacing).powi(2), size);
            }
            resolution.coarseness(size).unwrap().spacing
        };
        assert_eq!([30.0, 120.0, 400.0, 900.0].map(settled_spacing), [2.0, 4.0, 5.0, 7.0]);
    }

    #[test]
    fn settles_on_one_smooth_step() {
        for exact in [40.0, 100.0, 400.0, 1500.0] {
            let mut resolution = DynamicResolution::default();
            let frame = |_| {
                let spacing = resolution.coarseness(SIZE).unwrap().spacing;
                let ms = 3.0 + exact / f64::from(spacing * spacing);
                resolution.record_coarse(ms, SIZE);
                ms
            };
            let times: Vec<f64> = (0..40).map(frame).collect();
            assert!(times[2..].iter().all(|&ms| ms <= 33.0), "{times:?}");
            let least_target = target_ms(STEPS[0], SIZE);
            assert!(times[12..].iter().all(|&ms| ms == times[12] && ms > least_target / 2.0), "{times:?}");
        }
    }
}
