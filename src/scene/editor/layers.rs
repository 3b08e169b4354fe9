//! Edits of what is drawn, and in which colours.

use super::Editor;
use crate::model::{Values, printable};
use crate::scene::{CURRENT, Colouring, Error, Layer, LayerChange, MapChange, Scheme, Switch, Tint, inks, words};
use crate::select::Expression;
use crate::shapes::Style;

/// How much of a layer a selection holds.
#[derive(PartialEq)]
enum Share {
    Nothing,
    Some,
    All,
}

fn follows_frame(selection: &str) -> bool {
    Expression::parse(selection).is_ok_and(|expression| expression.follows_frame())
}

impl Editor<'_> {
    /// A selection for layers, which draw every copy alike.
    fn resolve_for_all_copies(&self, typed: &str) -> Result<String, Error> {
        Ok(words::without_copy(&self.resolve(typed)?).0.to_owned())
    }

    /// The files in which a selection has atoms, or may have in another frame. Says so if it has none now.
    fn files_of(&mut self, selection: &str, typed: &str) -> Result<Vec<usize>, Error> {
        let sets = self.moment().select(selection)?;
        let files: Vec<usize> = (0..sets.len()).filter(|&file| !sets[file].is_empty()).collect();
        if files.is_empty() {
            self.remarks.push(super::no_atoms(typed).to_string());
            return Ok((0..sets.len()).filter(|_| follows_frame(selection)).collect());
        }
        Ok(files)
    }

    /// The layers of a style, or of all, each with how much of it a selection holds.
    fn shares(&mut self, style: Option<Style>, selection: &str, typed: &str) -> Result<Vec<(usize, Share)>, Error> {
        let (files, sets, mut shares) =
            (self.files_of(selection, typed)?, self.moment().select(selection)?, Vec::new());
        for (place, layer) in self.document.layers.iter().enumerate() {
            let file = files.iter().find(|&&file| self.document.files[file].name == layer.file);
            let Some(&file) = file.filter(|_| style.is_none_or(|style| style == layer.style)) else { continue };
            let share = if ["all", &layer.file, &layer.selection].contains(&selection) {
                Share::All
            } else if follows_frame(selection) || follows_frame(&layer.selection) {
                Share::Some
            } else {
                let members = self.moment().members(file, layer)?;
                match (members.count(), (members & &sets[file]).count()) {
                    (_, 0) => Share::Nothing,
                    (all, held) if all == held => Share::All,
                    _ => Share::Some,
                }
            };
            shares.extend((share != Share::Nothing).then_some((place, share)));
        }
        Ok(shares)
    }

    pub(super) fn show(&mut self, style: Style, typed: &str) -> Result<(), Error> {
        let selection = self.resolve_for_all_copies(typed)?;
        for file in self.files_of(&selection, typed)? {
            let structure = self.moment().structure(&self.document.files[file])?;
            let mut layer = Layer::new(&title(typed), &self.document.files[file], &structure, &selection, style);
            let layers = &mut self.document.layers;
            let is_same = |old: &Layer| (&old.file, &old.selection, old.style) == (&layer.file, &selection, style);
            if let Some(old) = layers.iter().position(is_same) {
                layer = Layer { except: Vec::new(), visible: true, ..layers.remove(old) };
            }
            layers.push(layer);
        }
        Ok(())
    }

    pub(super) fn hide(&mut self, style: Option<Style>, typed: &str) -> Result<(), Error> {
        let selection = self.resolve_for_all_copies(typed)?;
        for (place, share) in self.shares(style, &selection, typed)? {
            let layer = &mut self.document.layers[place];
            if share == Share::All {
                layer.visible = false;
            } else if layer.visible && !layer.except.contains(&selection) {
                layer.except.push(selection.clone());
            }
        }
        Ok(())
    }

    pub(super) fn set_opacity(&mut self, style: Option<Style>, typed: &str, opacity: f32) -> Result<(), Error> {
        if self.is_map(typed) {
            return self.change_map(typed, MapChange::Opacity(opacity));
        }
        let selection = self.resolve_for_all_copies(typed)?;
        for (place, share) in self.shares(style, &selection, typed)?.into_iter().rev() {
            let layer = &mut self.document.layers[place];
            if share == Share::All {
                layer.opacity = opacity;
            } else if layer.visible && layer.opacity != opacity {
                let both = format!("({}) and ({selection})", layer.selection);
                Expression::parse(&both)?;
                let part = Layer { title: title(typed), selection: both, opacity, ..layer.clone() };
                self.document.layers.insert(place + 1, part);
            }
        }
        Ok(())
    }

    pub(super) fn change_layer(&mut self, place: usize, change: LayerChange) -> Result<(), Error> {
        let mut layer = self.document.layers.get(place).ok_or_else(|| format!("there is no layer {place}"))?.clone();
        match change {
            LayerChange::Selection(typed) => {
                (layer.selection, layer.title, layer.except) =
                    (self.resolve_for_all_copies(&typed)?, title(&typed), Vec::new());
            }
            LayerChange::Title(words) => layer.title = format!("{:.80}", printable(words.as_bytes())),
            LayerChange::Style(style) => layer.style = style,
            LayerChange::Colouring(colouring) => {
                layer.colouring = self.settle(colouring, &format!("{} and ({})", layer.file, layer.selection))?;
                layer.tinted_after = self.last_tint();
            }
            LayerChange::Opacity(opacity) => layer.opacity = opacity,
            LayerChange::Visible(visible) => layer.visible = visible,
            LayerChange::Remove => {
                self.document.layers.remove(place);
                return Ok(());
            }
        }
        self.document.layers[place] = layer;
        Ok(())
    }

    fn last_tint(&self) -> u32 {
        self.document.files.iter().flat_map(|file| &file.tints).map(|tint| tint.number).max().unwrap_or(0)
    }

    fn is_map(&self, name: &str) -> bool {
        self.document.maps.iter().any(|map| map.name == name)
    }

    pub(super) fn colour(&mut self, colouring: Colouring, typed: &str) -> Result<(), Error> {
        if self.is_map(typed) {
            let Colouring::Uniform(colour) = colouring else { return Err("a map has one colour".into()) };
            return self.change_map(typed, MapChange::Colour(colour));
        }
        let selection = self.resolve_for_all_copies(typed)?;
        let (colouring, number) = (self.settle(colouring, &selection)?, self.last_tint() + 1);
        for (place, _) in self.shares(None, &selection, typed)?.into_iter().filter(|row| row.1 == Share::All) {
            let layer = &mut self.document.layers[place];
            (layer.colouring, layer.tinted_after) = (colouring.clone(), number);
        }
        for file in self.files_of(&selection, typed)? {
            let file = &mut self.document.files[file];
            file.tints.retain(|tint| !["all", &file.name, &tint.selection].contains(&&*selection));
            file.tints.push(Tint { selection: selection.clone(), colouring: colouring.clone(), number });
        }
        self.remarks.dedup();
        Ok(())
    }

    /// A colouring with its column checked and its range fixed. The highlight would hide the new colours, so it goes.
    fn settle(&mut self, mut colouring: Colouring, selection: &str) -> Result<Colouring, Error> {
        self.document.highlight = false;
        let name = match &colouring {
            Colouring::Column { name, .. } => name.clone(),
            Colouring::Scheme(Scheme::Confidence) => "b_factor".into(),
            _ => return Ok(colouring),
        };
        let (mut found, mut known, [mut low, mut high]) = (false, vec!["x, y, z".to_owned()], [f32::MAX, f32::MIN]);
        for (file, set) in self.document.files.iter().zip(self.moment().select(selection)?.iter()) {
            let structure = self.moment().structure(file)?;
            known.extend(structure.columns.iter().map(|column| column.name.clone()));
            found |= matches!(structure.column(&name).map(|column| &column.values), Some(Values::Text(_)));
            let Some(value) = inks::numbers(&structure, &name) else { continue };
            found = true;
            set.iter()
                .map(value)
                .filter(|value| value.abs() < 1e30)
                .for_each(|value| [low, high] = [low.min(value), high.max(value)]);
        }
        if !found {
            return Err(format!("there is no column {name:?}; there are {}", known.join(", ")).into());
        }
        if let Colouring::Column { range: range @ None, .. } = &mut colouring {
            let spare = low.abs().max(1.0) / 2.0;
            *range = Some(if low > high {
                [0.0, 1.0]
            } else if (high - low).is_normal() {
                [low, high]
            } else {
                [low - spare, high + spare]
            });
        }
        Ok(colouring)
    }

    pub(super) fn enable(&mut self, typed: &str, on: bool) -> Result<(), Error> {
        self.document
            .maps
            .iter_mut()
            .filter(|map| typed == "all" || map.name == typed)
            .for_each(|map| map.visible = on);
        if self.is_map(typed) || typed == "all" && self.document.files.is_empty() {
            return Ok(());
        }
        self.switch(typed, on)
    }

    pub(super) fn isolate(&mut self, typed: &str) -> Result<(), Error> {
        self.resolve_some(typed)?;
        self.switch("all", false)?;
        self.switch(typed, true)
    }

    fn switch(&mut self, typed: &str, on: bool) -> Result<(), Error> {
        let selection = self.resolve_for_all_copies(typed)?;
        for file in self.files_of(&selection, typed)? {
            let file = &mut self.document.files[file];
            file.switches.retain(|switch| !["all", &file.name, &switch.selection].contains(&&*selection));
            if !on || !file.switches.is_empty() {
                file.switches.push(Switch { selection: selection.clone(), on });
            }
        }
        Ok(())
    }
}

fn title(typed: &str) -> String {
    if typed.trim() == CURRENT { "Selection".into() } else { format!("{:.80}", typed.trim()) }
}
