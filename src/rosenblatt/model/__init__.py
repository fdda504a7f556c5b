"""An encoder and what was learnt on its features, as one value: training it, using it, and its file."""
