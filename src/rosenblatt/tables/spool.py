"""A list that lives on disk."""

import pickle
from array import array
from collections.abc import Iterator
from contextlib import suppress
from tempfile import TemporaryFile, gettempdir
from typing import Generic, TypeVar

from rosenblatt.errors import InputError

Item = TypeVar("Item")


class Spool(Generic[Item]):
    """Its file has no name, so no exit can leave it behind, and nobody else can write what we unpickle.

    Items are read, not mapped, because mapped pages would count as our memory.
    """

    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115
        self._starts = array("q")
        self.size = 0  # in bytes

    def append(self, item: Item) -> None:
        try:
            self._file.seek(self.size)
            pickle.dump(item, self._file, protocol=5)  # which writes arrays without copying them
            self._file.flush()
        except OSError as error:
            cause = f"A scratch file in {gettempdir()} cannot be written: {error.strerror or error}."
            raise InputError(f"{cause} Make room there, or set TMPDIR to another folder.") from error
        self._starts.append(self.size)
        self.size = self._file.tell()

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, place: int) -> Item:
        self._file.seek(self._starts[place])
        item: Item = pickle.load(self._file)
        return item

    def __iter__(self) -> Iterator[Item]:
        return (self[place] for place in range(len(self)))

    def close(self) -> None:
        with suppress(OSError):  # a write that failed is tried again on closing
            self._file.close()
