//! A running window, followed through its log of frames.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::thread::sleep;
use std::time::Duration;

use glam::DVec3;
use serde::Deserialize;
use serde_json::Value;
use tempfile::NamedTempFile;

use crate::desktop::{Desktop, Process};

/// How often a window is polled while it has nothing to do. Polls are counted and not timed, so that the timeout grows
/// with the machine's load.
const MAX_IDLE_POLLS: usize = 800;
const MAX_POLLS: usize = 8000;
const POLL_INTERVAL: Duration = Duration::from_millis(15);

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Control {
    pub role: String,
    pub name: String,
    pub value: Option<String>,
    pub tip: Option<String>,
    pub on: bool,
    pub enabled: bool,
    pub rect: [i32; 4],
}

#[derive(Deserialize)]
pub struct Timing {
    pub time_ms: f64,
    pub blocked_ms: f64,
}

#[derive(Deserialize)]
struct LogLine {
    #[serde(flatten)]
    timing: Timing,
    picture: Option<Value>,
    viewport: [i32; 4],
    settled: bool,
    controls: Option<Vec<Control>>,
}

pub struct Window<'a> {
    pub desktop: &'a Desktop,
    process: Process,
    log: BufReader<NamedTempFile>,
    unfinished: String,
    /// One for each frame so far.
    pub timings: Vec<Timing>,
    /// The figures of each picture so far.
    pub pictures: Vec<Value>,
    pub viewport: [i32; 4],
    pub settled: bool,
    pub controls: Vec<Control>,
}

impl<'a> Window<'a> {
    /// Waits for the first frame, and gives the window the keyboard.
    pub fn start(desktop: &'a Desktop, arguments: &[&str]) -> Self {
        desktop.xdotool(&["mousemove", "0", "0"]);
        let log = NamedTempFile::new_in(desktop.path("")).unwrap();
        let mut command = desktop.command(env!("CARGO_BIN_EXE_lozenge"));
        // The plain look is quicker, and has no cell to count.
        command.args(if arguments.contains(&"--look") { &[][..] } else { &["--look", "plain"] });
        command.args(arguments).arg("--log-frames").arg(log.path());
        let mut window = Self {
            desktop,
            process: Process(command.stderr(File::create(desktop.path(".errors")).unwrap()).spawn().unwrap()),
            log: BufReader::new(log),
            unfinished: String::new(),
            timings: Vec::new(),
            pictures: Vec::new(),
            viewport: [0; 4],
            settled: false,
            controls: Vec::new(),
        };
        window.until("the first frame", |window| !window.timings.is_empty());
        window.ask_server(&["windowfocus", "--sync", "%1"]);
        window
    }

    /// Waits for the first picture to be finished.
    pub fn open(desktop: &'a Desktop, arguments: &[&str]) -> Self {
        let mut window = Self::start(desktop, arguments);
        window.until("the first picture", |window| window.settled && !window.pictures.is_empty());
        window
    }

    pub fn ask_server(&self, words: &[&str]) -> String {
        self.desktop.xdotool(&[&["search", "--onlyvisible", "--name", "Lozenge"], words].concat())
    }

    pub fn read(&mut self) {
        while self.log.read_line(&mut self.unfinished).unwrap() > 0 && self.unfinished.ends_with('\n') {
            let line: LogLine = serde_json::from_str(&std::mem::take(&mut self.unfinished)).unwrap();
            self.viewport = line.viewport;
            self.settled = line.settled;
            self.timings.push(line.timing);
            self.pictures.extend(line.picture);
            self.controls = line.controls.unwrap_or_else(|| std::mem::take(&mut self.controls));
        }
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, done: impl Fn(&Self) -> bool) {
        let mut idle_polls = 0;
        for _ in 0..MAX_POLLS {
            self.read();
            if done(self) {
                return;
            }
            idle_polls += usize::from(self.settled);
            if self.process.0.try_wait().unwrap().is_some() || idle_polls > MAX_IDLE_POLLS {
                break;
            }
            sleep(POLL_INTERVAL);
        }
        let names: Vec<_> = self.controls.iter().map(|control| &control.name).collect();
        let picture = self.pictures.last().map(Value::to_string);
        let errors = self.errors();
        panic!("waited in vain for {what}\ncontrols: {names:?}\npicture: {picture:?}\nstandard error: {errors}");
    }

    /// Does something, and waits until the picture that follows from it is finished.
    #[track_caller]
    pub fn redrawn(&mut self, act: impl FnOnce(&mut Self)) {
        self.read();
        let before = self.pictures.len();
        act(self);
        self.until("a new picture", |window| window.pictures.len() > before && window.settled);
    }

    #[track_caller]
    pub fn closes(mut self) {
        let mut polls = std::iter::repeat_with(|| sleep(POLL_INTERVAL)).take(MAX_IDLE_POLLS);
        let status = polls.find_map(|()| self.process.0.try_wait().unwrap()).expect("the window is still open");
        assert!(status.success(), "{}", self.errors());
    }

    pub fn errors(&self) -> String {
        fs::read_to_string(self.desktop.path(".errors")).unwrap()
    }

    /// The lowest control of this name.
    pub fn find(&self, name: &str) -> Option<&Control> {
        self.controls.iter().rfind(|control| control.name == name && control.role != "Label" && control.enabled)
    }

    #[track_caller]
    pub fn control(&mut self, name: &str) -> Control {
        self.until(name, |window| window.find(name).is_some());
        self.find(name).unwrap().clone()
    }

    pub fn says(&self, words: &str) -> bool {
        self.controls.iter().any(|control| control.name.contains(words))
    }

    #[track_caller]
    pub fn until_it_says(&mut self, words: &str) {
        self.until(words, |window| window.says(words));
    }

    /// Runs the words of an xdotool command.
    pub fn input(&self, command: &str) {
        self.desktop.xdotool(&command.split_whitespace().collect::<Vec<_>>());
    }

    #[track_caller]
    pub fn click(&mut self, name: &str) {
        let [x, y] = middle(self.control(name).rect);
        self.input(&format!("mousemove {x} {y} click 1"));
    }

    /// Replaces the text that is being edited, and presses Enter.
    pub fn enter(&self, text: &str) {
        self.input("key ctrl+a");
        self.desktop.xdotool(&["type", "--delay", "2", "--", text]);
        self.input("key Return");
    }

    /// Drags from the middle of the picture.
    pub fn drag(&self, button: u8, [right, down]: [i32; 2]) {
        let [x, y] = middle(self.viewport);
        self.input(&format!(
            "mousemove {x} {y} mousedown {button} mousemove {} {} mouseup {button}",
            x + right,
            y + down
        ));
    }

    /// The pixel on which a point of the scene lies, in a perspective view with +y up.
    pub fn project(&self, point: DVec3) -> [i32; 2] {
        let eye = self.point("eye");
        let [left, top, width, height] = self.viewport.map(f64::from);
        let ahead = (self.point("target") - eye).normalize();
        let right = ahead.cross(DVec3::Y).normalize();
        let scale = height / 2.0 / ((point - eye).dot(ahead) * 15f64.to_radians().tan());
        let [x, y] = [right, right.cross(ahead)].map(|axis| (point - eye).dot(axis) * scale);
        [left + width / 2.0 + x, top + height / 2.0 - y].map(|pixel| pixel.floor() as i32)
    }

    /// Moves the pointer to a point of the scene, and goes on with more words for xdotool.
    pub fn at(&self, point: DVec3, then: &str) {
        let [x, y] = self.project(point);
        self.input(&format!("mousemove {x} {y} {then}"));
    }

    /// Clicks controls one after another.
    #[track_caller]
    pub fn clicks(&mut self, names: &[&str]) {
        for name in names {
            self.click(name);
        }
    }

    #[track_caller]
    pub fn until_atoms(&mut self, atoms: u64) {
        self.until("other atoms", |window| window.settled && window.count("atoms", "total") == atoms);
    }

    #[track_caller]
    pub fn until_value(&mut self, name: &str, value: &str) {
        self.until(value, |window| {
            window.settled && window.find(name).is_some_and(|control| control.value.as_deref() == Some(value))
        });
    }

    pub fn picture(&self) -> &Value {
        self.pictures.last().unwrap()
    }

    pub fn count(&self, things: &str, category: &str) -> u64 {
        self.picture()[things][category].as_u64().unwrap()
    }

    pub fn point(&self, name: &str) -> DVec3 {
        DVec3::from_array(serde_json::from_value(self.picture()[name].clone()).unwrap())
    }

    /// Takes the pointer out of the way, with its tooltips, and waits for a picture.
    #[track_caller]
    pub fn until_pixels(&mut self, what: &str, pixels: &[[u8; 3]]) {
        self.input("mousemove 0 0");
        self.until(what, |window| window.settled && window.pixels() == pixels);
    }

    pub fn pixels(&self) -> Vec<[u8; 3]> {
        self.desktop.pixels(self.viewport)
    }
}

pub fn middle([left, top, width, height]: [i32; 4]) -> [i32; 2] {
    [left + width / 2, top + height / 2]
}

/// The share of pixels in which two pictures differ.
pub fn difference(a: &[[u8; 3]], b: &[[u8; 3]]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).filter(|(a, b)| a != b).count() as f64 / a.len() as f64
}
