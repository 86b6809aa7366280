// stillframe report: ticking shots and groups, and the `approve` command that takes them.
"use strict";
{
  const tray = /** @type {HTMLElement} */ (document.getElementById("tray"));
  const command = /** @type {HTMLElement} */ (document.getElementById("command"));
  const storageKey = `stillframe-ticks-${document.body.dataset.report}`;
  const BOX = "[data-key=x]";

  /** Each is an argument, already quoted for a shell. @type {Set<string>} */
  let ticked = new Set();

  /** This report's folder, as `--from` takes it. */
  const source = () => {
    const folder = new URL(document.body.dataset.root || ".", location.href);
    const path = decodeURIComponent(folder.pathname).replace(/^\/(?=[a-z]:)/i, "");
    const local = folder.host ? `//${folder.host}${path}` : path;
    const place = folder.protocol === "file:" ? local : folder.origin + folder.pathname;
    return `'${place.replaceAll("'", "'\\''")}'`;
  };

  const show = () => {
    for (const box of document.querySelectorAll(BOX)) {
      if (box instanceof HTMLInputElement) box.checked = ticked.has(box.value);
    }
    tray.hidden = !ticked.size;
    command.textContent = [command.dataset.start, "--from", source(), ...ticked].join(" ");
  };

  /**
   * Ticks follow the reader from page to page, where the browser allows storage.
   * @param {() => void} useStorage
   */
  const update = (useStorage) => {
    try {
      useStorage();
    } catch {
      // They then last for this page.
    }
    show();
  };
  const load = () =>
    update(() => (ticked = new Set(JSON.parse(localStorage.getItem(storageKey) ?? "[]"))));
  const save = () => update(() => localStorage.setItem(storageKey, JSON.stringify([...ticked])));

  addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement && target.matches(BOX))) return;
    if (target.checked) ticked.add(target.value);
    else ticked.delete(target.value);
    save();
  });
  document.getElementById("untick")?.addEventListener("click", () => {
    ticked.clear();
    save();
  });
  document.addEventListener("cards", show);
  addEventListener("pageshow", load);
  addEventListener("storage", load);
}
