"""Checks that combining keeps what a program does."""
