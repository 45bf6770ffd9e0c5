"""Keeps pytest before it loads any of the project's code, and forks it for each run.

`RerunRequest` in lab/runners/events.ts has the protocol. The first run imports everything itself. Later ones find the
installed packages already imported, which is most of the time that a short run takes.
"""

import gc
import importlib
import json
import os
import sys
import threading
import time
import types

from probative_run import SANDBOX, SCRATCH, is_installed, relative_to

FOLDER = os.path.join(SCRATCH, "warm")
IMPORTS = os.path.join(FOLDER, "imports.json")
POLL_INTERVAL = 0.005
LONGEST_IDLE = 60
MODULE_VARIABLES = vars(types.ModuleType)["__dict__"]


def loaded_modules():
    """The names of the installed modules that are loaded, and the top-level names of the project's own."""
    installed, own = [], set()
    for name, module in list(sys.modules.items()):
        # Anything may stand in for a module, and asking a lazy one for an attribute would load it.
        is_module = issubclass(type(module), types.ModuleType)
        file = MODULE_VARIABLES.__get__(module).get("__file__") if is_module else None
        if isinstance(file, str) and is_installed(file):
            installed.append(name)
        elif isinstance(file, str) and relative_to(SANDBOX, file) and name != "__main__":
            own.add(name.partition(".")[0])
    return installed, sorted(own)


def can_fork():
    """A fork loses every other thread, and would keep the project's modules as they were when they were loaded."""
    return threading.active_count() == 1 and not loaded_modules()[1]


def claim():
    """Only the first pytest process of a run stays, and not the workers that it starts."""
    try:
        os.mkdir(os.path.join(FOLDER, "claimed"))
        return True
    except OSError:
        return False


def report_imports():
    installed, own = loaded_modules()
    with open(IMPORTS, "w") as stream:
        json.dump({"installed": installed, "own": own, "environment": dict(os.environ)}, stream)


def replace_environment(variables):
    os.environ.clear()
    os.environ.update(variables)


def import_installed():
    """Imports what the last run did, under the variables that its conftest.py had set, and none of the project."""
    with open(IMPORTS) as stream:
        last = json.load(stream)
    os.remove(IMPORTS)
    environment = dict(os.environ)
    replace_environment(last["environment"])
    # Python refuses to import a name whose entry is None.
    blocked = [name for name in last["own"] if name not in sys.modules]
    sys.modules.update(dict.fromkeys(blocked))
    for name in last["installed"]:
        try:
            importlib.import_module(name)
        except (Exception, SystemExit):
            # It needs the project, so each run imports it.
            pass
    for name in blocked:
        del sys.modules[name]
    replace_environment(environment)
    # Each child would otherwise scan, and so copy, all of these objects whenever it collects garbage.
    if hasattr(gc, "freeze"):
        gc.freeze()


def is_asked_again(run):
    end = time.monotonic() + LONGEST_IDLE
    file = os.path.join(FOLDER, "{}.next".format(run))
    while not os.path.exists(file):
        if time.monotonic() > end:
            return False
        time.sleep(POLL_INTERVAL)
    with open(file) as stream:
        return "changed" in json.load(stream)


def fork_for_each_run():
    """Returns the run's number in each child, and None at once if the process can't stay."""
    # The libraries of macOS don't survive a fork.
    if not (sys.platform == "linux" and can_fork() and claim()):
        return None
    run = 0
    while can_fork():
        sys.stdout.flush()
        # The import system remembers which files each folder had.
        importlib.invalidate_caches()
        child = os.fork()
        if child == 0:
            return run
        status = os.waitpid(child, 0)[1]
        status = os.WEXITSTATUS(status) if os.WIFEXITED(status) else 128 + os.WTERMSIG(status)
        with open(os.path.join(FOLDER, "{}.ended".format(run)), "w") as ended:
            ended.write(str(status))
        if not is_asked_again(run):
            os._exit(status)
        if os.path.exists(IMPORTS):
            import_installed()
        run += 1
    # An exit with no report asks for a new process.
    os._exit(1)
