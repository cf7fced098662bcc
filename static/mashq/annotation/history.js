/** A word's history: the same ink, drawn with each version's tags. */

import { find, findAll, pageData } from "./dom.js";
import { TaggedInk } from "./tagged-ink.js";

const strokes = pageData("strokes");
for (const version of findAll(".version")) {
  const ink = new TaggedInk(find("ink-view", version));
  ink.view.draw(strokes);
  ink.show(JSON.parse(find("script", version).textContent ?? ""));
}
