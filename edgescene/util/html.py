"""HTML reports from Jinja2 templates. Each is one file, runs no script and loads nothing."""

import base64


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
