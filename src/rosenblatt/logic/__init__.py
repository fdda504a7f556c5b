"""Boolean functions: truth tables, expressions and whole-number weights."""
