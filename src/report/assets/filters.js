// stillframe report: search and filters on the index, and showing a section's other cards.
"use strict";
{
  /** @param {string} id */
  const field = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
  /** @param {ParentNode} parent @param {string} selector */
  const all = (parent, selector) =>
    /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);

  const [search, project, viewport] = [field("search"), field("project"), field("viewport")];
  const tally = field("matches");
  let status = "";

  /** @param {Element} section */
  const showAll = (section) => {
    const held = section.querySelector("template");
    held?.replaceWith(held.content);
    section.querySelector(".more")?.remove();
  };
  const announceCards = () => document.dispatchEvent(new Event("cards"));

  /** @param {HTMLElement} shot @param {string[]} words */
  const matches = (shot, words) => {
    const { dataset } = shot;
    const text = `${dataset.shot} ${dataset.causes ?? ""} ${shot.querySelector(".message")?.textContent ?? ""}`;
    return (
      (!status || (dataset.kind ?? "").split(" ").includes(status)) &&
      (!project.value || dataset.project === project.value) &&
      (!viewport.value || dataset.viewport === viewport.value) &&
      words.every((word) => text.toLowerCase().includes(word))
    );
  };

  const filter = () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const isFiltered = Boolean(words.length || status || project.value || viewport.value);
    let total = 0;
    for (const section of all(document, ".section")) {
      if (isFiltered) showAll(section);
      const shots = all(section, "[data-shot]");
      for (const shot of shots) shot.hidden = !matches(shot, words);
      const found = shots.filter((shot) => !shot.hidden).length;
      section.hidden = isFiltered && !found;
      if (section instanceof HTMLDetailsElement) section.open = isFiltered;
      total += found;
    }
    for (const count of all(document, "[data-status]")) {
      count.setAttribute("role", "button");
      count.setAttribute("aria-pressed", String(count.dataset.status === status));
    }
    tally.hidden = !isFiltered;
    tally.textContent = total === 1 ? "1 shot matches" : `${total || "No"} shots match`;
    announceCards();
  };

  search.addEventListener("input", filter);
  for (const menu of [project, viewport]) menu.addEventListener("change", filter);
  search.addEventListener("keydown", ({ key }) => {
    if (key === "Enter") all(document, ".card:not([hidden]) > a")[0]?.focus();
  });
  addEventListener("click", (event) => {
    const link = /** @type {Element} */ (event.target).closest("a");
    const section = link?.closest(".section");
    if (link?.dataset.status) {
      status = link.dataset.status === status ? "" : link.dataset.status;
      filter();
    } else if (link?.dataset.search) {
      search.value = link.dataset.search;
      filter();
      scrollTo(0, 0);
    } else if (section && link?.matches(".more")) {
      showAll(section);
      announceCards();
    } else return;
    event.preventDefault();
  });
  // Coming back to the page, the browser fills the fields in again without an input event.
  addEventListener("pageshow", () => {
    if (search.value || project.value || viewport.value) filter();
  });
}
