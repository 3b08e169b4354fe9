//! Shader programs, and their uniforms.

#![expect(unsafe_code, reason = "GL is a C interface")]

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use glow::HasContext;

use super::flat_uniforms;
use super::gl::{self, Gl, GlObject};
use crate::cull::ViewProjection;
use crate::render::Error;

macro_rules! shaders {
    ($($file:literal),*) => { concat!($(include_str!(concat!("../../../shaders/", $file))),*) };
}

/// What a program does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ShaderPass {
    Impostor,
    Shade,
    GatherLight,
    FilterLight,
    Composite,
    Present,
}

impl ShaderPass {
    /// Whether it draws one triangle over a render target. llvmpipe pays for flat inputs with each primitive.
    fn is_fullscreen(self) -> bool {
        !matches!(self, Self::Impostor | Self::Present)
    }

    /// The vertex and the fragment shader.
    fn sources(self) -> [&'static str; 2] {
        let fullscreen = shaders!("fullscreen.vert");
        match self {
            Self::Impostor => [
                shaders!("rays.glsl", "primitives.glsl", "impostor.vert"),
                shaders!("conservative_depth.glsl", "rays.glsl", "primitives.glsl", "impostor.frag"),
            ],
            Self::Shade => [
                fullscreen,
                shaders!(
                    "rays.glsl",
                    "primitives.glsl",
                    "light_map.glsl",
                    "lighting.glsl",
                    "caps.glsl",
                    "fog.glsl",
                    "shade.frag"
                ),
            ],
            Self::GatherLight => [fullscreen, shaders!("rays.glsl", "light_map.glsl", "gather_light.frag")],
            Self::FilterLight => [fullscreen, shaders!("rays.glsl", "light_map.glsl", "filter_light.frag")],
            Self::Present => [shaders!("present.vert"), shaders!("present.frag")],
            Self::Composite => [fullscreen, shaders!("rays.glsl", "fog.glsl", "composite.frag")],
        }
    }
}

/// A `#define` line for each name that is wanted.
pub fn defines<const N: usize>(names: [(&str, bool); N]) -> String {
    names.into_iter().filter(|&(_, wanted)| wanted).map(|(name, _)| format!("#define {name}\n")).collect()
}

fn whole_source(prelude: &str, source: &str) -> String {
    format!("#version 330 core\n{prelude}\n{source}")
}

/// Each variant of each pass, compiled when it is first needed.
#[derive(Default)]
pub struct Programs(HashMap<(ShaderPass, String), Rc<Program>>);

impl Programs {
    pub fn get(&mut self, gl: &Gl, pass: ShaderPass, defines: &str) -> Result<Rc<Program>, Error> {
        Ok(match self.0.entry((pass, defines.to_owned())) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => new.insert(Rc::new(Program::new(gl, defines, pass)?)).clone(),
        })
    }
}

/// A linked program.
pub struct Program(GlObject<glow::Program>);

impl Program {
    /// Compiles the vertex and the fragment shader, each after the version line and `prelude`.
    pub fn new(gl: &Gl, prelude: &str, pass: ShaderPass) -> Result<Self, Error> {
        let [vertex, fragment] = pass.sources();
        let sources = if gl::is_llvmpipe(gl) && pass.is_fullscreen() {
            flat_uniforms::rewrite(vertex, fragment)
        } else {
            [vertex, fragment].map(String::from)
        };
        let program = GlObject::new(gl, HasContext::create_program, HasContext::delete_program)?;
        // SAFETY: each shader is deleted once, and GL keeps it for as long as the program lives.
        unsafe {
            let mut shaders = Vec::new();
            for (stage, source) in [glow::VERTEX_SHADER, glow::FRAGMENT_SHADER].into_iter().zip(sources) {
                let shader = gl.create_shader(stage).map_err(Error::Driver)?;
                gl.shader_source(shader, &whole_source(prelude, &source));
                gl.compile_shader(shader);
                gl.attach_shader(program.name, shader);
                gl.delete_shader(shader);
                shaders.push(shader);
            }
            gl.link_program(program.name);
            if !gl.get_program_link_status(program.name) {
                let logs: String = shaders.into_iter().map(|shader| gl.get_shader_info_log(shader)).collect();
                return Err(Error::Driver(format!("a shader failed: {logs}{}", gl.get_program_info_log(program.name))));
            }
        }
        Ok(Self(program))
    }

    /// Makes it the one that draws, and whose uniforms are set.
    pub fn make_current(&self) {
        // SAFETY: the program is alive.
        unsafe { self.0.gl.use_program(Some(self.0.name)) };
    }

    /// The same, and gives it its pixels' rays.
    pub fn activate(&self, view_projection: &ViewProjection) -> &Self {
        self.make_current();
        self.floats("ray_corner", view_projection.corner.as_ref())
            .floats("ray_step", view_projection.step.as_ref())
            .float("perspective", view_projection.perspective.into())
    }

    /// Sets a `float`. Like the other setters, it ignores a uniform that is not in use.
    pub fn float(&self, name: &str, value: f32) -> &Self {
        self.floats(name, &[value])
    }

    /// Sets a `float`, a vector or a `mat4`.
    pub fn floats(&self, name: &str, values: &[f32]) -> &Self {
        let gl = &self.0.gl;
        let location = self.location(name);
        // SAFETY: each call takes as many values as the slice holds.
        unsafe {
            match values.len() {
                1 => gl.uniform_1_f32_slice(location.as_ref(), values),
                2 => gl.uniform_2_f32_slice(location.as_ref(), values),
                3 => gl.uniform_3_f32_slice(location.as_ref(), values),
                4 => gl.uniform_4_f32_slice(location.as_ref(), values),
                _ => gl.uniform_matrix_4_f32_slice(location.as_ref(), false, values),
            }
        }
        self
    }

    /// Sets a `uint` or a `bool`.
    pub fn unsigned(&self, name: &str, value: u32) -> &Self {
        // SAFETY: it takes no pointer.
        unsafe { self.0.gl.uniform_1_u32(self.location(name).as_ref(), value) };
        self
    }

    /// Points a sampler at a texture unit.
    pub fn sampler(&self, name: &str, unit: u32) -> &Self {
        // SAFETY: it takes no pointer.
        unsafe { self.0.gl.uniform_1_i32(self.location(name).as_ref(), unit as i32) };
        self
    }

    /// What GL holds for a `mat4`.
    #[cfg(test)]
    pub fn matrix(&self, name: &str) -> glam::Mat4 {
        let mut values = [0.0; 16];
        // SAFETY: a `mat4` is sixteen floats.
        unsafe { self.0.gl.get_uniform_f32(self.0.name, &self.location(name).unwrap(), &mut values) };
        glam::Mat4::from_cols_array(&values)
    }

    fn location(&self, name: &str) -> Option<glow::UniformLocation> {
        // SAFETY: the program is alive.
        unsafe { self.0.gl.get_uniform_location(self.0.name, name) }
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    /// Mesa accepts much that GLSL 3.30 does not have, so the reference compiler is asked.
    #[test]
    fn every_variant_is_valid_glsl_330() {
        let folder = tempfile::tempdir().unwrap();
        let passes: [(ShaderPass, &[&str]); 7] = [
            (ShaderPass::Impostor, &["STICKS", "MESHES", "PACKED_TRIANGLES", "COPIES", "PAGED", "PEELED"]),
            (ShaderPass::Shade, &["STICKS", "MESHES", "COPIES", "PAGED", "RAMPS", "DEFERRED", "STUDIO", "CAP_MAPS"]),
            (ShaderPass::Shade, &["STICKS", "MESHES", "COPIES", "PAGED", "SURFACES"]),
            (ShaderPass::GatherLight, &[]),
            (ShaderPass::Present, &[]),
            (ShaderPass::FilterLight, &[]),
            (ShaderPass::Composite, &["STUDIO", "ANGLE_DEPENDENT_OPACITY", "INK", "OUTLINES", "SELECTION"]),
        ];
        let mut files = Vec::new();
        for (pass, names) in passes {
            for variant in 0..1 << names.len() {
                let chosen = names.iter().enumerate().map(|(bit, &name)| defines([(name, variant >> bit & 1 == 1)]));
                let prelude = chosen.collect::<String>() + "#define LAYERS 3";
                let [vertex, fragment] = pass.sources();
                let flat = pass.is_fullscreen().then(|| flat_uniforms::rewrite(vertex, fragment));
                let sources = [vertex, fragment].into_iter().chain(flat.iter().flatten().map(String::as_str));
                for (source, stage) in sources.zip(["vert", "frag", "flat.vert", "flat.frag"]) {
                    let path = folder.path().join(format!("{pass:?}-{}-{variant}.{stage}", names.len()));
                    std::fs::write(&path, whole_source(&prelude, source)).unwrap();
                    files.push(path);
                }
            }
        }
        let output = Command::new("glslangValidator").args(files).output().expect("glslangValidator is installed");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    }
}
