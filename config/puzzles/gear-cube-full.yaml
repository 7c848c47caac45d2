# The gear cube with its gearing. A half turn of a face carries the middle layer a quarter turn along, and spins
# that layer's four edges. They lie flat again after three such moves.
format: 1
name: gear-cube-full

groups:
  CORNERS:
    positions: URF UFL ULB UBR DFR DLF DBL DRB
  EDGES:
    positions: UR UF UL UB DR DF DL DB FR FL BL BR
    orientations: 3
  CENTRES:
    positions: U R F D L B

moves:
  U:
    CORNERS: (URF ULB) (UFL UBR)
    EDGES: (UR UL) (UF UB) (FR+1 FL+1 BL+1 BR+1)
    CENTRES: (R F L B)
  R:
    CORNERS: (URF DRB) (UBR DFR)
    EDGES: (UR DR) (UF+1 UB+1 DB+1 DF+1) (FR BR)
    CENTRES: (U B D F)
  F:
    CORNERS: (URF DLF) (UFL DFR)
    EDGES: (UR+1 DR+1 DL+1 UL+1) (UF DF) (FR FL)
    CENTRES: (U R D L)
