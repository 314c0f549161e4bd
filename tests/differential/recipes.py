"""The ways in which any fit is run and used."""

from collections.abc import Iterator
from typing import NamedTuple

from case import ROUNDING, Case

SHOW = "prml-show --digits 6 m"


class Fit(NamedTuple):
    name: str
    command: str
    data: str
    # Commands on the model `m`, in which NEW stands for a file of new rows.
    uses: list[str]
    tolerance: float = ROUNDING

    def case(self, variant: str, models: dict[str, str], uses: list[str]) -> Case:
        uses = [use.replace("NEW", f"{self.data}.new.csv") for use in uses]
        return Case(f"{self.name}/{variant}", uses, models, self.tolerance)


def whole(fit: Fit) -> Case:
    return fit.case("whole", {"m": f"{fit.command} {fit.data}.csv"}, [SHOW, "prml-merge m", *fit.uses])


def weighted(fit: Fit) -> Case:
    return fit.case("weights", {"m": f"{fit.command} -w w {fit.data}.csv"}, fit.uses[:1])


def grouped(fit: Fit) -> Case:
    return fit.case("groups", {"m": f"{fit.command} -g key {fit.data}.csv"}, [SHOW, *fit.uses[:2]])


def holed(fit: Fit) -> Case:
    fit = fit._replace(data=f"{fit.data}-holes")
    return fit.case("missing", {"m": f"{fit.command} {fit.data}.csv"}, fit.uses[:2])


def snapshots(fit: Fit) -> Case:
    return fit.case("every", {"m": f"{fit.command} --every 70 {fit.data}.csv"}, fit.uses[:1])


def validated(fit: Fit) -> Case:
    runs = [f"{fit.command} --bare --cv {folds} {fit.data}.csv" for folds in ("4 --seed 3", "fold -w w")]
    return fit.case("cv", {}, runs)


def sharded(fit: Fit) -> Case:
    shards = {f"part{at}": f"{fit.command} --partial {fit.data}.{at}.csv" for at in (1, 2, 3)}
    tree = "prml-merge --partial part3 part1 | prml-merge - part2 -o m"
    return fit.case("shards", shards, ["prml-merge part1 part2 part3", f"{tree}; {fit.uses[0]}; rm m"])


def sharded_groups(fit: Fit) -> Case:
    return sharded(fit._replace(name=f"{fit.name}/groups", command=f"{fit.command} -g key"))


def stepped(fit: Fit, command: str) -> Case:
    """One step of an iterative fit over shards. `command` is the fit without what --init carries."""
    models = {"start": f"{fit.command} --max-iter 2 {fit.data}.csv"}
    models |= {f"part{at}": f"{command} --init start --partial {fit.data}.{at}.csv" for at in (1, 2, 3)}
    uses = ["prml-merge part1 part2 part3", f"{command} --init start {fit.data}.csv"]
    return fit.case("init", models, uses)


def updated(fit: Fit) -> Case:
    """A posterior as the prior of a second run, and of shards."""
    again = " ".join(fit.command.split()[:2]) + " --prior first"
    if "multinomial" in again:
        # A prior admits new categories, so it does not say which columns to read.
        again += " -x m1,m2,m3"
    models = {"first": f"{fit.command} {fit.data}.1.csv"}
    models |= {f"part{at}": f"{again} --partial {fit.data}.{at}.csv" for at in (2, 3)}
    return fit.case("prior", models, [
        f"{again} {fit.data}.3.csv -o m; {fit.uses[0]}; rm m", f"{again} /dev/null", "prml-merge part2 part3"
    ])


def one_pass(fit: Fit) -> Iterator[Case]:
    for recipe in whole, weighted, grouped, holed, snapshots, sharded:
        yield recipe(fit)
