"""The schema of a run and the plain records that fill it. Imports no pandas."""
