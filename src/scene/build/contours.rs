//! The layers that show a map.

use glam::Vec3;

use super::SceneBuilder;
use crate::progress::memory::TryCollect;
use crate::scene::fields::ContourPaint;
use crate::scene::query::{ContourShapes, Floats, MapData, UniformPaint, ZonePoints};
use crate::scene::{Error, MapStyle, MapView};
use crate::shapes::Exemption;

impl SceneBuilder<'_> {
    pub(super) fn add_contour(&mut self, view: &MapView) -> Result<(), Error> {
        if !view.visible || view.opacity == 0.0 {
            return Ok(());
        }
        let context = self.evaluator.context;
        let to_map = view.transform.matrix().inverse();
        let atoms = view.zone.as_ref().map(|zone| self.evaluator.atoms(&zone.selection)).transpose()?;
        let centre = view.follows_view().then_some(self.evaluator.document.view.pose.target);
        let points = atoms.iter().flatten().map(|atom| atom.position).chain(centre);
        let points: Vec<Vec3> = points.map(|point| to_map.transform_point3(point).as_vec3()).try_collect_vec()?;
        let radius = view.zone.as_ref().map(|zone| zone.radius).or(view.radius);
        let map = &context.get(&MapData::of(view))?.map;
        let (level, negative_level) = view.levels(map);
        // A grid is repeated with the atoms of its file.
        let own_atoms =
            self.evaluator.document.files.iter().find(|file| file.source.paths().starts_with(view.source.paths()));
        let cells = own_atoms.filter(|_| map.period().is_some()).map_or([1; 3], |file| file.replicate);
        for (level, colour) in [(level, view.colour)].into_iter().chain(negative_level.zip(view.negative)) {
            let shapes = context.keyed(&ContourShapes {
                map: MapData::of(view),
                level: Floats(level),
                style: view.style,
                parameters: view.parameters,
                zone: radius.map(|radius| ZonePoints { points: Floats(&points), radius: Floats(radius) }),
                cells,
            })?;
            let values =
                view.colouring.as_ref().map(|by| self.evaluator.map_on_shapes(&by.field, &shapes, view.transform));
            let paint = match view.colouring.as_ref().zip(values.transpose()?.flatten()) {
                Some((colouring, values)) => {
                    context.get(&ContourPaint { shapes: &shapes, values: &values, colouring })?
                }
                None => context.get(&UniformPaint { shapes: &shapes, colour })?,
            };
            self.add_painted(
                shapes.placed(context, view.transform, Exemption::None)?,
                paint,
                view.opacity,
                view.style == MapStyle::Mesh,
            );
        }
        Ok(())
    }
}
