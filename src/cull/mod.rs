//! Spheres, sticks and triangles sorted into chunks under a hierarchy, and what of them two matrices can see.
//!
//! A [`World`] holds bodies and their copies. A [`ViewProjection`] holds the matrices that a frame is drawn with.
//! [`Survey`] tests chunks and lozenges against the lens's frustum, and [`Occlusion`] finds what owns each pixel.
//! Every primitive of every copy has a 32-bit id, and all drawing is in order of id, which settles equal depths.

mod body;
mod list;
mod occlusion;
mod order;
mod reach;
mod spheres;
mod survey;
mod tree;
mod view_projection;
mod world;

pub use body::{Body, CHUNK, Stick};
pub use list::{Counts, DrawList, Tally};
pub use occlusion::{Contest, Detail, Occlusion, Owners, Rect};
pub use spheres::Spheres;
pub use survey::Survey;
pub use tree::LANES;
pub(crate) use tree::each_lane;
pub use view_projection::{BEYOND, Clip, ViewProjection};
pub use world::{Found, NOTHING, TooMany, World};

/// How deep culling goes. The picture is the same at every level.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Level {
    /// Everything is drawn.
    Off,
    /// Chunks and lozenges outside the frustum are left out.
    Frustum,
    /// So is everything that owns no pixel.
    #[default]
    Full,
}
