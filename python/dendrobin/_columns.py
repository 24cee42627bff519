"""One column of any library, as the arrays that the engine reads.

The library's type gives the column's kind. Where it says only "text", the engine decides, as it
does for a file.
"""

import datetime
import decimal
import numbers
import sys
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _engine
from ._errors import Notice, warn

Floats = NDArray[np.float64]
Kind = Literal["numbers", "text", "booleans", "ordered", "dates", "durations"]


class Column(NamedTuple):
    """A column and its entry in the schema."""

    #: float64 with NaN for missing, a uint32 code into `names` for each row, or int32 days.
    values: NDArray[Any]
    #: What the codes point to, and the levels of ordered categories.
    names: Sequence[str] = ()
    kind: Kind | None = None
    role: Literal["identifier"] | None = None


Columns = list[tuple[str, Column]]
#: The names of some columns of numbers, and an array that has those columns as its rows.
Block = tuple[list[str], Floats]

NO_DATE = int(np.iinfo(np.int32).min)
_EXACT_INTEGERS = 2.0**53


def belongs_to(value: object, library: str, *classes: str) -> bool:
    """Whether `value` is of one of a library's classes, without importing the library."""
    module = sys.modules.get(library)
    return module is not None and any(isinstance(value, getattr(module, c)) for c in classes)


def is_sparse(value: object) -> bool:
    return belongs_to(value, "scipy.sparse", "sparray", "spmatrix")


def read_column(values: Any, name: str) -> Column:
    """Convert an array, a list, or a pandas, polars or Arrow column. Doubles are not copied."""
    if type(values) is np.ndarray and values.ndim == 1:
        return Column(values) if _engine.is_ready(values) else _from_numpy(values, name)
    if belongs_to(values, "pandas", "Series", "Index", "Categorical"):
        return _from_pandas(values, name)
    if belongs_to(values, "polars", "Series"):
        return _from_polars(values, name)
    if belongs_to(values, "pyarrow", "Array", "ChunkedArray"):
        return _from_arrow(values, name)
    array = as_array(values)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise ValueError(f"{name} must be one column of values, but its shape is {array.shape}")
    return _from_numpy(array, name)


def read_numbers(values: Any, name: str) -> Floats:
    """Convert a column that must hold numbers. Booleans count as 0 and 1."""
    numbers, _, kind, _ = read_column(values, name)
    if kind == "booleans":
        return np.where(numbers < 2, numbers, np.nan)
    if numbers.dtype != np.float64:
        raise ValueError(f"{name} must hold numbers, not text or dates")
    return numbers


def as_array(values: Any) -> NDArray[Any]:
    """`np.asarray`, but masked values become missing and numbers beside text stay numbers."""
    if type(values) is np.ndarray:
        return values
    if is_sparse(values):
        raise TypeError("sparse data is not supported: convert it with .toarray()")
    if belongs_to(values, "numpy.ma", "MaskedArray") and np.ma.is_masked(values):
        missing = np.nan if values.dtype.kind in "iuf" else np.array(None)
        return np.where(values.mask, missing, values.data)
    array = np.asarray(values)
    return np.asarray(values, object) if array.dtype.kind == "U" else array


def doubles(array: NDArray[Any]) -> Floats:
    """The array as aligned doubles in C order, copied only if it is not that already."""
    if array.dtype.kind == "c":
        raise ValueError("Complex data not supported")
    result = np.asarray(array, np.float64, order="C")
    return result if result.flags.aligned else result.copy()


def read_matrix(values: Any) -> Floats:
    """Numbers in any number of dimensions."""
    if belongs_to(values, "pandas", "DataFrame", "Series"):
        values = values.to_numpy(np.float64, na_value=np.nan)
    return doubles(as_array(values))


def check_precision(integers: NDArray[Any], name: str) -> None:
    """Warn if doubles cannot tell some of the whole numbers apart."""
    if integers.dtype.kind not in "iu" or integers.itemsize < 8 or integers.size == 0:
        return
    if integers.max() > _EXACT_INTEGERS - 1 or integers.min() < 1 - _EXACT_INTEGERS:
        distinct = np.unique(integers)
        if not np.diff(distinct.astype(np.float64)).all():
            text = f"{name}: precision is lost: some whole numbers above 2^53 become equal"
            warn([Notice._of("lost-precision", text)])


def _from_numpy(array: NDArray[Any], name: str) -> Column:
    match array.dtype.kind:
        case "f" | "i" | "u" | "c":
            check_precision(array, name)
            return Column(doubles(array))
        case "b":
            return _booleans(array)
        case "M":
            days = array.astype("datetime64[D]").astype(np.int64)
            return Column(np.where(np.isnat(array), NO_DATE, days).astype(np.int32))
        case "m":
            return Column(doubles(array / np.timedelta64(1, "s")), kind="durations")
        case _:
            return _factorized(array.astype(object, copy=False), name)


def _from_pandas(series: Any, name: str) -> Column:
    dtype = series.dtype
    if isinstance(dtype, np.dtype):
        return _from_numpy(series.to_numpy(), name)
    if dtype.kind in "iu" and not series.hasnans:
        return _from_numpy(series.to_numpy(), name)
    if dtype.kind in "iuf":
        return Column(doubles(series.to_numpy(np.float64, na_value=np.nan)))
    if dtype.name == "category":
        codes = getattr(series, "array", series).codes
        return _categorical(codes, dtype.categories.tolist(), dtype.ordered, name)
    if getattr(getattr(dtype, "pyarrow_dtype", None), "ordered", None) is not None:
        return _from_arrow(series.array.__arrow_array__(), name)
    if getattr(dtype, "tz", None) is not None:
        return _from_numpy(series.array.tz_localize(None).to_numpy(), name)
    return _factorized(series, name)


def _from_polars(series: Any, name: str) -> Column:
    import polars as pl

    dtype = series.dtype
    if dtype.is_decimal():
        return Column(doubles(series.cast(pl.String).cast(pl.Float64).to_numpy()))
    if isinstance(dtype, pl.Enum):
        codes = series.to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
        return _categorical(codes, dtype.categories.to_list(), True, name)
    if isinstance(dtype, pl.String | pl.Categorical):
        words = series.cast(pl.String)
        names = words.drop_nulls().unique(maintain_order=True).to_list()
        codes = words.cast(pl.Enum(names)).to_physical().cast(pl.Int64).fill_null(-1)
        return _from_dictionary(codes.to_numpy(), names, name)
    if isinstance(dtype, pl.Datetime):
        series = series.dt.replace_time_zone(None)
    return read_column(series.to_numpy(), name)


def _from_arrow(array: Any, name: str) -> Column:
    import pyarrow as pa

    if pa.types.is_timestamp(array.type):
        from pyarrow.compute import local_timestamp

        array = local_timestamp(array)
    if pa.types.is_dictionary(array.type):
        coded = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
        codes = coded.indices.cast(pa.int64()).fill_null(-1).to_numpy()
        return _categorical(codes, coded.dictionary.to_pylist(), array.type.ordered, name)
    if str(array.type) not in ("string", "large_string", "string_view"):
        return _from_numpy(array.to_numpy(zero_copy_only=False), name)
    coded = array.cast(pa.large_string()).dictionary_encode()
    if isinstance(coded, pa.ChunkedArray):
        coded = coded.combine_chunks()
    codes = coded.indices.fill_null(-1).to_numpy()
    return _from_dictionary(codes, coded.dictionary.to_pylist(), name)


def _factorized(values: Any, name: str) -> Column:
    import pandas as pd

    try:
        codes, distinct = pd.factorize(values)
    except (TypeError, NotImplementedError) as cause:
        raise TypeError(
            f"{name}: each cell of the argument must be a string or a number ({cause})"
        ) from None
    return _from_dictionary(codes, distinct.tolist(), name)


def _booleans(codes: NDArray[Any]) -> Column:
    return Column(codes.astype(np.uint32), ["false", "true"], "booleans")


def _categorical(codes: NDArray[Any], levels: Sequence[Any], ordered: bool, name: str) -> Column:
    """Categories, even if they are numbers. Those stay readable as numbers."""
    column = _from_dictionary(codes, levels, name)
    if ordered:
        return column._replace(names=column.names or list(map(_spell, levels)), kind="ordered")
    return column._replace(kind="text") if column.values.dtype == np.float64 else column


def _from_dictionary(codes: NDArray[Any], distinct: Sequence[Any], name: str) -> Column:
    """Rows that point into `distinct`, or with -1 to nothing. The values' types decide the kind."""
    types = set(map(type, distinct))

    def all_are(*classes: type) -> bool:
        return all(issubclass(found, classes) for found in types)

    if types and all_are(bool, np.bool_):
        return _booleans(np.array([*distinct, -1], np.int64)[codes])
    if all_are(numbers.Real, decimal.Decimal):
        check_precision(np.array(distinct), name)
        return Column(np.array([*distinct, np.nan], np.float64)[codes])
    if all_are(datetime.date):
        epoch = datetime.date(1970, 1, 1).toordinal()
        days = np.array([*(day.toordinal() - epoch for day in distinct), NO_DATE], np.int32)
        return Column(days[codes])
    if all_are(datetime.timedelta):
        seconds = np.array([*(length.total_seconds() for length in distinct), np.nan])
        return Column(seconds[codes], kind="durations")
    if types == {str}:
        return Column(codes.astype(np.uint32), list(distinct))
    # Unlike values can be spelled alike, as 1 and "1" are.
    names: dict[str, int] = {}
    places = [-1 if x is None else names.setdefault(_spell(x), len(names)) for x in distinct]
    return Column(np.array([*places, -1], np.int64).astype(np.uint32)[codes], list(names))


def _spell(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
