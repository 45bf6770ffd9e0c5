"""Records the plain-data calls of some functions, or calls them with the inputs that settings.json holds."""

import ast
import collections
import functools
import inspect
import io
import itertools
import json
import math
import os
import re
import sys
import time
import zlib

HERE = os.path.dirname(os.path.abspath(__file__))
with open(os.path.join(HERE, "settings.json"), encoding="utf-8") as stream:
    SETTINGS = json.load(stream)

MOST_CALLS = 2000
MOST_ITEMS = 100
MOST_STEPS = 20000
# This many calls on each path are made twice, to see whether they give the same. Traced calls are too slow to repeat all.
REPEATED_CALLS = 20
LONGEST_RECORD = 3000
PLAIN = (str, bytes, int, float, list, tuple, set, dict)
EFFECT = re.compile(
    r"(socket|subprocess|shutil|ctypes|sqlite3|tempfile|webbrowser|_thread|syslog|winreg)\."
    r"|os\.(?!listdir|scandir|walk|fwalk)|builtins\.(input|breakpoint)|time\.sleep"
)
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_APPEND | os.O_TRUNC

log = os.open(os.path.join(HERE, "{}.jsonl".format(os.getpid())), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
call = {"is_open": False, "is_dropped": False}
done = set()


class Dropped(BaseException):
    """Ends a call whose result is of no use. `except Exception` does not catch it."""


def write(record, os_write=os.write, dumps=json.dumps):
    """The functions are bound early, since tests replace them."""
    line = dumps(record)
    if len(line) <= LONGEST_RECORD:
        os_write(log, (line + "\n").encode())


def encode(value, depth=0):
    kind = type(value)
    if depth > 6 or (kind in (list, tuple, set, dict) and len(value) > MOST_ITEMS):
        raise Dropped
    if value is None or kind in (bool, str) or (kind is int and abs(value) < 2**53):
        return value
    if kind is float and math.isfinite(value):
        return {"kind": "float", "value": value}
    if kind is float:
        return {"kind": "code", "text": 'float("{}")'.format(value)}
    if kind is bytes or (kind is int and abs(value) < 10**200):
        return {"kind": "code", "text": repr(value)}
    if kind is dict:
        return {"kind": "map", "entries": [[encode(part, depth + 1) for part in pair] for pair in value.items()]}
    if kind in (list, tuple, set):
        items = [encode(item, depth + 1) for item in value]
        return {"kind": kind.__name__, "items": sorted(items, key=json.dumps) if kind is set else items}
    raise Dropped


def decode(value):
    if not isinstance(value, dict):
        return value
    if value["kind"] == "float":
        return float(value["value"])
    if value["kind"] == "code":
        return float(value["text"][7:-2]) if value["text"].startswith("float") else ast.literal_eval(value["text"])
    if value["kind"] == "map":
        return {decode(key): decode(item) for key, item in value["entries"]}
    return {"list": list, "tuple": tuple, "set": set}[value["kind"]](decode(item) for item in value["items"])


def arguments_of(args, named, **more):
    positional = [dict(more, value=encode(value)) for value in args]
    return positional + [dict(more, name=name, value=encode(value)) for name, value in named.items()]


def record_calls(target, module, owner, name):
    """`owner` is a class, or None for a function of the module."""
    holder = owner or sys.modules[module]
    declared = inspect.getattr_static(holder, name)
    is_bound = owner is not None and not isinstance(declared, staticmethod)
    needs_receiver = is_bound and not isinstance(declared, classmethod)
    function = getattr(declared, "__func__", declared)
    receivers = {}
    calls = itertools.count()

    @functools.wraps(function)
    def recording(*args, **named):
        try:
            made = receivers.get(id(args[0])) if needs_receiver and args else []
            if made is not None and next(calls) < MOST_CALLS:
                write({"target": target, "module": module, "seed": made + arguments_of(args[int(is_bound) :], named)})
        except Dropped:
            pass
        return function(*args, **named)

    if needs_receiver:
        construct = owner.__init__

        @functools.wraps(construct)
        def constructing(self, *args, **named):
            try:
                receivers[id(self)] = arguments_of(args, named, isForReceiver=True) if type(self) is owner else None
            except Dropped:
                receivers[id(self)] = None
            construct(self, *args, **named)

        owner.__init__ = constructing
    setattr(holder, name, type(declared)(recording) if isinstance(declared, (staticmethod, classmethod)) else recording)


def drop():
    call["is_dropped"] = True
    raise Dropped


def deny_effects(event, details):
    if call["is_open"] and (EFFECT.match(event) or (event == "open" and details[2] & WRITING)):
        drop()


def state_of(value):
    """As much of it as is plain data."""
    try:
        return encode(value)
    except Dropped:
        return None


def invoke(function, arguments, given):
    """Adds the values that it passes to `given`."""
    values = [(argument.get("name"), decode(argument["value"])) for argument in arguments]
    given.extend(value for _, value in values)
    return function(*[value for name, value in values if not name], **{name: value for name, value in values if name})


def result_of(scope, owner, name, arguments, lines, given):
    """None for a call that is dropped. Adds the lines that it ran in the function's file to `lines`, and what it may have changed to `given`."""
    steps = itertools.count()

    def on_line(frame, _event, _):
        if frame.f_globals is scope:
            lines.add(frame.f_lineno)
        if next(steps) > MOST_STEPS:
            drop()
        return on_line

    def on_call(frame, _event, _):
        return on_line if frame.f_globals is scope else None

    tracer, streams = sys.gettrace(), (sys.stdin, sys.stdout, sys.stderr)
    sys.stdin, sys.stdout, sys.stderr = io.StringIO(), io.StringIO(), io.StringIO()
    call.update(is_open=True, is_dropped=False)
    sys.settrace(on_call)
    try:
        holder = owner
        if owner and not isinstance(inspect.getattr_static(owner, name), (staticmethod, classmethod)):
            holder = invoke(owner, [each for each in arguments if each.get("isForReceiver")], [])
        own = [each for each in arguments if not each.get("isForReceiver")]
        value = invoke(getattr(holder, name) if owner else scope[name], own, given)
        is_lazy = inspect.isgenerator(value) or type(value).__module__ == "itertools" or isinstance(value, (map, filter, zip))
        value = list(itertools.islice(value, MOST_ITEMS + 1)) if is_lazy else value
        if holder is not owner:
            given.extend(getattr(holder, "__dict__", {}).values())
        is_plain = value is None or isinstance(value, PLAIN)
        result = {"value": encode(value), "isLazy": is_lazy} if is_plain else {"object": type(value).__name__}
    except Exception as error:
        result = {"error": type(error).__name__}
    except BaseException:
        result = None
    finally:
        sys.settrace(tracer)
        call["is_open"] = False
        sys.stdin, sys.stdout, sys.stderr = streams
    return None if call["is_dropped"] else result


def outcome_of(scope, owner, name, arguments, lines):
    """What a call gives, and what it leaves behind. None for one that is dropped."""
    given = []
    result = result_of(scope, owner, name, arguments, lines, given)
    if not result:
        return None
    states = [state_of(each) for each in given]
    own = [each["value"] for each in arguments if not each.get("isForReceiver")]
    altered = {at: state for at, (value, state) in enumerate(zip(own, states)) if value != state}
    return {"result": result, "altered": altered, "leaves": str(zlib.crc32(json.dumps(states).encode()))}


def make_calls(target, scope, owner, name, clock=time.perf_counter):
    try:
        # Another process, or another import, may have made them.
        os.close(os.open(os.path.join(HERE, "{}.taken".format(target)), os.O_CREAT | os.O_EXCL))
    except FileExistsError:
        return
    sys.addaudithook(deny_effects)
    # The sandbox is not where an offered test will run, and this raises no audit event.
    os.getcwd = lambda getcwd=os.getcwd: drop() if call["is_open"] else getcwd()
    sys.dont_write_bytecode = True
    end = clock() + SETTINGS["timeLimit"] / 1000
    paths = collections.Counter()
    for at, arguments in enumerate(SETTINGS["inputs"][target]):
        lines = set()
        first = outcome_of(scope, owner, name, arguments, lines)
        path = str(hash(tuple(sorted(lines))))
        paths[path] += 1
        again = outcome_of(scope, owner, name, arguments, lines) if first and paths[path] <= REPEATED_CALLS else first
        is_unstable = bool(again) and any(again[part] != first[part] for part in ("result", "altered"))
        write(dict(again or {}, target=target, at=at, isUnstable=is_unstable, path=path))
        if clock() > end:
            break
    done.add(target)
    # The tests only served to load the modules.
    if all(at in done for at, inputs in enumerate(SETTINGS["inputs"]) if inputs):
        os._exit(0)


def watch(scope, target, owner, name):
    """Is called at the end of the function's module."""
    if "inputs" in SETTINGS:
        make_calls(target, scope, scope.get(owner), name)
    elif (owner or name) in scope and getattr(sys.modules.get(scope["__name__"]), "__dict__", None) is scope:
        record_calls(target, scope["__name__"], scope.get(owner), name)
