"""`PagePath`: the path of a page that was just written, which a notebook shows as the page."""

from pathlib import Path

from rosenblatt.base.files import PathLike
from rosenblatt.show.page.document import in_notebook


class PagePath(type(Path())):  # type: ignore[misc]  # Before Python 3.12, Path itself cannot be subclassed.
    _html: str | None = None  # A path that is derived from this one, such as its parent, has no page.

    @classmethod
    def of(cls, path: PathLike, html: str) -> Path:
        page = cls(path)
        page._html = html
        return page

    def _repr_html_(self) -> str | None:
        return None if self._html is None else in_notebook(self._html)
