// stillframe report: the review app's approve, reject and undo buttons.
"use strict";
{
  /**
   * @typedef {"approved" | "rejected" | "undecided"} Decision
   * @typedef {Record<"shot" | "group", Record<string, Decision>>} State
   */

  const LABELS = { approved: "✓ Approved", rejected: "✕ Rejected", undecided: "" };
  const tray = /** @type {HTMLElement} */ (document.getElementById("tray"));
  const progress = /** @type {HTMLElement} */ (document.getElementById("progress"));

  /** @type {State} */
  let state = { shot: {}, group: {} };

  const showButtons = () => {
    for (const control of document.querySelectorAll(".decide")) {
      if (!(control instanceof HTMLElement)) continue;
      const decisions = control.dataset.scope === "group" ? state.group : state.shot;
      const decision = decisions[control.dataset.id ?? ""] ?? "undecided";
      const hadFocus = control.contains(document.activeElement);
      control.dataset.decision = decision;
      /** @type {HTMLOutputElement} */ (control.querySelector("output")).value = LABELS[decision];
      const buttons = [...control.querySelectorAll("button")];
      for (const button of buttons) {
        button.hidden = (button.value === "undecided") === (decision === "undecided");
      }
      if (hadFocus) buttons.find((button) => !button.hidden)?.focus();
    }
  };

  /** @param {string} text @param {boolean} isFault */
  const say = (text, isFault) => {
    progress.textContent = text;
    progress.classList.toggle("fault", isFault);
    tray.hidden = false;
  };

  /**
   * Sends a decision, if there is one, and shows how things stand.
   * @param {{scope?: string, id?: string, decision: string}} [request]
   * @returns {Promise<boolean>} Whether that worked.
   */
  const exchange = async (request) => {
    const headers = { "content-type": "application/json" };
    const options = request && { method: "POST", headers, body: JSON.stringify(request) };
    const reply = await fetch(`${document.body.dataset.root}decisions`, options).catch(() => null);
    if (!reply?.ok) {
      say(reply ? await reply.text() : "`stillframe review` has stopped. Start it again.", true);
      return false;
    }
    state = await reply.json();
    showButtons();
    const decisions = Object.values(state.shot);
    const [approved, rejected, left] = Object.keys(LABELS).map(
      (wanted) => decisions.filter((decision) => decision === wanted).length,
    );
    const rest = left ? `${left} to go` : "all done. Commit the baselines to share them";
    if (decisions.length) say(`${approved} approved · ${rejected} rejected · ${rest}`, false);
    return true;
  };

  // One at a time, so that a slow reply never paints over a later one.
  let queue = Promise.resolve(true);
  /** @param {Parameters<typeof exchange>[0]} [request] */
  const enqueue = (request) => (queue = queue.then(() => exchange(request)));

  addEventListener("click", async ({ target, detail }) => {
    // The second half of a double click would land on Undo, or on the next shot.
    if (detail > 1) return;
    const control = target instanceof HTMLButtonElement && target.closest(".decide");
    if (!(target instanceof HTMLButtonElement && control instanceof HTMLElement)) return;
    const { scope, id } = control.dataset;
    const worked = await enqueue({ scope, id, decision: target.value });
    const moveOn = worked && target.value !== "undecided" && control.closest(".shot");
    if (moveOn) document.getElementById("next")?.click();
  });
  document.addEventListener("cards", showButtons);
  addEventListener("pageshow", () => enqueue());
}
