"""What a report says about a model, as sections that `show/` lays out for a terminal, a notebook or a page.

The words are in `show/catalogue/report.toml`. `training/summary.py` puts together the report of a training.
"""
