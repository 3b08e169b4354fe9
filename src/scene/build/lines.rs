//! The layers of lines: the dashes of measurements, and the edges of cells.

use glam::Vec3;

use super::SceneBuilder;
use crate::geometry::box_edges;
use crate::parameter::Colour;
use crate::progress::memory::{TryCollect, TryGrow};
use crate::render::Look;
use crate::scene::query::{FileFrame, Floats, LineShapes, UniformPaint};
use crate::scene::{Axis, DashParameters, Error, File, FrameEvaluator, Reading, places};
use crate::shapes::Exemption;

const CELL_COLOUR: Colour = Colour::hex(0x8a93a0);
/// How many radii of a cell's edges make its mean side, and their least radius in angstroms.
const CELL_SIDE_RADII: f32 = 600.0;
const MIN_CELL_RADIUS: f32 = 0.03;

impl SceneBuilder<'_> {
    /// Adds a layer for each radius and colour of dashes.
    pub(super) fn add_dashes<'r>(
        &mut self,
        readings: impl Iterator<Item = (DashParameters, &'r Reading)>,
    ) -> Result<(), Error> {
        let mut groups: Vec<(DashParameters, Vec<[Vec3; 2]>)> = Vec::new();
        for (parameters, reading) in readings {
            for (dash_color, ends) in reading.coloured_dashes(parameters) {
                let own = DashParameters { dash_color, ..parameters };
                let is_alike =
                    |other: &DashParameters| other.dash_radius == own.dash_radius && other.dash_color == own.dash_color;
                match groups.iter_mut().find(|(parameters, _)| is_alike(parameters)) {
                    Some((_, dashes)) => dashes.try_extend(ends)?,
                    None => groups.push((own, ends.try_collect_vec()?)),
                }
            }
        }
        groups.iter().try_for_each(|(parameters, dashes)| {
            self.add_lines(dashes, parameters.dash_radius, parameters.dash_color, false)
        })
    }

    /// Adds the edges of a file's cell, if it shows them.
    pub(super) fn add_cell(&mut self, file: &File, frame: FileFrame) -> Result<(), Error> {
        let FrameEvaluator { document, context, .. } = self.evaluator;
        let is_shown = file.cell && document.view.settings.look == Look::Studio;
        let Some(cell) = frame.placed.cell(context)?.filter(|_| is_shown) else { return Ok(()) };
        let cells: f64 = file.replicate.map(f64::from).iter().filter(|_| file.is_crystal()).product();
        let radius = ((cells * cell.volume()).cbrt() as f32 / CELL_SIDE_RADII).max(MIN_CELL_RADIUS);
        let edges_of = |counts| box_edges(places::corners(cell, counts).map(|corner| corner.as_vec3()));
        let mut edges = Vec::from_iter(edges_of(file.replicate));
        // A slab would leave only specks of it.
        let is_unclipped = document.view.is_clipped();
        if file.is_crystal() {
            edges.extend(edges_of([1; 3]).filter(|_| file.replicate != [1; 3]));
            edges.retain(|&[start, _]| start != cell.origin.as_vec3());
            for axis in Axis::of(cell, file.replicate) {
                self.add_lines(&[axis.ends.map(|end| end.as_vec3())], radius, axis.colour, is_unclipped)?;
                self.axes.extend((!self.axes.contains(&axis)).then_some(axis));
            }
        } else if let Some(compact) = frame.placed.compact_edges(context)? {
            edges = compact.iter().map(|ends| ends.map(|end| end.as_vec3())).collect();
        }
        self.add_lines(&edges, radius, CELL_COLOUR, is_unclipped)
    }

    fn add_lines(&mut self, lines: &[[Vec3; 2]], radius: f32, colour: Colour, is_unclipped: bool) -> Result<(), Error> {
        if lines.is_empty() {
            return Ok(());
        }
        let exemption = if is_unclipped { Exemption::FromClippingAndLight } else { Exemption::None };
        let shapes =
            self.evaluator.context.keyed(&LineShapes { lines: Floats(lines), radius: Floats(radius), exemption })?;
        let paint = self.evaluator.context.get(&UniformPaint { shapes: &shapes, colour })?;
        self.add_painted(shapes.value, paint, 1.0, true);
        Ok(())
    }
}
