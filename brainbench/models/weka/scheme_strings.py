"""Reading a Weka scheme string, such as `weka.classifiers.trees.J48 -C 0.1`, as a model entry."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from brainbench.errors import InputError
from brainbench.models import BUILT_IN, learner_class
from brainbench.models.filters import filter_class
from brainbench.models.parameters import checked_parameters
from brainbench.models.weka.schemes import (
    EVERYWHERE,
    NAMESAKES,
    READ_NAMES,
    SCHEMES,
    AddsFilter,
    Flag,
    Inert,
    Only,
    Option,
    Part,
    Sets,
)

_WORD = re.compile(r'\s*(?:"((?:\\.|[^"\\])*)"|([^\s"]\S*)|("))', re.DOTALL)
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r"}
#: As the Experimenter prints a scheme under its table: the class, its options and a version.
_EXPERIMENTER_KEY = re.compile(r"\s*(\S+) '(.*)' -?\d+\s*")
_TYPESET = str.maketrans("\N{EN DASH}\N{MINUS SIGN}“”", '--""')
_OPTION = re.compile(r"-[A-Za-z]")


@dataclass
class Meaning:
    target: str  # our model, or a selector's filter
    name: str  # its classes, with the options that are not at their defaults
    params: dict[str, Any] = field(default_factory=dict)
    filters: list[dict[str, Any]] = field(default_factory=list)  # as a config has them
    takes_seed: bool = False
    reads_names: bool = False
    renames: str = ""  # an option that gives values other names in Weka than here


def is_scheme(text: str, package: str) -> bool:
    """Whether it is meant as one, even of a class that we lack."""
    first, *rest = text.translate(_TYPESET).split()
    has_options = bool(rest) and rest[0].startswith("-") and ".py:" not in text
    return has_options or first.startswith("weka.") or bool(_classes_ending(first, package))


def read_scheme(text: str, package: str) -> Meaning:
    """`package` is the one under `weka` in which its class must lie."""
    if key := _EXPERIMENTER_KEY.fullmatch(text):
        text = f"{key[1]} {_unescaped(key[2])}"
    # Typesetting makes one dash of `--`.
    text = text.replace(" \N{EN DASH} ", " -- ").translate(_TYPESET)
    return _read(_words(text), package)


def _words(text: str) -> list[str]:
    """A word in double quotes may hold spaces, and loses one level of backslashes."""
    words = []
    for quoted, bare, stray in _WORD.findall(text):
        if stray:
            raise InputError("a quotation mark is never closed. Copy the whole string from Weka.")
        words.append(bare or _unescaped(quoted))
    return words


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda hit: _ESCAPES.get(hit[1], hit[1]), text)


def _classes_in(package: str) -> list[str]:
    inside = (name for name in SCHEMES if f"{name}.".startswith(f"{package}."))
    return [name for name in inside if ("supportVector" in name) == ("supportVector" in package)]


def _classes_ending(word: str, package: str) -> list[str]:
    return [name for name in _classes_in(package) if f".weka.{name}".endswith(f".{word}")]


def _find_class(word: str, package: str) -> str:
    if not (found := _classes_ending(word, package)):
        if ours := [name for name in _classes_in(package) if SCHEMES[name].target == word]:
            short = ours[0].rpartition(".")[2]
            raise InputError(f"a Weka string takes Weka's names. Write {short} for {word}.")
        names = [name.rpartition(".")[2] for name in _classes_in(package)]
        raise InputError(f"brainbench lacks {word}. In its place it has {', '.join(names)}.")
    if any(name.endswith(f".{word}") for name in NAMESAKES):
        raise InputError(f"several of Weka's classes are named {word}. Write weka.{found[0]}.")
    return found[0]


def _read(words: list[str], package: str) -> Meaning:
    name = _find_class(words[0] if words else '""', package)
    scheme, short = SCHEMES[name], name.rpartition(".")[2]
    meaning = Meaning(scheme.target, short, dict(scheme.implied), takes_seed=scheme.takes_seed)
    meaning.reads_names = scheme.target in READ_NAMES
    given = _options(short, words[1:])
    for letter, option in scheme.options.items():
        for value in () if isinstance(option, Part) else given.get(letter, ()):
            try:
                _apply(meaning, option, letter, value[0] if value else "")
            except InputError as error:
                raise InputError(f"{' '.join([short, letter, *value])}: {error}") from None
    parts: dict[str, list[Meaning]] = {}
    for letter, option in scheme.options.items():
        if isinstance(option, Part):
            written = given.get(letter, [[option.default]])
            parts.setdefault(option.role, []).extend(
                _read(each, option.package) for each in written
            )
    if name.startswith("filters.") and scheme.target:
        meaning.filters.append({"filter": scheme.target, "params": meaning.params})
    if "selector" in parts:
        evaluator, search = parts["selector"]
        parts["filter"] = [_selection(evaluator, search, is_filter=name.startswith("filters."))]
    if "filter" in parts:
        meaning.name = " + ".join(each.name for each in parts["filter"])
        meaning.filters = [each for part in parts["filter"] for each in part.filters]
        meaning.renames = next(filter(None, (each.renames for each in parts["filter"])), "")
    if "behind" in parts:
        return _behind(meaning, *parts["behind"])
    return _over(meaning, *parts["base"]) if "base" in parts else meaning


def _options(short: str, words: list[str]) -> dict[str, list[list[str]]]:
    """For each option, the words of its value, each time that it is given."""
    (own,) = (each.options for name, each in SCHEMES.items() if name.endswith(f".{short}"))
    options, given = {**EVERYWHERE, **own}, dict[str, list[list[str]]]()
    cut = words.index("--") if "--" in words else len(words)
    waiting, inner = iter(filter(None, words[:cut])), words[cut + 1 :]
    for letter in waiting:
        if (option := options.get(letter)) is None:
            has = [each for each in own if not isinstance(own[each], Inert | Only)]
            wraps = isinstance(own.get("-W"), Part)
            raise InputError(
                f"brainbench's {short} has no option {letter}, and will not run without it. "
                f"It has {', '.join(has) or 'none'}."
                + " The options of its -W go after '--'."
                * wraps
            )
        if letter in given and (short, letter) != ("MultiFilter", "-F"):
            raise InputError(f"{short} {letter} is given twice. Keep one.")
        value = []
        if isinstance(option, Sets | Only | Part) or getattr(option, "takes_value", False):
            if (word := next(waiting, None)) is None or _OPTION.match(word):
                raise InputError(f"{short} {letter} needs a value.")
            value = _words(word) if isinstance(option, Part) else [word]
        given.setdefault(letter, []).append(value)
    if inner:
        if not isinstance(wrapped := own.get("-W"), Part):
            raise InputError(f"{short} holds no classifier to take the options after '--'.")
        given["-W"] = [given.get("-W", [[wrapped.default]])[0] + inner]
    return given


def _apply(meaning: Meaning, option: Option, letter: str, word: str) -> None:
    written = f"{letter} {word}".strip()
    match option:
        case Sets(parameter, special):
            _set(meaning, parameter, special.get(_number(word), _number(word)), written)
        case Flag(parameter, value):
            if parameter in meaning.params:
                raise InputError("it clashes with another option. Keep one.")
            _set(meaning, parameter, value, written)
        case AddsFilter(name):
            meaning.filters.append({"filter": name, "params": {}})
            meaning.name += f" {written}"
        case Only(value) if _number(word) != _number(value):
            raise InputError(f"brainbench has this option only as {letter} {value}.")
        case Inert(_, usual) if usual not in (None, word):
            meaning.renames = f"{meaning.name.split()[0]} {written}"


def _number(word: str) -> Any:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(word)
    return word


def _set(meaning: Meaning, parameter: str, value: Any, written: str) -> None:
    """A default is left unsaid, so that tuning is free to change it."""
    kind = (learner_class if meaning.target in BUILT_IN else filter_class)(meaning.target)
    value = checked_parameters(kind, {parameter: value})[parameter]
    if value != meaning.params.get(parameter, getattr(kind, parameter)):
        meaning.params[parameter] = value
        meaning.name += f" {written}"


def _selection(evaluator: Meaning, search: Meaning, is_filter: bool) -> Meaning:
    if evaluator.target != search.target or "Eval" not in evaluator.name or "Eval" in search.name:
        raise InputError(
            "-E and -S are CfsSubsetEval with BestFirst, or InfoGainAttributeEval with Ranker."
        )
    params = evaluator.params | search.params
    if search.target == "info_gain":
        params |= {"always_rank": True} if is_filter else {}
        if params["keep"] != "all":  # Ranker then takes no notice of its threshold
            params.pop("threshold", None)
    name = f"{evaluator.name} {search.name}" if " " in search.name else evaluator.name
    return Meaning("", name, filters=[{"filter": search.target, "params": params}])


def _behind(outer: Meaning, model: Meaning) -> Meaning:
    """A model behind the filters of a FilteredClassifier or an AttributeSelectedClassifier."""
    if outer.renames and model.reads_names:
        raise InputError(
            f"brainbench lacks {outer.renames}, which changes the results of {model.name}."
        )
    filters, name = outer.filters, f"{outer.name} + {model.name}"
    passes_seed = outer.target == "weka_seed" and model.takes_seed
    if passes_seed:
        filters = [{"filter": "weka_seed", "params": outer.params}, *filters]
        name += f", seed {outer.params['random_state']}" if outer.params else ""
        _hand_seed_to(model)
    filters = filters + model.filters
    return Meaning(
        model.target, name, model.params, filters, passes_seed, passes_seed or model.reads_names
    )


def _over(ensemble: Meaning, base: Meaning) -> Meaning:
    if not ensemble.params.get("resample"):
        # Weka would resample behind the filters, which would then see every row.
        hides_resampling = base.filters and not learner_class(base.target).takes_weights
        # `svm` takes weights, but Weka's LibSVM is not known to.
        if ensemble.target == "adaboost" and (hides_resampling or base.target == "svm"):
            raise InputError(f"brainbench can boost {base.name} only by resampling. Add -Q.")
        _hand_seed_to(base)
    ensemble.params["base"] = {"model": base.target, "params": base.params, "filters": base.filters}
    ensemble.name += f" of {base.name}"
    ensemble.reads_names = base.reads_names
    return ensemble


def _hand_seed_to(model: Meaning) -> None:
    """A FilteredClassifier inside a meta learner takes its seed from that."""
    if model.takes_seed and model.filters:
        model.filters[0] = {"filter": "weka_seed", "params": {"random_state": None}}


def letters(target: str) -> dict[str, list[str]]:
    """Each of Weka's classes for one of our models or filters, and what its options set."""

    def effect(option: Option) -> str | None:
        match option:
            case Sets(parameter) | Flag(parameter, True):
                return parameter
            case Flag(parameter, value):
                return f"{parameter}={str(value).lower()}"
            case AddsFilter(name):
                return f"the filter {name}"
        return "base" if isinstance(option, Part) and option.role == "base" else None

    return {
        f"weka.{name}": [
            *(f"{key} {effect(each)}" for key, each in scheme.options.items() if effect(each)),
            *(f"implies {key}={str(each).lower()}" for key, each in scheme.implied.items()),
        ]
        for name, scheme in SCHEMES.items()
        if scheme.target == target
    }
