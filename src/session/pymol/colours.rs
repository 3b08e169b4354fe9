//! The names of colours and of palettes.

use super::arguments::{Arguments, completed, list};
use super::{Done, Interpreter};
use crate::parameter::Colour;

/// The colours that the carbons of objects get in turn, as do chains.
const CYCLE: &str = "carbon cyan lightmagenta yellow salmon hydrogen slate orange lime deepteal hotpink yelloworange \
    violetpurple grey70 marine olive smudge teal dirtyviolet wheat deepsalmon lightpink aquamarine paleyellow limegreen \
    skyblue warmpink limon violet bluewhite greencyan sand forest lightteal darksalmon splitpea raspberry grey50 deepblue \
    brown";
/// Where runs of PyMOL's indices begin, each with the place of its first colour among the customary ones.
const INDEXED: [(usize, usize); 5] = [(0, 0), (154, 54), (4155, 55), (5256, 56), (5274, 73)];
/// The indices of the hundred greys.
const GREYS: std::ops::Range<usize> = 54..154;
/// Those of the spectra, which Lozenge lacks.
const SPECTRA: [std::ops::Range<usize>; 2] = [155..4155, 4156..5256];
/// The palettes whose names are not those of their colours. With `_rev`, each runs backwards.
const PALETTES: [(&str, &str); 7] = [
    ("rainbow", "blue cyan green yellow orange red"),
    ("rainbow2", "blue cyan green yellow orange red"),
    ("rainbow_cycle", "magenta blue cyan green yellow orange red magenta"),
    ("gcbmry", "green cyan blue magenta red yellow"),
    ("yrmbcg", "yellow red magenta blue cyan green"),
    ("cbmr", "cyan blue magenta red"),
    ("rmbc", "red magenta blue cyan"),
];

/// A colour of red, green and blue from 0 to 1, or from 0 to 255 if any is above 1.
fn of_channels(channels: [f64; 3]) -> Colour {
    let scale = if channels.iter().any(|&channel| channel > 1.0) { 1.0 } else { 255.0 };
    Colour(channels.map(|channel| (channel * scale).round() as u8))
}

impl Interpreter<'_> {
    /// The colour of a name, the start of one, an index, `0xRRGGBB` or `[r, g, b]`.
    pub(super) fn colour(&self, text: &str) -> Done<Colour> {
        let name = text.to_ascii_lowercase();
        let customary = Colour::customary();
        let by_name = |name: &str| {
            let named = customary.iter().find(|known| known.name == name).map(|known| known.colour);
            self.state.colours.get(name).copied().or(named)
        };
        let is_numbered =
            name.starts_with("0x") || name.starts_with("gr") && name.ends_with(|last: char| last.is_ascii_digit());
        let by_index = |index: usize| {
            let &(first, place) = INDEXED.iter().rfind(|&&(first, _)| first <= index)?;
            let grey = GREYS.contains(&index).then(|| format!("grey{}", index - GREYS.start).parse().ok());
            grey.unwrap_or(customary.get(place + (index - first)).map(|known| known.colour))
        };
        let names = || customary.iter().map(|known| known.name).chain(self.state.colours.keys().map(String::as_str));
        by_name(&name)
            .or_else(|| name.parse().ok().filter(|_| is_numbered))
            .or_else(|| by_index(name.parse().ok().filter(|index| !SPECTRA.iter().any(|run| run.contains(index)))?))
            .or_else(|| list(text).ok().map(of_channels))
            .or_else(|| by_name(completed(&name, names())?))
            .ok_or_else(|| format!("{text:.40?} is no colour").into())
    }

    /// The colour at a place in the order in which objects and chains get them.
    pub(super) fn cycled_colour(&self, place: usize) -> Done<Colour> {
        let names: Vec<_> = CYCLE.split_whitespace().collect();
        self.colour(names[place % names.len()])
    }

    pub(super) fn set_color(&mut self, arguments: &Arguments) -> Done {
        let colour = of_channels(list(arguments.text("rgb")?)?);
        self.state.colours.insert(arguments.text("name")?.to_ascii_lowercase(), colour);
        Ok(())
    }

    /// The two or more colours that a palette runs through.
    pub(super) fn palette(&self, text: &str) -> Done<Vec<Colour>> {
        let forward = text.strip_suffix("_rev").unwrap_or(text);
        let known = PALETTES.iter().find(|(name, _)| *name == forward);
        let names = known.map_or(text, |(_, colours)| colours);
        let separator = if names.contains(' ') { ' ' } else { '_' };
        let names = names.split(separator).filter(|name| !name.is_empty());
        let mut colours = names.map(|name| self.colour(name)).collect::<Done<Vec<_>>>()?;
        if known.is_some() && forward != text {
            colours.reverse();
        }
        if colours.len() < 2 { Err(format!("{text:.40?} is no palette").into()) } else { Ok(colours) }
    }
}
