//! The steps of a document's movie.

use serde::{Deserialize, Serialize};

use super::Document;

/// The longest step, in seconds.
pub const MAX_STEP_SECONDS: f32 = 600.0;
/// The widest turn or rock, in degrees either way.
pub const MAX_STEP_DEGREES: f32 = 36_000.0;

/// What the camera does during a step.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CameraMotion {
    /// It flies to the stored scene of this name, which is shown from halfway on. In no time, that is a cut.
    Fly(String),
    /// It turns the scene about the vertical by so many degrees.
    Turn(f32),
    /// It swings to and fro, so many degrees from side to side.
    Rock(f32),
    /// It stays.
    Hold,
}

impl CameraMotion {
    /// One whole turn.
    pub const TURN: Self = Self::Turn(360.0);
    /// The usual swing.
    pub const ROCK: Self = Self::Rock(Self::ROCK_DEGREES);
    /// Its width.
    pub const ROCK_DEGREES: f32 = 30.0;

    /// Its angle, if it has one.
    pub fn degrees(&self) -> Option<f32> {
        if let Self::Turn(degrees) | Self::Rock(degrees) = self { Some(*degrees) } else { None }
    }
}

/// A part of a movie. Each begins where the one before it ends, and the first at the document's own view.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MovieStep {
    /// What the camera does.
    pub motion: CameraMotion,
    /// How long that takes.
    pub seconds: f32,
}

impl std::fmt::Display for MovieStep {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.motion {
            CameraMotion::Fly(scene) if self.seconds == 0.0 => write!(formatter, "Cut to {scene}"),
            CameraMotion::Fly(scene) => write!(formatter, "Fly to {scene}"),
            CameraMotion::Turn(_) => formatter.write_str("Turn"),
            CameraMotion::Rock(_) => formatter.write_str("Rock"),
            CameraMotion::Hold => formatter.write_str("Hold"),
        }
    }
}

impl Document {
    /// The length of its movie.
    pub fn movie_seconds(&self) -> f64 {
        self.movie.iter().fold(0.0, |sum, step| sum + f64::from(step.seconds))
    }
}
