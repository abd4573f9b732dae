"""Reading Elixir."""

import pytest

from surfex.model.errors import SurfexError
from tests.languages.samples import ELIXIR
from tests.languages.scanning import changed_by, cited, differing, exercised, items, versions

LONG, TAKES = "Wren.SendTest: sending: refuses a long one", "Wren.SendTest: takes ${}"
SEND = {"Wren.send/2", "Wren.send/3"}


def module(body):
    return {"lib/m.ex": f"defmodule M do\n{body}\nend\n"}


def function(body):
    return module(f"def f(a, b) do\n{body}\nend")


def test_documented_functions_and_their_modules_are_items():
    assert {id: (item.role, item.within) for id, item in items(ELIXIR).items()} == {
        "Wren": ("module", None),
        **dict.fromkeys([*SEND, "Wren.recv/1", "Wren.max_len/0"], ("function", "Wren")),
        "Wren.empty/0": ("function", "Wren"),
        "Wren.framed/1": ("macro", "Wren"),
        "Wren.Queue": ("module", None),
        **{
            f"Wren.Queue.{name}": ("function", "Wren.Queue")
            for name in ("new/0", "put/2", "banner/0")
        },
        **dict.fromkeys([LONG, TAKES], ("test", None)),
    }


def test_default_arguments_give_several_ids_of_one_definition():
    two, three = (items(ELIXIR)[id] for id in sorted(SEND))
    assert (two.version, two.location) == (three.version, three.location)


def test_a_function_stands_on_all_of_its_clauses():
    recv = items(ELIXIR)["Wren.recv/1"]
    assert (recv.file, recv.line, recv.end_line) == ("lib/wren.ex", 14, 15)


def test_nested_modules_protocols_and_conditional_definitions_are_found():
    files = module("""
        defmodule Inner do def f, do: 1 end
        defprotocol Size do def size(value) end
        defimpl Size, for: [List, Map] do def size(_), do: Inner.f() end
        if true, do: (def maybe, do: 1)
        def unquote(:computed)(), do: 1
        def a <~> b, do: {a, b}
        """)
    functions = {id for id, item in items(files).items() if item.role == "function"}
    assert functions == {
        *("M.Inner.f/0", "M.Size.size/1", "M.Size.List.size/1", "M.Size.Map.size/1"),
        *("M.maybe/0", "M.<~>/2"),
    }


@pytest.mark.parametrize(
    ("name", "meaning"),
    [
        ("Wren.send", SEND),
        ("Wren.recv/1", {"Wren.recv/1"}),
        ("Wren.Queue", {"Wren.Queue"}),
        *(
            (name, "missing")
            for name in ("Wren.recv/2", "Wren.post", "Wren.Stack", "Wren.Stack.new/0")
        ),
        *((name, set()) for name in ("Wren.debug/1", "Wren.fits?/1", "Wren.message/0", "Wren.ex")),
        *((name, set()) for name in ("Enum.map/2", "Wren.Queue.__struct__/0", "wren.send")),
    ],
)
def test_citations(name, meaning):
    assert cited(ELIXIR, name) == meaning


def test_a_function_that_a_macro_may_define_is_not_missing():
    assert cited(module("use Ecto.Repo"), "M.all/1") == set()
    assert cited(module("use GenServer"), "M.all/1") == "missing"


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("@limit 512000", "@limit 1", {*SEND, "Wren.max_len/0"}),
        ("<= @limit", "< @limit", SEND),
        ("alias Wren.Queue", "alias Wren.Stack, as: Queue", {*SEND, "Wren.recv/1", "Wren.empty/0"}),
        ("++ [item]", "-- [item]", {"Wren.Queue.put/2"}),
        ("items: [] ]", "items: [1] ]", {"Wren.Queue", "Wren.Queue.new/0", "Wren.recv/1"}),
        ("do: :empty", "do: nil", {"Wren.recv/1"}),
        ("  of 'words'", "of 'words'", {"Wren.Queue.banner/0"}),
        ("Queues a message.", "Sends.", set()),
        (":: term", ":: any", set()),
        ("fits?", "short?", set()),
        ("inspect queue", "queue", set()),
        ('"a", size', '"b", size', {LONG}),
        (":other", ":another", set()),
        ("full: true", "full: false", {LONG}),
        ("queue: Wren.Queue.new]", "queue: nil]", {LONG, TAKES}),
        ("[1, 2]", "[1]", {TAKES}),
        (', deviation: "#119", skip: "known"', "", set()),
        ('skip: "known"', "role: :admin", {LONG}),
    ],
)
def test_an_edit_changes_what_uses_it_and_nothing_else(old, new, changed):
    assert changed_by(ELIXIR, old, new) == changed


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("if a, do: 1, else: 2", "if a do\n1\nelse\n2\nend"),
        ("for x <- a, into: b, do: (x; x)", "for x <- a, into: b do\nx\nx\nend"),
        ("g a, [k: 1]", "g(a, k: 1,)"),
        ("a |> g |> G.h", "a |> g() |> G.h()"),
        ("not(a in b)", "a not in b"),
        ("&(&1 + 1)", "& &1 + 1"),
        ("fn(x) -> x end", "fn y -> y end"),
        ("{1000000, 0xff, 1.0E3}", "{1_000_000, 0xFF, 1.0e3}"),
        ("""{'a"', :"b", ["c": 1]}""", r"""{~c"a\"", :b, [c: 1]}"""),
        ("(a * b) + 1 # why", "a * b + 1"),
        ("x = a; x", "y = a\ny"),
    ],
)
def test_spellings_of_one_thing_have_one_version(one, other):
    assert versions(function(one)) == versions(function(other))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("(a + b) * 2", "a + b * 2"),
        ("a - (b - 1)", "a - b - 1"),
        ("a - b", "b - a"),
        ("a.key", "a.key()"),
        ("g(h a, b)", "g(h(a), b)"),
        ("[a, k: 1]", "[a, [k: 1]]"),
        ("[k: 1]", "[[k: 1]]"),
        ("<<x::binary>> = a; x", "<<x::utf8>> = a; x"),
        ("^a = b", "a = b"),
        ("x = a; binding()", "y = a; binding()"),
        ('"a  b"', '"a b"'),
        ('"#{a}"', r'"\#{a}"'),
        ("'a'", '"a"'),
        ("~r/a/i", "~r/a/"),
        ("1", "1.0"),
        ("a; b", "b; a"),
        ("(if a do 1 end); b", "if a do 1; b end"),
    ],
)
def test_a_change_of_behaviour_changes_the_version(one, other):
    assert differing(function(one), function(other)) == {"M.f/2"}


@pytest.mark.parametrize(
    "body",
    [
        "def f(a), do: Enum.map(a, &g/1)\ndefp g(_), do: 1",
        "def f(a), do: a |> g\ndefp g(_, _ \\\\ 1), do: 0",
        "def f(a), do: spawn(__MODULE__, :g, [a])\n@doc false\ndef g(_), do: 1",
        "def f(a), do: g(a)\ndefp g(a), do: h(a)\ndefp h(a), do: g(a) + 1",
        "@a 1\n@b [@a]\ndef f(_), do: @b",
        "n = 1\ndef f(_), do: unquote(n)",
        "if System.schedulers() > 1 do\ndef f(_), do: 0\nend",
        "def f(a), do: ~z(a)\ndefp sigil_z(_, _), do: 1",
    ],
)
def test_what_a_function_uses_counts_however_it_is_reached(body):
    assert "M.f/1" in changed_by(module(body), " 1", " 2")


def test_the_order_of_clauses_and_of_an_attributes_values_counts_but_not_that_of_functions():
    one, two, other = "def f(1), do: 1\n", "def f(_), do: 2\n", "def g, do: @a\n"
    assert differing(module(one + two + other), module(other + one + two)) == set()
    assert differing(module(one + two), module(two + one)) == {"M.f/1"}
    assert "M.g/0" in differing(module(f"@a 1\n{other}@a 2"), module(f"@a 1\n@a 2\n{other}"))


def test_outside_a_script_a_property_is_no_test_but_a_statement():
    assert changed_by(module("property :size, :integer"), "integer", "float") == {"M"}


def test_a_hidden_callback_counts_for_its_module():
    files = module("@doc false\n@impl true\ndef init(_), do: 1")
    assert changed_by(files, "do: 1", "do: 2") == {"M"}


def test_tags_come_from_the_module_the_group_and_the_test():
    long, takes = (items(ELIXIR)[id] for id in (LONG, TAKES))
    assert long.tags == ("messaging", "sending", "spec.md#queues", "too-long")
    assert (long.deviation, takes.tags, takes.deviation) == ("#119", ("messaging",), None)


def test_a_computed_tag_is_an_error():
    files = {"test/a_test.exs": 'defmodule T do\n@tag verifies: @unit\ntest "a", do: 1\nend'}
    with pytest.raises(SurfexError, match=r"test/a_test\.exs:2: cannot read this tag"):
        items(files)


def test_a_case_templates_setup_and_imports_count_for_its_tests():
    files = {
        "test/support/case.ex": """
            defmodule MyCase do
              use ExUnit.CaseTemplate
              using do
                quote do: import(MyCase)
              end
              setup do: [user: 1]
              def used, do: 2
              def unused, do: 3
            end
            """,
        "test/a_test.exs": 'defmodule T do\nuse MyCase\ntest "a", do: used()\nend',
    }
    changes = [changed_by(files, f": {number}", ": 0") for number in (1, 2, 3)]
    assert changes == [{"T: a"}, {"T: a"}, set()]


def test_a_call_that_a_template_imports_counts_by_name_whether_or_not_it_exists():
    files = {
        "test/support/case.ex": "defmodule C do\nusing do quote do: import(M) end\nend",
        "test/a_test.exs": 'defmodule T do\nuse C\ntest "a", do: f(1, 2)\nend',
    }
    assert changed_by(files, "f(1", "g(1") == {"T: a"}
    assert differing(files, files | function("a")) == {"M", "M.f/2"}
    assert exercised(files | function("a"), "T: a") == {"M", "M.f/2"}


def test_a_call_to_a_function_that_a_macro_defines_counts_by_name():
    files = module("use Ecto.Repo\ndef f, do: M.all()")
    assert changed_by(files, "M.all", "M.one") == {"M.f/0"}


def test_a_test_exercises_what_it_and_its_setup_call_through_the_code():
    queue = {"Wren.Queue", "Wren.Queue.new/0"}
    assert exercised(ELIXIR, LONG) == {"Wren", *SEND, *queue, "Wren.Queue.put/2"}
    assert exercised(ELIXIR, TAKES) == {"Wren", "Wren.max_len/0", *queue}
    assert set(items(ELIXIR)[LONG].calls) == SEND
