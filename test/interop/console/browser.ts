import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { createClient } from '../../../src/client/index.js';
import { startGateway } from '../../support/gateway.js';
import { launchChromium } from '../support/programs.js';

export const MARKUP = '<img src=x onerror=alert(1)>';
export const BIG = 9223372036854775807n;
export const BOOKING = { booking_id: BIG, check_in: '2026-03-14', amount: '12.50' };
/** What Chromium logs while the gateway is away. */
export const OUTAGE = ['net::ERR_', 503];

const WIDE = { width: 1200, height: 760 };
const NARROW = { width: 380, height: 760 };

/** Gives `visit`, which opens a page. After each test, the browser must have logged no error that was not expected. */
export function useBrowser() {
  let browser;
  const visits = [];
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());
  afterEach(async () => {
    for (const { context, errors, refusals } of visits.splice(0)) {
      await context.close();
      // Chromium itself logs every reply of 400 and above.
      const expected = refusals.map((refusal) => (typeof refusal === 'number' ? `status of ${refusal}` : refusal));
      expect(errors.filter((error) => !expected.some((text) => error.includes(text)))).toEqual([]);
    }
  });

  return async function visit(url, refusals = []) {
    const context = await browser.newContext({ viewport: WIDE, permissions: ['clipboard-read', 'clipboard-write'] });
    const page = await context.newPage();
    const errors = [];
    visits.push({ context, errors, refusals });
    page.setDefaultTimeout(20_000);
    page.on('console', (message) => ['error', 'warning'].includes(message.type()) && errors.push(message.text()));
    page.on('pageerror', (error) => errors.push(error.message));
    page.on(
      'request',
      (request) =>
        request
          .url()
          .replace(/^blob:/, '')
          .startsWith(new URL(url).origin) || errors.push(request.url()),
    );
    await page.goto(url);
    return page;
  };
}

/** A gateway with the example schemas, for all the tests of a file. */
export function useGateway() {
  let server;
  const gateway = {
    encode: async (query, body) => {
      const { data, error } = await gateway.client.POST('/v1/convert', { params: { query }, body });
      return Buffer.from(data ?? expect.unreachable(error.detail));
    },
    register: async (subject, schema, schemaType = 'AVRO') => {
      const reply = await gateway.fetch(`/subjects/${subject}/versions`, { json: { schema, schemaType } });
      expect(reply.status).toBe(200);
    },
  };
  beforeAll(async () => {
    server = await startGateway({ schemas: 'examples/schemas' });
    Object.assign(gateway, { url: server.url, fetch: server.fetch, client: createClient({ baseUrl: server.url }) });
  });
  afterAll(() => server?.stop());
  return gateway;
}

/** The page must fit a phone and a desktop. With SCREENSHOT_DIR set, each is saved there, light and dark. */
export async function checkLayout(page, name) {
  const folder = process.env.SCREENSHOT_DIR;
  for (const [size, viewport] of Object.entries({ narrow: NARROW, wide: WIDE })) {
    await page.setViewportSize(viewport);
    expect(await page.evaluate('document.documentElement.scrollWidth'), `${name}, ${size}`).toBe(viewport.width);
    for (const colorScheme of folder ? ['dark', 'light'] : []) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: join(folder, `${name}-${size}-${colorScheme}.png`), fullPage: true });
    }
  }
}

export const click = (page, name) => page.getByRole('button', { name, exact: true }).click();
export const sees = (page, text) => page.getByText(text).first().waitFor();
export const textsOf = (page, selector) =>
  expect.poll(() => page.locator(selector).allTextContents(), { timeout: 20_000 });
export const paste = (page, text) => page.getByLabel('Message', { exact: true }).fill(text);
export const choose = (page, label, option) => page.getByLabel(label, { exact: true }).selectOption(option);
export const openFile = (page, name, bytes) =>
  page.locator('[type=file]').setInputFiles({ name, mimeType: 'application/octet-stream', buffer: Buffer.from(bytes) });
export const valueIn = (page, label) =>
  expect.poll(() => page.getByLabel(label, { exact: true }).inputValue(), { timeout: 20_000 });

export async function pasteSchema(page, text) {
  await choose(page, 'Schema', { label: 'Paste a schema…' });
  await page.getByLabel('Schema text').fill(text);
}

/** Presses a button that copies, once nothing on the page is stale, and gives the text. */
export async function copy(page, name) {
  await page.locator('[aria-busy=true]').first().waitFor({ state: 'detached' });
  await page.evaluate('navigator.clipboard.writeText("")');
  await click(page, name);
  const read = () => page.evaluate('navigator.clipboard.readText()');
  await expect.poll(read, { timeout: 20_000 }).not.toBe('');
  return read();
}
