//! Edits of what is open: files, maps, frames, copies and what is done to each frame.

use std::sync::atomic::{AtomicU64, Ordering};

use super::{Editor, no_atoms};
use crate::model::Structure;
use crate::scene::{
    Aim, DataSource, Document, Error, File, FrameIndex, ParticleType, Periodic, Quantity, defaults, words,
};
use crate::shapes::Style;

impl DataSource {
    /// Files that are to be read afresh.
    pub fn new(paths: Vec<std::path::PathBuf>, format: Option<String>) -> Self {
        static OPENINGS: AtomicU64 = AtomicU64::new(1);
        Self { paths, format, opening: OPENINGS.fetch_add(1, Ordering::Relaxed) }
    }
}

impl Editor<'_> {
    /// Opens a structure, in one style or else in those that suit it, and frames all that is drawn.
    pub fn open(&mut self, input: DataSource, name: Option<&str>, style: Option<Style>) -> Result<(), Error> {
        let name = self.name_for(&input, name)?;
        let (treatment, types, tints, switches) = Default::default();
        let mut file =
            File { name, input, assembly: None, replicate: [1; 3], cell: false, treatment, types, tints, switches };
        let structure = self.moment().at(0).structure(&file)?;
        file.cell = structure.cell.is_some_and(|cell| cell.periodic.any());
        let layers = match style {
            Some(style) => vec![defaults::in_one_style(&file, &structure, style)],
            None => {
                file.switches = defaults::switches(&file, &structure);
                defaults::layers(self.moment(), &file)?
            }
        };
        self.document.layers.extend(layers);
        self.document.files.push(file);
        self.frame_new()
    }

    /// Adds trajectories to the structure of a name, or to the last one.
    pub fn append(&mut self, paths: Vec<std::path::PathBuf>, name: Option<&str>) -> Result<(), Error> {
        let places = self.targets(name.map(String::from), |_| true)?;
        let place = places.into_iter().rfind(|&place| !self.document.files[place].input.paths.is_empty());
        let file = &mut self.document.files[place.ok_or("open a structure before its trajectory")?];
        let had_none = file.input.paths.len() == 1;
        file.input = DataSource::new([std::mem::take(&mut file.input.paths), paths].concat(), file.input.format.take());
        if had_none {
            self.document.frame = 0;
        }
        self.frame_new()
    }

    pub(super) fn frame_new(&mut self) -> Result<(), Error> {
        self.aim(Aim::Reset)?;
        self.document.check()
    }

    pub(super) fn name_for(&self, input: &DataSource, wish: Option<&str>) -> Result<String, Error> {
        let stem = input
            .paths
            .first()
            .and_then(|path| path.file_prefix())
            .map_or("built_in".into(), |stem| stem.to_string_lossy());
        wish.map_or_else(
            || Ok(self.document.fresh_name(&stem)),
            |wish| words::check_name(wish).map(|()| wish.to_owned()),
        )
    }

    pub(super) fn delete(&mut self, name: &str) -> Result<(), Error> {
        let document = &mut self.document;
        if name == "all" {
            *document = Document {
                stage: crate::scene::Stage { slab: None, cut: None, ..document.stage },
                ..Document::default()
            };
            return Ok(());
        }
        if !document.names().iter().any(|known| known == name) {
            return Err(format!("nothing is called {name:?}; there are {}", document.names().join(", ")).into());
        }
        let was_file = document.files.iter().any(|file| file.name == name);
        document.files.retain(|file| file.name != name);
        document.layers.retain(|layer| layer.file != name);
        document.maps.retain(|map| map.name != name);
        document.selections.remove(name);
        document.measurements.retain(|measurement| measurement.name != name);
        if was_file {
            self.drop_orphans()?;
        }
        let Document { plots, measurements, .. } = &mut self.document;
        plots.retain(
            |plot| !matches!(plot, Quantity::Measurement(name) if !measurements.iter().any(|item| item.name == *name)),
        );
        Ok(())
    }

    /// Removes what had its atoms in a file that has been closed.
    fn drop_orphans(&mut self) -> Result<(), Error> {
        if self.document.frame > 0 {
            self.document.frame = self.document.frame.min(self.moment().frames()? - 1);
        }
        let mut document = self.document.clone();
        let has_atoms = |selection: &String| self.size(selection).is_ok_and(|size| size > 0);
        document.selections.retain(|_, selection| has_atoms(selection));
        document.measurements.retain(|measurement| measurement.gauge.selections().iter().all(has_atoms));
        document.labels.retain(|label| has_atoms(&label.selection));
        document.plots.retain(|plot| !matches!(plot, Quantity::Rmsd(selection) if !has_atoms(selection)));
        document.maps.iter_mut().for_each(|map| drop(map.near.take_if(|near| !has_atoms(&near.0))));
        self.document = document;
        Ok(())
    }

    pub(super) fn go_to(&mut self, frame: FrameIndex) -> Result<(), Error> {
        let moment = self.moment();
        self.document.frame = match frame {
            FrameIndex::Last => moment.frames()? - 1,
            FrameIndex::Number(frame) => {
                let mut reached = 0;
                for file in &self.document.files {
                    if moment.source(file)?.is_some_and(|source| source.frames_so_far() <= frame) {
                        moment.at(frame).untreated(file)?;
                    }
                    reached = reached.max(moment.at(frame).frame_of(file)?);
                }
                if reached < frame {
                    return Err(format!("there is no frame {frame}; the last is {reached}").into());
                }
                frame
            }
        };
        Ok(())
    }

    /// The file of a name, or else those that suit an edit. If none does it is the last, so that it can say why not.
    fn targets(&self, name: Option<String>, suits: impl Fn(&Structure) -> bool) -> Result<Vec<usize>, Error> {
        let files = &self.document.files;
        if let Some(name) = name {
            let place = files.iter().position(|file| file.name == name);
            return Ok(vec![place.ok_or_else(|| format!("no open structure is called {name:?}"))?]);
        }
        let mut places = Vec::new();
        for (place, file) in files.iter().enumerate() {
            places.extend(suits(&*self.moment().untreated(file)?).then_some(place));
        }
        let last = files.len().checked_sub(1).ok_or("no structure is open")?;
        Ok(if places.is_empty() { vec![last] } else { places })
    }

    /// Changes files' copies, and frames them.
    pub(super) fn copy(
        &mut self,
        name: Option<String>,
        suits: impl Fn(&Structure) -> bool,
        change: impl Fn(&mut File),
    ) -> Result<(), Error> {
        let before = self.document.clone();
        for place in self.targets(name, suits)? {
            self.restyling(place, &change)?;
            self.moment().parts(&self.document.files[place])?;
        }
        if before.has_same_subject(&self.document) { Ok(()) } else { self.aim(Aim::Reset) }
    }

    /// Changes a file. If its layers are still those that its content gave, they become those that it gives now.
    fn restyling(&mut self, place: usize, change: impl Fn(&mut File)) -> Result<(), Error> {
        let file = &self.document.files[place];
        let (own, others): (Vec<_>, Vec<_>) =
            self.document.layers.iter().cloned().partition(|layer| layer.file == file.name);
        let is_untouched = own.first().is_some_and(|layer| layer.title != defaults::ONE_STYLE)
            && own == defaults::layers(self.moment(), file)?;
        change(&mut self.document.files[place]);
        self.document.check()?;
        if is_untouched {
            let new = defaults::layers(self.moment(), &self.document.files[place])?;
            if new != own {
                self.document.layers = [others, new].concat();
            }
        }
        Ok(())
    }

    pub(super) fn treat(&mut self, name: Option<String>, change: Periodic) -> Result<(), Error> {
        let needs_cell = matches!(
            change,
            Periodic::Cell(true) | Periodic::Whole(true) | Periodic::Wrap(true) | Periodic::Centre(Some(_))
        );
        let (typed, selection) = match &change {
            Periodic::Centre(Some(typed)) | Periodic::Fit(Some(typed)) => (&**typed, Some(self.resolve(typed)?)),
            _ => ("", None),
        };
        let mut places = self.targets(name, |structure| !needs_cell || structure.cell.is_some())?;
        if let Some(selection) = &selection {
            let sets = self.moment().select(selection)?;
            places.retain(|&place| !sets[place].is_empty());
        }
        if places.is_empty() {
            return Err(no_atoms(typed));
        }
        for place in places {
            if needs_cell && self.moment().untreated(&self.document.files[place])?.cell.is_none() {
                return Err(self.document.files[place].refuse("it has no cell"));
            }
            let file = &mut self.document.files[place];
            match change {
                Periodic::Cell(on) => file.cell = on,
                Periodic::Whole(on) => file.treatment.whole = on,
                Periodic::Wrap(on) => file.treatment.wrap = on,
                Periodic::Centre(_) => file.treatment.centre.clone_from(&selection),
                Periodic::Fit(_) => file.treatment.fit.clone_from(&selection),
            }
            self.moment().structure(&self.document.files[place])?;
        }
        Ok(())
    }

    pub(super) fn set_type(&mut self, name: Option<String>, number: u16, kind: ParticleType) -> Result<(), Error> {
        for place in self.targets(name, |structure| !structure.types.is_empty())? {
            if self.moment().untreated(&self.document.files[place])?.types.is_empty() {
                return Err(self.document.files[place].refuse("it has no numeric types"));
            }
            let types = &mut self.document.files[place].types;
            drop(if kind == ParticleType::default() {
                types.remove(&number)
            } else {
                types.insert(number, kind.clone())
            });
        }
        Ok(())
    }
}
