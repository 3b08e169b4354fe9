//! Commands in, scenes and files out: through the library and through the program.

#![expect(clippy::unwrap_used, reason = "these are tests")]

#[path = "../common/amber.rs"]
mod amber;
mod arrows;
mod atoms;
mod compact;
mod comparing;
#[path = "../common/corrupt.rs"]
mod corrupt;
mod crystals;
mod density;
mod dft;
mod editing;
mod exports;
mod fields;
mod fixtures;
#[path = "../common/helix.rs"]
mod helix;
mod interactions;
mod jobs;
mod labels;
mod language;
mod lattices;
mod lettering;
mod library;
#[path = "../common/map.rs"]
mod map;
mod mates;
mod moved_data;
mod movies;
#[cfg(unix)]
mod mp4;
mod packed;
mod periodic;
mod placement;
mod polymers;
mod poses;
mod pymol;
mod random;
mod resources;
mod round_trip;
mod rules;
mod scenes;
mod sessions;
mod settings;
mod simulations;
mod styles;
mod supplied;
mod trajectories;
mod unit_cells;
mod unsaved;
mod writing;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::sync::Arc;
use std::time::Duration;

use lozenge::app::{App, Message, MessageKind};
use lozenge::scene::Scene;
use lozenge::session::{Command, Open, ViewInput};
use tempfile::TempDir;

/// A folder with all the fixtures, which goes away with the test.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        desk.write("protein.pdb", fixtures::protein());
        desk.write("ribbons.pdb", fixtures::ribbons());
        desk.write("system.gro", fixtures::gro(0..1));
        desk.write("run.gro", fixtures::gro(0..8));
        desk.write("run.xtc", fixtures::xtc(8));
        desk.write("run.xyz", fixtures::xyz(8));
        desk.write("bearing.mmp", fixtures::bearing());
        desk.write("density.mrc", fixtures::density());
        (0..3).for_each(|step| desk.write(&format!("dump.{}", 50 * step), fixtures::dump(step)));
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = fs::read_dir(self.0.path())
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    fn open(&self, names: &[&str]) -> Viewer {
        let files = names.iter().map(|name| self.path(name)).collect();
        let app = App::new([ViewInput::Resize([240, 180]).into(), Open { files, ..Open::default() }.into()]);
        let mut viewer = Viewer { app, folder: self.0.path().into(), messages: Vec::new() };
        viewer.wait().unwrap();
        viewer
    }

    /// Runs the program in this folder.
    fn lozenge(&self, arguments: &[&str]) -> Output {
        let mut program = std::process::Command::new(env!("CARGO_BIN_EXE_lozenge"));
        program
            .current_dir(self.0.path())
            .env("LOZENGE_CACHE", self.path("cache"))
            .env("LOZENGE_RCSB_URL", "no address");
        program.args(arguments).output().unwrap()
    }

    /// What `lozenge render` prints, which must succeed.
    #[track_caller]
    fn render(&self, arguments: &[&str]) -> String {
        let output = self.lozenge(&[&["render", "--size", "240x180"], arguments].concat());
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn picture(&self, name: &str) -> Image {
        Image::read(&self.path(name))
    }
}

/// An app that is typed at. `$` stands for its folder.
struct Viewer {
    app: App,
    folder: PathBuf,
    /// What was said during the last wait.
    messages: Vec<Message>,
}

impl Viewer {
    /// Waits until the app is idle, and gives its scene or its first error.
    fn wait(&mut self) -> Result<Arc<Scene>, String> {
        while !self.app.is_idle() {
            self.app.work(Duration::from_secs(1));
        }
        self.messages = self.app.take_messages();
        match self.messages.iter().find(|message| message.kind == MessageKind::Error) {
            Some(error) => Err(error.text.clone()),
            None => self.app.scene().cloned().ok_or("nothing is open".into()),
        }
    }

    fn attempt(&mut self, line: &str) -> Result<Arc<Scene>, String> {
        self.app.take_messages();
        self.app.run([Command::Line(line.replace('$', self.folder.to_str().unwrap()))]);
        self.wait()
    }

    #[track_caller]
    fn run(&mut self, line: &str) -> Arc<Scene> {
        self.attempt(line).unwrap()
    }

    /// Checks that a line fails with some words, and changes nothing.
    #[track_caller]
    fn refuses(&mut self, line: &str, words: &str) {
        let before = self.app.document().clone();
        let error = self.attempt(line).err().unwrap_or_else(|| panic!("{line} was not refused"));
        assert!(error.contains(words), "{line}: {error}");
        assert_eq!(*self.app.document(), before);
    }

    #[track_caller]
    fn said(&mut self, line: &str, kind: MessageKind) -> String {
        self.run(line);
        let messages = self.messages.drain(..).filter(|message| message.kind == kind);
        messages.map(|message| message.text).collect::<Vec<_>>().join("\n")
    }

    /// How many atoms a selection has. It becomes the current one.
    #[track_caller]
    fn count(&mut self, selection: &str) -> usize {
        self.run(&format!("select {selection}")).files.iter().map(|file| file.selected.count()).sum()
    }

    /// The exported picture of what a line leaves.
    #[track_caller]
    fn picture(&mut self, line: &str) -> Image {
        self.run(&format!("{line}; png $/picture.png"));
        Image::read(&self.folder.join("picture.png"))
    }
}

#[derive(PartialEq)]
struct Image {
    size: [u32; 2],
    pixels: Vec<[u8; 4]>,
}

impl Image {
    fn read(path: &Path) -> Self {
        let mut reader = png::Decoder::new(std::io::Cursor::new(fs::read(path).unwrap())).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut bytes).unwrap();
        Self { size: [frame.width, frame.height], pixels: bytes.as_chunks().0.to_vec() }
    }

    fn count(&self, test: impl Fn([i32; 4]) -> bool) -> usize {
        self.pixels.iter().filter(|pixel| test(pixel.map(i32::from))).count()
    }

    /// The first and last column and row that differ from the top left pixel.
    fn extent(&self) -> [[u32; 2]; 2] {
        let places =
            || (0..).zip(&self.pixels).filter(|(_, pixel)| **pixel != self.pixels[0]).map(|(place, _): (u32, _)| place);
        let span = |part: &dyn Fn(u32) -> u32| [places().map(part).min().unwrap(), places().map(part).max().unwrap()];
        [span(&|place| place % self.size[0]), span(&|place| place / self.size[0])]
    }
}

/// The style and the number of atoms of each layer that draws something.
fn drawn(scene: &Scene) -> String {
    use lozenge::parameter::Choice;
    let layers = scene.document.layers.iter().zip(&scene.layer_atoms).filter(|(_, atoms)| **atoms > 0);
    layers.map(|(layer, atoms)| format!("{} {atoms}", layer.style.name())).collect::<Vec<_>>().join(", ")
}

fn repository(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}
