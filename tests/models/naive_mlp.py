"""Weka's MultilayerPerceptron, slowly and in float64."""

from itertools import pairwise

import numpy as np


class JavaRandom:
    def __init__(self, seed):
        self.state = (seed ^ 0x5DEECE66D) % 2**48

    def bits(self, count):
        self.state = (self.state * 0x5DEECE66D + 11) % 2**48
        return self.state >> (48 - count)

    def below(self, bound):
        while True:
            drawn = self.bits(31)
            if bound.bit_count() == 1:
                return bound * drawn >> 31
            if drawn - drawn % bound + bound - 1 < 2**31:
                return drawn % bound

    def weights(self, *shape):
        reals = [(self.bits(26) * 2**27 + self.bits(27)) / 2**53 for _ in range(np.prod(shape))]
        return np.reshape(reals, shape) * 0.1 - 0.05


def inputs_of(dataset, training_rows):
    columns = []
    for column, levels in zip(dataset.X.T, dataset.levels, strict=True):
        if levels > 2:
            columns += [np.where(np.isnan(column), np.nan, column == v) for v in range(levels)]
        else:
            columns.append(column)
    X = np.column_stack(columns)
    low, high = np.nanmin(X[training_rows], axis=0), np.nanmax(X[training_rows], axis=0)
    return np.nan_to_num((X - (high + low) / 2) / np.where(high > low, (high - low) / 2, 1))


def first_weights(random, sizes):
    """A matrix for each layer, with the biases in its first row."""
    layers = [np.zeros((below + 1, units)) for below, units in pairwise(sizes)]
    layers[-1][0] = random.weights(sizes[-1])
    if len(layers) > 1:
        layers[0][0] = random.weights(sizes[1])
    for layer in layers[1:-1]:
        layer[:] = random.weights(*layer.T.shape).T
    layers[0][1:] = random.weights(sizes[0], sizes[1])
    if len(layers) > 1:
        layers[-1][1:] = random.weights(sizes[-2], sizes[-1])
    return layers


def activations(layers, inputs):
    values = [inputs]
    for layer in layers:
        values.append(1 / (1 + np.exp(-(layer[0] + values[-1] @ layer[1:]))))
    return values


def train(inputs, targets, hidden, seed, rates, momentum, row_weights=None):
    """`rates` has the learning rate of each epoch."""
    random = JavaRandom(seed)
    order = list(range(len(inputs)))
    for position in range(len(order) - 1, 0, -1):
        other = random.below(position + 1)
        order[position], order[other] = order[other], order[position]
    layers = first_weights(random, [inputs.shape[1], *hidden, targets.shape[1]])
    steps = [np.zeros_like(layer) for layer in layers]
    for rate in rates:
        for row in order:
            values = activations(layers, inputs[row])
            blame = (targets[row] - values[-1]) * (1 if row_weights is None else row_weights[row])
            for index in reversed(range(len(layers))):
                error = blame * values[index + 1] * (1 - values[index + 1])
                blame = layers[index][1:] @ error
                steps[index] *= momentum
                steps[index] += np.outer(np.append(1, values[index]), rate * error)
                layers[index] += steps[index]
    return layers
