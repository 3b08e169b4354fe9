//! `preset.*`, each as the lines that give its figure.

use super::arguments::Arguments;
use super::{Done, Interpreter};

/// In these, `$` stands for the preset's atoms.
const START: &str = "hide everything, $; cartoon automatic, $; unset transparency, $; unset sphere_scale, $
    unset stick_radius, $; unset stick_color, $; select _ligand, $ and organic; select _host, $ and polymer
    select _water, $ and solvent within 4 of _ligand";
const END: &str = "delete _ligand _host _water";

pub const SIMPLE: &str = "util.cbc $; show ribbon, $; show sticks, byres (_ligand extend 1); show wire, $ and not _host
    show lines, name CA+CB+SG and byres ($ and name SG and bound_to name SG); util.cnc $ and (rep lines or rep sticks)";
pub const SIMPLE_NO_SOLVENT: &str = "preset.simple $; hide everything, $ and solvent";
pub const BALL_AND_STICK: &str =
    "show sticks spheres, $; set stick_radius, 0.14, $; set stick_color, white, $; set sphere_scale, 0.25, $";
pub const PUTTY: &str = "show cartoon, $; cartoon putty, $; spectrum b, rainbow, $ and name CA+P";
pub const PRETTY: &str = "show cartoon, $; show sticks, _ligand; util.cbc _ligand; util.cnc _ligand
    spectrum count, rainbow, $ and elem C and not _ligand";
pub const PRETTY_SOLVENT: &str = "preset.pretty $; show licorice, $ and solvent";
pub const TECHNICAL: &str = "util.chainbow $; util.cbc _ligand; util.cnc $; show wire ribbon, $; show sticks, _ligand
    distance polar_contacts, $, $, mode=2, label=0, reset=1";
pub const LIGANDS: &str = "util.chainbow _host; util.cbc _ligand; util.cnc $; show ribbon, _host; show sticks, _ligand
    show lines, byres (_host within 5 of _ligand); show nonbonded, _water; zoom _ligand, 3
    distance polar_contacts, _host or _water, _ligand or _water, mode=2, label=0, reset=1";
pub const LIGAND_SITES: &str =
    "preset.ligands $; show surface, ($ and polymer and rep lines expand 4) within 6 of ($ and organic)";
pub const LIGAND_SITES_TRANSPARENT: &str =
    "preset.ligand_sites $; show sticks, $ and rep lines; hide lines, $; set transparency, 0.33, $";
pub const LIGAND_CARTOON: &str =
    "preset.ligands $; show cartoon, $ and rep ribbon; hide ribbon, $; set cartoon_side_chain_helper, on, $";
pub const DEFAULT: &str = "show wire, $; util.cnc $";

impl Interpreter<'_> {
    pub(super) fn preset(&mut self, lines: &str, arguments: &Arguments) -> Done {
        // A name of its own keeps the user's selection out of the lines, and lets one preset build on another.
        let name = self.unused_name("_preset");
        self.select_as(&name, arguments.selection())?;
        let ran = [START, lines, END].iter().try_for_each(|lines| self.run_lines(&lines.replace('$', &name)));
        self.discard(&name).and(ran)
    }
}
