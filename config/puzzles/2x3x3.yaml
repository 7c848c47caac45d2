# The Domino: two layers of 3x3. U and D are quarter turns. R, F, L and B can only be half turns.
# No piece can twist in place.
format: 1
name: 2x3x3

groups:
  CORNERS:
    positions: URF UFL ULB UBR DFR DLF DBL DRB
  EDGES:
    positions: UR UF UL UB DR DF DL DB

moves:
  U:
    CORNERS: (URF UFL ULB UBR)
    EDGES: (UR UF UL UB)
  R:
    CORNERS: (URF DRB) (UBR DFR)
    EDGES: (UR DR)
  F:
    CORNERS: (URF DLF) (UFL DFR)
    EDGES: (UF DF)
  L:
    CORNERS: (UFL DBL) (ULB DLF)
    EDGES: (UL DL)
  B:
    CORNERS: (ULB DRB) (UBR DBL)
    EDGES: (UB DB)
  D:
    CORNERS: (DFR DRB DBL DLF)
    EDGES: (DR DB DL DF)

# D is U with the whole puzzle turned.
default_moves: U R F L B
