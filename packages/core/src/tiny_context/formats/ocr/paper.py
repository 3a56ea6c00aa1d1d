"""A picture as a sheet of paper: turning it straight, and finding the ink that lies outside its lines of text."""

import cv2
import numpy as np

from tiny_context.formats.ocr.networks import LINE_HEIGHT, Array
from tiny_context.formats.ocr.recognised import Stroke
from tiny_context.formats.ocr.tick_boxes import TickBox, find_tick_boxes

_CONTRAST = 50
"""Of 255: how far ink differs from the paper around it."""
_LONGEST_LINE = 200 * LINE_HEIGHT
_STAIN_REACH = 2
"""In heights of a line."""


def sides(boxes: Array) -> tuple[Array, Array]:
    """Their widths and heights."""
    return np.hypot(*(boxes[:, 1] - boxes[:, 0]).T), np.hypot(*(boxes[:, 3] - boxes[:, 0]).T)


def cut_out(image: Array, box: Array) -> Array:
    """A line, level and at the height that the models take."""
    (width,), (height,) = sides(box[None])
    size = np.clip(round(LINE_HEIGHT * width / max(height, 1)), 8, _LONGEST_LINE)
    corners = np.array([[0, 0], [size, 0], [size, LINE_HEIGHT], [0, LINE_HEIGHT]], np.float32)
    matrix = cv2.getPerspectiveTransform(box.astype(np.float32), corners)
    return cv2.warpPerspective(
        image, matrix, (int(size), LINE_HEIGHT), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )


def stains_along(image: Array, box: Array) -> list[tuple[float, float]]:
    """Blots and smudges in a line or just past its ends, each from left to right in the pixels of `cut_out`.

    A stain is an even patch that is darker than the paper. Print has sharp edges, and shading runs on and on.
    """
    (width,), (height,) = sides(box[None])
    reach = (box[1] - box[0]) / max(width, 1) * height * _STAIN_REACH
    line = cut_out(image, box + np.array([-reach, reach, reach, -reach]))
    margin = _STAIN_REACH * LINE_HEIGHT
    own = line[:, margin:-margin] if line.shape[1] > 2 * margin else line
    darkest, paper, lightest = np.percentile(own, [1, 50, 99])
    is_dark_print = paper - darkest > lightest - paper
    contrast = max(paper - darkest, lightest - paper)
    depth = (paper - line if is_dark_print else line - paper).astype(np.float32)
    patch = np.ones((13, 11), np.uint8)
    least, most = cv2.erode(depth, patch), cv2.dilate(depth, patch)
    even = (least > 0.1 * contrast) & (most - least < 0.4 * contrast)
    columns = even[LINE_HEIGHT // 3 : -LINE_HEIGHT // 3].any(axis=0)
    runs = np.flatnonzero(np.diff(columns, prepend=False, append=False)).reshape(-1, 2).tolist()
    return [(left - margin - 5, right - margin + 5) for left, right in runs if left and right < len(columns)]


def slope(boxes: Array) -> float:
    """In degrees clockwise: that of most of the text. Short lines say little about it."""
    rises = boxes[:, 1] - boxes[:, 0]
    widths, heights = sides(boxes)
    angles = np.degrees(np.arctan2(rises[:, 1], rises[:, 0]))
    order = np.argsort(angles)
    weights = np.cumsum((widths / np.maximum(heights, 1))[order] ** 2)
    return float(angles[order][np.searchsorted(weights, weights[-1] / 2)])


def turned(image: Array, boxes: Array, degrees: float) -> tuple[Array, Array]:
    """Anticlockwise. Each box starts at its new top left corner."""
    height, width = image.shape
    matrix = cv2.getRotationMatrix2D((0, 0), degrees, 1)
    corners = np.array([[0, 0], [width - 1, 0], [0, height - 1], [width - 1, height - 1]]) @ matrix[:, :2].T
    matrix[:, 2] = -corners.min(axis=0)
    new_width, new_height = np.ptp(corners, axis=0).round().astype(int) + 1
    paper = int(np.median(image[::8, ::8]))
    image = cv2.warpAffine(image, matrix, (new_width, new_height), flags=cv2.INTER_CUBIC, borderValue=[paper])
    moved = boxes @ matrix[:, :2].T + matrix[:, 2]
    return image, np.array([np.roll(box, -box.sum(axis=1).argmin(), axis=0) for box in moved], np.float32)


class Paper:
    """A straight picture and its lines of text."""

    def __init__(self, image: Array, boxes: Array) -> None:
        self._line = line = int(np.clip(np.median(np.minimum(*sides(boxes))), 6, 100))
        self._boxes = boxes
        background = cv2.medianBlur(image, 2 * line + 1)
        self._ink = (cv2.absdiff(image, background) > _CONTRAST).astype(np.uint8)
        self._in_text = np.zeros_like(self._ink)
        for box in boxes:
            cv2.fillConvexPoly(self._in_text, box.round().astype(np.int32), [1])
        level, upright = self._rules(3 * line, 1), self._rules(1, 2 * line)
        self.across: list[Stroke] = [(y + h / 2, x, x + w) for x, y, w, h in level]
        self.down: list[Stroke] = [(x + w / 2, y, y + h) for x, y, w, h in upright]
        self.across += self._edges_of_shading(image)
        self.image = image.copy()
        """Without the sides of cells, which would be read as 1 or l."""
        for x, y, w, h in level + upright:
            place = np.s_[max(y - 1, 0) : y + h + 1, max(x - 1, 0) : x + w + 1]
            self._ink[place] = 0
            if h > w:
                self.image[place] = background[place]

    def _edges_of_shading(self, image: Array) -> list[Stroke]:
        """A header on a band of colour often has no other line under it."""
        steps = (cv2.absdiff(image[3:], image[:-3]) > _CONTRAST).astype(np.uint8)
        runs = cv2.morphologyEx(steps, cv2.MORPH_OPEN, np.ones((1, 8 * self._line | 1), np.uint8))
        found = cv2.connectedComponentsWithStats(runs)[2][1:].tolist()
        edges: list[Stroke] = []
        reach = max(self._line // 4, 2)
        for x, y, w, h, _ in found:
            at = y + 1 + h // 2
            above, below = (np.median(image[np.clip(at + e, 0, len(image) - 1), x : x + w]) for e in (-reach, reach))
            is_known = any(abs(at - known) < reach and start < x + w and x < end for known, start, end in self.across)
            if abs(above - below) > _CONTRAST and not is_known:
                edges.append((at, x, x + w))
        return edges

    def tick_boxes(self) -> list[TickBox]:
        return find_tick_boxes(self._ink, self._line)

    def erase(self, box: TickBox) -> None:
        """With the ends of a tick that overshoots it."""
        reach = box.height // 2
        left, top = min(box.x, reach), min(box.y, reach)
        place = np.s_[box.y - top : box.y + box.height + reach, box.x - left : box.x + box.width + reach]
        _, marks = cv2.connectedComponents(self._ink[place])
        own = np.isin(marks, np.setdiff1d(marks[top : top + box.height, left : left + box.width], [0]))
        own = cv2.dilate(own.astype(np.uint8), np.ones((3, 3), np.uint8)) > 0
        own[top : top + box.height, left : left + box.width] = True
        self.image[place][own] = np.median(self.image[place])
        self._ink[place][own] = 0

    def _rules(self, least_width: int, least_height: int) -> list[list[int]]:
        """Thin, long runs of ink that are not the strokes of large letters. Each is x, y, width and height."""
        runs = cv2.morphologyEx(self._ink, cv2.MORPH_OPEN, np.ones((least_height | 1, least_width | 1), np.uint8))
        return [
            [x, y, w, h]
            for x, y, w, h, _ in cv2.connectedComponentsWithStats(runs)[2][1:].tolist()
            if min(w, h) < 0.4 * self._line and self._in_text[y : y + h, x : x + w].mean() < 0.9
        ]

    def missed_boxes(self) -> list[Array]:
        """Around marks that are level with text and as tall. The detector can miss a lone digit in a table."""
        line = self._line
        loose = self._ink & (1 - self._in_text)
        _, groups, found, _ = cv2.connectedComponentsWithStats(cv2.dilate(loose, np.ones((1, line // 2 | 1), np.uint8)))
        middles = self._boxes[:, :, 1].mean(axis=1)
        boxes = []
        for number, (x, y, w, h, _) in enumerate(found.tolist()):
            place = np.s_[y : y + h, x : x + w]
            is_like_text = number and 0.35 * line < h < line and np.abs(middles - y - h / 2).min() < 0.25 * line
            if is_like_text and not self._in_text[place][groups[place] == number].any():
                top, bottom = y - 0.35 * h, y + 1.35 * h
                boxes.append(np.array([[x, top], [x + w, top], [x + w, bottom], [x, bottom]], np.float32))
        return boxes
