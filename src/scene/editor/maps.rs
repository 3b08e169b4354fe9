//! Edits of density maps.

use super::Editor;
use crate::model::{Map, MapKind};
use crate::parameter::{Colour, Parameters};
use crate::scene::query::MapData;
use crate::scene::{DataSource, Error, MapChange, MapParameters, MapStyle, MapView, MapZone, NameTable, Transform};

const MAP_COLOURS: [Colour; 4] =
    [Colour::hex(0x8fb4e8), Colour::hex(0xf0c070), Colour::hex(0x90d8b8), Colour::hex(0xd8a0d0)];
/// The opacity of a map that is opened beside atoms.
const OPACITY_OVER_ATOMS: f32 = 0.45;
/// The customary colours: of a crystal's density, of a surplus in its difference map, of a positive potential, and of
/// the negative contour of both.
const DENSITY: Colour = Colour::hex(0x4f8cff);
const POSITIVE_DIFFERENCE: Colour = Colour::hex(0x2fd04a);
const POSITIVE_POTENTIAL: Colour = Colour::hex(0x4a7fe0);
const NEGATIVE: Colour = Colour::hex(0xf0382e);
/// The positive and the negative lobes of the first orbital, the second and so on. None is the colour of a common element.
const LOBES: [[Colour; 2]; 3] = [
    [Colour::hex(0xf2c230), Colour::hex(0x2fb8d8)],
    [Colour::hex(0x58c878), Colour::hex(0xb070e0)],
    [Colour::hex(0xf08840), Colour::hex(0x6080f0)],
];
/// The opacity of lobes, through which bonds still show.
const LOBE_OPACITY: f32 = 0.8;

impl MapView {
    /// Gives it the level, the style and the colours that are customary for a kind of map.
    ///
    /// `place` is its index among the open maps.
    fn show_as(&mut self, kind: MapKind, map: &Map, place: usize) {
        let [positive_lobe, negative_lobe] = LOBES[place % LOBES.len()];
        self.level = map.suggested_level(kind);
        self.negative =
            kind.has_both_signs().then_some(if kind == MapKind::Orbital { negative_lobe } else { NEGATIVE });
        self.colour = match kind {
            MapKind::Density => DENSITY,
            MapKind::Difference => POSITIVE_DIFFERENCE,
            MapKind::Potential => POSITIVE_POTENTIAL,
            MapKind::Orbital => positive_lobe,
            MapKind::Charge | MapKind::Other => self.colour,
        };
        if matches!(kind, MapKind::Density | MapKind::Difference) {
            self.style = MapStyle::Mesh;
            self.opacity = 1.0;
        } else if kind == MapKind::Orbital && self.opacity == OPACITY_OVER_ATOMS {
            self.opacity = LOBE_OPACITY;
        }
    }
}

impl Editor<'_> {
    /// Opens the maps of a file, each as suits its kind.
    pub fn open_map(&mut self, source: DataSource, name: Option<&str>) -> Result<(), Error> {
        let name = self.claim_name(&source, name)?;
        self.add_maps(source, &name, Some(&name))
    }

    /// Opens the maps that were computed for the atoms that have just been opened, and names them after those.
    pub fn open_own_maps(&mut self, source: DataSource) -> Result<(), Error> {
        let name = self.document.files.last().ok_or("no atoms are open")?.name.clone();
        self.add_maps(source, &name, None)
    }

    /// `claimed` is the name of the first map, if it has one already.
    fn add_maps(&mut self, source: DataSource, name: &str, claimed: Option<&str>) -> Result<(), Error> {
        let is_alone = self.document.files.is_empty();
        let first = self.context.get(&MapData { source: &source, index: 0 })?;
        if first.map.lacks_cell && !is_alone {
            return Err(source.refuse("the map has no cell, so it cannot be laid on atoms; open it alone to see it"));
        }
        for (index, suffix) in first.name_suffixes.iter().enumerate() {
            let map = &self.context.get(&MapData { source: &source, index })?.map;
            let names = self.names.get_or_insert_with(|| NameTable::of(&self.document));
            let suffix = if suffix.is_empty() { "_map" } else { suffix };
            let claimed = claimed.filter(|_| index == 0).map(String::from);
            let mut view = MapView {
                name: claimed.unwrap_or_else(|| names.claim_like(&format!("{name:.40}{suffix}"))),
                source: source.clone(),
                index,
                transform: Transform::default(),
                level: 0.0,
                style: MapStyle::Surface,
                parameters: MapParameters::default(),
                colour: MAP_COLOURS[self.document.maps.len() % MAP_COLOURS.len()],
                colouring: None,
                negative: None,
                opacity: if is_alone { 1.0 } else { OPACITY_OVER_ATOMS },
                // The orbitals of one file would hide each other.
                visible: index == 0 || !map.kind().is_computed(),
                zone: None,
                radius: map.is_crystallographic().then_some(MapView::DEFAULT_RADIUS),
            };
            view.show_as(map.kind(), map, self.document.maps.len());
            if let Some(model) = self.model_of_map(&view)? {
                view.transform = self.document.files[model].transform;
            }
            self.document.maps.push(view);
        }
        self.is_unframed |= is_alone;
        self.document.check_edit()
    }

    pub(super) fn copy_map(&mut self, original: &str, name: &str) -> Result<(), Error> {
        self.check_new_name(name)?;
        let original = &self.document.maps[self.maps_named(original)?[0]];
        self.document.maps.push(MapView { name: name.into(), visible: true, ..original.clone() });
        Ok(())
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
                    let statistics = *self.context.get(&MapData::of(&view))?.map.statistics();
                    view.level = statistics.mean + sigmas * statistics.sigma;
                }
                MapChange::Style(MapStyle::Mesh) => view = MapView { style: MapStyle::Mesh, opacity: 1.0, ..view },
                &MapChange::Style(style) => view.style = style,
                &MapChange::Colour(colour) => view = MapView { colour, colouring: None, ..view },
                MapChange::Colouring(colouring) => {
                    view.colouring = Some(self.complete_for_contour(index, colouring.clone())?)
                }
                &MapChange::Negative(colour) => view.negative = colour,
                &MapChange::Kind(kind) => {
                    let open = self.context.get(&MapData::of(&view))?;
                    view.show_as(kind, &open.map, index);
                }
                &MapChange::Radius(radius) => view = MapView { radius, zone: None, ..view },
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
