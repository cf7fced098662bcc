/** Names the stage that a run has reached. The job's own box shows progress within it. */

const line = document.querySelector("[data-stage]");

while (line instanceof HTMLElement) {
  await new Promise((resolve) => setTimeout(resolve, 1000));
  const response = await fetch(line.dataset.stage ?? "").catch(() => null);
  const label = response?.ok && (await response.json()).stage_label;
  if (label && label !== line.textContent) line.textContent = label;
}

export {};
