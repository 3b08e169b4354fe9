//! `set`, `unset` and `get`. A setting is followed, or only tunes PyMOL, or else gets a warning.

use super::arguments::{Arguments, completed, is_on, number};
use super::view::View;
use super::{Done, Interpreter};
use crate::parameter::{Colour, Domain, Parameters, Value, ValueType};
use crate::render::Lighting;
use crate::scene::{Answer, DashParameters, Edit, FrameIndex, MapChange, MapStyle, PictureSettings, ViewSettings};
use crate::session::{Command, REFERENCE_HEIGHT, Setting};

/// The names of PyMOL's settings.
const ALL: &str = include_str!("setting_names.txt");
/// The settings of atoms that mean the same in Lozenge.
const OF_ATOMS: &str = "transparency cartoon_transparency stick_transparency sphere_transparency ribbon_transparency \
    nonbonded_transparency cartoon_color stick_color sphere_color surface_color line_color ribbon_color mesh_color \
    dot_color dot_width sphere_scale stick_radius line_width ribbon_width nonbonded_size nb_spheres_size cartoon_oval_length \
    cartoon_oval_width cartoon_rect_length cartoon_rect_width cartoon_loop_radius cartoon_tube_radius \
    cartoon_side_chain_helper valence stick_h_scale";
/// PyMOL's defaults for those, where they are not Lozenge's.
const DEFAULTS: [(&str, &str); 8] = [
    ("cartoon_side_chain_helper", "off"),
    ("cartoon_oval_length", "1.35"),
    ("cartoon_oval_width", "0.25"),
    ("cartoon_rect_length", "1.4"),
    ("cartoon_rect_width", "0.4"),
    ("cartoon_loop_radius", "0.2"),
    ("cartoon_tube_radius", "0.5"),
    ("stick_h_scale", "0.4"),
];
/// The others that are followed.
const FOLLOWED: &str = "bg_rgb orthoscopic field_of_view opaque_background ray_opaque_background depth_cue fog \
    ray_trace_fog specular ray_shadow ray_shadows ray_trace_mode ray_trace_color label_size label_color dash_color dash_gap \
    dash_length dash_radius dash_width mesh_width cartoon_gap_cutoff all_states state surface_cavity_mode";
/// Those that later lines consult.
const CONSULTED: &str = "assembly auto_color auto_show_classified auto_zoom movie_fps normalize_ccp4_maps surface_mode";
/// Those that only tune PyMOL's renderer or interface. One that ends in `*` stands for all that begin so.
const TUNING: &str = "ambient* antialias* direct reflect* shininess spec* light* power gamma two_sided_lighting \
    backface_cull fog_start precomputed_lighting ray_* hash_max max_threads triangle_max_passes use_shaders* \
    render_as_cylinders *_use_shader *_as_cylinders *_quality *_sampling sphere_mode transparency_mode cache_* defer_* \
    async_builds suspend_* movie_* matrix_mode scene_* seq_view* internal_* mouse_* button_* auto_* overlay* text \
    logging pse_* pdb_* fetch_* retain_order ignore_case* stereo* animation* selection_* valence_* \
    line_smooth line_radius ribbon_radius ribbon_smooth dynamic_* dash_round_ends cgo_* label_font_id label_position \
    label_outline_color label_shadow_mode label_bg_* label_connector* label_*_digits label_digits float_labels \
    cartoon_fancy_* cartoon_smooth_* cartoon_flat_sheets cartoon_round_helices cartoon_discrete_colors cartoon_dumbbell_* \
    cartoon_highlight_color cartoon_ring_* cartoon_ladder_* cartoon_nucleic_acid_mode cartoon_refine* *_trace_atoms \
    surface_proximity surface_ramp_above_mode surface_smooth_edges surface_color_smoothing dot_density mesh_radius";
/// The width of dashes, in pixels, that Lozenge's default radius stands for.
const DASH_WIDTH: f64 = 2.5;
const LABEL_SIZE: &str = "14";
/// A label that is sized in angstroms is taken to have so many pixels for each.
const LABEL_PIXELS_PER_ANGSTROM: f64 = 14.0;

fn is_tuning(name: &str) -> bool {
    TUNING.split_whitespace().any(|pattern| match pattern.split_once('*') {
        Some((start, end)) => name.starts_with(start) && name.ends_with(end),
        None => name == pattern,
    })
}

/// A setting's whole name.
fn full_name(typed: &str) -> String {
    let name = typed.to_ascii_lowercase();
    completed(&name, ALL.split_whitespace()).map_or(name, String::from)
}

impl Interpreter<'_> {
    /// The number that a setting has been given for all objects, with 1 for on.
    pub(super) fn setting(&self, name: &str, default: f64) -> f64 {
        let value = |text: &String| number(text).or_else(|_| is_on(text).map(f64::from)).ok();
        self.state.settings.get(name).and_then(value).unwrap_or(default)
    }

    /// Gives the document PyMOL's defaults.
    pub(super) fn reset_settings(&mut self) -> Done {
        for parameter in ViewSettings::ALL.iter().chain(PictureSettings::ALL) {
            // How well it is drawn is the user's choice.
            if !["look", "lighting"].contains(&parameter.name()) {
                self.edit(Edit::Set(parameter.name(), (parameter.default)()))?;
            }
        }
        let names = DEFAULTS.iter().map(|&(name, _)| name).chain(["dash_color", "label_size"]);
        names.into_iter().try_for_each(|name| self.change_setting(name, None, None))?;
        self.change_setting("bg_rgb", Some("black"), None)
    }

    pub(super) fn set(&mut self, arguments: &Arguments) -> Done {
        self.change_setting(
            arguments.text("name")?,
            Some(arguments.get("value").unwrap_or("1")),
            arguments.get("selection"),
        )
    }

    pub(super) fn get(&mut self, arguments: &Arguments) -> Done {
        let name = full_name(arguments.text("name")?);
        let value = Value::Text(self.state.settings.get(&name).map_or("default", String::as_str).into());
        self.outcome.answers.push(Answer::Setting { name, value });
        Ok(())
    }

    /// With no value, it gets its default.
    pub(super) fn change_setting(&mut self, typed: &str, value: Option<&str>, selection: Option<&str>) -> Done {
        let name = full_name(typed);
        let is_among = |list: &str| list.split_whitespace().any(|known| known == name);
        if is_among(OF_ATOMS) {
            self.set_for_objects(&name, value, selection)?;
        } else if is_among(FOLLOWED) {
            self.follow(&name, value, selection)?;
        } else if is_among(CONSULTED) {
            value.filter(|_| name != "assembly").map(is_on).transpose()?;
        } else if is_tuning(&name) {
            self.passed_over.insert(name.clone());
        } else if !is_among(ALL) {
            return Err(format!("{name:.60?} is none of PyMOL's settings").into());
        } else if value.is_some() {
            self.warn(format_args!("Lozenge has no setting {name:.60}, so the figure may differ"));
        }
        if selection.is_none() || is_among(CONSULTED) {
            self.state.settings.remove(&name);
            self.state.settings.extend(value.map(|value| (name, value.into())));
        }
        Ok(())
    }

    /// The colour of a setting, unless it is to be the atoms' own.
    fn optional_colour(&self, value: Option<&str>) -> Done<Option<Colour>> {
        let is_default = |text: &&str| ["default", "-1", "front", "back", "atomic"].contains(text);
        value.filter(|text| !is_default(text)).map(|text| self.colour(text)).transpose()
    }

    fn set_for_objects(&mut self, name: &str, value: Option<&str>, typed: Option<&str>) -> Done {
        if let Some(ramp) = value.and_then(|value| self.state.ramps.get(value))
            && let Setting::Colour(style) = Setting::named(name, "setting", std::iter::empty())?
        {
            return self.apply_ramp(ramp.clone(), Some(style), typed.unwrap_or("all"));
        }
        let targets = self.targets(typed.unwrap_or("all"));
        for contour in targets.contours {
            let is_mesh = self.document().maps.iter().any(|map| map.name == contour && map.style == MapStyle::Mesh);
            let change = match (name, is_mesh) {
                ("transparency", false) => {
                    Some(MapChange::Opacity(1.0 - value.map_or(Ok(0.0), number)?.clamp(0.0, 1.0) as f32))
                }
                ("surface_color", false) | ("mesh_color", true) => self.optional_colour(value)?.map(MapChange::Colour),
                _ => None,
            };
            change.map_or(Ok(()), |change| self.edit(Edit::Map(contour, change)))?;
        }
        if targets.atoms.is_none() && typed.is_some() {
            return Ok(());
        }
        let default = DEFAULTS.iter().find(|(known, _)| *known == name).map(|&(_, value)| value);
        self.set_for_atoms(name, value.or(default), typed)
    }

    /// Sets one of Lozenge's settings of atoms: for some, or else for all that have no value of their own.
    pub(super) fn set_for_atoms(&mut self, name: &str, value: Option<&str>, typed: Option<&str>) -> Done {
        let setting = Setting::named(name, "setting", std::iter::empty())?;
        let value = match (setting, setting.parameter().map(|parameter| parameter.domain), value) {
            (_, _, None) => None,
            (Setting::Colour(_), ..) => self.optional_colour(value)?.map(String::from),
            (Setting::Transparency(_), _, Some(text)) => Some(number(text)?.clamp(0.0, 1.0).to_string()),
            (_, Some(Domain::Number { min, max, .. }), Some(text)) => {
                Some(number(text)?.abs().clamp(min, max).to_string())
            }
            (_, Some(Domain::Switch), Some(text)) => Some(is_on(text)?.to_string()),
            (.., Some(text)) => Some(text.into()),
        };
        let Command::Edit(Edit::Rule { style, property, .. }) = setting.command(value.as_deref(), None)? else {
            return Ok(());
        };
        match typed.map(|typed| self.frozen(typed)).transpose()? {
            None => self.edit(Edit::DefaultRule { style, property }),
            Some(None) => Ok(()),
            Some(selection) => self.edit(Edit::Rule { style, selection, property }),
        }
    }

    fn follow(&mut self, name: &str, value: Option<&str>, typed: Option<&str>) -> Done {
        let usual = ViewSettings::default();
        let is_on = |default: bool| value.map_or(Ok(default), is_on);
        let scaled = |name, full: f32| Ok::<_, super::Error>(Edit::set(name, if is_on(true)? { full } else { 0.0 }));
        let edit = match name {
            "bg_rgb" => Edit::set("background", self.colour(value.unwrap_or("black"))?),
            "orthoscopic" => Edit::set("orthoscopic", is_on(false)?),
            "opaque_background" | "ray_opaque_background" => Edit::set("opaque_background", is_on(true)?),
            "depth_cue" | "fog" | "ray_trace_fog" => scaled("fog", usual.fog)?,
            "specular" => scaled("gloss", usual.gloss)?,
            "ray_shadow" | "ray_shadows" => scaled("shadows", usual.shadows)?,
            "ray_trace_color" => {
                Edit::set("outline_color", self.optional_colour(value)?.unwrap_or(usual.outline_color))
            }
            "ray_trace_mode" => {
                if value == Some("2") {
                    self.edit(Edit::set("lighting", Lighting::Ink))?;
                } else if self.document().view.settings.lighting == Lighting::Ink {
                    self.edit(Edit::set("lighting", usual.lighting))?;
                }
                Edit::set("outlines", is_on(false)?)
            }
            "label_size" => {
                let size = number(value.unwrap_or(LABEL_SIZE))?;
                let pixels = if size < 0.0 { -size * LABEL_PIXELS_PER_ANGSTROM } else { size };
                let scale = REFERENCE_HEIGHT / f64::from(self.state.sizes.viewport()[1]);
                Edit::set("label_size", (pixels * scale).clamp(4.0, 200.0) as f32)
            }
            "field_of_view" => {
                let field = value.map_or(Ok(View::default().field), number)?.clamp(1.0, 179.0);
                return self.show_view(self.view().with_field(field));
            }
            "cartoon_gap_cutoff" => return self.set_for_atoms("cartoon_gaps", value, typed),
            "surface_cavity_mode" => {
                return self.set_for_atoms(
                    "surface_kind",
                    Some(if is_on(false)? { "pockets" } else { "patch" }),
                    typed,
                );
            }
            "label_color" => return self.colour_labels(self.optional_colour(value)?, typed),
            "all_states" => return self.show_all_states(typed.unwrap_or("all"), is_on(false)?),
            "state" => return self.show_state(typed, (value.map_or(Ok(1.0), number)? as usize).saturating_sub(1)),
            "mesh_width" => {
                let width = Value::Number(value.map_or(Ok(1.0), number)?.clamp(0.05, 10.0));
                let mut contours = self.targets(typed.unwrap_or("all")).contours.into_iter();
                return contours
                    .try_for_each(|map| self.edit(Edit::Map(map, MapChange::Parameter("mesh_width", width.clone()))));
            }
            _ => return self.set_dashes(name, value, typed),
        };
        self.edit(edit)
    }

    fn set_dashes(&mut self, name: &str, value: Option<&str>, typed: Option<&str>) -> Done {
        let own = if name == "dash_width" { "dash_radius" } else { name };
        let Some(parameter) = DashParameters::ALL.iter().find(|known| known.name() == own) else { return Ok(()) };
        let scale = if name == own { 1.0 } else { f64::from(DashParameters::default().dash_radius) / DASH_WIDTH };
        let value = match (parameter.domain, value.map(number)) {
            // A radius of 0 leaves it to the width.
            (Domain::Number { .. }, Some(Ok(0.0))) if own == "dash_radius" => (parameter.default)(),
            (Domain::Number { min, max, .. }, Some(number)) => Value::Number((number? * scale).clamp(min, max)),
            (Domain::Colour, _) => self.optional_colour(value)?.unwrap_or(self.colour("yellow")?).into_value(),
            _ => (parameter.default)(),
        };
        let measurements =
            typed.map_or(vec![None], |typed| self.targets(typed).measurements.into_iter().map(Some).collect());
        let dashes = |measurement| Edit::Dashes { measurement, name: parameter.name(), value: value.clone() };
        measurements.into_iter().try_for_each(|measurement| self.edit(dashes(measurement)))
    }

    pub(super) fn show_all_states(&mut self, typed: &str, on: bool) -> Done {
        for file in self.selected(typed)?.files {
            let file = self.document().files[file.index].clone();
            if file.frame.is_none() && self.editor().evaluator().frames_of(&file)? > 1 {
                self.edit(Edit::AllFrames { file: Some(file.name.clone()), on })?;
            }
        }
        Ok(())
    }

    /// Shows a state, counted from 0: of some objects, or else of all that have none of their own.
    pub(super) fn show_state(&mut self, typed: Option<&str>, state: usize) -> Done {
        let wanted = self.state.movie.states.frame(state);
        let Some(typed) = typed else {
            self.state.movie.state = state;
            let frame = wanted.min(self.editor().evaluator().frames()? - 1);
            return self.edit(Edit::Frame(FrameIndex::Number(frame)));
        };
        for file in self.selected(typed)?.files {
            let file = self.document().files[file.index].clone();
            let frame = FrameIndex::Number(wanted.min(self.editor().evaluator().frames_of(&file)? - 1));
            self.edit(Edit::FileFrame { file: file.name.clone(), frame: Some(frame) })?;
        }
        Ok(())
    }
}
