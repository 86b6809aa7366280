// Installs the other scripts, and lists what the runner may call.

/** @param {Config} config */
function install(config) {
  // A sandboxed frame has no scripts to hold still.
  if (scope.__stillframe || (!runsCallbacks && !isTop)) return;
  if (config.stored && isWindow) seedStorage(config.stored);
  if (config.virtual) {
    installTimers();
    installDates(config.epoch ?? native.Date.now());
    installRandomness();
  }
  installTracking(config.patience);
  if (config.hearsLate) waitForOwnRequests();
  trackStreams();
  trackWorkers(config.seesWorkers);
  if (isWindow) {
    installOrder();
    installStyles(config);
    installWatchers();
    installRendering();
    installWindowBox();
    installInterruptions();
    if (config.virtual) installMotion();
    if (config.story && isTop) installStorybook();
    native.listen.call(window, 'load', () => work.wake());
  }

  /** @type {Record<string, (...args: any[]) => unknown>} */
  const calls = {
    tick: (step) => tick(config, step),
    checkSelectors: () => checkSelectors([...config.mask, ...config.hide]),
    prepare: (wanted) => isWindow && preparePicture(config, wanted),
    stopAnimations: () => isWindow && stopAnimations(),
    shownTexts: () => (isWindow ? shownTexts() : []),
    blankTexts: (indexes) => isWindow && blankTexts(indexes),
    measure: (wanted) => {
      const area = pictureArea(wanted);
      const isViewport = area.x === scrollX && area.y === scrollY && area.width === innerWidth && area.height === innerHeight;
      return [{ ...area, isViewport }, unpaintedFrames(area)];
    },
    switchStory: (id) => (rewind(), switchStory(id)),
    address: () => location.href,
    allVisible: (selectors) => selectors.every((/** @type {string} */ each) => findAll(each).some(isVisible)),
    focusTarget: () => stepTarget.focus(),
    scrollToTarget: () => void stepTarget.scrollIntoView({ block: 'start', behavior: 'instant' }),
    beginFill,
    findTarget,
    readStorage,
    scriptEnded,
    selectOption,
    setAndAnnounce,
    showFrame,
    startScript,
    storyRendered,
    tourStep,
    wipeTabStorage,
  };
  /** @type {(name: string, args: unknown[]) => Promise<string>} */
  const call = async (name, args) => native.stringify((await calls[name](...args)) ?? null);
  Object.defineProperty(scope, '__stillframe', { value: call });
}

/** Starts the date, the dice and the tour again, for the next story in this document. */
function rewind() {
  while (undo.length) undo.pop()?.();
  ownSheets.splice(0, ownSheets.length, ...ownSheets.filter((sheet) => sheet.cssRules.length));
  document.adoptedStyleSheets = document.adoptedStyleSheets.filter((sheet) => sheet.cssRules.length);
  Object.assign(clock, { origin: clock.now, immediate: 0, drawsOnCanvas: false });
  Object.assign(tour, { reached: 0, growths: 0, visited: new WeakSet() });
  Object.assign(watching, { keepsRevealed: false, unseen: new Set() });
  rendering.measured = new Set([...rendering.measured].filter((element) => element.isConnected));
  ticking.hasRendered = false;
  reseed();
  scrollTo({ left: 0, top: 0, behavior: 'instant' });
  /** @type {HTMLElement | null} */ (document.activeElement)?.blur();
}
