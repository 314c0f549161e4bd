"""The benchmark's data: correlated Gaussian clusters, with a label or a target, and perhaps factors."""

import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Optional

import numpy
import polars


@dataclass(frozen=True)
class Input:
    rows: int
    columns: int
    last: str = ""  # "label" or nothing; or for a target y, "number", "bit" or "count"
    clusters: int = 5
    decimals: Optional[int] = 6  # None: the shortest exact form, about 17 digits
    quoted: bool = False
    missing: float = 0  # the share of cells that are empty
    factors: dict[str, int] = field(default_factory=dict)  # their numbers of levels
    relevant: Optional[int] = None  # so many columns bear on the target; None: all


INPUTS = {
    "tall": Input(2_000_000, 20, "number"),
    "digits17": Input(1_000_000, 20, "number", decimals=None),
    "wide": Input(50_000, 500, "number"),
    "classes": Input(2_000_000, 20, "label"),
    "quoted": Input(2_000_000, 20, "label", quoted=True),
    "blobs": Input(200_000, 10, clusters=8),
    "gaps": Input(1_000_000, 10, missing=0.1),
    "near": Input(200_000, 6, "label"),
    "line": Input(2_000_000, 1),
    "binary": Input(2_000_000, 20, "bit"),
    "fewer": Input(400_000, 20, "label"),
    "claims": Input(2_000_000, 5, "count", factors={"kind": 10, "region": 100, "model": 1000}),
    "panel": Input(4_000_000, 5, "number", factors={"firm": 100_000, "week": 500}),
    "genes": Input(300, 8000, "number", clusters=1, relevant=15),
    "sparse": Input(50_000, 100, "bit", relevant=20),
    "small": Input(150, 4, "label"),
}


def target_columns(shape: Input, values: Any, random: numpy.random.Generator) -> dict[str, Any]:
    """The factors, each with an effect for each level, and then y."""
    relevant = values[:, : shape.relevant]
    score = relevant @ random.standard_normal(relevant.shape[1])
    columns = {}
    for name, count in shape.factors.items():
        levels = random.integers(count, size=shape.rows)
        score += 2 * random.standard_normal(count)[levels]
        columns[name] = name[0] + polars.Series(levels).cast(polars.String)
    if shape.last == "bit":
        return columns | {"y": (random.logistic(score / 4) > 0).astype(int)}
    if shape.last == "count":
        return columns | {"y": random.poisson(numpy.exp(score / 10))}
    return columns | {"y": score + random.standard_normal(shape.rows)}


def gzipped(plain: Path) -> Path:
    path = plain.with_suffix(".csv.gz")
    if not path.exists():
        subprocess.run(["gzip", "--keep", plain], check=True)
    return path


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
    elif shape.last:
        columns |= target_columns(shape, values, random)
    unfinished = path.with_suffix(".tmp")
    polars.DataFrame(columns).fill_nan(None).write_csv(
        unfinished, float_precision=shape.decimals, quote_style="always" if shape.quoted else "necessary"
    )
    return unfinished.rename(path)
