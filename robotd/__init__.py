"""robotd: the controller daemon for cube-solving robots."""
