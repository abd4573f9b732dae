"""A marked function does, and shows, all that it did without the marks."""

import asyncio
import dis
import marshal
import pickle
import sys
from importlib.util import find_spec
from types import CodeType

import pytest

from surfex.runs.observe.hooks import is_function
from surfex.runs.observe.scope import FileKinds

pytestmark = pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="only 3.11 has marks")

PROGRAM = """
async def pause():
    await asyncio.sleep(0)
    return 1


def numbers(limit):
    try:
        while limit:
            limit -= 1
            sent = yield limit
            if sent:
                yield from (n for n in range(sent))
    finally:
        log.append("closed")


def main():
    made = numbers(4)
    log.extend([next(made), made.send(2), *made, asyncio.run(pause())])
    try:
        len(log) / 0
    except ZeroDivisionError as error:
        log.append(error.__traceback__.tb_lineno)
"""
# Jumps that outgrow one byte only with the marks, and more constants than one byte can count.
LONG = "def long(on):\n    while on:\n" + "        yield on\n" * 40
LONG += f"def many():\n    yield {', on, '.join(map(str, range(300)))}\n"


@pytest.fixture
def hook():
    from surfex.runs.observe.mark_hook import MarkHook

    scope = FileKinds()
    scope.include([], ["/program.py"])
    return MarkHook(scope)


def meaning(code):
    """Each instruction with its place and its target, and each handler, in no terms of bytes."""
    steps, numbers, skip = [], {}, 0
    for each in dis.get_instructions(code):
        skip = 5 if each.opname == "LOAD_CONST" and isinstance(each.argval, bytearray) else skip
        numbers[each.offset] = len(steps)
        if skip and each.opname != "EXTENDED_ARG":
            skip -= 1
        elif each.opname != "EXTENDED_ARG":
            steps.append(each)
    numbers[len(code.co_code)] = len(steps)
    handlers = dis.Bytecode(code).exception_entries
    return (
        [
            (s.opname, s.positions, numbers[s.argval] if s.opcode in dis.hasjrel else s.arg)
            for s in steps
        ],
        [(*map(numbers.get, handler[:3]), *handler[3:]) for handler in handlers],
    )


def functions_in(code):
    inner = [each for each in code.co_consts if isinstance(each, CodeType)]
    return [code] * is_function(code) + [f for each in inner for f in functions_in(each)]


@pytest.mark.parametrize("module", ["asyncio.tasks", "contextlib", None])
def test_every_instruction_keeps_its_place_its_target_and_its_handler(hook, module):
    source = find_spec(module).loader.get_source(module) if module else PROGRAM + LONG
    code = compile(source, "/program.py", "exec")
    pairs = zip(functions_in(code), functions_in(hook._with_marks(code)), strict=True)
    for plain, marked in pairs:
        assert len(marked.co_code) > len(plain.co_code)
        assert meaning(marked) == meaning(plain), plain.co_qualname


def traced(code):
    events, variables = [], {"asyncio": asyncio, "log": []}

    def trace(frame, event, _):
        if frame.f_code.co_filename == "/program.py":
            events.append((event, frame.f_lineno))
            return trace
        return None

    exec(code, variables)
    before = sys.gettrace()
    sys.settrace(trace)
    try:
        variables["main"]()
    finally:
        sys.settrace(before)
    return events, variables["log"]


def test_a_tracer_sees_the_same_lines_and_each_start_and_resumption_is_heard(hook):
    code, heard = compile(PROGRAM, "/program.py", "exec"), []
    hook.on_call = lambda code, _: heard.append(code.co_name)
    events, log = traced(hook._with_marks(code))
    assert (events, log) == traced(code)
    assert len(heard) == sum(event == "call" for event, _ in events) > len(set(heard))


def test_marked_code_can_be_sent_to_another_process(hook):
    code = compile(PROGRAM, "/program.py", "exec")
    marked = hook._with_marks(code)
    assert traced(marshal.loads(marshal.dumps(marked))) == traced(code)
    assert pickle.loads(pickle.dumps(marked.co_consts[-1])) == b""
    assert marked in {marked}
