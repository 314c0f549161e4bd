"""The cases that corrections.py lists."""

from collections.abc import Iterator
from dataclasses import replace

from case import ITERATIVE, Case
from recipes import SHOW, Fit, sharded

PREDICT = "prml-fit --predict m --bare regression.new.csv"
FITS = {
    "linear": "prml-fit linear -y y",
    "logistic": "prml-fit logistic -y label",
    "posterior": "prml-posterior linear -y y --alpha 2 --beta 4",
}
SCALED_FITS = ["prml-fit linear -y y -x x", "prml-fit linear -y x -x z"]
# Values this small are within any tolerance of 0.
MARK_ZEROS = "awk -F, '$1 == \"std_error\" { print $3, ($5 == 0 ? \"zero\" : \"positive\") }'"
EXPONENTIAL = "prml-sample -n 3000 --seed 1 gamma:shape=1:rate=1"
ADD_SINE = "awk -v OFS=, '{ print $1, (NR == 1 ? \"y\" : sin($1)) }'"
NARROW_FIT = "prml-fit linear -y y --basis gaussian:60 --ridge 1"
WIDEN = "awk -F, -v OFS=, 'NR > 1 { $1 *= 1000 } 1'"
CUBIC_CV = "prml-fit linear -y y -x x,z --basis polynomial:3 --ridge cv"
EDIT = "awk -F, -v OFS=, '$1 == \"coefficient\" && $3 == \"x\" { $5 = 7 } 1'"


def cases() -> Iterator[Case]:
    for option in "interactions", "no-intercept":
        for family, fit in FITS.items():
            model = f"{fit} -x x,site --{option} regression.csv"
            uses = [PREDICT, SHOW, "prml-sample --at regression.new.csv --seed 1 --bare m"]
            yield Case(f"corrected/{option}/{family}", uses, {"m": model}, ITERATIVE)
        shards = sharded(Fit("", f"{FITS['linear']} -x x,site --{option}", "regression", [PREDICT]))
        yield replace(shards, name=f"corrected/{option}/shards")
    for family, fit in FITS.items():
        edited = f"{fit} -x x,z regression.csv | {EDIT} | prml-fit --predict - --bare regression.new.csv"
        yield Case(f"corrected/edited-coefficient/{family}", [edited], tolerance=ITERATIVE)

    exact = "head -n 6 regression.csv | prml-fit linear -y y -x x --basis polynomial:4"
    yield Case("corrected/no-residual-dof", [PREDICT], {"m": exact})
    yield Case("corrected/narrow-basis", [f"{EXPONENTIAL} | {ADD_SINE} | {NARROW_FIT}"])
    yield Case("corrected/ridge-grid", [f"{WIDEN} regression.csv | {CUBIC_CV} | grep ^lambda"])
    for scale in "e-170", "e170":
        scaled = f"awk -F, -v OFS=, 'NR > 1 {{ $1 = sprintf(\"%f{scale}\", $1) }} 1' regression.csv"
        yield Case(f"corrected/scale/1{scale}", [f"{scaled} | {fit} | {MARK_ZEROS}" for fit in SCALED_FITS])
    again = f"{FITS['logistic']} --init m --basis polynomial:2 --interactions --no-intercept regression.csv"
    start = f"{FITS['logistic']} -x x,z regression.1.csv"
    yield Case("corrected/init-options", [again], {"m": start}, ITERATIVE)
