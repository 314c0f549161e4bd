"""Times whole prml commands beside their peers and `wc -l`, in turn, on the same files."""

import argparse
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from inputs import gzipped, input_file


class Workload(NamedTuple):
    input: str
    command: str
    peer: str
    piped: bool = False
    gzipped: bool = False
    in_r: bool = False


COVARIANCE = ",".join("1.3" if at % 11 == 0 else "0.3" for at in range(100))
GAUSSIAN = f"gaussian:mean={','.join(['0'] * 10)}:covariance={COVARIANCE}"
FIVE = "x0 + x1 + x2 + x3 + x4"
CLAIMS = f"-f 'y ~ {FIVE} + kind + region + model'"
LASSO = "-y y --lasso cv --standardize"
WORKLOADS = {
    "linear": Workload("tall", "prml-fit linear -y y", "linear"),
    "linear-17": Workload("digits17", "prml-fit linear -y y", "linear"),
    "linear-wide": Workload("wide", "prml-fit linear -y y", "linear"),
    "linear-gzip": Workload("tall", "prml-fit linear -y y", "linear", gzipped=True),
    "groups": Workload("panel", "prml-fit linear -y y -x x0 -g firm", "groups"),
    "factors": Workload("claims", f"prml-fit linear {CLAIMS}", "factors", in_r=True),
    "absorb": Workload("panel", f"prml-fit linear -f 'y ~ {FIVE} | firm + week' --cluster firm", "absorb",
                       in_r=True),
    "logistic": Workload("binary", "prml-fit logistic -y y", "logistic"),
    "softmax": Workload("fewer", "prml-fit logistic -y label", "logistic"),
    "poisson": Workload("claims", f"prml-fit glm --family poisson {CLAIMS}", "poisson"),
    "lasso-wide": Workload("genes", f"prml-fit linear {LASSO}", "lasso", in_r=True),
    "lasso-logit": Workload("sparse", f"prml-fit logistic {LASSO}", "logistic_lasso", in_r=True),
    "lda": Workload("classes", "prml-lda -y label", "lda"),
    "lda-quoted": Workload("quoted", "prml-lda -y label", "lda"),
    "lda-piped": Workload("classes", "prml-lda -y label", "lda", piped=True),
    "predict": Workload("classes", "prml-lda --predict our.model --bare", "predict"),
    "knn": Workload("near", "prml-lda --predict our.model --bare", "predict"),
    "mixture": Workload("blobs", "prml-fit mixture -q -k 8 --restarts 1 --max-iter 50 --tolerance 0",
                        "mixture"),
    "gaps": Workload("gaps", "prml-fit gaussian --missing marginalize", "gaps"),
    "kernel": Workload("line", "prml-fit --predict our.model --bare", "kernel"),
    "sample": Workload("small", f"prml-sample -n 2000000 --seed 1 {GAUSSIAN}", "sample"),
    "start-up": Workload("small", "prml-lda -y label", "lda"),
}
CLASSIFIERS = {"predict": "lda", "knn": "knn -k 9"}
HERE = Path(__file__).resolve().parent
PEERS = shlex.join([sys.executable, str(HERE / "peers.py")])


def measure(command: str, file: str, piped: bool) -> tuple[float, float]:
    """Wall seconds, and the peak resident megabytes that GNU time reports."""
    timed = f"time -f %M -o peak {command}"
    line = f"cat {file} | command {timed}" if piped else f"exec {timed} < {file}"
    began = time.perf_counter()
    subprocess.run(line, shell=True, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began, int(Path("peak").read_text()) / 1024


def report(name: str, runs: int, rscript: Path) -> None:
    workload = WORKLOADS[name]
    file = input_file(Path(), workload.input).name
    if workload.gzipped:
        file = gzipped(Path(file)).name
    if name in CLASSIFIERS:
        training = (f"{PEERS} train_{CLASSIFIERS[name].split()[0]} {file} && "
                    f"head -n 100001 {file} | prml-lda -y label --method {CLASSIFIERS[name]} -o our.model")
        subprocess.run(training, shell=True, check=True)
    if name == "kernel":
        training = f"head -n 200001 {file} | prml-fit kernel --bandwidth 0.1 -o our.model"
        subprocess.run(training, shell=True, check=True)
    peers = shlex.join([str(rscript), str(HERE / "peers.R")]) if workload.in_r else PEERS
    peer = f"env PYTHONWARNINGS=ignore {peers} {workload.peer} {'-' if workload.piped else file}"
    rounds = [[measure(line, file, workload.piped) for line in (workload.command, peer, "wc -l")]
              for _ in range(runs)]
    ours, theirs, floor = ([median(r[who][what] for r in rounds) for what in (0, 1)] for who in range(3))
    ratio = median(r[1][0] / r[0][0] for r in rounds)
    print(f"{name:12}{ours[0]:8.3f}{ours[1]:6.0f}{theirs[0]:9.2f}{theirs[1]:6.0f}{ratio:8.1f}{floor[0]:9.3f}",
          flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True, help="the folder of the commands")
    parser.add_argument("--inputs", type=Path, required=True, help="where to keep the 3 GB of data")
    parser.add_argument("--rscript", type=Path, required=True, help="with data.table, fixest and glmnet")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("names", nargs="*", metavar="WORKLOAD", help=", ".join(WORKLOADS))
    arguments = parser.parse_args()
    os.environ["PATH"] = os.pathsep.join([str(arguments.bin.resolve()), os.environ["PATH"]])
    rscript = arguments.rscript.absolute()
    arguments.inputs.mkdir(parents=True, exist_ok=True)
    os.chdir(arguments.inputs)
    print(f"{'workload':12}{'prml s':>8}{'MB':>6}{'peer s':>9}{'MB':>6}{'ratio':>8}{'wc -l s':>9}")
    for name in arguments.names or WORKLOADS:
        report(name, arguments.runs, rscript)


if __name__ == "__main__":
    main()
