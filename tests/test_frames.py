"""Every kind of table gives the same answer, and the answer that its file gives."""

import datetime
import decimal
import json
import tracemalloc

import dendrobin as db
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest
from numpy.testing import assert_array_equal

pytestmark = pytest.mark.filterwarnings("ignore::dendrobin.DendrobinWarning")

LIBRARIES = {"pandas": pd.DataFrame, "polars": pl.from_pandas, "pyarrow": pa.table}


@pytest.fixture
def mixed():
    rng = np.random.default_rng(0)
    level = rng.integers(4, size=600)

    def gappy(values, dtype):
        return pd.Series(values).astype(dtype).mask(rng.random(600) < 0.1)

    words = np.array(["low", "mid", "high", "北京"])[level]
    return pd.DataFrame(
        {
            "float": gappy(level + rng.normal(size=600).round(2), float),
            "nullable": gappy(level * 3, "Int16"),
            "backed": gappy(level / 4, "double[pyarrow]"),
            "flag": level > 1,
            "maybe": gappy(level > 0, "boolean"),
            "word": gappy(words, "string"),
            "object": gappy(words, object),
            "category": gappy(words, pd.CategoricalDtype(["unused", *np.unique(words)])),
            "grade": pd.Categorical(level.astype(str)),
            "when": pd.Timestamp("2024-01-31 23:00") + pd.to_timedelta(level * 30, "D"),
            "bad": rng.random(600) < 0.1 + level / 5,
        }
    )


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("encode", ["index", "label", "woe", "onehot"])
def test_a_frame_in_gives_the_same_kind_out(mixed, library, encode):
    expected = db.Binner(encode=encode).fit_transform(mixed, "bad")
    table = LIBRARIES[library](mixed)
    binner = db.Binner(encode=encode).fit(table, "bad")
    encoded = binner.transform(table)
    assert type(encoded) is type(binner.summary()) is type(binner.table("word")) is type(table)
    assert pa.table(encoded).to_pydict() == pa.table(expected).to_pydict()
    assert list(binner.groups_) == ["flag", "maybe", "word", "object", "category", "grade"]
    periods = pa.table(binner.drift(table, by="when").by_period("flag")).column(0)
    assert periods.to_pylist() == ["2024-01", "2024-03", "2024-04"]


@pytest.mark.parametrize("name", ["pandas.csv", "polars.csv", "table.parquet"])
def test_the_command_reads_the_saved_table_alike(mixed, name, tmp_path, command):
    mixed.to_csv(tmp_path / "pandas.csv", index=False)
    pl.from_pandas(mixed).write_csv(tmp_path / "polars.csv")
    pyarrow.parquet.write_table(pa.table(mixed), tmp_path / "table.parquet")
    binner = db.Binner(encode="woe").fit(mixed, "bad")
    expected = binner.transform(mixed)

    command("bin", name, "--target", "bad", "--encode", "woe", "--model", "theirs.json")
    assert db.load(tmp_path / "theirs.json").transform(mixed).equals(expected)
    binner.save(tmp_path / "ours.json")
    command("apply", "ours.json", name, "--output", "out.parquet")
    assert pd.read_parquet(tmp_path / "out.parquet")[expected.columns].equals(expected)
    drift = json.loads(command("drift", "ours.json", name, "--json"))
    assert {column["psi"] for column in drift["columns"]} == {0}


@pytest.mark.parametrize("dialect", ["duckdb", "sqlite"])
def test_the_sql_reads_the_table_alike(mixed, dialect):
    import sqlite3

    import duckdb

    binner = db.Binner().fit(mixed, "bad")
    if dialect == "duckdb":
        connection = duckdb.connect().register("data", pa.table(mixed))
    else:
        connection = sqlite3.connect(":memory:")
        mixed.astype({"grade": int}).to_sql("data", connection, index=False)
    rows = connection.execute(binner.to_sql(dialect)).fetchall()
    assert_array_equal([row[mixed.shape[1] :] for row in rows], binner.transform(mixed))


def test_arrays_in_any_order_stride_or_type():
    x = np.random.default_rng(0).integers(100, size=(30_000, 3))
    expected = np.column_stack([db.discretize(column, 5) for column in x.T])
    spread = np.repeat(x.astype(float), 2, axis=0)
    tables = [x.astype(dtype) for dtype in ("f2", "f4", "f8", ">f8", "u1", "i8", object)]
    tables += [np.asfortranarray(x, float), np.asfortranarray(spread)[::2], spread[::2], x.tolist()]
    for table in [*tables, pd.DataFrame(x.astype(float), copy=False)]:
        assert_array_equal(db.Binner().fit_transform(table), expected)


def test_lists_keep_numbers_beside_text():
    binner = db.Binner(n_bins=2).fit([[1, "a"], [2.5, "b"], [None, None], [decimal.Decimal(4), 7]])
    assert list(binner.cuts_) == ["x0"]
    assert sorted(name for group in binner.groups_["x1"] for name in group) == ["7", "a", "b"]


@pytest.mark.parametrize("library", LIBRARIES)
def test_decimals_dates_and_time_zones(library):
    late = pd.to_datetime(["2024-01-31 23:30", "2024-02-01 00:30"]).tz_localize("Asia/Jakarta")
    amounts = [decimal.Decimal("0.10"), decimal.Decimal("0.30")]
    days = [datetime.date(2024, 1, 31), datetime.date(2024, 2, 1)]
    table = LIBRARIES[library](
        pd.DataFrame({"amount": amounts, "day": days, "time": late, "text": map(str, days)})
    )
    binner = db.Binner(cuts=[0.3]).fit(table)
    assert pa.table(binner.transform(table)).to_pydict() == {"amount_bin": [0, 1]}
    for by in ("day", "time", "text"):
        periods = pa.table(binner.drift(table, by=by).by_period("amount")).column(0)
        assert periods.to_pylist() == ["2024-01", "2024-02"]


@pytest.mark.parametrize("library", LIBRARIES)
def test_doubles_are_not_copied(library):
    table = LIBRARIES[library](pd.DataFrame({"a": np.arange(1e6), "b": np.arange(1e6) % 97}))
    binner = db.Binner().fit(table)
    tracemalloc.start()
    binner.fit(table)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 500_000


def test_columns_go_by_name_and_the_index_is_kept():
    table = pd.DataFrame({"a": [1, 2, 3, 4], "b": [4, 3, 2, 1]}, index=list("wxyy"))
    binner = db.Binner(n_bins=2).fit(table)
    for encode in ("index", "label", "mean", "onehot"):
        encoded = binner.set_params(encode=encode).transform(table[["b", "a"]].assign(c=[[]] * 4))
        assert encoded.equals(binner.transform(table))
        assert encoded.index.tolist() == list("wxyy")
    with pytest.raises(ValueError, match='"b"'):
        binner.transform(table[["a"]])
    with pytest.raises(ValueError, match='row 0 has "x"'):
        binner.transform(table.assign(a="x"))
    with pytest.raises(ValueError, match="more than one column named 'a'"):
        binner.transform(table[["a", "a", "b"]])
    assert binner.set_params(encode="index").transform([[1, 1]]).tolist() == [[0, 0]]


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("estimator", [db.Binner, db.Clusterer])
def test_a_column_of_lists_is_named_and_can_be_left_out(library, estimator):
    table = LIBRARIES[library](pd.DataFrame({"x": [1.0, 2.0, 9.0], "tags": [[1], [2, 3], []]}))
    with pytest.raises(TypeError, match="tags"):
        estimator().fit(table)
    assert estimator(exclude="tags").fit(table).n_features_in_ == 2


@pytest.mark.parametrize("library", LIBRARIES)
def test_no_new_rows(mixed, library):
    binner = db.Binner(encode="label").fit(mixed, "bad")
    assert binner.transform(LIBRARIES[library](mixed[:0])).shape == (0, 9)


def test_numbered_columns_are_not_mixed_up(tmp_path):
    table = pd.DataFrame([[1, 20], [3, 40]])
    for fitted, new in [(table, table[[1, 0]]), (table[[1, 0]], table)]:
        encoded = db.Binner(n_bins=2).fit(fitted).transform(new)
        assert encoded.to_numpy().tolist() == [[0, 0], [1, 1]]
    for columns in ([1, 0], {1}):
        binner = db.Binner(n_bins=2, columns=columns).fit(table.to_numpy())
        binner.save(tmp_path / "m.json")
        new = [[1, 40], [3, 20]]
        assert_array_equal(db.load(tmp_path / "m.json").transform(new), binner.transform(new))
    with pytest.raises(ValueError, match="False"):
        db.Binner(columns=[False, True]).fit(table)


def test_records_and_what_is_no_table():
    records = np.array([(1, 2.0), (3, 4.0)], [("a", "i4"), ("b", "f8")])
    assert list(db.Binner().fit(records).cuts_) == ["a", "b"]
    with pytest.raises(ValueError, match="not a LazyFrame"):
        db.Binner().fit(pl.LazyFrame({"a": [1]}))
    with pytest.raises(ValueError, match="row 1, column 0"):
        db.linkage(pd.DataFrame({"a": pd.array([1, None, 3]), "b": [1.0, 2.0, 3.0]}))


def test_arrow_text_in_chunks_with_dictionaries_of_their_own():
    chunks = [["b", None], [], ["a", "b", "c"]]
    expected = db.Binner().fit_transform([[word] for chunk in chunks for word in chunk])
    plain = [pa.array(chunk, pa.string()) for chunk in chunks]
    for arrays in (plain, [array.dictionary_encode() for array in plain]):
        table = pa.table({"word": pa.chunked_array(arrays)})
        assert_array_equal(db.Binner().fit_transform(table), expected)
    no_chunks = pa.table({"word": pa.chunked_array([], pa.string())})
    assert db.Binner().fit(table).transform(no_chunks).shape == (0, 1)


def test_a_wide_frame_gives_what_its_columns_give(mixed):
    rng = np.random.default_rng(1)
    numbers = {f"n{i}": rng.integers(50, size=600) if i % 2 else rng.random(600) for i in range(24)}
    wide = mixed.assign(**numbers).sample(frac=1, axis=1, random_state=0)
    encoded = db.Binner(n_bins=4).fit_transform(wide)
    for name in numbers:
        assert_array_equal(encoded[f"{name}_bin"], db.discretize(wide[name], 4))
    narrow = db.Binner(n_bins=4).fit_transform(mixed)
    pd.testing.assert_frame_equal(encoded[narrow.columns], narrow)


@pytest.mark.parametrize("memory", ["40M", "4G"])
def test_large_row_groups_become_csv_in_order(memory, command, tmp_path):
    rng = np.random.default_rng(2)
    x = rng.normal(size=30_000) * 10.0 ** rng.integers(-9, 22, size=30_000)
    x[[5, 6, 25_000]] = [np.inf, -0.0, np.nan]
    x = pa.array(x, mask=np.arange(30_000) % 97 == 0)
    table = pa.table({"x": x, "row": np.arange(30_000), "note": ["word " * 200 + "."] * 30_000})
    pyarrow.parquet.write_table(table, tmp_path / "in.parquet", row_group_size=10_000)
    options = ["--columns", "row", "--memory", memory, "--threads", "3"]
    command("bin", "in.parquet", *options, "--output", "out.csv")
    written = pl.read_csv(tmp_path / "out.csv", schema_overrides={"x": pl.Float64})
    assert written.drop("row_bin").equals(pl.from_arrow(table))


@pytest.mark.parametrize("metric", ["euclidean", "gower"])
@pytest.mark.parametrize("words", [["False", "True"], ["FALSE", "TRUE"], ["false", "true"]])
def test_booleans_cluster_alike_from_a_file_and_a_frame(metric, words, tmp_path, command):
    rng = np.random.default_rng(3)
    X = pd.DataFrame({"flag": rng.random(60) < 0.5, "x": rng.integers(4, size=60)})
    X.assign(flag=np.array(words)[X["flag"].astype(int)]).to_csv(tmp_path / "t.csv", index=False)
    found = json.loads(command("cluster", "t.csv", "--metric", metric, "-k", "5", "--json"))
    assert found["columns"] == ["flag", "x"]
    assert found["labels"] == db.Clusterer(5, metric=metric).fit(X).labels_.tolist()


@pytest.mark.parametrize("ordered", [False, True])
def test_a_categorical_of_numbers_is_categories_but_still_holds_its_numbers(ordered):
    plain = pd.DataFrame({"code": [10, 30, 20, 30, 10, 20]})
    coded = plain.astype(pd.CategoricalDtype([30, 20, 10], ordered))
    for table in (coded, pa.table(coded)):
        binner = db.Binner().fit(table)
        assert sorted(name for group in binner.groups_["code"] for name in group) == [
            "10",
            "20",
            "30",
        ]
    assert binner.transform(plain.astype(float)).equals(binner.transform(coded))
    as_numbers = db.Binner(cuts=[15, 25]).fit(plain)
    assert as_numbers.transform(coded)["code_bin"].tolist() == [0, 2, 1, 2, 0, 1]
    clusterer = db.Clusterer(3).fit(plain)
    assert_array_equal(clusterer.predict(coded), clusterer.labels_)


@pytest.mark.parametrize("writer", ["pandas", "polars"])
def test_gower_ranks_ordered_categories(writer, tmp_path, command):
    levels = ["low", "mid", "high", "top"]
    words = ["top", "low", "high", "mid"]
    if writer == "pandas":
        X = pd.DataFrame({"size": pd.Categorical(words, levels, ordered=True)})
        X.to_parquet(tmp_path / "t.parquet")
    else:
        X = pl.DataFrame({"size": pl.Series(words, dtype=pl.Enum(levels))})
        X.write_parquet(tmp_path / "t.parquet")
    clusterer = db.Clusterer(2, metric="gower", linkage="complete").fit(X)
    heights = clusterer.tree_.to_linkage()[:, 2]
    assert heights.max() == 1 and heights.min() == pytest.approx(1 / 3)
    options = ["--metric", "gower", "--linkage", "complete", "-k", "2", "--model", "m.json"]
    found = json.loads(command("cluster", "t.parquet", *options, "--json"))
    assert found["labels"] == clusterer.labels_.tolist()
    loaded = db.load(tmp_path / "m.json")
    assert loaded.predict({"size": words}).tolist() == found["labels"]
    with pytest.raises(ValueError, match="huge"):
        loaded.predict({"size": ["huge"]})


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_durations_are_seconds_in_a_frame_and_in_parquet(unit, tmp_path, command):
    X = pd.DataFrame({"wait": pd.to_timedelta(np.arange(1, 101), "D").as_unit(unit)})
    X.to_parquet(tmp_path / "t.parquet")
    binner = db.Binner(n_bins=4).fit(X)
    binner.save(tmp_path / "m.json")
    command("apply", "m.json", "t.parquet", "--output", "out.parquet")
    written = pd.read_parquet(tmp_path / "out.parquet")
    assert written["wait"].equals(X["wait"])
    assert written["wait_bin"].tolist() == binner.transform(X)["wait_bin"].tolist()
    assert np.bincount(written["wait_bin"]).tolist() == [25] * 4


def test_options_declare_codes_and_orders(tmp_path, command):
    X = pd.DataFrame({"region": [1, 2, 3, 1, 2, 3], "size": ["s", "m", "l", "l", "m", "s"]})
    X.to_csv(tmp_path / "t.csv", index=False)
    typed = X.astype({"region": "category", "size": pd.CategoricalDtype(list("sml"), True)})
    given = {"categories": "region", "ordered": {"size": list("sml")}}
    flags = ["--categories", "region", "--ordered", "size=s,m,l"]
    expected = db.Clusterer(2, metric="gower").fit(typed).tree_.to_linkage()
    found = json.loads(command("cluster", "t.csv", "--metric", "gower", *flags, "--json"))
    assert_array_equal(found["linkage_matrix"], expected)
    assert_array_equal(db.Clusterer(2, metric="gower", **given).fit(X).tree_.to_linkage(), expected)
    assert expected[:2, 2].tolist() == [0, 0.5]
    command("bin", "t.csv", *flags, "--model", "m.json")
    for binner in (db.load(tmp_path / "m.json"), db.Binner(**given, columns="region").fit(X)):
        assert sorted(name for group in binner.groups_["region"] for name in group) == list("123")


def test_declared_columns_pass_through_unchanged(tmp_path, command):
    (tmp_path / "t.csv").write_text("grade,x\n30,1.5\n10,2.5\n20,9.5\n")
    options = ["--ordered", "grade=30,20,10", "--output", "out.parquet"]
    for job in (["bin"], ["cluster", "--metric", "gower"]):
        command(*job, "t.csv", *options)
        assert pd.read_parquet(tmp_path / "out.parquet")["grade"].tolist() == [30, 10, 20]


@pytest.mark.parametrize("encode", ["index", "mean"])
def test_a_short_wide_polars_frame_gives_what_its_columns_give(encode):
    values = np.random.default_rng(0).normal(size=(30, 12))
    values[3, ::2] = np.nan
    X = pl.DataFrame(values, nan_to_null=True)
    found = db.Binner(encode=encode).fit_transform(X)
    alone = [db.Binner(encode=encode).fit_transform(X.select(name)) for name in X.columns]
    assert found.schema == pl.concat(alone, how="horizontal").schema
    assert found.rows() == pl.concat(alone, how="horizontal").rows()


@pytest.mark.parametrize("encode", ["index", "mean", "label", "onehot"])
@pytest.mark.parametrize("make", [np.asarray, pd.DataFrame, pl.DataFrame])
def test_a_short_wide_table_is_transformed_as_it_was_when_fitted(make, encode):
    values = np.random.default_rng(0).normal(size=(30, 12))
    values[3, ::2] = np.nan
    binner = db.Binner(encode=encode, sparse_output=False, exclude=[4])
    X = make(values)
    expected, found = binner.fit_transform(X), binner.transform(X)
    assert type(found) is type(expected)
    pd.testing.assert_frame_equal(
        *(it.to_pandas() if make is pl.DataFrame else pd.DataFrame(it) for it in (found, expected))
    )


@pytest.mark.parametrize("library", LIBRARIES)
def test_text_that_is_all_amounts_is_numbers(library):
    columns = {"used": ["5%", "83.70%", None], "owed": ["$1,200", "-$5", "$7"], "zip": list("123")}
    table = LIBRARIES[library](pd.DataFrame(columns))
    binner = db.Binner(method="equal-width", n_bins=2, columns=["used", "owed"]).fit(table)
    assert binner.cuts_["used"] == pytest.approx([0.4435])
    assert pa.table(binner.transform(table)).to_pydict()["owed_bin"] == [1, 0, 0]
    assert "zip" in db.Binner(columns=["zip"]).fit(table).groups_
    assert "used" in db.Binner(columns=["used"], categories=["used"]).fit(table).groups_
