"""Scheduling, and the stored run."""
