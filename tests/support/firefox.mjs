// Drives Firefox through WebDriver BiDi on a loopback port that it chooses, so it needs no package.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { resolve as resolvePath } from 'node:path';

const keyValues = {
  Enter: '\uE006', Shift: '\uE008', End: '\uE010', Home: '\uE011',
  ArrowLeft: '\uE012', ArrowUp: '\uE013', ArrowRight: '\uE014', ArrowDown: '\uE015',
};

// No name resolves, and the background services that use the network are off.
const preferences = {
  'network.dns.disabled': true,
  'network.proxy.type': 0,
  'network.trr.mode': 5,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'app.normandy.enabled': false,
  'browser.newtabpage.enabled': false,
  'browser.region.update.enabled': false,
  'browser.safebrowsing.malware.enabled': false,
  'browser.safebrowsing.phishing.enabled': false,
  'datareporting.policy.dataSubmissionEnabled': false,
  'dom.push.connection.enabled': false,
  'extensions.update.enabled': false,
  'media.gmp-manager.updateEnabled': false,
  'services.settings.server': 'data:,#remote-settings-dummy/v1',
  'dom.ipc.processPrelaunch.enabled': false, // saves CPU time
};

function waitForEndpoint(firefox) {
  let log = '';
  return new Promise((resolve, reject) => {
    firefox.on('error', reject).on('exit', () => reject(new Error(`firefox-esr exited: ${log}`)));
    firefox.stderr.setEncoding('utf8').on('data', chunk => {
      const match = (log += chunk).match(/WebDriver BiDi listening on (\S+)\n/);
      if (match)
        resolve(match[1]);
    });
  });
}

// Returns a driver for browser.mjs.
export async function launchFirefox({ reportError, reportRequest }) {
  const profile = resolvePath(mkdtempSync('profile'));
  writeFileSync(`${profile}/user.js`,
    Object.entries(preferences).map(([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`).join(''));
  const firefox = spawn('firefox-esr', ['--headless', '--no-remote', '--profile', profile, '--remote-debugging-port', '0'], {
    stdio: ['ignore', 'ignore', 'pipe'],
    // A release build ignores services.settings.server without this variable.
    env: { ...process.env, HOME: profile, MOZ_REMOTE_SETTINGS_DEVTOOLS: '1' },
  });
  process.on('exit', () => firefox.kill());
  const socket = new WebSocket(`${await waitForEndpoint(firefox)}/session`);
  await once(socket, 'open');
  const pendingResolvers = new Map();
  let lastId = 0;

  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    pendingResolvers.get(message.id)?.(message);
    if (message.method === 'log.entryAdded' && message.params.type === 'javascript' && message.params.stackTrace)
      reportError(message.params.text);
    if (message.method === 'network.beforeRequestSent')
      reportRequest(message.params.request.url);
  };
  const send = async (method, params) => {
    socket.send(JSON.stringify({ id: ++lastId, method, params }));
    const { result, error, message } = await new Promise(resolve => pendingResolvers.set(lastId, resolve));
    if (error)
      throw new Error(`${method}: ${message}`);
    return result;
  };

  await send('session.new', { capabilities: {} });
  const { context } = await send('browsingContext.create', { type: 'tab' });
  await send('session.subscribe', { events: ['log.entryAdded', 'network.beforeRequestSent'], contexts: [context] });
  const performActions = (type, actions) => send('input.performActions', { context, actions: [{ type, id: type, actions }] });
  return {
    async evaluate(expression) {
      const { result, exceptionDetails } = await send('script.evaluate', { expression, target: { context }, awaitPromise: true });
      if (exceptionDetails)
        throw new Error(exceptionDetails.text);
      return result.value;
    },
    navigate: url => send('browsingContext.navigate', { context, url, wait: 'complete' }),
    reload: () => send('browsingContext.reload', { context, wait: 'complete' }),
    resize: (width, height) => send('browsingContext.setViewport', { context, viewport: { width, height } }),
    drag: (start, end) => performActions('pointer', [
      { type: 'pointerMove', ...start }, { type: 'pointerDown', button: 0 },
      { type: 'pointerMove', ...end }, { type: 'pointerUp', button: 0 },
    ]),
    scrollWheel: (position, deltaY) => performActions('wheel', [{ type: 'scroll', ...position, deltaX: 0, deltaY }]),
    pressKey(key, withShift) {
      const values = [...withShift ? ['Shift'] : [], key].map(name => keyValues[name] ?? name);
      return performActions('key', ['keyDown', 'keyUp'].flatMap(type => values.map(value => ({ type, value }))));
    },
    captureScreenshot: async () => (await send('browsingContext.captureScreenshot', { context })).data,
    async close() {
      socket.close();
      firefox.kill();
      await once(firefox, 'exit');
    },
  };
}
