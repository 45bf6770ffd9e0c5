"""Keeps a Makefile or a nox session from installing. `pip install -e .` would tie the user's environment to the sandbox."""

import os
import sys

from probative_run import is_inside_test
from probative_settings import STARTED_AT


def is_made_by_this_run():
    settings = os.path.join(sys.prefix, "pyvenv.cfg")
    return os.path.exists(settings) and os.path.getmtime(settings) >= STARTED_AT


def attach(module):
    if is_inside_test():
        return
    if module.__name__ == "nox":
        if sys.argv[0] == "-m" or os.path.basename(sys.argv[0]).startswith("nox"):
            sys.argv.insert(1, "-R")
    elif {"install", "uninstall"} & set(sys.argv[1:]) and not is_made_by_this_run():
        print("A replay installs nothing, so this was left out: pip " + " ".join(sys.argv[1:]))
        sys.exit(0)
