"""From tokens to moves: WCA, SiGN and other solvers' output, with groups, commutators and conjugates."""

from solver.cube.geometry import FACES
from solver.cube.habits import PLAIN_SIGN, habits_of
from solver.cube.moves import ROTATION_FACES, SLICE_FACES, Move, invert
from solver.cube.state import cube_name
from solver.cube.tokens import NotationError, Token, tokenise

MAX_MOVES = 100_000
MAX_NESTING = 50


class MoveParser:
    def __init__(self, text: str, size: int, is_sign: bool = False) -> None:
        self.text, self.size = text, size
        self.tokens = tokenise(text)
        self.next = 0
        self.habits = PLAIN_SIGN if is_sign else habits_of(self.tokens, size)

    def moves(self) -> tuple[Move, ...]:
        return tuple(self.sequence(depth=0, stops=""))

    def sequence(self, depth: int, stops: str) -> list[Move]:
        """The moves up to the next of the `stops`, or to the end of the text."""
        moves: list[Move] = []
        while self.next < len(self.tokens) and (token := self.tokens[self.next]).symbol not in stops:
            self.next += 1
            if token.symbol in "([":
                moves += self.group(token, depth + 1)
            elif token.symbol in ")]":
                raise self.error(token, "this bracket closes nothing. Remove it, or add its partner")
            elif token.symbol == ":":
                raise self.error(token, "a colon belongs in a conjugate, such as [F: R U]")
            elif token.symbol == "/":
                raise self.error(token, "a slash belongs in a commutator, such as [U/R' D R]. A comment starts with //")
            elif token.symbol != ",":
                moves += self.move(token)
            self.check_count(token, len(moves))
        return moves

    def group(self, opening: Token, depth: int) -> list[Move]:
        if depth > MAX_NESTING:
            raise self.error(opening, f"brackets nest more than {MAX_NESTING} deep")
        if opening.symbol == "(":
            moves, closing = self.sequence(depth, ")"), self.closing(opening)
        else:
            moves, closing = self.square_brackets(opening, depth)
        repeats = 1 if closing.amount is None else closing.amount
        self.check_count(closing, len(moves) * repeats)
        return list(invert(moves) if closing.inverted else moves) * repeats

    def square_brackets(self, opening: Token, depth: int) -> tuple[list[Move], Token]:
        """`[A, B]` is a commutator, `[A/B]` is `A B A2 B' A`, `[A: B]` a conjugate, and `[A, B, C]` a plain list."""
        parts, marks = [self.sequence(depth, ",:/]")], ""
        count = len(parts[0])
        while (mark := self.closing(opening)).symbol != "]":
            marks += mark.symbol
            parts.append(self.sequence(depth, ",:/]"))
            count += len(parts[-1])
            self.check_count(mark, count)
        if not marks.strip(",") and marks != ",":
            return [move for part in parts for move in part], mark
        setup = parts.pop(0) if marks.startswith(":") else []
        match marks.removeprefix(":"), parts:
            case "", [inner]:
                pass
            case ",", [a, b]:
                inner = [*a, *b, *invert(a), *invert(b)]
            case "/", [a, b]:
                inner = [*a, *b, *_twice(a), *invert(b), *a]
            case _:
                raise self.error(opening, "it is unclear what belongs together. Add brackets, as in [F: [R, U]]")
        return [*setup, *inner, *invert(setup)], mark

    def closing(self, opening: Token) -> Token:
        if self.next == len(self.tokens):
            raise self.error(opening, "this bracket is never closed. Add its partner")
        self.next += 1
        return self.tokens[self.next - 1]

    def move(self, token: Token) -> list[Move]:
        amount = 1 if token.amount is None else token.amount
        inverted = token.inverted or (token.amount == 1 and self.habits.one_is_inverse)
        turns = (-amount if inverted else amount) % 4
        face, first, last = self.layers(token)
        return [Move(face, turns, first, last)] if turns else []

    def layers(self, token: Token) -> tuple[str, int, int]:
        letter, size = token.symbol.upper(), self.size
        if letter not in FACES:
            if token.wide or token.depth is not None:
                raise self.error(token, "only U, R, F, D, L and B take a layer number or w")
            if letter not in SLICE_FACES:
                return ROTATION_FACES[letter.lower()], 1, size
            if size == 2:
                raise self.error(token, "a 2x2x2 has no middle layer")
            is_wide = token.symbol.islower() and self.habits.lower_case == "wide"
            first = 2 if is_wide or size % 2 == 0 else size // 2 + 1
            return SLICE_FACES[letter], first, size + 1 - first
        lower_case = self.habits.lower_case if token.symbol.islower() else "outer"
        if lower_case == "inner" and not token.wide and token.depth is None:
            return letter, 2, 2
        wide = token.wide or lower_case != "outer"
        last = token.depth if token.depth is not None else 2 if wide else 1
        first = token.start if token.start is not None else 1 if wide else last
        if not 1 <= first <= last <= size:
            raise self.error(token, f"a {cube_name(size)} has layers 1 to {size}. Check the move, or the puzzle")
        return letter, first, last

    def check_count(self, token: Token, count: int) -> None:
        if count > MAX_MOVES:
            raise self.error(token, f"the sequence grows past the limit of {MAX_MOVES:,} moves")

    def error(self, token: Token, cause: str) -> NotationError:
        return NotationError(self.text, token.offset, cause)


def _twice(moves: list[Move]) -> list[Move]:
    """One quarter turn becomes one half turn."""
    return [moves[0]._replace(turns=2)] if len(moves) == 1 and moves[0].turns % 2 else moves * 2
