//! The settings that belong to the window, and are not saved with a document.

use crate::cull::Level;
use crate::parameter::{choices, parameters};

choices! {
    /// How deep culling is asked to go.
    CullMode "level of culling" {
        Off "off" "Everything is drawn",
        Frustum "frustum" "What is out of view is left out",
        Full "full" "What is hidden is left out too",
        Auto "auto" "As deep as pays",
    }
}

impl CullMode {
    /// The level, unless the renderer is to choose.
    pub fn level(self) -> Option<Level> {
        match self {
            Self::Off => Some(Level::Off),
            Self::Frustum => Some(Level::Frustum),
            Self::Full => Some(Level::Full),
            Self::Auto => None,
        }
    }
}

parameters! {
    /// How the window plays, moves and culls. None of them changes an exported picture.
    pub struct WindowSettings {
        /// On to start again after the last frame
        movie_loop: bool = true, "Loop", also "loop";
        /// The most frames that are played in a second
        movie_fps: f32 = 30.0, "Speed", from 0.01 to 1000, also "speed";
        /// How many frames one step goes
        stride: u32 = 1, "Stride", from 1 to 1_000_000_000;
        /// On to watch for new frames and show the newest
        follow: bool = false, "Follow";
        /// On to swing the view to and fro
        rock: bool = false, "Rock";
        /// How many seconds the camera glides to a new view; with 0 it jumps
        animation_duration: f32 = 0.5, "Glide", from 0 to 10;
        /// On to show just what an exported picture holds
        preview_frame: bool = false, "Preview the frame";
        /// How deep culling goes
        cull: CullMode = CullMode::Auto, "Culling";
        /// On to hold the culling camera where it is
        freeze: bool = false, "Freeze culling";
        /// On to allow coarser frames while the view moves
        smooth: bool = true, "Coarser frames while moving";
        /// On to outline the chunks that are drawn
        chunk_spheres: bool = false, "Spheres";
        /// On to outline the lozenges that are drawn
        lozenges: bool = false, "Lozenges";
    }
}
