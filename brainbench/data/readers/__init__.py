"""Reading users' files: `read_table` gives the columns, `to_dataset` picks the target."""

from dataclasses import replace
from pathlib import Path

from brainbench.data.readers import arff, delimited, frames
from brainbench.data.readers.container import dataset_name, is_data_file, opened
from brainbench.data.readers.table import ReadOptions, Table
from brainbench.data.readers.target import to_dataset
from brainbench.errors import InputError

__all__ = ["ReadOptions", "Table", "dataset_name", "is_data_file", "read_table", "to_dataset"]

_READERS = {
    "arff": arff.read,
    "csv": delimited.read,
    "xlsx": frames.read_workbook,
    "parquet": frames.read_parquet,
}
_FIND_OUT = ReadOptions()


def read_table(path: str | Path, options: ReadOptions = _FIND_OUT) -> Table:
    with opened(Path(path), options) as content:
        table = _READERS[content.format](content, options)
    if not len(table.values):
        raise InputError(f"{content.where}: there are no data rows. Add some below the header.")
    return replace(table, where=content.where, trusted=options.trusted)
