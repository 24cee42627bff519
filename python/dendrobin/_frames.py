"""Tables of any library as the engine's columns, and results as tables of the same library."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _engine
from ._columns import (
    Block,
    Column,
    Columns,
    as_array,
    belongs_to,
    check_precision,
    is_sparse,
    read_column,
    read_numbers,
)

#: A pandas or polars data frame, or an Arrow table.
Frame = Any

#: The values that one step of a transposition moves, so that they stay in the cache.
_TILE = 1 << 16
#: pandas and polars take as long to give or take a column as to copy so many values, so the numbers
#: of a short frame with more than a few columns go as one block.
_FEW_ROWS = 5000
_FEW_COLUMNS = 8


@dataclass
class Rows:
    """A table whose columns are converted when they are asked for."""

    #: "numpy", "pandas", "polars" or "pyarrow".
    library: str
    names: list[str]
    #: Whether the names are other than x0, x1 and so on, in that order.
    is_named: bool
    count: int
    #: Each column as its library holds it, or an array that has them as its rows.
    raw: Any
    #: The index of a pandas frame.
    index: Any = None
    #: The target, the weights and the like, if they were given apart.
    added: Columns = field(default_factory=list)

    def columns(self, wanted: Collection[str], spare: Collection[str] | None = None) -> Columns:
        """The table for the engine: the `wanted` columns, and the `spare` ones that it can hold.

        By default the others are spare if a wanted name must be found despite case and padding.
        """
        wanted = set(wanted).difference(dict(self.added))
        if spare is None:
            spare = () if wanted.issubset(self.names) else self.names
        columns, spare = [], set(spare)
        for name, values in zip(self.names, self.raw, strict=True):
            if name in wanted:
                columns.append((name, read_column(values, name)))
            elif name in spare:
                with suppress(TypeError, ValueError):
                    columns.append((name, read_column(values, name)))
        return columns + self.added

    def block(self) -> Block | None:
        """All the columns at once, if they are many, short and side by side as doubles."""
        is_block = _is_block(self.count, len(self.names)) and _engine.is_ready(self.raw)
        return (self.names, self.raw) if is_block else None

    def add(self, values: Any, argument: str, name: str | None = None) -> str | None:
        """Add the column that an argument holds, unless it only names one. Returns its name.

        With `name` the column takes that name, and the place of any other that has it.
        """
        if values is None or (isinstance(values, str) and name is None):
            return values
        if isinstance(values, str):
            if values not in self.names:
                raise ValueError(f"{argument} names the column {values!r}, which X does not have")
            values = self.raw[self.names.index(values)]
        is_weights = argument == "sample_weight"
        column = (
            Column(read_numbers(values, argument)) if is_weights else read_column(values, argument)
        )
        cells = column.values
        if len(cells) != self.count:
            raise ValueError(f"{argument} has {len(cells)} values, but X has {self.count} rows")
        if is_weights and self.count and not cells.any():
            raise ValueError("sample_weight is zero in every row")
        if name is None:
            name = self._free_name(getattr(values, "name", None), argument)
        elif name in self.names:
            place = self.names.index(name)
            self.names = [*self.names[:place], *self.names[place + 1 :]]
            self.raw = [*self.raw[:place], *self.raw[place + 1 :]]
        self.added.append((name, column))
        return name

    def _free_name(self, own: object, argument: str) -> str:
        # The engine finds a column despite case and padding.
        taken = {name.strip().lower() for name in [*self.names, *dict(self.added)]}
        name = own if isinstance(own, str) and own else {"y": "target"}.get(argument, argument)
        while name.strip().lower() in taken:
            name += "_"
        return name


def read_rows(X: Any) -> Rows:
    """Take an array, a list of rows, a dict of columns, or a pandas, polars or Arrow table."""
    if (isinstance(X, dict) and not is_sparse(X)) or (isinstance(X, np.ndarray) and X.dtype.names):
        import pandas as pd

        X = pd.DataFrame(X, copy=False)
    if belongs_to(X, "pandas", "DataFrame"):
        return _labelled("pandas", X.columns.tolist(), len(X), _pandas_columns(X), X.index)
    if belongs_to(X, "polars", "DataFrame"):
        return _labelled("polars", X.columns, X.height, _polars_columns(X))
    if hasattr(X, "__arrow_c_stream__") and len(getattr(X, "shape", (0, 0))) == 2:
        import pyarrow as pa

        table = pa.table(X)
        return _labelled("pyarrow", table.column_names, table.num_rows, table.columns)
    if belongs_to(X, "pandas", "Series") or belongs_to(X, "polars", "Series"):
        raise ValueError("X must be a table of rows and columns, not a Series: pass X.to_frame()")
    array = as_array(X)
    if array.ndim == 0:
        raise ValueError(f"X must be a table in memory, not a {type(X).__name__}")
    if array.ndim != 2:
        raise ValueError(
            f"X must be a table of rows and columns, but its shape is {array.shape}. Reshape your "
            "data with X.reshape(-1, 1) if it is one column, or X.reshape(1, -1) if it is one row"
        )
    return _labelled("numpy", list(range(array.shape[1])), len(array), _array_columns(array))


def _labelled(library: str, labels: list[Any], count: int, raw: Any, index: Any = None) -> Rows:
    if not labels:
        raise ValueError(
            f"X has 0 feature(s) (shape=({count}, 0)) while a minimum of 1 is required."
        )
    places = list(range(len(labels)))
    are_places = not isinstance(labels[0], str) and set(labels) == set(places)
    names, is_named = list(map("x{}".format if are_places else format, labels)), labels != places
    if len(set(names)) < len(names):
        name, _ = Counter(names).most_common(1)[0]
        raise ValueError(f"X has more than one column named {name!r}: rename them")
    return Rows(library, names, is_named, count, raw, index)


def _is_block(rows: int, columns: int) -> bool:
    return 0 < rows < _FEW_ROWS and columns > _FEW_COLUMNS


def _pandas_columns(frame: Any) -> Any:
    columns: dict[int, Any] = {}
    if _is_block(*frame.shape):
        dtypes = frame.dtypes.to_numpy()
        for dtype in (np.dtype(np.float64), np.dtype(np.int64)):
            places = [place for place, own in enumerate(dtypes) if own is dtype]
            if len(places) > _FEW_COLUMNS:
                block = np.asfortranarray(frame.take(places, axis=1).to_numpy()).T
                if len(places) == len(dtypes):
                    return block
                columns.update(zip(places, block, strict=True))
    if columns:
        return [columns[i] if i in columns else frame.iloc[:, i] for i in range(frame.shape[1])]
    each = [series for _, series in frame.items()]
    if each and all(series.dtype == np.float64 for series in each):
        each = [series.to_numpy() for series in each]
        # A frame that wraps an array keeps its rows together.
        if not each[0].flags.contiguous:
            return _array_columns(frame.to_numpy())
    return each


def _polars_columns(frame: Any) -> Any:
    import polars as pl

    if _is_block(*frame.shape) and set(map(type, frame.dtypes)) == {pl.Float64}:
        return frame.to_numpy(order="fortran").T
    return list(frame.get_columns())


def _array_columns(array: NDArray[Any]) -> NDArray[Any]:
    """Copying one column at a time would read a table in C order once for each column."""
    if array.dtype.kind not in "fiu" or array.flags.f_contiguous:
        return array.T
    check_precision(array, "X")
    columns = np.empty(array.shape, np.float64, order="F")
    step = max(_TILE // array.shape[1], 64)
    for start in range(0, len(array), step):
        columns[start : start + step] = array[start : start + step]
    return columns.T


@dataclass
class Categories:
    """A column of results that are words."""

    codes: NDArray[Any]
    names: list[str]

    def words(self) -> NDArray[np.object_]:
        """Each row's word, or None for the code -1."""
        return np.array([*self.names, None], object).take(self.codes)


def stacked(columns: Sequence[NDArray[Any] | Categories] | NDArray[Any]) -> NDArray[Any]:
    """The columns side by side, in Fortran order."""
    if isinstance(columns, np.ndarray):
        return columns.T
    arrays = [c.words() if isinstance(c, Categories) else c for c in columns]
    return arrays[0][:, None] if len(arrays) == 1 else np.array(arrays).T


def to_frame(
    library: str, names: Sequence[str], columns: Iterable[Any], index: Any = None
) -> Frame:
    """A table of arrays, lists or `Categories`. Those of "numpy" are pandas frames."""
    if library == "polars":
        import polars as pl

        if isinstance(columns, np.ndarray):
            types: set[Any] = {columns.dtype}
        else:
            columns = list(columns)
            types = {getattr(column, "dtype", None) for column in columns}
        if len(types) == 1 and _are_numbers(*types) and _is_block(len(columns[0]), len(columns)):
            cells = pl.Series(stacked(columns).ravel(), nan_to_null=True)
            return cells.reshape((-1, len(names))).arr.to_struct(list(names)).struct.unnest()

        def series(name: str, column: Any) -> Any:
            if isinstance(column, Categories):
                return pl.Series(name, column.names, pl.Enum(column.names)).gather(column.codes)
            return pl.Series(name, column, strict=False, nan_to_null=True)

        return pl.DataFrame([series(*pair) for pair in zip(names, columns, strict=True)])
    if library == "pyarrow":
        import pyarrow as pa

        def array(column: Any) -> Any:
            if isinstance(column, Categories):
                return pa.DictionaryArray.from_arrays(column.codes, column.names, ordered=True)
            return pa.array(column, from_pandas=True)

        return pa.table([array(column) for column in columns], names=list(names))
    import pandas as pd

    if isinstance(columns, np.ndarray):
        return pd.DataFrame(columns.T, index, names, copy=False)
    columns = [
        pd.Categorical.from_codes(c.codes, c.names, ordered=True)
        if isinstance(c, Categories)
        else c
        for c in columns
    ]
    kinds = {column.dtype.kind if isinstance(column, np.ndarray) else "O" for column in columns}
    if len(kinds) == 1 and kinds != {"O"}:
        return pd.DataFrame(stacked(columns), index, names, copy=False)
    return pd.DataFrame(dict(enumerate(columns)), index).set_axis(names, axis=1)


def _are_numbers(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf"


def table_frame(library: str, table: list[tuple[str, list[Any]]]) -> Frame:
    """One of the engine's tables as a data frame."""
    return to_frame(library, [name for name, _ in table], [cells for _, cells in table])
