"""GitHub-flavoured Markdown."""

from brainbench.report.contents import Contents
from brainbench.report.figures import Picture
from brainbench.report.table import Cell, Table
from brainbench.report.text import markdown


def table_markdown(table: Table) -> str:
    lines = [
        [markdown(title) for title in table.header],
        ["--:" if numeric else ":--" for numeric in table.numeric],
        *([_cell(cell) for cell in row] for row in table.rows + table.footer),
    ]
    grid = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    parts = [f"### {markdown(table.title)}", grid, markdown(" ".join(table.notes))]
    return "\n\n".join(filter(None, parts)) + "\n"


def _cell(cell: Cell) -> str:
    text = markdown(cell.text) if cell.value is None else cell.text.replace("<", "&lt;")
    if cell.bold:
        text = f"**{text}**"
    return f"{text} {markdown(cell.mark)}" if cell.mark else text


def report_markdown(contents: Contents, pictures: list[Picture], tables: dict[str, str]) -> str:
    """`tables` holds each table's Markdown by its name."""
    parts = [f"# {markdown(contents.title)}", *map(markdown, contents.verdict)]
    parts.append("\n".join(f"- {markdown(line)}" for line in contents.statistics))
    parts += [tables[table.name].rstrip() for table in contents.overview]
    for picture in pictures:
        parts += [f"![{picture.name}](figures/{picture.name}.svg)", markdown(picture.caption)]
    parts += ["## Methods", markdown(contents.methods)]
    for section in contents.sections:
        parts.append(f"## {markdown(section.title)}")
        parts += [tables[table.name].rstrip() for table in section.tables]
    return "\n\n".join(filter(None, parts)) + "\n"
