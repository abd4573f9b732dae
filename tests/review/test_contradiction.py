import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surfex.review.contradiction import compare
from surfex.review.inputs import ReviewInput, SourceExcerpt
from surfex.review.prose import statements
from surfex.scan.markdown.document import Document
from tests.review.score import judge, score

CODE = """
import enum

DEFAULT_MAX_RETRIES = 2
RETRY_STATUSES = {408, 429, *range(500, 600)}
MAX_RETRY_AFTER = 5 * 60
COLUMNS = ["date", "amount", "payee"]

class Level(enum.Enum):
    LOW, HIGH = "low", "high"

class GaveUp(RuntimeError): ...

def do(fn, retries=None, jitter=True, mode="linear"):
    for attempt in range((retries or DEFAULT_MAX_RETRIES) + 1):
        reply = fn()
        if reply.status not in RETRY_STATUSES:
            return {"body": reply.body, "attempt_count": attempt}
        wait(min(reply.after, MAX_RETRY_AFTER))
    raise GaveUp

def send(batch):
    if len(batch) > 500:
        raise ValueError("batch too large")
"""


@pytest.mark.parametrize(
    "wording",
    [
        "Retries are attempted up to MaxRetries (default [2|3]) on 408, 429, and 5xx.",
        "Retry-After is honored up to MaxRetryAfter (default [5m|10m]).",
        "A call is retried [twice|five times] by default, so three attempts are made in all.",
        "It retries on 408 and 429. A [422|503] is never retried.",
        "Jitter is [on|off] by default.",
        "| Setting | Default |\n|---|---|\n| `jitter` | `True` |\n| `mode` | [`linear`|`fixed`] |",
        "`do(fn, retries=None, jitter=[True|False], mode='linear')` retries.",
        "`do(fn, [mode|style]='x')` retries.",
        "`send` refuses a batch of [more than 500|500 or more] records.",
        "The columns are [`date`, `amount`|`amount`, `date`] and `payee`, in that order.",
        "The only columns are `date`[, `amount`|] and `payee`.",
        "There are [two|three] levels, and `Level.HIGH` is one.",
        "`Level.[LOW|MEDIUM]` is quiet.",
        "`do` returns the [`attempt_count`|`attempts`] key.",
        "`do` raises [`RuntimeError`|`TimeoutError`] in the end.",
        "`send` [raises `ValueError`|returns `False`] for a large batch.",
        "`send` [fails|does not raise] for a large batch.",
    ],
)
def test_the_true_wording_passes_and_the_false_one_is_caught(wording):
    true, false = (re.sub(r"\[([^|]*)\|([^]]*)\]", side, wording) for side in (r"\1", r"\2"))
    assert judge(true, CODE)[1] == []
    assert judge(false, CODE)[1]


@pytest.mark.parametrize(
    "spec",
    [
        "The client retries transient failures sensibly.",
        "The columns include `date` and `payee`.",
        "With `retries=7` a call is retried 7 times.",
        "Earlier versions made 9 retries by default.",
        "Pass a larger batch size, such as 900, to another function.",
        "`send` also lets `KeyError` through, and catches `OSError`.",
        "```python\nDEFAULT_MAX_RETRIES = 9\n```",
    ],
)
def test_vagueness_omissions_examples_and_history_are_never_flagged(spec):
    assert judge(spec, CODE)[1] == []


def test_a_constant_is_followed_into_another_module(tmp_path):
    (tmp_path / "pack").mkdir()
    (tmp_path / "pack/__init__.py").write_text("")
    (tmp_path / "pack/limits.py").write_text("KIB = 1024\nLONGEST = 4 * KIB\n")
    code = "from .limits import LONGEST as TOP\ndef fits(message): return len(message) <= TOP\n"
    spec = "A message is at most 8 KiB."
    sentences = list(statements(Document("spec.md", spec.encode())))
    excerpts = SourceExcerpt.whole("spec.md", spec), SourceExcerpt.whole("pack/send.py", code)
    inputs = ReviewInput("", tmp_path, excerpts[0], sentences, [], excerpts[1:], [], [], "")
    assert [*map(str, compare(inputs)[1])] == [
        "The spec says limit 8 KiB (spec.md:1); `pack.limits.LONGEST` is 4096 (pack/limits.py:2)."
    ]


@pytest.mark.parametrize(
    "value",
    ["9 ** 9 ** 9", "'a' * 10 ** 12", "list(range(10 ** 15))", "LIMIT + 1", "1 / 0", "1e999"],
)
def test_a_constant_that_cannot_be_worked_out_is_not_judged(value):
    assert judge("The limit is 5.", f"LIMIT = {value}") == (0, [])


PIECES = """`do` `send` `Level.LOW` `date` `GaveUp` `None` `do(` `do(1,x=2)` `{"a":1,"b":2}` `` ` `"
    default is to , and or not only raises returns 0 1 500 -3 1. ٣ 5m a minute one $ % | - ( ) . :
    subclass of there are between inclusive key""".split()  # noqa: SIM905


@settings(max_examples=30)
@given(st.lists(st.sampled_from([*PIECES, "\n- ", "\n\n"]), max_size=25))
def test_any_prose_gets_the_same_answer_twice(pieces):
    spec = " ".join(["x", *pieces])
    assert judge(spec, CODE) == judge(spec, CODE)


def test_the_judge_still_earns_the_figure_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs/accuracy.md").read_text()
    row = re.search(r"`heldout-b`.*\| (\d+) of (\d+) \| (\d+) of", manual)
    caught, pairs, false_alarms = map(int, row.groups())
    totals = score("heldout-b")
    assert totals["pairs"] == pairs >= 100
    assert totals["caught"] >= caught >= 0.8 * pairs
    assert totals["false_alarms"] <= false_alarms <= 0.02 * pairs
