"""Standard input as it arrives, for answering each line without waiting for the last."""

import os
import sys
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO, TextIOWrapper
from threading import Condition, Thread

from rosenblatt.base.limits import LONGEST_LINE
from rosenblatt.read.options import ReadOptions
from rosenblatt.read.sniff_encoding import find_encoding
from rosenblatt.read.source import BLOCK, Text
from rosenblatt.read.table import Origin

MAX_WAITING = 8 << 20  # bytes that have arrived and are not yet taken
BULK = 4096  # bytes; a program that copies a file writes at least so many at a time
PAUSE, PATIENCE = 0.2, 1.0  # seconds: a silence that counts as a pause, and the longest wait for the end


def stdin_is_pipe() -> bool:
    """Whether more may yet come, as it may from a program or a keyboard but not from a file."""
    try:
        return not os.path.isfile(sys.stdin.fileno())
    except (AttributeError, OSError, ValueError):  # It is closed, or is an object in memory.
        return False


class Pipe:
    """Standard input, read by a thread, because Windows cannot ask a pipe whether anything has arrived."""

    def __init__(self, origin: Origin) -> None:
        self.origin, self.ended = origin, False
        self._blocks: deque[bytes] = deque()
        self._waiting = 0  # in bytes
        self._in_bulk = False  # whether the last lines came as a file's would
        self._unfinished = b""  # the start of a line
        self._failure: OSError | None = None
        self._changed = Condition()
        Thread(target=self._receive, args=[sys.stdin.fileno()], daemon=True).start()

    def gather(self) -> None:
        """Wait for a pause or the end, so that a file which is merely copied in is seen as a whole."""
        with self._changed:
            self._wait_for_any()
            deadline = time.monotonic() + PATIENCE
            while not self.ended and self._waiting < MAX_WAITING and time.monotonic() < deadline:
                if not self._changed.wait(PAUSE):
                    break

    def lines(self) -> bytes:
        """All the whole lines that have arrived, waiting for one if need be. Empty at the end."""
        data = bytearray(self._unfinished)
        while block := self._take():
            data += block
            if b"\n" in block or len(data) > 4 * LONGEST_LINE:  # which `Text` will refuse
                break
        end = data.rfind(b"\n") + 1 if b"\n" in block else len(data)
        self._unfinished = bytes(data[end:])
        self._in_bulk = len(data) >= BULK and data.find(b"\n") + 1 < len(data)  # not just one long line
        return bytes(data[:end])

    def rest(self) -> Iterator[bytes]:
        yield self._unfinished
        yield from iter(self._take, b"")

    def is_paused(self) -> bool:
        """Whether the writer may be waiting for answers. One that writes in bulk is given a moment."""
        with self._changed:
            goes_on = self._changed.wait_for(
                lambda: self.ended or self._waiting >= BULK, PAUSE * self._in_bulk
            )
            self._in_bulk &= goes_on
            return not goes_on

    def _wait_for_any(self) -> None:
        while not self._changed.wait_for(lambda: self._blocks or self.ended, PAUSE):
            pass  # On Windows, Ctrl-C cannot end a wait that has no limit.

    def _take(self) -> bytes:
        with self._changed:
            self._wait_for_any()
            if self._failure:
                raise self.origin.error(f"cannot be read: {self._failure.strerror}.")
            data, self._waiting = b"".join(self._blocks), 0
            self._blocks.clear()
            self._changed.notify_all()
            return data

    def _receive(self, descriptor: int) -> None:
        while not self.ended:
            try:
                block = os.read(descriptor, BLOCK)
            except OSError as error:
                block, self._failure = b"", error
            with self._changed:
                self._blocks += [block] if block else []
                self._waiting, self.ended = self._waiting + len(block), not block
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._waiting < MAX_WAITING)


class PipedText(Text):
    """Text that seems to end after its `start`, from which a reader judges it, until `following` is set."""

    def __init__(self, start: bytes, pipe: Pipe, options: ReadOptions, origin: Origin) -> None:
        super().__init__(BytesIO(start), options, origin)
        self.origin = replace(self.origin, is_paused=self.is_paused)
        self.start, self.pipe, self.following = start, pipe, False
        self._trained = options.trained.encoding if options.trained else None
        self._encoding_known = bool(options.encoding) or not start.isascii()
        self.rewind()

    def rewind(self) -> None:
        self._open(self.start)
        self.line = 0

    def read(self, length: int = 0) -> str:
        return self.read_on(length) if self.following else super().read(length)

    def read_utf8(self, length: int) -> bytes:
        return self.read(length).encode()

    def read_on(self, length: int = 0) -> str:
        if (text := super().read(length)) or not (data := self.pipe.lines()):
            return text
        if not self.following:
            self.start += data
        self._open(data)
        return super().read(length)

    def is_paused(self) -> bool:
        return self._bytes.tell() == self._size and self.pipe.is_paused()

    def _open(self, data: bytes) -> None:
        self._bytes, self._size = BytesIO(data), len(data)
        if not self._encoding_known and not data.isascii():  # ASCII said nothing of the encoding.
            self.encoding = find_encoding(BytesIO(data), self._trained) or self.encoding
            self._encoding_known = True
        self.stream = TextIOWrapper(self._bytes, self.encoding, "surrogateescape", newline="")
