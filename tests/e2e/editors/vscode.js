// The real VS Code workbench: code-server on the loopback, with the packed extension, shown in Chromium.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';

import { condaPackage, launchChromium } from '../programs.js';
import { PATIENCE_MS, REPOSITORY, eventually, mustRun } from '../tools.js';

const SETTINGS = {
  'files.autoSave': 'off',
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'security.workspace.trust.startupPrompt': 'never',
  'editor.minimap.enabled': false,
  'git.enabled': false,
  // Else the terminal's text is only pixels.
  'terminal.integrated.gpuAcceleration': 'off',
  // Else an editor that opens late would close the palette.
  'workbench.quickOpen.closeOnFocusLost': false,
  // Each frame is drawn without a graphics card.
  'workbench.reduceMotion': 'on',
  'editor.cursorBlinking': 'solid',
  // These would use the network.
  'chat.disableAIFeatures': true,
  'npm.fetchOnlinePackageInfo': false,
  'json.schemaDownload.enable': false,
  'typescript.disableAutomaticTypeAcquisition': true,
};

/** Tall enough for each file, since the editor draws only the lines in view. */
const VIEWPORT = { width: 1200, height: 1400 };
const MENU_PATIENCE_MS = PATIENCE_MS / 6;

/** Gets a screenshot of each test that fails. */
const FAILURES = join(REPOSITORY, '.tools', 'failures');

/** One installation of VS Code. Each workspace is opened in a window of its own. */
export class Workbench {
  static async start(lacuna, { asksForTrust = false, packing = ['--server', lacuna], env = {} } = {}) {
    const workbench = new Workbench();
    try {
      workbench.browser = await launchChromium();
      await workbench.serve(packing, asksForTrust ? [] : ['--disable-workspace-trust'], env);
      return workbench;
    } catch (error) {
      await workbench.stop();
      throw error;
    }
  }

  folder = mkdtempSync(join(tmpdir(), 'lacuna-vscode-'));

  async serve(packing, flags, extraEnv) {
    const { folder } = this;
    const [vsix, user, prefix] = [
      join(folder, 'lacuna.vsix'),
      join(folder, 'user'),
      condaPackage('code-server', '4.114.0'),
    ];
    const [node, entry] = [join(prefix, 'bin', 'node'), join(prefix, 'share/code-server/out/node/entry.js')];
    const code = [entry, '--user-data-dir', user, '--extensions-dir', join(folder, 'extensions')];
    // Without VSCODE_CLI it would take its PATH from a login shell.
    const env = {
      VSCODE_CLI: '1',
      EXTENSIONS_GALLERY: '{}',
      GOCACHE: mustRun(['go', 'env', 'GOCACHE']).trim(),
      XDG_CACHE_HOME: folder,
      XDG_CONFIG_HOME: folder,
      XDG_DATA_HOME: folder,
      ...extraEnv,
    };
    mustRun(['npm', 'run', 'package', '--', ...packing, '--out', vsix], REPOSITORY);
    mustRun([node, ...code, '--install-extension', vsix], folder, env);
    mkdirSync(join(user, 'User'), { recursive: true });
    writeFileSync(join(user, 'User', 'settings.json'), JSON.stringify(SETTINGS));

    const local = ['--bind-addr', '127.0.0.1:0', '--auth', 'none'];
    const quiet = ['--disable-telemetry', '--disable-update-check', '--disable-proxy'];
    // In a process group of its own, which `stop` ends with all the extension hosts.
    const options = { env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'ignore'], detached: true };
    this.server = spawn(node, [...code, ...local, ...quiet, ...flags], options);
    this.exited = once(this.server, 'exit');
    // Ctrl+C does not reach that group, and Playwright turns it into an exit.
    process.once('exit', () => this.kill());
    let output = '';
    this.server.stdout.on('data', (chunk) => (output += chunk));
    this.url = await eventually(() => /http:\/\/127\.0\.0\.1:\d+/.exec(output)?.[0] ?? assert.fail(output));
  }

  async open(test, workspace, { viewport = VIEWPORT, ...options } = {}) {
    const page = await this.browser.newPage({ viewport, ...options });
    test.after(async () => {
      if (test.passed === false)
        await page.screenshot({ path: join(FAILURES, `${test.name.replace(/\W+/g, '-')}.png`) });
      await page.context().close();
    });
    page.setDefaultTimeout(PATIENCE_MS);
    await page.goto(`${this.url}/?folder=${encodeURIComponent(workspace.root)}`);
    const window = new Window(page, workspace);
    await window.status.waitFor();
    return window;
  }

  kill() {
    if (this.server?.exitCode === null && !this.server.signalCode) process.kill(-this.server.pid, 'SIGKILL');
  }

  async stop() {
    await this.browser?.close();
    this.kill();
    await this.exited;
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

class Window {
  constructor(page, workspace) {
    this.page = page;
    this.workspace = workspace;
    this.status = page.locator('[id="lacuna.lacuna.status"]');
    this.editor = page.locator('.editor-instance .monaco-editor').first();
  }

  /** Opens a menu until it has the row, since a menu does not learn of what arrives after it has opened. */
  async offer(row, openMenu) {
    await eventually(async () => {
      try {
        await openMenu();
        await row.waitFor({ timeout: MENU_PATIENCE_MS });
      } catch (error) {
        await this.page.keyboard.press('Escape');
        throw error;
      }
    });
  }

  /** Types into the quick input, and takes the first row that shows `label`. */
  async quickInput(text, label) {
    await this.offer(this.row(label), async () => {
      await this.page.keyboard.press('F1');
      await this.page.locator('.quick-input-widget input').fill(text, { timeout: MENU_PATIENCE_MS });
    });
    await this.pick(label);
  }

  row(label) {
    return this.page.locator('.quick-input-list .monaco-list-row', { hasText: label }).first();
  }

  pick(label) {
    return this.row(label).click();
  }

  /** On the page "Workspace Trust". */
  async trust() {
    await this.page
      .locator('.workspace-trust-editor')
      .getByRole('button', { name: /^Trust\b/ })
      .first()
      .click();
  }

  command(title) {
    return this.quickInput(`>${title}`, title);
  }

  async open(file) {
    await this.quickInput(this.workspace.path(file), basename(file));
    await this.page.locator(`.editor-instance .monaco-editor.focused[data-uri$="/${file}"]`).waitFor();
  }

  save() {
    return this.page.keyboard.press('Control+s');
  }

  jump() {
    return this.command('Lacuna: Go to Test or Source');
  }

  async moveTo({ line, column }) {
    await this.quickInput(`:${line}:${column}`, `line ${line}`);
    await this.page.locator('[id="status.editor.selection"]', { hasText: `Ln ${line},` }).waitFor();
  }

  type(text) {
    return this.page.keyboard.insertText(text);
  }

  async typeLineAbove(line, text) {
    await this.moveTo({ line, column: 1 });
    await this.page.keyboard.press('Control+Shift+Enter');
    await this.type(text);
    await this.page.keyboard.press('Escape');
  }

  async act(title) {
    const action = this.page.locator('.action-widget .monaco-list-row.action', { hasText: title }).first();
    await this.offer(action, () => this.page.keyboard.press('Control+.'));
    // The menu ignores clicks until the pointer has moved over it.
    await action.hover({ force: true });
    await action.click();
  }

  /** The text above each blue or yellow squiggle. The red ones are TypeScript's own. */
  marks() {
    return this.editor.evaluate((editor) => {
      const document = editor.ownerDocument;
      const letters = [];
      const texts = document.createTreeWalker(editor.querySelector('.view-lines'), globalThis.NodeFilter.SHOW_TEXT);
      while (texts.nextNode()) {
        for (let at = 0; at < texts.currentNode.length; at++) {
          const range = document.createRange();
          range.setStart(texts.currentNode, at);
          range.setEnd(texts.currentNode, at + 1);
          const { x, y, width, height } = range.getBoundingClientRect();
          letters.push({ text: range.toString().replace('\u00a0', ' '), x: x + width / 2, y: y + height / 2 });
        }
      }
      const squiggles = [...editor.querySelectorAll('.squiggly-info, .squiggly-warning')];
      const boxes = squiggles.map((squiggle) => squiggle.getBoundingClientRect()).sort((a, b) => a.y - b.y);
      const within = (box) =>
        letters.filter(({ x, y }) => box.left < x && x < box.right && box.top < y && y < box.bottom);
      return boxes.map((box) =>
        within(box)
          .map(({ text }) => text)
          .join(''),
      );
    });
  }

  async place() {
    const name = await this.page.locator('.tab.active').getAttribute('data-resource-name');
    const selection = await this.page.locator('[id="status.editor.selection"]').innerText();
    return { name, line: Number(/Ln (\d+)/.exec(selection)[1]) };
  }

  awaitStatus(pattern) {
    return eventually(async () => assert.match(await this.status.innerText(), pattern));
  }

  /** Waits for a notification, and returns it. */
  async awaitMessage(pattern) {
    const message = this.page.locator('.notification-toast', { hasText: pattern });
    await message.waitFor();
    return message;
  }
}
