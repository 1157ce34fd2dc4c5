"""What prices usually do, as weights for the direct links. `make starting-weights` fits them.

A job's own days then move the weights as far as they give reason to.
"""

import json
from functools import cache
from pathlib import Path

from nncore.inputs.sheet import Use
from nncore.record import Kind

TABLE = Path(__file__).with_suffix(".json")


@cache
def starting_weights(kind: Kind) -> dict[Use, dict[str, float]]:
    return {Use[use]: weights for use, weights in json.loads(TABLE.read_text()).get(kind, {}).items()}
