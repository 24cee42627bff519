"""Seeded, made-up inputs, in the standard shape and in others that nothing was tuned to."""

import numpy as np

SHAPES = ["standard", "gaussian", "uniform", "ties", "sorted", "heavy"]


def _plain(shape: str, size: tuple[int, ...], levels: int) -> np.ndarray:
    rng = np.random.default_rng(1)
    match shape:
        case "gaussian":
            return rng.normal(size=size)
        case "uniform":
            return rng.random(size)
        case "ties":
            return rng.integers(1, levels + 1, size).astype(float)
        case _:
            return rng.standard_t(1.5, size)


def column(shape: str, rows: int) -> np.ndarray:
    """The standard column is lognormal."""
    if shape in ("standard", "sorted"):
        values = np.random.default_rng(1).lognormal(size=rows)
        return np.sort(values) if shape == "sorted" else values
    return _plain(shape, (rows,), 1000)


def column_and_target(shape: str, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The log-odds of the event are linear in the log of the value's size."""
    values = column(shape, rows)
    signal = np.log(values) if values.min() > 0 else np.arcsinh(values)
    chance = 1 / (1 + np.exp(1.5 - 0.8 * (signal - signal.mean()) / signal.std()))
    return values, (np.random.default_rng(2).random(rows) < chance).astype(np.int32)


def columns(shape: str, rows: int, count: int) -> dict[str, np.ndarray]:
    values = column(shape, rows * count).reshape(count, rows)
    return {f"x{i}": values[i] for i in range(count)}


def points(shape: str, rows: int, count: int) -> np.ndarray:
    """Standard points are blobs: 20 centres from N(0, 16) on each axis, with unit noise."""
    if shape in ("standard", "sorted"):
        rng = np.random.default_rng(1)
        blobs = rng.normal(size=(rows, count))
        blobs += rng.normal(0, 4, (20, count))[rng.integers(20, size=rows)]
        return blobs[np.argsort(blobs[:, 0])] if shape == "sorted" else blobs
    return _plain(shape, (rows, count), max(5, round((4 * rows) ** (1 / count))))
