//! Memory, disk space and GL objects: what runs out, and what must be given back.

#![cfg(target_os = "linux")]

use std::fs;
use std::num::NonZeroU32;
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;
use std::time::Duration;

use glow::HasContext;
use lozenge::app::ProgressiveRenderer;
use lozenge::render::{Headless, Renderer};

use crate::Desk;

/// The status and the errors of `lozenge render protein.pdb` after some shell commands.
fn render_after(desk: &Desk, limits: &str, arguments: &str) -> (Option<i32>, String) {
    let script = format!("{limits}; exec \"$0\" render protein.pdb {arguments}");
    let mut shell = std::process::Command::new("sh");
    // Each thread takes address space, and there would be two for each core.
    shell.envs([("RAYON_NUM_THREADS", "2"), ("LP_NUM_THREADS", "2")]).current_dir(desk.path(""));
    let output = shell.args(["-c", &script, env!("CARGO_BIN_EXE_lozenge")]).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn what_does_not_fit_under_a_memory_cap_is_refused() {
    let desk = Desk::new();
    assert_eq!(render_after(&desk, "ulimit -d 900000", "-o small.png"), (Some(0), String::new()));
    for (cap, arguments) in [("ulimit -d 900000", "--size 16000x16000 -o a.png"), ("ulimit -v 200000", "-o a.png")] {
        let (status, errors) = render_after(&desk, cap, arguments);
        assert!(status == Some(1) && errors.contains("not enough memory"), "{cap}: {status:?} {errors}");
    }
}

#[test]
fn a_disk_that_fills_leaves_the_older_file_and_nothing_else() {
    let desk = Desk::new();
    for name in ["old.lozenge", "old.png"] {
        desk.write(name, "old");
        let before = desk.names();
        let full = "export MESA_SHADER_CACHE_DISABLE=true; trap '' XFSZ; ulimit -f 1";
        let (status, errors) = render_after(&desk, full, &format!("-c 'save {name}'"));
        assert!(status == Some(1) && errors.contains(&format!("{name}: cannot save it")), "{errors}");
        assert_eq!((desk.names(), fs::read(desk.path(name)).unwrap()), (before, b"old".to_vec()));
    }
}

#[test]
fn a_private_file_stays_private_when_it_is_replaced() {
    let desk = Desk::new();
    desk.write("secret.lozenge", "old");
    fs::set_permissions(desk.path("secret.lozenge"), fs::Permissions::from_mode(0o600)).unwrap();
    desk.render(&["protein.pdb", "-c", "save secret.lozenge"]);
    let saved = fs::metadata(desk.path("secret.lozenge")).unwrap();
    assert!(saved.len() > 100 && saved.permissions().mode() & 0o777 == 0o600);
}

/// How many buffers, textures, framebuffers, programs and shaders the driver knows of.
#[expect(unsafe_code, reason = "GL is a C interface")]
fn objects(gl: &glow::Context) -> [usize; 5] {
    let count = |exists: &dyn Fn(NonZeroU32) -> bool| {
        (1..20_000).flat_map(NonZeroU32::new).filter(|&name| exists(name)).count()
    };
    // SAFETY: any number may be asked about.
    unsafe {
        [
            count(&|name| gl.is_buffer(glow::NativeBuffer(name))),
            count(&|name| gl.is_texture(glow::NativeTexture(name))),
            count(&|name| gl.is_framebuffer(glow::NativeFramebuffer(name))),
            count(&|name| gl.is_program(glow::NativeProgram(name))),
            count(&|name| gl.is_shader(glow::NativeShader(name))),
        ]
    }
}

#[test]
fn two_hundred_files_in_turn_leave_no_scene_or_gl_object_behind() {
    let desk = Desk::new();
    let (mut viewer, context) = (desk.open(&["protein.pdb"]), Headless::new().unwrap());
    let mut easel = ProgressiveRenderer::new(Renderer::new(context.gl()).unwrap());
    let (mut scenes, mut counts) = (Vec::new(), Vec::new());
    for _ in 0..40 {
        for name in ["protein.pdb", "run.gro", "density.mrc", "bearing.mmp", "dump.0"] {
            scenes.push(Arc::downgrade(&viewer.run(&format!("delete all; load $/{name}"))));
            assert!(easel.advance(&viewer.app.frame_request().unwrap(), Duration::MAX).unwrap().is_some());
        }
        counts.push(objects(&context.gl()));
    }
    assert!(counts.iter().all(|count| *count == counts[0] && !count.contains(&0)), "{counts:?}");
    assert_eq!(scenes.iter().filter(|scene| scene.strong_count() > 0).count(), 1);
    drop(easel);
    // GL keeps the program that was used last, with its two shaders.
    assert_eq!(objects(&context.gl()), [0, 0, 0, 1, 2]);
}

#[test]
fn files_that_would_run_out_of_ids_together_are_all_drawn() {
    let desk = Desk::new();
    desk.write("cell.xyz", "1\nLattice=\"3 0 0 0 3 0 0 0 3\"\nCu 1 1 1\n");
    let atoms = String::from_iter((0..40_000).map(|atom| format!("Ar {} {} 0\n", -9 - atom % 200, atom / 200)));
    desk.write("argon.xyz", format!("40000\n\n{atoms}"));
    let mut viewer = desk.open(&["cell.xyz"]);
    viewer.run("set look, plain; boundary off; as spheres; color #ff0000; replicate 50, 50, 50");
    let image = viewer.picture("load $/argon.xyz; color #0000ff, argon; view z; zoom");
    assert_eq!(viewer.run("").figure.composite_layers().len(), 2);
    assert!(image.count(|[red, _, blue, _]| red > 100 && blue < 80) > 500);
    assert!(image.count(|[red, _, blue, _]| blue > 100 && red < 80) > 500);
}
