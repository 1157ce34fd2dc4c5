"""What a verification shows, in one plain sentence that claims no more than the tests allow."""

from nncore.record import Verification


def verdict(verification: Verification, served: str) -> str:
    direction = "some" if verification.has_direction_skill else "no"
    if served == "net":
        return f"{_against_baseline(verification)}; {direction} skill on direction."
    return f"{_against_baseline(verification)}; the forecasts come from the “{served}” baseline."


def _against_baseline(verification: Verification) -> str:
    size = f"{abs(verification.skill):.1%}"
    baseline = f"the “{verification.baseline}” baseline on {verification.days:,} unseen days"
    if verification.has_skill and verification.skill > 0:
        return f"The net is {size} more accurate than {baseline}"
    if size == "0.0%":
        return f"The net is level with {baseline}"
    if verification.skill > 0:
        return f"The net is {size} ahead of {baseline}, which could be chance"
    return f"The net is {size} less accurate than {baseline}"
