/** Keeps a copy of the pad's page, which the service worker shows when the network is down. */

import { visit } from "./visit.js";

export async function keepOfflineCopy() {
  if (!visit.worker) return;
  const files = [...document.querySelectorAll("link")].map(
    ({ href }) => new Request(href, { cache: "force-cache" }),
  );
  try {
    await navigator.serviceWorker.register(visit.worker);
    await (await caches.open(visit.owners[0])).addAll([location.href, ...files]);
  } catch {
    // Plain HTTP and untrusted certificates allow no copy, so there a reload needs the network.
  }
}
