//! One turn of the window: input to commands, pictures from the canvas, and a repaint if anything looks different.

use std::time::{Duration, Instant};

use egui::epaint::ClippedShape;
use egui::{ViewportCommand, ViewportEvent, ViewportId};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};
use winit::window::Theme;

use super::log::{Log, Painted};
use super::surface::Surface;
use super::{Error, Options};
use crate::app::{self, App, Canvas, Message, Scribe, Tone};
use crate::render;
use crate::ui::{self, Interface, Settings};

/// How often the pointer's moves are taken in at most. A mouse may report a thousand in a second.
const BEAT: Duration = Duration::from_millis(6);
/// How often the interface is brought up to date while work goes on, unless there is input.
const GLANCE: Duration = Duration::from_millis(100);

/// What has happened since the last repaint.
#[derive(Default)]
struct Unpainted {
    /// Whether a repaint has been asked for.
    requested: bool,
    picture: bool,
    shapes: bool,
    interface_time: Duration,
    longest_turn: Duration,
}

/// The fields are in the order in which they must be dropped: GL objects first, their context last.
pub(super) struct Shell {
    canvas: Canvas,
    painter: egui_glow::Painter,
    egui: egui_winit::State,
    surface: Surface,
    interface: Interface,
    shapes: Vec<ClippedShape>,
    unpainted: Unpainted,
    /// When the interface must next be run.
    due: Option<Instant>,
    last_input: Instant,
    last_pass: Instant,
    /// When the event loop last woke.
    woken: Instant,
    last_paint: Instant,
    /// What the title bar has been told.
    title: String,
    theme: Option<Theme>,
    closing: bool,
    log: Option<Log>,
    /// Whether nothing is left to do until there is input.
    settled: bool,
    /// The size in points that the window opened with.
    first_size: [u32; 2],
}

impl Shell {
    pub fn new(
        event_loop: &ActiveEventLoop,
        bell: EventLoopProxy<()>,
        app: &mut App,
        options: Options,
    ) -> Result<Self, Error> {
        render::require_driver_room().map_err(app::Error::from)?;
        let settings = Settings::load();
        let first_size = options.size.unwrap_or(settings.size());
        let (surface, backstage) =
            Surface::new(event_loop, first_size).map_err(|error| Error::OpenGl(error.to_string()))?;
        let canvas = Canvas::new(&surface.gl, || backstage.enter(), move || bell.send_event(()).unwrap_or_default())?;
        let painter = egui_glow::Painter::new(surface.gl.clone(), "", None, false)
            .map_err(|error| Error::OpenGl(error.to_string()))?;
        let context = egui::Context::default();
        let interface = Interface::new(&context, settings, Scribe::new()?);
        app.guard_work();
        let log = options.log.map(Log::new);
        let egui =
            egui_winit::State::new(context, ViewportId::ROOT, event_loop, None, None, Some(painter.max_texture_side()));
        let mut shell = Self {
            canvas,
            painter,
            egui,
            surface,
            interface,
            shapes: Vec::new(),
            unpainted: Unpainted::default(),
            due: Some(Instant::now()),
            last_input: Instant::now(),
            last_pass: Instant::now(),
            woken: Instant::now(),
            last_paint: Instant::now(),
            title: String::new(),
            theme: None,
            closing: false,
            log,
            settled: false,
            first_size,
        };
        // The system may ask for a repaint before the first step, and egui has no fonts until it has run.
        shell.run_interface(app);
        shell.surface.window.request_redraw();
        Ok(shell)
    }

    pub fn wake(&mut self) {
        self.woken = Instant::now();
    }

    pub fn input(&mut self, event: &WindowEvent, app: &mut App) {
        if let WindowEvent::Resized(_) = event {
            self.surface.fit();
        }
        if let WindowEvent::CloseRequested = event {
            let viewport = self.egui.egui_input_mut().viewports.entry(ViewportId::ROOT).or_default();
            viewport.events.push(ViewportEvent::Close);
        }
        if self.egui.on_window_event(&self.surface.window, event).repaint {
            self.last_input = Instant::now();
            let is_motion = matches!(event, WindowEvent::CursorMoved { .. });
            self.run_interface_within(if is_motion {
                BEAT.saturating_sub(self.last_pass.elapsed())
            } else {
                Duration::ZERO
            });
        }
        // Keys and clicks that pile up during a slow frame must act in their order, which one pass would not keep.
        if let WindowEvent::KeyboardInput { .. } | WindowEvent::MouseInput { .. } = event {
            self.run_interface(app);
        }
    }

    pub fn wants_to_close(&self) -> bool {
        self.closing
    }

    /// Does what is due, and says when to come back if no event comes first.
    pub fn step(&mut self, app: &mut App) -> Option<Instant> {
        if self.due.is_some_and(|due| due <= Instant::now()) {
            self.run_interface(app);
        }
        let was_moving = app.is_moving();
        if app.poll() || was_moving != app.is_moving() {
            self.run_interface_within(Duration::ZERO);
        }
        self.canvas.ask(app.wish());
        // The display sets the pace: the renderer waits until it has taken the last frame. A hidden window may never
        // take it, but its commands go on.
        let window = &self.surface.window;
        let is_hidden = self.unpainted.requested || !window.has_focus() && window.is_minimized() == Some(true);
        if !is_hidden {
            self.take_picture(app);
        }
        self.pass_on_messages(app);
        self.closing |= app.wants_to_quit();

        let (next_poll, busy) = (app.next_poll(), self.canvas.is_busy());
        let settled = !busy && next_poll.is_none() && self.due.is_none_or(|due| due > Instant::now());
        // Whoever follows the log must hear of the calm, even if it looks like the frame before.
        self.unpainted.shapes |= std::mem::replace(&mut self.settled, settled) != settled && self.log.is_some();
        // On a software driver, each repaint takes from the work that it would report.
        let is_timely = settled || self.last_input.elapsed() < GLANCE || self.last_paint.elapsed() >= GLANCE;
        if self.unpainted.picture || self.unpainted.shapes && is_timely {
            self.unpainted.requested = true;
            self.surface.window.request_redraw();
        }
        if !settled {
            self.run_interface_within(GLANCE);
        }
        self.unpainted.longest_turn = self.unpainted.longest_turn.max(self.woken.elapsed());
        next_poll
            .filter(|_| !is_hidden)
            .and_then(|delay| Instant::now().checked_add(delay))
            .into_iter()
            .chain(self.due)
            .min()
    }

    fn take_picture(&mut self, app: &mut App) {
        match self.canvas.collect() {
            Ok(None) => {}
            Ok(Some(scene)) => {
                app.notice_drawn(&scene);
                self.unpainted.picture = true;
                // Labels and outlines must be those of the picture that they are painted on. In a drag, the counts
                // may be one frame behind.
                if !app.is_moving() || self.interface.draws_on_picture() {
                    self.run_interface(app);
                }
            }
            Err(error) => self.tell(&Message { kind: Tone::Error, text: error.to_string() }),
        }
    }

    fn run_interface_within(&mut self, delay: Duration) {
        self.due = self.due.into_iter().chain(Instant::now().checked_add(delay)).min();
    }

    fn run_interface(&mut self, app: &mut App) {
        let started = Instant::now();
        self.last_pass = started;
        self.pass_on_messages(app);
        self.log.iter().for_each(|log| log.watch(self.egui.egui_ctx(), !app.is_moving()));
        let input = self.egui.take_egui_input(&self.surface.window);
        let mut commands = Vec::new();
        let mut output = self.egui.egui_ctx().run_ui(input, |ui| {
            commands.extend(self.interface.show(ui, app, &self.canvas));
        });
        if let Some((log, tree)) = self.log.as_mut().zip(output.platform_output.accesskit_update.take()) {
            log.see(tree, output.pixels_per_point);
        }
        self.egui.handle_platform_output(&self.surface.window, output.platform_output);
        self.painter.paint_and_update_textures([1, 1], 1.0, &[], &mut output.textures_delta);

        self.due = (!commands.is_empty()).then_some(started);
        app.run(commands);
        let title = format!("{}{} - Lozenge", if app.is_unsaved() { "*" } else { "" }, app.title());
        if title != self.title {
            self.surface.window.set_title(&title);
            self.title = title;
        }
        let theme = if self.egui.egui_ctx().theme() == egui::Theme::Dark { Theme::Dark } else { Theme::Light };
        if self.theme.replace(theme) != Some(theme) {
            self.surface.window.set_theme(Some(theme));
        }
        if let Some(viewport) = output.viewport_output.get(&ViewportId::ROOT) {
            self.run_interface_within(viewport.repaint_delay);
            self.closing |= viewport.commands.contains(&ViewportCommand::Close);
        }
        self.unpainted.shapes |= self.shapes != output.shapes;
        self.shapes = output.shapes;
        self.unpainted.interface_time += started.elapsed();
    }

    fn pass_on_messages(&mut self, app: &mut App) {
        app.take_messages().iter().for_each(|message| self.tell(message));
    }

    #[expect(clippy::print_stderr, reason = "whoever started the window from a terminal looks there too")]
    fn tell(&mut self, message: &Message) {
        match message.kind {
            Tone::Warning => eprintln!("warning: {}", message.text),
            Tone::Error => eprintln!("error: {}", message.text),
            Tone::Input | Tone::Output => {}
        }
        self.interface.tell(message);
        self.run_interface_within(Duration::ZERO);
    }

    pub fn paint(&mut self) -> Result<(), Error> {
        let (started, unpainted) = (Instant::now(), std::mem::take(&mut self.unpainted));
        let size: [u32; 2] = self.surface.window.inner_size().into();
        if size.contains(&0) {
            return Ok(());
        }
        // Clearing to the panel's colour spares a software driver the shading of its background.
        self.painter.clear(size, ui::palette(self.egui.egui_ctx()).panel.to_normalized_gamma_f32());
        let picture = self.canvas.picture();
        let [left, top, width, height] = self.interface.viewport();
        self.canvas.present([left as i32, size[1] as i32 - (top + height) as i32], [width, height]);
        let context = self.egui.egui_ctx();
        let primitives = context.tessellate(self.shapes.clone(), context.pixels_per_point());
        self.painter.paint_primitives(size, context.pixels_per_point(), &primitives);
        self.surface.swap().map_err(Error::Swap)?;
        self.last_paint = Instant::now();

        let Some(log) = &mut self.log else { return Ok(()) };
        log.write(&Painted {
            interface_ms: unpainted.interface_time.as_secs_f64() * 1e3,
            window_ms: (unpainted.interface_time + started.elapsed()).as_secs_f64() * 1e3,
            blocked_ms: unpainted.longest_turn.max(self.woken.elapsed()).as_secs_f64() * 1e3,
            picture: picture.filter(|_| unpainted.picture).map(|picture| picture.json()),
            viewport: self.interface.viewport(),
            moving: picture.is_some_and(|picture| picture.view.moving),
            settled: self.settled,
        })
        .map_err(Error::Log)
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        let window = &self.surface.window;
        let size: [u32; 2] = window.inner_size().to_logical::<u32>(window.scale_factor()).into();
        if size != self.first_size && !size.contains(&0) {
            self.interface.remember_size(size);
        }
        self.painter.destroy();
    }
}
