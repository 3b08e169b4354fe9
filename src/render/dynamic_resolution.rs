//! Dynamic resolution: decides how coarse a frame must be to keep up while the view moves, from what frames have cost.

/// After a frame of this many ms, the next might take over 33.
const SLOW_MS: f64 = 28.0;

/// What a coarse frame aims at, which with the window's own work gives 60 FPS …
const FLUENT_MS: f64 = 11.0;
/// … as long as it has so many rows.
const FLUENT_MIN_ROWS: f32 = 320.0;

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
    /// That of a moving frame of so many rows, unless it can be exact.
    pub fn coarseness(&self, rows: u32) -> Option<Coarseness> {
        self.exact_ms.is_none_or(|ms| ms > SLOW_MS).then_some(STEPS[self.step(rows)])
    }

    fn step(&self, rows: u32) -> usize {
        self.step.or(self.exact_ms.map(|ms| finest_within_target(ms, 1.0, rows))).unwrap_or(DEFAULT_STEP)
    }

    pub fn record_exact(&mut self, ms: f64) {
        self.exact_ms = Some(ms);
    }

    /// The settings have changed, and with them what an exact frame costs.
    pub fn forget_exact(&mut self) {
        self.exact_ms = None;
    }

    /// Gets coarser at once and finer only slowly, so that the picture does not flicker between two steps.
    pub fn record_coarse(&mut self, ms: f64, rows: u32) {
        let step = self.step(rows);
        let finest = finest_within_target(ms, STEPS[step].spacing, rows);
        self.fast_frames = if finest < step { self.fast_frames + 1 } else { 0 };
        let is_slow = ms > SLOW_MS / TARGET_MS * target_ms(STEPS[step], rows);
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
fn finest_within_target(ms: f64, spacing: f32, rows: u32) -> usize {
    let is_within = |&step: &Coarseness| ms * f64::from(spacing / step.spacing).powi(2) < target_ms(step, rows);
    STEPS.iter().position(is_within).unwrap_or(STEPS.len() - 1)
}

/// What a frame at a step may take. That is less while the next coarser step still has enough rows.
fn target_ms(step: Coarseness, rows: u32) -> f64 {
    let coarser = STEPS.iter().find(|coarser| coarser.spacing > step.spacing);
    if coarser.is_some_and(|coarser| rows as f32 / coarser.spacing >= FLUENT_MIN_ROWS) { FLUENT_MS } else { TARGET_MS }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_exact_only_while_that_is_smooth() {
        let mut resolution = DynamicResolution::default();
        for (ms, coarse) in [(12.0, false), (34.0, true), (26.0, false)] {
            resolution.record_exact(ms);
            assert_eq!(resolution.coarseness(720).is_some(), coarse);
        }
        resolution.forget_exact();
        assert!(resolution.coarseness(720).is_some());
    }

    #[test]
    fn settles_on_one_smooth_step() {
        for exact in [40.0, 100.0, 400.0, 1500.0] {
            let mut resolution = DynamicResolution::default();
            let frame = |_| {
                let spacing = resolution.coarseness(720).unwrap().spacing;
                let ms = 3.0 + exact / f64::from(spacing * spacing);
                resolution.record_coarse(ms, 720);
                ms
            };
            let times: Vec<f64> = (0..40).map(frame).collect();
            assert!(times[2..].iter().all(|&ms| ms <= 33.0), "{times:?}");
            assert!(times[12..].iter().all(|&ms| ms == times[12] && ms > TARGET_MS / 2.0), "{times:?}");
        }
    }
}
