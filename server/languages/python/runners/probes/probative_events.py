"""Writes the events of runners/events.ts, with failures in the one form that languages/python/failures.ts reads."""

import ast
import linecache
import os
import re
import sys
import time
import traceback
from json import dumps, load

from probative_run import SANDBOX, SCRATCH, append_line, is_installed, relative_to, set_running_test

RUNNER_FRAME = re.compile(r"[\\/](_pytest|pluggy|importlib)[\\/]|[\\/]unittest[\\/](case|suite|loader)\.py$|^<frozen |probative_\w+\.py$")
STARTED = int(time.time() * 1000)


class Events:
    def __init__(self, runner):
        self.folder = os.path.join(SCRATCH, runner)
        self.serial = 0
        try:
            with open(os.path.join(self.folder, "selection.json"), encoding="utf-8") as stream:
                only = load(stream)["only"]
            self.selection = {(test["file"], tuple(test["titles"])) for test in only}
        except FileNotFoundError:
            self.selection = None
        try:
            with open(os.path.join(self.folder, "stage.json"), encoding="utf-8") as stream:
                self.wanted_files = set(load(stream)["files"])
        except FileNotFoundError:
            self.wanted_files = self.selection and {file for file, _ in self.selection}

    def write(self, line, getpid=os.getpid):
        append_line("{}{}{}-{}.jsonl".format(self.folder, os.sep, STARTED, getpid()), line)

    def announce(self):
        self.write("")

    def wants(self, test):
        return self.selection is None or (test["file"], tuple(test["titles"])) in self.selection

    def start(self, test):
        self.serial += 1
        started = dict(test, type="test", serial=self.serial)
        self.finish(started, "unfinished")
        return started

    def finish(self, started, outcome, message=None):
        set_running_test(dumps([started["file"]] + started["titles"]) if outcome == "unfinished" else None)
        event = dict(started, outcome=outcome, message=message)
        self.write(dumps({key: value for key, value in event.items() if value is not None}))

    def load_error(self, scope, message):
        self.write(dumps({"type": "load-error", "file": scope, "message": message}))


def is_project_file(file):
    return relative_to(SANDBOX, os.path.abspath(file)) is not None and not is_installed(file) and os.path.isfile(file)


def describe(error):
    """The exception first, since a reason quotes the first line, then its frames and its causes."""
    parts, seen = [], set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not RUNNER_FRAME.search(frame[0])]
        summary = "".join(traceback.format_exception_only(type(error), error))
        parts.append(summary + "".join(traceback.format_list(frames)))
        parts.extend(describe(member) for member in members_of(error))
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    return "\nCaused by: ".join(part.rstrip() for part in parts)


def with_doctest_summary(message):
    mismatch = re.search(r"^Expected:\n +(.*)(?:\n .*)*\nGot:\n +(.*)", message, re.M)
    return "AssertionError: expected {}, got {}\n{}".format(*mismatch.groups(), message) if mismatch else message


def members_of(error):
    return error.exceptions if type(error).__name__.endswith("ExceptionGroup") else []


def with_other_missing_names(message):
    """Python names only the first that an import lacks. Knowing all of them saves a run for each."""
    lack = re.search(r"cannot import name '(\w+)' from '([\w.]+)'", message)
    frames = re.findall(r'File "(.+)", line (\d+), in <module>', message)
    module = lack and sys.modules.get(lack.group(2))
    if not module or not frames:
        return message
    file, line = frames[-1]
    try:
        from importlib.util import find_spec

        for node in ast.walk(ast.parse("".join(linecache.getlines(file)))):
            for alias in node.names if isinstance(node, ast.ImportFrom) and node.lineno == int(line) else []:
                is_submodule = hasattr(module, "__path__") and find_spec(module.__name__ + "." + alias.name)
                if alias.name != lack.group(1) and not is_submodule and not hasattr(module, alias.name):
                    message += "\nAlso: cannot import name '{}' from '{}'".format(alias.name, module.__name__)
    except (ImportError, SyntaxError, ValueError):
        pass
    return message
