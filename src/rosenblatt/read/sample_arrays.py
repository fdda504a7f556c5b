"""`sample`: a built-in data set as arrays. `samples.py` makes the tables."""

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.checks import one_of, whole_number
from rosenblatt.read import samples


def sample(name: str, seed: int = 0) -> tuple[Array, Array]:
    """A built-in data set as X, a matrix of floats with a row for each example, and y, their labels.

    Parameters
    ----------
    name : {"gaussians", "moons", "circles", "xor", "iris", "breast-cancer", "digits"}
    seed : int
        Settles the points of the first four, which are generated.

    Examples
    --------
    >>> import rosenblatt
    >>> X, y = rosenblatt.sample("gaussians")
    >>> X.shape, rosenblatt.Neuron().fit(X, y).score(X, y)
    ((60, 2), 1.0)
    """
    one_of(*samples.SAMPLES).check(name=name)
    whole_number(0).check(seed=seed)
    table = samples.sample(name, seed)
    return np.array(table[:, :-1].rows(), np.float64), np.array(table[:, -1].to_list())
