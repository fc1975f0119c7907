"""The mesh as its paper words it: scan the stored rows for every question, in exact fractions."""

from collections import Counter
from fractions import Fraction
from math import isnan
from statistics import mean


def exact(value):
    return Fraction(str(value))


def nearest_rows(X, rows, attribute, value, nominal, depth):
    rows = [row for row in rows if not isnan(X[row, attribute])]
    if isnan(value) or not rows:
        return []
    if nominal[attribute]:
        return [row for row in rows if X[row, attribute] == value]
    distances = {each: abs(exact(each) - exact(value)) for each in set(X[rows, attribute])}
    reach = sorted(distances.values())[:depth][-1]
    return [row for row in rows if distances[X[row, attribute]] <= reach]


def searches(X, nominal, query, depth):
    """For each anchor that has a pool: the rows behind each of its results."""
    for anchor, value in enumerate(query):
        if pool := nearest_rows(X, range(len(X)), anchor, value, nominal, depth):
            others = [other for other in range(len(query)) if other != anchor]
            found = [nearest_rows(X, pool, other, query[other], nominal, depth) for other in others]
            yield [rows for rows in found if rows] or [pool]


def leaders(tally):
    return [key for key in tally if tally[key] == max(tally.values())]


def one_vote(tally, votes):
    if votes == "shares":
        return Counter({key: Fraction(tally[key]) / tally.total() for key in tally})
    return Counter({key: Fraction(1, len(leaders(tally))) for key in leaders(tally)})


def probabilities(X, y, nominal, n_classes, query, votes, depth):
    total = Counter()
    for found in searches(X, nominal, query, depth):
        results = sum((one_vote(Counter(y[rows]), votes) for rows in found), Counter())
        total += one_vote(results, votes)
    total = total or Counter(y)
    return [float(total[label] / total.total()) for label in range(n_classes)]


def number(X, y, nominal, query, votes, depth):
    def combine(values):
        return mean(values if votes == "shares" else leaders(Counter(values)))

    anchors = [
        combine([combine(list(map(exact, y[rows]))) for rows in found])
        for found in searches(X, nominal, query, depth)
    ]
    return float(mean(anchors or y.tolist()))
