"""Files as other programs write them, and our files as they read them. All are made up."""

import datetime
import json
import subprocess
import sys

import dendrobin as db
import duckdb
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sklearn.base import clone

pytestmark = pytest.mark.filterwarnings("ignore::dendrobin.DendrobinWarning")


@pytest.fixture
def refusal(tmp_path):
    def run(*arguments):
        program = [sys.executable, "-m", "dendrobin", *arguments]
        done = subprocess.run(program, cwd=tmp_path, capture_output=True, encoding="utf-8")
        assert done.returncode == 1
        return done.stderr

    return run


@pytest.fixture
def passed(command, tmp_path):
    """The table of a file with a column x, as `--output` gives it back."""

    def run(name, ending="csv"):
        command("bin", name, "--columns", "x", "--output", f"out.{ending}")
        return getattr(pd, f"read_{ending}")(tmp_path / f"out.{ending}").drop(columns="x_bin")

    return run


def test_merged_cells_hold_their_value_in_each_row(tmp_path, passed):
    index = pd.MultiIndex.from_product([["north", "south"], range(4)], names=["region", "n"])
    table = pd.DataFrame({"x": np.arange(8) + 0.5}, index)
    table.to_excel(tmp_path / "t.xlsx")
    assert passed("t.xlsx").equals(table.reset_index())


def test_early_dates_a_far_cell_and_unsaved_formulas(tmp_path, passed, refusal):
    book = openpyxl.Workbook()
    for row in [("x", "day"), (1, datetime.date(1899, 6, 1)), (2, datetime.date(2024, 6, 1))]:
        book.active.append(row)
    book.active["XFD3"] = "far"
    book.save(tmp_path / "t.xlsx")
    table = passed("t.xlsx")
    assert table["day"].tolist() == ["1899-06-01", "2024-06-01"] and table.shape == (2, 3)
    book.active["AB2"] = "=A2*2"
    book.save(tmp_path / "t.xlsx")
    assert "cell AB2" in refusal("bin", "t.xlsx")


@pytest.mark.parametrize("index", [pd.Index([7, 7, 2, 90]), pd.Index([0.5, 1, 2, 3], name="t")])
def test_a_pandas_index_is_no_feature(index, tmp_path, command):
    pd.DataFrame({"x": [0.5, 1, 8, 9]}, index).to_parquet(tmp_path / "t.parquet")
    assert json.loads(command("cluster", "t.parquet", "--json"))["columns"] == ["x"]


def test_parts_of_other_types_in_partitions(tmp_path, passed):
    parts = {
        "year=2023/city=a%20b": {"x": [1, 2], "id": [2**60 + 1, 5], "note": [None, None]},
        "year=2024/city=__HIVE_DEFAULT_PARTITION__": {
            "note": ["p", "q"],
            "x": [3.5, 4.5],
            "id": pa.array([6, 7], pa.int32()),
        },
    }
    for folder, columns in parts.items():
        (tmp_path / "t" / folder).mkdir(parents=True)
        table = pa.table(columns | {"tags": [[1], [2, 3]]})
        pq.write_table(table, tmp_path / "t" / folder / "part.parquet")
    passed("t", "parquet")
    query = f"select * from read_parquet('{tmp_path}/t/*/*/*', union_by_name=true)"
    expected = duckdb.sql(query).pl().with_columns(city=pl.Series(["a b", "a b", None, None]))
    written = pl.read_parquet(tmp_path / "out.parquet").drop("x_bin")
    assert written.rows() == expected.select(written.columns).rows() and written.width == 6
    assert passed("t/year=2023/city=a%20b", "parquet").shape == (2, 4)


def test_delta_lake_gives_its_live_rows(tmp_path, passed, refusal):
    log = tmp_path / "t" / "_delta_log"
    log.mkdir(parents=True)
    for name, x in {"a": 1, "b c": 2, "d": 3, "uncommitted": 4}.items():
        pq.write_table(pa.table({"x": [x]}), tmp_path / "t" / f"{name}.parquet")
    commits = [[("add", "a"), ("add", "b%20c")], [("remove", "a"), ("add", "d")]]
    for version, actions in enumerate(commits):
        lines = [json.dumps({verb: {"path": f"{name}.parquet"}}) for verb, name in actions]
        (log / f"{version:020}.json").write_text("\n".join(lines))
    assert passed("t")["x"].tolist() == [2, 3]
    (log / f"{0:020}.json").unlink()
    assert "Delta Lake" in refusal("bin", "t")


def test_a_failed_checksum_is_an_error(tmp_path, refusal):
    path, options = tmp_path / "t.parquet", {"compression": None, "use_dictionary": False}
    pq.write_table(pa.table({"x": np.arange(999.0)}), path, write_page_checksum=True, **options)
    content = bytearray(path.read_bytes())
    content[4000] ^= 0x40
    path.write_bytes(content)
    assert "damaged" in refusal("bin", "t.parquet")


def test_parquets_doubles_reach_a_csv_as_they_are_and_nan_is_not_null(tmp_path, command):
    columns = {"whole": [0.1, 2.0, 1e300], "gaps": [float("nan"), None, 3.5]}
    single = pa.array([0.1, 0.2, 0.3], pa.float32())
    pq.write_table(pa.table(columns | {"single": single}), tmp_path / "t.parquet")
    command("bin", "t.parquet", "-o", "out.csv")
    rows = [line.split(",")[:3] for line in (tmp_path / "out.csv").read_text().splitlines()[1:]]
    assert rows == [["0.1", "NaN", "0.1"], ["2", "", "0.2"], ["1e300", "3.5", "0.3"]]


def test_a_wide_table_becomes_parquet_that_all_can_read(tmp_path, command):
    table = pd.DataFrame(np.random.default_rng(0).random((10, 3000)).round(3)).add_prefix("c")
    table.assign(word="w").to_csv(tmp_path / "t.csv", index=False)
    command("bin", "t.csv", "--columns", "c0", "--encode", "mean", "--output", "out.parquet")
    path = tmp_path / "out.parquet"
    for read in (pq.read_table, pl.read_parquet, lambda path: duckdb.read_parquet(str(path)).pl()):
        assert read(path).to_pandas().iloc[:, :3000].equals(table)
    # Older readers know only the order that a type defines, which is the union's first member.
    assert path.read_bytes()[:-9].endswith(b"\x1c\0\0" * 3002)


@pytest.mark.parametrize("job", ["bin", "cluster"])
def test_markers_are_kept_in_the_model(job, tmp_path, command):
    cells = ["1", "-", "no, sorry", "2", "-999", "8", "9", "-"]
    clean = pd.DataFrame({"x": [1, 0, None, 2, None, 8, 9, 0], "y": 1.5})
    pd.DataFrame({"x": cells, "y": 1.5}).to_csv(tmp_path / "t.csv", index=False)
    clean.to_csv(tmp_path / "clean.csv", index=False)
    command(job, "clean.csv", "--model", "clean.json")
    command(job, "t.csv", "--na", "no, sorry", "--na", "-999", "--zero", "-", "--model", "m.json")

    def applied(*files):
        result = json.loads(command("apply", *files, "--json"))
        return result.get("columns") or result["labels"]

    assert applied("m.json", "t.csv") == applied("clean.json", "clean.csv")
    model = db.load(tmp_path / "m.json")
    assert (model.na, model.zero) == (["no, sorry", "-999"], ["-"])
    apply = model.transform if job == "bin" else model.predict
    assert np.array_equal(apply(clean.assign(x=cells)), apply(clean))
    refit = clone(model).set_params(na=-999, zero=None).fit(clean.fillna(-999))
    assert np.array_equal(getattr(refit, apply.__name__)(clean.fillna(-999)), apply(clean))
    refit = clone(model).fit(clean.assign(x=cells))
    assert np.array_equal(getattr(refit, apply.__name__)(clean), apply(clean))
    if job == "bin":
        assert json.loads(command("drift", "m.json", "t.csv", "--json"))["columns"][0]["psi"] == 0
        command("edit", "m.json", "t.csv", "--column", "x", "--cuts", "1", "--model", "e.json")
        assert db.load(tmp_path / "e.json").table("x")["rows"].tolist() == [2, 4, 2]


def test_an_empty_column_and_a_total_stay_out_of_the_clusters(tmp_path, command):
    (tmp_path / "t.csv").write_text("name,x,gap\na,1.5,\nb,2,\nc,8,\nd,9,\nTotal,20.5,\n")
    found = json.loads(command("cluster", "t.csv", "--json", "--output", "out.csv"))
    assert (found["columns"], found["labels"]) == (["x"], [0, 0, 1, 1])
    assert (tmp_path / "out.csv").read_text().endswith("d,9,,1\nTotal,20.5,,\n")


def test_a_triangle_is_clustered_as_distances(tmp_path, command):
    (tmp_path / "t.txt").write_text("  A B\nB 9  \nC 3 7\n")
    found = json.loads(command("cluster", "t.txt", "--json"))
    assert found["linkage_matrix"] == [[0, 2, 3, 2], [1, 3, 8, 3]]


def test_categories_that_differ_only_in_case_are_named():
    clusterer = db.Clusterer(2, metric="gower").fit(
        {"x": [1, 2, 3], "home": ["rent", "Rent", "rent"]}
    )
    assert any("home" in notice and '"Rent"' in notice for notice in clusterer.notices_)
