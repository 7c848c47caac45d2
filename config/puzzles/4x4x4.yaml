# The 4x4x4. A corner twists clockwise, measured by its U or D sticker.
# 2R is the inner layer beside R. A small letter in a position names the inner layer that it lies in.
format: 1
name: 4x4x4

groups:
  CORNERS:
    positions: URF UFL ULB UBR DFR DLF DBL DRB
    orientations: 3
  WINGS:
    positions: URb URf UFr UFl ULf ULb UBl UBr DRf DRb DFl DFr DLb DLf DBr DBl FRu FRd FLd FLu BLu BLd BRd BRu
  CENTRES:
    positions: Ubl Ubr Ufl Ufr Ruf Rub Rdf Rdb Ful Fur Fdl Fdr Dfl Dfr Dbl Dbr Lub Luf Ldb Ldf Bur Bul Bdr Bdl
    alike:
      - Ubl Ubr Ufl Ufr
      - Ruf Rub Rdf Rdb
      - Ful Fur Fdl Fdr
      - Dfl Dfr Dbl Dbr
      - Lub Luf Ldb Ldf
      - Bur Bul Bdr Bdl

moves:
  U:
    CORNERS: (URF UFL ULB UBR)
    WINGS: (URb UFr ULf UBl) (URf UFl ULb UBr)
    CENTRES: (Ubl Ubr Ufr Ufl)
  R:
    CORNERS: (URF+2 UBR+1 DRB+2 DFR+1)
    WINGS: (URb BRd DRf FRu) (URf BRu DRb FRd)
    CENTRES: (Ruf Rub Rdb Rdf)
  F:
    CORNERS: (URF+1 DFR+2 DLF+1 UFL+2)
    WINGS: (UFr FRd DFl FLu) (UFl FRu DFr FLd)
    CENTRES: (Ful Fur Fdr Fdl)
  D:
    CORNERS: (DFR DRB DBL DLF)
    WINGS: (DRf DBr DLb DFl) (DRb DBl DLf DFr)
    CENTRES: (Dfl Dfr Dbr Dbl)
  L:
    CORNERS: (UFL+1 DLF+2 DBL+1 ULB+2)
    WINGS: (ULf FLd DLb BLu) (ULb FLu DLf BLd)
    CENTRES: (Lub Luf Ldf Ldb)
  B:
    CORNERS: (ULB+1 DBL+2 DRB+1 UBR+2)
    WINGS: (UBl BLd DBr BRu) (UBr BLu DBl BRd)
    CENTRES: (Bur Bul Bdl Bdr)
  2U:
    WINGS: (FRu FLu BLu BRu)
    CENTRES: (Ruf Ful Lub Bur) (Rub Fur Luf Bul)
  2R:
    WINGS: (UFr UBr DBr DFr)
    CENTRES: (Ubr Bdr Dfr Fur) (Ufr Bur Dbr Fdr)
  2F:
    WINGS: (URf DRf DLf ULf)
    CENTRES: (Ufl Ruf Dfr Ldf) (Ufr Rdf Dfl Luf)
  2D:
    WINGS: (FRd BRd BLd FLd)
    CENTRES: (Rdf Bdr Ldb Fdl) (Rdb Bdl Ldf Fdr)
  2L:
    WINGS: (UFl DFl DBl UBl)
    CENTRES: (Ubl Ful Dfl Bdl) (Ufl Fdl Dbl Bul)
  2B:
    WINGS: (URb ULb DLb DRb)
    CENTRES: (Ubl Ldb Dbr Rub) (Ubr Lub Dbl Rdb)

derived:
  Uw: U 2U
  Rw: R 2R
  Fw: F 2F
  Dw: D 2D
  Lw: L 2L
  Bw: B 2B
  x: Rw Lw'
  y: Uw Dw'
  z: Fw Bw'
