//! The scene options that the window and the subcommands share.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use glam::DVec3;

use super::wrong_call;
use crate::app::App;
use crate::formats::Format;
use crate::model::MAX_COORDINATE;
use crate::parameter::{Choice, Colour, Variant};
use crate::render::Look;
use crate::scene::{Aim, CameraPose, Colouring, Edit, FrameIndex, MIN_DISTANCE};
use crate::session::{self, Command, CullMode, MAX_SIDE, Open, ViewInput, numbers};
use crate::shapes::Style;

pub(super) use super::terminal::finish;

/// That of a picture, in pixels.
pub(super) const DEFAULT_SIZE: [u32; 2] = [1280, 720];

#[derive(Args)]
#[command(next_help_heading = "Scene options")]
pub(super) struct SceneOptions {
    /// Structures, each followed by any trajectories; maps; a session; PyMOL scripts; or IDs such as pdb:4hhb or af:P69905
    /// [default: the built-in scene]
    #[arg(value_name = "FILE", help_heading = None)]
    pub files: Vec<PathBuf>,
    /// The session is a temporary file, so that saving asks for a name. The window prints a line once it is open
    #[arg(long, hide = true)]
    pub snapshot: bool,
    /// The structures' format [default: by extension, else by content]
    #[arg(long, requires = "files")]
    format: Option<Format>,
    /// Draw everything in this style [default: by content]
    #[arg(long, value_parser = one_of::<Style>())]
    style: Option<Style>,
    /// Colour everything with a colour, by a scheme such as chain or element, or by "column NAME"
    #[arg(long, alias = "color")]
    colour: Option<Colouring>,
    /// Say what a numeric type stands for, as in 1=Cu or 2=O,0.8,red; may be repeated
    #[arg(long = "type", value_name = "N=ELEMENT[,RADIUS[,COLOUR]]", value_parser = numeric_type)]
    types: Vec<Command>,
    /// Show a biological assembly [default: the atoms as written]
    #[arg(long, value_name = "ID")]
    assembly: Option<String>,
    /// Show periodic copies of the cell
    #[arg(long, value_name = "A,B,C", value_parser = counts)]
    replicate: Option<[u32; 3]>,
    /// The frame to show, from 0 [default: 0]
    #[arg(long, value_name = "N|last")]
    frame: Option<FrameIndex>,
    /// How deep culling goes; the picture is the same at every level [default: auto]
    #[arg(long, value_parser = one_of::<CullMode>())]
    cull: Option<CullMode>,
    /// Lighting and antialiasing [default: studio]
    #[arg(long, value_parser = one_of::<Look>())]
    pub look: Option<Look>,
    /// Where the camera is, in the file's coordinates, with +y up [default: a view that fills the frame]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, requires = "target")]
    eye: Option<DVec3>,
    /// What the camera looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, requires = "eye")]
    target: Option<DVec3>,
    /// Project orthographically, at the scale that perspective has at the target
    #[arg(long)]
    ortho: bool,
    /// A colour's name, #RRGGBB or transparent
    #[arg(long, value_name = "COLOUR", value_parser = background)]
    background: Option<Edit>,
    /// A file of commands, to run once the files are open; may be repeated
    #[arg(long, value_name = "FILE")]
    script: Vec<PathBuf>,
    /// Commands with semicolons between, to run after any script; may be repeated
    #[arg(short = 'c', value_name = "COMMANDS")]
    commands: Vec<String>,
}

impl SceneOptions {
    pub fn is_transparent(&self) -> bool {
        self.background == Some(no_background())
    }

    pub fn has_commands(&self) -> bool {
        !self.script.is_empty()
            || !self.commands.is_empty()
            || self.files.iter().any(|file| session::is_pymol_script(file))
    }

    /// An app that has been told what these options ask for, and has begun to read the files in the background.
    pub fn start(self, size: [u32; 2]) -> Result<App, clap::Error> {
        Ok(App::new(self.commands(size)?))
    }

    /// What these options ask for.
    pub fn commands(self, size: [u32; 2]) -> Result<Vec<Command>, clap::Error> {
        let place = self.eye.zip(self.target);
        if place.is_some_and(|(eye, target)| eye.distance(target) < MIN_DISTANCE) {
            return Err(wrong_call(&format!("--eye and --target must be at least {MIN_DISTANCE} angstroms apart")));
        }
        let reframes = self.frame.is_some() && !self.files.iter().any(|file| session::is_session(file));
        let edits = [
            self.assembly.map(|id| Edit::Assembly { file: None, id: Some(id) }),
            self.replicate.map(|counts| Edit::Replicate { file: None, counts }),
            self.frame.map(Edit::Frame),
            reframes.then_some(Edit::Aim(Aim::Reset)),
            self.colour.map(|colouring| Edit::colour(colouring, "all")),
            self.look.map(|look| Edit::set("look", look)),
            self.ortho.then_some(Edit::set("orthoscopic", true)),
            self.background,
            place.map(|(eye, target)| Edit::Aim(Aim::Place(CameraPose { eye, target, up: DVec3::Y }))),
        ];
        let open = Open {
            files: self.files,
            format: self.format,
            style: self.style,
            is_snapshot: self.snapshot,
            ..Open::default()
        };
        let first =
            [ViewInput::Resize(size).into(), Command::set("cull", self.cull.unwrap_or(CullMode::Auto)), open.into()];
        let options = first.into_iter().chain(self.types).chain(edits.into_iter().flatten().map(Command::Edit));
        Ok(options
            .chain(self.script.into_iter().map(Command::Script))
            .chain(self.commands.into_iter().map(Command::Line))
            .collect())
    }
}

fn one_of<T: Choice + Send + Sync>() -> impl TypedValueParser<Value = T> {
    let value =
        |Variant { names, about }: &Variant| PossibleValue::new(names.first()).aliases(names.all()).help(*about);
    PossibleValuesParser::new(T::VARIANTS.iter().map(value)).try_map(|name| T::named(&name))
}

pub(super) fn counts(text: &str) -> Result<[u32; 3], &'static str> {
    numbers(text, &[','], |&count| count > 0).ok_or("expected three whole numbers from 1, such as 2,2,1")
}

pub(super) fn size(text: &str) -> Result<[u32; 2], String> {
    numbers(text, &['x'], |side| (1..=MAX_SIDE).contains(side))
        .ok_or_else(|| format!("expected a width and height from 1 to {MAX_SIDE}, such as 1280x720"))
}

pub(super) fn png_path(text: &str) -> Result<PathBuf, &'static str> {
    let is_png = |path: &PathBuf| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
    Some(PathBuf::from(text)).filter(is_png).ok_or("pictures are saved as PNG, so the name must end in .png")
}

fn point(text: &str) -> Result<DVec3, String> {
    numbers(text, &[','], |number: &f64| number.abs() <= MAX_COORDINATE.into()).map(DVec3::from_array).ok_or_else(
        || format!("expected three numbers between -{MAX_COORDINATE:e} and {MAX_COORDINATE:e}, such as 0,2.5,-40"),
    )
}

fn background(text: &str) -> Result<Edit, String> {
    if text == "transparent" { Ok(no_background()) } else { Ok(Edit::set("background", text.parse::<Colour>()?)) }
}

fn no_background() -> Edit {
    Edit::set("opaque_background", false)
}

fn numeric_type(text: &str) -> Result<Command, String> {
    let mut commands = session::parse(&format!("type {}", text.replacen('=', ",", 1))).map_err(|(_, cause)| cause)?;
    commands.pop().filter(|_| commands.is_empty()).map(|(_, command)| command).ok_or("expected one type".into())
}
