"""The results of the release that were wrong, and so must differ now."""

from typing import NamedTuple


class Correction(NamedTuple):
    reason: str
    # The release's own models or shards give another result too.
    old_files: bool = False
    # If any of these three is given, all else must still be the same: rows of models, columns of tables, and
    # a regular expression for the commands that only display those.
    rows: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    displays: str = ""

    @property
    def is_narrow(self) -> bool:
        return bool(self.rows or self.columns or self.displays)


INTERACTIONS = "--interactions left factors out, and silently fitted the additive model"
NO_INTERCEPT = "--no-intercept with a factor forced the first level's mean to 0"
NO_DOF = "a fit with no residual degrees of freedom wrote a log likelihood of rounding noise"
EDITED = "an edited coefficient was shown by prml-show and ignored by --predict"
OVERFLOW = "a basis function near 0 in the first rows got a scale that made its squares overflow"
SCALES = "data of an extreme scale gave standard errors of exactly 0"
INIT = "a logistic model recorded term options that --init had made it ignore"
GRID = "the grid of --ridge cv hung from the widest column, and did not reach the others"
SHARED_KEY = "every use of a seed took the random numbers of plain draws"
STEP = "--step gave the first row the weight of 1/A rows"

TYPED_SUMMARY = Correction("prml-show gave a typed distribution no mean or deviation", displays="^prml-show ")
SUMMARISED = [
    "bernoulli", "binomial", "multinomial", "poisson", "beta", "gamma", "inverse-gamma", "dirichlet",
    "gaussian",
]
PENALISED_RANK = Correction(
    "a penalised fit wrote the rank of an unpenalised one, and its residual_sd and intervals followed that",
    rows=("rank", "residual_dof", "residual_sd"),
    columns=("sd", "lower", "upper"),
    displays="^prml-(show|plot) ",
)
MERGING_PENALTIES = [
    "ridge", "ridge-dependent", "ridge-standardized", "ridge-intercept", "lasso", "lasso-standardized",
    "elastic-net", "bridge",
]
OTHER_PENALTIES = ["lasso-cv", "ridge-cv", "ridge-cv-weights", "lms-step", "levels-ridge"]

# The keys are names of cases. Those made for this table are in corrected_cases.py.
CORRECTIONS = {
    "corrected/interactions/linear": Correction(INTERACTIONS),
    "corrected/interactions/logistic": Correction(INTERACTIONS),
    "corrected/interactions/posterior": Correction(INTERACTIONS),
    "corrected/interactions/shards": Correction(INTERACTIONS, old_files=True),
    "corrected/no-intercept/linear": Correction(NO_INTERCEPT),
    "corrected/no-intercept/logistic": Correction(NO_INTERCEPT),
    "corrected/no-intercept/posterior": Correction(NO_INTERCEPT),
    "corrected/no-intercept/shards": Correction(NO_INTERCEPT, old_files=True),
    "corrected/no-residual-dof": Correction(NO_DOF),
    "corrected/edited-coefficient/linear": Correction(EDITED),
    "corrected/edited-coefficient/logistic": Correction(EDITED),
    "corrected/edited-coefficient/posterior": Correction(EDITED),
    "corrected/narrow-basis": Correction(OVERFLOW),
    "corrected/scale/1e-170": Correction(SCALES),
    "corrected/scale/1e170": Correction(SCALES),
    "corrected/init-options": Correction(INIT, rows=("option",)),
    "corrected/ridge-grid": Correction(GRID),
    # tests/seeds.bats checks these by theory. From other starts, EM stops elsewhere near the same optimum.
    "example/prml-sample.1": Correction(SHARED_KEY, displays="prml-sample --at "),
    "example/prml.7": Correction(SHARED_KEY, displays="^cat em.model"),
    "fit/mixture-long/whole": Correction(SHARED_KEY),
    "fit/gaussian-step/whole": Correction(STEP),
    **{f"typed/{name}": TYPED_SUMMARY for name in SUMMARISED},
    **{f"linear/{name}/whole": PENALISED_RANK for name in MERGING_PENALTIES + OTHER_PENALTIES},
    **{f"linear/{name}/shards": PENALISED_RANK for name in MERGING_PENALTIES},
}

# These commands have a key of their own now, in any case. Their header and empty cells are as they were.
REKEYED = "^prml-sample --at "

# New rows that the release is not given. Its prml-show takes the score "baseline" for a logistic model's, and
# prints the word in the heading without the value. It prints each class's "auc" among the precisions.
WITHHELD_FROM_RELEASE = {"score/classes": ("baseline", "auc"), "score/labels": ("baseline",)}
# It prints each axis's "trace_share" among the priors, and a logistic model's "share", which ours leaves out.
ALWAYS_WITHHELD = ("trace_share", "share")

# Cases whose pictures differ, while all else must be as it was.
REDRAWN = {
    # Past two variables, the regions contradicted the classifier, and the picture did not say how they arose.
    *(f"lda/{name}/whole" for name in [
        "default-columns", "diagonal", "headerless", "lda", "least-squares", "long", "naive", "qda", "shrink",
        "shrink-auto", "two-classes",
    ]),
    *(f"logistic/{name}/whole" for name in ["class-plain", "headerless", "label-plain", "pairs"]),
    # An axis followed a band or a tail, far from the bulk of the picture.
    "linear/no-intercept-polynomial/whole",
    "typed/gamma",
}

# Cases whose pictures have one more line in the title, which starts so. The rest of the script is as it was.
ADDED_CAPTIONS = {
    # Regions at one level of a factor contradicted the classifier at the others, without a word.
    **{f"logistic/{name}/whole": "regions match the model at " for name in [
        "class-factors", "factor-basis", "factor-lines", "label-factors", "late-level", "levels-ridge",
        "long", "ridge", "ridge-standardized", "sigmoid-placed", "within-levels",
    ]},
    # An accuracy did not say that some rows had no prediction.
    **{f"score/{name}": "rows left out as unpredicted: " for name in ["classes", "labels"]},
}
