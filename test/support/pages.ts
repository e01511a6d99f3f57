import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { launchChromium } from '../../bench/support/browser.js';
import { PATIENCE } from './patience.js';

/** Starts Chromium, without WebGL, for the tests of a suite. Returns a function that opens a page for one test. */
export function useChromium() {
  let browser: Awaited<ReturnType<typeof launchChromium>>;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser.close());

  /** The test fails if the page logs an error or a warning that it does not take out of `page.problems`. */
  return async (address, options = {}) => {
    const page = await browser.newPage({ viewport: { width: 800, height: 500 }, ...options });
    page.setDefaultTimeout(PATIENCE / 2);
    const problems = [];
    page.on('console', (message) => ['error', 'warning'].includes(message.type()) && problems.push(message.text()));
    page.on('pageerror', (error) => problems.push(error.message));
    onTestFinished(async () => {
      await page.context().close();
      expect(problems).toEqual([]);
    });
    await page.goto(address);
    return Object.assign(page, { problems });
  };
}

/** Runs a function in a page, with ninua's exports as its first argument. It can use nothing from around it. */
export function withNinua(page, work, input?) {
  return page.evaluate(`import('ninua').then((ninua) => (${work})(ninua, ${JSON.stringify(input)}))`);
}
