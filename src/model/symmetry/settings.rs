//! The table of space groups' settings, and the ways in which their names are written.

use std::sync::LazyLock;

/// The rows that International Tables has. A group's number stands for those alone.
const TABULATED_SETTINGS: usize = 530;
const MONOCLINIC: std::ops::RangeInclusive<u32> = 3..=15;
const FIRST_CUBIC: u32 = 195;
/// The groups with a double glide plane, which newer names call `e`.
const DOUBLE_GLIDE: [u32; 5] = [39, 41, 64, 67, 68];

static SETTINGS: LazyLock<Vec<GroupSetting>> =
    LazyLock::new(|| include_str!("settings.txt").lines().filter_map(GroupSetting::parse).collect());

/// A space group with a choice of axes and origin.
#[derive(Debug, PartialEq)]
pub struct GroupSetting {
    pub number: u32,
    ccp4_number: Option<u32>,
    pub name: &'static str,
    pub hall_symbol: &'static str,
}

impl GroupSetting {
    /// A row of the table, unless it is a comment.
    fn parse(row: &'static str) -> Option<Self> {
        let [number, ccp4_number, name, hall_symbol] = row.split('|').collect::<Vec<_>>().try_into().ok()?;
        Some(Self { number: number.parse().ok()?, ccp4_number: ccp4_number.parse().ok(), name, hall_symbol })
    }

    /// Its name without the choice of origin or axes, and that choice.
    fn name_and_choice(&self) -> (&'static str, &'static str) {
        self.name.split_once(':').unwrap_or((self.name, ""))
    }

    /// Whether it goes by a name, which is [`compact`] and has no choice after it.
    fn is_called(&self, wanted: &str) -> bool {
        let (name, choice) = self.name_and_choice();
        let mut words: Vec<_> = name.split(' ').collect();
        if words.concat().eq_ignore_ascii_case(wanted) {
            return true;
        }
        match self.number {
            number if MONOCLINIC.contains(&number) => words.retain(|&word| word != "1"),
            // The plane is parallel to the centred face.
            number if DOUBLE_GLIDE.contains(&number) => words[1 + usize::from(name.as_bytes()[0] - b'A')] = "e",
            // Older names, such as F m 3 m, have no bar.
            FIRST_CUBIC.. => words.iter_mut().filter(|word| **word == "-3").for_each(|word| *word = "3"),
            // The PDB's letter for hexagonal axes.
            _ if choice == "H" => words[0] = "H",
            _ => {}
        }
        words.concat().eq_ignore_ascii_case(wanted)
    }
}

/// The first setting that has a Hall symbol.
pub fn with_hall_symbol(symbol: &str) -> Option<&'static GroupSetting> {
    SETTINGS.iter().find(|setting| setting.hall_symbol.eq_ignore_ascii_case(symbol.trim()))
}

/// The settings that go by a name or a number, in the table's order.
pub fn named(name: &str) -> Vec<&'static GroupSetting> {
    let name = compact(name);
    let (name, choice) = split_choice(&name);
    let all_that = |test: &dyn Fn(usize, &GroupSetting) -> bool| -> Vec<_> {
        let is_chosen = |setting: &GroupSetting| {
            let (_, own) = setting.name_and_choice();
            // Some programs write `:1` after a group that has only one origin.
            choice.is_empty() || own.eq_ignore_ascii_case(choice) || own.is_empty() && choice == "1"
        };
        let rows = SETTINGS.iter().enumerate();
        rows.filter(|&(row, setting)| test(row, setting) && is_chosen(setting)).map(|(_, setting)| setting).collect()
    };
    if let Ok(number) = name.parse() {
        return all_that(&|row, setting| {
            setting.ccp4_number == Some(number) || row < TABULATED_SETTINGS && setting.number == number
        });
    }
    let name = shortened(name);
    all_that(&|_, setting| setting.is_called(&name))
}

/// A name in lower case, without spaces and the marks of subscripts, as in `P2(1)/c` and `P2_1/c`.
fn compact(name: &str) -> String {
    name.to_ascii_lowercase().replace(|letter: char| letter.is_whitespace() || "_()~".contains(letter), "")
}

/// A name and the choice of origin or axes after it. The ICSD writes no colon, and `S` and `Z` for origins 1 and 2.
fn split_choice(name: &str) -> (&str, &str) {
    let suffixes = [("s", "1"), ("z", "2"), ("h", "h"), ("r", "r")];
    let by_suffix = || suffixes.into_iter().find_map(|(suffix, choice)| Some((name.strip_suffix(suffix)?, choice)));
    name.split_once(':').or_else(by_suffix).unwrap_or((name, ""))
}

/// A full name, such as `p21/n21/m21/a`, without the axes that its short form leaves out. Other names are kept.
fn shortened(name: &str) -> String {
    let Some((first, rest)) = name.split_once('/') else { return name.into() };
    let without_twofold_axes = |text: &str| text.replace("21/", "").replace("2/", "");
    let (lattice, axis) = first.split_at_checked(1).unwrap_or_default();
    let is_cubic = rest.contains('3');
    if is_cubic {
        format!("{lattice}{}", without_twofold_axes(rest))
    } else if axis.starts_with(['4', '6']) {
        format!("{first}/{}", without_twofold_axes(rest))
    } else if rest.contains('/') || axis.contains('3') {
        without_twofold_axes(name)
    } else {
        name.into()
    }
}
