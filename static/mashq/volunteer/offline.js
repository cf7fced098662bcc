/** Keeps a copy of the pad's page, which the service worker shows when the network is down. */

import { visit } from "./visit.js";

/** Plain HTTP and untrusted certificates allow neither, and the page then simply needs a network to load. */
export async function keepOfflineCopy() {
  if (!visit.worker) return;
  try {
    await navigator.serviceWorker.register(visit.worker);
    const files = [...document.querySelectorAll("link[href], script[src]")].map(
      (tag) =>
        new Request(tag.getAttribute("href") ?? tag.getAttribute("src") ?? "", {
          cache: "force-cache",
        }),
    );
    await (await caches.open(visit.owners[0])).addAll([location.href, ...files]);
  } catch {}
}
