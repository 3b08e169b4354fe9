//! The window's picture, drawn on a thread and in a GL context of its own.
//!
//! So no upload, shader compilation or slow frame keeps the window from its input.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::{Duration, Instant};

use super::progressive::{FrameRequest, FrameUpdate};
use super::{FrameStats, ProgressiveRenderer};
use crate::render::{
    self, DriverLock, PresentedFrame, Presenter, ReleasedFrame, RenderService, Renderer, Snapshot, Transfer,
    WindowContext, WindowRenderer,
};
use crate::scene::Scene;
use crate::session::Error;

/// How long the renderer may work before it looks for a newer request.
const TIME_SLICE: Duration = Duration::from_millis(12);

/// What a frame shows.
struct FrameContent {
    scene: Arc<Scene>,
    snapshot: Snapshot,
}

struct ViewportFrame {
    image: PresentedFrame,
    content: FrameContent,
}

/// From the window's thread to the renderer's.
enum ToRenderer {
    Draw(FrameRequest),
    /// The content comes back too, since freeing a large scene takes too long for the window's thread.
    Release(ReleasedFrame, FrameContent),
}

/// From the renderer's thread to the window's.
struct FromRenderer {
    /// How many requests the renderer had received by then.
    requests_received: u64,
    event: RenderEvent,
}

#[expect(clippy::large_enum_variant, reason = "nearly every event is a frame")]
enum RenderEvent {
    Drawn(ViewportFrame, Option<FrameStats>),
    Failed(render::Error),
    /// Nothing is left to do.
    Idle,
    /// The renderer could not start.
    Ended(render::Error),
}

/// What has come of the requests lately.
#[derive(Default)]
pub struct FrameResults {
    /// The scene of the new picture, if there is one.
    pub drawn: Option<Arc<Scene>>,
    /// Why others could not be drawn.
    pub failures: Vec<render::Error>,
}

/// What the renderer has been asked for, and what it has given.
pub struct ViewportRenderer {
    renderer: WindowRenderer<ToRenderer>,
    presenter: Presenter,
    events: Receiver<FromRenderer>,
    last_request: Option<FrameRequest>,
    requests_sent: u64,
    requests_finished: u64,
    /// Since when a picture has been waited for.
    waiting_since: Option<Instant>,
    shown: Option<ViewportFrame>,
    /// Those that were shown before it. The renderer cannot go on until they are released.
    retired: Vec<ViewportFrame>,
    history: VecDeque<FrameStats>,
}

impl ViewportRenderer {
    /// How many frames are remembered.
    pub const HISTORY: usize = 90;

    /// Starts to draw for a window. It calls `wake` when there is something to collect.
    pub fn new(
        service: &RenderService,
        window: &WindowContext,
        wake: impl Fn() + Send + 'static,
    ) -> Result<Self, Error> {
        let presenter = Presenter::new(window.gl())?;
        let (sender, events) = mpsc::channel();
        let renderer = service.attach(window, move |renderer, transfer, inbox| {
            let send = |requests_received, event| {
                sender.send(FromRenderer { requests_received, event }).map_or((), |()| wake())
            };
            match renderer {
                Ok(renderer) => render_loop(renderer, transfer, &inbox, send),
                Err(error) => send(0, RenderEvent::Ended(error)),
            }
        })?;
        Ok(Self {
            renderer,
            presenter,
            events,
            last_request: None,
            requests_sent: 0,
            requests_finished: 0,
            waiting_since: None,
            shown: None,
            retired: Vec::new(),
            history: VecDeque::new(),
        })
    }

    /// What the window's thread must hold while it calls GL.
    pub fn driver_lock(&self) -> DriverLock {
        self.renderer.window_lock
    }

    /// Says which picture is wanted.
    pub fn request(&mut self, request: Option<FrameRequest>) {
        if let Some(request) = request.filter(|request| self.last_request.as_ref() != Some(request)) {
            self.renderer.send(ToRenderer::Draw(self.last_request.insert(request).clone()));
            self.requests_sent += 1;
            self.waiting_since.get_or_insert_with(Instant::now);
        }
    }

    /// Takes in what the renderer has sent. It fails if the renderer has gone for good.
    ///
    /// To be called once the last picture has been painted, as only this lets the renderer go on. With no GPU, the two
    /// would take each other's cores.
    pub fn collect(&mut self) -> Result<FrameResults, Error> {
        let driver_lock = self.driver_lock();
        for ViewportFrame { image, content } in self.retired.drain(..) {
            let _guard = driver_lock.acquire();
            self.renderer.send(ToRenderer::Release(self.presenter.release(image), content));
        }
        let mut results = FrameResults::default();
        loop {
            let FromRenderer { requests_received, event } = match self.events.try_recv() {
                Ok(message) => message,
                Err(TryRecvError::Empty) => return Ok(results),
                Err(TryRecvError::Disconnected) => return Err(render::Error::Crashed.into()),
            };
            self.waiting_since = (requests_received < self.requests_sent).then(Instant::now);
            match event {
                RenderEvent::Drawn(frame, stats) => {
                    let _guard = driver_lock.acquire();
                    results.failures.extend(self.presenter.load(&frame.image).err());
                    results.drawn = Some(frame.content.scene.clone());
                    self.retired.extend(self.shown.replace(frame));
                    self.history.extend(stats);
                    self.history.drain(..self.history.len().saturating_sub(Self::HISTORY));
                }
                RenderEvent::Failed(error) => results.failures.push(error),
                RenderEvent::Idle => self.requests_finished = requests_received,
                RenderEvent::Ended(error) => return Err(error.into()),
            }
        }
    }

    /// Whether more is to come of what has been asked for.
    pub fn is_busy(&self) -> bool {
        self.requests_finished < self.requests_sent
    }

    /// Whether the renderer is between frames, so that it would begin on a new request at once.
    pub fn is_waiting(&self) -> bool {
        !self.is_busy() || !self.retired.is_empty()
    }

    /// How long the window has waited for a picture.
    pub fn overdue(&self) -> Option<Duration> {
        self.waiting_since.map(|since| since.elapsed())
    }

    /// The first picture of the newest frame.
    pub fn picture(&self) -> Option<&FrameStats> {
        self.history.back()
    }

    /// The first picture of each recent frame, oldest first.
    pub fn history(&self) -> &VecDeque<FrameStats> {
        &self.history
    }

    /// The scene that the picture shows.
    pub fn scene(&self) -> Option<&Arc<Scene>> {
        self.shown.as_ref().map(|frame| &frame.content.scene)
    }

    /// What the picture was made from.
    pub fn snapshot(&self) -> Option<&Snapshot> {
        self.shown.as_ref().map(|frame| &frame.content.snapshot)
    }

    /// Copies the picture into a rectangle of the window, which is given from its bottom left.
    pub fn blit(&self, corner: [i32; 2], size: [u32; 2]) {
        self.presenter.blit(corner, size);
    }
}

/// The renderer's thread. It works on the newest request for as long as the window takes its frames.
fn render_loop(renderer: Renderer, transfer: Transfer, inbox: &Receiver<ToRenderer>, send: impl Fn(u64, RenderEvent)) {
    let mut progressive = ProgressiveRenderer::new(renderer);
    let mut newest = None;
    let mut received = 0;
    let mut finished = 0;
    loop {
        let unfinished = newest.as_ref().filter(|request| progressive.is_busy(request));
        if unfinished.is_none() && std::mem::replace(&mut finished, received) < received {
            send(received, RenderEvent::Idle);
        }
        let request = unfinished.filter(|_| progressive.renderer.can_present());
        let message = if request.is_some() { inbox.try_recv() } else { inbox.recv().map_err(Into::into) };
        match (message, request) {
            (Ok(ToRenderer::Draw(request)), _) => {
                newest = Some(request);
                received += 1;
            }
            (Ok(ToRenderer::Release(frame, _content)), _) => progressive.renderer.reclaim(frame),
            (Err(TryRecvError::Empty), Some(request)) => match advance(&mut progressive, request, transfer) {
                Ok(None) => {}
                Ok(Some(drawn)) => send(received, drawn),
                Err(error) => send(received, RenderEvent::Failed(error)),
            },
            (Err(_), _) => return,
        }
    }
}

/// Works for one slice of time, and presents the new picture if there is one.
fn advance(
    progressive: &mut ProgressiveRenderer,
    request: &FrameRequest,
    transfer: Transfer,
) -> Result<Option<RenderEvent>, render::Error> {
    let Some(FrameUpdate { scene, first }) = progressive.advance(request, TIME_SLICE)? else { return Ok(None) };
    let Some(snapshot) = progressive.renderer.snapshot().cloned() else { return Ok(None) };
    let image = progressive.renderer.present(transfer)?;
    Ok(Some(RenderEvent::Drawn(ViewportFrame { image, content: FrameContent { scene, snapshot } }, first)))
}
