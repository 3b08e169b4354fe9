<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-lozenge-session">
    <comment>Lozenge session</comment>
    <glob pattern="*.lozenge"/>
  </mime-type>
  <mime-type type="chemical/x-pdb">
    <comment>PDB structure</comment>
    <glob pattern="*.pdb"/><glob pattern="*.ent"/><glob pattern="*.pqr"/><glob pattern="*.pdbqt"/>
    <glob pattern="*.pdb.gz"/><glob pattern="*.ent.gz"/>
    <magic><match type="string" offset="0" value="HEADER    "/></magic>
  </mime-type>
  <mime-type type="chemical/x-cif">
    <comment>CIF structure</comment>
    <glob pattern="*.cif"/><glob pattern="*.mmcif"/><glob pattern="*.bcif"/><glob pattern="*.cif.gz"/>
  </mime-type>
  <mime-type type="chemical/x-xyz">
    <comment>XYZ structure</comment>
    <glob pattern="*.xyz"/><glob pattern="*.extxyz"/>
  </mime-type>
  <mime-type type="chemical/x-gro">
    <comment>GROMACS structure</comment>
    <glob pattern="*.gro"/>
  </mime-type>
  <mime-type type="chemical/x-mdl-sdfile">
    <comment>MDL molecules</comment>
    <glob pattern="*.sdf"/><glob pattern="*.mol"/>
  </mime-type>
  <mime-type type="chemical/x-mol2">
    <comment>Tripos molecules</comment>
    <glob pattern="*.mol2"/>
  </mime-type>
  <mime-type type="chemical/x-lammps-dump">
    <comment>LAMMPS dump</comment>
    <glob pattern="*.lammpstrj"/><glob pattern="*.lammpsdump"/>
    <magic><match type="string" offset="0" value="ITEM: TIMESTEP"/></magic>
  </mime-type>
  <mime-type type="chemical/x-vasp">
    <comment>VASP structure, trajectory or grid</comment>
    <glob pattern="*.vasp"/><glob pattern="POSCAR"/><glob pattern="CONTCAR"/><glob pattern="XDATCAR"/><glob pattern="CHGCAR"/>
  </mime-type>
  <mime-type type="chemical/x-xcrysden-structure">
    <comment>XCrySDen structure or grid</comment>
    <glob pattern="*.xsf"/><glob pattern="*.axsf"/>
  </mime-type>
  <mime-type type="chemical/x-gaussian-cube">
    <comment>Gaussian cube</comment>
    <glob pattern="*.cube"/>
  </mime-type>
  <mime-type type="chemical/x-nanoengineer-mmp">
    <comment>NanoEngineer-1 part</comment>
    <glob pattern="*.mmp"/>
  </mime-type>
  <mime-type type="application/x-ccp4-map">
    <comment>Density map</comment>
    <glob pattern="*.mrc"/><glob pattern="*.ccp4"/><glob pattern="*.map"/><glob pattern="*.map.gz"/><glob pattern="*.mrc.gz"/>
    <magic><match type="string" offset="208" value="MAP "/></magic>
  </mime-type>
</mime-info>
