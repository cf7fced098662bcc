/** Draws strokes on a canvas as they grow, and maps the screen to the ink's own coordinates. */

import { extent } from "./points.js";

/** @typedef {import("./points.js").Stroke} Stroke */

const [NIB, DOT] = [3.2, 5.5]; // CSS pixels.

export class Easel {
  /** The pad's size when the first stroke began. Every point is measured in this frame. */
  frame = [0, 0];
  #view = { scale: 1, left: 0, top: 0 };
  #canvas;
  #context;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
    this.#context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  }

  get moved() {
    const { scale, left, top } = this.#view;
    return scale !== 1 || left !== 0 || top !== 0;
  }

  /** Where events lie in the frame. @returns {(event: MouseEvent) => [number, number]} */
  locator() {
    const { x, y } = this.#canvas.getBoundingClientRect();
    const { scale, left, top } = this.#view;
    return ({ clientX, clientY }) => [(clientX - x - left) / scale, (clientY - y - top) / scale];
  }

  /** Take the pad's present size as the frame, which is right only while there is no ink. */
  reframe() {
    const { width, height } = this.#canvas.getBoundingClientRect();
    this.frame = [width, height];
  }

  /**
   * Draw everything again. Ink stays where it is if it fits, and otherwise its whole frame is
   * centred, and shrunk by one factor. Returns whether that moved it.
   * @param {Stroke[]} strokes
   */
  repaint(strokes) {
    const { width, height } = this.#canvas.getBoundingClientRect();
    if (!width || !height) return false;
    const before = JSON.stringify(this.#view);
    const same = width === this.frame[0] && height === this.frame[1];
    const inside = (/** @type {{x: number, y: number}} */ { x, y }) =>
      x >= 0 && y >= 0 && x <= width && y <= height;
    if (same || (!this.moved && strokes.every(({ points }) => points.every(inside)))) {
      this.#view = { scale: 1, left: 0, top: 0 };
    } else {
      const [across, down] = this.frame;
      const scale = Math.min(1, width / across, height / down);
      this.#view = { scale, left: (width - across * scale) / 2, top: (height - down * scale) / 2 };
    }
    this.#prepare(width, height);
    for (const stroke of strokes) {
      this.paint(stroke, 0);
      this.finish(stroke);
    }
    return before !== JSON.stringify(this.#view);
  }

  /** Draw a stroke's points from `start` on, and touch nothing older. @param {Stroke} stroke @param {number} start */
  paint({ points, tool }, start, nib = NIB) {
    const context = this.#context;
    for (let i = start; i < points.length; i++) {
      const [a, b, c] = [points[Math.max(i - 2, 0)], points[Math.max(i - 1, 0)], points[i]];
      context.lineWidth = nib * (tool === "pen" ? 0.55 + 0.9 * Math.min(c.pressure, 1) : 1.1);
      context.beginPath();
      context.moveTo((a.x + b.x) / 2, (a.y + b.y) / 2);
      context.quadraticCurveTo(b.x, b.y, (b.x + c.x) / 2 + 0.01, (b.y + c.y) / 2);
      context.stroke();
    }
  }

  /** The curve runs half a step behind the pen; draw that last half, or fill out a dot. @param {Stroke} stroke */
  finish(stroke) {
    const points = [...stroke.points.slice(-2), ...stroke.points.slice(-1)];
    this.paint({ ...stroke, points }, points.length - 1, extent(stroke.points) < NIB ? DOT : NIB);
  }

  /** @param {number} width @param {number} height */
  #prepare(width, height) {
    const canvas = this.#canvas;
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    const { scale, left, top } = this.#view;
    const context = this.#context;
    context.scale(canvas.width / width, canvas.height / height);
    context.transform(scale, 0, 0, scale, left, top);
    context.lineCap = "round";
    context.strokeStyle = getComputedStyle(canvas).color;
  }
}
