"""The prose of a document, as paragraphs in the order of the source.

Code within a paragraph is kept, in backticks, as the speller leaves that alone and it parts the words around it.
"""

import re
from collections.abc import Callable, Iterator
from html.parser import HTMLParser
from typing import Any

FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\r?\n.*?\n\1[ \t]*\r?\n", re.DOTALL)
BLANK_LINE = re.compile(r"(?:\r\n|\r(?!\n)|\n)\s*[\r\n]")
CODE = "`_`"
HTML_CODE = {"code", "kbd", "math", "samp", "tt", "var"}
HTML_CODE_BLOCKS = {"pre", "script", "style", "svg", "textarea"}
HTML_INLINE = {
    *("a", "abbr", "b", "cite", "del", "em", "font", "i", "ins"),
    *("mark", "q", "s", "small", "span", "strong", "u", "wbr"),
}
RST_SETTINGS = {
    "file_insertion_enabled": False,  # So that `include` reads nothing.
    "raw_enabled": False,
    "report_level": 5,  # Sphinx's directives and roles are errors to docutils, which skips them.
    "halt_level": 5,
    "syntax_highlight": "none",
    "line_length_limit": 1 << 30,
}


def plain(source: str) -> Iterator[str]:
    yield from BLANK_LINE.split(source)


def markdown(source: str) -> Iterator[str]:
    from markdown_it import MarkdownIt

    for block in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(FRONT_MATTER.sub("", source)):
        if block.type == "html_block":
            yield from html(block.content)
        elif block.type == "inline" and not block.content.startswith((":::", "!!!", "???", "$$")):  # MkDocs' and maths.
            yield from html("".join(map(_as_html, block.children or [])))


def _as_html(token: Any) -> str:
    """Markdown may hold tags, such as <code>, which only the HTML parser can pair."""
    if token.type in ("text", "image"):
        return str(token.content).replace("&", "&amp;").replace("<", "&lt;")
    if token.type == "html_inline":
        return str(token.content)
    return {"code_inline": CODE, "softbreak": "\n", "hardbreak": "\n"}.get(token.type, "")


def html(source: str) -> Iterator[str]:
    parser = _HtmlProse()
    parser.feed(source)
    parser.close()
    yield from parser.paragraphs


class _HtmlProse(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self._parts: list[list[str]] = [[]]
        self._open_code: list[str] = []

    @property
    def paragraphs(self) -> list[str]:
        return ["".join(parts) for parts in self._parts]

    def handle_starttag(self, tag: str, attrs: Any) -> None:
        if tag in HTML_CODE | HTML_CODE_BLOCKS:
            self._add(CODE if tag in HTML_CODE else f" {CODE} ")
            self._open_code.append(tag)
        else:
            self._part_words(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag in self._open_code:
            del self._open_code[self._open_code.index(tag) :]
        else:
            self._part_words(tag)

    def handle_data(self, data: str) -> None:
        self._add(data)

    def _part_words(self, tag: str) -> None:
        if tag in ("br", "sub", "sup"):
            self._add("\n")
        elif tag not in HTML_INLINE:
            self._parts.append([])

    def _add(self, text: str) -> None:
        if not self._open_code:
            self._parts[-1].append(text)


def restructured_text(source: str) -> Iterator[str]:
    from docutils import frontend, nodes, utils
    from docutils.parsers.rst import Parser

    def text_of(node: Any) -> str:
        if isinstance(node, nodes.Text):
            return node.astext()
        # The text of a reference by name is the name, which must go on matching its target.
        is_link_text = isinstance(node, nodes.reference) and "refuri" in node and "name" in node
        if isinstance(node, nodes.emphasis | nodes.strong) or is_link_text:
            return "".join(map(text_of, node.children))
        return "" if isinstance(node, nodes.target) else CODE

    def paragraphs_of(node: Any) -> Iterator[str]:
        if isinstance(node, nodes.paragraph | nodes.title | nodes.term | nodes.line | nodes.caption | nodes.rubric):
            yield "".join(map(text_of, node.children))
        elif not isinstance(node, nodes.system_message | nodes.TextElement | nodes.Text):
            for child in node.children:
                yield from paragraphs_of(child)

    settings = frontend.get_default_settings(Parser)
    vars(settings).update(RST_SETTINGS)
    document = utils.new_document("", settings)
    Parser().parse(source, document)
    yield from paragraphs_of(document)


PARSERS: dict[str, Callable[[str], Iterator[str]]] = {
    **dict.fromkeys([".md", ".markdown", ".mdx"], markdown),
    **dict.fromkeys([".rst", ".rest"], restructured_text),
    **dict.fromkeys([".html", ".htm", ".xhtml"], html),
    **dict.fromkeys([".txt", ".text"], plain),
}
