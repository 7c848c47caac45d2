"""The serial link to the board: frames, messages, ports, and delivery exactly once."""
