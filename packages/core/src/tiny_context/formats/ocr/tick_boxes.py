"""Tick boxes on a scan. The model that spells lines passes over them, or takes them for letters."""

from typing import NamedTuple

import cv2
import numpy as np

from tiny_context.formats.ocr.networks import Array

_LEAST_TICK = 0.06
"""The share of a box's inside that a tick covers."""


class TickBox(NamedTuple):
    x: int
    y: int
    width: int
    height: int
    is_ticked: bool

    def corners(self, margin: float) -> Array:
        """Clockwise from the top left. `margin` is a share of its height."""
        unit = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
        grown = (2 * unit - 1) * margin * self.height
        return np.asarray(unit * (self.width, self.height) + (self.x, self.y) + grown, np.float32)


def find_tick_boxes(ink: Array, line: int) -> list[TickBox]:
    """Squares that stand alone, about as tall as a `line`. Only straight strokes count, so a tick may cross one."""
    least = max(line // 3, 7) | 1
    level, upright = (cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones(e, np.uint8)) for e in ((1, least), (least, 1)))
    strokes = np.maximum(level, upright)
    found = cv2.connectedComponentsWithStats(strokes)[2][1:, :4]
    widths, heights = found[:, 2], found[:, 3]
    is_near = (np.minimum(widths, heights) > least) & (heights < 2 * line) & (np.abs(widths - heights) < heights / 2)
    boxes = []
    for left, top, width, height in found[is_near].tolist():
        area = strokes[top : top + height, left : left + width]
        ys, xs = (np.flatnonzero(area.mean(axis=axis) > 0.65).tolist() for axis in (1, 0))
        if xs and ys and max(0.5 * line, 9) < ys[-1] + 1 - ys[0] < 1.6 * line:
            boxes.append(_square(ink, left + xs[0], top + ys[0], xs[-1] + 1 - xs[0], ys[-1] + 1 - ys[0]))
    return [box for box in boxes if box]


def _square(ink: Array, x: int, y: int, width: int, height: int) -> TickBox | None:
    if abs(width - height) > 0.15 * height:
        return None
    area, edge, inset = ink[y : y + height, x : x + width], max(height // 8, 2), height // 4
    is_closed = all(e.any(axis=0).mean() > 0.9 for e in (area[:edge], area[-edge:], area.T[:edge], area.T[-edge:]))
    has_corners = all(np.rot90(area, turns)[:2, :2].sum() > 1 for turns in range(4))
    lower = ink[y + height // 2 : y + height]
    is_alone = not (lower[:, : max(x - 1, 0)][:, -edge:].any() or lower[:, x + width + 1 :][:, :edge].any())
    # A solid square is a bullet, or a chart's key.
    if not (is_closed and has_corners and is_alone and area.mean() < 0.9):
        return None
    return TickBox(x, y, width, height, bool(area[inset:-inset, inset:-inset].mean() > _LEAST_TICK))
