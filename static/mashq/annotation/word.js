/** One word on the desk: its tags, the stroke in hand, and undo. No DOM here. */

import { same } from "./tags.js";

/** @typedef {import("./tags.js").Tags} Tags */
/** @typedef {{part: number, message: string, usual: boolean}} Remark */
/**
 * @typedef {object} Given What the server sends.
 * @property {number} id
 * @property {number} version
 * @property {string} step
 * @property {string} text
 * @property {string} direction
 * @property {string[]} parts
 * @property {number} writer
 * @property {number} trial
 * @property {import("../geometry.js").Stroke[]} strokes
 * @property {Tags} tags
 * @property {Tags | null} suggestion
 * @property {number[]} doubtful
 * @property {boolean} fits
 * @property {Remark[]} remarks
 * @property {string} cancelled
 * @property {number} seconds
 */
/**
 * @typedef {Pick<Given, "id" | "version" | "step" | "tags" | "cancelled" | "seconds" | "text">
 *   & {unchanged: boolean | null}} Save
 */

export class Word {
  /** @type {"open" | "done" | "skipped"} */
  state = "open";
  /** Its lease ran out, and somebody else took it. */
  lost = false;
  /** The server did not take its last save. */
  refused = false;
  /** @type {{tags: Tags, current: number}[]} */
  #past = [];

  /** @param {Given} given @param {Tags} [draft] */
  constructor(given, draft) {
    this.given = given;
    this.id = given.id;
    this.version = given.version;
    this.cancelled = given.cancelled;
    this.seconds = given.seconds;
    /** The tags as given, or as last confirmed. */
    this.base = given.tags;
    this.tags = given.tags;
    this.checked = { tags: given.tags, remarks: given.remarks };
    this.current = 0;
    if (draft) this.#change(draft);
    this.current = this.unsettled[0] ?? 0;
  }

  get edited() {
    return !same(this.tags, this.base);
  }

  /** The strokes that want a look: untagged, or doubtful and not yet dealt with. */
  get unsettled() {
    const { doubtful, tags } = this.given;
    return this.tags.flatMap((tag, index) => {
      const doubted = this.state !== "done" && doubtful.includes(index) && same(tag, tags[index]);
      return !tag || doubted ? [index] : [];
    });
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  /** @param {number} step */
  move(step) {
    this.current = (this.current + step + this.tags.length) % this.tags.length;
  }

  /** Go to the next stroke that wants a look, or else simply the next. */
  advance() {
    const others = this.unsettled.filter((index) => index !== this.current);
    if (!others.length) return this.move(1);
    this.current = others.find((index) => index > this.current) ?? others[0];
  }

  /** @param {(tag: Tags[number]) => Tags[number]} change What to do to the current stroke's tag. */
  edit(change) {
    this.#change(this.tags.with(this.current, change(this.tags[this.current])));
  }

  undo() {
    Object.assign(this, this.#past.pop());
  }

  /** Finish with the word, and return what to save. @param {string} cancelled @returns {Save} */
  close(cancelled) {
    const { step, text, suggestion } = this.given;
    const { id, version, tags, seconds } = this;
    Object.assign(this, { state: "done", base: tags, cancelled });
    const judged = suggestion && step !== "review";
    const unchanged = judged ? !cancelled && same(tags, suggestion) : null;
    return { id, version, step, text, tags, cancelled, seconds, unchanged };
  }

  /** @param {Tags} tags */
  #change(tags) {
    if (same(tags, this.tags)) return;
    this.#past.push({ tags: this.tags, current: this.current });
    this.tags = tags;
  }
}
