"""Bins for the columns of a table, as a scikit-learn transformer."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self, TypeAlias, TypeVar, Unpack

import numpy as np
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import TransformerMixin

from . import _engine
from ._columns import Block, Columns, is_sparse
from ._drift import Drift
from ._errors import warn
from ._estimator import Estimator, Names, named, takes_options
from ._frames import Categories, Frame, Rows, read_rows, stacked, to_frame
from ._show import Path, Picture, PictureOptions, Steps

T = TypeVar("T")
#: One value for every column, or a dict of values by column.
ByColumn: TypeAlias = T | Mapping[Any, T]


def _in_unit(numbers: NDArray[Any], unit: str) -> NDArray[Any]:
    """Days since 1970 as dates, and seconds as durations."""
    if unit == "days":
        numbers = np.floor(numbers).astype("datetime64[D]")
    elif unit == "seconds":
        numbers = np.round(numbers * 1e6).astype("timedelta64[us]")
    return numbers


@takes_options
@dataclass(eq=False, repr=False)
class Binner(TransformerMixin, Estimator[_engine.BinModel]):  # type: ignore[misc]
    """Group each column's values into bins, with or without a target.

    Columns that a dict by column does not name take the default.

    Parameters
    ----------
    {options}
    sparse_output : bool, optional
        Whether one-hot output is a sparse matrix. By default it is, unless it would be a frame.
        Encodings by column are always dense.
    n_jobs : int, optional
        The number of threads. By default, all that the process may use.
    memory : int or str, optional
        The bytes that a fit may use, or a size such as "2G". By default, 3/4 of what is free.

    Attributes
    ----------
    notices_ : list of Notice
        What the fit warned of.
    n_features_in_ : int
    feature_names_in_ : array of str
        Only if X had names.

    Examples
    --------
    >>> X = {"age": [12, 15, 17, 20, 22, 25, 28, 30, 35, 40]}
    >>> binner = Binner(method="equal-width", n_bins=3, encode="label").fit(X)
    >>> binner.cuts_["age"].tolist()
    [21.333, 30.667]
    >>> binner.transform({"age": [18, 64]})
              age_bin
    0  (-inf, 21.333)
    1   [30.667, inf)
    """

    method: ByColumn[str | None] = None
    n_bins: ByColumn[int | str | None] = None
    _: KW_ONLY
    quantiles: ByColumn[Iterable[float] | None] = None
    closed: ByColumn[str] = "left"
    labels: ByColumn[Sequence[str] | None] = None
    cuts: ByColumn[Iterable[Any] | None] = None
    special: ByColumn[Iterable[float | str] | None] = None
    prebins: ByColumn[int | str | None] = None
    prebin_method: ByColumn[str] = "equal-frequency"
    alpha: ByColumn[float | None] = None
    zero_counts: ByColumn[str] = "keep"
    min_share: ByColumn[float | None] = None
    min_events: ByColumn[int | None] = None
    trend: ByColumn[str | None] = None
    encode: ByColumn[str] = "index"
    sparse_output: bool | None = None
    target_kind: str | None = None
    event: str | float | None = None
    max_correlation: float | None = None
    columns: Names | None = None
    exclude: Names | None = None
    categories: Names | None = None
    ordered: Mapping[Any, Sequence[Any]] | None = None
    na: str | float | Sequence[str | float] | None = None
    zero: str | float | Sequence[str | float] | None = None
    n_jobs: int | None = None
    memory: int | str | None = None

    _job = staticmethod(_engine.fit_bins)

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Fit bins for each column. `y` and `sample_weight` are values, or name columns of X."""
        self._fit(self._rows_to_fit(X, least=1), y, sample_weight)
        return self

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
        """`fit` and then `transform`, converting X only once."""
        rows = self._rows_to_fit(X, least=1)
        return self._encoded(rows, self._fit(rows, y, sample_weight))

    def transform(self, X: Any) -> Any:
        """The encoded columns in fitted order: a frame of X's kind and index, or else an array."""
        rows = self._new_rows(X)
        return self._encoded(rows, rows.block() or rows.columns(self._model.names()))

    def inverse_transform(self, X: Any) -> Any:
        """For each encoded value, one that its bin holds: the mean, a category or a special code.

        Missing and unseen values become missing. Smoothed values stay as they are.
        """
        model, encoded = self._fitted, self.get_feature_names_out().tolist()
        rows = read_rows(X.toarray() if is_sparse(X) else X)
        if not rows.is_named and len(rows.names) == len(encoded):
            rows.names = encoded
        if not set(encoded) <= set(rows.names):
            raise ValueError(f"X must have the {len(encoded)} columns of get_feature_names_out()")
        decoded = model.decoded(rows.columns(encoded), self._encode(self._names), self._limits())
        columns = [Categories(*c).words() if isinstance(c, tuple) else c for c in decoded]
        if rows.library == "numpy":
            return stacked(columns)
        units = dict(model.units())
        named_columns = zip(model.names(), columns, strict=True)
        columns = [_in_unit(values, units.get(name, "plain")) for name, values in named_columns]
        return to_frame(rows.library, model.names(), columns, rows.index)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The names of the encoded columns: age_bin, age_woe, or for one-hot age_[25, 40)."""
        model = self._fitted
        names = model.encoded_names(self._encode(self._names))
        given = self._names if input_features is None else [str(name) for name in input_features]
        if len(given) != self.n_features_in_:
            raise ValueError(
                "input_features should have length equal to the number of features "
                f"({self.n_features_in_}), got {len(given)}"
            )
        if given != self._names:
            if self._is_named:
                raise ValueError("input_features is not equal to feature_names_in_")
            olds = [name.partition("_") for name in names]
            names = [f"{given[int(old[1:])]}_{ending}" for old, _, ending in olds]
        return np.array(names, object)

    @property
    def cuts_(self) -> dict[str, NDArray[Any]]:
        """The cuts of each column of numbers, dates or durations."""
        units = dict(self._fitted.units())
        return {name: _in_unit(cuts, units[name]) for name, cuts in self._model.cuts()}

    @property
    def groups_(self) -> dict[str, list[list[str]]]:
        """The categories in each bin of each text column."""
        return dict(self._fitted.groups())

    @property
    def event_(self) -> str | None:
        """The class whose rate is reported, if the target has two."""
        return self._fitted.event()

    def table(self, column: str | int | None = None) -> Frame:
        """The bins of one column, which need not be named if it is the only one.

        Otherwise, with no `column`, one table of all columns, with non-events beside events.
        """
        names = self._fitted.names()
        if column is not None:
            return self._frame(self._model.table(self._name(column)))
        return self._frame(self._model.table(names[0] if len(names) == 1 else None))

    def summary(self) -> Frame:
        """A row for each column, ranked by information value if the target has two classes."""
        return self._frame(self._fitted.summary())

    def edit(
        self,
        column: str | int,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        **changes: Any,
    ) -> Self:
        """Change one column's bins in place, and count them again over the fitted rows.

        Bins go by the index in their table. `cuts` sets the cuts, `groups` lists each bin's
        categories, `merge=(0, 1, 2)` makes one bin of several, `move` maps categories to bins,
        `join` maps "missing", "unseen" or special codes to bins, and `labels` names the bins, in
        that order. `note` gives the reason. A method or limit first fits the column again.
        `special` and `closed` alone keep cuts that were set by hand. `special` adds to the
        column's codes, and `special=[]` removes them. A failure changes nothing, and a later `fit`
        starts afresh.

        >>> X = {"age": [20, 30, 40, 50]}
        >>> Binner(n_bins=2).fit(X).edit("age", X, cuts=[25, 45]).table()["rows"].tolist()
        [1, 2, 1]
        """
        rows = self._new_rows(X)
        roles = self._add_roles(rows, y, sample_weight)
        for argument, name in zip(("y", "sample_weight"), self._model.roles(), strict=True):
            if name is not None and name not in [*rows.names, *roles]:
                raise ValueError(f"the bins were fitted with {argument}, so edit needs it too")
        if sample_weight is not None and self._model.roles()[1] is None:
            raise ValueError("the bins were fitted without sample_weight, so edit takes none")
        changes |= {"column": self._name(column)}
        columns = rows.columns(self._model.names() + roles)
        model, notices = self._model.edit(columns, changes, self._limits())
        self._model, self.notices_ = model, model.notices()
        warn(notices)
        return self

    def select(self, columns: Names) -> Self:
        """Keep only these columns, in this order, with their bins and edits. It works in place.

        >>> binner = Binner().fit({"a": [1, 2], "b": [3, 4]}).select(["b"])
        >>> binner.get_feature_names_out().tolist()
        ['b_bin']
        """
        model, encode = self._fitted.select(named(columns, self._names)), self._encode(self._names)
        if isinstance(encode, dict):
            self.encode = {name: own for name, own in encode.items() if name in model.names()}
        self._model, self.notices_ = model, model.notices()
        return self

    def drift(self, X: Any, y: Any = None, sample_weight: Any = None, *, by: Any = None) -> Drift:
        """Compare new rows with the fitted ones. With `y` the result has the WoE again.

        `by` is a column of X, or a value for each row, that parts the rows into periods. Dates are
        taken by month.
        """
        rows = self._new_rows(X)
        roles = self._add_roles(rows, y, None)
        weights, period = rows.add(sample_weight, "sample_weight"), rows.add(by, "by")
        wanted = self._model.names() + roles + [name for name in (weights, period) if name]
        report, notices = self._model.drift(rows.columns(wanted), period, weights, self._limits())
        warn(notices)
        return Drift(report, rows.library)

    def to_sql(self, dialect: str = "sqlite", table: str = "data") -> str:
        """One SELECT of the table's columns and then the encoded ones.

        The dialects are sqlite, duckdb, postgres, mysql, spark, sqlserver, oracle, snowflake,
        bigquery and ansi.
        """
        return self._fitted.sql(dialect, table, self._encode(self._names))

    def plot(self, column: str | int | None = None, **options: Unpack[PictureOptions]) -> Picture:
        """The chart of one column, or of each. It takes `title`, `size`, `dpi` and `ax`."""
        return Picture._of(self._only(column).picture().framed, options)

    def steps(self, column: str | int | None = None) -> Steps:
        """The working of the fit. Large columns and loaded models list their decisions instead."""
        return Steps._of(self._only(column).steps())

    def report(self, path: Path) -> None:
        """Write the ranking and every column as HTML, xlsx, Markdown or text, by its ending."""
        self._fitted.report().save(path)

    def save(self, path: Path) -> None:
        """Write the model file, which `load` and the command read."""
        self._fitted.save(path, self._encode(self._names))

    def _encode(self, names: Sequence[str]) -> Any:
        return self._option("encode", names)

    def _encoded(self, rows: Rows, columns: Columns | Block) -> Any:
        chosen = getattr(self, "_sklearn_output_config", {}).get("transform")
        chosen = chosen or get_config()["transform_output"]
        library = rows.library if chosen == "default" else chosen
        wants_sparse = self.sparse_output or (self.sparse_output is None and library == "numpy")
        model, encode = self._model, self._encode(self._names)
        if encode == "onehot" and wants_sparse:
            from scipy.sparse import csr_matrix

            (ones, starts, width), notices = model.sparse_onehot(columns, self._limits())
            warn(notices)
            return csr_matrix((np.ones(len(ones)), ones, starts), (rows.count, width))
        arrays, notices = model.encoded(columns, encode, self._limits())
        warn(notices)
        encoded: Any = arrays
        if isinstance(arrays, list):
            encoded = [Categories(*c) if isinstance(c, tuple) else c for c in arrays]
        if library == "numpy":
            return stacked(encoded)
        return to_frame(library, model.encoded_names(encode), encoded, rows.index)

    def _add_roles(self, rows: Rows, y: Any, sample_weight: Any) -> list[str]:
        """Give the target and the weights their fitted names. Returns those that the rows have."""
        target, weights = self._model.roles()
        if y is not None and target is None:
            raise ValueError("the bins were fitted without y, so they take none")
        rows.add(y, "y", target)
        rows.add(sample_weight, "sample_weight", weights)
        present = {*rows.names, *dict(rows.added)}
        return [name for name in (target, weights) if name is not None and name in present]

    def _name(self, column: str | int) -> str:
        return named(column, self._names)[0]

    def _only(self, column: str | int | None) -> _engine.BinModel:
        return self._fitted if column is None else self._fitted.only(self._name(column))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = []
        return tags
