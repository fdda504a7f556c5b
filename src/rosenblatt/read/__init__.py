"""From a file to cells: one module for each format, and where the table starts."""
