"""Trees and what is read off them, from Python."""

import subprocess
import tempfile

import inputs
import numpy as np
from case import Case, Timed


def ours(method, metric="euclidean", **options):
    def side(x):
        import dendrobin as db

        return lambda: db.linkage(x, method, metric, **options)[:, 2]

    return side


def fastcluster(function, method, metric="euclidean"):
    def side(x):
        import fastcluster

        return lambda: getattr(fastcluster, function)(x, method, metric)[:, 2]

    return {"fastcluster": side}


def quitefastmst(x):
    from quitefastmst import mst_euclid

    return lambda: mst_euclid(x)[0]


def scipy_ordered(x):
    from scipy.cluster.hierarchy import linkage

    return lambda: linkage(x, "average", optimal_ordering=True)[:, 2]


def diana(x):
    """R times the call itself, so that its start-up does not count."""

    def call():
        with tempfile.NamedTemporaryFile(suffix=".txt") as file:
            np.savetxt(file.name, x)
            script = f"""x <- as.matrix(read.table('{file.name}'))
                took <- system.time(tree <- cluster::diana(x))[['elapsed']]
                cat(format(c(took, tree$height), digits = 17))"""
            printed = subprocess.check_output(["Rscript", "-e", script], text=True)
        seconds, *heights = map(float, printed.split())
        return Timed(seconds, np.array(heights))

    return call


def our_silhouettes(x):
    from dendrobin import Clusterer

    def call():
        model = Clusterer(scale="none").fit(x)
        return model.evidence().set_index("clusters")["silhouette"]

    return call


def one_silhouette(x):
    from dendrobin import Tree, linkage
    from sklearn.metrics import silhouette_score

    labels = Tree(linkage(x, "ward")).cut(n_clusters=10)
    return lambda: silhouette_score(x, labels)


def same_heights(ours, theirs):
    """Ties allow several right trees, which then agree only roughly."""
    ours, theirs = np.sort(ours), np.sort(theirs)
    if len(np.unique(theirs)) < 0.9 * len(theirs):
        return np.isclose(ours.sum(), theirs.sum(), rtol=0.02)
    return np.allclose(ours, theirs, rtol=1e-7, atol=1e-12)


def points(rows, count):
    return lambda shape: (inputs.points(shape, rows, count),)


def given(method, rows, target=2):
    def distances(shape):
        from scipy.spatial.distance import pdist

        return (pdist(inputs.points(shape, rows, 8)),)

    name, job = (
        f"{method}-given-{rows}",
        f"{method.capitalize()} from given distances, {rows:,} rows",
    )
    peers = fastcluster("linkage", method)
    return Case(name, job, distances, ours(method), peers, same_heights, target)


def small(function, method, rows):
    """On one small table, over and over, the processor would learn every branch by heart."""

    def tables(shape):
        return np.split(inputs.points(shape, 200 * rows, 4), 200)

    def in_turn(side):
        def each(*tables):
            calls = [side(table) for table in tables]
            return lambda: [call() for call in calls]

        return each

    def agree(ours, theirs):
        return same_heights(np.concatenate(ours), np.concatenate(theirs))

    peers = {name: in_turn(side) for name, side in fastcluster(function, method).items()}
    job = f"{method.capitalize()}, 200 tables of {rows} x 4"
    return Case(f"{method}-{rows}x4", job, tables, in_turn(ours(method)), peers, agree, 1)


def answers(_shape):
    return (np.random.default_rng(1).integers(1, 6, (15_000, 12)).astype(float),)


def many_answers(rows):
    """Two sizes show how the time grows where an index prunes little."""

    def make(_shape):
        return (np.random.default_rng(1).integers(0, 5, (rows, 10)).astype(float),)

    job = f"Ward, {rows:,} x 10 answers from 0 to 4"
    return Case(f"ward-answers-{rows}", job, make, ours("ward"))


def places(_shape):
    """Spread evenly over the globe, which is the hardest case for complete linkage."""
    heights, longitudes = np.random.default_rng(1).uniform([-1, -180], [1, 180], (200_000, 2)).T
    return (np.column_stack([np.degrees(np.arcsin(heights)), longitudes]),)


def versus(function, method, rows, count, target=2, metric="euclidean"):
    under = "" if metric == "euclidean" else f" under {metric}"
    name = "-".join([method, *under.split()[1:], f"{rows}x{count}"])
    job = f"{method.capitalize()}{under}, {rows:,} x {count:,}"
    peers = fastcluster(function, method, metric)
    return Case(name, job, points(rows, count), ours(method, metric), peers, same_heights, target)


def alone(method, rows, count):
    """Sizes at which the peers run out of memory or take hours."""
    job = f"{method.capitalize()}, {rows:,} x {count}"
    return Case(f"{method}-{rows}x{count}", job, points(rows, count), ours(method))


CASES = [
    small("linkage_vector", "ward", 10),
    small("linkage_vector", "ward", 30),
    small("linkage_vector", "centroid", 30),
    small("linkage_vector", "ward", 150),
    small("linkage", "average", 150),
    small("linkage_vector", "centroid", 150),
    versus("linkage", "complete", 1000, 4, 1),
    versus("linkage", "average", 1000, 12, 1),
    versus("linkage", "ward", 1000, 8),
    versus("linkage_vector", "ward", 100_000, 2, 200),
    versus("linkage", "ward", 20_000, 10),
    versus("linkage", "ward", 20_000, 32, 15),
    Case("ward-answers", "Ward, 15,000 x 12 answers from 1 to 5", answers,
         ours("ward"), fastcluster("linkage", "ward"), same_heights, 5),
    versus("linkage", "complete", 20_000, 4, 20),
    versus("linkage", "complete", 20_000, 32, 10),
    versus("linkage", "complete", 10_000, 16, 3, "cityblock"),
    versus("linkage", "average", 20_000, 4, 10),
    versus("linkage", "average", 20_000, 32, 15),
    versus("linkage", "average", 10_000, 384, 10, "cosine"),
    versus("linkage", "average", 1000, 10_000, 5, "correlation"),
    given("average", 1000, 1),
    given("centroid", 1000, 1),
    given("centroid", 3000, 1),
    given("single", 15_000),
    given("average", 15_000),
    given("ward", 15_000),
    given("centroid", 15_000),
    versus("linkage", "weighted", 10_000, 8),
    versus("linkage_vector", "centroid", 50_000, 4, 20),
    versus("linkage_vector", "median", 10_000, 16),
    Case("single-1000000x2", "Single, 1,000,000 x 2", points(10**6, 2),
         ours("single"), {"quitefastmst": quitefastmst}, same_heights, 3),
    Case("single-20000x32", "Single, 20,000 x 32", points(20_000, 32),
         ours("single"), {"quitefastmst": quitefastmst}, same_heights, 5),
    Case("divisive", "Divisive, 2,000 x 8", points(2000, 8),
         ours("divisive"), {"R": diana}, same_heights, 50),
    Case("leaf-order", "Tree and optimal leaf order, 1,000 x 8", points(1000, 8),
         ours("average", optimal_ordering=True), {"scipy": scipy_ordered}, same_heights, 10),
    Case("silhouettes", "Tree and silhouettes for 2 to 20 clusters (the peer: one), 20,000 x 8",
         points(20_000, 8), our_silhouettes, {"scikit-learn": one_silhouette},
         lambda ours, theirs: np.isclose(ours[10], theirs), 5),
    Case("single-haversine", "Single under haversine, 200,000 places", places,
         ours("single", "haversine")),
    Case("complete-haversine", "Complete under haversine, 200,000 places", places,
         ours("complete", "haversine")),
    alone("ward", 10**6, 2),
    alone("complete", 10**6, 2),
    alone("average", 100_000, 2),
    alone("ward", 60_000, 32),
    alone("ward", 300_000, 3),
    many_answers(50_000),
    many_answers(500_000),
]  # fmt: skip
