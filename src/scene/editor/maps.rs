//! Edits of density maps.

use super::Editor;
use crate::scene::{Colour, DataSource, Error, MapChange, MapStyle, MapView};

const MAP_COLOURS: [Colour; 4] =
    [Colour::hex(0x8fb4e8), Colour::hex(0xf0c070), Colour::hex(0x90d8b8), Colour::hex(0xd8a0d0)];

impl Editor<'_> {
    /// Opens a density map, at a level that suits it.
    pub fn open_map(&mut self, input: DataSource, name: Option<&str>) -> Result<(), Error> {
        let (name, level) = (self.name_for(&input, name)?, self.moment().map(&input)?.0.suggested_level());
        let colour = MAP_COLOURS[self.document.maps.len() % MAP_COLOURS.len()];
        let opacity = if self.document.files.is_empty() { 1.0 } else { 0.45 };
        let view = MapView { name, input, level, style: MapStyle::Surface, colour, opacity, visible: true, near: None };
        self.document.maps.push(view);
        if self.document.files.is_empty() { self.frame_new() } else { self.document.check() }
    }

    pub(super) fn change_map(&mut self, name: &str, change: MapChange) -> Result<(), Error> {
        let place = self.document.maps.iter().position(|map| map.name == name);
        let place = place.ok_or_else(|| format!("no open map is called {name:?}"))?;
        let mut view = self.document.maps[place].clone();
        match change {
            MapChange::Level(level) => view.level = level,
            MapChange::Sigmas(sigmas) => {
                let map = self.moment().map(&view.input)?;
                view.level = map.0.statistics().mean + sigmas * map.0.statistics().sigma;
            }
            MapChange::Style(MapStyle::Mesh) => (view.style, view.opacity) = (MapStyle::Mesh, 1.0),
            MapChange::Style(style) => view.style = style,
            MapChange::Colour(colour) => view.colour = colour,
            MapChange::Opacity(opacity) => view.opacity = opacity,
            MapChange::Near(None) => view.near = None,
            MapChange::Near(Some((typed, reach))) => view.near = Some((self.resolve_some(&typed)?, reach)),
        }
        self.document.maps[place] = view;
        Ok(())
    }
}
