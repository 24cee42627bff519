"""Imports, threads, forks and signals, each in an interpreter of its own where that matters."""

import os
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import dendrobin as db
import numpy as np
import pytest
from numpy.testing import assert_array_equal

posix = pytest.mark.skipif(os.name != "posix", reason="needs fork, signals and terminals")
linux = pytest.mark.skipif(sys.platform != "linux", reason="counts the threads in /proc")

# It would take many minutes, and needs little memory.
ENDLESS = (
    "db.linkage(np.random.default_rng(0).random((400_000, 20)), 'single', 'canberra', n_jobs={})"
)


def script(code):
    return "-c", "import os, signal, sys, threading, numpy as np, dendrobin as db\n" + (
        textwrap.dedent(code)
    )


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("import dendrobin.__main__", []),
        ("import dendrobin as db; db.Tree(db.linkage([[1], [2]])); db.discretize([1])", ["numpy"]),
    ],
)
def test_libraries_load_only_when_used(code, expected, python):
    heavy = {"numpy", "pandas", "polars", "pyarrow", "pyspark", "scipy", "sklearn"}
    loaded = python("-c", f"{code}; import sys; print(*sys.modules)").split()
    assert sorted(heavy.intersection(loaded)) == expected


def test_every_public_name_loads():
    assert all(getattr(db, name) is not None for name in db.__all__)
    assert not hasattr(db, "nothing")


def test_the_commands_exit_status(command):
    assert db.__version__ in command("--version")
    for arguments, status in [(["bin", "none.csv"], 1), (["bin", "--nonsense"], 2)]:
        with pytest.raises(subprocess.CalledProcessError) as caught:
            command(*arguments)
        assert caught.value.returncode == status


@posix
def test_jobs_of_any_size_work_after_a_fork(python):
    code = """
        x = np.random.default_rng(0).random((150_000, 2))
        def jobs():
            trees = [db.linkage(x[:rows], "ward", n_jobs=2)[-1, 2] for rows in (50, 300, 5000)]
            return trees, db.discretize(x[:, 0], n_jobs=2).sum()
        expected = jobs()
        if os.fork() == 0:
            signal.alarm(60)
            print(jobs() == expected)
        else:
            os.wait()
    """
    assert python(*script(code)).split() == ["True"]


@linux
@pytest.mark.parametrize(
    ("variables", "n_jobs", "rows", "threads"),
    [
        ({}, 3, 3000, 3),
        ({}, 3, 50, 0),
        ({}, 1, 3000, 0),
        ({"OMP_NUM_THREADS": "1"}, None, 3000, 0),
        ({"RAYON_NUM_THREADS": "1"}, -1, 3000, 0),
        ({"OMP_NUM_THREADS": "1"}, 2, 3000, 2),
    ],
)
def test_the_threads_that_a_job_starts(variables, n_jobs, rows, threads, python):
    code = f"""
        x = np.random.default_rng(0).random(({rows}, 4))
        before = len(os.listdir("/proc/self/task"))
        db.linkage(x, n_jobs={n_jobs}), db.linkage(x, n_jobs={n_jobs})
        print(len(os.listdir("/proc/self/task")) - before)
    """
    assert int(python(*script(code), env=os.environ | variables)) == threads


def test_many_python_threads_get_the_same_trees():
    x = np.random.default_rng(0).random((1500, 4))
    sizes = [30, 1500] * 4
    with ThreadPoolExecutor(4) as pool:
        trees = list(pool.map(lambda rows: db.linkage(x[:rows], "ward"), sizes))
    for rows, tree in zip(sizes, trees, strict=True):
        assert_array_equal(tree, db.linkage(x[:rows], "ward", n_jobs=1))


@posix
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_stops_a_job_that_has_released_the_lock(n_jobs, python):
    code = f"""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.7, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            {ENDLESS.format(n_jobs)}
        except KeyboardInterrupt:
            print("stopped", len(db.linkage(np.random.rand(2000, 2), n_jobs={n_jobs})))
    """
    assert python(*script(code)).split() == ["stopped", "1999"]


@posix
def test_a_long_job_shows_progress_on_a_terminal():
    ours, theirs = os.openpty()
    program, variables = [sys.executable, *script(ENDLESS.format(2))], {"TERM": "xterm"}
    with subprocess.Popen(program, stderr=theirs, env=os.environ | variables) as process:
        os.close(theirs)
        shown = b""
        try:
            while b"%" not in shown:
                shown += os.read(ours, 1000)
        finally:
            process.kill()
            os.close(ours)
    assert b"0%" in shown
