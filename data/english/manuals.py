"""The documentation of pinned packages: technical prose to tune on, and the terms that programmers share."""

import re
import subprocess
import sys
import tarfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ngramkit.linting import markup

MANUALS = [
    {"django": "5.2.7", "pytest": "8.4.1", "pydantic": "2.11.7", "mkdocs": "1.6.1"},
    {"sphinx": "8.2.3", "scrapy": "2.13.3", "celery": "5.5.3", "tox": "4.30.2", "aiohttp": "3.12.15", "pip": "25.2"},
]
# These are read without the marks around their code, as people write in chat, tickets and changelogs.
UNMARKED_MANUALS = {
    **{"coverage": "7.19.0", "dnspython": "2.9.2", "gunicorn": "27.0.1", "pygments": "3.0.0", "pyserial": "3.5"},
    **{"rdflib": "7.6.0", "scapy": "2.8.0", "setuptools": "84.2.1", "sqlalchemy": "2.1.11", "supervisor": "4.3.0"},
}
ROLES = r":[\w:]+:(?=`)|`~[\w.]+\."  # Sphinx's, and the part of a name that it does not print.
INLINE_MARKUP, ALL_MARKUP = rf"{ROLES}|(?<!`)``?(?!`)", rf"{ROLES}|`"  # With the first, fences stay.
FEWEST_PROJECTS = 3  # A word that so many use is neither a typo nor one project's own.


def shared_terms(work: Path) -> set[str]:
    """The words that several projects use in their prose."""
    projects = Counter()
    for package, version in (MANUALS[0] | MANUALS[1] | UNMARKED_MANUALS).items():
        text = " ".join(manuals(work, {package: version}, without=INLINE_MARKUP)).lower()
        projects.update({run.strip('.,;:!?()"') for run in text.split()})
    return {word for word, count in projects.items() if count >= FEWEST_PROJECTS and re.fullmatch("[a-z]{2,}", word)}


def manuals(work: Path, packages: dict[str, str], without: str = "") -> list[str]:
    """The paragraphs of the packages' documentation, once what matches a pattern is taken out."""
    parsed = (
        (markup.markdown if name.endswith(".md") else markup.restructured_text)(re.sub(without, "", text))
        for name, text in manual_files(work, packages)
    )
    return [" ".join(paragraph.split()) for paragraphs in parsed for paragraph in paragraphs]


def manual_files(work: Path, packages: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Each file's name and text."""
    for package, version in packages.items():
        archive = work / f"{package}-{version}.tar.gz"
        if not archive.exists():
            wanted = ["--no-deps", "--no-binary", package, "-d", work, f"{package}=={version}"]
            subprocess.run([sys.executable, "-m", "pip", "download", *wanted], check=True)
        with tarfile.open(archive) as files:
            for member in sorted(files, key=lambda member: member.name):
                is_manual = re.search(r"/docs?/.*\.(md|rst|txt)$", member.name)
                if is_manual and not re.search("release|change|announce", member.name):
                    yield member.name, files.extractfile(member).read().decode()
