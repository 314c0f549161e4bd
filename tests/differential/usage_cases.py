"""Single commands: reading and writing, bad usage, bad data, and options that are accepted and do nothing."""

from collections.abc import Iterator

from case import Case

LINEAR = "prml-fit linear -y y -x x,z"

COMMANDS = {
    "usage": [
        "prml-fit",
        "prml-fit nonesuch regression.csv",
        "prml-fit gaussian --nonesuch regression.csv",
        "prml-fit gaussian --ridge 1 regression.csv",
        "prml-fit linear regression.csv",
        "prml-lda regression.csv",
    ],
}


def cases() -> Iterator[Case]:
    for kind, commands in COMMANDS.items():
        for count, command in enumerate(commands, 1):
            yield Case(f"{kind}/{count}", [command])
