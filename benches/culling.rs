//! Chunking, frustum culling and occlusion culling of a dense ball of atoms, on the CPU alone.

#![expect(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use glam::{UVec2, Vec3};
use lozenge::cull::{Detail, FrustumCull, OcclusionCull, ViewProjection, VisibilityBuffer};
use lozenge::geometry::Camera;
use lozenge::model::Structure;
use lozenge::progress::Progress;
use lozenge::shapes::{Figure, FigureLayer, Shapes, Style};

/// Atoms at random in a ball, at the density of water.
fn sphere_layer(atoms: usize) -> Structure {
    let mut random = fastrand::Rng::with_seed(1);
    let radius = (2.4 * atoms as f32).cbrt();
    let points = std::iter::repeat_with(|| Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0);
    Structure::from_positions(
        points.filter(|point| point.length() < 1.0).map(|point| point * radius).take(atoms).collect(),
    )
}

fn culling(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("culling");
    group.sample_size(10);
    for atoms in [10_000, 100_000, 1_000_000] {
        let structure = sphere_layer(atoms);
        let parts = structure.copies(None, [1; 3]).unwrap();
        let chunk = || Shapes::build(&structure, &parts, &[], Style::Spacefill, &Progress::default()).unwrap();
        group.throughput(Throughput::Elements(atoms as u64));
        group.bench_function(BenchmarkId::new("chunking", atoms), |bencher| bencher.iter(chunk));

        let layer = FigureLayer { shapes: chunk().into(), paint: Default::default(), opacity: 1.0 };
        let figure = Figure::new(vec![layer], Default::default()).unwrap();
        let world = &figure.composite_layers()[0].world;
        let far = Camera::framing(world.bounds(), 1.0);
        let view_projection = ViewProjection::new(
            &Camera { eye: far.target.lerp(far.eye, 1.0 / 3.0), ..far },
            world,
            UVec2::new(1280, 720),
        );
        group.bench_function(BenchmarkId::new("frustum", atoms), |bencher| {
            bencher.iter(|| FrustumCull::new(world, &view_projection))
        });
        group.bench_function(BenchmarkId::new("occlusion", atoms), |bencher| {
            bencher.iter(|| {
                OcclusionCull::new(&view_projection, Detail::Exact, None, VisibilityBuffer::default())
                    .advance(world, None)
            });
        });
    }
}

criterion_group!(benches, culling);
criterion_main!(benches);
