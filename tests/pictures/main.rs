//! What the renderer draws: the same pixels at every level of culling, and the pixels that a ray caster gives.

#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod culling;
mod effects;
mod frames;
mod geometry;
mod large;
mod layers;
mod light;
mod rays;
mod scenes;
mod service;
