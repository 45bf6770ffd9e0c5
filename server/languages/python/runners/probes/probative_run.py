"""Where the sandbox is, and whether a test is under way. It imports little, since every process loads it."""

import os
import sys

from probative_settings import PROJECT, PROJECT_VIEW, SANDBOX

HERE = os.path.dirname(os.path.abspath(__file__))
SCRATCH = os.path.dirname(HERE)
INSIDE_TEST = "PROBATIVE_INSIDE_TEST"

_is_inside_test = INSIDE_TEST in os.environ


def watches(runner):
    return os.path.isdir(os.path.join(SCRATCH, runner))


def is_inside_test():
    """A runner that a test starts, in this process or another, is that test's own business."""
    return _is_inside_test


def set_inside_test(is_inside):
    global _is_inside_test
    _is_inside_test = is_inside
    if is_inside:
        os.environ[INSIDE_TEST] = "1"
    else:
        os.environ.pop(INSIDE_TEST, None)


def relative_to(folder, path):
    """`path` from `folder`, or None when it lies outside."""
    if os.path.normcase(path + os.sep).startswith(os.path.normcase(folder + os.sep)):
        return path[len(folder) + 1 :]
    return None


def is_installed(path):
    return "site-packages" in path or "dist-packages" in path


def in_working_tree(path):
    """An absolute `path` from the root of the user's own tree, if it leads to the project's code there."""
    if relative_to(SANDBOX, path) is not None or is_installed(path):
        return None
    if relative_to(os.path.dirname(os.path.dirname(os.__file__)), path) is not None:
        return None
    real = os.path.realpath(path)
    return relative_to(PROJECT_VIEW, real) or relative_to(PROJECT, real)


def append_line(file, line, os_open=os.open, write=os.write, close=os.close):
    """The functions are bound early, since tests replace them."""
    descriptor = os_open(file, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    try:
        write(descriptor, (line + "\n").encode("utf-8", "replace"))
    finally:
        close(descriptor)


_hits = set()
_marks_folder = os.path.join(SCRATCH, "coverage")
_running = []


def _note(line, getpid=os.getpid):
    append_line("{}{}{}.jsonl".format(_marks_folder, os.sep, getpid()), line)


def _reach(mark):
    if mark not in _hits:
        _hits.add(mark)
        _note('{{"hit": {}}}'.format(mark))


def note_marks():
    """In a run with coverage, the changed code calls `sys.probative_reach`. See questions/coverage/tool.ts."""
    if os.path.isdir(_marks_folder):
        sys.probative_reach = _reach
        _note('{"tests": []}')


def set_running_test(name):
    """`name` is the JSON of a test's file and titles, or None between tests. Returns the name that it replaces."""
    if _hits:
        _hits.clear()
        _note('{{"tests": [{}]}}'.format("".join(_running)))
    earlier = _running[0] if _running else None
    _running[:] = [name] if name else []
    return earlier
