/** Debian's Firefox, which Playwright cannot drive, behind the part of Playwright's page that the tests use. */
import { launch } from 'puppeteer-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { needProgram } from '../../bench/support/places.js';
import { PATIENCE } from './patience.js';

/** Like `useChromium`. */
export function useFirefox() {
  let browser: Awaited<ReturnType<typeof launch>>;
  beforeAll(async () => {
    const patience = { timeout: PATIENCE / 2, protocolTimeout: PATIENCE / 2 };
    const extraPrefsFirefox = { 'webgl.disabled': true, 'general.smoothScroll': false };
    browser = await launch({
      browser: 'firefox',
      executablePath: needProgram('firefox-esr'),
      extraPrefsFirefox,
      ...patience,
    });
  });
  afterAll(() => browser.close());

  return async (address, { viewport = { width: 800, height: 500 }, deviceScaleFactor = 1 } = {}) => {
    const page = await browser.newPage();
    page.setDefaultTimeout(PATIENCE / 2);
    const problems = [];
    page.on('console', (message) => ['error', 'warn'].includes(message.type()) && problems.push(message.text()));
    page.on('pageerror', (error) => problems.push(error.message));
    onTestFinished(async () => {
      await page.close();
      expect(problems).toEqual([]);
    });
    const setViewportSize = (size) => page.setViewport({ ...size, deviceScaleFactor });
    await setViewportSize(viewport);
    await page.goto(address);
    const wheel = page.mouse.wheel.bind(page.mouse);
    page.mouse.wheel = (deltaX, deltaY) => wheel({ deltaX, deltaY });
    return Object.assign(page, { problems, setViewportSize });
  };
}
