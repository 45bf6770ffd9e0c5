"""Keeps pytest after its collection, and forks it for each run. `RerunRequest` in runners/events.ts has the protocol."""

import ast
import gc
import json
import os
import random
import sys
import threading
import time
import types

from probative_run import SANDBOX, SCRATCH, relative_to

FOLDER = os.path.join(SCRATCH, "warm")
POLL_INTERVAL = 0.005
LONGEST_IDLE = 60


def may_stay_warm():
    """A fork loses every other thread, and macOS's system libraries don't survive one."""
    return os.path.isdir(FOLDER) and sys.platform == "linux" and threading.active_count() == 1


def read(file):
    with open(file, "rb") as stream:
        return stream.read()


def outline(source):
    """All of a module but the bodies of its functions."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            node.body = []
    return ast.dump(tree)


def codes_in(code, path=()):
    """Each code object inside another, under a name that stays the same when lines move."""
    counts = {}
    for inner in filter(lambda each: isinstance(each, types.CodeType), code.co_consts):
        counts[inner.co_name] = counts.get(inner.co_name, 0) + 1
        name = path + (inner.co_name, counts[inner.co_name])
        yield name, inner
        yield from codes_in(inner, name)


def reload_functions(file, old_source):
    """Gives the live functions of a file the code that it has now. Returns False if more than their bodies changed."""
    new_source = read(file)
    if new_source == old_source:
        return True
    if outline(new_source) != outline(old_source):
        return False
    old, new = [dict(codes_in(compile(each, file, "exec", dont_inherit=True))) for each in (old_source, new_source)]
    names = {code: name for name, code in old.items()}
    for function in gc.get_objects():
        if type(function) is types.FunctionType and function.__code__.co_filename == file:
            # Code that an import hook rewrote, as pytest does with tests, matches none that we compiled.
            code = new.get(names.get(function.__code__))
            if code is None or code.co_freevars != function.__code__.co_freevars:
                return False
            function.__code__ = code
    return True


def await_request(run):
    end = time.monotonic() + LONGEST_IDLE
    file = os.path.join(FOLDER, "{}.next".format(run))
    while not os.path.exists(file) and time.monotonic() < end:
        time.sleep(POLL_INTERVAL)
    return json.loads(read(file)).get("changed") if os.path.exists(file) else None


def fork_for_each_run():
    """Returns in each child. A child that can't take on the changed code exits with no report, which asks for a new process."""
    files = {vars(module).get("__file__") for module in list(sys.modules.values()) if isinstance(module, types.ModuleType)}
    own = [file for file in files if isinstance(file, str) and relative_to(SANDBOX, file) and "site-packages" not in file]
    sources = {file: read(file) for file in own if file.endswith(".py") and os.path.isfile(file)}
    # Bytecode is matched to its source by size and whole seconds.
    sys.dont_write_bytecode = True
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    seed, changed, run = random.getstate(), set(), 0
    while True:
        sys.stdout.flush()
        child = os.fork()
        if child == 0:
            random.setstate(seed)
            try:
                if all(reload_functions(file, sources[file]) for file in changed & set(sources)):
                    return
            except (SyntaxError, OSError):
                pass
            os._exit(1)
        status = os.waitpid(child, 0)[1]
        status = os.WEXITSTATUS(status) if os.WIFEXITED(status) else 128 + os.WTERMSIG(status)
        with open(os.path.join(FOLDER, "{}.ended".format(run)), "w") as ended:
            ended.write(str(status))
        more = await_request(run)
        if more is None:
            os._exit(status)
        changed.update(more)
        run += 1
