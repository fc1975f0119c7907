"""One self-contained page with sortable tables."""

from base64 import b64encode
from collections.abc import Callable

from jinja2 import Environment, PackageLoader, StrictUndefined

from brainbench.report.contents import Contents
from brainbench.report.figures import Picture
from brainbench.report.text import printable


def report_html(contents: Contents, pictures: Callable[[], list[Picture]]) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters["base64"] = lambda raw: b64encode(raw).decode()
    return environment.get_template("page.html.jinja").render(contents=contents, pictures=pictures)
