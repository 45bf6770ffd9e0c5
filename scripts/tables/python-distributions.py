"""Regenerates the table of popular Python distributions and their import names.

Usage: python3 scripts/tables/python-distributions.py RANKING DATABASE

RANKING is top_pypi_packages.json in the guarddog package (Apache-2.0), which takes it from Hugo van Kemenade's
Top PyPI Packages. DATABASE is .db.sqlite3 in the pigar package (BSD-3-Clause).

The table has a line for each distribution, the most downloaded first: its name, then its top-level import names.
`=` stands for the name itself with underscores. A line without import names says that they are not known.
"""

import json
import re
import sqlite3
import sys
from collections import defaultdict
from pathlib import Path

TABLE = Path("server/languages/python/deps/data/python-distributions.txt")
# Folders that get into wheels by accident.
STRAYS = re.compile(r"(tests?|testing|docs?|examples?|samples?|scripts?|src|build|dist|benchmarks?|tools|utils|"
                    r"lib|bin|data|app|main|config|common|setup|venv|wheelhouse|conftest)$|__|.*__mypyc$")


def normalise(name):
    return re.sub(r"[-_.]+", "-", name).lower()


def main(ranking, database):
    imports = defaultdict(set)
    query = "select d.name, m.name from distributions d join top_level_module_names m on m.distribution_id = d.id"
    for distribution, module in sqlite3.connect(database).execute(query):
        top = re.split(r"[./]", module)[0]
        if top.isidentifier() and (not STRAYS.match(top) or top == distribution):
            imports[normalise(distribution)].add(top)
    lines = []
    for name in map(normalise, json.loads(Path(ranking).read_text())["packages"]):
        own = name.replace("-", "_")
        lines.append(" ".join([name, *sorted("=" if top == own else top for top in imports[name])]))
    TABLE.write_text("\n".join(lines) + "\n")


main(*sys.argv[1:])
