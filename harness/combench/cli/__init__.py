"""The command line, one file per command: parse, call the library, print.

A command imports the library inside its function, so that `--help` stays quick.
"""
