//! One iteration of the window's loop: input to commands, pictures from the renderer, and a repaint if anything looks different.

use std::time::{Duration, Instant};

use egui::epaint::ClippedShape;
use egui::{ViewportCommand, ViewportEvent, ViewportId};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};

use super::frame_log::{FrameLog, PaintedFrame};
use super::gl_window::GlWindow;
use super::schedule::{BUSY_REFRESH, RepaintSchedule};
use super::{Error, Options, UserEvent};
use crate::app::{App, BackgroundWriter, Message, MessageKind, ViewportRenderer};
use crate::render;
use crate::session::Playback;
use crate::ui::{self, Interface, UserSettings};

/// What has happened since the last repaint.
#[derive(Default)]
struct PendingRepaint {
    /// Whether a repaint has been asked for.
    requested: bool,
    picture: bool,
    shapes: bool,
    interface_time: Duration,
    longest_blocked: Duration,
}

/// The fields are in the order in which they must be dropped: the interface, whose jobs may draw; GL objects; their context.
pub(super) struct Shell {
    interface: Interface,
    viewport: ViewportRenderer,
    painter: egui_glow::Painter,
    egui: egui_winit::State,
    surface: GlWindow,
    shapes: Vec<ClippedShape>,
    pending: PendingRepaint,
    schedule: RepaintSchedule,
    /// When the event loop last woke.
    woken: Instant,
    closing: bool,
    log: Option<FrameLog>,
    /// Whether nothing is left to do until there is input.
    settled: bool,
    /// The size in points that the window opened with.
    first_size: [u32; 2],
}

impl Shell {
    pub fn new(
        event_loop: &ActiveEventLoop,
        proxy: EventLoopProxy<UserEvent>,
        app: &mut App,
        options: Options,
    ) -> Result<Self, Error> {
        let settings = UserSettings::load();
        let first_size = options.size.unwrap_or(settings.size());
        let surface = GlWindow::new(event_loop, first_size)?;
        let painter = egui_glow::Painter::new(surface.context.gl().clone(), "", None, false)
            .map_err(|error| render::Error::Driver(error.to_string()))?;
        let context = egui::Context::default();
        let interface = Interface::new(&context, settings, BackgroundWriter::new()?);
        let wake = move || proxy.send_event(UserEvent::Wake).unwrap_or_default();
        let viewport = ViewportRenderer::new(&app.renderer, &surface.context, wake)?;
        app.guard_work();
        app.allow_glides();
        let log = options.log.map(FrameLog::new);
        let egui =
            egui_winit::State::new(context, ViewportId::ROOT, event_loop, None, None, Some(painter.max_texture_side()));
        let mut shell = Self {
            viewport,
            painter,
            egui,
            surface,
            interface,
            shapes: Vec::new(),
            pending: PendingRepaint::default(),
            schedule: RepaintSchedule::new(),
            woken: Instant::now(),
            closing: false,
            log,
            settled: false,
            first_size,
        };
        // The system may ask for a repaint before the first step, and egui has no fonts until it has run.
        shell.run_ui(app);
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
            // A question about unsaved work must be seen, and the Dock can ask a minimised window to close.
            if app.session().has_work_to_lose() && self.surface.is_minimised() {
                self.surface.window.set_minimized(false);
            }
            let viewport = self.egui.egui_input_mut().viewports.entry(ViewportId::ROOT).or_default();
            viewport.events.push(ViewportEvent::Close);
        }
        if self.egui.on_window_event(&self.surface.window, event).repaint {
            self.schedule.notice_input(matches!(event, WindowEvent::CursorMoved { .. }));
        }
        // Keys and clicks that pile up during a slow frame must act in their order, which one pass would not keep.
        let is_key = matches!(event, WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed());
        if is_key || matches!(event, WindowEvent::MouseInput { .. }) {
            self.run_ui(app);
        }
    }

    pub fn wants_to_close(&self) -> bool {
        self.closing
    }

    /// Does what is due, and says when to come back if no event comes first.
    pub fn step(&mut self, app: &mut App) -> Result<Option<Instant>, Error> {
        // The display sets the frame rate: the renderer waits until it has taken the last frame. A hidden window may never
        // take it, but its commands go on.
        let is_hidden = self.pending.requested || self.surface.is_minimised();
        if self.schedule.is_due(!is_hidden && self.viewport.is_waiting()) {
            self.run_ui(app);
        }
        let was_moving = app.is_moving();
        if app.poll() || was_moving != app.is_moving() {
            self.schedule.run_within(Duration::ZERO);
        }
        self.viewport.request(app.frame_request());
        if !is_hidden {
            self.take_picture(app)?;
        }
        self.show_messages(app);
        self.closing |= app.wants_to_quit();

        let next_poll = app.next_poll();
        let busy = self.viewport.is_busy();
        let settled = !busy && next_poll.is_none() && !self.schedule.is_due(false);
        // The log must record that the window is idle, even if it looks like the frame before.
        self.pending.shapes |= std::mem::replace(&mut self.settled, settled) != settled && self.log.is_some();
        let is_worthwhile = settled || self.schedule.is_repaint_worthwhile(busy && app.is_moving());
        if self.pending.picture || self.pending.shapes && is_worthwhile {
            self.pending.requested = true;
            self.surface.window.request_redraw();
        }
        if next_poll.is_some() || !settled && !is_hidden {
            self.schedule.run_within(BUSY_REFRESH);
        }
        self.pending.longest_blocked = self.pending.longest_blocked.max(self.woken.elapsed());
        let poll = next_poll.filter(|_| !is_hidden).and_then(|delay| Instant::now().checked_add(delay));
        Ok(poll.into_iter().chain(self.schedule.due).min())
    }

    fn take_picture(&mut self, app: &mut App) -> Result<(), Error> {
        let results = self.viewport.collect()?;
        for failure in results.failures {
            self.show_message(&Message { kind: MessageKind::Error, text: failure.to_string() });
            app.run([Playback::Play(false).into()]);
        }
        if let Some(scene) = results.drawn {
            app.notice_drawn(&scene);
            self.pending.picture = true;
            // Labels and outlines must be those of the picture that they are painted on. In a drag, the counts may be
            // one frame behind.
            if !app.is_moving() || self.interface.draws_on_picture() {
                self.run_ui(app);
            }
        }
        Ok(())
    }

    fn run_ui(&mut self, app: &mut App) {
        let started = Instant::now();
        self.show_messages(app);
        self.log.iter().for_each(|log| log.enable_controls(self.egui.egui_ctx(), !app.is_moving()));
        let input = self.egui.take_egui_input(&self.surface.window);
        let mut commands = Vec::new();
        let mut output = self.egui.egui_ctx().run_ui(input, |ui| {
            commands.extend(self.interface.show(ui, app, &self.viewport));
        });
        if let Some((log, tree)) = self.log.as_mut().zip(output.platform_output.accesskit_update.take()) {
            log.record_controls(tree, output.pixels_per_point);
        }
        self.egui.handle_platform_output(&self.surface.window, output.platform_output);
        if !output.textures_delta.is_empty() {
            let _guard = self.viewport.driver_lock().acquire();
            self.painter.paint_and_update_textures([1, 1], 1.0, &[], &mut output.textures_delta);
        }

        let viewport = output.viewport_output.get(&ViewportId::ROOT);
        let delay = viewport.filter(|_| commands.is_empty()).map_or(Duration::ZERO, |viewport| viewport.repaint_delay);
        self.closing |= viewport.is_some_and(|viewport| viewport.commands.contains(&ViewportCommand::Close));
        app.run(commands);
        self.schedule.notice_pass(delay, app.is_moving());
        let title = format!("{}{} - Lozenge", if app.session().is_unsaved() { "*" } else { "" }, app.session().title());
        self.surface.set_title_bar(title, self.egui.egui_ctx().theme() == egui::Theme::Dark);
        self.pending.shapes |= self.shapes != output.shapes;
        self.shapes = output.shapes;
        self.pending.interface_time += started.elapsed();
    }

    fn show_messages(&mut self, app: &mut App) {
        app.take_messages().iter().for_each(|message| self.show_message(message));
        if let Some(question) = app.take_question() {
            self.interface.ask(question);
            self.schedule.run_within(Duration::ZERO);
        }
    }

    #[expect(clippy::print_stderr, reason = "whoever started the window from a terminal looks there too")]
    fn show_message(&mut self, message: &Message) {
        match message.kind {
            MessageKind::Warning => eprintln!("warning: {}", message.text),
            MessageKind::Error => eprintln!("error: {}", message.text),
            MessageKind::Echo | MessageKind::Output => {}
        }
        self.interface.tell(message);
        self.schedule.run_within(Duration::ZERO);
    }

    pub fn paint(&mut self) -> Result<(), Error> {
        let started = Instant::now();
        let pending = std::mem::take(&mut self.pending);
        let size: [u32; 2] = self.surface.window.inner_size().into();
        if size.contains(&0) {
            return Ok(());
        }
        let _guard = self.viewport.driver_lock().acquire();
        // Clearing to the panel's colour spares a software driver the shading of its background.
        self.painter.clear(size, ui::palette(self.egui.egui_ctx()).panel.to_normalized_gamma_f32());
        let picture = self.viewport.picture();
        let [left, top, width, height] = self.interface.viewport();
        self.viewport.blit([left as i32, size[1] as i32 - (top + height) as i32], [width, height]);
        let context = self.egui.egui_ctx();
        let primitives = context.tessellate(self.shapes.clone(), context.pixels_per_point());
        self.painter.paint_primitives(size, context.pixels_per_point(), &primitives);
        self.surface.swap().map_err(Error::Swap)?;
        self.schedule.notice_paint();

        let Some(log) = &mut self.log else { return Ok(()) };
        log.write(&PaintedFrame {
            interface_ms: pending.interface_time.as_secs_f64() * 1e3,
            window_ms: (pending.interface_time + started.elapsed()).as_secs_f64() * 1e3,
            blocked_ms: pending.longest_blocked.max(self.woken.elapsed()).as_secs_f64() * 1e3,
            picture: picture.filter(|_| pending.picture).map(|picture| picture.json()),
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
        let _guard = self.viewport.driver_lock().acquire();
        self.painter.destroy();
    }
}
