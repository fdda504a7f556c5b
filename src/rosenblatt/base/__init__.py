"""What every other package uses: errors, text, files, array types and results."""
