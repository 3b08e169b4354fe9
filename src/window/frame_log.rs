//! A line of JSON for each painted frame, by which tests and benchmarks follow the window.

use std::fs::File;
use std::io::{self, Write};
use std::time::Instant;

use egui::Context;
use egui::accesskit::{Node, Toggled, TreeUpdate};
use serde::Serialize;
use serde_json::Value;

/// What the window knows of a frame.
#[derive(Serialize)]
pub(super) struct PaintedFrame {
    /// The time that the interface took since the last frame, picking included.
    pub interface_ms: f64,
    /// The time that the interface, the painting and the swap took.
    pub window_ms: f64,
    /// The longest that input would have had to wait since the last frame.
    pub blocked_ms: f64,
    /// The figures of the picture, if it is new.
    pub picture: Option<Value>,
    pub viewport: [u32; 4],
    pub moving: bool,
    pub settled: bool,
}

/// A control or a text, as a screen reader would be told of it.
#[derive(Serialize, PartialEq)]
struct LoggedControl {
    role: String,
    name: String,
    value: Option<String>,
    tip: Option<String>,
    on: bool,
    enabled: bool,
    /// Left, top, width and height in pixels.
    rect: [i32; 4],
}

#[derive(Serialize)]
struct LogLine<'a> {
    time_ms: f64,
    #[serde(flatten)]
    painted: &'a PaintedFrame,
    /// Left out while they stay the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    controls: Option<&'a [LoggedControl]>,
}

pub(super) struct FrameLog {
    file: File,
    opened: Instant,
    controls: Vec<LoggedControl>,
    changed: bool,
}

impl FrameLog {
    pub fn new(file: File) -> Self {
        Self { file, opened: Instant::now(), controls: Vec::new(), changed: false }
    }

    /// Asks for the controls of the next pass, or spares a drag that is being timed their cost.
    pub fn enable_controls(&self, context: &Context, on: bool) {
        if on { context.enable_accesskit() } else { context.disable_accesskit() }
    }

    /// Takes note of the controls that the interface has just laid out.
    pub fn record_controls(&mut self, tree: TreeUpdate, scale: f32) {
        let mut controls: Vec<_> =
            tree.nodes.iter().filter_map(|(_, node)| LoggedControl::of(node, scale.into())).collect();
        controls.sort_by_key(|control| (control.rect[1], control.rect));
        self.changed |= controls != self.controls;
        self.controls = controls;
    }

    pub fn write(&mut self, painted: &PaintedFrame) -> io::Result<()> {
        let controls = std::mem::take(&mut self.changed).then_some(&*self.controls);
        let mut line =
            serde_json::to_vec(&LogLine { time_ms: self.opened.elapsed().as_secs_f64() * 1e3, painted, controls })?;
        line.push(b'\n');
        self.file.write_all(&line)
    }
}

impl LoggedControl {
    fn of(node: &Node, scale: f64) -> Option<Self> {
        let bounds = node.bounds()?;
        let role = node.role();
        let text = node.value().filter(|_| role == egui::accesskit::Role::Label);
        Some(Self {
            role: format!("{role:?}"),
            name: node.label().or(text).or(egui::accessibility::is_input(role).then_some(""))?.into(),
            value: node.value().map(Into::into).or(node.numeric_value().map(|number| number.to_string())),
            tip: node.description().map(Into::into),
            on: node.toggled() == Some(Toggled::True),
            enabled: !node.is_disabled(),
            rect: [bounds.x0, bounds.y0, bounds.width(), bounds.height()].map(|points| (points * scale).round() as i32),
        })
    }
}
