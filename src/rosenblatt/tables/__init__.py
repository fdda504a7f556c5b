"""From a file to a table (`read`), and from a table to a matrix (`encode`)."""
