"""Compares a build with the release: on the manual's examples, and on a matrix of families and options."""

import argparse
import re
import shutil
import sys
import textwrap
from itertools import islice
from pathlib import Path

import corrected_cases
import density_cases
import example_cases
import regression_cases
import usage_cases
from corrections import CORRECTIONS
from datasets import write_datasets
from judge import Judge


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--source", type=Path, required=True, help="the release's source tree")
    parser.add_argument("--old", type=Path, required=True, help="the release's programs")
    parser.add_argument("--new", type=Path, required=True, help="the programs to check")
    parser.add_argument("--work", type=Path, required=True, help="a folder that keeps the last case's files")
    parser.add_argument("--list", action="store_true", help="print the cases' names, and run none")
    parser.add_argument("--problems", type=int, default=1, help="how many problems to print for a case")
    parser.add_argument("patterns", nargs="*", help="regular expressions that choose cases by name")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    old, new, work = arguments.old.resolve(), arguments.new.resolve(), arguments.work.resolve()
    for programs in old, new:
        if not (programs / "prml-fit").exists():
            sys.exit(f"no prml-fit in {programs}")
    for name in "data", "examples", "old", "new", "cross":
        shutil.rmtree(work / name, ignore_errors=True)
    shutil.copytree(arguments.source / "data", work / "data")
    write_datasets(work / "data")

    cases = [
        *example_cases.cases(arguments.source, old, work / "examples"),
        *density_cases.cases(),
        *regression_cases.cases(),
        *usage_cases.cases(),
        *corrected_cases.cases(),
    ]
    if unknown := CORRECTIONS.keys() - {case.name for case in cases}:
        sys.exit(f"corrections without a case: {', '.join(sorted(unknown))}")
    cases = [case for case in cases if re.search("|".join(arguments.patterns), case.name)]
    if not cases:
        sys.exit("no case has such a name")
    if arguments.list:
        print("\n".join(case.name for case in cases))
        return 0

    judge = Judge(old, new, work, work / "data")
    failed = 0
    for case in cases:
        if problems := list(islice(judge.problems(case), arguments.problems)):
            failed += 1
            print(f"FAILED {case.name}", textwrap.indent("\n".join(problems), "    "), sep="\n", flush=True)
    if judge.later_formats:
        print("written in a later format:", ", ".join(judge.later_formats))
    corrected = sum(case.name in CORRECTIONS for case in cases)
    print(f"{len(cases)} cases, {corrected} listed as corrected, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
