// What a person does and sees in a VS Code window.
import path from 'node:path';
import type { Page } from 'playwright-core';
import { expect } from 'vitest';

/** Only a hang should reach this, however busy the machine is. */
const PATIENCE_MS = process.env.CI ? 180_000 : 60_000;

/** For what the window has yet to draw. Only a wrong value is looked at again: once `look` throws, the test fails. */
export function eventually<T>(look: () => Promise<T> | T) {
  let failed: Promise<T> | undefined;
  const lookOnce = () => {
    const value = failed ?? Promise.resolve().then(look);
    value.catch(() => (failed = value));
    return value;
  };
  return expect.poll(lookOnce, { timeout: PATIENCE_MS, interval: 200 });
}

export const like = (pattern: RegExp) => expect.stringMatching(pattern);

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

  const terminal = page.locator('.terminal-wrapper.active .xterm-helper-textarea');
  const driver = page.locator('[id="test.driver.counts"]');
  const count = async (name: 'ended' | 'idle') =>
    JSON.parse((await driver.getAttribute('aria-label'))!)[name];

  /** The item appears once the extension has heard from its server. */
  const ready = () => page.locator('[id="probative.probative.status"]').waitFor();

  /** Resolves when the language server has finished all that it has been told of. */
  async function idle() {
    const before = await count('idle');
    await driver.click();
    await eventually(() => count('idle')).toBeGreaterThan(before);
  }

  async function untilEnded(act: () => Promise<void>) {
    const before = await count('ended');
    await act();
    await eventually(() => count('ended')).toBeGreaterThan(before);
    await idle();
  }

  async function runInTerminal(line: string) {
    await terminal.focus();
    await page.keyboard.insertText(line);
    await page.keyboard.press('Enter');
  }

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

    runInTerminal,
    idle,
    /** Runs a line to its end, and waits until Probative has done all that follows from it. */
    run: (line: string) => untilEnded(() => runInTerminal(line)),
    interrupt: () => untilEnded(() => terminal.press('Control+C')),
    ready,

    async reload() {
      await page.reload();
      await ready();
    },

    async menuItem(label: string) {
      // A menu ignores the mouse for a moment after it opens.
      await page.getByRole('menuitem', { name: label }).hover();
      await page.keyboard.press('Enter');
    },

    async quickFix(line: string, title: string) {
      await idle();
      await editorLine(line).click();
      await page.keyboard.press('ControlOrMeta+.');
      await eventually(async () => {
        // The light bulb's own request, a moment after the click, cancels ours if that is still under way.
        if (await page.locator('.monaco-editor-overlaymessage:not(.fadeOut)').isVisible())
          for (const key of ['Escape', 'ControlOrMeta+.']) await page.keyboard.press(key);
        return texts('.action-widget .monaco-list-row.focused');
      }).toEqual([expect.stringContaining(title)]);
      await page.keyboard.press('Enter');
    },

    /** Starts to note each text that an element has. Returns a function that gives them. */
    async textsOverTime(selector: string) {
      const seen = await page.locator(selector).evaluateHandle((node) => {
        const all = new Set([node.textContent]);
        const options = { subtree: true, childList: true, characterData: true };
        new MutationObserver(() => all.add(node.textContent)).observe(node, options);
        return all;
      });
      return async () => [...new Set((await seen.evaluate((all) => [...all])).map(tidy))];
    },

    clipboard: () => page.evaluate(() => navigator.clipboard.readText()),
    terminalText: async () => (await texts('.terminal-wrapper.active .xterm-rows')).join(),
    sidebarText: async () => (await texts('.part.sidebar .pane-body')).join(),
    /**
     * VS Code gives a row's element to another row whenever the tree is redrawn, as it is when a replay ends.
     * A click by the mouse follows the element, so this finds the row and sends it the event in one step.
     */
    clickRow: (text: string | RegExp, event: 'click' | 'contextmenu' = 'click') =>
      page.locator('.part.sidebar .monaco-list-row', { hasText: text }).first().dispatchEvent(event),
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

    /** Puts the cursor on a word. Returns a function that gives the hover there, and asks for one while none is shown. */
    async hoverAt(line: string, word: string) {
      await editorLine(line).getByText(word).last().click();
      return async () => {
        const [hover] = await page.locator('.monaco-editor .monaco-hover:visible').evaluateAll((all) =>
          all.map((each) => ({
            text: each.innerText.replaceAll('\u200b', ''),
            links: [...each.querySelectorAll('a[data-href]')].map((link) => link.textContent),
          })),
        );
        if (!hover) for (const key of 'ki') await page.keyboard.press(`ControlOrMeta+${key}`);
        return hover;
      };
    },
  };
}
