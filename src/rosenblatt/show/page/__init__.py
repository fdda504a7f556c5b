"""Scenes as an HTML page, whose scripts are in `assets/`."""
