"""Machines, motion planning, the serial link and the solve cycle."""
