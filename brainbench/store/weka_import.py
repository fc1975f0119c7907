"""Result files of Weka's Experimenter, put into brainbench's words."""

from collections import Counter
from dataclasses import replace

from brainbench.store.sheet import Sheet
from brainbench.store.weka_export import WEKA_COLUMNS

_OUR_NAMES = {weka: ours for ours, weka in WEKA_COLUMNS.items()} | {
    "Key_Dataset": "dataset",
    "Key_Run": "repeat",
    "Key_Fold": "fold",
    "Key_Scheme": "model",
}


def is_experimenter(sheet: Sheet) -> bool:
    return {"Key_Dataset", "Key_Scheme"} <= set(sheet.header)


def as_long_table(sheet: Sheet) -> Sheet:
    """A model is named after its class, as in J48, with its options only if that is ambiguous."""
    columns = dict(zip(sheet.header, sheet.columns, strict=True))
    options = columns.get("Key_Scheme_options", [""] * len(sheet.lines))
    schemes = list(zip(columns["Key_Scheme"], options, strict=True))
    names = _model_names(list(dict.fromkeys(schemes)))
    columns["Key_Scheme"] = [names[scheme] for scheme in schemes]
    header = [_OUR_NAMES.get(title, title) for title in columns]
    return replace(sheet, header=header, columns=list(columns.values()))


def _model_names(schemes: list[tuple[str, str]]) -> dict[tuple[str, str], str]:
    short = [name.rpartition(".")[2] if name.startswith("weka.") else name for name, _ in schemes]
    uses = Counter(short)
    return {
        scheme: name if uses[name] == 1 else f"{name} {scheme[1]}".strip()
        for scheme, name in zip(schemes, short, strict=True)
    }
