"""HTML reports from Jinja2 templates. Each is one file, runs no script and loads nothing."""

import base64
from collections.abc import Iterable
from html import escape

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2630;
  max-width: 68rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.6rem; margin-bottom: .2rem }
h2 { font-size: 1.15rem; margin-top: 2.2rem }
p, figcaption { color: #52606d }
table { border-collapse: collapse }
th, td { padding: .2rem .7rem; text-align: right; font-variant-numeric: tabular-nums }
th:first-child { text-align: left }
tbody th { font-weight: normal }
tr { border-bottom: 1px solid #e6ebf0 }
.row { display: flex; flex-wrap: wrap; gap: 1.2rem; align-items: flex-start }
.wide { overflow-x: auto }
figure { margin: 0 }
figcaption { font-size: .85rem; overflow-wrap: anywhere }
b { color: #1c2630 }
.card { width: 12rem }
.card img { width: 100%; height: 9rem; object-fit: contain; background: #eef1f4 }
"""


def page(title: str, body: Iterable[str], style: str = "") -> str:
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        '<meta name="viewport" content="width=device-width">'
        f"<title>{escape(title)}</title><style>{_STYLE}{style}</style>"
        f"<h1>{escape(title)}</h1>\n" + "\n".join(body) + "\n</html>\n"
    )


def table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """The first cell of each row is its name."""
    lines = ["".join(f"<th>{escape(each)}</th>" for each in headings)]
    for name, *cells in rows:
        lines.append(
            f"<th>{escape(str(name))}</th>"
            + "".join(f"<td>{escape(str(each))}</td>" for each in cells)
        )
    body = "".join(f"<tr>{line}" for line in lines[1:])
    return f"<table><thead><tr>{lines[0]}</thead><tbody>{body}</tbody></table>"


def image(content: bytes, kind: str, description: str) -> str:
    address = f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
    return f'<img alt="{escape(description)}" src="{address}">'


def render(template: str, **context: object) -> str:
    """Fill in a template, named by its path in the package, with every value escaped.

    A report extends `util/page.html`, and fills its blocks `title`, `style` and `body`.
    The filter `data_url` embeds a file's bytes: `src="{{ jpeg | data_url('image/jpeg') }}"`.
    """
    import jinja2  # slow to load

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("edgescene", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["data_url"] = _data_url
    return environment.get_template(template).render(context)


def _data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
