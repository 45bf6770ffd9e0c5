"""Is the first `sitecustomize` of a run with coverage. It notes each line of the watched files once for each test."""

import atexit
import json
import os
import sys
import threading
from importlib.machinery import PathFinder
from importlib.util import module_from_spec

HERE = os.path.dirname(os.path.abspath(__file__))
with open(os.path.join(HERE, "settings.json"), encoding="utf-8") as stream:
    WATCHED = {os.path.normcase(os.path.realpath(path)): file for file, path in json.load(stream).items()}

log = os.open(os.path.join(HERE, "{}.jsonl".format(os.getpid())), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
files = {}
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


def on_call(frame, _event, _, realpath=os.path.realpath, normcase=os.path.normcase):
    name = frame.f_code.co_filename
    if name not in files:
        files[name] = WATCHED.get(normcase(realpath(name)))
    return files[name] and on_line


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
    spec = PathFinder.find_spec("sitecustomize", [folder for folder in sys.path if folder != HERE])
    if spec and spec.loader:
        sys.modules["sitecustomize"] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules["sitecustomize"])


run_next_sitecustomize()
if "probative_run" in sys.modules and not sys.modules["probative_run"].is_inside_test():
    follow_tests(__import__("probative_events").Events)
atexit.register(check_tracer)
threading.settrace(on_call)
sys.settrace(on_call)
