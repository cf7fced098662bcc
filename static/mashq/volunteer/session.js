/** One writer's way through a sitting: the warm-up, each screen, rests, skips and rewrites. No DOM here. */

import { standing } from "./course.js";

/** @typedef {import("./course.js").Screen} Screen */
/** @typedef {import("./course.js").Plan} Plan */
/**
 * @typedef {object} Notes What the device remembers of a writer.
 * @property {string[]} skipped
 * @property {{sitting: number, facts: object}} [warmUp]
 * @property {Screen} [last] The screen written last.
 * @property {boolean} [rewriting] Whether `last` is being written again.
 * @property {boolean} [usesPen]
 * @property {boolean} [leftHanded]
 * @property {number} [restUntil]
 * @property {{seen: number, skew: number}} [clock] How far the server's clock is ahead of ours.
 * @property {number} [written]
 */

const MINUTE = 60_000;

/** 32 random hex digits. `crypto.randomUUID` would need HTTPS. */
function newKey() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export class Session {
  /** @type {Notes} */
  notes = { skipped: [] };
  plan;
  #store;
  #outbox;
  #owner;
  #address;

  /**
   * @param {Plan} plan @param {import("./store.js").Store} store
   * @param {import("./outbox.js").Outbox} outbox @param {import("./outbox.js").Sender} sender
   */
  constructor(plan, store, outbox, { owners, address }) {
    this.plan = plan;
    this.#store = store;
    this.#outbox = outbox;
    this.#owner = owners[0];
    this.#address = address;
  }

  async open() {
    this.notes = (await this.#store.get(`notes/${this.#owner}/`)) ?? this.notes;
    this.follow(this.plan);
  }

  /** @param {Plan} plan */
  follow(plan) {
    this.plan = plan;
    const { seen, skew: known } = this.notes.clock ?? { seen: 0, skew: 0 };
    const skew = plan.now - Date.now(); // Too small by however long the plan took to get here.
    // The offline copy, made just after a visit, may be opened days later.
    const fresh = plan.now > seen + MINUTE;
    this.note({
      clock: { seen: Math.max(seen, plan.now), skew: fresh ? skew : Math.max(skew, known) },
    });
  }

  /** @param {Partial<Notes>} changes */
  note(changes) {
    this.notes = { ...this.notes, ...changes };
    this.#store.change({ [`notes/${this.#owner}/`]: this.notes });
  }

  get standing() {
    return standing(this.plan, this.#outbox, this.notes.skipped);
  }

  get warmedUp() {
    return this.notes.warmUp?.sitting === this.plan.sitting;
  }

  /** Seconds of rest that are left. */
  get rest() {
    const left = Math.ceil(((this.notes.restUntil ?? 0) - Date.now()) / 1000);
    return Math.max(0, Math.min(left, this.notes.last?.rest ?? 0));
  }

  /** @returns {Screen | undefined} */
  get screen() {
    return this.notes.rewriting ? this.notes.last : this.standing.ahead[0];
  }

  /** @param {object} facts Of the device, from the warm-up. */
  beginSitting(facts) {
    this.note({ warmUp: { sitting: this.plan.sitting, facts }, last: undefined, rewriting: false });
  }

  /** @param {Screen} screen */
  skip({ id }) {
    const { rewriting, skipped } = this.notes;
    this.note(rewriting ? { rewriting: false } : { skipped: [...skipped, id] });
  }

  /** Queue what was written on a screen. @param {Screen} screen @param {object} sample */
  submit(screen, sample) {
    const { clock, warmUp, written: before = 0 } = this.notes;
    // By the server's clock, so that rewrites on two devices fall in their true order.
    const written = Math.max(Math.round(Date.now() + (clock?.skew ?? 0)), before + 1);
    const { id, text, prompt, trial, rest } = screen;
    const key = newKey();
    const { sitting } = this.plan;
    const body = { key, prompt, trial, sitting, written, device: warmUp?.facts, ...sample };
    const entry = { key, owner: this.#owner, address: this.#address, screen: id, text, written };
    this.#outbox.add(entry, JSON.stringify(body));
    const resting = this.standing.ahead[0]?.rest ? rest : 0;
    this.note({ last: screen, rewriting: false, written, restUntil: Date.now() + resting * 1000 });
  }
}
