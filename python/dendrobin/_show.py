"""Results that display themselves in a notebook."""

from os import PathLike
from typing import Self

from . import _engine
from ._errors import warn

Path = str | PathLike[str]


class Picture:
    """A chart. A notebook shows it; elsewhere, save it.

    >>> import dendrobin as db
    >>> db.Tree(db.linkage([[0], [2], [7]])).plot().svg()[:4]
    '<svg'
    """

    def __init__(self, picture: _engine.Picture) -> None:
        self._picture = picture

    def svg(self) -> str:
        """The text of the SVG file."""
        return self._picture.svg()

    def save(self, path: Path) -> None:
        """Write the picture as SVG or PNG, by the ending of `path`."""
        warn(self._picture.save(path))

    _repr_svg_ = svg

    def __repr__(self) -> str:
        return "<Picture: .save(path) writes it as SVG or PNG>"


class Steps(str):
    """The working of a fit, as plain text. A notebook shows it with real tables."""

    #: The same working as Markdown.
    markdown: str
    _html: str

    @classmethod
    def _of(cls, document: _engine.Document) -> Self:
        steps = cls(document.text())
        steps.markdown, steps._html = document.markdown(), document.html_fragment()
        return steps

    def _repr_html_(self) -> str:
        return self._html

    def __repr__(self) -> str:
        return str(self)
