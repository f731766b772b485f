"""Renders self-contained HTML pages from Jinja2 templates, with fonts and images inlined."""

import base64
from functools import partial
from pathlib import Path

import jinja2

from makeaface.art.svg import build_picture_code_svg, load_symbol_svg
from makeaface.locales import Translator
from makeaface.reports.formatting import get_count_label

_PACKAGE_DIRECTORY = Path(__file__).parent
_FONT_DIRECTORY = _PACKAGE_DIRECTORY.parent / "art" / "assets" / "fonts"
_FONT_FILE_NAMES_BY_WEIGHT = {400: "letters-regular.ttf", 700: "letters-bold.ttf"}


def render_page(template_name: str, translator: Translator, **context: object) -> str:
    """Render a template from `templates/`. Every interpolated value is HTML-escaped."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_PACKAGE_DIRECTORY / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals["translate"] = translator
    environment.filters["date"] = translator.format_date
    environment.filters["score"] = translator.format_number
    environment.globals["get_count_label"] = partial(get_count_label, translator=translator)
    environment.filters["picture_code_uri"] = lambda code: _encode_svg_uri(
        build_picture_code_svg(code)
    )
    environment.filters["symbol_uri"] = lambda target: _encode_svg_uri(load_symbol_svg(target))
    font_uris = {
        weight: _encode_data_uri("font/ttf", (_FONT_DIRECTORY / file_name).read_bytes())
        for weight, file_name in _FONT_FILE_NAMES_BY_WEIGHT.items()
    }
    template = environment.get_template(template_name)
    return template.render(language=translator.language, font_uris=font_uris, **context)


def _encode_svg_uri(svg: str) -> str:
    return _encode_data_uri("image/svg+xml", svg.encode())


def _encode_data_uri(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
