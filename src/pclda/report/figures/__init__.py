"""This package draws the figure of a scenario.

`arrangement` decides what each panel shows, `grid` and `sizes` where it stands, and `figure` puts the page together.
Each kind of panel is drawn by a module whose name ends in `_panel`. `plot_keys` checks the config before the run.
"""
