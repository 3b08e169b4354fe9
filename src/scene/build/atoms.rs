//! The layers that show a file's atoms.

use std::sync::Arc;

use super::{BuiltLayer, SceneBuilder, UsedColouring};
use crate::model::{AtomSet, atoms_in};
use crate::scene::layer_context::LayerContext;
use crate::scene::painting::AtomPaint;
use crate::scene::query::{ArrowInput, AtomShapes, CacheKey, FileFrame, Keyed, SeparatedShapes};
use crate::scene::visibility::{ColouredAtoms, DrawnAtoms};
use crate::scene::{
    Arrows, CURRENT, Colouring, Error, Field, FieldColouring, File, FrameEvaluator, LoadedFile, Reading,
};
use crate::shapes::{Exemption, FigureLayer, Representation, Shapes, Style};

impl<'a> SceneBuilder<'a> {
    pub(super) fn add_file(&mut self, index: usize, readings: &[Arc<Reading>]) -> Result<LoadedFile, Error> {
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
        self.add_cell(file, frame)?;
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
        let vectors = |arrows: &'a Arrows| {
            let vectors = frame.placed.modified.vectors(context, &arrows.vector);
            vectors.map(|vectors| ArrowInput { vectors, arrows })
        };
        let arrows = layer.drawn_arrows().map(vectors).transpose()?;
        let mut shapes = self.atom_shapes(file, frame, &atoms, &representation, arrows.as_ref())?;

        let colourings = group.into_iter().flat_map(|drawn| self.visibility.colourings(drawn.layer, drawn.atoms));
        let colourings: Vec<_> = colourings.collect();
        let differs_between_copies = |coloured: &ColouredAtoms| match coloured.colouring {
            Colouring::Field(FieldColouring { field: Field::Map(_), .. }) => true,
            Colouring::Field(FieldColouring { field: Field::Coulomb, .. }) => !frame.is_mates(),
            _ => false,
        };
        if shapes.value.has_copies() && colourings.iter().any(differs_between_copies) {
            shapes = self.separate_copies(file, shapes)?;
        }
        let field = |coloured: &ColouredAtoms| match coloured.colouring {
            Colouring::Field(by) => self.evaluator.field_on_atoms(&by.field, &shapes, frame, &coloured.atoms),
            _ => Ok(None),
        };
        let fields = colourings.iter().map(field).collect::<Result<Vec<_>, _>>()?;
        let paint = AtomPaint {
            shapes: &shapes,
            atoms: frame.placed,
            type_colours: &file.type_colours,
            colourings: &colourings,
            fields: &fields,
            highlighted: None,
        };
        let is_spared = layer.is_spared && self.evaluator.document.view.is_clipped();
        let exemption = if is_spared { Exemption::FromClipping } else { Exemption::None };
        let placed = shapes.placed(context, frame.placed.transform, exemption)?;
        let marked = selected.map(|selected| atoms & selected).filter(|marked| !marked.is_empty());
        self.layers.push(BuiltLayer {
            layer: FigureLayer { shapes: placed, paint: context.get(&paint)?, opacity },
            highlighted: context.get(&AtomPaint { highlighted: marked.as_ref(), ..paint })?,
            file: Some(file.id),
            is_thin: matches!(layer.style, Style::Lines | Style::Nonbonded | Style::Mesh | Style::Dots | Style::Arrows),
        });
        let used = |coloured| UsedColouring { coloured, shapes: shapes.value.clone(), file: index };
        self.colourings.extend(colourings.into_iter().map(used));
        Ok(())
    }

    fn separate_copies(&mut self, file: &File, shapes: Keyed<Shapes>) -> Result<Keyed<Shapes>, Error> {
        if shapes.value.can_separate() {
            return self.evaluator.context.keyed(&SeparatedShapes(&shapes));
        }
        let title = file.source.title();
        self.warnings
            .push(format!("{title}: its copies are too many to colour each, so all have the first one's colours"));
        Ok(shapes)
    }

    fn atom_shapes(
        &mut self,
        file: &File,
        frame: FileFrame,
        atoms: &AtomSet,
        representation: &Representation,
        arrows: Option<&ArrowInput>,
    ) -> Result<Keyed<Shapes>, Error> {
        // It only finds a candidate, whose chunks are checked before they are kept.
        let lasting = CacheKey::of(&(&file.source, &file.assembly, file.replicate, representation.style(), atoms));
        // A file that stands still has the shapes that it had.
        let is_playing = file.frame.is_none() && frame.frame() == self.evaluator.frame;
        let earlier = self.previous.filter(|_| is_playing).and_then(|scene| scene.reusable.get(&lasting));
        let query = AtomShapes { file: frame.untransformed(), atoms, representation, arrows, earlier };
        let shapes = self.evaluator.context.keyed(&query)?;
        self.reusable.insert(lasting, shapes.clone());
        Ok(shapes)
    }
}
