"""Looking into a run and deciding about it: the terminal app, and the HTML page."""
