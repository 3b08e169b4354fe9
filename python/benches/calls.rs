//! Times the calls of `calls.py` from Rust, and prints the median of each in seconds, as JSON.

#![expect(clippy::print_stdout, reason = "the figures are its result")]

use std::time::Instant;

use lozenge::glam::{UVec3, Vec3};
use lozenge::{Atoms, Column, Error, Viewer};

/// The atoms along each edge of a cubic lattice.
const SIDE: u32 = 100;
/// In angstroms.
const SPACING: f32 = 2.5;
const COPPER: i32 = 29;
const REPEATS: usize = 31;

type Call<'a> = &'a dyn Fn(&mut Viewer) -> Result<(), Error>;

fn main() -> Result<(), Error> {
    let site = |atom| SPACING * UVec3::new(atom / SIDE / SIDE, atom / SIDE % SIDE, atom % SIDE).as_vec3();
    let positions: Vec<Vec3> = (0..SIDE.pow(3)).map(site).collect();
    let heights: Vec<f32> = positions.iter().map(|position| position.z).collect();
    let elements = Column { name: "elem".into(), values: vec![COPPER; positions.len()].into() };
    let mut viewer = Viewer::default();
    viewer.add(Atoms { positions, columns: vec![elements], ..Atoms::default() }, None)?;
    viewer.run("set look, plain")?;

    let calls: [(&str, Call); 7] = [
        ("turn", &|viewer| viewer.ask("turn y, 1").map(drop)),
        ("count", &|viewer| viewer.ask("count_atoms z < 100").map(drop)),
        ("indices", &|viewer| viewer.indices("z < 100").map(drop)),
        ("positions", &|viewer| viewer.positions("all").map(drop)),
        ("set column", &|viewer| viewer.set_column("height", "all", heights.clone().into())),
        ("get column", &|viewer| viewer.column("height", "all").map(drop)),
        ("image", &|viewer| viewer.picture_of_size(800, 600).map(drop)),
    ];
    let mut medians = serde_json::Map::new();
    for (name, call) in calls {
        let mut times = Vec::new();
        for _ in 0..REPEATS {
            let start = Instant::now();
            call(&mut viewer)?;
            times.push(start.elapsed());
        }
        times.sort();
        medians.insert(name.into(), times[REPEATS / 2].as_secs_f64().into());
    }
    println!("{}", serde_json::Value::from(medians));
    Ok(())
}
