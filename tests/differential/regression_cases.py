"""Linear and logistic regression, the linear posterior, and discriminants."""

from collections.abc import Iterator

from case import ITERATIVE, ROUNDING, Case
from recipes import (
    Fit, grouped, holed, one_pass, sharded, sharded_groups, stepped, updated, validated, weighted, whole
)

AT = "prml-sample --at NEW --seed 1 --bare --prefix new_ m"
PLOT = "prml-plot m NEW -T gnuplot"
LINEAR_USES = ["prml-fit --predict m --interval 0.9 --bare NEW", AT, PLOT]
POSTERIOR_USES = [*LINEAR_USES, "prml-sample -n 3 --seed 1 m"]
LOGISTIC_USES = ["prml-fit --predict m --scores --bare NEW", AT, PLOT, "prml-lda --boundaries m"]
LDA_USES = [
    "prml-lda --predict m --scores --bare NEW",
    "prml-lda --project m --bare NEW",
    "prml-lda --predict m --priors uniform NEW",
    "prml-lda --boundaries m",
    "prml-sample -n 8 --seed 1 m",
    PLOT,
]

# These go through every way of running a fit.
MAIN_TERMS = {
    "plain": "-x x,z,u",
    "factors": "-x x,site,z --factor dose",
    "polynomial": "-x x,z --basis polynomial:2 --interactions",
}
TERMS = {
    "one": "-x x",
    "far": "-x far,z",
    "intercept": "-x x --basis polynomial:0",
    "cubic": "-x x --basis polynomial:3",
    "pairs": "-x x,z,u --interactions",
    "gaussian": "-x x --basis gaussian:4 --range 0,4",
    "sigmoid": "-x x,z --basis sigmoid:3 --range -1,4 --width 0.8",
    "tanh": "-x x --basis tanh:3 --range 0,4",
    "fourier": "-x x --basis fourier:2 --period 5",
    "factor": "-x site",
    "factor-lines": "-x x,site",
    "factor-basis": "-x site,x --basis polynomial:2",
    "late-level": "-x x,late,site",
    "no-intercept": "-x x,z --no-intercept",
    "no-intercept-polynomial": "-x x --basis polynomial:2 --no-intercept",
    "constant": "-x x,constant,z",
    "dependent": "-x x,twice,z",
    "within-levels": "-x site,by_site,x",
}
# A basis without a range takes two passes, and cannot merge.
PLACED_TERMS = {
    "gaussian-placed": "-x x,z --basis gaussian:4",
    "sigmoid-placed": "-x x,site --basis sigmoid:3",
    "tanh-spooled": "-x x --basis tanh:3 --memory 1K",
}
RIDGES = {
    "ridge": "-x x,z,site --ridge 2",
    "ridge-dependent": "-x x,twice,constant --ridge 2",
    "ridge-standardized": "-x x,u,site --ridge 2 --standardize",
    "ridge-intercept": "-x x,z --basis polynomial:2 --ridge 2 --penalize-intercept",
}
SEARCHES = {
    "lasso": "-x x,z,u,site --lasso 30",
    "lasso-standardized": "-x x,z,u,site --lasso 30 --standardize",
    "elastic-net": "-x x,z,u --lasso 30 --ridge 5",
    "bridge": "-x x,z,u --bridge 10 --power 1.5",
    "bridge-concave": "-x x,z,u --bridge 10 --power 0.5",
    "lasso-cv": "-x x,z,u,far,site --lasso cv --seed 2",
}
UNMERGEABLE = {
    "ridge-cv": "-x x,site --basis polynomial:4 --ridge cv --standardize",
    "ridge-cv-weights": "-x x,z -w w --ridge cv --seed 1",
    "lms": "-x x,z --lms",
    "lms-step": "-x x,z,site --lms --step 0.01 --epochs 3 --ridge 1",
    "lms-basis": "-x x --basis gaussian:4 --range 0,4 --lms --epochs 2",
}
LEVELS = {
    "levels": "-x x,firm",
    "levels-crossed": "-x x,firm --factor year",
    "levels-dependent": "-x x,size,firm",
    "levels-ridge": "-x x,firm --ridge 1",
}
DISCRIMINANTS = {
    "unbiased": "-x x,z --unbiased",
    "one": "-x z",
    "far": "-x far,z",
    "diagonal": "-x x,z,u --covariance diagonal",
    "spherical": "-x x,z --covariance spherical",
    "shrink": "-x x,twice,z --shrink 0.2",
    "shrink-auto": "-x x,z,u --shrink auto",
    "priors": "-x x,z --priors a=1,b=2,c=5",
    "degenerate": "-x x,constant,twice,z",
    "naive": "-x x,z,u --method qda --covariance diagonal --unbiased",
    "qda-shrink": "-x x,z --method qda --shrink 0.3",
}


def linear() -> Iterator[Case]:
    def fit(name: str, options: str, data: str = "regression") -> Fit:
        tolerance = ITERATIVE if name in SEARCHES else ROUNDING
        return Fit(f"linear/{name}", f"prml-fit linear -y y {options}", data, LINEAR_USES, tolerance)

    targets = Fit("linear/targets", "prml-fit linear -y y,y2 -x x,z,site", "regression", LINEAR_USES)
    for main in [*(fit(*item) for item in MAIN_TERMS.items()), targets]:
        yield from one_pass(main)
        yield validated(main)
        yield sharded_groups(main)
    for name, options in (TERMS | RIDGES | SEARCHES | PLACED_TERMS | UNMERGEABLE).items():
        yield whole(fit(name, options))
        if name in TERMS | RIDGES | SEARCHES and "cv" not in name:
            yield sharded(fit(name, options))
    for name in "ridge", "late-level", "gaussian-placed", "ridge-cv":
        yield validated(fit(name, (TERMS | RIDGES | PLACED_TERMS | UNMERGEABLE)[name]))
    for name, options in LEVELS.items():
        yield whole(fit(name, options, "levels"))
    yield from (recipe(fit("levels", LEVELS["levels"], "levels")) for recipe in (weighted, grouped, sharded))
    for name, options in MAIN_TERMS.items():
        yield whole(fit(f"long-{name}", options, "long"))
    yield whole(fit("default-columns", ""))
    yield whole(Fit("linear/headerless", "prml-fit linear -y 3", "headerless", LINEAR_USES))
    for name, terms in MAIN_TERMS.items():
        use = f"prml-fit linear -y y {terms} --lms --step 0.0001 --init m regression.2.csv"
        yield Case(f"linear/{name}/init", [use], {"m": f"prml-fit linear -y y {terms} regression.1.csv"})


def logistic() -> Iterator[Case]:
    def fit(name: str, options: str, data: str = "regression") -> Fit:
        return Fit(f"logistic/{name}", f"prml-fit logistic {options}", data, LOGISTIC_USES, ITERATIVE)

    for label in "label", "class":
        for name, options in MAIN_TERMS.items():
            main = fit(f"{label}-{name}", f"-y {label} {options}")
            yield from (recipe(main) for recipe in (whole, weighted, grouped, holed, validated))
            yield stepped(main, f"prml-fit logistic -y {label}")
    for name, options in (TERMS | PLACED_TERMS | RIDGES).items():
        yield whole(fit(name, f"-y label {options}"))
    yield stepped(fit("ridge", "-y class -x x,site --ridge 2"), "prml-fit logistic -y class --ridge 2")
    yield whole(fit("levels-ridge", "-y label -x x,firm --ridge 1", "levels"))
    yield whole(fit("long", "-y class -x x,z,site", "long"))
    yield whole(fit("headerless", "-y 4", "headerless"))


def posterior() -> Iterator[Case]:
    def fit(name: str, options: str, data: str = "regression") -> Fit:
        tolerance = ROUNDING if "--alpha" in options and "--beta" in options else ITERATIVE
        command = f"prml-posterior linear -y y {options}"
        return Fit(f"linear-posterior/{name}", command, data, POSTERIOR_USES, tolerance)

    known = "--alpha 2 --beta 4"
    for name, options in MAIN_TERMS.items():
        yield from one_pass(fit(name, f"{options} {known}"))
        yield updated(fit(name, f"{options} {known}"))
        yield from (recipe(fit(f"{name}-evidence", options)) for recipe in (whole, sharded, updated))
    for name, options in (TERMS | PLACED_TERMS).items():
        yield whole(fit(name, f"{options} {known}"))
    for name in "late-level", "gaussian", "no-intercept":
        yield updated(fit(name, f"{TERMS[name]} {known}"))
    placed = fit("gaussian-placed", f"{PLACED_TERMS['gaussian-placed']} {known}")
    again = "prml-posterior linear --prior m regression.2.csv"
    yield placed.case("prior", {"m": f"{placed.command} regression.1.csv"}, [again])
    for option in "--alpha 2", "--beta 4", "--standardize", "--penalize-intercept", "--interval 0.5":
        yield whole(fit(option.split()[0][2:], f"-x x,u,site {option}"))
    yield updated(fit("grouped", f"-x x,site -g key {known}"))
    yield whole(fit("levels", f"-x x,firm {known}", "levels"))


def discriminants() -> Iterator[Case]:
    def fit(name: str, options: str, data: str = "regression") -> Fit:
        return Fit(f"lda/{name}", f"prml-lda {options}", data, LDA_USES)

    for method in "lda", "qda", "least-squares":
        main = fit(method, f"-y class -x x,z,u --method {method}")
        yield from one_pass(main)
        yield validated(main)
    for name, options in DISCRIMINANTS.items():
        yield from (recipe(fit(name, f"-y class {options}")) for recipe in (whole, sharded))
    yield sharded(fit("late-class", "-y late -x x,z"))
    yield whole(fit("two-classes", "-y label -x x,z,u"))
    yield whole(fit("default-columns", "-y class"))
    yield whole(fit("long", "-y class -x x,z,u", "long"))
    yield whole(fit("headerless", "-y 4", "headerless"))


def scores() -> Iterator[Case]:
    predictions = {
        "classes": ("prml-lda -y class -x x,z", "class"),
        "labels": ("prml-fit logistic -y label -x x,site", "label"),
        "numbers": ("prml-fit linear -y y -x x,z", "y"),
        "targets": ("prml-fit linear -y y,y2 -x x,z", "y,y2"),
    }
    for name, (fit, target) in predictions.items():
        score = f"{fit} --cv 5 regression-holes.csv | prml-score -y {target}"
        models = {"m": score, "groups": f"{score} -g key -w w"}
        uses = ["prml-show --digits 6 m", "prml-show --digits 6 groups", "prml-plot m -T gnuplot"]
        yield Case(f"score/{name}", uses, models)


def cases() -> Iterator[Case]:
    for family in linear, logistic, posterior, discriminants, scores:
        yield from family()
