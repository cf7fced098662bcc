/** Values kept on this device, in IndexedDB. What cannot be written there lasts as long as the page. */

const SHELF = "shelf";
const OPENING_TIME = 4000; // Some versions of Safari never answer.

/** @returns {Promise<IDBDatabase>} */
function openDatabase() {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open("mashq", 1);
    request.onupgradeneeded = () => request.result.createObjectStore(SHELF);
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
    setTimeout(reject, OPENING_TIME);
  });
}

export class Store {
  /** Whether something is held in memory alone. */
  fragile = false;
  /** @type {Map<string, unknown>} Changes not yet on disk. Undefined marks a removal. */
  #unwritten = new Map();
  /** @type {Promise<IDBDatabase> | undefined} */
  #database;
  #lasting;

  /** @param {boolean} lasting False keeps everything in memory. */
  constructor(lasting) {
    this.#lasting = lasting;
  }

  /** Set some keys, all or none; undefined removes one. Readers see it at once. @param {Record<string, unknown>} changes */
  async change(changes) {
    const entries = Object.entries(changes);
    for (const [key, value] of entries) this.#unwritten.set(key, value);
    const written = await this.#transact("readwrite", (shelf) =>
      entries.map(([key, value]) =>
        value === undefined ? shelf.delete(key) : shelf.put(value, key),
      ),
    );
    if (!written) this.fragile = this.#lasting;
    for (const [key, value] of written ? entries : []) {
      if (this.#unwritten.get(key) === value) this.#unwritten.delete(key);
    }
  }

  /** Every value whose key starts with `prefix`. @param {string} prefix @returns {Promise<Map<string, any>>} */
  async list(prefix) {
    const [keys, values] = (await this.#transact("readonly", (shelf) => {
      const range = IDBKeyRange.bound(prefix, `${prefix}\uffff`);
      return [shelf.getAllKeys(range), shelf.getAll(range)];
    })) ?? [[], []];
    const found = new Map(
      keys.map((/** @type {string} */ key, /** @type {number} */ i) => [key, values[i]]),
    );
    for (const [key, value] of this.#unwritten) {
      if (value === undefined) found.delete(key);
      else if (key.startsWith(prefix)) found.set(key, value);
    }
    return found;
  }

  /** @param {string} key */
  async get(key) {
    return (await this.list(key)).get(key);
  }

  /**
   * The results of some requests once they are committed, or null.
   * @param {IDBTransactionMode} mode @param {(shelf: IDBObjectStore) => IDBRequest[]} work
   * @returns {Promise<any[] | null>}
   */
  async #transact(mode, work) {
    for (let tries = this.#lasting ? 2 : 0; tries > 0; tries--) {
      try {
        this.#database ??= openDatabase();
        const transaction = (await this.#database).transaction(SHELF, mode, {
          durability: "strict",
        });
        const requests = work(transaction.objectStore(SHELF));
        await new Promise((resolve, reject) => {
          transaction.oncomplete = resolve;
          transaction.onabort = reject;
        });
        return requests.map((request) => request.result);
      } catch {
        this.#database = undefined; // A phone may close the connection of a page in the background.
      }
    }
    return null;
  }
}
