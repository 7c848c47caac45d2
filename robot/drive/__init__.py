"""Turns plans into commands for the board, and keeps track of where the joints are."""
