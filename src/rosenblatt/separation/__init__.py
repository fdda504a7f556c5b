"""The parts of an answer of `separable`: its causes, its infinite coefficients and its words."""
