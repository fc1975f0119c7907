"""What a column's name suggests. A name only ever adds to the evidence of the values."""

_SUBJECTS = {"subject", "subj", "patient", "participant", "person", "user", "customer", "client"}
_SUBJECTS |= {"student", "speaker", "donor", "session", "recording", "mrn", "pid", "uid"}
_IDS = {"id", "rowid", "usubjid", *(subject + "id" for subject in _SUBJECTS)}
_NUMBERINGS = {"no", "nr", "num", "number", "index", "idx", "key", "serial", "row", "code"}
_MEASURED = {"num", "number", "index"}  # these also end the names of measurements
_RECORDS = {"record", "case", "sample", "order", "invoice", "ticket", "account", "entry", "item"}
_TIMES = {"time", "t", "ts", "day", "week", "month", "year", "frame", "created", "when", "clock"}
_TIMES |= {"seconds", "secs", "sec", "ms", "millis"}
_STAMPS = {"date", "datetime", "timestamp", "stamp", "epoch", "elapsed"}
_TARGETS = {"class", "target", "label", "outcome"}


def suggests_subject(words: list[str]) -> bool:
    """As `patient`, `PatientNo` and `farm_id` do, but not `education-num` or `patient_age`."""
    stem = [word for word in words if word not in _NUMBERINGS and word != "name"]
    return not _IDS.isdisjoint(words[:1] + words[-1:]) or (len(stem) == 1 and stem[0] in _SUBJECTS)


def suggests_row_id(words: list[str], is_in_order: bool) -> bool:
    """As `record_no` does, and `reynolds_number` only if it rises down the file."""
    is_plain = is_in_order or set(words[:-1]) <= _RECORDS | _NUMBERINGS
    endings = _NUMBERINGS if is_plain else _NUMBERINGS - _MEASURED
    return suggests_subject(words) or not endings.isdisjoint(words[-1:])


def suggests_time(words: list[str]) -> bool:
    alone = bool(words) and words[0] in _TIMES and words[1:] in ([], ["s"], ["ms"], ["sec"], ["at"])
    return alone or not _STAMPS.isdisjoint(words)


def mentions_time(words: list[str]) -> bool:
    return not (_TIMES | _STAMPS | {"at", "unix", "utc"}).isdisjoint(words)


def suggests_age(words: list[str]) -> bool:
    return any(word in ("dob", "born") or "birth" in word for word in words)


def suggests_target(words: list[str], target: list[str]) -> bool:
    """As `grade_band` and `subgrade` do for the target `grade`, or `label` for any."""
    name, other = "".join(words), "".join(target)
    shorter, longer = sorted([name, other], key=len)
    return name in _TARGETS or (len(shorter) > 3 and shorter in longer)
