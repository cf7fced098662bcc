/** Upload whatever is chosen or dropped, with progress, then open its preview. */

import { zip } from "./zip.js";

/** @typedef {[string, File]} Chosen A file with its path. */

const form = /** @type {HTMLFormElement} */ (document.getElementById("upload"));
const bar = /** @type {HTMLProgressElement} */ (form.querySelector("progress"));
const problem = /** @type {HTMLElement} */ (form.querySelector("[role=alert]"));
const PICTURE = /\.(jpe?g|png|bmp|tiff?)$/i; // Never read, and most of an AHWDB folder.

/** @param {string | null | undefined} message */
function fail(message) {
  bar.hidden = true;
  problem.hidden = false;
  problem.textContent = message || (form.dataset.failed ?? "");
  form.reset();
}

/** @param {Promise<Chosen[]> | Chosen[]} choice */
async function upload(choice) {
  if (!bar.hidden) return;
  problem.hidden = true;
  bar.hidden = false;
  bar.removeAttribute("value");
  try {
    const files = (await choice).filter(([path]) => !PICTURE.test(path));
    const size = files.reduce((sum, [, file]) => sum + file.size, 0);
    if (!files.length) return fail(form.dataset.nothing);
    if (size > Number(form.dataset.limit)) return fail(form.dataset.tooLarge);
    const [path, first] = files[0];
    if (files.length === 1 && !path.includes("/")) return send(first, path);
    const more = (form.dataset.more ?? "").replace("{count}", `${files.length - 1}`);
    const name = path.includes("/") ? path.split("/")[0] : more.replace("{name}", () => path);
    send(await zip(files, (share) => bar.setAttribute("value", `${share}`)), name);
  } catch {
    fail(null);
  }
}

/** @param {Blob} file @param {string} name */
function send(file, name) {
  const body = new FormData(form);
  body.set("file", file, name);
  const request = new XMLHttpRequest(); // `fetch` cannot report an upload's progress.
  request.open("POST", location.pathname);
  request.responseType = "document";
  request.upload.onprogress = ({ loaded, total }) => {
    bar.value = loaded / total;
  };
  request.onerror = () => fail(null);
  request.onload = () => {
    const moved = new URL(request.responseURL).pathname !== location.pathname;
    if (moved) location.assign(request.responseURL);
    else if (request.status === 413) fail(form.dataset.tooLarge);
    else fail(request.response?.querySelector("#upload [role=alert]")?.textContent);
  };
  request.send(body);
}

/** Every file in a dropped file or folder. @param {FileSystemEntry} entry @returns {Promise<Chosen[]>} */
async function filesIn(entry) {
  if (entry.isFile) {
    const source = /** @type {FileSystemFileEntry} */ (entry);
    return [[entry.fullPath.slice(1), await new Promise((got, no) => source.file(got, no))]];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const some = await new Promise((got, no) => reader.readEntries(got, no));
    if (!some.length) return found.flat(2);
    found.push(await Promise.all(some.map(filesIn)));
  }
}

form.addEventListener("change", ({ target }) => {
  const files = target instanceof HTMLInputElement ? [...(target.files ?? [])] : [];
  if (files.length) upload(files.map((file) => [file.webkitRelativePath || file.name, file]));
});
form.addEventListener("dragover", (event) => event.preventDefault());
form.addEventListener("drop", (event) => {
  event.preventDefault();
  const entries = [...(event.dataTransfer?.items ?? [])].flatMap((i) => i.webkitGetAsEntry() ?? []);
  upload(Promise.all(entries.map(filesIn)).then((lists) => lists.flat()));
});
addEventListener("pageshow", (event) => event.persisted && location.reload());
