"""Scenes as image files. These modules load Matplotlib, so import them only to draw."""
