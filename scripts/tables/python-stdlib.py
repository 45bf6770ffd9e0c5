"""Regenerates the table of Python's standard modules and their members.

Usage: python3 scripts/tables/python-stdlib.py TYPESHED_STDLIB MODULE_LISTS INTERPRETER...

TYPESHED_STDLIB is mypy/typeshed/stdlib in the mypy package, and MODULE_LISTS is stdlib_list/lists in the
stdlib-list package. Give the interpreters oldest first, and run the script with the newest. They tell what
exists here; typeshed adds other platforms and later releases. What the newest release lacks is recorded as gone.
"""

import ast
import json
import re
import subprocess
import sys
import sysconfig
from collections import defaultdict
from pathlib import Path

TABLE = Path("server/languages/python/deps/data/python-stdlib.json")
# Importing these has side effects, or their content is not an interface.
OPAQUE = re.compile(r"(_(?!_future__)|(test|idlelib|turtledemo|antigravity|this|lib2to3|pydoc_data|encodings)\b)")
# Classes whose members are called without an instance.
CLASSES = """datetime.date datetime.datetime datetime.time datetime.timedelta datetime.timezone decimal.Decimal
fractions.Fraction http.HTTPStatus pathlib.Path pathlib.PurePath ssl.TLSVersion uuid.UUID zoneinfo.ZoneInfo
collections.Counter collections.OrderedDict""".split()

# Runs in each interpreter, so it keeps to old syntax.
PROBE = """
import importlib, json, sys, warnings
warnings.simplefilter("ignore")
modules, classes = json.load(sys.stdin)
found = {}
for name in modules + classes:
    try:
        if name in classes:
            owner, member = name.rsplit(".", 1)
            found[name] = dir(getattr(importlib.import_module(owner), member))
        else:
            module = importlib.import_module(name)
            found[name] = dir(module) + list(getattr(module, "__all__", []))
    except BaseException:
        pass
sys.stdout.write("\\n" + json.dumps(found))
"""


def release(text):
    return tuple(int(part) for part in text.split("."))


def holds(test, version):
    """Whether a stub's condition holds in `version`, or None when that depends on the platform."""
    if isinstance(test, ast.BoolOp):
        results = [holds(value, version) for value in test.values]
        decisive = isinstance(test.op, ast.Or)
        return decisive if decisive in results else None if None in results else not decisive
    if isinstance(test, ast.Compare) and ast.unparse(test.left) == "sys.version_info":
        return (version >= ast.literal_eval(test.comparators[0])) == isinstance(test.ops[0], ast.GtE)
    return None


class Stubs:
    def __init__(self, folder):
        self.files = {
            ".".join(file.relative_to(folder).with_suffix("").parts).removesuffix(".__init__"): file
            for file in folder.rglob("*.pyi")
        }
        spans = re.findall(r"^([\w.]+): ([\d.]+)-([\d.]*)", (folder / "VERSIONS").read_text(), re.M)
        self.newest = max(release(first) for _, first, _ in spans)
        self.last = {name: last for name, _, last in spans if last}

    def is_current(self, module):
        return module in self.files and not any(f"{module}.".startswith(f"{gone}.") for gone in self.last)

    def statements(self, body, is_live=True):
        for node in body:
            if isinstance(node, ast.If):
                verdict = holds(node.test, (*self.newest, 99))
                yield from self.statements(node.body, is_live and verdict is not False)
                yield from self.statements(node.orelse, is_live and verdict is not True)
            else:
                yield node, is_live

    def members(self, name):
        """Each member of a module or class, with whether the newest release has it."""
        module, _, member = name.rpartition(".") if name in CLASSES else (name, "", "")
        body = ast.parse(self.files[module].read_text()).body if module in self.files else []
        if member:
            body = [inner for node in body if getattr(node, "name", "") == member for inner in node.body]
        for node, is_live in self.statements(body):
            if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
                package = module if self.files[module].stem == "__init__" else module.rpartition(".")[0]
                source = f"{package}.{node.module}" if node.level else node.module
                yield from ((inner, is_live and live) for inner, live in self.members(source))
            elif isinstance(node, (ast.Import, ast.ImportFrom)):
                yield from ((alias.name, is_live) for alias in node.names if alias.asname == alias.name)
            else:
                yield from ((bound, is_live) for bound in bound_by(node))


def bound_by(node):
    if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
        return [node.name]
    if isinstance(node, (ast.Import, ast.ImportFrom)):
        return [alias.asname or alias.name.partition(".")[0] for alias in node.names]
    targets = getattr(node, "targets", [getattr(node, "target", None)])
    if [getattr(target, "id", "") for target in targets] == ["__all__"]:
        return [item.value for item in ast.walk(node) if isinstance(item, ast.Constant)]
    return [target.id for target in targets if isinstance(target, ast.Name)]


def names_in_source(module):
    """What the running release binds in any branch, which covers other platforms' helpers."""

    def visit(body):
        for node in body:
            if isinstance(node, (ast.If, ast.Try, ast.ExceptHandler)):
                if "__main__" not in ast.unparse(getattr(node, "test", ast.Pass())):
                    yield from visit(node.body + getattr(node, "orelse", []) + getattr(node, "handlers", []))
            else:
                yield from bound_by(node)

    base = Path(sysconfig.get_path("stdlib"), *module.split("."))
    files = [file for file in (base.with_suffix(".py"), base / "__init__.py") if file.is_file()]
    return {name for file in files for name in visit(ast.parse(file.read_bytes()).body)}


def probe(interpreter, modules):
    question = json.dumps([modules, CLASSES])
    run = subprocess.run([interpreter, "-ESB", "-c", PROBE], input=question, capture_output=True, text=True, check=True)
    return json.loads(run.stdout.rpartition("\n")[2])


def public(names):
    return " ".join(sorted(name for name in names if str(name).isidentifier() and not name.startswith("_")))


def main(typeshed, lists, *interpreters):
    stubs = Stubs(Path(typeshed))
    last_listed = {}
    for file in sorted(Path(lists).glob("*.txt"), key=lambda file: release(file.stem)):
        last_listed.update(dict.fromkeys(file.read_text().split(), file.stem))
    newest_list = max(last_listed.values(), key=release)
    # Later lists leave out the regression tests, which are still there.
    last_listed["test"] = newest_list
    modules = sorted(
        name
        for name in {*last_listed, *stubs.files}
        if all(part.isidentifier() for part in name.split("."))
        and not ("." in name and (OPAQUE.match(name) or re.search(r"\.(tests?|__\w+__)\b", name)))
    )
    readable = [name for name in modules if not OPAQUE.match(name)]
    ever = defaultdict(set)
    for interpreter in interpreters:
        latest = probe(interpreter, readable)
        for name, members in latest.items():
            ever[name].update(members)

    rows = {}
    for name in modules + CLASSES:
        row = rows[name] = {"isClass": True} if name in CLASSES else {}
        is_listed = last_listed.get(name) == newest_list and name not in stubs.last
        if not (row or is_listed or name in latest or stubs.is_current(name)):
            row["last"] = stubs.last.get(name) or last_listed.get(name) or stubs.last[name.partition(".")[0]]
        # Only a module that has stubs and ran here, or never can, is known on every platform.
        if OPAQUE.match(name) or not (name in stubs.files or name in CLASSES):
            continue
        typed = list(stubs.members(name))
        current = {member for member, is_live in typed if is_live} | {*latest.get(name, [])} | names_in_source(name)
        row["members"] = public(current)
        if gone := public((ever[name] | {member for member, _ in typed}) - current):
            row["gone"] = gone
    lines = ",\n".join(f"{json.dumps(name)}:{json.dumps(row, separators=',:')}" for name, row in rows.items())
    TABLE.write_text(f'{{"newest":"{".".join(map(str, stubs.newest))}","modules":{{\n{lines}\n}}}}\n')


main(*sys.argv[1:])
