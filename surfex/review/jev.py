"""The judge that asks Jev. It is the only part of a review that leaves the machine."""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from surfex.model.errors import SurfexError, install_extra
from surfex.model.review import Behavior, Reading, Settings
from surfex.review.inputs import BudgetedText, ReviewInput, behavior_id

if TYPE_CHECKING:
    from typesafe_sdk import SystemOneResponse

_COVERS = (
    "Suppose `implementation` were edited so that it no longer had this behavior. "
    "Would an assertion in `tests` then fail? Merely running the code is not enough."
)
_CONTRADICTS = {
    "type": "noul",
    "instructions": "Is some fact that `spec` states untrue of `implementation`?",
    "criteria": {
        "true": "They disagree on a default, a limit, a listed value, an error type, a name, "
        "an order, or what happens on failure.",
        "false": "They agree wherever both speak. Silence or vagueness on one side is agreement.",
    },
}
_LEVELS = [
    "The tests check nothing that `spec` asks for.",
    "They check ordinary use, and none of the failures that `spec` names.",
    "They check ordinary use and those failures.",
    "They check ordinary use, those failures, and the edges of each limit and condition.",
]
_AREAS = {
    "validation": "refusing bad input",
    "error_mapping": "what callers see when something underneath fails",
    "retry": "trying again, waiting, and giving up",
    "decoding": "reading data in",
    "encoding": "writing data out",
    "logging": "what goes into logs",
    "none": "the tests are equally good everywhere",
}
_REMEDIES = {
    401: "check TYPESAFE_API_KEY",
    403: "check TYPESAFE_API_KEY",
    404: "check TYPESAFE_BASE_URL",
    413: "lower --max-state-bytes",
    429: "wait, then review again: the answers so far are cached",
}


class JevJudge:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
        self._cache = Path(home, "surfex", "reviews")

    def read(self, inputs: ReviewInput) -> Reading:
        questions = _questions(inputs)
        file = self._cache / self._key(inputs, questions)
        with suppress(OSError, msgspec.DecodeError):
            known = msgspec.json.decode(file.read_bytes(), type=Reading)
            return msgspec.structs.replace(known, cached=True)
        reading = _reading(inputs, self._ask(inputs, questions))
        with suppress(OSError):  # a partly written file fails to decode, and is asked again
            self._cache.mkdir(mode=0o700, parents=True, exist_ok=True)
            file.write_bytes(msgspec.json.encode(reading))
        return reading

    def _key(self, inputs: ReviewInput, questions: dict[str, Any]) -> str:
        service = [os.environ.get(f"TYPESAFE_{name}") for name in ("BASE_URL", "DEFAULT_MODEL")]
        asked = (inputs.version, questions, self._settings.max_state_bytes, service)
        return sha256(msgspec.json.encode(asked)).hexdigest()

    def _ask(self, inputs: ReviewInput, questions: dict[str, Any]) -> "SystemOneResponse":
        try:
            from httpx2 import InvalidURL
            from typesafe_sdk import RetryPolicy, TypeSafeClient, TypeSafeError
        except ImportError:
            raise SurfexError(f"the jev judge needs an extra: {install_extra('jev')}") from None
        budget, seconds = self._settings.max_state_bytes, self._settings.unit_seconds
        state = {
            "spec": str(inputs.spec),
            "implementation": str(BudgetedText(inputs.code, budget)),
            "tests": str(BudgetedText(inputs.tests, budget)),
        }
        try:
            # On Python 3.14 it would send zstd, which a compatible server may not read.
            retry = RetryPolicy(timeout=seconds)
            with TypeSafeClient(timeout=seconds, retry=retry, compression=False) as client:
                return client.system_one(state, questions)
        except (TypeSafeError, InvalidURL) as error:
            is_too_large = "max_tokens_exceeded" in str(getattr(error, "body", ""))  # as a 400
            remedy = _REMEDIES.get(413 if is_too_large else getattr(error, "status", 0), "")
            raise SurfexError(f"Jev did not answer: {error}: {remedy}".removesuffix(": ")) from None


def _questions(inputs: ReviewInput) -> dict[str, Any]:
    covers = {
        behavior_id(index): {"type": "noul", "instructions": {"behavior": text, "ask": _COVERS}}
        for index, text in enumerate(inputs.behaviors)
    }
    return covers | {
        "contradicts_spec": _CONTRADICTS,
        "thoroughness": {
            "type": "score",
            "instructions": "How much of what `spec` asks of `implementation` do `tests` check?",
            "criteria": _LEVELS,
        },
        "weakest_area": {
            "type": "choice",
            "instructions": "Where do `tests` fall furthest short of what `spec` asks?",
            "criteria": _AREAS,
        },
    }


def _reading(inputs: ReviewInput, response: "SystemOneResponse") -> Reading:
    def answer(id: str, type: str, most: int = 0) -> Any:
        found = response.answers.get(id)
        if found is None or found.type != type:
            raise SurfexError(f"Jev's reply has no {type} answer to {id}")
        value = getattr(found, type)
        if not (0 <= value <= most if most else value in _AREAS):
            raise SurfexError(f"Jev's answer to {id} is {value!r}, which was not on offer")
        return value

    behaviors = []
    for index, text in enumerate(inputs.behaviors):
        id = behavior_id(index)
        behaviors.append(Behavior(id, text, answer(id, "noul", 1)))
    return Reading(
        behaviors=behaviors,
        contradicts_spec=answer("contradicts_spec", "noul", 1),
        thoroughness=answer("thoroughness", "score", len(_LEVELS) - 1),
        weakest_area=answer("weakest_area", "choice"),
        thoroughness_confidence=response.scores["thoroughness"].confidence,
        weakest_confidence=response.choices["weakest_area"].confidence,
        model=response.model,
        request_id=response.raw_http_response.headers.get("x-typesafe-request-id"),
        input_tokens=response.usage.input_tokens,
    )
