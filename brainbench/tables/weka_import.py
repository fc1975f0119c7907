"""Result files of Weka's Experimenter, put into brainbench's words."""

import re
from collections import Counter
from dataclasses import replace

from brainbench.data.readers.cells import unquoted
from brainbench.tables.sheet import Sheet
from brainbench.tables.weka_export import WEKA_COLUMNS

_OUR_NAMES = {weka: ours for ours, weka in WEKA_COLUMNS.items()} | {
    "Key_Dataset": "dataset",
    "Key_Run": "repeat",
    "Key_Fold": "fold",
    "Key_Scheme": "model",
}
# A flag with its value, which may be a quoted list of further options.
_OPTION = re.compile(r'\S+(?: (?:"(?:\\.|[^"\\])*"|(?!-[-A-Za-z])\S+))?')


def is_experimenter(sheet: Sheet) -> bool:
    return {"Key_Dataset", "Key_Scheme"} <= set(sheet.header)


def as_long_table(sheet: Sheet) -> Sheet:
    """A model is named after its class, as in J48, and the options that tell it from its kin."""
    columns = dict(zip(sheet.header, sheet.columns, strict=True))
    options = map(unquoted, columns.get("Key_Scheme_options", [""] * len(sheet.lines)))
    columns["Key_Dataset"] = list(map(unquoted, columns["Key_Dataset"]))
    schemes = list(zip(columns["Key_Scheme"], options, strict=True))
    names = _model_names(list(dict.fromkeys(schemes)))
    columns["Key_Scheme"] = [names[scheme] for scheme in schemes]
    header = [_OUR_NAMES.get(title, title) for title in columns]
    return replace(sheet, header=header, columns=list(columns.values()))


def _model_names(schemes: list[tuple[str, str]]) -> dict[tuple[str, str], str]:
    settings = {scheme: _OPTION.findall(scheme[1]) for scheme in schemes}
    names = {}
    for (class_name, options), own in settings.items():
        siblings = [other for (name, _), other in settings.items() if name == class_name]
        telling = [option for option in own if not all(option in other for other in siblings)]
        short = class_name.rpartition(".")[2] if class_name.startswith("weka.") else class_name
        names[class_name, options] = " ".join([short, *telling])
    uses = Counter(names.values())
    return {scheme: name if uses[name] == 1 else " ".join(scheme) for scheme, name in names.items()}
