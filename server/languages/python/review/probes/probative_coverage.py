"""Is a `sitecustomize` of a run with coverage. It notes each line of the changed functions once for each test."""

import atexit
import dis
import json
import os
import sys
import threading
from importlib.machinery import PathFinder
from importlib.util import module_from_spec

HERE = os.path.dirname(os.path.abspath(__file__))
with open(os.path.join(HERE, "settings.json"), encoding="utf-8") as stream:
    SETTINGS = json.load(stream)
WATCHED = {os.path.normcase(os.path.realpath(each["path"])): file for file, each in SETTINGS.items()}

files = {}
codes = {}
noted = set()
tests = []


def write(record, os_write=os.write, dumps=json.dumps):
    """The functions are bound early, since tests replace them."""
    os_write(log, (dumps(record) + "\n").encode())


def on_line(frame, event, _):
    place = (files[frame.f_code.co_filename], frame.f_lineno)
    if event == "line" and place not in noted:
        noted.add(place)
        write({"file": place[0], "line": place[1], "tests": tests})
    return on_line


def is_asked_about(code, file):
    """Tracing lines is slow, so only the changed functions pay for it. Each is kept, so that its id stays its own."""
    if id(code) not in codes:
        lines = [line for _, line in dis.findlinestarts(code) if line]
        codes[id(code)] = code, any(first <= line <= last for first, last in SETTINGS[file]["spans"] for line in lines)
    return codes[id(code)][1]


def on_call(frame, _event, _, realpath=os.path.realpath, normcase=os.path.normcase):
    name = frame.f_code.co_filename
    if name not in files:
        files[name] = WATCHED.get(normcase(realpath(name)))
    return on_line if files[name] and is_asked_about(frame.f_code, files[name]) else None


def check_tracer():
    """A stack overflow drops the tracer. A debugger or coverage.py takes the one place that there is for it."""
    if sys.gettrace() is None and tests:
        write({"untraced": tests})
        sys.settrace(on_call)
    elif sys.gettrace() is not on_call:
        write({"displaced": True})


def follow_tests(events):
    finish = events.finish

    def finish_and_mark(self, started, outcome, *rest):
        check_tracer()
        tests[:] = [[started["file"]] + started["titles"]] if outcome == "unfinished" else []
        noted.clear()
        return finish(self, started, outcome, *rest)

    events.finish = finish_and_mark


def run_next_sitecustomize():
    spec = PathFinder.find_spec("sitecustomize", sys.path[sys.path.index(HERE) + 1 :])
    if spec and spec.loader:
        sys.modules["sitecustomize"] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules["sitecustomize"])


run_next_sitecustomize()
if "probative_run" in sys.modules and not sys.modules["probative_run"].is_inside_test():
    follow_tests(__import__("probative_events").Events)
# Last, since an empty log says that no line ran.
log = os.open(os.path.join(HERE, "{}.jsonl".format(os.getpid())), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
atexit.register(check_tracer)
threading.settrace(on_call)
sys.settrace(on_call)
