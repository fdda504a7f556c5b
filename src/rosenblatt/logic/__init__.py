"""Boolean functions: truth tables, expressions and integer weights."""
