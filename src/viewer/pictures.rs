//! A viewer's pictures, and what a pointer does to its camera.

use std::path::Path;

use glam::DVec2;

use super::{Error, Viewer};
use crate::render::View;
use crate::session::{self, ViewInput};

impl Viewer {
    /// Gives its pictures another size. Until the camera has been moved, what it frames is fitted to their shape.
    pub fn resize(&mut self, width: u32, height: u32) -> Result<(), Error> {
        self.session.take_input(ViewInput::Resize(session::check_size([width, height]).map_err(Error)?));
        // A map may follow the centre of view.
        self.update_scene().map_err(Error)
    }

    /// Draws the view, exactly as the command `png` would save it.
    pub fn picture(&mut self) -> Result<Picture, Error> {
        self.draw(&self.session.export_view())
    }

    /// Resizes the viewer, and draws just so many pixels whatever its `picture_shape`.
    pub fn picture_of_size(&mut self, width: u32, height: u32) -> Result<Picture, Error> {
        self.resize(width, height)?;
        self.draw(&View { size: [width, height], ..self.session.export_view() })
    }

    /// The same as the window draws it during a drag: with rougher light, and coarser if the last ones were slow.
    pub fn draft(&mut self, width: u32, height: u32) -> Result<Picture, Error> {
        self.resize(width, height)?;
        self.draw(&View { size: [width, height], moving: true, ..self.session.export_view() })
    }

    fn draw(&self, view: &View) -> Result<Picture, Error> {
        let [width, height] = view.size;
        Ok(Picture { width, height, rgba: self.session.picture_of(view, &self.token.0).map_err(Error)? })
    }

    /// Turns the scene as a drag does. Points are measured from the middle of the picture, with its top edge at y = 1.
    pub fn orbit(&mut self, from: DVec2, to: DVec2) -> Result<(), Error> {
        self.move_camera(&[from, to], ViewInput::Orbit { from, to })
    }

    /// Shifts the scene across the picture, in the same measure.
    pub fn pan(&mut self, shift: DVec2) -> Result<(), Error> {
        self.move_camera(&[shift], ViewInput::Pan(shift))
    }

    /// Multiplies the camera's distance by a factor, and keeps what is at a point of the picture there.
    pub fn zoom(&mut self, cursor: DVec2, factor: f64) -> Result<(), Error> {
        self.move_camera(&[cursor, DVec2::splat(factor.ln())], ViewInput::Zoom { cursor, surface: None, factor })
    }

    fn move_camera(&mut self, amounts: &[DVec2], input: ViewInput) -> Result<(), Error> {
        const MAX_AMOUNT: f64 = 1e3;
        if !amounts.iter().all(|amount| amount.length() <= MAX_AMOUNT) {
            return Err(Error("a drag must be finite and near the picture, and a zoom above 0".into()));
        }
        self.session.take_input(input);
        // A map may follow the centre of view.
        self.update_scene().map_err(Error)
    }
}

/// A finished picture.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Picture {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Four bytes for each pixel, top row first: sRGB, and an alpha that is not premultiplied.
    pub rgba: Vec<u8>,
}

impl Picture {
    /// Saves it as a PNG. A failure leaves an older file as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        session::save_png(path.as_ref(), [self.width, self.height], &self.rgba).map_err(Error)
    }

    /// The bytes of that file.
    pub fn to_png(&self) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        let written = session::write_png(&mut bytes, [self.width, self.height], None, &self.rgba);
        written.map(|()| bytes).map_err(|cause| Error(cause.to_string().into()))
    }
}
