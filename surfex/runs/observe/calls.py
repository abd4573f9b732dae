"""Credits each call of the user's own code, in any thread of one process, to a span.

This runs in the middle of a test, so it uses no module attribute that the test could have replaced.
"""

from __future__ import annotations

from sys import _getframe
from threading import get_ident
from types import CodeType, FrameType

from .hooks import CallHook, is_function
from .scope import CODE, OWN
from .stream import CodeStart

# Middleware passes a request on through its framework. What it calls itself is its own work.
_ENTRY, _MIDDLEWARE = "entry", "middleware"
# unittest runs these in what pytest takes for the test's body.
_UNITTEST_FIXTURES = ("_callSetUp", "_callTearDown", "_callCleanup")
_PASSES_ARGUMENTS_ON = 0x14  # CO_NESTED and CO_VARARGS
# The names by which middleware knows the next handler, in Django, Starlette, WSGI and ASGI.
_MIDDLEWARE_NAMES = ({"get_response"}, {"call_next"}, {"app", "start_response"}, {"app", "receive"})
_MOST_SECOND_LOOKS = 5000  # each walks the stack, which a hot loop must not do at every call
_ONE_OF_EACH = frozenset(("get_response", "call_next", "app"))


class TimeSpan:
    """A stretch of time, and what ran in it. Its owner is a test, a fixture or a module's file."""

    def __init__(self, owner: str, listens: bool = True) -> None:
        self.owner = owner
        self.listens = listens  # whether its calls are wanted
        self.is_in_body = False  # whether a test's own body is running, and not its fixtures
        self.ran: dict[CodeStart, CodeType] = {}
        self.top_level: list[CodeType] = []  # of the files that ran in it
        self.unreported: list[CodeStart] = []
        # The functions of the code that the body ran: whether each ran with no other around it.
        self.is_entry: dict[CodeStart, bool] = {}
        self.second_looks = 0  # at functions that were no entry points when first called
        self.named_by_test: set[str] = set()  # the names that the test's own functions use
        self.uses: set[tuple[str, str, int]] = set()  # those already reported

    def all_code(self) -> list[CodeType]:
        return [*self.ran.values(), *self.top_level]


class CallTracer:
    may_mute = True

    def __init__(self, hook: CallHook) -> None:
        self.hook, self.scope = hook, hook.scope
        self.span = TimeSpan("", listens=False)
        self.imports: dict[int, list[TimeSpan]] = {}  # those under way, by thread
        self._roles: dict[tuple[str, int, str], str] = {}
        self._collector: int | None = None  # the thread that is collecting garbage
        # Each muted function's name, and its handle for the hook.
        self._muted_in_body: list[tuple[str, object]] = []
        self._muted_outside: list[tuple[str, object]] = []
        self._unmutings = 0

    def current(self) -> TimeSpan:
        importing = self.imports and self.imports.get(get_ident())
        return importing[-1] if importing else self.span

    def unmute_all(self) -> None:
        """Another span has begun, and needs to hear each function again."""
        self._unmute(self._muted_in_body)
        self._unmute(self._muted_outside)

    def unmute_for_body(self) -> None:
        """A function that a fixture ran may yet be an entry point of the test's body."""
        self._unmute(self._muted_outside)

    def on_call(self, code: CodeType, handle: object) -> None:
        if self._collector and self._collector == get_ident():
            return  # the garbage that is being finalised may be another test's
        unmutings, span = self._unmutings, self.current()
        is_in_body, place = span.is_in_body, (code.co_filename, code.co_firstlineno)
        if place not in span.ran and span.listens:
            span.ran[place] = code
            self.heard(span, place)
        if is_in_body and not self._settle_entry(span, code, place):
            return
        # Muting holds for all threads, but an import has a span for its own thread alone.
        has_one_span = not self.imports or (span is not self.span and len(self.imports) == 1)
        if handle is not None and has_one_span and self.may_mute:
            self.hook.mute(handle)
            muted = self._muted_in_body if is_in_body else self._muted_outside
            muted.append((code.co_name, handle))
            if unmutings != self._unmutings:  # another thread began a span meanwhile
                self.hook.unmute(handle)

    def heard(self, span: TimeSpan, place: CodeStart) -> None:
        """A function has first run in a span, or has turned out to be an entry point."""
        span.unreported.append(place)

    def on_garbage_collection(self, phase: str, _: object) -> None:
        self._collector = get_ident() if phase == "start" else None

    def _unmute(self, muted: list[tuple[str, object]]) -> None:
        self._unmutings += 1
        while muted:
            self.hook.unmute(muted.pop()[1])

    def _settle_entry(self, span: TimeSpan, code: CodeType, place: CodeStart) -> bool:
        """Whether no later call can tell more. One that the test names may yet be called by it."""
        if self.scope[place[0]] == OWN:
            if not span.named_by_test.issuperset(code.co_names):
                span.named_by_test.update(code.co_names)
                for name, handle in self._muted_in_body:
                    if name in span.named_by_test:
                        self.hook.unmute(handle)
            return True
        is_entry, is_named = span.is_entry.get(place), code.co_name in span.named_by_test
        if is_entry is False:
            span.second_looks += 1
            is_named = is_named and span.second_looks < _MOST_SECOND_LOOKS
        if is_entry or (is_entry is False and not is_named):
            return True
        try:  # above this frame are `on_call`, the hook's function, the called one and its caller
            is_outermost = self._is_outermost(_getframe(4))
        except ValueError:  # it is the first function of a thread
            is_outermost = True
        if (is_outermost or is_named) and self._role(code) != _ENTRY:
            return True
        span.is_entry[place] = is_outermost
        if is_outermost:
            self.heard(span, place)
        return is_outermost or not is_named

    def _role(self, code: CodeType) -> str:
        """For a function in `code`: whether a call of it enters the code, or passes through."""
        key = code.co_filename, code.co_firstlineno, code.co_name
        role = self._roles.get(key)
        if role is None:
            self._roles[key] = role = _role_of(code)
        return role

    def _is_outermost(self, caller: FrameType) -> bool:
        """Whether the test's body made a call with no other code in between."""
        outer: FrameType | None = caller
        is_in_test = False
        while outer:
            code = outer.f_code
            kind = self.scope[code.co_filename]
            if kind == CODE:
                role = self._role(code)
                if role == _ENTRY or (role == _MIDDLEWARE and outer is caller):
                    return False
            elif is_in_test and not kind:  # this is what called the test
                return code.co_name not in _UNITTEST_FIXTURES
            outer, is_in_test = outer.f_back, kind == OWN
        return True


def _role_of(code: CodeType) -> str:
    words = code.co_names + code.co_varnames + code.co_freevars
    if not _ONE_OF_EACH.isdisjoint(words) and any(map(set(words).issuperset, _MIDDLEWARE_NAMES)):
        return _MIDDLEWARE
    is_wrapper = code.co_flags & _PASSES_ARGUMENTS_ON == _PASSES_ARGUMENTS_ON  # a decorator's
    return _ENTRY if is_function(code) and not is_wrapper else ""
