"""Reports each pytest test. With xdist, each worker reports its own."""

import os
import re
import sys

from probative_events import Events, describe, with_doctest_summary, with_other_missing_names
from probative_fork import fork_for_each_run, report_imports
from probative_run import is_inside_test, relative_to, set_inside_test, set_running_test
from probative_settings import PROJECT_VIEW, SANDBOX, SOURCE_FOLDERS

NO_TESTS_COLLECTED = 5
# A replay runs every test, waits for nobody and rewrites no expectation.
OPTIONS = {
    "maxfail": 0,
    "continue_on_collection_errors": True,
    "stepwise": False,
    "stepwise_skip": False,
    "usepdb": False,
    "trace": False,
    "looponfail": False,
    "update_snapshots": False,
    "snapshot_update": False,
    "force_regen": False,
    "regen_all": False,
}
# Workers would cost more than they save on a few tests, and hide which failure came first.
SELECTION_OPTIONS = {"numprocesses": 0, "dist": "no", "distload": False, "tx": [], "cov_fail_under": 0}


def attach(config_module):
    """PYTEST_PLUGINS would reach the pytest runs that tests start, and break those that lose our PYTHONPATH."""
    manager = config_module.PytestPluginManager
    consider_env = manager.consider_env

    def consider_env_and_probe(self):
        consider_env(self)
        if not is_inside_test() and not self.has_plugin("probative"):
            self.register(Probe(), "probative")

    manager.consider_env = consider_env_and_probe


def wrapper(function):
    """What `pytest.hookimpl` does, which can't be imported while pytest itself is loading."""
    function.pytest_impl = {"hookwrapper": True, "tryfirst": True}
    return function


def path_of(node):
    return str(getattr(node, "path", None) or node.fspath)


def identify(item):
    file = path_of(item)
    suites = item.nodeid.partition("::")[2].partition("[")[0].split("::")[:-1]
    # xdist adds a test's group to its id, but not to its name.
    titles = [suite for suite in suites if suite != "()"] + [item.name]
    defined_in, line = item.location[:2]
    is_here = line is not None and os.path.basename(defined_in) == os.path.basename(file)
    return {"file": file, "titles": titles, "line": line + 1 if is_here else None}


def underlying(error):
    """pytest wraps what an import raised."""
    while type(error).__name__ in ("CollectError", "ConftestImportFailure") and (error.__cause__ or error.__context__):
        error = error.__cause__ or error.__context__
    return error


def added_module_in(skip):
    """The module that `importorskip` missed, if the user's tree has it and the sandbox does not."""
    name = re.search(r"could not import '([\w.]+)'", str(skip))
    if not name:
        return None
    package, _, module = name.group(1).rpartition(".")
    stems = [os.path.join(folder, *name.group(1).split(".")) for folder in SOURCE_FOLDERS]
    for folder in getattr(sys.modules.get(package), "__path__", []):
        stems.append(os.path.join(relative_to(SANDBOX, folder) or "", module))
    places = [stem + end for stem in stems for end in ("", ".py")]
    has = [any(os.path.exists(os.path.join(root, place)) for place in places) for root in (PROJECT_VIEW, SANDBOX)]
    return "ModuleNotFoundError: No module named '{}'".format(name.group(1)) if has == [True, False] else None


class Probe:
    def __init__(self):
        self.events = Events("pytest")
        self.reports = None
        self.forked_run = None

    @wrapper
    def pytest_load_initial_conftests(self):
        self.forked_run = fork_for_each_run()
        self.events = Events("pytest")
        outcome = yield
        if outcome.excinfo and type(outcome.excinfo[1]).__name__ == "ConftestImportFailure":
            self.events.load_error("", with_other_missing_names(describe(underlying(outcome.excinfo[1]))))

    @wrapper
    def pytest_cmdline_main(self, config):
        options = dict(OPTIONS, **(SELECTION_OPTIONS if self.events.selection is not None else {}))
        # Each failure is reported with its frames, and pytest's own traceback takes far longer than most tests.
        if self.forked_run or self.events.selection is not None:
            options["tbstyle"] = "no"
        vars(config.option).update((name, value) for name, value in options.items() if hasattr(config.option, name))
        yield

    @wrapper
    def pytest_collection(self, session):
        self.events.announce()
        # An id on the command line stops the whole run when the base lacks that test.
        if any("::" in str(arg) for arg in session.config.args) and self.events.selection is not None:
            files = [str(arg).partition("::")[0] for arg in session.config.args]
            session.config.args[:] = sorted(set(files), key=files.index)
        yield

    @wrapper
    def pytest_collect_file(self):
        outcome = yield
        if self.events.wanted_files is not None and not outcome.excinfo:
            for node in outcome.get_result():
                # Up to pytest 7 a package is found as a file is, and holds the other files.
                if path_of(node) not in self.events.wanted_files and type(node).__name__ != "Package":
                    # The file stays, without tests: pytest stops if one that the command names is missing.
                    node.collect = list

    @wrapper
    def pytest_make_collect_report(self, collector):
        outcome = yield
        if outcome.excinfo:
            return
        report = outcome.get_result()
        caught = getattr(getattr(report, "call", None), "excinfo", None)
        if report.failed:
            message = describe(underlying(caught.value)) if caught else str(report.longrepr)
            self.events.load_error(path_of(collector), with_other_missing_names(message))
        elif report.skipped and added_module_in(report.longrepr):
            self.events.load_error(path_of(collector), added_module_in(report.longrepr))

    @wrapper
    def pytest_runtestloop(self, session):
        if self.forked_run is not None:
            report_imports()
        if self.events.selection is not None:
            session.items[:] = [item for item in session.items if self.events.wants(identify(item))]
        yield

    @wrapper
    def pytest_fixture_setup(self, fixturedef):
        """A fixture of a wider scope runs during the first test that needs it, and serves the later ones too."""
        is_shared = fixturedef.scope != "function"
        test = set_running_test(None) if is_shared else None
        yield
        if is_shared:
            set_running_test(test)

    def pytest_sessionfinish(self, session):
        # A filter that matches nothing, or a base that lacks the selected tests, is no failure of the run.
        if session.exitstatus == NO_TESTS_COLLECTED:
            session.exitstatus = 0

    @wrapper
    def pytest_runtest_protocol(self, item):
        started = self.events.start(identify(item))
        self.reports = []
        set_inside_test(True)
        outcome = yield
        set_inside_test(False)
        reports, self.reports = self.reports, None
        if not outcome.excinfo:
            self.events.finish(started, *result_of(reports))

    @wrapper
    def pytest_runtest_makereport(self, call):
        outcome = yield
        error = call.excinfo and call.excinfo.value
        # A doctest's and a missing fixture's own reports say more than their exceptions.
        if error is not None and not outcome.excinfo and type(error).__module__ not in ("doctest", "_pytest.doctest"):
            if type(error).__name__ != "FixtureLookupError" and outcome.get_result().failed:
                outcome.get_result().probative_message = describe(error)

    def pytest_runtest_logreport(self, report):
        if self.reports is not None:
            self.reports.append(report)


def message_of(report):
    return getattr(report, "probative_message", None) or with_doctest_summary(str(report.longrepr))


def result_of(reports):
    """One outcome from those of set-up, subtests, call and tear-down."""
    failures = [message_of(each) for each in reports if each.failed]
    if failures:
        return "failed", next((each for each in failures if each.startswith("AssertionError")), failures[0])
    own = [each for each in reports if each.when != "teardown" and not hasattr(each, "context")]
    # A test that is expected to fail can't fail the check, whichever way it goes.
    if own and own[-1].when == "call" and own[-1].passed and not hasattr(own[-1], "wasxfail"):
        return "passed", None
    missing = added_module_in(own[-1].longrepr) if own else None
    return ("failed", missing) if missing else ("skipped", None)
