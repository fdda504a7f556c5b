"""A list that lives on disk."""

import pickle
from array import array
from collections.abc import Iterator
from threading import Lock
from typing import Generic, TypeVar

from rosenblatt.base.files import ScratchFile

Item = TypeVar("Item")


class Spool(Generic[Item]):
    """An append-only list of items, pickled to a temporary file.

    The file is anonymous, so a crash cannot leave it behind and nobody else can write what we unpickle.
    It is read rather than memory-mapped, because mapped pages would count towards our memory use.
    """

    def __init__(self) -> None:
        self._scratch = ScratchFile("the streamed rows")
        self._file = self._scratch.file
        self._starts = array("q")
        self._reading = Lock()
        self.size = 0  # in bytes

    def append(self, item: Item) -> None:
        self._file.seek(self.size)
        pickle.dump(item, self._scratch, protocol=5)  # Protocol 5 writes arrays without copying them.
        self._starts.append(self.size)
        self.size = self._file.tell()

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, index: int) -> Item:
        with self._reading:
            self._file.seek(self._starts[index])
            item: Item = pickle.load(self._file)
        return item

    def __iter__(self) -> Iterator[Item]:
        return (self[index] for index in range(len(self)))

    def close(self) -> None:
        self._scratch.close()
