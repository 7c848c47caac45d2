# The pocket cube. A corner twists clockwise, measured by its U or D sticker.
format: 1
name: 2x2x2

groups:
  CORNERS:
    positions: URF UFL ULB UBR DFR DLF DBL DRB
    orientations: 3

moves:
  U:
    CORNERS: (URF UFL ULB UBR)
  R:
    CORNERS: (URF+2 UBR+1 DRB+2 DFR+1)
  F:
    CORNERS: (URF+1 DFR+2 DLF+1 UFL+2)
  D:
    CORNERS: (DFR DRB DBL DLF)
  L:
    CORNERS: (UFL+1 DLF+2 DBL+1 ULB+2)
  B:
    CORNERS: (ULB+1 DBL+2 DRB+1 UBR+2)

derived:
  x: R L'
  y: U D'
  z: F B'

# These three leave DBL in place, so no formula is only a rotation.
default_moves: U R F
