/** An annotator's words: those done, the one in hand, and a few loaded ahead. No DOM here. */

import { Word } from "./word.js";

/** @typedef {import("./word.js").Given} Given */

export const SHEET = 20;
const AHEAD = 5;
const REMEMBERED = 200;
const MOST_SKIPPED = 1000;
const MOST_SAVES = 50;

export class Desk {
  /** @type {Word[]} In the order that they came. */
  words = [];
  /** @type {Word | undefined} The word in hand; none while a sheet shows, or nothing is left. */
  word;
  /** @type {Word[]} Fixed until it is confirmed, so that no unseen word slips in. */
  sheet = [];
  /** @type {number[]} */
  skipped = [];
  /** @type {{save: import("./word.js").Save, problem: string}[]} Saves that were refused. */
  problems = [];
  /** @type {import("./server.js").Trouble | ""} */
  trouble = "";
  exhausted = false;
  sorting = false;
  finished = { words: 0, seconds: 0 };
  #syncing = false;
  #renew = false;

  /**
   * @param {import("./server.js").Call} call
   * @param {import("./locker.js").Locker} locker
   * @param {"queue" | "sheet" | "single"} mode
   * @param {() => void} changed Called when the server's answers change anything.
   */
  constructor(call, locker, mode, changed) {
    this.call = call;
    this.locker = locker;
    this.mode = mode;
    this.changed = changed;
  }

  get open() {
    return this.words.filter((word) => word.state === "open");
  }

  /** The word before the one in hand that can be gone back to. */
  get previous() {
    const before = this.word ? this.words.slice(0, this.words.indexOf(this.word)) : this.words;
    return before.findLast((word) => word.state !== "open");
  }

  /** @param {Given[]} given */
  receive(given) {
    this.words.push(...given.map((word) => new Word(word, this.locker.draft(word))));
    if (this.words.length > 2 * REMEMBERED) {
      const old = new Set(this.words.slice(0, -REMEMBERED));
      this.words = this.words.filter((word) => !old.has(word) || word.state === "open");
    }
    if (!this.word) this.resume();
  }

  /** Return to the first open word, or to the sheet. */
  resume() {
    const { open } = this;
    this.word = this.mode === "sheet" ? undefined : open[0];
    if (this.mode === "sheet" && !this.sheet.some((word) => word.state === "open")) {
      this.sheet = open.length >= SHEET || this.exhausted ? open.slice(0, SHEET) : [];
    }
  }

  /** Confirm these words, or with a reason cancel them. @param {Word[]} words */
  confirm(words, cancelled = "") {
    for (const word of words) {
      const again = word.state === "done";
      if (again && !word.edited && word.cancelled === cancelled) continue;
      this.locker.post(word.close(cancelled));
      if (again) continue;
      this.finished.words += 1;
      this.finished.seconds += word.seconds;
    }
    if (this.mode !== "single") this.resume();
  }

  /** Leave the word in hand for later; from an earlier word, step forward. */
  skip() {
    const { word } = this;
    if (!word || this.mode === "single") return;
    if (word.state === "open") {
      word.state = "skipped";
      this.skipped = [...this.skipped, word.id].slice(-MOST_SKIPPED);
      return this.resume();
    }
    this.word = this.words[this.words.indexOf(word) + 1];
    if (!this.word || this.word.state === "open") this.resume();
  }

  unskip() {
    this.words = this.words.filter((word) => word.state !== "skipped");
    this.skipped = [];
    this.exhausted = false;
  }

  /** Send what waits and load what is wanted. With `renew`, also renew the leases. */
  async sync(renew = false) {
    this.#renew ||= renew && this.mode !== "single";
    if (this.#syncing) return;
    this.#syncing = true;
    try {
      while (await this.#step()) {
        this.trouble = "";
        this.changed();
      }
    } catch (error) {
      this.trouble = /** @type {import("./server.js").Trouble} */ (
        /** @type {Error} */ (error).message
      );
      this.changed();
    }
    this.#syncing = false;
  }

  /** Give back every word, as the page closes. */
  leave() {
    if (this.mode === "single" || this.locker.outbox.length) return;
    this.call("take", { count: 0 }).catch(() => {});
  }

  /** One call to the server, or false if none is needed. */
  async #step() {
    const saves = this.locker.batch(MOST_SAVES);
    const wanted = { queue: AHEAD, sheet: 2 * SHEET, single: 0 }[this.mode] - this.open.length;
    if (saves.length) await this.#save(saves);
    else if (this.#renew || (wanted > 0 && !this.exhausted)) await this.#take(wanted);
    else return false;
    return true;
  }

  /** @param {import("./word.js").Save[]} saves */
  async #save(saves) {
    const answers = await this.call("save", { words: saves });
    saves.forEach((save, index) => {
      const { version, problem } = answers[index];
      this.locker.answered(version);
      if (problem) this.problems.push({ save, problem });
      const word = this.words.findLast(({ id }) => id === save.id);
      if (word) Object.assign(word, { version: version ?? word.version, refused: !version });
    });
  }

  /** @param {number} wanted */
  async #take(wanted) {
    const [asked, count] = [this.open, Math.max(0, Math.min(wanted, SHEET))];
    const held = asked.map(({ id, version }) => ({ id, version }));
    const answer = await this.call("take", { count, held, skipped: this.skipped });
    this.#renew = false;
    this.exhausted = answer.exhausted;
    this.sorting = answer.sorting;
    // A word that is now somebody else's goes, unless the annotator is looking at it.
    for (const word of asked) word.lost = word.state === "open" && !answer.held.includes(word.id);
    const shown = [this.word, ...this.sheet];
    this.words = this.words.filter(
      (word) => !word.lost || word.state !== "open" || shown.includes(word),
    );
    this.receive(answer.words);
  }
}
