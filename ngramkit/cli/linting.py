"""`correct --check` and `--fix`."""

from collections.abc import Sequence
from typing import Any

from ngramkit.cli.common import to_json, write
from ngramkit.cli.inputs import batches
from ngramkit.errors import NgramkitError
from ngramkit.language.model import Model
from ngramkit.linting.checking import SURE, Finding, check, check_documents
from ngramkit.linting.documents import Document, document_names
from ngramkit.spelling.speller import Speller


def lint(paths: Sequence[str], model: Model, fix: bool, as_json: bool, encoding: str, options: dict[str, Any]) -> int:
    """List the findings, and return the exit status."""
    if paths and "-" not in paths:
        findings = check(paths, model, fix=fix, encoding=encoding, **options)
    elif fix:
        raise NgramkitError("--fix: it rewrites files; name some, or drop it to have the fixed text printed")
    else:
        piped = Document.of("-", "".join(lines.typed for lines in batches((), encoding)))
        named = [Document.read(name, encoding) for name in document_names(path for path in paths if path != "-")]
        findings = check_documents([piped, *named], Speller(model, **{"threshold": SURE, **options}), fix=False)
    if as_json:
        write(map(to_json, findings))
    else:
        write(map(_line, findings))
    return int(not all(finding.is_fixed for finding in findings))


def _line(found: Finding) -> str:
    line = f"{found.file}:{found.line}:{found.column}: {' '.join(found.typed.split())} -> {found.replacement}"
    return f"{line} (fixed)" if found.is_fixed else line
