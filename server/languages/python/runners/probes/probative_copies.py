"""Finds the source of a module that was installed as a copy of the project, as by `pip install .` or tox."""

import os
import re
from functools import lru_cache

from probative_run import SCRATCH, append_line
from probative_settings import DISTRIBUTIONS, PROJECT, PROJECT_VIEW, SANDBOX, SOURCE_FOLDERS


def read(file):
    try:
        with open(file, encoding="utf-8", errors="replace") as stream:
            return stream.read()
    except OSError:
        return ""


def is_own_distribution(info):
    name = re.sub(r"[-_.]+", "-", os.path.basename(info).partition("-")[0]).lower()
    origin = read(os.path.join(info, "direct_url.json"))
    return name in DISTRIBUTIONS or any(
        root.replace(os.sep, "/") + end in origin for root in (PROJECT, SANDBOX) for end in '/"'
    )


@lru_cache(maxsize=None)
def own_files(site):
    """The files that the project's own distributions installed, or None where one keeps no record of them."""
    infos = [os.path.join(site, name) for name in os.listdir(site) if name.endswith((".dist-info", ".egg-info"))]
    records = [read(os.path.join(info, "RECORD")) for info in infos if is_own_distribution(info)]
    if not all(records):
        return None
    return {line.partition(",")[0] for record in records for line in record.splitlines()}


def is_same(file, other):
    return os.path.isfile(other) and read(file) == read(other) != ""


def source_of(file):
    """Its place in the sandbox, which is empty on the base if the change adds it. None for another project's file."""
    match = re.match(r"(.*(?:site|dist)-packages)[\\/](.+)", file)
    if not match:
        return None
    site, relative = match.groups()
    recorded = own_files(site)
    is_recorded = recorded is None or relative.replace(os.sep, "/") in recorded
    if not file.endswith(".py"):
        if is_recorded:
            append_line(os.path.join(SCRATCH, "python-compiled"), file)
        return None
    for folder in SOURCE_FOLDERS:
        source, original = (os.path.normpath(os.path.join(root, folder, relative)) for root in (SANDBOX, PROJECT_VIEW))
        if is_recorded and (os.path.isfile(source) or os.path.isfile(original)):
            return source
        # A package that was copied in by hand has no record.
        if is_same(file, original):
            return source
    return None
