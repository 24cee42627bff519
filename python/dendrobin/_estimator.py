"""What the estimators share: the record of their input, and their display."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from . import _engine
from ._columns import Columns
from ._errors import Notice, warn
from ._frames import Frame, Rows, read_rows, table_frame

Model = TypeVar("Model", _engine.BinModel, _engine.Scorecard, _engine.Clustered)

Class = TypeVar("Class", bound=type[Any])

#: Columns by name, or by their place in X.
Names = str | int | Iterable[str | int]


def named(columns: Names, names: Sequence[str]) -> list[str]:
    """The names of some columns. A number is a column's place, unless a column has that name."""
    known = set(names)

    def name(column: Any) -> str:
        is_place = isinstance(column, int | np.integer) and not isinstance(column, bool)
        if not is_place or str(column) in known:
            return str(column)
        if not -len(names) <= column < len(names):
            raise ValueError(f"there is no column {column}: X has {len(names)}")
        return names[int(column)]

    if isinstance(columns, str) or not isinstance(columns, Iterable):
        return [name(columns)]
    return [name(column) for column in columns]


def drop_excluded(
    options: dict[str, Any], names: list[str], roles: Iterable[str | None]
) -> list[str]:
    """The columns that the engine must see. Excluded ones may be of a type it cannot read."""
    excluded = options["exclude"] or []
    dropped = set(excluded).intersection(names).difference(roles, options["columns"] or [])
    options["exclude"] = [name for name in excluded if name not in dropped]
    unused = set(names).difference(options["columns"], roles) if options["columns"] else dropped
    options["categories"] = [name for name in options["categories"] or [] if name not in unused]
    if isinstance(options["ordered"], dict):
        options["ordered"] = {k: v for k, v in options["ordered"].items() if k not in unused}
    return [name for name in names if name not in dropped]


def takes_options(cls: Class) -> Class:
    """Pair a dataclass's fields with the engine's options, whose help goes into its docstring."""
    own = {field.name for field in fields(cls)}
    cls._parameters = [it for it in _engine.parameters(cls.__name__) if it.name in own]
    lines = []
    for it in cls._parameters:
        words = [", ".join(it.words)] if it.words else []
        kinds = [*words, *["or a dict by column"] * (it.by_column or it.name == "encode")]
        lines.append(f"    {it.name} : {', '.join(kinds).removeprefix('or ')}".removesuffix(" : "))
        lines += textwrap.wrap(it.help, 100, initial_indent=" " * 8, subsequent_indent=" " * 8)
    cls.__doc__ = (cls.__doc__ or "").replace("{options}", "\n".join(lines).lstrip())
    return cls


class Estimator(BaseEstimator, Generic[Model]):  # type: ignore[misc]
    _parameters: ClassVar[list[_engine.Parameter]]

    columns: Names | None
    exclude: Names | None
    n_jobs: int | None
    memory: int | str | None

    n_features_in_: int
    feature_names_in_: NDArray[np.object_]
    notices_: list[Notice]
    _model: Model
    _job: Any

    def _adopt(self, model: Model, names: Sequence[str] | None, library: str = "pandas") -> Self:
        """Become fitted with the engine's model of a table that had these columns.

        A model file gives no names, as it knows only the columns that it uses.
        """
        self._is_loaded, names = names is None, names or model.names()
        self._model, self._names, self._library = model, list(names), library
        self.notices_ = model.notices()
        self.n_features_in_ = len(names)
        self._is_named = self._names != [f"x{place}" for place in range(len(names))]
        if self._is_named:
            self.feature_names_in_ = np.array(names, object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        return self

    @property
    def _fitted(self) -> Model:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet: call fit first")
        return self._model

    def _limits(self) -> _engine.Limits:
        return _engine.Limits(self.n_jobs, self.memory)

    def _options(self, names: Sequence[str]) -> dict[str, Any]:
        """The parameters that are the engine's options, with each column given by its name."""
        return {it.name: self._option(it.name, names, it.names_columns) for it in self._parameters}

    def _option(self, name: str, names: Sequence[str], names_columns: bool = False) -> Any:
        value = getattr(self, name)
        if isinstance(value, Mapping):
            return dict(zip(named(list(value), names), value.values(), strict=True))
        if value is None or not names_columns:
            return value
        return named(value, names)[0] if name == "label" else named(value, names)

    @classmethod
    def _loaded(cls, model: Model) -> Self:
        return cls(**model.arguments())._adopt(model, None)

    def _fit(self, rows: Rows, y: Any, sample_weight: Any) -> Columns:
        """Fit with a target and weights. Returns the columns that were converted for it."""
        options: dict[str, Any] = self._options(rows.names)
        roles: dict[str, str | None] = {
            "target": rows.add(y, "y"),
            "weights": rows.add(sample_weight, "sample_weight"),
        }
        wanted = drop_excluded(options, rows.names, roles.values())
        if options["columns"] is not None:
            wanted = [*options["columns"], *options["exclude"], *filter(None, roles.values())]
        columns = rows.columns(wanted)
        model = self._job(columns, options | roles, self._limits(), None)
        warn(self._adopt(model, rows.names, rows.library).notices_)
        return columns

    def _rows_to_fit(self, X: Any, least: int) -> Rows:
        rows = read_rows(X)
        if rows.count < least:
            raise ValueError(f"X has {rows.count} sample(s), but a fit needs at least {least}")
        return rows

    def _new_rows(self, X: Any) -> Rows:
        """Rows whose columns go by name or, if either table has no names, by place."""
        model, rows = self._fitted, read_rows(X)
        if rows.is_named and self._is_named:
            return rows
        used = model.names()
        if set(used) <= set(rows.names) and (rows.library != "numpy" or self._is_loaded):
            return rows
        if len(rows.names) != self.n_features_in_:
            raise ValueError(
                f"X has {len(rows.names)} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        rows.names = self._names
        return rows

    def _frame(self, table: list[tuple[str, list[Any]]]) -> Frame:
        return table_frame(self._library, table)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _repr_html_(self) -> str:
        if self.__sklearn_is_fitted__():
            return self._model.document().html_fragment()
        return str(super()._repr_html_())

    def _repr_mimebundle_(self, **options: Any) -> Any:
        if self.__sklearn_is_fitted__():
            return {"text/plain": repr(self), "text/html": self._repr_html_()}
        return super()._repr_mimebundle_(**options)
