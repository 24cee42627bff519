"""Calls from Rust, through the crate's example `timed`."""

import subprocess

import numpy as np
from bin_cases import ckwrap, one_column, polars_bins, same_bins
from case import Case, Timed
from tree_cases import fastcluster, points, same_heights

TIMED = "cargo run --quiet --release -p dendrobin --no-default-features --example timed"


def rust(job):
    def side(x):
        def call():
            command = [*TIMED.split(), job, str(x[0].size)]
            written = np.frombuffer(subprocess.check_output(command, input=x.tobytes()))
            return Timed(written[0], written[1:])

        return call

    return side


CASES = [
    Case("rust-frequency", "From Rust: equal-frequency, 10 million values", one_column(10**7),
         rust("equal-frequency"), {"polars": polars_bins("bin_quantiles")}, same_bins),
    Case("rust-kmeans", "From Rust: exact k-means, 1,000 values", one_column(1000),
         rust("kmeans"), {"ckwrap": ckwrap}, same_bins, 1),
    Case("rust-ward", "From Rust: Ward, 150 x 4", points(150, 4),
         rust("ward"), fastcluster("linkage_vector", "ward"), same_heights, 1),
    Case("rust-average", "From Rust: average, 10,000 x 8", points(10_000, 8),
         rust("average"), fastcluster("linkage", "average"), same_heights),
]  # fmt: skip
