"""The reduction's tables, built once and cached."""

from functools import cache
from typing import NamedTuple

from solver.reduction.table_groups import flattened, grouped
from solver.tables import Report, Tables, load_tables
from solver.tsai.centres import CentreTables, build_centre_tables
from solver.tsai.edges import EdgeTables, build_edge_tables
from solver.tsai.gathering import GatheringTables, build_gathering_tables
from solver.tsai.nearby import NearbyTables, build_nearby_tables
from solver.tsai.separation import SeparationTables, build_separation_tables
from solver.tsai.tails import Tails, build_tails

NAME = "tsai"
VERSION = 6


class ReductionTables(NamedTuple):
    gathering: GatheringTables
    separation: SeparationTables
    tails: Tails
    centres: CentreTables
    edges: EdgeTables
    nearby: NearbyTables


def _build(report: Report) -> Tables:
    gathering = build_gathering_tables()
    report(0.15)
    separation = build_separation_tables()
    tails, centres = build_tails(separation.ring_moves), build_centre_tables()
    report(0.25)
    nearby = build_nearby_tables(centres, lambda fraction: report(0.4 + 0.2 * fraction))
    edges = build_edge_tables(lambda fraction: report(0.75 + 0.25 * fraction))
    return flattened(ReductionTables(gathering, separation, tails, centres, edges, nearby))


@cache
def reduction_tables() -> ReductionTables:
    return grouped(ReductionTables, load_tables(NAME, VERSION, _build))
