/** Tags on the ink viewer: colours, halos, and each stroke's number and sign beside it. */

import { pathData } from "../geometry.js";
import { svgElement, tagClass } from "../viewer.js";
import { pageData } from "./dom.js";
import { placeLabels } from "./labels.js";

/** @typedef {{tags: import("./tags.js").Tags, doubtful: number[], current?: number}} Picture */

/** @type {Record<string, string>} */
const SIGNS = pageData("signs");

/** A tag in a few characters: "••", "•*2", "#H ✕". @param {Picture["tags"][number]} tag */
export function sign(tag) {
  if (!tag) return "";
  const look = tag.looks_like ? `*${tag.looks_like}` : "";
  return `${SIGNS[tag.kind]}${look}${tag.dropped ? " ✕" : ""}`.trim();
}

export class TaggedInk {
  /** @type {Picture} */
  #picture = { tags: [], doubtful: [] };
  #halos = svgElement("g");
  #labels = svgElement("g");

  /** @param {Element} view An `<ink-view>`; with `data-numbered`, its strokes are numbered. */
  constructor(view) {
    this.view = /** @type {import("../viewer.js").InkView} */ (view);
    new ResizeObserver(() => this.#label()).observe(view);
  }

  /** @param {Picture} picture */
  show(picture) {
    this.#picture = picture;
    this.view.highlight((index) => this.#classes(index));
    const halos = picture.doubtful.filter((index) => picture.tags[index]);
    this.#halos.setAttribute("class", "halos");
    this.#halos.replaceChildren(
      ...halos.map((index) => {
        const halo = svgElement("path");
        halo.setAttribute("d", pathData(this.view.strokes[index]));
        return halo;
      }),
    );
    this.view.svg.prepend(this.#halos);
    this.view.svg.append(this.#labels);
    this.#label();
  }

  /** @param {number} index */
  #classes(index) {
    const { tags, current } = this.#picture;
    const dropped = tags[index]?.dropped ? " dropped" : "";
    return `${index === current ? "current" : tagClass(tags[index])}${dropped}`;
  }

  /** Labels keep their size on the screen, so they are placed anew when the scale changes. */
  #label() {
    const scale = this.view.clientWidth && this.view.svg.getScreenCTM()?.a;
    if (!scale) return;
    const size = Number.parseFloat(getComputedStyle(this.view).fontSize) / scale;
    const texts = this.view.strokes.map((_, index) => {
      const number = "numbered" in this.view.dataset ? index + 1 : "";
      return `${number} ${sign(this.#picture.tags[index])}`.trim();
    });
    this.#labels.setAttribute("font-size", String(size));
    this.#labels.replaceChildren(
      ...placeLabels(this.view.strokes, texts, size).map(({ x, y }, index) => {
        const label = svgElement("text");
        label.setAttribute("transform", `translate(${x} ${y})`);
        label.setAttribute("class", this.#classes(index));
        label.textContent = texts[index];
        return label;
      }),
    );
  }
}
