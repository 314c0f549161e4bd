"""peers.py JOB FILE: the quickest way that we know to do each job with polars, numpy and scikit-learn."""

import pickle
import sys
from typing import Any

import numpy
import polars


def read(path: str) -> Any:
    return polars.read_csv(sys.stdin.buffer if path == "-" else path)


def linear(path: str) -> None:
    """The normal equations, which are faster and less accurate than a factorisation."""
    values = read(path).to_numpy()
    sums = values.sum(axis=0)
    scatter = values.T @ values - numpy.outer(sums, sums) / len(values)
    print(numpy.linalg.solve(scatter[:-1, :-1], scatter[-1, :-1]))


def lda(path: str) -> None:
    frame = read(path)
    classes = frame.group_by("label").agg(polars.all().mean(), polars.len()).drop("label").to_numpy()
    means, sizes = classes[:, :-1], classes[:, -1:]
    values = frame.drop("label").to_numpy()
    within = values.T @ values - means.T @ (sizes * means)
    print(numpy.linalg.solve(within / len(values), means.T))


def train(path: str) -> None:
    """Not timed: the classifier that `predict` loads."""
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    frame = polars.read_csv(path, n_rows=100_000)
    classifier = LinearDiscriminantAnalysis(solver="lsqr")
    classifier.fit(frame.drop("label").to_numpy(), frame["label"].to_numpy())
    with open("peer.model", "wb") as file:
        pickle.dump(classifier, file)


def predict(path: str) -> None:
    with open("peer.model", "rb") as file:
        classifier = pickle.load(file)
    probabilities = classifier.predict_proba(read(path).drop("label").to_numpy())
    labels = polars.Series("predicted", list(classifier.classes_))[probabilities.argmax(axis=1)]
    polars.DataFrame(probabilities).with_columns(labels).write_csv(sys.stdout.buffer)


def mixture(path: str) -> None:
    from sklearn.mixture import GaussianMixture

    GaussianMixture(n_components=8, tol=0, max_iter=50, random_state=0).fit(read(path).to_numpy())


def sample(_: str) -> None:
    covariance = 0.3 + numpy.identity(10)
    rows = numpy.random.default_rng(1).multivariate_normal([0] * 10, covariance, size=2_000_000)
    polars.DataFrame(rows).write_csv(sys.stdout.buffer)


if __name__ == "__main__":
    {job.__name__: job for job in (linear, lda, train, predict, mixture, sample)}[sys.argv[1]](sys.argv[2])
