//! The renderer as its callers see it: something that draws, wherever its context is.

use std::sync::Arc;

use super::{Driver, Error, Renderer, Report, View};
use crate::progress::Progress;
use crate::shapes::Figure;

/// Draws pictures for any thread.
#[derive(Clone, Default)]
pub struct RenderService {
    /// Where its contexts come from.
    pub driver: Driver,
}

impl RenderService {
    /// Fails unless there is OpenGL 3.3 to draw with.
    pub fn check(&self) -> Result<(), Error> {
        self.driver.context().map(drop)
    }

    /// Draws a view of a figure as RGBA, top row first, with `supersampling` samples along each side of a pixel.
    pub fn export(
        &self,
        figure: &Arc<Figure>,
        view: &View,
        supersampling: u32,
        progress: &Progress,
    ) -> Result<(Vec<u8>, Report), Error> {
        let context = self.driver.context()?;
        let mut renderer = Renderer::new(context.gl())?;
        renderer.show(figure)?;
        renderer.export(view, supersampling, progress)
    }
}
