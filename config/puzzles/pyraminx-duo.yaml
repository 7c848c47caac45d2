# The Pyraminx Duo. A move twists one corner clockwise and cycles the three centres round it.
# A centre's position is named by the corners of its face.
format: 1
name: pyraminx-duo

groups:
  CORNERS:
    positions: A B C D
    orientations: 3
  CENTRES:
    positions: BCD ACD ABD ABC

moves:
  A:
    CORNERS: (A+1)
    CENTRES: (ACD ABC ABD)
  B:
    CORNERS: (B+1)
    CENTRES: (BCD ABD ABC)
  C:
    CORNERS: (C+1)
    CENTRES: (BCD ABC ACD)
  D:
    CORNERS: (D+1)
    CENTRES: (BCD ACD ABD)
