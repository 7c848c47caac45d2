# The Rubik's cube. A corner twists clockwise, measured by its U or D sticker.
# Edges flip under quarter turns of F and B and of the slices. The centres' own turning is not shown.
format: 1
name: 3x3x3

groups:
  CORNERS:
    positions: URF UFL ULB UBR DFR DLF DBL DRB
    orientations: 3
  EDGES:
    positions: UR UF UL UB DR DF DL DB FR FL BL BR
    orientations: 2
  CENTRES:
    positions: U R F D L B

moves:
  U:
    CORNERS: (URF UFL ULB UBR)
    EDGES: (UR UF UL UB)
  R:
    CORNERS: (URF+2 UBR+1 DRB+2 DFR+1)
    EDGES: (UR BR DR FR)
  F:
    CORNERS: (URF+1 DFR+2 DLF+1 UFL+2)
    EDGES: (UF+1 FR+1 DF+1 FL+1)
  D:
    CORNERS: (DFR DRB DBL DLF)
    EDGES: (DR DB DL DF)
  L:
    CORNERS: (UFL+1 DLF+2 DBL+1 ULB+2)
    EDGES: (UL FL DL BL)
  B:
    CORNERS: (ULB+1 DBL+2 DRB+1 UBR+2)
    EDGES: (UB+1 BL+1 DB+1 BR+1)
  M:
    EDGES: (UF+1 DF+1 DB+1 UB+1)
    CENTRES: (U F D B)
  E:
    EDGES: (FR+1 BR+1 BL+1 FL+1)
    CENTRES: (R B L F)
  S:
    EDGES: (UR+1 DR+1 DL+1 UL+1)
    CENTRES: (U R D L)

derived:
  Uw: U E'
  Rw: R M'
  Fw: F S
  Dw: D E
  Lw: L M
  Bw: B S'
  u: Uw
  r: Rw
  f: Fw
  d: Dw
  l: Lw
  b: Bw
  x: Rw L'
  y: Uw D'
  z: Fw B'

default_moves: U R F D L B
