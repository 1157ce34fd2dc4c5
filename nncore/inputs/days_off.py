"""Which days are off for a job, from the working days that have looked like a Sunday."""

import numpy as np

from nncore.arrays import Floats
from nncore.inputs.recurrences import recurrences_of
from nncore.inputs.smoothing import within
from nncore.inputs.world_calendars import CalendarMatch
from nncore.inputs.yearly import FADE, LONGEST_LEAD, EarlierYears

A_SUNDAY = 3
HINDSIGHT = 29  # days until a day can be judged
_LARGEST_SURPRISE = 60  # in units of the noise
# How often a holiday, and an ordinary day, look like a day off.
_HIT, _FALSE_ALARM = 0.93, 0.025
# The longest lead of each band. A nearer day is judged from more of the history.
_LEADS = np.array([28, 91, LONGEST_LEAD])
_SOONEST_RETURN = 344
# How far a holiday goes toward its Sunday before any evidence, and the weight of that belief.
_USUAL_DEPTH, _BELIEF = 0.8, 5


class DaysOff:
    """`surprise`, and `gap` to the Sunday, are (series, days), in units of the noise and seen with hindsight.

    Tables of the days ahead are (bands of lead, days), for the whole job. `cell` is each row's place in them.
    """

    def __init__(self, past: EarlierYears, knows_calendars: bool) -> None:
        self.past, grid = past, past.grid
        days, reach = grid.facts.days, _LARGEST_SURPRISE * past.noise
        self.recurrences = recurrences_of(grid.first, int(days[-1]), past.years)
        self.surprise = within(grid.raw - past.week - past.profile, 0, reach) / past.noise * grid.seen
        sunday = np.arange(len(days)) + (A_SUNDAY - days) % 7
        self.gap = (
            within(past.profile.take(sunday, axis=1, mode="clip") - past.profile, 0, reach) / past.noise
        )
        self.gap *= grid.seen * grid.seen.take(sunday, axis=1, mode="clip")
        # Where a Sunday is like any other day, a plain dip still tells.
        likeness, variance = self._likeness(self.gap - grid.seen * knows_calendars)
        ratio = np.exp(((likeness - 0.5) / variance).clip(-10, 10))
        self._evidence = np.log((_HIT * ratio + 1 - _HIT) / (_FALSE_ALARM * ratio + 1 - _FALSE_ALARM))

        band = np.searchsorted(_LEADS[:-1], past.view.lead)
        self.cell, leads = band * len(days) + past.view.day, _LEADS[: band.max() + 1]
        match = CalendarMatch(grid.first, self._evidence, knows_calendars)
        ahead, weight = match.chances(-leads - HINDSIGHT), match.earlier_sum(1 / variance)
        deeper = match.earlier_sum((likeness.clip(-1, 2.5) - _USUAL_DEPTH) / variance)
        self.public = match.by_day(ahead)
        self.extra_depth = match.by_day(ahead * (deeper / (weight + _BELIEF)))
        self.depth_known = match.by_day(ahead * (weight / (weight + _BELIEF)))
        self.has_calendar = match.any_calendar(-HINDSIGHT)
        # A calendar knows where its holidays fall next year, so they are no evidence for any other rule.
        self._explained = 0.98 * match.by_day(match.chances(_SOONEST_RETURN - leads - HINDSIGHT))
        self.chance = (1 - (1 - match.by_day(ahead * match.kept)) * self._ordinary()).astype(np.float32)
        expected = match.by_day(match.chances(np.array([0])) * match.kept)[0].clip(0.003, 0.99)
        self.was = 1 / (1 + (1 / expected - 1) * np.exp(-self._evidence))

    def still_counts(self, way: str) -> Floats:
        """Little, where a day's counterpart of last year was a public holiday that has since moved."""
        was_off = self._explained * -np.expm1(-self._evidence.clip(0)).astype(np.float32)
        moved = sum(self.past.on(was_off, source) for source, _ in self.recurrences[way].sources[:1])
        return np.asarray(1 - moved * (1 - self.public))

    def _likeness(self, gap: Floats) -> tuple[Floats, Floats]:
        """For each day, the share of `gap` that the series went, and its variance."""
        power = (gap * gap).sum(axis=0) + 1e-6
        # Series move together, so their number adds little evidence.
        variance = 0.1 + 3 * self.past.grid.series_seen.clip(1) ** 0.7 / power
        return (self.surprise * gap).sum(axis=0) / power, variance

    def _ordinary(self) -> Floats:
        """The chance that no holiday of the job's own recurs on a day."""
        evidence = self._evidence * (1 - self._explained)
        ordinary = np.ones(evidence.shape)
        for way in self.recurrences.values():
            years = enumerate(way.sources)
            total = sum(
                FADE**back * self.past.on(evidence, source) * counts for back, (source, counts) in years
            )
            ordinary /= 1 + way.odds * np.exp(total)
        return ordinary
