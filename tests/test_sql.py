"""The SQL, run for real, gives what `transform` and `apply` give."""

import math
import sqlite3
import subprocess
import sys

import dendrobin as db
import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

NUMBER, TEXT = 'a"b', "what's `it`"
CATEGORIES = ["O'Brien", "o'brien", "back\\slash", "'); DROP TABLE t; --", "北京", "${x}"]


def in_sqlite(query, columns):
    connection = sqlite3.connect(":memory:")
    names = ", ".join('"' + name.replace('"', '""') + '"' for name in columns)
    connection.execute(f'CREATE TABLE "my loans" ({names})')
    marks = ", ".join("?" * len(columns))
    rows = zip(*columns.values(), strict=True)
    connection.executemany(f'INSERT INTO "my loans" VALUES ({marks})', rows)
    return connection.execute(query).fetchall()


def in_duckdb(query, columns):
    connection = duckdb.connect()
    connection.register("my loans", pa.table(columns))
    return connection.execute(query).fetchall()


ENGINES = {"sqlite": in_sqlite, "duckdb": in_duckdb}


def plain(rows):
    return [[None if pd.isna(cell) else cell for cell in row] for row in rows]


def encoded_by_sql(binner, dialect, columns):
    rows = ENGINES[dialect](binner.to_sql(dialect=dialect, table="my loans"), columns)
    return plain(row[len(columns) :] for row in rows)


def encoded_by_transform(binner, columns):
    encoded = binner.transform(pd.DataFrame(columns))
    return plain(np.asarray(encoded, dtype=object).tolist())


def around(cuts):
    return [math.nextafter(cut, towards) for cut in cuts for towards in (-math.inf, cut, math.inf)]


def fitted(encode, closed):
    rng = np.random.default_rng(0)
    x, kind = rng.lognormal(size=3000), rng.integers(len(CATEGORIES), size=3000)
    y = rng.random(3000) < 1 / (1 + np.exp(2 - np.log(x) - kind / 2))
    x[:100], x[100:200] = np.nan, -9
    table = pd.DataFrame({NUMBER: x, TEXT: np.array(CATEGORIES)[kind]})
    if encode in ("mean", "median", "boundary"):
        del table[TEXT]
    binner = db.Binner(special=[-9], encode=encode, closed=closed).fit(table, y)
    numbers = [
        None,
        math.nan,
        -9.0,
        -math.inf,
        math.inf,
        *around(binner.cuts_[NUMBER]),
        *x[200:300],
    ]
    words = [*CATEGORIES, None, "", "never seen"] * len(numbers)
    columns = {NUMBER: numbers, TEXT: words[: len(numbers)]}
    return binner, {name: columns[name] for name in table}


@pytest.mark.parametrize("dialect", ENGINES)
@pytest.mark.parametrize("closed", ["left", "right"])
@pytest.mark.parametrize(
    "encode", ["index", "label", "woe", "mean", "median", "boundary", "onehot"]
)
def test_sql_agrees_with_transform(dialect, closed, encode):
    binner, columns = fitted(encode, closed)
    assert encoded_by_sql(binner, dialect, columns) == encoded_by_transform(binner, columns)


@pytest.mark.parametrize("dialect", ENGINES)
def test_the_commands_sql_agrees_with_apply(dialect, tmp_path):
    binner, columns = fitted("woe", "left")
    binner.save(tmp_path / "m.json")
    pd.DataFrame(columns).to_csv(tmp_path / "new.csv", index=False)

    def command(*arguments):
        program = [sys.executable, "-m", "dendrobin", *arguments]
        return subprocess.check_output(program, cwd=tmp_path, encoding="utf-8")

    command("apply", "m.json", "new.csv", "--output", "out.csv")
    applied = pd.read_csv(tmp_path / "out.csv", dtype=str).iloc[:, 2:].map(float)
    query = command("sql", "m.json", "--dialect", dialect, "--table", "my loans")
    assert [list(row[2:]) for row in ENGINES[dialect](query, columns)] == applied.values.tolist()


@pytest.mark.parametrize("dialect", ENGINES)
def test_null_nan_special_and_the_cut_itself(dialect):
    binner = db.Binner(cuts={"x": [2.5]}, special=[-9]).fit(pd.DataFrame({"x": [1.0, 3.0, -9.0]}))
    found = encoded_by_sql(binner, dialect, {"x": [None, math.nan, -9.0, 2.4, 2.5]})
    assert found == [[-1], [-1], [2], [0], [1]]


@pytest.mark.parametrize("dialect", ENGINES)
def test_every_literal_is_read_as_the_same_double(dialect):
    rng = np.random.default_rng(1)
    for digits in (6, 12, 17):
        sizes = rng.normal(size=1500) * 10.0 ** rng.integers(-12, 22, size=1500)
        cuts = sorted({float(f"{size:.{digits}g}") for size in sizes})
        for closed in ("left", "right"):
            binner = db.Binner(cuts={"x": cuts}, closed=closed).fit(pd.DataFrame({"x": cuts}))
            expected = [[i + (closed == "left")] for i in range(len(cuts))]
            assert encoded_by_sql(binner, dialect, {"x": cuts}) == expected


def test_a_misspelt_column_is_an_error_in_sqlite():
    binner = db.Binner().fit(pd.DataFrame({"x": [1.0, 2.0]}))
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        encoded_by_sql(binner, "sqlite", {"other": [1.0]})


def test_sqlite_reads_numbers_that_were_imported_as_text():
    binner = db.Binner(cuts={"x": [3, 20]}).fit(pd.DataFrame({"x": [1.0, 5.0]}))
    connection = sqlite3.connect(":memory:")
    connection.execute("CREATE TABLE data (x TEXT)")
    connection.execute("INSERT INTO data VALUES ('3'), ('100'), ('2.5'), (''), ('NA')")
    assert [row[1] for row in connection.execute(binner.to_sql())] == [1, 2, 0, -1, -1]


def test_new_names_differ_from_each_other_and_from_the_fitted_columns():
    X = pd.DataFrame({"x": [1, 2], "x_bin": [3, 4], "a": ["b_c", "b_c"], "a_b": ["c", "C"]})
    binner = db.Binner(encode={"a": "onehot", "a_b": "onehot"}).fit(X)
    connection = sqlite3.connect(":memory:")
    X.to_sql("data", connection, index=False)
    names = [column[0].lower() for column in connection.execute(binner.to_sql()).description]
    assert names[4:] == ["x_bin_2", "x_bin_bin", "a_b_c", "a_b_c_2", "a_b_c_3"]
    assert 'AS "a_b_C"' in binner.to_sql("postgres")
