// A page in a headless browser.
import { writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { launchChromium } from './chromium.mjs';
import { launchFirefox } from './firefox.mjs';

// Calls `test` with a page, and fails if its script threw or requested a URL other than file: or data:.
// Only Chromium's page has setColorScheme and pinch.
export async function withPage(test, browserName = 'chromium') {
  const errors = [];
  const driver = await { chromium: launchChromium, firefox: launchFirefox }[browserName]({
    reportError: text => errors.push(text),
    reportRequest: url => /^(file|data):/.test(url) || errors.push(`unexpected request: ${url}`),
  });
  const page = {
    ...driver,
    // Runs a function in the page. Its arguments and result are JSON values.
    run: async (code, ...args) => JSON.parse(await driver.evaluate(
      `Promise.resolve((${code})(...${JSON.stringify(args)})).then(value => JSON.stringify(value ?? null))`)),
    async open(path, fragment = '') {
      // A navigation that changes only the fragment would not load the page.
      await driver.navigate('about:blank');
      await driver.navigate(pathToFileURL(path).href + fragment);
    },
    text: selector => page.run(selector => document.querySelector(selector).textContent, selector),
    boxes: selector => page.run(selector =>
      [...document.querySelectorAll(selector)].map(element => element.getBoundingClientRect()), selector),
    // Clicks the first element that matches, at `xFraction` of its width.
    async click(selector, xFraction = 0.5) {
      await page.run(selector => document.querySelector(selector).scrollIntoView({ block: 'nearest' }), selector);
      const [{ x, y, width, height }] = await page.boxes(selector);
      const position = { x: Math.round(x + width * xFraction), y: Math.round(y + height / 2) };
      await driver.drag(position, position);
    },
    // A key is a KeyboardEvent.key value, optionally prefixed with "Shift+".
    async press(...keys) {
      for (const key of keys)
        await driver.pressKey(key.replace('Shift+', ''), key.startsWith('Shift+'));
    },
    async screenshot(path) {
      writeFileSync(path, await driver.captureScreenshot(), 'base64');
    },
  };

  try {
    await test(page);
  } finally {
    await driver.close();
  }
  if (errors.length)
    throw new Error(errors.join('\n'));
}
