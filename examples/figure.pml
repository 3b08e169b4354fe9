# A ligand in its pocket, in PyMOL's own words:  lozenge render pdb:1cbs examples/figure.pml
remove solvent
bg_color white
color gray85, polymer
select lining, byres (polymer within 4 of organic)
show sticks, lining and not name N+C+O
util.cbaw lining
util.cbay organic
distance polar, organic, polymer, mode=2
hide labels, polar
set cartoon_transparency, 0.6
set ray_opaque_background, on
orient organic
zoom organic, 3
png figure.png, 640, 480, ray=1
