//! From a document to a scene. Each step is a cached query, so an edit redoes only those that it touches.

mod ensemble;

use std::collections::HashMap;
use std::sync::Arc;

pub(super) use ensemble::MAX_FRAMES_AT_ONCE;
use glam::Vec3;

use super::fields::ContourPaint;
use super::layer_context::LayerContext;
use super::measure::interaction_legend;
use super::painting::{self, AtomPaint};
use super::query::{
    AtomShapes, CacheKey, ContourShapes, FileFrame, Floats, Keyed, LineShapes, MapData, UniformPaint, ZonePoints,
};
use super::visibility::{ColouredAtoms, DrawnAtoms, Visibility};
use super::{
    CURRENT, Colouring, DashParameters, Document, Error, File, FileId, FrameEvaluator, Legend, LoadedFile, MapStyle,
    MapView, Reading, Scene, Scheme, atom_colours, labels, places,
};
use crate::geometry::box_edges;
use crate::model::{AtomSet, atoms_in};
use crate::parameter::Colour;
use crate::progress::memory::{TryCollect, TryGrow};
use crate::render::Look;
use crate::shapes::{ColourRamps, Exemption, Figure, FigureLayer, Paint, Representation, Shapes, Style};

const CELL_COLOUR: Colour = Colour::hex(0x8a93a0);
/// How many radii of a cell's edges make its mean side, and their least radius in angstroms.
const CELL_SIDE_RADII: f32 = 600.0;
const MIN_CELL_RADIUS: f32 = 0.03;

/// The shapes of atoms, by a key that holds from one frame to the next.
pub(super) type ReusableShapes = HashMap<CacheKey, Keyed<Shapes>>;

/// A layer of the figure.
struct BuiltLayer {
    layer: FigureLayer,
    /// Its colours with the current selection marked.
    highlighted: Arc<Paint>,
    /// The file whose atoms it shows, if it shows any.
    file: Option<FileId>,
    /// Whether it is of lines, which are too thin to hide a label.
    is_thin: bool,
}

/// A colouring, and the atoms that it is given in some shapes.
struct UsedColouring<'a> {
    coloured: ColouredAtoms<'a>,
    shapes: Arc<Shapes>,
    /// The index of their file.
    file: usize,
}

/// A scene in the making.
struct SceneBuilder<'a> {
    evaluator: FrameEvaluator<'a>,
    visibility: Visibility<'a>,
    previous: Option<&'a Scene>,
    layers: Vec<BuiltLayer>,
    colourings: Vec<UsedColouring<'a>>,
    layer_atoms: Vec<usize>,
    reusable: ReusableShapes,
}

impl Scene {
    /// Builds what a document shows at a frame.
    ///
    /// The shapes of `previous`, an earlier frame, are refitted where they can be. That is quicker, and is for playing.
    pub fn build(evaluator: FrameEvaluator, previous: Option<&Self>) -> Result<Self, Error> {
        let document = Document { frame: evaluator.frame, ..evaluator.document.clone() };
        let inputs = document.scene_inputs();
        let evaluator = FrameEvaluator { document: &inputs, ..evaluator };
        evaluator.context.cache.evict_after(evaluator.frame, || {
            let builder = SceneBuilder {
                evaluator,
                visibility: Visibility::new(evaluator)?,
                previous,
                layers: Vec::new(),
                colourings: Vec::new(),
                layer_atoms: vec![0; inputs.layers.len()],
                reusable: HashMap::new(),
            };
            builder.build(document)
        })
    }
}

impl<'a> SceneBuilder<'a> {
    fn build(mut self, document: Document) -> Result<Scene, Error> {
        let evaluator = self.evaluator;
        let inputs = evaluator.document;
        let readings = inputs.measurements.iter().map(|measurement| evaluator.read(measurement));
        let readings = readings.collect::<Result<Vec<_>, _>>()?;
        let shown = inputs.measurements.iter().zip(&readings).filter(|(measurement, _)| !measurement.style.is_hidden);
        let shown: Vec<_> = shown.map(|(_, reading)| reading.clone()).collect();
        let files = (0..inputs.files.len()).map(|index| self.add_file(index, &shown)).collect::<Result<Vec<_>, _>>()?;
        let mut maps = Vec::new();
        for view in &inputs.maps {
            maps.push(evaluator.context.get(&MapData::of(view))?.map.clone());
            self.add_contour(view)?;
        }
        self.add_dashes(&readings)?;
        let mut texts = labels::measured_texts(inputs, &readings);
        texts.extend(evaluator.labels(&mut self.visibility)?);
        let occluders = if texts.is_empty() { Figure::default() } else { self.occluders()? };

        let by_distance =
            self.colourings.iter().find(|used| *used.coloured.colouring == Colouring::Scheme(Scheme::Distance));
        let ramps = painting::ramps(evaluator, by_distance.map(|used| &*inputs.files[used.file]))?;
        let mut legends = self.legends(&files, ramps.range);
        let shown = inputs.measurements.iter().zip(&readings).filter(|(measurement, _)| !measurement.style.is_hidden);
        legends.extend(interaction_legend(shown.map(|(measurement, reading)| (measurement.style.dashes, &**reading))));
        let figure =
            Arc::new(Figure::new(self.layers.iter().map(|built| built.layer.clone()).collect(), ramps.clone())?);
        let has_highlight = self.layers.iter().any(|built| !Arc::ptr_eq(&built.layer.paint, &built.highlighted));
        let marked =
            self.layers.iter().map(|built| FigureLayer { paint: built.highlighted.clone(), ..built.layer.clone() });
        let highlighted = if has_highlight { Arc::new(Figure::new(marked.collect(), ramps)?) } else { figure.clone() };
        Ok(Scene {
            document,
            files,
            maps,
            figure,
            highlighted,
            layer_atoms: self.layer_atoms,
            readings,
            texts,
            legends,
            warnings: evaluator.warnings()?,
            refitted: self.previous.is_some(),
            occluders,
            layer_files: self.layers.iter().map(|built| built.file).collect(),
            reusable: self.reusable,
        })
    }

    fn occluders(&self) -> Result<Figure, Error> {
        let layer = |built: &BuiltLayer| {
            let is_occluder = built.layer.opacity >= 1.0 && !built.is_thin;
            FigureLayer { opacity: if is_occluder { 1.0 } else { 0.0 }, ..built.layer.clone() }
        };
        Ok(Figure::new(self.layers.iter().map(layer).collect(), ColourRamps::default())?)
    }

    /// Adds a layer for each radius and colour of dashes.
    fn add_dashes(&mut self, readings: &[Arc<Reading>]) -> Result<(), Error> {
        let mut groups: Vec<(DashParameters, Vec<[Vec3; 2]>)> = Vec::new();
        let styles = self.evaluator.document.measurements.iter().map(|measurement| &measurement.style);
        for (style, reading) in styles.zip(readings).filter(|(style, _)| !style.is_hidden) {
            for (dash_color, ends) in reading.coloured_dashes(style.dashes) {
                let own = DashParameters { dash_color, ..style.dashes };
                let is_alike =
                    |other: &DashParameters| other.dash_radius == own.dash_radius && other.dash_color == own.dash_color;
                match groups.iter_mut().find(|(parameters, _)| is_alike(parameters)) {
                    Some((_, dashes)) => dashes.try_extend(ends)?,
                    None => groups.push((own, ends.try_collect_vec()?)),
                }
            }
        }
        groups.iter().try_for_each(|(parameters, dashes)| {
            self.add_lines(dashes, parameters.dash_radius, parameters.dash_color, false)
        })
    }

    fn legends(&self, files: &[LoadedFile], distances: [f32; 2]) -> Vec<Legend> {
        let mut legends = Vec::new();
        for of_file in self.colourings.chunk_by(|a, b| a.file == b.file) {
            let structure = &files[of_file[0].file].structure;
            for (index, used) in of_file.iter().enumerate() {
                let colouring = used.coloured.colouring;
                let is_alike = |other: &&UsedColouring| other.coloured.colouring == colouring;
                if of_file[..index].iter().any(|earlier| is_alike(&earlier)) {
                    continue;
                }
                let seen = |used: &UsedColouring| used.shapes.atoms(structure.len()) & &used.coloured.atoms;
                let atoms =
                    || of_file[index + 1..].iter().filter(is_alike).fold(seen(used), |all, other| all | &seen(other));
                let legend = atom_colours::legend(colouring, structure, atoms, distances);
                legends.extend(legend.filter(|legend| !legends.contains(legend)));
            }
        }
        for colouring in
            self.evaluator.document.maps.iter().filter(|view| view.visible).flat_map(|view| &view.colouring)
        {
            legends.extend(Some(colouring.legend()).filter(|legend| !legends.contains(legend)));
        }
        legends
    }

    fn add_file(&mut self, index: usize, readings: &[Arc<Reading>]) -> Result<LoadedFile, Error> {
        self.add_other_frames(index)?;
        let FrameEvaluator { document, context, .. } = self.evaluator;
        let file = &*document.files[index];
        let frame = self.evaluator.file(file)?;
        let structure = frame.structure(context)?;
        let parts = frame.parts(context)?;
        let current = document.selections.get(CURRENT).map(|current| self.visibility.atoms(current, file.id));
        let selected = AtomSet::none(structure.len()) | &*current.transpose()?.unwrap_or_default();

        let all_drawn = self.visibility.drawn(file)?;
        let layers = LayerContext::new(context, frame, &self.visibility, &all_drawn, readings)?;
        // Layers that are drawn alike share their shapes, so that bonds and cartoons run from one to the other.
        let mut groups: Vec<Vec<DrawnAtoms>> = Vec::new();
        for mut drawn in all_drawn {
            self.layer_atoms[drawn.index] += drawn.atoms.count();
            layers.trim(&mut drawn);
            let style = drawn.layer.style;
            let is_alike = |other: &DrawnAtoms| {
                other.layer.style == style
                    && other.opacity == drawn.opacity
                    && other.layer.is_spared == drawn.layer.is_spared
            };
            match groups.iter_mut().find(|group| style.traits().joins_layers && is_alike(&group[0])) {
                Some(group) => group.push(drawn),
                None => groups.push(vec![drawn]),
            }
        }
        for group in groups {
            self.add_atoms(index, frame, group, &layers, document.highlight.then_some(&selected))?;
        }
        if let Some(cell) =
            frame.placed.cell(context)?.filter(|_| file.cell && document.view.settings.look == Look::Studio)
        {
            let radius = (cell.volume().cbrt() as f32 / CELL_SIDE_RADII).max(MIN_CELL_RADIUS);
            let corners = places::corners(cell, file.replicate).map(|corner| corner.as_vec3());
            // A slab would leave only specks of it.
            self.add_lines(&Vec::from_iter(box_edges(corners)), radius, CELL_COLOUR, document.view.is_clipped())?;
        }
        Ok(LoadedFile {
            atoms: atoms_in(&parts),
            structure,
            parts,
            frame: frame.frame(),
            enabled: Arc::new(self.visibility.enabled(file)?),
            selected: Arc::new(selected),
            source: self.evaluator.source(file)?,
        })
    }

    /// Adds one layer of the figure, for atoms of one file, style and opacity.
    fn add_atoms(
        &mut self,
        index: usize,
        frame: FileFrame,
        group: Vec<DrawnAtoms<'a>>,
        layers: &LayerContext,
        selected: Option<&AtomSet>,
    ) -> Result<(), Error> {
        let context = self.evaluator.context;
        let file = &*self.evaluator.document.files[index];
        let DrawnAtoms { layer, opacity, .. } = group[0];
        let atoms = group[1..].iter().fold(group[0].atoms.clone(), |all, drawn| all | &drawn.atoms);
        let overrides = group.iter().flat_map(|drawn| self.visibility.overrides(drawn.layer, &drawn.atoms));
        let representation = Representation::new(layer.style, &atoms, &overrides.collect::<Vec<_>>())?;
        let representation = representation.with_context(layers.of(&group[0]));
        let shapes = self.atom_shapes(file, frame, &atoms, &representation)?;

        let colourings = group.into_iter().flat_map(|drawn| self.visibility.colourings(drawn.layer, drawn.atoms));
        let colourings: Vec<_> = colourings.collect();
        let is_by_deviation = colourings.iter().any(|coloured| coloured.colouring.is_by_deviation());
        let deviations = if is_by_deviation { self.evaluator.deviations(index)? } else { None };
        let field = |coloured: &ColouredAtoms| match coloured.colouring {
            Colouring::Field(by) => self.evaluator.field_on_atoms(&by.field, &shapes, frame.placed, &coloured.atoms),
            _ => Ok(None),
        };
        let fields = colourings.iter().map(field).collect::<Result<Vec<_>, _>>()?;
        let paint = AtomPaint {
            shapes: &shapes,
            atoms: frame.placed,
            deviations: deviations.as_ref(),
            type_colours: &file.type_colours,
            colourings: &colourings,
            fields: &fields,
            highlighted: None,
        };
        let placed = if layer.is_spared && self.evaluator.document.view.is_clipped() {
            shapes.spared(context, frame.placed.transform)?
        } else {
            shapes.placed(context, frame.placed.transform)?
        };
        let marked = selected.map(|selected| atoms & selected).filter(|marked| !marked.is_empty());
        self.layers.push(BuiltLayer {
            layer: FigureLayer { shapes: placed, paint: context.get(&paint)?, opacity },
            highlighted: context.get(&AtomPaint { highlighted: marked.as_ref(), ..paint })?,
            file: Some(file.id),
            is_thin: matches!(layer.style, Style::Lines | Style::Nonbonded),
        });
        let used = |coloured| UsedColouring { coloured, shapes: shapes.value.clone(), file: index };
        self.colourings.extend(colourings.into_iter().map(used));
        Ok(())
    }

    fn atom_shapes(
        &mut self,
        file: &File,
        frame: FileFrame,
        atoms: &AtomSet,
        representation: &Representation,
    ) -> Result<Keyed<Shapes>, Error> {
        // It only finds a candidate, whose chunks are checked before they are kept.
        let lasting = CacheKey::of(&(&file.source, &file.assembly, file.replicate, representation.style(), atoms));
        // A file that stands still has the shapes that it had.
        let is_playing = file.frame.is_none() && frame.frame() == self.evaluator.frame;
        let earlier = self.previous.filter(|_| is_playing).and_then(|scene| scene.reusable.get(&lasting));
        let query = AtomShapes { file: frame.untransformed(), atoms, representation, earlier };
        let shapes = self.evaluator.context.keyed(&query)?;
        self.reusable.insert(lasting, shapes.clone());
        Ok(shapes)
    }

    fn add_contour(&mut self, view: &MapView) -> Result<(), Error> {
        if !view.visible || view.opacity == 0.0 {
            return Ok(());
        }
        let context = self.evaluator.context;
        let to_map = view.transform.matrix().inverse();
        let atoms = view.zone.as_ref().map(|zone| self.evaluator.atoms(&zone.selection)).transpose()?;
        let centre = view.follows_view().then_some(self.evaluator.document.view.pose.target);
        let points = atoms.iter().flatten().map(|atom| atom.position).chain(centre);
        let points: Vec<Vec3> = points.map(|point| to_map.transform_point3(point).as_vec3()).try_collect_vec()?;
        let radius = view.zone.as_ref().map(|zone| zone.radius).or(view.radius);
        let negative_level = view.negative_level(&context.get(&MapData::of(view))?.map);
        let negative = view.negative.map(|colour| (negative_level, colour));
        for (level, colour) in [(view.level, view.colour)].into_iter().chain(negative) {
            let shapes = context.keyed(&ContourShapes {
                map: MapData::of(view),
                level: Floats(level),
                style: view.style,
                parameters: view.parameters,
                zone: radius.map(|radius| ZonePoints { points: Floats(&points), radius: Floats(radius) }),
            })?;
            let values =
                view.colouring.as_ref().map(|by| self.evaluator.map_on_shapes(&by.field, &shapes, view.transform));
            let paint = match view.colouring.as_ref().zip(values.transpose()?.flatten()) {
                Some((colouring, values)) => {
                    context.get(&ContourPaint { shapes: &shapes, values: &values, colouring })?
                }
                None => context.get(&UniformPaint { shapes: &shapes, colour })?,
            };
            self.add_painted(
                shapes.placed(context, view.transform)?,
                paint,
                view.opacity,
                view.style == MapStyle::Mesh,
            );
        }
        Ok(())
    }

    fn add_lines(&mut self, lines: &[[Vec3; 2]], radius: f32, colour: Colour, is_unclipped: bool) -> Result<(), Error> {
        if lines.is_empty() {
            return Ok(());
        }
        let exemption = if is_unclipped { Exemption::FromClippingAndLight } else { Exemption::None };
        let shapes =
            self.evaluator.context.keyed(&LineShapes { lines: Floats(lines), radius: Floats(radius), exemption })?;
        let paint = self.evaluator.context.get(&UniformPaint { shapes: &shapes, colour })?;
        self.add_painted(shapes.value, paint, 1.0, true);
        Ok(())
    }

    /// Adds a layer that shows no atoms.
    fn add_painted(&mut self, shapes: Arc<Shapes>, paint: Arc<Paint>, opacity: f32, is_thin: bool) {
        let layer = FigureLayer { shapes, paint: paint.clone(), opacity };
        self.layers.push(BuiltLayer { layer, highlighted: paint, file: None, is_thin });
    }
}
