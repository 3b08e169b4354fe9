//! An X server and a home folder that go away with the test.

use std::ffi::OsStr;
use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

/// A process that ends with the test.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub struct Desktop {
    _server: Process,
    display: String,
    home: TempDir,
    /// Stands for the archives of structures, and never answers.
    archive: TcpListener,
    pub scale: f64,
    /// More for each program's environment.
    pub variables: Vec<(&'static str, &'static str)>,
}

impl Desktop {
    pub fn new() -> Self {
        Self::scaled(1.0)
    }

    pub fn scaled(scale: f64) -> Self {
        let home = TempDir::new().unwrap();
        let screen = format!("{}x{}x24", 1280.0 * scale, 720.0 * scale);
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", &screen, "-fbdir"]);
        server.arg(home.path()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = Process(server.spawn().expect("the window's tests need Xvfb"));
        let mut number = String::new();
        BufReader::new(server.0.stdout.take().unwrap()).read_line(&mut number).unwrap();
        assert!(!number.is_empty(), "Xvfb did not start");
        Self {
            _server: server,
            display: format!(":{}", number.trim()),
            home,
            archive: TcpListener::bind("127.0.0.1:0").unwrap(),
            scale,
            variables: Vec::new(),
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(name), text).unwrap();
        self
    }

    /// A program that knows nothing of the user's own display, settings and cache.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "LD_LIBRARY_PATH"));
        command.env("HOME", self.home.path()).env("DISPLAY", &self.display).current_dir(self.home.path());
        command.env("WINIT_X11_SCALE_FACTOR", self.scale.to_string());
        command.envs(self.variables.clone());
        let archive = format!("http://{}", self.archive.local_addr().unwrap());
        command.env("LOZENGE_RCSB_URL", &archive).env("LOZENGE_ALPHAFOLD_URL", &archive);
        command
    }

    pub fn xdotool(&self, words: &[&str]) -> String {
        let output = self.command("xdotool").args(words).output().expect("the window's tests need xdotool");
        assert!(output.status.success(), "xdotool {words:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// The colours in a rectangle of the screen, read from the XWD file that the server draws into.
    pub fn pixels(&self, [left, top, width, height]: [i32; 4]) -> Vec<[u8; 3]> {
        // A round trip, so that the server has drawn all that it has been sent.
        self.xdotool(&["getmouselocation"]);
        let dump = fs::read(self.path("Xvfb_screen0")).unwrap();
        let field = |index: usize| u32::from_be_bytes(dump.as_chunks().0[index]) as usize;
        let start = field(0) + 12 * field(19);
        let stride = field(12);
        let pixel = |x: i32, y: i32| [2, 1, 0].map(|byte| dump[start + y as usize * stride + 4 * x as usize + byte]);
        (top..top + height).flat_map(|y| (left..left + width).map(move |x| (x, y))).map(|(x, y)| pixel(x, y)).collect()
    }
}
