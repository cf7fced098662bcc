/** What every volunteer page has: its writer, the device's store and the outbox. */

import { Outbox } from "./outbox.js";
import { Store } from "./store.js";

const { dataset } = /** @type {HTMLElement} */ (document.getElementById("visit"));
const preview = dataset.way === "preview";

export const visit = {
  way: dataset.way,
  home: dataset.home ?? "",
  owners: preview ? ["preview"] : (dataset.owners ?? "").split(" ").filter(Boolean),
  writer: dataset.writer ?? "",
  address: dataset.address ?? "",
  worker: dataset.worker,
  withdrawn: "withdrawn" in dataset,
};
export const store = new Store(!preview);
export const outbox = new Outbox(store, visit, preview ? pretendToSend : send);

/** `fetch` that gives up, since a bad network may never answer. @param {string} url @param {RequestInit} options @param {number} patience */
export async function ask(url, options = {}, patience = 15_000) {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), patience);
  try {
    const response = await fetch(url, { ...options, signal: controller.signal });
    return { status: response.status, ...(await response.json().catch(() => ({}))) };
  } finally {
    clearTimeout(timer);
  }
}

/** @type {import("./outbox.js").Send} */
async function send(address, body) {
  const headers = { "Content-Type": "application/json" };
  const reply = await ask(address, { method: "POST", headers, body }, 15_000 + body.length / 4);
  return reply.status === 413 ? { detail: "HTTP 413", ...reply } : reply; // A proxy's limit.
}

/** @type {import("./outbox.js").Send} */
async function pretendToSend(_, body) {
  return { status: 200, key: JSON.parse(body).key, now: Infinity };
}

/** Erase a withdrawn writer from this device, and from its other tabs. @param {string} owner */
async function erase(owner) {
  if (visit.owners.includes(owner) && !visit.withdrawn) dispatchEvent(new Event("leaving"));
  await outbox.forget(owner);
  await globalThis.caches?.delete(owner).catch(() => {});
  if (visit.owners.includes(owner) && !visit.withdrawn) location.replace(visit.home);
}

const tabs = preview || !globalThis.BroadcastChannel ? null : new BroadcastChannel("outbox");
tabs?.addEventListener("message", ({ data: withdrawn }) => {
  if (!withdrawn) outbox.refresh();
  else if (visit.owners.includes(withdrawn)) erase(withdrawn);
});
outbox.onstored = () => tabs?.postMessage("");
outbox.onwithdrawn = erase;
addEventListener("online", () => outbox.flush());
addEventListener("pagehide", () => store.close());
document.addEventListener("visibilitychange", () => {
  if (!document.hidden) outbox.refresh().then(() => outbox.flush());
});
addEventListener("beforeunload", (event) => {
  if (store.fragile && outbox.busy) event.preventDefault();
});

/** Settles once the device's queue has been read. */
export const opened = (async () => {
  for (const owner of visit.withdrawn ? visit.owners : []) {
    tabs?.postMessage(owner);
    await erase(owner);
  }
  await outbox.refresh();
  outbox.retry();
})();
