// Plays the x.mp4 of interpolation.bats: grey 200, fading in for 360 frames and out for the last 120.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { withPage } from '../support/browser.mjs';

const getExpectedGrey = frameIndex => 200 * Math.min(frameIndex / 359, 1, (719 - frameIndex) / 119);

writeFileSync('player.html',
  `<video muted src="data:video/mp4;base64,${readFileSync('x.mp4', 'base64')}"></video><canvas></canvas>`);

await withPage(async page => {
  await page.open('player.html');
  // Forwards and backwards, to skipped frames, anchors, key frames and a hold.
  for (const frameIndex of [100, 17, 359, 240, 715, 500, 0, 239, 650]) {
    const grey = await page.run(async frameIndex => {
      const video = document.querySelector('video');
      if (!video.readyState)
        await new Promise((resolve, reject) => Object.assign(video, { onloadedmetadata: resolve, onerror: reject }));
      // The seeked event can precede the new frame, so wait until that frame is presented.
      await new Promise((resolve, reject) => {
        const checkFrame = (_, { mediaTime }) =>
          Math.round(mediaTime * 30) === frameIndex ? resolve() : video.requestVideoFrameCallback(checkFrame);
        video.requestVideoFrameCallback(checkFrame);
        Object.assign(video, { onerror: reject, currentTime: (frameIndex + 0.5) / 30 });
      });
      const context = document.querySelector('canvas').getContext('2d');
      context.drawImage(video, 0, 0);
      return context.getImageData(100, 100, 1, 1).data[1];
    }, frameIndex);
    assert.ok(Math.abs(grey - getExpectedGrey(frameIndex)) <= 1.5, `frame ${frameIndex} is grey ${grey}`);
  }
  const playback = await page.run(async () => {
    const video = document.querySelector('video');
    Object.assign(video, { currentTime: 0, playbackRate: 8 });
    await new Promise((resolve, reject) => Object.assign(video, { onended: resolve, onerror: reject }).play());
    return { time: video.currentTime, corruptedCount: video.getVideoPlaybackQuality().corruptedVideoFrames };
  });
  assert.deepEqual(playback, { time: 24, corruptedCount: 0 });
});
