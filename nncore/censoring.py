"""A zero in a flow means "at most zero": demand was somewhere under the floor.

With zeros read that way, rare and busy series have misses of one shape, and can share the links and the net.
"""

import numpy as np

from nncore.arrays import Floats
from nncore.frame import compress, spread_of
from nncore.inputs.sheet import UNTRAINED, Sheet, Use
from nncore.inputs.starting_net import TOTALS, starting_chance, starting_shape
from nncore.rows import Rows

# Multiples of these fall evenly between 0 and 1, so a day gets the same draw in every sample.
_BY_DAY, _BY_SERIES = (5**0.5 - 1) / 2, 2**0.5


def uncensored(sheet: Sheet, rows: Rows, outcomes: Floats) -> Floats:
    """Each zero becomes a draw from the part of the starting net's forecast that would show as zero."""
    frame = sheet.frames[UNTRAINED]
    zeros = np.flatnonzero((outcomes == 0) & (frame.floor == 0))
    if not len(zeros) or TOTALS[Use.LOCATION] not in sheet.columns:
        return outcomes
    location, log_spread = (sheet.columns[column][zeros] for column in TOTALS.values())
    start = frame[zeros].adjusted(location, spread_of(log_spread))
    edge = start.to_target(start.least / 2).astype(np.float64)
    share = (rows.day[zeros] * _BY_DAY + rows.series[zeros] * _BY_SERIES) % 1
    drawn = np.minimum(starting_shape((share * starting_chance(edge)).clip(1e-60, 1 - 1e-9)), edge)
    taught = outcomes.copy()
    taught[zeros] = compress(start.anchor + start.scale * drawn, 1 / start.power)
    return taught
