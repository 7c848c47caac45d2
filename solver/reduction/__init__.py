"""What the solvers of big cubes share: they reduce a cube to a 3x3x3 by beam searches, and then solve that."""
