//! What moves the window's view by itself: glides, rocking and the document's movie. None of it changes the document.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Job, POLL};
use crate::scene::{CameraMotion, CameraPose, Scene, ViewState};
use crate::session::{BuiltMovie, Error, Session};

/// The time from one view to the next: at least, and at most while the last has not been drawn.
const MIN_INTERVAL: Duration = Duration::from_millis(15);
const MAX_INTERVAL: Duration = Duration::from_millis(50);

/// How far the movie has been played.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MovieState {
    /// From its start.
    pub seconds: f64,
    /// Whether it goes on.
    pub playing: bool,
}

/// A flight to the document's view.
struct Glide {
    from: ViewState,
    /// The share of its time that has passed.
    share: f64,
}

struct MoviePlayback {
    state: MovieState,
    /// Its time does not pass until its scenes are built.
    job: Option<Job<BuiltMovie>>,
    built: Option<BuiltMovie>,
}

#[derive(Default)]
pub(super) struct Animation {
    /// Whether there is a window in which the camera can be seen to glide.
    pub may_glide: bool,
    glide: Option<Glide>,
    /// For how many seconds the view has rocked.
    rocked: Option<f64>,
    movie: Option<MoviePlayback>,
    /// When time last passed, while anything runs.
    last_tick: Option<Instant>,
    /// Whether a picture has been drawn since.
    is_drawn: bool,
    /// Whether the view then differed from the one before.
    has_moved: bool,
}

impl Animation {
    /// The view of this moment.
    pub fn view(&self, session: &Session) -> ViewState {
        if let Some(MoviePlayback { state, built: Some(built), .. }) = &self.movie {
            return built.timeline.at(state.seconds).view;
        }
        let view = self.gliding_view(session);
        self.rocked.map_or(view, |seconds| view.rocked(CameraMotion::ROCK_DEGREES, seconds))
    }

    /// The same before any rocking.
    pub fn gliding_view(&self, session: &Session) -> ViewState {
        let end = session.shown_view();
        self.glide.as_ref().map_or(*end, |glide| glide.from.flown(end, glide.share))
    }

    /// The movie's scene of this moment, while that is shown in place of the document's.
    pub fn scene(&self) -> Option<&Arc<Scene>> {
        let MoviePlayback { state, built, .. } = self.movie.as_ref()?;
        built.as_ref().map(|built| &built.scenes[built.timeline.at(state.seconds).document])
    }

    pub fn is_moving(&self) -> bool {
        self.has_moved && self.runs()
    }

    fn runs(&self) -> bool {
        match &self.movie {
            Some(movie) => movie.state.playing && movie.built.is_some(),
            None => self.glide.is_some() || self.rocked.is_some(),
        }
    }

    /// Sets out from a view to that of the document, if the camera is elsewhere there.
    pub fn glide_from(&mut self, from: ViewState, session: &Session) {
        if self.may_glide && session.settings().animation_duration > 0.0 && from.pose != session.shown_view().pose {
            self.glide = Some(Glide { from, share: 0.0 });
            self.has_moved = true;
        }
    }

    /// Ends the movie and any glide. Gives the place that a glide had reached.
    pub fn interrupt(&mut self, session: &Session) -> Option<CameraPose> {
        self.end_movie();
        let pose = self.gliding_view(session).pose;
        self.glide.take().map(|_| pose)
    }

    pub fn movie_state(&self) -> Option<MovieState> {
        self.movie.as_ref().map(|movie| movie.state)
    }

    /// The job that builds the movie's scenes.
    pub fn movie_job(&self) -> Option<&Job<BuiltMovie>> {
        self.movie.as_ref()?.job.as_ref()
    }

    /// Plays the movie, or pauses it at some seconds.
    pub fn show_movie(&mut self, session: &Session, pause: Option<f64>) {
        self.glide = None;
        let movie = self.movie.get_or_insert_with(|| MoviePlayback {
            state: MovieState { seconds: 0.0, playing: false },
            job: Some(Job::on(session, |session, progress| session.build_movie(progress))),
            built: None,
        });
        let end = session.document().movie_seconds();
        let resumed = if movie.state.seconds < end { movie.state.seconds } else { 0.0 };
        movie.state = MovieState { seconds: pause.unwrap_or(resumed).clamp(0.0, end), playing: pause.is_none() };
    }

    pub fn end_movie(&mut self) {
        self.movie = None;
    }

    pub fn notice_drawn(&mut self, drawn: &Arc<Scene>) {
        self.is_drawn |= self.scene().is_none_or(|wanted| Arc::ptr_eq(wanted, drawn));
    }

    pub fn next_poll(&self) -> Option<Duration> {
        let interval = if self.is_drawn { MIN_INTERVAL } else { MAX_INTERVAL };
        let tick = self.last_tick.map_or(Duration::ZERO, |tick| interval.saturating_sub(tick.elapsed()));
        self.movie_job().map(|_| POLL).or(self.runs().then_some(tick))
    }

    /// Lets time pass, if a new view is due. Says whether anything has begun or ended.
    pub fn advance(&mut self, session: &Session) -> Result<bool, Error> {
        let has_built = self.collect_movie()?;
        match (session.settings().rock, self.rocked) {
            (true, None) => self.rocked = Some(0.0),
            (false, Some(_)) => {
                self.glide_from(self.view(session), session);
                self.rocked = None;
            }
            _ => {}
        }
        if !self.runs() {
            self.last_tick = None;
        }
        if !self.runs() || self.next_poll() != Some(Duration::ZERO) {
            return Ok(has_built);
        }
        let seconds = self.last_tick.replace(Instant::now()).map_or(0.0, |tick| tick.elapsed().as_secs_f64());
        let before = self.view(session);
        let scene_before = self.scene().map(Arc::as_ptr);
        if let Some(MoviePlayback { state, built: Some(built), .. }) = &mut self.movie {
            state.seconds += seconds;
            if state.seconds >= built.timeline.seconds() {
                self.end_movie();
            }
        }
        self.rocked.iter_mut().for_each(|rocked| *rocked += seconds);
        let duration = f64::from(session.settings().animation_duration).max(f64::EPSILON);
        self.glide.iter_mut().for_each(|glide| glide.share += seconds / duration);
        self.glide.take_if(|glide| glide.share >= 1.0);
        // Each scene of the movie is first drawn as if at rest. Until the renderer knows what that costs, it stays coarse.
        let is_same_scene = self.scene().map(Arc::as_ptr) == scene_before;
        self.has_moved = self.glide.is_some() || is_same_scene && self.view(session) != before;
        self.is_drawn = false;
        Ok(has_built || !self.runs())
    }

    fn collect_movie(&mut self) -> Result<bool, Error> {
        let Some(movie) = &mut self.movie else { return Ok(false) };
        match Job::collect(&mut movie.job, Duration::ZERO) {
            None => return Ok(false),
            Some(Ok(built)) => movie.built = Some(built),
            Some(Err(error)) => {
                self.end_movie();
                return Err(error);
            }
        }
        Ok(true)
    }
}
