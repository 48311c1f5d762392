import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startGateway } from '../../support/gateway.js';
import { checkLayout, click, copy, OUTAGE, paste, pasteSchema, sees, textsOf, useBrowser, valueIn } from './browser.js';

const visit = useBrowser();

test('an empty gateway asks for its key, and then says what to do next', async () => {
  const guarded = await startGateway({ apiKey: ['the-key'] });
  try {
    const page = await visit(`${guarded.url}/ui#schemas`, [401]);
    await sees(page, 'This gateway needs a key.');
    await checkLayout(page, 'key');
    await page.keyboard.type('wrong\n');
    await sees(page, 'The gateway refused this key.');
    await page.getByLabel('Key or token').fill('the-key');
    await page.keyboard.press('Enter');
    await sees(page, 'Register your first schema');
    for (const name of ['Datasets', 'Streams']) {
      await page.getByRole('link', { name }).press('Enter');
      await sees(page, `No ${name.toLowerCase()} yet`);
      await checkLayout(page, `${name.toLowerCase()}-empty`);
    }
    await click(page, 'Theme');
    await page.reload();
    await sees(page, 'No streams yet');
    expect(await page.evaluate('getComputedStyle(document.documentElement).colorScheme')).toBe('dark');
    await page.close();
  } finally {
    await guarded.stop();
  }
});

async function started(settings) {
  const gateway = await startGateway({ schemas: 'examples/schemas', ...settings });
  onTestFinished(() => gateway.stop());
  return gateway;
}

function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'serdegate-console-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Holds the page's requests, as a gateway that hangs does, until the result is called. */
async function hang(page) {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  await page.route('**/v1/**', (route) => released.then(() => route.continue()));
  return release;
}

test('drafts outlast a change of key and a reload', async () => {
  const gateway = await started({ apiKey: ['reader read', 'writer write'] });
  const page = await visit(`${gateway.url}/ui#schemas?name=review&tab=New+version`, [401]);
  await page.getByLabel('Key or token').fill('reader');
  await click(page, 'Use key');
  await page.getByLabel('Schema text').fill('my draft');
  await click(page, 'API key');
  await page.getByLabel('Key or token').fill('writer');
  await click(page, 'Use key');
  await valueIn(page, 'Schema text').toBe('my draft');

  await page.getByRole('link', { name: 'Inspect' }).click();
  await pasteSchema(page, '"string"');
  await paste(page, '046869');
  await page.reload();
  await textsOf(page, '.part .value').toEqual(['"hi"']);
  expect(page.url()).not.toContain('046869');
  expect(await copy(page, 'Copy as curl')).toMatch(/^(?!.*writer).*Bearer \$API_KEY/);
});

test('while the gateway hangs, old results are marked and the state of a stream is unknown', async () => {
  const streams = { reviews: { files: { path: temporaryFolder() }, subject: 'review' } };
  const gateway = await started({ streams });
  const page = await visit(`${gateway.url}/ui#inspect?subject=review`, [404]);
  await paste(page, '0261 02 00');
  await sees(page, '"a"');
  let release = await hang(page);
  await paste(page, '0262 02 00');
  await sees(page, 'Waiting for the gateway… What is shown may be out of date.');
  await page.locator('[aria-busy=true]').getByText('"a"').waitFor();
  expect(await page.getByRole('button', { name: 'Copy as curl' }).isDisabled()).toBe(true);
  await checkLayout(page, 'waiting');
  release();
  await sees(page, '"b"');
  await textsOf(page, '[aria-busy=true], .waiting').toEqual([]);

  await page.getByRole('link', { name: 'Streams' }).click();
  await textsOf(page, '[role=status]').toEqual(['running']);
  release = await hang(page);
  await textsOf(page, '[role=status]').toEqual(['unknown']);
  release();
  await textsOf(page, '[role=status]').toEqual(['running']);
  await page.close();
});

test.each([
  ['Schemas', 'Compatibility BACKWARD'],
  ['Datasets', 'r1'],
])('%s recovers when a stopped gateway starts again', async (name, text) => {
  const dataDir = join(temporaryFolder(), 'data');
  mkdirSync(dataDir);
  const first = await startGateway({ schemas: 'examples/schemas', dataDir });
  await first.fetch('/v1/datasets/reviews/records?subject=review', { json: { review_id: 'r1', rating: 1 } });
  const page = await visit(`${first.url}/ui`, OUTAGE);
  await first.stop();
  await page.getByRole('link', { name }).click();
  await sees(page, 'The gateway does not answer');
  await started({ dataDir, port: new URL(first.url).port });
  await sees(page, text);
  await textsOf(page, '[role=alert]').toEqual([]);
});
