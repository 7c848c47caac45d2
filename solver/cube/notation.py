"""Reads move sequences as people type them: WCA, SiGN and other solvers' output, with groups and commutators."""

from typing import NamedTuple

from solver.cube.geometry import FACES
from solver.cube.moves import ROTATION_FACES, SLICE_FACES, Move, invert
from solver.cube.tokens import NotationError, Token, tokenise

__all__ = ["NotationError", "ParsedMoves", "parse_moves"]

MAX_MOVES = 100_000
MAX_NESTING = 50


class ParsedMoves(NamedTuple):
    moves: tuple[Move, ...]
    notice: str | None
    """How the text was read, where it could mean two things."""


def parse_moves(text: str, size: int) -> ParsedMoves:
    parser = _Parser(text, size)
    moves = parser.sequence(depth=0, stops="")
    return ParsedMoves(tuple(moves), parser.notice())


class _Parser:
    def __init__(self, text: str, size: int) -> None:
        self.text, self.size = text, size
        self.tokens = tokenise(text)
        self.next = 0
        turns = [token for token in self.tokens if token.symbol.isalpha()]
        self.faces = [token for token in turns if token.symbol.upper() in FACES]
        self.no_capital = all(token.symbol.islower() for token in turns)
        self.lower_case_is_wca = self.no_capital and any(token.wide for token in turns)
        self.has_one = any(token.amount == 1 and not token.inverted for token in turns)
        self.has_bare = any(token.amount is None and not token.inverted for token in self.faces)
        self.one_is_inverse = self.has_one and self.has_bare and all(token.amount != 3 for token in turns)

    def notice(self) -> str | None:
        readings = []
        if self.no_capital and any(not token.wide for token in self.faces):
            readings.append(
                "lower-case faces as outer turns (r is R), since wide turns are marked with w"
                if self.lower_case_is_wca
                else "lower-case faces as wide turns (r is Rw); use capitals for outer turns"
            )
        if self.one_is_inverse:
            readings.append("1 as the inverse (R1 is R'), since bare faces are mixed with 1 and there is no 3")
        elif self.has_one and self.has_bare:
            readings.append("1 as one clockwise turn (R1 is R), since the text also has 3")
        return f"Read {', and '.join(readings)}." if readings else None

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
        """`[A, B]` is a commutator, `[A: B]` a conjugate, and `[A, B, C]` a plain list."""
        parts, marks = [self.sequence(depth, ",:]")], ""
        count = len(parts[0])
        while (mark := self.closing(opening)).symbol != "]":
            marks += mark.symbol
            parts.append(self.sequence(depth, ",:]"))
            count += len(parts[-1])
            self.check_count(mark, count)
        if marks == ",":
            return [*parts[0], *parts[1], *invert(parts[0]), *invert(parts[1])], mark
        if marks == ":":
            return [*parts[0], *parts[1], *invert(parts[0])], mark
        if marks == ":,":
            setup, a, b = parts
            return [*setup, *a, *b, *invert(a), *invert(b), *invert(setup)], mark
        if ":" in marks:
            raise self.error(opening, "it is unclear what belongs together. Add brackets, as in [F: [R, U]]")
        return [move for part in parts for move in part], mark

    def closing(self, opening: Token) -> Token:
        if self.next == len(self.tokens):
            raise self.error(opening, "this bracket is never closed. Add its partner")
        self.next += 1
        return self.tokens[self.next - 1]

    def move(self, token: Token) -> list[Move]:
        amount = 1 if token.amount is None else token.amount
        inverted = token.inverted or (token.amount == 1 and self.one_is_inverse)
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
            return SLICE_FACES[letter], 2, size - 1
        wide = token.wide or (token.symbol.islower() and not self.lower_case_is_wca)
        last = token.depth if token.depth is not None else 2 if wide else 1
        first = token.start if token.start is not None else 1 if wide else last
        if not 1 <= first <= last <= size:
            raise self.error(token, f"a {size}x{size}x{size} has layers 1 to {size}. Check the move, or the puzzle")
        return letter, first, last

    def check_count(self, token: Token, count: int) -> None:
        if count > MAX_MOVES:
            raise self.error(token, f"the sequence grows past the limit of {MAX_MOVES:,} moves")

    def error(self, token: Token, cause: str) -> NotationError:
        return NotationError(self.text, token.offset, cause)
