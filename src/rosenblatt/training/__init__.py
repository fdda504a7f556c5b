"""From a dataset to the parts of a model. `train` and `Model.partial_fit` both come this way."""
