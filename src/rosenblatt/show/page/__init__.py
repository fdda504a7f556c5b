"""The HTML pages. Their templates, styles and scripts are in `assets/`."""
