"""Finds the first difference between what the release wrote and what the new build wrote."""

import csv
import io
import math
import re
from collections import defaultdict
from itertools import zip_longest

MODEL_HEADER = "parameter,component,row,column,value"
# These rows may be stored in any way. Reading each build's models with the other is what checks them.
INTERNAL = re.compile(r"((prior|init|first|base)_)*(stat|term|past)_")
NUMBER = re.compile(r"((?<![\w.#])-?\d+\.?\d*(?:e[-+]?\d+)?(?![\w.]))")
HEADING = re.compile(r"\S+ (model|posterior)\b")
# Regressions and natural parameters are laid out anew. Tables of base_* rows and of p_value rows, which
# repeat the coefficients' last column, are gone.
REARRANGED = re.compile(r"^(linear|logistic) model|\bnatural\b|^base_", re.MULTILINE)
LEFT_OUT = re.compile(r"^(base_|p_value:).*\n(.+\n)*", re.MULTILINE)
# A value that cancels to nearly 0 is held to the tolerance of this share of the largest of its kind.
FLOOR = 1e-3
# prml-show prints six digits, of which rounding may move the last.
SHOWN = 2e-5


def close(old: str, new: str, tolerance: float, largest: float = 0) -> bool:
    if old == new:
        return True
    if not (NUMBER.fullmatch(old) and NUMBER.fullmatch(new)):
        return False
    return math.isclose(float(old), float(new), rel_tol=tolerance, abs_tol=tolerance * FLOOR * largest)


def size(cell: str) -> float:
    return abs(float(cell)) if NUMBER.fullmatch(cell) else 0


def mismatch(old: str | None, new: str | None) -> str:
    old, new = ("(nothing)" if line is None else line[:200] for line in (old, new))
    return f"old: {old}\nnew: {new}"


def public_rows(model: str) -> list[list[str]]:
    rows = [row + [""] * (5 - len(row)) for row in csv.reader(io.StringIO(model))]
    return [row for row in rows if not INTERNAL.match(row[0]) and row[0] != "format"]


def without(output: str, parameters: tuple[str, ...], columns: tuple[str, ...]) -> str:
    """A model without some of its rows, or a table without some of its columns."""
    lines = [line.split(",") for line in output.split("\n")]
    if output.startswith(MODEL_HEADER):
        return "\n".join(",".join(cells) for cells in lines if cells[0] not in parameters)
    dropped = {at for at, name in enumerate(lines[0]) if name in columns}
    return "\n".join(",".join(cell for at, cell in enumerate(cells) if at not in dropped) for cells in lines)


def model_difference(old: str, new: str, tolerance: float) -> str | None:
    """The new model may have rows of other parameters. Those of the old parameters must match, in order."""
    old_rows = public_rows(old)
    largest: dict[str, float] = defaultdict(float)
    for row in old_rows:
        largest[row[0]] = max(largest[row[0]], size(row[4]))
    new_rows = [row for row in public_rows(new) if row[0] in largest]
    for a, b in zip_longest(old_rows, new_rows):
        if not (a and b and a[:4] + a[5:] == b[:4] + b[5:] and close(a[4], b[4], tolerance, largest[a[0]])):
            return mismatch(",".join(a) if a else None, ",".join(b) if b else None)
    return None


def same_line(old: str, new: str, tolerance: float, largest: dict[int, float]) -> bool:
    parts = NUMBER.split(old)
    # A column may hold nothing but zeros or their rounding noise. Then its neighbours give the scale.
    least = min(1, max(map(size, parts)))
    pairs = enumerate(zip_longest(parts, NUMBER.split(new), fillvalue="\n"))
    return all(close(a, b, tolerance, max(least, largest[at // 2])) for at, (a, b) in pairs)


def text_difference(old: str, new: str, tolerance: float) -> str | None:
    """Lines must match but for the rounding of their numbers. Those at one place in a line are of a kind."""
    old_lines = old.split("\n")
    largest: dict[int, float] = defaultdict(float)
    for line in old_lines:
        for place, number in enumerate(NUMBER.findall(line)):
            largest[place] = max(largest[place], abs(float(number)))
    for count, (a, b) in enumerate(zip_longest(old_lines, new.split("\n")), 1):
        if a == b:
            continue
        if a is None or b is None or not same_line(a, b, tolerance, largest):
            return f"line {count}\n{mismatch(a, b)}"
    return None


def same_shown_line(old: str, new: str, tolerance: float) -> bool:
    if HEADING.match(old):
        words = iter(new.replace(",", " ").split())
        return all(word in words for word in old.replace(",", " ").split())
    largest = max(map(size, old.split()))
    pairs = zip_longest(old.split(), new.split(), fillvalue="")
    return all(close(a, b, tolerance, largest) for a, b in pairs)


def missing_number(old: str, new: str, tolerance: float) -> str | None:
    """Each number of the old page must be somewhere in the new, as often."""
    numbers = NUMBER.findall(new)
    for line in old.splitlines():
        largest = max(map(size, line.split()), default=0)
        for number in NUMBER.findall(line):
            near = (other for other in numbers if close(number, other, tolerance, largest))
            found = number if number in numbers else next(near, None)
            if found is None:
                return mismatch(line, None)
            numbers.remove(found)
    return None


def shown_difference(old: str, new: str, tolerance: float) -> str | None:
    """prml-show may gain lines, and words in a heading, and may align its columns otherwise."""
    if REARRANGED.search(old):
        return missing_number(LEFT_OUT.sub("", old), new, tolerance)
    new_lines = new.splitlines()
    start = 0
    for line in filter(str.strip, old.splitlines()):
        later = range(start, len(new_lines))
        found = next((at for at in later if same_shown_line(line, new_lines[at], tolerance)), None)
        if found is None:
            return mismatch(line, next((other for other in new_lines[start:] if other), None))
        start = found + 1
    return None


def difference(command: str, old: str, new: str, tolerance: float) -> str | None:
    if old == new:
        return None
    if old.startswith(MODEL_HEADER):
        return model_difference(old, new, tolerance)
    if "prml-show" in command and old:
        return shown_difference(old, new, SHOWN)
    return text_difference(old, new, tolerance)
