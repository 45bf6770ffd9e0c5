"""Reports each unittest test, under any runner that runs a TestSuite, as Django's does. Subtests count for their test."""

import linecache
import os
import re
import sys
import traceback

from probative_events import Events, describe, is_project_file, with_other_missing_names
from probative_run import is_inside_test, set_inside_test

events = Events("unittest")
recorders = []


def attach(suite_module):
    run = suite_module.TestSuite.run

    def run_and_report(suite, result, *args, **options):
        if is_inside_test() or any(recorder.is_running for recorder in recorders):
            return run(suite, result, *args, **options)
        with Recorder(result, prune(suite)):
            return run(suite, result, *args, **options)

    suite_module.TestSuite.run = run_and_report


def is_load_failure(test):
    return type(test).__name__ == "_FailedTest"


def identify(test):
    doctest = getattr(test, "_dt_test", None)
    if doctest:
        line = None if doctest.lineno is None else doctest.lineno + 1
        return {"file": os.path.realpath(doctest.filename), "titles": [doctest.name], "line": line}
    kind = type(test)
    file = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
    name = getattr(test, "_testMethodName", None)
    if not name or not is_project_file(file):
        return {"file": "", "titles": [test.id()]}
    return {"file": os.path.abspath(file), "titles": [kind.__name__, name]}


def prune(suite):
    """Takes the tests that are not selected out of `suite`, and gives those that stay."""
    kept, tests = [], []
    for member in suite._tests:
        if hasattr(member, "_tests"):
            tests.extend(prune(member))
        elif member is not None and (is_load_failure(member) or events.wants(identify(member))):
            tests.append(member)
        else:
            continue
        kept.append(member)
    suite._tests[:] = kept
    return tests


def report_load_error(message):
    """Whether the message shows which test module failed to load."""
    files = [file for file in re.findall(r'File "(.+)", line \d+(?:, in <module>)?$', message, re.M) if is_project_file(file)]
    if files:
        file = os.path.abspath(files[0])
        scope = os.path.dirname(file) if os.path.basename(file) == "__init__.py" else file
        events.load_error(scope, with_other_missing_names(message))
    return bool(files)


def report_crash(error):
    """A test module that is run as a script, or named on the command line, takes the process with it if it fails to load."""
    frames = traceback.extract_tb(error.__traceback__)
    if recorders or not frames:
        return
    loaders = [at for at, frame in enumerate(frames) if frame[0].endswith(os.path.join("unittest", "loader.py"))]
    if loaders or re.search(r"\bunittest\.main\(", "".join(linecache.getlines(frames[0][0]))):
        summary = "".join(traceback.format_exception_only(type(error), error))
        report_load_error(summary + "".join(traceback.format_list(frames[loaders[0] if loaders else 0 :])))


class Recorder:
    """Listens to a result object while a suite runs."""

    HOOKS = "startTest stopTest addError addFailure addSubTest addSkip addExpectedFailure addUnexpectedSuccess".split()

    def __init__(self, result, tests):
        self.result = result
        self.tests = tests
        self.is_running = False
        self.current = self.started = None
        self.failures = []
        self.is_skipped = False

    def __enter__(self):
        recorders[:] = [self]
        self.is_running = True
        events.announce()
        self.result.failfast = False
        self.hooks = [name for name in self.HOOKS if hasattr(self.result, name)]
        for name in self.hooks:
            setattr(self.result, name, self.listening(getattr(self, name), getattr(self.result, name)))

    def __exit__(self, *_):
        self.is_running = False
        for name in self.hooks:
            delattr(self.result, name)

    @staticmethod
    def listening(listener, original):
        def both(*args):
            listener(*args)
            return original(*args)

        return both

    def startTest(self, test):
        self.current, self.failures, self.is_skipped = test, [], False
        self.started = None if is_load_failure(test) else events.start(identify(test))
        set_inside_test(True)

    def stopTest(self, test):
        set_inside_test(False)
        # An interrupt or an exit also ends up here, and is no pass.
        if self.started and not isinstance(sys.exc_info()[1], KeyboardInterrupt):
            asserted = [each for each in self.failures if each.startswith("AssertionError")]
            outcome = "failed" if self.failures else "skipped" if self.is_skipped else "passed"
            events.finish(self.started, outcome, next(iter(asserted + self.failures), None))
        self.current = self.started = None

    def addError(self, test, error):
        message = describe(error[1])
        if is_load_failure(test):
            # A name on the command line may be one that was taken out of the base.
            if not report_load_error(re.sub(r"^ImportError: (Failed to import)", r"\1", message)) and events.selection is None:
                events.finish(events.start(identify(test)), "failed", message)
        elif self.current:
            self.failures.append(message)
        else:
            self.finish_group(test, "failed", message)

    addFailure = addError

    def addSubTest(self, test, subtest, error):
        if error:
            self.failures.append("{}\nIn {}".format(describe(error[1]), subtest))

    def addSkip(self, test, reason):
        if self.current is None:
            self.finish_group(test, "skipped", None)
        elif test is self.current:
            self.is_skipped = True

    def addExpectedFailure(self, test, error):
        self.is_skipped = True

    def addUnexpectedSuccess(self, test):
        self.failures.append("It is marked as an expected failure, and passed.")

    def finish_group(self, holder, outcome, message):
        """The tests of a class or module whose set-up failed are never started. Nor, in Python 3.12.1, is a skipped one."""
        group = re.match(r"setUp(?:Class|Module) \((.+)\)", getattr(holder, "description", ""))
        for test in self.tests:
            kind = type(test)
            if test is holder or (group and group.group(1) in (kind.__module__, kind.__module__ + "." + kind.__qualname__)):
                events.finish(events.start(identify(test)), outcome, message)
