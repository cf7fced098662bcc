/** `<ink-view>`: the one ink viewer. It draws, highlights, zooms and replays. */

import { bounds, fitted, nearest, pathData, schedule } from "./geometry.js";

/** @typedef {import("./geometry.js").Stroke} Stroke */
/** @typedef {{kind: string, parts: number[], looks_like?: number, dropped?: boolean}} Tag */

const SIZE = 1000;
const MARGIN = 70;
const PART_COLOURS = 6;

/** @template {keyof SVGElementTagNameMap} Name @param {Name} name */
export const svgElement = (name) => document.createElementNS("http://www.w3.org/2000/svg", name);

/** The class that colours a stroke, or a printed part, by its sub-word. @param {Tag | null} [tag] */
export function tagClass(tag) {
  if (!tag) return "";
  return tag.parts.length && !tag.dropped ? `part-${tag.parts[0] % PART_COLOURS}` : "ignored";
}

export class InkView extends HTMLElement {
  svg = svgElement("svg");
  /** @type {Stroke[]} In the picture's units. */
  strokes = [];
  /** @type {SVGGElement[]} One for each stroke, its path first. */
  groups = [];
  #frame = 0;

  connectedCallback() {
    const data = this.querySelector("script")?.textContent;
    if (!data) return;
    const { strokes, tags } = JSON.parse(data);
    this.draw(strokes);
    this.highlight((index) => tagClass(tags[index]));
  }

  /** @param {Stroke[]} strokes */
  draw(strokes) {
    cancelAnimationFrame(this.#frame);
    this.strokes = fitted(strokes, SIZE);
    this.groups = this.strokes.map((stroke) => {
      const group = svgElement("g");
      group.appendChild(svgElement("path")).setAttribute("d", pathData(stroke));
      return group;
    });
    this.svg.replaceChildren(...this.groups);
    this.replaceChildren(this.svg);
    this.highlight(() => "");
    this.zoom(1);
  }

  /** Give each stroke its classes, such as "part-1 current". @param {(index: number) => string} classesOf */
  highlight(classesOf) {
    this.groups.forEach((group, index) => {
      const { width, height } = bounds([this.strokes[index]]);
      const dot = Math.max(width, height) < SIZE / 60 ? "dot " : "";
      group.setAttribute("class", dot + classesOf(index));
    });
  }

  /** Magnify around one stroke, or around the middle. @param {number} factor @param {number} [index] */
  zoom(factor, index) {
    const all = bounds(this.strokes);
    const focus = index === undefined || factor === 1 ? all : bounds([this.strokes[index]]);
    const [width, height] = [all.width, all.height].map((side) => (side + 2 * MARGIN) / factor);
    const [x, y] = [focus.x + (focus.width - width) / 2, focus.y + (focus.height - height) / 2];
    this.svg.setAttribute("viewBox", `${x} ${y} ${width} ${height}`);
  }

  /** The index of the stroke that a click or tap means. @param {MouseEvent} event */
  pick(event) {
    const inverse = /** @type {DOMMatrix} */ (this.svg.getScreenCTM()).inverse();
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(inverse);
    return nearest(this.strokes, x, y, 22 * inverse.a);
  }

  /** Write the ink again, at the speed that it was written. */
  replay() {
    cancelAnimationFrame(this.#frame);
    const times = schedule(this.strokes);
    const shown = this.strokes.map(() => -1);
    const start = performance.now();
    const step = () => {
      const elapsed = performance.now() - start;
      times.forEach((moments, index) => {
        const count = moments.findLastIndex((moment) => moment <= elapsed) + 1;
        if (count === shown[index]) return;
        shown[index] = count;
        this.groups[index].firstElementChild?.setAttribute(
          "d",
          pathData(this.strokes[index], count),
        );
      });
      if (shown.some((count, index) => count < times[index].length)) {
        this.#frame = requestAnimationFrame(step);
      }
    };
    step();
  }
}

customElements.define("ink-view", InkView);
