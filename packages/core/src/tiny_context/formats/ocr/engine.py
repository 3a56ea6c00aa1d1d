"""Recognising one picture."""

from statistics import median

import numpy as np

from tiny_context.formats.ocr.networks import LINE_HEIGHT, Array, Networks
from tiny_context.formats.ocr.paper import Paper, cut_out, sides, slope, stains_along, turned
from tiny_context.formats.ocr.phrases import doubted_near, phrases_in
from tiny_context.formats.ocr.recognised import Greys, Phrase, Recognised
from tiny_context.formats.ocr.tick_boxes import TickBox
from tiny_context.model.document import ILLEGIBLE

_LINES_THAT_VOTE = 16
_LEAST_SLOPE = 0.1
_LIKE_TICKS = "xXvVyYメ乂区冈凶"
_BOLD = 1.22
"""Times the usual width of a stroke."""


def recognise(picture: Greys, networks: Networks) -> Recognised:
    image = np.frombuffer(picture.pixels, np.uint8).reshape(picture.height, picture.width)
    boxes = networks.find_lines(image) if np.ptp(image) else np.empty(0)
    if not len(boxes):
        return Recognised(picture.width, picture.height, [], [], [], [])
    image, boxes = _upright(image, boxes, networks)
    paper = Paper(image, boxes)
    ticks = [each for each in paper.tick_boxes() if not _is_lettered(paper, each, networks)]
    for each in ticks:
        paper.erase(each)
    found, sideways = [], []
    for at, (width, height) in enumerate(zip(*sides(boxes), strict=True)):
        box = boxes[at]
        if height > 2.5 * width:
            sideways += _read_sideways(image, box, networks)
        else:
            found += _read(paper, box, networks)
    for box in paper.missed_boxes():
        found += [each for each in _read(paper, box, networks) if any(map(str.isdigit, each[0].text))]
    phrases = _in_even_type(found)
    phrases += [_beside_label(each, phrases) for each in ticks]
    return Recognised(image.shape[1], image.shape[0], phrases, sideways, paper.across, paper.down)


def _is_lettered(paper: Paper, box: TickBox, networks: Networks) -> bool:
    """Whether a square holds a digit or a letter, or is itself one within a word: a bold o, or a Chinese character."""
    inside = networks.spell(cut_out(paper.image, box.corners(-0.12))) if box.is_ticked else []
    line = cut_out(paper.image, box.corners(0.4) + np.array([[-1, 0], [1, 0], [1, 0], [-1, 0]]) * 2 * box.width)
    around = networks.spell(line)
    own = [at for at, each in enumerate(around) if abs(each.x - line.shape[1] / 2) < 0.25 * LINE_HEIGHT]
    is_chinese = sum("\u3040" <= each.text <= "\u9fff" for each in around) > 1
    in_word = [
        around[at] for at in own if is_chinese or sum(e.text.isalnum() for e in around[max(at - 1, 0) : at + 2]) > 1
    ]
    return any(each.text.isalnum() and each.text not in _LIKE_TICKS and each.lead > 0.5 for each in inside + in_word)


def _beside_label(box: TickBox, phrases: list[Phrase]) -> Phrase:
    """On the baseline of the nearest words, and in their size, so that layout keeps them together."""
    level = [each for each in phrases if box.y < each.baseline - each.size / 3 < box.y + box.height]
    label = min(level, key=lambda each: max(each.left - box.x - box.width, box.x - each.right), default=None)
    baseline, size = (label.baseline, label.size) if label else (box.y + box.height, box.height)
    return Phrase("[x]" if box.is_ticked else "[ ]", box.x, box.x + box.width, baseline, size)


def _upright(image: Array, boxes: Array, networks: Networks) -> tuple[Array, Array]:
    widths, heights = sides(boxes)
    if heights[heights > 2.5 * widths].sum() > widths[widths > 1.5 * heights].sum():
        image, boxes = turned(image, boxes, 90)
    longest = boxes[np.argsort(-sides(boxes)[0], kind="stable")[:_LINES_THAT_VOTE]]
    degrees = slope(boxes)
    degrees = degrees if abs(degrees) > _LEAST_SLOPE else 0
    if _is_upside_down([cut_out(image, box) for box in longest], networks):
        degrees += 180
    return turned(image, boxes, degrees) if degrees else (image, boxes)


def _is_upside_down(lines: list[Array], networks: Networks) -> bool:
    """Each is judged both ways up, since the classifier leans one way on some scripts and on figures."""
    return sum(networks.upside_down(line) - networks.upside_down(line[::-1, ::-1]) for line in lines) > 0


def _read(paper: Paper, box: Array, networks: Networks) -> list[tuple[Phrase, float]]:
    """Each phrase, and the width of its strokes."""
    line = cut_out(paper.image, box)
    (left, top), (right, _), (_, bottom), _ = box.tolist()
    along, down = (box[1] - box[0]) / line.shape[1], (box[3] - box[0]) / LINE_HEIGHT
    scale, middle = float(np.hypot(*down)), (top + bottom) / 2
    walls = sorted((x - left) / scale for x, start, end in paper.down if left < x < right and start < middle < end)
    phrases = []
    characters = networks.spell(line)
    if any(each.text.isdigit() for each in characters):
        characters = doubted_near(stains_along(paper.image, box), characters)
    for each in phrases_in(line, characters, walls):
        (start, y), (end, end_y) = ((box[0] + x * along + each.baseline * down).tolist() for x in each[1:3])
        phrases.append((Phrase(each.text, start, end, (y + end_y) / 2, each.size * scale), each.weight * scale))
    return phrases


def _read_sideways(image: Array, box: Array, networks: Networks) -> list[str]:
    line = cut_out(image, np.roll(box, -1, axis=0))
    line = line[::-1, ::-1].copy() if _is_upside_down([line], networks) else line
    return [each.text for each in phrases_in(line, networks.spell(line), []) if each.text != ILLEGIBLE]


def _in_even_type(found: list[tuple[Phrase, float]]) -> list[Phrase]:
    """Sizes that differ by no more than the error of measuring them are made one, as layout expects."""
    phrases: list[Phrase] = []
    usual_weight = 0.0
    while found:
        size = median(phrase.size for phrase, _ in found for _ in phrase.text)
        size = min((phrase.size for phrase, _ in found), key=lambda each: abs(each - size))
        alike = [each for each in found if _is_near(each[0], size)]
        found = [each for each in found if not _is_near(each[0], size)]
        usual_weight = usual_weight or median(weight for phrase, weight in alike for _ in phrase.text)
        phrases += [phrase._replace(size=size, bold=weight > _BOLD * usual_weight) for phrase, weight in alike]
    return phrases


def _is_near(phrase: Phrase, size: float) -> bool:
    error = 1.2 if len(phrase.text) > 5 else 1.45
    return size / (error + 0.1) <= phrase.size <= size * error
