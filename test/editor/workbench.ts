// What a person does and sees in a VS Code window.
import path from 'node:path';
import type { Page } from 'playwright-core';
import { expect } from 'vitest';

/** Only a hang should reach this, however busy the machine is. */
const PATIENCE_MS = process.env.CI ? 180_000 : 60_000;

/** For what the window draws. A failure is reported with the last value or error. */
export const eventually = <T>(look: () => Promise<T> | T) =>
  expect.poll(look, { timeout: PATIENCE_MS, interval: 200 });

const HOVER_APPEARS = { timeout: 4_000 };

const tidy = (text: string) => text.replaceAll('\u200b', '').replace(/\s+/g, ' ').trim();

export function workbench(page: Page) {
  page.setDefaultTimeout(PATIENCE_MS);
  const texts = async (selector: string) => (await page.locator(selector).allTextContents()).map(tidy);
  const input = page.locator('.quick-input-widget input');
  const choice = (label: string) =>
    page.locator('.quick-input-list .monaco-list-row', { hasText: label }).first();

  async function quickOpen(text: string, label: string) {
    await page.locator('.command-center-center').first().click();
    await input.fill(text);
    await choice(label).click();
  }

  const command = (title: string) => quickOpen(`>${title}`, title);
  const editorLine = (text: string) => page.locator('.editor-instance .view-line', { hasText: text }).first();

  return {
    page,
    input,
    choice,
    command,
    editorLine,
    panel: page.frameLocator('iframe.webview').frameLocator('#active-frame'),

    async showSidebar() {
      const tab = page.locator('.activitybar [role="tab"]', {
        has: page.locator('[aria-label^="Probative"]'),
      });
      if ((await tab.getAttribute('aria-selected')) !== 'true') await tab.click();
    },

    /** By its absolute path, which finds a file that the search's cache has not seen yet. */
    async openFile(file: string) {
      await quickOpen(file, path.basename(file));
      await page
        .locator('.tab.active', { hasText: path.basename(file) })
        .first()
        .waitFor();
    },

    async openTerminal() {
      await page
        .locator('.terminal-wrapper')
        .evaluateAll((all) => all.forEach((each) => (each.dataset.old = '')));
      await command('Terminal: Create New Terminal');
      // The mark beside the prompt appears once shell integration is ready.
      await page
        .locator('.terminal-wrapper.active:not([data-old]) .terminal-command-decoration')
        .first()
        .waitFor();
    },

    async runInTerminal(line: string) {
      await page.locator('.terminal-wrapper.active .xterm-helper-textarea').focus();
      await page.keyboard.insertText(line);
      await page.keyboard.press('Enter');
    },

    /** The item appears once the extension has heard from its server. */
    ready: () => page.locator('[id="probative.probative.status"]').waitFor(),
    terminalText: async () => (await texts('.terminal-wrapper.active .xterm-rows')).join(),
    sidebarText: async () => (await texts('.part.sidebar .pane-body')).join(),
    row: (text: string) => page.locator('.part.sidebar .monaco-list-row', { hasText: text }).first(),
    promptLink: (text: string) =>
      page.locator('.notification-list-item-message a', { hasText: text }).first(),
    notifications: () => texts('.notification-list-item-message'),
    statusBar: async () => (await texts('[id="probative.probative.status"]')).join(),

    /** The sidebar from top to bottom, each row as `label | description`. */
    rows: () =>
      page.locator('.part.sidebar .monaco-list-row').evaluateAll((rows) =>
        rows
          .sort((a, b) => Number(a.dataset.index) - Number(b.dataset.index))
          .map((row) =>
            ['.label-name', '.label-description']
              .map((part) => row.querySelector(part)?.textContent)
              .filter(Boolean)
              .join(' | '),
          ),
      ),

    /** Each line of the editor that has one of our gutter marks, as `mark: text`. */
    gutter: () =>
      page.locator('.editor-instance .glyph-margin-widgets > div').evaluateAll((glyphs) => {
        const top = (node: Element) => Math.round(node.getBoundingClientRect().top);
        const lines = [...document.querySelectorAll('.editor-instance .view-line')];
        return glyphs
          .sort((a, b) => top(a) - top(b))
          .flatMap((glyph) => {
            const svg = atob(
              /base64,([^"]+)/.exec(decodeURIComponent(getComputedStyle(glyph).backgroundImage))?.[1] ?? '',
            );
            const [, name, opacity] = /id="([^"]+)".*?opacity="([^"]+)"/.exec(svg) ?? [];
            const text = lines
              .find((line) => top(line) === top(glyph))
              ?.textContent?.replace(/\s+/g, ' ')
              .trim();
            return name ? [`${name}${opacity === '1' ? '' : ' (dimmed)'}: ${text}`] : [];
          });
      }),

    async hoverText(line: string, word: string) {
      await page.mouse.move(0, 0);
      await editorLine(line).getByText(word).last().hover();
      return (
        await page
          .locator('.monaco-hover:visible')
          .first()
          .innerText(HOVER_APPEARS)
          .catch(() => '')
      ).replaceAll('\u200b', '');
    },
  };
}
