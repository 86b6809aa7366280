// Playwright's side of bench/race. It waits for no more than it must, so it runs at its fastest.

import fs from "node:fs";
import { expect, test } from "@playwright/test";

const { urls, sizes, isStorybook, launchOptions } = JSON.parse(fs.readFileSync("shots.json", "utf8"));
test.use({ launchOptions, contextOptions: { reducedMotion: "reduce" } });

for (const [width, height] of sizes) {
  test.describe(`${width}x${height}`, () => {
    test.use({ viewport: { width, height } });
    for (const [at, url] of urls.entries()) {
      test(String(at), async ({ page }) => {
        await page.goto(url);
        if (isStorybook) await page.waitForFunction("window.__STORYBOOK_PREVIEW__?.currentRender?.phase === 'finished'");
        await expect(page).toHaveScreenshot({ fullPage: true });
      });
    }
  });
}
