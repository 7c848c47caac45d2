"""From pictures to a cube state."""
