"""The results of the release that were wrong, and so must differ now."""

from typing import NamedTuple


class Correction(NamedTuple):
    reason: str
    # The correction is not made yet, so the case must still be the same.
    pending: bool = False
    # The release's own models or shards give another result too.
    old_files: bool = False


INTERACTIONS = "--interactions left factors out, and silently fitted the additive model"
NO_INTERCEPT = "--no-intercept with a factor forced the first level's mean to 0"
NO_DOF = "a fit with no residual degrees of freedom wrote a log likelihood of rounding noise"
EDITED = "an edited coefficient was shown by prml-show and ignored by --predict"
OVERFLOW = "a basis function near 0 in the first rows got a scale that made its squares overflow"
SCALES = "data of an extreme scale gave standard errors of exactly 0"
INIT = "a logistic model recorded term options that --init had made it ignore"

# The keys are names of cases. Those made for this table are in corrected_cases.py.
CORRECTIONS = {
    "corrected/interactions/linear": Correction(INTERACTIONS, pending=True),
    "corrected/interactions/logistic": Correction(INTERACTIONS, pending=True),
    "corrected/interactions/posterior": Correction(INTERACTIONS, pending=True),
    "corrected/interactions/shards": Correction(INTERACTIONS, pending=True, old_files=True),
    "corrected/no-intercept/linear": Correction(NO_INTERCEPT, pending=True),
    "corrected/no-intercept/logistic": Correction(NO_INTERCEPT, pending=True),
    "corrected/no-intercept/posterior": Correction(NO_INTERCEPT, pending=True),
    "corrected/no-intercept/shards": Correction(NO_INTERCEPT, pending=True, old_files=True),
    "corrected/no-residual-dof": Correction(NO_DOF, pending=True),
    "corrected/edited-coefficient/linear": Correction(EDITED, pending=True),
    "corrected/edited-coefficient/logistic": Correction(EDITED, pending=True),
    "corrected/edited-coefficient/posterior": Correction(EDITED, pending=True),
    "corrected/narrow-basis": Correction(OVERFLOW, pending=True),
    "corrected/scale/1e-170": Correction(SCALES, pending=True),
    "corrected/scale/1e170": Correction(SCALES, pending=True),
    "corrected/init-options": Correction(INIT, pending=True),
}
