/** Changes to one stroke's tag. Each returns a new tag, or the same one if it does not apply. */

/** @typedef {import("../viewer.js").Tag} Tag */
/** @typedef {(Tag | null)[]} Tags */

/** @param {string} kind */
export const isDots = (kind) => /^#[123]$/.test(kind);

/** A tag in the server's own form, so that equal tags are equal JSON. @param {Tag} tag @returns {Tag} */
function tidy({ kind, parts, looks_like, dropped }) {
  return {
    kind,
    parts: kind === "!" ? [] : parts,
    ...(looks_like && isDots(kind) && `#${looks_like}` !== kind ? { looks_like } : {}),
    ...(dropped ? { dropped } : {}),
  };
}

/** @param {unknown} one @param {unknown} other */
export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/**
 * @param {Tag | null} tag @param {string} kind @param {number} part For a stroke that has none yet.
 */
export function withKind(tag, kind, part) {
  const parts = tag?.parts.length ? tag.parts : [part];
  return tidy({ ...tag, kind, parts: kind === "body" ? parts : parts.slice(0, 1) });
}

/** @param {Tag | null} tag @param {number} part */
export function withPart(tag, part) {
  return tidy({ ...tag, kind: tag?.parts.length ? tag.kind : "body", parts: [part] });
}

/** The tag, one part further on or back. @param {Tag | null} tag @param {number} step @param {number} count */
export function moved(tag, step, count) {
  return withPart(tag, tag?.parts.length ? (tag.parts[0] + step + count) % count : 0);
}

/** One part longer; after the last part, back to one. @param {Tag | null} tag @param {number} count */
export function joined(tag, count) {
  if (!tag?.parts.length) return tag;
  const next = tag.parts[0] + tag.parts.length;
  return tidy({ ...tag, parts: next < count ? [...tag.parts, next] : [tag.parts[0]] });
}

/** The next number of dots that it could look like, then none. @param {Tag | null} tag */
export function nextLook(tag) {
  if (!tag || !isDots(tag.kind)) return tag;
  const looks = [1, 2, 3].filter((dots) => `#${dots}` !== tag.kind);
  return tidy({ ...tag, looks_like: looks.find((dots) => dots > (tag.looks_like ?? 0)) });
}

/** @param {Tag | null} tag */
export function toggleDropped(tag) {
  return tidy({ kind: "!", parts: [], ...tag, dropped: !tag?.dropped });
}

/**
 * The likeliest part for a stroke being tagged from nothing: a body starts the next part, and a
 * mark goes with the body before it.
 * @param {Tags} tags @param {number} index @param {string} kind @param {number} count
 */
export function likelyPart(tags, index, kind, count) {
  const last = tags
    .slice(0, index)
    .findLast((tag) => tag?.kind === "body")
    ?.parts.at(-1);
  return last === undefined ? 0 : Math.min(count - 1, last + Number(kind === "body"));
}
