// Drives the reports that report_page.bats wrote, in the browser that the argument names.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { withPage } from '../support/browser.mjs';

const browserName = process.argv[2];
const markupName = '<img src=x onerror=fail()>&amp;<!--<script>.png';
const failureNames = [markupName, 'gone.png', 'hud/clock.png', 'hud/wide.png', 'moved.png', 'new.png', 'noise.png'];
const changedPixels = [[1801, 57], [101, 203], [961, 541], [1700, 900], [333, 1001]];
const desktopSize = [1280, 800];
const phoneSize = [390, 700];

const getTexts = (page, selector) =>
  page.run(selector => [...document.querySelectorAll(selector)].map(element => element.textContent), selector);
const getListedNames = page => getTexts(page, '#list span');
const getLoadedWidths = (page, selector) => page.run(selector => Promise.all([...document.querySelectorAll(selector)]
  .map(image => Object.assign(image, { loading: 'eager' }).decode().then(() => image.naturalWidth))), selector);
const isVisible = (page, selector) => page.run(selector => document.querySelector(selector).checkVisibility(), selector);
const waitForFrame = page => page.run(() => new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(resolve))));
const getCenter = box => ({ x: Math.round(box.x + box.width / 2), y: Math.round(box.y + box.height / 2) });
const assertNear = (actual, expected, tolerance) =>
  assert.ok(Math.abs(actual - expected) <= tolerance, `expected ${expected}, got ${actual}`);
const isYellow = ([red, green, blue]) => red > 200 && green > 200 && blue < 100;

// Returns a function from a position on the screen to its RGB samples.
async function captureScreen(page) {
  await getLoadedWidths(page, 'img');
  await page.screenshot('screen.png');
  const width = await page.run(() => innerWidth);
  const samples = execFileSync('convert', ['screen.png', '-depth', '8', 'rgb:-'], { maxBuffer: 1 << 24 });
  return ({ x, y }) => [...samples.subarray(3 * (y * width + x), 3 * (y * width + x + 1))];
}

// Returns the scale of a 1920x1080 image, and its point at the centre of a pane. All panes must agree.
async function getCamera(page) {
  await waitForFrame(page);
  const viewports = await page.boxes('.viewport');
  const images = await page.boxes('.layer:first-child .stage > :first-child');
  const cameras = images.map((image, index) => {
    const scale = image.width / 1920;
    const { x, y, width, height } = viewports[index];
    return { scale, x: (x + width / 2 - image.x) / scale, y: (y + height / 2 - image.y) / scale };
  });
  for (const camera of cameras)
    for (const key of ['scale', 'x', 'y'])
      assertNear(camera[key], cameras[0][key], key === 'scale' ? 1e-3 : 0.5);
  return cameras[0];
}

async function assertChangedPixelsVisible(page, imageSelector) {
  const readPixel = await captureScreen(page);
  const [image] = await page.boxes(imageSelector);
  const offsets = [-3, -2, -1, 0, 1, 2, 3];
  for (const pixel of changedPixels) {
    const [x, y] = [image.x, image.y].map((origin, axis) => Math.round(origin + pixel[axis] * image.width / 1920));
    assert.ok(offsets.some(dx => offsets.some(dy => isYellow(readPixel({ x: x + dx, y: y + dy })))), `${pixel} is not visible`);
  }
}

async function testNavigationAndFilters(page) {
  assert.deepEqual(await getListedNames(page), failureNames);
  assert.equal(await page.text('#headline'), 'a: 7 of 7 images differ');
  assert.deepEqual(await getTexts(page, 'option'),
    ['all (7)', 'differing (3)', 'missing (1)', 'resized (1)', 'renamed (1)', 'extra (1)']);
  assert.equal(await page.text('#name'), markupName);
  await page.press('j', 'ArrowDown', 'j', 'k');
  assert.equal(await page.text('#name'), 'hud/clock.png');
  assert.equal(await page.text('#command'), 'kfade-compare a/hud/clock.png b/hud/clock.png --update');
  await page.press('c');
  assert.equal(await page.text('#copy'), 'Copied');
  await page.press('End', 'j');
  assert.equal(await page.text('#position'), '7 of 7');
  assert.match(await page.run(() => document.querySelector('#panes img').src), /^file:/);
  assert.deepEqual(await getLoadedWidths(page, '.stage > * > img:first-child'), Array(6).fill(1200));

  await page.press('/', ...'HUD k', 'Enter');
  assert.deepEqual(await getListedNames(page), ['hud/clock.png']);
  await page.press('/', 'z', 'Enter', 'n', 'j');
  assert.ok(await isVisible(page, '#empty') && !await isVisible(page, 'article'));
  await page.click('#clear');
  assert.deepEqual(await getListedNames(page), failureNames);
  await page.press('/', ...'old', 'Enter');
  assert.deepEqual(await getListedNames(page), ['moved.png']);
  assert.equal(await page.text('#fault'), 'renamed from old.png');
  await page.press('/', '.');
  await page.run(() => document.querySelector('#kind').focus());
  await page.press('m');
  assert.deepEqual(await getListedNames(page), ['gone.png']);
  assert.equal(await page.text('#command'), 'rm a/gone.png');
}

async function testFragment(page) {
  await page.press('/', ...'hud', 'ArrowDown');
  await page.reload();
  assert.deepEqual(await getListedNames(page), ['hud/clock.png', 'hud/wide.png']);
  assert.equal(await page.text('#name'), 'hud/wide.png');
  await page.open('named/index.html', '#failure=noise.png&kind=differing');
  assert.equal(await page.text('#position'), '3 of 3');
  await page.press('Home');
  assert.equal(await page.run(() => new URLSearchParams(location.hash.slice(1)).get('failure')), markupName);
  await page.run(() => new Promise(resolve => {
    addEventListener('hashchange', resolve);
    location.hash = 'failure=<b>x&kind=%';
  }));
  assert.equal(await page.text('#notice'), 'This report has no failure named <b>x.');
}

async function testSharedScaleAndDivider(page) {
  await page.click('#list div:nth-child(4)');
  const [expected, actual] = await page.boxes('#panes img');
  assertNear(actual.width, 2 * expected.width, 1);
  assertNear(actual.height, expected.height, 1);
  await page.press('k');
  await page.click('.wipe input', 0.25);
  const readPixel = await captureScreen(page);
  const [{ x, width, ...box }] = await page.boxes('.wipe');
  const readAtFraction = fraction => readPixel({ x: Math.round(x + fraction * width), y: Math.round(box.y + box.height / 2) });
  assert.deepEqual([0.2, 0.3].map(readAtFraction), [[255, 0, 0], [0, 0, 255]]);
  await page.press('End');
  assert.equal(await page.text('#name'), 'hud/clock.png');
  assert.equal(await page.run(() => document.querySelector('.wipe input').value), '100');
}

// In a downscaled frame too, each pixel has its exact colour when it is magnified.
async function testRegionStepping(page) {
  await assertChangedPixelsVisible(page, '.delta');
  assert.match(await page.text('#next-region'), /^5 changed regions/);
  for (const [x, y] of [...changedPixels, changedPixels[0]]) {
    await page.press('n');
    const camera = await getCamera(page);
    assert.ok(camera.scale >= 4);
    assertNear(camera.x, x + 0.5, 0.5);
    assertNear(camera.y, y + 0.5, 0.5);
  }
  await page.press('p');
  assert.match(await page.text('#next-region'), /^Region 5 of 5/);
  const readPixel = await captureScreen(page);
  const [expected, actual, difference] = (await page.boxes('.viewport')).map(getCenter).map(readPixel);
  assert.deepEqual([expected, actual], [[0x20, 0x40, 0x80], [0, 255, 0]]);
  assert.ok(isYellow(difference));
}

async function testZoomAndPan(page) {
  const assertCamera = async (scale, x, y) => {
    const camera = await getCamera(page);
    assertNear(camera.scale, scale, 1e-3);
    assertNear(camera.x, x, 1.5);
    assertNear(camera.y, y, 1.5);
  };
  const fitScale = (await getCamera(page)).scale;
  const center = getCenter((await page.boxes('.viewport'))[1]);
  await page.press('1');
  await assertCamera(1, 960, 540);
  await page.press('+');
  await page.drag(center, { x: center.x - 100, y: center.y + 40 });
  await assertCamera(2, 1010, 520);
  await page.press('Shift+ArrowDown');
  await assertCamera(2, 1010, 550);
  // The point under the pointer stays there.
  await page.scrollWheel({ x: center.x + 80, y: center.y }, -400);
  await page.run(async () => {
    while (document.querySelector('#zoom').textContent === '200%')
      await new Promise(requestAnimationFrame);
  });
  const zoomed = await getCamera(page);
  assert.ok(zoomed.scale > 2);
  assertNear(zoomed.x + 80 / zoomed.scale, 1050, 1.5);
  await page.click('#native');
  await page.press('v', 'v');
  assert.deepEqual(await getTexts(page, 'figcaption'), ['Actual, 1920x1080']);
  await assertCamera(1, zoomed.x, zoomed.y);
  await page.click('#views button');
  await page.click('#fit');
  await assertCamera(fitScale, 960, 540);
  if (page.pinch) {
    await page.press('1');
    const getTouchPoints = distance => [-1, 1].map((sign, id) => ({ id, x: center.x + sign * distance, y: center.y }));
    await page.pinch(getTouchPoints(30), getTouchPoints(90));
    await assertCamera(3, 960, 540);
  }
}

async function testFitsOneScreen(page) {
  for (const [width, height] of [desktopSize, phoneSize]) {
    await page.resize(width, height);
    await page.click('#list div:last-child');
    const boxes = await page.boxes('#list, .viewport, #command, #copy');
    assert.equal(boxes.length, 7);
    for (const box of boxes)
      assert.ok(box.height > 10 && box.x >= 0 && box.y >= 0 && box.right <= width && box.bottom <= height, JSON.stringify(box));
  }
}

async function testPhoneShowsChangedPixels(page) {
  await page.resize(...phoneSize);
  await waitForFrame(page);
  await assertChangedPixelsVisible(page, '.delta');
}

async function testColorSchemes(page) {
  for (const scheme of page.setColorScheme ? ['dark', 'light'] : []) {
    await page.setColorScheme(scheme);
    const [background, text] = await page.run(() =>
      ['backgroundColor', 'color'].map(key => parseInt(getComputedStyle(document.body)[key].slice('rgb('.length))));
    assert.ok((scheme === 'dark' ? text - background : background - text) > 150);
  }
}

async function testChartSelection(page) {
  assert.deepEqual(await getListedNames(page), ['5-6', '20']);
  await page.click('#bars', 20.5 / 30);
  assert.match(await page.text('#bar'), /^frame 20: largest delta/);
  assert.equal(await page.text('#name'), '20');
  assert.match(await page.text('#command'), /--check g .*--update$/);
  for (const caption of await getTexts(page, 'figcaption'))
    assert.match(caption, /, frame 20\b/);
  assert.ok(!await isVisible(page, '#notice'));
  await page.press('ArrowLeft', 'Enter');
  assert.equal(await page.text('#notice'), 'frame 19: passes. Its images were not kept.');
  await page.press(...Array(13).fill('ArrowLeft'), 'Enter');
  assert.equal(await page.text('#name'), '5-6');
  assert.equal(await page.text('#notice'), 'Frame 6 was not kept. This is frame 5, the worst of 5-6.');
}

// The DOM contains images only for the selected failure, whatever the failure count.
async function testLazyImages(page) {
  await page.press('End', 'k');
  assert.equal(await page.text('#position'), '999 of 1000');
  assert.equal(await page.run(() => document.images.length), 6);
  await page.press('/', ...'777');
  assert.equal(await page.text('#name'), 'shot777.png');
}

async function testScriptsBlocked(page) {
  const openWithoutScripts = report => {
    writeFileSync(`${report}/blocked.html`, readFileSync(`${report}/index.html`, 'utf8')
      .replace('<title>', `<meta http-equiv="Content-Security-Policy" content="script-src 'none'"><title>`));
    return page.open(`${report}/blocked.html`);
  };
  await openWithoutScripts('named');
  assert.ok(await isVisible(page, '#static') && !await isVisible(page, 'main'));
  assert.deepEqual((await getTexts(page, '#static h2')).map(text => text.replace(/ \w+$/, '')), failureNames);
  assert.deepEqual(await getLoadedWidths(page, 'img'), [400, 400, 100, 16, 400, 400, 100, 400, 800, 200, 16, 16, 1200, 1200, 300]);
  await openWithoutScripts('scattered');
  await assertChangedPixelsVisible(page, '.difference img');
}

await withPage(async page => {
  for (const [report, test] of [
    ['named', testNavigationAndFilters], ['named', testFragment], ['named', testSharedScaleAndDivider],
    ['named', testFitsOneScreen], ['named', testColorSchemes], ['named', testScriptsBlocked],
    ['scattered', testRegionStepping], ['scattered_frame', testRegionStepping], ['scattered', testZoomAndPan],
    ['scattered', testPhoneShowsChangedPixels], ['sequence', testChartSelection], ['many', testLazyImages],
    ['many', testFitsOneScreen],
  ]) {
    console.log(`${test.name}: ${report}`);
    await page.resize(...desktopSize);
    await page.open(`${report}/index.html`);
    await test(page);
  }
}, browserName);
