"""A virtual robot at the far end of the wire."""
