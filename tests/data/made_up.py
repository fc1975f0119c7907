"""Made-up columns that give the class away, and real ones that only predict it.

Each function takes a generator and a number of rows, and gives a column and the classes. The
column is called `x`, so that only its values can tell, unless a name follows them.
"""

import numpy as np

from brainbench.data.dataset import Attribute, Dataset

DAY = 86_400_000


def dataset_of(random, values, classes, name="x"):
    values = np.asarray(values)
    labels = None
    if values.dtype.kind == "U":
        labels, values = np.unique(values, return_inverse=True)
        labels = tuple(labels.tolist())
    X = np.column_stack([values, random.normal(size=len(values))]).astype(float)
    target = Attribute("sort", tuple(f"k{code}" for code in range(max(classes) + 1)))
    attributes = Attribute(name, labels), Attribute("noise")
    return Dataset("made up", X, np.asarray(classes, np.int32), attributes, target)


def in_blocks(random, rows):
    return np.sort(random.choice(random.integers(2, 5), rows))


def shuffled(random, values, classes):
    order = random.permutation(len(values))
    return np.asarray(values)[order], classes[order]


def with_slips(random, classes, share):
    return np.where(random.random(len(classes)) < share, 1 - classes, classes)


def subjects(random, count, fewest, most):
    """Each row's subject, and its class, which has nothing to do with the subject's number."""
    ids = np.repeat(np.arange(count), random.integers(fewest, most + 1, count))
    return ids, random.permutation(np.arange(count) % 2)[ids]


def texts(form, numbers):
    return [form.format(number) for number in numbers]


def with_missing(random, values):
    return np.where(random.random(len(values)) < 0.05, np.nan, values)


LEAKS, HONEST = {}, {}


def leak(kind):
    return lambda make: LEAKS.setdefault(make.__name__, (kind, make))[1]


def honest(make):
    HONEST[make.__name__] = make


@leak("a row id")
def counter(random, rows):
    return np.arange(rows), in_blocks(random, rows)


@leak("a row id")
def counter_with_a_rare_class(random, rows):
    return np.arange(rows), (np.arange(rows) >= rows - 12).astype(int)


@leak("a row id")
def counter_in_a_nearly_sorted_file(random, rows):
    return np.arange(rows), with_slips(random, np.arange(rows) * 2 // rows, 0.08)


@leak("a row id")
def small_gaps_in_shuffled_rows(random, rows):
    return shuffled(random, np.cumsum(random.integers(1, 4, rows)), in_blocks(random, rows))


@leak("a row id")
def wide_gaps(random, rows):
    return 50_000 + np.cumsum(random.integers(1, 900, rows)), in_blocks(random, rows)


@leak("a row id")
def a_block_for_each_class(random, rows):
    classes = in_blocks(random, rows)
    return shuffled(random, 10_000 * classes + np.arange(rows), classes)


@leak("a row id")
def sparse_and_shuffled_but_named(random, rows):
    ids = np.sort(random.choice(10**6, rows, replace=False))
    return *shuffled(random, ids, in_blocks(random, rows)), "RecordID"


@leak("a row id")
def prefixed(random, rows):
    return shuffled(random, texts("P-{}", range(rows)), in_blocks(random, rows))


@leak("a row id")
def standardised_counter(random, rows):
    return ((np.arange(rows) - rows / 2) / 77.7).round(5), in_blocks(random, rows)


@leak("a time stamp")
def falling_unix_times(random, rows):
    return 1.7e9 - np.cumsum(random.exponential(600, rows)), in_blocks(random, rows)


@leak("a time stamp")
def days_with_ties_in_shuffled_rows(random, rows):
    days = np.sort(random.integers(0, rows // 3, rows))
    return shuffled(random, (19_000 + days) * DAY, in_blocks(random, rows))


@leak("a time stamp")
def named_clock(random, rows):
    return np.cumsum(random.exponential(1, rows)), in_blocks(random, rows), "time_s"


@leak("a row id")
def times_as_text(random, rows):
    times = [f"{at // 60}:{at % 60:02}" for at in range(rows)]
    return times, in_blocks(random, rows)


@leak("an id that repeats")
def numbered_subjects_in_shuffled_rows(random, rows):
    return shuffled(random, *subjects(random, rows // 3, 2, 4))


@leak("an id that repeats")
def subjects_sorted_by_class(random, rows):
    ids, _ = subjects(random, rows // 4, 3, 5)
    return ids, (ids > rows // 8).astype(int)


@leak("an id that repeats")
def six_digit_subjects(random, rows):
    ids, classes = subjects(random, rows // 3, 1, 6)
    return random.integers(10**5, 10**6, rows)[ids], classes


@leak("an id that repeats")
def nearly_constant_subjects(random, rows):
    ids, classes = subjects(random, rows // 4, 3, 7)
    return texts("S{:03}", ids), with_slips(random, classes, 0.05)


@leak("an id that repeats")
def subjects_by_their_names(random, rows):
    ids, classes = subjects(random, 25, 4, 4 + rows // 25)
    return shuffled(random, [chr(65 + each) + "nna" for each in ids], classes)


@leak("an id that repeats")
def few_named_subjects(random, rows):
    ids, classes = subjects(random, 6, rows // 8, rows // 4)
    return ids, with_slips(random, classes, 0.05), "participant"


@leak("under another name")
def recoded(random, rows):
    classes = random.integers(0, 3, rows)
    return with_missing(random, np.array([2.5, -1, 40])[classes]), classes


@leak("merges")
def merged(random, rows):
    classes = random.integers(0, 6, rows + 200)
    return with_missing(random, classes % 2), classes


@leak("merges")
def merged_in_few_rows_but_named(random, rows):
    classes = random.integers(0, 4, 60)
    return classes // 2, classes, "sort_group"


@leak("splits")
def split(random, rows):
    kinds = random.integers(0, 7, rows + 200)
    return [chr(97 + kind) for kind in kinds], kinds % 3


def _beyond(values, random, noise):
    """Classes from a threshold on a measurement, with noise in proportion to its spread."""
    blurred = values + random.normal(0, noise * np.std(values), len(values))
    return values, (blurred > np.median(values)).astype(int)


for _noise in 0, 0.2:
    for _name, _draw in {
        "continuous": lambda random, rows: random.normal(50, 9, rows).round(3),
        "uniform": lambda random, rows: random.uniform(0, 100, rows).round(2),
        "age": lambda random, rows: random.integers(18, 80, rows),
        "rating": lambda random, rows: random.integers(1, 11, rows),
        "count": lambda random, rows: random.poisson(30, rows),
        "weight": lambda random, rows: random.normal(3300, 500, rows).round(),
        "income": lambda random, rows: random.lognormal(10.5, 0.8, rows).round(),
    }.items():
        for _order in np.sort, np.asarray:
            HONEST[f"{_name}, noise {_noise}, {_order.__name__}"] = (
                lambda random, rows, draw=_draw, order=_order, noise=_noise: _beyond(
                    order(draw(random, rows)), random, noise
                )
            )


@honest
def harmless_counter(random, rows):
    return np.arange(rows), random.integers(0, 2, rows), "id"


@honest
def harmless_counter_with_a_rare_class(random, rows):
    return np.arange(rows), random.permutation(np.arange(rows) < 4).astype(int), "id"


@honest
def harmless_subjects(random, rows):
    return np.arange(rows) // 4, random.integers(0, 2, rows), "patient_id"


@honest
def harmless_days_in_a_sorted_file(random, rows):
    return (19_000 + random.integers(0, 12, rows)) * DAY, in_blocks(random, rows), "date"


@honest
def date_of_birth(random, rows):
    return *_beyond(random.integers(-9000, 9000, rows) * DAY, random, 0.1), "birth_date"


@honest
def body_mass_index(random, rows):
    return *_beyond(random.normal(26, 4, rows).round(), random, 0), "body mass index"


@honest
def odour(random, rows):
    odours = random.integers(0, 9, rows + 200)
    classes = odours % 2
    classes[np.flatnonzero(odours == 0)[::6]] = 1
    return [chr(97 + odour) for odour in odours], classes


@honest
def trait_in_a_small_table(random, rows):
    classes = random.integers(0, 7, 100)
    return classes < 2, classes


@honest
def scale_declared_as_categories(random, rows):
    points, classes = _beyond(random.integers(1, 13, rows), random, 0.3)
    return texts("{}", points), classes


@honest
def binned(random, rows):
    tens, classes = _beyond(random.integers(0, 12, rows), random, 0.3)
    return [f"{10 * ten}-{10 * ten + 9}" for ten in tens], classes


@honest
def measurement_in_copied_rows(random, rows):
    copies, classes = subjects(random, rows // 3, 2, 4)
    return random.normal(70, 9, rows).round(2)[copies], classes


@honest
def saturating_pixel(random, rows):
    return _beyond(random.normal(8, 14, rows).clip(0, 16).round(), random, 0.3)


@honest
def good_test(random, rows):
    classes = np.arange(rows) % 2
    return np.where(np.arange(rows) % 31 == 0, 1 - classes, classes), classes


@leak("a time stamp")
def clock_in_seconds(random, rows):
    return np.cumsum(random.exponential(1, rows)), in_blocks(random, rows), "secs"


@leak("a time stamp")
def shuffled_unix_times_of_many_years(random, rows):
    times = np.sort(random.integers(7e8, 1.7e9, rows))
    return *shuffled(random, times, in_blocks(random, rows)), "created_at"


@leak("stands for one class")
def tick_or_empty_cell(random, rows):
    classes = random.integers(0, 2, rows)
    return np.where(classes, 1, np.nan), classes


@leak("stands for one class")
def postcode_of_each_class(random, rows):
    classes = random.integers(0, 8, rows)
    return random.choice(np.arange(10_000, 99_999), 8, replace=False)[classes], classes


@honest
def capacity_of_each_class(random, rows):
    classes = random.integers(0, 8, rows)
    return np.array([220, 317, 480, 577, 849, 1200, 2937, 4675])[classes], classes


@honest
def revenue_as_large_as_unix_times(random, rows):
    revenues = random.integers(7e8, 2e9, rows)
    return revenues, (revenues > 13e8).astype(int), "revenue"


@honest
def measurement_called_a_number(random, rows):
    flows = random.lognormal(9, 1, rows).round()
    return flows, (flows > 4000).astype(int), "reynolds_number"


@honest
def scale_called_an_id(random, rows):
    leanings = random.integers(0, 7, rows)
    return leanings, (leanings + random.normal(size=rows) > 3).astype(int), "party_id"
