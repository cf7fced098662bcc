/** Small helpers for the page. */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** One of the template's phrases, with its `{names}` filled in. @param {string} name @param {Record<string, unknown>} values */
export function say(name, values = {}) {
  const { content } = /** @type {HTMLTemplateElement} */ (byId("words"));
  const phrase = content.getElementById(name)?.textContent ?? "";
  return phrase.replace(/{(\w+)}/g, (_, key) => String(values[key]));
}

/** Change an element's text only if it differs, so that screen readers do not repeat it. @param {Element} element @param {string} text */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Show an element with this text, or hide it if there is none. @param {Element} element @param {string | false} text */
export function showText(element, text) {
  setText(element, text || "");
  element.toggleAttribute("hidden", !text);
}

/** Open a dialog, and give the value of the button that closes it, or "". @param {string} id @returns {Promise<string>} */
export function answerTo(id) {
  const dialog = /** @type {HTMLDialogElement} */ (byId(id));
  dialog.showModal();
  return new Promise((resolve) => {
    // "close" comes a frame later, by when a quick writer may have begun the next word.
    dialog.onsubmit = ({ submitter }) => {
      dialog.close();
      resolve(submitter?.getAttribute("value") ?? "");
    };
    dialog.oncancel = () => resolve("");
  });
}
