"""Leads imports of the project's code into the sandbox, and notes what is read from the user's tree all the same."""

import os
import sys

from probative_run import HERE, SCRATCH, append_line, in_working_tree, is_installed, relative_to
from probative_settings import PROJECT_VIEW, SANDBOX, SOURCE_FOLDERS

OWN_NAMES = {
    name.partition(".")[0]
    for root in (PROJECT_VIEW, SANDBOX)
    for folder in SOURCE_FOLDERS
    if os.path.isdir(os.path.join(root, folder))
    for name in os.listdir(os.path.join(root, folder))
}


def into_sandbox(path):
    relative = in_working_tree(path) if isinstance(path, str) and os.path.isabs(path) else None
    return path if relative is None else os.path.normpath(os.path.join(SANDBOX, relative))


def spec_at(name, file, folders):
    from importlib.util import spec_from_file_location

    if not os.path.exists(file):
        # Returning None would let the next finder offer the user's file again.
        raise ModuleNotFoundError("No module named {!r}".format(name), name=name)
    return spec_from_file_location(name, file, submodule_search_locations=folders)


class NotifyingLoader:
    """Stands in for a module's loader until the module runs, then calls back."""

    def __init__(self, loader, callback):
        self.loader = loader
        self.callback = callback

    def __getattr__(self, name):
        return getattr(self.loader, name)

    def exec_module(self, module):
        module.__loader__ = module.__spec__.loader = self.loader
        self.loader.exec_module(module)
        self.callback(module)


class SandboxFinder:
    """Asks the other finders, and corrects what they find."""

    def __init__(self):
        self.callbacks = {}
        self.known_path = None
        self.asking = set()
        self.has_redirected = False

    def after_import(self, name, callback):
        if name in sys.modules:
            callback(sys.modules[name])
        else:
            self.callbacks[name] = callback

    def mend_path(self):
        """A .pth file or a script may add a folder of the user's tree at any time."""
        if sys.path != self.known_path:
            self.known_path = [into_sandbox(entry) for entry in sys.path]
            if sys.path != self.known_path:
                sys.path[:] = self.known_path
                self.note_redirect()

    def note_redirect(self):
        if not self.has_redirected:
            self.has_redirected = True
            self.after_import("subprocess", keep_probe_in_children)

    def ask_others(self, name, path, target):
        self.asking.add(name)
        try:
            for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
                spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
                if spec is not None:
                    return spec
            return None
        finally:
            self.asking.discard(name)

    def find_spec(self, name, path=None, target=None):
        if name in self.asking or self not in sys.meta_path:
            return None
        self.mend_path()
        is_own = name.partition(".")[0] in OWN_NAMES
        # Where an editable install has a finder of its own, the package may be named unlike its folder.
        if not (is_own or path is None or name in self.callbacks):
            return None
        spec = self.ask_others(name, path, target)
        if spec is not None and spec.has_location:
            spec = self.redirect(spec, is_own)
            if name in self.callbacks:
                spec.loader = NotifyingLoader(spec.loader, self.callbacks[name])
        return spec

    def redirect(self, spec, is_own):
        folders = spec.submodule_search_locations
        if is_own and is_installed(spec.origin):
            from probative_copies import source_of

            file = source_of(spec.origin) or spec.origin
            # What the build made, such as a compiled module, exists only in the installed copy.
            folders = folders and [os.path.dirname(file)] + list(folders)
        else:
            file = into_sandbox(spec.origin)
            folders = folders and [into_sandbox(folder) for folder in folders]
        if file == spec.origin:
            return spec
        self.note_redirect()
        return spec_at(spec.name, file, folders)


def keep_probe_in_children(subprocess):
    """A child that is given an environment of its own would import from the user's tree again."""
    start = subprocess.Popen.__init__

    def start_with_probe(self, *args, **options):
        env = options.get("env")
        if env is not None and HERE not in str(env.get("PYTHONPATH")):
            entries = [HERE] + [str(each) for each in [env.get("PYTHONPATH")] if each]
            options["env"] = dict(env, PYTHONPATH=os.pathsep.join(entries))
        start(self, *args, **options)

    start_with_probe.__wrapped__ = start
    subprocess.Popen.__init__ = start_with_probe


def note_leak(event, args, seen=set()):
    if event != "open" and event != "cpython.run_file":
        return
    try:
        file = os.fsdecode(args[0])
        if file in seen or not (file.startswith(PROJECT_VIEW) or file.endswith((".py", ".pyc"))):
            return
        seen.add(file)
        relative = in_working_tree(os.path.abspath(file))
        if relative and relative_to(PROJECT_VIEW, os.path.realpath(file)):
            folder, name = os.path.split(os.path.join(PROJECT_VIEW, relative))
            if os.path.basename(folder) == "__pycache__":
                folder, name = os.path.dirname(folder), name.partition(".")[0] + ".py"
            append_line(os.path.join(SCRATCH, "python-leaks"), os.path.join(folder, name))
    except Exception:
        # A descriptor has no name, and whatever an audit hook raises would fail the test's own call.
        pass


def install():
    finder = SandboxFinder()
    sys.meta_path.insert(0, finder)
    finder.mend_path()
    if hasattr(sys, "addaudithook"):
        sys.addaudithook(note_leak)
    return finder
