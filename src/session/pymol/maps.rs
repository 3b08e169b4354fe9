//! Maps and their contours. PyMOL's map is only data, so it is kept switched off, and each contour is a copy of it.

use std::path::Path;

use super::arguments::Arguments;
use super::names::document_name;
use super::{Done, Interpreter};
use crate::parameter::Colour;
use crate::scene::{Edit, MapChange, MapStyle, MapZone};
use crate::session::Open;

/// The endings of the maps that PyMOL brings to a mean of 0 and a standard deviation of 1.
const NORMALISED: [&str; 4] = [".ccp4", ".map", ".mrc", ".mtz"];
/// A contour in the box around some atoms is drawn within the box's margin of them and this, in angstroms.
const BOX_REACH: f64 = 3.0;

impl Interpreter<'_> {
    pub(super) fn load_map(&mut self, path: &Path, name: String) -> Done {
        self.discard(&name)?;
        let before = self.document().maps.len();
        self.open(Open { files: vec![path.into()], name: Some(name), ..Open::default() })?;
        let lower = path.to_string_lossy().to_lowercase();
        let is_normalised = NORMALISED.iter().any(|ending| lower.trim_end_matches(".gz").ends_with(ending))
            && self.setting("normalize_ccp4_maps", 1.0) != 0.0;
        for name in Vec::from_iter(self.document().maps[before..].iter().map(|map| map.name.clone())) {
            self.state.maps.insert(name.clone(), is_normalised);
            self.edit(Edit::Enable { selection: name, on: false })?;
        }
        Ok(())
    }

    pub(super) fn contour(&mut self, arguments: &Arguments, style: MapStyle) -> Done {
        let name = document_name(arguments.text("name")?);
        let typed = arguments.text("map")?;
        let map = self.named(typed).into_iter().flatten().find(|name| self.state.maps.contains_key(name));
        let map = map.ok_or_else(|| format!("no map is called {typed:.60?}"))?;
        let carve = arguments.maybe("carve")?.filter(|&carve| carve > 0.0);
        let radius = carve.unwrap_or(arguments.number("buffer", 0.0)? + BOX_REACH) as f32;
        let atoms = arguments.get("selection").map(|typed| self.frozen_some(typed)).transpose()?;
        let old = self.document().maps.iter().find(|old| old.name == name).map(|old| old.colour);
        if name == map {
            return Err("a contour needs another name than its map's".into());
        }
        self.discard(&name)?;
        self.edit(Edit::CopyMap { map, name: name.clone() })?;
        let is_mesh = style == MapStyle::Mesh;
        let changes = [
            MapChange::Style(style),
            MapChange::Negative(None),
            MapChange::Radius(None),
            MapChange::Zone(atoms.map(|selection| MapZone { selection, radius })),
            MapChange::Colour(old.unwrap_or(Colour::WHITE)),
            MapChange::Opacity(if is_mesh {
                1.0
            } else {
                1.0 - self.setting("transparency", 0.0).clamp(0.0, 1.0) as f32
            }),
        ];
        changes.into_iter().try_for_each(|change| self.edit(Edit::Map(name.clone(), change)))?;
        for setting in ["mesh_width", "mesh_color", "surface_color"] {
            if let Some(value) = self.state.settings.get(setting).cloned() {
                self.change_setting(setting, Some(&value), Some(&name))?;
            }
        }
        self.set_level(&name, arguments)?;
        if self.document().files.is_empty() { self.run_lines(&format!("zoom {name}")) } else { Ok(()) }
    }

    pub(super) fn isolevel(&mut self, arguments: &Arguments) -> Done {
        let typed = arguments.text("name")?;
        match &self.targets(typed).contours[..] {
            [] => Err(format!("no contour is called {typed:.60?}").into()),
            names => names.iter().try_for_each(|name| self.set_level(name, arguments)),
        }
    }

    fn set_level(&mut self, name: &str, arguments: &Arguments) -> Done {
        let level = arguments.number("level", 1.0)? as f32;
        let maps = &self.document().maps;
        let source = maps.iter().find(|map| map.name == name).map(|map| &map.source);
        let mut originals = maps.iter().filter(|map| Some(&map.source) == source);
        let is_normalised = originals.any(|map| self.state.maps.get(&map.name) == Some(&true));
        self.edit(Edit::Map(
            name.into(),
            if is_normalised { MapChange::Sigmas(level) } else { MapChange::Level(level) },
        ))
    }
}
