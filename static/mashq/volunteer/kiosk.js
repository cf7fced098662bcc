/** Passing a shared device on to its next writer. */

import { byId } from "./dom.js";
import { ask, outbox, store, visit } from "./visit.js";

const [IDLE, IDLE_WHEN_DONE, GRACE] = [4 * 60_000, 30_000, 30_000];

/** Works with no network: from its first line, nothing of this writer can be opened. */
async function handOver() {
  // biome-ignore lint/suspicious/noDocumentCookie: The Cookie Store API needs HTTPS.
  document.cookie = `kiosk_writer=; max-age=0; path=${visit.home}`;
  dispatchEvent(new Event("leaving"));
  byId("visit").hidden = true;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  byId("between").hidden = false;
  await Promise.all(visit.owners.map((owner) => outbox.forget(owner, { keepUnconfirmed: true })));
  while (!(await reachable())) await new Promise((resolve) => setTimeout(resolve, 1000));
  location.replace(visit.home);
}

async function reachable() {
  const reply = await ask(`${visit.home}plan/`).catch(() => null);
  return [404, 409].includes(reply?.status) && !(store.fragile && outbox.busy);
}

/** Somebody who walks away must not leave their pages to the next person. */
function watchForIdleness() {
  const warning = /** @type {HTMLDialogElement} */ (byId("idle"));
  let lastActive = Date.now();
  const check = () => {
    if (byId("visit").hidden) return;
    const done = document.querySelector("#finish:not([hidden]), #sending:not([hidden])");
    const overdue = Date.now() - lastActive - (done ? IDLE_WHEN_DONE : IDLE);
    if (overdue > GRACE) handOver();
    else if (overdue > 0 && !warning.open) warning.showModal();
  };
  setInterval(check, 1000);
  for (const name of ["pointerdown", "keydown", "resting"]) {
    addEventListener(
      name,
      () => {
        if (name !== "resting") check(); // Timers stop while a tablet sleeps.
        lastActive = Date.now();
      },
      true,
    );
  }
}

export function keepKiosk() {
  addEventListener("pageshow", ({ persisted }) => {
    byId("visit").hidden ||= persisted;
    if (persisted) location.reload();
  });
  if (!visit.owners.length) return;
  for (const button of document.querySelectorAll("[data-hand-over]")) {
    button.addEventListener("click", handOver);
  }
  watchForIdleness();
}
