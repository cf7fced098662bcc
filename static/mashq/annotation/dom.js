/** Small helps for the tagging page's markup. */

/** @param {string} selector @param {ParentNode} within */
export const find = (selector, within = document) =>
  /** @type {HTMLElement} */ (within.querySelector(selector));

/** @param {string} selector @param {ParentNode} within */
export const findAll = (selector, within = document) =>
  /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

/** Put text in each `data-slot` that is named. @param {ParentNode} within @param {Record<string, unknown>} texts */
export function fill(within, texts) {
  for (const [name, text] of Object.entries(texts)) {
    for (const slot of findAll(`[data-slot=${name}]`, within)) {
      if (slot.textContent !== String(text)) slot.textContent = String(text);
    }
  }
}

/** Show or hide each `data-when` that is named. @param {ParentNode} within @param {Record<string, unknown>} states */
export function reveal(within, states) {
  for (const [name, state] of Object.entries(states)) {
    for (const element of findAll(`[data-when=${name}]`, within)) element.hidden = !state;
  }
}

/** A filled copy of a `<template>`. @param {string} id @param {Record<string, unknown>} texts */
export function stamp(id, texts = {}) {
  const { content } = /** @type {HTMLTemplateElement} */ (find(`#${id}`));
  const copy = document.importNode(content, true);
  fill(copy, texts);
  return /** @type {HTMLElement} */ (copy.firstElementChild);
}

/** The value of a `json_script`. @param {string} id */
export const pageData = (id) => JSON.parse(find(`#${id}`).textContent ?? "");
