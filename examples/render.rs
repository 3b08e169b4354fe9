//! Draws a file with no window: `cargo run --example render -- IN.pdb OUT.png`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut paths = std::env::args_os().skip(1);
    let (input, output) = paths.next().zip(paths.next()).ok_or("give a structure file and a PNG file")?;

    let mut viewer = lozenge::Viewer::new(800, 600)?;
    viewer.open([input])?;
    viewer.run("as spheres; turn y, 30; set opaque_background, off")?;
    Ok(viewer.picture()?.save(output)?)
}
