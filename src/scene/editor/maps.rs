//! Edits of density maps.

use super::Editor;
use crate::parameter::{Colour, Parameters};
use crate::scene::query::MapData;
use crate::scene::{DataSource, Error, MapChange, MapParameters, MapStyle, MapView, MapZone, Transform};

const MAP_COLOURS: [Colour; 4] =
    [Colour::hex(0x8fb4e8), Colour::hex(0xf0c070), Colour::hex(0x90d8b8), Colour::hex(0xd8a0d0)];
/// The opacity of a map that is opened beside atoms.
const OPACITY_OVER_ATOMS: f32 = 0.45;

impl Editor<'_> {
    /// Opens a density map, at a level that suits it.
    pub fn open_map(&mut self, source: DataSource, name: Option<&str>) -> Result<(), Error> {
        let is_alone = self.document.files.is_empty();
        let view = MapView {
            name: self.claim_name(&source, name)?,
            level: self.context.get(&MapData(&source))?.map.suggested_level(),
            source,
            transform: Transform::default(),
            style: MapStyle::Surface,
            parameters: MapParameters::default(),
            colour: MAP_COLOURS[self.document.maps.len() % MAP_COLOURS.len()],
            opacity: if is_alone { 1.0 } else { OPACITY_OVER_ATOMS },
            visible: true,
            zone: None,
        };
        self.document.maps.push(view);
        self.is_unframed |= is_alone;
        self.document.check_edit()
    }

    pub(super) fn is_map(&self, name: &str) -> bool {
        self.document.maps.iter().any(|map| map.name == name)
    }

    /// The indices of the map of a name, or of `all` maps. There is at least one.
    pub(super) fn maps_named(&self, name: &str) -> Result<Vec<usize>, Error> {
        let maps = &self.document.maps;
        let indices: Vec<_> = (0..maps.len()).filter(|&index| name == "all" || maps[index].name == name).collect();
        match indices[..] {
            [] if name == "all" => Err("no map is open".into()),
            [] => Err(format!("no open map is called {name:?}").into()),
            _ => Ok(indices),
        }
    }

    pub(super) fn change_maps(&mut self, name: &str, change: MapChange) -> Result<(), Error> {
        for index in self.maps_named(name)? {
            let mut view = self.document.maps[index].clone();
            match &change {
                &MapChange::Level(level) => view.level = level,
                MapChange::Sigmas(sigmas) => {
                    let statistics = *self.context.get(&MapData(&view.source))?.map.statistics();
                    view.level = statistics.mean + sigmas * statistics.sigma;
                }
                MapChange::Style(MapStyle::Mesh) => view = MapView { style: MapStyle::Mesh, opacity: 1.0, ..view },
                &MapChange::Style(style) => view.style = style,
                &MapChange::Colour(colour) => view.colour = colour,
                &MapChange::Opacity(opacity) => view.opacity = opacity,
                MapChange::Zone(None) => view.zone = None,
                MapChange::Zone(Some(MapZone { selection, radius })) => {
                    view.zone = Some(MapZone { selection: self.resolve_some(selection)?, radius: *radius });
                }
                &MapChange::Reach(radius) => view.zone = view.zone.map(|zone| MapZone { radius, ..zone }),
                MapChange::Parameter(name, value) => view.parameters.set(name, value)?,
            }
            self.document.maps[index] = view;
        }
        Ok(())
    }
}
