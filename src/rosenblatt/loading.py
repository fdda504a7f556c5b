"""`load`: opens a saved model of any kind."""

from typing import Any

from rosenblatt.base.files import PathLike
from rosenblatt.base.json_file import TABLE_FORMAT, JsonFile
from rosenblatt.model.file import read_model
from rosenblatt.model.model import Model


def load(path: PathLike) -> Any:
    """Open a saved `Model`, `Tagger` or `Segmenter`.

    Parameters
    ----------
    path : str or path
        A file written by `save`, or by the `--out` of `rosenblatt train` or `rosenblatt tag train`.

    Examples
    --------
    >>> import rosenblatt
    >>> rosenblatt.train("iris").save("iris.json")
    >>> rosenblatt.load("iris.json").classes
    ['setosa', 'versicolor', 'virginica']
    """
    file = JsonFile(path)
    if file.format == TABLE_FORMAT:
        return Model(read_model(file))
    from rosenblatt.tagging.segmenter import read_tagger  # loads Numba

    return read_tagger(file)
