"""Write a report's files."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from brainbench.errors import InputError
from brainbench.files import replacing
from brainbench.report.comparison import Comparison
from brainbench.report.contents import gather
from brainbench.report.figures.process import Draw, draw_here
from brainbench.report.formats import html, latex, markdown, record, spreadsheet
from brainbench.report.score_tables import cells_frame
from brainbench.tables.weka_export import experimenter_arff

#: Lists what the last report wrote, so that the next can remove what is stale and nothing else.
_LISTING = ".report-files"


def write_report(
    comparison: Comparison,
    folder: Path,
    sources: Sequence[Path],
    arff: bool = False,
    draw: Draw = draw_here,
) -> None:
    """Replace the report in `folder`. The files in `sources` are never touched."""
    files = {folder / name: content for name, content in _files(comparison, arff, draw)}
    protected = {path.resolve() for path in sources}
    if clash := next((path for path in files if path.resolve() in protected), None):
        raise InputError(
            f"{clash}: the report would overwrite its own input. Choose another --out."
        )
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}. Give another --out.") from None
    listing = folder / _LISTING
    earlier = set(listing.read_text("utf-8").splitlines()) if listing.exists() else set()
    for path, content in files.items():
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as draft:
            draft.write_bytes(content if isinstance(content, bytes) else content.encode())
    for pattern in ("*.*", "tables/*", "figures/*"):
        for path in list(folder.glob(pattern)):
            stale = path.relative_to(folder).as_posix() in earlier and path not in files
            if stale and path.resolve() not in protected:
                path.unlink()
    with replacing(listing) as draft:
        draft.write_text("".join(f"{path.relative_to(folder).as_posix()}\n" for path in files))


def _files(comparison: Comparison, arff: bool, draw: Draw) -> Iterator[tuple[str, str | bytes]]:
    wait_for_pictures = cache(draw(comparison))
    if arff:
        yield "weka-results.arff", experimenter_arff(comparison.results)
    contents = gather(comparison)
    in_markdown = {table.name: markdown.table_markdown(table) for table in contents.tables}
    for table in contents.tables:
        yield f"tables/{table.name}.md", in_markdown[table.name]
        yield f"tables/{table.name}.csv", spreadsheet.table_csv(table)
        yield f"tables/{table.name}.tex", latex.table_latex(table)
    yield "tables/cells.csv", spreadsheet.frame_csv(cells_frame(comparison))
    yield "stats.json", record.report_json(comparison)
    yield "index.html", html.report_html(contents, wait_for_pictures)
    pictures = wait_for_pictures()
    for picture in pictures:
        yield f"figures/{picture.name}.svg", picture.svg
        yield f"figures/{picture.name}.pdf", picture.pdf
    yield "methods.tex", latex.paragraph_latex(contents.methods) + "\n"
    yield "report.tex", latex.report_latex(contents, pictures)
    yield "report.md", markdown.report_markdown(contents, pictures, in_markdown)
