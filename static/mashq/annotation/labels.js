/** Finding a clear spot for each stroke's label. No DOM here. */

import { bounds } from "../geometry.js";

/** @typedef {import("../geometry.js").Stroke} Stroke */

const DIRECTIONS = 12;
const MOST_POINTS = 600;

/** Points along every stroke, as x, y and its index, about `step` apart and never very many. @param {Stroke[]} strokes @param {number} step */
function obstacles(strokes, step) {
  const points = strokes.flatMap(({ x, y }, owner) =>
    x.flatMap((_, i) => {
      const [dx, dy] = [(x[i + 1] ?? x[i]) - x[i], (y[i + 1] ?? y[i]) - y[i]];
      const length = Math.max(1, Math.round(Math.hypot(dx, dy) / step));
      return Array.from({ length }, (_, k) => [
        x[i] + (dx * k) / length,
        y[i] + (dy * k) / length,
        owner,
      ]);
    }),
  );
  const stride = Math.ceil(points.length / MOST_POINTS);
  return points.filter((_, i) => i % stride === 0);
}

/**
 * The centre of each label: beside where its stroke starts, as clear of ink and labels as can be.
 * @param {Stroke[]} strokes @param {string[]} texts @param {number} size The font's, in the ink's units.
 */
export function placeLabels(strokes, texts, size) {
  const ink = obstacles(strokes, size / 3);
  /** @type {number[][]} */
  const taken = [];
  return strokes.map((stroke, index) => {
    const half = texts[index].length * size * 0.27;
    const box = bounds([stroke]);
    const small = Math.max(box.width, box.height) < 2 * size;
    const [x, y] = small
      ? [box.x + box.width / 2, box.y + box.height / 2]
      : [stroke.x[0], stroke.y[0]];
    const [across, up] = small ? [box.width / 2, box.height / 2] : [0, 0];
    const near = [...ink, ...taken].filter(
      (point) =>
        Math.abs(point[0] - x) < across + 2 * (half + size) &&
        Math.abs(point[1] - y) < up + 3 * size,
    );
    let best = { x, y, room: -Infinity };
    for (let turn = 0; turn < DIRECTIONS && texts[index]; turn++) {
      const angle = (2 * Math.PI * turn) / DIRECTIONS;
      const px = x + Math.sin(angle) * (across + half + 0.6 * size);
      const py = y - Math.cos(angle) * (up + size);
      let room = 0.8 * size;
      for (const [ox, oy, owner] of near) {
        const radius = owner === index ? 0 : size / 2; // Nearer to its own stroke than to others.
        room = Math.min(room, Math.hypot(Math.max(0, Math.abs(ox - px) - half), oy - py) - radius);
      }
      if (room > best.room + 0.05 * size) best = { x: px, y: py, room };
    }
    if (texts[index]) taken.push(...[-half, 0, half].map((dx) => [best.x + dx, best.y, -1]));
    return best;
  });
}
