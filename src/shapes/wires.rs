//! Lines with round ends that they share: the dashes of measurements, and wire meshes.

use std::sync::Arc;

use glam::Vec3;
use rayon::prelude::*;

use super::instanced::{self, InstancedBody};
use super::mesh::{from_runs, retain_branchless};
use crate::cull::{Body, Spheres, StickList, StickShape};
use crate::progress::memory::{self, TryCollect};
use crate::progress::{Progress, Stopped};

/// Lines that share their ends.
#[derive(Debug, Clone, Default)]
pub struct Wires {
    /// The ends.
    pub points: Vec<Vec3>,
    /// The indices of the two ends of each line.
    pub lines: Vec<[u32; 2]>,
}

impl Wires {
    /// The edges of the quads that a surface net's triangles make, between the vertices whose marks pass a test. Each
    /// vertex has a mark, and those of the ends are left.
    pub(super) fn of_quads(
        mut points: Vec<Vec3>,
        marks: &mut Vec<u32>,
        triangles: &[[u32; 3]],
        is_kept: impl Fn(u32) -> bool + Sync,
    ) -> Result<Self, Stopped> {
        // Each line is the edge of two quads, which run along it in opposite directions.
        let is_wire = |[a, b]: [u32; 2]| (a < b) & is_kept(marks[a as usize]) & is_kept(marks[b as usize]);
        let mut lines = from_runs(triangles, |triangles| {
            let mut lines = triangles.iter().map(|&[a, b, c]| [[a, b], [b, c]]).try_collect_vec()?.into_flattened();
            retain_branchless(&mut lines, is_wire);
            memory::cloned(&lines)
        })?;

        // Vertices on no line are left out, and the others move up.
        let mut places = memory::zeroed::<u32>(points.len())?;
        lines.as_flattened().iter().for_each(|&end| places[end as usize] = 1);
        let mut count = 0;
        for (vertex, place) in places.iter_mut().enumerate() {
            points[count] = points[vertex];
            marks[count] = marks[vertex];
            count += std::mem::replace(place, count as u32) as usize;
        }
        marks.truncate(count);
        points.truncate(count);
        points.shrink_to_fit();
        lines.par_iter_mut().for_each(|ends| *ends = ends.map(|end| places[end as usize]));
        Ok(Self { points, lines })
    }

    /// Their shapes, with a radius at each end. Each end is painted as its atom, or with no atoms, as its own index.
    pub(super) fn body(
        &self,
        atoms: &[u32],
        radius: impl Fn(u32) -> f32 + Sync,
        progress: &Progress,
    ) -> Result<Option<InstancedBody>, Stopped> {
        let all = 0..self.points.len() as u32;
        let body = |ends: Spheres, order: &[u32]| {
            let places = instanced::inverse_permutation(order)?;
            let has_length = |&[start, end]: &[u32; 2]| ends.centre(start) != ends.centre(end);
            let joins = self.lines.iter().map(|line| line.map(|end| places[end as usize]));
            let joins = joins.filter(has_length).try_collect_vec()?;
            let radii = joins.iter().map(|&[a, b]| radius(order[a as usize]).min(radius(order[b as usize])));
            let radii = radii.try_collect_vec()?;
            let shape = |line: usize| StickShape { offsets: [Vec3::ZERO; 2], radius: radii[line] };
            Body::of_lines(ends, StickList { joins, shape })
        };
        let ends = InstancedBody::of_spheres(&self.points, std::slice::from_ref(&all), None, &radius, body, progress)?;
        Ok(ends.map(|mut ends| {
            if !atoms.is_empty() {
                Arc::make_mut(&mut ends.sources).iter_mut().for_each(|end| *end = atoms[*end as usize]);
            }
            InstancedBody { sort: None, sources_are_atoms: !atoms.is_empty(), ..ends }
        }))
    }
}
