"""Seeded data sets. NAME.csv has three shards, NAME.1.csv to NAME.3.csv, and other rows in NAME.new.csv."""

import math
from collections.abc import Callable
from pathlib import Path
from random import Random

Row = dict[str, float | str]
Draw = Callable[[Random, float], Row]
NEW_ROWS = 24


def pick(random: Random, scores: dict[str, float]) -> str:
    return random.choices(list(scores), [math.exp(score) for score in scores.values()])[0]


def roles(random: Random) -> Row:
    weight = random.choice([0, 0.5, 1, 1, 2, 3])
    return {"w": weight, "key": random.choice("uv"), "fold": random.choice("pqr")}


def densities(random: Random, progress: float) -> Row:
    """Columns for each distribution. The colour `white` first appears in the last shard."""
    trials = random.randint(5, 20)
    votes = random.choices("abc", [2, 3, 5], k=7)
    shares = [random.gammavariate(shape, 1) for shape in (2, 1, 5)]
    cluster = random.choice([0, 0, 7])
    first = random.gauss(cluster, 1)
    return {
        "bit": int(random.random() < 0.3),
        "answer": random.choice(["yes", "yes", "no"]),
        "colour": random.choice(["red", "green", "blue"] + ["white"] * (progress > 0.7)),
        "hits": sum(random.random() < 0.4 for _ in range(trials)),
        "trials": trials,
        **{f"m{at}": votes.count(label) for at, label in enumerate("abc", 1)},
        "fraction": random.betavariate(2, 5),
        "wait": random.gammavariate(3, 0.25),
        **{f"s{at}": share / sum(shares) for at, share in enumerate(shares, 1)},
        "g1": first,
        "g2": random.gauss(0.5 * first - cluster, 1.5),
        "g3": random.gauss(1000, 10),
        **roles(random),
    }


def regression(random: Random, progress: float) -> Row:
    """Variables, factors, targets and labels. The level `west` of `late` first appears in the last shard."""
    x, z, u = random.uniform(0, 4), random.gauss(0, 1), random.gauss(50, 5)
    site, dose = random.choice(["north", "east", "south"]), random.choice([2, 4, 10])
    signal = math.sin(x) + 0.7 * z + 0.05 * (u - 50) + 0.5 * (site == "east") + 0.05 * dose
    return {
        "x": x,
        "z": z,
        "u": u,
        "far": 1e5 + random.gauss(0, 1),
        "constant": 3,
        "twice": 2 * round(x, 6),
        "site": site,
        "dose": dose,
        "by_site": len(site) + (site == "south"),
        "late": random.choice(["mid", "top"] + ["west", "base"] * (progress > 0.7)),
        "y": 2 + signal + random.gauss(0, 0.5),
        "y2": x - z + random.gauss(0, 1),
        "label": pick(random, {"no": 0, "yes": signal - 0.5}),
        "class": pick(random, {"a": 0, "b": signal - 0.5, "c": 0.5 * x - 1}),
        **roles(random),
    }


def many_levels(random: Random, progress: float) -> Row:
    firm, year, x = random.randrange(210), random.randrange(2000, 2012), random.gauss(0, 1)
    return {
        "x": x,
        "firm": f"f{firm}",
        "year": year,
        "size": firm % 7,
        "y": x + math.sin(firm) + 0.1 * (year - 2000) + random.gauss(0, 1),
        "label": pick(random, {"no": 0, "yes": x}),
        **roles(random),
    }


def with_holes(draw: Draw) -> Draw:
    def holed(random: Random, progress: float) -> Row:
        row = draw(random, progress)
        for name in row:
            if name not in ("w", "key", "fold") and random.random() < 0.04:
                row[name] = random.choice(["", "NA"])
        return row

    return holed


def bare(random: Random, progress: float) -> Row:
    row = regression(random, progress)
    return {name: row[name] for name in ("x", "z", "y")} | {"label": int(row["label"] == "yes")}


# Long data fill several blocks, which take other paths through the sums.
DATASETS: dict[str, tuple[Draw, int]] = {
    "density": (densities, 150),
    "density-holes": (with_holes(densities), 150),
    "regression": (regression, 240),
    "regression-holes": (with_holes(regression), 240),
    "long": (regression, 12000),
    "levels": (many_levels, 1500),
    "headerless": (bare, 120),
}


def line(row: Row) -> str:
    return ",".join(str(round(cell, 6) if isinstance(cell, float) else cell) for cell in row.values()) + "\n"


def write_datasets(folder: Path) -> None:
    for name, (draw, count) in DATASETS.items():
        random = Random(name)
        rows = [draw(random, at / count) for at in range(count)]
        header = "" if name == "headerless" else ",".join(rows[0]) + "\n"
        lines = [line(row) for row in rows]
        files = {
            "": lines,
            ".1": lines[:count // 4],
            ".2": lines[count // 4:count * 2 // 3],
            ".3": lines[count * 2 // 3:],
            ".new": [line(draw(random, 1)) for _ in range(NEW_ROWS)],
        }
        for suffix, part in files.items():
            (folder / f"{name}{suffix}.csv").write_text(header + "".join(part))
