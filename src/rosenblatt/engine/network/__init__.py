"""A network with one hidden layer of sigmoid neurons."""
