"""Puzzle models and solvers."""
