//! The window's picture, drawn on a thread and in a GL context of its own.
//!
//! So no upload, shader compilation or slow frame keeps the window from its input.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::{Duration, Instant};

use super::progressive::{FrameRequest, Stroke};
use super::{Error, FrameStats, ProgressiveRenderer};
use crate::render::{
    self, Print, Projector, Receipt, RenderService, Renderer, Snapshot, Transfer, Turns, WindowContext, WindowRenderer,
};
use crate::scene::Scene;

/// How long the renderer may work before it looks for a newer wish.
const SLICE: Duration = Duration::from_millis(12);

/// What a print shows.
type Subject = (Arc<Scene>, Snapshot);

enum Order {
    Draw(FrameRequest),
    /// The subject comes back too, since freeing a large scene takes too long for the window's thread.
    TakeBack(Receipt, Subject),
}

#[expect(clippy::large_enum_variant, reason = "nearly all news is a picture")]
enum News {
    Drawn(Print, Subject, Option<FrameStats>),
    Failed(render::Error),
    /// Nothing is left to do.
    Rested,
    /// The renderer could not start.
    Ended(render::Error),
}

/// What has come of the wishes lately.
#[derive(Default)]
pub struct FrameResults {
    /// The scene of the new picture, if there is one.
    pub drawn: Option<Arc<Scene>>,
    /// Why others could not be drawn.
    pub failures: Vec<render::Error>,
}

/// What the renderer has been asked for, and what it has given.
pub struct ViewportRenderer {
    renderer: WindowRenderer<Order>,
    projector: Projector,
    /// Whether the window must wait for its turn before it calls GL.
    pub turns: Turns,
    /// Each with the number of wishes that the renderer had heard.
    news: Receiver<(u64, News)>,
    wish: Option<FrameRequest>,
    /// How many wishes have been sent, and how many are done with.
    sent: u64,
    answered: u64,
    /// Since when a picture has been waited for.
    owing: Option<Instant>,
    shown: Option<(Print, Subject)>,
    /// Those that were shown before it. The renderer cannot go on without their plates.
    retired: Vec<(Print, Subject)>,
    pictures: VecDeque<FrameStats>,
}

impl ViewportRenderer {
    /// How many frames are remembered.
    pub const HISTORY: usize = 90;

    /// Starts to draw for a window. It calls `ring` when there is something to collect.
    pub fn new(
        service: &RenderService,
        window: &WindowContext,
        ring: impl Fn() + Send + 'static,
    ) -> Result<Self, Error> {
        let (projector, pictures, (sender, news)) = (Projector::new(window.gl())?, VecDeque::new(), mpsc::channel());
        let renderer = service.attach(window, move |renderer, transfer, orders| {
            let tell = |heard, news| sender.send((heard, news)).map_or((), |()| ring());
            match renderer {
                Ok(renderer) => draw(renderer, transfer, &orders, tell),
                Err(error) => tell(0, News::Ended(error)),
            }
        })?;
        let (wish, owing, shown, retired) = Default::default();
        Ok(Self {
            turns: renderer.turns,
            renderer,
            projector,
            news,
            wish,
            sent: 0,
            answered: 0,
            owing,
            shown,
            retired,
            pictures,
        })
    }

    /// Says which picture is wanted.
    pub fn ask(&mut self, wish: Option<FrameRequest>) {
        if let Some(wish) = wish.filter(|wish| self.wish.as_ref() != Some(wish)) {
            self.renderer.send(Order::Draw(self.wish.insert(wish).clone()));
            self.sent += 1;
            self.owing.get_or_insert_with(Instant::now);
        }
    }

    /// Takes in the renderer's news. It fails if the renderer has gone for good.
    ///
    /// To be called once the last picture has been painted, as only this lets the renderer go on. With no GPU, the two
    /// would take each other's cores.
    pub fn collect(&mut self) -> Result<FrameResults, Error> {
        for (print, subject) in self.retired.drain(..) {
            let _turn = self.turns.take();
            self.renderer.send(Order::TakeBack(self.projector.release(print), subject));
        }
        let mut harvest = FrameResults::default();
        loop {
            let (heard, news) = match self.news.try_recv() {
                Ok(news) => news,
                Err(TryRecvError::Empty) => return Ok(harvest),
                Err(TryRecvError::Disconnected) => return Err(Error::Crashed),
            };
            self.owing = (heard < self.sent).then(Instant::now);
            match news {
                News::Drawn(print, subject, first) => {
                    let _turn = self.turns.take();
                    harvest.failures.extend(self.projector.load(&print).err());
                    harvest.drawn = Some(subject.0.clone());
                    self.retired.extend(self.shown.replace((print, subject)));
                    self.pictures.extend(first);
                    self.pictures.drain(..self.pictures.len().saturating_sub(Self::HISTORY));
                }
                News::Failed(error) => harvest.failures.push(error),
                News::Rested => self.answered = heard,
                News::Ended(error) => return Err(error.into()),
            }
        }
    }

    /// Whether more is to come of what has been asked for.
    pub fn is_busy(&self) -> bool {
        self.answered < self.sent
    }

    /// Whether the renderer is between frames, so that it would begin on a new wish at once.
    pub fn is_waiting(&self) -> bool {
        !self.is_busy() || !self.retired.is_empty()
    }

    /// How long the window has waited for a picture.
    pub fn overdue(&self) -> Option<Duration> {
        self.owing.map(|since| since.elapsed())
    }

    /// The first picture of the newest frame.
    pub fn picture(&self) -> Option<&FrameStats> {
        self.pictures.back()
    }

    /// The first picture of each recent frame, oldest first.
    pub fn history(&self) -> &VecDeque<FrameStats> {
        &self.pictures
    }

    /// The scene that the picture shows.
    pub fn scene(&self) -> Option<&Arc<Scene>> {
        self.shown.as_ref().map(|(_, (scene, _))| scene)
    }

    /// What the picture was made from.
    pub fn snapshot(&self) -> Option<&Snapshot> {
        self.shown.as_ref().map(|(_, (_, snapshot))| snapshot)
    }

    /// Copies the picture into a rectangle of the window, which is given from its bottom left.
    pub fn present(&self, corner: [i32; 2], size: [u32; 2]) {
        self.projector.present(corner, size);
    }
}

/// The renderer's thread. It works on the newest wish for as long as the window takes its pictures.
fn draw(renderer: Renderer, transfer: Transfer, orders: &Receiver<Order>, tell: impl Fn(u64, News)) {
    let mut easel = ProgressiveRenderer::new(renderer);
    let (mut newest, mut heard, mut answered) = (None, 0, 0);
    loop {
        let open = newest.as_ref().filter(|wish| easel.is_busy(wish));
        if open.is_none() && std::mem::replace(&mut answered, heard) < heard {
            tell(heard, News::Rested);
        }
        let wish = open.filter(|_| easel.renderer.can_lend());
        let order = if wish.is_some() { orders.try_recv() } else { orders.recv().map_err(Into::into) };
        match (order, wish) {
            (Ok(Order::Draw(wish)), _) => (newest, heard) = (Some(wish), heard + 1),
            (Ok(Order::TakeBack(receipt, _subject)), _) => easel.renderer.take_back(receipt),
            (Err(TryRecvError::Empty), Some(wish)) => {
                let news = match easel.advance(wish, SLICE).map(|stroke| stroke.zip(easel.renderer.snapshot().cloned()))
                {
                    Ok(None) => continue,
                    Ok(Some((Stroke { scene, first }, snapshot))) => {
                        easel.renderer.lend(transfer).map(|print| News::Drawn(print, (scene, snapshot), first))
                    }
                    Err(error) => Err(error),
                };
                tell(heard, news.unwrap_or_else(News::Failed));
            }
            (Err(_), _) => return,
        }
    }
}
