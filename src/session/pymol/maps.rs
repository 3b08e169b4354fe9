//! Maps and their contours. PyMOL's map is only data, so it is kept switched off, and each contour is a copy of it.

use std::path::Path;

use super::arguments::{Arguments, number};
use super::names::document_name;
use super::{Done, Interpreter};
use crate::parameter::{Choice, Colour};
use crate::scene::{ColourMap, Colouring, Edit, Field, FieldColouring, MapChange, MapStyle, MapZone, Property};
use crate::session::Open;
use crate::shapes::Style;

/// The endings of the maps that PyMOL brings to a mean of 0 and a standard deviation of 1.
const NORMALISED: [&str; 4] = [".ccp4", ".map", ".mrc", ".mtz"];
/// A contour in the box around some atoms is drawn within the box's margin of them and this, in angstroms.
const BOX_REACH: f64 = 3.0;

impl Interpreter<'_> {
    /// PyMOL leaves out any atoms that the file has.
    pub(super) fn load_map(&mut self, path: &Path, name: String, has_atoms: bool) -> Done {
        self.discard(&name)?;
        let before = self.document().maps.len();
        self.open(Open { files: vec![path.into()], name: Some(name.clone()), ..Open::default() })?;
        if let Some(map) = self.document().maps.get(before).map(|map| map.name.clone()).filter(|_| has_atoms) {
            self.edit(Edit::Delete(name.clone()))?;
            self.state.groups.insert(name, vec![map]);
        }
        let lower = path.to_string_lossy().to_lowercase();
        let is_normalised = NORMALISED.iter().any(|ending| lower.trim_end_matches(".gz").ends_with(ending))
            && self.setting("normalize_ccp4_maps", 1.0) != 0.0;
        for name in Vec::from_iter(self.document().maps[before..].iter().map(|map| map.name.clone())) {
            self.state.maps.insert(name.clone(), is_normalised);
            self.edit(Edit::Enable { selection: name, on: false })?;
        }
        Ok(())
    }

    fn map_named(&self, typed: &str) -> Done<String> {
        let map = self.named(typed).into_iter().flatten().find(|name| self.state.maps.contains_key(name));
        map.ok_or_else(|| format!("no map is called {typed:.60?}").into())
    }

    /// Names a colouring by a map's values, which runs evenly from the first of its levels to the last.
    pub(super) fn ramp_new(&mut self, arguments: &Arguments) -> Done {
        let words = |name, usual| {
            let words = arguments.get(name).unwrap_or(usual).split(['[', ']', ',', ' ', '"', '\'']);
            Vec::from_iter(words.filter(|word| !word.is_empty()))
        };
        let levels = words("range", "-1 1").into_iter().map(number).collect::<Done<Vec<_>>>()?;
        let range = levels.first().zip(levels.last()).map(|(&low, &high)| [low as f32, high as f32]);
        let map = ColourMap::named(&words("color", "red white blue").join("-")).ok();
        if map.is_none() {
            self.warn("Lozenge has no such ramp, so it runs from red through white to blue");
        }
        let field = Field::Map(self.map_named(arguments.text("map_name")?)?);
        let ramp = FieldColouring { field, map: map.or(Some(ColourMap::RedWhiteBlue)), range };
        let name = arguments.text("name")?;
        self.state.groups.entry(document_name(name)).or_default();
        self.state.ramps.insert(name.into(), ramp);
        Ok(())
    }

    /// Colours contours, and atoms in one style or in all, by a ramp.
    pub(super) fn apply_ramp(&mut self, ramp: FieldColouring, style: Option<Style>, typed: &str) -> Done {
        let targets = self.targets(typed);
        for contour in targets.contours {
            self.edit(Edit::Map(contour, MapChange::Colouring(ramp.clone())))?;
        }
        let Some(selection) = targets.atoms.map(|atoms| self.frozen(&atoms)).transpose()?.flatten() else {
            return Ok(());
        };
        self.paint_strokes()?;
        let property = Property::Colouring(Some(Colouring::Field(ramp)));
        self.edit(Edit::Rule { style, selection: Some(selection), property })
    }

    pub(super) fn contour(&mut self, arguments: &Arguments, style: MapStyle) -> Done {
        let name = document_name(arguments.text("name")?);
        let map = self.map_named(arguments.text("map")?)?;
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
