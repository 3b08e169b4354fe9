//! The player: it counts frames, reads ahead, steps in time, and follows files that grow.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{App, Error, Job, MessageKind, POLL, Playback};
use crate::formats::Source;
use crate::model::Structure;
use crate::scene::{DataSource, Scene};

/// The most bytes and the most frames that are read ahead. One frame always is.
const AHEAD_BYTES: usize = 32 << 20;
const AHEAD_FRAMES: usize = 8;
/// How often a file that is followed is looked at.
const FOLLOW: Duration = Duration::from_secs(1);

/// The state of the player.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Player {
    /// The number of frames that are known so far.
    pub frames: usize,
    /// Whether more are being looked for.
    pub counting: bool,
    /// Whether it plays.
    pub playing: bool,
    /// Whether it starts again after the last frame.
    pub looping: bool,
    /// Whether the files are watched for new frames.
    pub following: bool,
    /// How many frames one step goes.
    pub stride: usize,
    /// The most frames that are shown in a second.
    pub speed: f64,
}

pub(super) struct Transport {
    player: Player,
    /// When the next frame may be asked for.
    due: Instant,
    /// Whether the newest scene has yet to be drawn.
    pub unseen: bool,
    /// The inputs whose frames have been counted, or are being.
    counted: Vec<DataSource>,
    count: Option<Job<usize>>,
    /// When a followed file was last looked at, and how many frames it had.
    looked: (Instant, usize),
    /// The frames to come. While a job's outcome is kept, so are its structures in the memo.
    ahead: VecDeque<(usize, Job<Vec<Arc<Structure>>>)>,
}

impl Default for Transport {
    fn default() -> Self {
        let player = Player {
            frames: 1,
            counting: false,
            playing: false,
            looping: true,
            following: false,
            stride: 1,
            speed: 30.0,
        };
        let now = Instant::now();
        Self {
            player,
            due: now,
            unseen: false,
            counted: Vec::new(),
            count: None,
            looked: (now, 0),
            ahead: VecDeque::new(),
        }
    }
}

impl Transport {
    pub fn stop(&mut self) {
        self.player.playing = false;
        self.ahead.clear();
    }

    /// Whether the next frame must wait until the last has been drawn. Whoever waits for it draws nothing meanwhile.
    pub fn holds_back(&self, patience: Duration) -> bool {
        self.player.playing && self.unseen && patience.is_zero()
    }

    pub fn next_poll(&self) -> Option<Duration> {
        let play = self.player.playing.then(|| self.due.saturating_duration_since(Instant::now()).max(POLL / 10));
        let follow = self.player.following.then(|| FOLLOW.saturating_sub(self.looked.0.elapsed()).max(POLL));
        [play, follow, self.count.as_ref().map(|job| 5 * job.next_poll())].into_iter().flatten().min()
    }
}

impl Player {
    fn after(&self, frame: usize) -> Option<usize> {
        let next = Some(frame.saturating_add(self.stride)).filter(|&next| next < self.frames);
        next.or((self.looping && !self.counting && !self.following && frame > 0).then_some(0))
    }
}

impl App {
    /// The state of the player.
    pub fn player(&self) -> Player {
        let frames = self.sources().map(|source| source.frames_so_far()).fold(1, usize::max);
        let counting = self.transport.count.is_some() && !self.transport.player.following;
        Player { frames, counting, ..self.transport.player }
    }

    fn sources(&self) -> impl Iterator<Item = &Arc<Source>> {
        self.scene.iter().flat_map(|scene| &scene.files).flat_map(|file| &file.source)
    }

    /// To be called after each picture, with its scene. Frames are counted only after the first, and played no faster than drawn.
    pub fn notice_drawn(&mut self, drawn: &Arc<Scene>) {
        let Some(scene) = self.scene.as_ref().filter(|scene| Arc::ptr_eq(scene, drawn)) else { return };
        self.transport.unseen = false;
        if !scene.document.inputs().eq(&self.transport.counted) {
            self.transport.counted = scene.document.inputs().cloned().collect();
            let is_known = self.sources().all(|source| source.is_indexed());
            self.transport.count =
                (!is_known).then(|| Job::on(&scene.document, &self.memo, |moment| Ok(moment.frames()?)));
            self.transport.ahead.clear();
        }
    }

    pub(super) fn work_player(&mut self, playback: Playback) -> Result<(), Error> {
        let is_at_end = self.player().after(self.document.frame).is_none() && !self.player().counting;
        let player = &mut self.transport.player;
        match playback {
            Playback::Play(false) => self.transport.stop(),
            Playback::Play(true) => {
                (player.playing, self.transport.due) = (true, Instant::now());
                if is_at_end && self.scene.is_some() && !player.following {
                    self.document.frame = 0;
                }
            }
            Playback::Loop(on) => player.looping = on,
            Playback::Follow(on) => (player.following, self.transport.looked.1) = (on, 0),
            Playback::Stride(stride @ 1..=1_000_000_000) => player.stride = stride,
            Playback::Speed(speed @ 0.01..=1000.0) => player.speed = speed,
            _ => {
                return Err(Error::Refused(
                    "a stride must be from 1 to a billion, and a speed from 0.01 to 1,000".into(),
                ));
            }
        }
        Ok(())
    }

    /// Says whether anything has changed.
    pub(super) fn advance_player(&mut self) -> bool {
        let counted = self.collect_count();
        let (player, now) = (self.player(), Instant::now());
        if player.following && self.transport.count.is_none() && now >= self.transport.looked.0 + FOLLOW {
            self.transport.looked.0 = now;
            let sources: Vec<_> = self.sources().cloned().collect();
            self.transport.count = Some(Job::on(&self.document, &self.memo, move |moment| {
                for source in sources {
                    source.refresh(moment.progress).map_err(crate::scene::Error::from)?;
                }
                Ok(moment.frames()?)
            }));
        }
        if !player.playing || self.scene.is_none() {
            return counted;
        }
        let is_ready = self.is_idle() && now >= self.transport.due;
        match player.after(self.document.frame).filter(|_| is_ready) {
            Some(next) => {
                self.document.frame = next;
                self.transport.due = now.max(self.transport.due + Duration::from_secs_f64(1.0 / player.speed));
            }
            None if is_ready && !player.counting && !player.following && !self.transport.unseen => {
                self.transport.stop();
                return true;
            }
            None => {}
        }
        self.read_ahead(&player);
        counted
    }

    fn collect_count(&mut self) -> bool {
        match Job::collect(&mut self.transport.count, Duration::ZERO) {
            None => return false,
            Some(Ok(frames)) => {
                let Player { following, playing, .. } = self.transport.player;
                let has_grown = frames > std::mem::replace(&mut self.transport.looked.1, frames);
                if following && has_grown && !playing && self.document.inputs().eq(&self.transport.counted) {
                    self.document.frame = frames - 1;
                }
                self.warn(self.sources().flat_map(|source| source.warnings()).collect());
            }
            Some(Err(error)) => {
                self.transport.player.following = false;
                self.say(MessageKind::Error, error);
            }
        }
        true
    }

    /// Reads one frame after another, since a compressed file can only be read in order.
    fn read_ahead(&mut self, player: &Player) {
        let files = self.scene.iter().flat_map(|scene| &scene.files);
        let bytes: usize = files.map(|file| file.structure.len() * (12 + 4 * file.structure.columns.len())).sum();
        let coming = std::iter::successors(Some(self.document.frame), |&frame| player.after(frame));
        let wanted: Vec<usize> = coming.take(1 + (AHEAD_BYTES / bytes.max(1)).clamp(1, AHEAD_FRAMES)).collect();
        let ahead = &mut self.transport.ahead;
        ahead.retain(|(frame, _)| wanted.contains(frame));
        let missing = wanted.into_iter().find(|frame| ahead.iter().all(|row| row.0 != *frame));
        if let Some(frame) = missing.filter(|_| ahead.iter().all(|row| row.1.has_ended())) {
            let read = move |moment: crate::scene::FrameEvaluator| {
                moment.document.files.iter().map(|file| Ok(moment.at(frame).structure(file)?)).collect()
            };
            ahead.push_back((frame, Job::on(&self.document, &self.memo, read)));
        }
    }
}
