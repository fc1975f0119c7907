"""Reading users' files: `read_table` gives the columns, `to_dataset` picks the target."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path

from brainbench.data.readers.container import dataset_name, is_data_file, opened
from brainbench.data.readers.table import ReadOptions, Table
from brainbench.data.readers.target import to_dataset
from brainbench.errors import InputError

__all__ = ["ReadOptions", "Table", "dataset_name", "is_data_file", "read_table", "to_dataset"]

_READERS = {  # a module and its function, imported when a file needs it
    "arff": ("arff", "read"),
    "csv": ("delimited", "read"),
    "libsvm": ("libsvm", "read"),
    "xlsx": ("frames", "read_workbook"),
    "parquet": ("frames", "read_parquet"),
}
_FIND_OUT = ReadOptions()


def read_table(path: str | Path, options: ReadOptions = _FIND_OUT) -> Table:
    with opened(Path(path), options) as content:
        module, function = _READERS[content.format]
        table: Table = getattr(import_module(f"{__name__}.{module}"), function)(content, options)
    if not len(table.values):
        raise InputError(f"{content.where}: there are no data rows. Add some below the header.")
    return replace(table, where=content.where, trusted=options.trusted)
