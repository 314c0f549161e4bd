"""Distributions, mixtures, their posteriors, and conditioning."""

from collections.abc import Iterator

from case import ITERATIVE, Case
from recipes import Fit, grouped, holed, one_pass, sharded, sharded_groups, stepped, updated, weighted, whole

USES = ["prml-fit --predict m --bare NEW", "prml-sample -n 8 --seed 1 m", "prml-plot m NEW -T gnuplot"]
POSTERIOR_USES = [*USES[:2], "prml-sample -n 8 --seed 2 --predictive m", "prml-plot m -T gnuplot"]
GAUSSIAN_USES = [
    *USES,
    "prml-fit --predict m --impute density-holes.new.csv",
    "prml-fit --predict m NEW | prml-score",
    "prml-posterior --given g1=1.5 m",
    "prml-posterior --marginal g2 m",
]
AT = "prml-sample --at NEW --seed 1 --bare m"

COUNTS = {
    "bernoulli": "bernoulli -x bit,answer",
    "bernoulli-success": "bernoulli -x colour --success red",
    "binomial": "binomial -x hits --trials 20",
    "binomial-column": "binomial -x hits --trials trials",
    "categorical": "categorical -x colour",
    "multinomial": "multinomial -x m1,m2,m3",
    "poisson": "poisson -x hits,m1",
}
CONTINUOUS = {
    "beta": "beta -x fraction,s1",
    "gamma": "gamma -x wait,g3",
    "dirichlet": "dirichlet -x s1,s2,s3",
}
GAUSSIANS = {
    "diagonal": "-x g1,g2,g3 --covariance diagonal",
    "spherical": "-x g1,g2 --covariance spherical",
    "unbiased": "-x g1,g2 --unbiased",
    "one": "-x g1",
    "step": "-x g1,g2 --step 0.05",
    "default-columns": "-X s3,m3",
}
MIXTURES = {
    "tied": "-x g1,g2 -k 2 --covariance tied",
    "diagonal": "-x g1,g2,g3 -k 2 --covariance diagonal",
    "spherical": "-x g1,g2 -k 2 --covariance spherical",
    "one": "-x g1 -k 2",
    "spooled": "-x g1,g2 -k 2 --memory 1K --tolerance 0 --max-iter 7",
}
POSTERIORS = {
    "gaussian": "gaussian -x g1",
    "gaussian-several": "gaussian -x g1,g2,g3",
    "known-covariance": "gaussian -x g1,g2 --known-covariance 4,2,2,3",
    "known-mean": "gaussian -x g1 --known-mean 1",
    "known-means": "gaussian -x g1,g2 --known-mean 1,2",
}
PRIORS = {
    "beta": "bernoulli -x bit --prior beta:a=2:b=3",
    "dirichlet": "categorical -x colour --prior dirichlet:alpha=1,2,3,4:names=red,green,blue,white",
    "dirichlet-any": "multinomial -x m1,m2,m3 --prior dirichlet:alpha=0.5",
    "gamma": "poisson -x hits --prior gamma:shape=2:rate=0.1",
    "mean": "gaussian -x g1,g2 --known-covariance 4,2,2,3 --prior gaussian:mean=0,0:covariance=9,1,1,9",
    "precision": "gaussian -x g1 --known-mean 1 --prior gamma:shape=2:rate=3",
    "inverse-gamma": "gaussian -x g1 --known-mean 1 --prior inverse-gamma:shape=2:scale=3",
    "wishart": "gaussian -x g1,g2 --known-mean 1,2 --prior wishart:dof=3:scale=1,0,0,1",
    "normal-gamma": "gaussian -x g1 --prior normal-gamma:mean=0:strength=1:shape=2:rate=3 --interval 0.8",
    "normal-wishart": "gaussian -x g1,g2 --prior normal-wishart:mean=0,0:strength=1:dof=3:scale=1,0,0,1",
}
TYPED = [
    "bernoulli:p=0.3,0.8",
    "binomial:p=0.3,0.9:trials=200",
    "categorical:p=0.2,0.3,0.5:names=a,b,c",
    "multinomial:p=0.2,0.3,0.5:trials=7",
    "poisson:rate=2.5,400",
    "beta:a=2,0.5:b=5,0.7",
    "gamma:shape=3,0.2:rate=4,1",
    "inverse-gamma:shape=3:scale=2",
    "dirichlet:alpha=2,0.5,5",
    "gaussian:mean=1,2:covariance=4,2,2,3",
    "wishart:dof=3:scale=1,0.2,0.2,1",
    "normal-gamma:mean=0:strength=1:shape=2:rate=3",
    "normal-wishart:mean=0,0:strength=1:dof=3:scale=1,0,0,1",
]


def estimates() -> Iterator[Case]:
    for name, options in (COUNTS | CONTINUOUS).items():
        uses = USES + [AT] * name.startswith("binomial")
        yield from one_pass(Fit(f"fit/{name}", f"prml-fit {options}", "density", uses))
    gaussian = Fit("fit/gaussian", "prml-fit gaussian -x g1,g2,g3", "density", GAUSSIAN_USES)
    yield from one_pass(gaussian)
    yield sharded_groups(gaussian)
    for name, options in GAUSSIANS.items():
        yield whole(Fit(f"fit/gaussian-{name}", f"prml-fit gaussian {options}", "density", GAUSSIAN_USES))
    yield whole(Fit("fit/gaussian-long", "prml-fit gaussian -x x,z,far", "long", USES))
    yield whole(Fit("fit/gaussian-headerless", "prml-fit gaussian", "headerless", USES))
    models = {
        "x": "prml-fit gaussian -x x,z regression.csv",
        "y": "prml-fit linear -y y -x x,z regression.csv",
    }
    yield Case("joint", ["prml-posterior --joint y x", "prml-posterior --joint y --given y=2 x"], models)


def mixtures() -> Iterator[Case]:
    uses = [*GAUSSIAN_USES, "prml-sample -n 8 --seed 1 --labels m"]
    fit = Fit("fit/mixture", "prml-fit mixture -x g1,g2 -k 2", "density", uses, ITERATIVE)
    yield from (recipe(fit) for recipe in (whole, weighted, grouped, holed))
    yield stepped(fit, "prml-fit mixture")
    fixed = "prml-fit mixture --init m --fix 1 density.csv"
    yield fit.case("fix", {"m": f"{fit.command} density.1.csv"}, [fixed])
    for name, options in MIXTURES.items():
        yield whole(Fit(f"fit/mixture-{name}", f"prml-fit mixture {options}", "density", uses, ITERATIVE))
    # The release shows the rows of candidate_bic as it does any that it does not know.
    ranged = "prml-fit mixture -x g1,g2 -k 1-3 --restarts 3 --seed 5 density.csv"
    show = "grep -v ^candidate_bic m | prml-show --digits 6"
    yield fit.case("range", {"m": ranged}, [show, "prml-merge m", *uses])
    sampled = "prml-fit mixture -x x,y2 -k 2 --max-iter 20"
    yield whole(Fit("fit/mixture-long", sampled, "long", USES, ITERATIVE))


def posteriors() -> Iterator[Case]:
    for name, options in (COUNTS | POSTERIORS).items():
        fit = Fit(f"posterior/{name}", f"prml-posterior {options}", "density", POSTERIOR_USES)
        yield from one_pass(fit)
        yield updated(fit)
    for name, options in PRIORS.items():
        fit = Fit(f"posterior/prior-{name}", f"prml-posterior {options}", "density", POSTERIOR_USES)
        yield from (recipe(fit) for recipe in (whole, sharded, updated))
    for name in "bernoulli", "categorical", "poisson", "gaussian", "gaussian-several":
        options = (COUNTS | POSTERIORS)[name]
        use = f"prml-posterior {options} --prior m --strength 10 density.2.csv"
        yield Case(f"posterior/{name}/strength", [use], {"m": f"prml-fit {options} density.csv"})
    yield updated(Fit("posterior/grouped", "prml-posterior poisson -x hits -g colour", "density", USES))


def cases() -> Iterator[Case]:
    yield from estimates()
    yield from mixtures()
    yield from posteriors()
    for typed in TYPED:
        uses = ["prml-sample -n 20 --seed 4", "prml-show --digits 6", "prml-plot --no-data -T gnuplot"]
        yield Case(f"typed/{typed.split(':')[0]}", [f"{use} {typed}" for use in uses])
