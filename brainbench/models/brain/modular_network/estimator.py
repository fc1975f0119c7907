"""ModularNetwork for scikit-learn, and what it says of itself."""

from collections import Counter

import numpy as np

from brainbench.models.brain.modular_network.learner import ModularNetworkLearner
from brainbench.models.estimator import Classifier
from brainbench.models.explanation import Block, Table
from brainbench.models.filters.indicators import indicator_names
from brainbench.models.neural.weights import count_weights

_NAMES_SHOWN = 8


class ModularNetwork(Classifier, learner=ModularNetworkLearner):
    def _describe(self) -> list[Block]:
        modules, decision, codes = self.fitted_.nets
        shape, last_shape = ("-".join(map(str, net.sizes)) for net in (modules.nets[0], decision))
        weights = sum(count_weights(net.sizes) for net in (*modules.nets, decision))
        return [
            f"Modules: {len(modules.nets)}, each a {shape} net. A {last_shape} net decides from "
            f"their outputs. Weights in all: {weights:,}.",
            Table("Modules", ["module", "inputs"], list(enumerate(self._group_names(), 1))),
            Table(
                "What a module should answer",
                ["class", "outputs"],
                [
                    [name, " ".join(map(str, code))]
                    for name, code in zip(self._class_names, codes.astype(int), strict=True)
                ],
            ),
        ]

    def _justify(self, row: np.ndarray) -> list[Block]:
        modules, _, codes = self.fitted_.nets
        outputs = modules.outputs(self.fitted_.inputs(row[None]))[0]
        votes = ((outputs[:, None] - codes) ** 2).sum(axis=2).argmin(axis=1)
        names = self._class_names
        texts = [" ".join(f"{value:.2f}" for value in values) for values in outputs]
        return [
            Table(
                "The modules' votes",
                ["module", "outputs", "vote"],
                [[index + 1, texts[index], names[vote]] for index, vote in enumerate(votes)],
            ),
            Table(
                "Votes in all",
                ["class", "votes"],
                Counter(names[vote] for vote in votes).most_common(),
            ),
            "A vote is the class whose code is nearest. The decision net reads the outputs "
            "themselves, so it can overrule a majority.",
        ]

    def _group_names(self) -> list[str]:
        names = indicator_names(self.attributes_)
        texts = []
        for group in self.fitted_.nets.modules.groups:
            own = [names[index] for index in group if index >= 0]
            hidden = len(own) - _NAMES_SHOWN
            texts.append(", ".join(own[:_NAMES_SHOWN]) + (f" and {hidden} more" * (hidden > 0)))
        return texts
