"""`implicit_memory` beside `mlp`: the ratio of their CPU times."""

from benchmarks import harness
from brainbench.models import learner_class

LINE = "{:<28} {:>10} {:>10} {:>7}"


def main() -> None:
    parser = harness.dataset_parser(__doc__, ["implicit_memory"])
    parser.add_argument("--repeats", type=int, default=10, help="of 10 folds each (default 10)")
    arguments = parser.parse_args()
    ratios = {}
    print(LINE.format("dataset", "mlp s", "ours s", "ratio"))
    for _, dataset in harness.chosen_datasets(arguments):
        peer, ours = (
            harness.timed(learner_class(name)(), dataset, arguments.repeats)[1]
            for name in ("mlp", "implicit_memory")
        )
        ratios[dataset.name] = peer / ours
        print(LINE.format(dataset.name, f"{peer:.3f}", f"{ours:.3f}", f"{peer / ours:.1f}"))
    print(f"implicit_memory: {harness.summarise_ratios(ratios, 'mlp')}")


if __name__ == "__main__":
    main()
