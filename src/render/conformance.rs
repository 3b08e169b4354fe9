//! Holds the renderer to OpenGL 3.3 core, by the Khronos registry. Mesa would accept later calls without a word.

#![expect(unsafe_code, reason = "GL is a C interface")]

use std::ffi::c_void;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use gl_generator::{Api, Fallbacks, Profile, Registry};
use glam::{DVec3, Vec3};
use glutin::display::GetGlDisplay;
use glutin::prelude::GlDisplay;

use super::{DriverLock, Error, Gl, Headless, Look, Presenter, Renderer, Transfer, View};
use crate::cull::Level;
use crate::geometry::Camera;
use crate::progress::Progress;
use crate::shapes::{ColourRamps, ColourSource, Figure, FigureLayer, Shapes};

fn registry() -> Registry {
    Registry::new(Api::Gl, (3, 3), Profile::Core, Fallbacks::None, [])
}

type GetInteger = unsafe extern "system" fn(u32, *mut i32);
static GET_INTEGER: OnceLock<GetInteger> = OnceLock::new();

/// Gives the least limits that the specification allows.
unsafe extern "system" fn least_limits(name: u32, value: *mut i32) {
    // SAFETY: the caller has room for the answer, as GL asks.
    unsafe {
        match name {
            glow::MAX_TEXTURE_BUFFER_SIZE => *value = 65_536,
            glow::MAX_TEXTURE_SIZE => *value = 1024,
            _ => GET_INTEGER.get().unwrap()(name, value),
        }
    }
}

/// Gives points of one pixel only, so that every impostor must be a quad.
unsafe extern "system" fn smallest_points(name: u32, range: *mut [f32; 2]) {
    assert_eq!(name, glow::POINT_SIZE_RANGE);
    // SAFETY: the caller has room for a range.
    unsafe { *range = [1.0; 2] }
}

/// The functions of a driver that has no more than 3.3 core promises. Calling any other panics.
fn minimal_driver(context: &Headless) -> Gl {
    let display = context.context.display();
    let commands = registry().cmds;
    // SAFETY: the context is current, and `glGetIntegerv` has that signature.
    unsafe {
        GET_INTEGER.get_or_init(|| {
            std::mem::transmute::<*const c_void, GetInteger>(display.get_proc_address(c"glGetIntegerv"))
        });
        Arc::new(glow::Context::from_loader_function_cstr(|name| match &name.to_str().unwrap()[2..] {
            "GetIntegerv" => least_limits as *const c_void,
            "GetFloatv" => smallest_points as *const c_void,
            plain if commands.iter().any(|command| command.proto.ident == plain) => display.get_proc_address(name),
            _ => std::ptr::null(),
        }))
    }
}

/// An opaque and a transparent layer of so many lines, which coincide in pairs.
fn figure(lines: usize) -> Arc<Figure> {
    let line = |index: usize| [Vec3::X, Vec3::Y].map(|end| 3.0 * end - Vec3::Z * (index / 2) as f32);
    let shapes = Arc::new(Shapes::lines(&Vec::from_iter((0..lines).map(line)), 1.0, &Progress::default()).unwrap());
    let layer = |opacity| FigureLayer {
        paint: shapes.paint(|_| ColourSource::Rgb([200; 3])).unwrap().into(),
        shapes: shapes.clone(),
        opacity,
    };
    Arc::new(Figure::new(vec![layer(1.0), layer(0.5)], ColourRamps::default()).unwrap())
}

fn view() -> View {
    let camera = Camera { eye: DVec3::new(9.0, 4.0, 20.0), target: DVec3::ZERO, up: DVec3::Y, orthographic: false };
    View { look: Look::Studio, outlines: true, ..View::new(camera, [64, 48]) }
}

#[test]
fn every_pass_makes_do_with_the_calls_of_3_3() {
    let context = Headless::new().unwrap();
    let draw = |gl: Gl| {
        let mut renderer = Renderer::new(gl.clone()).unwrap();
        renderer.show(&figure(9)).unwrap();
        let mut pictures = Vec::new();
        for cull in [Level::Off, Level::Full].map(Some) {
            renderer.draw(&View { cull, moving: true, ..view() }).unwrap();
            renderer.draw(&View { cull, ..view() }).unwrap();
            pictures.extend(renderer.pixels().unwrap());
        }
        // SAFETY: it takes no pointer.
        assert_eq!(unsafe { glow::HasContext::get_error(&*gl) }, glow::NO_ERROR);
        for transfer in [Transfer::SharedTexture, Transfer::Pixels] {
            let frame = renderer.present(transfer).unwrap();
            let guard = DriverLock::of(&gl).acquire();
            let mut presenter = Presenter::new(&gl).unwrap();
            presenter.load(&frame).unwrap();
            presenter.blit([0; 2], view().size);
            let released = presenter.release(frame);
            drop((presenter, guard));
            renderer.reclaim(released);
        }
        [pictures, renderer.export(&view(), 2, &Progress::default()).unwrap().0].concat()
    };
    let pixels = draw(minimal_driver(&context));
    assert!(pixels.contains(&255) && pixels == draw(context.gl()));
}

/// The text of a file, or of each file under a folder.
fn sources(path: &Path) -> Vec<String> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![std::fs::read_to_string(path).unwrap()],
    }
}

#[test]
fn every_constant_is_one_of_3_3() {
    let constants = registry().enums;
    let mut found = 0;
    for code in sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/render")) {
        let names = code
            .split("glow::")
            .skip(1)
            .filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next());
        for name in names.filter(|name| !name.is_empty() && !name.contains(char::is_lowercase)) {
            assert!(constants.iter().any(|constant| constant.ident == name), "{name}");
            found += 1;
        }
    }
    assert!(found > 50);
}

#[test]
fn what_is_past_the_drivers_limits_is_refused_and_the_figure_stays() {
    let context = Headless::new().unwrap();
    let mut renderer = Renderer::new(minimal_driver(&context)).unwrap();
    renderer.show(&figure(9)).unwrap();
    renderer.draw(&view()).unwrap();
    let before = renderer.pixels().unwrap();
    assert!(matches!(renderer.show(&figure(20_000)), Err(Error::Limit { most: 65_536, .. })));
    let too_wide = renderer.draw(&View { size: [1025, 8], ..view() }).unwrap_err();
    assert_eq!(too_wide.to_string(), "that needs 1025 pixels a side, and the OpenGL driver allows 1024");
    renderer.draw(&view()).unwrap();
    assert!(renderer.pixels().unwrap() == before);
}
