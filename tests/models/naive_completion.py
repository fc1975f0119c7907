"""Implicit Memory's completion and losses, one row at a time in float64."""

import numpy as np


def complete(network, routing, mask, row):
    first, second, last, biases = (np.float64(part) for part in network)
    width, hidden = first.shape
    gates, shifts = (
        np.split(routing, [width, width + hidden]),
        np.split(biases, [hidden, 2 * hidden]),
    )
    signal = np.where(mask, 0, np.nan_to_num(row))
    signal = np.maximum((signal * gates[0]) @ first + shifts[0], 0)
    signal = np.maximum((signal * gates[1]) @ second + shifts[1], 0)
    return np.where(mask & ~np.isnan(row), last @ (signal * gates[2]) + shifts[2], row)


def distance(network, routing, mask, row, by_angle):
    known = ~np.isnan(row)
    filled, row = complete(network, routing, mask, row)[known], np.float64(row[known])
    if not by_angle:
        return np.linalg.norm(filled - row)
    return np.arccos(min(filled @ row / np.linalg.norm(filled) / np.linalg.norm(row), 1))


def mean_distances(network, routings, masks, rows, by_angle):
    return np.array(
        [
            [
                np.mean([distance(network, routing, mask, row, by_angle) for mask in masks])
                for routing in routings
            ]
            for row in rows
        ]
    )


def contrastive_loss(distances, labels, sharpness, own_weight):
    own = distances[np.arange(len(labels)), labels]
    cross_entropy = sharpness * own + np.log(np.exp(-sharpness * distances).sum(axis=1))
    return np.mean(cross_entropy + own_weight * own)
