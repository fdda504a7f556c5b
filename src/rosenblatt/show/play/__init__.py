"""The live page, on which students place the points and the neuron learns again."""
