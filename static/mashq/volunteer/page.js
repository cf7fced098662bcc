/** What every volunteer page does: send what is queued, and hand out the personal link. */

import { keepKiosk } from "./kiosk.js";
import { outbox, visit } from "./visit.js";

if (visit.way === "kiosk") keepKiosk();

outbox.onchange = () => {
  document.getElementById("unsent")?.toggleAttribute("hidden", !outbox.busy);
  document.getElementById("stranded")?.toggleAttribute("hidden", !outbox.stranded);
  document.getElementById("stranded-count")?.replaceChildren(String(outbox.stranded));
};

for (const button of document.querySelectorAll("button")) {
  const { copy, share } = button.dataset;
  if (copy) {
    button.onclick = async () => {
      const input = /** @type {HTMLInputElement} */ (button.previousElementSibling);
      input.select();
      // Plain HTTP has no clipboard API, and some apps' browsers refuse it.
      const copied = await navigator.clipboard?.writeText(input.value).then(
        () => true,
        () => false,
      );
      if (copied || document.execCommand("copy")) button.textContent = copy;
    };
  }
  if (share && "share" in navigator) {
    button.hidden = false;
    button.onclick = () => navigator.share({ url: share }).catch(() => {});
  }
}
