"""Answering spamd requests, so that a costly one delays only others of its kind."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from bncore.jit import compile_from_now_on
from corpora import parse_message
from nbclass.model import Model

from .models import LiveModel
from .spamd import Refusal, Request
from .verdict import Policy

# A message up to this size takes a few milliseconds at most, and is judged without a thread.
SMALL_MESSAGE = 128 << 10


class Answer(NamedTuple):
    reply: bytes
    summary: str  # for the log


class Service:
    """Verdicts and lessons, on the model that `model_of` gives for each user."""

    def __init__(
        self, model_of: Callable[[str], LiveModel], policy: Policy, allow_tell: bool
    ) -> None:
        self._model_of, self._policy, self._allow_tell = model_of, policy, allow_tell
        self._learners, self._readers, self._large = map(ThreadPoolExecutor, (4, 8, 2))
        _compile()

    async def answer(self, request: Request, content: bytes) -> Answer:
        live, in_thread = self._model_of(request.user), asyncio.get_running_loop().run_in_executor
        if request.command == "TELL":
            return await in_thread(self._learners, self._tell, live, request, content)
        small = len(content) <= SMALL_MESSAGE and "compress" not in request.headers
        if small and (model := live.at_hand()) and "weights" in vars(model.knowledge):
            return self._judge(model, request, content)
        pool = self._readers if small else self._large
        return await in_thread(pool, lambda: self._judge(live.read(), request, content))

    def _judge(self, model: Model, request: Request, content: bytes) -> Answer:
        message = request.message(content)
        verdict = self._policy.judge(model, message)
        summary = f"{verdict.kind} probability={verdict.probability:.6f}"
        return Answer(request.judged(message, verdict), summary)

    def _tell(self, live: LiveModel, request: Request, content: bytes) -> Answer:
        if not self._allow_tell:
            raise Refusal("TELL is off: start the server with --allow-tell", os.EX_UNAVAILABLE)
        lesson, messages = request.lesson, [parse_message(request.message(content))]
        model, changed = live.read(), False
        if lesson == "forget":
            changed = bool(model.labels) and not live.file().forget(messages).unchanged
        elif lesson:
            label = self._policy.label(model, spam=lesson == "spam")
            changed = not live.file().learn(messages, [label]).unchanged
        return Answer(request.told(changed), f"{lesson or 'remote'} changed={changed}")


def _compile() -> None:
    """Run every kernel that a request can need, so that none waits for the compiler."""
    compile_from_now_on()
    model, messages = Model.empty(), [parse_message(b"Subject: %d\n\na" % n) for n in range(3)]
    model.learn(messages[:2], ["ham", "spam"])
    model.learn(messages[2:], ["spam"])
    model.forget(messages[2:])
    model.classify(messages[2])
