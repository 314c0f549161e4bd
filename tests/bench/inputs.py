"""The benchmark's data: correlated Gaussian clusters, with a label or a linear target."""

from dataclasses import dataclass
from pathlib import Path
from typing import Optional

import numpy
import polars


@dataclass(frozen=True)
class Input:
    rows: int
    columns: int
    last: str = ""  # "label", "y" or nothing
    clusters: int = 5
    decimals: Optional[int] = 6  # None: the shortest exact form, about 17 digits
    quoted: bool = False
    missing: float = 0  # the share of cells that are empty


INPUTS = {
    "tall": Input(2_000_000, 20, "y"),
    "digits17": Input(1_000_000, 20, "y", decimals=None),
    "wide": Input(50_000, 500, "y"),
    "classes": Input(2_000_000, 20, "label"),
    "quoted": Input(2_000_000, 20, "label", quoted=True),
    "blobs": Input(200_000, 10, clusters=8),
    "gaps": Input(1_000_000, 10, missing=0.1),
    "near": Input(200_000, 6, "label"),
    "line": Input(2_000_000, 1),
    "small": Input(150, 4, "label"),
}


def input_file(folder: Path, name: str) -> Path:
    """The file, written if it is not there yet."""
    path, shape = folder / f"{name}.csv", INPUTS[name]
    if path.exists():
        return path
    random, width = numpy.random.default_rng(1), shape.columns
    cluster = random.integers(shape.clusters, size=shape.rows)
    mixing = numpy.identity(width) + random.standard_normal((width, width)) * 0.5 / numpy.sqrt(width)
    values = random.standard_normal((shape.rows, width)) @ mixing
    values += 1.2 * random.standard_normal((shape.clusters, width))[cluster]
    if shape.missing:
        values[random.random(values.shape) < shape.missing] = numpy.nan
    columns = {f"x{j}": values[:, j] for j in range(width)}
    if shape.last == "label":
        columns["label"] = numpy.take(list("abcdefgh"), cluster)
    elif shape.last == "y":
        columns["y"] = values @ random.standard_normal(width) + random.standard_normal(shape.rows)
    unfinished = path.with_suffix(".tmp")
    polars.DataFrame(columns).fill_nan(None).write_csv(
        unfinished, float_precision=shape.decimals, quote_style="always" if shape.quoted else "necessary"
    )
    return unfinished.rename(path)
