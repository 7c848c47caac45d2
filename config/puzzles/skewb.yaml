# The Skewb. A, B, C and D turn half of it clockwise about the top corners URF, UBR, ULB and UFL.
# A corner twists clockwise, measured by its U or D sticker.
format: 1
name: skewb

groups:
  CORNERS:
    positions: URF UFL ULB UBR DFR DLF DBL DRB
    orientations: 3
  CENTRES:
    positions: U R F D L B

moves:
  A:
    CORNERS: (URF+1) (UFL+2 UBR+2 DFR+2)
    CENTRES: (U R F)
  B:
    CORNERS: (URF+2 ULB+2 DRB+2) (UBR+1)
    CENTRES: (U B R)
  C:
    CORNERS: (UFL+2 DBL+2 UBR+2) (ULB+1)
    CENTRES: (U L B)
  D:
    CORNERS: (URF+2 DLF+2 ULB+2) (UFL+1)
    CENTRES: (U F L)
