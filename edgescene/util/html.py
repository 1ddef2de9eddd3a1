"""HTML reports from Jinja2 templates. Each is one file, which asks nothing of the network."""

import base64
import hashlib
import html
import re

from edgescene.util.escape import for_terminal
from edgescene.util.plural import counted


def render(template: str, **context: object) -> str:
    """Fill in a template, named by its path in the package, with every value escaped.

    A report extends `util/page.html`, and fills its blocks `title`, `style`, `body` and `script`.

    The filters are `data_url`, which embeds bytes, as in `jpeg | data_url('image/jpeg')`; `label`
    and `path`, which keep text in any script in order; and `counted`, as in `2 | counted('file')`.
    """
    import jinja2  # slow to load
    from markupsafe import Markup

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("edgescene", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "data_url": _data_url,
        "label": lambda text: Markup(_isolated(text)),
        "path": lambda text: Markup(_isolated_parts(str(text))),
        "counted": counted,
        "sha256": lambda text: base64.b64encode(hashlib.sha256(text.encode()).digest()).decode(),
    }
    return environment.get_template(template).render(context)


def _data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _isolated(text: str) -> str:
    """Arabic or Hebrew would otherwise change places with the words and numbers beside it."""
    escaped = re.sub(r"(?<=[_/])", "<wbr>", html.escape(for_terminal(text)))  # to break lines at
    return escaped if text.isascii() else f"<bdi>{escaped}</bdi>"


def _isolated_parts(text: str) -> str:
    """Of a path, or of a message that names one."""
    return "".join(map(_isolated, re.split(r"(/|: |\.\w+\b)", text)))
