"""A slow, obvious logistic regression, which Newton's method takes to the optimum."""

import numpy as np
from scipy.special import softmax


def design(X, levels, weights, tests, standardize):
    """A column of ones and the prepared columns, for the training rows and for `tests`."""
    both, n_rows, columns = np.vstack([X, tests]), len(X), []
    for column, count in zip(both.T, levels, strict=True):
        known = ~np.isnan(column[:n_rows])
        values, shares = column[:n_rows][known], weights[known]
        distinct = len(set(values))
        if distinct < 2 or (count and distinct > 0.99 * n_rows):
            continue
        if count:
            fill = np.bincount(values.astype(int), shares).argmax()
        else:
            fill = np.average(values, weights=shares)
        column = np.where(np.isnan(column), fill, column)
        columns += [column == value for value in np.unique(values)] if count > 2 else [column]
    prepared = np.array(columns, float).reshape(-1, len(both)).T
    if standardize:
        prepared = prepared - np.average(prepared[:n_rows], axis=0, weights=weights)
        prepared /= np.sqrt(weights @ prepared[:n_rows] ** 2 / (weights.sum() - 1))
    return np.split(np.column_stack([np.ones(len(both)), prepared]), [n_rows])


def probabilities(rows, coefficients):
    return softmax(np.column_stack([rows @ coefficients.T, np.zeros(len(rows))]), axis=1)


def logistic(X, y, levels, weights, tests, ridge, standardize=True):
    """Every class must have a row."""
    rows, tests = design(X, levels, weights, tests, standardize)
    free, truth = y.max(), np.eye(y.max() + 1)[y]
    coefficients = np.zeros((free, rows.shape[1]))
    penalty = np.tile(2 * ridge * (np.arange(rows.shape[1]) > 0), free)
    for _ in range(100):
        p = probabilities(rows, coefficients)[:, :free]
        gradient = ((p - truth[:, :free]).T * weights @ rows).ravel()
        spread = p[:, :, None] * (np.eye(free) - p[:, None, :]) * weights[:, None, None]
        hessian = np.einsum("rab,ri,rj->aibj", spread, rows, rows, optimize=True)
        hessian = hessian.reshape(len(penalty), -1) + np.diag(penalty)
        step = np.linalg.solve(hessian, gradient + penalty * coefficients.ravel())
        coefficients -= step.reshape(free, -1) / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-9:
            return probabilities(tests, coefficients)
    raise AssertionError("Newton's method did not converge")
