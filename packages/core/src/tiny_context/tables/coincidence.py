"""How unlikely it is, in bits, that a value is or isn't the sum of some others by chance."""

import math
from itertools import pairwise

_MOST_BITS = 20.0
_ROUND_STEPS = [digit * 10.0**power for power in range(9, -7, -1) for digit in (5, 2.5, 2, 1)]


def bits_of_sum(total: float, parts: list[float], miss: float, is_marked: bool) -> float:
    """How many other values, as round as these, the total might have had."""
    steps = {round(later - value, 9) for value, later in pairwise([*parts[-3:], total])}
    is_doubling = len(parts) > 2 and total == 2 * parts[-1] == 4 * parts[-2]
    if not is_marked and (len(steps) == 1 or is_doubling):
        return 0
    some = [total, *parts[:50]]
    fitting = (each for each in _ROUND_STEPS if all(abs(math.remainder(v, each)) < 1e-12 * abs(v) for v in some))
    step = next(fitting, 1e-7)
    stands_out = len(parts) > 3 and abs(total) > max(map(abs, parts))
    bits = math.log2(max(abs(total) / (step + 2 * miss), 1)) + (math.log2(len(parts) - 2) if stands_out else 0)
    if not is_marked and abs(total) <= max(map(abs, parts)):
        # Where gains and losses cancel out, a running sum often passes through an ordinary value.
        bits -= 4
    return min(bits, _MOST_BITS + math.log2(len(parts)))


def bits_against(value: float, parts: list[float], has_word: bool) -> float:
    """For a column that doesn't add up. A totals row may repeat a key, or hold an average or a distinct count."""
    least, most = min(parts), max(parts)
    if least == most == value:
        return 0
    if has_word and value in (least, most):
        return 1
    is_serial = most - least == len(parts) - 1 and value in (least - 1, most + 1)
    if least <= value <= most or (has_word and (is_serial or most < value < sum(parts))):
        return 2 if has_word else 3
    return 8
