# The gear cube as its faces move: each move is a half turn of one face, and the middle layers stand still.
# gear-cube-full adds the gearing, which carries the middle layer along and spins its edges.
format: 1
name: gear-cube

groups:
  CORNERS:
    positions: URF UFL ULB UBR DFR DLF DBL DRB
  EDGES:
    positions: UR UF UL UB DR DF DL DB FR FL BL BR

moves:
  U:
    CORNERS: (URF ULB) (UFL UBR)
    EDGES: (UR UL) (UF UB)
  D:
    CORNERS: (DFR DBL) (DLF DRB)
    EDGES: (DR DL) (DF DB)
  F:
    CORNERS: (URF DLF) (UFL DFR)
    EDGES: (UF DF) (FR FL)
  B:
    CORNERS: (ULB DRB) (UBR DBL)
    EDGES: (UB DB) (BL BR)
  L:
    CORNERS: (UFL DBL) (ULB DLF)
    EDGES: (UL DL) (FL BL)
  R:
    CORNERS: (URF DRB) (UBR DFR)
    EDGES: (UR DR) (FR BR)
