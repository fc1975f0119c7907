"""The Modular Network paper's experiment: memorise five pictures, then recall them under noise.

The paper's five faces are not available. These are five grey crops, 75 wide and 90 high, of
the two photographs that come with scikit-learn (by danielbuechele and vultilion, CC BY 2.0).

Run it as `python examples/noisy_pictures.py`. It prints the share of pictures recalled, in per
cent, when a share of their pixels is replaced by random greys.
"""

import argparse

import numpy as np
import pandas as pd
from sklearn.datasets import load_sample_image

from brainbench.models import MLP, ModularNetwork

HEIGHT, WIDTH, SHRINK = 90, 75, 2
#: The photograph, and the top and left of the crop.
CROPS = [
    ("china.jpg", 40, 110),
    ("china.jpg", 220, 60),
    ("china.jpg", 200, 400),
    ("flower.jpg", 90, 170),
    ("flower.jpg", 200, 320),
]
NOISE_LEVELS = (0, 0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 0.95, 1)
COPIES = 20  # of each picture, for each level and seed
MODELS = {
    "modular_network": ModularNetwork(),
    "modular_network, one_per_class": ModularNetwork(coding="one_per_class"),
    "mlp": MLP(),
    "mlp, 20 hidden units": MLP(hidden_layers=20),
}


def load_pictures() -> np.ndarray:
    """A row of 6,750 greys, from 0 to 255, for each picture."""
    pictures = []
    for name, top, left in CROPS:
        crop = load_sample_image(name)[top:, left:][: HEIGHT * SHRINK, : WIDTH * SHRINK]
        pictures.append(crop.reshape(HEIGHT, SHRINK, WIDTH, SHRINK, 3).mean(axis=(1, 3, 4)).ravel())
    return np.array(pictures)


def recall(model: MLP | ModularNetwork, pictures: np.ndarray, seed: int) -> dict[str, float]:
    """Every model gets the same noisy pictures for the same seed."""
    labels = np.arange(len(pictures))
    model.set_params(random_state=seed).fit(pictures, labels)
    results = {}
    generator = np.random.default_rng(seed)
    copies, truth = pictures.repeat(COPIES, axis=0), labels.repeat(COPIES)
    for level in NOISE_LEVELS:
        replaced = generator.random(copies.shape) < level
        noisy = np.where(replaced, generator.uniform(0, 255, copies.shape), copies)
        results[f"{level:.0%}"] = 100 * model.score(noisy, truth)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5, help="trainings to average (default 5)")
    seeds = range(parser.parse_args().seeds)
    pictures = load_pictures()
    table = {}
    for name, model in MODELS.items():
        table[name] = pd.DataFrame(recall(model, pictures, seed) for seed in seeds).mean()
    print(pd.DataFrame(table).T.to_string(float_format="{:.0f}".format))


if __name__ == "__main__":
    main()
