//! Ambient occlusion from the whole scene, and the lamp's soft shadows.
//!
//! Depth maps are drawn from many directions, and each pixel's surface is tested against them all. They are drawn from
//! the scene and never from a draw list, so culling cannot change them. Those of the sky outlast a turn of the camera.

mod depth_maps;
mod enclosure;
mod lattice;
mod layer_maps;
mod light_map;
mod region;

pub use depth_maps::OccluderKey;
pub use layer_maps::{LayerMaps, LitLayer};
pub use light_map::{LightGrid, LightPasses, LightPrograms, LightTargets};
