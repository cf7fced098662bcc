/** Showing a sheet of confident words. */

import { fill, find, findAll, reveal, stamp } from "./dom.js";
import { TaggedInk } from "./tagged-ink.js";

/** @typedef {import("./word.js").Word} Word */

const root = find("#sheet");
const grid = find(".tiles", root);

/** @type {Word[]} */
let shown = [];
/** @type {TaggedInk[]} */
let inks = [];
/** @type {WeakMap<TaggedInk, unknown>} The tags that each tile shows. */
const drawn = new WeakMap();
let cursor = -1;

/** @param {Word[]} words */
export function show(words) {
  if (words !== shown) {
    [shown, cursor] = [words, -1];
    scrollTo(0, 0);
    grid.replaceChildren(...words.map(tile));
    inks = findAll("ink-view", grid).map((view) => new TaggedInk(view));
    for (const [index, { view }] of inks.entries()) view.draw(words[index].given.strokes);
  }
  findAll("button", grid).forEach((button, index) => {
    const { tags, state, cancelled, edited } = words[index];
    if (drawn.get(inks[index]) !== tags) inks[index].show({ tags, doubtful: [] });
    drawn.set(inks[index], tags);
    button.dataset.state = state;
    reveal(button, {
      done: state === "done" && !cancelled,
      cancelled,
      skipped: state === "skipped",
      edited,
    });
  });
  fill(root, { count: words.filter(({ state }) => state === "open").length });
}

/** @param {Word} word @param {number} index */
function tile({ given: { text, writer, direction } }, index) {
  const button = stamp("tile", { text, writer });
  find("[data-slot=text]", button).dir = direction;
  button.dataset.key = `open:${index}`;
  return button;
}

/** Move the focus among the tiles by an arrow key. False for any other. @param {string} key */
export function obey(key) {
  const tiles = findAll("button", grid);
  const columns = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
  const across = document.dir === "rtl" ? -1 : 1;
  const step = { ArrowRight: across, ArrowLeft: -across, ArrowDown: columns, ArrowUp: -columns }[
    key
  ];
  if (!step) return false;
  const focused = tiles.findIndex((button) => button.matches(":focus"));
  cursor = focused < 0 ? Math.max(0, cursor) : tiles[focused + step] ? focused + step : focused;
  tiles[cursor].focus();
  return true;
}
