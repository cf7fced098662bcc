/** Show what the prompts form would add, while it is being filled in. */

const form = /** @type {HTMLFormElement} */ (document.querySelector("form[data-preview]"));
const preview = /** @type {HTMLElement} */ (document.getElementById("preview"));
let pending = new AbortController();

async function refresh() {
  pending.abort();
  pending = new AbortController();
  const request = { method: "POST", body: new FormData(form), signal: pending.signal };
  try {
    const response = await fetch(form.dataset.preview ?? "", request);
    if (response.ok && !response.redirected) preview.innerHTML = await response.text();
  } catch {
    // Overtaken by the next keystroke, or offline. Saving checks the form in any case.
  }
}

let timer = 0;
form.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(refresh, 150);
});
