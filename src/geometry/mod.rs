//! Planes, frusta, spheres, lozenges and the camera: pure functions of their arguments, in `f64`.
//!
//! Space is right-handed, and a camera looks down its own −z. A plane's normal points to its inside.
//!
//! ```
//! use lozenge::glam::DVec3;
//! use lozenge::geometry::{Camera, Frustum, Lozenge, Sphere};
//!
//! let camera = Camera { eye: DVec3::new(0.0, 0.0, 50.0), target: DVec3::ZERO, up: DVec3::Y, orthographic: false };
//! let frustum = Frustum::from_matrices(camera.projection(1.0, 1.0, 100.0), camera.view());
//! assert!(frustum.contains(DVec3::ZERO));
//!
//! // Both atoms are out of sight, and yet their bond crosses the view.
//! let ends = [DVec3::new(-40.0, 0.0, 0.0), DVec3::new(40.0, 0.0, 0.0)];
//! assert!(ends.iter().all(|&centre| frustum.culls_sphere(Sphere { centre, radius: 1.7 })));
//! assert!(!frustum.culls_lozenge(Lozenge { ends, radius: 0.15 }));
//! ```

mod camera;
mod flight;
mod frustum;
mod plane;
mod solids;
mod trackball;

pub use camera::{Basis, Camera};
pub use frustum::Frustum;
pub use plane::Plane;
pub use solids::{Lozenge, Sphere};
pub(crate) use solids::{Point, box_around, box_edges};
