"""Builds the package. Everything else about it is in pyproject.toml."""

from setuptools import setup

setup()
