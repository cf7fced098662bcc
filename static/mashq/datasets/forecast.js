/** Say what the export form's present choices would take and leave out. */

const form = document.querySelector("form[data-forecast]");
const box = document.getElementById("forecast");
let latest = new AbortController();

/** @param {HTMLFormElement} form @param {HTMLElement} box */
async function update(form, box) {
  latest.abort();
  latest = new AbortController();
  const { signal } = latest;
  box.ariaBusy = "true";
  try {
    const body = new FormData(form);
    const response = await fetch(form.dataset.forecast ?? "", { method: "POST", body, signal });
    box.innerHTML = response.ok && !response.redirected ? await response.text() : "";
  } catch {
    if (signal.aborted) return;
    box.replaceChildren();
  }
  box.ariaBusy = "false";
}

if (form instanceof HTMLFormElement && box) {
  form.addEventListener("change", () => update(form, box));
  addEventListener("pageshow", (event) => event.persisted && update(form, box));
  update(form, box);
}

export {};
