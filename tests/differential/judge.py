"""Runs a case with both builds, each on its own models and on the other's, and says what is wrong."""

import re
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

from case import Case
from compare import NUMBER, difference, without
from corrections import ADDED_CAPTIONS, ALWAYS_WITHHELD, CORRECTIONS, REDRAWN, REKEYED, WITHHELD_FROM_RELEASE
from folder import Folder, Result, text

LATER_FORMAT = re.compile(r"^format,,,,(?!1\b)", re.MULTILINE)
# Pictures follow from their gnuplot scripts, which are compared.
NOT_COMPARED = {".png", ".pdf", ".svg", ".gz"}
BAD_MODEL = 1


def uncorrected(case: Case, result: Result) -> Result:
    """What a narrow correction leaves of a result."""
    if re.search(REKEYED, result.command):
        header, _, rows = NUMBER.sub("drawn", result.output).partition("\n")
        return result._replace(output=header + "\n" + re.sub(r"[^,\n]+", "drawn", rows))
    if case.name in REDRAWN and result.command.startswith("prml-plot "):
        return result._replace(output="")
    if case.name in ADDED_CAPTIONS and result.command.startswith("prml-plot "):
        caption = re.escape(r' . "\n" . "' + ADDED_CAPTIONS[case.name]) + '[^"]*"'
        result = result._replace(output=re.sub(caption, "", result.output))
    correction = CORRECTIONS.get(case.name)
    if not correction or not correction.is_narrow:
        return result
    if correction.displays and re.search(correction.displays, result.command):
        return result._replace(output="")
    return result._replace(output=without(result.output, correction.rows, correction.columns))


def differences(title: str, case: Case, old: list[Result], new: list[Result]) -> Iterator[str]:
    old = [uncorrected(case, result) for result in old]
    new = [uncorrected(case, result) for result in new]
    return all_differences(title, case, old, new)


def all_differences(title: str, case: Case, old: list[Result], new: list[Result]) -> Iterator[str]:
    for a, b in zip(old, new):
        found: str | None
        if a.command != b.command:
            found = f"the new build has '{b.command}' in its place"
        elif a.status != b.status:
            found = f"status {a.status} became {b.status}\n{(b.errors or a.errors)[:300].strip()}"
        else:
            found = difference(a.command, a.output, b.output, case.tolerance)
        if found:
            yield f"{title}:\n$ {a.command}\n{found}"
    if len(old) != len(new):
        yield f"{title}:\nthe builds wrote different files"


class Judge:
    def __init__(self, old: Path, new: Path, work: Path, data: Path) -> None:
        self.old = old
        self.new = new
        self.old_folder = Folder(work / "old", data)
        self.new_folder = Folder(work / "new", data)
        self.cross_folder = Folder(work / "cross", data)
        self.later_formats: list[str] = []

    def fit(self, builds: list[Path], folder: Folder, case: Case) -> list[Result]:
        """The builds take turns to write the models."""
        folder.reset({})
        results = []
        for programs, (name, command) in zip(cycle(builds), case.models.items()):
            results.append(folder.run(programs, command, case.shell_options))
            folder.write(name, results[-1].output)
        return results

    def use(self, programs: Path, folder: Folder, case: Case) -> list[Result]:
        results = [folder.run(programs, command, case.shell_options) for command in case.uses]
        for file in folder.written():
            if file.name not in case.models:
                content = "" if file.suffix in NOT_COMPARED else text(file.read_bytes())
                results.append(Result(f"cat {file.name}", 0, content))
        return results

    def use_given(self, programs: Path, models: dict[str, str], case: Case) -> list[Result]:
        self.cross_folder.reset(models)
        return self.use(programs, self.cross_folder, case)

    def read_by_release(self, case: Case, models: dict[str, str], new_uses: list[Result]) -> Iterator[str]:
        """The release must refuse a model of a later format, and read any other as the new build does."""
        later = {name for name, model in models.items() if LATER_FORMAT.search(model)}
        if later:
            self.later_formats.append(case.name)
        withheld = WITHHELD_FROM_RELEASE.get(case.name, ()) + ALWAYS_WITHHELD
        given = {name: without(model, withheld, ()) for name, model in models.items()}
        for old, new in zip(self.use_given(self.old, given, case), new_uses):
            if later.isdisjoint(old.command.split()):
                yield from differences("new models, read by both builds", case, [old], [new])
            elif new.status == 0 and old.status != BAD_MODEL:
                yield f"the release does not refuse a later format:\n$ {old.command}"

    def problems(self, case: Case) -> Iterator[str]:
        old_fits = self.fit([self.old], self.old_folder, case)
        for result in old_fits:
            if result.status != 0:
                yield f"the release fails on this case:\n$ {result.command}\n{result.errors.strip()}"
        new_fits = self.fit([self.new], self.new_folder, case)
        old_uses = self.use(self.old, self.old_folder, case)
        new_uses = self.use(self.new, self.new_folder, case)

        correction = CORRECTIONS.get(case.name)
        own = "each build by itself", case, old_fits + old_uses, new_fits + new_uses
        if not correction or correction.is_narrow:
            yield from differences(*own)
        if correction and not any(all_differences(*own)):
            yield f"listed as corrected, but the same as in the release: {correction.reason}"

        old_models = {name: result.output for name, result in zip(case.models, old_fits)}
        new_models = {name: result.output for name, result in zip(case.models, new_fits)}
        if old_models == new_models:
            return
        yield from self.read_by_release(case, new_models, new_uses)
        if not (correction and correction.old_files):
            read = self.use_given(self.new, old_models, case)
            yield from differences("old models, read by both builds", case, old_uses, read)
        if len(case.models) > 1 and (not correction or correction.is_narrow):
            mixed = self.fit([self.old, self.new], self.cross_folder, case)
            mixed += self.use(self.new, self.cross_folder, case)
            yield from differences("old and new models together", case, old_fits + old_uses, mixed)
