//! The player: it counts frames, reads ahead, steps in time, and follows files that grow.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::log::Log;
use super::{Job, MessageKind, POLL};
use crate::model::Structure;
use crate::parameter::ValueType;
use crate::progress::memory::FreedBlockReuse;
use crate::scene::{self, DataSource, Scene};
use crate::session::{Session, WindowSettings};

/// The most bytes that are read ahead, and the most frames. One frame always is.
const AHEAD_BYTES: usize = 32 << 20;
const AHEAD_FRAMES: usize = 8;
/// How often a file that is followed is looked at.
const FOLLOW_INTERVAL: Duration = Duration::from_secs(1);

/// The state of the player.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PlayerState {
    /// The number of frames that are known so far.
    pub frames: usize,
    /// Whether more are being looked for.
    pub counting: bool,
    /// Whether it plays.
    pub playing: bool,
    /// Its speed and stride, and whether it loops and follows.
    pub settings: WindowSettings,
}

impl PlayerState {
    fn frame_after(&self, frame: usize) -> Option<usize> {
        let WindowSettings { movie_loop, stride, follow, .. } = self.settings;
        let next = Some(frame.saturating_add(stride as usize)).filter(|&next| next < self.frames);
        next.or((movie_loop && !self.counting && !follow && frame > 0).then_some(0))
    }
}

/// A frame to come. While the job's outcome is kept, so are its structures in the cache.
struct ReadAhead {
    frame: usize,
    job: Job<Vec<Arc<Structure>>>,
}

#[derive(Default)]
pub(super) struct Player {
    /// When the next frame may be asked for, while it plays.
    due: Option<Instant>,
    /// Whether the newest scene has yet to be drawn.
    is_unseen: bool,
    /// The sources whose frames have been counted, or are being.
    counted: Vec<DataSource>,
    count: Option<Job<usize>>,
    /// When the files that are followed were last looked at.
    last_look: Option<Instant>,
    /// How many frames they had.
    followed_frames: usize,
    ahead: VecDeque<ReadAhead>,
    /// While it plays, each frame takes over the memory of an earlier one.
    reuse: Option<FreedBlockReuse>,
}

impl Player {
    pub fn state(&self, session: &Session) -> PlayerState {
        let settings = session.settings();
        let counting = self.count.is_some() && !settings.follow;
        PlayerState { frames: session.frames_so_far(), counting, playing: self.is_playing(), settings }
    }

    pub fn is_playing(&self) -> bool {
        self.due.is_some()
    }

    pub fn is_unseen(&self) -> bool {
        self.is_unseen
    }

    pub fn play(&mut self, session: &mut Session) {
        let state = self.state(session);
        let is_at_end = state.frame_after(session.document().frame).is_none() && !state.counting;
        if is_at_end && session.scene().is_some() && !state.settings.follow {
            session.show_frame(0);
        }
        self.due = Some(Instant::now());
        self.reuse.get_or_insert_with(FreedBlockReuse::begin);
    }

    pub fn stop(&mut self) {
        self.due = None;
        self.ahead.clear();
        self.reuse = None;
    }

    /// Whether the next frame must wait until the last has been drawn. Whoever waits for it draws nothing meanwhile.
    pub fn holds_back(&self, patience: Duration) -> bool {
        self.is_playing() && self.is_unseen && patience.is_zero()
    }

    pub fn next_poll(&self, session: &Session) -> Option<Duration> {
        let play = self.due.map(|due| due.saturating_duration_since(Instant::now()).max(POLL / 10));
        let follow = session.settings().follow.then(|| self.until_next_look().max(POLL));
        [play, follow, self.count.as_ref().map(|job| 5 * job.next_poll())].into_iter().flatten().min()
    }

    fn until_next_look(&self) -> Duration {
        self.last_look.map_or(Duration::ZERO, |look| FOLLOW_INTERVAL.saturating_sub(look.elapsed()))
    }

    pub fn notice_built(&mut self) {
        self.is_unseen = true;
    }

    /// Frames are counted only after the first picture, and played no faster than they are drawn.
    pub fn notice_drawn(&mut self, session: &Session, drawn: &Arc<Scene>) {
        if !session.scene().is_some_and(|scene| Arc::ptr_eq(scene, drawn)) {
            return;
        }
        self.is_unseen = false;
        if !drawn.document.sources().eq(&self.counted) {
            self.counted = drawn.document.sources().cloned().collect();
            let is_known = session.playing_sources().all(|source| source.is_indexed());
            self.count = (!is_known).then(|| count_frames(session, false));
            self.ahead.clear();
        }
    }

    /// Goes on to the next frame if that is due and the session `is_ready`. Says whether anything has changed.
    pub fn advance(&mut self, session: &mut Session, is_ready: bool, log: &mut Log) -> bool {
        let has_counted = self.collect_count(session, log);
        let state = self.state(session);
        let now = Instant::now();
        if !state.settings.follow {
            self.followed_frames = 0;
        } else if self.count.is_none() && self.until_next_look().is_zero() {
            self.last_look = Some(now);
            self.count = Some(count_frames(session, true));
        }
        let Some(due) = self.due.filter(|_| session.scene().is_some()) else { return has_counted };
        let is_due = is_ready && now >= due;
        match state.frame_after(session.document().frame).filter(|_| is_due) {
            Some(next) => {
                session.show_frame(next);
                self.due = Some(now.max(due + Duration::from_secs_f32(state.settings.movie_fps.recip())));
            }
            None if is_due && !state.counting && !state.settings.follow && !self.is_unseen => {
                self.stop();
                return true;
            }
            None => {}
        }
        self.read_ahead(session, &state);
        has_counted
    }

    fn collect_count(&mut self, session: &mut Session, log: &mut Log) -> bool {
        match Job::collect(&mut self.count, Duration::ZERO) {
            None => return false,
            Some(Ok(frames)) => {
                let has_grown =
                    session.settings().follow && frames > std::mem::replace(&mut self.followed_frames, frames);
                if has_grown && !self.is_playing() && session.document().sources().eq(&self.counted) {
                    session.show_frame(frames - 1);
                }
                let warnings = session.playing_sources().flat_map(|source| source.warnings()).collect();
                log.warn(session.untold(warnings));
            }
            Some(Err(error)) => {
                drop(session.set("follow", &false.into_value()));
                log.say(MessageKind::Error, error);
            }
        }
        true
    }

    /// Reads one frame after another, since a compressed file can only be read in order.
    fn read_ahead(&mut self, session: &Session, state: &PlayerState) {
        let frame_bytes = |structure: &Structure| {
            structure.len() * (size_of::<glam::Vec3>() + size_of::<f32>() * structure.columns.len())
        };
        let files = session.scene().into_iter().flat_map(|scene| &scene.files);
        let bytes: usize = files.map(|file| frame_bytes(&file.structure)).sum();
        let coming = std::iter::successors(Some(session.document().frame), |&frame| state.frame_after(frame));
        let wanted: Vec<usize> = coming.take(1 + (AHEAD_BYTES / bytes.max(1)).clamp(1, AHEAD_FRAMES)).collect();
        self.ahead.retain(|ahead| wanted.contains(&ahead.frame));
        let missing = wanted.into_iter().find(|&frame| self.ahead.iter().all(|ahead| ahead.frame != frame));
        if let Some(frame) = missing.filter(|_| self.ahead.iter().all(|ahead| ahead.job.has_ended())) {
            let job = Job::on(session, move |session, progress| {
                let evaluator = session.evaluator(progress).at(frame);
                session.document().files.iter().map(|file| Ok(evaluator.structure(file)?)).collect()
            });
            self.ahead.push_back(ReadAhead { frame, job });
        }
    }
}

/// Counts the frames of the scene's files, perhaps after looking for new ones.
fn count_frames(session: &Session, refreshes: bool) -> Job<usize> {
    let sources: Vec<_> = session.playing_sources().cloned().collect();
    Job::spawn(move |progress| {
        sources.iter().try_fold(1, |most, source| {
            let frames = if refreshes { source.refresh(progress) } else { source.frames(progress) };
            Ok(most.max(frames.map_err(scene::Error::from)?))
        })
    })
}
