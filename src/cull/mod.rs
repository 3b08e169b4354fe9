//! Spheres, sticks and triangles sorted into chunks under an 8-wide BVH, and what of them two matrices can see.
//!
//! A [`World`] holds bodies and their copies. A [`ViewProjection`] holds the matrices that a frame is drawn with.
//! [`FrustumCull`] tests chunks and lozenges against its frustum, and [`OcclusionCull`] fills a visibility buffer.
//! Every primitive of every copy has a 32-bit id, and all drawing is in order of id, which settles equal depths.

mod body;
mod bvh;
mod counting;
mod counts;
mod coverage;
mod draw_list;
pub(crate) mod frame_pool;
mod frustum_cull;
mod id_set;
mod occlusion;
mod order;
mod pixel_rect;
mod spheres;
mod view_projection;
mod volumes;
mod world;

pub use body::leaves::{IndexedSpheres, Leaves};
pub use body::sticks::{NO_STICK, StickList, StickShape};
pub use body::{Body, Stick};
pub use bvh::{CHUNK, LANES};
pub use counts::{Counts, Tally};
pub use coverage::Coverage;
pub use draw_list::DrawList;
pub use frustum_cull::FrustumCull;
pub use id_set::IdSet;
pub use occlusion::{Detail, OcclusionCull, PixelCandidate, VisibilityBuffer, cast_depths};
pub use pixel_rect::PixelRect;
pub use spheres::Spheres;
pub use view_projection::{Beam, Clip, INFINITE_DEPTH, ViewProjection};
pub use world::{NO_PRIMITIVE, PlacedSphere, TooManyCopies, World, WorldError};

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
