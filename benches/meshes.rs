//! How long a contour of 256³ voxels takes, and the cartoon and surface of a bundle of 8,000 helical residues.

#![expect(clippy::unwrap_used, reason = "a benchmark has no user to report to")]

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/meshes/polymers.rs"]
mod polymers;

use criterion::Criterion;
use glam::{DAffine3, UVec3, Vec3};
use lozenge::analysis::secondary_structure;
use lozenge::model::Map;
use lozenge::progress::Progress;
use lozenge::shapes::{Cartoon, CartoonParameters, Contour, MolecularSurface};

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let progress = Progress::default();

    let density = |index: u32| {
        let point = UVec3::new(index % 256, index / 256 % 256, index >> 16).as_vec3() - 128.0;
        if point.length() < 80.0 { (point / 3.0).map(f32::sin).element_sum() } else { 0.0 }
    };
    let map = Map::new(UVec3::splat(256), (0..1 << 24).map(density).collect(), DAffine3::IDENTITY, None);
    let contour = Contour { map: &map, level: 1.0, zone: None, cells: UVec3::ONE };
    criterion.bench_function("contour", |bencher| bencher.iter(|| contour.mesh(&progress).unwrap()));

    let helix = polymers::peptide(&[polymers::ALPHA; 40]);
    let mut bundle = polymers::protein(&[&helix[..]; 200].concat());
    for (index, atoms) in bundle.positions.chunks_mut(160).enumerate() {
        let shift = 14.0 * Vec3::new((index % 15) as f32, (index / 15) as f32, 0.0);
        atoms.iter_mut().for_each(|position| *position += shift);
    }
    let parts = bundle.copies(None, [1; 3]).unwrap();
    criterion.bench_function("dssp", |bencher| bencher.iter(|| secondary_structure(&bundle).unwrap()));
    criterion.bench_function("cartoon", |bencher| {
        bencher.iter(|| {
            Cartoon::new(&bundle, &parts, &CartoonParameters::default().into())
                .unwrap()
                .mesh(&parts[0], &progress)
                .unwrap()
        })
    });
    criterion.bench_function("surface", |bencher| {
        bencher.iter(|| MolecularSurface::new(&bundle, &parts).mesh(&parts[0], &progress).unwrap())
    });
    criterion.final_summary();
}
