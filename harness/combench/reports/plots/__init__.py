"""Matplotlib figures. Users reach them through `combench.plots`."""
