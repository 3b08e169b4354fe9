//! Picks the culling level that is faster here and now, from what frames have cost.
//!
//! With no GPU, occlusion culling on the CPU wins by far; with a fast one it may lose. Both give the same picture, so
//! the slower is tried again now and then, as rarely as it takes to keep what trials waste to a small part of all time.

use crate::cull::Level;

/// A trial waits until frames have taken this many times what the last one wasted.
const TRIAL_BACKOFF: f64 = 30.0;

/// A trial counts as having wasted at least this part of a frame, so that two equal levels do not alternate.
const MIN_WASTE: f64 = 0.1;

/// A frame by frustum alone is abandoned once it would take this many times as long as occlusion culling.
const ABANDON_FACTOR: f64 = 1.5;

/// The level to use for one frame.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CullChoice {
    pub level: Level,
    /// A frame by frustum alone is abandoned for occlusion culling once it is clear that it would take this long.
    pub limit_ms: Option<f64>,
}

#[derive(Debug, Default)]
pub struct AutoCull {
    /// The latest cost of each level, once known.
    frustum_ms: Option<f64>,
    full_ms: Option<f64>,
    /// Whether a frame has been drawn. The first pays for compiling shaders, and says nothing of later ones.
    is_warm: bool,
    /// The time that frames must take before the next trial.
    until_trial_ms: f64,
}

impl AutoCull {
    /// Occlusion culling comes first, because its cost is bounded by the picture's size rather than the scene's.
    pub fn choose(&self, may_try: bool) -> CullChoice {
        let is_trial = may_try && self.until_trial_ms <= 0.0;
        let by_frustum = self.full_ms.is_some() && self.is_frustum_faster() != is_trial;
        CullChoice {
            level: if by_frustum { Level::Frustum } else { Level::Full },
            limit_ms: self.full_ms.map(|ms| ABANDON_FACTOR * ms),
        }
    }

    /// Notes a frame that was finished.
    pub fn record_finished(&mut self, level: Level, ms: f64) {
        if !std::mem::replace(&mut self.is_warm, true) {
            return;
        }
        let best_ms = if self.is_frustum_faster() { self.frustum_ms } else { self.full_ms };
        let was_trial = (level == Level::Frustum) != self.is_frustum_faster();
        *if level == Level::Frustum { &mut self.frustum_ms } else { &mut self.full_ms } = Some(ms);
        self.until_trial_ms = match best_ms {
            Some(best_ms) if was_trial => TRIAL_BACKOFF * (ms - best_ms).max(MIN_WASTE * best_ms),
            _ => self.until_trial_ms - ms,
        };
    }

    /// Notes a frame by frustum alone that was abandoned after `ms`.
    pub fn record_abandoned(&mut self, ms: f64) {
        self.frustum_ms = None;
        self.until_trial_ms = TRIAL_BACKOFF * ms;
    }

    fn is_frustum_faster(&self) -> bool {
        self.frustum_ms.zip(self.full_ms).is_some_and(|(frustum, full)| frustum < full)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The time that `frames` take when the levels cost what `costs` says, and a frame that is too slow shows it in 4 ms.
    fn spend(auto_cull: &mut AutoCull, frames: usize, mut costs: impl FnMut(usize) -> [f64; 2]) -> f64 {
        let frame = |frame| {
            let [frustum, full] = costs(frame);
            let choice = auto_cull.choose(true);
            let mut level = choice.level;
            let mut wasted = 0.0;
            if let Some(limit) = choice.limit_ms.filter(|&limit| level == Level::Frustum && frustum > limit) {
                level = Level::Full;
                wasted = limit.min(4.0);
                auto_cull.record_abandoned(wasted);
            }
            let ms = if level == Level::Full { full } else { frustum };
            auto_cull.record_finished(level, ms);
            wasted + ms
        };
        (0..frames).map(frame).sum()
    }

    #[test]
    fn stays_within_a_tenth_of_the_better_level() {
        let machines = [[3000.0, 40.0], [120.0, 12.0], [0.4, 3.0], [7.0, 60.0], [2.0, 2.1], [2.4, 2.0], [62.0, 50.0]];
        for costs @ [frustum, full] in machines {
            let mut auto_cull = AutoCull::default();
            spend(&mut auto_cull, 3, |_| costs);
            let spent = spend(&mut auto_cull, 500, |_| costs);
            assert!(spent < 1.1 * 500.0 * f64::min(frustum, full), "{costs:?}: {spent} ms");
        }
    }

    #[test]
    fn follows_a_change_of_view_both_ways() {
        let mut auto_cull = AutoCull::default();
        for (costs, level) in
            [([2.0, 20.0], Level::Frustum), ([200.0, 25.0], Level::Full), ([1.0, 9.0], Level::Frustum)]
        {
            let spent = spend(&mut auto_cull, 2000, |_| costs);
            assert_eq!(auto_cull.choose(false).level, level);
            assert!(spent < 1.1 * 2000.0 * costs[0].min(costs[1]), "{costs:?}: {spent} ms");
        }
    }

    #[test]
    fn recovers_from_noise() {
        let mut auto_cull = AutoCull::default();
        let mut random = fastrand::Rng::with_seed(1);
        let mut best = 0.0;
        let spent = spend(&mut auto_cull, 5000, |_| {
            let noise = if random.u8(..50) == 0 { 3.0 } else { 1.0 + 0.1 * random.f64() };
            best += 5.0 * noise;
            [5.0 * noise, 20.0 * noise]
        });
        assert!(spent < 1.1 * best, "{spent} ms against {best}");
    }

    #[test]
    fn is_not_misled_by_a_first_frame_that_compiles_shaders() {
        let spent = spend(&mut AutoCull::default(), 10, |frame| [86.0, if frame == 0 { 200.0 } else { 7.0 }]);
        assert!(spent < 200.0 + 1.1 * 9.0 * 7.0, "{spent} ms");
    }

    #[test]
    fn never_tries_while_the_view_moves() {
        let mut auto_cull = AutoCull::default();
        (0..100).for_each(|_| auto_cull.record_finished(Level::Full, 10.0));
        assert_eq!([false, true].map(|may_try| auto_cull.choose(may_try).level), [Level::Full, Level::Frustum]);
    }
}
