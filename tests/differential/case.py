"""What the two builds are compared on."""

from dataclasses import dataclass, field

# The relative tolerances. An iterative fit may stop a step sooner or later when its sums round differently.
ROUNDING = 1e-9
ITERATIVE = 1e-6


@dataclass(frozen=True)
class Case:
    """Bash commands, run in order in a folder that holds the data.

    Each of `models` writes the file that is its key, and must succeed. The `uses` may fail, if they do so in
    both builds. They run on each build's own models, and again on those of the other.
    """

    name: str
    uses: list[str]
    models: dict[str, str] = field(default_factory=dict)
    tolerance: float = ROUNDING
    shell_options: str = "-eo pipefail"
