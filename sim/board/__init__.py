"""Simulated boards behind a pty."""
