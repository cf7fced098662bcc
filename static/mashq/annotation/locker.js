/** Work that the server does not have yet, kept in the browser's storage. It holds no ink. */

/** @typedef {import("./word.js").Save} Save */
/** @typedef {import("./word.js").Word} Word */

export class Locker {
  /** @type {{key: string, save: Save}[]} Confirmed words, oldest first. */
  outbox;
  /** False once the storage has refused something, which then lives only in this page. */
  durable = true;
  #storage;
  #prefix;
  #clock = 0;

  /** Each item has a key of its own, so two tabs never overwrite each other's.
   * @param {Storage} storage @param {string} owner */
  constructor(storage, owner) {
    this.#storage = storage;
    this.#prefix = `mashq:tagging:${owner}:`;
    const keys = Object.keys(storage).filter((key) => key.startsWith(`${this.#prefix}save:`));
    this.outbox = keys.sort().map((key) => ({ key, save: JSON.parse(storage[key]) }));
  }

  /** @param {Save} save */
  post(save) {
    this.#clock = Math.max(Date.now(), this.#clock + 1);
    const key = `${this.#prefix}save:${this.#clock}:${save.id}`;
    this.outbox.push({ key, save });
    this.#write(key, save);
    this.#storage.removeItem(this.#draftKey(save.id));
  }

  /** The oldest saves. A word's second save waits for the version that its first one gets.
   * @param {number} most */
  batch(most) {
    const saves = this.outbox.slice(0, most).map(({ save }) => save);
    const again = saves.findIndex((save, at) => saves.findIndex(({ id }) => id === save.id) < at);
    return again < 0 ? saves : saves.slice(0, again);
  }

  /** Forget the oldest save, which the server has answered. @param {number} [version] */
  answered(version) {
    const [first] = this.outbox.splice(0, 1);
    for (const { key, save } of this.outbox) {
      if (version && save.id === first.save.id) this.#write(key, Object.assign(save, { version }));
    }
    this.#storage.removeItem(first.key);
  }

  /** @param {Word} word */
  keepDraft({ id, version, tags, edited }) {
    if (edited) this.#write(this.#draftKey(id), { version, tags });
    else this.#storage.removeItem(this.#draftKey(id));
  }

  /** The tags last left on this version of a word. @param {import("./word.js").Given} word */
  draft({ id, version }) {
    const draft = JSON.parse(this.#storage.getItem(this.#draftKey(id)) ?? "{}");
    return draft.version === version ? draft.tags : undefined;
  }

  /** @param {number} id */
  #draftKey(id) {
    return `${this.#prefix}draft:${id}`;
  }

  /** @param {string} key @param {unknown} value */
  #write(key, value) {
    try {
      this.#storage.setItem(key, JSON.stringify(value));
    } catch {
      this.durable = false;
    }
  }
}
