"""What comes across from MDAnalysis, MDTraj and ASE, held against those libraries' own answers."""

import ase.build
import ase.io
import MDAnalysis
import mdtraj
import numpy as np
import pytest
from ase.calculators.emt import EMT
from MDAnalysis import transformations
from MDAnalysis.lib.distances import calc_bonds
from MDAnalysisTests import datafiles
from numpy.testing import assert_allclose, assert_array_equal
from support import bonded, saved_cell

import lozenge


def test_a_universe_keeps_its_names_residues_and_bonds(kinase):
    view = lozenge.View(kinase)
    atoms = kinase.atoms
    for name, expected in [
        ("name", atoms.names),
        ("resn", atoms.resnames),
        ("resi", atoms.resids),
        ("segi", atoms.segids),
    ]:
        assert_array_equal(view[name], expected)
    assert_allclose(view["charge"], atoms.charges, atol=1e-6)
    assert_array_equal(view["elem"], [name[0] for name in atoms.names])
    assert len(view.run("residues")) == len(kinase.residues)
    for atom in atoms[::97]:
        assert bonded(view, atom.index) == set(atom.bonded_atoms.indices)
    near = kinase.select_atoms("resid 10 or around 4 resid 10")
    assert_array_equal(view.indices("within 4 of resi 10"), near.indices)


def test_a_pdb_file_keeps_its_chains_locations_and_ligands():
    universe = MDAnalysis.Universe(datafiles.PDB_full)
    view = lozenge.View(universe)
    for name, expected in [("chain", universe.atoms.chainIDs), ("alt", universe.atoms.altLocs)]:
        assert_array_equal(view[name], expected)
    assert_allclose(view["b"], universe.atoms.tempfactors, rtol=1e-6)
    assert_array_equal(view.indices("hetatm"), universe.select_atoms("record_type HETATM").indices)
    ends = universe.atoms[universe.atoms.positions[:, 2].argsort()[[0, -1]]]
    assert calc_bonds(*ends.positions, box=universe.dimensions) < calc_bonds(*ends.positions) - 1
    assert view.run(f"distance index {ends[0].index}, index {ends[1].index}") == pytest.approx(
        calc_bonds(*ends.positions)
    )
    # The file lists only its ligands' bonds.
    assert view.run("count_atoms polymer and not bonded") == 0


def test_insertion_codes_tell_residues_apart():
    universe = MDAnalysis.Universe(datafiles.PDB_icodes)
    view = lozenge.View(universe)
    assert len(view.run("residues")) == len(universe.residues)
    assert_array_equal(view.indices("resi 163A"), universe.select_atoms("resid 163A").indices)


def test_a_later_frame_has_its_own_positions_box_and_time(solution):
    view = lozenge.View(solution)
    view.frame = -3
    assert (view.frame, view.frames, solution.trajectory.frame) == (7, 10, 0)
    step = solution.trajectory[7]
    assert_array_equal(view.positions(), step.positions)
    assert_allclose(view["vx"], step.velocities[:, 0])
    assert_allclose(saved_cell(view), step.triclinic_dimensions, atol=1e-4)
    oxygens = solution.select_atoms("resname WAT and name O")
    far = oxygens[oxygens.positions[:, 0].argsort()[[0, -1]]]
    expected = calc_bonds(*far.positions, box=step.dimensions)
    assert expected < np.linalg.norm(far.positions[0] - far.positions[1]) - 1
    assert view.run(f"distance index {far[0].index}, index {far[1].index}") == pytest.approx(expected, abs=1e-3)
    view.run("plot volume; save volume.csv")
    times = np.loadtxt("volume.csv", delimiter=",", skiprows=1)[:, 1]
    assert_allclose(times, [step.time for step in solution.trajectory], rtol=1e-5)


def test_rigid_water_has_no_bond_between_its_hydrogens(solution):
    oxygen, first, second = solution.residues[-1].atoms
    assert second in first.bonded_atoms
    assert bonded(lozenge.View(solution), first.index) == {oxygen.index}


def test_a_view_opens_at_the_frame_of_its_universe_and_leaves_that_as_it_was(kinase):
    kinase.trajectory[40]
    kinase.atoms.translate([5, 0, 0])
    moved = kinase.atoms.positions
    view = lozenge.View(kinase)
    assert view.frame == 40
    assert_array_equal(view.positions(), moved)
    view.frame = 2
    assert kinase.trajectory.frame == 40
    assert_array_equal(kinase.atoms.positions, moved)
    assert_array_equal(view.positions(), kinase.trajectory[2].positions)
    visited = []
    for step in kinase.trajectory[:30:10]:
        view.frame = 97 - step.frame
        visited.append(kinase.trajectory.frame)
    assert visited == [0, 10, 20]


def test_the_transformations_of_a_universe_apply(kinase):
    kinase.trajectory.add_transformations(transformations.center_in_box(kinase.atoms, point=[100, 0, 0]))
    view = lozenge.View(kinase)
    view.frame = 50
    assert_allclose(view.positions().mean(axis=0), [100, 0, 0], atol=1e-3)


def test_a_group_has_its_own_atoms_and_the_bonds_among_them(kinase):
    group = kinase.select_atoms("resid 20-30 and backbone")
    view = lozenge.View(group)
    view.frame = 5
    kinase.trajectory[5]
    assert_array_equal(view.positions(), group.positions)
    for place, atom in enumerate(group):
        assert set(group[list(bonded(view, place))]) == set(atom.bonded_atoms & group)


def test_a_list_of_groups_gives_a_structure_for_each(kinase):
    view = lozenge.View([kinase.residues[0], kinase.residues[1:3]])
    assert [view.run(f"count_atoms {name}") for name in view.names] == [19, 43]


def test_a_universe_in_nanometres_is_shown_in_angstroms():
    native = MDAnalysis.Universe(datafiles.GRO_velocity, convert_units=False)
    converted = MDAnalysis.Universe(datafiles.GRO_velocity)
    view = lozenge.View(native)
    assert_allclose(view.positions(), converted.atoms.positions, rtol=1e-6)
    assert_allclose(saved_cell(view), converted.trajectory.ts.triclinic_dimensions, atol=1e-4)


def test_numeric_types_get_the_elements_of_their_masses():
    universe = MDAnalysis.Universe(datafiles.LAMMPSdata2, format="DATA")
    view = lozenge.View(universe)
    assert_array_equal(view.indices("type 2"), universe.select_atoms("type 2").indices)
    assert_array_equal(view.indices("elem O"), universe.select_atoms("prop mass > 15.9 and prop mass < 16.1").indices)
    assert view.run("count_atoms elem O") > 0


def test_stated_bond_orders_are_kept():
    universe = MDAnalysis.Universe(datafiles.mol2_molecule)
    with pytest.warns(lozenge.DataWarning, match="left out"):
        lozenge.View(universe).save("molecule.sdf")
    with open("molecule.sdf") as file:
        rows = file.read().splitlines()[4 + len(universe.atoms) :][: len(universe.bonds)]
    saved = {frozenset((int(row[:3]) - 1, int(row[3:6]) - 1)): row[6:9].strip() for row in rows}
    stated = {frozenset(bond.indices): bond.order for bond in universe.bonds if bond.order in ("1", "2")}
    assert "2" in stated.values()
    assert {pair: saved[pair] for pair in stated} == stated


def test_a_format_that_is_not_read_points_to_the_module():
    with pytest.raises(lozenge.Error, match=r"lozenge\.View\(MDAnalysis\.Universe\(IN\)\)"):
        lozenge.View(datafiles.MMTF)
    assert lozenge.View(MDAnalysis.Universe(datafiles.MMTF)).run("count_atoms") == 512


def test_mdtraj_is_shown_in_angstroms():
    trajectory = mdtraj.load(datafiles.TRJ_NCBOX, top=datafiles.PRM_NCBOX)
    view = lozenge.View(trajectory)
    view.frame = 4
    atoms = list(trajectory.topology.atoms)
    assert_allclose(view.positions(), 10 * trajectory.xyz[4])
    assert_allclose(saved_cell(view), 10 * trajectory.unitcell_vectors[4], atol=1e-4)
    assert_array_equal(view["elem"], [atom.element.symbol for atom in atoms])
    assert_array_equal(view["resi"], [atom.residue.resSeq for atom in atoms])
    assert_array_equal(view.indices("water"), trajectory.topology.select("water"))
    expected = 10 * mdtraj.compute_distances(trajectory, [[0, 900]])[4, 0]
    assert view.run("distance index 0, index 900") == pytest.approx(expected, abs=1e-3)
    assert bonded(view, 1) == {a.index + b.index - 1 for a, b in trajectory.topology.bonds if 1 in (a.index, b.index)}


def test_mdtraj_keeps_its_chains():
    trajectory = mdtraj.load(datafiles.PDB_full)
    assert_array_equal(
        lozenge.View(trajectory)["chain"], [atom.residue.chain.chain_id for atom in trajectory.top.atoms]
    )


def test_ase_atoms_keep_their_cell_and_results():
    slab = ase.build.fcc111("Cu", (3, 3, 2), vacuum=5)
    ase.build.add_adsorbate(slab, "O", 1.2, "fcc")
    slab.set_velocities(np.full((len(slab), 3), 2 / (1000 * ase.units.fs)))
    slab.calc = EMT()
    forces = slab.get_forces()
    view = lozenge.View(slab)
    assert_array_equal(view["elem"], slab.get_chemical_symbols())
    assert_array_equal(view["tags"], slab.get_tags())
    assert_allclose(view["fz"], forces[:, 2], atol=1e-5)
    assert_allclose(view["vy"], 2, rtol=1e-5)
    assert_allclose(saved_cell(view), slab.cell.array, atol=1e-4)
    assert view.run("distance index 0, index 2") == pytest.approx(slab.get_distance(0, 2, mic=True), abs=1e-4)
    slab.rattle()
    assert "fz" not in lozenge.View(slab)


def test_a_sheet_needs_no_third_edge():
    sheet = ase.build.graphene()
    assert sheet.cell.rank == 2
    view = lozenge.View(sheet)
    assert view.run("distance index 0, index 1") == pytest.approx(sheet.get_distance(0, 1, mic=True), abs=1e-4)


@pytest.mark.parametrize("opened", [lambda: ase.io.read("run.traj", ":"), lambda: ase.io.Trajectory("run.traj")])
def test_ase_frames_may_differ_in_their_atoms(opened):
    molecules = [ase.build.molecule(name) for name in ("H2O", "NH3", "C6H6")]
    for molecule in molecules:
        molecule.calc = EMT()
    energies = [molecule.get_potential_energy() for molecule in molecules]
    ase.io.write("run.traj", molecules)
    view = lozenge.View(opened())
    for view.frame, molecule in enumerate(molecules):
        assert_array_equal(view["elem"], molecule.get_chemical_symbols())
        assert_allclose(view.positions(), molecule.positions, atol=1e-6)
    view.run("plot energy; save energy.csv")
    assert_allclose(np.genfromtxt("energy.csv", delimiter=",", skip_header=1)[:, -1], energies, rtol=1e-5)
