// stillframe report: the theme, the keyboard, copy buttons and the viewer's extras.
// Loaded before the body, so that the page is first painted in its final look.
"use strict";
{
  const root = document.documentElement;

  /**
   * Storage is refused in some sandboxes, where a choice then lasts for one page.
   * @param {string} name
   * @param {string} [value] What to keep. Left out to read.
   */
  const kept = (name, value) => {
    try {
      if (value !== undefined) localStorage.setItem(`stillframe-${name}`, value);
      return localStorage.getItem(`stillframe-${name}`) ?? "";
    } catch {
      return value ?? "";
    }
  };

  root.classList.add("scripts");
  root.dataset.theme = kept("theme");

  const switchTheme = () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.dataset.theme = kept("theme", (root.dataset.theme || system) === "dark" ? "light" : "dark");
  };

  /** @param {HTMLElement} button */
  const copy = async (button) => {
    const source = /** @type {HTMLElement} */ (document.getElementById(button.dataset.copy ?? ""));
    getSelection()?.selectAllChildren(source);
    try {
      await navigator.clipboard.writeText(source.textContent ?? "");
      button.textContent = "Copied";
    } catch {
      // A page on plain HTTP has no clipboard object.
      button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
    }
    setTimeout(() => (button.textContent = "Copy"), 2000);
  };

  /** @param {number} step 1 for the next shot, -1 for the previous. */
  const move = (step) => {
    const links = [...document.querySelectorAll(".card:not([hidden]) > a")];
    const current = document.activeElement?.closest(".card");
    const link = links[links.findIndex((link) => link.parentElement === current) + step];
    if (link instanceof HTMLElement) link.focus();
    else document.getElementById(step > 0 ? "next" : "previous")?.click();
  };

  const zoomOn = () => {
    const zooms = [...document.querySelectorAll("input")].filter(({ name }) => name === "zoom");
    zooms[(zooms.findIndex((zoom) => zoom.checked) + 1) % zooms.length]?.click();
  };

  /**
   * A shot's keys work on the card that has the focus, and never on a group.
   * @param {string} key
   */
  const controlFor = (key) => {
    const controls = [...document.querySelectorAll(`[data-key="${CSS.escape(key)}"]:not([hidden])`)];
    const card = document.activeElement?.closest(".card");
    return controls.find((control) => card?.contains(control) || !control.closest(".section"));
  };

  /** @param {KeyboardEvent} event */
  const press = (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.matches("select, [type=search]")) return;
    if (event.key === "Escape" && document.querySelector(":popover-open")) return;
    const arrowsAreFree = !target.matches("input");
    const control = controlFor(event.key);
    if (event.key === "j" || (event.key === "ArrowRight" && arrowsAreFree)) move(1);
    else if (event.key === "k" || (event.key === "ArrowLeft" && arrowsAreFree)) move(-1);
    else if (event.key === "z") zoomOn();
    else if (!(control instanceof HTMLElement)) return;
    else if (control.matches("[type=search]")) control.focus();
    // Holding a key down must not approve one shot after another.
    else if (!event.repeat) control.click();
    // Or the focus ring would stay on a choice that the key has just left.
    if (target.matches("[type=radio]")) target.blur();
    event.preventDefault();
  };

  /** @param {HTMLElement} viewer @param {HTMLInputElement} range */
  const enhanceViewer = (viewer, range) => {
    const mix = () => viewer.style.setProperty("--mix", `${range.value}%`);
    range.addEventListener("input", mix);
    /** @param {PointerEvent} event */
    const drag = (event) => {
      const figure = /** @type {Element} */ (event.target).closest("figure");
      if (!figure || !event.buttons || !viewer.querySelector("#slider:checked")) return;
      const box = figure.getBoundingClientRect();
      range.valueAsNumber = (100 * (box.right - event.clientX)) / box.width;
      mix();
    };
    viewer.addEventListener("pointerdown", drag);
    viewer.addEventListener("pointermove", drag);

    document.getElementById(kept("view"))?.click();
    viewer.addEventListener("change", ({ target }) => {
      if (target instanceof HTMLInputElement && target.name === "view") kept("view", target.id);
    });
  };

  addEventListener("keydown", press);
  addEventListener("click", ({ target }) => {
    if (!(target instanceof Element)) return;
    if (target.closest("#theme")) switchTheme();
    if (target instanceof HTMLElement && target.dataset.copy) void copy(target);
  });
  addEventListener("DOMContentLoaded", () => {
    const [viewer, range] = [document.getElementById("viewer"), document.getElementById("mix")];
    if (viewer && range instanceof HTMLInputElement) enhanceViewer(viewer, range);
  });
}
