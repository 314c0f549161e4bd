"""peers.py JOB FILE: the quickest way that we know to do each job with polars, numpy and their kin."""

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


def groups(path: str) -> None:
    """A line and a correlation for each firm, which is less than prml writes."""
    x, y = polars.col("x0"), polars.col("y")
    lines = read(path).group_by("firm").agg(
        slope=polars.cov(x, y) / x.var(), x=x.mean(), y=y.mean(), r=polars.corr(x, y)
    )
    lines.select("firm", "slope", "r", intercept=y - polars.col("slope") * polars.col("x")).write_csv(
        sys.stdout.buffer
    )


def logistic(path: str) -> None:
    from sklearn.linear_model import LogisticRegression

    frame = read(path)
    labels = frame.drop_in_place(frame.columns[-1]).rank("dense").to_numpy()
    print(LogisticRegression(C=numpy.inf, tol=1e-6, max_iter=1000).fit(frame.to_numpy(), labels).coef_)


def poisson(path: str) -> None:
    from glum import GeneralizedLinearRegressor

    frame = read(path).cast({polars.String: polars.Categorical})
    counts = frame.drop_in_place("y").to_numpy()
    print(GeneralizedLinearRegressor(family="poisson", alpha=0, drop_first=True).fit(frame, counts).coef_)


def lda(path: str) -> None:
    frame = read(path)
    classes = frame.group_by("label").agg(polars.all().mean(), polars.len()).drop("label").to_numpy()
    means, sizes = classes[:, :-1], classes[:, -1:]
    values = frame.drop("label").to_numpy()
    within = values.T @ values - means.T @ (sizes * means)
    print(numpy.linalg.solve(within / len(values), means.T))


def train(classifier: Any, path: str) -> None:
    """Not timed: the classifier that `predict` loads."""
    frame = polars.read_csv(path, n_rows=100_000)
    classifier.fit(frame.drop("label").to_numpy(), frame["label"].to_numpy())
    with open("peer.model", "wb") as file:
        pickle.dump(classifier, file)


def train_lda(path: str) -> None:
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    train(LinearDiscriminantAnalysis(solver="lsqr"), path)


def train_knn(path: str) -> None:
    from sklearn.neighbors import KNeighborsClassifier

    train(KNeighborsClassifier(9, n_jobs=-1), path)


def predict(path: str) -> None:
    with open("peer.model", "rb") as file:
        classifier = pickle.load(file)
    probabilities = classifier.predict_proba(read(path).drop("label").to_numpy())
    labels = polars.Series("predicted", list(classifier.classes_))[probabilities.argmax(axis=1)]
    polars.DataFrame(probabilities).with_columns(labels).write_csv(sys.stdout.buffer)


def mixture(path: str) -> None:
    from sklearn.mixture import GaussianMixture

    GaussianMixture(n_components=8, tol=0, max_iter=50, random_state=0).fit(read(path).to_numpy())


def gaps(path: str) -> None:
    """EM for a Gaussian, with the rows sorted by their pattern of gaps, to the tolerance of prml."""
    values = read(path).to_numpy()
    missing = numpy.isnan(values)
    codes = missing @ 2 ** numpy.arange(values.shape[1])
    order = codes.argsort()
    blocks = numpy.split(values[order], numpy.flatnonzero(numpy.diff(codes[order])) + 1)
    mean, covariance = numpy.nanmean(values, axis=0), numpy.diag(numpy.nanvar(values, axis=0))
    patterns = [numpy.isnan(block[0]) for block in blocks]
    change = numpy.inf
    while change > 1e-10:
        precision, sums, squares = numpy.linalg.inv(covariance), 0 * mean, 0 * covariance
        for block, lost in zip(blocks, patterns):
            spread = numpy.linalg.inv(precision[numpy.ix_(lost, lost)])
            block[:, lost] = mean[lost]
            block[:, lost] -= (block - mean) @ (precision[:, lost] @ spread)
            sums += block.sum(axis=0)
            squares += block.T @ block
            squares[numpy.ix_(lost, lost)] += len(block) * spread
        mean, before = sums / len(values), covariance
        covariance = squares / len(values) - numpy.outer(mean, mean)
        change = abs(covariance - before).max()
    print(mean, covariance)


def kernel(path: str) -> None:
    from KDEpy import FFTKDE

    values = read(path)["x0"].to_numpy()
    grid = numpy.linspace(values.min() - 1, values.max() + 1, 1 << 14)
    heights = FFTKDE(bw=0.1).fit(values[:200_000]).evaluate(grid)
    logs = numpy.log(numpy.interp(values, grid, heights))
    polars.DataFrame({"log_density": logs}).write_csv(sys.stdout.buffer)


def sample(_: str) -> None:
    covariance = 0.3 + numpy.identity(10)
    rows = numpy.random.default_rng(1).multivariate_normal([0] * 10, covariance, size=2_000_000)
    polars.DataFrame(rows).write_csv(sys.stdout.buffer)


if __name__ == "__main__":
    jobs = (linear, groups, logistic, poisson, lda, train_lda, train_knn, predict, mixture, gaps, kernel,
            sample)
    {job.__name__: job for job in jobs}[sys.argv[1]](sys.argv[2])
