//! From a document to a scene. Each step is kept in the memo, so an edit redoes only those that it touches.

use std::sync::Arc;

use glam::Vec3;

use super::memo::Key;
use super::moment::FrameEvaluator;
use super::painting::{paint, ramps};
use super::{CURRENT, Colour, Error, File, Layer, Legend, Loaded, MapStyle, MapView, Scene, inks, palette, places};
use crate::geometry::box_edges;
use crate::model::atoms_in;
use crate::select::AtomSet;
use crate::shapes::{self, ColourSource, Contour, Figure, Paint, Ramps, Shapes, Style, Zone};

const CELL: Colour = Colour::hex(0x8a93a0);

/// Shapes, and what they were made from but for the positions, by which the next frame finds them.
pub(super) type Reusable = (Key, Arc<Shapes>);

/// A scene in the making.
struct Builder<'a> {
    moment: FrameEvaluator<'a>,
    previous: Option<&'a Scene>,
    ramps: Ramps,
    /// The layers of the figure, each with its highlighted paint and its file.
    layers: Vec<(shapes::FigureLayer, Arc<Paint>, Option<usize>)>,
    legends: Vec<Legend>,
    layer_atoms: Vec<usize>,
    reusable: Vec<Reusable>,
}

impl Scene {
    /// Builds what a document shows at a moment.
    ///
    /// The shapes of `previous`, an earlier frame, are refitted where they can be. That is quicker, and is for playing.
    pub fn build(moment: FrameEvaluator, previous: Option<&Self>) -> Result<Self, Error> {
        moment.memo.tidily(moment.frame, || {
            let (document, ramps) = (moment.document, ramps(moment)?);
            let (layer_atoms, layers, legends, reusable) =
                (vec![0; document.layers.len()], Vec::new(), Vec::new(), Vec::new());
            let mut builder = Builder { moment, previous, ramps, layers, legends, layer_atoms, reusable };
            let files = (0..document.files.len()).map(|file| builder.file(file)).collect::<Result<Vec<_>, _>>()?;
            let mut warnings: Vec<_> =
                files.iter().flat_map(|file| &file.source).flat_map(|source| source.warnings()).collect();
            let mut maps = Vec::new();
            for view in &document.maps {
                let (map, amiss) = &*moment.map(&view.input)?;
                maps.push(map.clone());
                warnings.extend_from_slice(amiss);
                builder.contour(view)?;
            }
            let readings = document.measurements.iter().map(|measurement| moment.read(&measurement.gauge));
            let readings = readings.collect::<Result<Vec<_>, _>>()?;
            let dashes: Vec<_> = readings.iter().map(|reading| &reading.dashes[..]).collect();
            moment.progress.require(dashes.iter().copied().map(size_of_val).sum())?;
            let dashes = dashes.concat();
            builder.lines(&dashes, 0.055, palette::DASHES, false)?;
            let texts = readings.iter().flat_map(|reading| reading.texts.clone()).chain(moment.labels()?).collect();

            let Builder { ramps, layers, legends, layer_atoms, reusable, .. } = builder;
            let figure = Arc::new(Figure::new(layers.iter().map(|row| row.0.clone()).collect(), ramps.clone())?);
            let lit =
                layers.iter().map(|(layer, paint, _)| shapes::FigureLayer { paint: paint.clone(), ..layer.clone() });
            let is_lit = layers.iter().any(|(layer, paint, _)| !Arc::ptr_eq(&layer.paint, paint));
            let highlighted = if is_lit { Arc::new(Figure::new(lit.collect(), ramps)?) } else { figure.clone() };
            let (document, owners) =
                (super::Document { frame: moment.frame, ..document.clone() }, layers.iter().map(|row| row.2).collect());
            let refitted = previous.is_some();
            Ok(Self {
                document,
                files,
                maps,
                figure,
                highlighted,
                layer_atoms,
                readings,
                texts,
                legends,
                warnings,
                refitted,
                owners,
                reusable,
            })
        })
    }
}

impl Builder<'_> {
    fn file(&mut self, place: usize) -> Result<Loaded, Error> {
        let (moment, document) = (self.moment, self.moment.document);
        let file = &document.files[place];
        let (structure, parts) = (moment.structure(file)?, moment.parts(file)?);
        let selected =
            moment.select_kept(document.selections.get(CURRENT).map_or("none", String::as_str))?[place].clone();

        // Layers that are drawn alike share their shapes, so that bonds and cartoons run from one to the other.
        let mut groups: Vec<Vec<(&Layer, AtomSet)>> = Vec::new();
        for (index, atoms) in moment.drawn(place)? {
            let layer = &document.layers[index];
            self.layer_atoms[index] = atoms.count();
            let is_alike = |other: &Layer| (other.style, other.opacity) == (layer.style, layer.opacity);
            match groups.iter_mut().find(|group| layer.style != Style::Surface && is_alike(group[0].0)) {
                Some(group) => group.push((layer, atoms)),
                None => groups.push(vec![(layer, atoms)]),
            }
        }
        for group in groups {
            let (style, opacity) = (group[0].0.style, group[0].0.opacity);
            let atoms = group.iter().fold(AtomSet::none(structure.len()), |all, (_, atoms)| all | atoms);
            let (key, shapes) = self.shapes(file, &atoms, style)?;
            let strokes = moment.strokes(place, group)?;
            for legend in strokes.iter().filter_map(|stroke| inks::legend(stroke.0, &structure, self.ramps.range)) {
                self.legends.extend((!self.legends.contains(&legend)).then_some(legend));
            }
            let inputs: Vec<_> = strokes.iter().map(|(colouring, atoms)| (colouring, Key::hashing(atoms))).collect();
            let paint = |lit: Option<&AtomSet>| {
                let key = Key::of(("paint", key, &inputs, &file.types, lit.map(Key::hashing)));
                self.keep(key, || Ok((paint(&shapes, &structure, file, &strokes, lit), shapes.bytes() / 6)))
            };
            let lit = Some(atoms & &selected).filter(|lit| document.highlight && !lit.is_empty());
            let (paint, highlighted) = (paint(None)?, paint(lit.as_ref())?);
            self.layers.push((shapes::FigureLayer { shapes, paint, opacity }, highlighted, Some(place)));
        }
        if let Some(cell) = structure.cell.filter(|_| file.cell && document.stage.studio) {
            let radius = (cell.volume().cbrt() as f32 / 600.0).max(0.03);
            let corners = places::corners(cell, file.replicate).map(|corner| corner.as_vec3());
            // A slab would leave only specks of it.
            self.lines(&Vec::from_iter(box_edges(corners)), radius, CELL, document.stage.is_clipped())?;
        }
        let (source, frame, enabled) = (moment.source(file)?, moment.frame_of(file)?, moment.enabled(place)?);
        Ok(Loaded { atoms: atoms_in(&parts), structure, parts, frame, enabled, selected, source })
    }

    fn keep<T: Send + Sync + 'static>(
        &self,
        key: Key,
        make: impl FnOnce() -> Result<(T, usize), Error>,
    ) -> Result<Arc<T>, Error> {
        self.moment.memo.get(key, Some(self.moment.frame), make)
    }

    fn shapes(&mut self, file: &File, atoms: &AtomSet, style: Style) -> Result<(Key, Arc<Shapes>), Error> {
        let moment = self.moment;
        let lasting = Key::of((&file.input, &file.assembly, file.replicate, style, Key::hashing(atoms)));
        let earlier = self.previous.and_then(|scene| scene.reusable.iter().find(|row| row.0 == lasting));
        // A file that stands still has the shapes that it had.
        let earlier = earlier.filter(|_| moment.frame_of(file).is_ok_and(|frame| frame == moment.frame));
        let key = Key::of(("shapes", lasting, moment.key(file)?, earlier.map(|row| Arc::as_ptr(&row.1))));
        let shapes = self.keep(key, || {
            let (structure, parts) = (moment.structure(file)?, atoms.cut(&moment.parts(file)?));
            let bonds = if style.traits().needs_bonds { moment.drawn_bonds(file)? } else { Arc::default() };
            let shapes = match earlier {
                Some((_, shapes)) => shapes.refit(&structure, &parts, &bonds, style, moment.progress),
                None => Shapes::build(&structure, &parts, &bonds, style, moment.progress),
            };
            shapes.map(weighed).map_err(|error| file.refuse(error))
        })?;
        self.reusable.push((lasting, shapes.clone()));
        Ok((key, shapes))
    }

    fn contour(&mut self, view: &MapView) -> Result<(), Error> {
        let moment = self.moment;
        if !view.visible || view.opacity == 0.0 {
            return Ok(());
        }
        let near = view.near.as_ref().map(|(selection, radius)| Ok::<_, Error>((moment.atoms(selection)?, *radius)));
        let near = near
            .transpose()?
            .map(|(atoms, radius)| (atoms.iter().map(|atom| atom.position.as_vec3()).collect::<Vec<_>>(), radius));
        let zone =
            near.as_ref().map(|(points, radius)| (Key::hashing(&bytemuck::cast_slice::<_, u32>(points)), radius));
        let key = Key::of(("contour", &view.input, view.level, view.style, zone));
        let shapes = self.keep(key, || {
            let (map, zone) =
                (&moment.map(&view.input)?.0, near.as_ref().map(|(points, radius)| Zone { points, radius: *radius }));
            let wire = map.to_space().matrix3.determinant().abs().cbrt() as f32 / 24.0;
            let contour = Contour { map, level: view.level, zone };
            Ok(weighed(match view.style {
                MapStyle::Surface => Shapes::from_mesh(contour.mesh(moment.progress)?, moment.progress)?,
                MapStyle::Mesh => Shapes::lines(&contour.wires(moment.progress)?, wire, moment.progress)?,
            }))
        })?;
        self.uniform(key, shapes, view.colour, view.opacity)
    }

    fn lines(&mut self, lines: &[[Vec3; 2]], radius: f32, colour: Colour, uncut: bool) -> Result<(), Error> {
        if lines.is_empty() {
            return Ok(());
        }
        let key = Key::of(("lines", Key::hashing(&bytemuck::cast_slice::<_, u32>(lines)), radius, uncut));
        let shapes = self.keep(key, || {
            let shapes = Shapes::lines(lines, radius, self.moment.progress)?;
            Ok(weighed(if uncut { shapes.uncut() } else { shapes }))
        })?;
        self.uniform(key, shapes, colour, 1.0)
    }

    fn uniform(&mut self, key: Key, shapes: Arc<Shapes>, colour: Colour, opacity: f32) -> Result<(), Error> {
        let paint = self
            .keep(Key::of((key, colour)), || Ok((shapes.paint(|_| ColourSource::Rgb(colour.0)), shapes.bytes() / 6)))?;
        self.layers.push((shapes::FigureLayer { shapes, paint: paint.clone(), opacity }, paint, None));
        Ok(())
    }
}

fn weighed(shapes: Shapes) -> (Shapes, usize) {
    let bytes = shapes.bytes();
    (shapes, bytes)
}
