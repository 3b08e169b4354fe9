//! Sections of a cell's map that are symmetry images of others, and so are copied and not transformed.

use glam::{DAffine3, I64Vec3, USizeVec3};

use crate::model::GridOperator;

/// Where a section's values are found.
#[derive(Clone, Copy)]
pub struct SectionImage {
    /// A section that is no image itself.
    pub source: usize,
    /// From each voxel to the one there that has the same value.
    operator: GridOperator,
}

impl SectionImage {
    /// One for each section of a grid, or none for those to be transformed. The operators act on fractions of the cell.
    pub fn all(operators: &[DAffine3], size: USizeVec3) -> Vec<Option<Self>> {
        let to_voxels = DAffine3::from_scale(size.as_dvec3());
        let on_grid = operators.iter().filter_map(|&own| GridOperator::new(to_voxels * own * to_voxels.inverse()));
        let keeps_sections = |GridOperator { rows: [x, y, z], .. }: &GridOperator| [x.z, y.z, z.x, z.y] == [0; 4];
        let operators: Vec<_> = on_grid.filter(keeps_sections).collect();
        let mut images: Vec<Option<Self>> = Vec::new();
        for z in 0..size.z as i64 {
            let image = |&operator: &GridOperator| {
                let source = (operator.rows[2].z * z + operator.shift.z).rem_euclid(size.z as i64) as usize;
                matches!(images.get(source), Some(None)).then_some(Self { source, operator })
            };
            images.push(operators.iter().find_map(image));
        }
        images
    }

    /// Fills a section from its source.
    pub fn copy(&self, source: &[f32], section: &mut [f32], size: USizeVec3) {
        let GridOperator { rows, shift } = self.operator;
        let wrapped = |voxel: I64Vec3| voxel.rem_euclid(size.as_i64vec3()).as_usizevec3().truncate();
        let step = wrapped(I64Vec3::new(rows[0].x, rows[1].x, 0));
        let advanced = |index: usize, length: usize| if index >= length { index - length } else { index };
        for (y, row) in (0..).zip(section.chunks_mut(size.x)) {
            let mut from = wrapped(I64Vec3::new(rows[0].y, rows[1].y, 0) * y + shift);
            for value in row {
                *value = source[from.x + size.x * from.y];
                from.x = advanced(from.x + step.x, size.x);
                from.y = advanced(from.y + step.y, size.y);
            }
        }
    }
}
