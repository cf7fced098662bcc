/**
 * Samples wait here until the server confirms them. No DOM here.
 *
 * Keys are `kind/owner/…`. A sample is an `entry` and a `body`. Once it is confirmed the body goes,
 * and the entry stays as a receipt. Any open page sends every writer's samples, and the server
 * ignores repeats.
 */

/** @typedef {{key: string, owner: string, address: string, screen: string, text: string, written: number, refused?: string, confirmed?: number}} Entry */
/** @typedef {{owners: string[], address: string}} Sender The page's own writer. */
/** @typedef {{status: number, key?: string, now?: number, detail?: string}} Reply */
/** @typedef {(address: string, body: string) => Promise<Reply>} Send */

const KINDS = ["entry", "body", "draft", "notes"];
const [FIRST_PAUSE, LONGEST_PAUSE] = [500, 8000];

/** @param {string} kind @param {Entry} entry */
const keyOf = (kind, { owner, key }) => `${kind}/${owner}/${key}`;

/** @param {Entry} entry */
const isUnsent = ({ refused, confirmed }) => !refused && !confirmed;

export class Outbox {
  /** Called when the lists change. */
  onchange = () => {};
  /** Called when this page has stored a change, which other tabs should hear of. */
  onstored = () => {};
  /** Called when the server says that a writer has withdrawn. @type {(owner: string) => unknown} */
  onwithdrawn = (owner) => this.forget(owner);
  /** @type {Entry[]} */
  #entries = [];
  /** @type {Map<string, number>} */
  #failures = new Map();
  #sending = false;
  #pause = FIRST_PAUSE;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #store;
  #sender;
  #send;

  /** @param {import("./store.js").Store} store @param {Sender} sender @param {Send} send */
  constructor(store, sender, send) {
    this.#store = store;
    this.#sender = sender;
    this.#send = send;
  }

  /** This writer's samples that are on their way. */
  get waiting() {
    return this.#entries.filter((entry) => this.#isOwn(entry) && isUnsent(entry));
  }

  /** This writer's samples that the server would not take. */
  get refused() {
    return this.#entries.filter((entry) => this.#isOwn(entry) && entry.refused);
  }

  /** How many samples of the device's other writers the server would not take. */
  get stranded() {
    return this.#entries.filter((entry) => !this.#isOwn(entry) && entry.refused).length;
  }

  /** This writer's samples that have arrived, each with the server's time. */
  get confirmed() {
    return this.#entries.filter((entry) => this.#isOwn(entry) && entry.confirmed);
  }

  /** Whether anybody's samples are on their way. */
  get busy() {
    return this.#entries.some(isUnsent);
  }

  /** Queue a sample, and drop the draft that it was. @param {Entry} entry @param {string} body */
  async add(entry, body) {
    this.#entries.push(entry);
    await this.#change({
      [keyOf("entry", entry)]: entry,
      [keyOf("body", entry)]: body,
      [`draft/${entry.owner}/`]: undefined,
    });
    return this.flush();
  }

  /** Read the lists again, since another tab may have changed them. */
  async refresh() {
    /** @type {Entry[]} */
    const entries = [...(await this.#store.list("entry/")).values()];
    this.#entries = entries.sort((a, b) => a.written - b.written);
    this.onchange();
  }

  async flush() {
    if (this.#sending) return;
    this.#sending = true;
    clearTimeout(this.#timer);
    for (let entry = this.#next(); entry; entry = this.#next()) {
      if (!(await this.#deliver(entry))) {
        this.#failures.set(entry.key, (this.#failures.get(entry.key) ?? 0) + 1);
        this.#timer = setTimeout(() => this.flush(), this.#pause * (0.5 + Math.random() / 2));
        this.#pause = Math.min(this.#pause * 2, LONGEST_PAUSE);
        break;
      }
      this.#pause = FIRST_PAUSE;
    }
    this.#sending = false;
  }

  /** Give everybody's refused samples another try, since a kiosk's writers do not come back. */
  async retry() {
    const cleared = this.#entries
      .filter((entry) => entry.refused)
      .map((entry) => [keyOf("entry", entry), { ...entry, refused: "" }]);
    if (cleared.length) await this.#change(Object.fromEntries(cleared));
    return this.flush();
  }

  discardRefused() {
    return this.#change(Object.assign({}, ...this.refused.map(removal)));
  }

  /** @param {Entry} entry @returns {Promise<string | undefined>} */
  bodyOf(entry) {
    return this.#store.get(keyOf("body", entry));
  }

  /** Remove what the device holds of a writer. @param {string} owner */
  async forget(owner, { keepUnconfirmed = false } = {}) {
    const lists = await Promise.all(KINDS.map((kind) => this.#store.list(`${kind}/${owner}/`)));
    const kept = (/** @type {[string, any]} */ [key, value]) =>
      keepUnconfirmed &&
      (key.startsWith("body/") || (key.startsWith("entry/") && !value.confirmed));
    const doomed = lists.flatMap((list) => [...list]).filter((pair) => !kept(pair));
    await this.#change(Object.fromEntries(doomed.map(([key]) => [key, undefined])));
  }

  /** The oldest of the samples that failed least, so that one bad sample holds up no other. */
  #next() {
    const failures = (/** @type {Entry} */ { key }) => this.#failures.get(key) ?? 0;
    return this.#entries.filter(isUnsent).sort((a, b) => failures(a) - failures(b))[0];
  }

  /** Whether the sample's fate is now known. @param {Entry} entry */
  async #deliver(entry) {
    const body = await this.bodyOf(entry);
    if (!body) return this.refresh().then(() => false); // Another tab has sent it.
    const address = (this.#isOwn(entry) && this.#sender.address) || entry.address;
    /** @type {Reply} */
    const reply = await this.#send(address, body).catch(() => ({ status: 0 }));
    // Only Mashq's own answers count: a Wi-Fi sign-in page also says 200, and a tunnel 404.
    if (reply.status === 200 && reply.key === entry.key) {
      const receipt = this.#isOwn(entry) ? { ...entry, confirmed: reply.now } : undefined;
      await this.#change({ ...removal(entry), [keyOf("entry", entry)]: receipt });
    } else if (reply.status === 410 && reply.detail) {
      await this.onwithdrawn(entry.owner);
    } else if (reply.status >= 400 && reply.status < 500 && reply.detail) {
      await this.#change({ [keyOf("entry", entry)]: { ...entry, refused: reply.detail } });
    } else return false;
    return true;
  }

  /** @param {Record<string, unknown>} changes */
  async #change(changes) {
    await this.#store.change(changes);
    await this.refresh();
    this.onstored();
  }

  /** @param {Entry} entry */
  #isOwn({ owner }) {
    return this.#sender.owners.includes(owner);
  }
}

/** @param {Entry} entry */
function removal(entry) {
  return { [keyOf("entry", entry)]: undefined, [keyOf("body", entry)]: undefined };
}
