//! When the interface is run and when the window is repainted. With no GPU, each takes from the renderer's time.

use std::time::{Duration, Instant};

/// How long the pointer's moves may wait for the renderer, which could not follow them before its frame is done.
const MOTION_DELAY: Duration = Duration::from_millis(30);
/// How often the interface is brought up to date while work goes on, unless there is input.
pub(super) const BUSY_REFRESH: Duration = Duration::from_millis(100);

pub(super) struct RepaintSchedule {
    /// When the interface must next be run.
    pub due: Option<Instant>,
    /// Whether the pointer has moved since it last ran.
    has_moved: bool,
    last_input: Instant,
    last_paint: Instant,
}

impl RepaintSchedule {
    pub fn new() -> Self {
        let now = Instant::now();
        Self { due: Some(now), has_moved: false, last_input: now, last_paint: now }
    }

    pub fn run_within(&mut self, delay: Duration) {
        self.due = self.due.into_iter().chain(Instant::now().checked_add(delay)).min();
    }

    pub fn notice_input(&mut self, is_motion: bool) {
        self.last_input = Instant::now();
        self.has_moved = self.has_moved || is_motion;
        self.run_within(if is_motion { MOTION_DELAY } else { Duration::ZERO });
    }

    /// The interface has run, and asks for its next pass after `delay`. In a drag it would ask without end.
    pub fn notice_pass(&mut self, delay: Duration, is_dragged: bool) {
        self.due = None;
        self.has_moved = false;
        self.run_within(if is_dragged { delay.max(MOTION_DELAY) } else { delay });
    }

    pub fn notice_paint(&mut self) {
        self.last_paint = Instant::now();
    }

    /// Whether the interface is to be run now. The pointer's moves are, if the renderer `can_follow` them.
    pub fn is_due(&self, can_follow: bool) -> bool {
        self.due.is_some_and(|due| due <= Instant::now()) || self.has_moved && can_follow
    }

    /// Whether, while work goes on, a change to the panels is worth a repaint of its own.
    pub fn is_repaint_worthwhile(&self, picture_is_near: bool) -> bool {
        self.last_input.elapsed() < BUSY_REFRESH && !picture_is_near || self.last_paint.elapsed() >= BUSY_REFRESH
    }
}
