"""Tables, plots, comparisons and the HTML page. Reads runs and nothing else."""
