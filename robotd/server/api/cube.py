"""Routes that think about a cube and move nothing. The Play view is built on them."""

import asyncio
import os
import random
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TypeVar

from fastapi import APIRouter
from pydantic import Field

from core.errors import InputError
from robot.control.goal import colours_spelt
from robotd.server.job_queue import TooManyError
from robotd.server.requests import Body, CubeSize, CubeText, MethodName, SearchSeconds
from robotd.server.supervisor import Supervisor
from solver import layers, methods
from solver.cube import format_moves, parse_moves, size_of, solved_state
from solver.cube.face_orders import read_state
from solver.cube.notation import parse_scramble
from solver.cube.notes import Notes
from solver.cube.state import COLOUR_NAMES, SIZES
from solver.layers import tutor
from solver.search import SearchOptions

MOST_MOVES = 1000
MOST_SEARCHES = 8
SEARCH_NICENESS = 10
Answer = TypeVar("Answer")


class StateRequest(Body):
    state: CubeText


class SolveRequest(StateRequest):
    method: MethodName | None = None
    seconds: SearchSeconds | None = None


class SizeRequest(Body):
    size: CubeSize = 3


class MovesRequest(SizeRequest):
    moves: CubeText
    scramble: bool = Field(default=False, description="Of a link, take the moves that lead to the cube it starts from")


@dataclass
class CheckedState:
    """`stickers` are in the letters that were typed, in the order U R F D L B. `notes` say how the text was read."""

    state: str
    stickers: str
    notes: Notes


@dataclass
class ReadMoves:
    """`notice` is the `notes` in one line."""

    moves: str
    notice: str | None
    notes: Notes


@dataclass
class Scramble:
    state: str
    moves: str


@dataclass
class StagePart:
    moves: str
    formula: str | None


@dataclass
class LayerStage:
    name: str
    goal: str
    parts: list[StagePart]


@dataclass
class Solution:
    """`stages` is filled by the layers method alone."""

    state: str
    moves: str
    seconds: float
    stages: list[LayerStage]
    notes: Notes


@dataclass
class LayerFormula:
    name: str
    moves: str
    use: str


@dataclass
class LayerMethod:
    stages: list[LayerStage]
    formulas: list[LayerFormula]


@dataclass
class LessonStage:
    """`aim` holds all through the stage, and `done` after it."""

    name: str
    aim: str
    done: str
    from_below: bool


@dataclass
class LessonStep:
    """`why` and the facelets are of the cube before `moves`: the stickers that are `lit` are to end at `target`."""

    stage: int
    title: str
    why: str
    moves: str
    formula: str | None
    lit: tuple[int, ...]
    target: tuple[int, ...]


@dataclass
class Lesson:
    stages: list[LessonStage]
    steps: list[LessonStep]


class _Searches:
    """One search at a time, on one thread of low priority, so that visitors never slow the robot's own."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._asked = 0

    async def run(self, search: Callable[[], Answer]) -> Answer:
        if self._asked >= MOST_SEARCHES:
            raise TooManyError("The solver is busy with other people's cubes. Try again in a moment.")
        self._asked += 1
        try:
            async with self._turn:
                answer: Future[Answer] = Future()
                # Not an executor, whose threads would hold up the daemon's exit while tables are being built.
                threading.Thread(target=_search_politely, args=(search, answer), name="search", daemon=True).start()
                return await asyncio.wrap_future(answer)
        finally:
            self._asked -= 1


def _search_politely(search: Callable[[], Answer], answer: Future[Answer]) -> None:
    answer.set_running_or_notify_cancel()
    try:
        if sys.platform == "linux":  # elsewhere niceness belongs to the whole process
            os.nice(SEARCH_NICENESS)
        answer.set_result(search())
    except Exception as error:
        answer.set_exception(error)


def _layer_stages(state: str) -> list[LayerStage]:
    return [
        LayerStage(name, goal, [StagePart(format_moves(part.moves, 3), part.formula) for part in parts])
        for name, goal, parts in layers.lessons(state)
    ]


def _solve(state: str, method: str, seconds: float, notes: Notes) -> Solution:
    found = methods.solve(state, method, SearchOptions(seconds, threads=1))
    stages = _layer_stages(found.state) if method == "layers" else []
    return Solution(found.state, str(found), found.seconds, stages, notes)


def _lesson(text: str) -> Lesson:
    state = read_state(text, 3).normalised
    chapters, steps = tutor.teach(state, colours_spelt(text, 3) or COLOUR_NAMES)
    return Lesson(
        [LessonStage(each.name, each.aim, each.done, each.from_below) for each in chapters],
        [
            LessonStep(
                each.stage, each.title, each.why, format_moves(each.moves, 3), each.formula, each.lit, each.target
            )
            for each in steps
        ],
    )


def routes(_: Supervisor) -> APIRouter:
    router, searches = APIRouter(prefix="/cube", tags=["cube"]), _Searches()

    @router.get("/sizes")
    async def list_sizes() -> list[int]:
        """The cubes that these routes take, by the stickers along an edge."""
        return list(SIZES)

    @router.post("/check")
    def check_state(request: StateRequest) -> CheckedState:
        """The state in face letters, or why no cube can look like that."""
        stickers, normalised, notes = read_state(request.state, None)
        return CheckedState(normalised, stickers, notes)

    @router.post("/moves")
    def tidy_moves(request: MovesRequest) -> ReadMoves:
        """Moves as people type them, in plain WCA notation."""
        parsed = (parse_scramble if request.scramble else parse_moves)(request.moves, request.size)
        moves = parsed.moves
        if len(moves) > MOST_MOVES:
            raise InputError(f"That is {len(moves):,} moves. Give at most {MOST_MOVES:,} at a time.")
        return ReadMoves(format_moves(moves, request.size), parsed.notice, parsed.notes)

    @router.post("/scramble")
    async def draw_scramble(request: SizeRequest) -> Scramble:
        """A uniformly random state, and moves that reach it."""
        return await searches.run(lambda: Scramble(*methods.scramble(request.size, random.Random())))

    @router.post("/solve")
    async def solve_state(request: SolveRequest) -> Solution:
        # Off the event loop, which a stop needs: working out ? stickers is a search.
        state, _, notes = await asyncio.to_thread(read_state, request.state, None)
        method = methods.method_name(size_of(state), request.method)
        seconds = methods.default_seconds(size_of(state), method) if request.seconds is None else request.seconds
        return await searches.run(lambda: _solve(state, method, seconds, notes))

    @router.post("/lesson")
    def teach_state(request: StateRequest) -> Lesson:
        """A beginner's lesson for a 3x3x3. It speaks of the state's own colours, if that is in their initials."""
        return _lesson(request.state)

    @router.get("/layers")
    def describe_layers() -> LayerMethod:
        """The stages and formulas of the layer-by-layer method."""
        formulas = [LayerFormula(name, format_moves(moves, 3), use) for name, (moves, use) in layers.FORMULAS.items()]
        return LayerMethod(_layer_stages(solved_state(3)), formulas)

    return router
