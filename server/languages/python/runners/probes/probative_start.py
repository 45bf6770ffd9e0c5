"""Runs first in every Python process of a replay. All probes keep to the syntax and library of Python 3.6."""

import importlib
import os
import sys

import probative_imports
from probative_run import HERE, SCRATCH, append_line, is_inside_test, note_marks, watches


def attach(probe):
    return lambda module: importlib.import_module(probe).attach(module)


def report_crash(kind, error, trace, show=sys.excepthook):
    show(kind, error, trace)
    importlib.import_module("probative_unittest").report_crash(error)


def run_shadowed_sitecustomize():
    """Ours hides the `sitecustomize` of the distribution or the project."""
    from importlib.machinery import PathFinder

    later = sys.path[sys.path.index(HERE) + 1 :] if HERE in sys.path else []
    spec = PathFinder.find_spec("sitecustomize", later)
    if spec and spec.loader:
        from importlib.util import module_from_spec

        module = sys.modules["sitecustomize"] = module_from_spec(spec)
        spec.loader.exec_module(module)


# Bytecode is matched to its source by size and whole seconds, so it stays where the sandbox can remove it.
if os.environ.get("PYTHONPYCACHEPREFIX"):
    sys.pycache_prefix = None

append_line(os.path.join(SCRATCH, "python-paths"), "\n".join(filter(os.path.isabs, sys.path)))
note_marks()
finder = probative_imports.install()
if not is_inside_test():
    finder.after_import("pip._internal.cli.main", attach("probative_installs"))
    finder.after_import("nox", attach("probative_installs"))
    if watches("pytest"):
        finder.after_import("_pytest.config", attach("probative_pytest"))
    if watches("unittest"):
        finder.after_import("unittest.suite", attach("probative_unittest"))
        sys.excepthook = report_crash
