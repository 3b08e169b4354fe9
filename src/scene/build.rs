//! From a document to a scene. Each step is a cached query, so an edit redoes only those that it touches.

mod atoms;
mod contours;
mod ensemble;
mod legends;
mod lines;

use std::collections::HashMap;
use std::sync::Arc;

pub(super) use ensemble::MAX_FRAMES_AT_ONCE;

use self::legends::UsedColouring;
use super::measure::interaction_legend;
use super::query::{CacheKey, Keyed, MapData};
use super::visibility::Visibility;
use super::{Axis, Colouring, Document, Error, FileId, FrameEvaluator, Scene, Scheme, labels, painting};
use crate::shapes::{ColourRamps, Figure, FigureLayer, Paint, Shapes};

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

/// A scene in the making.
struct SceneBuilder<'a> {
    evaluator: FrameEvaluator<'a>,
    visibility: Visibility<'a>,
    previous: Option<&'a Scene>,
    layers: Vec<BuiltLayer>,
    colourings: Vec<UsedColouring<'a>>,
    layer_atoms: Vec<usize>,
    axes: Vec<Axis>,
    reusable: ReusableShapes,
    warnings: Vec<String>,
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
                axes: Vec::new(),
                reusable: HashMap::new(),
                warnings: Vec::new(),
            };
            builder.build(document)
        })
    }
}

impl SceneBuilder<'_> {
    fn build(mut self, document: Document) -> Result<Scene, Error> {
        let evaluator = self.evaluator;
        let inputs = evaluator.document;
        let readings = inputs.measurements.iter().map(|measurement| evaluator.read(measurement));
        let readings = readings.collect::<Result<Vec<_>, _>>()?;
        let shown = inputs.measurements.iter().zip(&readings).filter(|(measurement, _)| !measurement.style.is_hidden);
        let (dashes, shown): (Vec<_>, Vec<_>) =
            shown.map(|(measurement, reading)| (measurement.style.dashes, reading.clone())).unzip();
        let dashed = || dashes.iter().copied().zip(shown.iter().map(Arc::as_ref));
        let files = (0..inputs.files.len()).map(|index| self.add_file(index, &shown)).collect::<Result<Vec<_>, _>>()?;
        let mut maps = Vec::new();
        for view in &inputs.maps {
            maps.push(evaluator.context.get(&MapData::of(view))?.map.clone());
            self.add_contour(view)?;
        }
        self.add_dashes(dashed())?;
        let mut texts = labels::measured_texts(inputs, &readings);
        texts.extend(evaluator.labels(&mut self.visibility)?);
        let occluders = if texts.is_empty() { Figure::default() } else { self.occluders()? };

        let by_distance =
            self.colourings.iter().find(|used| *used.coloured.colouring == Colouring::Scheme(Scheme::Distance));
        let ramps = painting::ramps(evaluator, by_distance.map(|used| &*inputs.files[used.file]))?;
        let mut legends = self.legends(&files, ramps.range)?;
        legends.extend(interaction_legend(dashed()));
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
            axes: self.axes,
            legends,
            time_stamp: inputs.picture.time_stamp.then(|| evaluator.time_stamp()).transpose()?,
            warnings: [evaluator.warnings()?, self.warnings].concat(),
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

    /// Adds a layer that shows no atoms.
    fn add_painted(&mut self, shapes: Arc<Shapes>, paint: Arc<Paint>, opacity: f32, is_thin: bool) {
        let layer = FigureLayer { shapes, paint: paint.clone(), opacity };
        self.layers.push(BuiltLayer { layer, highlighted: paint, file: None, is_thin });
    }
}
