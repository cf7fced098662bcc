/** The writing pad: pointer events in, strokes out. */

import { Easel } from "./easel.js";
import { mainTool, movesOf, plainInk, pointOf, toolOf } from "./points.js";
import { Sheet } from "./sheet.js";

/** @typedef {import("./points.js").Tool} Tool */
/** @typedef {import("./points.js").Stroke} Stroke */
/** @typedef {{strokes: Stroke[], frame: number[], origin: number, undone: number}} Draft */

const TIP = 1; // In `buttons`. The barrel button is 2, and the eraser end 32.
const TOUCH_DEFAULTS = ["touchstart", "touchmove", "touchend"];

export class Pad {
  sheet = new Sheet();
  /** @type {(tool: Tool) => boolean} Asked as each contact lands. */
  admits = () => true;
  /** Called when a stroke begins, ends or is taken back. */
  onchange = () => {};
  #easel;
  #canvas;
  #hoverer = ""; // The type of the pointer that last wrote: a nudged mouse is not the pen's hover.
  /** @type {{resized?: true, resumed?: true}} */
  #events = {};

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
    this.#easel = new Easel(canvas);
    canvas.addEventListener("pointerdown", (event) => this.#down(event));
    canvas.addEventListener("pointermove", (event) => this.#move(event));
    canvas.addEventListener("pointerup", (event) => this.#up(event));
    canvas.addEventListener("pointercancel", (event) => this.#lose(event));
    canvas.addEventListener("lostpointercapture", (event) => this.#lose(event));
    canvas.addEventListener("pointerleave", ({ pointerType }) => {
      if (pointerType !== "touch") this.sheet.leave();
    });
    // Left alone, these let iPadOS take quick taps for Scribble, a selection or a zoom.
    for (const name of [...TOUCH_DEFAULTS, "contextmenu", "selectstart", "dblclick"]) {
      canvas.addEventListener(name, (event) => event.preventDefault(), { passive: false });
    }
    new ResizeObserver(() => this.#repaint()).observe(canvas);
    addEventListener("resize", () => this.#repaint()); // Zooming changes the pixel ratio.
  }

  get empty() {
    return !this.sheet.strokes.length;
  }

  undo() {
    this.sheet.undo();
    this.#repaint();
    this.onchange();
  }

  clear() {
    this.sheet.clear();
    this.#repaint();
    this.onchange();
  }

  /** A new sheet, blank or as a `draft` left it. @param {Draft} [draft] */
  reset(draft) {
    this.sheet = new Sheet();
    this.#events = draft ? { resumed: true } : {};
    if (draft) {
      const shift = draft.origin - performance.timeOrigin;
      for (const { points, approach } of draft.strokes) {
        for (const point of [points, ...approach].flat()) point.t += shift;
      }
      Object.assign(this.sheet, { strokes: draft.strokes, undone: draft.undone });
      this.#easel.frame = draft.frame;
    }
    this.#repaint();
  }

  /** @returns {Draft} */
  draft() {
    const { strokes, undone } = this.sheet;
    return { strokes, undone, frame: this.#easel.frame, origin: performance.timeOrigin };
  }

  /** The ink and its facts, as they are uploaded. */
  sample() {
    this.sheet.interrupt();
    const { strokes, undone } = this.sheet;
    const details = {
      pad: this.#easel.frame.map(Math.round),
      undone: undone || undefined,
      mixed_pointers: strokes.some(({ tool }) => tool !== strokes[0].tool) || undefined,
      ...this.#events,
    };
    return { pointer: mainTool(strokes), details, ...plainInk(strokes) };
  }

  /** @param {PointerEvent} event */
  #down(event) {
    event.preventDefault();
    const tool = toolOf(event);
    if (event.button !== 0 || event.buttons > TIP || !this.admits(tool)) return;
    if (this.empty) this.#startAfresh();
    const count = this.sheet.strokes.length;
    const contact = { id: event.pointerId, tool, alone: event.isPrimary };
    if (!this.sheet.begin(contact, this.#points([event])[0])) return;
    if (this.sheet.strokes.length <= count) this.#repaint(); // A palm's marks were removed.
    if (this.#easel.moved) this.#events.resized = true;
    this.#easel.paint(this.sheet.last, 0);
    this.#hoverer = event.pointerType;
    this.#canvas.setPointerCapture(event.pointerId);
    this.onchange();
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const touch = event.pointerType === "touch";
    if (event.pointerId !== this.sheet.writing) {
      const byWriter = !touch && !event.buttons && event.pointerType === this.#hoverer;
      if (byWriter) this.sheet.hover(this.#points(movesOf(event)));
    } else if (touch || event.buttons & TIP) {
      const start = this.sheet.last.points.length;
      this.sheet.extend(this.#points(movesOf(event)));
      this.#easel.paint(this.sheet.last, start);
    } else if (event.button === 0) {
      this.#up(event); // The tip lifted while the barrel button was held.
    } else {
      this.#lose(event); // The pointer-up never came.
    }
  }

  /** @param {PointerEvent} event */
  #up(event) {
    if (event.pointerId !== this.sheet.writing) return;
    const start = this.sheet.last.points.length;
    this.sheet.end(this.#points([event])[0]);
    this.#easel.paint(this.sheet.last, start);
    this.#easel.finish(this.sheet.last);
    this.onchange();
  }

  /** @param {PointerEvent} event */
  #lose(event) {
    if (event.pointerId !== this.sheet.writing) return;
    this.sheet.interrupt();
    this.#easel.finish(this.sheet.last);
    this.onchange();
  }

  /** @param {PointerEvent[]} events */
  #points(events) {
    const locate = this.#easel.locator();
    return events.map((event) => pointOf(event, ...locate(event)));
  }

  #startAfresh() {
    this.#events = {};
    this.#easel.reframe();
    this.#easel.repaint([]);
  }

  #repaint() {
    if (!this.sheet.canUndo) this.#easel.reframe();
    if (this.#easel.repaint(this.sheet.strokes) && this.sheet.writing !== null) {
      this.sheet.interrupt(); // Or it would jump with the ink.
      this.onchange();
    }
  }
}
